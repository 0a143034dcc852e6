//! Folds the coins of randomised rules, and fair picks, into the transition probabilities.
//!
//! The rows of a state that differ only in how the coins fall become one row, their convex combination. So the
//! opponents choose without seeing the outcome, as they must. For a sure objective they pick that outcome, so its rows
//! stay apart.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::game::{
    ActionId, Arithmetic, Coin, Game, JointMove, JointMoves, Move, MoveTable, PlayerId, RowId, RowTag, Rows, StateId,
};
use crate::number::{NarrowVec, NumberId, Rational};
use crate::objective::Objective;
use crate::solve::Ending;

/// The most rows that one state may get.
const MAX_MIXTURES: usize = 100_000;

/// What a player leaves to chance in one state.
pub enum Toss {
    /// There may be several coins over the same actions, such as the corners of a box of probabilities. The result then
    /// has a row for each.
    Coins(PlayerId, Vec<Coin>),
    FairPick(PlayerId),
}

/// For one choice of the other players, the rows that the coins choose between, each with the actions that they show.
pub type Mixture = Vec<(RowId, Vec<ActionId>)>;

type RowList = SmallVec<[RowId; 8]>;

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

/// The joint move of `row`, with `players` idle.
fn without(game: &Game, row: RowId, players: &[PlayerId]) -> JointMove {
    let mut others = game.moves(row).to_vec().into_boxed_slice();
    players.iter().for_each(|&player| others[player] = Move::Idle);
    others
}

/// `rows`, which are of one state, grouped by what all but `players` do.
fn by_other_moves(game: &Game, rows: RowList, players: &[PlayerId]) -> SmallVec<[RowList; 1]> {
    if !game.is_concurrent() {
        return [rows].into();
    }
    let mut groups: BTreeMap<_, RowList> = BTreeMap::new();
    for row in rows {
        groups.entry((without(game, row, players), game.row_moves(row).modes)).or_default().push(row);
    }
    groups.into_values().collect()
}

/// Each way in which `coins` can fall, with those of `rows` that take its actions. A row may take several.
fn outcomes(game: &Game, rows: &[RowId], coins: &[(PlayerId, &Coin)]) -> Result<Vec<(Vec<ActionId>, RowList)>, Stop> {
    let taking = |thrown: Vec<ActionId>| {
        let takes =
            |&row: &RowId| coins.iter().zip(&thrown).all(|(coin, &own)| game.player_row(coin.0, row).takes(own));
        let rows = rows.iter().copied().filter(takes).collect();
        (thrown, rows)
    };
    let supports = coins.iter().map(|(_, coin)| coin.iter().map(|entry| entry.0).collect());
    Ok(combinations(supports)?.into_iter().map(taking).collect())
}

/// The mixtures of `rows`, in which the other players move alike. Where an action leaves several rows, the opponents
/// pick between them before the coin is thrown, so each pick is a mixture of its own.
fn mixtures_of(game: &Game, rows: &[RowId], coins: &[(PlayerId, &Coin)]) -> Result<Vec<Mixture>, Stop> {
    let picks = |(thrown, rows): (Vec<ActionId>, RowList)| rows.iter().map(|&row| (row, thrown.clone())).collect();
    combinations(outcomes(game, rows, coins)?.into_iter().map(picks))
}

/// The mixtures of `state` if some players throw `coins`.
pub fn mixtures(game: &Game, state: StateId, coins: &[(PlayerId, &Coin)]) -> Result<Vec<Mixture>, Stop> {
    mixtures_among(game, game.rows(state).collect(), coins)
}

/// As [`mixtures`], if a state had only these `rows`.
pub fn mixtures_among(game: &Game, rows: RowList, coins: &[(PlayerId, &Coin)]) -> Result<Vec<Mixture>, Stop> {
    if coins.is_empty() || rows.len() == 1 {
        return Ok(rows.iter().map(|&row| vec![(row, Vec::new())]).collect());
    }
    let (players, mut all) = (Vec::from_iter(coins.iter().map(|coin| coin.0)), Vec::new());
    for rows in by_other_moves(game, rows, &players) {
        all.extend(mixtures_of(game, &rows, coins)?);
    }
    Ok(all)
}

