//! The choices of one state, and their successors.
//!
//! `stepper` computes them in three steps:
//! 1. `guards` finds the enabled commands.
//! 2. A `plan` says which of them fire together in each choice. `interleaved` and `concurrent` make plans by the rules
//!    of the model type. Few sets of enabled commands occur, so plans are cached and those rules stay outside the hot
//!    loop. `tags` numbers the moves that they give each choice.
//! 3. `distributions` evaluates probabilities, `updates` assignments, and `ranges` checks the assigned values.
//!
//! For a model that lists its states, `explicit` takes the place of the first and the last step.

mod concurrent;
mod distributions;
mod explicit;
mod guards;
mod interleaved;
mod plan;
mod ranges;
mod stepper;
mod tags;
mod updates;

#[cfg(test)]
pub use guards::GuardIndex;
pub use ranges::Ranges;
pub use stepper::{Choice, FiringOutcomes, MAX_OUTCOMES, Stepper, SuccessorBatch};
pub use tags::Tags;
