//! Local search. It finds lists far beyond the sizes that can be enumerated, and proves nothing: every list that it
//! proposes is solved by the judge.
//!
//! - `guide` reads from the relaxation what each action gives away, and `learn` weighs that by the visits under the
//!   lists that were tried.
//! - `examples` packs those costs so that a list can be tried on them in a microsecond.
//! - `neighbours` changes a list at random, `grow` extends a guard greedily, and `anneal` fits a list with both.
//! - `rounds` repeats fitting, solving and learning.

mod anneal;
mod examples;
mod grow;
mod guide;
mod learn;
mod neighbours;
mod rounds;

pub use rounds::LocalSearch;
