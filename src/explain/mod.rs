//! Why an answer is what it is. This layer reads a finished [`crate::check::Answer`], so it cannot change one.
//!
//! - `query` puts an explanation together;
//! - `sentences` says each rule in English;
//! - `reply` follows the opponents' best reply: what it does, how often each rule decides, and the likeliest play;
//! - `shortfall` finds the cause of a threshold that is not met.

mod explanation;
mod query;
mod reply;
mod sentences;
mod shortfall;

pub use explanation::{
    Cause, ExplainedStrategy, Explanation, Explanations, LikeliestPlay, Reply, ReplyMove, RuleFacts, Shortfall, Usage,
};
pub use query::explain;
