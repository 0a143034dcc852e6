//! Typed expressions over the variables, with constants folded and formulas expanded.

use std::sync::Arc;

use smallvec::SmallVec;

use super::table_index::TableIndex;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{ExprValue, Op, Type};

pub type VariableId = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// A number that may have been rounded, by `log` or by `pow` with a fractional exponent.
    pub approximate: bool,
    /// How many operators lie above its deepest leaf.
    pub(in crate::program) height: u32,
    /// The index of its operands, if it is a long table.
    pub table_index: Option<Arc<TableIndex>>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(ExprValue),
    Variable(VariableId),
    /// The variable's value after this step.
    Primed(VariableId),
    /// Shared, since a formula can be used many times. All operands are constant only if evaluation fails.
    Apply(Op, Arc<[Expr]>),
    /// A constant that was given no value. It occurs only beside a diagnostic.
    Undefined,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span, approximate: false, height: 0, table_index: None }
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

    /// Whether it holds a number that may be rounded, which can leave a comparison or an integer open.
    pub fn has_rounding(&self) -> bool {
        self.approximate
            || matches!(&self.kind, ExprKind::Apply(_, operands) if operands.iter().any(Expr::has_rounding))
    }

    /// Visits the operands that have none of their own.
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

    /// `values` has one for each variable, followed by the primed ones if any is read.
    pub fn evaluate(&self, values: &[i32]) -> Result<ExprValue, Diagnostic> {
        let read =
            |value: i32| if self.ty == Type::Bool { ExprValue::Bool(value != 0) } else { ExprValue::Int(value.into()) };
        let (op, operands) = match &self.kind {
            ExprKind::Constant(value) => return Ok(value.clone()),
            ExprKind::Variable(variable) => return Ok(read(values[*variable])),
            ExprKind::Primed(variable) => return Ok(read(values[values.len() / 2 + variable])),
            ExprKind::Undefined => return Err(Diagnostic::error("this constant has no value").at(self.span)),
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
        // Nothing has marked this power as approximate, so it must not be rounded.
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
        table_index: &TableIndex,
        values: &[i32],
    ) -> Result<ExprValue, Diagnostic> {
        if op == Op::Add {
            return table_index.rows_at(values).try_fold(ExprValue::Int(0).widened(self.ty), |sum, row| {
                op.apply(&[sum, operands[row].evaluate(values)?]).map_err(|why| Diagnostic::error(why).at(self.span))
            });
        }
        let value_of = |index: usize| operands[index].evaluate(values).map(|value| value.widened(self.ty));
        for row in table_index.rows_at(values) {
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
