//! A goal together with the game that it is posed on. That game is the model, or one derived from it, such as its
//! product with an automaton. A derived game remembers what its states and rows stand for, so results can be carried
//! back.

use std::hash::Hash;
use std::sync::Arc;

use crate::budget::{Budget, Stop};
use crate::game::{Derived, Game, PlayerId, RowId, StateId, StateSet, set_of};
use crate::solve::Goal;

/// The game that an objective is posed on.
#[derive(Clone)]
enum Carrier<'a> {
    Model(&'a Game),
    Derived {
        game: Arc<Game>,
        /// For each state, the state of the model that it stands for.
        origins: Arc<Vec<StateId>>,
        /// For each state and each row, the one that it stands for in the *parent*: the objective that this one was
        /// made from.
        parents: Arc<Vec<StateId>>,
        parent_rows: Arc<Vec<RowId>>,
    },
}

impl Carrier<'_> {
    fn derived(game: Game, origins: Vec<StateId>, parents: Vec<StateId>, parent_rows: Vec<RowId>) -> Self {
        let (origins, parents, parent_rows) = (origins.into(), parents.into(), parent_rows.into());
        Carrier::Derived { game: game.into(), origins, parents, parent_rows }
    }
}

/// What the states of a product keep track of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// The steps until the last step bound.
    StepsLeft,
    /// The reward so far, under a reward bound. It means nothing once the bound is passed.
    Spent,
    /// The state of an automaton, after it has read the current state of the model.
    Automaton,
}

#[derive(Clone)]
pub struct ObjectiveMemory {
    pub kind: MemoryKind,
    pub of_state: Vec<u32>,
}

/// Which of the choices that no list makes are made for the coalition. All others are made against it.
#[derive(Clone, Default, PartialEq)]
pub enum Allies {
    #[default]
    Nobody,
    /// Those of its unrestricted members, where the others' lists are searched for.
    Players(Vec<PlayerId>),
    /// All of them, even those in a gap. The limited opponents of `against` have this much help.
    Everybody,
}

#[derive(Clone)]
pub struct Objective<'a> {
    carrier: Carrier<'a>,
    pub goal: Goal,
    /// The state in which play starts, for each of the model's states that was asked about.
    pub roots: Vec<StateId>,
    /// The intermediate states, which only split a step in two, the sink of a discount, and a root that picks a case.
    /// They are no part of a history, so no strategy observes them.
    pub intermediate: StateSet,
    /// What the goal makes the states remember, if this is the very product that was built for it. Objectives that are
    /// made from this one leave it to their parent.
    pub memory: Option<ObjectiveMemory>,
    /// Whether the opponents pick every outcome of chance, and how each coin and fair pick falls. See [`Self::surely`].
    pub is_sure: bool,
    /// Every objective that is made from this one has the same.
    pub allies: Allies,
}

impl<'a> Objective<'a> {
    /// `goal` on the model itself.
    pub fn new(game: &'a Game, goal: Goal, roots: &[StateId]) -> Self {
        Objective {
            carrier: Carrier::Model(game),
            goal,
            roots: roots.to_vec(),
            intermediate: StateSet::new(),
            memory: None,
            is_sure: false,
            allies: Allies::Nobody,
        }
    }

    /// Another goal on the same game.
    pub fn with_goal(&self, goal: Goal) -> Self {
        Objective {
            carrier: self.carrier.clone(),
            goal,
            roots: self.roots.clone(),
            intermediate: self.intermediate.clone(),
            memory: None,
            is_sure: self.is_sure,
            allies: self.allies.clone(),
        }
    }

    /// A copy that shares its game, unless that is the model.
    pub fn derived(&self) -> Option<Objective<'static>> {
        let Carrier::Derived { game, origins, parents, parent_rows } = self.carrier.clone() else { return None };
        let Objective { goal, roots, intermediate, memory, is_sure, allies, .. } = self.clone();
        let carrier = Carrier::Derived { game, origins, parents, parent_rows };
        Some(Objective { carrier, goal, roots, intermediate, memory, is_sure, allies })
    }

    pub fn game(&self) -> &Game {
        match &self.carrier {
            Carrier::Model(game) => game,
            Carrier::Derived { game, .. } => game,
        }
    }

    /// The model's state that `state` stands for.
    #[inline]
    pub fn origin(&self, state: StateId) -> StateId {
        match &self.carrier {
            Carrier::Model(_) => state,
            Carrier::Derived { origins, .. } => origins[state as usize],
        }
    }

    /// The state that `state` stands for in the objective that this one was made from.
    pub fn parent(&self, state: StateId) -> StateId {
        match &self.carrier {
            Carrier::Model(_) => state,
            Carrier::Derived { parents, .. } => parents[state as usize],
        }
    }

    /// The row that `row` stands for in the parent. A row that mixes several stands for the first of them.
    pub fn parent_row(&self, row: RowId) -> RowId {
        match &self.carrier {
            Carrier::Model(_) => row,
            Carrier::Derived { parent_rows, .. } => parent_rows[row as usize],
        }
    }

    /// Translates `goal`, which is posed on the game of the parent, to this objective's game.
    pub fn lift(&self, goal: &Goal) -> Goal {
        match &self.carrier {
            Carrier::Model(_) => goal.clone(),
            Carrier::Derived { parents, parent_rows, .. } => goal.lifted(parents, parent_rows),
        }
    }

    /// The same goal on `game`, whose states and rows stand for the `parents` and `parent_rows` of this objective's
    /// game.
    pub fn carried_to(&self, game: Game, parents: Vec<StateId>, parent_rows: Vec<RowId>) -> Objective<'static> {
        let origins = parents.iter().map(|&state| self.origin(state)).collect();
        Objective {
            goal: self.goal.lifted(&parents, &parent_rows),
            roots: game.initial().to_vec(),
            intermediate: set_of(parents.len(), |state| self.intermediate.contains(parents[state] as usize)),
            memory: None,
            is_sure: self.is_sure,
            allies: self.allies.clone(),
            carrier: Carrier::derived(game, origins, parents, parent_rows),
        }
    }

    /// `goal` on `game`, which is put together from the games of this objective and of others like it. Its states stand
    /// for `origins`, and it is its own parent.
    pub fn rebuilt(&self, game: Game, goal: Goal, origins: Vec<StateId>, intermediate: StateSet) -> Objective<'static> {
        let (parents, parent_rows) = (game.states().collect(), (0..game.matrix().row_count() as RowId).collect());
        let roots = game.initial().to_vec();
        let carrier = Carrier::derived(game, origins, parents, parent_rows);
        Objective {
            carrier,
            goal,
            roots,
            intermediate,
            memory: None,
            is_sure: self.is_sure,
            allies: self.allies.clone(),
        }
    }

    /// Replaces the parent of this objective, which is `middle`, by the parent of `middle`.
    pub fn skipping(mut self, middle: &Objective) -> Self {
        if let Carrier::Derived { parents, parent_rows, .. } = &mut self.carrier {
            Arc::make_mut(parents).iter_mut().for_each(|state| *state = middle.parent(*state));
            Arc::make_mut(parent_rows).iter_mut().for_each(|row| *row = middle.parent_row(*row));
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
