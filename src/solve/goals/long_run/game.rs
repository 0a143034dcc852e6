//! Long-run averages in a turn-based game.
//!
//! A candidate policy of each side is evaluated against the other side's best response, which is an MDP. The two
//! results enclose the value however the candidates were found, and if they meet, both candidates are optimal.

use super::candidates::PolicyPair;
use super::gain::{MeanScalar, sweeps_for};
use super::mdp::mdp_means;
use crate::budget::Stop;
use crate::number::{Exact, Rational};
use crate::solve::numeric::guess::FloatIteration;
use crate::solve::{Bellman, Effort, Policy, Side};

/// With floats the discount is at most 1 - 2^-32, since they cannot tell a much smaller probability of stopping from
/// none.
const MOST_DISCOUNT_BITS: usize = 32;

/// The long-run average reward from each state.
pub fn solve<S: MeanScalar>(bellman: &Bellman<S>, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    match (arena.has_choice(Side::Max), arena.has_choice(Side::Min)) {
        (true, true) => Ok(optimal_means(bellman, arena.first(), effort)?.0),
        (_, false) => mdp_means(bellman, Side::Max, effort),
        (false, true) => mdp_means(bellman, Side::Min, effort),
    }
}

/// The value of each state, and a policy with which `side` secures it. With intervals, the policy secures the bound
/// that is worse for its side.
pub fn optimal_means<S: MeanScalar>(
    bellman: &Bellman<S>,
    side: Side,
    effort: Effort,
) -> Result<(Vec<S>, Policy), Stop> {
    let arena = bellman.arena;
    let (mut policies, mut bias) = (PolicyPair::new(arena, effort.budget)?, vec![0.0; arena.capacity()]);
    let (mut sweeps, mut has_stalled) = (16, false);
    policies.iterate_values(bellman, &mut bias, sweeps, effort.budget)?;
    let mut known = Bracket::of(bellman, &policies, effort)?;
    if !known.is_closed() && arena.states().len() > 16 {
        known.guess(bellman, &bias, effort)?;
    }
    while !known.is_closed() && 4 * sweeps <= sweeps_for(arena, effort) {
        sweeps *= 4;
        let before = policies.clone();
        policies.iterate_values(bellman, &mut bias, sweeps, effort.budget)?;
        if policies != before {
            known.consider(bellman, &policies, effort)?;
        } else if sweeps >= 256 && !std::mem::replace(&mut has_stalled, true) {
            known.discount(bellman, sweeps, effort)?;
        }
    }
    known.discount(bellman, sweeps, effort)?;
    let values = known.values().expect("rationals go on until they agree");
    Ok((values, if side == arena.first() { known.policies.first } else { known.policies.second }))
}

/// A pair of policies, with what they guarantee in each state: `low` by that of Max, and `high` by that of Min.
struct Bracket<S> {
    low: Vec<S>,
    high: Vec<S>,
    policies: PolicyPair,
}

impl<S: MeanScalar> Bracket<S> {
    fn of(bellman: &Bellman<S>, policies: &PolicyPair, effort: Effort) -> Result<Self, Stop> {
        let arena = bellman.arena;
        let first_fixed = policies.first.induced(arena, arena.states(), effort.budget)?;
        let second_fixed = policies.second.induced(arena, arena.states(), effort.budget)?;
        let secured = mdp_means(&bellman.on(&first_fixed), arena.first().other(), effort)?;
        let conceded = mdp_means(&bellman.on(&second_fixed), arena.first(), effort)?;
        let (low, high) = if arena.first() == Side::Max { (secured, conceded) } else { (conceded, secured) };
        Ok(Bracket { low, high, policies: policies.clone() })
    }

    /// Evaluates `policies`, and keeps them if they enclose the values at least as closely.
    fn consider(&mut self, bellman: &Bellman<S>, policies: &PolicyPair, effort: Effort) -> Result<(), Stop> {
        if *policies != self.policies {
            let other = Bracket::of(bellman, policies, effort)?;
            if other.is_closed() || other.width() <= self.width() {
                *self = other;
            }
        }
        Ok(())
    }

    /// Tries the policies that strategy iteration in floats finds from `bias`, under ever smaller margins.
    fn guess(&mut self, bellman: &Bellman<S>, bias: &[f64], effort: Effort) -> Result<(), Stop> {
        let (mut iteration, mut policies) =
            (FloatIteration::for_bias(&bellman.in_floats(), bias, effort)?, self.policies.clone());
        for stop in [1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14] {
            let is_solved = iteration.approach_bias(stop)?;
            let before = policies.clone();
            policies.copy(bellman.arena, &iteration);
            if policies != before {
                self.consider(bellman, &policies, effort)?;
            }
            if self.is_closed() || !is_solved {
                break;
            }
        }
        Ok(())
    }

    /// Tries the optimal policies of ever weaker discounts. A rare transition or a small difference is felt only after
    /// more steps than value iteration can take, but the best policies under a discount close enough to 1 are the best
    /// in the long run too (Liggett, Lippman 1969).
    ///
    /// Rationals go on until the bracket is closed. Intervals may be left wide, after about the work of `sweeps`
    /// sweeps.
    fn discount(&mut self, bellman: &Bellman<S>, sweeps: usize, effort: Effort) -> Result<(), Stop> {
        let (work, last) = match self.values() {
            Some(_) => (sweeps.saturating_mul(16 * bellman.arena.states().len()), MOST_DISCOUNT_BITS),
            None => (usize::MAX, usize::MAX),
        };
        let (mut policies, mut bits) = (self.policies.clone(), 16);
        while !self.is_closed() && bits <= last {
            let stop = Exact::Finite(Rational::ONE / Rational::from(dashu_int::UBig::ONE << bits));
            policies.iterate_discounted(bellman, &S::from_exact(&stop), work, effort.budget)?;
            self.consider(bellman, &policies, effort)?;
            bits *= 2;
        }
        Ok(())
    }

    fn pairs(&self) -> impl Iterator<Item = (&S, &S)> {
        self.low.iter().zip(&self.high)
    }

    /// Whether both policies are optimal, as far as the numbers can tell.
    fn is_closed(&self) -> bool {
        !self.pairs().any(|(low, high)| low.compare(high).is_some_and(|order| order.is_lt()))
    }

    fn width(&self) -> f64 {
        self.pairs().map(|(low, high)| high.bounds().upper - low.bounds().lower).sum()
    }

    fn values(&self) -> Option<Vec<S>> {
        self.pairs().map(|(low, high)| S::between(low, high)).collect()
    }
}
