//! Strongly connected components (SCCs). The search does not recurse, so a long path cannot overflow the stack.

use crate::budget::{Budget, Stop};
use crate::game::StateId;

/// The position of each state in its component.
///
/// The search for components keeps its own numbers in the same memory. So a position is stored with all bits flipped,
/// which is above every number of that search, and marks its state as done.
pub struct ComponentPositions(Vec<u32>);

impl ComponentPositions {
    /// For one `component`. `capacity` is above every state.
    pub fn of(component: &[StateId], capacity: usize) -> Self {
        let mut positions = ComponentPositions(vec![0; capacity]);
        positions.number(component);
        positions
    }

    fn number(&mut self, component: &[StateId]) {
        (0u32..).zip(component).for_each(|(position, &state)| self.0[state as usize] = !position);
    }

    /// The position of `state`, if it is in `component`.
    #[inline(always)]
    pub fn within(&self, component: &[StateId], state: StateId) -> Option<u32> {
        Some(self.of_member(state)).filter(|&position| component.get(position as usize) == Some(&state))
    }

    #[inline(always)]
    pub fn of_member(&self, state: StateId) -> u32 {
        !self.0[state as usize]
    }
}

/// Hands each SCC that is reachable from `roots` to `visit`, after all those that it can reach (Tarjan 1972, with the
/// single index array of Pearce 2016). The states of an SCC are in the order in which the depth-first search finished
/// them. `capacity` is above every state.
pub fn strongly_connected<I: Iterator<Item = StateId>>(
    capacity: usize,
    roots: &[StateId],
    successors: impl Fn(StateId) -> I,
    budget: &Budget,
    mut visit: impl FnMut(&[StateId]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    numbered_components(capacity, roots.iter().copied(), successors, budget, |component, _| visit(component)).map(drop)
}

/// As [`strongly_connected`]. Each state is also given its position in its SCC, before that is visited.
pub fn numbered_components<I: Iterator<Item = StateId>>(
    capacity: usize,
    roots: impl Iterator<Item = StateId>,
    successors: impl Fn(StateId) -> I,
    budget: &Budget,
    mut visit: impl FnMut(&[StateId], &ComponentPositions) -> Result<(), Stop>,
) -> Result<ComponentPositions, Stop> {
    let mut positions = ComponentPositions::of(&[], capacity);
    // An entry of `path` has a state, its index, the length of `finished` on entering it, and its remaining successors.
    let (mut path, mut finished, mut clock) = (Vec::new(), Vec::new(), 0);
    let mut steps = 0;
    for root in roots {
        let mut entering = Some(root).filter(|&root| positions.0[root as usize] == 0);
        loop {
            if let Some(state) = entering.take() {
                clock += 1;
                positions.0[state as usize] = clock;
                path.push((state, clock, finished.len() as u32, successors(state)));
            }
            let Some((state, own, start, rest)) = path.last_mut() else { break };
            steps += 1;
            budget.tick(steps)?;
            let mut low = positions.0[*state as usize];
            entering = rest.find(|&next| {
                let seen = positions.0[next as usize];
                low = if seen == 0 { low } else { low.min(seen) };
                seen == 0
            });
            positions.0[*state as usize] = low;
            if entering.is_some() {
                continue;
            }
            finished.push(*state);
            if low == *own {
                positions.number(&finished[*start as usize..]);
                visit(&finished[*start as usize..], &positions)?;
                finished.truncate(*start as usize);
                low = u32::MAX;
            }
            path.pop();
            if let Some(&(parent, ..)) = path.last() {
                positions.0[parent as usize] = positions.0[parent as usize].min(low);
            }
        }
    }
    Ok(positions)
}
