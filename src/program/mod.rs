//! From trees to a typed model and typed queries: names, types, constants, renaming and formulas. Every rule that
//! needs no state space is checked here.

mod coalition;
mod compile;
mod constants;
mod expr;
mod measure;
mod model;
mod modules;
mod multi;
mod observe;
mod path;
mod players;
mod product;
mod properties;
mod query;
mod scope;
mod strategies;
mod system;
#[cfg(test)]
mod tests;
mod typing;
mod value;

pub use constants::{Constants, sweep, undefined_constants};
pub use expr::{Expr, ExprKind, VariableId};
pub use model::*;
pub use properties::{Properties, Property};
pub use query::*;
pub use value::{Op, Type, Value};
