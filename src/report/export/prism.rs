//! One PRISM module with a command for each choice. A variable of its own numbers the states; the model's are kept
//! beside it, so that properties can still read them.

use std::io::{self, Write};

use super::{Export, literal};
use crate::game::StateId;
use crate::number::Rational;
use crate::program::Type;
use crate::syntax::Identifiers;

/// In brackets that keep it shallow, since other tools parse and evaluate by recursion.
fn any_of(cases: &[String]) -> String {
    match cases.len() {
        0 => "false".into(),
        1..=16 => cases.join(" | "),
        count => format!("({}) | ({})", any_of(&cases[..count / 2]), any_of(&cases[count / 2..])),
    }
}

impl Export<'_> {
    pub(super) fn prism(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, stage) = (self.game, &self.induced.stage);
        let variables = &stage.model.variables;
        let mut taken: Identifiers = variables.iter().map(|variable| variable.name.clone()).collect();
        let (index, module) = (taken.add("state"), taken.add("game"));
        let values = |state: StateId| stage.space.valuation(self.origin(state));
        let is_single = game.initial.len() == 1;
        let initially =
            |value: &dyn std::fmt::Display| if is_single { format!(" init {value}") } else { String::new() };
        self.preamble(out)?;
        writeln!(out, "{}\n\nmodule {module}", if self.is_chain() { "dtmc" } else { "mdp" })?;
        writeln!(out, "  {index} : [0..{}]{};", game.state_count().max(2) - 1, initially(&game.initial[0]))?;
        for (variable, value) in variables.iter().zip(values(game.initial[0])) {
            let range = if variable.ty == Type::Bool {
                "bool".into()
            } else {
                format!("[{}..{}]", variable.low, variable.high)
            };
            writeln!(out, "  {} : {range}{};", variable.name, initially(&value))?;
        }
        // A deadlock gets no command, so that it is one there too.
        for state in game.states().filter(|&state| !self.is_deadlock(state)) {
            let before = values(state);
            let branch = |(to, chance): (StateId, &Rational)| {
                let changed = variables.iter().zip(&before).zip(values(to)).filter(|((_, old), new)| *old != new);
                let updates: String =
                    changed.map(|((variable, _), new)| format!(" & ({}'={new})", variable.name)).collect();
                format!("{} : ({index}'={to}){updates}", literal(chance))
            };
            for (row, name) in self.named_rows(state) {
                writeln!(
                    out,
                    "  [{name}] {index}={state} -> {};",
                    self.outcomes(row).map(branch).collect::<Vec<_>>().join(" + ")
                )?;
            }
        }
        writeln!(out, "endmodule\n")?;
        if !is_single {
            let whole = |&state: &StateId| {
                let own = variables
                    .iter()
                    .zip(values(state))
                    .map(|(variable, value)| format!(" & {}={value}", variable.name));
                format!("{index}={state}{}", own.collect::<String>())
            };
            writeln!(out, "init {} endinit\n", any_of(&game.initial.iter().map(whole).collect::<Vec<_>>()))?;
        }
        for (name, (_, set)) in self.labels.iter().zip(&stage.labels) {
            let states: Vec<StateId> = game.states().filter(|&state| set[self.origin(state) as usize]).collect();
            let run = |run: &[StateId]| match run {
                [only] => format!("{index}={only}"),
                _ => format!("{index}>={} & {index}<={}", run[0], run[run.len() - 1]),
            };
            writeln!(
                out,
                "label \"{name}\" = {};",
                any_of(&states.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>())
            )?;
        }
        for (name, earnings) in self.rewards.iter().zip(&self.induced.rewards) {
            // Storm refuses a structure without items.
            writeln!(out, "\nrewards \"{name}\"\n  true : 0;")?;
            for state in game.states() {
                let own = [(String::new(), self.state_reward(earnings, state).clone())];
                let rows = self
                    .named_rows(state)
                    .map(|(row, name)| (format!("[{name}] "), self.action_reward(earnings, state, row)));
                for (action, reward) in own.into_iter().chain(rows).filter(|item| item.1 != Rational::ZERO) {
                    writeln!(out, "  {action}{index}={state} : {};", literal(&reward))?;
                }
            }
            writeln!(out, "endrewards")?;
        }
        Ok(())
    }
}
