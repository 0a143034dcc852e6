//! What a side can bring about possibly, almost surely or in the limit, from the graph alone
//! (de Alfaro, Henzinger, Kupferman: "Concurrent Reachability Games", 1998).

use smallvec::SmallVec;

use super::{Arena, Side};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, complement};

/// Some states of an arena, numbered among themselves. Sets of them are over those positions.
pub struct Region<'a> {
    pub arena: &'a Arena<'a>,
    budget: &'a Budget,
    all: &'a [StateId],
    /// By state; right only for members, which `all` confirms.
    positions: &'a [u32],
    /// The positions that are not yet taken out, and their states.
    open: StateSet,
    states: Vec<StateId>,
    first_predecessor: Vec<u32>,
    predecessors: Vec<u32>,
}

impl<'a> Region<'a> {
    pub fn new(
        arena: &'a Arena<'a>,
        states: &'a [StateId],
        positions: &'a mut [u32],
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        for (position, &state) in states.iter().enumerate() {
            positions[state as usize] = position as u32;
        }
        let mut region = Region {
            arena,
            budget,
            all: states,
            positions,
            open: complement(&StateSet::with_capacity(states.len())),
            states: states.to_vec(),
            first_predecessor: Vec::new(),
            predecessors: Vec::new(),
        };
        let mut ends = vec![0; states.len() + 1];
        region.for_each_edge(|_, to| ends[to] += 1)?;
        (1..ends.len()).for_each(|position| ends[position] += ends[position - 1]);
        let mut predecessors = vec![0; ends[states.len()] as usize];
        region.for_each_edge(|from, to| {
            ends[to] -= 1;
            predecessors[ends[to] as usize] = from;
        })?;
        (region.first_predecessor, region.predecessors) = (ends, predecessors);
        Ok(region)
    }

    fn for_each_edge(&self, mut edge: impl FnMut(u32, usize)) -> Result<(), Stop> {
        let mut last = vec![u32::MAX; self.all.len()];
        for (from, &state) in (0..).zip(self.all) {
            self.budget.tick(from as usize)?;
            for to in self.arena.successors(state).filter_map(|to| self.position(to)) {
                if std::mem::replace(&mut last[to], from) != from {
                    edge(from, to);
                }
            }
        }
        Ok(())
    }

    pub fn states(&self) -> &[StateId] {
        &self.states
    }

