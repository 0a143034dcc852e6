//! A directed graph: what is left of a game without its players and probabilities.

use std::cell::OnceCell;

use super::{Game, StateId, StateSet, everything, set_with};
use crate::budget::{Budget, Stop};

pub struct Graph {
    /// The successors of `s` are `targets[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    targets: Vec<StateId>,
    reversed: OnceCell<Box<Graph>>,
}

impl Default for Graph {
    fn default() -> Self {
        Graph { starts: vec![0], targets: Vec::new(), reversed: OnceCell::new() }
    }
}

impl Graph {
    /// One edge wherever some choice can lead from one state to another.
    pub fn of(game: &Game, budget: &Budget) -> Result<Self, Stop> {
        let (mut graph, mut last_source) = (Graph::default(), vec![StateId::MAX; game.state_count()]);
        for state in game.states() {
            budget.tick(state as usize)?;
            let successors = game.rows(state).flat_map(|row| game.matrix.successors(row)).copied();
            graph.push(successors.filter(|&next| std::mem::replace(&mut last_source[next as usize], state) != state));
        }
        Ok(graph)
    }

    /// Adds the next state. All are added before the graph is reversed.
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

    pub fn reversed(&self, budget: &Budget) -> Result<&Graph, Stop> {
        if let Some(reversed) = self.reversed.get() {
            return Ok(reversed);
        }
        // Each state's entry starts as the end of its range, and moves down as the range is filled.
        let mut starts = vec![0; self.starts.len()];
        for targets in self.targets.chunks(1 << 16) {
            budget.check()?;
            targets.iter().for_each(|&target| starts[target as usize] += 1);
        }
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut sources = vec![0; self.targets.len()];
        for state in (0..self.len() as StateId).rev() {
            budget.tick(state as usize)?;
            for &target in self.successors(state) {
                starts[target as usize] -= 1;
                sources[starts[target as usize] as usize] = state;
            }
        }
        Ok(self.reversed.get_or_init(|| Box::new(Graph { starts, targets: sources, reversed: OnceCell::new() })))
    }
}
