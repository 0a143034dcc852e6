//! The fixpoint over convex sets of vectors, and the strategy that it describes (Chen, Forejt, Kwiatkowska, Simaitis,
//! Wiltsche 2013).
//!
//! A row's set is its reward and the weighted sum of its successors' sets. The coalition gets the hull of its rows' sets,
//! and the opponents leave it their intersection. All of this is in plain floats and proves nothing: what counts is the
//! value of the strategy, which is found afresh.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::TurnBasedGame;
use super::controller::{Branch, Controller};
use super::geometry::{Coordinates, HalfSpace, Polyhedron, inner, project};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};
use crate::number::{Rational, simplest_between};

const MAX_VERTICES: usize = 1000;
const MAX_SWEEPS: usize = 20_000;

/// All that lies below a mixture of `points`.
#[derive(Clone)]
pub struct Set {
    pub points: Vec<Coordinates>,
    /// For each point, weights with which it was the best.
    found_by: Vec<Coordinates>,
    pub facets: Vec<HalfSpace>,
}

pub fn best_of<'a>(points: impl Iterator<Item = &'a Coordinates>, weights: &[f64]) -> (usize, &'a Coordinates) {
    let scored = points.enumerate().map(|entry| (inner(entry.1, weights), entry));
    scored.reduce(|a, b| if b.0 > a.0 { b } else { a }).expect("a point").1
}

impl Set {
    fn origin(dimensions: usize, budget: &Budget) -> Result<Self, Stop> {
        Set::inscribed(dimensions, 0.0, budget, |_| std::iter::repeat_n(0.0, dimensions).collect())
    }

    /// A set within `rounding` of the one whose `best` point is known for all weights.
    pub fn inscribed(
        dimensions: usize,
        rounding: f64,
        budget: &Budget,
        best: impl Fn(&[f64]) -> Coordinates,
    ) -> Result<Self, Stop> {
        let even: Coordinates = std::iter::repeat_n(1.0, dimensions).collect();
        let (mut points, mut found_by) = (vec![best(&even)], vec![even]);
        let mut envelope = Polyhedron::envelope(&points[0]);
        while let Some(corner) = envelope.next_vertex().filter(|_| points.len() < MAX_VERTICES) {
            let (weights, height) = (&corner[..dimensions], corner[dimensions]);
            // Of equally good points, take one that no other dominates.
            let tilted: Coordinates = weights.iter().map(|weight| weight + 1e-9).collect();
            let point = best(&tilted);
            // The best of each single score is kept in full, for bounds that leave no room.
            let ignored = if weights.contains(&1.0) { 0.0 } else { rounding };
            if inner(weights, &point) > height + ignored + 1e-11 * (1.0 + height.abs()) {
                envelope.cover(&point, budget)?;
                points.push(point);
                found_by.push(tilted);
            }
        }
        let mut facets: Vec<HalfSpace> = Vec::new();
        for corner in envelope.vertices() {
            budget.tick(facets.len())?;
            let normal: Coordinates = corner[..dimensions].iter().map(|&w| if w < 1e-11 { 0.0 } else { w }).collect();
            if !facets.iter().any(|facet| facet.normal.iter().zip(&normal).all(|(a, b)| (a - b).abs() < 1e-11)) {
                facets.push(HalfSpace { normal, offset: corner[dimensions] });
            }
        }
        Ok(Set { points, found_by, facets })
    }

    fn intersection(sets: &[&Set], rounding: f64, budget: &Budget) -> Result<Self, Stop> {
        let dimensions = sets[0].points[0].len();
        if let Some(&least) =
            sets.iter().find(|set| sets.iter().all(|other| std::ptr::eq(**set, *other) || set.beyond(other) < 1e-12))
        {
            return Ok(least.clone());
        }
        let all = |j: usize| sets.iter().flat_map(|set| &set.points).map(move |point| point[j]);
        let top: Coordinates = (0..dimensions).map(|j| all(j).fold(f64::MIN, f64::max)).collect();
        let floor: Coordinates = (0..dimensions).map(|j| all(j).fold(f64::MAX, f64::min)).collect();
        let mut common = Polyhedron::below(&top);
        sets.iter()
            .flat_map(|set| &set.facets)
            .try_for_each(|facet| common.cut(&facet.normal, facet.offset, budget))?;
        let raised = |vertex: &Coordinates| vertex.iter().zip(&floor).map(|(x, floor)| x.max(*floor)).collect();
        let vertices: Vec<Coordinates> = common.vertices().map(raised).chain([floor.clone()]).collect();
        Set::inscribed(dimensions, rounding, budget, |weights| best_of(vertices.iter(), weights).1.clone())
    }

