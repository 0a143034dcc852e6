//! Interval arithmetic: what the operators do to numbers of which only bounds are known.
//!
//! An infinite end may stand for a true infinity. Where that could give NaN, the result is [`Interval::ANY`], from
//! which no operator concludes anything.

use std::cmp::Ordering;

use crate::number::{Interval, Scalar};
use crate::program::Op;

/// The error that we allow the platform's `pow`, `exp` and `log`, in units in the last place. Common ones are within
/// one.
const MAX_ULPS: usize = 4;

/// Bounds on the true result of a library function that returned `float`.
fn enclose(float: f64) -> Interval {
    (0..MAX_ULPS).fold(Interval::point(float), |ends, _| ends.outwards())
}

/// Encloses the image of `bounds` under an increasing library function.
pub(super) fn increasing_image(function: fn(f64) -> f64, bounds: Interval) -> Interval {
    Interval::new(enclose(function(bounds.lower)).lower, enclose(function(bounds.upper)).upper)
}

fn contains_zero(bounds: Interval) -> bool {
    bounds.lower <= 0.0 && 0.0 <= bounds.upper
}

fn is_finite(bounds: Interval) -> bool {
    bounds.lower.is_finite() && bounds.upper.is_finite()
}

fn is_unknown(bounds: Interval) -> bool {
    bounds == Interval::ANY || bounds.lower.is_nan() || bounds.upper.is_nan()
}

fn sum(a: Interval, b: Interval) -> Interval {
    let cancels = |a: Interval, b: Interval| a.upper == f64::INFINITY && b.lower == f64::NEG_INFINITY;
    if cancels(a, b) || cancels(b, a) { Interval::ANY } else { a.plus(&b) }
}

fn quotient(a: Interval, b: Interval) -> Interval {
    if contains_zero(b) || !(is_finite(a) || is_finite(b)) {
        Interval::ANY
    } else if b.upper < 0.0 {
        quotient(a.negated(), b.negated())
    } else if b.upper == f64::INFINITY {
        a.over(&Interval::point(b.lower.min(f64::MAX))).hull(Interval::ZERO)
    } else {
        a.over(&b)
    }
}

/// For a base of one sign a power is monotone in each argument, so its extremes lie at the corners of the two
/// intervals.
fn power(base: Interval, exponent: Interval) -> Interval {
    if base.lower >= 0.0 {
        let corners = [base.lower, base.upper].into_iter().flat_map(|a| [(a, exponent.lower), (a, exponent.upper)]);
        let all = corners.map(|(a, b)| enclose(a.abs().powf(b))).reduce(Interval::hull).expect("four corners");
        return Interval::new(all.lower.max(0.0), all.upper);
    }
    if !exponent.is_point() || exponent.lower.fract() != 0.0 || (exponent.lower < 0.0 && contains_zero(base)) {
        return Interval::ANY;
    }
    let mirrored = power(Interval::new((-base.upper).max(0.0), -base.lower), exponent);
    let below = if exponent.lower % 2.0 == 0.0 { mirrored } else { mirrored.negated() };
    if base.upper > 0.0 { below.hull(power(Interval::new(0.0, base.upper), exponent)) } else { below }
}

/// Encloses `mod(a, b)` for the integers in both intervals.
fn remainder(a: Interval, b: Interval) -> Interval {
    if b.lower < 1.0 {
        return Interval::ANY;
    }
    let ends = Interval::new(a.lower.rem_euclid(b.lower), a.upper.rem_euclid(b.lower));
    let is_one_period = b.is_point() && a.upper - a.lower < b.lower && ends.lower <= ends.upper;
    if is_one_period { ends } else { Interval::new(0.0, b.upper - 1.0) }
}

impl Op {
    /// Encloses the results of an arithmetic operator on all numbers within the bounds of its operands.
    pub fn on_bounds(self, operands: impl IntoIterator<Item = Interval>) -> Interval {
        let mut operands = operands.into_iter();
        let first = operands.next().expect("an operand");
        let each_end = |round: fn(f64) -> f64, ends: Interval| Interval::new(round(ends.lower), round(ends.upper));
        let result = match self {
            Op::Absent => Interval::ANY,
            Op::Neg => first.negated(),
            Op::Floor => each_end(f64::floor, first),
            Op::Ceil => each_end(f64::ceil, first),
            Op::Round => each_end(f64::floor, sum(first, Interval::point(0.5))),
            _ => operands.fold(first, |left, right| self.on_pair(left, right)),
        };
        if is_unknown(result) { Interval::ANY } else { result }
    }

    fn on_pair(self, a: Interval, b: Interval) -> Interval {
        match self {
            _ if is_unknown(a) || is_unknown(b) => Interval::ANY,
            Op::Add => sum(a, b),
            Op::Sub => sum(a, b.negated()),
            Op::Mul if (contains_zero(a) && !is_finite(b)) || (contains_zero(b) && !is_finite(a)) => Interval::ANY,
            Op::Mul => a.times(&b),
            Op::Div => quotient(a, b),
            Op::Min => a.extreme(b, Ordering::Less),
            Op::Max => a.extreme(b, Ordering::Greater),
            Op::Pow => power(a, b),
            Op::Mod => remainder(a, b),
            Op::Log if a.lower > 0.0 && b.lower > 0.0 => {
                quotient(increasing_image(f64::ln, a), increasing_image(f64::ln, b))
            }
            _ => Interval::ANY,
        }
    }

    /// Whether this comparison holds, if the answer is the same for all numbers within the bounds.
    pub fn compare_bounds(self, a: Interval, b: Interval) -> Option<bool> {
        let either = |holds: bool, fails: bool| (holds || fails).then_some(holds);
        match self {
            _ if is_unknown(a) || is_unknown(b) => None,
            Op::Lt => either(a.upper < b.lower, a.lower >= b.upper),
            Op::Le => either(a.upper <= b.lower, a.lower > b.upper),
            Op::Gt => Op::Lt.compare_bounds(b, a),
            Op::Ge => Op::Le.compare_bounds(b, a),
            _ => a.compare(&b).map(|order| order.is_eq() == (self != Op::Ne)),
        }
    }
}
