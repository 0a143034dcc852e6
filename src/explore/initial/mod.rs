//! The initial states. `search` solves an `init` block by branch and prune, and `boxes` is the interval constraint
//! propagation that prunes.

mod boxes;
mod search;

pub use search::initial_states;
