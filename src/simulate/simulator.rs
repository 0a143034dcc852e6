//! What `nsg simulate` needs of a game, whether or not its state space is built.

use fastrand::Rng;

use super::estimate::Estimates;
use crate::budget::Budget;
use crate::check::{PlayerMove, Step};
use crate::explore::Failure;

/// One of the choices that the strategies leave open. The coins of randomised rules are thrown after it is made.
pub struct Offer {
    pub moves: Vec<PlayerMove>,
    /// A state that the choice may lead to, which tells apart two commands with the same label.
    pub example: String,
}

/// How a state was left.
pub struct Transition {
    /// What each player did, after all coins have fallen.
    pub moves: Vec<PlayerMove>,
    /// The probability of the successor that was drawn.
    pub probability: f64,
}

/// A play in progress.
pub trait Simulator {
    /// Describes the current state. The step has no moves yet.
    fn step(&self) -> Result<Step, Failure>;

    /// Says why the play is over, or gives `None` if there is a point in going on.
    fn ending(&self) -> Option<&'static str>;

    /// The choices that are open in the current state.
    fn offers(&self) -> Vec<Offer>;

    /// Goes on to the next state by the choice with the index `offer` among [`Self::offers`]. Without an index, the
    /// opponents make the choice.
    fn take(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<Transition, Failure>;

    /// Estimates from `runs` fresh plays of at most `steps` steps each. The play in progress is left as it is.
    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure>;
}
