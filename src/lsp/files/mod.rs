//! What the server knows about files.
//!
//! - `words`, `occurrences`: the names in a file, read off its tokens so that half-written text still has them.
//! - `document`: one version of one file.
//! - `workspace`: the open documents, and the model that each property file is about.
//! - `analysis`: the type checker's results for a file and its model.
//! - `commands`: the command that `m#3` names.
//! - `modes`: where a strategy tests and sets each `@n`.

mod analysis;
mod commands;
mod document;
mod modes;
mod occurrences;
mod words;
mod workspace;

pub use analysis::{Analysis, StrategyVocabulary};
pub use commands::command_at;
pub use document::Document;
pub use modes::{mode_uses, offered_modes};
pub use occurrences::{Namespace, Occurrence};
pub use words::{NameKind, Word, WordRole, words};
pub use workspace::{FileScope, Workspace, model_path};
