//! Positive attractors: the states from which a side can give some targets a chance, whatever the other side does, and
//! a policy with which it does.
//!
//! This is how optimal policies make progress. Moves that merely keep the value may circle for ever. If only such moves
//! are usable here, each state gets one that also leads nearer to a target with positive probability, so the targets
//! are reached almost surely (Baier, Katoen: "Principles of Model Checking", section 10.6).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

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

/// The usable rows of the states that are not attracted yet, and which of them are known to lead into the attractor.
struct Candidates {
    rows: Vec<PlacedRow>,
    /// For each state, the indices in `rows` of those that may lead to it.
    predecessors: Predecessors<u32>,
    /// What has been seen to lead in: indices in `rows` for the first side, and groups for the second.
    leading_in: StateSet,
    /// How many of those each group (first side) or each state (second side) has. It needs all that it can have.
    counts: Vec<u32>,
}

/// An attractor that can be grown by further targets. The sides must move in turn.
pub struct Attractor<'a> {
    arena: &'a Arena<'a>,
    budget: &'a Budget,
    /// It has the attracting move in each attracted state but the targets.
    pub(in crate::solve) policy: Policy,
    distances: Vec<u32>,
}

impl<'a> Attractor<'a> {
    /// The empty attractor of `side`.
    pub fn new(arena: &'a Arena<'a>, side: Side, budget: &'a Budget) -> Result<Self, Stop> {
        Ok(Attractor::amending(arena, Policy::preferring(arena, side, budget, |_, _| true)?, budget))
    }

    /// The empty attractor of the side of `policy`, which is changed as states are attracted.
    pub(in crate::solve) fn amending(arena: &'a Arena<'a>, policy: Policy, budget: &'a Budget) -> Self {
        Attractor { arena, budget, policy, distances: vec![NOT_ATTRACTED; arena.capacity()] }
    }

    /// Adds `targets`, and then, breadth first, all states that the side can lead into the attractor by rows that pass
    /// `usable(state, group, row)`. Each call takes time linear in the size of the arena.
    pub fn attract(
        &mut self,
        targets: impl IntoIterator<Item = StateId>,
        usable: impl Fn(StateId, u32, RowId) -> bool,
    ) -> Result<(), Stop> {
        let mut queue = VecDeque::from(self.add_targets(targets));
        if queue.is_empty() {
            return Ok(());
        }
        let Candidates { rows, predecessors, mut leading_in, mut counts } = self.candidates(usable)?;
        for step in 0.. {
            self.budget.tick(step)?;
            let Some(attracted) = queue.pop_front() else { break };
            for &index in predecessors.of(attracted) {
                let (placed, distance) = (rows[index as usize], self.distances[attracted as usize] + 1);
                if self.leads_in(index, placed, distance, &mut leading_in, &mut counts) {
                    queue.push_back(placed.state);
                }
            }
        }
        Ok(())
    }

    /// As [`Self::attract`], for values too rough to tell which rows keep them. All rows are usable, but one is used
    /// only when none of less `regret(state, row)` leads in. A regret is what a row gives away, and is not negative.
    pub fn attract_by_regret(
        &mut self,
        targets: impl IntoIterator<Item = StateId>,
        regret: impl Fn(StateId, RowId) -> f64,
    ) -> Result<(), Stop> {
        let (mut fresh, mut heap) = (self.add_targets(targets), BinaryHeap::new());
        let Candidates { rows, predecessors, mut leading_in, mut counts } = self.candidates(|_, _, _| true)?;
        loop {
            for attracted in fresh.drain(..) {
                self.budget.check()?;
                let distance = self.distances[attracted as usize] + 1;
                for &index in predecessors.of(attracted) {
                    let PlacedRow { state, row, .. } = rows[index as usize];
                    if !self.contains(state) {
                        // The bits of floats that are not negative have the order of the floats.
                        heap.push(Reverse((regret(state, row).to_bits(), distance, state, row, index)));
                    }
                }
            }
            let Some(Reverse((_, distance, state, _, index))) = heap.pop() else { return Ok(()) };
            if self.leads_in(index, rows[index as usize], distance, &mut leading_in, &mut counts) {
                fresh.push(state);
            }
        }
    }

    /// Adds `targets`, and returns all states of the attractor, with the new ones last.
    fn add_targets(&mut self, targets: impl IntoIterator<Item = StateId>) -> Vec<StateId> {
        let mut states = Vec::from_iter((0..self.distances.len() as StateId).filter(|&state| self.contains(state)));
        for target in targets {
            if std::mem::replace(&mut self.distances[target as usize], 0) == NOT_ATTRACTED {
                states.push(target);
            }
        }
        states
    }

    fn candidates(&self, usable: impl Fn(StateId, u32, RowId) -> bool) -> Result<Candidates, Stop> {
        let (arena, mut rows) = (self.arena, Vec::new());
        for (step, (state, group)) in arena.all_groups().filter(|&(state, _)| !self.contains(state)).enumerate() {
            self.budget.tick(step)?;
            let own = arena.rows(group).filter(|&row| usable(state, group, row));
            rows.extend(own.map(|row| PlacedRow { state, group, row }));
        }
        let predecessors = Predecessors::new(arena.capacity(), |edges| {
            for (index, placed) in (0..).zip(&rows) {
                self.budget.tick(index as usize)?;
                arena.matrix().successors(placed.row).iter().for_each(|&to| edges.add(to, index));
            }
            Ok(())
        })?;
        let (counted, counters) = match self.policy.is_of_first_side {
            true => (rows.len(), arena.group_capacity()),
            false => (arena.group_capacity(), arena.capacity()),
        };
        Ok(Candidates { rows, predecessors, leading_in: StateSet::with_capacity(counted), counts: vec![0; counters] })
    }

    /// Notes that the candidate `index` leads in, and says whether that attracts its state, at `distance`. The first
    /// side needs a group all of whose rows lead in, and the second side such a row in each group.
    fn leads_in(
        &mut self,
        index: u32,
        PlacedRow { state, group, row }: PlacedRow,
        distance: u32,
        leading_in: &mut StateSet,
        counts: &mut [u32],
    ) -> bool {
        let is_first = self.policy.is_of_first_side;
        let (counted, counter) = if is_first { (index, group) } else { (group, state) };
        if self.contains(state) || leading_in.put(counted as usize) {
            return false;
        }
        let needed = if is_first { self.arena.rows(group).len() } else { self.arena.groups(state).len() };
        // A single row or group needs no count, so in an MDP the memory of the counts is never touched.
        let is_complete = needed == 1 || {
            counts[counter as usize] += 1;
            counts[counter as usize] as usize == needed
        };
        if is_complete || !is_first {
            self.policy.choose(state, group, row);
        }
        if is_complete {
            self.distances[state as usize] = distance;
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
