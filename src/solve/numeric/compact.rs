//! A copy of one component, laid out in the order in which it is swept. In the whole game its states lie far apart,
//! and a sweep would spend most of its time waiting for memory.

use super::bellman::{Bellman, BellmanScalar};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, RowId, Rows, StateId};
use crate::number::{NarrowVec, NumberId};
use crate::solve::arena::RowSource;
use crate::solve::{Arena, Choices};

/// A smaller component fits the cache without being copied.
const LEAST_STATES: usize = 2048;

pub struct CompactComponent {
    /// For each state of the copy, the original. The members of the component come first, and then its exits.
    origin: Vec<StateId>,
    /// The members, in their new numbers.
    pub members: Vec<StateId>,
    matrix: Matrix,
    /// The first row of each state of the copy, and then the number of rows.
    first_row: Vec<RowId>,
    earned: NarrowVec<NumberId>,
}

impl CompactComponent {
    /// Copies `component`, or returns `None` if it is too small for that to pay. `positions` is scratch space with an
    /// entry for each state.
    pub fn new<S: BellmanScalar>(
        bellman: &Bellman<S>,
        component: &[StateId],
        positions: &mut [u32],
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let arena = bellman.arena;
        if component.len() < LEAST_STATES.max(arena.matrix().numbers().ids().len()) {
            return Ok(None);
        }
        let (mut origin, members) = (component.to_vec(), Vec::from_iter(0..component.len() as StateId));
        component.iter().zip(&members).for_each(|(&state, &member)| positions[state as usize] = member);
        let (mut rows, mut earned) = (Rows::new(arena.matrix().numbers().clone()), NarrowVec::default());
        for row in component.iter().flat_map(|&state| arena.all_rows(state)) {
            for (to, probability) in arena.matrix().row(row) {
                let position = &mut positions[to as usize];
                if origin.get(*position as usize) != Some(&to) {
                    *position = origin.len() as u32;
                    origin.push(to);
                }
                rows.add(*position, probability);
            }
            budget.tick(rows.close() as usize)?;
            earned.extend(bellman.earned.get(row as usize).copied());
        }
        let mut first_row = vec![0];
        for (index, &state) in component.iter().enumerate() {
            first_row.push(first_row[index] + arena.all_rows(state).len() as RowId);
        }
        first_row.resize(origin.len() + 1, rows.count());
        Ok(Some(CompactComponent { first_row, matrix: rows.into_matrix(origin.len()), origin, members, earned }))
    }

    /// The arena of the copy, in which the members have the groups that they have in `whole`. Play ends at the exits.
    pub fn arena(&self, whole: &Arena, budget: &Budget) -> Result<Arena<'_>, Stop> {
        let mut rows = 0..;
        // The members are the roots, so they are visited in the order in which their rows were copied.
        let choose = |state: StateId, choices: &mut Choices| {
            if (state as usize) < self.members.len() {
                for group in whole.groups(self.origin[state as usize]) {
                    choices.group(rows.by_ref().take(whole.rows(group).len()));
                }
            }
        };
        let source = RowSource { matrix: &self.matrix, first_row: Some(&self.first_row) };
        Arena::explore(source, &self.members, whole.first(), whole.is_simultaneous(), budget, choose)
    }

    pub fn bellman<'a, S: BellmanScalar>(&'a self, arena: &'a Arena<'a>, whole: &Bellman<S>) -> Bellman<'a, S> {
        Bellman::earning(arena, &self.earned, whole.amounts.clone())
    }

    /// Translates a vector over the states of the whole game into one over those of the copy.
    pub fn select<T: Clone>(&self, whole: &[T]) -> Vec<T> {
        self.origin.iter().map(|&state| whole[state as usize].clone()).collect()
    }
}
