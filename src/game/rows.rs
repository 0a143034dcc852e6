//! Builds a [`Matrix`] row by row.

use std::convert::Infallible;

use super::{Arithmetic, Matrix, Part, PartTable, RowId, StateId};
use crate::budget::{Budget, Stop};
use crate::number::{NarrowVec, NumberId, Numbers};

/// Rows of a matrix, written one after the other.
pub struct Rows {
    starts: Vec<u32>,
    successors: Vec<StateId>,
    probabilities: NarrowVec<NumberId>,
    /// The entries of the row that is not closed yet.
    pending: Vec<(StateId, NumberId)>,
    /// If rows with intervals were added to it, their parts and their entries. The latter are not in `pending`.
    uncertain: (Vec<Part>, Vec<(StateId, NumberId)>),
    intervals: PartTable,
    pub numbers: Arithmetic,
}

impl Rows {
    pub fn new(numbers: Numbers) -> Self {
        let numbers = Arithmetic::new(numbers);
        Rows {
            starts: vec![0],
            successors: Vec::new(),
            probabilities: NarrowVec::default(),
            pending: Vec::new(),
            uncertain: Default::default(),
            intervals: PartTable::default(),
            numbers,
        }
    }

    /// Starts with all rows of `matrix`, under the same numbers.
    pub fn copy_of(matrix: &Matrix, budget: &Budget) -> Result<Self, Stop> {
        let mut rows = Rows::new(matrix.numbers().clone());
        for row in 0..matrix.row_count() as RowId {
            budget.tick(row as usize)?;
            rows.add_copy(matrix, row);
            rows.close();
        }
        Ok(rows)
    }

    /// The number of closed rows.
    pub fn count(&self) -> RowId {
        self.starts.len() as RowId - 1
    }

    /// An estimate of the memory in use, including the spare room of growing vectors.
    pub fn bytes(&self) -> usize {
        15 * self.successors.len() + self.intervals.bytes()
    }

    /// Adds an entry to the current row.
    #[inline]
    pub fn add(&mut self, successor: StateId, probability: NumberId) {
        self.pending.push((successor, probability));
    }

    /// Adds `row` of `matrix` to the current row, with its intervals. `rename` gives each successor its number here, and
    /// `weigh` turns each probability into a multiple of it, as a number of these rows.
    #[inline]
    pub fn add_row<E>(
        &mut self,
        (matrix, row): (&Matrix, RowId),
        mut rename: impl FnMut(StateId) -> Result<StateId, E>,
        mut weigh: impl FnMut(&mut Arithmetic, NumberId) -> NumberId,
    ) -> Result<(), E> {
        let parts = matrix.parts(row);
        let entries = if parts.is_empty() { &mut self.pending } else { &mut self.uncertain.1 };
        let start = entries.len();
        for (successor, probability) in matrix.row(row) {
            entries.push((rename(successor)?, weigh(&mut self.numbers, probability)));
        }
        for Part { weight, polytope, successors } in parts {
            let renamed = |old| entries[start + matrix.successors(row).partition_point(|own| own < old)].0;
            let (weight, successors) = (weigh(&mut self.numbers, *weight), successors.iter().map(renamed).collect());
            self.uncertain.0.push(Part { weight, polytope: polytope.clone(), successors });
        }
        Ok(())
    }

    /// Adds `weight` times a `row` of `matrix`, whose states and numbers must be those of these rows.
    #[inline]
    pub fn add_scaled(&mut self, matrix: &Matrix, row: RowId, weight: NumberId) {
        let Ok(()) = self.add_row((matrix, row), Ok::<_, Infallible>, |numbers, own| numbers.product(own, weight));
    }

    #[inline]
    pub fn add_copy(&mut self, matrix: &Matrix, row: RowId) {
        self.add_scaled(matrix, row, NumberId::ONE);
    }

    /// Ends the current row, and returns its number. Probabilities that were added for the same successor are summed.
    pub fn close(&mut self) -> RowId {
        if !self.uncertain.0.is_empty() {
            let (row, certain) = (self.count(), self.pending.iter().map(|&(to, weight)| Part::certain(to, weight)));
            self.intervals.push(row, self.uncertain.0.drain(..).chain(certain));
            self.pending.append(&mut self.uncertain.1);
        }
        if !self.pending.is_sorted_by_key(|&(successor, _)| successor) {
            self.pending.sort_unstable_by_key(|&(successor, _)| successor);
        }
        for run in self.pending.chunk_by(|a, b| a.0 == b.0) {
            self.successors.push(run[0].0);
            self.probabilities.push(run[1..].iter().fold(run[0].1, |sum, entry| self.numbers.sum(sum, entry.1)));
        }
        self.pending.clear();
        self.starts.push(self.successors.len() as u32);
        self.count() - 1
    }

    pub fn into_matrix(self, states: usize) -> Matrix {
        Matrix::new(states, self.starts, self.successors, self.probabilities, self.numbers.numbers)
            .with_intervals(self.intervals)
    }
}
