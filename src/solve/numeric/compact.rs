//! A copy of one component, laid out in the order in which it is swept. In the whole game its states lie far apart,
//! and a sweep would spend most of its time waiting for memory.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bellman::{Bellman, BellmanScalar};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, RowId, StateId};
use crate::number::{NarrowVec, NumberId};
use crate::solve::arena::RowSource;
use crate::solve::graph::ComponentPositions;
use crate::solve::{Arena, Choices};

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
    /// Whether a copy of `component` pays. A small one fits the cache as it is, but beside many others it is worth a
    /// thread. Long rows are read in order anyway.
    #[inline]
    pub fn pays<S>(bellman: &Bellman<S>, component: &[StateId]) -> bool {
        let least = if bellman.arena.states().len() < 8192 { 512 } else { 64 };
        let transitions =
            || component.iter().step_by(component.len() / 16).map(|&state| bellman.arena.successors(state).count());
        component.len() >= bellman.amounts.len().max(least) && transitions().take(16).sum::<usize>() < 16 * 64
    }

    /// Copies `component`.
    pub fn new<S>(
        bellman: &Bellman<S>,
        component: &[StateId],
        positions: &ComponentPositions,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (arena, mut exits) = (bellman.arena, IndexSet::<StateId, FxBuildHasher>::default());
        let (mut first_row, mut starts, mut successors, mut entries) = (vec![0], vec![0], Vec::new(), Vec::new());
        let (mut probabilities, mut earned) = (NarrowVec::default(), NarrowVec::default());
        for (step, &state) in component.iter().enumerate() {
            budget.tick(step)?;
            for row in arena.all_rows(state) {
                for (to, probability) in arena.matrix().row(row) {
                    let exit = || (component.len() + exits.insert_full(to).0) as StateId;
                    entries.push((positions.within(component, to).unwrap_or_else(exit), probability));
                }
                entries.sort_unstable_by_key(|entry| entry.0);
                for (to, probability) in entries.drain(..) {
                    successors.push(to);
                    probabilities.push(probability);
                }
                starts.push(successors.len() as u32);
                earned.extend(bellman.earned.get(row as usize).copied());
            }
            first_row.push(starts.len() as RowId - 1);
        }
        let origin = Vec::from_iter(component.iter().copied().chain(exits));
        first_row.resize(origin.len() + 1, starts.len() as RowId - 1);
        let matrix = Matrix::new(origin.len(), starts, successors, probabilities, arena.matrix().shared_numbers());
        Ok(CompactComponent { first_row, matrix, origin, members: (0..component.len() as StateId).collect(), earned })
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
