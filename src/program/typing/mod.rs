//! The type checker for expressions, properties and declared strategies.
//!
//! `scope` holds its state. Every other file adds the methods for one part of the language to [`Scope`], and these call
//! each other recursively, as the grammar does.
//! - `lookup`, `definitions`: names, and the expansion of constants, formulas and labels.
//! - `expressions`, `filters`, `paths`: state formulas, `filter(…)`, and LTL path formulas.
//! - `operators`, `multi`, `coalitions`: `P`, `R`, `S` and `T`, multi-objective queries, and `<<…>>`.
//! - `rewards`: reward structures, objectives, discounts and reward bounds.
//! - `observables`, `strategies`: what each player observes, and `strategy` blocks.
//! - `unsupported`: the errors for what parses but cannot be checked.

mod coalitions;
mod commands;
mod definitions;
mod expressions;
mod filters;
mod lookup;
mod multi;
mod observables;
mod operators;
mod paths;
mod rewards;
mod scope;
mod strategies;
mod unsupported;

pub use coalitions::{MAX_MODES, OPTIONS};
pub use filters::filter_words;
pub use scope::{Binding, Compiled, Observables, OrderedMap, Renaming, Reported, Scope, all, duplicate, insert};
