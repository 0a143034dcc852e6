//! The undominated vectors that the coalition can secure.
//!
//! Each facet of the hull of the points in hand is compared with the half-spaces in hand, and where they are apart one of
//! the two is moved (Forejt, Kwiatkowska, Parker 2012).

use rustc_hash::FxHashSet;

use super::conjunction::Demand;
use super::frontier::{Frontier, unit_of};
use super::geometry::axis;
use super::optimum::is_linear;
use super::sandwich::Sandwich;
use super::score::signed;
use super::sources::{Asking, Slicing, Source, Weighing};
use super::staircase::{Staircase, range};
use super::{Clause, Contest, Criterion, RESOLUTION, Witness};
use crate::budget::Stop;
use crate::game::RowId;
use crate::number::Rational;

/// With more vertices than this, a set without opponents is traced only as finely as one with them.
const FEW_VERTICES: usize = 64;
const MAX_ROUNDS: usize = 200;

pub struct Vertex {
    /// What the witness guarantees, at least.
    pub at: Vec<Rational>,
    pub witness: Option<Witness>,
}

pub struct Pareto {
    pub vertices: Vec<Vertex>,
    /// Whether the vertices stand for their hull, rather than each for itself.
    pub convex: bool,
    /// No achievable vector passes the set by more than this in all criteria, relative to the size of each.
    pub gap: f64,
    /// Why the gap is wider than was asked.
    pub stop: Option<Stop>,
}

fn trace(
    contest: &Contest,
    source: &mut dyn Source,
    units: &[Rational],
    tolerance: impl Fn(usize) -> f64,
) -> Result<Pareto, Stop> {
    let (mut stop, mut wanted) = (None, tolerance(0));
    for round in 0.. {
        let (points, cuts) = source.known();
        let sandwich = Sandwich { points, cuts, units };
        let kept = sandwich.needed(wanted / 2.0);
        let mut facets = if kept.is_empty() { Vec::new() } else { sandwich.facets(&kept) };
        wanted = wanted.max(tolerance(kept.len()));
        let gap = facets.first().map_or(f64::INFINITY, |widest| widest.gap);
        if gap <= wanted || stop.is_some() {
            let vertex = |index: usize| Vertex { at: sandwich.points[index].to_vec(), witness: source.witness(index) };
            let vertices = kept.into_iter().map(vertex).collect();
            return Ok(Pareto { vertices, convex: true, gap, stop: stop.filter(|_| gap > wanted) });
        }
        facets.retain(|facet| facet.gap > wanted);
        let spent =
            (round == MAX_ROUNDS).then(|| Stop::Limit(format!("the set was not traced in {MAX_ROUNDS} rounds")));
        stop = contest.budget.check().and_then(|()| source.narrow(&facets, wanted)).err().or(spent);
    }
    unreachable!("the rounds are limited")
}

fn share_denominator(contest: &Contest, criteria: &[&Criterion]) -> bool {
    let rows = 0..contest.game.matrix.row_count() as RowId;
    criteria.iter().all(|criterion| {
        criterion.score().is_mean()
            && match (&criterion.per, &criteria[0].per) {
                (Some(own), Some(first)) => rows.clone().all(|row| own.exact(row) == first.exact(row)),
                (own, first) => own.is_none() && first.is_none(),
            }
    })
}

/// The best bars for the `free` criteria with which `claim` can be met; each of them occurs in it. A `precision` of 0
/// asks for exact vertices, where there is a method for that.
pub fn pareto(contest: &Contest, claim: &[Clause], free: &[&Criterion], precision: f64) -> Result<Pareto, Stop> {
    // A curve with n vertices is within about 1/n² of the truth, so the root of the precision takes few of them.
    let coarse = if precision > 0.0 { precision.sqrt() } else { 1e-3 };
    let leads = |(clause, &own): (&Clause, &&Criterion)| std::ptr::eq(clause[0].criterion, own);
    let conjunctive = claim.iter().all(|clause| clause.len() == 1) && claim.iter().zip(free).all(leads);
    let convex = conjunctive && claim.len() == free.len();
    let mut found = if conjunctive && is_linear(contest, free) && claim.iter().all(|clause| !clause[0].criterion.surely)
    {
        let demand = Demand::of(claim.iter().flatten()).leaving_open(free.len());
        let frontier = Frontier::new(contest, &demand.scores, RESOLUTION)?.filter(|frontier| frontier.has_axes());
        let frontier = frontier.ok_or_else(|| Stop::Limit("no strategy keeps all objectives finite".into()))?;
        let (units, opposed) = (frontier.units(), frontier.is_opposed());
        let tolerance =
            |vertices| if opposed || precision > 0.0 && vertices > FEW_VERTICES { coarse } else { precision };
        if convex {
            trace(contest, &mut Weighing { frontier, weighed: FxHashSet::default() }, &units, tolerance)?
        } else if let Some(mut slicing) =
            Slicing::new(frontier, &demand, units[..free.len()].to_vec(), tolerance(0).max(1e-9))?
        {
            trace(contest, &mut slicing, &units[..free.len()], |vertices| tolerance(vertices).max(1e-9))?
        } else {
            Pareto { vertices: Vec::new(), convex: true, gap: 0.0, stop: None }
        }
    } else if convex && share_denominator(contest, free) {
        let ranges = free.iter().map(|criterion| range(contest, claim, criterion)).collect::<Result<Vec<_>, _>>()?;
        let unit = |range: &[Rational; 2]| unit_of(range.iter());
        let units: Vec<Rational> = ranges.iter().map(unit).collect();
        // Any strategy secures the least scores.
        let points = vec![(ranges.into_iter().map(|[least, _]| least).collect(), None)];
        let mut asking = Asking { contest, claim, criteria: free, units: &units, points, cuts: Vec::new() };
        (0..free.len()).try_for_each(|j| asking.cut(&axis(free.len(), j)).map(drop))?;
        trace(contest, &mut asking, &units, |_| coarse)?
    } else {
        let stairs = Staircase::climb(contest, claim, free, |stairs| stairs.widest().0 <= coarse)?;
        let gap = if stairs.points.is_empty() { 0.0 } else { stairs.widest().0 };
        let vertices = stairs.points.into_iter().map(|(at, witness)| Vertex { at, witness }).collect();
        Pareto { vertices, convex: false, gap, stop: stairs.stop }
    };
    for vertex in &mut found.vertices {
        vertex.at = vertex.at.drain(..).zip(free).map(|(score, criterion)| signed(criterion.side, score)).collect();
    }
    found.vertices.sort_by(|a, b| a.at.cmp(&b.at));
    Ok(found)
}
