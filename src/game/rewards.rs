//! Reward structures, as a number for each row or for each state.

use super::StateSet;
use crate::number::{NarrowVec, NumberId, Numbers, Rational};

/// A number for each row, or for each state.
#[derive(Clone, Default)]
pub struct Rewards {
    pub values: NarrowVec<NumberId>,
    pub numbers: Numbers,
}

impl Rewards {
    pub fn exact(&self, index: u32) -> &Rational {
        self.numbers.exact(self.values[index as usize])
    }

    pub fn any_negative(&self) -> bool {
        let negative: Vec<bool> = self.numbers.ids().map(|id| *self.numbers.exact(id) < Rational::ZERO).collect();
        negative.contains(&true) && self.values.iter().any(|id| negative[id.0 as usize])
    }

    /// The number 1 for each member of `set`, and 0 for the others.
    pub fn indicator(set: &StateSet) -> Self {
        let values = (0..set.len()).map(|index| if set[index] { NumberId::ONE } else { NumberId::ZERO }).collect();
        Rewards { values, numbers: Numbers::default() }
    }

    /// Adds the numbers of `other` after its own.
    pub fn append(&mut self, Rewards { values, numbers }: &Rewards) {
        let ids = Vec::from_iter(numbers.ids().map(|id| self.numbers.intern(numbers.exact(id).clone())));
        self.values.extend(values.iter().map(|id| ids[id.0 as usize]));
    }

    /// The numbers at `indices`, in that order.
    pub fn select(&self, indices: impl Iterator<Item = u32>) -> Self {
        Rewards { values: indices.map(|index| self.values[index as usize]).collect(), numbers: self.numbers.clone() }
    }
}
