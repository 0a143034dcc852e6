//! Interval arithmetic with outward rounding (Moore, "Interval Analysis", 1966): the result of each operation contains
//! the exact result for all numbers in its operands.
//!
//! Operations on 0 and 1 are exact, because qualitative questions are read off them. A lower bound that overflows
//! becomes the largest float, so only an infinite operand makes a result infinite. A number that underflows keeps its
//! sign, and its other bound is the least float. No bound is ever NaN.

use std::cmp::Ordering;

use dashu_base::Sign;

use super::interval::Interval;
use super::scalar::Scalar;
use super::table::{NumberId, Numbers};

impl Interval {
    /// The sign that all numbers in the interval share, if they do. Zero counts as having either sign.
    #[inline]
    fn sign(self) -> Option<Sign> {
        if self.lower >= 0.0 { Some(Sign::Positive) } else { (self.upper <= 0.0).then_some(Sign::Negative) }
    }

    /// The usual case, in which it is known which corners are the extreme ones.
    #[inline]
    fn is_positive_and_finite(self) -> bool {
        self.lower > 0.0 && self.upper < f64::INFINITY
    }

    /// A product or a quotient. It is monotone in each operand, so its extremes lie at the four pairs of bounds.
    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let at = |a, b| Interval::point(if a == 0.0 { 0.0 } else { operation(a, b) });
        let (a, b) = (self, other);
        // `hull` ignores the NaN of a corner ∞/∞. The two neighbouring corners span all the values that it could have.
        let all = at(a.lower, b.lower).hull(at(a.lower, b.upper)).hull(at(a.upper, b.lower)).hull(at(a.upper, b.upper));
        if all.lower.is_nan() {
            Interval::ANY
        } else if all.lower == f64::INFINITY && (a == Self::INFINITY || b == Self::INFINITY) {
            Self::INFINITY
        } else {
            a.sign().zip(b.sign()).map_or(all.outwards(), |(a, b)| all.outwards().with_sign(a * b))
        }
    }
}

/// The sum of two intervals where a bound is infinite, or a sum of bounds overflows.
#[cold]
fn huge_sum(a: Interval, b: Interval) -> Interval {
    let below = |a: f64, b: f64| match a + b {
        sum if sum.is_nan() => f64::NEG_INFINITY,
        sum if a.is_infinite() || b.is_infinite() || sum_error(a, b) >= 0.0 => sum,
        sum => sum.next_down(),
    };
    Interval::new(below(a.lower, b.lower), 0.0 - below(-a.upper, -b.upper))
}

/// The exact sum minus the float `a + b`. This error is itself a float (Knuth's two-sum). It is NaN if a step
/// overflows.
#[inline]
fn sum_error(a: f64, b: f64) -> f64 {
    let sum = a + b;
    (a - (sum - (sum - a))) + (b - (sum - a))
}

impl Scalar for Interval {
    const ZERO: Self = Interval::point(0.0);
    const ONE: Self = Interval::point(1.0);
    const INFINITY: Self = Interval::point(f64::INFINITY);

    #[inline(always)]
    fn of(numbers: &Numbers, id: NumberId) -> Self {
        let nearest = Interval::point(numbers.float(id));
        if id == NumberId::ZERO || id == NumberId::ONE {
            nearest
        } else if nearest == Self::ZERO {
            nearest.outwards().with_sign(numbers.exact(id).sign())
        } else {
            nearest.outwards()
        }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let (below, above) = (sum_error(self.lower, other.lower), sum_error(self.upper, other.upper));
        if below.is_nan() || above.is_nan() {
            return huge_sum(*self, *other);
        }
        // An exact sum stays exact.
        let (lower, upper) = (self.lower + other.lower, self.upper + other.upper);
        Interval::new(
            if below < 0.0 { lower.next_down() } else { lower },
            if above > 0.0 { upper.next_up() } else { upper },
        )
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        if *self == Self::ZERO || *other == Self::ONE {
            *self
        } else if *other == Self::ZERO || *self == Self::ONE {
            *other
        } else if self.is_positive_and_finite() && other.is_positive_and_finite() {
            Interval::new(self.lower * other.lower, self.upper * other.upper).outwards().with_sign(Sign::Positive)
        } else if self.is_positive_and_finite() && other.negated().is_positive_and_finite() {
            Interval::new(self.upper * other.lower, self.lower * other.upper).outwards().with_sign(Sign::Negative)
        } else {
            self.corners(*other, |a, b| if b == 0.0 { 0.0 } else { a * b })
        }
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        if other.lower <= 0.0 && other.upper >= 0.0 {
            Interval::ANY
        } else if *self == Self::ZERO || *other == Self::ONE {
            *self
        } else if self.is_positive_and_finite() && other.is_positive_and_finite() {
            Interval::new(self.lower / other.upper, self.upper / other.lower).outwards().with_sign(Sign::Positive)
        } else if self.negated().is_positive_and_finite() && other.is_positive_and_finite() {
            Interval::new(self.lower / other.lower, self.upper / other.upper).outwards().with_sign(Sign::Negative)
        } else {
            self.corners(*other, |a, b| a / b)
        }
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
