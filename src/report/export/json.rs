//! The game as JSON, one state to a line. As with `check --json`, fields may be added but never change.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::Export;
use crate::game::StateId;
use crate::number::to_float;
use crate::report::json::{float, strategies, value};
use crate::report::play::acts_json;

impl Export<'_> {
    fn state_json(&self, state: StateId) -> Json {
        let (stage, rewards) = (&self.induced.stage, &self.induced.rewards);
        let choice = |row| {
            let outcomes =
                self.outcomes(row).map(|(to, p)| json!({"to": to, "probability": to_float(p), "exact": p.to_string()}));
            json!({
                "moves": acts_json(&stage.acts(state, self.moves(state, row))),
                "rewards": rewards.iter().map(|own| float(to_float(&self.action_reward(own, state, row)))).collect::<Json>(),
                "outcomes": outcomes.collect::<Json>(),
            })
        };
        let values = stage.model.variables.iter().zip(stage.space.valuation(self.origin(state)));
        json!({
            "values": values.map(|(variable, own)| (variable.name.clone(), value(&own))).collect::<Map<_, _>>(),
            "labels": self.labels_of(state).map(|label| self.induced.labels[label].0.as_str()).collect::<Json>(),
            "rewards": rewards.iter().map(|own| float(to_float(own.states.exact(state)))).collect::<Json>(),
            "choices": self.game.rows(state).map(choice).collect::<Json>(),
        })
    }

    pub(super) fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (stage, model) = (&self.induced.stage, self.induced.stage.model);
        let followed: Vec<_> = stage.parts.iter().map(|part| part.spelled.clone()).collect();
        let head = [
            ("format", json!(1)),
            ("type", json!(model.kind.to_string())),
            ("players", json!(model.players.raw)),
            ("strategies", strategies(&followed)),
            ("property", json!(self.question().filter(|_| self.induced.serves_all))),
            ("notes", json!(self.notes())),
            ("rewards", self.induced.rewards.iter().map(|own| own.name.clone()).collect()),
            ("initial", json!(self.game.initial())),
        ];
        writeln!(out, "{{")?;
        head.iter().try_for_each(|(key, field)| writeln!(out, "  \"{key}\": {field},"))?;
        write!(out, "  \"states\": [")?;
        for state in self.game.states() {
            write!(out, "{}\n    {}", if state == 0 { "" } else { "," }, self.state_json(state))?;
        }
        writeln!(out, "\n  ]\n}}")
    }
}
