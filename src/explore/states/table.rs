//! The set of states found so far. Packed states lie side by side in one vector, and a hash index finds their numbers.

use crate::budget::{Budget, Stop, fallibly};
use crate::game::{StateId, StateIndex, memory_is_full, scramble};

/// Packed states, numbered in the order in which they were inserted.
pub struct StateTable {
    packed: Vec<u64>,
    words: usize,
    index: StateIndex,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    scramble(state.iter().fold(0, |hash, word| scramble(hash ^ word)))
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        StateTable { packed: Vec::new(), words, index: StateIndex::default() }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn into_packed(self) -> Vec<u64> {
        self.packed
    }

    #[inline]
    pub fn get(&self, state: StateId) -> &[u64] {
        &self.packed[state as usize * self.words..][..self.words]
    }

    pub fn packed(&self, states: std::ops::Range<usize>) -> &[u64] {
        &self.packed[states.start * self.words..states.end * self.words]
    }

    /// Inserts the packed `states`, and appends their `numbers`. Their hash buckets are loaded first, so that the cache
    /// misses overlap.
    pub fn insert_all(&mut self, states: &[u64], numbers: &mut Vec<StateId>) {
        // The usual width is a constant, so that its code has no loops over words.
        if self.words == 1 {
            self.insert_each(states.chunks_exact(1), numbers)
        } else {
            self.insert_each(states.chunks_exact(self.words), numbers)
        }
    }

    #[inline(always)]
    fn insert_each(&mut self, states: std::slice::ChunksExact<u64>, numbers: &mut Vec<StateId>) {
        self.index.prefetch(states.clone().map(hash));
        for state in states {
            numbers.push(self.insert(state));
        }
    }

    /// Makes room for `more` states.
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        self.index.reserve(more, budget)?;
        fallibly(|| self.packed.try_reserve(more * self.words)).map_err(|_| memory_is_full(self.len()))
    }

    /// The number of `state`, which is added if it is new. [`Self::reserve`] must have made room for it.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64]) -> StateId {
        let is_it = |id: StateId| self.packed[id as usize * state.len()..][..state.len()].iter().eq(state);
        let (id, is_new) = self.index.insert(hash(state), is_it);
        if is_new {
            self.packed.extend(state.iter().copied());
        }
        id
    }
}
