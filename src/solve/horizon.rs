//! Counted steps, by backward induction.

use rayon::prelude::*;

use super::Phase;
use super::bellman::{Bellman, Solver};
use crate::budget::{Budget, Stop};
use crate::game::StateId;

const CHUNK: usize = 2048;

/// The values before `phases`, given those after them.
pub fn solve<S: Solver>(
    bellman: &Bellman<S>,
    phases: &[Phase],
    mut values: Vec<S>,
    budget: &Budget,
) -> Result<Vec<S>, Stop> {
    let mut start: u64 = phases.iter().map(|phase| u64::from(phase.steps)).sum();
    let mut fresh = Vec::new();
    for phase in phases.iter().rev() {
        start -= u64::from(phase.steps);
        for step in (0..u64::from(phase.steps)).rev() {
            // What play cannot have reached by now needs no value.
            let states = bellman.arena.states_within(start + step);
            let value = |&state: &StateId| phase.ends.payoff(state).unwrap_or_else(|| bellman.state(state, &values));
            let mut changed = false;
            fresh.clear();
            budget.spend(50 * states.len());
            for slice in states.chunks(64 * CHUNK) {
                budget.check()?;
                if slice.len() > CHUNK {
                    fresh.par_extend(slice.par_iter().with_min_len(CHUNK / 4).map(value));
                } else {
                    fresh.extend(slice.iter().map(value));
                }
            }
            for (&state, value) in states.iter().zip(fresh.drain(..)) {
                changed |= values[state as usize] != value;
                values[state as usize] = value;
            }
            if !changed {
                break;
            }
        }
    }
    Ok(values)
}
