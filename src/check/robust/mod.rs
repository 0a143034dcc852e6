//! `--robust`: the same strategies must serve every initial state at every point of a sweep.
//!
//! - `sharing` gives the members the same atoms and moves at all points.
//! - `joint` evaluates the operator's operands at each point, and numbers their players and actions alike.
//! - `answer` finds the worst case, or the best lists for it.

mod answer;
mod joint;
mod sharing;

pub use answer::check_robust;
pub use joint::JointOperator;
