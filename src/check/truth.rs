//! The truth of a formula in each state, in Kleene's three-valued logic: a stop can leave a state undecided.

use crate::game::{StateId, StateSet, complement};

/// An under- and an over-approximation of the states in which a formula holds. They say nothing of states that the
/// formula was not evaluated in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Truth {
    /// Where it is proved to hold.
    pub sure: StateSet,
    /// Where it is not proved to fail.
    pub maybe: StateSet,
}

impl Truth {
    pub fn decided(set: StateSet) -> Self {
        Truth { maybe: set.clone(), sure: set }
    }

    /// From a verdict for each of `states`, among `count` states in all. `None` is undecided.
    pub fn from_verdicts(count: usize, states: &[StateId], verdicts: impl IntoIterator<Item = Option<bool>>) -> Self {
        let mut truth = Truth::decided(StateSet::with_capacity(count));
        for (&state, verdict) in states.iter().zip(verdicts) {
            truth.sure.set(state as usize, verdict == Some(true));
            truth.maybe.set(state as usize, verdict != Some(false));
        }
        truth
    }

    pub fn is_decided(&self) -> bool {
        self.sure == self.maybe
    }

    pub fn at(&self, state: StateId) -> Option<bool> {
        Some(self.sure[state as usize]).filter(|&sure| sure == self.maybe[state as usize])
    }

    /// Whether the formula holds in all of `states`, if that is decided.
    pub fn in_all(&self, states: &[StateId]) -> Option<bool> {
        let all = |set: &StateSet| states.iter().all(|&state| set[state as usize]);
        Some(all(&self.sure)).filter(|&sure| sure == all(&self.maybe))
    }

    pub fn negated(&self) -> Self {
        Truth { sure: complement(&self.maybe), maybe: complement(&self.sure) }
    }

    pub fn and(&self, other: &Truth) -> Self {
        Truth { sure: &self.sure & &other.sure, maybe: &self.maybe & &other.maybe }
    }

    pub fn or(&self, other: &Truth) -> Self {
        Truth { sure: &self.sure | &other.sure, maybe: &self.maybe | &other.maybe }
    }
}
