//! Optimal policies in a concurrent game.
//!
//! An optimal policy plays an optimal mixed move of the matrix game in each state. The one of widest support is the
//! best bet, since it makes progress whenever any does. Once these moves are fixed, the sides move in turn, and the
//! rest of the policy is extracted as in any turn-based game.

use super::turn_based::{agree, pure_policy};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, RowId, Rows, StateId};
use crate::number::{Interval, Rational, Scalar, simplest_between};
use crate::solve::numeric::matrix_game::optimal;
use crate::solve::numeric::simplex::{Field, maximise};
use crate::solve::{Arena, Bellman, Effort, Goal, Policy, Side, bounds};

/// One way to read mixed moves off bounds on the values.
#[derive(Clone, Copy)]
struct Attempt {
    /// Whether to mix in all optimal moves, or to play the one that the simplex method finds.
    widens: bool,
    /// Smaller weights are taken for rounding noise.
    least_weight: f64,
}

const ATTEMPTS: [Attempt; 4] = [
    Attempt { widens: true, least_weight: 1e-6 },
    Attempt { widens: true, least_weight: 1e-3 },
    Attempt { widens: false, least_weight: 1e-6 },
    Attempt { widens: false, least_weight: 0.0 },
];

/// The weight of a move that Max plays only because it makes some reply cost infinity.
const THREAT_WEIGHT: f64 = 1e-9;

/// A policy of `side` that attains the values of `roots`, if some candidate does. `values` bound those of all states.
pub fn mixed_policy(
    arena: &Arena,
    goal: &Goal,
    side: Side,
    (roots, values): (&[StateId], &[Interval]),
    effort: Effort,
) -> Result<Option<Policy>, Stop> {
    let (bellman, budget) = (Bellman::new(arena, goal.rewards.as_ref()), effort.budget);
    let mut policy = Policy::preferring(arena, side, budget, |_, _| true)?;
    for attempt in ATTEMPTS {
        let before = std::mem::take(&mut policy.mixes);
        for &state in arena.states().iter().filter(|&&state| arena.is_matrix_game(state)) {
            budget.check()?;
            let weights = mixed_move(&scores(&bellman, state, side, values), attempt, budget)?;
            policy.mixes.insert(state, distribution(&weights));
        }
        if policy.mixes == before {
            continue;
        }
        let game = MixedGame::new(arena, goal, side, &policy, budget)?;
        let turn_based = game.arena(arena, roots, side, budget)?;
        let secured = bounds(&turn_based, &game.goal, effort)?;
        if !agree(roots, &secured, values) {
            continue;
        }
        let Some(rest) = pure_policy(&turn_based, &game.goal, side, (roots, &secured), effort)? else { continue };
        for &state in turn_based.states().iter().filter(|&&state| !arena.is_matrix_game(state)) {
            for (group, copy) in arena.groups(state).zip(turn_based.groups(state)) {
                if side != arena.first() {
                    policy.choices[group as usize] = rest.reply(copy);
                } else if rest.group(state) == copy {
                    policy.choices[state as usize] = group;
                }
            }
        }
        return Ok(Some(policy));
    }
    Ok(None)
}

