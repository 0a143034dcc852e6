//! A two-sided view of a game's rows. In each state the *first* side picks a *group* of rows, and the *second* side a
//! row of that group. Chains, MDPs, turn-based and concurrent games, and games under a strategy all take this one
//! shape.
//!
//! If the sides move at once, a state is a matrix game: its groups are the lines of the matrix, and the second side
//! picks a position without knowing the group.

use std::ops::Range;

use super::grouping::Grouping;
use super::{ArenaRows, Choices, Goal, Side};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Matrix, Predecessors, RowId, StateId, StateSet};

/// The rows that an arena picks from: a [`Matrix`], or a [`Game`], which also says which rows each state has.
/// An arena over a game takes almost no memory if one side picks among all rows in each state.
#[derive(Clone, Copy)]
pub struct RowSource<'a> {
    pub(super) matrix: &'a Matrix,
    /// The rows of state `s` are `first_row[s]..first_row[s + 1]`.
    pub(super) first_row: Option<&'a [RowId]>,
}

impl<'a> From<&'a Matrix> for RowSource<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        RowSource { matrix, first_row: None }
    }
}

impl<'a> From<&'a Game> for RowSource<'a> {
    fn from(game: &'a Game) -> Self {
        RowSource { matrix: game.matrix(), first_row: Some(game.first_rows()) }
    }
}

pub struct Arena<'a> {
    matrix: &'a Matrix,
    first: Side,
    nature: Side,
    simultaneous: bool,
    first_row: Option<&'a [RowId]>,
    /// The states that play can reach, by distance from the roots. The first `within[d]` are at most `d` steps away.
    states: Vec<StateId>,
    within: Vec<u32>,
    grouping: Grouping<'a>,
    group_count: usize,
}

impl<'a> Arena<'a> {
    /// Visits the states that play can reach from `roots`, breadth first. `choose` writes the groups of a state, and
    /// play ends in a state that gets none. If the sides are `simultaneous`, a state's groups must be equally long.
    pub fn explore(
        source: impl Into<RowSource<'a>>,
        roots: &[StateId],
        first: Side,
        simultaneous: bool,
        budget: &Budget,
        mut choose: impl FnMut(StateId, &mut Choices),
    ) -> Result<Self, Stop> {
        let RowSource { matrix, first_row } = source.into();
        let mut seen = StateSet::with_capacity(matrix.state_count());
        let mut states: Vec<StateId> = roots.iter().copied().filter(|&root| !seen.put(root as usize)).collect();
        let mut grouping = Grouping::new(matrix.state_count(), first_row);
        let (mut within, mut next, mut group_count, mut both_choose) = (Vec::new(), 0, 0, false);
        while next < states.len() {
            within.push(states.len() as u32);
            for index in std::mem::replace(&mut next, states.len())..states.len() {
                budget.tick(index)?;
                let state = states[index];
                let (groups, rows) = grouping.push(&states[..index], state, |choices| choose(state, choices));
                group_count += groups;
                both_choose |= groups > 1 && rows.len() > groups;
                for &row in rows {
                    for &successor in matrix.successors(row) {
                        if !seen.put(successor as usize) {
                            states.push(successor);
                        }
                    }
                }
            }
        }
        let simultaneous = simultaneous && both_choose;
        Ok(Arena {
            matrix,
            first,
            nature: first.other(),
            simultaneous,
            first_row,
            states,
            within,
            grouping,
            group_count,
        })
    }

    /// The same arena, in which `nature` is the side that picks within intervals. It is the second side otherwise.
    pub fn with_nature(self, nature: Side) -> Self {
        Arena { nature, ..self }
    }

    /// The MDP from `roots` in which `side` makes all choices of `game`, until `goal` ends the play.
    pub fn of_mdp(game: &'a Game, roots: &[StateId], side: Side, goal: &Goal, budget: &Budget) -> Result<Self, Stop> {
        Arena::explore(game, roots, side, false, budget, |state, choices| {
            game.rows(state).filter(|_| !goal.ends_at(state)).for_each(|row| choices.group([row]));
        })
        .map(|own| own.with_nature(side))
    }

