//! A play in JSON: a witness, a counterexample, the play of an explanation, or a simulated one.

use serde::Serialize;

use crate::check::{Play, PlayerMode, PlayerMove, Step};

#[derive(Serialize)]
pub struct PlayRecord {
    steps: Vec<StepRecord>,
    /// For a lasso, the index of the step that follows the last one.
    loops_to: Option<usize>,
}

#[derive(Serialize)]
pub struct StepRecord {
    state: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    modes: Vec<ModeRecord>,
    labels: Vec<String>,
    moves: Vec<MoveRecord>,
    /// The probability that the moves lead to the state of the next step.
    probability: Option<f64>,
}

/// The mode in which one player arrives in a state.
#[derive(Serialize)]
pub struct ModeRecord {
    player: Option<String>,
    mode: usize,
}

/// What one player does in a step.
#[derive(Serialize)]
pub struct MoveRecord {
    player: Option<String>,
    action: String,
    /// In an explanation, what `say` calls the action.
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<String>,
    /// The rule that chose the action, counted from 1.
    rule: Option<usize>,
}

impl PlayRecord {
    pub fn new(play: &Play) -> Self {
        PlayRecord { steps: play.steps.iter().map(StepRecord::new).collect(), loops_to: play.loops_to }
    }
}

impl StepRecord {
    pub fn new(step: &Step) -> Self {
        StepRecord {
            state: step.state.clone(),
            modes: step.modes.iter().cloned().map(ModeRecord::new).collect(),
            labels: step.labels.clone(),
            moves: MoveRecord::all(&step.moves),
            probability: step.probability,
        }
    }
}

impl ModeRecord {
    pub fn new(PlayerMode { player, mode }: PlayerMode) -> Self {
        ModeRecord { player, mode: mode.index() }
    }
}

impl MoveRecord {
    pub fn all(moves: &[PlayerMove]) -> Vec<Self> {
        let record = |own: &PlayerMove| MoveRecord {
            player: own.player.clone(),
            action: own.action.clone(),
            words: own.words.clone(),
            rule: own.rule,
        };
        moves.iter().map(record).collect()
    }
}
