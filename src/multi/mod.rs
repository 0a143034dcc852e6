//! Multi-objective queries: several objectives that one strategy must meet together, in MDPs and turn-based games.
//!
//! A vector of values is *achievable* if one strategy of the coalition guarantees it against all opponents. No answer
//! is read off an approximation. That a vector is achievable is shown by a strategy, whose guarantees `solve` computes
//! afresh; that it is not, by a half-space that provably contains all achievable vectors. If neither is found, the
//! answer is a [`Stop`](crate::budget::Stop) that names the reason.
//!
//! Each part imports only from those before it:
//!
//! | part | its job |
//! | --- | --- |
//! | `limits` | the reasons for which a query stays undecided |
//! | `geometry` | polyhedra, and the linear programs over them |
//! | `problem/` | the game, the objectives on it, and the value of each objective alone |
//! | `controller` | strategies with finite memory, which are the witnesses |
//! | `weighted_sum` | what optimising a weighted sum of objectives takes, with or without opponents |
//! | `mdp/` | weighted sums where no opponent has a choice |
//! | `game/` | weighted sums and value iteration over polytopes, against opponents |
//! | `pareto/` | under- and over-approximations of the achievable set, and their refinement |
//! | `query/` | achievability, numerical and Pareto queries, and the evaluation of given lists of rules |

mod controller;
mod game;
mod geometry;
mod limits;
mod mdp;
mod pareto;
mod problem;
mod query;
#[cfg(test)]
mod tests;
mod weighted_sum;

pub use controller::{Controller, WitnessStrategy};
pub use pareto::ParetoVertex;
#[cfg(test)]
pub use problem::Numerics;
pub use problem::{
    Criterion, MultiObjective, ObjectiveState, ProductMemory, Requirement, SignedValue, SingleObjective, TurnBasedGame,
    predicates,
};
pub use query::{Achievability, MultiQuery, achievability, optimum, pareto};
