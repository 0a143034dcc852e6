//! Reachability, safety and expected total reward, to which all other unbounded goals are reduced. The work is done in
//! `numeric::topological`; here each type of number picks its scheme for a cyclic component.

use crate::budget::Stop;
use crate::number::{Exact, Interval};
use crate::solve::numeric::bellman::BellmanScalar;
use crate::solve::numeric::topological::{self, OpenComponent};
use crate::solve::numeric::{strategy_iteration, value_iteration};
use crate::solve::{Bellman, Effort, Ends, Forever, concurrent};

/// A type of number in which total goals can be solved.
pub trait TotalScalar: BellmanScalar {
    /// Writes the values of the states of `component` into `values`, which has those of its exits.
    fn solve_component(component: &OpenComponent<Self>, values: &mut [Self]) -> Result<(), Stop>;
}

impl TotalScalar for Interval {
    fn solve_component(component: &OpenComponent<Self>, values: &mut [Self]) -> Result<(), Stop> {
        value_iteration::solve(component, values, Some(concurrent::narrow_by_stationary_strategies))
    }
}

impl TotalScalar for Exact {
    fn solve_component(component: &OpenComponent<Self>, values: &mut [Self]) -> Result<(), Stop> {
        if component.has_matrix_game() {
            concurrent::confirm_simplest(component, values)
        } else {
            strategy_iteration::solve_exactly(component, values)
        }
    }
}

/// The value of each state. A `seed` must enclose those values.
pub fn solve<S: TotalScalar>(
    bellman: &Bellman<S>,
    ends: &Ends,
    forever: Forever,
    effort: Effort,
    seed: Option<&[Interval]>,
) -> Result<Vec<S>, Stop> {
    topological::solve(bellman, ends, forever, effort, seed, S::solve_component)
}
