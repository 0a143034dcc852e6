//! The type checker for expressions, properties and declared strategies.
//!
//! `scope` holds its state. Every other file adds the methods for one part of the language to [`Scope`], and these call
//! each other recursively, as the grammar does.
//! - `lookup`, `definitions`: names, and the expansion of constants, formulas and labels.
//! - `families`: names whose numbers depend on a quantifier or on the state.
//! - `expressions`, `filters`, `paths`: state formulas, `filter(…)`, and LTL path formulas.
//! - `operators`, `multi`, `equilibrium`: `P`, `R`, `S` and `T`, multi-objective queries, and equilibria.
//! - `rewards`: reward structures, objectives, discounts and reward bounds.
//! - `intervals`: where uncertain constants may stand, and who picks within intervals.
//! - `agents`: players, what they observe and know, their strategies, and coalitions.
//! - `unsupported`: the errors for what parses but cannot be checked.

mod agents;
mod definitions;
mod equilibrium;
mod expressions;
mod families;
mod filters;
mod intervals;
mod lookup;
mod multi;
mod operators;
mod paths;
mod rewards;
mod scope;
mod unsupported;

pub use agents::{COALITION_OPTIONS, MAX_MODES, OPTIONS};
pub use families::{misplaced_range, unequal_ranges};
pub use filters::filter_words;
pub use scope::{Binding, Compiled, Observables, OrderedMap, Renaming, Reported, Scope, all, duplicate, insert};
