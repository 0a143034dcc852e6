//! From text to a syntax tree with spans, and back to formatted text.
//!
//! - `lexer` makes tokens, and `adapter` and `operators` retag those whose meaning depends on their neighbours.
//! - `parser` runs the grammar in `grammar/`, whose actions call `builder` and `chains`. `errors` words its errors,
//!   `refusals` names what only other tools have, and `results` attaches `// RESULT` comments to the properties.
//! - `families/` finds loops and computed names.
//! - `tree/` holds the types of the tree.
//! - `drn/` reads Storm's explicit format into such a tree.
//! - `file_kind` tells models from property files.
//! - `outline` cuts the tokens into statements, for the formatter (`format/`) and the language server.
//! - `identifiers` makes up names for exported files.

mod adapter;
mod builder;
mod chains;
mod drn;
mod errors;
mod families;
mod file_kind;
mod format;
mod identifiers;
mod lexer;
mod operators;
mod outline;
mod parser;
mod refusals;
mod results;
mod tree;

pub use adapter::{FUNCTIONS, NUMERIC_QUANTIFIERS};
pub use chains::operand_to_merge;
pub use drn::is_drn;
pub use families::MAX_NESTING;
pub use file_kind::{FileKind, names_model};
pub use format::format;
pub use identifiers::Identifiers;
pub use lexer::Token;
pub use outline::{BlockPart, Outline, Statement};
pub use parser::too_deep;
pub use refusals::DISCOUNT_NEEDS_TOTAL;
pub use tree::*;
