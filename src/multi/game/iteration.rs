//! Value iteration over polytopes, and the strategy that the polytopes describe (Chen, Forejt, Kwiatkowska, Simaitis,
//! Wiltsche 2013).
//!
//! The polytope of a row is its reward vector plus the Minkowski sum of its successors' polytopes, weighted by their
//! probabilities. A state of the coalition has the convex hull of its rows' polytopes, and a state of the opponents
//! their intersection. All of this is in plain floats and proves nothing: what counts is the value of the strategy,
//! which is computed afresh.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::polytope::{MAX_VERTICES, Polytope, best_of};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};
use crate::multi::controller::{Controller, ControllerMove};
use crate::multi::geometry::{Coordinates, inner, shoot_ray};
use crate::multi::problem::TurnBasedGame;
use crate::number::{Rational, simplest_between};

/// A strongly connected component is swept at most this often in one call of [`sweep_until_stable`].
const MAX_SWEEPS: usize = 20_000;

pub struct PolytopeIteration<'a> {
    pub game: TurnBasedGame<'a>,
    /// The reward vector of each row.
    rewards: Vec<Coordinates>,
    /// The current polytope of each state.
    pub polytopes: Vec<Polytope>,
    /// A polytope with which every new one is intersected.
    ceiling: Option<Polytope>,
}

impl<'a> PolytopeIteration<'a> {
    /// Starts every state at the zero vector, which is what no steps achieve.
    pub fn new(game: TurnBasedGame<'a>, rewards: Vec<Coordinates>) -> Result<Self, Stop> {
        let origin = Polytope::origin(rewards[0].len(), game.budget)?;
        Ok(PolytopeIteration { polytopes: vec![origin; game.state_count()], game, rewards, ceiling: None })
    }

    /// As [`Self::new`], but each step cuts off what lies above 0. The polytopes then hold *truncated energies*: how
    /// far below 0 the expected sum of rewards may fall.
    pub fn truncated(game: TurnBasedGame<'a>, rewards: Vec<Coordinates>) -> Result<Self, Stop> {
        let iteration = Self::new(game, rewards)?;
        Ok(PolytopeIteration { ceiling: Some(iteration.polytopes[0].clone()), ..iteration })
    }

    /// The point of the polytope of `row` that is optimal for `weights`.
    fn best_after(&self, row: RowId, weights: &[f64]) -> Coordinates {
        let (matrix, mut sum) = (self.game.matrix(), self.rewards[row as usize].clone());
        for (to, p) in matrix.row(row) {
            let (_, vertex) = best_of(self.polytopes[to as usize].vertices.iter(), weights);
            sum.iter_mut().zip(vertex).for_each(|(sum, x)| *sum += matrix.numbers().float(p) * x);
        }
        sum
    }

    pub fn row_polytope(&self, row: RowId, rounding: f64) -> Result<Polytope, Stop> {
        let reward = &self.rewards[row as usize];
        let &[to] = self.game.matrix().successors(row) else {
            let best = |weights: &[f64]| self.best_after(row, weights);
            return Polytope::inscribed(reward.len(), rounding, self.game.budget, best);
        };
        let mut shifted = self.polytopes[to as usize].clone();
        shifted.vertices.iter_mut().for_each(|at| at.iter_mut().zip(reward).for_each(|(x, reward)| *x += reward));
        shifted.facets.iter_mut().for_each(|facet| facet.offset += inner(&facet.normal, reward));
        Ok(shifted)
    }

    /// Applies the Bellman operator to `state` in place, and returns how far that moved its polytope.
    pub fn update(&mut self, state: StateId, rounding: f64) -> Result<f64, Stop> {
        let (budget, rows) = (self.game.budget, self.game.rows(state));
        budget.check()?;
        let to_intersect: Vec<Polytope> = if self.game.coalition_chooses_at(state) {
            vec![Polytope::inscribed(self.rewards[0].len(), rounding, budget, |weights| {
                let each: Vec<Coordinates> = rows.clone().map(|row| self.best_after(row, weights)).collect();
                best_of(each.iter(), weights).1.clone()
            })?]
        } else {
            rows.map(|row| self.row_polytope(row, rounding)).collect::<Result<_, _>>()?
        };
        let new = Polytope::intersection(&Vec::from_iter(to_intersect.iter().chain(&self.ceiling)), rounding, budget)?;
        if new.vertices.len() >= MAX_VERTICES {
            return Err(Stop::Limit(format!("the set of one state needs more than {MAX_VERTICES} vertices")));
        }
        let old = &mut self.polytopes[state as usize];
        let moved = new.beyond(old).max(old.beyond(&new));
        *old = new;
        Ok(moved)
    }

    /// The strategy whose memory is a vertex of the current state's polytope. In each step it draws the next vertex so
    /// that the reward plus that vertex is, in expectation, at least the present one. It has one initial node for each
    /// of the root's `vertices`.
    pub fn controller(&self, vertices: impl IntoIterator<Item = usize>, rounding: f64) -> Result<Controller, Stop> {
        let mut row_polytopes = FxHashMap::default();
        Controller::explore(&self.game, vertices, |state, &vertex, taken| {
            let target = &self.polytopes[state as usize].vertices[vertex];
            self.moves_towards(state, target, taken, rounding, &mut row_polytopes)
        })
    }

