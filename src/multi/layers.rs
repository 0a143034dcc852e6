//! Convex sets for a game that need not stop.
//!
//! There a strategy that merely keeps up its promise may put it off for ever, or lose a little of it at each of endless
//! steps. So the sets start from what some policies secure, each later set remembers those that it was made from, and the
//! strategy steps back through these layers until it comes to a policy.

use super::controller::{Branch, Controller};
use super::geometry::Coordinates;
use super::sets::{Set, Sets, best_of};
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::number::Rational;

pub struct Policy {
    /// By state: its row, and what it secures from there.
    pub rows: Vec<Option<RowId>>,
    pub secures: Vec<Coordinates>,
}

pub struct Layers {
    policies: Vec<Policy>,
    /// By state, its sets with the times at which they were made. The first is that of the policies.
    history: Vec<Vec<(usize, Set)>>,
    clock: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Memory {
    Policy(usize),
    Point { layer: usize, index: usize },
}

impl Layers {
    pub fn new(sets: &mut Sets, policies: Vec<Policy>) -> Result<Self, Stop> {
        for state in sets.contest.states()? {
            sets.contest.budget.check()?;
            let points = || policies.iter().map(|policy| &policy.secures[state as usize]);
            let dimensions = policies[0].secures[state as usize].len();
            sets.of_state[state as usize] =
                Set::inscribed(dimensions, 0.0, sets.contest.budget, |weights| best_of(points(), weights).1.clone())?;
        }
        Ok(Layers { policies, history: sets.of_state.iter().map(|set| vec![(0, set.clone())]).collect(), clock: 0 })
    }

    /// As [`Sets::update`], but a set changes only if it grows by more than `rounding`.
    pub fn update(&mut self, sets: &mut Sets, state: StateId, rounding: f64) -> Result<f64, Stop> {
        sets.update(state, rounding / 2.0)?;
        let (new, history) = (&mut sets.of_state[state as usize], &mut self.history[state as usize]);
        let old = &history[history.len() - 1].1;
        let gain = new.beyond(old);
        if gain <= rounding {
            new.clone_from(old);
            return Ok(0.0);
        }
        self.clock += 1;
        history.push((self.clock, new.clone()));
        Ok(gain)
    }

    fn memory(&self, state: StateId, layer: usize, index: usize) -> Memory {
        let point = &self.history[state as usize][layer].1.points[index];
        let policy = self.policies.iter().position(|policy| policy.secures[state as usize] == *point);
        policy.map_or(Memory::Point { layer, index }, Memory::Policy)
    }

    /// It has a start for each point of the root's set.
    pub fn controller(&self, sets: &mut Sets, rounding: f64) -> Result<Controller, Stop> {
        let contest = sets.contest.clone();
        let latest = self.history[contest.root as usize].len() - 1;
        let starts = (0..sets.of_state[contest.root as usize].points.len())
            .map(|index| self.memory(contest.root, latest, index));
        let present = sets.of_state.clone();
        let controller = Controller::explore(&contest, starts, |state, memory, taken| match *memory {
            Memory::Policy(policy) => {
                let row = taken.or(self.policies[policy].rows[state as usize]).or(contest.rows(state).next());
                Ok(vec![Branch::keeping(contest.game, Rational::ONE, row.expect("a row"), memory.clone())])
            }
            Memory::Point { layer, index } => {
                let (time, set) = &self.history[state as usize][layer];
                let before = |to: StateId| self.history[to as usize].partition_point(|entry| entry.0 < *time) - 1;
                for to in contest.successors(state) {
                    sets.of_state[to as usize].clone_from(&self.history[to as usize][before(to)].1);
                }
                let earlier = |Branch { chance, row, memories }| {
                    let next = contest.game.matrix().successors(row).iter().zip(memories);
                    Branch {
                        chance,
                        row,
                        memories: next.map(|(&to, index)| self.memory(to, before(to), index)).collect(),
                    }
                };
                let branches = sets.branches(state, &set.points[index], taken, rounding, &mut Default::default())?;
                Ok(branches.into_iter().map(earlier).collect())
            }
        });
        sets.of_state = present;
        controller
    }
}
