//! Recognises a long lookup table: a chain most of whose operands, its *rows*, matter only for some values of the
//! variables. These are the forms:
//! - `x=0 ? a : x=1 ? b : …`
//! - `x=3 & y<2 | x=7 | …`
//! - `x!=3 & (x=7 => a) & …`
//! - `(x=0 ? a : 0) + (x=1 ? b : 0) + …`

use std::borrow::Borrow;

use crate::number::{Interval, RangeIndex, RangeTest, Scalar};
use crate::program::{Expr, ExprKind, ExprValue, Op, Type};
use crate::strategy::Relation;

impl Expr {
    /// The operands of a conjunction or disjunction `op`, however it is bracketed.
    pub fn chain_of(&self, op: Op) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Apply(own, operands) if *own == op => {
                operands.iter().flat_map(|each| each.chain_of(op)).collect()
            }
            _ => vec![self],
        }
    }

    /// The variable, the relation and the constant, if it compares an integer variable with a constant.
    pub fn as_comparison(&self) -> Option<(&Expr, Relation, i64)> {
        let ExprKind::Apply(op, operands) = &self.kind else { return None };
        let [left, right] = &operands[..] else { return None };
        let (op, variable, bound) = match (&left.kind, &right.kind) {
            (ExprKind::Variable(_), &ExprKind::Constant(ExprValue::Int(bound))) => (*op, left, bound),
            (&ExprKind::Constant(ExprValue::Int(bound)), ExprKind::Variable(_)) => (op.mirrored(), right, bound),
            _ => return None,
        };
        let relation = match op {
            Op::Lt => Relation::Less,
            Op::Le => Relation::AtMost,
            Op::Eq => Relation::Equal,
            Op::Ne => Relation::NotEqual,
            Op::Ge => Relation::AtLeast,
            Op::Gt => Relation::Greater,
            _ => return None,
        };
        Some((variable, relation, bound))
    }
}

/// The test that is passed wherever `expr` has the truth value `holds`, if `expr` compares a variable with a constant.
fn range_test(expr: &Expr, holds: bool) -> Option<RangeTest> {
    let (variable, relation, bound) = match &expr.kind {
        ExprKind::Apply(Op::Not, operands) => return range_test(&operands[0], !holds),
        ExprKind::Variable(_) if expr.ty == Type::Bool => (expr, Relation::Greater, 0),
        _ => expr.as_comparison()?,
    };
    let ExprKind::Variable(variable) = variable.kind else { unreachable!("a comparison of a variable") };
    Some(RangeTest { variable, values: if holds { relation } else { relation.negated() }.range(bound) })
}

/// The range tests with which a conjunction begins. Evaluating them cannot fail, so to skip a row that fails one of
/// them hides no error.
fn leading_tests(condition: &Expr) -> Vec<RangeTest> {
    condition.chain_of(Op::And).into_iter().map_while(|conjunct| range_test(conjunct, true)).collect()
}

/// The tests that must all hold for `row` to affect the result of `op`.
fn required_tests(op: Op, row: &Expr) -> Vec<RangeTest> {
    let is_zero = |expr: &Expr| expr.constant().is_some_and(|value| value.bounds() == Interval::ZERO);
    match (op, &row.kind) {
        (Op::Ite | Op::Or, _) => leading_tests(row),
        (Op::And, ExprKind::Apply(Op::Implies | Op::Not, parts)) => leading_tests(&parts[0]),
        (Op::And, _) => Vec::from_iter(range_test(row, false)),
        (_, ExprKind::Apply(Op::Ite, parts)) if parts.len() == 3 && is_zero(&parts[2]) => leading_tests(&parts[0]),
        _ => Vec::new(),
    }
}

/// The index of `op` applied to `operands`, if that is a table. The rows of `?:` are its conditions, and those of any
/// other operator are its operands.
pub fn table_index(op: Op, operands: &[impl Borrow<Expr>]) -> Option<RangeIndex> {
    let stride = if op == Op::Ite { 2 } else { 1 };
    let tests = |row: usize| required_tests(op, operands[stride * row].borrow());
    matches!(op, Op::Ite | Op::Or | Op::And | Op::Add).then(|| RangeIndex::new(operands.len() / stride, tests))?
}
