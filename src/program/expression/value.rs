//! The values of expressions. An `int` has 32 bits, as in PRISM. A `double` is an exact rational, unless `pow` or `log`
//! has rounded it; then it carries an interval that is proved to contain the true number.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_base::BitTest;

use super::op::Op;
use crate::diagnostic::{Diagnostic, Span};
use crate::number::{Interval, Rational, from_float, to_float};
use crate::syntax::Type;

/// The most bits that a numerator or denominator may have. Repeated squaring would otherwise fill the memory.
pub(super) const MAX_BITS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum ExprValue {
    Bool(bool),
    Int(i64),
    Real(Rational),
    /// An infinity or NaN, as `1/0` and `0/0` give.
    NonFinite(f64),
    Rounded(Arc<Rounded>),
    /// The ends of an interval that `--const` gives. No expression has this as its value.
    Between(Arc<[Rational; 2]>),
}

/// A number that `pow` or `log` could not give exactly, or one that is computed from such a number.
#[derive(Debug, PartialEq)]
pub struct Rounded {
    /// The number that stands in for it as a probability or reward. Comparisons, `floor`, `ceil` and `round` use only
    /// `bounds`.
    estimate: ExprValue,
    bounds: Interval,
    /// The call that gave this number, if it is the direct result of one. Two results of the same call are equal, which
    /// their bounds alone cannot show.
    pub(super) origin: Option<Call>,
}

/// A constant that `--const` has given an interval.
#[derive(Debug, PartialEq)]
pub struct UncertainConstant {
    pub name: String,
    pub ends: [Rational; 2],
}

/// A call of `pow` or `log` on exact numbers.
#[derive(Debug, PartialEq)]
pub(super) struct Call {
    pub op: Op,
    pub operands: [Rational; 2],
}

/// The warning that `what`, such as "this reward", was replaced by the estimate of a rounded number.
pub fn rounded_input(what: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(format!("{what} is rounded by `pow` or `log`, so answers rest on rounded input"))
        .at(span)
        .note("bounds and verdicts are proved for the rounded number, not for the one that is written")
}

impl ExprValue {
    pub fn ty(&self) -> Type {
        match self {
            ExprValue::Bool(_) => Type::Bool,
            ExprValue::Int(_) => Type::Int,
            ExprValue::Real(_) | ExprValue::NonFinite(_) | ExprValue::Rounded(_) | ExprValue::Between(_) => Type::Real,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, ExprValue::Bool(true))
    }

    /// The value as an integer, where a Boolean counts as 0 or 1.
    pub fn integer(&self) -> Option<i64> {
        match *self {
            ExprValue::Bool(truth) => Some(truth.into()),
            ExprValue::Int(integer) => Some(integer),
            _ => None,
        }
    }

    /// The value as a rational, unless it is not finite. A rounded number gives its estimate.
    pub fn rational(&self) -> Option<Rational> {
        match self.estimate() {
            ExprValue::Real(real) => Some(real.clone()),
            _ => self.integer().map(Rational::from),
        }
    }

    pub fn float(&self) -> f64 {
        match self {
            ExprValue::Bool(truth) => f64::from(*truth),
            ExprValue::Int(integer) => *integer as f64,
            ExprValue::Real(real) => to_float(real),
            ExprValue::NonFinite(float) => *float,
            ExprValue::Rounded(rounded) => rounded.estimate.float(),
            ExprValue::Between(_) => f64::NAN,
        }
    }

    /// An interval of floats that contains the true value.
    pub fn bounds(&self) -> Interval {
        match self {
            ExprValue::Real(real) => Interval::around(real),
            ExprValue::Rounded(rounded) => rounded.bounds,
            _ => Interval::point(self.float()),
        }
    }

    pub fn is_rounded(&self) -> bool {
        matches!(self, ExprValue::Rounded(_))
    }

    pub(super) fn estimate(&self) -> &ExprValue {
        if let ExprValue::Rounded(rounded) = self { &rounded.estimate } else { self }
    }

    /// A number within `bounds`. It is exact if they are a single point.
    pub(super) fn rounded(estimate: ExprValue, bounds: Interval, origin: Option<Call>) -> ExprValue {
        if bounds.is_point() {
            return ExprValue::from_float(bounds.lower);
        }
        ExprValue::Rounded(Arc::new(Rounded { estimate, bounds, origin }))
    }

    pub fn from_float(float: f64) -> ExprValue {
        if float.is_finite() { ExprValue::Real(from_float(float)) } else { ExprValue::NonFinite(float) }
    }

    /// The value as a `double`, if it is an `int` and `ty` is `double`. Any other value stays as it is.
    pub fn widened(self, ty: Type) -> ExprValue {
        match self {
            ExprValue::Int(integer) if ty == Type::Real => ExprValue::Real(integer.into()),
            _ => self,
        }
    }

    /// The float to compute with when the other operand is not finite.
    pub(super) fn representative_float(&self) -> f64 {
        self.rational().map_or_else(|| self.float(), |rational| representative_float(&rational))
    }
}

/// A float near `number` that lies on the same side of 0, ±1 and the infinities. That is all that decides the result of
/// an operation with an infinity, so such a result is exact.
pub(super) fn representative_float(number: &Rational) -> f64 {
    let float = to_float(number).clamp(f64::MIN, f64::MAX);
    match number.cmp(&from_float(float)) {
        Ordering::Less if float == 0.0 || float.abs() == 1.0 => float.next_down(),
        Ordering::Greater if float == 0.0 || float.abs() == 1.0 => float.next_up(),
        _ => float,
    }
}

/// The length in bits of the numerator or the denominator, whichever is longer.
pub(super) fn bits(number: &Rational) -> usize {
    number.numerator().bit_len().max(number.denominator().bit_len())
}

impl fmt::Display for ExprValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ExprValue::Bool(truth) => truth.fmt(f),
            ExprValue::Int(integer) => integer.fmt(f),
            ExprValue::Between(ends) => write!(f, "[{},{}]", to_float(&ends[0]), to_float(&ends[1])),
            _ => self.float().fmt(f),
        }
    }
}
