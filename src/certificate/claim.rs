//! The data: a bound on an expected payoff, one layer of its certificate, and what can be wrong with that.

use crate::game::{Game, Rewards, StateId, StateSet};
use crate::number::{Exact, Rational};

/// The states in which play ends, with a last payoff of 0 or of 1.
#[derive(Clone)]
pub struct Terminals {
    pub zero: StateSet,
    pub one: StateSet,
}

/// From each initial state of `game`, the claimant can keep the expected payoff on one side of `bound`, whatever its
/// opponent does. The payoff is the sum of the rewards until play ends, plus the last payoff.
pub struct Claim<'a> {
    pub game: &'a Game,
    /// All its states, in the order in which a certificate lists them.
    pub order: Vec<StateId>,
    /// The states in which the claimant picks the row. In all others its opponent does.
    pub owned: StateSet,
    /// Whether the claimant picks within intervals, and not its opponent.
    pub owns_intervals: bool,
    /// One for each row. They may be negative only if all states are terminal after the `phases`.
    pub rewards: Option<&'a Rewards>,
    /// So many steps with these terminal states, one after the other.
    pub phases: Vec<(u32, Terminals)>,
    /// The terminal states from then on.
    pub last: Terminals,
    /// The last payoff of a play that never ends.
    pub forever: Exact,
    pub bound: Rational,
    /// Whether the payoff is claimed to be at least `bound`, and not at most.
    pub is_lower: bool,
    pub is_strict: bool,
}

/// The promises for one step, by state.
pub struct Layer {
    /// `None` promises nothing.
    pub scores: Vec<Option<Rational>>,
    /// They matter only after the counted steps.
    pub ranks: Vec<u32>,
}

/// Why a certificate does not prove its claim.
#[derive(Debug, PartialEq)]
pub enum Rejection {
    /// The file is no certificate for this game.
    Damaged(String),
    /// The promise in this state is not kept, at this step or else after the counted ones.
    Broken(StateId, Option<u64>),
    /// What is promised in this initial state does not meet the bound.
    TooWeak(StateId),
}

impl Claim<'_> {
    /// For each counted step, from the last to the first: its number, and its terminal states.
    pub fn steps(&self) -> impl Iterator<Item = (u64, &Terminals)> {
        let count = self.phases.iter().map(|phase| u64::from(phase.0)).sum();
        (0..count).rev().zip(self.phases.iter().rev().flat_map(|(steps, own)| (0..*steps).map(move |_| own)))
    }

    /// `payoff` as a *score*, of which more is better for the claimant.
    pub fn score(&self, payoff: Rational) -> Rational {
        if self.is_lower { payoff } else { -payoff }
    }

    /// Whether a payoff with this `score` meets the bound.
    pub fn is_met_by(&self, score: &Rational) -> bool {
        let needed = self.score(self.bound.clone());
        *score > needed || *score == needed && !self.is_strict
    }
}
