//! The product of a game with a deterministic memory, such as an automaton, a step counter or a Mealy machine.

use std::hash::Hash;

use super::{Game, Numbering, RowId, Rows, StateId};
use crate::budget::{Budget, Stop};
use crate::number::NumberId;

/// A game whose states are those of another, each with some memory. Its initial states stand for the roots, in order.
pub struct Derived<M> {
    pub game: Game,
    /// For each state, the state of the original game and the memory.
    pub states: Vec<(StateId, M)>,
    /// For each row, the row of the original game that it copies.
    pub source_rows: Vec<RowId>,
}

impl<M: Hash + Eq + Clone> Derived<M> {
    /// The part of `game` × memory that play reaches from `roots` through the rows that pass `keep(state, memory,
    /// row)`. `step(memory, row, successor)` is the next memory. A state that keeps no row gets a self-loop.
    pub fn product(
        game: &Game,
        roots: impl IntoIterator<Item = (StateId, M)>,
        mut keep: impl FnMut(StateId, &M, RowId) -> bool,
        mut step: impl FnMut(&M, RowId, StateId) -> Result<M, Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut states = Numbering::new();
        let initial = roots.into_iter().map(|root| states.insert(root, budget)).collect::<Result<_, _>>()?;
        let mut rows = Rows::new(game.matrix().numbers().clone());
        let (mut first_row, mut source_rows) = (vec![0], Vec::new());
        while let Some((state, memory)) = states.get(first_row.len() - 1).cloned() {
            budget.tick(first_row.len())?;
            budget.hold(rows.bytes() + 60 * states.len(), "the game with its memory and automaton")?;
            for row in game.rows(state).filter(|&row| keep(state, &memory, row)) {
                for (successor, probability) in game.matrix().row(row) {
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
        let moves = game.moves_of_rows(&source_rows);
        let game = Game::new(initial, first_row, rows.into_matrix(states.len()), moves);
        Ok(Derived { game, states: states.into_states(), source_rows })
    }
}
