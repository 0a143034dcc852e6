//! Step-bounded goals, by backward induction. Only the states that play can have reached by a step get a value for it,
//! so in the end only those of the roots are right.

use rayon::prelude::*;

use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::solve::Phase;
use crate::solve::numeric::bellman::{Bellman, BellmanScalar};

const CHUNK: usize = 256;

/// The values before `phases`, given the `values` after them.
pub fn solve<S: BellmanScalar>(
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
            let states = bellman.arena.states_within(start + step);
            let fill = |(states, fresh): (&[StateId], &mut [S])| {
                budget.check()?;
                for (&state, value) in states.iter().zip(fresh) {
                    *value = phase.ends.payoff(state).map_or_else(|| bellman.state(state, &values, budget), Ok)?;
                }
                Ok(())
            };
            budget.spend(50 * states.len());
            fresh.resize(states.len(), S::ZERO);
            if states.len() > 8 * CHUNK {
                states.par_chunks(CHUNK).zip(fresh.par_chunks_mut(CHUNK)).try_for_each(fill)?;
            } else {
                states.chunks(CHUNK).zip(fresh.chunks_mut(CHUNK)).try_for_each(fill)?;
            }
            let mut changed = false;
            for (&state, value) in states.iter().zip(&mut fresh) {
                changed |= values[state as usize] != *value;
                std::mem::swap(&mut values[state as usize], value);
            }
            // At a fixpoint, the remaining steps of this phase would change nothing.
            if !changed {
                break;
            }
        }
    }
    Ok(values)
}
