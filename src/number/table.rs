//! Interned rationals. A model has millions of transitions but few distinct probabilities, so each transition holds a
//! small index, and an exact re-check needs no second exploration.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::rational::{Rational, to_float};

/// An index into [`Numbers`]. Equal ids mean equal numbers; their order means nothing and may vary between runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NumberId(pub u32);

impl NumberId {
    pub const ZERO: NumberId = NumberId(0);
    pub const ONE: NumberId = NumberId(1);
}

/// A table of distinct rationals, each with its nearest float. It always holds 0 and 1.
#[derive(Clone, Debug)]
pub struct Numbers {
    exact: IndexSet<Rational, FxBuildHasher>,
    floats: Vec<f64>,
}

impl Default for Numbers {
    fn default() -> Self {
        Numbers { exact: [Rational::ZERO, Rational::ONE].into_iter().collect(), floats: vec![0.0, 1.0] }
    }
}

impl Numbers {
    pub fn intern(&mut self, value: Rational) -> NumberId {
        let (index, new) = self.exact.insert_full(value);
        if new {
            self.floats.push(to_float(&self.exact[index]));
        }
        NumberId(index as u32)
    }

    pub fn exact(&self, id: NumberId) -> &Rational {
        &self.exact[id.0 as usize]
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = NumberId> + use<> {
        self.ids_from(0)
    }

    /// The ids of all numbers but the `first` few.
    pub fn ids_from(&self, first: usize) -> impl ExactSizeIterator<Item = NumberId> + use<> {
        (first as u32..self.floats.len() as u32).map(NumberId)
    }

    /// The float that is nearest to the number `id`.
    #[inline]
    pub fn float(&self, id: NumberId) -> f64 {
        self.floats[id.0 as usize]
    }
}
