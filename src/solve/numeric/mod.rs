//! The numerical methods. Each is written once, for intervals of floats and for rationals.
//!
//! - `mean`: bounds on a weighted mean, which is the innermost loop.
//! - `simplex` and `matrix_game`: linear programs, and the values of matrix games.
//! - `bellman`: the Bellman operator.
//! - `elimination`: the linear system of a Markov chain. `krylov`: a guess at the solution of a large one.
//!   `anderson`: a guess at any fixed point.
//! - `topological`: an unbounded goal, one strongly connected component at a time. `compact` copies a large component
//!   for the sake of the cache.
//! - `strategy_iteration` and `value_iteration`: the two schemes for a cyclic component. `contraction` combines them
//!   where every row may leave the component, as under a discount.

pub mod anderson;
pub mod bellman;
mod compact;
mod contraction;
pub mod elimination;
mod krylov;
pub mod matrix_game;
mod mean;
pub mod simplex;
pub mod strategy_iteration;
pub mod topological;
pub mod value_iteration;
