//! A firing plan says which choices a set of enabled commands makes up: which commands fire together in each, and with
//! which moves. It does not depend on the state in any other way, so states with the same enabled commands share it.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::guards::CommandId;
use super::tags::Tags;
use crate::diagnostic::Diagnostic;
use crate::game::ActionId;
use crate::program::{Command, Model, Port};

/// The most choices that one state may have.
pub const MAX_CHOICES: usize = 250_000;

/// Commands that fire together. This is one choice or, in a dtmc, one of the alternatives that its only choice mixes.
pub struct Firing {
    /// An index into `Planner::tags`.
    pub tag: u32,
    /// The action that the commands synchronise on, outside a csg.
    pub action: Option<ActionId>,
    /// The commands, as a range of `FiringPlan::commands`.
    pub commands: Range<usize>,
}

#[derive(Default)]
pub struct FiringPlan {
    pub firings: Vec<Firing>,
    pub commands: Vec<CommandId>,
}

impl FiringPlan {
    pub fn push(&mut self, tag: u32, action: Option<ActionId>, commands: impl IntoIterator<Item = CommandId>) {
        let start = self.commands.len();
        self.commands.extend(commands);
        self.firings.push(Firing { tag, action, commands: start..self.commands.len() });
    }
}

/// Makes firing plans, and collects what is learnt on the way.
pub struct Planner<'m> {
    pub model: &'m Model,
    pub tags: Tags,
    /// The commands that were enabled in some state so far.
    pub ever_enabled: FixedBitSet,
    pub warnings: IndexSet<Diagnostic, FxBuildHasher>,
    /// For each port, the indices of the model's synchronisations that have it as their first port.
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
        Planner { model, tags: Tags::default(), ever_enabled, warnings: IndexSet::default(), starting }
    }

    pub fn command(&self, command: CommandId) -> &'m Command {
        &self.model.commands[command as usize]
    }
}
