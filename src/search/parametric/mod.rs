//! The search for the probabilities of randomised rules, once the enumeration has fixed their guards and supports.
//!
//! - `branch_and_bound` splits boxes of probabilities and samples them, for any judge.
//! - `lifting` and `slope` are two bounds on a box, for a judge to use.
//! - `smt` states a tie that no bound can settle in real arithmetic, and `z3` puts it to that solver.

mod branch_and_bound;
mod lifting;
mod slope;
mod smt;
mod z3;

pub use branch_and_bound::{BoundedProfile, search_probabilities};
pub use lifting::lifting_bound;
pub use slope::slope_bound;
pub use smt::{Feasibility, decide_feasibility};
