//! Regular expressions and LTL, and their automata.
//!
//! - `regex`: regular expressions and their position automata, for strategies with recall.
//! - `ltl`: the formulas. `alphabet` gives the letters that a model shows them.
//! - `tableau`: a generalised Büchi automaton for a formula, which is enough to ask whether some path satisfies it.
//! - `determinise`: a deterministic parity automaton, which probabilities and games need.

mod alphabet;
mod determinise;
mod ltl;
mod regex;
mod tableau;
#[cfg(test)]
pub mod tests;

pub use alphabet::{Letter, letters};
pub use determinise::Automaton;
pub use ltl::{Ltl, Steps};
pub use regex::{Positions, Regex};
pub use tableau::{Clause, Tableau};
