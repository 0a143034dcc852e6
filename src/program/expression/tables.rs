//! Recognises a long lookup table: a chain most of whose operands, its *rows*, matter only for some values of one
//! variable. These are the forms:
//! - `x=0 ? a : x=1 ? b : …`
//! - `x=3 | x=7 | …`
//! - `x!=3 & (x=7 => a) & …`
//! - `(x=0 ? a : 0) + (x=1 ? b : 0) + …`

use super::table_index::{GREATEST, LEAST, TableIndex};
use crate::number::{Interval, Scalar};
use crate::program::{Expr, ExprKind, ExprValue, Op, Type, VariableId};

/// With fewer operands than this, trying each is as fast as an index.
const MIN_ROWS: usize = 16;

/// A comparison of a variable with a constant, which can hold only for the values `low..=high`.
struct RangeTest {
    variable: VariableId,
    low: i64,
    high: i64,
}

/// The test that is passed wherever `expr` has the truth value `holds`, if `expr` compares a variable with a constant.
fn range_test(expr: &Expr, holds: bool) -> Option<RangeTest> {
    let (ExprKind::Apply(op, operands), Type::Bool) = (&expr.kind, expr.ty) else { return None };
    let (op, variable, bound) = match &operands[..] {
        [operand] if *op == Op::Not => return range_test(operand, !holds),
        [left, right] => match (&left.kind, &right.kind) {
            (&ExprKind::Variable(variable), &ExprKind::Constant(ExprValue::Int(bound))) => (*op, variable, bound),
            (&ExprKind::Constant(ExprValue::Int(bound)), &ExprKind::Variable(variable)) => {
                (op.mirrored(), variable, bound)
            }
            _ => return None,
        },
        _ => return None,
    };
    let (low, high) = match if holds { op } else { op.negated() } {
        Op::Eq => (bound, bound),
        Op::Lt => (LEAST, bound - 1),
        Op::Le => (LEAST, bound),
        Op::Gt => (bound + 1, GREATEST),
        Op::Ge => (bound, GREATEST),
        _ => (LEAST, GREATEST),
    };
    Some(RangeTest { variable, low, high })
}

/// The range tests with which a conjunction begins. Evaluating them cannot fail, so to skip a row that fails one of
/// them hides no error.
fn leading_tests(condition: &Expr) -> Vec<RangeTest> {
    let conjuncts = match &condition.kind {
        ExprKind::Apply(Op::And, conjuncts) => conjuncts,
        _ => std::slice::from_ref(condition),
    };
    conjuncts.iter().map_while(|conjunct| range_test(conjunct, true)).collect()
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
/// other operator are its operands. The indexed variable is the first that the middle row tests.
pub(super) fn index_of(op: Op, operands: &[Expr]) -> Option<TableIndex> {
    if !matches!(op, Op::Ite | Op::Or | Op::And | Op::Add) || operands.len() < MIN_ROWS {
        return None;
    }
    let required = operands.chunks_exact(if op == Op::Ite { 2 } else { 1 }).map(|row| required_tests(op, &row[0]));
    let required: Vec<Vec<RangeTest>> = required.collect();
    let variable = required[required.len() / 2].first()?.variable;
    let range = |tests: &Vec<RangeTest>| {
        let own = tests.iter().filter(|test| test.variable == variable);
        let (low, high) = own.fold((LEAST, GREATEST), |(low, high), test| (low.max(test.low), high.min(test.high)));
        low..low.max(high + 1)
    };
    TableIndex::new(variable, required.iter().map(range))
}
