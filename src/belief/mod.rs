//! The best value on a pomdp, over all strategies that see the observations and remember everything.
//!
//! That value is the one of the *belief MDP*, which may be infinite. So a part of it is unfolded, and the beliefs on
//! its frontier are cut off with bounds from both sides (Bork, Katoen, Quatmann, "Under-Approximating Expected Total
//! Rewards in POMDPs", 2022). Every belief has proven bounds at every moment.
//!
//! All values within this layer are *scores*: more is better, whichever side the player is.
//!
//! - `mean` bounds an expectation, and `pomdp` sorts the states of an objective by their observations.
//! - `unfolding` has the beliefs and their transitions, in exact arithmetic.
//! - `pessimistic` and `optimistic` are the cut-offs. Each learns, and keeps what is of use in a `cache`.
//! - `bounded` is the unfolding with bounds on each belief.
//! - `trials` tightens these along single plays, and `truncated` by handing a finite MDP to `solve`.
//! - `rounds` takes turns between those two, and `controller` reads off the best policy that was found.
//! - `supports` stands apart: it decides whether some strategy wins on every path.

mod bounded;
mod cache;
mod controller;
mod mean;
mod optimistic;
mod pessimistic;
mod pomdp;
mod rounds;
mod supports;
#[cfg(test)]
mod tests;
mod trials;
mod truncated;
mod unfolding;

pub use controller::ControllerNode;
pub use rounds::{BeliefQuestion, is_met};
pub use supports::wins_surely;
