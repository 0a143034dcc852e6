//! A two-sided view of a game's rows. In each state one side picks a *group* of rows and the other a row of that group.
//! Chains, MDPs, turn-based and concurrent games, and games under a strategy all take this one shape.

use std::ops::Range;

use super::Side;
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Predecessors, RowId, StateId, StateSet};

/// Where the groups of a state are written.
pub struct Choices {
    first_entry: Vec<u32>,
    entries: Vec<RowId>,
}

impl Choices {
    /// Adds a group, unless it is empty.
    pub fn group(&mut self, rows: impl IntoIterator<Item = RowId>) {
        let before = self.entries.len();
        self.entries.extend(rows);
        if self.entries.len() > before {
            self.first_entry.push(self.entries.len() as u32);
        }
    }
}

/// Some rows of one state, in the order in which they were written.
#[derive(Clone, Default)]
pub struct ArenaRows<'a>(std::slice::Iter<'a, RowId>);

impl ArenaRows<'_> {
    #[inline]
    pub fn at(&self, position: usize) -> RowId {
        self.0.as_slice()[position]
    }

    /// The row, if there is just one.
    #[inline]
    pub fn only(&self) -> Option<RowId> {
        (self.len() == 1).then(|| self.at(0))
    }
}

impl Iterator for ArenaRows<'_> {
    type Item = RowId;

    #[inline]
    fn next(&mut self) -> Option<RowId> {
        self.0.next().copied()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for ArenaRows<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<RowId> {
        self.0.next_back().copied()
    }
}

impl ExactSizeIterator for ArenaRows<'_> {}

pub struct Arena<'a> {
    pub matrix: &'a Matrix,
    /// Who picks the group.
    pub first: Side,
    /// Whether the second side picks blind. The groups of a state are then equally long, and it picks a position.
    pub simultaneous: bool,
    /// What play can reach, by distance from the roots; the first `within[d]` are at most `d` steps away.
    states: Vec<StateId>,
    within: Vec<u32>,
    /// By state. Empty where play ends or never comes.
    groups: Vec<[u32; 2]>,
    choices: Choices,
}

impl<'a> Arena<'a> {
    /// Visits what play can reach from `roots`. `choose` writes a state's groups; none means that play ends there.
    pub fn explore(
        matrix: &'a Matrix,
        roots: &[StateId],
        first: Side,
        simultaneous: bool,
        budget: &Budget,
        mut choose: impl FnMut(StateId, &mut Choices),
    ) -> Result<Self, Stop> {
        let mut seen = StateSet::with_capacity(matrix.state_count());
        let mut states: Vec<StateId> = roots.iter().copied().filter(|&root| !seen.put(root as usize)).collect();
        let mut groups = vec![[0; 2]; matrix.state_count()];
        let mut choices = Choices { first_entry: vec![0], entries: Vec::new() };
        let (mut within, mut next, mut any_matrix) = (Vec::new(), 0, false);
        while next < states.len() {
            within.push(states.len() as u32);
            for index in std::mem::replace(&mut next, states.len())..states.len() {
                budget.tick(index)?;
                let state = states[index];
                let (group, entry) = (choices.first_entry.len() - 1, choices.entries.len());
                choose(state, &mut choices);
                let count = choices.first_entry.len() - 1 - group;
                groups[state as usize] = [group as u32, (group + count) as u32];
                any_matrix |= count > 1 && choices.entries.len() - entry > count;
                for &row in &choices.entries[entry..] {
                    for &successor in matrix.successors(row) {
                        if !seen.put(successor as usize) {
                            states.push(successor);
                        }
                    }
                }
            }
        }
        Ok(Arena { matrix, first, simultaneous: simultaneous && any_matrix, states, within, groups, choices })
    }

    /// The same play from `roots`, but for the rows that fail `keep(state, group, row)`. The sides move in turn.
    pub fn restricted(
        &self,
        roots: &[StateId],
        budget: &Budget,
        keep: impl Fn(StateId, u32, RowId) -> bool,
    ) -> Result<Self, Stop> {
        Arena::explore(self.matrix, roots, self.first, false, budget, |state, choices| {
            for group in self.groups(state) {
                choices.group(self.rows(group).filter(|&row| keep(state, group, row)));
            }
        })
    }

    pub fn rooted_at(&self, roots: &[StateId], budget: &Budget) -> Result<Self, Stop> {
        Arena::explore(self.matrix, roots, self.first, self.simultaneous, budget, |state, choices| {
            self.groups(state).for_each(|group| choices.group(self.rows(group)));
        })
    }

