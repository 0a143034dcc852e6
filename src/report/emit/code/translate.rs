//! Turns the model's expressions into [`CodeTerm`]s over what one player sees.

use std::cell::Cell;

use super::term::{Builtin, CodeTerm};
use crate::program::{Expr, ExprKind, ExprValue, Op, Type};

/// The most subexpressions that one translator visits. Formulas are expanded, so a short text can stand for very many.
const MAX_VISITS: usize = 200_000;

/// Why an expression has no term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Untranslatable {
    /// It reads a variable that the player does not see.
    Hidden,
    TooLong,
}

pub type Translated<T = CodeTerm> = Result<T, Untranslatable>;

/// What a player sees. The input of a variable has that variable's number.
pub struct View {
    /// For each variable, whether the player sees it.
    pub variables: Vec<bool>,
    /// The observables that read other variables, each with its input.
    pub observables: Vec<(Expr, usize)>,
}

pub struct Translator<'a> {
    view: &'a View,
    /// nsg computes with fractions, where `0.1 + 0.2` is `0.3`. In the code, doubles that are this close are equal.
    tolerance: f64,
    visits: Cell<usize>,
}

fn are_alike(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Constant(a), ExprKind::Constant(b)) => a == b,
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
        (ExprKind::Apply(op, own), ExprKind::Apply(other_op, other)) => {
            op == other_op && own.len() == other.len() && own.iter().zip(other.iter()).all(|(a, b)| are_alike(a, b))
        }
        _ => false,
    }
}

/// Whether a double is rounded once at most. Equal fractions then give equal doubles, and need no tolerance.
fn is_rounded_once(term: &CodeTerm) -> bool {
    let is_whole = |term: &CodeTerm| {
        matches!(term, CodeTerm::Call(Builtin::ToReal, _)) || term.literal().is_some_and(|number| number.fract() == 0.0)
    };
    match term {
        CodeTerm::Call(Builtin::Divide | Builtin::DivideByNonzero, operands) => operands.iter().all(is_whole),
        _ => is_whole(term) || term.literal().is_some(),
    }
}

/// Applies `builtin` to pairs, as a balanced tree.
fn pairwise(builtin: Builtin, mut operands: Vec<CodeTerm>) -> CodeTerm {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let rest = operands.split_off(operands.len().div_ceil(2));
    CodeTerm::call(builtin, vec![pairwise(builtin, operands), pairwise(builtin, rest)])
}

impl<'a> Translator<'a> {
    pub fn new(view: &'a View, tolerance: f64) -> Self {
        Translator { view, tolerance, visits: Cell::new(0) }
    }

    pub fn variable(&self, variable: usize) -> Translated {
        self.view.variables[variable].then_some(CodeTerm::Input(variable)).ok_or(Untranslatable::Hidden)
    }

