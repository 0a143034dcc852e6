//! What an operator returns.

use crate::budget::Stop;
use crate::check::answer::{Details, WitnessStart};
use crate::check::context::Context;
use crate::game::{StateId, set_with};
use crate::strategy::Strategy;

/// How many of the states that a witness serves are named, and how many of those that it does not.
const NAMED_STATES: usize = 20;

/// An engine fills this in as it goes, so that a stop keeps all that was proved before it.
pub struct OperatorAnswer<T> {
    /// The results in the states that the operator was evaluated in.
    pub by_state: T,
    /// About the first of those states. They stay empty unless the context is a reported one.
    pub details: Details,
    /// Why some results are not settled, if any are not.
    pub stop: Option<Stop>,
}

impl<T> OperatorAnswer<T> {
    pub(super) fn new(by_state: T) -> Self {
        OperatorAnswer { by_state, details: Details::default(), stop: None }
    }

    /// The witness, as a list for each searched member. Empty if there is none.
    pub fn lists(&self) -> Vec<Strategy> {
        self.details.strategies.iter().map(|named| named.strategy.clone()).collect()
    }

    pub fn has_witness(&self) -> bool {
        !self.details.strategies.is_empty()
    }

    /// Keeps `stop` as the reason, unless there is an earlier one.
    pub(super) fn note_stop(&mut self, stop: Option<Stop>) {
        self.stop = self.stop.take().or(stop);
    }
}

/// Whether the user must be told which state a witness for the first of `states` is for.
pub fn has_other_starts(context: &Context, states: &[StateId]) -> bool {
    context.initial().len() > 1 || states != context.initial()
}

/// `serves` says of each of `states` whether the witness for the first does as well there as any strategy, if that is
/// known.
pub fn witness_start(context: &Context, states: &[StateId], serves: &[Option<bool>]) -> WitnessStart {
    let (space, initial) = (context.space, set_with(context.state_count(), context.initial().iter().copied()));
    let [served, missed] = [true, false].map(|wanted| {
        let own = || states.iter().zip(serves).filter(|entry| *entry.1 == Some(wanted));
        (own().count(), own().take(NAMED_STATES).map(|(&state, _)| space.describe(state)).collect())
    });
    let are_initial = states.iter().all(|&state| initial[state as usize]);
    WitnessStart { state: space.describe(states[0]), are_initial, count: states.len(), served, missed }
}
