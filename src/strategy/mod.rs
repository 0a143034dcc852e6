//! Natural strategies (Jamroga, Malvone, Murano 2019), and what is left of a game once they are played.

mod rules;

pub use rules::{Condition, Guard, Rule, Strategy};
