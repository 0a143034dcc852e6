//! The initial states that plays may start in. Each play draws one, all with the same chance.

use super::Rng;
use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, StateSpace, initial_states};
use crate::game::set_with;
use crate::program::{Model, Type};

/// Without a state space, initial states are listed until they hold this many values in all.
const MAX_VALUES: usize = 1 << 20;

/// Values for some variables, each given with its index.
#[derive(Default)]
pub struct Valuation(pub Vec<(usize, i32)>);

pub struct Starts {
    pub states: Vec<Vec<i32>>,
    /// Whether there are more, which were too many to list.
    pub is_partial: bool,
}

/// A lone start takes no random number.
pub(super) fn draw_start<'s, T>(starts: &'s [T], rng: &mut Rng) -> &'s T {
    &starts[if starts.len() > 1 { rng.u32(..starts.len() as u32) as usize } else { 0 }]
}

fn unmatched() -> Diagnostic {
    Diagnostic::error("no initial state has the values of `--initial`")
}

impl Valuation {
    /// From items such as `x=1` and `busy=false`.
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
        items.iter().map(one).collect::<Result<_, _>>().map(Valuation)
    }

    fn is_part_of(&self, values: &[i32]) -> bool {
        self.0.iter().all(|&(place, value)| values[place] == value)
    }

    /// Moves the initial states that have these values to the front, and counts them.
    pub fn bring_forward(&self, space: &mut StateSpace) -> Result<usize, Diagnostic> {
        let has = |&state: &_| self.is_part_of(&space.values(state).collect::<Vec<_>>());
        let chosen = set_with(space.game.state_count(), space.game.initial().iter().copied().filter(has));
        Some(space.game.bring_forward(|state| chosen[state as usize])).filter(|&count| count > 0).ok_or_else(unmatched)
    }

    /// The initial states that have these values, found without a state space.
    pub fn starts(&self, model: &Model, budget: &Budget) -> Result<Starts, Failure> {
        // With narrow ranges the other initial states, which may be countless, are never tried.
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
