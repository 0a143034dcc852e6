//! Sums and products of interned rationals. A model has few distinct probabilities, so each pair is computed once.

use rustc_hash::FxHashMap;

use crate::number::{NumberId, Numbers, Rational};

#[derive(Default)]
pub struct Arithmetic {
    pub numbers: Numbers,
    products: FxHashMap<(NumberId, NumberId), NumberId>,
    /// The factors and the result. Coins that fall together ask for one product many times in a row.
    last_product: [NumberId; 3],
    sums: FxHashMap<(NumberId, NumberId), NumberId>,
}

impl Arithmetic {
    pub fn new(numbers: Numbers) -> Self {
        Arithmetic { numbers, ..Arithmetic::default() }
    }

    pub fn intern(&mut self, value: Rational) -> NumberId {
        self.numbers.intern(value)
    }

    pub fn exact(&self, id: NumberId) -> &Rational {
        self.numbers.exact(id)
    }

    #[inline]
    pub fn product(&mut self, a: NumberId, b: NumberId) -> NumberId {
        if a == NumberId::ONE || b == NumberId::ONE {
            return if a == NumberId::ONE { b } else { a };
        }
        if self.last_product[..2] != [a, b] {
            let numbers = &mut self.numbers;
            let product =
                self.products.entry((a, b)).or_insert_with(|| numbers.intern(numbers.exact(a) * numbers.exact(b)));
            self.last_product = [a, b, *product];
        }
        self.last_product[2]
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