    /// One more than the greatest position.
    pub fn capacity(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn position(&self, state: StateId) -> Option<usize> {
        let position = self.positions[state as usize] as usize;
        (self.all.get(position) == Some(&state) && self.open[position]).then_some(position)
    }

    /// Takes out the states that are in `set`, or those that are not.
    pub fn take_out(&mut self, set: &StateSet, members: bool, mut taken: impl FnMut(StateId)) {
        self.states.retain(|&state| {
            let position = self.positions[state as usize] as usize;
            if set[position] == members {
                self.open.remove(position);
                taken(state);
            }
            self.open[position]
        });
    }

    /// The least set of `candidates` that is closed under the monotone test `joins`.
    pub fn closure(
        &self,
        candidates: &StateSet,
        mut joins: impl FnMut(StateId, &StateSet) -> bool,
    ) -> Result<StateSet, Stop> {
        self.try_closure(candidates, |state, set| Ok(joins(state, set)))
    }

    /// As [`Self::closure`], for a test that can be stopped.
    pub fn try_closure(
        &self,
        candidates: &StateSet,
        mut joins: impl FnMut(StateId, &StateSet) -> Result<bool, Stop>,
    ) -> Result<StateSet, Stop> {
        let mut set = StateSet::with_capacity(self.all.len());
        let mut queued = candidates.clone();
        let mut queue: std::collections::VecDeque<usize> = candidates.ones().collect();
        let mut steps = 0;
        while let Some(position) = queue.pop_front() {
            steps += 1;
            self.budget.tick(steps)?;
            if !joins(self.all[position], &set)? {
                queued.remove(position);
                continue;
            }
            set.insert(position);
            let edges = self.first_predecessor[position] as usize..self.first_predecessor[position + 1] as usize;
            let before = self.predecessors[edges].iter().map(|&from| from as usize);
            queue.extend(before.filter(|&from| candidates[from] && !queued.put(from)));
        }
        Ok(set)
    }

    pub fn everything(&self) -> &StateSet {
        &self.open
    }

    /// Whether some successor of `row` is in `set`, or is outside the region and passes `exit`.
    #[inline]
    pub fn touches(&self, row: RowId, set: &StateSet, exit: impl Fn(StateId) -> bool) -> bool {
        self.arena.matrix.successors(row).iter().any(|&to| self.position(to).map_or_else(|| exit(to), |p| set[p]))
    }

    /// Whether `side` can keep to `safe` rows and give a `progress` row a chance, whatever the other does.
    /// In the `limit` it may also take risks, as long as they are arbitrarily smaller than that chance. But any chance
    /// of an `infinite` row counts, so Min has no move with one.
    fn advances(
        &self,
        state: StateId,
        side: Side,
        limit: bool,
        infinite: impl Fn(RowId) -> bool,
        safe: impl Fn(RowId) -> bool,
        progress: impl Fn(RowId) -> bool,
    ) -> bool {
        let arena = self.arena;
        if !arena.is_matrix_game(state) {
            return arena.can_force(state, side, |row| progress(row) && safe(row));
        }
        let (own, replies, row) = moves(arena, state, side);
        let mut answered: SmallVec<[bool; 16]> =
            (0..replies).map(|b| side == Side::Max && (0..own).any(|a| infinite(row(a, b)))).collect();
        loop {
            let bearable = |a, b| safe(row(a, b)) || answered[b] && (side == Side::Max || !infinite(row(a, b)));
            let allowed: SmallVec<[usize; 16]> = (0..own).filter(|&a| (0..replies).all(|b| bearable(a, b))).collect();
            let mut grew = false;
            for (b, answered) in answered.iter_mut().enumerate().filter(|(_, answered)| !**answered) {
                *answered = allowed.iter().any(|&a| progress(row(a, b)));
                grew |= *answered;
            }
            if !answered.contains(&false) || !grew || !limit {
                return !answered.contains(&false);
            }
        }
    }

    /// Where `side` has a chance of an exit that passes `target`, or of a row that is `wanted`.
    pub fn possibly(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        wanted: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        self.closure(&self.open, |state, set| {
            self.advances(state, side, false, |_| false, |_| true, |row| wanted(row) || self.touches(row, set, &target))
        })
    }

    /// The greatest set in which `side` can keep to `safe(row, the states outside it)` while making `progress`.
    fn recurrently(
        &self,
        side: Side,
        limit: bool,
        infinite: impl Fn(RowId) -> bool,
        safe: impl Fn(RowId, &StateSet) -> bool,
        progress: impl Fn(RowId, &StateSet) -> bool,
    ) -> Result<StateSet, Stop> {
        let mut winning = self.open.clone();
        loop {
            let lost = complement(&winning);
            // Dropping every state that cannot stay safe, at once, saves a round for each link of a chain.
            let doomed = self.closure(&self.open, |state, doomed| {
                lost[self.positions[state as usize] as usize]
                    || !self.advances(state, side, limit, &infinite, |row| safe(row, doomed), |_| true)
            })?;
            winning.difference_with(&doomed);
            let next = self.closure(&winning, |state, set| {
                self.advances(state, side, limit, &infinite, |row| safe(row, &doomed), |row| progress(row, set))
            })?;
            if next == winning {
                return Ok(next);
            }
            winning = next;
            self.budget.check()?;
        }
    }

    /// Where `side` can reach an exit that passes `target` with probability 1, by rows that are `allowed`.
    /// In the `limit` it may take risks that go to 0, but none of an `infinite` exit.
    pub fn almost_surely(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        allowed: impl Fn(RowId) -> bool,
        infinite: impl Fn(StateId) -> bool,
        limit: bool,
    ) -> Result<StateSet, Stop> {
        let safe = |row, lost: &StateSet| allowed(row) && !self.touches(row, lost, |to| !target(to));
        let nothing = StateSet::with_capacity(self.all.len());
        let infinite = |row| self.touches(row, &nothing, &infinite);
        self.recurrently(side, limit, infinite, safe, |row, set| self.touches(row, set, &target))
    }

    /// Where `side` has a chance of an exit that passes `target`, or of taking any number of `wanted` rows.
    /// In a concurrent game that chance may need another strategy for each number (de Alfaro, Henzinger 2000).
    pub fn possibly_for_ever(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        wanted: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        let mut won = StateSet::with_capacity(self.all.len());
        loop {
            won = self.closure(&self.open, |state, set| {
                won[self.positions[state as usize] as usize]
                    || self.advances(state, side, false, |_| false, |_| true, |row| self.touches(row, set, &target))
            })?;
            let wins = |row| self.touches(row, &won, &target);
            let safe = |row, lost: &StateSet| wins(row) || !self.touches(row, lost, |_| true);
            let progress = |row, set: &StateSet| wins(row) || wanted(row) || self.touches(row, set, |_| false);
            let more = self.recurrently(side, true, wins, safe, progress)?;
            if more.is_subset(&won) {
                return Ok(won);
            }
            won.union_with(&more);
        }
    }

    /// Whether play can stay in the region for ever by rows that are `allowed`, if both sides help.
    pub fn can_stay(&self, allowed: impl Fn(RowId) -> bool) -> Result<bool, Stop> {
        let leaving = self.closure(&self.open, |state, set| {
            self.arena.all_rows(state).all(|row| !allowed(row) || self.touches(row, set, |_| true))
        })?;
        Ok(leaving != self.open)
    }
}

/// In a matrix game: how many moves `side` has, how many the other, and the row for a move of each.
pub fn moves<'a>(arena: &'a Arena, state: StateId, side: Side) -> (usize, usize, impl Fn(usize, usize) -> RowId + 'a) {
    let (rows, height) = (arena.all_rows(state), arena.groups(state).len());
    let width = rows.len() / height;
    let (own, replies, strides) =
        if side == arena.first { (height, width, [width, 1]) } else { (width, height, [1, width]) };
    (own, replies, move |a: usize, b: usize| rows.at(a * strides[0] + b * strides[1]))
}