    #[inline]
    pub fn matrix(&self) -> &'a Matrix {
        self.matrix
    }

    /// The side that picks the group.
    #[inline]
    pub fn first(&self) -> Side {
        self.first
    }

    /// Whether some state is a matrix game.
    #[inline]
    pub fn is_simultaneous(&self) -> bool {
        self.simultaneous
    }

    /// The length of a vector indexed by group. Not every number below it need be a group.
    pub fn group_capacity(&self) -> usize {
        self.group_count()
    }

    /// Each group with its state, in the order of [`Self::states`].
    pub fn all_groups(&self) -> impl Iterator<Item = (StateId, u32)> {
        self.states.iter().flat_map(|&state| self.groups(state).map(move |group| (state, group)))
    }

    /// For each state, the rows that may lead to it, each with the state that it leaves, in the order of the arena.
    pub fn predecessors(&self, budget: &Budget) -> Result<Predecessors<(StateId, RowId)>, Stop> {
        Predecessors::new(self.capacity(), |edges| {
            for (step, &state) in self.states.iter().enumerate() {
                budget.tick(step)?;
                for row in self.all_rows(state) {
                    self.matrix.successors(row).iter().for_each(|&to| edges.add(to, (state, row)));
                }
            }
            Ok(())
        })
    }

    /// The length of a vector indexed by state.
    pub fn capacity(&self) -> usize {
        self.groups.len()
    }

    pub fn states(&self) -> &[StateId] {
        &self.states
    }

    pub fn roots(&self) -> &[StateId] {
        self.states_within(0)
    }

    pub fn states_within(&self, steps: u64) -> &[StateId] {
        self.within.get(steps as usize).map_or(&self.states, |&count| &self.states[..count as usize])
    }

    pub fn group_count(&self) -> usize {
        self.choices.first_entry.len() - 1
    }

    #[inline]
    pub fn groups(&self, state: StateId) -> Range<u32> {
        let [start, end] = self.groups[state as usize];
        start..end
    }

    #[inline]
    fn span(&self, groups: Range<u32>) -> &[RowId] {
        let first = &self.choices.first_entry;
        &self.choices.entries[first[groups.start as usize] as usize..first[groups.end as usize] as usize]
    }

    #[inline]
    pub fn rows(&self, group: u32) -> ArenaRows<'_> {
        ArenaRows(self.span(group..group + 1).iter())
    }

    /// The row at `position` in `group`.
    #[inline]
    pub fn row(&self, group: u32, position: usize) -> RowId {
        self.span(group..group + 1)[position]
    }

    /// The rows of all of a state's groups.
    #[inline]
    pub fn all_rows(&self, state: StateId) -> ArenaRows<'_> {
        ArenaRows(self.span(self.groups(state)).iter())
    }

    #[inline]
    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.all_rows(state).flat_map(|row| self.matrix.successors(row)).copied()
    }

    /// Whether both sides have a real choice here, and make it at once.
    #[inline]
    pub fn is_matrix_game(&self, state: StateId) -> bool {
        self.simultaneous && self.groups(state).len() > 1 && self.rows(self.groups(state).start).len() > 1
    }

    /// The rows of `state` as a matrix from the point of view of `side`: how many moves it has, how many replies the
    /// other side has, and the row for a move and a reply. All groups of the state must be equally long.
    pub fn moves(&self, state: StateId, side: Side) -> (usize, usize, impl Fn(usize, usize) -> RowId) {
        let (rows, height) = (self.all_rows(state), self.groups(state).len());
        let width = rows.len() / height;
        let (moves, replies, strides) =
            if side == self.first { (height, width, [width, 1]) } else { (width, height, [1, width]) };
        (moves, replies, move |a: usize, b: usize| rows.at(a * strides[0] + b * strides[1]))
    }

    /// The same as a table, by move of `side` and then by reply.
    pub fn stage_game(&self, state: StateId, side: Side) -> Vec<Vec<RowId>> {
        let (moves, replies, row) = self.moves(state, side);
        (0..moves).map(|a| (0..replies).map(|b| row(a, b)).collect()).collect()
    }

    pub fn has_choice(&self, side: Side) -> bool {
        self.states.iter().any(|&state| {
            let groups = self.groups(state).len();
            if side == self.first { groups > 1 } else { self.all_rows(state).len() > groups }
        })
    }

    /// Whether `side` can make sure of a row that is `good`, when the sides move in turn.
    #[inline]
    pub fn can_force(&self, state: StateId, side: Side, good: impl Fn(RowId) -> bool) -> bool {
        if side == self.first {
            self.groups(state).any(|group| self.rows(group).all(&good))
        } else {
            self.groups(state).all(|group| self.rows(group).any(&good))
        }
    }
}
