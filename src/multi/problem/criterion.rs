//! Objectives as the user asks about them, ratios of mean payoffs included, and the predicates that bound them.
//!
//! A bound on a ratio is a bound on one mean: `a/b >= v` holds just if the mean of `a - v·b` is at least 0. The value
//! of a ratio is therefore the root of that mean as a function of `v`.

use super::max_objective::MaxObjective;
use super::rewards::{combined, magnitude, oriented};
use super::turn_based::TurnBasedGame;
use super::value::{Numerics, SignedValue};
use crate::budget::Stop;
use crate::game::Rewards;
use crate::number::{Exact, Interval, Rational, Scalar, from_float, simplest_between};
use crate::solve::{Ending, Goal, Side};

/// One objective of a multi-objective query.
#[derive(Clone)]
pub struct Criterion {
    /// A goal without phases.
    pub goal: Goal,
    /// Whether the coalition maximises or minimises it.
    pub side: Side,
    /// For a ratio, the rewards by whose mean that of `goal` is divided. None of them is negative.
    pub denominator: Option<Rewards>,
    /// Whether a mean or a ratio is that of almost every path, rather than one of expected means.
    pub almost_sure: bool,
}

/// Asks that `criterion` be at least as good as `threshold`, or better if `strict`.
#[derive(Clone)]
pub struct Predicate<'a> {
    pub criterion: &'a Criterion,
    pub threshold: Rational,
    pub strict: bool,
}

/// A clause: at least one of these predicates is to hold.
///
/// If they are almost sure, one of them is to hold on almost every path. Where the coalition has a choice, that is
/// proved by one weight vector that serves on all paths, and "refuted" then means only that there is no such vector.
pub type Disjunction<'a> = Vec<Predicate<'a>>;

/// A [`Predicate`] that names its criterion by index, so that it applies to every game that has those criteria.
#[derive(Clone)]
pub struct Requirement {
    pub index: usize,
    pub threshold: Rational,
    pub strict: bool,
}

/// Resolves the indices in `clauses` against `criteria`.
pub fn predicates<'a>(criteria: &'a [Criterion], clauses: &[Vec<Requirement>]) -> Vec<Disjunction<'a>> {
    let predicate = |requirement: &Requirement| Predicate {
        criterion: &criteria[requirement.index],
        threshold: requirement.threshold.clone(),
        strict: requirement.strict,
    };
    clauses.iter().map(|clause| clause.iter().map(predicate).collect()).collect()
}

impl Criterion {
    /// Whether this is a mean payoff or a ratio of two.
    pub fn is_long_run(&self) -> bool {
        matches!(self.goal.ending, Ending::LongRun)
    }

    /// The criterion in normal form, or its numerator if it is a ratio.
    fn max_objective(&self) -> MaxObjective {
        MaxObjective { goal: self.goal.clone(), side: self.side, almost_sure: self.almost_sure }
    }

    /// An objective and a target that it meets just if this criterion meets `threshold`.
    pub fn with_threshold(&self, threshold: &Rational) -> (MaxObjective, Rational) {
        let mut objective = self.max_objective();
        let Some((numerator, denominator)) = self.goal.rewards.as_ref().zip(self.denominator.as_ref()) else {
            return (objective, oriented(self.side, threshold.clone()));
        };
        objective.goal.rewards = Some(combined(&[numerator, denominator], |pair| pair[0] - threshold * pair[1]));
        (objective, Rational::ZERO)
    }

    /// The oriented value that the coalition can guarantee of this criterion alone. For an almost-sure one, the
    /// coalition must have no choice in `game`.
    pub fn value(&self, game: &TurnBasedGame, numerics: Numerics) -> Result<SignedValue, Stop> {
        let Some(denominator) = &self.denominator else { return value_at_root(&self.max_objective(), game, numerics) };
        let bounds = self.ratio_bounds(game, denominator)?;
        match numerics {
            Numerics::Floats => Ok(SignedValue::within(bounds)),
            Numerics::Rationals => {
                Ok(SignedValue::exactly(Exact::Finite(self.exact_ratio(game, denominator, bounds)?)))
            }
        }
    }

    /// As [`Self::value`], within a relative `precision`, or exactly if that is 0.
    pub fn value_within(&self, game: &TurnBasedGame, precision: f64) -> Result<SignedValue, Stop> {
        let value = self.value(game, Numerics::Floats)?;
        let is_precise = value.infinity().is_some() || precision > 0.0 && value.bounds.is_within(precision);
        if is_precise { Ok(value) } else { self.value(game, Numerics::Rationals) }
    }

