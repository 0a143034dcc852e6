//! `pow` and `log` on rationals. The result is exact if it is rational and not too long, and otherwise it is rounded,
//! with proven bounds.

use std::f64::consts::LN_2;

use dashu_base::{Abs, BitTest, UnsignedAbs};
use dashu_int::UBig;

use super::intervals::increasing_image;
use super::value::{Call, MAX_BITS, bits, representative_float};
use crate::number::{Interval, Rational, Scalar, simplest_between, to_float};
use crate::program::{ExprValue, Op};

pub fn is_odd(number: &Rational) -> bool {
    number.is_int() && number.numerator().unsigned_abs().bit(0)
}

/// `base` to the power of `exponent`. For a negative base the exponent must not be an odd integer: there the caller
/// negates the power of `-base`.
pub fn power(base: &Rational, exponent: &Rational) -> ExprValue {
    if let Some(exact) = exact_power(base, exponent) {
        ExprValue::Real(exact)
    } else if base.is_zero() {
        ExprValue::NonFinite(f64::INFINITY)
    } else if *base > Rational::ZERO {
        let mut bounds = increasing_image(f64::exp, Op::Mul.on_bounds([ln(base), Interval::around(exponent)]));
        bounds.lower = bounds.lower.max(0.0);
        rounded(Op::Pow, [base, exponent], to_float(base).powf(to_float(exponent)), bounds)
    } else if !exponent.is_int() {
        ExprValue::NonFinite(f64::NAN)
    } else {
        power(&-base, exponent)
    }
}

pub fn logarithm(number: &Rational, base: &Rational) -> ExprValue {
    let float = representative_float(number).log(representative_float(base));
    if *number <= Rational::ZERO || *base <= Rational::ZERO || number.is_one() || base.is_one() {
        return ExprValue::from_float(float);
    }
    let bounds = Op::Div.on_bounds([ln(number), ln(base)]);
    // If the logarithm is rational, it has few digits and is the simplest fraction within its bounds. So one candidate
    // is enough.
    let simplest = (bounds.upper - bounds.lower).is_finite().then(|| simplest_between(bounds.lower, bounds.upper));
    match simplest.filter(|exponent| exact_power(base, exponent).as_ref() == Some(number)) {
        Some(exact) => ExprValue::Real(exact),
        None => rounded(Op::Log, [number, base], float, bounds),
    }
}

/// The rounded result of a call. Its estimate is `float`, which is what PRISM computes, unless that lies outside
/// `bounds`, as it can when an operand is too large or too small for a float.
fn rounded(op: Op, operands: [&Rational; 2], float: f64, bounds: Interval) -> ExprValue {
    let estimate = if (bounds.lower..=bounds.upper).contains(&float) { float } else { bounds.middle() };
    ExprValue::rounded(
        ExprValue::from_float(estimate),
        bounds,
        Some(Call { op, operands: operands.map(Rational::clone) }),
    )
}

fn exact_power(base: &Rational, exponent: &Rational) -> Option<Rational> {
    if base.is_one() || exponent.is_zero() {
        return Some(Rational::ONE);
    } else if base.is_zero() {
        return (*exponent > Rational::ZERO).then_some(Rational::ZERO);
    }
    let root = if exponent.is_int() { base.clone() } else { root(base, exponent.denominator().try_into().ok()?)? };
    let steps = i32::try_from(exponent.numerator()).ok()?;
    (bits(&root).saturating_mul(steps.unsigned_abs() as usize) <= MAX_BITS).then(|| root.pow(steps as isize))
}

/// The root of this `degree`, if it is rational. For a fraction in lowest terms, both numerator and denominator must
/// then have an integer root.
fn root(number: &Rational, degree: usize) -> Option<Rational> {
    if degree > bits(number) {
        return None;
    }
    let whole = |part: &UBig| Some(part.nth_root(degree)).filter(|root| root.pow(degree) == *part);
    let numerator = UBig::try_from(number.numerator().clone()).ok()?;
    Some(Rational::from_parts(whole(&numerator)?.into(), whole(number.denominator())?))
}

/// Bounds on the natural logarithm of a positive number. They stay tight near 1, and for numbers beyond the range of
/// floats.
fn ln(number: &Rational) -> Interval {
    let excess = number - Rational::ONE;
    let scale = number.numerator().bit_len() as isize - number.denominator().bit_len() as isize;
    if to_float(&excess.clone().abs()) < 0.5 {
        increasing_image(f64::ln_1p, Interval::around(&excess))
    } else if scale.abs() < 1000 {
        increasing_image(f64::ln, Interval::around(number))
    } else {
        let ln_2 = Interval::new(LN_2.next_down(), LN_2.next_up());
        ln(&(number / Rational::from(2).pow(scale))).plus(&ln_2.times(&Interval::point(scale as f64)))
    }
}
