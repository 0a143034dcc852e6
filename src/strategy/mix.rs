//! Coins thrown in advance: the rows of a state that differ only in how the coins fall become one row.

use std::collections::BTreeMap;

use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Coin, Game, JointMove, JointMoves, Move, PlayerId, RowId, Rows, StateId};
use crate::number::{NumberId, Rational};
use crate::objective::Objective;
use crate::solve::{Ending, Goal};

const MAX_MIXTURES: usize = 100_000;

/// A player's coin in one state. Several `coins`, over the same actions, are alternatives that are left open.
pub struct Toss {
    pub player: PlayerId,
    pub coins: Vec<Coin>,
}

/// For each way of choosing all but the coins, the rows that the coins choose between, each with their actions.
pub type Mixtures = Vec<Vec<(RowId, Vec<ActionId>)>>;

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

/// Of two commands with one name, one is picked before the coin is thrown.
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
    for falls in sorted.into_values() {
        let picks = falls.into_iter().map(|(thrown, rows)| rows.iter().map(|&row| (row, thrown.clone())).collect());
        all.extend(combinations(picks)?);
    }
    Ok(all)
}

/// The rows of a state in the result come in runs, one for each of [`mixtures`], with a row for each choice of the
/// coins' plays. The second result is the length of each state's runs.
pub fn mixed(
    objective: &Objective,
    coins: impl Fn(StateId) -> Vec<Toss>,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<u32>), Stop> {
    let (game, Goal { rewards, ending, .. }) = (objective.game(), &objective.goal);
    // Under `F0` it matters which reward goes with which successor, so each fall of the coins gets a state of its own.
    let apart = matches!(ending, Ending::IfReached(_));
    let mut falls: Vec<(StateId, RowId)> = Vec::new();
    let mut rows = Rows::new(game.matrix().numbers.clone());
    let (mut first_row, mut sources, mut runs) = (vec![0], Vec::new(), Vec::new());
    let (mut earned, mut joint_moves, mut joint_move_of_row) = (Vec::new(), indexmap::IndexSet::new(), Vec::new());
    let reward = |row: RowId| rewards.as_ref().map_or(Rational::ZERO, |rewards| rewards.exact(row).clone());
    for state in game.states() {
        if state % 256 == 255 {
            budget.check()?;
        }
        let coins = if game.rows(state).len() > 1 { coins(state) } else { Vec::new() };
        let players: Vec<PlayerId> = coins.iter().map(|coin| coin.player).collect();
        let choices = combinations(coins.iter().map(|coin| coin.coins.iter().collect()))?;
        for mixture in mixtures(game, state, &players)? {
            let mut moves = game.moves(mixture[0].0).to_vec().into_boxed_slice();
            players.iter().for_each(|&player| moves[player] = Move::Idle);
            let moves = joint_moves.insert_full(moves).0 as u32;
            for plays in &choices {
                let mut sum = Rational::ZERO;
                for (row, thrown) in &mixture {
                    let chances =
                        plays.iter().zip(thrown).flat_map(|(play, a)| play.iter().find(|entry| entry.0 == *a));
                    let weight = chances.fold(Rational::ONE, |weight, entry| weight * &entry.1);
                    if weight == Rational::ZERO {
                        continue;
                    } else if apart && !coins.is_empty() {
                        let weight = rows.numbers.intern(weight);
                        rows.add((game.state_count() + falls.len()) as StateId, weight);
                        falls.push((state, *row));
                        continue;
                    }
                    for (to, p) in game.matrix().row(*row) {
                        let p = if coins.is_empty() { p } else { rows.numbers.intern(rows.numbers.exact(p) * &weight) };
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
    for &(_, row) in &falls {
        game.matrix().row(row).for_each(|(to, p)| rows.add(to, p));
        first_row.push(rows.close() + 1);
        sources.push(row);
        earned.push(reward(row));
        joint_move_of_row.push(idle);
        runs.push(1);
    }
    let parents: Vec<StateId> = game.states().chain(falls.iter().map(|fall| fall.0)).collect();
    let moves = JointMoves {
        players: game.player_count(),
        of_row: joint_move_of_row,
        table: joint_moves.into_iter().collect(),
    };
    let game = Game::new(objective.roots.clone(), first_row, rows.into_matrix(parents.len()), moves);
    let mut result = objective.carried_to(game, parents, sources);
    result.unseen.insert_range(objective.game().state_count()..);
    if let Some(rewards) = &mut result.goal.rewards {
        rewards.values = earned.into_iter().map(|sum| rewards.numbers.intern(sum)).collect::<Vec<NumberId>>();
    }
    Ok((result, runs))
}
