//! Natural strategies (Jamroga, Malvone, Murano 2019), and what is left of a game once they are played.

mod atom;
mod classes;
mod machine;
mod mix;
mod product;
mod rules;
pub mod unroll;

// SHIM: use crate::evaluate
#[allow(unused)]
pub use crate::evaluate::{Applied, Follower, apply};
pub use atom::{Atom, ObservableId, Relation};
pub use classes::{ClassId, ClassSet, Classes};
pub use machine::{Label, Machine, Matcher, UNDECIDED, UNREACHED};
pub use mix::{Toss, mixed, mixtures};
pub use product::{Cells, with_memory};
pub use rules::{Condition, Guard, Rule, Strategy};