    /// How far all its points must be lowered to lie in `other`.
    pub fn beyond(&self, other: &Set) -> f64 {
        let excess =
            |facet: &HalfSpace| inner(best_of(self.points.iter(), &facet.normal).1, &facet.normal) - facet.offset;
        other.facets.iter().map(excess).fold(0.0, f64::max)
    }
}

pub struct Sets<'a> {
    pub contest: TurnBasedGame<'a>,
    /// By row.
    rewards: Vec<Coordinates>,
    pub of_state: Vec<Set>,
    /// All that is at most 0, if what lies above is cut off.
    ceiling: Option<Set>,
}

impl<'a> Sets<'a> {
    /// The sets of no steps. If they are `capped` at 0 they hold deficits: how far the expected sum can fall behind.
    pub fn new(contest: TurnBasedGame<'a>, rewards: Vec<Coordinates>, capped: bool) -> Result<Self, Stop> {
        let origin = Set::origin(rewards[0].len(), contest.budget)?;
        Ok(Sets {
            of_state: vec![origin.clone(); contest.game.state_count()],
            contest,
            rewards,
            ceiling: capped.then_some(origin),
        })
    }

    fn best_after(&self, row: RowId, weights: &[f64]) -> Coordinates {
        let (matrix, mut sum) = (self.contest.game.matrix(), self.rewards[row as usize].clone());
        for (to, p) in matrix.row(row) {
            let (_, point) = best_of(self.of_state[to as usize].points.iter(), weights);
            sum.iter_mut().zip(point).for_each(|(sum, x)| *sum += matrix.numbers.float(p) * x);
        }
        sum
    }

    pub fn of_row(&self, row: RowId, rounding: f64) -> Result<Set, Stop> {
        let reward = &self.rewards[row as usize];
        let &[to] = self.contest.game.matrix().successors(row) else {
            return Set::inscribed(reward.len(), rounding, self.contest.budget, |weights| {
                self.best_after(row, weights)
            });
        };
        let mut set = self.of_state[to as usize].clone();
        set.points.iter_mut().for_each(|point| point.iter_mut().zip(reward).for_each(|(x, reward)| *x += reward));
        set.facets.iter_mut().for_each(|facet| facet.offset += inner(&facet.normal, reward));
        Ok(set)
    }

    /// Takes one more step from `state`, in place, and says by how much that moved its set.
    pub fn update(&mut self, state: StateId, rounding: f64) -> Result<f64, Stop> {
        self.contest.budget.check()?;
        let rows = self.contest.rows(state);
        let options: Vec<Set> = if self.contest.owns(state) && rows.clone().count() > 1 {
            vec![Set::inscribed(self.rewards[0].len(), rounding, self.contest.budget, |weights| {
                let each: Vec<Coordinates> = rows.clone().map(|row| self.best_after(row, weights)).collect();
                best_of(each.iter(), weights).1.clone()
            })?]
        } else {
            rows.map(|row| self.of_row(row, rounding)).collect::<Result<_, _>>()?
        };
        let set =
            Set::intersection(&options.iter().chain(&self.ceiling).collect::<Vec<_>>(), rounding, self.contest.budget)?;
        if set.points.len() >= MAX_VERTICES {
            return Err(Stop::Limit(format!("the set of one state needs more than {MAX_VERTICES} vertices")));
        }
        let old = &mut self.of_state[state as usize];
        let moved = set.beyond(old).max(old.beyond(&set));
        *old = set;
        Ok(moved)
    }

