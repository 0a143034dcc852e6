//! CTL* model checking on the graph of a game: whether some path satisfies an LTL formula, and a witness if one does.
//! Probabilities and players play no part.
//!
//! - `kripke`, `walk`: the input, a Kripke structure, and the output, a finite path or a lasso.
//! - `ctl`: the fixed points of CTL.
//! - `search`: shortest paths and fair cycles.
//! - `product`: the product with a Büchi automaton, for general LTL.
//! - `exists`: the entry points, which pick the cheapest of these for each subformula.

mod ctl;
mod exists;
mod kripke;
mod product;
mod search;
#[cfg(test)]
mod tests;
mod walk;

pub use kripke::Kripke;
pub use walk::Walk;
