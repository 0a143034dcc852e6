//! The constructors of compound expressions. They fold constants, flatten long chains and index long tables, so that
//! every expression is in that form as soon as it exists.

use std::sync::Arc;

use super::tables::table_index;
use crate::diagnostic::Span;
use crate::number::Rational;
use crate::program::{Expr, ExprKind, ExprValue, Op, Type};
use crate::syntax::operand_to_merge;

impl Expr {
    /// Applies `op`, and folds it if all operands are constant. An operation that fails is left unfolded, since a guard
    /// or a short circuit may keep it from ever being evaluated.
    pub(in crate::program) fn apply(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let values: Option<Vec<ExprValue>> = operands.iter().map(|operand| operand.constant().cloned()).collect();
        if let Some(value) = values.and_then(|values| op.apply(&values).ok()) {
            let is_quotient =
                op != Op::Log && operands.iter().all(|operand| operand.ty != Type::Real || operand.is_quotient);
            return Expr { is_quotient, ..Expr::literal(value.widened(ty), span) };
        }
        let rounds = op == Op::Log || (op == Op::Pow && operands[1].ty == Type::Real);
        let approximate = ty == Type::Real && (rounds || operands.iter().any(|operand| operand.approximate));
        let (op, operands) = flattened(op, operands);
        let height = 1 + operands.iter().map(|operand| operand.height).max().expect("an operand");
        let table_index = table_index(op, &operands).map(Arc::new);
        Expr {
            kind: ExprKind::Apply(op, operands.into()),
            ty,
            span,
            approximate,
            is_quotient: false,
            height,
            table_index,
        }
    }

    /// The same expression as an int, if it is a double only because of quotients of constants that come out whole.
    /// Storm takes `N/2` for an int.
    pub(in crate::program) fn as_int(&self) -> Option<Expr> {
        match &self.kind {
            _ if self.ty != Type::Real => Some(self.clone()),
            ExprKind::Constant(_) => {
                let whole = self.quotient().filter(|quotient| quotient.is_int())?;
                Some(Expr::literal(ExprValue::Int(i32::try_from(whole.numerator()).ok()?.into()), self.span))
            }
            // The quotient may turn out whole once its constants are given.
            ExprKind::Apply(Op::Div, _) if self.awaits_int_constants() => {
                Some(Expr::new(ExprKind::Undefined, Type::Int, self.span))
            }
            ExprKind::Apply(op, operands) if !matches!(op, Op::Div | Op::Log) => {
                Some(Expr::apply(*op, operands.iter().map(Expr::as_int).collect::<Option<_>>()?, Type::Int, self.span))
            }
            _ => None,
        }
    }

    /// The place and the value of its first quotient of constants that is not whole.
    pub(in crate::program) fn fractional_quotient(&self) -> Option<(Span, &Rational)> {
        let mut found = None;
        self.for_each_leaf(&mut |leaf| {
            found = found.or(leaf.quotient().filter(|value| !value.is_int()).map(|value| (leaf.span, value)));
        });
        found
    }

    /// Its value, if it is a constant that is a double only because `/` has divided ints.
    fn quotient(&self) -> Option<&Rational> {
        match &self.kind {
            ExprKind::Constant(ExprValue::Real(value)) if self.is_quotient => Some(value),
            _ => None,
        }
    }

    /// Whether it is made of int constants, of which some have no value.
    fn awaits_int_constants(&self) -> bool {
        let (mut are_ints, mut has_undefined) = (true, false);
        self.for_each_leaf(&mut |leaf| {
            let is_constant = matches!(leaf.kind, ExprKind::Constant(_) | ExprKind::Undefined);
            are_ints &= is_constant && (leaf.ty != Type::Real || leaf.is_quotient);
            has_undefined |= matches!(leaf.kind, ExprKind::Undefined);
        });
        are_ints && has_undefined
    }

    pub fn and(operands: Vec<Expr>, span: Span) -> Expr {
        Expr::junction(Op::And, operands, span)
    }

    pub fn or(operands: Vec<Expr>, span: Span) -> Expr {
        Expr::junction(Op::Or, operands, span)
    }

    /// The conjunction or disjunction of any number of `operands`, where `op` is `And` or `Or`.
    pub fn junction(op: Op, mut operands: Vec<Expr>, span: Span) -> Expr {
        match operands.len() {
            0 | 1 => operands.pop().unwrap_or(Expr::literal(ExprValue::Bool(op == Op::And), span)),
            _ => Expr::apply(op, operands, Type::Bool, span),
        }
    }

    /// `!self` for a Boolean, and `-self` for a number.
    pub(in crate::program) fn negated(&self) -> Expr {
        Expr::apply(if self.ty == Type::Bool { Op::Not } else { Op::Neg }, vec![self.clone()], self.ty, self.span)
    }
}

/// Merges a nested chain of the same operator into this one, so that its length does not count as depth. The parser
/// does that for brackets. This handles what it cannot see: a chain that runs through formulas, as in
/// `formula f2 = x=2 | f1;`.
fn flattened(mut op: Op, mut operands: Vec<Expr>) -> (Op, Vec<Expr>) {
    loop {
        let nested_length = |index: usize| {
            let ExprKind::Apply(inner_op, inner) = &operands[index].kind else { return None };
            let continues = match (op, *inner_op) {
                (Op::Add, Op::Add | Op::Sub) => true,
                (Op::Sub, Op::Add | Op::Sub) => index == 0,
                (Op::And | Op::Or | Op::Mul | Op::Min | Op::Max, inner_op) => op == inner_op,
                (Op::Ite, Op::Ite) => index + 2 >= operands.len(),
                _ => false,
            };
            continues.then_some(inner.len())
        };
        let Some(mut index) = operand_to_merge(operands.iter().map(|operand| operand.height), nested_length) else {
            return (op, operands);
        };
        let ExprKind::Apply(inner_op, inner) = &operands[index].kind else { unreachable!("a nested chain") };
        let inner = if *inner_op == Op::Sub { vec![inner[0].clone(), inner[1].negated()] } else { inner.to_vec() };
        if op == Op::Sub {
            (op, operands[1]) = (Op::Add, operands[1].negated());
        } else if op == Op::Ite && index + 2 == operands.len() {
            // `c ? nested : v` is `!c ? v : nested`.
            operands[index - 1] = operands[index - 1].negated();
            operands.swap(index, index + 1);
            index += 1;
        }
        operands.splice(index..=index, inner);
    }
}
