//! The syntax of families: `for` loops, and names with braces.
//!
//! - `names` merges each name with its braces into one token, and `loops` retags the words of loops.
//! - `marks` gathers what the parser sees of them into the pieces that an expansion replaces.

mod loops;
mod marks;
mod names;

pub use loops::{pair_loops, retag_loops};
pub use marks::Marks;
pub use names::{MAX_NESTING, braces, merge_indices};
