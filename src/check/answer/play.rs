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
    /// What the players do to leave the state.
    pub moves: Vec<PlayerMove>,
    /// The probability that this leads to the next step's state.
    pub probability: Option<f64>,
}

/// What one player does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayerMove {
    /// `None` if the model has only one player.
    pub player: Option<String>,
    /// `[]` for a command without a label.
    pub action: String,
    /// The rule that decided, counted from 1.
    pub rule: Option<usize>,
}

impl PlayerMove {
    /// `None` if the player is idle.
    pub fn new(model: &Model, player: PlayerId, own: Move) -> Option<PlayerMove> {
        let action = match own {
            Move::Idle => return None,
            Move::Unnamed => "[]".into(),
            Move::Named(action) => model.actions[action].clone(),
        };
        Some(PlayerMove {
            player: (model.players.len() > 1).then(|| model.players[player].clone()),
            action,
            rule: None,
        })
    }

    /// The moves of the players who are not idle.
    pub fn all(model: &Model, moves: &Moves) -> Vec<PlayerMove> {
        moves.iter_enumerated().filter_map(|(player, &own)| PlayerMove::new(model, player, own)).collect()
    }
}
