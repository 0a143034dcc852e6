//! The initial states that plays may start in. Each play draws one, all with the same probability.

use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, StateSpace, initial_states};
use crate::game::set_with;
use crate::program::{Model, Type};

/// Without a state space, initial states are listed until they hold this many values in all.
const MAX_VALUES: usize = 1 << 20;

/// Values for some of the variables, as `--initial` gives them. Each pair is the index of a variable and its value.
#[derive(Default)]
pub struct PartialState(pub Vec<(usize, i32)>);

/// The initial states that were listed without a state space, each as the values of all variables.
pub struct Starts {
    pub states: Vec<Vec<i32>>,
    /// Whether there are more, which were too many to list.
    pub is_partial: bool,
}

fn unmatched() -> Diagnostic {
    Diagnostic::error("no initial state has the values of `--initial`")
}

impl PartialState {
    /// Reads items such as `x=1` and `busy=false`.
    pub fn read(items: &[String], model: &Model) -> Result<Self, Diagnostic> {
        let names = || model.variables.iter().map(|variable| variable.name.as_str());
        let one = |item: &String| {
            let error = |why: &str| Diagnostic::error(format!("in `--initial {}`: {why}", item.trim()));
            let (name, value) = item.split_once('=').ok_or_else(|| error("expected `VARIABLE=VALUE`"))?;
            let (name, value) = (name.trim(), value.trim());
            let unknown = || error("there is no such variable").suggest(name, names());
            let place = names().position(|own| own == name).ok_or_else(unknown)?;
            let value = match model.variables[place].ty {
                Type::Bool => value.parse::<bool>().map(i32::from).map_err(|_| error("expected `true` or `false`")),
                _ => value.parse().map_err(|_| error("expected an integer")),
            };
            Ok((place, value?))
        };
        items.iter().map(one).collect::<Result<_, _>>().map(PartialState)
    }

    fn is_part_of(&self, values: &[i32]) -> bool {
        self.0.iter().all(|&(place, value)| values[place] == value)
    }

    /// Reorders the initial states of `space` so that those with these values come first, and gives their number.
    pub fn bring_forward(&self, space: &mut StateSpace) -> Result<usize, Diagnostic> {
        let has = |&state: &_| self.is_part_of(&space.values(state).collect::<Vec<_>>());
        let chosen = set_with(space.game.state_count(), space.game.initial().iter().copied().filter(has));
        Some(space.game.bring_forward(|state| chosen[state as usize])).filter(|&count| count > 0).ok_or_else(unmatched)
    }

    /// The initial states that have these values, found without a state space.
    pub fn starts(&self, model: &Model, budget: &Budget) -> Result<Starts, Failure> {
        // An `init` block may allow more states than can be listed. Narrowing the range of each given variable to its
        // value keeps the enumeration from visiting the states that do not match.
        let mut narrowed = model.clone();
        for &(place, value) in self.0.iter().filter(|_| model.initial.is_some()) {
            let variable = &mut narrowed.variables[place];
            if !(variable.low..=variable.high).contains(&value) {
                return Err(unmatched().into());
            }
            (variable.low, variable.high, variable.initial) = (value, value, value);
        }
        let (mut states, mut is_partial) = (Vec::new(), false);
        let listed = initial_states(&narrowed, budget, |values| {
            is_partial = states.len() * values.len() >= MAX_VALUES;
            if is_partial {
                // An error is the only way to end the enumeration. It is dropped below.
                return Err(Stop::Cancelled.into());
            }
            states.extend(self.is_part_of(values).then(|| values.to_vec()));
            Ok(())
        });
        match listed {
            Err(Failure::Error(error)) if states.is_empty() && !self.0.is_empty() => {
                Err(unmatched().note(error.message).into())
            }
            Err(failure) if !is_partial => Err(failure),
            _ if states.is_empty() => Err(unmatched().into()),
            _ => Ok(Starts { states, is_partial }),
        }
    }
}
