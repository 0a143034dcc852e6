//! Which choices a set of enabled commands makes up, and whose they are.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::guards::CommandId;
use crate::diagnostic::Diagnostic;
use crate::explore::Event;
use crate::game::{ActionId, JointMove};
use crate::program::{Command, Model, Port};

pub const MAX_CHOICES: usize = 250_000;

/// Commands that fire together.
pub struct Firing {
    pub event: u32,
    /// Tells the alternatives of a dtmc apart.
    pub action: Option<ActionId>,
    pub commands: Range<usize>,
}

#[derive(Default)]
pub struct FiringPlan {
    pub firings: Vec<Firing>,
    pub commands: Vec<CommandId>,
}

impl FiringPlan {
    pub fn push(&mut self, event: u32, action: Option<ActionId>, commands: impl IntoIterator<Item = CommandId>) {
        let start = self.commands.len();
        self.commands.extend(commands);
        self.firings.push(Firing { event, action, commands: start..self.commands.len() });
    }
}

pub struct Planner<'m> {
    pub model: &'m Model,
    pub events: IndexSet<Event, FxBuildHasher>,
    pub ever_enabled: FixedBitSet,
    pub warnings: IndexSet<Diagnostic, FxBuildHasher>,
    /// The synchronisations whose first port this is.
    pub starting: FxHashMap<Port, Vec<usize>>,
}

pub fn too_many_choices(command: &Command) -> Diagnostic {
    Diagnostic::error(format!("a state has more than {MAX_CHOICES} choices"))
        .at(command.span)
        .label("with this command")
}

impl<'m> Planner<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut starting: FxHashMap<Port, Vec<usize>> = FxHashMap::default();
        for (index, synchronisation) in model.synchronisations.iter().enumerate() {
            starting.entry(synchronisation.ports[0]).or_default().push(index);
        }
        let ever_enabled = FixedBitSet::with_capacity(model.commands.len());
        Planner { model, events: IndexSet::default(), ever_enabled, warnings: IndexSet::default(), starting }
    }

    pub fn command(&self, command: CommandId) -> &'m Command {
        &self.model.commands[command as usize]
    }

    pub fn event(&mut self, moves: JointMove, alternatives: Vec<Vec<ActionId>>) -> u32 {
        self.events.insert_full(Event { moves, alternatives }).0 as u32
    }
}
