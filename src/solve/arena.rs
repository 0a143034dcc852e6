//! A two-sided view of a game's rows. In each state one side picks a *group* of rows and the other a row of that group.
//! Chains, MDPs, turn-based and concurrent games, and games under a strategy all take this one shape.

use std::cmp::Ordering;
use std::ops::Range;

use crate::budget::{Budget, Stop};
use crate::game::{Matrix, RowId, StateId, StateSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Max,
    Min,
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Max => Side::Min,
            Side::Min => Side::Max,
        }
    }

    /// How a value that this side prefers compares with another.
    #[inline]
    pub fn better(self) -> Ordering {
        match self {
            Side::Max => Ordering::Greater,
            Side::Min => Ordering::Less,
        }
    }

    /// Turns values into scores, of which more is better.
    pub fn sign(self) -> f64 {
        self.better() as i8 as f64
    }
}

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
