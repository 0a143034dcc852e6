//! A firing plan says which choices a set of enabled commands makes up: which commands fire together in each, and with
//! which moves. It does not depend on the state in any other way, so states with the same enabled commands share it.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::guards::CommandId;
use crate::diagnostic::Diagnostic;
use crate::explore::Event;
use crate::game::{ActionId, Commands, JointMove, RowTag};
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
    /// The distinct events so far.
    pub events: IndexSet<Event, FxBuildHasher>,
    /// The distinct pairs of an event and of command actions so far.
    pub tags: IndexSet<RowTag, FxBuildHasher>,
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
        Planner {
            model,
            events: IndexSet::default(),
            tags: IndexSet::default(),
            ever_enabled,
            warnings: IndexSet::default(),
            starting,
        }
    }

    pub fn command(&self, command: CommandId) -> &'m Command {
        &self.model.commands[command as usize]
    }

    /// The index of this event, which is added if it is new.
    pub fn event(&mut self, moves: JointMove, alternatives: Vec<Vec<ActionId>>) -> u32 {
        self.events.insert_full(Event { moves, alternatives }).0 as u32
    }

    /// The index of the tag for `event` with `commands`, which may come in any order and more than once.
    pub fn tag(&mut self, event: u32, mut commands: Commands) -> u32 {
        commands.sort_unstable();
        commands.dedup();
        self.tags.insert_full(RowTag::new(event, commands)).0 as u32
    }

    /// The tag of an event whose commands no rule can name.
    pub fn tag_without_commands(&mut self, moves: JointMove, alternatives: Vec<Vec<ActionId>>) -> u32 {
        let event = self.event(moves, alternatives);
        self.tag(event, Commands::new())
    }

    /// The tag of the row into which two choices with one event are merged.
    pub fn merged_tag(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (&self.tags[a as usize], &self.tags[b as usize]);
        self.tag(a.joint_move, a.commands.iter().chain(&b.commands).copied().collect())
    }

    pub fn event_of(&self, tag: u32) -> &Event {
        &self.events[self.tags[tag as usize].joint_move as usize]
    }
}