    /// A distribution of rows, and of vertices of their successors, whose expectation comes as close to `target` as can
    /// be. If the opponents have `taken` a row, it uses only that one. `row_polytopes` is a cache.
    pub fn moves_towards(
        &self,
        state: StateId,
        target: &[f64],
        taken: Option<RowId>,
        rounding: f64,
        row_polytopes: &mut FxHashMap<RowId, Polytope>,
    ) -> Result<Vec<ControllerMove<usize>>, Stop> {
        let rows: Vec<RowId> = taken.map_or_else(|| self.game.rows(state).collect(), |row| vec![row]);
        for &row in &rows {
            if let Entry::Vacant(entry) = row_polytopes.entry(row) {
                entry.insert(self.row_polytope(row, rounding / 16.0)?);
            }
        }
        let vertices_of = |&row: &RowId| (0..row_polytopes[&row].vertices.len()).map(move |vertex| (row, vertex));
        let options: Vec<(RowId, usize)> = rows.iter().flat_map(vertices_of).collect();
        let points: Vec<&[f64]> = options.iter().map(|(row, at)| &row_polytopes[row].vertices[*at][..]).collect();
        let as_move = |(option, probability): (usize, Rational)| {
            let (row, vertex) = options[option];
            let successors = self.game.matrix().successors(row);
            // A vertex of a Minkowski sum is the sum of those vertices that are optimal for the same weights.
            let next = |&to: &StateId| match successors {
                [_] => vertex,
                _ => best_of(self.polytopes[to as usize].vertices.iter(), &row_polytopes[&row].optimal_for[vertex]).0,
            };
            ControllerMove { probability, row, memories: successors.iter().map(next).collect() }
        };
        Ok(mixture_above(&points, target, self.game.budget).into_iter().map(as_move).collect())
    }
}

/// A distribution over `points`, in small fractions, whose expectation dominates `target` or falls short of it by as
/// little as can be. It is a single point if one is enough.
fn mixture_above(points: &[&[f64]], target: &[f64], budget: &Budget) -> Vec<(usize, Rational)> {
    let slack = |index: &usize| points[*index].iter().zip(target).map(|(x, t)| x - t).fold(f64::MAX, f64::min);
    let base = (0..points.len()).max_by(|a, b| slack(a).total_cmp(&slack(b))).expect("a point");
    let mixed =
        (slack(&base) < -1e-12).then(|| shoot_ray(points, points[base], target, &vec![1.0; target.len()], budget));
    let mut shares = mixed.flatten().map_or(vec![0.0; points.len()], |exit| exit.shares);
    shares[base] += 1.0 - shares.iter().sum::<f64>();
    let rounded = |(index, share): (usize, f64)| (index, simplest_between(share - 1e-10, share + 1e-10));
    let mut mixture: Vec<_> = shares.into_iter().enumerate().filter(|&(_, share)| share > 1e-9).map(rounded).collect();
    // The largest share takes up the rounding errors, so that the sum is exactly 1.
    mixture.sort_by(|a, b| b.1.cmp(&a.1));
    mixture[0].1 = mixture[1..].iter().fold(Rational::ONE, |remainder, (_, share)| remainder - share);
    mixture
}

/// Sweeps each of `components` in turn, Gauss–Seidel fashion. `update` returns how far it moved a state. A state is
/// updated again only if its successors have since moved by more than `tolerance`, weighted by their probabilities.
pub fn sweep_until_stable(
    game: &TurnBasedGame,
    components: &[Vec<StateId>],
    tolerance: f64,
    mut update: impl FnMut(StateId) -> Result<f64, Stop>,
) -> Result<(), Stop> {
    let (matrix, predecessors) = (game.matrix(), game.predecessors()?);
    let mut pending = vec![f64::INFINITY; game.state_count()];
    for states in components {
        for _ in 0..MAX_SWEEPS {
            let mut updated = false;
            for &state in states {
                if pending[state as usize] <= tolerance {
                    continue;
                }
                (pending[state as usize], updated) = (0.0, true);
                let moved = update(state)?;
                for rows in predecessors.of(state).chunk_by(|a, b| a.0 == b.0) {
                    let entries = rows.iter().flat_map(|&(_, row)| matrix.row(row)).filter(|&(to, _)| to == state);
                    pending[rows[0].0 as usize] +=
                        moved * entries.map(|(_, p)| matrix.numbers().float(p)).fold(0.0, f64::max);
                }
            }
            if !updated {
                break;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::multi::tests::{TestGame, assert_limit, go};

    #[test]
    fn the_vertices_of_a_state_are_limited() {
        let table = TestGame::new(&[(true, vec![go([0, 0], 1); 1100]), (true, vec![go([0, 0], 1)])]);
        let arc = (0..=1100).map(|row| f64::from(row) / 701.0).map(|angle| [angle.cos(), angle.sin()][..].into());
        let mut iteration = PolytopeIteration::new(table.turn_based(), arc.collect()).unwrap();
        assert_limit(iteration.update(0, 1e-12).err(), "1000 vertices");
    }
}
