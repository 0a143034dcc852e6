//! What nature may do in each row with intervals.

use std::sync::Arc;

use smallvec::SmallVec;

use super::UncertaintySet;
use crate::game::{RowId, StateId};
use crate::number::NumberId;

/// A row is a convex combination of parts, in each of which nature picks by itself. It has several where it mixes the
/// commands of a dtmc, the outcomes of a coin, or a discount's chance of stopping.
#[derive(Clone)]
pub struct Part {
    pub weight: NumberId,
    /// Without one, the part is certain, and has one successor.
    pub polytope: Option<Arc<UncertaintySet>>,
    /// The successor for each outcome of the polytope. A state may occur several times.
    pub successors: SmallVec<[StateId; 4]>,
}

impl Part {
    pub fn certain(successor: StateId, weight: NumberId) -> Self {
        Part { weight, polytope: None, successors: [successor][..].into() }
    }
}

#[derive(Default)]
pub struct PartTable {
    /// The parts of row `r` end at `ends[r]`. The rows after the last one with intervals are left out.
    ends: Vec<u32>,
    parts: Vec<Part>,
}

impl PartTable {
    /// Gives `row`, which comes after all rows so far, these `parts`.
    pub fn push(&mut self, row: RowId, parts: impl IntoIterator<Item = Part>) {
        self.ends.resize(row as usize, self.parts.len() as u32);
        self.parts.extend(parts);
        self.ends.push(self.parts.len() as u32);
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The parts of `row`. It has none if it has no intervals.
    #[inline]
    pub fn of(&self, row: RowId) -> &[Part] {
        let Some(&end) = self.ends.get(row as usize) else { return &[] };
        &self.parts[row.checked_sub(1).map_or(0, |before| self.ends[before as usize] as usize)..end as usize]
    }

    /// Whether nature can keep some row from one of its outcomes.
    pub fn can_vanish(&self) -> bool {
        self.parts.iter().flat_map(|part| &part.polytope).any(|polytope| polytope.can_vanish())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ends[..]) + 2 * size_of_val(&self.parts[..])
    }
}
