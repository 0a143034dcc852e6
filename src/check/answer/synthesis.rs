//! What `nsg synth` knows of an answer beside its strategies.

use super::{FrontPoint, NamedStrategy, Number};
use crate::game::ActionDistribution;
use crate::number::{Interval, Scalar};
use crate::program::Coalition;
use crate::solve::Side;

/// The baselines of a ladder, and what is proved of its best step. The steps are [`super::Details::best_by_size`].
#[derive(Clone, Debug)]
pub struct Synthesis {
    /// The coalition that was searched for, which the property need not have named.
    pub coalition: Coalition,
    /// Whether it maximises or minimises the main objective, which the steps are ranked by.
    pub side: Side,
    /// The greatest total size that was searched.
    pub size: usize,
    /// The most modes that a searched member could use.
    pub modes: usize,
    /// What `true -> *;` guarantees; `None` if there was no time to find out.
    pub random: Option<Number>,
    /// What the searched members could guarantee if they were unrestricted; `None` if there was no time to find out.
    pub unrestricted: Option<Number>,
    /// The bounds on the other objectives, which every step meets.
    pub constraints: Vec<ConstraintValues>,
    /// Whether `unrestricted` is for the main objective alone, since the optimum under those bounds is not known.
    pub ignores_constraints: bool,
    /// Whether the model is a pomdp, whose unrestricted optimum is that of the fully observed mdp.
    pub is_partially_observed: bool,
    /// On a pomdp, what unlimited memory could achieve; `None` if beliefs do not decide the objective.
    pub belief: Option<BeliefOptimum>,
    /// Whether it is proved that no lists within the size do better than the best step.
    pub is_optimal: bool,
}

/// What random play and the steps of a ladder guarantee of an objective that has a bound.
#[derive(Clone, Debug)]
pub struct ConstraintValues {
    /// The bound as it is written.
    pub text: String,
    pub side: Side,
    pub random: Option<Number>,
    /// One for each step.
    pub steps: Vec<Number>,
}

/// The optimum of a pomdp over all strategies that see its observables and remember everything.
#[derive(Clone, Debug)]
pub struct BeliefOptimum {
    pub value: Number,
    /// Whether the searched lists are among those strategies, as they are unless their atoms tell more.
    pub is_ceiling: bool,
}

impl BeliefOptimum {
    /// Bounds whose better end no searched lists exceed.
    pub fn ceiling(&self) -> Interval {
        if self.is_ceiling { self.value.bounds() } else { Interval::ANY }
    }

    /// Whether lists of this `value` are as good as any strategy that sees what they see, to `precision`.
    pub fn is_attained_by(&self, value: &Number, precision: f64) -> bool {
        self.ceiling().hull(value.bounds()).is_within(precision)
    }
}

/// Whether the bounds of two numbers fail to tell them apart.
fn agree(a: &Number, b: &Number) -> bool {
    a.bounds().compare(&b.bounds()).is_none_or(|order| order.is_eq())
}

impl Number {
    /// Whether the two are known to be equal, as far as their bounds tell.
    pub fn agrees_with(&self, other: &Number) -> bool {
        self.has_estimate() && other.has_estimate() && agree(self, other)
    }
}

impl FrontPoint {
    /// Whether each of its strategies is `true -> *;`.
    pub fn is_random_play(&self) -> bool {
        let is_random = |own: &NamedStrategy| own.strategy.rules[0].distribution == ActionDistribution::Uniform;
        self.strategies.iter().all(is_random)
    }
}

impl Synthesis {
    /// Whether `value` is known to be the unrestricted optimum, as far as their bounds tell.
    pub fn is_unrestricted_optimum(&self, value: &Number) -> bool {
        self.unrestricted.as_ref().is_some_and(|own| own.agrees_with(value))
    }

    /// How much of the way from random play to the unrestricted optimum a strategy of this `value` goes, where 1 is all
    /// of it. `None` if there is no such way, since an end is unknown or infinite, or the two agree. Nor is there one
    /// under constraints, which random play need not meet.
    pub fn share(&self, value: &Number) -> Option<f64> {
        if !self.constraints.is_empty() {
            return None;
        }
        let estimate = |number: &Number| number.estimate().filter(|own| own.is_finite() && number.has_estimate());
        let (random, unrestricted) = (self.random.as_ref()?, self.unrestricted.as_ref()?);
        let (from, to, at) = (estimate(random)?, estimate(unrestricted)?, estimate(value)?);
        match () {
            _ if agree(random, unrestricted) => None,
            _ if agree(value, unrestricted) => Some(1.0),
            _ if agree(value, random) => Some(0.0),
            _ => Some((at - from) / (to - from)),
        }
    }
}
