//! A path through the game, step by step, in the model's own words.

use crate::explore::StateSpace;
use crate::game::{Move, Moves, PlayerId, PlayerRow, StateId};
use crate::paths::Walk;
use crate::program::Model;
use crate::strategy::{Mode, Rule};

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
    /// The modes in which the players arrive there, for those whose lists change them.
    pub modes: Vec<PlayerMode>,
    /// The labels that hold there.
    pub labels: Vec<String>,
    /// What the players do to leave the state.
    pub moves: Vec<PlayerMove>,
    /// The probability that this leads to the next step's state.
    pub probability: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerMode {
    /// `None` if the model has only one player.
    pub player: Option<String>,
    pub mode: Mode,
}

/// What one player does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayerMove {
    /// `None` if the model has only one player.
    pub player: Option<String>,
    /// A label, or a command such as `m#3` if a rule has picked it. Otherwise `[]` for a command without a label.
    pub action: String,
    /// In an explanation, the words that `say` gives the action.
    pub words: Option<String>,
    /// The rule that decided, counted from 1.
    pub rule: Option<usize>,
}

fn name_among_several(model: &Model, player: PlayerId) -> Option<String> {
    (model.players.len() > 1).then(|| model.players[player].clone())
}

impl Play {
    /// The play of `walk`. `step` describes a state, given the next one.
    pub fn along(walk: &Walk, mut step: impl FnMut(StateId, Option<StateId>) -> Step) -> Self {
        let distinct = walk.states.len() - usize::from(walk.cycle.is_some());
        let steps = (0..distinct).map(|index| step(walk.states[index], walk.states.get(index + 1).copied()));
        Play { steps: steps.collect(), loops_to: walk.cycle }
    }

    /// This finite play followed by `rest`, which must start where this one ends.
    pub fn then(mut self, rest: Play) -> Self {
        self.steps.pop();
        let loops_to = rest.loops_to.map(|step| step + self.steps.len());
        self.steps.extend(rest.steps);
        Play { steps: self.steps, loops_to }
    }
}

impl Step {
    /// `state` with the model's labels that hold there, before anybody moves.
    pub fn at(model: &Model, space: &StateSpace, state: StateId) -> Self {
        let holding = model.labels.iter().filter(|(_, label)| space.value(label, state).is_ok_and(|is| is.is_true()));
        let deadlock = space.deadlocks[state as usize].then(|| "deadlock".to_owned());
        let labels = holding.map(|(name, _)| name.clone()).chain(deadlock).collect();
        Step { state: space.describe(state), labels, ..Step::default() }
    }
}

impl PlayerMode {
    pub fn new(model: &Model, player: PlayerId, mode: Mode) -> Self {
        PlayerMode { player: name_among_several(model, player), mode }
    }
}

impl PlayerMove {
    /// `None` if the player is idle.
    pub fn new(model: &Model, player: PlayerId, own: Move) -> Option<PlayerMove> {
        let action = match own {
            Move::Idle => return None,
            Move::Unnamed => "[]".into(),
            Move::Named(action) => model.actions[action].clone(),
        };
        Some(PlayerMove { player: name_among_several(model, player), action, words: None, rule: None })
    }

    /// The move in `row` of a player who follows `rule`, which has this `index` in its list. `None` if it is idle.
    pub fn by_rule(model: &Model, player: PlayerId, row: PlayerRow, index: usize, rule: &Rule) -> Option<PlayerMove> {
        let action = match rule.actions().find(|&action| row.takes(action)) {
            // In a row's commands, the one that an `m#*` stands for comes right before it.
            Some(named) if row.label() != Some(named) && model.command_actions.is_any_unlabelled(named) => {
                row.commands().iter().copied().take_while(|&command| command != named).last()
            }
            None if rule.is_randomised() => row.actions().next(),
            named => named.or(rule.actions().next()),
        };
        let own = action.filter(|_| row.own != Move::Idle).map_or(row.own, Move::Named);
        Some(PlayerMove { rule: Some(index + 1), ..PlayerMove::new(model, player, own)? })
    }

    /// The moves of the players who are not idle.
    pub fn all(model: &Model, moves: &Moves) -> Vec<PlayerMove> {
        moves.iter_enumerated().filter_map(|(player, &own)| PlayerMove::new(model, player, own)).collect()
    }
}