/// The probability of each row of `state` if both sides mix all moves that `values` show to be optimal. Unlike a
/// policy it is not checked, so it can only guide a search.
pub fn optimal_rows(
    bellman: &Bellman<Interval>,
    state: StateId,
    values: &[Interval],
    budget: &Budget,
) -> Result<Vec<(RowId, f64)>, Stop> {
    let (arena, side) = (bellman.arena, bellman.arena.first());
    let mut rows = Vec::new();
    if arena.is_matrix_game(state) {
        let mix = |side| mixed_move(&scores(bellman, state, side, values), ATTEMPTS[0], budget);
        let (moves, replies) = (mix(side)?, mix(side.other())?);
        for (own, weight) in arena.stage_game(state, side).into_iter().zip(moves) {
            rows.extend(own.into_iter().zip(replies.iter().map(|reply| weight * reply)).filter(|row| row.1 > 0.0));
        }
    } else {
        let scored = |group| arena.rows(group).map(|row| (row, side.signed(bellman.row(row, values))));
        let reply = |group| scored(group).min_by(|a, b| a.1.lower.total_cmp(&b.1.lower));
        let replies = Vec::from_iter(arena.groups(state).filter_map(reply));
        let secured = replies.iter().map(|reply| reply.1.lower).fold(f64::NEG_INFINITY, f64::max);
        rows.extend(replies.into_iter().filter(|reply| reply.1.upper >= secured).map(|(row, _)| (row, 1.0)));
    }
    let total: f64 = rows.iter().map(|row| row.1).sum();
    Ok(rows.into_iter().map(|(row, weight)| (row, weight / total)).collect())
}

/// The matrix game of `state`, by move of `side` and by reply, in which more is better for `side`. An entry encloses
/// the score of a row, and its lower end is what the side is sure of.
fn scores(bellman: &Bellman<Interval>, state: StateId, side: Side, values: &[Interval]) -> Vec<Vec<Interval>> {
    let (matrix, is_infinite) = (bellman.arena.matrix(), |state: StateId| values[state as usize] == Interval::INFINITY);
    let score = |row: RowId| {
        // Every move with a chance of infinity keeps that value, so Max goes by how likely the value stays infinite.
        let value = if is_infinite(state) {
            let staying = matrix.row(row).filter(|&(to, _)| is_infinite(to));
            Interval::point(staying.map(|(_, p)| matrix.numbers().float(p)).sum())
        } else {
            bellman.row(row, values)
        };
        side.signed(value)
    };
    bellman.arena.stage_game(state, side).into_iter().map(|rows| rows.into_iter().map(score).collect()).collect()
}

/// The weights of an optimal mixed move for the maximiser of `scores`. At least one is positive.
fn mixed_move(scores: &[Vec<Interval>], attempt: Attempt, budget: &Budget) -> Result<Vec<f64>, Stop> {
    // Min cannot afford a move that risks infinity, and a reply that does is none that Max must reckon with.
    let moves = Vec::from_iter((0..scores.len()).filter(|&a| scores[a].iter().all(|s| s.lower > f64::NEG_INFINITY)));
    let threatens = |a: usize, b: usize| scores[a][b].lower == f64::INFINITY;
    let replies = Vec::from_iter((0..scores[0].len()).filter(|&b| !moves.iter().any(|&a| threatens(a, b))));
    let entry = |i: usize, j: usize| scores[moves[i]][replies[j]];
    let Some([mut mix, _]) = optimal(moves.len(), replies.len(), budget, |i, j| entry(i, j).lower)? else {
        return Ok(vec![1.0; scores.len()]);
    };
    mix.iter_mut().filter(|weight| **weight < attempt.least_weight).for_each(|weight| *weight = 0.0);
    if attempt.widens {
        let against = |j: usize| mix.iter().enumerate().map(|(i, weight)| weight * entry(i, j).lower).sum::<f64>();
        let secured = (0..replies.len()).map(against).fold(f64::INFINITY, f64::min);
        let entries = (0..moves.len()).flat_map(|i| (0..replies.len()).map(move |j| entry(i, j)));
        let scale = entries.map(|entry| entry.lower.abs()).fold(f64::MIN_POSITIVE, f64::max);
        // Each move is given as much weight as it can have in a mixture that may be optimal, as far as bounds can tell.
        let shortfall = |j, i| ((secured - entry(i, j).upper) / scale).max(-2.0) - 1e-12;
        let constraint = |j, i| if j < replies.len() { shortfall(j, i) } else { 1.0 };
        let limit = |j| f64::from(u8::from(j == replies.len()));
        for wanted in 0..moves.len() {
            if mix[wanted] == 0.0 {
                let profit = |i| f64::from(u8::from(i == wanted));
                let found = maximise(replies.len() + 1, moves.len(), constraint, limit, profit, f64::NOISE, budget)?;
                if let Some([other, _]) = found.filter(|[other, _]| other[wanted] >= attempt.least_weight) {
                    let kept = other.into_iter().enumerate().filter(|&(_, weight)| weight >= attempt.least_weight);
                    kept.for_each(|(i, weight)| mix[i] += weight);
                }
            }
        }
    }
    let mut weights = vec![0.0; scores.len()];
    moves.iter().zip(mix).for_each(|(&a, weight)| weights[a] = weight);
    for b in 0..scores[0].len() {
        let mut threats = moves.iter().copied().filter(|&a| threatens(a, b));
        if threats.clone().all(|a| weights[a] == 0.0) {
            threats.next().into_iter().for_each(|a| weights[a] = THREAT_WEIGHT);
        }
    }
    let total: f64 = weights.iter().sum();
    Ok(if total > 0.0 && total.is_finite() { weights } else { vec![1.0; scores.len()] })
}

