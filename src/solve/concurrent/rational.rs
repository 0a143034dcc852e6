//! Exact values in a concurrent game: the simplest rationals within the float bounds, if they can be proved.
//!
//! Say that Max must make progress, so that the value is the least fixpoint. A vector that one step does not raise lies
//! above it. Suppose that it lies strictly above, and take the states where the gap is widest. In each of them Min's
//! optimal move holds every move of Max to at most the vector, and to less unless play stays among those states. So the
//! vector is the value if there is no such set. This extends the search for limit-sure states to other values than 1.

use dashu_base::Sign;

use super::finite::without_infinity;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet};
use crate::number::{Exact, Interval, Rational, Scalar, simplest_between};
use crate::solve::graph::Subarena;
use crate::solve::numeric::bellman::Bellman;
use crate::solve::numeric::simplex::maximise;
use crate::solve::numeric::topological::OpenComponent;
use crate::solve::{Forever, Side, Value};

/// The simplest rational within finite bounds.
fn simplest(bounds: Interval) -> Option<Exact> {
    (bounds.upper - bounds.lower).is_finite().then(|| Exact::Finite(simplest_between(bounds.lower, bounds.upper)))
}

/// Fills in the values of a cyclic part with matrix games, if all of them are rational and simple.
pub fn confirm_simplest(part: &OpenComponent<Exact>, values: &mut [Exact]) -> Result<(), Stop> {
    let OpenComponent { bellman, region, forever, effort, .. } = *part;
    let unproven =
        || Stop::Limit("no rational value could be proved, and in a concurrent game there may be none".into());
    let near = part.near.ok_or_else(unproven)?;
    for &state in region.states() {
        effort.budget.check()?;
        values[state as usize] = simplest(near[state as usize]).ok_or_else(unproven)?;
    }
    let own = |state: StateId, _| values[state as usize].clone();
    if unproved(bellman, region, forever, values, own, effort.budget)?.is_clear() { Ok(()) } else { Err(unproven()) }
}

/// By state, the bounds `near`, with a rational wherever one can be proved though other values may be irrational.
pub fn rational_values(
    bellman: &Bellman<Exact>,
    forever: Forever,
    near: &[Interval],
    budget: &Budget,
) -> Result<Option<Vec<Value>>, Stop> {
    let arena = bellman.arena;
    let (mut guesses, mut open) = (vec![Exact::ZERO; arena.capacity()], Vec::new());
    let mut values = vec![Value { bounds: Interval::ANY, exact: None }; arena.capacity()];
    for &state in arena.states() {
        budget.check()?;
        let bounds = near[state as usize];
        if bounds.lower == f64::NEG_INFINITY {
            return Ok(None);
        }
        values[state as usize] = Value::within(bounds);
        if let Some(guess) = simplest(bounds).filter(|_| !bounds.is_point()) {
            guesses[state as usize] = guess;
            open.push(state);
        }
    }
    let mut positions = vec![0; arena.capacity()];
    let region = Subarena::new(arena, &open, &mut positions, budget)?;
    let bound = |state: StateId, side| values[state as usize].best_for(side);
    let unproved = unproved(bellman, &region, forever, &guesses, bound, budget)?;
    for state in unproved.zeroes().map(|position| open[position] as usize) {
        values[state] = Value::exactly(guesses[state].clone());
    }
    Ok(Some(values))
}

