//! The best value of one criterion among the strategies that meet bounds on others.

use super::amounts::signed;
use super::conjunction::{Achievability, Demand};
use super::frontier::{Frontier, Reach};
use super::geometry::axis;
use super::score::SignedValue;
use super::staircase::Staircase;
use super::{Criterion, Disjunction, Predicate, RESOLUTION, TurnBasedGame, WitnessStrategy, achievability, holds};
use crate::budget::Stop;
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::solve::Side;

pub struct Optimum {
    /// Of the criterion itself, whichever way it is wanted.
    pub value: SignedValue,
    pub witness: Option<WitnessStrategy>,
    /// Why the bounds are wider than was asked.
    pub stop: Option<Stop>,
}

fn between(lower: Option<&Rational>, upper: Option<&Rational>) -> SignedValue {
    let end = |end: Option<&Rational>| end.map_or(Interval::ANY, Interval::around);
    SignedValue {
        bounds: Interval::new(end(lower).lower, end(upper).upper),
        exact: lower.filter(|_| lower == upper).cloned(),
    }
}

/// Whether mixing strategies mixes their guarantees, and weighted sums and convex sets apply to `criteria` and
/// `claim` as they are.
pub fn is_linear(contest: &TurnBasedGame, criteria: &[&Criterion], claim: &[Disjunction]) -> Result<bool, Stop> {
    let opposed = contest.opponents_have_choice()?;
    let conjunctive = claim.iter().all(|clause| clause.len() == 1 && !clause[0].criterion.surely);
    Ok(conjunctive
        && criteria.iter().all(|own| own.per.is_none() && !own.surely && !(opposed && own.score().is_mean())))
}

/// `None` if no strategy meets `claim`. A `precision` of 0 asks for the exact value.
pub fn optimum(
    contest: &TurnBasedGame,
    criterion: &Criterion,
    claim: &[Disjunction],
    precision: f64,
) -> Result<Option<Optimum>, Stop> {
    let close = |worth: &SignedValue| worth.exact.is_some() || precision > 0.0 && worth.bounds.is_within(precision);
    let as_bound = Predicate { criterion, bar: Rational::ZERO, strict: false };
    let found = if !contest.coalition_has_choice()? || claim.is_empty() && !criterion.surely {
        if !holds(contest, claim)? {
            return Ok(None);
        }
        let value = criterion.value_within(contest, precision)?;
        let bar = value.lower().map(|score| signed(criterion.side, score));
        let verdict = bar.map(|bar| achievability(contest, &[vec![Predicate { bar, ..as_bound }]]));
        let witness = if let Some(Ok(Achievability::Achievable(witness))) = verdict { witness } else { None };
        Some(Optimum { value, witness, stop: None })
    } else if is_linear(contest, &[criterion], claim)? {
        let demand = Demand::of([&as_bound].into_iter().chain(claim.iter().flatten())).leaving_open(1);
        along_axis(contest, &demand, &close)?
    } else {
        let with_zero = |strict| -> Vec<Disjunction> {
            claim.iter().cloned().chain([vec![Predicate { strict, ..as_bound.clone() }]]).collect()
        };
        let worth =
            |stairs: &Staircase| between(stairs.points.first().map(|point| &point.0[0]), Some(&stairs.corners[0][0]));
        // A value of 0 is never within a relative precision.
        let fine =
            |stairs: &Staircase| worth(stairs).bounds.is_within(precision.max(1e-9)) || stairs.widest().0 < 1e-12;
        let mut stairs = Staircase::climb(contest, &with_zero(false), &[criterion], fine)?;
        let value = worth(&stairs);
        if (value.bounds.lower..=value.bounds.upper).contains(&0.0)
            && let Ok(Achievability::Unachievable(_)) = achievability(contest, &with_zero(true))
            && let Ok(Achievability::Achievable(witness)) = achievability(contest, &with_zero(false))
        {
            return Ok(Some(Optimum { value: SignedValue::exactly(Exact::ZERO), witness, stop: None }));
        }
        stairs.points.pop().map(|(_, witness)| Optimum { value, witness, stop: stairs.stop })
    };
    Ok(found.map(|found| Optimum { value: found.value.oriented(criterion.side), ..found }))
}

/// The greatest first score, whose target is left open.
fn along_axis(
    contest: &TurnBasedGame,
    demand: &Demand,
    close: &dyn Fn(&SignedValue) -> bool,
) -> Result<Option<Optimum>, Stop> {
    let infinite =
        |side, witness| Optimum { value: SignedValue::within(Interval::INFINITY).oriented(side), witness, stop: None };
    let others = || Demand {
        scores: demand.scores[1..].to_vec(),
        targets: demand.targets[1..].to_vec(),
        strict: demand.strict[1..].to_vec(),
        open: 0,
    };
    if let Some(index) = demand.unbounded(contest)? {
        if index == 0
            && let Some(witness) = demand.infinite(contest, 0)
        {
            return Ok(Some(infinite(Side::Max, Some(witness))));
        } else if if index == 0 {
            demand.keeps_finite(contest, 0)?
        } else {
            others().keeps_finite(contest, index - 1)?
        } {
            let rest = contest.avoiding(demand.scores[index].endless(contest)?)?;
            return rest.map_or(Ok(None), |rest| along_axis(&rest, demand, close));
        }
    }
    let mut frontier = Frontier::new(contest, &demand.scores, RESOLUTION)?;
    let start = frontier.as_mut().map(|frontier| demand.mixture(frontier)).transpose()?.flatten();
    let Some((mut frontier, start)) = frontier.zip(start) else {
        // The bounds may still be met, at an infinite cost.
        let may_be_infinite = !demand.scores[0].endless(contest)?.is_empty();
        let verdict =
            if may_be_infinite { others().decide(contest, RESOLUTION)? } else { Achievability::Unachievable(None) };
        return Ok(if let Achievability::Achievable(witness) = verdict {
            Some(infinite(Side::Min, witness))
        } else {
            None
        });
    };
    let mut origin = demand.bars();
    origin[0] = Some(Rational::ZERO);
    let worth = |reach: &Reach| between(reach.lower.as_ref(), reach.upper.as_ref());
    let mut reach = frontier.reach(&origin, &axis(origin.len(), 0), start.clone(), |reach| close(&worth(reach)));
    reach.mixture = demand.keeping_strict(reach.mixture, &start);
    Ok(Some(Optimum { value: worth(&reach), witness: Some(frontier.witness(&reach.mixture)), stop: reach.stop }))
}
