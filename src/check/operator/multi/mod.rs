//! Operators with several objectives: from a Boolean combination of subqueries to criteria on one product game, and
//! back to an answer. The mathematics is in [`crate::multi`] for unrestricted strategies, and in [`crate::search`] for
//! natural ones.

mod natural;
mod normal_form;
mod plan;
mod query;
mod subqueries;
mod task;
mod unrestricted;

pub use normal_form::{NormalForm, guarantees};
pub use query::{admit, common_discount, query, single_objective};
pub use subqueries::{label, questions, structures};
pub use task::{MultiOperator, MultiOutcome};
