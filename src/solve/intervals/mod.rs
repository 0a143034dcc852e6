//! Arenas whose rows have intervals. Under a step bound, or where no such row lies on a cycle, the robust Bellman step of
//! `numeric::robust` is enough. Anything else is solved on an ordinary arena, in which nature's picks are moves of its side.
//!
//! - `expansion` writes that arena.
//! - `refinement` serves the commands whose corners are too many to be written out.

mod expansion;
mod refinement;

pub use expansion::needs_expansion;
pub use refinement::Refinement;
