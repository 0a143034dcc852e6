//! The first stage: a [`Stepper`] that fills batches. Each has its own tables of probabilities and of tags, so a batch
//! also carries the entries that are new since the stepper's last one.

use crate::budget::Budget;
use crate::explore::Event;
use crate::explore::successors::{Ranges, Stepper, SuccessorBatch, Tags};
use crate::game::{Commands, StateId};
use crate::number::Rational;
use crate::program::Model;

/// A job with more successors than this is given up, so that the batches under way take little memory.
const MOST_SUCCESSORS: usize = 1 << 17;

/// The choices of some consecutive states.
#[derive(Default)]
pub struct Batch {
    pub outcomes: SuccessorBatch,
    /// The number of each successor in `outcomes`, as far as the search has given them.
    pub targets: Vec<StateId>,
    /// The [`BatchExpander::index`] of its maker.
    pub expander: usize,
    pub new_numbers: Vec<Rational>,
    pub new_tags: Vec<(Event, Commands)>,
}

pub struct BatchExpander<'m> {
    pub stepper: Stepper<'m>,
    index: usize,
    /// How many entries of the stepper's tables its batches have carried.
    numbers_sent: usize,
    tags_sent: usize,
}

impl<'m> BatchExpander<'m> {
    pub fn new(model: &'m Model, ranges: Ranges<'m>, index: usize) -> Self {
        BatchExpander { stepper: Stepper::within(model, ranges), index, numbers_sent: 0, tags_sent: 0 }
    }

    /// Adds to a `batch` of this expander what is needed to read it.
    pub fn sign(&mut self, batch: &mut Batch) {
        let (numbers, planner) = (&self.stepper.updates.arithmetic.numbers, &self.stepper.planner);
        batch.expander = self.index;
        batch.new_numbers.extend(numbers.ids_from(self.numbers_sent).map(|id| numbers.exact(id).clone()));
        let Tags { events, tags } = &planner.tags;
        let new_tags = tags[self.tags_sent..].iter();
        batch.new_tags.extend(new_tags.map(|tag| (events[tag.joint_move as usize].clone(), tag.commands.clone())));
        (self.numbers_sent, self.tags_sent) = (numbers.ids().len(), tags.len());
    }

    /// Fills the empty `batch` for the packed `states`, out of turn. It gives up at an error, and at a warning that it
    /// has not met before: the search then steps these states in turn, so that users are always told of the same one.
    pub fn ahead(&mut self, states: &[u64], mut batch: Batch, budget: &Budget) -> Option<Batch> {
        let warnings = self.stepper.warning_count();
        for (step, state) in states.chunks_exact(self.stepper.updates.layout.words).enumerate() {
            budget.tick(step).ok().filter(|()| batch.outcomes.probabilities.len() <= MOST_SUCCESSORS)?;
            self.stepper.step(state, &mut batch.outcomes).ok()?;
        }
        (self.stepper.warning_count() == warnings).then(|| {
            self.sign(&mut batch);
            batch
        })
    }
}
