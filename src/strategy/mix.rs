//! Folds the coins of randomised rules into the transition probabilities.
//!
//! The rows of a state that differ only in how the coins fall become one row, their convex combination. So the
//! opponents choose without seeing the outcome, as they must.

use std::collections::BTreeMap;

use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Coin, Game, JointMove, JointMoves, Move, PlayerId, RowId, Rows, StateId};
use crate::number::{NumberId, Rational};
use crate::objective::Objective;
use crate::solve::{Ending, Goal};

/// The most rows that one state may get.
const MAX_MIXTURES: usize = 100_000;

/// A player's coin in one state. There may be several `coins` over the same actions, such as the corners of a box of
/// probabilities. The result then has a row for each.
pub struct Toss {
    pub player: PlayerId,
    pub coins: Vec<Coin>,
}

/// For each choice of the other players, the rows that the coins choose between, each with the actions that they show.
pub type Mixtures = Vec<Vec<(RowId, Vec<ActionId>)>>;

/// The Cartesian product of `options`.
fn combinations<T: Clone>(options: impl Iterator<Item = Vec<T>>) -> Result<Vec<Vec<T>>, Stop> {
    let mut all = vec![Vec::new()];
    for option in options {
        if all.len() * option.len() > MAX_MIXTURES {
            return Err(Stop::Limit(format!("the coins of one state can be mixed in more than {MAX_MIXTURES} ways")));
        }
        all = all
            .iter()
            .flat_map(|some: &Vec<T>| option.iter().map(|t| [&some[..], std::slice::from_ref(t)].concat()))
            .collect();
    }
    Ok(all)
}

/// The mixtures of `state` if `players` throw coins. Where two commands have one action, the opponents pick between
/// them before the coin is thrown, so each pick is a mixture of its own.
pub fn mixtures(game: &Game, state: StateId, players: &[PlayerId]) -> Result<Mixtures, Stop> {
    if players.is_empty() || game.rows(state).len() == 1 {
        return Ok(game.rows(state).map(|row| vec![(row, Vec::new())]).collect());
    }
    let mut sorted: BTreeMap<JointMove, BTreeMap<Vec<ActionId>, Vec<RowId>>> = BTreeMap::new();
    for row in game.rows(state) {
        let mut others = game.moves(row).to_vec().into_boxed_slice();
        let action = |&player: &PlayerId| match std::mem::replace(&mut others[player], Move::Idle) {
            Move::Named(action) => action,
            _ => unreachable!("a coin chooses between named actions"),
        };
        let thrown = players.iter().map(action).collect();
        sorted.entry(others).or_default().entry(thrown).or_default().push(row);
    }
    let mut all = Vec::new();
    for outcomes in sorted.into_values() {
        let picks = outcomes.into_iter().map(|(thrown, rows)| rows.iter().map(|&row| (row, thrown.clone())).collect());
        all.extend(combinations(picks)?);
    }
    Ok(all)
}

/// `objective` with the `tosses` of each state folded in.
///
/// A state's new rows come in runs of equal length: a run for each of its [`mixtures`], with a row for each combination
/// of alternative coins. The second result is that length, for each state.
pub fn mixed(
    objective: &Objective,
    tosses: impl Fn(StateId) -> Vec<Toss>,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<u32>), Stop> {
    let (game, Goal { rewards, ending, .. }) = (objective.game(), &objective.goal);
    // Under `F0` it matters which reward goes with which successor, so each outcome of the coins gets a state of its
    // own.
    let apart = matches!(ending, Ending::IfReached(_));
    let mut outcomes: Vec<(StateId, RowId)> = Vec::new();
    let mut rows = Rows::new(game.matrix().numbers().clone());
    let (mut first_row, mut sources, mut runs) = (vec![0], Vec::new(), Vec::new());
    let (mut earned, mut joint_moves, mut joint_move_of_row) = (Vec::new(), indexmap::IndexSet::new(), Vec::new());
    let reward = |row: RowId| rewards.as_ref().map_or(Rational::ZERO, |rewards| rewards.exact(row).clone());
    for state in game.states() {
        if state % 256 == 255 {
            budget.check()?;
        }
        let tosses = if game.rows(state).len() > 1 { tosses(state) } else { Vec::new() };
        let players: Vec<PlayerId> = tosses.iter().map(|toss| toss.player).collect();
        let choices = combinations(tosses.iter().map(|toss| toss.coins.iter().collect()))?;
        for mixture in mixtures(game, state, &players)? {
            let mut moves = game.moves(mixture[0].0).to_vec().into_boxed_slice();
            players.iter().for_each(|&player| moves[player] = Move::Idle);
            let moves = joint_moves.insert_full(moves).0 as u32;
            for chosen in &choices {
                let mut sum = Rational::ZERO;
                for (row, thrown) in &mixture {
                    let chances =
                        chosen.iter().zip(thrown).flat_map(|(coin, a)| coin.iter().find(|entry| entry.0 == *a));
                    let weight = chances.fold(Rational::ONE, |weight, entry| weight * &entry.1);
                    if weight == Rational::ZERO {
                        continue;
                    } else if apart && !tosses.is_empty() {
                        let weight = rows.numbers.intern(weight);
                        rows.add((game.state_count() + outcomes.len()) as StateId, weight);
                        outcomes.push((state, *row));
                        continue;
                    }
                    for (to, p) in game.matrix().row(*row) {
                        let p =
                            if tosses.is_empty() { p } else { rows.numbers.intern(rows.numbers.exact(p) * &weight) };
                        rows.add(to, p);
                    }
                    sum += weight * reward(*row);
                }
                rows.close();
                sources.push(mixture[0].0);
                earned.push(sum);
                joint_move_of_row.push(moves);
            }
        }
        first_row.push(rows.count());
        runs.push(choices.len() as u32);
    }
    let idle = joint_moves.insert_full(game.players().map(|_| Move::Idle).collect()).0 as u32;
    for &(_, row) in &outcomes {
        game.matrix().row(row).for_each(|(to, p)| rows.add(to, p));
        first_row.push(rows.close() + 1);
        sources.push(row);
        earned.push(reward(row));
        joint_move_of_row.push(idle);
        runs.push(1);
    }
    let parents: Vec<StateId> = game.states().chain(outcomes.iter().map(|outcome| outcome.0)).collect();
    let moves = JointMoves {
        players: game.player_count(),
        of_row: joint_move_of_row,
        table: joint_moves.into_iter().collect(),
    };
    let game = Game::new(objective.roots.clone(), first_row, rows.into_matrix(parents.len()), moves);
    let mut result = objective.carried_to(game, parents, sources);
    result.intermediate.insert_range(objective.game().state_count()..);
    if let Some(rewards) = &mut result.goal.rewards {
        rewards.values = earned.into_iter().map(|sum| rewards.numbers.intern(sum)).collect::<Vec<NumberId>>();
    }
    Ok((result, runs))
}
