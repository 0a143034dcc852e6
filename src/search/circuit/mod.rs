//! A parametric MDP as an arithmetic circuit in floats, which may have cycles. It is built once for a profile, and then
//! swept for every box of probabilities.
//!
//! A node stands for a score, so the opponents always minimise. A coin over m actions is a chain of m − 1 flips, each
//! with one parameter. Constants are rounded up and weights to nearest, so a sweep that allows for
//! [`Circuit::rounding`] proves upper bounds. They hold on the closed cube, where an action may have probability 0.
//!
//! `graph` is the data. `unfold` makes a template from a game, and `instantiate` a circuit from that and some lists.
//! Both end with `simplify`, which orders the nodes and merges equal ones.

mod graph;
mod instantiate;
mod simplify;
mod unfold;

pub use graph::{Circuit, Gate, HUGE, MINUS_INFINITY, Stage, Wire};
pub use instantiate::ThrownCoin;
pub use unfold::Template;
