//! The arithmetic that the solvers need, so that one algorithm serves both intervals and rationals.

use std::cmp::Ordering;

use super::interval::Interval;
use super::table::{NumberId, Numbers};

/// A real number or +∞, known exactly or within bounds. Zero times infinity is zero, as in measure theory.
pub trait Scalar: Clone + PartialEq + Send + Sync {
    const ZERO: Self;
    const ONE: Self;
    const INFINITY: Self;

    /// The interned rational `id`.
    fn of(numbers: &Numbers, id: NumberId) -> Self;
    fn plus(&self, other: &Self) -> Self;
    /// Subtracts `other`, which must be finite.
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// Divides by `other`, which must be positive and finite. If its bounds contain 0 all the same, the bounds of the
    /// quotient contain every number.
    fn over(&self, other: &Self) -> Self;
    /// The order of the two numbers, or `None` if their bounds overlap and so do not tell it.
    fn compare(&self, other: &Self) -> Option<Ordering>;
    /// The maximum of the two if `order` is `Greater`, and otherwise their minimum.
    fn extreme(self, other: Self, order: Ordering) -> Self;
    /// Floats that enclose the number.
    fn bounds(&self) -> Interval;
}
