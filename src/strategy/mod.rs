//! Natural strategies (Jamroga, Malvone, Murano 2019), and what is left of a game once they are played.

mod apply;
mod classes;
mod machine;
mod mix;
mod rules;
mod unroll;

pub use apply::{Applied, Cells, Follower, apply, with_memory};
pub use classes::{ClassId, ClassSet, Classes};
pub use machine::{Label, Machine, Matcher, UNDECIDED, UNREACHED};
pub use mix::{Toss, mixed, mixtures};
pub use rules::{Condition, Guard, Rule, Strategy};
