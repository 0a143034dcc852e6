//! How an [`Arena`](super::Arena) stores the groups of its states.
//!
//! In a chain, an MDP or a turn-based game, one side picks among all rows of a state, and these are adjacent in the
//! matrix. Two bits for each state then say everything, and the grouping is *implicit*. Otherwise it is *listed*.

use std::ops::Range;

use crate::game::{Matrix, RowId, StateId, StateSet};

/// Some rows of one state, in the order in which they were written.
#[derive(Clone)]
pub struct ArenaRows<'a>(RowSequence<'a>);

#[derive(Clone)]
enum RowSequence<'a> {
    Adjacent(Range<RowId>),
    Listed(std::slice::Iter<'a, RowId>),
}

impl Default for ArenaRows<'_> {
    fn default() -> Self {
        ArenaRows(RowSequence::Adjacent(0..0))
    }
}

/// The successors of some rows. A depth-first search keeps one for each state of its path, so it is small.
#[derive(Clone)]
pub struct Successors<'a> {
    current: std::slice::Iter<'a, StateId>,
    later_rows: &'a [RowId],
    matrix: &'a Matrix,
}

impl Iterator for Successors<'_> {
    type Item = StateId;

    #[inline(always)]
    fn next(&mut self) -> Option<StateId> {
        if self.current.as_slice().is_empty() {
            self.current = self.matrix.successors(*self.later_rows.split_off_first()?).iter();
        }
        self.current.next().copied()
    }
}

impl<'a> ArenaRows<'a> {
    #[inline(always)]
    pub fn successors(self, matrix: &'a Matrix) -> Successors<'a> {
        match self.0 {
            RowSequence::Adjacent(rows) => {
                Successors { current: matrix.successors_of(rows).iter(), later_rows: &[], matrix }
            }
            RowSequence::Listed(rows) => Successors { current: [].iter(), later_rows: rows.as_slice(), matrix },
        }
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> RowId {
        match &self.0 {
            RowSequence::Adjacent(rows) => rows.clone().nth(position).expect("a position within the rows"),
            RowSequence::Listed(rows) => rows.as_slice()[position],
        }
    }

    /// The row, if there is just one.
    #[inline(always)]
    pub fn only(&self) -> Option<RowId> {
        (self.len() == 1).then(|| self.at(0))
    }
}

impl Iterator for ArenaRows<'_> {
    type Item = RowId;

    #[inline(always)]
    fn next(&mut self) -> Option<RowId> {
        match &mut self.0 {
            RowSequence::Adjacent(rows) => rows.next(),
            RowSequence::Listed(rows) => rows.next().copied(),
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            RowSequence::Adjacent(rows) => rows.size_hint(),
            RowSequence::Listed(rows) => rows.size_hint(),
        }
    }
}

impl DoubleEndedIterator for ArenaRows<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<RowId> {
        match &mut self.0 {
            RowSequence::Adjacent(rows) => rows.next_back(),
            RowSequence::Listed(rows) => rows.next_back().copied(),
        }
    }
}

impl ExactSizeIterator for ArenaRows<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.size_hint().0
    }
}

/// A list of groups, to which those of a state are written.
pub struct Choices {
    /// The rows of group `g` are `entries[first_entry[g]..first_entry[g + 1]]`.
    first_entry: Vec<u32>,
    entries: Vec<RowId>,
}

impl Choices {
    fn new() -> Self {
        Choices { first_entry: vec![0], entries: Vec::new() }
    }

    /// Adds a group, unless it is empty.
    #[inline]
    pub fn group(&mut self, rows: impl IntoIterator<Item = RowId>) {
        let before = self.entries.len();
        rows.into_iter().for_each(|row| self.entries.push(row));
        if self.entries.len() > before {
            self.first_entry.push(self.entries.len() as u32);
        }
    }

    fn count(&self) -> u32 {
        self.first_entry.len() as u32 - 1
    }

    #[inline(always)]
    fn rows(&self, groups: Range<u32>) -> ArenaRows<'_> {
        let [start, end] = [groups.start, groups.end].map(|group| self.first_entry[group as usize] as usize);
        ArenaRows(RowSequence::Listed(self.entries[start..end].iter()))
    }
}

pub enum Grouping<'a> {
    /// A state has no group, or one with all its rows, or one for each row. The one group has the number of its state.
    /// The group of a single row has the number of that row plus the number of states.
    Implicit {
        /// The rows of state `s` are `first_row[s]..first_row[s + 1]`.
        first_row: &'a [RowId],
        has_groups: StateSet,
        has_group_for_each_row: StateSet,
        /// Where the groups of the next state are written, to be compared with these shapes.
        scratch: Choices,
    },
    /// Groups are numbered in the order in which they were written.
    Listed {
        /// The start and the end of each state's range of groups.
        groups: Vec<[u32; 2]>,
        choices: Choices,
    },
}

