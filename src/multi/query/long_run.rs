//! The convex Pareto curve of mean payoffs, or of ratios that share their denominator, where weighted sums alone do not
//! give its points.
//!
//! A weighted sum of such criteria is again one of them, and its value gives a cut. Points come from achievability
//! queries just inside the over-approximation.

use indexmap::IndexSet;

use super::bisection::{ranges, with_targets};
use super::conjunctive::{Achievability, decide};
use crate::budget::Stop;
use crate::game::{Rewards, RowId, StateId, StateSet, members, set_with};
use crate::multi::controller::WitnessStrategy;
use crate::multi::geometry::{Cut, axis};
use crate::multi::limits::{NOT_CONTROLLABLE, ON_THE_BOUNDARY, RESOLUTION, UNBOUNDED_MEAN};
use crate::multi::pareto::{CurveRefiner, Facet, KnownBounds, ParetoCurve, ParetoVertex, trace};
use crate::multi::problem::{Conjunction, Criterion, Disjunction, TurnBasedGame, combined, dot, oriented, unit_of};
use crate::number::{Rational, simplest_between};
use crate::solve::{self, Effort, Goal, Side};

struct LongRunRefiner<'a> {
    game: &'a TurnBasedGame<'a>,
    /// One predicate on each of `criteria`, whose threshold each query replaces.
    clauses: &'a [Disjunction<'a>],
    criteria: &'a [&'a Criterion],
    units: Vec<Rational>,
    points: Vec<ParetoVertex>,
    cuts: Vec<Cut>,
}

impl LongRunRefiner<'_> {
    /// Adds the cut for `weights`, and returns whether it is a new one.
    fn add_cut(&mut self, weights: &[Rational]) -> Result<bool, Stop> {
        if self.cuts.iter().any(|cut| cut.weights == weights) {
            return Ok(false);
        }
        let signed = Vec::from_iter(self.criteria.iter().zip(weights).map(|(own, w)| oriented(own.side, w.clone())));
        let numerators: Vec<&Rewards> = self.criteria.iter().flat_map(|criterion| &criterion.goal.rewards).collect();
        let mut sum = Criterion { side: Side::Max, ..self.criteria[0].clone() };
        sum.goal.rewards = Some(combined(&numerators, |rewards| dot(&signed, rewards.iter().copied())));
        let bound = sum.expected_value(self.game)?.upper().ok_or_else(|| Stop::Limit(UNBOUNDED_MEAN.into()))?;
        self.cuts.push(Cut { weights: weights.to_vec(), bound });
        Ok(true)
    }
}

impl CurveRefiner for LongRunRefiner<'_> {
    fn known(&self) -> KnownBounds<'_> {
        KnownBounds {
            points: self.points.iter().map(|point| &point.at[..]).collect(),
            cuts: &self.cuts,
            units: &self.units,
        }
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        self.points[index].witness.clone()
    }

    fn refine(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop> {
        let widest = &open[0];
        if self.add_cut(&widest.weights)? {
            return Ok(());
        }
        let inside =
            |(peak, unit): (&f64, &Rational)| simplest_between(peak - tolerance * 0.4, peak - tolerance * 0.3) * unit;
        let targets: Vec<Rational> = widest.peak.iter().zip(&self.units).map(inside).collect();
        let clauses = with_targets(self.clauses, self.criteria, &targets);
        match decide(self.game, &Conjunction::of(clauses.iter().flatten()), RESOLUTION)? {
            // Without the strategy, `can_alternate` could not check that the hull is achievable almost surely.
            Achievability::Achievable(None)
                if self.criteria.len() > 1 && self.criteria[0].almost_sure && self.game.coalition_has_choice()? =>
            {
                return Err(Stop::Limit(ON_THE_BOUNDARY.into()));
            }
            Achievability::Achievable(witness) => {
                // The strategy may well do better than was asked.
                let best = |(target, criterion): (Rational, &&Criterion)| {
                    let found = witness.as_ref().and_then(|witness| witness.guarantee(criterion, self.game.budget));
                    found.into_iter().fold(target, Rational::max)
                };
                let at = targets.into_iter().zip(self.criteria).map(best).collect();
                self.points.push(ParetoVertex { at, witness });
            }
            Achievability::Unachievable(Some(weights)) if self.add_cut(&weights)? => {}
            Achievability::Unachievable(_) => return Err(Stop::Limit(NOT_CONTROLLABLE.into())),
        }
        Ok(())
    }
}

