//! Numbers as they are written, and the values that the command line gives to constants.

use dashu_int::IBig;
use indexmap::IndexMap;

use super::{Type, Value};
use crate::number::Rational;

/// Of one sweep.
pub const MAX_POINTS: usize = 100_000;
const MAX_DIGITS: usize = 2000;

pub type Constants = IndexMap<String, Value>;

/// The values of `v`, `lo:hi` or `lo:step:hi`.
pub fn sweep(text: &str, ty: Type) -> Result<Vec<Value>, String> {
    let parts: Vec<Value> = text.split(':').map(|part| given(part.trim(), ty)).collect::<Result<_, _>>()?;
    let numbers: Vec<Rational> = parts.iter().filter_map(Value::rational).collect();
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
    }
    let steps = usize::try_from(((high - low) / step).floor()).ok().filter(|&steps| steps < MAX_POINTS);
    let steps = steps.ok_or_else(|| format!("the range `{text}` has more than {MAX_POINTS} points"))?;
    let points = (0..=steps).map(|index| low + step * Rational::from(index));
    let integer = |point: Rational| Value::Int(point.floor().try_into().expect("between two integers"));
    Ok(if ty == Type::Int { points.map(integer).collect() } else { points.map(Value::Real).collect() })
}

fn given(text: &str, ty: Type) -> Result<Value, String> {
    match ty {
        Type::Bool => text.parse().map(Value::Bool).map_err(|_| format!("`{text}` is neither `true` nor `false`")),
        Type::Int => integer(text),
        Type::Real => {
            let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
            let (numerator, denominator) = (decimal(numerator.trim())?, decimal(denominator.trim())?);
            if denominator.is_zero() {
                return Err(format!("`{text}` divides by zero"));
            }
            Ok(Value::Real(numerator / denominator))
        }
    }
}

pub(super) fn integer(text: &str) -> Result<Value, String> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    text.parse::<i32>().map(|integer| Value::Int(integer.into())).map_err(|error| match error.kind() {
        PosOverflow | NegOverflow => format!("{text} does not fit in an integer of 32 bits"),
        _ => format!("`{text}` is not an integer"),
    })
}

pub(super) fn decimal(text: &str) -> Result<Rational, String> {
    let malformed = || format!("`{text}` is not a number");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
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
        let points = |text, ty| sweep(text, ty).unwrap().iter().map(Value::to_string).collect::<Vec<_>>();
        assert_eq!(points("0.1:0.1:0.3", Type::Real), ["0.1", "0.2", "0.3"]);
        assert_eq!(points("-1:2:4", Type::Int), ["-1", "1", "3"]);
        assert_eq!(points(" 1/4 ", Type::Real), points("25e-2", Type::Real));
    }

    #[test]
    fn a_bad_sweep_is_refused_with_its_cause() {
        for (text, cause) in [("3:1", "empty"), ("1:0:3", "step"), ("0.5", "integer"), ("0:100000", "points")] {
            assert!(sweep(text, Type::Int).unwrap_err().contains(cause), "{text}");
        }
    }
}
