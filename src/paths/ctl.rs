//! The existential operators of CTL, `E U`, `E R` and `E X`, on sets of states. `E U` and `E R` are backward searches
//! that take time linear in the graph, with or without a last step; `E X` takes one pass for each step.

use super::Walk;
use crate::budget::{Budget, Stop};
use crate::game::{Graph, StateId, StateSet, members, set_of};

/// `E [ allowed U<=steps target ]`: the states that can reach `target` through `allowed` ones in at most `steps` steps.
pub fn until(
    graph: &Graph,
    allowed: &StateSet,
    target: StateSet,
    steps: Option<u32>,
    budget: &Budget,
) -> Result<StateSet, Stop> {
    let (predecessors, mut queue, mut reached) =
        (graph.predecessors(budget)?, Vec::from_iter(members(&target)), target);
    let mut done = 0;
    for _ in 0..steps.unwrap_or(u32::MAX) {
        let layer = std::mem::replace(&mut done, queue.len())..queue.len();
        if layer.is_empty() {
            break;
        }
        for index in layer {
            budget.tick(index)?;
            for &source in predecessors.of(queue[index]) {
                if allowed[source as usize] && !reached.put(source as usize) {
                    queue.push(source);
                }
            }
        }
    }
    Ok(reached)
}

/// Solves `E [ release R invariant ]` for all step bounds at once. For each state it holds the greatest number of
/// states through which a path from there keeps the invariant. A path that reaches a state where both sets hold counts
/// as keeping it for ever.
pub struct InvariantDepth(Vec<u32>);

impl InvariantDepth {
    const FOR_EVER: u32 = u32::MAX;

    pub fn new(graph: &Graph, release: &StateSet, invariant: &StateSet, budget: &Budget) -> Result<Self, Stop> {
        let (states, predecessors) = (0..graph.len() as StateId, graph.predecessors(budget)?);
        let mut live_successors: Vec<u32> = states.map(|state| graph.successors(state).len() as u32).collect();
        let mut depth = vec![Self::FOR_EVER; graph.len()];
        let mut queue: Vec<StateId> = invariant.zeroes().map(|state| state as StateId).collect();
        queue.iter().for_each(|&state| depth[state as usize] = 0);
        let mut head = 0;
        // States leave the queue in ascending order of depth, so the last successor of a state to fail is its deepest.
        while let Some(&failed) = queue.get(head) {
            head += 1;
            budget.tick(head)?;
            for &source in predecessors.of(failed) {
                let state = source as usize;
                live_successors[state] -= 1;
                if live_successors[state] == 0 && invariant[state] && !release[state] {
                    depth[state] = depth[failed as usize] + 1;
                    queue.push(source);
                }
            }
        }
        Ok(InvariantDepth(depth))
    }

    /// The states from which some path keeps the invariant for `steps` steps, or for ever if that is `None`.
    pub fn lasting(&self, steps: Option<u32>) -> StateSet {
        set_of(self.0.len(), |state| {
            self.0[state] == Self::FOR_EVER || steps.is_some_and(|steps| self.0[state] > steps)
        })
    }

    /// A path of `steps` steps from one of `starts` that keeps the invariant. None of `starts` may be able to keep it
    /// for ever.
    pub fn longest(&self, graph: &Graph, starts: &StateSet, steps: u32) -> Option<Walk> {
        let start = members(starts).find(|&state| self.0[state as usize] > steps)?;
        let best = |&state: &StateId| graph.successors(state).iter().copied().max_by_key(|&next| self.0[next as usize]);
        Some(Walk::finite(std::iter::successors(Some(start), best).take(steps as usize + 1).collect()))
    }
}

/// The steps that pass before a formula applies: one for `X`, and `n` for a bound that starts at step `n`. Each step
/// must leave an `allowed` state, but a path that meets a `release` state on the way satisfies the whole formula at
/// once.
pub struct Delay {
    pub steps: u32,
    pub allowed: StateSet,
    pub release: StateSet,
}

impl Delay {
    fn step_before(&self, graph: &Graph, later: &StateSet) -> StateSet {
        let leads_on = |state: usize| graph.successors(state as StateId).iter().any(|&next| later[next as usize]);
        set_of(graph.len(), |state| self.release[state] || self.allowed[state] && leads_on(state))
    }

    /// The states from which the delay can end in `set`, or be released. The sequence of predecessor sets is eventually
    /// periodic, so cycle detection (Brent 1980) skips whole periods of a long delay.
    pub fn before(&self, graph: &Graph, mut set: StateSet, budget: &Budget) -> Result<StateSet, Stop> {
        let (mut left, mut mark, mut since_mark, mut power) = (self.steps, set.clone(), 0u32, 1u32);
        while left > 0 {
            budget.check()?;
            (set, left, since_mark) = (self.step_before(graph, &set), left - 1, since_mark + 1);
            if set == mark {
                left %= since_mark;
            } else if since_mark == power {
                (mark, since_mark, power) = (set.clone(), 0, power.saturating_mul(2));
            }
        }
        Ok(set)
    }

    /// A path from one of `starts` that ends the delay in `set`, or a shorter one that is released.
    pub fn walk(&self, graph: &Graph, starts: &StateSet, set: StateSet, budget: &Budget) -> Result<Option<Walk>, Stop> {
        let mut layers = vec![set];
        for step in 0..self.steps as usize {
            budget.check()?;
            layers.push(self.step_before(graph, &layers[step]));
        }
        let mut layers = layers.iter().rev();
        let start = layers.next().and_then(|first| members(starts).find(|&state| first[state as usize]));
        let onward = |&state: &StateId| {
            let layer = layers.next().filter(|_| !self.release[state as usize])?;
            graph.successors(state).iter().copied().find(|&next| layer[next as usize])
        };
        Ok(start.is_some().then(|| Walk::finite(std::iter::successors(start, onward).collect())))
    }
}
