//! Arenas whose rows have intervals. A step bound needs only a robust Bellman step, which is in `numeric::robust`. Every
//! other goal is solved on an ordinary arena, in which nature's picks are moves of its side.
//!
//! - `expansion` writes that arena.
//! - `refinement` serves the commands whose corners are too many to be written out.

mod expansion;
mod refinement;

pub use refinement::Refinement;
