//! Graph analysis and numerics: an [`Arena`] and a [`Goal`] go in, and a [`Solution`] comes out, with proven bounds on
//! the values and, on request, exact values and an optimal [`Policy`].
//!
//! Bounds on probabilities are *sharp*: `lower` is 1 exactly where the value is 1, and `upper` is 0 exactly where it
//! is 0. Qualitative questions therefore never need rationals.
//!
//! Each part uses only those before it:
//!
//! - `side`, `grouping`, `arena`, `goal`, `effort`, `value` and `policy` are the data.
//! - `graph` needs no numbers: components, attractors, and the states whose value is 0, 1 or infinite.
//! - `numeric` has the Bellman operator, the iteration schemes, linear systems and matrix games.
//! - `concurrent` has what is needed only where the sides move at once.
//! - `intervals` turns an arena with uncertain probabilities into ordinary ones.
//! - `goals` has a solver for each kind of goal.
//! - `seed`, `solution` and `verdict` are the interface: warm starts, values that are refined on demand, and
//!   thresholds.
//! - `extraction` turns values into an optimal policy.

mod arena;
mod concurrent;
mod effort;
mod extraction;
mod goal;
mod goals;
mod graph;
mod grouping;
mod intervals;
mod numeric;
mod policy;
mod seed;
mod side;
mod solution;
#[cfg(test)]
mod tests;
mod value;
mod verdict;

pub use arena::Arena;
pub use effort::Effort;
pub use extraction::optimal_rows;
pub use goal::{Ending, Ends, Forever, Goal, Phase};
pub use goals::{RewardMemory, bounds, exact, optimal_means};
pub use graph::{Attractor, accepting_end_components, end_components, strongly_connected};
pub use grouping::{ArenaRows, Choices};
pub use numeric::anderson::Anderson;
pub use numeric::bellman::{Bellman, BellmanScalar};
pub use numeric::robust::best_picks;
pub use numeric::simplex;
pub use policy::{NoPolicy, Policy};
pub use side::Side;
pub use solution::Solution;
pub use value::{Comparison, Threshold, Value};
