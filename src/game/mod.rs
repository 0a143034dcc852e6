//! The explicit sparse game: data only. A turn-based game, an MDP and a chain are concurrent games in which fewer
//! players choose.

mod derive;
mod graph;
mod matrix;
mod moves;
mod numbering;
mod partition;
mod predecessors;

use std::ops::Range;

pub use derive::{Derived, Rows};
pub use graph::Graph;
pub use matrix::Matrix;
pub use moves::{ActionDistribution, ActionId, Coin, JointMove, Move, Moves, PlayerId, PlayerRow};
pub use numbering::{Numbering, StateIndex, memory_is_full, scramble};
pub use partition::Partition;
pub use predecessors::Predecessors;

use crate::number::{NumberId, Numbers, Rational};

pub type StateId = u32;
pub type RowId = u32;
pub type StateSet = fixedbitset::FixedBitSet;

/// In each state the joint moves are a full product of the players' moves. Several rows share a joint move only
/// where one player alone has a say (two commands with one name, or with none).
pub struct Game {
    initial: Vec<StateId>,
    /// The rows of state `s` are `first_row[s]..first_row[s + 1]`; there is at least one.
    first_row: Vec<RowId>,
    matrix: Matrix,
    moves: JointMoves,
}

/// The joint move of each row. Few are distinct, so a row holds an index into a table of them.
pub struct JointMoves {
    pub players: usize,
    /// For each row, an index into `table`.
    pub of_row: Vec<u32>,
    /// An entry may occur more than once, in any order.
    pub table: Vec<JointMove>,
}

impl Game {
    pub fn new(initial: Vec<StateId>, first_row: Vec<RowId>, matrix: Matrix, moves: JointMoves) -> Self {
        debug_assert_eq!((first_row.len() - 1, moves.of_row.len()), (matrix.state_count(), matrix.row_count()));
        Game { initial, first_row, matrix, moves }
    }

    /// A decision process whose rows belong to no player.
    pub fn without_players(initial: Vec<StateId>, first_row: Vec<RowId>, matrix: Matrix) -> Self {
        let moves = JointMoves { players: 0, of_row: vec![0; matrix.row_count()], table: vec![JointMove::default()] };
        Game::new(initial, first_row, matrix, moves)
    }

    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    /// Puts the initial states that pass `test` before the others, and counts them.
    pub fn bring_forward(&mut self, test: impl Fn(StateId) -> bool) -> usize {
        self.initial.sort_by_cached_key(|&state| !test(state));
        self.initial.partition_point(|&state| test(state))
    }

    #[inline]
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    pub fn player_count(&self) -> usize {
        self.moves.players
    }

    pub fn players(&self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        (0..self.moves.players).map(PlayerId::new)
    }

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

    /// The state that has `row`, by binary search.
    pub fn state_of(&self, row: RowId) -> StateId {
        self.first_row.partition_point(|&first| first <= row) as StateId - 1
    }

    /// The place of the joint move of `row` in the [`JointMoves::table`] that the game was made with.
    #[inline]
    pub fn joint_move_index(&self, row: RowId) -> usize {
        self.moves.of_row[row as usize] as usize
    }

    #[inline]
    pub fn moves(&self, row: RowId) -> &Moves {
        &self.moves.table[self.joint_move_index(row)]
    }

    #[inline]
    pub fn player_row(&self, player: PlayerId, row: RowId) -> PlayerRow {
        PlayerRow::new(self.moves(row), player)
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