/// Writes the rows of the mixed game.
struct Mixer<'a> {
    objective: &'a Objective<'a>,
    rows: Rows,
    /// For each new row: the first of the rows that it mixes, its reward, and its tag.
    sources: Vec<RowId>,
    earned: NarrowVec<NumberId>,
    tag_of_row: NarrowVec<u32>,
    rewards: Arithmetic,
    joint_moves: IndexSet<JointMove, FxBuildHasher>,
    tags: Vec<RowTag>,
    /// The new tag for an old one, and for the players whose moves were mixed away.
    new_tags: FxHashMap<(u32, SmallVec<[PlayerId; 2]>), u32>,
    /// The number 1/n, by n.
    shares: FxHashMap<usize, NumberId>,
    /// Each number of `rows` that has been a weight, as a number of `rewards`.
    reward_weights: FxHashMap<NumberId, NumberId>,
    /// Under `F0` it matters which reward goes with which successor, so each outcome of the coins gets a state of its
    /// own. These are the state and the row of each.
    outcomes: Vec<(StateId, RowId)>,
}

impl Mixer<'_> {
    /// Writes the rows that the `tosses` of `state` make of `rows`. Returns the number of alternative coins.
    fn state(&mut self, state: StateId, rows: RowList, tosses: &[Toss]) -> Result<usize, Stop> {
        let game = self.objective.game();
        if tosses.is_empty() {
            rows.iter().for_each(|&row| self.mixture(state, &[(row, NumberId::ONE)], &[]));
            return Ok(1);
        }
        let player = |toss: &Toss| match *toss {
            Toss::Coins(player, _) | Toss::FairPick(player) => player,
        };
        let players: SmallVec<[PlayerId; 2]> = tosses.iter().map(player).collect();
        let thrown =
            tosses.iter().filter_map(|toss| if let Toss::Coins(own, all) = toss { Some((*own, all)) } else { None });
        let coins: Vec<(PlayerId, &Coin)> = thrown.clone().map(|(player, all)| (player, &all[0])).collect();
        let groups = by_other_moves(game, rows, &players);
        if coins.is_empty() {
            groups.iter().for_each(|rows| self.fair_pick(state, rows, &players));
            return Ok(1);
        }
        let alternatives = combinations(thrown.map(|(_, all)| all.iter().collect()))?;
        for rows in groups {
            // Only in a concurrent game can one player pick fairly while another throws a coin. The rows of one outcome
            // then differ in the fair picks alone.
            let (mixtures, share) = if coins.len() < tosses.len() {
                let outcomes = outcomes(game, &rows, &coins)?;
                let all = outcomes.iter().flat_map(|(thrown, rows)| rows.iter().map(|&row| (row, thrown.clone())));
                (vec![all.collect()], Rational::ONE / Rational::from(outcomes[0].1.len()))
            } else {
                (mixtures_of(game, &rows, &coins)?, Rational::ONE)
            };
            for mixture in &mixtures {
                alternatives.iter().for_each(|chosen| self.throw(state, mixture, chosen, &share, &players));
            }
        }
        Ok(alternatives.len())
    }

    /// Writes the mean of `rows`, among which `players` pick fairly.
    fn fair_pick(&mut self, state: StateId, rows: &[RowId], players: &[PlayerId]) {
        let share = || self.rows.numbers.intern(Rational::ONE / Rational::from(rows.len()));
        let share = *self.shares.entry(rows.len()).or_insert_with(share);
        self.mixture(state, &SmallVec::<[_; 8]>::from_iter(rows.iter().map(|&row| (row, share))), players);
    }

    /// Writes `mixture`, in which a row weighs `share` times the chance that `coins` show its actions.
    fn throw(&mut self, state: StateId, mixture: &Mixture, coins: &[&Coin], share: &Rational, players: &[PlayerId]) {
        let weighted = |(row, thrown): &(RowId, Vec<ActionId>)| {
            let chances = coins.iter().zip(thrown).flat_map(|(coin, own)| coin.iter().find(|entry| entry.0 == *own));
            (*row, self.rows.numbers.intern(chances.fold(share.clone(), |weight, entry| weight * &entry.1)))
        };
        let weighted: SmallVec<[_; 8]> = mixture.iter().map(weighted).collect();
        self.mixture(state, &weighted, players);
    }

    /// Writes the convex combination of `weighted` rows of `state`, in which `players` have left their moves to chance.
    fn mixture(&mut self, state: StateId, weighted: &[(RowId, NumberId)], players: &[PlayerId]) {
        let (game, goal, mut earned) = (self.objective.game(), &self.objective.goal, NumberId::ZERO);
        for &(row, weight) in weighted.iter().filter(|entry| entry.1 != NumberId::ZERO) {
            if !players.is_empty() && matches!(goal.ending, Ending::IfReached(_)) {
                self.rows.add((game.state_count() + self.outcomes.len()) as StateId, weight);
                self.outcomes.push((state, row));
                continue;
            }
            self.rows.add_scaled(game.matrix(), row, weight);
            if let Some(rewards) = &goal.rewards {
                let as_reward = || self.rewards.intern(self.rows.numbers.exact(weight).clone());
                let weight = *self.reward_weights.entry(weight).or_insert_with(as_reward);
                let share = self.rewards.product(rewards.values[row as usize], weight);
                earned = self.rewards.sum(earned, share);
            }
        }
        self.close(weighted[0].0, earned, players);
    }

    /// Ends the current row, which stands for the row `source` with `players` idle.
    fn close(&mut self, source: RowId, earned: NumberId, players: &[PlayerId]) {
        let game = self.objective.game();
        let old = game.tag(source);
        let tag = *self.new_tags.entry((old, players.into())).or_insert_with(|| {
            let joint_move = self.joint_moves.insert_full(without(game, source, players)).0 as u32;
            let commands = if players.is_empty() { game.commands(source).into() } else { SmallVec::new() };
            self.tags.push(RowTag { joint_move, commands, modes: game.row_moves(source).modes.into() });
            self.tags.len() as u32 - 1
        });
        self.rows.close();
        self.sources.push(source);
        self.earned.push(earned);
        self.tag_of_row.push(tag);
    }
}

