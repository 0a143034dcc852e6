//! `--robust`: the same strategies must serve every initial state at every point of a sweep.
//!
//! - `joint` evaluates the operator's operands at each point, and numbers their players, actions and atoms alike.
//! - `answer` finds the worst case, or the best lists for it.

mod answer;
mod joint;

pub use answer::check_robust;
pub use joint::JointOperator;