    pub fn expr(&self, expr: &Expr) -> Translated {
        if self.visits.replace(self.visits.get() + 1) > MAX_VISITS {
            return Err(Untranslatable::TooLong);
        } else if let Some((_, input)) = self.view.observables.iter().find(|(seen, _)| are_alike(seen, expr)) {
            return Ok(CodeTerm::Input(*input));
        }
        match &expr.kind {
            ExprKind::Constant(ExprValue::Bool(truth)) => Ok(CodeTerm::Bool(*truth)),
            ExprKind::Constant(ExprValue::Int(integer)) => Ok(CodeTerm::Int(*integer as i32)),
            ExprKind::Constant(number) => Ok(CodeTerm::real(number.float())),
            ExprKind::Variable(variable) => self.variable(*variable),
            ExprKind::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| Ok((self.expr(operand)?, operand.ty)));
                Ok(self.apply(*op, operands.collect::<Translated<_>>()?))
            }
            ExprKind::Primed(_) | ExprKind::Undefined | ExprKind::Uncertain(_) => {
                unreachable!("a checked expression over one state")
            }
        }
    }

    /// Applies `op` to `operands`, each of which comes with its type.
    pub fn apply(&self, op: Op, operands: Vec<(CodeTerm, Type)>) -> CodeTerm {
        let is_real = matches!(op, Op::Div | Op::Log) || operands.iter().any(|(_, ty)| *ty == Type::Real);
        let ty = if is_real { Type::Real } else { operands[operands.len() - 1].1 };
        let widened = |(term, own)| match own {
            Type::Int if is_real => CodeTerm::call(Builtin::ToReal, vec![term]),
            _ => term,
        };
        let mut terms: Vec<CodeTerm> = operands.into_iter().map(widened).collect();
        let by_type = |for_integers, for_reals| if is_real { for_reals } else { for_integers };
        match op {
            Op::Not => terms.remove(0).negated(),
            Op::And => CodeTerm::all(terms),
            Op::Or => CodeTerm::any(terms),
            Op::Implies => CodeTerm::any([terms.remove(0).negated(), terms.remove(0)]),
            Op::Ite => {
                let (otherwise, mut terms) = (terms.remove(terms.len() - 1), terms.into_iter());
                CodeTerm::conditional(ty, std::iter::from_fn(|| terms.next().zip(terms.next())), otherwise)
            }
            Op::Neg | Op::Add | Op::Sub | Op::Mul => CodeTerm::arithmetic(op, ty, terms),
            Op::Div => terms.into_iter().reduce(CodeTerm::quotient).expect("an operand"),
            Op::Min => pairwise(by_type(Builtin::IntMin, Builtin::RealMin), terms),
            Op::Max => pairwise(by_type(Builtin::IntMax, Builtin::RealMax), terms),
            Op::Pow => CodeTerm::call(by_type(Builtin::IntPow, Builtin::RealPow), terms),
            // No reachable state gets here, or checking would have failed.
            Op::Absent => CodeTerm::Int(0),
            Op::Mod => CodeTerm::call(Builtin::Mod, terms),
            Op::Log => {
                let logarithms = terms.into_iter().map(|term| CodeTerm::call(Builtin::Ln, vec![term]));
                logarithms.reduce(CodeTerm::quotient).expect("an operand")
            }
            Op::Floor | Op::Ceil | Op::Round if is_real => self.to_integer(op, terms.remove(0)),
            Op::Floor | Op::Ceil | Op::Round => terms.remove(0),
            Op::Iff => CodeTerm::comparison(Op::Eq, ty, terms.remove(0), terms.remove(0)),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                if is_real && self.tolerance > 0.0 && !terms.iter().all(is_rounded_once) {
                    self.tolerant_comparison(op, terms.remove(0), terms.remove(0))
                } else {
                    CodeTerm::comparison(op, ty, terms.remove(0), terms.remove(0))
                }
            }
        }
    }

    /// `number` with the tolerance added or subtracted, as `op` says. It is not folded, so that a reader sees both.
    fn shifted(&self, op: Op, number: CodeTerm) -> CodeTerm {
        CodeTerm::Apply(op, Type::Real, vec![number, CodeTerm::real(self.tolerance)])
    }

    fn to_integer(&self, op: Op, mut number: CodeTerm) -> CodeTerm {
        if op == Op::Round {
            number = CodeTerm::arithmetic(Op::Add, Type::Real, vec![number, CodeTerm::real(0.5)]);
        }
        let (builtin, towards) = if op == Op::Ceil { (Builtin::Ceil, Op::Sub) } else { (Builtin::Floor, Op::Add) };
        let needs_tolerance = self.tolerance > 0.0 && !is_rounded_once(&number);
        CodeTerm::call(builtin, vec![if needs_tolerance { self.shifted(towards, number) } else { number }])
    }

    fn tolerant_comparison(&self, op: Op, left: CodeTerm, right: CodeTerm) -> CodeTerm {
        match op {
            _ if left.literal().is_some() => self.tolerant_comparison(op.mirrored(), right, left),
            Op::Le | Op::Gt => CodeTerm::comparison(op, Type::Real, left, self.shifted(Op::Add, right)),
            Op::Lt | Op::Ge => CodeTerm::comparison(op, Type::Real, left, self.shifted(Op::Sub, right)),
            _ => {
                let distance =
                    CodeTerm::call(Builtin::Abs, vec![CodeTerm::arithmetic(Op::Sub, Type::Real, vec![left, right])]);
                let is_near = CodeTerm::comparison(Op::Lt, Type::Real, distance, CodeTerm::real(self.tolerance));
                if op == Op::Eq { is_near } else { is_near.negated() }
            }
        }
    }
}
