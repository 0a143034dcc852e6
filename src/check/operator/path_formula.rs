//! The operand of an operator, with its state formulas evaluated.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::automata::Ltl;
use crate::budget::Stop;
use crate::check::truth::Truth;
use crate::game::StateSet;

/// An LTL formula over evaluated state formulas, its atoms.
///
/// An atom that is undecided in some states occurs only without negation. So the formula is monotone in it: it holds on
/// the fewest paths if the atom fails in all those states, and on the most if it holds in all.
pub struct PathFormula {
    pub ltl: Ltl,
    pub atoms: IndexSet<Truth, FxBuildHasher>,
}

impl PathFormula {
    /// The states in which each atom holds. There is one such labelling if all atoms are decided. Otherwise there are
    /// two: the least and the greatest.
    pub fn labellings(&self) -> Vec<Vec<StateSet>> {
        let least = self.atoms.iter().map(|atom| atom.sure.clone()).collect();
        let greatest = || self.atoms.iter().map(|atom| atom.maybe.clone()).collect();
        [least].into_iter().chain((!self.atoms.iter().all(Truth::is_decided)).then(greatest)).collect()
    }

    /// The one labelling, if all atoms are decided.
    pub fn labelling(&self) -> Option<Vec<StateSet>> {
        self.atoms.iter().map(|atom| atom.is_decided().then(|| atom.sure.clone())).collect()
    }

    /// As [`Self::labelling`], for an engine that can do nothing without it.
    pub fn decided(&self) -> Result<Vec<StateSet>, Stop> {
        self.labelling().ok_or_else(|| Stop::Limit("an inner formula is undecided".into()))
    }
}
