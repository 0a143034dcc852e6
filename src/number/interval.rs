//! A pair of floats that encloses a real number or +∞. `arithmetic` computes with them.

use dashu_base::{Approximation, Sign};

use super::rational::Rational;

/// Proven bounds on a number: `lower <= true value <= upper`.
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

    /// Bounds on `value` that are at most one float away from the nearest one, and a point if `value` is a float.
    pub fn around(value: &Rational) -> Self {
        match value.to_f64() {
            Approximation::Exact(float) => Interval::point(float),
            Approximation::Inexact(float, _) => Interval::point(float).outwards().with_sign(value.sign()),
        }
    }

    pub fn is_point(self) -> bool {
        self.lower == self.upper
    }

    pub fn middle(self) -> f64 {
        if self.is_point() { self.lower } else { self.lower / 2.0 + self.upper / 2.0 }
    }

    /// Whether the width is at most `precision`, relative to the bound that is nearer to 0.
    pub fn is_within(self, precision: f64) -> bool {
        let width = self.upper - self.lower;
        self.is_point() || width.is_finite() && width <= precision * self.lower.abs().min(self.upper.abs())
    }

    /// The least interval that contains both.
    pub fn hull(self, other: Self) -> Self {
        Interval::new(self.lower.min(other.lower), self.upper.max(other.upper))
    }

    /// The intersection. Both intervals must enclose the same number, so that it is not empty.
    pub fn meet(self, other: Self) -> Self {
        Interval::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    pub fn negated(self) -> Self {
        // Unlike `-x`, this makes no negative zero.
        Interval::new(0.0 - self.upper, 0.0 - self.lower)
    }

    /// Moves each bound one float outwards, which makes up for one rounding to nearest. A lower bound of +∞ is taken
    /// for an overflow, and becomes the largest float.
    #[inline]
    pub fn outwards(self) -> Self {
        Interval::new(self.lower.next_down(), self.upper.next_up() + 0.0)
    }

    /// Cuts the interval off at zero, for a number whose sign is known.
    #[inline]
    pub(super) fn with_sign(self, sign: Sign) -> Self {
        match sign {
            Sign::Positive if self.lower < 0.0 => Interval::new(0.0, self.upper),
            Sign::Negative if self.upper > 0.0 => Interval::new(self.lower, 0.0),
            _ => self,
        }
    }
}
