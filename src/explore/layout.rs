//! States as bit fields in a few words.

use crate::program::Variable;

#[derive(Clone, Copy)]
pub struct Field {
    pub word: usize,
    shift: u32,
    /// The width of the range, and the least mask that covers it.
    extent: u32,
    mask: u64,
    low: i32,
}

impl Field {
    #[inline]
    pub fn read(&self, state: &[u64]) -> i32 {
        (((state[self.word] >> self.shift) & self.mask) as i32).wrapping_add(self.low)
    }

    #[inline]
    pub fn admits(&self, value: i32) -> bool {
        value.wrapping_sub(self.low) as u32 <= self.extent
    }

    /// The bits of its word that differ between two values.
    #[inline]
    pub fn change(&self, from: i32, to: i32) -> u64 {
        u64::from((from.wrapping_sub(self.low) ^ to.wrapping_sub(self.low)) as u32) << self.shift
    }
}

#[derive(Clone)]
pub struct Layout {
    pub fields: Vec<Field>,
    pub words: usize,
}

impl Layout {
    pub fn new(variables: &[Variable]) -> Self {
        let (mut word, mut used) = (0, 0);
        let field = |variable: &Variable| {
            let extent = variable.high.abs_diff(variable.low);
            let bits = u32::BITS - extent.leading_zeros();
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: (used - bits) % u64::BITS, extent, mask: (1 << bits) - 1, low: variable.low }
        };
        Layout { fields: variables.iter().map(field).collect(), words: word + 1 }
    }

    pub fn pack(&self, values: &[i32]) -> Vec<u64> {
        let mut state = vec![0; self.words];
        for (field, &value) in self.fields.iter().zip(values) {
            state[field.word] |= field.change(field.low, value);
        }
        state
    }

    #[inline]
    pub fn unpack(&self, state: &[u64], values: &mut [i32]) {
        for (field, value) in self.fields.iter().zip(values) {
            *value = field.read(state);
        }
    }

    pub fn values(&self, state: &[u64]) -> Vec<i32> {
        self.fields.iter().map(|field| field.read(state)).collect()
    }
}