/// The positions in `region` whose `guesses` are not proved. Those states, and the exits, are known only by
/// `bound(state, side)`, which is at least as good for `side` as their value.
fn unproved(
    bellman: &Bellman<Exact>,
    region: &Subarena,
    forever: Forever,
    guesses: &[Exact],
    bound: impl Fn(StateId, Side) -> Exact,
    budget: &Budget,
) -> Result<StateSet, Stop> {
    let side = forever.progress_side();
    let worth = |row, favoured, dropped: &StateSet| {
        row_worth(bellman, row, |to| match region.position(to) {
            Some(position) if !dropped[position] => guesses[to as usize].clone(),
            _ => bound(to, favoured),
        })
    };
    let mut dropped = StateSet::with_capacity(region.capacity());
    loop {
        dropped = region.try_closure(region.everything(), |state, set| {
            let beats = |favoured: Side| {
                let value = bellman.play(state, budget, |row| worth(row, favoured, set))?;
                Ok(value.cmp(&guesses[state as usize]) == favoured.better())
            };
            Ok(region.position(state).is_some_and(|position| dropped[position]) || beats(side)? || beats(side.other())?)
        })?;
        let mut kept = region.everything().clone();
        kept.difference_with(&dropped);
        let escaping = region.try_closure(&kept, |state, set| {
            let gain = |row| (row, gain(worth(row, side.other(), &dropped), &guesses[state as usize], side));
            let game =
                bellman.arena.stage_game(state, side).into_iter().map(|rows| rows.into_iter().map(gain).collect());
            let game = without_infinity(game.collect(), side, |entry| entry.1.is_none());
            escapes(&game, |row| region.touches(row, set, |_| true) || region.touches(row, &dropped, |_| true), budget)
        })?;
        if escaping == kept {
            return Ok(dropped);
        }
        dropped.clone_from(region.everything());
        dropped.difference_with(&escaping);
    }
}

/// Whether the opponent has no mixed move that concedes no gain, and a loss to each move that may make `progress`.
fn escapes(game: &[Vec<Gain>], progress: impl Fn(RowId) -> bool, budget: &Budget) -> Result<bool, Stop> {
    let moves = Vec::from_iter(0..game.len());
    let mut replies = Vec::from_iter(0..game[0].len());
    // A move that is safe only against the replies that are left can be played far more rarely than those before it.
    while !replies.is_empty() {
        let (played, mut level) = optimal_supports(game, &moves, &replies, budget)?;
        level.retain(|&b| !played.iter().any(|&a| progress(game[a][b].0)));
        if level.len() == replies.len() {
            return Ok(false);
        }
        replies = level;
    }
    Ok(true)
}

/// A row's reward and the mean of `value` after it.
pub(super) fn row_worth(bellman: &Bellman<Exact>, row: RowId, value: impl Fn(StateId) -> Exact) -> Exact {
    let matrix = bellman.arena.matrix();
    let terms = matrix.row(row).map(|(to, p)| Exact::of(matrix.numbers(), p).times(&value(to)));
    terms.fold(bellman.with_reward(row, Exact::ZERO), |sum, term| sum.plus(&term))
}

/// A row, and by how much it is better for a side than the value of its state, unless it is worth infinity.
pub(super) type Gain = (RowId, Option<Rational>);

pub(super) fn gain(worth: Exact, value: &Exact, side: Side) -> Option<Rational> {
    let sign = if side == Side::Max { Sign::Positive } else { Sign::Negative };
    Some((worth.finite()? - value.finite()?) * sign)
}

/// Of the mixtures of `moves` that lose against none of `replies`: the moves that some mixture plays, and the replies
/// against which none gains. The mixtures are a convex set, so a single one does all that. The entries are finite.
pub(super) fn optimal_supports(
    game: &[Vec<Gain>],
    moves: &[usize],
    replies: &[usize],
    budget: &Budget,
) -> Result<(Vec<usize>, Vec<usize>), Stop> {
    let gain = |j: usize, b: usize| game[moves[j]][b].1.as_ref().expect("a finite entry");
    let (mut played, mut level) = (vec![false; moves.len()], replies.to_vec());
    loop {
        let entry = |i: usize, j| replies.get(i).map_or(Rational::ONE, |&b| -gain(j, b));
        let limit = |i| Rational::from(u8::from(i == replies.len()));
        let profit = |j: usize| level.iter().fold(Rational::from(u8::from(!played[j])), |sum, &b| sum + gain(j, b));
        let solution = maximise(replies.len() + 1, moves.len(), entry, limit, profit, Rational::ZERO, budget)?;
        let [mix, _] = solution.expect("weights that sum to at most 1");
        let weighted =
            |term: &dyn Fn(usize) -> Rational| (0..moves.len()).fold(Rational::ZERO, |sum, j| sum + &mix[j] * term(j));
        if weighted(&profit).is_zero() {
            return Ok((moves.iter().zip(played).filter(|pair| pair.1).map(|pair| *pair.0).collect(), level));
        }
        level.retain(|&b| weighted(&|j| gain(j, b).clone()).is_zero());
        played.iter_mut().zip(&mix).for_each(|(played, weight)| *played |= !weight.is_zero());
    }
}
