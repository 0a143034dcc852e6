// SHIM: use `Arena::predecessors` and `optimal_means`
#![allow(unused)]

use super::goals::MeanScalar;
use super::{Arena, Bellman, Effort, optimal_means};
use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, RowId, StateId};

pub struct Sources(Predecessors<(StateId, RowId)>);

impl Sources {
    pub fn new(arena: &Arena, budget: &Budget) -> Result<Self, Stop> {
        arena.predecessors(budget).map(Sources)
    }

    pub fn of(&self, state: StateId) -> &[(StateId, RowId)] {
        self.0.of(state)
    }
}

pub fn long_run_with_policy<S: MeanScalar>(bellman: &Bellman<S>, effort: Effort) -> Result<(Vec<S>, Vec<u32>), Stop> {
    optimal_means(bellman, bellman.arena.first(), effort).map(|(values, policy)| (values, policy.choices))
}
