//! Numeric literals, and the values and sweeps that `--const` gives to constants. Decimals are read as exact rationals,
//! so a sweep in steps of 0.1 hits its end.

use dashu_int::IBig;
use indexmap::IndexMap;

use super::{ExprValue, Type};
use crate::number::Rational;

/// The most points that one sweep may have.
pub const MAX_POINTS: usize = 100_000;
const MAX_DIGITS: usize = 2000;

/// Values for the constants that a file leaves undefined, by name.
pub type Constants = IndexMap<String, ExprValue>;

/// Splits an argument such as `p=0.01,0.1,N=3` into one assignment for each constant: `p=0.01,0.1` and `N=3`.
pub fn assignments(text: &str) -> Vec<String> {
    let mut all = Vec::<String>::new();
    for piece in text.split(',').filter(|piece| !piece.trim().is_empty()) {
        match all.last_mut().filter(|_| !piece.contains('=')) {
            Some(list) => list.extend([",", piece]),
            None => all.push(piece.into()),
        }
    }
    all
}

/// The values of a comma-separated list, each of whose items is `v`, `lo:hi`, `lo:step:hi` or an interval `[lo,hi]`.
pub fn sweep(text: &str, ty: Type) -> Result<Vec<ExprValue>, String> {
    let mut values = Vec::new();
    let mut is_inside = false;
    let is_separator = |letter| {
        is_inside = letter == '[' || is_inside && letter != ']';
        letter == ',' && !is_inside
    };
    for (index, item) in text.split(is_separator).map(str::trim).enumerate() {
        // Whoever writes `0,05` or `1,000` means one number, and not a list of two.
        if index > 0 && matches!(item.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return Err(format!("`,{item}` looks like part of a number, but a comma separates the values of a list"));
        }
        values.extend(if item.starts_with('[') { vec![interval(item, ty)?] } else { range(item, ty)? });
        if values.len() > MAX_POINTS {
            return Err(format!("the list has more than {MAX_POINTS} points"));
        }
    }
    Ok(values)
}

fn interval(text: &str, ty: Type) -> Result<ExprValue, String> {
    let ends = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once(','));
    let (low, high) =
        ends.filter(|own| !own.1.contains(',')).ok_or_else(|| format!("`{text}` is no interval: write `[lo,hi]`"))?;
    if ty != Type::Real {
        return Err(format!(
            "only a double can have an interval, and the constant has the type {ty}: `lo:hi` sweeps over it"
        ));
    }
    let ends = [given(low.trim(), ty)?, given(high.trim(), ty)?].map(|own| own.rational().expect("a finite number"));
    match ends[0] <= ends[1] {
        true => Ok(ExprValue::Between(ends.into())),
        false => Err(format!("the interval `{text}` is empty: write the lower end first")),
    }
}

fn range(text: &str, ty: Type) -> Result<Vec<ExprValue>, String> {
    let parts: Vec<ExprValue> = text.split(':').map(|part| given(part.trim(), ty)).collect::<Result<_, _>>()?;
    let numbers: Vec<Rational> = parts.iter().filter_map(ExprValue::rational).collect();
    let (low, step, high) = match numbers.as_slice() {
        [_] => return Ok(parts),
        _ if ty == Type::Bool => return Err(format!("`{text}` is a range, but the constant is a bool")),
        [low, high] => (low, &Rational::ONE, high),
        [low, step, high] => (low, step, high),
        _ => return Err(format!("`{text}` is no range: write `lo:hi` or `lo:step:hi`")),
    };
    if *step <= Rational::ZERO {
        return Err(format!("the step of `{text}` is not positive"));
    } else if high < low {
        return Err(format!("the range `{text}` is empty: its end is below its start"));
    } else if low + step > *high {
        let (step, advice) =
            (ExprValue::Real(step.clone()), "write `lo:step:hi` with a smaller step, a list `a,b`, or one value");
        return Err(format!(
            "the range `{text}` has only its first point, since a step of {step} passes its end: {advice}"
        ));
    }
    let steps = usize::try_from(((high - low) / step).floor()).ok().filter(|&steps| steps < MAX_POINTS);
    let steps = steps.ok_or_else(|| format!("the range `{text}` has more than {MAX_POINTS} points"))?;
    let points = (0..=steps).map(|index| low + step * Rational::from(index));
    let integer = |point: Rational| ExprValue::Int(point.floor().try_into().expect("between two integers"));
    Ok(if ty == Type::Int { points.map(integer).collect() } else { points.map(ExprValue::Real).collect() })
}

