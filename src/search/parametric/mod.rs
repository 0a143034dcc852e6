//! The search for the probabilities of randomised rules, once the enumeration has fixed their guards and supports.
//!
//! - `branch_and_bound` splits boxes of probabilities and samples them, for any judge.
//! - `lifting` bounds a box for any goal, by solving a game.
//! - Where a profile has a circuit, `sweep` lifts on that, `cuts` gives affine bounds, and `planes` combines them.
//!   `climb` improves a sample and rounds it, and `optimal_play` says where to start.
//! - `smt` states a tie that no bound can settle in real arithmetic, and `z3` puts it to that solver.

mod branch_and_bound;
mod climb;
mod cuts;
mod lifting;
mod optimal_play;
mod planes;
mod smt;
mod sweep;
mod z3;

pub use branch_and_bound::{BoundedProfile, search_probabilities};
pub use climb::Climber;
pub use lifting::lifting_bound;
pub use optimal_play::OptimalPlay;
pub use planes::Sample;
pub use smt::{Feasibility, decide_feasibility};
pub use sweep::CircuitSolver;
