//! One PRISM module with a command for each choice. A variable of its own numbers the states; the model's are kept
//! beside it, so that properties can still read them.

use std::io::{self, Write};

use super::view::Export;
use crate::check::ExportedRewards;
use crate::game::{StateId, members};
use crate::number::literal::{distribution, integer, literal};
use crate::number::{NumberId, Rational};
use crate::program::ExprValue;
use crate::syntax::Identifiers;

/// The disjunction of `cases`. Brackets make it a balanced tree, since other tools parse and evaluate by recursion.
fn any_of(cases: &[String]) -> String {
    match cases.len() {
        0 => "false".into(),
        1..=16 => cases.join(" | "),
        count => format!("({}) | ({})", any_of(&cases[..count / 2]), any_of(&cases[count / 2..])),
    }
}

/// The condition that the variable `index` is one of `states`, which must be in ascending order.
fn among(index: &str, states: impl Iterator<Item = StateId>) -> String {
    let range = |run: &[StateId]| match run {
        [only] => format!("{index}={only}"),
        _ => format!("{index}>={} & {index}<={}", run[0], run[run.len() - 1]),
    };
    any_of(&states.collect::<Vec<_>>().chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>())
}

impl Export<'_> {
    pub(super) fn write_prism(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, names) = (self.game, &self.names);
        let mut taken: Identifiers = names.variables.iter().chain(&names.actions).cloned().collect();
        let (index, module) = (taken.add("state"), taken.add("game"));
        // A state without a command is a deadlock in the export too, which is what we want. But Storm pays no reward in
        // a deadlock, and in a product its self-loop may change the memory. In those cases each deadlock gets a
        // command.
        let deadlocks = || game.states().filter(|&state| self.is_deadlock(state));
        let earns = |state| self.exported.rewards.iter().any(|own| own.states.values[state as usize] != NumberId::ZERO);
        let has_loops = deadlocks().any(|state| self.exported.is_product || earns(state));

        self.write_preamble(out)?;
        writeln!(out, "{}\n\nmodule {module}", if self.is_chain() { "dtmc" } else { "mdp" })?;
        self.write_variables(out, &index)?;
        for state in game.states().filter(|&state| has_loops || !self.is_deadlock(state)) {
            self.write_commands(out, &index, state)?;
        }
        writeln!(out, "endmodule\n")?;
        if game.initial().len() > 1 {
            let whole = |&state: &StateId| {
                let own = names.variables.iter().zip(self.values(state));
                format!("{index}={state}{}", own.map(|(name, value)| format!(" & {name}={value}")).collect::<String>())
            };
            writeln!(out, "init {} endinit\n", any_of(&game.initial().iter().map(whole).collect::<Vec<_>>()))?;
        }
        for (name, (_, set)) in names.labels.iter().zip(&self.exported.labels) {
            writeln!(out, "label \"{name}\" = {};", among(&index, members(set)))?;
        }
        if has_loops {
            let name = names.labels.iter().cloned().collect::<Identifiers>().add("was_deadlock");
            writeln!(out, "label \"{name}\" = {};", among(&index, deadlocks()))?;
        }
        let mut structures = names.rewards.iter().zip(&self.exported.rewards);
        structures.try_for_each(|(name, rewards)| self.write_rewards(out, &index, name, rewards))
    }

    /// Spells the value of each variable in `state`.
    fn values(&self, state: StateId) -> impl Iterator<Item = String> {
        self.valuation(state)
            .map(|value| if let ExprValue::Int(own) = value { integer(own as i32) } else { value.to_string() })
    }

    /// Declares the state number `index` and the other variables. Each ranges over the values that it takes,
    /// since its declared range may be too wide for PRISM, or may have been exceeded under `--widen-ranges`.
    fn write_variables(&self, out: &mut dyn Write, index: &str) -> io::Result<()> {
        let game = self.game;
        let mut ranges = vec![(i32::MAX, i32::MIN); self.names.variables.len()];
        for state in game.states() {
            self.budget.tick(state as usize).map_err(io::Error::other)?;
            for ((low, high), value) in ranges.iter_mut().zip(self.valuation(state)) {
                let ExprValue::Int(value) = value else { continue };
                (*low, *high) = ((value as i32).min(*low), (value as i32).max(*high));
            }
        }
        let initially =
            |value: String| if game.initial().len() == 1 { format!(" init {value}") } else { String::new() };
        writeln!(
            out,
            "  {index} : [0..{}]{};",
            game.state_count().max(2) - 1,
            initially(game.initial()[0].to_string())
        )?;
        let first = game.initial()[0];
        for (place, (value, text)) in self.valuation(first).zip(self.values(first)).enumerate() {
            // PRISM wants a range to have at least two values.
            let low = ranges[place].0.min(i32::MAX - 1);
            let range = match value {
                ExprValue::Bool(_) => "bool".into(),
                _ => format!("[{}..{}]", integer(low), integer(ranges[place].1.max(low + 1))),
            };
            writeln!(out, "  {} : {range}{};", self.names.variables[place], initially(text))?;
        }
        Ok(())
    }

    fn write_commands(&self, out: &mut dyn Write, index: &str, state: StateId) -> io::Result<()> {
        let before: Vec<String> = self.values(state).collect();
        let branch = |(to, probability): (StateId, String)| {
            let changed = self.names.variables.iter().zip(&before).zip(self.values(to));
            let updates =
                changed.filter(|((_, old), new)| *old != new).map(|((name, _), new)| format!(" & ({name}'={new})"));
            format!("{probability} : ({index}'={to}){}", updates.collect::<String>())
        };
        for (row, name) in self.named_rows(state) {
            let (successors, probabilities): (Vec<_>, Vec<_>) = self.outcomes(row).unzip();
            let branches: Vec<String> = successors.into_iter().zip(distribution(&probabilities)).map(branch).collect();
            writeln!(out, "  [{name}] {index}={state} -> {};", branches.join(" + "))?;
        }
        Ok(())
    }

    fn write_rewards(&self, out: &mut dyn Write, index: &str, name: &str, rewards: &ExportedRewards) -> io::Result<()> {
        // Storm refuses a structure without items.
        writeln!(out, "\nrewards \"{name}\"\n  true : 0;")?;
        for state in self.game.states() {
            self.budget.tick(state as usize).map_err(io::Error::other)?;
            let own = [(String::new(), rewards.states.exact(state).clone())];
            let rows = self
                .named_rows(state)
                .map(|(row, name)| (format!("[{name}] "), self.action_reward(rewards, state, row)));
            for (action, reward) in own.into_iter().chain(rows).filter(|item| item.1 != Rational::ZERO) {
                writeln!(out, "  {action}{index}={state} : {};", literal(&reward))?;
            }
        }
        writeln!(out, "endrewards")
    }
}
