//! The game, or the MDP that strategies leave, in the formats of other tools.

mod dot;
mod drn;
mod json;
mod literal;
mod names;
mod prism;
mod question;

use std::io::{self, Write};

use self::names::Names;
use crate::budget::Budget;
use crate::check::{Earnings, Induced};
use crate::game::{Game, Move, Moves, RowId, StateId};
use crate::number::Rational;
use crate::program::ModelKind;
use crate::solve::Side;
use crate::syntax::Identifiers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A picture, for Graphviz
    Dot,
    /// Storm's explicit format
    Drn,
    /// A plain PRISM `mdp` or `dtmc`
    Prism,
    /// States, choices and transitions, for your own programs
    Json,
}

impl Format {
    /// A picture shows the game itself, whatever the property.
    pub fn states_a_question(self) -> bool {
        self != Format::Dot
    }
}

struct Export<'a> {
    induced: &'a Induced<'a>,
    game: &'a Game,
    /// For the formats that take only identifiers.
    names: Names,
    /// For the loops that may write nothing for long. The writer itself is to stop the others.
    budget: &'a Budget,
}

pub fn write(out: &mut dyn Write, induced: &Induced, format: Format, budget: &Budget) -> io::Result<()> {
    let export = Export { induced, game: induced.stage.objective.game(), names: Names::new(induced), budget };
    match format {
        Format::Dot => export.dot(out),
        Format::Drn => export.drn(out),
        Format::Prism => export.prism(out),
        Format::Json => export.json(out),
    }
}

impl Export<'_> {
    fn is_chain(&self) -> bool {
        self.induced.stage.model.kind == ModelKind::Dtmc
    }

    fn origin(&self, state: StateId) -> StateId {
        self.induced.stage.objective.origin(state)
    }

    /// A product numbers its roots first.
    fn is_initial(&self, state: StateId) -> bool {
        (state as usize) < self.game.initial().len()
    }

    fn is_deadlock(&self, state: StateId) -> bool {
        self.induced.stage.space.deadlocks[self.origin(state) as usize]
    }

    fn outcomes(&self, row: RowId) -> impl Iterator<Item = (StateId, &Rational)> {
        self.game.matrix().row(row).map(|(to, p)| (to, self.game.matrix().numbers.exact(p)))
    }

    fn labels_of(&self, state: StateId) -> impl Iterator<Item = usize> {
        (0..self.induced.labels.len()).filter(move |&label| self.induced.labels[label].1[state as usize])
    }

    fn action_reward(&self, earnings: &Earnings, state: StateId, row: RowId) -> Rational {
        earnings.steps.exact(row) - earnings.states.exact(state)
    }

    /// Nobody moves in the loop of a state that settles the property.
    fn moves(&self, state: StateId, row: RowId) -> &Moves {
        if self.induced.stage.objective.goal.ends_at(state) { Moves::new(&[]) } else { self.game.moves(row) }
    }

    /// The rows of a state, each with a name of its own: its actions, joined. One may be empty.
    fn named_rows(&self, state: StateId) -> impl Iterator<Item = (RowId, String)> {
        let (mut taken, actions) = (Identifiers::default(), &self.names.actions);
        let name =
            |own: &Move| if let Move::Named(action) = own { Some(actions[action.index()].as_str()) } else { None };
        self.game.rows(state).map(move |row| {
            (row, taken.add(&self.moves(state, row).iter().filter_map(name).collect::<Vec<_>>().join("_")))
        })
    }

    /// What a reader could not tell from the states and choices.
    fn notes(&self) -> Vec<String> {
        let Induced { question, is_product, is_declared, caveats, .. } = self.induced;
        let product =
            is_product.then(|| "the states also keep track of the property, and those that settle it loop".into());
        let has_ends = *is_declared && self.game.matrix().row_count() > self.game.state_count();
        let end = question.as_ref().filter(|_| has_ends).map(|question| {
            let end = if question.chooser == Side::Min { "least" } else { "greatest" };
            format!("the question asks for the {end} value that the opponents can bring about")
        });
        product.into_iter().chain(end).chain(caveats.iter().cloned()).collect()
    }

    /// What the file holds, in `//` comments.
    fn preamble(&self, out: &mut dyn Write) -> io::Result<()> {
        let stage = &self.induced.stage;
        let mut lines = vec![format!("Exported by nsg from a model of type {}.", stage.model.kind)];
        if stage.model.players.len() > stage.parts.len() + 1 {
            lines.push("One scheduler makes the choices of all players that follow no strategy.".into());
        } else if stage.model.kind == ModelKind::Pomdp && stage.parts.is_empty() {
            lines.push("The scheduler sees the whole state.".into());
        }
        lines.extend(self.names.changes.iter().cloned());
        for part in &stage.parts {
            lines.extend(part.spelled.text().lines().map(String::from));
        }
        lines.extend(self.notes().iter().map(|note| format!("note: {note}")));
        let heading = if self.induced.serves_all { "property" } else { "property in state 0" };
        lines.extend(self.question().map(|question| format!("{heading}: {question}")));
        lines.iter().try_for_each(|line| writeln!(out, "// {}", line.replace(char::is_control, " ")))
    }
}
