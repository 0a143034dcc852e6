//! The best value of one criterion among the strategies that meet bounds on others.

use super::conjunction::{Demand, Verdict};
use super::frontier::{Frontier, Reach};
use super::geometry::axis;
use super::score::{Worth, signed};
use super::staircase::Staircase;
use super::{Bound, Clause, Contest, Criterion, RESOLUTION, Witness, decide, holds};
use crate::budget::Stop;
use crate::number::{Interval, Rational, Scalar};
use crate::solve::Side;

pub struct Optimum {
    /// Of the criterion itself, whichever way it is wanted.
    pub value: Worth,
    pub witness: Option<Witness>,
    /// Why the bounds are wider than was asked.
    pub stop: Option<Stop>,
}

fn between(lower: Option<&Rational>, upper: Option<&Rational>) -> Worth {
    let end = |end: Option<&Rational>| end.map_or(Interval::ANY, Interval::around);
    Worth {
        bounds: Interval::new(end(lower).lower, end(upper).upper),
        exact: lower.filter(|_| lower == upper).cloned(),
    }
}

/// Whether mixing strategies mixes their guarantees, and weighted sums and convex sets apply to the criteria as they are.
pub fn is_linear(contest: &Contest, criteria: &[&Criterion]) -> bool {
    let opposed = contest.has_choice(false);
    criteria
        .iter()
        .all(|criterion| criterion.per.is_none() && !criterion.surely && !(opposed && criterion.score().is_mean()))
}

/// `None` if no strategy meets `claim`. A `precision` of 0 asks for the exact value.
pub fn optimum(
    contest: &Contest,
    criterion: &Criterion,
    claim: &[Clause],
    precision: f64,
) -> Result<Option<Optimum>, Stop> {
    let close = |worth: &Worth| worth.exact.is_some() || precision > 0.0 && worth.bounds.is_within(precision);
    let as_bound = Bound { criterion, bar: Rational::ZERO, strict: false };
    let conjunctive = claim.iter().all(|clause| clause.len() == 1 && !clause[0].criterion.surely);
    let found = if !contest.has_choice(true) || claim.is_empty() && !criterion.surely {
        if !holds(contest, claim)? {
            return Ok(None);
        }
        let value = criterion.worth_within(contest, precision)?;
        let bar = value.lower().map(|score| signed(criterion.side, score));
        let verdict = bar.map(|bar| decide(contest, &[vec![Bound { bar, ..as_bound }]]));
        let witness = if let Some(Ok(Verdict::Met(witness))) = verdict { witness } else { None };
        Some(Optimum { value, witness, stop: None })
    } else if conjunctive && is_linear(contest, &[criterion]) {
        let demand = Demand::of([&as_bound].into_iter().chain(claim.iter().flatten())).leaving_open(1);
        along_axis(contest, &demand, &close)?
    } else {
        let claim: Vec<Clause> = claim.iter().cloned().chain([vec![as_bound]]).collect();
        let worth =
            |stairs: &Staircase| between(stairs.points.first().map(|point| &point.0[0]), Some(&stairs.corners[0][0]));
        // A value of 0 is never within a relative precision.
        let fine =
            |stairs: &Staircase| worth(stairs).bounds.is_within(precision.max(1e-9)) || stairs.widest().0 < 1e-12;
        let mut stairs = Staircase::climb(contest, &claim, &[criterion], fine)?;
        let value = worth(&stairs);
        stairs.points.pop().map(|(_, witness)| Optimum { value, witness, stop: stairs.stop })
    };
    Ok(found.map(|found| Optimum { value: found.value.turned(criterion.side), ..found }))
}

/// The greatest first score, whose target is so low that it asks only for a finite value.
fn along_axis(contest: &Contest, demand: &Demand, close: &dyn Fn(&Worth) -> bool) -> Result<Option<Optimum>, Stop> {
    let infinite =
        |side, witness| Optimum { value: Worth::within(Interval::INFINITY).turned(side), witness, stop: None };
    let others = || Demand {
        scores: demand.scores[1..].to_vec(),
        targets: demand.targets[1..].to_vec(),
        strict: demand.strict[1..].to_vec(),
    };
    if let Some(index) = demand.unbounded(contest) {
        if let Some(witness) = demand.infinite(contest, index).filter(|_| index == 0) {
            return Ok(Some(infinite(Side::Max, Some(witness))));
        } else if if index == 0 {
            demand.keeps_finite(contest, 0)?
        } else {
            others().keeps_finite(contest, index - 1)?
        } {
            let rest = contest.avoiding(demand.scores[index].endless(contest));
            return rest.map_or(Ok(None), |rest| along_axis(&rest, demand, close));
        }
    }
    let mut frontier = Frontier::new(contest, &demand.scores, RESOLUTION)?;
    let start = frontier.as_mut().map(|frontier| demand.mixture(frontier)).transpose()?.flatten();
    let Some((mut frontier, start)) = frontier.zip(start) else {
        // The bounds may still be met, at an infinite cost.
        let may_be_infinite = !demand.scores[0].endless(contest).is_empty();
        let verdict = if may_be_infinite { others().decide(contest, RESOLUTION)? } else { Verdict::Missed(None) };
        return Ok(if let Verdict::Met(witness) = verdict { Some(infinite(Side::Min, witness)) } else { None });
    };
    let mut origin = demand.targets.clone();
    origin[0] = Rational::ZERO;
    let worth = |reach: &Reach| between(reach.lower.as_ref(), reach.upper.as_ref());
    let mut reach = frontier.reach(&origin, &axis(origin.len(), 0), start.clone(), |reach| close(&worth(reach)));
    reach.mixture = demand.keeping_strict(reach.mixture, &start);
    Ok(Some(Optimum { value: worth(&reach), witness: Some(frontier.witness(&reach.mixture)), stop: reach.stop }))
}
