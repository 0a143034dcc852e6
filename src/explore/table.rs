//! The two tables that exploration fills: states, and the numbers that probabilities come to.

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use crate::game::StateId;
use crate::number::{NumberId, Numbers};

/// Packed states, numbered as they are found.
pub struct StateTable {
    packed: Vec<u64>,
    words: usize,
    index: HashTable<StateId>,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        StateTable { packed: Vec::new(), words, index: HashTable::new() }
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

    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> StateId {
        let code = hash(state);
        if let Some(&known) = self.index.find(code, |&known| self.get(known).iter().zip(state).all(|(a, b)| a == b)) {
            return known;
        }
        if self.index.len() == self.index.capacity() {
            self.grow();
        }
        let id = self.len() as StateId;
        self.packed.extend_from_slice(state);
        self.index.insert_unique(code, id, |_| unreachable!("the table has room"));
        id
    }

    /// Rebuilds the index from the states in order, which needs neither the old one's memory nor random reads.
    #[cold]
    fn grow(&mut self) {
        let capacity = (self.len() * 2).max(64);
        self.index = HashTable::new();
        self.index.reserve(capacity, |_| 0);
        for (id, state) in (0..).zip(self.packed.chunks(self.words)) {
            self.index.insert_unique(hash(state), id, |_| unreachable!("the table has room"));
        }
    }
}

/// Exact arithmetic on interned numbers, done once for each pair.
#[derive(Default)]
pub struct Arithmetic {
    pub numbers: Numbers,
    products: FxHashMap<(NumberId, NumberId), NumberId>,
    sums: FxHashMap<(NumberId, NumberId), NumberId>,
}

impl Arithmetic {
    #[inline]
    pub fn product(&mut self, a: NumberId, b: NumberId) -> NumberId {
        if a == NumberId::ONE || b == NumberId::ONE {
            return if a == NumberId::ONE { b } else { a };
        }
        let numbers = &mut self.numbers;
        *self.products.entry((a, b)).or_insert_with(|| numbers.intern(numbers.exact(a) * numbers.exact(b)))
    }

    #[inline]
    pub fn sum(&mut self, a: NumberId, b: NumberId) -> NumberId {
        if a == NumberId::ZERO || b == NumberId::ZERO {
            return if a == NumberId::ZERO { b } else { a };
        }
        let numbers = &mut self.numbers;
        *self.sums.entry((a, b)).or_insert_with(|| numbers.intern(numbers.exact(a) + numbers.exact(b)))
    }
}
