//! A directed graph, with its shortest paths and fair cycles.

use std::cell::OnceCell;
use std::convert::Infallible;

use crate::game::{Game, StateId, StateSet, complement};
use crate::solve::strongly_connected;

const NONE: StateId = StateId::MAX;

pub struct Graph {
    /// The successors of `s` are `targets[starts[s]..starts[s + 1]]`.
    starts: Vec<u32>,
    targets: Vec<StateId>,
    reversed: OnceCell<Box<Graph>>,
}

/// A finite path, or a lasso: then the last state is the one at index `cycle`, and what lies between repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walk {
    pub states: Vec<StateId>,
    pub cycle: Option<usize>,
}

pub fn members(set: &StateSet) -> impl Iterator<Item = StateId> {
    set.ones().map(|state| state as StateId)
}

impl Walk {
    pub fn finite(states: Vec<StateId>) -> Self {
        Walk { states, cycle: None }
    }

    pub fn steps(&self) -> usize {
        self.states.len() - 1
    }

    pub fn end(&self) -> StateId {
        self.states[self.steps()]
    }

    /// `rest` starts where this finite path ends.
    pub fn then(mut self, rest: Walk) -> Walk {
        self.states.pop();
        let cycle = rest.cycle.map(|cycle| cycle + self.states.len());
        self.states.extend(rest.states);
        Walk { states: self.states, cycle }
    }

    /// The same infinite path with the shortest cycle, entered as early as can be.
    pub fn tightened(mut self) -> Walk {
        let Some(mut cycle) = self.cycle else { return self };
        let round = &self.states[cycle + 1..];
        let repeats =
            |&period: &usize| round.len().is_multiple_of(period) && round[period..] == round[..round.len() - period];
        let period = (1..round.len()).find(repeats).unwrap_or(round.len());
        while cycle > 0 && self.states[cycle - 1] == self.states[cycle - 1 + period] {
            cycle -= 1;
        }
        self.states.truncate(cycle + period + 1);
        Walk { states: self.states, cycle: Some(cycle) }
    }
}

impl Graph {
    pub fn new(starts: Vec<u32>, targets: Vec<StateId>) -> Self {
        Graph { starts, targets, reversed: OnceCell::new() }
    }

    /// One edge wherever some choice can lead from one state to another.
    pub fn of(game: &Game) -> Self {
        let (mut starts, mut targets) = (Vec::with_capacity(game.state_count() + 1), Vec::new());
        let mut last_source = vec![NONE; game.state_count()];
        starts.push(0);
        for state in game.states() {
            for row in game.rows(state) {
                for &next in game.matrix.successors(row) {
                    if std::mem::replace(&mut last_source[next as usize], state) != state {
                        targets.push(next);
                    }
                }
            }
            starts.push(targets.len() as u32);
        }
        Graph::new(starts, targets)
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn set(&self, states: impl IntoIterator<Item = StateId>) -> StateSet {
        let mut set = StateSet::with_capacity(self.len());
        set.extend(states.into_iter().map(|state| state as usize));
        set
    }

    pub fn everywhere(&self) -> StateSet {
        complement(&self.set([]))
    }

    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        &self.targets[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    pub fn reversed(&self) -> &Graph {
        self.reversed.get_or_init(|| {
            // Each state's entry starts as the end of its range, and moves down as the range is filled.
            let mut starts = vec![0; self.starts.len()];
            self.targets.iter().for_each(|&target| starts[target as usize] += 1);
            (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
            let mut sources = vec![0; self.targets.len()];
            for state in (0..self.len() as StateId).rev() {
                for &target in self.successors(state) {
                    starts[target as usize] -= 1;
                    sources[starts[target as usize] as usize] = state;
                }
            }
            Box::new(Graph::new(starts, sources))
        })
    }

    /// A shortest path from one of `starts` to a `goal`, with every state before that `allowed`.
    pub fn shortest(
        &self,
        starts: impl IntoIterator<Item = StateId>,
        allowed: &StateSet,
        goal: impl Fn(StateId) -> bool,
    ) -> Option<Walk> {
        let (mut queue, mut parent) = (Vec::from_iter(starts), vec![NONE; self.len()]);
        queue.iter().for_each(|&start| parent[start as usize] = start);
        let mut head = 0;
        while let Some(&state) = queue.get(head) {
            head += 1;
            if goal(state) {
                let back = |&state: &StateId| Some(parent[state as usize]).filter(|&parent| parent != state);
                let mut states: Vec<StateId> = std::iter::successors(Some(state), back).collect();
                states.reverse();
                return Some(Walk::finite(states));
            }
            for &next in if allowed[state as usize] { self.successors(state) } else { &[] } {
                if parent[next as usize] == NONE {
                    parent[next as usize] = state;
                    queue.push(next);
                }
            }
        }
        None
    }

    /// The states of `region`, reached from `starts` within it, on a cycle there that meets every set of `fairness`.
    pub fn on_fair_cycles(&self, starts: &StateSet, region: &StateSet, fairness: &[StateSet]) -> StateSet {
        let roots: Vec<StateId> = members(&(starts & region)).collect();
        let successors = |state| self.successors(state).iter().copied().filter(|&next| region[next as usize]);
        let mut fair = StateSet::with_capacity(self.len());
        let Ok(()) = strongly_connected::<_, Infallible>(self.len(), &roots, successors, |component| {
            let cyclic = component.len() > 1 || self.successors(component[0]).contains(&component[0]);
            if cyclic && fairness.iter().all(|set| component.iter().any(|&state| set[state as usize])) {
                fair.extend(component.iter().map(|&state| state as usize));
            }
            Ok(())
        });
        fair
    }

    /// A lasso within `region` whose cycle meets every set of `fairness`. It goes to the nearest such cycle, and then
    /// the shortest way from each set to the next (Clarke, Grumberg, McMillan and Zhao 1995).
    pub fn lasso(&self, starts: &StateSet, region: &StateSet, fairness: &[StateSet]) -> Option<Walk> {
        let fair = self.on_fair_cycles(starts, region, fairness);
        let mut walk = self.shortest(members(starts), region, |state| fair[state as usize])?;
        let (entry, cycle) = (walk.end(), walk.steps());
        // A path from the entry that stays where the entry can be reached stays in its component.
        let returning =
            if fairness.is_empty() { fair } else { super::ctl::until(self, &fair, self.set([entry]), None) };
        for set in fairness {
            if !walk.states[cycle..].iter().any(|&state| set[state as usize]) {
                let meets = |state: StateId| set[state as usize] && returning[state as usize];
                let leg = self.shortest([walk.end()], &returning, meets)?;
                walk = walk.then(leg);
            }
        }
        let back = self.shortest(self.successors(walk.end()).iter().copied(), &returning, |state| state == entry)?;
        walk.states.extend(back.states);
        Some(Walk { cycle: Some(cycle), ..walk })
    }
}
