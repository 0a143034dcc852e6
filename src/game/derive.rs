//! Games made from games: products with memory or automata, and games in which coins are already thrown.

use std::hash::Hash;

use super::{Game, JointMoves, Matrix, Numbering, RowId, StateId};
use crate::budget::{Budget, Stop};
use crate::number::{NumberId, Numbers};

/// Rows of a matrix, written one after the other.
pub struct Rows {
    starts: Vec<u32>,
    successors: Vec<StateId>,
    probabilities: Vec<NumberId>,
    pending: Vec<(StateId, NumberId)>,
    pub numbers: Numbers,
}

impl Rows {
    pub fn new(numbers: Numbers) -> Self {
        Rows { starts: vec![0], successors: Vec::new(), probabilities: Vec::new(), pending: Vec::new(), numbers }
    }

    /// Starts with all rows of `matrix`, under the same numbers.
    pub fn copy_of(matrix: &Matrix, budget: &Budget) -> Result<Self, Stop> {
        let mut rows = Rows::new(matrix.numbers.clone());
        for row in 0..matrix.row_count() as RowId {
            budget.tick(row as usize)?;
            matrix.row(row).for_each(|(successor, probability)| rows.add(successor, probability));
            rows.close();
        }
        Ok(rows)
    }

    pub fn count(&self) -> RowId {
        self.starts.len() as RowId - 1
    }

    /// With the room that a growing vector keeps.
    pub fn bytes(&self) -> usize {
        15 * self.successors.len()
    }

    pub fn add(&mut self, successor: StateId, probability: NumberId) {
        self.pending.push((successor, probability));
    }

    /// Ends the row, summing what was added for one successor.
    pub fn close(&mut self) -> RowId {
        self.pending.sort_unstable_by_key(|&(successor, _)| successor);
        for run in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let terms = run.iter().map(|&(_, probability)| probability);
            let sum = terms.reduce(|a, b| self.numbers.intern(self.numbers.exact(a) + self.numbers.exact(b)));
            self.successors.push(run[0].0);
            self.probabilities.extend(sum);
        }
        self.pending.clear();
        self.starts.push(self.successors.len() as u32);
        self.count() - 1
    }

    pub fn into_matrix(self, states: usize) -> Matrix {
        Matrix::new(states, self.starts, self.successors, self.probabilities, self.numbers)
    }
}

/// A game whose states are those of another, each with some memory. Its initial states stand for the roots, in order.
pub struct Derived<M> {
    pub game: Game,
    pub states: Vec<(StateId, M)>,
    /// The row that each row copies.
    pub source_rows: Vec<RowId>,
}

impl<M: Hash + Eq + Clone> Derived<M> {
    /// The part of `game` × memory that play reaches from `roots` through the rows that pass `keep`.
    /// `step` is the memory after a row has led to a successor. A state that keeps no row loops for ever.
    pub fn product(
        game: &Game,
        roots: impl IntoIterator<Item = (StateId, M)>,
        mut keep: impl FnMut(StateId, &M, RowId) -> bool,
        mut step: impl FnMut(&M, RowId, StateId) -> Result<M, Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut states = Numbering::new();
        let initial = roots.into_iter().map(|root| states.insert(root, budget)).collect::<Result<_, _>>()?;
        let mut rows = Rows::new(game.matrix.numbers.clone());
        let (mut first_row, mut source_rows) = (vec![0], Vec::new());
        while let Some((state, memory)) = states.get(first_row.len() - 1).cloned() {
            budget.tick(first_row.len())?;
            budget.hold(rows.bytes() + 60 * states.len(), "the game with its memory and automaton")?;
            for row in game.rows(state).filter(|&row| keep(state, &memory, row)) {
                for (successor, probability) in game.matrix.row(row) {
                    rows.add(states.insert((successor, step(&memory, row, successor)?), budget)?, probability);
                }
                rows.close();
                source_rows.push(row);
            }
            if first_row.last() == Some(&rows.count()) {
                rows.add(first_row.len() as StateId - 1, NumberId::ONE);
                rows.close();
                source_rows.push(game.rows(state).start);
            }
            first_row.push(rows.count());
        }
        let of_row = source_rows.iter().map(|&row| game.moves.of_row[row as usize]).collect();
        let moves = JointMoves { players: game.moves.players, of_row, table: game.moves.table.clone() };
        let game = Game::new(initial, first_row, rows.into_matrix(states.len()), moves);
        Ok(Derived { game, states: states.into_states(), source_rows })
    }
}
