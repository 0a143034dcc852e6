//! Numerical queries: the best value of one criterion among the strategies that meet constraints on others.
//!
//! Where the achievable set is convex and can be approximated directly, the answer is where it ends along the axis of
//! that criterion (Forejt, Kwiatkowska, Parker 2012). Otherwise it is found by bisection.

use super::achievability::{achievability, holds};
use super::bisection::ThresholdSearch;
use super::conjunctive::Achievability::{Achievable, Unachievable};
use super::conjunctive::{decide, infinite_witness, must_stay_finite, unbounded_in_mdp};
use crate::budget::Stop;
use crate::multi::controller::WitnessStrategy;
use crate::multi::geometry::axis;
use crate::multi::limits::RESOLUTION;
use crate::multi::pareto::{Approximation, RayBounds};
use crate::multi::problem::{Conjunction, Criterion, Disjunction, Predicate, SignedValue, TurnBasedGame, oriented};
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::solve::Side;

/// The answer to a numerical query.
pub struct ConstrainedOptimum {
    pub value: SignedValue,
    pub witness: Option<WitnessStrategy>,
    /// Why the bounds on the value are wider than was asked, if they are.
    pub stop: Option<Stop>,
}

/// The value between two bounds, either of which may be missing. It is exact if they are equal.
fn between(lower: Option<&Rational>, upper: Option<&Rational>) -> SignedValue {
    let end = |end: Option<&Rational>| end.map_or(Interval::ANY, Interval::around);
    SignedValue {
        bounds: Interval::new(end(lower).lower, end(upper).upper),
        exact: lower.filter(|_| lower == upper).cloned(),
    }
}

/// Whether an [`Approximation`] alone can optimise the `free` criteria under `clauses`. That takes a conjunction of
/// expectations, and free criteria that are no ratios and, against opponents, no mean payoffs.
pub fn can_approximate(game: &TurnBasedGame, free: &[&Criterion], clauses: &[Disjunction]) -> Result<bool, Stop> {
    let has_opponents = game.opponents_have_choice()?;
    let is_expectation = |clause: &Disjunction| matches!(&clause[..], [only] if !only.criterion.almost_sure);
    let is_linear =
        |own: &&Criterion| own.denominator.is_none() && !own.almost_sure && !(has_opponents && own.is_long_run());
    Ok(clauses.iter().all(is_expectation) && free.iter().all(is_linear))
}

/// The best value of `criterion` under `clauses`, within a relative `precision`, or exactly if that is 0. The value is
/// the criterion's own, and not oriented. It is `None` if no strategy meets the clauses.
pub fn optimum(
    game: &TurnBasedGame,
    criterion: &Criterion,
    clauses: &[Disjunction],
    precision: f64,
) -> Result<Option<ConstrainedOptimum>, Stop> {
    let found = if !game.coalition_has_choice()? || clauses.is_empty() && !criterion.almost_sure {
        holds(game, clauses)?.then(|| unconstrained(game, criterion, precision)).transpose()?
    } else if can_approximate(game, &[criterion], clauses)? {
        let free = Predicate { criterion, threshold: Rational::ZERO, strict: false };
        along_axis(game, &Conjunction::of([&free].into_iter().chain(clauses.iter().flatten())).with_free(1), precision)?
    } else {
        by_bisection(game, criterion, clauses, precision)?
    };
    Ok(found.map(|found| ConstrainedOptimum { value: found.value.oriented(criterion.side), ..found }))
}

/// The oriented value of `criterion` alone, with a witness for its lower bound if one is found.
fn unconstrained(game: &TurnBasedGame, criterion: &Criterion, precision: f64) -> Result<ConstrainedOptimum, Stop> {
    let value = criterion.value_within(game, precision)?;
    let predicate = |lower| Predicate { criterion, threshold: oriented(criterion.side, lower), strict: false };
    let verdict = value.lower().map(|lower| achievability(game, &[vec![predicate(lower)]]));
    let witness = if let Some(Ok(Achievable(witness))) = verdict { witness } else { None };
    Ok(ConstrainedOptimum { value, witness, stop: None })
}

