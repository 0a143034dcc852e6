//! The alphabet of an automaton for LTL: only the sets of atomic propositions that occur in the model, and not all 2^n.

use crate::budget::{Budget, Stop};
use crate::game::{Partition, StateId, StateSet, set_of};

/// A letter of the alphabet: the set of atomic propositions that hold in a state.
pub type Letter = fixedbitset::FixedBitSet;

/// The distinct letters that occur in `count` states, and for each state the index of its letter. `atoms` has the
/// states in which each atomic proposition holds.
pub fn letters(atoms: &[StateSet], count: usize, budget: &Budget) -> Result<(Vec<Letter>, Vec<u32>), Stop> {
    let mut partition = Partition::whole(count);
    for atom in atoms {
        budget.check()?;
        partition.split_by(atom);
    }
    let letter = |&state: &StateId| set_of(atoms.len(), |atom| atoms[atom][state as usize]);
    Ok((partition.representatives.iter().map(letter).collect(), partition.block_of))
}
