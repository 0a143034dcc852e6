//! DRN, the explicit format of Storm (its "direct encoding"). Storm reads a fraction of any length exactly.

use std::io::{self, Write};

use super::names::Names;
use super::view::Export;
use crate::check::{ExportedMeasure, ExportedQuery};
use crate::game::{Rewards, StateId};
use crate::number::{NumberId, Rational};
use crate::program::ExprValue;

/// Spells one reward for each structure, as ` [1, 1/2]`. It is empty for a model without reward structures.
fn bracketed(rewards: impl Iterator<Item = Rational>) -> String {
    Some(rewards.map(|reward| reward.to_string()).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .map_or(String::new(), |all| format!(" [{}]", all.join(", ")))
}

impl Export<'_> {
    /// Whether the question names a label that holds nowhere, or rewards that are all 0. Storm learns of labels and
    /// rewards only from the states that have them, so it would refuse such a question.
    fn names_what_no_state_has(&self) -> bool {
        let Some(ExportedQuery { asked, atoms, .. }) = &self.exported.question else { return false };
        let is_zero = |rewards: &Rewards| rewards.values.iter().all(|id| id == NumberId::ZERO);
        atoms.iter().any(|&label| self.exported.labels[label].1.is_clear())
            || match *asked {
                ExportedMeasure::Probability | ExportedMeasure::SteadyState => false,
                ExportedMeasure::Instantaneous(own, _) => is_zero(&self.exported.rewards[own].states),
                ExportedMeasure::Until(own)
                | ExportedMeasure::Total(own)
                | ExportedMeasure::Discounted(own, _)
                | ExportedMeasure::Cumulative(own, _)
                | ExportedMeasure::LongRun(own) => is_zero(&self.exported.rewards[own].steps),
            }
    }

    /// Ends the line of a state, and gives the variables of `state` in a comment, as Storm does.
    fn write_valuation(&self, out: &mut dyn Write, state: StateId) -> io::Result<()> {
        let item = |(name, value): (&String, ExprValue)| match value {
            ExprValue::Bool(truth) => format!("{}{name}", if truth { "" } else { "!" }),
            value => format!("{name}={value}"),
        };
        let items: Vec<String> = self.names.variables.iter().zip(self.valuation(state)).map(item).collect();
        writeln!(out, "\n//[{}]", items.join("\t& "))
    }

    /// Writes one more state, which no play reaches, and which has every label and reward so that Storm knows them.
    fn write_declaring_state(&self, out: &mut dyn Write) -> io::Result<()> {
        let (state, Names { labels, rewards, .. }) = (self.game.state_count(), &self.names);
        let [one, zero] = [Rational::ONE, Rational::ZERO].map(|own| bracketed(rewards.iter().map(|_| own.clone())));
        write!(out, "state {state}{one}{}", labels.iter().map(|name| format!(" {name}")).collect::<String>())?;
        self.write_valuation(out, 0)?;
        writeln!(out, "// Unreachable. It declares the labels and rewards that no other state has.")?;
        writeln!(out, "\taction __NOLABEL__{zero}\n\t\t{state} : 1")
    }

    pub(super) fn write_drn(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, rewards) = (self.game, &self.exported.rewards);
        self.write_preamble(out)?;
        writeln!(out, "@type: {}\n@parameters\n", if self.is_chain() { "DTMC" } else { "MDP" })?;
        writeln!(out, "@reward_models\n{}", self.names.rewards.join(" "))?;
        let is_padded = self.names_what_no_state_has();
        let [states, choices] = [game.state_count(), game.matrix().row_count()].map(|own| own + usize::from(is_padded));
        writeln!(out, "@nr_states\n{states}\n@nr_choices\n{choices}\n@model")?;
        for state in game.states() {
            write!(out, "state {state}{}", bracketed(rewards.iter().map(|own| own.states.exact(state).clone())))?;
            let holding = self.labels_of(state).map(|label| self.names.labels[label].as_str());
            let built_in = [(self.is_initial(state), "init"), (self.is_deadlock(state), "deadlock")];
            let names = built_in.into_iter().filter(|label| label.0).map(|label| label.1);
            names.chain(holding).try_for_each(|name| write!(out, " {name}"))?;
            self.write_valuation(out, state)?;
            for (row, name) in self.named_rows(state) {
                let earned = bracketed(rewards.iter().map(|own| self.action_reward(own, state, row)));
                writeln!(out, "\taction {}{earned}", if name.is_empty() { "__NOLABEL__" } else { &name })?;
                self.outcomes(row).try_for_each(|(to, probability)| writeln!(out, "\t\t{to} : {probability}"))?;
            }
        }
        if is_padded { self.write_declaring_state(out) } else { Ok(()) }
    }
}
