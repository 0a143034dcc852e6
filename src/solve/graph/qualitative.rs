//! What a side can bring about possibly, almost surely or in the limit, from the graph alone
//! (de Alfaro, Henzinger, Kupferman: "Concurrent Reachability Games", 1998).

use smallvec::SmallVec;

use super::Subarena;
use crate::budget::Stop;
use crate::game::{RowId, StateId, StateSet, complement};
use crate::solve::Side;

/// How surely a side must win. The two differ only in a concurrent game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winning {
    /// Some strategy wins with probability 1.
    AlmostSure,
    /// There are strategies that win with probabilities arbitrarily close to 1.
    LimitSure,
}

impl Subarena<'_> {
    /// Whether `side` can keep to `safe` rows and give a `progress` row a chance, whatever the other does.
    /// In the `limit` it may also take risks, as long as they are arbitrarily smaller than that chance. But any chance
    /// of an `infinite` row counts, so Min has no move with one.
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
            if !answered.contains(&false) || !grew || winning == Winning::AlmostSure {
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
        self.closure(self.everything(), |state, set| {
            self.advances(
                state,
                side,
                Winning::AlmostSure,
                |_| false,
                |_| true,
                |row| wanted(row) || self.touches(row, set, &target),
            )
        })
    }

    /// The greatest set in which `side` can keep to `safe(row, the states outside it)` while making `progress`.
    fn recurrently(
        &self,
        side: Side,
        winning: Winning,
        infinite: impl Fn(RowId) -> bool,
        safe: impl Fn(RowId, &StateSet) -> bool,
        progress: impl Fn(RowId, &StateSet) -> bool,
    ) -> Result<StateSet, Stop> {
        let mut candidates = self.everything().clone();
        loop {
            let lost = complement(&candidates);
            // Dropping every state that cannot stay safe, at once, saves a round for each link of a chain.
            let doomed = self.closure(self.everything(), |state, doomed| {
                lost[self.position_of_member(state)]
                    || !self.advances(state, side, winning, &infinite, |row| safe(row, doomed), |_| true)
            })?;
            candidates.difference_with(&doomed);
            let next = self.closure(&candidates, |state, set| {
                self.advances(state, side, winning, &infinite, |row| safe(row, &doomed), |row| progress(row, set))
            })?;
            if next == candidates {
                return Ok(next);
            }
            candidates = next;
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
        winning: Winning,
    ) -> Result<StateSet, Stop> {
        let safe = |row, lost: &StateSet| allowed(row) && !self.touches(row, lost, |to| !target(to));
        let nothing = StateSet::with_capacity(self.capacity());
        let infinite = |row| self.touches(row, &nothing, &infinite);
        self.recurrently(side, winning, infinite, safe, |row, set| self.touches(row, set, &target))
    }

    /// Where `side` has a chance of an exit that passes `target`, or of taking any number of `wanted` rows.
    /// In a concurrent game that chance may need another strategy for each number (de Alfaro, Henzinger 2000).
    pub fn possibly_for_ever(
        &self,
        side: Side,
        target: impl Fn(StateId) -> bool,
        wanted: impl Fn(RowId) -> bool,
    ) -> Result<StateSet, Stop> {
        let mut won = StateSet::with_capacity(self.capacity());
        loop {
            won = self.closure(self.everything(), |state, set| {
                won[self.position_of_member(state)]
                    || self.advances(
                        state,
                        side,
                        Winning::AlmostSure,
                        |_| false,
                        |_| true,
                        |row| self.touches(row, set, &target),
                    )
            })?;
            let wins = |row| self.touches(row, &won, &target);
            let safe = |row, lost: &StateSet| wins(row) || !self.touches(row, lost, |_| true);
            let progress = |row, set: &StateSet| wins(row) || wanted(row) || self.touches(row, set, |_| false);
            let more = self.recurrently(side, Winning::LimitSure, wins, safe, progress)?;
            if more.is_subset(&won) {
                return Ok(won);
            }
            won.union_with(&more);
        }
    }

    /// Whether play can stay in the region for ever by rows that are `allowed`, if both sides help.
    pub fn can_stay(&self, allowed: impl Fn(RowId) -> bool) -> Result<bool, Stop> {
        let leaving = self.closure(self.everything(), |state, set| {
            self.arena.all_rows(state).all(|row| !allowed(row) || self.touches(row, set, |_| true))
        })?;
        Ok(leaving != *self.everything())
    }
}
