//! The game, or the MDP that strategies leave, in the formats of other tools.

mod dot;
mod drn;
mod json;
mod prism;
mod question;

use std::io::{self, Write};

use crate::check::{Earnings, Induced, Stage};
use crate::game::{Game, Move, RowId, StateId};
use crate::number::{Rational, to_float};
use crate::program::ModelKind;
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

struct Export<'a> {
    induced: &'a Induced<'a>,
    game: &'a Game,
    /// As identifiers, for the formats that take no other names.
    labels: Vec<String>,
    rewards: Vec<String>,
}

/// Exact, unless it would overflow PRISM's integers and a float can stand for it.
fn literal(number: &Rational) -> String {
    let fits = i32::try_from(number.numerator()).is_ok() && i32::try_from(number.denominator()).is_ok();
    if fits || to_float(number).is_infinite() { number.to_string() } else { format!("{:e}", to_float(number)) }
}

pub fn write(out: &mut dyn Write, induced: &Induced, format: Format) -> io::Result<()> {
    let identifiers = |names: Vec<&str>, unnamed| {
        let mut taken = Identifiers::default();
        names.into_iter().map(|name| taken.add(if name.is_empty() { unnamed } else { name })).collect()
    };
    let Stage { labels, model, .. } = &induced.stage;
    let labels = identifiers(labels.iter().map(|(name, _)| name.as_str()).collect(), "label");
    let rewards =
        identifiers(model.rewards.iter().map(|own| own.name.as_deref().unwrap_or_default()).collect(), "reward");
    let export = Export { induced, game: induced.stage.objective.game(), labels, rewards };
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
        (state as usize) < self.game.initial.len()
    }

    fn is_deadlock(&self, state: StateId) -> bool {
        self.induced.stage.space.deadlocks[self.origin(state) as usize]
    }

    fn outcomes(&self, row: RowId) -> impl Iterator<Item = (StateId, &Rational)> {
        self.game.matrix.row(row).map(|(to, p)| (to, self.game.matrix.numbers.exact(p)))
    }

    fn state_reward<'e>(&self, earnings: &'e Earnings, state: StateId) -> &'e Rational {
        earnings.states.exact(self.origin(state))
    }

    fn action_reward(&self, earnings: &Earnings, state: StateId, row: RowId) -> Rational {
        earnings.steps.exact(row) - self.state_reward(earnings, state)
    }

    /// The rows of a state, each with a name of its own: its actions, joined. One may be empty.
    fn named_rows(&self, state: StateId) -> impl Iterator<Item = (RowId, String)> {
        let (mut taken, actions) = (Identifiers::default(), &self.induced.stage.model.actions);
        let name =
            |own: &Move| if let Move::Named(action) = own { Some(actions[*action as usize].as_str()) } else { None };
        self.game.rows(state).map(move |row| {
            (row, taken.add(&self.game.moves(row).iter().filter_map(name).collect::<Vec<_>>().join("_")))
        })
    }

    /// What the file holds, in `//` comments.
    fn preamble(&self, out: &mut dyn Write) -> io::Result<()> {
        let stage = &self.induced.stage;
        writeln!(out, "// Exported by nsg from a model of type {}.", stage.model.kind)?;
        if stage.model.players.len() > stage.parts.len() + 1 {
            writeln!(out, "// One scheduler makes the choices of all players that follow no strategy.")?;
        } else if stage.model.kind == ModelKind::Pomdp && stage.parts.is_empty() {
            writeln!(out, "// The scheduler sees the whole state.")?;
        }
        for part in &stage.parts {
            part.spelled
                .text()
                .lines()
                .try_for_each(|line| writeln!(out, "// {}", line.replace(char::is_control, " ")))?;
        }
        self.question().map_or(Ok(()), |question| writeln!(out, "// property: {question}"))
    }
}
