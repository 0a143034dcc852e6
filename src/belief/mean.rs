//! Proven bounds on an expectation, from plain float arithmetic and a bound on its error.

use crate::number::Interval;

/// A probability that is given as a float may be off by two machine epsilons of itself, and by this much besides.
pub const UNDERFLOW: f64 = 1e-300;

/// Bounds on the mean of some values, each given after its probability. The true probabilities must be positive and sum
/// to 1, and the values must not have both infinities among them.
///
/// The mean of equal values is exact, so 0, 1 and infinity stay recognisable.
pub fn mean(terms: impl Iterator<Item = (f64, f64)>) -> Interval {
    let (mut sum, mut size, mut count) = (0.0, 0.0, 0.0);
    let mut hull = Interval::new(f64::INFINITY, f64::NEG_INFINITY);
    for (probability, value) in terms {
        if value.is_infinite() {
            return Interval::point(value);
        }
        sum += probability * value;
        size += probability * value.abs();
        count += 1.0;
        hull = hull.hull(Interval::point(value));
    }
    // Each rounding costs half an epsilon (Higham, "Accuracy and Stability of Numerical Algorithms", section 3.1).
    let largest = hull.upper.max(-hull.lower).max(1.0);
    let error = (count + 4.0) * f64::EPSILON * size + 2.0 * count * UNDERFLOW * largest;
    // `meet` ignores the NaN of an overflow.
    Interval::new(sum - error, sum + error).meet(hull)
}
