//! Floats rounded outwards. Operations on 0 and 1 are exact, because qualitative questions are read off them.

use std::cmp::Ordering;

use dashu_base::Approximation;

use super::{NumberId, Numbers, Rational, Scalar};

/// `lower <= true value <= upper`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    pub const UNIT: Interval = Interval::new(0.0, 1.0);
    pub const ANY: Interval = Interval::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(lower: f64, upper: f64) -> Self {
        Interval { lower, upper }
    }

    pub const fn point(value: f64) -> Self {
        Interval::new(value, value)
    }

    pub fn around(value: &Rational) -> Self {
        match value.to_f64() {
            Approximation::Exact(float) => Interval::point(float),
            Approximation::Inexact(float, _) => Interval::new(float.next_down(), float.next_up()),
        }
    }

    pub fn is_point(self) -> bool {
        self.lower == self.upper
    }

    pub fn middle(self) -> f64 {
        if self.is_point() { self.lower } else { self.lower / 2.0 + self.upper / 2.0 }
    }

    /// A number in here with as few digits as any.
    pub fn shortest_decimal(self) -> f64 {
        let mut rounded = (0..17).filter_map(|digits| format!("{:.digits$e}", self.middle()).parse().ok());
        rounded.find(|float| (self.lower..=self.upper).contains(float)).unwrap_or(self.middle()) + 0.0
    }

    /// Whether every number in here is within `precision` of every other, relatively.
    pub fn is_within(self, precision: f64) -> bool {
        let width = self.upper - self.lower;
        self.is_point() || width.is_finite() && width <= precision * self.lower.abs().min(self.upper.abs())
    }

    pub fn hull(self, other: Self) -> Self {
        Interval::new(self.lower.min(other.lower), self.upper.max(other.upper))
    }

    /// For two enclosures of one number.
    pub fn meet(self, other: Self) -> Self {
        Interval::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    pub fn negated(self) -> Self {
        Interval::new(-self.upper, -self.lower)
    }

    /// Widens by one rounding on each side.
    pub fn outwards(self) -> Self {
        let lower = if self.lower == f64::INFINITY { self.lower } else { self.lower.next_down() };
        Interval::new(lower, self.upper.next_up())
    }

    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let at = |a, b| Interval::point(if a == 0.0 { 0.0 } else { operation(a, b) });
        let (a, b) = (self, other);
        let all = at(a.lower, b.lower).hull(at(a.lower, b.upper)).hull(at(a.upper, b.lower)).hull(at(a.upper, b.upper));
        let mut result = all.outwards();
        if a.lower >= 0.0 && b.lower >= 0.0 {
            result.lower = result.lower.max(0.0);
        }
        result
    }
}

impl Scalar for Interval {
    const ZERO: Self = Interval::point(0.0);
    const ONE: Self = Interval::point(1.0);
    const INFINITY: Self = Interval::point(f64::INFINITY);

    #[inline]
    fn of(numbers: &Numbers, id: NumberId) -> Self {
        let nearest = Interval::point(numbers.float(id));
        if id == NumberId::ZERO || id == NumberId::ONE { nearest } else { nearest.outwards() }
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        // The error of a float sum is itself a float (Knuth's two-sum), so an exact sum stays exact.
        let error = |a: f64, b: f64, sum: f64| (a - (sum - (sum - a))) + (b - (sum - a));
        let (lower, upper) = (self.lower + other.lower, self.upper + other.upper);
        Interval::new(
            if error(self.lower, other.lower, lower) < 0.0 { lower.next_down() } else { lower },
            if error(self.upper, other.upper, upper) > 0.0 { upper.next_up() } else { upper },
        )
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    fn times(&self, other: &Self) -> Self {
        if *self == Self::ZERO || *other == Self::ONE {
            *self
        } else if *other == Self::ZERO || *self == Self::ONE {
            *other
        } else {
            self.corners(*other, |a, b| if b == 0.0 { 0.0 } else { a * b })
        }
    }

    fn over(&self, other: &Self) -> Self {
        if *self == Self::ZERO || *other == Self::ONE { *self } else { self.corners(*other, |a, b| a / b) }
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        if self.upper < other.lower {
            Some(Ordering::Less)
        } else if self.lower > other.upper {
            Some(Ordering::Greater)
        } else {
            (self.is_point() && other.is_point()).then_some(Ordering::Equal)
        }
    }

    #[inline]
    fn extreme(self, other: Self, order: Ordering) -> Self {
        let pick = |a: f64, b: f64| if (a > b) == (order == Ordering::Greater) { a } else { b };
        Interval::new(pick(self.lower, other.lower), pick(self.upper, other.upper))
    }

    #[inline]
    fn bounds(&self) -> Interval {
        *self
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::number::from_float;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn arithmetic_encloses_the_exact_result(a in -999i32..999, b in 1i32..999, c in 1i32..999, d in 1i32..999) {
            let (x, y) = (Rational::from(a) / Rational::from(b), Rational::from(c) / Rational::from(d));
            let (p, q) = (Interval::around(&x), Interval::around(&y));
            for (bounds, exact) in [(p.plus(&q), &x + &y), (p.minus(&q), &x - &y), (p.times(&q), &x * &y), (p.over(&q), &x / &y)] {
                prop_assert!(from_float(bounds.lower) <= exact && exact <= from_float(bounds.upper));
            }
        }
    }
}
