//! A path or reward goal as something that `solve` can take: a game, which may be a product, and a [`Goal`] on it.

mod path;
mod response;
mod sides;

use std::hash::Hash;
use std::sync::Arc;

pub use path::states_where;
pub use sides::{Order, Role};

use crate::budget::{Budget, Stop};
use crate::game::{Derived, Game, RowId, StateId, StateSet, set_of};
use crate::solve::Goal;

#[derive(Clone)]
enum Board<'a> {
    Model(&'a Game),
    Derived {
        game: Arc<Game>,
        /// By state, the model's state.
        origins: Vec<StateId>,
        /// The states and rows of the objective that this one was made from.
        parents: Vec<StateId>,
        parent_rows: Vec<RowId>,
    },
}

#[derive(Clone)]
pub struct Objective<'a> {
    board: Board<'a>,
    pub goal: Goal,
    /// Where play starts, for each of the model's states that was asked about.
    pub roots: Vec<StateId>,
    /// The states that only split a step in two, and so are no part of a history.
    pub unseen: StateSet,
}

impl<'a> Objective<'a> {
    pub fn new(game: &'a Game, goal: Goal, roots: &[StateId]) -> Self {
        Objective { board: Board::Model(game), goal, roots: roots.to_vec(), unseen: StateSet::new() }
    }

    /// Another goal on the same game.
    pub fn with_goal(&self, goal: Goal) -> Self {
        Objective { board: self.board.clone(), goal, roots: self.roots.clone(), unseen: self.unseen.clone() }
    }

    pub fn game(&self) -> &Game {
        match &self.board {
            Board::Model(game) => game,
            Board::Derived { game, .. } => game,
        }
    }

    /// The model's state that `state` stands for.
    #[inline]
    pub fn origin(&self, state: StateId) -> StateId {
        match &self.board {
            Board::Model(_) => state,
            Board::Derived { origins, .. } => origins[state as usize],
        }
    }

    /// The state that `state` stands for in the objective that this one was made from.
    pub fn parent(&self, state: StateId) -> StateId {
        match &self.board {
            Board::Model(_) => state,
            Board::Derived { parents, .. } => parents[state as usize],
        }
    }

    /// As [`Self::parent`]. A row that mixes several stands for the first.
    pub fn parent_row(&self, row: RowId) -> RowId {
        match &self.board {
            Board::Model(_) => row,
            Board::Derived { parent_rows, .. } => parent_rows[row as usize],
        }
    }

    /// `goal`, which is one on the game that this objective was made from, as a goal on its own game.
    pub fn lift(&self, goal: &Goal) -> Goal {
        match &self.board {
            Board::Model(_) => goal.clone(),
            Board::Derived { parents, parent_rows, .. } => goal.lifted(parents, parent_rows),
        }
    }

    /// The same goal on `game`, each of whose states and rows stands for one of this objective's.
    pub fn carried_to(&self, game: Game, parents: Vec<StateId>, parent_rows: Vec<RowId>) -> Objective<'static> {
        let origins = parents.iter().map(|&state| self.origin(state)).collect();
        Objective {
            goal: self.goal.lifted(&parents, &parent_rows),
            roots: game.initial().to_vec(),
            unseen: set_of(parents.len(), |state| self.unseen.contains(parents[state] as usize)),
            board: Board::Derived { game: Arc::new(game), origins, parents, parent_rows },
        }
    }

    /// Makes this objective, which was made from `middle`, look as if made from what `middle` was made from.
    pub fn skipping(mut self, middle: &Objective) -> Self {
        if let Board::Derived { parents, parent_rows, .. } = &mut self.board {
            parents.iter_mut().for_each(|state| *state = middle.parent(*state));
            parent_rows.iter_mut().for_each(|row| *row = middle.parent_row(*row));
        }
        self
    }

    /// The same goal on a product (see [`Derived::product`]), and the memory of each of its states.
    pub fn product<M: Hash + Eq + Clone>(
        &self,
        roots: impl IntoIterator<Item = (StateId, M)>,
        mut keep: impl FnMut(StateId, &M, RowId) -> bool,
        step: impl FnMut(&M, RowId, StateId) -> Result<M, Stop>,
        budget: &Budget,
    ) -> Result<(Objective<'static>, Vec<M>), Stop> {
        let going_on = |state, memory: &M, row| !self.goal.ends_at(state) && keep(state, memory, row);
        let Derived { game, states, source_rows } = Derived::product(self.game(), roots, going_on, step, budget)?;
        let (parents, memories) = states.into_iter().unzip();
        Ok((self.carried_to(game, parents, source_rows), memories))
    }
}
