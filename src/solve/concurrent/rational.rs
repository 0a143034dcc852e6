//! Exact values in a concurrent game: guess the simplest rationals within the float bounds, and prove them.
//!
//! Say that Max must make progress, so that the value is the least fixpoint. A vector that one Bellman step does not
//! raise lies above it. Suppose that it lies strictly above, and take the states where the gap is widest. In each of
//! them Min's optimal move holds every move of Max to at most the vector, and to less unless play stays among those
//! states. So a fixpoint is the value if there is no such *trap*. This extends the search for limit-sure states to
//! other values than 1.

use dashu_base::Sign;

use super::finite::without_infinity;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet};
use crate::number::{Exact, Interval, Rational, Scalar, simplest_between};
use crate::solve::graph::{ComponentPositions, Subarena};
use crate::solve::numeric::bellman::Bellman;
use crate::solve::numeric::simplex::maximise;
use crate::solve::numeric::topological::OpenComponent;
use crate::solve::{Forever, Side, Value};

/// The simplest rational within finite bounds.
fn simplest(bounds: Interval) -> Option<Exact> {
    (bounds.upper - bounds.lower).is_finite().then(|| Exact::Finite(simplest_between(bounds.lower, bounds.upper)))
}

/// Writes the values of a cyclic component with matrix games into `values`. It stops at a limit unless the simplest
/// rationals within the seed can be proved in all its states.
pub fn confirm_simplest(component: &OpenComponent<Exact>, values: &mut [Exact]) -> Result<(), Stop> {
    let OpenComponent { bellman, subarena, forever, effort, .. } = *component;
    let unproven =
        || Stop::Limit("no rational value could be proved, and in a concurrent game there may be none".into());
    let seed = component.seed.ok_or_else(unproven)?;
    for &state in subarena.states() {
        effort.budget.check()?;
        values[state as usize] = simplest(seed[state as usize]).ok_or_else(unproven)?;
    }
    let own = |state: StateId, _| values[state as usize].clone();
    if unproved(bellman, subarena, forever, values, own, effort.budget)?.is_clear() { Ok(()) } else { Err(unproven()) }
}

/// The value of each state: the bounds `seed`, with a rational wherever one can be proved, although other values may be
/// irrational. It is `None` if some value has no lower bound.
pub fn rational_values(
    bellman: &Bellman<Exact>,
    forever: Forever,
    seed: &[Interval],
    budget: &Budget,
) -> Result<Option<Vec<Value>>, Stop> {
    let arena = bellman.arena;
    let (mut guesses, mut open) = (vec![Exact::ZERO; arena.capacity()], Vec::new());
    let mut values = vec![Value { bounds: Interval::ANY, exact: None }; arena.capacity()];
    for &state in arena.states() {
        budget.check()?;
        let bounds = seed[state as usize];
        if bounds.lower == f64::NEG_INFINITY {
            return Ok(None);
        }
        values[state as usize] = Value::within(bounds);
        if let Some(guess) = simplest(bounds).filter(|_| !bounds.is_point()) {
            guesses[state as usize] = guess;
            open.push(state);
        }
    }
    let positions = ComponentPositions::of(&open, arena.capacity());
    let subarena = Subarena::new(arena, &open, &positions, budget);
    let bound = |state: StateId, side| values[state as usize].best_for(side);
    let unproved = unproved(bellman, &subarena, forever, &guesses, bound, budget)?;
    for state in unproved.zeroes().map(|position| open[position] as usize) {
        values[state] = Value::exactly(guesses[state].clone());
    }
    Ok(Some(values))
}

