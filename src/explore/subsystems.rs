//! The state spaces of a model: one for the whole and, for a compositional game, one for each subsystem by itself.

use super::{Counts, Failure, StateSpace, explore};
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::game::{Move, PlayerId, StateId};
use crate::program::Model;

pub struct Spaces {
    /// Each subsystem as a model of its own, with its state space.
    pub parts: Vec<(Model, StateSpace)>,
    /// The whole model with its state space. For several subsystems it is their product, or `None` if that was not
    /// asked for.
    pub whole: Option<(Model, StateSpace)>,
}

/// Whether a subsystem starts in states of player 2, and only unlabelled commands lead to states of player 1.
fn is_in_normal_form(space: &StateSpace) -> bool {
    let game = &space.game;
    let is_active = |&state: &StateId| game.moves(game.rows(state).start)[PlayerId::new(0)] != Move::Idle;
    let mut rows = game.states().flat_map(|state| game.rows(state));
    !game.initial().iter().any(is_active)
        && rows.all(|row| !game.matrix().successors(row).iter().any(is_active) || space.actions(row).is_empty())
}

impl Spaces {
    /// Explores the model. The product of several subsystems can be huge, so it is built only if `whole` is set.
    pub fn new(model: &Model, whole: bool, max_states: usize, budget: &Budget) -> Result<Self, Failure> {
        let built = |model: Model| explore(&model, max_states, budget).map(|space| (model, space));
        let parts =
            (0..model.subsystems.len()).map(|index| built(model.subsystem(index))).collect::<Result<Vec<_>, _>>()?;
        if parts.len() < 2 || !whole {
            return Ok(Spaces { whole: (parts.len() < 2).then(|| built(model.clone())).transpose()?, parts });
        }
        let normal: Vec<bool> = parts.iter().map(|(_, space)| is_in_normal_form(space)).collect();
        let (product, space) = built(model.product(&normal))?;
        if let Some(state) = space.deadlocks.minimum() {
            let error = Diagnostic::error("the subsystems block each other, so they cannot be composed");
            let error = error.note(format!("nothing can happen in the state {}", space.describe(state as StateId)));
            return Err(error.help("a subsystem must accept, as an input, what another may output").into());
        }
        Ok(Spaces { parts, whole: Some((product, space)) })
    }

    /// The spaces whose sizes and warnings are reported: the whole if it was built, and else all subsystems.
    fn shown(&self) -> impl Iterator<Item = &StateSpace> {
        self.whole.iter().chain(self.parts.iter().filter(|_| self.whole.is_none())).map(|(_, space)| space)
    }

    pub fn counts(&self) -> Counts {
        self.shown().map(|space| space.counts).reduce(Counts::plus).expect("some space")
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.shown().flat_map(|space| space.warnings.clone())
    }
}
