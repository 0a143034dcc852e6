//! The syntax tree: `items` has the declarations, `expr` the expressions and queries, and `node` what they share.
//! `families` has the loops and computed names, and `source_map` the text that they expand to. Many types here have a
//! namesake in `program`, which is the same construct with its names and types resolved.

mod explicit;
mod expr;
mod families;
mod items;
mod node;
mod source_map;

pub use explicit::*;
pub use expr::*;
pub use families::*;
pub use items::*;
pub use node::*;
pub use source_map::*;
