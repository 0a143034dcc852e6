//! Pareto queries: the undominated vectors of the free criteria that the coalition can guarantee under constraints.
//!
//! The curve is convex, and is traced facet by facet, if mixing strategies mixes what they guarantee. Otherwise it is a
//! set of points, found by bisection.

use super::achievability::achievability;
use super::bisection::ThresholdSearch;
use super::conjunctive::Achievability;
use super::long_run::long_run_curve;
use super::numerical::can_approximate;
use crate::budget::Stop;
use crate::multi::limits::RESOLUTION;
use crate::multi::pareto::{Approximation, ParetoCurve, SliceRefiner, WeightedSumRefiner, trace};
use crate::multi::problem::{Conjunction, Criterion, Disjunction, TurnBasedGame, oriented};

/// Beyond this many vertices, the curve of an MDP is traced only as finely as that of a game.
const FEW_VERTICES: usize = 64;

/// The tolerance for a curve that may have very many vertices. With `n` vertices a curve is within about `1/n²` of the
/// true one, so the root of the precision takes few of them.
fn coarse(precision: f64) -> f64 {
    if precision > 0.0 { precision.sqrt() } else { 1e-3 }
}

/// The best thresholds for the `free` criteria with which `clauses` can be met, in the criteria's own values and
/// sorted. Each free criterion occurs in a clause, where its threshold is ignored. A `precision` of 0 asks for exact
/// vertices, where there is a method for that.
pub fn pareto(
    game: &TurnBasedGame,
    clauses: &[Disjunction],
    free: &[&Criterion],
    precision: f64,
) -> Result<ParetoCurve, Stop> {
    // The convex methods need a conjunction that begins with the free criteria, in order.
    let is_on = |(clause, &criterion): (&Disjunction, &&Criterion)| std::ptr::eq(clause[0].criterion, criterion);
    let is_conjunctive = clauses.iter().all(|clause| clause.len() == 1) && clauses.iter().zip(free).all(is_on);
    let is_unconstrained = is_conjunctive && clauses.len() == free.len();
    let mut curve = if is_conjunctive && can_approximate(game, free, clauses)? {
        by_approximation(game, clauses, free.len(), precision)?
    } else if is_unconstrained && let Some(curve) = long_run_curve(game, clauses, free, coarse(precision))? {
        curve
    } else {
        let search = ThresholdSearch::run(game, clauses, free, |search| search.gap() <= coarse(precision))?;
        let gap = if search.points.is_empty() { 0.0 } else { search.gap() };
        ParetoCurve { vertices: search.points, convex: false, gap, stop: search.stop }
    };
    for vertex in &mut curve.vertices {
        vertex.at = vertex.at.drain(..).zip(free).map(|(value, criterion)| oriented(criterion.side, value)).collect();
    }
    curve.vertices.sort_by(|a, b| a.at.cmp(&b.at));
    Ok(curve)
}

/// The curve, in oriented values, of a conjunction whose first `free_count` clauses are on the free criteria.
fn by_approximation(
    game: &TurnBasedGame,
    clauses: &[Disjunction],
    free_count: usize,
    precision: f64,
) -> Result<ParetoCurve, Stop> {
    let empty = ParetoCurve { vertices: Vec::new(), convex: true, gap: 0.0, stop: None };
    let conjunction = Conjunction::of(clauses.iter().flatten()).with_free(free_count);
    let Some(approximation) = Approximation::new(game, &conjunction, RESOLUTION)?.filter(Approximation::is_bounded)
    else {
        return match achievability(game, &clauses[free_count..])? {
            Achievability::Unachievable(_) => Ok(empty),
            Achievability::Achievable(_) => Err(Stop::Limit("no strategy keeps all objectives finite".into())),
        };
    };
    let has_opponents = approximation.has_opponents();
    let tolerance = |vertices| {
        if has_opponents || precision > 0.0 && vertices > FEW_VERTICES { coarse(precision) } else { precision }
    };
    if clauses.len() == free_count {
        return Ok(trace(&mut WeightedSumRefiner::new(approximation), tolerance, game.budget));
    }
    // The rays of a slice start from points in floats, so a slice is never exact.
    let tolerance = |vertices| tolerance(vertices).max(1e-9);
    let slice = SliceRefiner::new(approximation, tolerance(0))?;
    Ok(slice.map_or(empty, |mut slice| trace(&mut slice, tolerance, game.budget)))
}
