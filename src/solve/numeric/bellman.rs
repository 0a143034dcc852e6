//! One step of play: the Bellman operator, on bounds or on rationals.

use smallvec::SmallVec;

use super::matrix_game;
use super::mean::widened_expectation;
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Rewards, RowId, StateId};
use crate::number::{Exact, Interval, NumberId, Scalar};
use crate::solve::{Arena, Side};

/// What the two number types do each in their own way.
pub trait BellmanScalar: Scalar {
    /// The mean of `values` over a row's successors.
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self;
    /// The value of a matrix game, written row by row, in which `side` picks the row.
    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop>;
    /// The number that `low` and `high` enclose.
    fn between(low: &Self, high: &Self) -> Option<Self>;
    fn from_exact(value: &Exact) -> Self;
    /// The same number, which is known to lie in `range`.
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

    fn between(low: &Self, high: &Self) -> Option<Self> {
        Some(Interval::new(low.lower, high.upper))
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

    fn between(low: &Self, high: &Self) -> Option<Self> {
        (low == high).then(|| low.clone())
    }

    fn from_exact(value: &Exact) -> Self {
        value.clone()
    }

    fn inside(self, _: impl FnOnce() -> Interval) -> Self {
        self
    }
}

pub struct Bellman<'a, S> {
    pub arena: &'a Arena<'a>,
    /// By row, an index into `amounts`; empty without rewards.
    pub(super) earned: &'a [NumberId],
    pub(super) amounts: Vec<S>,
}

impl<'a, S: BellmanScalar> Bellman<'a, S> {
    pub fn new(arena: &'a Arena<'a>, rewards: Option<&'a Rewards>) -> Self {
        let amounts = |r: &Rewards| r.numbers.ids().map(|id| S::of(&r.numbers, id)).collect();
        Bellman::earning(arena, rewards.map_or(&[], |r| &r.values), rewards.map_or(Vec::new(), amounts))
    }

    /// `amounts[0]` is zero.
    pub(in crate::solve) fn earning(arena: &'a Arena<'a>, earned: &'a [NumberId], amounts: Vec<S>) -> Self {
        Bellman { arena, earned, amounts }
    }

    /// The same rewards in another view of the same matrix.
    pub(in crate::solve) fn on<'b>(&self, arena: &'b Arena<'b>) -> Bellman<'b, S>
    where
        'a: 'b,
    {
        Bellman::earning(arena, self.earned, self.amounts.clone())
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

    #[inline]
    pub fn row(&self, row: RowId, values: &[S]) -> S {
        self.with_reward(row, S::expectation(self.arena.matrix(), row, values))
    }

    #[inline]
    pub fn state(&self, state: StateId, values: &[S], budget: &Budget) -> Result<S, Stop> {
        self.play(state, budget, |row| self.row(row, values))
    }

    /// The value of a state's one-step game, given what each row is worth.
    #[inline]
    pub(in crate::solve) fn play(
        &self,
        state: StateId,
        budget: &Budget,
        worth: impl Fn(RowId) -> S,
    ) -> Result<S, Stop> {
        let arena = self.arena;
        if let Some(row) = arena.all_rows(state).only() {
            return Ok(worth(row));
        }
        if arena.is_matrix_game(state) {
            let entries: SmallVec<[S; 32]> = arena.all_rows(state).map(worth).collect();
            return S::matrix_game(&entries, entries.len() / arena.groups(state).len(), arena.first(), budget);
        }
        let order = arena.first().better();
        let reply = |group| arena.rows(group).map(&worth).reduce(|a, b| a.extreme(b, order.reverse()));
        let best = arena.groups(state).filter_map(reply).reduce(|a, b| a.extreme(b, order));
        Ok(best.expect("a state where play goes on"))
    }

    /// Whether two rows are the same move under two names.
    pub(in crate::solve) fn same(&self, a: RowId, b: RowId) -> bool {
        let matrix = self.arena.matrix();
        self.earned.get(a as usize) == self.earned.get(b as usize) && matrix.row(a).eq(matrix.row(b))
    }
}
