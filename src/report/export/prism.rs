//! One PRISM module with a command for each choice. A variable of its own numbers the states; the model's are kept
//! beside it, so that properties can still read them.

use std::io::{self, Write};

use super::Export;
use super::literal::{distribution, integer, literal};
use crate::check::Earnings;
use crate::game::{StateId, members};
use crate::number::{NumberId, Rational};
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

/// That the variable `index` is one of `states`, which rise.
fn among(index: &str, states: impl Iterator<Item = StateId>) -> String {
    let run = |run: &[StateId]| match run {
        [only] => format!("{index}={only}"),
        _ => format!("{index}>={} & {index}<={}", run[0], run[run.len() - 1]),
    };
    any_of(&states.collect::<Vec<_>>().chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>())
}

impl Export<'_> {
    pub(super) fn prism(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, names) = (self.game, &self.names);
        let mut taken: Identifiers = names.variables.iter().chain(&names.actions).cloned().collect();
        let (index, module) = (taken.add("state"), taken.add("game"));
        // A deadlock without a command is one there too. But Storm pays it no reward, and it could not change memory.
        let deadlocks = || game.states().filter(|&state| self.is_deadlock(state));
        let earns = |state| self.induced.rewards.iter().any(|own| own.states.values[state as usize] != NumberId::ZERO);
        let has_loops = deadlocks().any(|state| self.induced.is_product || earns(state));

        self.preamble(out)?;
        writeln!(out, "{}\n\nmodule {module}", if self.is_chain() { "dtmc" } else { "mdp" })?;
        self.variables(out, &index)?;
        for state in game.states().filter(|&state| has_loops || !self.is_deadlock(state)) {
            self.commands(out, &index, state)?;
        }
        writeln!(out, "endmodule\n")?;
        if game.initial().len() > 1 {
            let whole = |&state: &StateId| {
                let own = names.variables.iter().zip(self.values(state));
                format!("{index}={state}{}", own.map(|(name, value)| format!(" & {name}={value}")).collect::<String>())
            };
            writeln!(out, "init {} endinit\n", any_of(&game.initial().iter().map(whole).collect::<Vec<_>>()))?;
        }
        for (name, (_, set)) in names.labels.iter().zip(&self.induced.labels) {
            writeln!(out, "label \"{name}\" = {};", among(&index, members(set)))?;
        }
        if has_loops {
            let name = names.labels.iter().cloned().collect::<Identifiers>().add("was_deadlock");
            writeln!(out, "label \"{name}\" = {};", among(&index, deadlocks()))?;
        }
        let mut structures = names.rewards.iter().zip(&self.induced.rewards);
        structures.try_for_each(|(name, earnings)| self.structure(out, &index, name, earnings))
    }

    fn values(&self, state: StateId) -> impl Iterator<Item = String> {
        let stage = &self.induced.stage;
        let values = stage.model.variables.iter().zip(stage.space.values(self.origin(state)));
        values
            .map(|(variable, value)| if variable.ty == Type::Bool { (value != 0).to_string() } else { integer(value) })
    }

    /// Each ranges over the values that it takes: a declared range may be too wide for PRISM, or have been left.
    fn variables(&self, out: &mut dyn Write, index: &str) -> io::Result<()> {
        let (game, stage) = (self.game, &self.induced.stage);
        let mut ranges = vec![(i32::MAX, i32::MIN); self.names.variables.len()];
        for state in game.states() {
            self.budget.tick(state as usize).map_err(io::Error::other)?;
            for ((low, high), value) in ranges.iter_mut().zip(stage.space.values(self.origin(state))) {
                (*low, *high) = (value.min(*low), value.max(*high));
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
        for (place, value) in self.values(game.initial()[0]).enumerate() {
            // PRISM wants two values at least.
            let low = ranges[place].0.min(i32::MAX - 1);
            let range = match stage.model.variables[place].ty {
                Type::Bool => "bool".into(),
                _ => format!("[{}..{}]", integer(low), integer(ranges[place].1.max(low + 1))),
            };
            writeln!(out, "  {} : {range}{};", self.names.variables[place], initially(value))?;
        }
        Ok(())
    }

    fn commands(&self, out: &mut dyn Write, index: &str, state: StateId) -> io::Result<()> {
        let before: Vec<String> = self.values(state).collect();
        let branch = |(to, chance): (StateId, String)| {
            let changed = self.names.variables.iter().zip(&before).zip(self.values(to));
            let updates =
                changed.filter(|((_, old), new)| *old != new).map(|((name, _), new)| format!(" & ({name}'={new})"));
            format!("{chance} : ({index}'={to}){}", updates.collect::<String>())
        };
        for (row, name) in self.named_rows(state) {
            let (successors, chances): (Vec<_>, Vec<_>) = self.outcomes(row).unzip();
            let branches: Vec<String> = successors.into_iter().zip(distribution(&chances)).map(branch).collect();
            writeln!(out, "  [{name}] {index}={state} -> {};", branches.join(" + "))?;
        }
        Ok(())
    }

    fn structure(&self, out: &mut dyn Write, index: &str, name: &str, earnings: &Earnings) -> io::Result<()> {
        // Storm refuses a structure without items.
        writeln!(out, "\nrewards \"{name}\"\n  true : 0;")?;
        for state in self.game.states() {
            self.budget.tick(state as usize).map_err(io::Error::other)?;
            let own = [(String::new(), earnings.states.exact(state).clone())];
            let rows = self
                .named_rows(state)
                .map(|(row, name)| (format!("[{name}] "), self.action_reward(earnings, state, row)));
            for (action, reward) in own.into_iter().chain(rows).filter(|item| item.1 != Rational::ZERO) {
                writeln!(out, "  {action}{index}={state} : {};", literal(&reward))?;
            }
        }
        writeln!(out, "endrewards")
    }
}
