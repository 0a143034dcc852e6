//! A directed graph: what is left of a game without its players and probabilities.

use std::cell::OnceCell;

use super::{Game, Predecessors, StateId, StateSet, everything, set_with};
use crate::budget::{Budget, Stop};

pub struct Graph {
    /// The successors of `s` are `targets[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    targets: Vec<StateId>,
    predecessors: OnceCell<Predecessors<StateId>>,
}

impl Default for Graph {
    fn default() -> Self {
        Graph { starts: vec![0], targets: Vec::new(), predecessors: OnceCell::new() }
    }
}

impl Graph {
    /// The graph with an edge wherever some row of `game` can lead from one state to another.
    pub fn of(game: &Game, budget: &Budget) -> Result<Self, Stop> {
        let (mut graph, mut last_source) = (Graph::default(), vec![StateId::MAX; game.state_count()]);
        for state in game.states() {
            budget.tick(state as usize)?;
            let successors = game.rows(state).flat_map(|row| game.matrix().successors(row)).copied();
            graph.push(successors.filter(|&next| std::mem::replace(&mut last_source[next as usize], state) != state));
        }
        Ok(graph)
    }

    /// Adds the next state. All must be added before [`Self::predecessors`] is called.
    pub fn push(&mut self, successors: impl IntoIterator<Item = StateId>) {
        successors.into_iter().for_each(|next| self.targets.push(next));
        self.starts.push(self.targets.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    pub fn set(&self, states: impl IntoIterator<Item = StateId>) -> StateSet {
        set_with(self.len(), states)
    }

    pub fn everywhere(&self) -> StateSet {
        everything(self.len())
    }

    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        &self.targets[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    /// The transposed graph, with the predecessors of each state in ascending order. It is computed once.
    pub fn predecessors(&self, budget: &Budget) -> Result<&Predecessors<StateId>, Stop> {
        if let Some(predecessors) = self.predecessors.get() {
            return Ok(predecessors);
        }
        let predecessors = Predecessors::new(self.len(), |edges| {
            for state in 0..self.len() as StateId {
                budget.tick(state as usize)?;
                self.successors(state).iter().for_each(|&to| edges.add(to, state));
            }
            Ok(())
        })?;
        Ok(self.predecessors.get_or_init(|| predecessors))
    }
}
