//! The complete search: an enumeration of lists by rising total size, with branch and bound on their prefixes.
//!
//! - `tree` stores the prefixes, and rebuilds the lists of each.
//! - `enumerator` extends, bounds, closes and solves them in batches.

mod enumerator;
mod tree;

pub use enumerator::Enumerator;
