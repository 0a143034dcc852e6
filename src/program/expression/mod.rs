//! Typed expressions over a model's variables, and their evaluation. This is the reference semantics of the operators:
//! the faster evaluator in `explore` is tested against it.
//!
//! - `op`, `value`: the operators, and the values that they take.
//! - `apply`: what an operator does to values. It uses `power` for `pow` and `log`, and `intervals` for rounded
//!   numbers.
//! - `expr`: the expression tree and its evaluator. `construct` builds it, folding constants and flattening chains.
//! - `uncertain`: constants that were given an interval.
//! - `tables`: recognising a long lookup table, so that an index can skip its irrelevant rows.

mod apply;
mod construct;
mod expr;
mod intervals;
mod op;
mod power;
mod tables;
#[cfg(test)]
mod tests;
mod uncertain;
mod value;

pub use expr::{Expr, ExprKind, VariableId};
pub use op::Op;
pub use tables::table_index;
pub use value::{ExprValue, UncertainConstant, rounded_input};
