//! A path through the game, step by step, in the model's own words.

use crate::game::{Move, Moves, PlayerId};
use crate::program::Model;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Play {
    pub steps: Vec<Step>,
    /// The step that comes again after the last one, for ever.
    pub loops_to: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// As `x=1, busy=false`.
    pub state: String,
    /// The labels that hold there.
    pub labels: Vec<String>,
    /// What is done to leave the state.
    pub acts: Vec<Act>,
    /// The probability that this leads to the next step's state.
    pub chance: Option<f64>,
}

/// What one player does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Act {
    /// Absent where the model has only one.
    pub player: Option<String>,
    /// `[]` for a command without a label.
    pub action: String,
    /// The rule that decided, counted from 1.
    pub rule: Option<usize>,
}

impl Act {
    /// Nothing for a player who has no say.
    pub fn new(model: &Model, player: PlayerId, own: Move) -> Option<Act> {
        let action = match own {
            Move::Idle => return None,
            Move::Unnamed => "[]".into(),
            Move::Named(action) => model.actions[action].clone(),
        };
        Some(Act { player: (model.players.len() > 1).then(|| model.players[player].clone()), action, rule: None })
    }

    pub fn all(model: &Model, moves: &Moves) -> Vec<Act> {
        moves.iter_enumerated().filter_map(|(player, &own)| Act::new(model, player, own)).collect()
    }
}
