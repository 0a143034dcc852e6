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

    /// Starts to load the hash buckets of these packed `states`, so that the cache misses of a batch overlap.
    pub fn prefetch(&self, states: &[u64]) {
        self.index.prefetch(states.chunks_exact(self.words).map(hash));
    }

    /// Makes room for `more` states.
    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        self.index.reserve(more, budget)?;
        fallibly(|| self.packed.try_reserve(more * self.words)).map_err(|_| memory_is_full(self.len()))
    }

    /// The number of `state`, which is added if it is new. [`Self::reserve`] must have made room for it.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> StateId {
        let is_it = |id: StateId| self.packed[id as usize * self.words..][..self.words].iter().eq(state);
        let (id, is_new) = self.index.insert(hash(state), is_it);
        if is_new {
            self.packed.extend(state.iter().copied());
        }
        id
    }
}
