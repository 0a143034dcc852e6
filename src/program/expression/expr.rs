//! Typed expressions over the variables, in which constants are folded and formulas expanded, and their evaluation in
//! one state.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::diagnostic::{Diagnostic, Span};
use crate::number::RangeIndex;
use crate::program::{ExprValue, Op, Type, UncertainConstant};

pub type VariableId = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// Whether its value may be a rounded number, from `log` or from `pow` with an exponent of type `double`.
    pub approximate: bool,
    /// Whether it is a constant that is a double only because `/` has divided ints.
    pub(in crate::program) is_quotient: bool,
    /// The number of operators above its deepest leaf.
    pub(in crate::program) height: u32,
    /// If it is a long lookup table, the index that tells which operands matter in a state.
    pub table_index: Option<Arc<RangeIndex>>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(ExprValue),
    Variable(VariableId),
    /// `x'`, the variable's value after this step.
    Primed(VariableId),
    /// An operator with its operands, which are shared because a formula can be used many times. They are all constant
    /// only if evaluating them fails; otherwise the result would have been folded.
    Apply(Op, Arc<[Expr]>),
    /// A constant that was given no value. An error has been reported wherever this occurs.
    Undefined,
    /// A constant that was given an interval. Only a probability, or a definition that one uses, may have it.
    Uncertain(Arc<UncertainConstant>),
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span, approximate: false, is_quotient: false, height: 0, table_index: None }
    }

    pub fn literal(value: ExprValue, span: Span) -> Expr {
        let (ty, approximate) = (value.ty(), value.is_rounded());
        Expr { approximate, ..Expr::new(ExprKind::Constant(value), ty, span) }
    }

    pub fn constant(&self) -> Option<&ExprValue> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether some subexpression may be rounded, so that a comparison or a `floor` in it may be undecidable.
    pub fn has_rounding(&self) -> bool {
        self.approximate
            || matches!(&self.kind, ExprKind::Apply(_, operands) if operands.iter().any(Expr::has_rounding))
    }

    /// Visits every constant and variable that occurs in it, from left to right.
    pub fn for_each_leaf<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        match &self.kind {
            ExprKind::Apply(_, operands) => operands.iter().for_each(|operand| operand.for_each_leaf(visit)),
            _ => visit(self),
        }
    }

    pub fn find_leaf(&self, test: impl Fn(&ExprKind) -> bool) -> Option<&Expr> {
        let mut found = None;
        self.for_each_leaf(&mut |leaf| found = found.or(test(&leaf.kind).then_some(leaf)));
        found
    }

    /// The value in a state. `values` has one entry for each variable. If the expression reads a primed variable, a
    /// second entry for each variable follows.
    pub fn evaluate(&self, values: &[i32]) -> Result<ExprValue, Diagnostic> {
        let read =
            |value: i32| if self.ty == Type::Bool { ExprValue::Bool(value != 0) } else { ExprValue::Int(value.into()) };
        let (op, operands) = match &self.kind {
            ExprKind::Constant(value) => return Ok(value.clone()),
            ExprKind::Variable(variable) => return Ok(read(values[*variable])),
            ExprKind::Primed(variable) => return Ok(read(values[values.len() / 2 + variable])),
            ExprKind::Undefined => return Err(Diagnostic::error("this constant has no value").at(self.span)),
            ExprKind::Uncertain(own) => {
                return Err(Diagnostic::error(format!("`{}` has an interval, but this needs one value", own.name))
                    .at(self.span));
            }
            ExprKind::Apply(op, operands) => (*op, operands),
        };
        if let Some(table_index) = &self.table_index {
            return self.evaluate_table(op, operands, table_index, values);
        } else if let Some(value) = op.lazily(operands, |operand| operand.evaluate(values))? {
            return Ok(value.widened(self.ty));
        }
        let operands = operands.iter().map(|operand| operand.evaluate(values));
        let value = op.apply(&operands.collect::<Result<SmallVec<[_; 2]>, _>>()?);
        let value = value.map_err(|cause| Diagnostic::error(cause).at(self.span))?;
        // A power with an integer exponent is not marked as approximate, so callers rely on its being exact.
        if value.is_rounded() && !self.approximate {
            let error = Diagnostic::error("this power has too many digits to be computed exactly").at(self.span);
            return Err(error.help("an exponent of type double, such as `n*1.0`, allows rounding"));
        }
        Ok(value)
    }

    fn evaluate_table(
        &self,
        op: Op,
        operands: &[Expr],
        table_index: &RangeIndex,
        values: &[i32],
    ) -> Result<ExprValue, Diagnostic> {
        if op == Op::Add {
            return table_index.rows_at(|variable| values[variable].into()).try_fold(
                ExprValue::Int(0).widened(self.ty),
                |sum, row| {
                    op.apply(&[sum, operands[row].evaluate(values)?])
                        .map_err(|why| Diagnostic::error(why).at(self.span))
                },
            );
        }
        let value_of = |index: usize| operands[index].evaluate(values).map(|value| value.widened(self.ty));
        for row in table_index.rows_at(|variable| values[variable].into()) {
            match op {
                Op::Ite if value_of(2 * row)?.is_true() => return value_of(2 * row + 1),
                Op::And | Op::Or if value_of(row)?.is_true() == (op == Op::Or) => {
                    return Ok(ExprValue::Bool(op == Op::Or));
                }
                _ => {}
            }
        }
        if op == Op::Ite { value_of(operands.len() - 1) } else { Ok(ExprValue::Bool(op == Op::And)) }
    }
}
