//! Regular expressions and LTL, and their automata.

mod determinise;
mod ltl;
mod regex;
mod tableau;
#[cfg(test)]
pub mod tests;

pub use determinise::Automaton;
pub use ltl::{Ltl, Steps};
pub use regex::{Positions, Regex};
pub use tableau::{Clause, Tableau};

use crate::game::{StateSet, set_of};

/// The atoms that hold at one step.
pub type Letter = fixedbitset::FixedBitSet;

/// The letters that occur, and the number of that of each of `count` states. `atoms` says where each atom holds.
pub fn letters(atoms: &[StateSet], count: usize) -> (Vec<Letter>, Vec<u32>) {
    let mut distinct = indexmap::IndexSet::<Letter, rustc_hash::FxBuildHasher>::default();
    let letter = |state| set_of(atoms.len(), |atom| atoms[atom].contains(state));
    let letter_of = (0..count).map(|state| distinct.insert_full(letter(state)).0 as u32).collect();
    (distinct.into_iter().collect(), letter_of)
}
