//! The undominated vectors that the coalition can secure.
//!
//! Each facet of the hull of the points in hand is compared with the half-spaces in hand, and where they are apart one of
//! the two is moved (Forejt, Kwiatkowska, Parker 2012).

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::amounts::{signed, unit_of};
use super::conjunction::{Achievability, Demand};
use super::frontier::Frontier;
use super::geometry::axis;
use super::optimum::is_linear;
use super::sandwich::Sandwich;
use super::sources::{Asking, Slicing, Source, Weighing};
use super::staircase::{Staircase, range};
use super::{Criterion, Disjunction, RESOLUTION, TurnBasedGame, WitnessStrategy, achievability};
use crate::budget::Stop;
use crate::game::{RowId, StateId, StateSet, members, set_with};
use crate::number::Rational;
use crate::solve::{self, Effort, Goal, Side};

/// With more vertices than this, a set without opponents is traced only as finely as one with them.
const FEW_VERTICES: usize = 64;
const MAX_ROUNDS: usize = 200;

pub struct ParetoVertex {
    /// What the witness guarantees, at least.
    pub at: Vec<Rational>,
    pub witness: Option<WitnessStrategy>,
}

pub struct Pareto {
    pub vertices: Vec<ParetoVertex>,
    /// Whether the vertices stand for their hull, rather than each for itself.
    pub convex: bool,
    /// No achievable vector passes the set by more than this in all criteria, relative to the size of each.
    pub gap: f64,
    /// Why the gap is wider than was asked.
    pub stop: Option<Stop>,
}

pub(super) fn trace(
    contest: &TurnBasedGame,
    source: &mut dyn Source,
    tolerance: impl Fn(usize) -> f64,
) -> Result<Pareto, Stop> {
    let (mut found, mut wanted) =
        (Pareto { vertices: Vec::new(), convex: true, gap: f64::INFINITY, stop: None }, tolerance(0));
    let budget = &contest.budget.with_grace();
    for round in 0.. {
        let (points, cuts, units) = source.known();
        let sandwich = Sandwich { points, cuts, units, budget };
        let measured = sandwich
            .needed(wanted / 2.0)
            .and_then(|kept| Ok((if kept.is_empty() { Vec::new() } else { sandwich.facets(&kept)? }, kept)));
        let (mut facets, kept) = match measured {
            Ok(measured) => measured,
            Err(stop) => return Ok(Pareto { stop: Some(stop), ..found }),
        };
        let vertex =
            |&index: &usize| ParetoVertex { at: sandwich.points[index].to_vec(), witness: source.witness(index) };
        found.vertices = kept.iter().map(vertex).collect();
        found.gap = facets.first().map_or(f64::INFINITY, |widest| widest.gap);
        wanted = wanted.max(tolerance(kept.len()));
        if found.gap <= wanted || found.stop.is_some() {
            found.stop.take_if(|_| found.gap <= wanted);
            return Ok(found);
        }
        facets.retain(|facet| facet.gap > wanted);
        let spent =
            (round == MAX_ROUNDS).then(|| Stop::Limit(format!("the set was not traced in {MAX_ROUNDS} rounds")));
        found.stop = contest.budget.check().and_then(|()| source.narrow(&facets, wanted)).err().or(spent);
    }
    unreachable!("the rounds are limited")
}

