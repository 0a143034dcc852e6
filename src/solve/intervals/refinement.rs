//! Encloses the values of an arena some of whose commands have too many corners to list.
//!
//! In the *inner* game nature has only the corners that have been best so far, as in column generation. In the *outer*
//! game it has a relaxation around them. The true value lies between the two whichever corners those are, so the choice
//! of corners decides only how close the bounds come.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::expansion::{CornerId, ExpandedArena, StandIn};
use crate::budget::Stop;
use crate::game::{BranchBounds, GreedyCorner};
use crate::number::Interval;
use crate::solve::numeric::bellman::BellmanScalar;
use crate::solve::numeric::robust::{branch_values, favoured, mean_within};
use crate::solve::{Arena, Effort, Ending, Goal, Side};

/// The most solutions of the inner game in a row, and the most of the outer game.
const MAX_ROUNDS: usize = 40;

#[derive(Default)]
struct Generated {
    inner: Vec<GreedyCorner>,
    /// While this is empty, the outer game has the inner corners too.
    outer: Vec<GreedyCorner>,
}

pub struct Refinement<'a> {
    arena: &'a Arena<'a>,
    goal: &'a Goal,
    effort: Effort<'a>,
    generated: FxHashMap<CornerId, Generated>,
    /// Whether a corner that is best for the values that it leads to is optimal. That holds for a total goal on a graph
    /// that nature cannot change, since the same policies make progress whichever corner it takes.
    trusts_fixpoints: bool,
}

impl<'a> Refinement<'a> {
    /// `goal` must have no phases.
    pub fn new(arena: &'a Arena<'a>, goal: &'a Goal, effort: Effort<'a>) -> Self {
        let (mut generated, mut trusts_fixpoints) = (FxHashMap::default(), matches!(goal.ending, Ending::Total(..)));
        // The best corner for these two goals does not follow from the values of states, so they get all corners.
        let lists_all = matches!(goal.ending, Ending::LongRun | Ending::IfReached(_));
        for row in arena.states().iter().flat_map(|&state| arena.all_rows(state)).filter(|_| !lists_all) {
            for (index, part) in arena.matrix().parts(row).iter().enumerate() {
                for polytope in part.polytope.iter().filter(|own| own.bounds.is_some()) {
                    trusts_fixpoints &= !polytope.can_vanish() && !arena.is_simultaneous();
                    generated.extend((0..polytope.corners.len()).map(|own| ((row, index, own), Generated::default())));
                }
            }
        }
        Refinement { arena, goal, effort, generated, trusts_fixpoints }
    }

    /// Whether it takes more than one game. The corners that floats find are then a good start for rationals.
    pub fn generates_corners(&self) -> bool {
        !self.generated.is_empty()
    }

    /// The value of each state, where `solve` gives those of an arena without intervals.
    pub fn solve<S: BellmanScalar>(
        &mut self,
        solve: impl Fn(&Arena, &Goal) -> Result<Vec<S>, Stop>,
    ) -> Result<Vec<S>, Stop> {
        let mut inner = self.solve_game(false, &solve)?;
        if !self.generates_corners() {
            return Ok(inner);
        }
        let mut enclosure = None;
        for _ in 0..MAX_ROUNDS {
            for _ in 0..MAX_ROUNDS {
                if !self.generate(&inner, improve)? {
                    break;
                }
                inner = self.solve_game(false, &solve)?;
            }
            let trusts = self.trusts_fixpoints;
            let nature = self.arena.nature();
            let relax = |own: &mut Generated, best: GreedyCorner, _: &BranchBounds, branches: &[S], _| {
                let is_optimal =
                    trusts && own.outer.is_empty() && own.inner.iter().any(|own| is_best(own, branches, nature));
                !is_optimal && push_new(&mut own.outer, best)
            };
            self.generate(&inner, relax)?;
            if self.generated.values().all(|own| own.outer.is_empty()) {
                return Ok(inner);
            }
            let mut outer = self.solve_game(true, &solve)?;
            // The values have moved a little, so the corners without a relaxation must be best for the new ones too.
            while self.generate(&outer, |own, best, bounds, branches, nature| {
                own.outer.is_empty() && relax(own, best, bounds, branches, nature)
            })? {
                outer = self.solve_game(true, &solve)?;
            }
            let is_tight;
            (enclosure, is_tight) = self.between(&inner, &outer);
            let extend = |own: &mut Generated, best: GreedyCorner, _: &BranchBounds, _: &[S], _| {
                push_new(&mut own.inner, best.clone()) | (!own.outer.is_empty() && push_new(&mut own.outer, best))
            };
            if is_tight || !self.generate(&outer, extend)? {
                break;
            }
            inner = self.solve_game(false, &solve)?;
        }
        enclosure.ok_or_else(|| Stop::Limit("the worst corners of a command with many intervals were not found".into()))
    }

