//! State-space construction: from a typed model to the explicit game of its reachable states.
//!
//! In the order in which they build on each other:
//! - `failure`, `describe`, `odometer`: small shared pieces.
//! - `code`: expressions compiled for fast evaluation.
//! - `states/`: how states are stored, and the result, a [`StateSpace`].
//! - `initial/`: the initial states.
//! - `successors/`: the choices and successors of one state. The simulator uses this without a state space.
//! - `audit`: the warnings and errors that need all states.
//! - `build/`: [`explore`], the breadth-first search.
//! - `subsystems`: [`Spaces`], the entry point that also handles compositional models.

mod audit;
mod build;
mod code;
mod describe;
mod failure;
#[cfg(test)]
mod fuzz;
mod initial;
mod odometer;
mod states;
mod subsystems;
mod successors;
#[cfg(test)]
mod tests;

pub use build::{MAX_STATES, explore};
pub use describe::describe;
pub use failure::Failure;
pub use initial::initial_states;
pub use states::{Counts, Event, StateSpace};
pub use subsystems::Spaces;
pub use successors::{Choice, Stepper};