/// Whether the coalition can get, almost surely, from wherever one of the witnesses leads to where each other one does.
/// A mean on almost every path holds from each such state, so taking turns for ever longer then secures their hull.
/// A coin thrown once does not.
fn can_take_turns(contest: &TurnBasedGame, vertices: &[ParetoVertex]) -> Result<bool, Stop> {
    let visited = |witness: &WitnessStrategy| {
        let states = witness
            .starts
            .iter()
            .flat_map(|(_, own, node)| own.nodes_from(*node).into_iter().map(|node| own.states[node as usize]));
        set_with(contest.game.state_count(), states)
    };
    // Where there is no witness, any strategy will do.
    let regions: IndexSet<StateSet> = vertices.iter().flat_map(|vertex| &vertex.witness).map(visited).collect();
    let anywhere: Vec<StateId> = members(&regions.iter().fold(StateSet::new(), |all, region| &all | region)).collect();
    let arena = contest.arena(&anywhere, Side::Max, |_, _| true)?;
    for region in regions {
        let chances = solve::bounds(&arena, &Goal::reach(region), Effort { sweeps: 0, ..Effort::new(contest.budget) })?;
        if anywhere.iter().any(|&state| chances[state as usize].lower < 1.0) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The hull of means and ratios with one denominator; `None` if it is not shown to be achievable.
fn by_asking(
    contest: &TurnBasedGame,
    claim: &[Disjunction],
    free: &[&Criterion],
    tolerance: f64,
) -> Result<Option<Pareto>, Stop> {
    let surely = free[0].surely;
    if !share_denominator(contest, free) || free.iter().any(|criterion| criterion.surely != surely) {
        return Ok(None);
    }
    let ranges = free.iter().map(|criterion| range(contest, claim, criterion)).collect::<Result<Vec<_>, _>>()?;
    let units: Vec<Rational> = ranges.iter().map(|range| unit_of(range.iter())).collect();
    // Any strategy secures the least scores.
    let points = vec![(ranges.into_iter().map(|[least, _]| least).collect(), None)];
    let mut asking = Asking { contest, claim, criteria: free, units: &units, points, cuts: Vec::new() };
    (0..free.len()).try_for_each(|j| asking.cut(&axis(free.len(), j)).map(drop))?;
    let found = trace(contest, &mut asking, |_| tolerance)?;
    let budget = &contest.budget.with_grace();
    Ok((!surely || can_take_turns(&contest.within(budget), &found.vertices)?).then_some(found))
}

fn share_denominator(contest: &TurnBasedGame, criteria: &[&Criterion]) -> bool {
    let rows = 0..contest.game.matrix().row_count() as RowId;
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
pub fn pareto(
    contest: &TurnBasedGame,
    claim: &[Disjunction],
    free: &[&Criterion],
    precision: f64,
) -> Result<Pareto, Stop> {
    // A curve with n vertices is within about 1/n² of the truth, so the root of the precision takes few of them.
    let coarse = if precision > 0.0 { precision.sqrt() } else { 1e-3 };
    let leads = |(clause, &own): (&Disjunction, &&Criterion)| std::ptr::eq(clause[0].criterion, own);
    let conjunctive = claim.iter().all(|clause| clause.len() == 1) && claim.iter().zip(free).all(leads);
    let convex = conjunctive && claim.len() == free.len();
    let nothing = Pareto { vertices: Vec::new(), convex: true, gap: 0.0, stop: None };
    let mut found = if conjunctive && is_linear(contest, free, claim)? {
        let demand = Demand::of(claim.iter().flatten()).leaving_open(free.len());
        let Some(frontier) = Frontier::new(contest, &demand.scores, RESOLUTION)?.filter(|frontier| frontier.has_axes())
        else {
            return match achievability(contest, &claim[free.len()..])? {
                Achievability::Unachievable(_) => Ok(nothing),
                Achievability::Achievable(_) => Err(Stop::Limit("no strategy keeps all objectives finite".into())),
            };
        };
        let (units, opposed) = (frontier.units(), frontier.is_opposed());
        let tolerance =
            |vertices| if opposed || precision > 0.0 && vertices > FEW_VERTICES { coarse } else { precision };
        if convex {
            trace(contest, &mut Weighing { frontier, units, weighed: FxHashSet::default() }, tolerance)?
        } else if let Some(mut slicing) =
            Slicing::new(frontier, &demand, units[..free.len()].to_vec(), tolerance(0).max(1e-9))?
        {
            trace(contest, &mut slicing, |vertices| tolerance(vertices).max(1e-9))?
        } else {
            nothing
        }
    } else if convex && let Some(found) = by_asking(contest, claim, free, coarse)? {
        found
    } else {
        let stairs = Staircase::climb(contest, claim, free, |stairs| stairs.widest().0 <= coarse)?;
        let gap = if stairs.points.is_empty() { 0.0 } else { stairs.widest().0 };
        let vertices = stairs.points.into_iter().map(|(at, witness)| ParetoVertex { at, witness }).collect();
        Pareto { vertices, convex: false, gap, stop: stairs.stop }
    };
    for vertex in &mut found.vertices {
        vertex.at = vertex.at.drain(..).zip(free).map(|(score, criterion)| signed(criterion.side, score)).collect();
    }
    found.vertices.sort_by(|a, b| a.at.cmp(&b.at));
    Ok(found)
}
