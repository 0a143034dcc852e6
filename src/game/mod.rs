//! The explicit sparse game: data only. A turn-based game, an MDP and a chain are concurrent games in which fewer
//! players choose.

mod derive;
mod graph;
mod matrix;
mod numbering;
mod partition;

use std::ops::Range;

pub use derive::{Derived, Rows};
pub use graph::Graph;
pub use matrix::Matrix;
pub use numbering::{Numbering, StateIndex, memory_is_full, scramble};
pub use partition::Partition;

use crate::number::{NumberId, Numbers, Rational};

pub type StateId = u32;
pub type RowId = u32;
pub type ActionId = u32;
pub type PlayerId = usize;
pub type StateSet = fixedbitset::FixedBitSet;

/// What one player does in a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Move {
    /// It has no say here.
    Idle,
    /// It takes a command without a label.
    Unnamed,
    Named(ActionId),
}

/// One move for each player.
pub type JointMove = Box<[Move]>;

/// In each state the joint moves are a full product of the players' moves. Several choices share a joint move only
/// where one player alone has a say (two commands with one name, or with none).
pub struct Game {
    pub players: usize,
    pub initial: Vec<StateId>,
    /// The choices of state `s` are the rows `first_row[s]..first_row[s + 1]`; there is at least one.
    pub first_row: Vec<RowId>,
    pub matrix: Matrix,
    /// For each row, an index into `joint_moves`. An entry may occur there more than once, in any order.
    pub joint_move_of_row: Vec<u32>,
    pub joint_moves: Vec<JointMove>,
}

impl Game {
    pub fn state_count(&self) -> usize {
        self.first_row.len() - 1
    }

    pub fn states(&self) -> Range<StateId> {
        0..self.state_count() as StateId
    }

    #[inline]
    pub fn rows(&self, state: StateId) -> Range<RowId> {
        self.first_row[state as usize]..self.first_row[state as usize + 1]
    }

    #[inline]
    pub fn moves(&self, row: RowId) -> &[Move] {
        &self.joint_moves[self.joint_move_of_row[row as usize] as usize]
    }
}

/// A number for each row, or for each state.
#[derive(Clone, Default)]
pub struct Rewards {
    pub values: Vec<NumberId>,
    pub numbers: Numbers,
}

impl Rewards {
    pub fn exact(&self, index: u32) -> &Rational {
        self.numbers.exact(self.values[index as usize])
    }

    pub fn any_negative(&self) -> bool {
        let negative: Vec<bool> = self.numbers.ids().map(|id| *self.numbers.exact(id) < Rational::ZERO).collect();
        negative.contains(&true) && self.values.iter().any(|id| negative[id.0 as usize])
    }

    /// 1 for the members of `set`, else 0.
    pub fn indicator(set: &StateSet) -> Self {
        let values = (0..set.len()).map(|index| if set[index] { NumberId::ONE } else { NumberId::ZERO }).collect();
        Rewards { values, numbers: Numbers::default() }
    }

    /// The numbers at `indices`, in that order.
    pub fn select(&self, indices: impl Iterator<Item = u32>) -> Self {
        Rewards { values: indices.map(|index| self.values[index as usize]).collect(), numbers: self.numbers.clone() }
    }
}

/// The set of those `0..count` that pass `test`.
pub fn set_of(count: usize, test: impl Fn(usize) -> bool) -> StateSet {
    let mut set = StateSet::with_capacity(count);
    set.extend((0..count).filter(|&index| test(index)));
    set
}

/// The set of `states`, among `count`.
pub fn set_with(count: usize, states: impl IntoIterator<Item = StateId>) -> StateSet {
    let mut set = StateSet::with_capacity(count);
    set.extend(states.into_iter().map(|state| state as usize));
    set
}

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
