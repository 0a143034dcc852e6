//! What the commands share on the command line.
//!
//! - `shared` has the groups of options that several commands take.
//! - `prism` translates PRISM's spellings of options.

mod prism;
mod shared;

pub use prism::respelled;
pub use shared::{ModelArguments, ScenarioArguments};