    /// What play can reach from `roots` without the rows that fail `keep(state, group, row)`. The sides move in turn
    /// there, and groups have new numbers.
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
        .map(|own| own.with_nature(self.nature))
    }

    /// The part of this arena that play can reach from `roots`. Groups may have new numbers there.
    pub fn rooted_at(&self, roots: &[StateId], budget: &Budget) -> Result<Self, Stop> {
        let source = RowSource { matrix: self.matrix, first_row: self.first_row };
        Arena::explore(source, roots, self.first, self.simultaneous, budget, |state, choices| {
            self.groups(state).for_each(|group| choices.group(self.rows(group)));
        })
        .map(|own| own.with_nature(self.nature))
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

    /// The side that picks within the intervals of a row, once both sides have moved.
    #[inline]
    pub fn nature(&self) -> Side {
        self.nature
    }

    /// Whether some state is a matrix game.
    #[inline]
    pub fn is_simultaneous(&self) -> bool {
        self.simultaneous
    }

    /// The length of a vector indexed by state.
    pub fn capacity(&self) -> usize {
        self.matrix.state_count()
    }

    /// The states that play can reach, by distance from the roots.
    pub fn states(&self) -> &[StateId] {
        &self.states
    }

    pub fn roots(&self) -> &[StateId] {
        self.states_within(0)
    }

    pub fn states_within(&self, steps: u64) -> &[StateId] {
        self.within.get(steps as usize).map_or(&self.states, |&count| &self.states[..count as usize])
    }

    /// How many groups there are. Their numbers may be higher: see [`Self::group_capacity`].
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// The work of building it and preparing its solution. The solver itself counts only its sweeps.
    pub fn work(&self) -> usize {
        6000 + 10 * self.capacity() + 250 * self.states.len() + 60 * self.group_count
    }

    /// The length of a vector indexed by group. Not every number below it need be a group.
    pub fn group_capacity(&self) -> usize {
        self.grouping.capacity()
    }

    /// Each group with its state, in the order of [`Self::states`].
    pub fn all_groups(&self) -> impl Iterator<Item = (StateId, u32)> {
        self.states.iter().flat_map(|&state| self.groups(state).map(move |group| (state, group)))
    }

    /// The groups of `state`. It has none if play ends there, or never comes there.
    #[inline(always)]
    pub fn groups(&self, state: StateId) -> Range<u32> {
        self.grouping.groups(state)
    }

    #[inline(always)]
    pub fn rows(&self, group: u32) -> ArenaRows<'_> {
        self.grouping.rows(group)
    }

    /// The row at `position` in `group`.
    #[inline]
    pub fn row(&self, group: u32, position: usize) -> RowId {
        self.rows(group).at(position)
    }

    /// The rows of all of a state's groups.
    #[inline(always)]
    pub fn all_rows(&self, state: StateId) -> ArenaRows<'_> {
        self.grouping.all_rows(state)
    }

    #[inline(always)]
    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.all_rows(state).successors(self.matrix)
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

    /// Whether both sides have a real choice in `state`, and make it at once.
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

    /// Whether `side` has more than one move in some state.
    pub fn has_choice(&self, side: Side) -> bool {
        self.states.iter().any(|&state| {
            let groups = self.groups(state).len();
            if side == self.first { groups > 1 } else { self.all_rows(state).len() > groups }
        })
    }

    /// Whether `side` can make sure that a `good` row is taken in `state`, if the sides move in turn.
    #[inline]
    pub fn can_force(&self, state: StateId, side: Side, good: impl Fn(RowId) -> bool) -> bool {
        // The first side seeks a group without a bad row, and the second fails at a group without a good one. Plain
        // loops let `good` be inlined at one place.
        let is_first = side == self.first;
        'groups: for group in self.groups(state) {
            for row in self.rows(group) {
                if good(row) != is_first {
                    continue 'groups;
                }
            }
            return is_first;
        }
        !is_first
    }
}
