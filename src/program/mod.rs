//! From syntax trees to a typed model and typed properties. Names, types, constants, formulas and module renaming are
//! resolved here, and so is every other rule of the language that needs no state space.
//!
//! In the order in which they build on each other:
//! - `expression/`: typed expressions, their values, and their evaluation.
//! - `constants`: numeric literals, and the values that `--const` gives.
//! - `model`, `formula`: the results, which are a [`Model`] and typed state and path formulas.
//! - `wording`: the user's words for atoms and plays.
//! - `explicit`: the states of a model that lists them.
//! - `product`: the product of a model's subsystems, as another model.
//! - `typing/`: the type checker, which models and properties share.
//! - `expansion`: loops and computed names, written out.
//! - `properties`: [`Properties::compile`], the entry point for property files.
//! - `compile/`: [`Model::compile`], the entry point for model files.

mod command_actions;
mod command_sources;
mod compile;
mod constants;
mod expansion;
mod explicit;
mod expression;
mod formula;
mod model;
mod product;
mod properties;
#[cfg(test)]
mod tests;
mod typing;
mod wording;

pub use command_actions::CommandActions;
pub use command_sources::CommandSource;
pub use constants::{Constants, MAX_POINTS, assignments, given, sweep};
pub use expansion::expanded;
pub use explicit::{ExplicitModel, ExplicitRewards, STATE_NUMBER};
pub use expression::{Expr, ExprKind, ExprValue, Op, UncertainConstant, VariableId, rounded_input, table_index};
pub use formula::*;
pub use model::*;
pub use properties::{Properties, Property};
pub use typing::{COALITION_OPTIONS, MAX_MODES, OPTIONS, filter_words};
pub use wording::{Wording, one_line};

pub use crate::syntax::Type;
