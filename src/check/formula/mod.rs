//! The recursion over a state formula, bottom up.
//!
//! The kinds of formula call each other, so they are methods of one [`Checker`], with a file for each kind. An
//! operator's operands are evaluated here, and then handed to `operator`, which returns its answer.

mod boolean;
mod checker;
mod coalitions;
mod conditional;
mod evidence;
mod filter;
mod knowledge;
mod numeric;
mod operators;
mod reported;
mod symmetric;
mod temporal;
mod trace;
mod vacuity;

pub use checker::{Checker, Collected};
pub use trace::trace;
pub use vacuity::empty_labels;
