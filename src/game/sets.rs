//! The numbers of states and rows, and bit sets of them.

pub type StateId = u32;
pub type RowId = u32;
/// A bit set of states. Sets of rows and of other numbers have this type too.
pub type StateSet = fixedbitset::FixedBitSet;

/// The set of the numbers in `0..count` that pass `test`.
pub fn set_of(count: usize, test: impl Fn(usize) -> bool) -> StateSet {
    let mut set = StateSet::with_capacity(count);
    set.extend((0..count).filter(|&index| test(index)));
    set
}

/// The set of `states`, with room for the numbers in `0..count`.
pub fn set_with(count: usize, states: impl IntoIterator<Item = StateId>) -> StateSet {
    let mut set = StateSet::with_capacity(count);
    set.extend(states.into_iter().map(|state| state as usize));
    set
}

/// The set of all numbers in `0..count`.
pub fn everything(count: usize) -> StateSet {
    let mut set = StateSet::with_capacity(count);
    set.insert_range(..);
    set
}

pub fn members(set: &StateSet) -> impl Iterator<Item = StateId> {
    set.ones().map(|state| state as StateId)
}

pub fn complement(set: &StateSet) -> StateSet {
    let mut others = set.clone();
    others.toggle_range(..);
    others
}
