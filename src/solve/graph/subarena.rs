//! A set of states of an arena, usually a strongly connected component, with the worklist algorithm for least fixpoints
//! over it. Its states are numbered among themselves, so the work does not depend on the size of the whole game.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::ComponentPositions;
use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, RowId, StateId, StateSet, everything};
use crate::solve::Arena;

/// Some states of an arena, each with a *position* among them. The sets that its methods take and return hold
/// positions. A state outside is an *exit*, and so is one that has been taken out.
pub struct Subarena<'a> {
    pub arena: &'a Arena<'a>,
    pub budget: &'a Budget,
    /// The state at each position.
    all: &'a [StateId],
    positions: &'a ComponentPositions,
    /// Whether each state's number is its position, as in the copy of a component.
    is_in_place: bool,
    /// The positions that are not yet taken out, and their states.
    open: StateSet,
    states: Vec<StateId>,
    /// They are found only when a fixpoint needs them.
    predecessors: OnceLock<Predecessors<u32>>,
}

impl<'a> Subarena<'a> {
    /// `positions` must have numbered `states`.
    pub fn new(
        arena: &'a Arena<'a>,
        states: &'a [StateId],
        positions: &'a ComponentPositions,
        budget: &'a Budget,
    ) -> Self {
        let is_in_place = (0..).zip(states).all(|(position, &state)| position == state);
        let (open, predecessors) = (everything(states.len()), OnceLock::new());
        Subarena { arena, budget, all: states, positions, is_in_place, open, states: states.to_vec(), predecessors }
    }

    /// For each position, the positions from which a row may lead to it. Some of them may be taken out.
    pub(super) fn predecessors(&self) -> Result<&Predecessors<u32>, Stop> {
        if let Some(predecessors) = self.predecessors.get() {
            return Ok(predecessors);
        }
        let predecessors = Predecessors::new(self.all.len(), |edges| {
            let mut last_source = vec![u32::MAX; self.all.len()];
            for from in self.open.ones().rev() {
                self.budget.tick(from)?;
                for to in self.arena.successors(self.all[from]).filter_map(|to| self.position(to)) {
                    if std::mem::replace(&mut last_source[to], from as u32) != from as u32 {
                        edges.add(to as u32, from as u32);
                    }
                }
            }
            Ok(())
        })?;
        Ok(self.predecessors.get_or_init(|| predecessors))
    }

    #[inline]
    pub(super) fn state_at(&self, position: usize) -> StateId {
        self.all[position]
    }

    /// The states that are not taken out, in the order of their positions.
    pub fn states(&self) -> &[StateId] {
        &self.states
    }

    /// One more than the greatest position.
    pub fn capacity(&self) -> usize {
        self.all.len()
    }

    /// The position of `state`, or `None` if it is an exit.
    #[inline(always)]
    pub fn position(&self, state: StateId) -> Option<usize> {
        if self.is_in_place {
            return self.open.contains(state as usize).then_some(state as usize);
        }
        self.positions.within(self.all, state).map(|position| position as usize).filter(|&position| self.open[position])
    }

    /// The position of a state that is known to have one.
    #[inline]
    pub fn position_of_member(&self, state: StateId) -> usize {
        debug_assert!(self.position(state).is_some());
        self.positions.of_member(state) as usize
    }

    /// Takes out the states whose positions are in `set`, and hands each to `taken`.
    pub fn take_out(&mut self, set: &StateSet, mut taken: impl FnMut(StateId)) {
        self.states.retain(|&state| {
            let position = self.positions.of_member(state) as usize;
            if set[position] {
                self.open.remove(position);
                taken(state);
            }
            self.open[position]
        });
    }

    /// The least fixpoint of `joins`: starting from the empty set, each of `candidates` is added once `joins(state,
    /// set)` holds. The test must be monotone in the set, and depend only on the successors of the state.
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
        let (mut waiting, mut steps) = (Vec::from_iter(candidates.ones().map(|position| position as u32)), 0);
        // A few sweeps, there and back, are usually enough, and cost less than finding the predecessors.
        for sweep in 0..if self.predecessors.get().is_some() { 0 } else { usize::MAX } {
            let (before, mut kept) = (waiting.len(), 0);
            for index in 0..before {
                let position = waiting[index];
                self.budget.tick(index)?;
                if joins(self.all[position as usize], &set)? {
                    set.insert(position as usize);
                } else {
                    (waiting[kept], kept) = (position, kept + 1);
                }
            }
            if kept == before || kept == 0 {
                return Ok(set);
            }
            waiting.truncate(kept);
            waiting.reverse();
            if sweep >= 2 && 8 * kept > 7 * before {
                break;
            }
        }
        let (predecessors, mut queued) = (self.predecessors()?, candidates.clone());
        let mut queue = VecDeque::from_iter(waiting.into_iter().map(|position| position as usize));
        while let Some(position) = queue.pop_front() {
            steps += 1;
            self.budget.tick(steps)?;
            if !joins(self.all[position], &set)? {
                queued.remove(position);
                continue;
            }
            set.insert(position);
            let before = predecessors.of(position as u32).iter().map(|&from| from as usize);
            before.filter(|&from| candidates[from] && !queued.put(from)).for_each(|from| queue.push_back(from));
        }
        Ok(set)
    }

    /// The positions of all states that are not taken out.
    pub fn everything(&self) -> &StateSet {
        &self.open
    }

    /// Whether some successor of `row` is in `set`, or is an exit that passes the test `exit`.
    #[inline(always)]
    pub fn touches(&self, row: RowId, set: &StateSet, exit: impl Fn(StateId) -> bool) -> bool {
        self.arena.matrix().successors(row).iter().any(|&to| self.position(to).map_or_else(|| exit(to), |p| set[p]))
    }
}
