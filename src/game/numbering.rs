//! Numbers for states, in the order in which they are found. A general hash table takes seconds to grow at ten million
//! entries, and cannot be interrupted. This one checks the budget while it grows.

use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

use rustc_hash::FxBuildHasher;

use super::StateId;
use crate::budget::{Budget, Stop, fallibly};

const SLOTS_BETWEEN_CHECKS: usize = 1 << 16;

pub fn memory_is_full(states: usize) -> Stop {
    Stop::Limit(format!("the memory is full after {states} states"))
}

/// Spreads every bit over the upper half, which is all that a [`StateIndex`] reads of a hash.
#[inline]
pub fn scramble(bits: u64) -> u64 {
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A hash table from states to their numbers. The states themselves are stored by its user.
///
/// It uses linear probing. The upper half of a slot holds the upper half of a state's hash, and the lower half its
/// number plus one. The top bits of the hash say where the slot belongs. So a look-up touches one cache line, which can
/// be prefetched, and growing is one sequential pass.
pub struct StateIndex {
    count: usize,
    slots: Vec<u64>,
}

impl Default for StateIndex {
    fn default() -> Self {
        StateIndex { count: 0, slots: vec![0; 64] }
    }
}

impl StateIndex {
    pub fn len(&self) -> usize {
        self.count
    }

    /// The slot at which the search for `hash` starts.
    #[inline]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// Brings the slots of these hashes into the cache. The reads are independent, so their waits overlap.
    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        std::hint::black_box(hashes.fold(0, |all, hash| all ^ self.slots[self.home(hash)]));
    }

    /// The first slot from the home of `hash` on that is empty or passes `test`.
    #[inline]
    fn probe(&self, hash: u64, test: impl Fn(u64) -> bool) -> usize {
        let mut place = self.home(hash);
        while self.slots[place] != 0 && !test(self.slots[place]) {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    /// Makes room for `more` states.
    #[inline]
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        while self.count + more > self.slots.len() / 4 * 3 {
            *self = self.doubled(budget)?;
        }
        Ok(())
    }

    /// The number of the state that has this `hash` and passes `is_it`, and whether it is new. A new state gets the
    /// next number. Room for it must have been made with [`Self::reserve`].
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, is_it: impl Fn(StateId) -> bool) -> (StateId, bool) {
        let id = |slot: u64| slot as StateId - 1;
        let place = self.probe(hash, |slot| slot >> 32 == hash >> 32 && is_it(id(slot)));
        let is_new = self.slots[place] == 0;
        if is_new {
            self.count += 1;
            self.slots[place] = hash >> 32 << 32 | self.count as u64;
        }
        (id(self.slots[place]), is_new)
    }

    #[cold]
    fn doubled(&self, budget: &Budget) -> Result<Self, Stop> {
        let mut larger = StateIndex { count: self.count, slots: Vec::new() };
        fallibly(|| larger.slots.try_reserve_exact(2 * self.slots.len())).map_err(|_| memory_is_full(self.count))?;
        for slots in self.slots.chunks(SLOTS_BETWEEN_CHECKS) {
            budget.check()?;
            larger.slots.resize(larger.slots.len() + 2 * slots.len(), 0);
        }
        for slots in self.slots.chunks(SLOTS_BETWEEN_CHECKS) {
            budget.check()?;
            for &slot in slots.iter().filter(|&&slot| slot != 0) {
                let place = larger.probe(slot, |_| false);
                larger.slots[place] = slot;
            }
        }
        Ok(larger)
    }
}

/// A set of states that numbers them in the order of insertion. It dereferences to the slice of them.
pub struct Numbering<S> {
    states: Vec<S>,
    index: StateIndex,
}

impl<S: Hash + Eq> Numbering<S> {
    pub fn new() -> Self {
        Numbering { states: Vec::new(), index: StateIndex::default() }
    }

    #[inline]
    pub fn insert(&mut self, state: S, budget: &Budget) -> Result<StateId, Stop> {
        self.index.reserve(1, budget)?;
        let hash = scramble(FxBuildHasher.hash_one(&state));
        let (id, is_new) = self.index.insert(hash, |id| self.states[id as usize] == state);
        if is_new {
            self.states.push(state);
        }
        Ok(id)
    }

    pub fn into_states(self) -> Vec<S> {
        self.states
    }
}

impl<S> Deref for Numbering<S> {
    type Target = [S];

    fn deref(&self) -> &[S] {
        &self.states
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn numbers_outlast_growth_and_a_growth_that_is_stopped() {
        let (budget, mut numbering) = (Budget::default(), Numbering::new());
        let spent = budget.within(Some(Duration::ZERO));
        let stopped = (0..1000u32).find(|&state| numbering.insert(state, &spent).is_err());
        assert_eq!(stopped, Some(48));
        for state in (0..5000).chain(0..5000) {
            assert_eq!(numbering.insert(state, &budget), Ok(state));
        }
        assert_eq!(numbering.len(), 5000);
    }
}
