//! Strongly connected components (SCCs) and maximal end components (MECs). Neither search recurses, so a long path
//! cannot overflow the stack.

use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet};
use crate::solve::Arena;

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

/// The maximal end components, which are the largest strongly connected sets in which play can stay for ever if both
/// sides help (de Alfaro 1997). The second result is the set of the rows that stay within one.
pub fn end_components(arena: &Arena, budget: &Budget) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
    let mut stays = StateSet::with_capacity(arena.matrix().row_count());
    stays.extend(arena.states().iter().flat_map(|&state| arena.all_rows(state)).map(|row| row as usize));
    let mut component_of = vec![0; arena.capacity()];
    let (mut candidates, mut found, mut count) = (arena.states().to_vec(), Vec::new(), 0);
    while !candidates.is_empty() {
        let mut components = Vec::new();
        let staying = |state| arena.all_rows(state).filter(|&row| stays[row as usize]);
        let successors = |state| staying(state).flat_map(|row| arena.matrix().successors(row)).copied();
        strongly_connected(arena.capacity(), &candidates, successors, budget, |c| {
            count += 1;
            c.iter().for_each(|&state| component_of[state as usize] = count);
            components.push(c.to_vec());
            Ok(())
        })?;
        candidates.clear();
        for (number, component) in components.into_iter().enumerate() {
            let own = component_of[component[0] as usize];
            let (mut intact, mut any_row_stays) = (true, false);
            // A state that keeps no row is dropped at once. With a sweep in each direction, that removes a long chain
            // in one round, and not one state in each.
            for (step, &state) in (number..).zip(component.iter().chain(component.iter().rev())) {
                budget.tick(step)?;
                let inside =
                    |row: RowId| arena.matrix().successors(row).iter().all(|&to| component_of[to as usize] == own);
                let mut keeps = false;
                for row in arena.all_rows(state) {
                    if stays[row as usize] && !inside(row) {
                        stays.remove(row as usize);
                        intact = false;
                    }
                    keeps |= stays[row as usize];
                }
                any_row_stays |= keeps;
                if !keeps {
                    component_of[state as usize] = 0;
                }
            }
            match (any_row_stays, intact) {
                (true, true) => found.push(component),
                (true, false) => candidates.extend(component),
                (false, _) => {}
            }
        }
    }
    Ok((found, stays))
}
