//! The table of who does what in a choice. Few choices differ in that, so each holds an index.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::explore::Event;
use crate::game::{ActionId, Commands, JointMove, RowTag};

#[derive(Default)]
pub struct Tags {
    pub events: IndexSet<Event, FxBuildHasher>,
    /// The distinct pairs of an event and of command actions.
    pub tags: IndexSet<RowTag, FxBuildHasher>,
}

impl Tags {
    /// The index of `event`, which is added if it is new.
    pub fn event(&mut self, event: Event) -> u32 {
        self.events.insert_full(event).0 as u32
    }

    /// The index of the tag for `event` with `commands`, which may come in any order and more than once.
    pub fn tag(&mut self, event: u32, mut commands: Commands) -> u32 {
        commands.sort_unstable();
        commands.dedup();
        self.tags.insert_full(RowTag::new(event, commands)).0 as u32
    }

    /// The tag of an event whose commands no rule can name.
    pub fn without_commands(&mut self, moves: JointMove, alternatives: Vec<Vec<ActionId>>) -> u32 {
        let event = self.event(Event { moves, alternatives });
        self.tag(event, Commands::new())
    }

    /// The tag of the row into which two choices with one event are merged.
    pub fn merged(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (&self.tags[a as usize], &self.tags[b as usize]);
        self.tag(a.joint_move, a.commands.iter().chain(&b.commands).copied().collect())
    }

    #[inline]
    pub fn event_of(&self, tag: u32) -> &Event {
        &self.events[self.tags[tag as usize].joint_move as usize]
    }
}
