//! A memoryless strategy profile of a [`GeneralSumGame`].

use rustc_hash::FxHashMap;

use super::GeneralSumGame;
use super::stage::Lottery;
use crate::game::{RowId, StateId};
use crate::number::Rational;

/// A distribution over the cells of each state. Each coalition learns only its own action in the cell that is drawn.
pub struct Profile {
    /// The cell of each state that has just one.
    certain: Vec<u32>,
    mixed: FxHashMap<StateId, Vec<(usize, Rational)>>,
}

impl Profile {
    /// Takes the first cell everywhere.
    pub(super) fn new(states: usize) -> Self {
        Profile { certain: vec![0; states], mixed: FxHashMap::default() }
    }

    pub(super) fn set_cell(&mut self, state: StateId, cell: usize) {
        self.certain[state as usize] = cell as u32;
        self.mixed.remove(&state);
    }

    pub(super) fn set(&mut self, state: StateId, lottery: &Lottery<Rational>) {
        match lottery.cells().into_vec() {
            cells if cells.len() == 1 => self.set_cell(state, cells[0].0),
            cells => drop(self.mixed.insert(state, cells)),
        }
    }

    /// The cells that may be drawn in `state`, with their probabilities.
    pub(super) fn cells(&self, state: StateId) -> impl Iterator<Item = (usize, &Rational)> + Clone {
        static ONE: Rational = Rational::ONE;
        let mixed = self.mixed.get(&state);
        let certain = mixed.is_none().then(|| (self.certain[state as usize] as usize, &ONE));
        certain.into_iter().chain(mixed.into_iter().flatten().map(|(cell, probability)| (*cell, probability)))
    }

    /// The rows that may be taken in `state`, with their probabilities.
    pub fn rows(&self, game: &GeneralSumGame, state: StateId) -> impl Iterator<Item = (RowId, &Rational)> + Clone {
        self.cells(state).map(move |(cell, probability)| (game.row(state, cell), probability))
    }
}
