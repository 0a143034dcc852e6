//! An arena, backwards.

use super::Arena;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};

/// By state, the rows that may lead to it, each with the state that it leaves, in the arena's order.
pub struct Sources {
    starts: Vec<u32>,
    entries: Vec<(StateId, RowId)>,
}

impl Sources {
    pub fn new(arena: &Arena, budget: &Budget) -> Result<Self, Stop> {
        // Each state's start begins at the end of its range, and moves down as the range is filled.
        let mut starts = vec![0; arena.capacity() + 1];
        for (step, &state) in arena.states().iter().enumerate() {
            budget.tick(step)?;
            arena.successors(state).for_each(|to| starts[to as usize] += 1);
        }
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut entries = vec![(0, 0); starts[arena.capacity()] as usize];
        for (step, &state) in arena.states().iter().enumerate().rev() {
            budget.tick(step)?;
            for row in arena.all_rows(state).rev() {
                for &to in arena.matrix.successors(row) {
                    starts[to as usize] -= 1;
                    entries[starts[to as usize] as usize] = (state, row);
                }
            }
        }
        Ok(Sources { starts, entries })
    }

    pub fn of(&self, state: StateId) -> &[(StateId, RowId)] {
        &self.entries[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }
}
