//! Builds the state space by breadth-first search, as a pipeline of three stages. States pass through it in batches.
//!
//! 1. `expander` computes the successors of a batch. Several threads do that at once.
//! 2. `search` numbers them, batch after batch. So states have the same numbers for any number of threads.
//! 3. `recorder` appends their rows to the matrix, on any one thread at a time.
//!
//! `workers` has the queues between the stages, and the threads that help. `path` shows the way to an error.

mod expander;
mod path;
mod recorder;
mod search;
mod workers;

pub use search::{MAX_STATES, explore};
