//! Objectives as they are asked about: a value, or a ratio of two long-run means, with a bound on it.

use super::TurnBasedGame;
use super::amounts::{combined, magnitude, signed};
use super::score::{MaxObjective, SignedValue};
use crate::budget::Stop;
use crate::game::Rewards;
use crate::number::{Exact, Interval, Rational, Scalar, from_float, simplest_between};
use crate::solve::{Goal, Side};

#[derive(Clone)]
pub struct Criterion {
    /// It has no phases.
    pub goal: Goal,
    /// Whether the coalition wants it large or small.
    pub side: Side,
    /// The rewards by whose mean that of `goal` is divided. None is negative.
    pub per: Option<Rewards>,
    /// Whether a mean or a ratio is that of almost every path, rather than one of expected means.
    pub surely: bool,
}

/// The criterion is to be as good as `bar`, or better if `strict`.
#[derive(Clone)]
pub struct Predicate<'a> {
    pub criterion: &'a Criterion,
    pub bar: Rational,
    pub strict: bool,
}

/// A [`Predicate`] on the criterion at an index, for any game that has those criteria.
#[derive(Clone)]
pub struct Requirement {
    pub index: usize,
    pub bar: Rational,
    pub strict: bool,
}

/// Clauses of requirements as clauses of bounds on `criteria`.
pub fn predicates<'a>(criteria: &'a [Criterion], clauses: &[Vec<Requirement>]) -> Vec<Vec<Predicate<'a>>> {
    let bound =
        |each: &Requirement| Predicate { criterion: &criteria[each.index], bar: each.bar.clone(), strict: each.strict };
    clauses.iter().map(|clause| clause.iter().map(bound).collect()).collect()
}

impl Criterion {
    /// Its own score. That of a ratio is its numerator's.
    pub(super) fn score(&self) -> MaxObjective {
        MaxObjective { goal: self.goal.clone(), side: self.side, surely: self.surely }
    }

    /// A score and a target that it meets just if this criterion meets `bar`: `a/b >= v` is `a - v·b >= 0`.
    pub fn with_threshold(&self, bar: &Rational) -> (MaxObjective, Rational) {
        let mut score = self.score();
        let Some((rewards, per)) = self.goal.rewards.as_ref().zip(self.per.as_ref()) else {
            return (score, signed(self.side, bar.clone()));
        };
        score.goal.rewards = Some(combined(&[rewards, per], |amounts| amounts[0] - bar * amounts[1]));
        (score, Rational::ZERO)
    }

    /// What the coalition can secure of this alone, negated if it is to be small. An almost-sure one needs a contest
    /// without the coalition's choices.
    pub fn value(&self, contest: &TurnBasedGame, numerics: super::Numerics) -> Result<SignedValue, Stop> {
        let exact = numerics == super::Numerics::Rationals;
        let at_root = |score: &MaxObjective, contest: &TurnBasedGame, exact| {
            Ok(score.worth(contest, &[contest.root], exact)?.remove(0))
        };
        let Some(per) = &self.per else { return at_root(&self.score(), contest, exact) };

        let (mean, helpless) =
            (MaxObjective { surely: self.surely, ..MaxObjective::of(per.clone(), true) }, contest.helpless());
        let is_positive = |worth: &SignedValue| worth.meets(&Rational::ZERO, true);
        let near = at_root(&mean, &helpless, false)?;
        let least = if is_positive(&near).is_some() { near } else { at_root(&mean, &helpless, true)? };
        if is_positive(&least) != Some(true) {
            return Err(Stop::Limit("a ratio has no value, since the mean of its denominator can be 0".into()));
        }
        // The mean of `a - v·b` falls with `v` at a slope that is a mean of `b`. The ratio is its root.
        let slope = Interval::new(least.bounds.lower, Interval::around(&magnitude(per)).upper);
        let excess = |guess: &Rational, exact| {
            at_root(&self.with_threshold(&signed(self.side, guess.clone())).0, contest, exact)
        };
        let (mut bounds, mut guess, mut last) = (Interval::ANY, 0.0, None::<(f64, f64)>);
        for round in 0..100 {
            let found = excess(&from_float(guess), false)?.bounds;
            bounds = bounds.meet(Interval::point(guess).plus(&found.over(&slope)));
            if bounds.is_within(1e-9) || found.lower <= 0.0 && 0.0 <= found.upper {
                break;
            }
            let secant = last.map(|(x, y)| guess - found.middle() * (guess - x) / (found.middle() - y));
            last = Some((guess, found.middle()));
            guess = secant
                .filter(|x| round % 4 != 3 && (bounds.lower..=bounds.upper).contains(x))
                .unwrap_or(bounds.middle());
            if !guess.is_finite() {
                break;
            }
        }
        if !exact {
            return Ok(SignedValue::within(bounds));
        }
        // The function is piecewise linear, so a secant through two points of the root's piece hits the root.
        let is_finite = bounds.lower.is_finite() && bounds.upper.is_finite();
        let mut guess = if is_finite { simplest_between(bounds.lower, bounds.upper) } else { Rational::ZERO };
        let mut last: Option<(Rational, Rational)> = None;
        for _ in 0..32 {
            let Some(found) = excess(&guess, true)?.exact else { break };
            if found.is_zero() {
                return Ok(SignedValue::exactly(Exact::Finite(guess)));
            }
            let slope = last.map_or_else(|| -magnitude(per), |(x, y)| (&found - y) / (&guess - x));
            let next = &guess - &found / slope;
            last = Some((std::mem::replace(&mut guess, next), found));
        }
        Err(Stop::Limit("the ratio was not found as a fraction".into()))
    }

    /// As [`Self::worth`], within a relative `precision`, or exactly if that is 0.
    pub fn value_within(&self, contest: &TurnBasedGame, precision: f64) -> Result<SignedValue, Stop> {
        let near = self.worth(contest, false)?;
        if near.infinity().is_some() || precision > 0.0 && near.bounds.is_within(precision) {
            Ok(near)
        } else {
            self.worth(contest, true)
        }
    }

    /// What the coalition can secure of it in expectation, which is at least what it can on almost every path.
    pub(super) fn ceiling(&self, contest: &TurnBasedGame) -> Result<SignedValue, Stop> {
        let expected = Criterion { surely: false, ..self.clone() };
        Ok(SignedValue::in_range(false, |exact| Ok(vec![expected.worth(contest, exact)?]))?.remove(0))
    }
}
