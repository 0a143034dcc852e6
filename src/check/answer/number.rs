//! The value of a numeric formula in one state. Arithmetic is exact on exact operands, and on bounds otherwise.

use crate::multi::SignedValue;
use crate::number::{Exact, Interval, Scalar};
use crate::program::{ExprValue, Op};
use crate::solve;

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Known(ExprValue),
    /// Only these bounds on it are proved.
    Within(Interval),
    /// The optimum over an empty set: no strategy fits the size bound, or meets the other objectives.
    Nothing,
}

impl From<solve::Value> for Number {
    fn from(value: solve::Value) -> Self {
        match value.exact {
            Some(Exact::Finite(rational)) => Number::Known(ExprValue::Real(rational)),
            Some(Exact::Infinite) => Number::Known(ExprValue::NonFinite(f64::INFINITY)),
            None => Number::Within(value.bounds),
        }
    }
}

impl From<SignedValue> for Number {
    fn from(value: SignedValue) -> Self {
        match value.exact {
            Some(exact) => Number::Known(ExprValue::Real(exact)),
            None if value.bounds.is_point() => Number::Known(ExprValue::from_float(value.bounds.lower)),
            None => Number::Within(value.bounds),
        }
    }
}

impl From<ExprValue> for Number {
    fn from(value: ExprValue) -> Self {
        if value.is_rounded() { Number::Within(value.bounds()) } else { Number::Known(value) }
    }
}

impl Number {
    pub fn bounds(&self) -> Interval {
        match self {
            Number::Known(value) => value.bounds(),
            Number::Within(bounds) => *bounds,
            Number::Nothing => Interval::ANY,
        }
    }

    /// As `81/100`, if it is known to be rational.
    pub fn fraction(&self) -> Option<String> {
        if let Number::Known(value) = self { value.rational().map(|rational| rational.to_string()) } else { None }
    }

    /// The float to show for it.
    pub fn estimate(&self) -> Option<f64> {
        match self {
            Number::Known(value) => Some(value.float()),
            Number::Within(bounds) => Some(bounds.shortest_decimal()),
            Number::Nothing => None,
        }
    }

    pub fn is_within(&self, precision: f64) -> bool {
        !matches!(self, Number::Within(bounds) if !bounds.is_within(precision))
    }

    /// Whether a strategy with this `value` attains this optimum, as far as `precision` tells. `None` if the optimum
    /// itself is not known so precisely.
    pub(in crate::check) fn is_attained_by(&self, value: Interval, precision: f64) -> Option<bool> {
        self.is_within(precision).then(|| self.bounds().compare(&value).is_none_or(|order| order.is_eq()))
    }

    /// The values of `operands`, if all are known exactly.
    fn known(operands: &[Number]) -> Option<Vec<ExprValue>> {
        operands
            .iter()
            .map(|operand| if let Number::Known(value) = operand { Some(value.clone()) } else { None })
            .collect()
    }

    pub(in crate::check) fn apply(op: Op, operands: &[Number]) -> Result<Number, String> {
        if operands.contains(&Number::Nothing) {
            return Ok(Number::Nothing);
        }
        if let Some(values) = Number::known(operands) {
            return op.apply(&values).map(Number::from);
        }
        let bounds = op.on_bounds(operands.iter().map(Number::bounds));
        match op {
            Op::Floor | Op::Ceil | Op::Round if bounds.is_point() => {
                op.apply(&[ExprValue::from_float(bounds.lower)]).map(Number::Known)
            }
            _ => Ok(Number::Within(bounds)),
        }
    }

    /// `left op right`, or `None` if the bounds do not tell. Every comparison with [`Number::Nothing`] is false.
    pub(in crate::check) fn compare(op: Op, left: &Number, right: &Number) -> Option<bool> {
        match (left, right) {
            (Number::Known(a), Number::Known(b)) => op.apply(&[a.clone(), b.clone()]).ok().map(|holds| holds.is_true()),
            (Number::Nothing, _) | (_, Number::Nothing) => Some(false),
            _ => op.compare_bounds(left.bounds(), right.bounds()),
        }
    }
}
