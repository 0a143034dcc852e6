//! The two tables that exploration fills: states, and the numbers that probabilities come to.

use std::collections::TryReserveError;

use rustc_hash::FxHashMap;

use crate::game::StateId;
use crate::number::{NumberId, Numbers};

/// Packed states, numbered as they are found.
///
/// The index is probed linearly. A slot holds a state's hash above its number plus one, and the top bits of the hash
/// say where it belongs. So a look-up touches one cache line, which can be fetched ahead, and growing is one pass.
pub struct StateTable {
    packed: Vec<u64>,
    words: usize,
    count: usize,
    slots: Vec<u64>,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    let mix = |bits: u64| {
        let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    mix(state.iter().fold(0, |hash, word| mix(hash ^ word))) >> 32
}

impl StateTable {
    pub fn new(words: usize) -> Self {
        StateTable { packed: Vec::new(), words, count: 0, slots: vec![0; 64] }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn into_packed(self) -> Vec<u64> {
        self.packed
    }

    #[inline]
    pub fn get(&self, state: StateId) -> &[u64] {
        &self.packed[state as usize * self.words..][..self.words]
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((hash * self.slots.len() as u64) >> 32) as usize
    }

    /// Brings the slots of these states into the cache. The reads are independent, so their waits overlap.
    pub fn prefetch(&self, states: &[u64]) {
        let slots = states.chunks_exact(self.words).map(|state| self.slots[self.home(hash(state))]);
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot));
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
    pub fn reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        while self.count + more > self.slots.len() / 4 * 3 {
            self.grow()?;
        }
        self.packed.try_reserve(more * self.words)
    }

    /// There must be room.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> StateId {
        let (hash, id) = (hash(state), |slot: u64| slot as StateId - 1);
        let place = self.probe(hash, |slot| slot >> 32 == hash && self.get(id(slot)).iter().eq(state));
        if self.slots[place] != 0 {
            return id(self.slots[place]);
        }
        self.packed.extend(state.iter().copied());
        self.count += 1;
        self.slots[place] = hash << 32 | self.count as u64;

        self.count as StateId - 1
    }

    #[cold]
    fn grow(&mut self) -> Result<(), TryReserveError> {
        let mut larger = Vec::new();
        larger.try_reserve_exact(2 * self.slots.len())?;
        larger.resize(2 * self.slots.len(), 0);
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let place = self.probe(slot >> 32, |_| false);
            self.slots[place] = slot;
        }
        Ok(())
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