/// The positions in `subarena` whose `guesses` cannot be proved. Of those states, and of the exits, the proof uses only
/// `bound(state, side)`, which must be at least as good for `side` as their value.
fn unproved(
    bellman: &Bellman<Exact>,
    subarena: &Subarena,
    forever: Forever,
    guesses: &[Exact],
    bound: impl Fn(StateId, Side) -> Exact,
    budget: &Budget,
) -> Result<StateSet, Stop> {
    let side = forever.progress_side();
    let value_for = |row, favoured, dropped: &StateSet| {
        row_value(bellman, row, |to| match subarena.position(to) {
            Some(position) if !dropped[position] => guesses[to as usize].clone(),
            _ => bound(to, favoured),
        })
    };
    let mut dropped = StateSet::with_capacity(subarena.capacity());
    loop {
        dropped = subarena.try_closure(subarena.everything(), |state, set| {
            // A guess is dropped if a Bellman step may move it either way.
            let beats = |favoured: Side| {
                let value = bellman.one_step(state, budget, |row| value_for(row, favoured, set))?;
                Ok(value.cmp(&guesses[state as usize]) == favoured.better())
            };
            Ok(subarena.position(state).is_some_and(|position| dropped[position])
                || beats(side)?
                || beats(side.other())?)
        })?;
        let mut kept = subarena.everything().clone();
        kept.difference_with(&dropped);
        let escaping = subarena.try_closure(&kept, |state, set| {
            let advantage =
                |row| (row, advantage(value_for(row, side.other(), &dropped), &guesses[state as usize], side));
            let game =
                bellman.arena.stage_game(state, side).into_iter().map(|rows| rows.into_iter().map(advantage).collect());
            let game = without_infinity(game.collect(), side, |entry| entry.1.is_none());
            escapes(
                &game,
                |row| subarena.touches(row, set, |_| true) || subarena.touches(row, &dropped, |_| true),
                budget,
            )
        })?;
        if escaping == kept {
            return Ok(dropped);
        }
        dropped.clone_from(subarena.everything());
        dropped.difference_with(&escaping);
    }
}

/// Whether a state is no part of a trap. In a trap, the opponent has a mixed move against which no move gains, and each
/// move that may make `progress` loses.
fn escapes(game: &[Vec<Advantage>], progress: impl Fn(RowId) -> bool, budget: &Budget) -> Result<bool, Stop> {
    let moves = Vec::from_iter(0..game.len());
    let mut replies = Vec::from_iter(0..game[0].len());
    // A move that is safe only against the replies that are left can be played far more rarely than those before it.
    while !replies.is_empty() {
        let (support, mut tight_replies) = optimal_supports(game, &moves, &replies, budget)?;
        tight_replies.retain(|&b| !support.iter().any(|&a| progress(game[a][b].0)));
        if tight_replies.len() == replies.len() {
            return Ok(false);
        }
        replies = tight_replies;
    }
    Ok(true)
}

/// A row's reward and the mean of `value` after it.
pub(super) fn row_value(bellman: &Bellman<Exact>, row: RowId, value: impl Fn(StateId) -> Exact) -> Exact {
    let matrix = bellman.arena.matrix();
    let terms = matrix.row(row).map(|(to, p)| Exact::of(matrix.numbers(), p).times(&value(to)));
    terms.fold(bellman.with_reward(row, Exact::ZERO), |sum, term| sum.plus(&term))
}

/// A row, and by how much it is better for a side than the value of its state. That is `None` if its value is infinite.
pub(super) type Advantage = (RowId, Option<Rational>);

pub(super) fn advantage(row_value: Exact, value: &Exact, side: Side) -> Option<Rational> {
    let sign = if side == Side::Max { Sign::Positive } else { Sign::Negative };
    Some((row_value.finite()? - value.finite()?) * sign)
}

/// Considers the mixtures of `moves` that lose against none of `replies`. It returns the moves that are in the support
/// of some such mixture, and the replies against which none of them gains. These mixtures are a convex set, so a single
/// one has that whole support and gains against all other replies. The entries must be finite.
pub(super) fn optimal_supports(
    game: &[Vec<Advantage>],
    moves: &[usize],
    replies: &[usize],
    budget: &Budget,
) -> Result<(Vec<usize>, Vec<usize>), Stop> {
    let advantage = |j: usize, b: usize| game[moves[j]][b].1.as_ref().expect("a finite entry");
    let (mut support, mut tight_replies) = (vec![false; moves.len()], replies.to_vec());
    loop {
        let entry = |i: usize, j| replies.get(i).map_or(Rational::ONE, |&b| -advantage(j, b));
        let limit = |i| Rational::from(u8::from(i == replies.len()));
        let profit = |j: usize| {
            tight_replies.iter().fold(Rational::from(u8::from(!support[j])), |sum, &b| sum + advantage(j, b))
        };
        let solution = maximise(replies.len() + 1, moves.len(), entry, limit, profit, Rational::ZERO, budget)?;
        let [mix, _] = solution.expect("weights that sum to at most 1");
        let weighted =
            |term: &dyn Fn(usize) -> Rational| (0..moves.len()).fold(Rational::ZERO, |sum, j| sum + &mix[j] * term(j));
        if weighted(&profit).is_zero() {
            return Ok((moves.iter().zip(support).filter(|pair| pair.1).map(|pair| *pair.0).collect(), tight_replies));
        }
        tight_replies.retain(|&b| weighted(&|j| advantage(j, b).clone()).is_zero());
        support.iter_mut().zip(&mix).for_each(|(support, weight)| *support |= !weight.is_zero());
    }
}
