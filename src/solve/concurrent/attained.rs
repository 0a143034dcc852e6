//! Where a side has an optimal strategy, and not only ε-optimal ones (Bordais, Bouyer, Le Roux: "Optimal Strategies in
//! Concurrent Reachability Games", 2022).
//!
//! It must play an optimal mixed move in each state. Against a reply that concedes nothing, that move must stay where the
//! value is attained, and make progress if the side has to. After any other reply an ε-optimal strategy will do.

use super::rational::{Gain, gain, optimal_supports, row_worth};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, complement, set_with};
use crate::number::{Exact, Scalar};
use crate::solve::graph::Subarena;
use crate::solve::numeric::bellman::Bellman;
use crate::solve::{Ends, Forever, Side, Value};

/// The states with an exact, finite value from which `side` attains it. All that `values` leave open is taken to go
/// well for `favoured`, so the set is too large, if anything, where that is `side`, and else too small.
pub fn attained(
    bellman: &Bellman<Exact>,
    (ends, forever): (&Ends, Forever),
    values: &[Value],
    side: Side,
    favoured: Side,
    budget: &Budget,
) -> Result<StateSet, Stop> {
    let (arena, impatient) = (bellman.arena, side == forever.progress_side());
    let exact = |state: StateId| values[state as usize].exact.as_ref();
    let is_open = |&state: &StateId| {
        let needs_play = |value: &Exact| *value != Exact::INFINITY && !(impatient && *value == forever.payoff());
        !ends.contains(state) && exact(state).is_some_and(needs_play)
    };
    let open: Vec<StateId> = arena.states().iter().copied().filter(is_open).collect();
    let mut positions = vec![0; arena.capacity()];
    let region = Subarena::new(arena, &open, &mut positions, budget)?;
    let position = |state| region.position(state).expect("an open state");
    let doubtful = |state| favoured != side && exact(state).is_none();

    let mut lost = StateSet::with_capacity(open.len());
    // By position, for each reply that concedes nothing, the rows that may follow.
    let mut outcomes = vec![Vec::new(); open.len()];
    loop {
        lost = region.try_closure(region.everything(), |state, set| {
            if lost[position(state)] {
                return Ok(true);
            }
            let worth = |row| row_worth(bellman, row, |to| values[to as usize].best_for(favoured));
            let gain = |row| (row, gain(worth(row), exact(state).expect("an open state"), side));
            let game = arena.stage_game(state, side).into_iter().map(|rows| rows.into_iter().map(gain).collect());
            let found = safe_move(&game.collect::<Vec<_>>(), side, |row| !region.touches(row, set, doubtful), budget)?;
            Ok(found.map(|rows| outcomes[position(state)] = rows).is_none())
        })?;
        let safe = complement(&lost);
        let progressing = region.closure(&safe, |state, set| {
            let progress = |&row: &RowId| region.touches(row, set, |_| true);
            !impatient || outcomes[position(state)].iter().all(|rows| rows.iter().any(progress))
        })?;
        if progressing == safe {
            return Ok(complement(&set_with(arena.capacity(), lost.ones().map(|position| open[position]))));
        }
        lost = complement(&progressing);
    }
}

/// The optimal mixed move of widest support that leads only to `safe` rows against the replies that concede nothing,
/// as those rows for each such reply.
fn safe_move(
    game: &[Vec<Gain>],
    side: Side,
    safe: impl Fn(RowId) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<Vec<RowId>>>, Stop> {
    let finite = |a: usize, b: usize| game[a][b].1.is_some();
    let replies = 0..game[0].len();
    let mut moves: Vec<usize> =
        (0..game.len()).filter(|&a| side == Side::Max || replies.clone().all(|b| finite(a, b))).collect();
    while !moves.is_empty() {
        // Max rules a reply out only by really playing the move that makes it infinite.
        let open: Vec<usize> = replies.clone().filter(|&b| moves.iter().all(|&a| finite(a, b))).collect();
        let (mut played, level) = optimal_supports(game, &moves, &open, budget)?;
        played.retain(|&a| level.iter().all(|&b| safe(game[a][b].0)));
        if played == moves {
            return Ok(Some(level.iter().map(|&b| moves.iter().map(|&a| game[a][b].0).collect()).collect()));
        }
        moves = played;
    }
    Ok(None)
}
