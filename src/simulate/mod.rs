//! Sampled plays: one to read, or many to estimate from.

mod estimate;
mod guided;
mod history;
mod plan;
mod plan_file;
mod starts;
mod walk;

pub use estimate::{Estimate, Estimates};
pub use fastrand::Rng;
pub use guided::Guided;
pub use plan::Plan;
pub use plan_file::{
    PlanGraphRecord, PlanMoveRecord, PlanNodeRecord, PlanOutcomeRecord, SavedProbability, SavedValue,
    WeightedNodeRecord,
};
pub use starts::Valuation;
pub use walk::Walk;

use crate::budget::Budget;
use crate::check::{Act, Step};
use crate::explore::Failure;

/// One of the choices that the strategies leave. Coins are thrown after it is made.
pub struct Offer {
    pub acts: Vec<Act>,
    /// A state that it may lead to, which tells apart two commands with one name.
    pub example: String,
}

/// A play in progress.
pub trait World {
    /// The current state, not yet left.
    fn step(&self) -> Result<Step, Failure>;
    /// Why there is no point in going on, if there is none.
    fn ending(&self) -> Option<&'static str>;
    fn offers(&self) -> Vec<Offer>;
    /// Takes an offer, or else the opponents' own choice. Gives what was played, and the chance of the outcome.
    fn advance(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<(Vec<Act>, f64), Failure>;
    /// From `runs` fresh plays.
    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure>;
}

/// One of `weighted`, whose weights sum to `total`, with its weight.
fn draw<T>(weighted: impl Iterator<Item = (T, f64)>, total: f64, rng: &mut Rng) -> (T, f64) {
    let (mut left, mut last) = (rng.f64() * total, None);
    for entry in weighted {
        left -= entry.1;
        last = Some(entry);
        if left < 0.0 {
            break;
        }
    }
    last.expect("a distribution")
}