    /// The oriented value in expectation. It is an upper bound on what the coalition can guarantee almost surely.
    pub(in crate::multi) fn expected_value(&self, game: &TurnBasedGame) -> Result<SignedValue, Stop> {
        Criterion { almost_sure: false, ..self.clone() }.value_in_range(game)
    }

    /// As [`Self::value`], in floats unless it is beyond their range.
    pub(in crate::multi) fn value_in_range(&self, game: &TurnBasedGame) -> Result<SignedValue, Stop> {
        Ok(Numerics::Floats.or_rationals(|numerics| Ok(vec![self.value(game, numerics)?]))?.remove(0))
    }

    /// The oriented mean of `a - v·b` for the oriented `guess` at the ratio. It is positive if the guess is too low.
    fn excess(&self, game: &TurnBasedGame, guess: &Rational, numerics: Numerics) -> Result<SignedValue, Stop> {
        value_at_root(&self.with_threshold(&oriented(self.side, guess.clone())).0, game, numerics)
    }

    /// A lower bound on the mean of `denominator` under any strategies. It is an error if that mean can be 0.
    fn least_denominator(&self, game: &TurnBasedGame, denominator: &Rewards) -> Result<f64, Stop> {
        let mean = MaxObjective { almost_sure: self.almost_sure, ..MaxObjective::mean(denominator.clone()) };
        let is_positive = |value: &SignedValue| value.meets(&Rational::ZERO, true);
        let adversarial = game.adversarial();
        let mut least = value_at_root(&mean, &adversarial, Numerics::Floats)?;
        if is_positive(&least).is_none() {
            least = value_at_root(&mean, &adversarial, Numerics::Rationals)?;
        }
        if is_positive(&least) != Some(true) {
            return Err(Stop::Limit("a ratio has no value, since the mean of its denominator can be 0".into()));
        }
        Ok(least.bounds.lower)
    }

    /// Encloses the root of [`Self::excess`] by secant steps, with a bisection step in every four.
    fn ratio_bounds(&self, game: &TurnBasedGame, denominator: &Rewards) -> Result<Interval, Stop> {
        // The excess falls at a slope that is a mean of the denominator, so each evaluation bounds the root on both
        // sides.
        let steepest = Interval::around(&magnitude(denominator)).upper;
        let slope = Interval::new(self.least_denominator(game, denominator)?, steepest);
        let (mut bounds, mut guess, mut previous) = (Interval::ANY, 0.0, None::<(f64, f64)>);
        for round in 0..100 {
            let excess = self.excess(game, &from_float(guess), Numerics::Floats)?.bounds;
            bounds = bounds.meet(Interval::point(guess).plus(&excess.over(&slope)));
            if bounds.is_within(1e-9) || excess.lower <= 0.0 && 0.0 <= excess.upper {
                break;
            }
            let secant = previous.map(|(x, y)| guess - excess.middle() * (guess - x) / (excess.middle() - y));
            previous = Some((guess, excess.middle()));
            guess = secant
                .filter(|x| round % 4 != 3 && (bounds.lower..=bounds.upper).contains(x))
                .unwrap_or(bounds.middle());
            if !guess.is_finite() {
                break;
            }
        }
        Ok(bounds)
    }

    /// The root of [`Self::excess`], which lies within `bounds`. The excess is piecewise linear, so a secant through
    /// two points on the root's piece hits the root exactly.
    fn exact_ratio(&self, game: &TurnBasedGame, denominator: &Rewards, bounds: Interval) -> Result<Rational, Stop> {
        let is_finite = bounds.lower.is_finite() && bounds.upper.is_finite();
        let mut guess = if is_finite { simplest_between(bounds.lower, bounds.upper) } else { Rational::ZERO };
        let mut previous: Option<(Rational, Rational)> = None;
        for _ in 0..32 {
            let Some(excess) = self.excess(game, &guess, Numerics::Rationals)?.exact else { break };
            if excess.is_zero() {
                return Ok(guess);
            }
            let slope = previous.map_or_else(|| -magnitude(denominator), |(x, y)| (&excess - y) / (&guess - x));
            let next = &guess - &excess / slope;
            previous = Some((std::mem::replace(&mut guess, next), excess));
        }
        Err(Stop::Limit("the ratio was not found as a fraction".into()))
    }
}

fn value_at_root(objective: &MaxObjective, game: &TurnBasedGame, numerics: Numerics) -> Result<SignedValue, Stop> {
    Ok(objective.values(game, &[game.root], numerics)?.remove(0))
}
