//! The explicit game. Every model type is a concurrent stochastic game: in a turn-based game, an MDP or a chain, fewer
//! players choose. A *row* is one choice of a state: a joint move, with its distribution over successors.

use std::ops::Range;

use super::{JointMove, Matrix, Moves, PlayerId, PlayerRow, RowId, StateId};

/// In each state the joint moves are the full product of the players' moves. Several rows share a joint move only where
/// one player alone moves, and has two commands with one label, or with none.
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
    /// The joint moves, in any order. One may occur more than once.
    pub table: Vec<JointMove>,
}

impl Game {
    pub fn new(initial: Vec<StateId>, first_row: Vec<RowId>, matrix: Matrix, moves: JointMoves) -> Self {
        debug_assert_eq!((first_row.len() - 1, moves.of_row.len()), (matrix.state_count(), matrix.row_count()));
        Game { initial, first_row, matrix, moves }
    }

    /// An MDP whose choices belong to no player.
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

    /// The first row of each state, and then the number of rows.
    pub fn first_rows(&self) -> &[RowId] {
        &self.first_row
    }

    /// The state that `row` belongs to, found by binary search.
    pub fn state_of(&self, row: RowId) -> StateId {
        self.first_row.partition_point(|&first| first <= row) as StateId - 1
    }

    /// The place of the joint move of `row` in the [`JointMoves::table`] that the game was made with.
    #[inline]
    pub fn joint_move_index(&self, row: RowId) -> usize {
        self.moves.of_row[row as usize] as usize
    }

    /// The joint moves of another game, each of whose rows copies one of `rows`.
    pub(super) fn moves_of_rows(&self, rows: &[RowId]) -> JointMoves {
        let of_row = rows.iter().map(|&row| self.moves.of_row[row as usize]).collect();
        JointMoves { players: self.moves.players, of_row, table: self.moves.table.clone() }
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
