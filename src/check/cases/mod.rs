//! The cases that one profile of lists must all serve: the look-alike starts of `subjective`, the initial states and
//! points of `--robust`, and the replies of `against`. A value is that of the worst case.
//!
//! - `point` finds the worst case of given lists in one model, and `reply` searches the limited opponents' lists for it.
//! - `verifier` does so over all points, and keeps the cases for the search.

mod point;
mod reply;
mod verifier;

pub use point::{Point, worst_guarantee};
pub use verifier::Cases;
