//! The sparse transition matrix. Every row is sorted by successor, has no zero, and sums to exactly 1.

use std::sync::Arc;

use sprs::CsMatI;

use super::{Part, PartTable, RowId, StateId};
use crate::number::{NarrowVec, NumberId, Numbers};

#[derive(Clone)]
pub struct Matrix {
    rows: CsMatI<(), u32>,
    probabilities: NarrowVec<NumberId>,
    numbers: Arc<Numbers>,
    intervals: Option<Arc<PartTable>>,
}

impl Matrix {
    /// Makes a matrix from compressed sparse rows: row `r` has the entries `starts[r]..starts[r + 1]`.
    pub fn new(
        states: usize,
        starts: Vec<u32>,
        successors: Vec<StateId>,
        probabilities: NarrowVec<NumberId>,
        numbers: impl Into<Arc<Numbers>>,
    ) -> Self {
        let rows = CsMatI::new((starts.len() - 1, states), starts, successors, vec![(); probabilities.len()]);
        Matrix { rows, probabilities, numbers: numbers.into(), intervals: None }
    }

    pub fn with_intervals(self, parts: PartTable) -> Self {
        Matrix { intervals: (!parts.is_empty()).then(|| parts.into()), ..self }
    }

    #[inline]
    pub fn has_intervals(&self) -> bool {
        self.intervals.is_some()
    }

    /// Whether nature can keep some row from one of its successors.
    pub fn can_vanish(&self) -> bool {
        self.intervals.as_ref().is_some_and(|own| own.can_vanish())
    }

    /// What nature may do in `row`. If that is not empty, [`Self::row`] is just one of the possible distributions.
    #[inline(always)]
    pub fn parts(&self, row: RowId) -> &[Part] {
        self.intervals.as_ref().map_or(&[], |own| own.of(row))
    }

    /// The probabilities that the rows refer to.
    #[inline]
    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    /// The same table, for another matrix that has only these probabilities.
    pub fn shared_numbers(&self) -> Arc<Numbers> {
        self.numbers.clone()
    }

    pub fn state_count(&self) -> usize {
        self.rows.cols()
    }

    pub fn row_count(&self) -> usize {
        self.rows.rows()
    }

    pub fn transition_count(&self) -> usize {
        self.rows.nnz()
    }

    #[inline(always)]
    fn entries(&self, row: RowId) -> std::ops::Range<usize> {
        let starts = self.rows.indptr().into_raw_storage();
        starts[row as usize] as usize..starts[row as usize + 1] as usize
    }

    #[inline(always)]
    pub fn successors(&self, row: RowId) -> &[StateId] {
        &self.rows.indices()[self.entries(row)]
    }

    /// The successors of all `rows`, side by side.
    #[inline]
    pub fn successors_of(&self, rows: std::ops::Range<RowId>) -> &[StateId] {
        let starts = self.rows.indptr().into_raw_storage();
        &self.rows.indices()[starts[rows.start as usize] as usize..starts[rows.end as usize] as usize]
    }

    #[inline(always)]
    pub fn row(&self, row: RowId) -> impl ExactSizeIterator<Item = (StateId, NumberId)> + Clone {
        let entries = self.entries(row);
        self.rows.indices()[entries.clone()].iter().copied().zip(self.probabilities.slice(entries))
    }
}
