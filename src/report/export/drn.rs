//! Storm's direct encoding. It reads a fraction of any length exactly.

use std::io::{self, Write};

use super::Export;
use super::names::Names;
use crate::check::{Asked, Reduced};
use crate::game::Rewards;
use crate::number::{NumberId, Rational};

/// Nothing for a model without rewards.
fn bracketed(rewards: impl Iterator<Item = Rational>) -> String {
    Some(rewards.map(|reward| reward.to_string()).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .map_or(String::new(), |all| format!(" [{}]", all.join(", ")))
}

impl Export<'_> {
    /// Whether the question names a label that holds nowhere, or rewards that are all 0. Storm would not know of those.
    fn asks_about_nothing(&self) -> bool {
        let Some(Reduced { asked, atoms, .. }) = &self.induced.question else { return false };
        let is_zero = |rewards: &Rewards| rewards.values.iter().all(|&id| id == NumberId::ZERO);
        atoms.iter().any(|&label| self.induced.labels[label].1.is_clear())
            || match *asked {
                Asked::Probability | Asked::SteadyState => false,
                Asked::Instantaneous(own, _) => is_zero(&self.induced.rewards[own].states),
                Asked::Until(own) | Asked::Total(own) | Asked::Cumulative(own, _) | Asked::LongRun(own) => {
                    is_zero(&self.induced.rewards[own].steps)
                }
            }
    }

    /// A last state, which no play reaches, with every label and reward.
    fn declarations(&self, out: &mut dyn Write) -> io::Result<()> {
        let (state, Names { labels, rewards, .. }) = (self.game.state_count(), &self.names);
        let [one, zero] = [Rational::ONE, Rational::ZERO].map(|own| bracketed(rewards.iter().map(|_| own.clone())));
        writeln!(out, "state {state}{one}{}", labels.iter().map(|name| format!(" {name}")).collect::<String>())?;
        writeln!(out, "// Unreachable. It declares the labels and rewards that no other state has.")?;
        writeln!(out, "\taction __NOLABEL__{zero}\n\t\t{state} : 1")
    }

    pub(super) fn drn(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, stage, rewards) = (self.game, &self.induced.stage, &self.induced.rewards);
        self.preamble(out)?;
        writeln!(out, "@type: {}\n@parameters\n", if self.is_chain() { "DTMC" } else { "MDP" })?;
        writeln!(out, "@reward_models\n{}", self.names.rewards.join(" "))?;
        let is_padded = self.asks_about_nothing();
        let [states, choices] = [game.state_count(), game.matrix().row_count()].map(|own| own + usize::from(is_padded));
        writeln!(out, "@nr_states\n{states}\n@nr_choices\n{choices}\n@model")?;
        for state in game.states() {
            write!(out, "state {state}{}", bracketed(rewards.iter().map(|own| own.states.exact(state).clone())))?;
            let holding = self.labels_of(state).map(|label| self.names.labels[label].as_str());
            let built_in = [(self.is_initial(state), "init"), (self.is_deadlock(state), "deadlock")];
            let names = built_in.into_iter().filter(|label| label.0).map(|label| label.1);
            names.chain(holding).try_for_each(|name| write!(out, " {name}"))?;
            writeln!(out, "\n// {}", stage.space.describe(self.origin(state)))?;
            for (row, name) in self.named_rows(state) {
                let earned = bracketed(rewards.iter().map(|own| self.action_reward(own, state, row)));
                writeln!(out, "\taction {}{earned}", if name.is_empty() { "__NOLABEL__" } else { &name })?;
                self.outcomes(row).try_for_each(|(to, chance)| writeln!(out, "\t\t{to} : {chance}"))?;
            }
        }
        if is_padded { self.declarations(out) } else { Ok(()) }
    }
}
