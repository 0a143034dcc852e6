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

/// Numbers the states of a product. Most states of the game come with one memory, so the first needs no hashing.
pub struct ProductStates<M> {
    pub all: Vec<(StateId, M)>,
    /// For each state of the game, one more than the number of the first that stands for it, or 0.
    first: Vec<StateId>,
    /// The other states, and the number of each.
    others: Numbering<(StateId, M)>,
    numbers: Vec<StateId>,
}

impl<M: Hash + Eq + Clone> ProductStates<M> {
    /// For a game with so many `states`.
    pub fn new(states: usize) -> Self {
        ProductStates { all: Vec::new(), first: vec![0; states], others: Numbering::new(), numbers: Vec::new() }
    }

    #[inline]
    pub fn insert(&mut self, state: (StateId, M), budget: &Budget) -> Result<StateId, Stop> {
        let (first, next) = (&mut self.first[state.0 as usize], self.all.len() as StateId);
        match first.checked_sub(1) {
            None => *first = next + 1,
            Some(first) if self.all[first as usize].1 == state.1 => return Ok(first),
            Some(_) => match self.numbers.get(self.others.insert(state.clone(), budget)? as usize) {
                Some(&number) => return Ok(number),
                None => self.numbers.push(next),
            },
        }
        self.all.push(state);
        Ok(next)
    }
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
        let mut states = ProductStates::new(game.state_count());
        let initial = roots.into_iter().map(|root| states.insert(root, budget)).collect::<Result<_, _>>()?;
        let mut rows = Rows::new(game.matrix().numbers().clone());
        let (mut first_row, mut source_rows) = (vec![0], Vec::new());
        while let Some((state, memory)) = states.all.get(first_row.len() - 1).cloned() {
            budget.tick(first_row.len())?;
            budget.hold(rows.bytes() + 60 * states.all.len(), "the game with its memory and automaton")?;
            for row in game.rows(state).filter(|&row| keep(state, &memory, row)) {
                let next = |successor| states.insert((successor, step(&memory, row, successor)?), budget);
                rows.add_row((game.matrix(), row), next, |_, own| own)?;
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
        let game = Game::new(initial, first_row, rows.into_matrix(states.all.len()), moves);
        Ok(Derived { game, states: states.all, source_rows })
    }
}
