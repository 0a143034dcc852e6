//! Why an answer is what it is. This layer reads a finished [`crate::check::Answer`], so it cannot change one.
//!
//! - `query` puts an explanation together;
//! - `sentences` says each rule in English, and `checklist` rewrites a list as lines of plain tests;
//! - `skipped` finds where a rule is passed over because its action is not enabled;
//! - `reply` follows the opponents' best reply: what it does, how often each rule decides, and the likeliest play;
//! - `horizon` finds a failing play where a step bound is too long for that;
//! - `shortfall` finds the cause of a threshold that is not met.

mod checklist;
mod explanation;
mod horizon;
mod query;
mod reply;
mod sentences;
mod shortfall;
mod skipped;

pub use checklist::checklist;
pub use explanation::{
    Cause, ExplainedObjective, ExplainedStrategy, Explanation, Explanations, LikeliestPlay, Reply, ReplyMove,
    RuleEffect, RuleFacts, Shortfall, Skipped, Usage,
};
pub use query::explain;
