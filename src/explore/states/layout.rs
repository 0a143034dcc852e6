//! Packs a valuation into a few 64-bit words, with one bit field for each variable. A field holds the distance from the
//! variable's least value, and never straddles two words.

/// Where one variable lies in a packed state.
#[derive(Clone, Copy)]
pub struct BitField {
    pub word: usize,
    shift: u32,
    /// The mask of the field after shifting, with just enough bits for the variable's range.
    mask: u64,
    low: i32,
}

impl BitField {
    #[inline]
    pub fn read(&self, state: &[u64]) -> i32 {
        (((state[self.word] >> self.shift) & self.mask) as i32).wrapping_add(self.low)
    }

    /// The bits of the field's word to flip, by XOR, to change the variable `from` one value `to` another.
    #[inline]
    pub fn change(&self, from: i32, to: i32) -> u64 {
        u64::from((from.wrapping_sub(self.low) ^ to.wrapping_sub(self.low)) as u32) << self.shift
    }
}

#[derive(Clone)]
pub struct StateLayout {
    pub fields: Vec<BitField>,
    pub words: usize,
}

impl StateLayout {
    /// The layout for variables with these `ranges`, each given as its least and greatest value.
    pub fn new(ranges: &[(i32, i32)]) -> Self {
        let (mut word, mut used) = (0, 0);
        let field = |&(low, high): &(i32, i32)| {
            let bits = u32::BITS - high.abs_diff(low).leading_zeros();
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            BitField { word, shift: (used - bits) % u64::BITS, mask: (1 << bits) - 1, low }
        };
        StateLayout { fields: ranges.iter().map(field).collect(), words: word + 1 }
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
