//! What the operators do to values. Arithmetic is exact, and an integer overflow is an error. Once `pow` or `log` has
//! rounded a number, comparisons are decided on its proven bounds, and fail where those overlap.

use std::cmp::Ordering;

use super::op::Op;
use super::power::{is_odd, logarithm, power};
use super::value::{ExprValue, MAX_BITS, bits};
use crate::diagnostic::listing;
use crate::number::Rational;
use crate::syntax::Type;

impl Op {
    /// The result of the operator, or the message of its error. The operands must have the types that it takes.
    pub fn apply(self, operands: &[ExprValue]) -> Result<ExprValue, String> {
        let first = &operands[0];
        let holds = match self {
            Op::Not => !first.is_true(),
            Op::And => operands.iter().all(ExprValue::is_true),
            Op::Or => operands.iter().any(ExprValue::is_true),
            Op::Implies => !first.is_true() || operands[1].is_true(),
            Op::Iff | Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => self
                .compare(first, &operands[1])
                .ok_or("`pow` or `log` rounds these numbers, and they are too close to be compared")?,
            Op::Ite => {
                let case = operands.chunks(2).find(|case| case.len() == 1 || case[0].is_true());
                let value = case.and_then(<[ExprValue]>::last).expect("an odd number of operands").clone();
                let is_real = operands.iter().any(|operand| operand.ty() == Type::Real);
                return Ok(if is_real { value.widened(Type::Real) } else { value });
            }
            Op::Absent => return Err(format!("no name of this family has the number {}", listing(operands, "and"))),
            Op::Neg => return Op::Sub.combine(&ExprValue::Int(0), first),
            Op::Floor | Op::Ceil | Op::Round => return self.to_integer(first),
            _ => return operands[1..].iter().try_fold(first.clone(), |left, right| self.combine(&left, right)),
        };
        Ok(ExprValue::Bool(holds))
    }

    /// Short-circuit evaluation of `&`, `|`, `=>` and `?:`, which calls `evaluate` only for the operands that are
    /// needed. It gives `None` for any other operator.
    pub fn lazily<T, E>(
        self,
        operands: &[T],
        evaluate: impl Fn(&T) -> Result<ExprValue, E>,
    ) -> Result<Option<ExprValue>, E> {
        let (last, leading) = operands.split_last().expect("an operand");
        match self {
            Op::And | Op::Or | Op::Implies => {
                for operand in leading {
                    if evaluate(operand)?.is_true() == (self == Op::Or) {
                        return Ok(Some(ExprValue::Bool(self != Op::And)));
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

    /// Whether this comparison holds. It is `None` if a side is rounded and its bounds do not decide.
    fn compare(self, left: &ExprValue, right: &ExprValue) -> Option<bool> {
        let order = match (left, right) {
            (ExprValue::Int(a), ExprValue::Int(b)) => Some(a.cmp(b)),
            (ExprValue::Rounded(a), ExprValue::Rounded(b)) if a.origin.is_some() && a.origin == b.origin => {
                Some(Ordering::Equal)
            }
            (ExprValue::Rounded(_), _) | (_, ExprValue::Rounded(_)) => {
                return self.compare_bounds(left.bounds(), right.bounds());
            }
            _ => match left.rational().zip(right.rational()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => left.representative_float().partial_cmp(&right.representative_float()),
            },
        };
        Some(match self {
            Op::Ne => !order.is_some_and(Ordering::is_eq),
            Op::Lt => order.is_some_and(Ordering::is_lt),
            Op::Le => order.is_some_and(Ordering::is_le),
            Op::Gt => order.is_some_and(Ordering::is_gt),
            Op::Ge => order.is_some_and(Ordering::is_ge),
            _ => order.is_some_and(Ordering::is_eq),
        })
    }

    /// Applies an arithmetic operator to two numbers.
    fn combine(self, left: &ExprValue, right: &ExprValue) -> Result<ExprValue, String> {
        if let (&ExprValue::Int(a), &ExprValue::Int(b), false) = (left, right, matches!(self, Op::Div | Op::Log)) {
            let result = (a.try_into().ok().zip(b.try_into().ok())).and_then(|(a, b)| self.on_integers(a, b));
            return result.map(|result| ExprValue::Int(result.into())).ok_or_else(|| match self {
                Op::Mod => format!("`mod` needs a positive divisor, but this one is {b}"),
                Op::Pow if b < 0 => format!("the integer {a} has no integer power {b}; `{a}.0` would give a double"),
                _ => "integer overflow: the result does not fit in 32 bits".to_owned(),
            });
        }
        if let Op::Min | Op::Max = self {
            let lesser = [(left, right), (right, left)].into_iter().find(|(a, b)| Op::Le.compare(a, b) == Some(true));
            if let Some((least, greatest)) = lesser {
                return Ok((if self == Op::Min { least } else { greatest }).clone().widened(Type::Real));
            }
        }
        if left.is_rounded() || right.is_rounded() {
            let estimate = self.combine(left.estimate(), right.estimate())?.estimate().clone();
            return Ok(ExprValue::rounded(estimate, self.on_bounds([left.bounds(), right.bounds()]), None));
        }
        let Some((a, b)) = left.rational().zip(right.rational()) else { return Ok(self.in_floats(left, right)) };
        let result = match self {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div if !b.is_zero() => a / b,
            Op::Pow if a < Rational::ZERO && is_odd(&b) => return Op::Neg.apply(&[power(&-a, &b)]),
            Op::Pow => return Ok(power(&a, &b)),
            Op::Log => return Ok(logarithm(&a, &b)),
            _ => return Ok(self.in_floats(left, right)),
        };
        if bits(&result) > MAX_BITS {
            return Err(format!("this number needs more than {MAX_BITS} bits"));
        }
        Ok(ExprValue::Real(result))
    }

    /// Applies an arithmetic operator where an operand or the result is not finite. The result is then 0, 1, infinite
    /// or NaN, so floats give it exactly.
    fn in_floats(self, left: &ExprValue, right: &ExprValue) -> ExprValue {
        let (a, b) = (left.representative_float(), right.representative_float());
        ExprValue::from_float(match self {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div => a / b,
            Op::Pow => a.powf(b),
            Op::Log => a.log(b),
            _ => f64::NAN,
        })
    }

    /// Applies `floor`, `ceil` or `round`.
    fn to_integer(self, value: &ExprValue) -> Result<ExprValue, String> {
        if value.is_rounded() {
            let whole = Some(self.on_bounds([value.bounds()])).filter(|whole| whole.is_point());
            let unclear = || format!("`pow` or `log` rounds this number, so which integer {value} gives is unclear");
            return self.to_integer(&ExprValue::from_float(whole.ok_or_else(unclear)?.lower));
        }
        let whole = value.rational().map(|real| match self {
            Op::Floor => real.floor(),
            Op::Ceil => real.ceil(),
            _ => (real + Rational::ONE / Rational::from(2)).floor(),
        });
        (whole.and_then(|whole| i32::try_from(whole).ok()))
            .map(|whole| ExprValue::Int(whole.into()))
            .ok_or_else(|| format!("{value} cannot be rounded to an integer of 32 bits"))
    }
}
