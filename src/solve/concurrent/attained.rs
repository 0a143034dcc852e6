//! Where a side has an optimal strategy, and not only ε-optimal ones (Bordais, Bouyer, Le Roux: "Optimal Strategies in
//! Concurrent Reachability Games", 2022).
//!
//! It must take an optimal mixed move in each state. Against a reply that concedes no value, that move must stay among
//! the states whose value is attained, and make progress if the side has to. After any other reply the side is ahead,
//! and an ε-optimal strategy will do.

use super::rational::{Advantage, advantage, optimal_supports, row_value};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, complement, set_with};
use crate::number::{Exact, Scalar};
use crate::solve::graph::{ComponentPositions, Subarena};
use crate::solve::numeric::bellman::Bellman;
use crate::solve::{Ends, Forever, Side, Value};

/// The states from which `side` attains the value. The result says something only about states whose value is exact and
/// finite. Whatever `values` leave open is assumed to go well for `favoured`: so the set may be too large if that is
/// `side`, and may be too small otherwise.
pub fn attained(
    bellman: &Bellman<Exact>,
    (ends, forever): (&Ends, Forever),
    values: &[Value],
    side: Side,
    favoured: Side,
    budget: &Budget,
) -> Result<StateSet, Stop> {
    let (arena, must_progress) = (bellman.arena, side == forever.progress_side());
    let exact = |state: StateId| values[state as usize].exact.as_ref();
    let is_open = |&state: &StateId| {
        let needs_strategy =
            |value: &Exact| *value != Exact::INFINITY && !(must_progress && *value == forever.payoff());
        !ends.contains(state) && exact(state).is_some_and(needs_strategy)
    };
    let open: Vec<StateId> = arena.states().iter().copied().filter(is_open).collect();
    let positions = ComponentPositions::of(&open, arena.capacity());
    let subarena = Subarena::new(arena, &open, &positions, budget);
    let position = |state| subarena.position(state).expect("an open state");
    let doubtful = |state| favoured != side && exact(state).is_none();

    let mut lost = StateSet::with_capacity(open.len());
    // For each position, and each reply there that concedes no value, the rows that may follow.
    let mut outcomes = vec![Vec::new(); open.len()];
    loop {
        lost = subarena.try_closure(subarena.everything(), |state, set| {
            if lost[position(state)] {
                return Ok(true);
            }
            let value = |row| row_value(bellman, row, |to| values[to as usize].best_for(favoured));
            let advantage = |row| (row, advantage(value(row), exact(state).expect("an open state"), side));
            let game = arena.stage_game(state, side).into_iter().map(|rows| rows.into_iter().map(advantage).collect());
            let found =
                safe_move(&game.collect::<Vec<_>>(), side, |row| !subarena.touches(row, set, doubtful), budget)?;
            Ok(found.map(|rows| outcomes[position(state)] = rows).is_none())
        })?;
        let safe = complement(&lost);
        let progressing = subarena.closure(&safe, |state, set| {
            let progress = |&row: &RowId| subarena.touches(row, set, |_| true);
            !must_progress || outcomes[position(state)].iter().all(|rows| rows.iter().any(progress))
        })?;
        if progressing == safe {
            return Ok(complement(&set_with(arena.capacity(), lost.ones().map(|position| open[position]))));
        }
        lost = complement(&progressing);
    }
}

/// Finds the optimal mixed move of widest support that leads only to `safe` rows against the replies that concede no
/// value. It returns the rows that may follow each such reply, or `None` if there is no such move.
fn safe_move(
    game: &[Vec<Advantage>],
    side: Side,
    safe: impl Fn(RowId) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<Vec<RowId>>>, Stop> {
    let finite = |a: usize, b: usize| game[a][b].1.is_some();
    let replies = 0..game[0].len();
    let mut moves: Vec<usize> =
        (0..game.len()).filter(|&a| side == Side::Max || replies.clone().all(|b| finite(a, b))).collect();
    while !moves.is_empty() {
        // Max rules a reply out only if the move that makes it infinite is in the support.
        let open: Vec<usize> = replies.clone().filter(|&b| moves.iter().all(|&a| finite(a, b))).collect();
        let (mut support, tight_replies) = optimal_supports(game, &moves, &open, budget)?;
        support.retain(|&a| tight_replies.iter().all(|&b| safe(game[a][b].0)));
        if support == moves {
            return Ok(Some(tight_replies.iter().map(|&b| moves.iter().map(|&a| game[a][b].0).collect()).collect()));
        }
        moves = support;
    }
    Ok(None)
}
