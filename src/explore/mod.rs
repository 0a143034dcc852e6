//! From a typed model to the game of its reachable states.
//!
//! A step has three stages: `guards` finds the enabled commands, `plan` works out which choices they make up, and
//! `step` computes the successors. Few sets of enabled commands occur, so the rules of each model type are applied
//! once for each set, outside the hot loop.

mod audit;
mod build;
mod code;
mod concurrent;
#[cfg(test)]
mod fuzz;
mod guards;
mod initial;
mod layout;
mod parts;
mod plan;
mod ranges;
mod region;
mod rewards;
mod space;
mod step;
mod table;
#[cfg(test)]
mod tests;
mod update;

pub use build::explore;
pub use initial::initial_states;
pub use parts::Spaces;
pub use plan::Event;
pub use space::{Counts, StateSpace};
pub use step::{Choice, Stepper};

use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::program::{Model, Type, Value, Variable};

/// Unless the user says otherwise.
pub const MAX_STATES: usize = 100_000_000;

#[derive(Debug)]
pub enum Failure {
    Error(Diagnostic),
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Failure::Stopped(stop)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Failure::Error(error)
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Error(error) => error,
            Failure::Stopped(stop) => Diagnostic::error(stop.to_string()),
        }
    }
}

fn value_of(variable: &Variable, value: i32) -> Value {
    if variable.ty == Type::Bool { Value::Bool(value != 0) } else { Value::Int(value.into()) }
}

/// A valuation as `x=1, damp=false`.
pub fn describe(variables: &[Variable], values: &[i32]) -> String {
    let pairs = variables.iter().zip(values).map(|(each, &value)| format!("{}={}", each.name, value_of(each, value)));
    pairs.collect::<Vec<_>>().join(", ")
}

/// Actions as `[a,b]`.
fn bracketed(model: &Model, actions: impl IntoIterator<Item = crate::game::ActionId>) -> String {
    let names: Vec<&str> = actions.into_iter().map(|action| model.actions[action].as_str()).collect();
    format!("[{}]", names.join(","))
}
