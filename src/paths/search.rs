//! Searches in a graph, for shortest paths and for fair cycles. A cycle is fair if it visits each of some given sets of
//! states, as in generalised Büchi acceptance; one exists just if a strongly connected component with a cycle meets
//! every set.

use super::{Walk, ctl};
use crate::budget::{Budget, Stop};
use crate::game::{Graph, StateId, StateSet, members};
use crate::solve::strongly_connected;

const NONE: StateId = StateId::MAX;

impl Graph {
    /// A shortest path from one of `starts` to a state that satisfies `goal`, on which every earlier state is
    /// `allowed`.
    pub fn shortest(
        &self,
        starts: impl IntoIterator<Item = StateId>,
        allowed: &StateSet,
        budget: &Budget,
        goal: impl Fn(StateId) -> bool,
    ) -> Result<Option<Walk>, Stop> {
        let (mut queue, mut parent) = (Vec::from_iter(starts), vec![NONE; self.len()]);
        queue.iter().for_each(|&start| parent[start as usize] = start);
        let mut head = 0;
        while let Some(&state) = queue.get(head) {
            head += 1;
            budget.tick(head)?;
            if goal(state) {
                let back = |&state: &StateId| Some(parent[state as usize]).filter(|&parent| parent != state);
                let mut states: Vec<StateId> = std::iter::successors(Some(state), back).collect();
                states.reverse();
                return Ok(Some(Walk::finite(states)));
            }
            for &next in if allowed[state as usize] { self.successors(state) } else { &[] } {
                if parent[next as usize] == NONE {
                    parent[next as usize] = state;
                    queue.push(next);
                }
            }
        }
        Ok(None)
    }

    /// The states that lie on a fair cycle within `region`, and can be reached from `starts` within `region`. A fair
    /// cycle visits every set of `fairness`.
    pub fn on_fair_cycles(
        &self,
        starts: &StateSet,
        region: &StateSet,
        fairness: &[StateSet],
        budget: &Budget,
    ) -> Result<StateSet, Stop> {
        let roots: Vec<StateId> = members(&(starts & region)).collect();
        let successors = |state| self.successors(state).iter().copied().filter(|&next| region[next as usize]);
        let mut fair = StateSet::with_capacity(self.len());
        strongly_connected(self.len(), &roots, successors, budget, |component| {
            let cyclic = component.len() > 1 || self.successors(component[0]).contains(&component[0]);
            if cyclic && fairness.iter().all(|set| component.iter().any(|&state| set[state as usize])) {
                fair.extend(component.iter().map(|&state| state as usize));
            }
            Ok(())
        })?;
        Ok(fair)
    }

    /// A lasso within `region` whose cycle visits every set of `fairness`. It goes to the nearest such cycle, and then
    /// takes a shortest path from each set to the next (Clarke, Grumberg, McMillan and Zhao 1995).
    pub fn lasso(
        &self,
        starts: &StateSet,
        region: &StateSet,
        fairness: &[StateSet],
        budget: &Budget,
    ) -> Result<Option<Walk>, Stop> {
        let fair = self.on_fair_cycles(starts, region, fairness, budget)?;
        let Some(mut walk) = self.shortest(members(starts), region, budget, |state| fair[state as usize])? else {
            return Ok(None);
        };
        let (entry, cycle) = (walk.end(), walk.steps());
        // A path from the entry stays in the entry's component as long as it keeps to states that can reach the entry.
        let returning =
            if fairness.is_empty() { fair } else { ctl::until(self, &fair, self.set([entry]), None, budget)? };
        for set in fairness {
            if !walk.states[cycle..].iter().any(|&state| set[state as usize]) {
                let meets = |state: StateId| set[state as usize] && returning[state as usize];
                let leg = self.shortest([walk.end()], &returning, budget, meets)?;
                walk = walk.then(leg.expect("the component meets every set"));
            }
        }
        let back =
            self.shortest(self.successors(walk.end()).iter().copied(), &returning, budget, |state| state == entry)?;
        walk.states.extend(back.expect("the entry lies on a cycle").states);
        Ok(Some(Walk { cycle: Some(cycle), ..walk }))
    }
}
