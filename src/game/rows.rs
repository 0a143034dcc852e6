//! Builds a [`Matrix`] row by row.

use super::{Arithmetic, Matrix, RowId, StateId};
use crate::budget::{Budget, Stop};
use crate::number::{NarrowVec, NumberId, Numbers};

/// Rows of a matrix, written one after the other.
pub struct Rows {
    starts: Vec<u32>,
    successors: Vec<StateId>,
    probabilities: NarrowVec<NumberId>,
    /// The entries of the row that is not closed yet.
    pending: Vec<(StateId, NumberId)>,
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
            numbers,
        }
    }

    /// Starts with all rows of `matrix`, under the same numbers.
    pub fn copy_of(matrix: &Matrix, budget: &Budget) -> Result<Self, Stop> {
        let mut rows = Rows::new(matrix.numbers().clone());
        for row in 0..matrix.row_count() as RowId {
            budget.tick(row as usize)?;
            matrix.row(row).for_each(|(successor, probability)| rows.add(successor, probability));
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
        15 * self.successors.len()
    }

    /// Adds an entry to the current row.
    #[inline]
    pub fn add(&mut self, successor: StateId, probability: NumberId) {
        self.pending.push((successor, probability));
    }

    /// Ends the current row, and returns its number. Probabilities that were added for the same successor are summed.
    pub fn close(&mut self) -> RowId {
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
    }
}