    fn solve_game<S>(
        &self,
        is_outer: bool,
        solve: impl Fn(&Arena, &Goal) -> Result<Vec<S>, Stop>,
    ) -> Result<Vec<S>, Stop> {
        let (arena, budget) = (self.arena, self.effort.budget);
        let stand_in = |id: CornerId| {
            let Generated { inner, outer } = self.generated.get(&id)?;
            Some(if is_outer && !outer.is_empty() { StandIn::Outer(outer) } else { StandIn::Inner(inner) })
        };
        let expanded = ExpandedArena::new(arena, self.goal, stand_in, budget)?;
        // A few corners may miss some states that others reach.
        let roots = if self.generates_corners() { arena.states() } else { arena.roots() };
        let plain = expanded.arena(arena, roots, budget)?;
        budget.spend(2 * plain.work());
        let mut values = solve(&plain, &expanded.goal)?;
        values.truncate(arena.capacity());
        Ok(values)
    }

    /// Shows `update` each command with the corner that is best by `values`, and says whether it has changed any.
    fn generate<S: BellmanScalar>(
        &mut self,
        values: &[S],
        update: impl Fn(&mut Generated, GreedyCorner, &BranchBounds, &[S], Side) -> bool,
    ) -> Result<bool, Stop> {
        let (nature, mut changed) = (self.arena.nature(), false);
        for (step, (&(row, part, corner), own)) in self.generated.iter_mut().enumerate() {
            self.effort.budget.tick(step)?;
            let part = &self.arena.matrix().parts(row)[part];
            let found = part.polytope.as_ref().and_then(|own| branch_values(part, &own.corners[corner], values));
            let (bounds, branches) = found.expect("a part with bounds");
            changed |= update(own, favoured(bounds, &branches, nature), bounds, &branches, nature);
        }
        Ok(changed)
    }

    /// What the values of both games prove, and whether that is as much as can be expected. It is nothing unless they
    /// agree on which values are 0, 1 or infinite, since bounds must be sharp.
    fn between<S: BellmanScalar>(&self, inner: &[S], outer: &[S]) -> (Option<Vec<S>>, bool) {
        let (low, high) = if self.arena.nature() == Side::Max { (inner, outer) } else { (outer, inner) };
        let most = if self.goal.is_probability() { 1.0 } else { f64::INFINITY };
        let kind = |value: &S| (value.bounds() == Interval::point(0.0), value.bounds().lower >= most);
        let (mut values, mut is_tight) = (inner.to_vec(), true);
        for state in self.arena.states().iter().map(|&state| state as usize) {
            let (low, high) = (&low[state], &high[state]);
            let Some(both) = S::between(low, high).filter(|_| kind(low) == kind(high)) else { return (None, false) };
            is_tight &=
                low.compare(high).is_none_or(Ordering::is_eq) || both.bounds().is_within(100.0 * self.effort.slack);
            values[state] = both;
        }
        (Some(values), is_tight)
    }
}

fn push_new(corners: &mut Vec<GreedyCorner>, corner: GreedyCorner) -> bool {
    let is_new = !corners.contains(&corner);
    corners.extend(is_new.then_some(corner));
    is_new
}

/// Adds the `best` corner to the inner game if it is proved to beat all that are there.
fn improve<S: BellmanScalar>(
    own: &mut Generated,
    best: GreedyCorner,
    bounds: &BranchBounds,
    branches: &[S],
    nature: Side,
) -> bool {
    let mean = |corner| mean_within(bounds, corner, branches);
    let beats = |old| mean(&best).compare(&mean(old)) == Some(nature.better());
    !own.inner.contains(&best) && own.inner.iter().all(beats) && push_new(&mut own.inner, best)
}

/// Whether the values of the `branches` prove that no corner is better for `nature` than this one.
fn is_best<S: BellmanScalar>(corner: &GreedyCorner, branches: &[S], nature: Side) -> bool {
    branches.iter().enumerate().filter(|&(branch, _)| branch != corner.pivot).all(|(branch, value)| {
        let side = if corner.full[branch] { nature } else { nature.other() };
        value.compare(&branches[corner.pivot]).is_some_and(|order| order != side.other().better())
    })
}
