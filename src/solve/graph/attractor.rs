//! Positive attractors: the states from which a side can give some targets a chance, whatever the other side does, and
//! a policy with which it does.
//!
//! This is how optimal policies make progress. Moves that merely keep the value may circle for ever. If only such moves
//! are usable here, each state gets one that also leads nearer to a target with positive probability, so the targets
//! are reached almost surely (Baier, Katoen: "Principles of Model Checking", section 10.6).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, RowId, StateId, StateSet};
use crate::solve::{Arena, Policy, Side};

const NOT_ATTRACTED: u32 = u32::MAX;

/// A row in its place in the arena.
#[derive(Clone, Copy)]
struct PlacedRow {
    state: StateId,
    group: u32,
    row: RowId,
}

/// An attractor that can be grown by further targets. The sides must move in turn.
pub struct Attractor<'a> {
    arena: &'a Arena<'a>,
    budget: &'a Budget,
    /// It has the attracting move in each attracted state but the targets.
    pub(in crate::solve) policy: Policy,
    distances: Vec<u32>,
    rows: Vec<PlacedRow>,
    /// For each state, the indices in `rows` of those that may lead to it.
    predecessors: Predecessors<u32>,
    /// What has been seen to lead into the attractor: indices in `rows` for the first side, and groups for the second.
    leading_in: StateSet,
    /// How many of those each group (first side) or each state (second side) has. It needs all that it can have.
    counts: Vec<u32>,
}

impl<'a> Attractor<'a> {
    /// The empty attractor of `side`.
    pub fn new(arena: &'a Arena<'a>, side: Side, budget: &'a Budget) -> Result<Self, Stop> {
        Attractor::amending(arena, Policy::preferring(arena, side, budget, |_, _| true)?, budget)
    }

    /// The empty attractor of the side of `policy`, which is changed as states are attracted.
    pub(in crate::solve) fn amending(arena: &'a Arena<'a>, policy: Policy, budget: &'a Budget) -> Result<Self, Stop> {
        let place = |(state, group)| arena.rows(group).map(move |row| PlacedRow { state, group, row });
        let rows: Vec<PlacedRow> = arena.all_groups().flat_map(place).collect();
        let predecessors = Predecessors::new(arena.capacity(), |edges| {
            for (index, placed) in (0..).zip(&rows) {
                budget.tick(index as usize)?;
                arena.matrix().successors(placed.row).iter().for_each(|&to| edges.add(to, index));
            }
            Ok(())
        })?;
        let (counted, counters) = match policy.is_of_first_side {
            true => (rows.len(), arena.group_capacity()),
            false => (arena.group_capacity(), arena.capacity()),
        };
        let (leading_in, counts) = (StateSet::with_capacity(counted), vec![0; counters]);
        let distances = vec![NOT_ATTRACTED; arena.capacity()];
        Ok(Attractor { arena, budget, policy, distances, rows, predecessors, leading_in, counts })
    }

    /// Adds `targets`, and breadth first all states that the side can lead there by rows that pass
    /// `usable(state, group, row)`.
    pub fn attract(
        &mut self,
        targets: impl IntoIterator<Item = StateId>,
        usable: impl Fn(StateId, u32, RowId) -> bool,
    ) -> Result<(), Stop> {
        self.attract_in_order(targets, |PlacedRow { state, group, row }, _| usable(state, group, row).then_some(()))
    }

    /// As [`Self::attract`], for values too rough to tell which rows keep them. All rows are usable, but one is used
    /// only when none of less `regret(state, row)` leads in. A regret is what a row gives away, and is not negative.
    pub fn attract_by_regret(
        &mut self,
        targets: impl IntoIterator<Item = StateId>,
        regret: impl Fn(StateId, RowId) -> f64,
    ) -> Result<(), Stop> {
        // The bits of floats that are not negative have the order of the floats.
        self.attract_in_order(targets, |PlacedRow { state, row, .. }, distance| {
            Some((regret(state, row).to_bits(), distance, state, row))
        })
    }

    /// Of the rows that lead in, takes up those of least `rank(row, distance)` first, and among equals the one that was
    /// found first. A row without a rank is not usable.
    fn attract_in_order<R: Ord>(
        &mut self,
        targets: impl IntoIterator<Item = StateId>,
        rank: impl Fn(PlacedRow, u32) -> Option<R>,
    ) -> Result<(), Stop> {
        let mut fresh = Vec::from_iter(targets);
        fresh.iter().for_each(|&state| self.distances[state as usize] = 0);
        let (mut queue, mut found) = (BinaryHeap::new(), 0u32);
        for step in 0.. {
            self.budget.tick(step)?;
            for state in fresh.drain(..) {
                let distance = self.distances[state as usize] + 1;
                for &index in self.predecessors.of(state) {
                    self.budget.tick(found as usize)?;
                    found += 1;
                    let placed = self.rows[index as usize];
                    if !self.contains(placed.state) {
                        queue.extend(rank(placed, distance).map(|rank| Reverse((rank, found, index, distance))));
                    }
                }
            }
            let Some(Reverse((_, _, index, distance))) = queue.pop() else { break };
            let state = self.rows[index as usize].state;
            if !self.contains(state) && self.completes_move(index as usize) {
                self.distances[state as usize] = distance;
                fresh.push(state);
            }
        }
        Ok(())
    }

    /// Notes that a row leads in, and says whether its state is now attracted. The first side needs a group all of
    /// whose rows lead in, and the second such a row in each group.
    fn completes_move(&mut self, index: usize) -> bool {
        let PlacedRow { state, group, row } = self.rows[index];
        let is_first = self.policy.is_of_first_side;
        let (counted, counter, needed) = match is_first {
            true => (index, group, self.arena.rows(group).len()),
            false => (group as usize, state, self.arena.groups(state).len()),
        };
        if self.leading_in.put(counted) {
            return false;
        }
        self.counts[counter as usize] += 1;
        let is_complete = self.counts[counter as usize] as usize == needed;
        if is_complete || !is_first {
            self.policy.choose(state, group, row);
        }
        is_complete
    }

    pub fn contains(&self, state: StateId) -> bool {
        self.distance(state).is_some()
    }

    /// The number of steps in which the attracting moves give a target a chance, if `state` is attracted.
    pub fn distance(&self, state: StateId) -> Option<u32> {
        Some(self.distances[state as usize]).filter(|&distance| distance != NOT_ATTRACTED)
    }

    /// The first side's attracting move, as in [`Policy::row`]. A target has none, nor has a state that is not
    /// attracted.
    pub fn row(&self, state: StateId) -> Option<RowId> {
        self.distance(state).filter(|&distance| distance > 0).and_then(|_| self.policy.row(self.arena, state))
    }
}
