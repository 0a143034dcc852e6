//! The game as JSON, one state to a line. As with `check --json`, fields may be added but never change.

use std::io::{self, Write};

use serde::Serialize;

use super::view::Export;
use crate::check::PlayerMode;
use crate::game::StateId;
use crate::number::{Rational, to_float};
use crate::report::json::{FORMAT, JsonFloat, JsonScalar, ModeRecord, MoveRecord, NamedValues, StrategyRecord};

/// All fields but `states`, which come last and are written one by one.
#[derive(Serialize)]
struct ExportRecord<'a> {
    format: u32,
    #[serde(rename = "type")]
    kind: String,
    players: &'a [String],
    strategies: Vec<StrategyRecord>,
    /// The question whose answer on this MDP is the value of the property.
    property: Option<String>,
    notes: Vec<String>,
    /// The names of the reward structures, in the order of the `rewards` of each state and choice.
    rewards: Vec<Option<&'a str>>,
    initial: &'a [StateId],
}

#[derive(Serialize)]
struct StateRecord<'a> {
    values: NamedValues<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    modes: Vec<ModeRecord>,
    labels: Vec<&'a str>,
    rewards: Vec<JsonFloat>,
    choices: Vec<ChoiceRecord>,
}

#[derive(Serialize)]
struct ChoiceRecord {
    moves: Vec<MoveRecord>,
    rewards: Vec<JsonFloat>,
    outcomes: Vec<TransitionRecord>,
}

#[derive(Serialize)]
struct TransitionRecord {
    to: StateId,
    probability: f64,
    /// The probability as a fraction.
    exact: String,
}

impl Export<'_> {
    fn state_record(&self, state: StateId) -> StateRecord<'_> {
        let (mdp, rewards) = (self.mdp, &self.exported.rewards);
        let float = |reward: &Rational| JsonFloat::new(to_float(reward));
        let transition = |(to, p)| TransitionRecord { to, probability: to_float(p), exact: p.to_string() };
        let choice = |row| ChoiceRecord {
            moves: MoveRecord::all(&mdp.player_moves(state, self.moves(state, row))),
            rewards: rewards.iter().map(|own| float(&self.action_reward(own, state, row))).collect(),
            outcomes: self.outcomes(row).map(transition).collect(),
        };
        let values = mdp.model.variables.iter().zip(self.model_valuation(state));
        let modes = mdp.modes(state).map(|(own, mode)| PlayerMode::new(mdp.model, own.player, mode));
        StateRecord {
            values: NamedValues(
                values.map(|(variable, value)| (variable.name.as_str(), JsonScalar::new(&value))).collect(),
            ),
            modes: modes.map(ModeRecord::new).collect(),
            labels: self.labels_of(state).map(|label| self.exported.labels[label].0.as_str()).collect(),
            rewards: rewards.iter().map(|own| float(own.states.exact(state))).collect(),
            choices: self.game.rows(state).map(choice).collect(),
        }
    }

    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mdp, model) = (self.mdp, self.mdp.model);
        let head = serde_json::to_value(ExportRecord {
            format: FORMAT,
            kind: model.kind.to_string(),
            players: &model.players.raw,
            strategies: StrategyRecord::all(mdp.followers.iter().map(|part| &part.named)),
            property: self.question().filter(|_| self.exported.serves_all),
            notes: self.notes(),
            rewards: self.exported.rewards.iter().map(|own| own.name.as_deref()).collect(),
            initial: self.game.initial(),
        })?;
        writeln!(out, "{{")?;
        // Each field gets one line, which is neither of the two layouts that serde_json offers.
        for (key, field) in head.as_object().expect("a record is an object") {
            writeln!(out, "  \"{key}\": {field},")?;
        }
        write!(out, "  \"states\": [")?;
        for state in self.game.states() {
            let line = serde_json::to_string(&self.state_record(state))?;
            write!(out, "{}\n    {line}", if state == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n  ]\n}}")
    }
}
