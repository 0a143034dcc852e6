//! Strongly connected components (SCCs). The search does not recurse, so a long path cannot overflow the stack.

use crate::budget::{Budget, Stop};
use crate::game::StateId;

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
    const DONE: u32 = u32::MAX;
    let mut index = vec![0u32; capacity];
    // An entry of `path` has a state, its index, the length of `finished` on entering it, and its remaining successors.
    let (mut path, mut finished, mut clock) = (Vec::new(), Vec::new(), 0);
    let mut steps = 0;
    for &root in roots {
        let mut entering = Some(root).filter(|&root| index[root as usize] == 0);
        loop {
            if let Some(state) = entering.take() {
                clock += 1;
                index[state as usize] = clock;
                path.push((state, clock, finished.len() as u32, successors(state)));
            }
            let Some((state, own, start, rest)) = path.last_mut() else { break };
            steps += 1;
            budget.tick(steps)?;
            let mut low = index[*state as usize];
            entering = rest.find(|&next| {
                let seen = index[next as usize];
                low = if seen == 0 { low } else { low.min(seen) };
                seen == 0
            });
            index[*state as usize] = low;
            if entering.is_some() {
                continue;
            }
            finished.push(*state);
            if low == *own {
                visit(&finished[*start as usize..])?;
                finished.drain(*start as usize..).for_each(|member| index[member as usize] = DONE);
                low = DONE;
            }
            path.pop();
            if let Some(&(parent, ..)) = path.last() {
                index[parent as usize] = index[parent as usize].min(low);
            }
        }
    }
    Ok(())
}
