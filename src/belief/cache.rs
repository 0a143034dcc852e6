//! What a cut-off has learnt about one class. Each item costs time at every belief of the class, so only those are
//! kept that were of use lately.

use std::cell::Cell;

/// The most items of one class.
const CAPACITY: usize = 256;

/// Counts the items that were learnt, over all classes. A belief need not be compared with an item twice.
pub type LearningTime = u64;

pub struct CachedItem<T> {
    pub item: T,
    learnt: LearningTime,
    pub used: Cell<LearningTime>,
}

/// The items, oldest first.
pub struct CutoffCache<T>(Vec<CachedItem<T>>);

impl<T> Default for CutoffCache<T> {
    fn default() -> Self {
        CutoffCache(Vec::new())
    }
}

impl<T> CutoffCache<T> {
    /// The items that were learnt after `time`, which for 0 is all.
    pub fn since(&self, time: LearningTime) -> &[CachedItem<T>] {
        let first = self.0.partition_point(|own| own.learnt <= time);
        &self.0[first..]
    }

    /// Adds `item` in the place of those that it `supersedes`, or else of the least recently used if there is no room.
    pub fn add(&mut self, item: T, now: LearningTime, supersedes: impl Fn(&T, &T) -> bool) {
        self.0.retain(|old| !supersedes(&item, &old.item));
        if self.0.len() == CAPACITY {
            self.0.remove((0..CAPACITY).min_by_key(|&index| self.0[index].used.get()).expect("it is full"));
        }
        self.0.push(CachedItem { item, learnt: now, used: Cell::new(now) });
    }
}
