//! Regular expressions and LTL, and their automata.

mod determinise;
mod ltl;
mod regex;
mod tableau;
#[cfg(test)]
mod tests;

pub use determinise::Automaton;
pub use ltl::{Ltl, Steps};
pub use regex::{Positions, Regex};

/// The atoms that hold at one step.
pub type Letter = fixedbitset::FixedBitSet;
