//! One step of play: the Bellman operator, on bounds or on rationals.

use smallvec::SmallVec;

use super::total::Part;
use super::{Arena, Side, concurrent, iteration, long_run, matrix_game, policy};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Rewards, RowId, StateId};
use crate::number::{Exact, Interval, NumberId, Scalar};

/// What the two number types do each in their own way.
pub trait Solver: Scalar {
    /// The mean of `values` over a row's successors.
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self;
    /// The value of a matrix game, written row by row, in which `side` picks the row.
    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop>;
    /// Fills in the values of a cyclic part whose qualitative values are already known.
    fn cyclic(part: &Part<Self>, values: &mut [Self]) -> Result<(), Stop>;
    /// The best mean reward within an end component.
    fn gain(component: &long_run::Component<Self>) -> Result<Self, Stop>;
    /// The number that `low` and `high` enclose.
    fn between(low: &Self, high: &Self) -> Option<Self>;
    fn from_exact(value: &Exact) -> Self;
    /// The same number, which is known to lie in `range`.
    fn inside(self, range: impl FnOnce() -> Interval) -> Self;
}

impl Solver for Interval {
    #[inline]
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self {
        widened_expectation(matrix, row, values, [0.0; 2])
    }

    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop> {
        matrix_game::bounds(entries, columns, side, budget)
    }

    fn cyclic(part: &Part<Self>, values: &mut [Self]) -> Result<(), Stop> {
        iteration::solve(part, values)
    }

