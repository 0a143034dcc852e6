//! The alphabet of an automaton for LTL: only the sets of atomic propositions that occur in the model, and not all 2^n.

use crate::budget::{Budget, Stop};
use crate::game::{Partition, StateId, StateSet, set_of};

/// The atoms that hold at one step.
pub type Letter = fixedbitset::FixedBitSet;

/// The letters that occur, and the number of that of each of `count` states. `atoms` says where each atom holds.
pub fn letters(atoms: &[StateSet], count: usize, budget: &Budget) -> Result<(Vec<Letter>, Vec<u32>), Stop> {
    let mut partition = Partition::whole(count);
    for atom in atoms {
        budget.check()?;
        partition.split_by(atom);
    }
    let letter = |&state: &StateId| set_of(atoms.len(), |atom| atoms[atom][state as usize]);
    Ok((partition.representatives.iter().map(letter).collect(), partition.block_of))
}
