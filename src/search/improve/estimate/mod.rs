//! Estimating the scores of many similar lists, on floats.
//!
//! `decisions` numbers what lists can decide, and `lists` finds what a change to a list does to that. `reduce` makes
//! the `game` on which they are tried. `chain` solves the Markov chain that they leave, and `evaluation` adds
//! the opponents' best replies.

mod chain;
mod decisions;
mod evaluation;
mod game;
mod lists;
mod reduce;

pub use chain::ChainScore;
pub use decisions::{Action, DecisionId, Decisions, FAIR_PICK, GAP, distribution_id, move_action, moves};
pub use evaluation::Evaluation;
pub use game::{Chooser, FloatGame};
pub use lists::{AppliedList, AppliedRule, classes_in, size_of};
pub use reduce::reduce;
