//! Maximal end components (MECs): the largest strongly connected sets in which play can stay for ever if both sides
//! help (de Alfaro 1997). Rows that may leave their SCC are removed, and what is left is decomposed again.

use super::strongly_connected;
use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, RowId, StateId, StateSet};
use crate::solve::Arena;

/// The rounds after which closed sets are sought around each state that has lost a row, and the size of such a set.
const PLAIN_ROUNDS: usize = 2;
const MOST_CLOSED_STATES: usize = 32;

struct Decomposition<'a> {
    arena: &'a Arena<'a>,
    budget: &'a Budget,
    /// The rows that are not removed yet.
    stays: StateSet,
    /// A number for the set that each state is in. No row that leads from one set to another is in an end component.
    set_of: Vec<u32>,
    set_count: u32,
    /// The states that have lost a row in this round.
    changed: Vec<StateId>,
}

/// The maximal end components, and the set of the rows that stay within one.
pub fn end_components(arena: &Arena, budget: &Budget) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
    accepting_end_components(arena, &[], budget)
}

/// As [`end_components`], for the maximal ones among those whose least priority is even in each of `conditions`.
pub fn accepting_end_components(
    arena: &Arena,
    conditions: &[&[u32]],
    budget: &Budget,
) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
    let mut stays = StateSet::with_capacity(arena.matrix().row_count());
    for &state in arena.states() {
        debug_assert!(arena.all_rows(state).all(|row| !stays[row as usize]), "no two states share a row");
        stays.extend(arena.all_rows(state).map(|row| row as usize));
    }
    let mut own =
        Decomposition { arena, budget, stays, set_of: vec![0; arena.capacity()], set_count: 0, changed: Vec::new() };
    let (mut candidates, mut found, mut predecessors) =
        (Vec::from_iter(arena.states().iter().rev().copied()), Vec::new(), None);
    for round in 1.. {
        let (mut states, mut sizes) = (Vec::new(), Vec::new());
        let collect = |component: &[StateId]| {
            states.extend_from_slice(component);
            sizes.push(component.len() as u32);
            Ok(())
        };
        match round {
            1 => strongly_connected(arena.capacity(), &candidates, |state| arena.successors(state), budget, collect)?,
            _ => strongly_connected(arena.capacity(), &candidates, |state| own.successors(state), budget, collect)?,
        }
        candidates.clear();
        let mut rest = &states[..];
        for (step, size) in sizes.into_iter().enumerate() {
            budget.tick(step)?;
            let (component, changed) = (rest.split_off(..size as usize).expect("a component"), own.changed.len());
            if let &[state] = component {
                found.extend(own.keep_loops(state, conditions).then(|| vec![state]));
                continue;
            }
            own.confine(component)?;
            if own.changed.len() == changed {
                own.reject_odd_priorities(component, conditions);
            }
            match component.iter().any(|&state| own.successors(state).next().is_some()) {
                true if own.changed.len() == changed => found.push(component.to_vec()),
                true => candidates.extend(component),
                false => own.changed.truncate(changed),
            }
        }
        if candidates.is_empty() {
            break;
        } else if round >= PLAIN_ROUNDS {
            own.split_off_closed_sets(match &mut predecessors {
                Some(predecessors) => predecessors,
                none => none.insert(arena.predecessors(budget)?),
            })?;
        }
        own.changed.clear();
    }
    Ok((found, own.stays))
}

impl Decomposition<'_> {
    fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let staying = self.arena.all_rows(state).filter(|&row| self.stays[row as usize]);
        staying.flat_map(|row| self.arena.matrix().successors(row)).copied()
    }

    fn make_set(&mut self, states: &[StateId]) {
        self.set_count += 1;
        states.iter().for_each(|&state| self.set_of[state as usize] = self.set_count);
    }

    fn remove(&mut self, state: StateId, row: RowId) {
        if self.stays[row as usize] {
            self.stays.remove(row as usize);
            self.changed.push(state);
        }
    }

    /// For a `state` that is an SCC by itself, keeps only the rows that loop and are accepting, and says if there are
    /// any.
    fn keep_loops(&mut self, state: StateId, conditions: &[&[u32]]) -> bool {
        let (is_accepting, mut any) = (conditions.iter().all(|priorities| priorities[state as usize] % 2 == 0), false);
        for row in self.arena.all_rows(state) {
            let stays = is_accepting && self.stays[row as usize] && self.arena.matrix().successors(row) == [state];
            self.stays.set(row as usize, stays);
            any |= stays;
        }
        any
    }

    /// Removes the rows that may leave `component`. A state that keeps none is dropped at once. With a sweep in each
    /// direction, that removes a long chain in one round.
    fn confine(&mut self, component: &[StateId]) -> Result<(), Stop> {
        self.make_set(component);
        let (arena, back) = (self.arena, component.iter().rev().skip(1));
        for (step, &state) in component.iter().chain(back).enumerate() {
            self.budget.tick(step)?;
            for row in arena.all_rows(state) {
                if arena.matrix().successors(row).iter().any(|&to| self.set_of[to as usize] != self.set_count) {
                    self.remove(state, row);
                }
            }
            if self.successors(state).next().is_none() {
                self.set_of[state as usize] = 0;
            }
        }
        Ok(())
    }

    /// Where the least priority of an end `component` is odd, no accepting one has a state with that priority.
    fn reject_odd_priorities(&mut self, component: &[StateId], conditions: &[&[u32]]) {
        for priorities in conditions {
            let least = component.iter().map(|&state| priorities[state as usize]).min().expect("a state");
            for &state in component.iter().filter(|&&state| least % 2 == 1 && priorities[state as usize] == least) {
                self.arena.all_rows(state).for_each(|row| self.remove(state, row));
            }
        }
    }

    /// A state that has lost a row may now be in a small set that no row leaves. The rows into that set are removed,
    /// and their states are next (Chatterjee, Henzinger 2014). Otherwise a chain of idle loops would lose one link a
    /// round.
    fn split_off_closed_sets(&mut self, predecessors: &Predecessors<(StateId, RowId)>) -> Result<(), Stop> {
        let (mut closed, first_new_set) = (Vec::new(), self.set_count + 1);
        while let Some(state) = self.changed.pop() {
            self.budget.check()?;
            closed.clear();
            closed.push(state);
            let mut next = 0;
            while next < closed.len() && closed.len() <= MOST_CLOSED_STATES {
                for to in self.successors(closed[next]) {
                    if closed.len() <= MOST_CLOSED_STATES && !closed.contains(&to) {
                        closed.push(to);
                    }
                }
                next += 1;
            }
            if closed.len() <= MOST_CLOSED_STATES && self.set_of[state as usize] < first_new_set {
                self.make_set(&closed);
                for &(from, row) in closed.iter().flat_map(|&member| predecessors.of(member)) {
                    if self.set_of[from as usize] != self.set_count {
                        self.remove(from, row);
                    }
                }
            }
        }
        Ok(())
    }
}
