//! Bounds on a weighted mean of intervals: the innermost loop of value iteration.
//!
//! The terms are summed in plain floats, and the sums are widened once by a bound on all rounding errors. That is much
//! faster than rounding each operation outwards.

use crate::game::{Matrix, RowId};
use crate::number::{Interval, Scalar};

/// Bounds on the mean of weighted `terms`. They are widened for rounding and by the relative `slack` (lower, upper),
/// but never past the least or the greatest term. That limit keeps 0 and 1 exact, and stops upper bounds from creeping
/// up within an end component.
///
/// Each weight is the float nearest to a positive number, and so may be 0.
#[inline(always)]
pub fn weighted_mean(terms: impl ExactSizeIterator<Item = (f64, Interval)> + Clone, slack: [f64; 2]) -> Interval {
    let rounding = (terms.len() + 2) as f64 * f64::EPSILON;
    let (mut lower, mut upper, mut least, mut most) = (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
    for (weight, value) in terms.clone() {
        lower += weight * value.lower;
        upper += weight * value.upper;
        least = if value.lower < least { value.lower } else { least };
        most = if value.upper > most { value.upper } else { most };
    }
    let (down, up) = (rounding + slack[0], rounding + slack[1]);
    if least >= 0.0 && most <= HUGE {
        (lower, upper) = (lower * (1.0 - down) - TINY, upper * (1.0 + up) + TINY);
    } else {
        let greatest_lower = terms.fold(least, |greatest, (_, value)| greatest.max(value.lower));
        Interval { lower, upper } =
            widened_with_care(Interval::new(lower, upper), Interval::new(least, most), greatest_lower, [down, up]);
    }
    Interval::new(if lower > least { lower } else { least }, if upper < most { upper } else { most })
}

/// A weight or a product that underflows is off by up to the least float. `TINY` covers that for terms up to `HUGE`.
const TINY: f64 = 1e-300;
const HUGE: f64 = 1e12;

/// Widens `sums` by the relative errors `down` and `up`, where the terms, which lie in `hull`, may be huge, infinite or
/// negative. `greatest_lower` is the greatest lower bound of a term.
#[cold]
fn widened_with_care(sums: Interval, hull: Interval, greatest_lower: f64, [down, up]: [f64; 2]) -> Interval {
    if greatest_lower == f64::INFINITY {
        return Interval::INFINITY;
    }
    // If terms can cancel, the error is relative to the largest term. Otherwise it is relative to the sum, apart from
    // that of a weight which underflows.
    let error = |sum: f64, greatest: f64, share: f64| {
        let size = if hull.lower < 0.0 { hull.upper.max(-hull.lower) } else { sum + greatest.max(HUGE) * TINY };
        size * share + TINY
    };
    // A sum that has overflowed tells nothing.
    Interval::new(
        if sums.lower.is_finite() { sums.lower - error(sums.lower, greatest_lower, down) } else { hull.lower },
        if sums.upper.is_finite() { sums.upper + error(sums.upper, hull.upper, up) } else { hull.upper },
    )
}

/// Bounds on the mean of `values` over the successors of `row`, as by [`weighted_mean`].
#[inline(always)]
pub fn widened_expectation(matrix: &Matrix, row: RowId, values: &[Interval], slack: [f64; 2]) -> Interval {
    match *matrix.successors(row) {
        [only] => values[only as usize],
        _ => weighted_mean(matrix.row(row).map(|(to, p)| (matrix.numbers().float(p), values[to as usize])), slack),
    }
}

/// A sum of products of weights and numbers of any sign. A weight is as in [`weighted_mean`], and a number may have
/// been rounded once. The error is relative to the sizes of the products, so a rare outcome keeps its digits.
#[derive(Default)]
pub struct SumOfProducts {
    sum: f64,
    size: f64,
    count: f64,
    /// The hull of 0 and the numbers.
    least: f64,
    most: f64,
}

impl SumOfProducts {
    #[inline(always)]
    pub fn add(&mut self, weight: f64, number: f64) {
        self.sum += weight * number;
        self.size += (weight * number).abs();
        self.count += 1.0;
        self.least = if number < self.least { number } else { self.least };
        self.most = if number > self.most { number } else { self.most };
    }

    #[inline(always)]
    pub fn bounds(&self) -> Interval {
        let SumOfProducts { sum, size, count, least, most } = *self;
        let error = size * (count + 3.0) * f64::EPSILON + TINY * (1.0 + (most - least) / HUGE);
        // A sum that has overflowed tells nothing, except that it keeps the sign of its terms.
        let Interval { lower, upper } =
            if error.is_finite() { Interval::new(sum - error, sum + error) } else { Interval::ANY };
        Interval::new(
            if least == 0.0 && lower < 0.0 { 0.0 } else { lower },
            if most == 0.0 && upper > 0.0 { 0.0 } else { upper },
        )
    }
}
