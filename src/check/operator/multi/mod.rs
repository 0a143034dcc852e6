//! Operators with several objectives: from a Boolean combination of subqueries to criteria on one product game, and
//! back to an answer. The mathematics is in [`crate::multi`] for unrestricted strategies, and in [`crate::search`] for
//! natural ones. Most searches need no product: `constrained` makes them searches for one objective under constraints.

mod constrained;
mod joint;
mod natural;
mod normal_form;
mod objectives;
mod plan;
mod query;
mod subqueries;
mod task;
mod unrestricted;

pub use constrained::SeparateQueries;
pub use joint::CombinedObjectives;
pub use normal_form::{NormalForm, guarantees};
pub use objectives::{common_discount, single_objective};
pub use query::{admit, query};
pub use subqueries::{label, questions, structures};
pub use task::{MultiOperator, MultiOutcome};
