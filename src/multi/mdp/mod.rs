//! Weighted sums of objectives where no opponent has a choice, so that the game is an MDP.
//!
//! The achievable set of an MDP is a convex polytope, and for each weight vector some strategy attains the optimal
//! weighted sum. Such sums therefore describe the set in full (Forejt, Kwiatkowska, Parker 2012).
//!
//! `end_components` finds where a strategy with finite totals can stay for ever. `stopping` turns a weighted sum into
//! one total reward, earned on the way to such a component and on stopping there.

mod end_components;
mod stopping;

pub use stopping::StoppingMdp;
