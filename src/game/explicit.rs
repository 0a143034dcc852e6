//! The explicit game. Every model type is a concurrent stochastic game: in a turn-based game, an MDP or a chain, fewer
//! players choose. A *row* is one choice of a state: a joint move, with its distribution over successors.

use std::ops::Range;

use smallvec::SmallVec;

use super::{
    ActionId, JointMove, JointMoves, Matrix, Mode, Move, Moves, MovesWithModes, PlayerId, PlayerRow, RowId, RowMoves,
    Rows, StateId,
};
use crate::budget::{Budget, Stop};
use crate::number::{NarrowSlice, NumberId, Numbers};

/// In each state the joint moves are the full product of the players' moves. Several rows share a joint move only where
/// one player alone moves, and has two commands with one label, or with none; or where they are the outcomes of one
/// of the [choices](Self::choices).
pub struct Game {
    initial: Vec<StateId>,
    /// The rows of state `s` are `first_row[s]..first_row[s + 1]`; there is at least one.
    first_row: Vec<RowId>,
    matrix: Matrix,
    moves: JointMoves,
}

impl Game {
    pub fn new(initial: Vec<StateId>, first_row: Vec<RowId>, matrix: Matrix, moves: JointMoves) -> Self {
        debug_assert_eq!((first_row.len() - 1, moves.of_row.len()), (matrix.state_count(), matrix.row_count()));
        Game { initial, first_row, matrix, moves }
    }

    /// An MDP whose choices belong to no player.
    pub fn without_players(initial: Vec<StateId>, first_row: Vec<RowId>, matrix: Matrix) -> Self {
        let table = [JointMove::default()].into_iter().collect();
        let moves = JointMoves { players: 0, of_row: (0..matrix.row_count()).map(|_| 0).collect(), table };
        Game::new(initial, first_row, matrix, moves)
    }

    /// A copy that starts in `initial`, and in which each player's actions have new numbers, and are taken by its
    /// `mover`. Two players may get the same numbers, and the same mover if they never move at once.
    pub fn renamed(
        &self,
        initial: Vec<StateId>,
        mover: impl Fn(PlayerId) -> PlayerId,
        rename: impl Fn(PlayerId, ActionId) -> Option<ActionId>,
    ) -> Self {
        let JointMoves { players, of_row, table } = &self.moves;
        let moves = JointMoves { players: *players, of_row: of_row.clone(), table: table.renamed(mover, rename) };
        Game::new(initial, self.first_row.clone(), self.matrix.clone(), moves)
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

    /// The place of the joint move of `row` among those that the game's table was made with.
    #[inline]
    pub fn joint_move_index(&self, row: RowId) -> usize {
        self.moves.table.tag(self.tag(row)).joint_move as usize
    }

    /// A number that stands for the joint move and the commands of `row`.
    #[inline]
    pub fn tag(&self, row: RowId) -> u32 {
        self.moves.of_row[row as usize]
    }

    /// The tag of each row of `state`.
    #[inline]
    pub fn tags(&self, state: StateId) -> NarrowSlice<'_, u32> {
        let Range { start, end } = self.rows(state);
        self.moves.of_row.slice(start as usize..end as usize)
    }

    /// The rows of `state` in runs of one [tag](Self::tags). In a model each run is one row. Where rows were
    /// [split](Self::with_a_row_for_each_outcome), it has the outcomes of one choice.
    pub fn choices(&self, state: StateId) -> impl Iterator<Item = Range<RowId>> {
        let mut rows = self.rows(state);
        std::iter::from_fn(move || {
            let start = rows.next()?;
            rows.start = rows.clone().find(|&row| self.tag(row) != self.tag(start)).unwrap_or(rows.end);
            Some(start..rows.start)
        })
    }

    /// A copy that starts in `roots`, and in which each row is split into one for each successor, with the same moves.
    /// States keep their numbers. The second result is the row that each new one is part of.
    pub fn with_a_row_for_each_outcome(&self, roots: &[StateId], budget: &Budget) -> Result<(Game, Vec<RowId>), Stop> {
        budget.hold(24 * self.matrix.transition_count(), "the game in which the opponents pick each outcome")?;
        let (mut rows, mut first_row, mut sources) = (Rows::new(Numbers::default()), vec![0], Vec::new());
        for state in self.states() {
            budget.tick(state as usize)?;
            for row in self.rows(state) {
                for &successor in self.matrix.successors(row) {
                    rows.add(successor, NumberId::ONE);
                    rows.close();
                    sources.push(row);
                }
            }
            first_row.push(rows.count());
        }
        let moves = self.moves_of_rows(&sources);
        Ok((Game::new(roots.to_vec(), first_row, rows.into_matrix(self.state_count()), moves), sources))
    }

    /// An empty list of joint moves, for a game that copies rows of this one and lets them set modes.
    pub fn moves_with_modes(&self) -> MovesWithModes<'_> {
        MovesWithModes::new(&self.moves)
    }

    /// The joint moves of another game, each of whose rows copies one of `rows`.
    pub fn moves_of_rows(&self, rows: &[RowId]) -> JointMoves {
        let of_row = rows.iter().map(|&row| self.tag(row)).collect();
        JointMoves { players: self.moves.players, of_row, table: self.moves.table.clone() }
    }

    #[inline]
    pub fn moves(&self, row: RowId) -> &Moves {
        self.moves.table.joint_move(self.moves.table.tag(self.tag(row)))
    }

    /// The command actions that `row` takes, in ascending order.
    #[inline]
    pub fn commands(&self, row: RowId) -> &[ActionId] {
        &self.moves.table.tag(self.tag(row)).commands
    }

    #[inline]
    pub fn row_moves(&self, row: RowId) -> RowMoves<'_> {
        let tag = self.moves.table.tag(self.tag(row));
        RowMoves { moves: self.moves.table.joint_move(tag), commands: &tag.commands, modes: &tag.modes }
    }

    /// The mode of `player` in `state`. It is 0 unless the states hold modes.
    #[inline]
    pub fn mode(&self, player: PlayerId, state: StateId) -> Mode {
        self.player_row(player, self.rows(state).start).mode.from
    }

    #[inline]
    pub fn player_row(&self, player: PlayerId, row: RowId) -> PlayerRow<'_> {
        self.row_moves(row).of(player)
    }

    /// Whether two players may move in one step.
    pub fn is_concurrent(&self) -> bool {
        self.moves.table.is_concurrent()
    }

    /// Whether `player` moves in `state`, and nobody else does.
    #[inline]
    pub fn moves_alone(&self, player: PlayerId, state: StateId) -> bool {
        self.moves(self.rows(state).start)
            .iter_enumerated()
            .all(|(other, &own)| (own != Move::Idle) == (other == player))
    }

    /// The number of choices that `player` has in `state`: its rows if it moves alone, and otherwise its actions. It
    /// has none where it is idle.
    ///
    /// Its fair pick gives each of them the probability 1/n. So whatever the other players do, it takes each of the n
    /// rows that are left with that probability.
    pub fn choice_count(&self, player: PlayerId, state: StateId) -> usize {
        if self.moves_alone(player, state) {
            return self.rows(state).len();
        }
        let own = self.rows(state).map(|row| self.moves(row)[player]);
        let mut own: SmallVec<[Move; 16]> = own.filter(|&own| own != Move::Idle).collect();
        own.sort_unstable();
        own.dedup();
        own.len()
    }
}