/// Probabilities in proportion to `weights`, with small denominators where a change in the ninth digit gives them.
fn distribution(weights: &[f64]) -> Vec<Rational> {
    let simple = |&weight: &f64| simplest_between(weight * (1.0 - 1e-9), weight * (1.0 + 1e-9));
    let weights: Vec<Rational> = weights.iter().map(simple).collect();
    let total = weights.iter().fold(Rational::ZERO, |sum, weight| sum + weight);
    weights.into_iter().map(|weight| weight / &total).collect()
}

/// What is left of a game when one side's mixed moves are fixed.
pub struct MixedGame {
    /// The rows of the game under their old numbers, and then a row for each reply to each mixed move.
    matrix: Matrix,
    pub goal: Goal,
    /// The new rows of each state. A state that is no matrix game has none.
    mixed_rows: Vec<std::ops::Range<RowId>>,
}

impl MixedGame {
    pub fn new(arena: &Arena, goal: &Goal, side: Side, policy: &Policy, budget: &Budget) -> Result<Self, Stop> {
        let (matrix, mut goal) = (arena.matrix(), goal.clone());
        let (mut rows, mut mixed_rows) = (Rows::copy_of(matrix, budget)?, vec![0..0; arena.capacity()]);
        for &state in arena.states() {
            budget.check()?;
            let Some(mix) = policy.mix(state) else { continue };
            let (game, start) = (arena.stage_game(state, side), rows.count());
            for reply in 0..game[0].len() {
                let played = game.iter().map(|rows| rows[reply]).zip(mix).filter(|(_, weight)| !weight.is_zero());
                for (row, weight) in played.clone() {
                    let weight = rows.numbers.intern(weight.clone());
                    rows.add_scaled(matrix, row, weight);
                }
                rows.close();
                if let Some(rewards) = &mut goal.rewards {
                    let mean = played.fold(Rational::ZERO, |sum, (row, weight)| sum + rewards.exact(row) * weight);
                    rewards.values.push(rewards.numbers.intern(mean));
                }
            }
            mixed_rows[state as usize] = start..rows.count();
        }
        Ok(MixedGame { matrix: rows.into_matrix(arena.capacity()), goal, mixed_rows })
    }

    /// The choices of `original` from `roots` on, except that the opponent of `side` alone chooses in each matrix game.
    pub fn arena(&self, original: &Arena, roots: &[StateId], side: Side, budget: &Budget) -> Result<Arena<'_>, Stop> {
        Arena::explore(&self.matrix, roots, original.first(), false, budget, |state, choices| {
            let replies = self.mixed_rows[state as usize].clone();
            if replies.is_empty() {
                original.groups(state).for_each(|group| choices.group(original.rows(group)));
            } else if side == original.first() {
                choices.group(replies);
            } else {
                replies.for_each(|row| choices.group([row]));
            }
        })
        .map(|own| own.with_nature(original.nature()))
    }
}