    fn gain(component: &long_run::Component<Self>) -> Result<Self, Stop> {
        component.gain_by_iteration()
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

impl Solver for Exact {
    fn expectation(matrix: &Matrix, row: RowId, values: &[Self]) -> Self {
        let terms = matrix.row(row).map(|(to, p)| Exact::of(&matrix.numbers, p).times(&values[to as usize]));
        terms.fold(Exact::ZERO, |sum, term| sum.plus(&term))
    }

    fn matrix_game(entries: &[Self], columns: usize, side: Side, budget: &Budget) -> Result<Self, Stop> {
        matrix_game::exact(entries, columns, side, budget)
    }

    fn cyclic(part: &Part<Self>, values: &mut [Self]) -> Result<(), Stop> {
        if part.has_matrix_game() {
            concurrent::confirm_simplest(part, values)
        } else {
            policy::iterate(part, values, usize::MAX).map(|_| ())
        }
    }

    fn gain(component: &long_run::Component<Self>) -> Result<Self, Stop> {
        component.gain_by_policies()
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

/// Bounds on a mean, moved outwards by rounding and by `slack` (lower, upper), but never past the least or greatest
/// term. That limit keeps 0 and 1 exact, and lets bounds level out within an end component.
///
/// Each weight is the float nearest to a positive number, and so may be 0.
#[inline(always)]
pub fn weighted_mean(terms: impl ExactSizeIterator<Item = (f64, Interval)> + Clone, slack: [f64; 2]) -> Interval {
    let rounding = (terms.len() + 2) as f64 * f64::EPSILON;
    let (mut lower, mut upper, mut least, mut most) = (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
    for (weight, value) in terms.clone() {
        lower += weight * value.lower;
        upper += weight * value.upper;
        least = if value.lower < least { value.lower } else { least };
        most = if value.upper > most { value.upper } else { most };
    }
    let (down, up) = (rounding + slack[0], rounding + slack[1]);
    if least >= 0.0 && most <= HUGE {
        (lower, upper) = (lower * (1.0 - down) - TINY, upper * (1.0 + up) + TINY);
    } else {
        let greatest_lower = terms.fold(least, |greatest, (_, value)| greatest.max(value.lower));
        Interval { lower, upper } =
            widened_with_care(Interval::new(lower, upper), Interval::new(least, most), greatest_lower, [down, up]);
    }
    Interval::new(if lower > least { lower } else { least }, if upper < most { upper } else { most })
}

/// A weight or a product that underflows is off by up to the least float. `TINY` covers that for terms up to `HUGE`.
const TINY: f64 = 1e-300;
const HUGE: f64 = 1e12;

/// Moves `sums` outwards where the terms, which lie in `hull`, may be huge, infinite or negative.
#[cold]
fn widened_with_care(sums: Interval, hull: Interval, greatest_lower: f64, [down, up]: [f64; 2]) -> Interval {
    if greatest_lower == f64::INFINITY {
        return Interval::INFINITY;
    }
    // If terms can cancel, the error is relative to the largest. Else only that of a weight that underflows is.
    let error = |sum: f64, greatest: f64, share: f64| {
        let size = if hull.lower < 0.0 { hull.upper.max(-hull.lower) } else { sum + greatest.max(HUGE) * TINY };
        size * share + TINY
    };
    // A sum that has overflowed tells nothing.
    Interval::new(
        if sums.lower.is_finite() { sums.lower - error(sums.lower, greatest_lower, down) } else { hull.lower },
        if sums.upper.is_finite() { sums.upper + error(sums.upper, hull.upper, up) } else { hull.upper },
    )
}

#[inline(always)]
pub fn widened_expectation(matrix: &Matrix, row: RowId, values: &[Interval], slack: [f64; 2]) -> Interval {
    match *matrix.successors(row) {
        [only] => values[only as usize],
        _ => weighted_mean(matrix.row(row).map(|(to, p)| (matrix.numbers.float(p), values[to as usize])), slack),
    }
}

pub struct Bellman<'a, S> {
    pub arena: &'a Arena<'a>,
    /// By row, an index into `amounts`; empty without rewards.
    pub(super) earned: &'a [NumberId],
    pub(super) amounts: Vec<S>,
}

impl<'a, S: Solver> Bellman<'a, S> {
    pub fn new(arena: &'a Arena<'a>, rewards: Option<&'a Rewards>) -> Self {
        let amounts = |r: &Rewards| r.numbers.ids().map(|id| S::of(&r.numbers, id)).collect();
        Bellman::earning(arena, rewards.map_or(&[], |r| &r.values), rewards.map_or(Vec::new(), amounts))
    }

    /// `amounts[0]` is zero.
    pub(super) fn earning(arena: &'a Arena<'a>, earned: &'a [NumberId], amounts: Vec<S>) -> Self {
        Bellman { arena, earned, amounts }
    }

    /// The same rewards in another view of the same matrix.
    pub(super) fn on<'b>(&self, arena: &'b Arena<'b>) -> Bellman<'b, S>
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
    pub(super) fn with_reward(&self, row: RowId, future: S) -> S {
        match self.reward(row) {
            Some(reward) => future.plus(reward),
            None => future,
        }
    }

    #[inline]
    pub fn row(&self, row: RowId, values: &[S]) -> S {
        self.with_reward(row, S::expectation(self.arena.matrix, row, values))
    }

    #[inline]
    pub fn state(&self, state: StateId, values: &[S], budget: &Budget) -> Result<S, Stop> {
        self.play(state, budget, |row| self.row(row, values))
    }

    /// The value of a state's one-step game, given what each row is worth.
    #[inline]
    pub(super) fn play(&self, state: StateId, budget: &Budget, worth: impl Fn(RowId) -> S) -> Result<S, Stop> {
        let arena = self.arena;
        if let Some(row) = arena.all_rows(state).only() {
            return Ok(worth(row));
        }
        if arena.is_matrix_game(state) {
            let entries: SmallVec<[S; 32]> = arena.all_rows(state).map(worth).collect();
            return S::matrix_game(&entries, entries.len() / arena.groups(state).len(), arena.first, budget);
        }
        let order = arena.first.better();
        let reply = |group| arena.rows(group).map(&worth).reduce(|a, b| a.extreme(b, order.reverse()));
        let best = arena.groups(state).filter_map(reply).reduce(|a, b| a.extreme(b, order));
        Ok(best.expect("a state where play goes on"))
    }

    /// Whether two rows are the same move under two names.
    pub(super) fn same(&self, a: RowId, b: RowId) -> bool {
        let matrix = self.arena.matrix;
        self.earned.get(a as usize) == self.earned.get(b as usize) && matrix.row(a).eq(matrix.row(b))
    }
}