/// The best oriented value of `criterion` under `clauses`.
fn by_bisection(
    game: &TurnBasedGame,
    criterion: &Criterion,
    clauses: &[Disjunction],
    precision: f64,
) -> Result<Option<ConstrainedOptimum>, Stop> {
    let with_zero = |strict| -> Vec<Disjunction> {
        clauses.iter().cloned().chain([vec![Predicate { criterion, threshold: Rational::ZERO, strict }]]).collect()
    };
    let (at_least_zero, above_zero) = (with_zero(false), with_zero(true));
    let value_of =
        |search: &ThresholdSearch| between(search.points.first().map(|best| &best.at[0]), Some(&search.corners[0][0]));
    // Bounds around 0 are never within a relative precision, so the search also ends at a tiny gap, and 0 is then
    // tested.
    let is_close =
        |search: &ThresholdSearch| value_of(search).bounds.is_within(precision.max(1e-9)) || search.gap() < 1e-12;
    let mut search = ThresholdSearch::run(game, &at_least_zero, &[criterion], is_close)?;
    let value = value_of(&search);
    if (value.bounds.lower..=value.bounds.upper).contains(&0.0)
        && let Ok(Unachievable(_)) = achievability(game, &above_zero)
        && let Ok(Achievable(witness)) = achievability(game, &at_least_zero)
    {
        return Ok(Some(ConstrainedOptimum { value: SignedValue::exactly(Exact::ZERO), witness, stop: None }));
    }
    Ok(search.points.pop().map(|best| ConstrainedOptimum { value, witness: best.witness, stop: search.stop }))
}

/// The greatest value of the first objective of `conjunction`, which is its one free objective.
fn along_axis(
    game: &TurnBasedGame,
    conjunction: &Conjunction,
    precision: f64,
) -> Result<Option<ConstrainedOptimum>, Stop> {
    let infinite = |side, witness| {
        Some(ConstrainedOptimum { value: SignedValue::within(Interval::INFINITY).oriented(side), witness, stop: None })
    };
    if let Some(index) = unbounded_in_mdp(game, conjunction)? {
        let stays_finite = if index > 0 {
            must_stay_finite(game, &conjunction.constraints(), index - 1)?
        } else if let Some(witness) = infinite_witness(game, conjunction, 0) {
            return Ok(infinite(Side::Max, Some(witness)));
        } else {
            must_stay_finite(game, conjunction, 0)?
        };
        if stays_finite {
            let subgame = game.avoiding(conjunction.objectives[index].divergent_states(game)?)?;
            return subgame.map_or(Ok(None), |subgame| along_axis(&subgame, conjunction, precision));
        }
    }
    let mut approximation = Approximation::new(game, conjunction, RESOLUTION)?;
    let feasible = approximation.as_mut().map(Approximation::meet_targets).transpose()?.flatten();
    let Some((mut approximation, feasible)) = approximation.zip(feasible) else {
        // No strategy with a finite value meets the constraints, but one with an infinite cost may.
        if !conjunction.objectives[0].divergent_states(game)?.is_empty()
            && let Achievable(witness) = decide(game, &conjunction.constraints(), RESOLUTION)?
        {
            return Ok(infinite(Side::Min, witness));
        }
        return Ok(None);
    };
    let mut origin = conjunction.binding_targets();
    origin[0] = Some(Rational::ZERO);
    let value_of = |ray: &RayBounds| between(ray.lower.as_ref(), ray.upper.as_ref());
    let is_precise = |value: SignedValue| value.exact.is_some() || precision > 0.0 && value.bounds.is_within(precision);
    let ray =
        approximation.along_ray(&origin, &axis(origin.len(), 0), feasible.clone(), |ray| is_precise(value_of(ray)));
    let (value, mixture) = (value_of(&ray), approximation.keeping_strict(ray.mixture, &feasible));
    Ok(Some(ConstrainedOptimum { value, witness: Some(approximation.witness(&mixture)), stop: ray.stop }))
}
