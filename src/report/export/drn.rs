//! Storm's direct encoding.

use std::io::{self, Write};

use super::{Export, literal};

/// Nothing for a model without rewards.
fn bracketed(rewards: impl Iterator<Item = String>) -> String {
    Some(rewards.collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .map_or(String::new(), |all| format!(" [{}]", all.join(", ")))
}

impl Export<'_> {
    pub(super) fn drn(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, stage, rewards) = (self.game, &self.induced.stage, &self.induced.rewards);
        self.preamble(out)?;
        writeln!(out, "@type: {}\n@parameters\n", if self.is_chain() { "DTMC" } else { "MDP" })?;
        writeln!(out, "@reward_models\n{}", self.rewards.iter().map(String::as_str).collect::<Vec<_>>().join(" "))?;
        writeln!(out, "@nr_states\n{}\n@nr_choices\n{}\n@model", game.state_count(), game.matrix.row_count())?;
        for state in game.states() {
            write!(
                out,
                "state {state}{}",
                bracketed(rewards.iter().map(|own| literal(self.state_reward(own, state))))
            )?;
            let holding =
                self.labels.iter().zip(&stage.labels).filter(|(_, (_, set))| set[self.origin(state) as usize]);
            let built_in = [(self.is_initial(state), "init"), (self.is_deadlock(state), "deadlock")];
            let names = built_in.into_iter().filter(|label| label.0).map(|label| label.1);
            names.chain(holding.map(|(name, _)| name.as_str())).try_for_each(|name| write!(out, " {name}"))?;
            writeln!(out, "\n// {}", stage.space.describe(self.origin(state)))?;
            for (row, name) in self.named_rows(state) {
                let earned = bracketed(rewards.iter().map(|own| literal(&self.action_reward(own, state, row))));
                writeln!(out, "\taction {}{earned}", if name.is_empty() { "__NOLABEL__" } else { &name })?;
                self.outcomes(row).try_for_each(|(to, chance)| writeln!(out, "\t\t{to} : {}", literal(chance)))?;
            }
        }
        Ok(())
    }
}
