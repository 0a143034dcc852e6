//! Ways to rule out memoryless deterministic lists without solving them.
//!
//! - `regret` bounds the value of a list by a sum over its classes.
//! - `projection` uses that sum to bound the size of any good list.
//! - `traces` recognises a list that acts like one already solved.
//!
//! [`Pruner`](super::tuning::Pruner) names these and the pruners that are part of a search.

mod projection;
mod regret;
mod traces;

pub use projection::{ProjectedProblem, Projector};
pub use regret::{RegretBound, RegretLimit};
pub use traces::{DecisionTrace, TraceCache};