    /// The strategy whose memory is a point of the current state's set, which it keeps up in expectation. It has a start
    /// for each of the root's `points`.
    pub fn controller(&self, points: impl IntoIterator<Item = usize>, rounding: f64) -> Result<Controller, Stop> {
        let mut known = FxHashMap::default();
        Controller::explore(&self.contest, points, |state, &memory, taken| {
            self.branches(state, &self.of_state[state as usize].points[memory], taken, rounding, &mut known)
        })
    }

    /// A mixture of rows, or of the one that the opponents have `taken`, and of points of their successors' sets that
    /// comes as close to `target` as can be. `known` holds the sets of rows.
    pub fn branches(
        &self,
        state: StateId,
        target: &[f64],
        taken: Option<RowId>,
        rounding: f64,
        known: &mut FxHashMap<RowId, Set>,
    ) -> Result<Vec<Branch<usize>>, Stop> {
        let rows: Vec<RowId> = taken.map_or_else(|| self.contest.rows(state).collect(), |row| vec![row]);
        for &row in &rows {
            if let Entry::Vacant(entry) = known.entry(row) {
                entry.insert(self.of_row(row, rounding / 16.0)?);
            }
        }
        let options: Vec<(RowId, usize)> =
            rows.iter().flat_map(|&row| (0..known[&row].points.len()).map(move |index| (row, index))).collect();
        let points: Vec<&[f64]> = options.iter().map(|(row, index)| &known[row].points[*index][..]).collect();
        let branch = |(option, chance): (usize, Rational)| {
            let (row, index) = options[option];
            let successors = self.contest.game.matrix().successors(row);
            let next = |&to: &StateId| match successors {
                [_] => index,
                _ => best_of(self.of_state[to as usize].points.iter(), &known[&row].found_by[index]).0,
            };
            Branch { chance, row, memories: successors.iter().map(next).collect() }
        };
        Ok(mixture_above(&points, target, self.contest.budget).into_iter().map(branch).collect())
    }
}

/// A distribution over `points`, in small fractions, whose mean passes `target` by as much as can be.
fn mixture_above(points: &[&[f64]], target: &[f64], budget: &Budget) -> Vec<(usize, Rational)> {
    let spare = |index: &usize| points[*index].iter().zip(target).map(|(x, t)| x - t).fold(f64::MAX, f64::min);
    let base = (0..points.len()).max_by(|a, b| spare(a).total_cmp(&spare(b))).expect("a point");
    let mixed =
        (spare(&base) < -1e-12).then(|| project(points, points[base], target, &vec![1.0; target.len()], budget));
    let mut shares = mixed.flatten().map_or(vec![0.0; points.len()], |projection| projection.shares);
    shares[base] += 1.0 - shares.iter().sum::<f64>();
    let rounded = |(index, share): (usize, f64)| (index, simplest_between(share - 1e-10, share + 1e-10));
    let mut chances: Vec<_> = shares.into_iter().enumerate().filter(|&(_, share)| share > 1e-9).map(rounded).collect();
    chances.sort_by(|a, b| b.1.cmp(&a.1));
    chances[0].1 = chances[1..].iter().fold(Rational::ONE, |rest, (_, chance)| rest - chance);
    chances
}

/// Sweeps each component until no state's successors have moved by more than `enough` since its own last `update`.
pub fn settle(
    contest: &TurnBasedGame,
    components: &[Vec<StateId>],
    enough: f64,
    mut update: impl FnMut(StateId) -> Result<f64, Stop>,
) -> Result<(), Stop> {
    let (matrix, sources) = (contest.game.matrix(), contest.sources()?);
    let mut pending = vec![f64::INFINITY; contest.game.state_count()];
    for states in components {
        for _ in 0..MAX_SWEEPS {
            let mut updated = false;
            for &state in states {
                if pending[state as usize] <= enough {
                    continue;
                }
                (pending[state as usize], updated) = (0.0, true);
                let moved = update(state)?;
                for rows in sources.of(state).chunk_by(|a, b| a.0 == b.0) {
                    let entries = rows.iter().flat_map(|&(_, row)| matrix.row(row)).filter(|&(to, _)| to == state);
                    pending[rows[0].0 as usize] +=
                        moved * entries.map(|(_, p)| matrix.numbers.float(p)).fold(0.0, f64::max);
                }
            }
            if !updated {
                break;
            }
        }
    }
    Ok(())
}
