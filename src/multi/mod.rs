//! Several objectives that one strategy must meet together, in games whose two sides move in turn.
//!
//! Nothing is read off an approximation. What is achievable is shown by a strategy, whose guarantees are computed afresh
//! by `solve`; what is not, by a half-space that provably holds all achievable vectors. In between, the answer is a
//! [`Stop`](crate::budget::Stop) that names the reason.

mod amounts;
mod claim;
mod conjunction;
mod contest;
mod controller;
mod criterion;
mod enclosure;
mod evaluate;
mod frontier;
mod geometry;
mod joint;
mod layers;
mod means;
mod optimum;
mod pareto;
mod rests;
mod sandwich;
mod score;
mod sets;
mod shims;
mod sources;
mod staircase;
mod sums;
#[cfg(test)]
mod tests;
mod weighted;

pub use claim::{Disjunction, achievability, holds};
pub use conjunction::Achievability;
pub use contest::TurnBasedGame;
pub use controller::WitnessStrategy;
pub use criterion::{Criterion, Predicate, Requirement, predicates};
#[allow(unused)]
pub use evaluate::MultiQuery;
pub use joint::{MultiObjective, SingleObjective};
pub use optimum::optimum;
pub use pareto::{ParetoVertex, pareto};
pub use score::{MaxObjective, Numerics, SignedValue};
pub use shims::*; // SHIM

/// How close to the boundary of an achievable set, relatively, the convex sets of a game are taken.
const RESOLUTION: f64 = 1e-7;

const ON_THE_BOUNDARY: &str = "the bounds lie on the boundary of the achievable set, or too close to it to tell";
const NOT_STOPPING: &str = "the game is not stopping: play can stay for ever where a total can still change";
const NOT_CONTROLLABLE: &str = "the game is not controllable multichain: play can come to states from which the \
                                coalition cannot get back to those with better means";
const TOO_UNEQUAL: &str = "the values of one objective differ too much in size for the floats that trace its set";
const MIXED_KINDS: &str = "against opponents, the objectives must be all means and ratios, or all totals and \
                           probabilities of safe or co-safe formulas";
