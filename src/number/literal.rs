//! Rationals in the PRISM language. PRISM's integers have 32 bits and Storm's 64, but Storm and nsg read a decimal
//! exactly, so a long fraction is a quotient of decimals.

use super::rational::{Rational, from_float, to_float};

/// The most digits that nsg reads in one number.
const MAX_DIGITS: usize = 2000;

/// Spells `number` exactly, or gives `None` if that takes more than [`MAX_DIGITS`] digits.
pub fn exact(number: &Rational) -> Option<String> {
    let (numerator, denominator) = (number.numerator(), number.denominator());
    if i32::try_from(numerator).is_ok_and(|own| own != i32::MIN) && i32::try_from(denominator).is_ok() {
        return Some(number.to_string());
    }
    let (numerator, denominator) = (numerator.to_string(), denominator.to_string());
    // With the denominator scaled to one digit, neither part overflows the float that PRISM reads it as.
    let scale = denominator.len() - 1;
    let divisor =
        if denominator.trim_end_matches('0') == "1" { String::new() } else { format!("/{denominator}e-{scale}") };
    (numerator.len().max(scale) < MAX_DIGITS).then(|| format!("{numerator}e-{scale}{divisor}"))
}

/// The nearest float that is neither 0 nor infinite.
fn nonzero_float(number: &Rational) -> f64 {
    let float = to_float(number);
    float.abs().clamp(f64::MIN_POSITIVE, f64::MAX).copysign(float)
}

/// That float as a fraction, which has some 300 digits at most.
fn nearest_float(number: &Rational) -> Rational {
    from_float(nonzero_float(number))
}

/// Spells a number other than 0 as a float, with the fewest digits that give that float again.
pub fn float(number: &Rational) -> String {
    // Unlike `Display`, `Debug` has an exponent where that is shorter.
    format!("{:?}", nonzero_float(number)).trim_end_matches(".0").into()
}

/// Spells `number` exactly if that is short enough, and otherwise spells the nearest float.
pub fn literal(number: &Rational) -> String {
    exact(number).unwrap_or_else(|| literal(&nearest_float(number)))
}

/// Spells a distribution so that it sums to exactly 1. If it has to be rounded, its greatest probability absorbs the
/// error.
pub fn distribution(probabilities: &[&Rational]) -> Vec<String> {
    probabilities.iter().copied().map(exact).collect::<Option<_>>().unwrap_or_else(|| {
        let mut near: Vec<Rational> = probabilities.iter().copied().map(nearest_float).collect();
        let missing = near.iter().fold(Rational::ONE, |rest, probability| rest - probability);
        *near.iter_mut().max().expect("an outcome") += missing;
        near.iter().map(literal).collect()
    })
}

pub fn integer(value: i32) -> String {
    // The minus sign is an operator, and what follows it must fit by itself.
    if value == i32::MIN { format!("({}-1)", value + 1) } else { value.to_string() }
}
