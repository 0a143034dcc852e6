//! The MDP that is exported, as all formats see it.

use std::io::{self, Write};

use super::names::Names;
use crate::budget::Budget;
use crate::check::{ExportedMdp, ExportedRewards, InducedMdp};
use crate::game::{Game, Move, Moves, RowId, StateId};
use crate::number::Rational;
use crate::program::{ExprValue, ModelKind};
use crate::solve::Side;
use crate::syntax::Identifiers;

pub struct Export<'a> {
    pub exported: &'a ExportedMdp<'a>,
    /// The MDP of `exported`.
    pub mdp: &'a InducedMdp<'a>,
    /// The states and choices of that MDP.
    pub game: &'a Game,
    /// The names to use in the formats that take only identifiers.
    pub names: Names,
    /// A loop that may write nothing for a long time checks this budget. All others are stopped by their writer.
    pub budget: &'a Budget,
}

impl<'a> Export<'a> {
    pub fn new(exported: &'a ExportedMdp<'a>, budget: &'a Budget) -> Self {
        let mdp = &exported.induced;
        Export { exported, mdp, game: mdp.objective.game(), names: Names::new(exported), budget }
    }

    pub fn is_chain(&self) -> bool {
        self.mdp.model.is_markov_chain()
    }

    /// The state of the model that `state` stands for, without the memory of strategies and automata.
    pub fn origin(&self, state: StateId) -> StateId {
        self.mdp.objective.origin(state)
    }

    /// Whether `state` is initial. The initial states are numbered first, in a product too.
    pub fn is_initial(&self, state: StateId) -> bool {
        (state as usize) < self.game.initial().len()
    }

    pub fn is_deadlock(&self, state: StateId) -> bool {
        self.mdp.space.deadlocks[self.origin(state) as usize]
    }

    /// The value in `state` of each variable of the model, but for those that hold labels.
    pub fn model_valuation(&self, state: StateId) -> impl Iterator<Item = ExprValue> {
        let values = self.mdp.space.valuation(self.origin(state)).into_iter().zip(&self.mdp.model.variables);
        values.filter(|(_, variable)| !variable.is_label()).map(|(value, _)| value)
    }

    /// The value in `state` of each variable that has a name in `names`.
    pub fn valuation(&self, state: StateId) -> impl Iterator<Item = ExprValue> {
        self.model_valuation(state).chain(self.mdp.modes(state).map(|(_, mode)| ExprValue::Int(mode.raw().into())))
    }

    pub fn outcomes(&self, row: RowId) -> impl Iterator<Item = (StateId, &Rational)> {
        self.game.matrix().row(row).map(|(to, p)| (to, self.game.matrix().numbers().exact(p)))
    }

    /// The indices of the labels that hold in `state`.
    pub fn labels_of(&self, state: StateId) -> impl Iterator<Item = usize> {
        (0..self.exported.labels.len()).filter(move |&label| self.exported.labels[label].1[state as usize])
    }

    /// The transition reward of `row` alone, without the reward of the `state` that it leaves.
    pub fn action_reward(&self, rewards: &ExportedRewards, state: StateId, row: RowId) -> Rational {
        rewards.steps.exact(row) - rewards.states.exact(state)
    }

    /// The moves of `row`. There are none in the self-loop of a state that settles the property.
    pub fn moves(&self, state: StateId, row: RowId) -> &Moves {
        if self.mdp.objective.goal.ends_at(state) { Moves::new(&[]) } else { self.game.moves(row) }
    }

    /// The rows of `state`, each with a distinct name that is made of its actions. At most one name is empty.
    pub fn named_rows(&self, state: StateId) -> impl Iterator<Item = (RowId, String)> {
        let (mut taken, actions) = (Identifiers::default(), &self.names.actions);
        let name =
            |own: &Move| if let Move::Named(action) = own { Some(actions[action.index()].as_str()) } else { None };
        self.game.rows(state).map(move |row| {
            (row, taken.add(&self.moves(state, row).iter().filter_map(name).collect::<Vec<_>>().join("_")))
        })
    }

    /// Remarks on what a reader could not tell from the states and choices alone.
    pub fn notes(&self) -> Vec<String> {
        let ExportedMdp { question, is_product, is_declared, caveats, .. } = self.exported;
        let product =
            is_product.then(|| "the states also keep track of the property, and those that settle it loop".into());
        let has_ends = *is_declared && self.game.matrix().row_count() > self.game.state_count();
        let end = question.as_ref().filter(|_| has_ends).map(|question| {
            let end = if question.chooser == Side::Min { "least" } else { "greatest" };
            format!("the question asks for the {end} value that the opponents can bring about")
        });
        product.into_iter().chain(end).chain(caveats.iter().cloned()).collect()
    }

    /// The lines that say what the export holds: its origin, the strategies and the notes.
    pub fn preamble(&self) -> Vec<String> {
        let mdp = self.mdp;
        let mut lines = vec![format!("Exported by nsg from a model of type {}.", mdp.model.kind)];
        if mdp.model.players.len() > mdp.followers.len() + 1 {
            lines.push("One scheduler makes the choices of all players that follow no strategy.".into());
        } else if mdp.model.kind == ModelKind::Pomdp && mdp.followers.is_empty() {
            lines.push("The scheduler sees the whole state.".into());
        }
        lines.extend(self.names.changes.iter().cloned());
        for part in &mdp.followers {
            lines.extend(part.named.text().lines().map(String::from));
        }
        lines.extend(self.notes().iter().map(|note| format!("note: {note}")));
        lines
    }

    /// Writes the preamble and the question as comments.
    pub fn write_preamble(&self, out: &mut dyn Write) -> io::Result<()> {
        let heading = if self.exported.serves_all { "property" } else { "property in state 0" };
        let question = self.question().map(|question| format!("{heading}: {question}"));
        write_comments(out, self.preamble().into_iter().chain(question))
    }
}

pub fn write_comments(out: &mut dyn Write, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| writeln!(out, "// {}", line.replace(char::is_control, " ")))
}