/// The curve of the `free` criteria in oriented values, where `clauses` are just one predicate on each. It is `None` if
/// the criteria are not of this file's kind, or if the hull of the points is not shown to be achievable.
pub fn long_run_curve(
    game: &TurnBasedGame,
    clauses: &[Disjunction],
    free: &[&Criterion],
    tolerance: f64,
) -> Result<Option<ParetoCurve>, Stop> {
    let almost_sure = free[0].almost_sure;
    if !share_denominator(game, free) || free.iter().any(|criterion| criterion.almost_sure != almost_sure) {
        return Ok(None);
    }
    let ranges = ranges(game, clauses, free)?;
    let units = ranges.iter().map(|range| unit_of(range.iter())).collect();
    // Every strategy guarantees the least values, so that point needs no witness.
    let points = vec![ParetoVertex { at: ranges.into_iter().map(|[least, _]| least).collect(), witness: None }];
    let mut refiner = LongRunRefiner { game, clauses, criteria: free, units, points, cuts: Vec::new() };
    (0..free.len()).try_for_each(|j| refiner.add_cut(&axis(free.len(), j)).map(drop))?;
    let curve = trace(&mut refiner, |_| tolerance, game.budget);
    let grace = &game.budget.with_grace();
    Ok((!almost_sure || can_alternate(&game.with_budget(grace), &curve.vertices)?).then_some(curve))
}

/// Whether all `criteria` are mean payoffs, or all are ratios with the same denominator.
fn share_denominator(game: &TurnBasedGame, criteria: &[&Criterion]) -> bool {
    let rows = 0..game.matrix().row_count() as RowId;
    criteria.iter().all(|criterion| {
        criterion.is_long_run()
            && match (&criterion.denominator, &criteria[0].denominator) {
                (Some(own), Some(first)) => rows.clone().all(|row| own.exact(row) == first.exact(row)),
                (own, first) => own.is_none() && first.is_none(),
            }
    })
}

/// Whether the coalition can almost surely get from any state that one witness visits to a state that each other
/// visits.
///
/// An almost-sure mean holds from every state that its witness visits. So alternating between the witnesses in ever
/// longer phases then achieves their convex hull almost surely, which drawing one of them at the start would not.
fn can_alternate(game: &TurnBasedGame, vertices: &[ParetoVertex]) -> Result<bool, Stop> {
    let visited = |witness: &WitnessStrategy| {
        let states = witness.starts.iter().flat_map(|(_, controller, start)| {
            controller.nodes_from(*start).into_iter().map(|node| controller.states[node as usize])
        });
        set_with(game.state_count(), states)
    };
    // A vertex without a witness is guaranteed by every strategy.
    let regions: IndexSet<StateSet> = vertices.iter().flat_map(|vertex| &vertex.witness).map(visited).collect();
    let anywhere: Vec<StateId> = members(&regions.iter().fold(StateSet::new(), |all, region| &all | region)).collect();
    let arena = game.arena(&anywhere, Side::Max, |_, _| true)?;
    for region in regions {
        // Probability 1 is settled by graph analysis, so no sweeps are needed.
        let reach = solve::bounds(&arena, &Goal::reach(region), Effort { sweeps: 0, ..Effort::new(game.budget) })?;
        if anywhere.iter().any(|&state| reach[state as usize].lower < 1.0) {
            return Ok(false);
        }
    }
    Ok(true)
}
