//! PRISM's explicit model files: transitions, states, labels and rewards, each in a file of its own.

use std::io::{self, Write};

use super::view::Export;
use crate::game::{RowId, StateId, StateSet};
use crate::number::Rational;
use crate::number::literal::float;
use crate::syntax::Identifiers;

impl Export<'_> {
    /// The first line of a file with `count` transitions.
    fn write_counts(&self, out: &mut dyn Write, count: usize) -> io::Result<()> {
        let choices = if self.is_chain() { String::new() } else { format!(" {}", self.game.matrix().row_count()) };
        writeln!(out, "{}{choices} {count}", self.game.state_count())
    }

    /// How the line of a transition starts: with its state and, in an MDP, the position of its choice.
    fn source(&self, state: StateId, row: RowId) -> String {
        if self.is_chain() { state.to_string() } else { format!("{state} {}", row - self.game.rows(state).start) }
    }

    fn transition_count(&self, rows: impl Iterator<Item = RowId>) -> usize {
        rows.map(|row| self.game.matrix().successors(row).len()).sum()
    }

    pub(super) fn write_tra(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_counts(out, self.transition_count(0..self.game.matrix().row_count() as RowId))?;
        for state in self.game.states() {
            for (row, name) in self.named_rows(state) {
                let (source, gap) = (self.source(state, row), if name.is_empty() { "" } else { " " });
                self.outcomes(row).try_for_each(|(to, p)| writeln!(out, "{source} {to} {}{gap}{name}", float(p)))?;
            }
        }
        Ok(())
    }

    /// PRISM knows a state by its values. Where memory makes several states of one valuation, or there is no variable,
    /// one more variable numbers the states.
    pub(super) fn write_sta(&self, out: &mut dyn Write) -> io::Result<()> {
        let (variables, mut seen) = (&self.names.variables, StateSet::with_capacity(self.mdp.space.counts.states));
        let is_numbered = variables.is_empty() || self.game.states().any(|state| seen.put(self.origin(state) as usize));
        let index = is_numbered.then(|| variables.iter().cloned().collect::<Identifiers>().add("state"));
        writeln!(out, "({})", index.into_iter().chain(variables.iter().cloned()).collect::<Vec<_>>().join(","))?;
        for state in self.game.states() {
            let values = self.valuation(state).map(|value| value.to_string());
            let values: Vec<String> = is_numbered.then(|| state.to_string()).into_iter().chain(values).collect();
            writeln!(out, "{state}:({})", values.join(","))?;
        }
        Ok(())
    }

    pub(super) fn write_lab(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "0=\"init\" 1=\"deadlock\"")?;
        (2..).zip(&self.names.labels).try_for_each(|(index, name)| write!(out, " {index}=\"{name}\""))?;
        writeln!(out)?;
        for state in self.game.states() {
            self.budget.tick(state as usize).map_err(io::Error::other)?;
            let built_in = [self.is_initial(state).then_some(0), self.is_deadlock(state).then_some(1)];
            let holding = built_in.into_iter().flatten().chain(self.labels_of(state).map(|label| 2 + label));
            let indices: String = holding.map(|index| format!(" {index}")).collect();
            if !indices.is_empty() {
                writeln!(out, "{state}:{indices}")?;
            }
        }
        Ok(())
    }

    fn write_reward_header(&self, out: &mut dyn Write, structure: usize, kind: &str) -> io::Result<()> {
        writeln!(out, "# Reward structure \"{}\"\n# {kind} rewards", self.names.rewards[structure])
    }

    pub(super) fn write_srew(&self, out: &mut dyn Write, structure: usize) -> io::Result<()> {
        let all = self.game.states().map(|state| (state, self.exported.rewards[structure].states.exact(state)));
        let mut earning = all.filter(|&(_, reward)| *reward != Rational::ZERO);
        self.write_reward_header(out, structure, "State")?;
        writeln!(out, "{} {}", self.game.state_count(), earning.clone().count())?;
        earning.try_for_each(|(state, reward)| writeln!(out, "{state} {}", float(reward)))
    }

    /// The reward of a choice is written for each of its transitions.
    pub(super) fn write_trew(&self, out: &mut dyn Write, structure: usize) -> io::Result<()> {
        let rewards = &self.exported.rewards[structure];
        let all = self.game.states().flat_map(|state| self.game.rows(state).map(move |row| (state, row)));
        let earning = all.filter(|&(state, row)| rewards.steps.exact(row) != rewards.states.exact(state));
        self.write_reward_header(out, structure, "Transition")?;
        self.write_counts(out, self.transition_count(earning.clone().map(|(_, row)| row)))?;
        for (state, row) in earning {
            let (source, reward) = (self.source(state, row), float(&self.action_reward(rewards, state, row)));
            self.outcomes(row).try_for_each(|(to, _)| writeln!(out, "{source} {to} {reward}"))?;
        }
        Ok(())
    }
}
