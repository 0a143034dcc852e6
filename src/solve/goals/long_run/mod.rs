//! The expected long-run average reward of a step, or mean payoff.
//!
//! - `gain`: the best mean within one end component.
//! - `mdp`: the values where one side alone chooses.
//! - `candidates`: heuristics that suggest a policy for each side of a game.
//! - `game`: the values of a game, proved by evaluating those candidates.

mod candidates;
mod gain;
mod game;
mod mdp;

pub use gain::MeanScalar;
pub use game::{optimal_means, solve};
