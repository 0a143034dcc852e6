//! The part of the type checker that is about players.
//!
//! - `players`, `commands`: the names of players, actions and commands.
//! - `observables`, `strategies`: what each player observes, and `strategy` blocks.
//! - `coalitions`, `options`: `<<…>>` and its braces.
//! - `sure`: a path quantifier after a coalition.
//! - `wording`: `say` lines.
//! - `knowledge`: `knows` and its kin.

mod coalitions;
mod commands;
mod knowledge;
mod observables;
mod options;
mod players;
mod strategies;
mod sure;
mod wording;

pub use options::{COALITION_OPTIONS, EquilibriumOptions, MAX_MODES, OPTIONS};
