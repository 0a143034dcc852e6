//! A memoryless strategy profile of a [`GeneralSumGame`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::GeneralSumGame;
use super::rounding::{in_fractions, may_be_rounded};
use super::stage::Lottery;
use crate::game::{RowId, StateId};
use crate::number::Rational;

/// A distribution over the cells of each state. Each coalition learns only its own action in the cell that is drawn.
pub struct Profile {
    /// The cell of each state that has just one.
    certain: Vec<u32>,
    mixed: FxHashMap<StateId, Vec<(usize, Rational)>>,
    /// The states in which a probability may be a rounded one.
    rounded: FxHashSet<StateId>,
}

impl Profile {
    /// Takes the first cell everywhere.
    pub(super) fn new(states: usize) -> Self {
        Profile { certain: vec![0; states], mixed: FxHashMap::default(), rounded: FxHashSet::default() }
    }

    pub(super) fn set_cell(&mut self, state: StateId, cell: usize) {
        self.certain[state as usize] = cell as u32;
        self.mixed.remove(&state);
        self.rounded.remove(&state);
    }

    pub(super) fn set(&mut self, state: StateId, lottery: &Lottery<f64>) {
        let cells = lottery.cells();
        self.set_cell(state, cells[0].0);
        if cells.len() > 1 {
            let fractions = in_fractions(lottery);
            self.rounded.extend(may_be_rounded(&fractions).then_some(state));
            self.mixed.insert(state, fractions.cells().into_vec());
        }
    }

    /// Whether a play from `root` can come to a probability that may be a rounded one.
    pub fn is_rounded(&self, game: &GeneralSumGame, root: StateId) -> bool {
        let (mut seen, mut waiting) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(state) = waiting.pop().filter(|_| !self.rounded.is_empty()) {
            if self.rounded.contains(&state) {
                return true;
            }
            let successors = self.rows(game, state).flat_map(|(row, _)| game.game.matrix().successors(row));
            waiting.extend(successors.copied().filter(|&to| seen.insert(to)));
        }
        false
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
