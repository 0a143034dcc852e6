//! Qualitative analysis: where a side wins with positive probability, almost surely, or in the limit (de Alfaro,
//! Henzinger, Kupferman: "Concurrent Reachability Games", 1998). It needs only the graph, and generalises the Prob0 and
//! Prob1 precomputations of MDPs.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::Subarena;
use crate::budget::Stop;
use crate::game::{RowId, StateId, StateSet, complement};
use crate::solve::Side;

/// The two senses of winning with probability 1. They differ only in a concurrent game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winning {
    /// Some strategy wins with probability 1.
    AlmostSure,
    /// There are strategies that win with probabilities arbitrarily close to 1.
    LimitSure,
}

impl Subarena<'_> {
    /// The one-step predecessor operator: whether `side` can take only `safe` rows and give a `progress` row a positive
    /// probability, whatever the other side does.
    ///
    /// For limit-sure winning it may also risk unsafe rows, as long as that risk can be made arbitrarily smaller than
    /// the probability of progress. But no risk of an `infinite` row is small: Min cannot take a move that has one, and
    /// Max need not fear a reply that has one.
    #[inline]
    fn advances(
        &self,
        state: StateId,
        side: Side,
        winning: Winning,
        infinite: impl Fn(RowId) -> bool,
        safe: impl Fn(RowId) -> bool,
        progress: impl Fn(RowId) -> bool,
    ) -> bool {
        let arena = self.arena;
        if !arena.is_matrix_game(state) {
            return arena.can_force(state, side, |row| progress(row) && safe(row));
        }
        let (own, replies, row) = arena.moves(state, side);
        // A reply is answered once an allowed move makes progress against it. In the limit, further moves may then be
        // unsafe against that reply, since they can be taken far more rarely.
        let mut answered: SmallVec<[bool; 16]> =
            (0..replies).map(|b| side == Side::Max && (0..own).any(|a| infinite(row(a, b)))).collect();
        loop {
            let is_tolerable = |a, b| safe(row(a, b)) || answered[b] && (side == Side::Max || !infinite(row(a, b)));
            let allowed: SmallVec<[usize; 16]> =
                (0..own).filter(|&a| (0..replies).all(|b| is_tolerable(a, b))).collect();
            let mut grew = false;
            for (b, answered) in answered.iter_mut().enumerate().filter(|(_, answered)| !**answered) {
                *answered = allowed.iter().any(|&a| progress(row(a, b)));
                grew |= *answered;
            }
            if !answered.contains(&false) || !grew || winning == Winning::AlmostSure {
                return !answered.contains(&false);
            }
        }
    }

    /// Whether `side` can give a `wanted` row a positive probability in one step, whatever the other side does.
    fn has_chance_of(&self, state: StateId, side: Side, wanted: impl Fn(RowId) -> bool) -> bool {
        self.advances(state, side, Winning::AlmostSure, |_| false, |_| true, wanted)
    }

    /// The states from which `side` can, with positive probability, reach an exit that passes `target` or take a
    /// `wanted` row.
    pub fn positively(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        wanted: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        self.closure(self.everything(), |state, set| {
            self.has_chance_of(state, side, |row| wanted(row) || self.touches(row, set, &target))
        })
    }

    /// The greatest set in which `side` can stay safe and keep making progress: a nested fixpoint. `safe` gets a row
    /// and the states that are lost so far. A row makes progress if it does `at_once`, or may lead to a state that
    /// does.
    ///
    /// Each state that is won has a rank, and makes progress through lower ones. When states are lost, only those that
    /// relied on them are won anew (Gupta, Mumick, Subrahmanian 1993). So a chain that is lost link by link takes
    /// linear time.
    fn safe_progress(
        &self,
        side: Side,
        winning: Winning,
        infinite: impl Fn(RowId) -> bool,
        safe: impl Fn(RowId, &StateSet) -> bool,
        at_once: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        const NOT_WON: u64 = u64::MAX;
        let is_safe =
            |state, lost: &StateSet| self.advances(state, side, winning, &infinite, |row| safe(row, lost), |_| true);
        let progresses = |state, lost: &StateSet, ranks: &[u64], below: u64| {
            let is_nearer = |&to: &StateId| self.position(to).is_some_and(|position| ranks[position] < below);
            let progress = |row| self.arena.matrix().successors(row).iter().any(is_nearer) || at_once(row);
            self.advances(state, side, winning, &infinite, |row| safe(row, lost), progress)
        };
        let mut lost = self.closure(self.everything(), |state, lost| !is_safe(state, lost))?;
        let (mut ranks, mut clock, candidates) =
            (vec![NOT_WON; self.capacity()], 0, self.everything() & &complement(&lost));
        let won = self.closure(&candidates, |state, _| {
            let joins = progresses(state, &lost, &ranks, NOT_WON);
            if joins {
                (ranks[self.position_of_member(state)], clock) = (clock, clock + 1);
            }
            joins
        })?;
        let (mut doubtful, mut steps) = (Vec::from_iter(candidates.difference(&won)), 0);
        while !doubtful.is_empty() {
            let predecessors = self.predecessors()?;
            let before = |position: usize| predecessors.of(position as u32).iter().map(|&from| from as usize);
            let before = |position| before(position).filter(|&from| self.everything()[from]);
            lost.extend(doubtful.iter().copied());
            let mut queue = VecDeque::from_iter(doubtful.drain(..).flat_map(before));
            while let Some(position) = queue.pop_front() {
                steps += 1;
                self.budget.tick(steps)?;
                let (state, rank) = (self.state_at(position), ranks[position]);
                if !lost[position] && !is_safe(state, &lost) {
                    lost.insert(position);
                } else if rank != NOT_WON && !progresses(state, &lost, &ranks, rank) {
                    doubtful.push(position);
                } else {
                    continue;
                }
                ranks[position] = NOT_WON;
                queue.extend(before(position));
            }
            queue.extend(&doubtful);
            while let Some(position) = queue.pop_front() {
                steps += 1;
                self.budget.tick(steps)?;
                let is_open = !lost[position] && ranks[position] == NOT_WON;
                if is_open && progresses(self.state_at(position), &lost, &ranks, NOT_WON) {
                    (ranks[position], clock) = (clock, clock + 1);
                    queue.extend(before(position));
                }
            }
            doubtful.retain(|&position| !lost[position] && ranks[position] == NOT_WON);
        }
        Ok(self.everything() & &complement(&lost))
    }

    /// The states from which `side` can reach an exit that passes `target` with probability 1, by rows that are
    /// `allowed`. For limit-sure winning it may take risks that tend to 0, but none of an `infinite` exit.
    pub fn almost_surely(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        allowed: impl Fn(RowId) -> bool,
        infinite: impl Fn(StateId) -> bool,
        winning: Winning,
    ) -> Result<StateSet, Stop> {
        let safe = |row, lost: &StateSet| allowed(row) && !self.touches(row, lost, |to| !target(to));
        let nothing = StateSet::with_capacity(self.capacity());
        let infinite = |row| self.touches(row, &nothing, &infinite);
        self.safe_progress(side, winning, infinite, safe, |row| self.touches(row, &nothing, &target))
    }

    /// The states from which `side` can, with positive probability, reach an exit that passes `target` or take any
    /// number of `wanted` rows. In a concurrent game it may need another strategy for each number (de Alfaro, Henzinger
    /// 2000).
    pub fn positively_for_ever(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        wanted: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        let mut won = StateSet::with_capacity(self.capacity());
        loop {
            won = self.closure(self.everything(), |state, set| {
                won[self.position_of_member(state)]
                    || self.has_chance_of(state, side, |row| self.touches(row, set, &target))
            })?;
            let wins = |row| self.touches(row, &won, &target);
            let safe = |row, lost: &StateSet| wins(row) || !self.touches(row, lost, |_| true);
            let more = self.safe_progress(side, Winning::LimitSure, wins, safe, |row| wins(row) || wanted(row))?;
            if more.is_subset(&won) {
                return Ok(won);
            }
            won.union_with(&more);
        }
    }

    /// Whether there is an end component of `allowed` rows: whether play can stay among these states for ever, if both
    /// sides help.
    pub fn can_stay(&self, allowed: impl Fn(RowId) -> bool) -> Result<bool, Stop> {
        let leaving = self.closure(self.everything(), |state, set| {
            self.arena.all_rows(state).all(|row| !allowed(row) || self.touches(row, set, |_| true))
        })?;
        Ok(leaving != *self.everything())
    }
}