/// `objective` with the `tosses` of each state folded in. Its states keep their numbers.
///
/// A state's new rows come in runs of equal length: a run for each of its [`mixtures`], with a row for each combination
/// of alternative coins. The second result is that length, for each state.
pub fn mixed<T: AsRef<[Toss]>>(
    objective: &Objective,
    tosses: impl Fn(StateId) -> T,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<u32>), Stop> {
    mixed_within(objective, |state| objective.game().rows(state), tosses, budget)
}

/// As [`mixed`], with only the rows that are `kept` in each state. A state that keeps none gets a self-loop.
pub fn mixed_within<R: Iterator<Item = RowId>, T: AsRef<[Toss]>>(
    objective: &Objective,
    kept: impl Fn(StateId) -> R,
    tosses: impl Fn(StateId) -> T,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<u32>), Stop> {
    let (game, rewards) = (objective.game(), objective.goal.rewards.as_ref());
    let mut mixer = Mixer {
        objective,
        rows: Rows::new(game.matrix().numbers().clone()),
        sources: Vec::new(),
        earned: NarrowVec::default(),
        tag_of_row: NarrowVec::default(),
        rewards: rewards.map_or_else(Arithmetic::default, |rewards| Arithmetic::new(rewards.numbers.clone())),
        joint_moves: IndexSet::default(),
        tags: Vec::new(),
        new_tags: FxHashMap::default(),
        shares: FxHashMap::default(),
        reward_weights: FxHashMap::default(),
        outcomes: Vec::new(),
    };
    let (mut first_row, mut runs) = (vec![0], Vec::new());
    for state in game.states() {
        if state % 256 == 255 {
            budget.check()?;
        }
        let rows: RowList = kept(state).collect();
        let run = match rows.len() {
            0 => {
                mixer.rows.add(state, NumberId::ONE);
                mixer.close(game.rows(state).start, NumberId::ZERO, &[]);
                1
            }
            count if count == 1 || objective.is_sure => mixer.state(state, rows, &[])?,
            _ => mixer.state(state, rows, tosses(state).as_ref())?,
        };
        first_row.push(mixer.rows.count());
        runs.push(run as u32);
    }
    let (outcomes, everybody) = (std::mem::take(&mut mixer.outcomes), Vec::from_iter(game.players()));
    for &(_, row) in &outcomes {
        mixer.rows.add_copy(game.matrix(), row);
        mixer.close(row, rewards.map_or(NumberId::ZERO, |rewards| rewards.values[row as usize]), &everybody);
        first_row.push(mixer.rows.count());
        runs.push(1);
    }
    let parents: Vec<StateId> = game.states().chain(outcomes.iter().map(|outcome| outcome.0)).collect();
    let table = MoveTable::new(mixer.joint_moves.into_iter().collect(), mixer.tags);
    let moves = JointMoves { players: game.player_count(), of_row: mixer.tag_of_row, table };
    let game = Game::new(objective.roots.clone(), first_row, mixer.rows.into_matrix(parents.len()), moves);
    let mut result = objective.carried_to(game, parents, mixer.sources);
    result.intermediate.insert_range(objective.game().state_count()..);
    if let Some(rewards) = &mut result.goal.rewards {
        (rewards.values, rewards.numbers) = (mixer.earned, mixer.rewards.numbers);
    }
    Ok((result, runs))
}
