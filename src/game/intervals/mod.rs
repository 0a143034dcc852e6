//! Uncertain probabilities, as in robust MDPs (Iyengar 2005; Nilim, El Ghaoui 2005). After all moves, *nature* picks a
//! distribution from a polytope, afresh at each step.
//!
//! A row with intervals keeps its place in the matrix. Its entries there are one distribution that the intervals allow,
//! with every possible successor. That serves for the graph and for heuristics; a proof must read the row's [`Part`]s.
//!
//! - `bounds`: an interval for each branch of one command. `polytope`: the commands that fire together.
//! - `parts`: the table beside the matrix. `corners`: nature's picks, one by one.

mod bounds;
mod corners;
mod parts;
mod polytope;

pub use bounds::{BranchBounds, GreedyCorner, PickedNumbers, Weight};
pub use corners::{NaturesPick, all_picks};
pub use parts::{Part, PartTable};
pub use polytope::{Corner, UncertaintySet};
