//! A set of states of an arena, usually a strongly connected component, with the worklist algorithm for least fixpoints
//! over it. Its states are numbered among themselves, so the work does not depend on the size of the whole game.

use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, RowId, StateId, StateSet, everything};
use crate::solve::Arena;

/// Some states of an arena, each with a *position* among them. The sets that its methods take and return hold
/// positions. A state outside is an *exit*, and so is one that has been taken out.
pub struct Subarena<'a> {
    pub arena: &'a Arena<'a>,
    pub(super) budget: &'a Budget,
    /// The state at each position.
    all: &'a [StateId],
    /// The position of each member. The entries of other states are left over from earlier use, so an entry counts only
    /// if `all` confirms it.
    positions: &'a [u32],
    /// The positions that are not yet taken out, and their states.
    open: StateSet,
    states: Vec<StateId>,
    predecessors: Predecessors<u32>,
}

impl<'a> Subarena<'a> {
    /// `positions` is scratch space with an entry for each state of the game. It can be used again without clearing.
    pub fn new(
        arena: &'a Arena<'a>,
        states: &'a [StateId],
        positions: &'a mut [u32],
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        (0..).zip(states).for_each(|(position, &state)| positions[state as usize] = position);
        let position =
            |state: StateId| Some(positions[state as usize]).filter(|&p| states.get(p as usize) == Some(&state));
        let predecessors = Predecessors::new(states.len(), |edges| {
            let mut last_source = vec![u32::MAX; states.len()];
            for (from, &state) in (0..states.len() as u32).zip(states).rev() {
                budget.tick(from as usize)?;
                for to in arena.successors(state).filter_map(position) {
                    if std::mem::replace(&mut last_source[to as usize], from) != from {
                        edges.add(to, from);
                    }
                }
            }
            Ok(())
        })?;
        let open = everything(states.len());
        Ok(Subarena { arena, budget, all: states, positions, open, states: states.to_vec(), predecessors })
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
    #[inline]
    pub fn position(&self, state: StateId) -> Option<usize> {
        let position = self.positions[state as usize] as usize;
        (self.all.get(position) == Some(&state) && self.open[position]).then_some(position)
    }

    /// The position of a state that is known to have one.
    #[inline]
    pub fn position_of_member(&self, state: StateId) -> usize {
        debug_assert!(self.position(state).is_some());
        self.positions[state as usize] as usize
    }

    /// Takes out the states whose positions are in `set`, and hands each to `taken`.
    pub fn take_out(&mut self, set: &StateSet, mut taken: impl FnMut(StateId)) {
        self.states.retain(|&state| {
            let position = self.positions[state as usize] as usize;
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
            let before = self.predecessors.of(position as u32).iter().map(|&from| from as usize);
            queue.extend(before.filter(|&from| candidates[from] && !queued.put(from)));
        }
        Ok(set)
    }

    /// The positions of all states that are not taken out.
    pub fn everything(&self) -> &StateSet {
        &self.open
    }

    /// Whether some successor of `row` is in `set`, or is an exit that passes the test `exit`.
    #[inline]
    pub fn touches(&self, row: RowId, set: &StateSet, exit: impl Fn(StateId) -> bool) -> bool {
        self.arena.matrix().successors(row).iter().any(|&to| self.position(to).map_or_else(|| exit(to), |p| set[p]))
    }
}