/// Reads one value of type `ty` as it is written on the command line, where a `double` may be a fraction.
pub fn given(text: &str, ty: Type) -> Result<ExprValue, String> {
    match ty {
        Type::Bool => text.parse().map(ExprValue::Bool).map_err(|_| format!("`{text}` is neither `true` nor `false`")),
        Type::Int => integer(text),
        Type::Real => {
            let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
            let (numerator, denominator) = (decimal(numerator.trim())?, decimal(denominator.trim())?);
            if denominator.is_zero() {
                return Err(format!("`{text}` divides by zero"));
            }
            Ok(ExprValue::Real(numerator / denominator))
        }
    }
}

pub(super) fn integer(text: &str) -> Result<ExprValue, String> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    text.parse::<i32>().map(|integer| ExprValue::Int(integer.into())).map_err(|error| match error.kind() {
        PosOverflow | NegOverflow => format!("{text} does not fit in an integer of 32 bits"),
        _ => format!("`{text}` is not an integer"),
    })
}

pub(super) fn decimal(text: &str) -> Result<Rational, String> {
    let malformed = || format!("`{text}` is not a number");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let unsigned = whole.strip_prefix(['+', '-']).unwrap_or(whole);
    if !unsigned.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return Err(malformed());
    }
    let exponent = exponent.parse::<i64>().map_err(|_| malformed())?.saturating_sub(fraction.len() as i64);
    let zeros = exponent.unsigned_abs() as usize;
    if zeros.max(mantissa.len()) > MAX_DIGITS {
        return Err(format!("a number may have at most {MAX_DIGITS} digits"));
    }
    let digits = Rational::from(format!("{whole}{fraction}").parse::<IBig>().map_err(|_| malformed())?);
    let scale = Rational::from(IBig::from(10).pow(zeros));
    Ok(if exponent < 0 { digits / scale } else { digits * scale })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_is_exact_and_ends_within_its_range() {
        let points = |text, ty| sweep(text, ty).unwrap().iter().map(ExprValue::to_string).collect::<Vec<_>>();
        assert_eq!(points("0.1:0.1:0.3", Type::Real), ["0.1", "0.2", "0.3"]);
        assert_eq!(points("-1:2:4", Type::Int), ["-1", "1", "3"]);
        assert_eq!(points("7, 1:2,0", Type::Int), ["7", "1", "2", "0"]);
        assert_eq!(points("-.5,+2.,1E-1", Type::Real), ["-0.5", "2", "0.1"]);
        assert_eq!(assignments("p=0.01,0.1,N=3,"), ["p=0.01,0.1", "N=3"]);
        assert_eq!(points(" 1/4 ", Type::Real), points("25e-2", Type::Real));
    }

    #[test]
    fn a_bad_sweep_is_refused_with_its_cause() {
        for (text, cause) in [("3:1", "empty"), ("1:0:3", "step"), ("0.5", "integer"), ("0:100000", "points")] {
            assert!(sweep(text, Type::Int).unwrap_err().contains(cause), "{text}");
        }
        for (text, cause) in [("0.01:0.05", "step of 1"), ("0:0.6:0.5", "step of 0.6"), ("0,05", "part of a number")] {
            assert!(sweep(text, Type::Real).unwrap_err().contains(cause), "{text}");
        }
        for text in
            [".+5", ".-5", "1_0", "0._5", "--1", "+-1", ".", "-", "1e", "e1", "1e1.5", "1.2.3", "0x1", "1/", "nan"]
        {
            assert!(sweep(text, Type::Real).unwrap_err().contains("not a number"), "{text}");
        }
    }
}
