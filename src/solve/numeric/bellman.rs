//! The Bellman operator: the values one step earlier, on intervals or on rationals.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::matrix_game;
use super::mean::widened_expectation;
use super::robust::{self, RobustScalar};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Rewards, RowId, StateId};
use crate::number::{Exact, Interval, NarrowVec, NumberId, Scalar};
use crate::solve::{Arena, Side};

const NO_REWARDS: &NarrowVec<NumberId> = &NarrowVec::Bytes(Vec::new());

/// The parts of a Bellman step that intervals and rationals do each in their own way.
pub trait BellmanScalar: RobustScalar {
    /// The mean of `values` over a row's successors.
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self;
    /// The value of a matrix game, written line by line, in which `side` picks the line.
    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop>;
    fn from_exact(value: &Exact) -> Self;
    /// Narrows the number to `range`, in which it is known to lie.
    fn inside(self, range: impl FnOnce() -> Interval) -> Self;
}

impl BellmanScalar for Interval {
    #[inline]
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self {
        widened_expectation(matrix, row, values, [0.0; 2])
    }

    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop> {
        matrix_game::bounds(entries, columns, side, budget)
    }

    fn from_exact(value: &Exact) -> Self {
        value.bounds()
    }

    #[inline]
    fn inside(self, range: impl FnOnce() -> Interval) -> Self {
        self.meet(range())
    }
}

impl BellmanScalar for Exact {
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self {
        let terms = matrix.row(row).map(|(to, p)| Exact::of(matrix.numbers(), p).times(&values[to as usize]));
        terms.fold(Exact::ZERO, |sum, term| sum.plus(&term))
    }

    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop> {
        matrix_game::exact(entries, columns, side, budget)
    }

    fn from_exact(value: &Exact) -> Self {
        value.clone()
    }

    fn inside(self, _: impl FnOnce() -> Interval) -> Self {
        self
    }
}

/// The greatest `value` of `options` if `order` is `Greater`, and else the least. This is the loop of every sweep, and
/// is written so that `value` is inlined at one place.
#[inline(always)]
fn extreme<S: Scalar>(options: impl Iterator<Item = u32>, order: Ordering, value: &impl Fn(u32) -> S) -> S {
    let mut best: Option<S> = None;
    for option in options {
        let own = (*value)(option);
        best = Some(match best {
            Some(best) => best.extreme(own, order),
            None => own,
        });
    }
    best.expect("a state where play goes on")
}

/// The Bellman operator of an arena with rewards.
pub struct Bellman<'a, S> {
    pub arena: &'a Arena<'a>,
    /// For each row, the index of its reward in `amounts`. It is empty if there are no rewards.
    pub(super) earned: &'a NarrowVec<NumberId>,
    pub(super) amounts: Vec<S>,
}

impl<'a, S: BellmanScalar> Bellman<'a, S> {
    pub fn new(arena: &'a Arena<'a>, rewards: Option<&'a Rewards>) -> Self {
        let amounts = |r: &Rewards| r.numbers.ids().map(|id| S::of(&r.numbers, id)).collect();
        Bellman::earning(arena, rewards.map_or(NO_REWARDS, |r| &r.values), rewards.map_or(Vec::new(), amounts))
    }

    /// As [`Self::new`], with the reward `amounts[earned[row]]` for each row. `amounts[0]` must be zero.
    pub(in crate::solve) fn earning(arena: &'a Arena<'a>, earned: &'a NarrowVec<NumberId>, amounts: Vec<S>) -> Self {
        Bellman { arena, earned, amounts }
    }

    /// The operator with the same rewards on another arena over the same matrix.
    pub(in crate::solve) fn on<'b>(&self, arena: &'b Arena<'b>) -> Bellman<'b, S>
    where
        'a: 'b,
    {
        Bellman::earning(arena, self.earned, self.amounts.clone())
    }

    pub(in crate::solve) fn in_floats(&self) -> Bellman<'a, Interval> {
        Bellman::earning(self.arena, self.earned, self.amounts.iter().map(S::bounds).collect())
    }

    pub fn has_rewards(&self) -> bool {
        !self.earned.is_empty()
    }

    /// Whether a row of the arena has a negative reward.
    pub fn is_signed(&self) -> bool {
        let negative = |amount: &S| amount.bounds().lower < 0.0;
        let mut rows = self.arena.states().iter().flat_map(|&state| self.arena.all_rows(state));
        self.amounts.iter().any(negative) && rows.any(|row| self.reward(row).is_some_and(negative))
    }

    /// A row's reward, unless it is zero.
    #[inline]
    pub fn reward(&self, row: RowId) -> Option<&S> {
        self.earned.get(row as usize).filter(|&&id| id != NumberId::ZERO).map(|id| &self.amounts[id.0 as usize])
    }

    #[inline]
    pub(in crate::solve) fn with_reward(&self, row: RowId, future: S) -> S {
        match self.reward(row) {
            Some(reward) => future.plus(reward),
            None => future,
        }
    }

    /// The reward of `row` plus the mean of `values` over its successors, as nature would have it.
    #[inline]
    pub fn row(&self, row: RowId, values: &[S]) -> S {
        let matrix = self.arena.matrix();
        let future = match matrix.parts(row) {
            [] => S::expectation(matrix, row, values),
            parts => robust::expectation(parts, matrix.numbers(), values, self.arena.nature()),
        };
        self.with_reward(row, future)
    }

    /// One Bellman step in `state`, which must have rows.
    #[inline]
    pub fn state(&self, state: StateId, values: &[S], budget: &Budget) -> Result<S, Stop> {
        self.one_step(state, budget, |row| self.row(row, values))
    }

    /// The value of the one-step game in `state`, given the `value` of each of its rows.
    #[inline]
    pub(in crate::solve) fn one_step(
        &self,
        state: StateId,
        budget: &Budget,
        value: impl Fn(RowId) -> S,
    ) -> Result<S, Stop> {
        let arena = self.arena;
        let rows = arena.all_rows(state);
        if let Some(row) = rows.only() {
            return Ok(value(row));
        }
        let (groups, order) = (arena.groups(state), arena.first().better());
        if groups.len() == 1 || groups.len() == rows.len() {
            return Ok(extreme(rows, if groups.len() == 1 { order.reverse() } else { order }, &value));
        }
        if arena.is_simultaneous() {
            let mut entries = SmallVec::<[S; 32]>::with_capacity(rows.len());
            for row in rows {
                entries.push(value(row));
            }
            return S::matrix_game(&entries, entries.len() / groups.len(), arena.first(), budget);
        }
        Ok(extreme(groups, order, &|group| extreme(arena.rows(group), order.reverse(), &value)))
    }

    /// Whether two rows have the same reward and the same distribution, so that they tie whatever the values.
    pub(in crate::solve) fn same(&self, a: RowId, b: RowId) -> bool {
        let matrix = self.arena.matrix();
        self.earned.get(a as usize) == self.earned.get(b as usize)
            && matrix.row(a).eq(matrix.row(b))
            && (a == b || matrix.parts(a).is_empty() && matrix.parts(b).is_empty())
    }
}
