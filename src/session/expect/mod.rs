//! `--test`: compares answers with the `// RESULT` comments of a property file, as PRISM does.
//!
//! - `result` reads what one comment expects, and decides whether an answer meets it.
//! - `comments` finds the comment that applies to a property at a point of a sweep, and evaluates its expressions.

mod comments;
mod result;

pub use comments::{ExpressionValues, ResultExpressions};
