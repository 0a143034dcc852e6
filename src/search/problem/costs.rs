//! A cost for each class and action of a member. A memoryless deterministic list costs the sum of the entries that it
//! picks, which is far quicker to compute than its value.

use std::ops::{Index, IndexMut};

use index_vec::IndexSlice;

use super::member::{DistributionId, SearchedMember, class_ids};
use crate::strategy::ClassId;

/// Indexing it by a class gives that class's cost for each deterministic distribution.
#[derive(Clone)]
pub struct CostTable {
    actions: usize,
    /// The rows of the classes, one after the other.
    pub entries: Vec<f64>,
}

impl CostTable {
    pub fn new(member: &SearchedMember, entries: Vec<f64>) -> Self {
        debug_assert_eq!(entries.len(), member.classes.count * member.action_count());
        CostTable { actions: member.action_count(), entries }
    }

    pub fn zeros(member: &SearchedMember) -> Self {
        CostTable::new(member, vec![0.0; member.classes.count * member.action_count()])
    }

    /// One entry, for the inner loops that get their classes from a bit set or a machine.
    #[inline]
    pub fn at(&self, class: usize, action: DistributionId) -> f64 {
        self.entries[class * self.actions + action.index()]
    }

    /// Subtracts from each class the cost of its cheapest enabled action, and returns the sum of what it subtracted.
    pub fn normalise(&mut self, member: &SearchedMember) -> f64 {
        let mut subtracted = 0.0;
        for class in class_ids(&member.choosing) {
            let (row, is_enabled) = (&mut self[class], |action| member.is_enabled(action, class));
            let least = member.actions().filter(|&action| is_enabled(action)).map(|a| row[a]).fold(f64::MAX, f64::min);
            member.actions().for_each(|a| row[a] = if is_enabled(a) { row[a] - least } else { 0.0 });
            subtracted += least;
        }
        subtracted
    }
}

impl Index<ClassId> for CostTable {
    type Output = IndexSlice<DistributionId, [f64]>;

    #[inline]
    fn index(&self, class: ClassId) -> &Self::Output {
        IndexSlice::new(&self.entries[class.index() * self.actions..][..self.actions])
    }
}

impl IndexMut<ClassId> for CostTable {
    #[inline]
    fn index_mut(&mut self, class: ClassId) -> &mut Self::Output {
        IndexSlice::new_mut(&mut self.entries[class.index() * self.actions..][..self.actions])
    }
}
