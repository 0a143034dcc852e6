//! Solves any goal: first its ending, with the solver for that kind, and then its counted steps, backwards.

use super::long_run::{self, MeanScalar};
use super::{horizon, if_reached, parity, total};
use crate::budget::Stop;
use crate::number::{Exact, Interval, Scalar};
use crate::solve::intervals::{Refinement, needs_expansion};
use crate::solve::{Arena, Bellman, Effort, Ending, Goal};

/// Bounds on the value of each state. If the goal has phases, only those of the roots are right.
pub fn bounds(arena: &Arena, goal: &Goal, effort: Effort) -> Result<Vec<Interval>, Stop> {
    seeded_bounds(arena, goal, effort, None)
}

/// As [`bounds`], for a goal without phases if there is a `seed`. That must enclose the value of each state.
pub fn seeded_bounds(
    arena: &Arena,
    goal: &Goal,
    effort: Effort,
    seed: Option<&[Interval]>,
) -> Result<Vec<Interval>, Stop> {
    let range = goal.range();
    let mut values = match needs_expansion(arena, goal, effort.budget)? {
        true => with_intervals(arena, goal, effort, |own| own.solve(|arena, goal| bounds(arena, goal, effort)))?,
        false => solve::<Interval>(arena, goal, effort, seed)?,
    };
    for &state in arena.states() {
        let known = seed.map_or(range, |seed| seed[state as usize].meet(range));
        values[state as usize] = values[state as usize].meet(known);
    }
    Ok(values)
}

/// As [`bounds`], in rationals. `seed` is the result of [`bounds`], and says which policies and values to try first.
pub fn exact(arena: &Arena, goal: &Goal, effort: Effort, seed: &[Interval]) -> Result<Vec<Exact>, Stop> {
    if needs_expansion(arena, goal, effort.budget)? {
        return with_intervals(arena, goal, effort, |own| {
            if own.generates_corners() {
                own.solve(|arena, goal| bounds(arena, goal, effort))?;
            }
            own.solve(|arena, goal| exact(arena, goal, effort, &bounds(arena, goal, effort)?))
        });
    } else if goal.phases.is_empty() {
        return solve(arena, goal, effort, Some(seed));
    }
    // In a concurrent game the exact values are guessed from bounds, which must be those of what follows the phases.
    let needs_seed = arena.is_simultaneous() && matches!(goal.ending, Ending::Total(..));
    let seed = needs_seed.then(|| bounds(arena, &goal.without_phases(), effort)).transpose()?;
    solve(arena, goal, effort, seed.as_deref())
}

/// As [`solve`], where `solve_ending` gives the values after the phases.
fn with_intervals<S: MeanScalar>(
    arena: &Arena,
    goal: &Goal,
    effort: Effort,
    solve_ending: impl FnOnce(&mut Refinement) -> Result<Vec<S>, Stop>,
) -> Result<Vec<S>, Stop> {
    let after_phases = solve_ending(&mut Refinement::new(arena, &goal.without_phases(), effort))?;
    horizon::solve(&Bellman::new(arena, goal.rewards.as_ref()), &goal.phases, after_phases, effort.budget)
}

fn solve<S: MeanScalar>(arena: &Arena, goal: &Goal, effort: Effort, seed: Option<&[Interval]>) -> Result<Vec<S>, Stop> {
    let bellman = Bellman::new(arena, goal.rewards.as_ref());
    let after_phases = match &goal.ending {
        Ending::Payoff(payoff) => {
            let mut values = vec![S::ZERO; arena.capacity()];
            for &state in arena.states() {
                values[state as usize] = Scalar::of(&payoff.numbers, payoff.values[state as usize]);
            }
            values
        }
        Ending::Total(ends, forever) => total::solve(&bellman, ends, *forever, effort, seed)?,
        Ending::IfReached(target) => {
            if_reached::solve(arena, goal.rewards.as_ref().expect("a reward goal"), target, effort)?
        }
        Ending::LongRun => long_run::solve(&bellman, effort)?,
        Ending::Parity(priorities) => parity::solve(arena, priorities, effort)?,
    };
    horizon::solve(&bellman, &goal.phases, after_phases, effort.budget)
}
