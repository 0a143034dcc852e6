//! A coalition on a state space: what each member observes, and whether it follows a declared list, is searched for, or
//! is unrestricted.

mod audit;
mod counterparts;
mod members;
mod observation;
mod open_choices;
mod total;

pub use audit::{check_last_rule, dead_rules, repertoire};
pub use counterparts::{match_moves, match_observables};
pub use members::{ResolvedCoalition, searched_member};
pub use observation::Observation;
pub use open_choices::{require_decided_choices, require_owners};
pub use total::{hold_to_total_lists, require_total_lists};