impl<'a> Grouping<'a> {
    /// No state has groups yet. With `first_row`, the grouping stays implicit for as long as it can.
    pub fn new(states: usize, first_row: Option<&'a [RowId]>) -> Self {
        let numbers_fit = |first_row: &&[RowId]| u32::try_from(states + first_row[states] as usize).is_ok();
        let Some(first_row) = first_row.filter(numbers_fit) else {
            return Grouping::Listed { groups: vec![[0; 2]; states], choices: Choices::new() };
        };
        let [has_groups, has_group_for_each_row] = [(); 2].map(|()| StateSet::with_capacity(states));
        Grouping::Implicit { first_row, has_groups, has_group_for_each_row, scratch: Choices::new() }
    }

    /// Gives `state` the groups that `write` adds, and returns their number and all their rows. `earlier` are the
    /// states that have been given theirs, in order.
    #[inline(always)]
    pub fn push(&mut self, earlier: &[StateId], state: StateId, write: impl FnOnce(&mut Choices)) -> (usize, &[RowId]) {
        if let Grouping::Implicit { scratch, .. } = self {
            scratch.first_entry.truncate(1);
            scratch.entries.clear();
        }
        let choices = self.choices();
        let (first_group, first_entry) = (choices.count(), choices.entries.len());
        write(choices);
        let (end_group, row_count) = (choices.count(), choices.entries.len() - first_entry);
        let count = (end_group - first_group) as usize;
        match self {
            Grouping::Listed { groups, .. } => groups[state as usize] = [first_group, end_group],
            Grouping::Implicit { first_row, has_groups, has_group_for_each_row, scratch } => {
                let rows = first_row[state as usize]..first_row[state as usize + 1];
                if count > 0 && (count == 1 || count == rows.len()) && scratch.entries.iter().copied().eq(rows) {
                    has_groups.insert(state as usize);
                    has_group_for_each_row.set(state as usize, count > 1);
                } else if count > 0 {
                    let written = std::mem::replace(scratch, Choices::new());
                    *self = self.listed(earlier, state, &written);
                }
            }
        }
        let entries = &self.choices().entries;
        (count, &entries[entries.len() - row_count..])
    }

    /// The list to which groups are written.
    #[inline(always)]
    fn choices(&mut self) -> &mut Choices {
        match self {
            Grouping::Implicit { scratch: choices, .. } | Grouping::Listed { choices, .. } => choices,
        }
    }

    /// The groups of the `earlier` states as a list, followed by those `written` for `state`.
    #[cold]
    fn listed(&self, earlier: &[StateId], state: StateId, written: &Choices) -> Self {
        let (mut groups, mut choices) = (vec![[0; 2]; self.state_count()], Choices::new());
        for &state in earlier {
            let start = choices.count();
            self.groups(state).for_each(|group| choices.group(self.rows(group)));
            groups[state as usize] = [start, choices.count()];
        }
        groups[state as usize] = [choices.count(), choices.count() + written.count()];
        (0..written.count()).for_each(|group| choices.group(written.rows(group..group + 1)));
        Grouping::Listed { groups, choices }
    }

    #[inline(always)]
    fn state_count(&self) -> usize {
        match self {
            Grouping::Implicit { has_groups, .. } => has_groups.len(),
            Grouping::Listed { groups, .. } => groups.len(),
        }
    }

    /// A number above that of every group.
    pub fn capacity(&self) -> usize {
        match self {
            Grouping::Implicit { has_group_for_each_row, .. } if has_group_for_each_row.is_clear() => {
                self.state_count()
            }
            Grouping::Implicit { first_row, .. } => self.state_count() + first_row[self.state_count()] as usize,
            Grouping::Listed { choices, .. } => choices.count() as usize,
        }
    }

    #[inline(always)]
    pub fn groups(&self, state: StateId) -> Range<u32> {
        let index = state as usize;
        match self {
            Grouping::Implicit { first_row, has_group_for_each_row, .. } if has_group_for_each_row.contains(index) => {
                let offset = self.state_count() as u32;
                offset + first_row[index]..offset + first_row[index + 1]
            }
            Grouping::Implicit { has_groups, .. } => state..state + u32::from(has_groups.contains(index)),
            Grouping::Listed { groups, .. } => groups[index][0]..groups[index][1],
        }
    }

    #[inline(always)]
    pub fn rows(&self, group: u32) -> ArenaRows<'_> {
        match self {
            Grouping::Implicit { first_row, .. } => {
                ArenaRows(RowSequence::Adjacent(match group.checked_sub(self.state_count() as u32) {
                    Some(row) => row..row + 1,
                    None => first_row[group as usize]..first_row[group as usize + 1],
                }))
            }
            Grouping::Listed { choices, .. } => choices.rows(group..group + 1),
        }
    }

    /// The rows of all groups of `state`.
    #[inline(always)]
    pub fn all_rows(&self, state: StateId) -> ArenaRows<'_> {
        let index = state as usize;
        match self {
            Grouping::Implicit { first_row, has_groups, .. } if has_groups.contains(index) => {
                ArenaRows(RowSequence::Adjacent(first_row[index]..first_row[index + 1]))
            }
            Grouping::Implicit { .. } => ArenaRows::default(),
            Grouping::Listed { groups, choices } => choices.rows(groups[index][0]..groups[index][1]),
        }
    }
}
