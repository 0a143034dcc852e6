//! The numerical methods. Each is written once, for intervals of floats and for rationals.
//!
//! - `mean`: bounds on a weighted mean, which is the innermost loop.
//! - `simplex` and `matrix_game`: linear programs, and the values of matrix games.
//! - `bellman`: the Bellman operator. `robust`: its step over a row with intervals.
//! - `elimination`: the linear system of a Markov chain. `anderson`: a guess at any fixed point. `guess/`: strategy
//!   iteration in plain floats, over sparse solvers.
//! - `topological`: an unbounded goal, one strongly connected component at a time. `compact` copies a large component
//!   for the sake of the cache, and `waves` finds those that can be solved at once.
//! - `value_iteration` is the scheme for a cyclic component. Where it is slow it turns to `inductive`, which proves a
//!   guess, or to `strategy_iteration`, which also gives exact values.

pub mod anderson;
pub mod bellman;
mod compact;
pub mod elimination;
pub mod guess;
mod inductive;
pub mod matrix_game;
pub mod mean;
pub mod robust;
pub mod simplex;
pub mod strategy_iteration;
pub mod topological;
pub mod value_iteration;
mod waves;
