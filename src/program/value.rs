//! Values, and what the operators do to them. Integers have 32 bits, as in PRISM; a `double` is an exact rational.

use std::cmp::Ordering;
use std::fmt;

use dashu_base::BitTest;

use super::Type;
use crate::number::{Rational, from_float, to_float};

/// Repeated squaring would otherwise fill the memory.
const MAX_BITS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Real(Rational),
    /// An infinity, or not a number.
    NonFinite(f64),
}

/// `And`, `Or`, `Add`, `Mul`, `Div`, `Min` and `Max` take any number of operands, and `Ite` any odd number:
/// `c1 ? v1 : c2 ? v2 : v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Implies,
    Iff,
    Ite,
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Floor,
    Ceil,
    Round,
    Pow,
    Mod,
    Log,
}

impl Value {
    pub fn ty(&self) -> Type {
        match self {
            Value::Bool(_) => Type::Bool,
            Value::Int(_) => Type::Int,
            Value::Real(_) | Value::NonFinite(_) => Type::Real,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    /// An integer, or a truth value as 0 or 1.
    pub fn integer(&self) -> Option<i64> {
        match *self {
            Value::Bool(truth) => Some(truth.into()),
            Value::Int(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn rational(&self) -> Option<Rational> {
        match self {
            Value::Real(real) => Some(real.clone()),
            _ => self.integer().map(Rational::from),
        }
    }

    pub fn float(&self) -> f64 {
        match self {
            Value::Bool(truth) => f64::from(*truth),
            Value::Int(integer) => *integer as f64,
            Value::Real(real) => to_float(real),
            Value::NonFinite(float) => *float,
        }
    }

    pub fn from_float(float: f64) -> Value {
        if float.is_finite() { Value::Real(from_float(float)) } else { Value::NonFinite(float) }
    }

    pub fn widened(self, ty: Type) -> Value {
        match self {
            Value::Int(integer) if ty == Type::Real => Value::Real(integer.into()),
            _ => self,
        }
    }

    fn compare(&self, other: &Value) -> Option<Ordering> {
        match self.rational().zip(other.rational()) {
            Some((a, b)) => Some(a.cmp(&b)),
            None => self.float().partial_cmp(&other.float()),
        }
    }
}

impl Op {
    /// The operands must have the types that the operator takes.
    pub fn apply(self, operands: &[Value]) -> Result<Value, String> {
        let first = &operands[0];
        let order = || first.compare(&operands[1]);
        let holds = match self {
            Op::Not => !first.is_true(),
            Op::And => operands.iter().all(Value::is_true),
            Op::Or => operands.iter().any(Value::is_true),
            Op::Implies => !first.is_true() || operands[1].is_true(),
            Op::Iff | Op::Eq => order().is_some_and(Ordering::is_eq),
            Op::Ne => !order().is_some_and(Ordering::is_eq),
            Op::Lt => order().is_some_and(Ordering::is_lt),
            Op::Le => order().is_some_and(Ordering::is_le),
            Op::Gt => order().is_some_and(Ordering::is_gt),
            Op::Ge => order().is_some_and(Ordering::is_ge),
            Op::Ite => {
                let case = operands.chunks(2).find(|case| case.len() == 1 || case[0].is_true());
                let value = case.and_then(<[Value]>::last).expect("an odd number of operands").clone();
                let is_real = operands.iter().any(|operand| operand.ty() == Type::Real);
                return Ok(if is_real { value.widened(Type::Real) } else { value });
            }
            Op::Neg => return Op::Sub.combine(&Value::Int(0), first),
            Op::Floor | Op::Ceil | Op::Round => return self.rounded(first),
            _ => return operands[1..].iter().try_fold(first.clone(), |left, right| self.combine(&left, right)),
        };
        Ok(Value::Bool(holds))
    }

    /// The value of `&`, `|`, `=>` or `?:`, which evaluate only the operands that they need. `None` for other operators.
    pub fn lazily<T, E>(self, operands: &[T], evaluate: impl Fn(&T) -> Result<Value, E>) -> Result<Option<Value>, E> {
        let (last, leading) = operands.split_last().expect("an operand");
        match self {
            Op::And | Op::Or | Op::Implies => {
                for operand in leading {
                    if evaluate(operand)?.is_true() == (self == Op::Or) {
                        return Ok(Some(Value::Bool(self != Op::And)));
                    }
                }
            }
            Op::Ite => {
                for case in leading.chunks(2) {
                    if evaluate(&case[0])?.is_true() {
                        return evaluate(&case[1]).map(Some);
                    }
                }
            }
            _ => return Ok(None),
        }
        evaluate(last).map(Some)
    }

    /// The result of an arithmetic operator on two integers, unless that is an error.
    #[inline]
    pub fn on_integers(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::Pow => a.checked_pow(b.try_into().ok()?),
            Op::Mod if b > 0 => Some(a.rem_euclid(b)),
            _ => None,
        }
    }

    /// Whether the result is a rounded float.
    pub fn rounds(self, operands: &[Value]) -> bool {
        matches!(self, Op::Pow | Op::Log)
            && (operands[0].rational().zip(operands[1].rational())).is_some_and(|(a, b)| self.exactly(&a, &b).is_none())
    }

    fn combine(self, left: &Value, right: &Value) -> Result<Value, String> {
        if let (&Value::Int(a), &Value::Int(b), false) = (left, right, matches!(self, Op::Div | Op::Log)) {
            let result = (a.try_into().ok().zip(b.try_into().ok())).and_then(|(a, b)| self.on_integers(a, b));
            return result.map(|result| Value::Int(result.into())).ok_or_else(|| match self {
                Op::Mod => format!("`mod` needs a positive divisor, but this one is {b}"),
                Op::Pow if b < 0 => format!("the integer {a} has no integer power {b}; `{a}.0` would give a double"),
                _ => "integer overflow: the result does not fit in 32 bits".to_owned(),
            });
        }
        match left.rational().zip(right.rational()).and_then(|(a, b)| self.exactly(&a, &b)) {
            Some(result) if bits(&result) > MAX_BITS => Err(format!("this number needs more than {MAX_BITS} bits")),
            Some(result) => Ok(Value::Real(result)),
            None => Ok(self.in_floats(left, right)),
        }
    }

    fn exactly(self, a: &Rational, b: &Rational) -> Option<Rational> {
        match self {
            Op::Add => Some(a + b),
            Op::Sub => Some(a - b),
            Op::Mul => Some(a * b),
            Op::Div => (!b.is_zero()).then(|| a / b),
            Op::Min => Some(a.min(b).clone()),
            Op::Max => Some(a.max(b).clone()),
            Op::Pow => power(a, b.is_int().then(|| b.numerator().try_into().ok())??),
            _ => {
                let exponent = Some(to_float(a).log(to_float(b)).round()).filter(|exponent| exponent.is_finite())?;
                (power(b, exponent as i32)? == *a).then(|| Rational::from(exponent as i32))
            }
        }
    }

    fn in_floats(self, left: &Value, right: &Value) -> Value {
        let (a, b) = (left.float(), right.float());
        Value::from_float(match self {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div => a / b,
            Op::Pow => a.powf(b),
            Op::Log => a.log(b),
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            _ => return (if (a < b) == (self == Op::Min) { left } else { right }).clone().widened(Type::Real),
        })
    }

    fn rounded(self, value: &Value) -> Result<Value, String> {
        let whole = value.rational().map(|real| match self {
            Op::Floor => real.floor(),
            Op::Ceil => real.ceil(),
            _ => (real + Rational::ONE / Rational::from(2)).floor(),
        });
        (whole.and_then(|whole| i32::try_from(whole).ok()))
            .map(|whole| Value::Int(whole.into()))
            .ok_or_else(|| format!("{value} cannot be rounded to an integer of 32 bits"))
    }
}

fn bits(number: &Rational) -> usize {
    number.numerator().bit_len().max(number.denominator().bit_len())
}

fn power(base: &Rational, exponent: i32) -> Option<Rational> {
    let steps = exponent.unsigned_abs() as usize;
    if bits(base).saturating_mul(steps) > MAX_BITS || (base.is_zero() && exponent < 0) {
        return None;
    }
    Some(base.pow(exponent as isize))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(truth) => truth.fmt(f),
            Value::Int(integer) => integer.fmt(f),
            _ => self.float().fmt(f),
        }
    }
}
