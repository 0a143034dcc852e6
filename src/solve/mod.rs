//! Graph analysis and numerics: an [`Arena`] and a [`Goal`] in, proven bounds or exact values out.
//!
//! Bounds on probabilities are *sharp*: `lower` is 1 exactly where the value is 1, and `upper` is 0 exactly where it
//! is 0. Qualitative questions therefore never need rationals.

mod arena;
mod bellman;
mod components;
mod concurrent;
mod elimination;
mod extract;
mod goal;
mod horizon;
mod if_reached;
mod iteration;
mod long_run;
mod matrix_game;
mod parity;
mod policy;
mod qualitative;
pub mod simplex;
mod sources;
#[cfg(test)]
mod tests;
mod total;
mod value;
mod verdict;

pub use arena::{Arena, ArenaRows, Choices, Side};
pub use bellman::Bellman;
pub use components::{end_components, strongly_connected};
pub use goal::{Ending, Ends, Forever, Goal, Phase};
pub use long_run::with_policy as long_run_with_policy;
pub use sources::Sources;
pub use value::{Comparison, Threshold, Value, Values};

use crate::budget::{Budget, Stop};
use crate::number::{Exact, Interval, Scalar};

/// How hard to try with floats.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// The relative error that a step of a cyclic part may add.
    pub slack: f64,
    /// Bounds are left wide after this many sweeps of a cyclic part.
    pub sweeps: usize,
    /// Whether a concurrent game's probability 1, or reward 0, may be a limit that no strategy attains.
    pub limits: bool,
    pub budget: &'a Budget,
}

impl<'a> Effort<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Effort { slack: 1e-10, sweeps: 100_000, limits: true, budget }
    }
}

/// Bounds on the value of each state. Those of the roots are right for every goal, the others only without phases.
pub fn bounds(arena: &Arena, goal: &Goal, effort: Effort) -> Result<Vec<Interval>, Stop> {
    let range = goal.range();
    let mut values = solve::<Interval>(arena, goal, effort, None)?;
    for &state in arena.states() {
        values[state as usize] = values[state as usize].meet(range);
    }
    Ok(values)
}

/// As [`bounds`], in rationals. `near` are such bounds, and say which policies to try first.
pub fn exact(arena: &Arena, goal: &Goal, effort: Effort, near: &[Interval]) -> Result<Vec<Exact>, Stop> {
    if goal.phases.is_empty() {
        return solve(arena, goal, effort, Some(near));
    }
    // A concurrent game cannot do without bounds on what follows the phases.
    let guesses = arena.simultaneous && matches!(goal.ending, Ending::Total(..));
    let near = guesses.then(|| bounds(arena, &goal.without_phases(), effort)).transpose()?;
    solve(arena, goal, effort, near.as_deref())
}

fn solve<S: bellman::Solver>(
    arena: &Arena,
    goal: &Goal,
    effort: Effort,
    near: Option<&[Interval]>,
) -> Result<Vec<S>, Stop> {
    let bellman = Bellman::new(arena, goal.rewards.as_ref());
    let last = match &goal.ending {
        Ending::Payoff(payoff) => {
            let mut values = vec![S::ZERO; arena.capacity()];
            for &state in arena.states() {
                values[state as usize] = Scalar::of(&payoff.numbers, payoff.values[state as usize]);
            }
            values
        }
        Ending::Total(ends, forever) => total::solve(&bellman, ends, *forever, effort, near)?,
        Ending::IfReached(target) => {
            if_reached::solve(arena, goal.rewards.as_ref().expect("a reward goal"), target, effort)?
        }
        Ending::LongRun => long_run::solve(&bellman, effort)?,
        Ending::Parity(priorities) => parity::solve(arena, priorities, effort)?,
    };
    horizon::solve(&bellman, &goal.phases, last, effort.budget)
}
