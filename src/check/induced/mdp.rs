//! The induced MDP, and its plays in the model's own words.

use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use super::profile::{StrategyProfile, quietly};
use crate::budget::{Budget, Stop};
use crate::check::answer::{NamedStrategy, PlayerMode, PlayerMove, Step};
use crate::check::context::{Checked, Context};
use crate::evaluate::{Applied, apply};
use crate::explore::StateSpace;
use crate::game::{
    ActionDistribution, Move, NaturesPick, Part, PickedNumbers, PlayerId, RowId, RowMoves, StateId, StateSet, set_of,
};
use crate::number::to_float;
use crate::objective::Objective;
use crate::program::Model;
use crate::strategy::{Label, Mode, Rule};

/// A player with the list that it follows.
pub struct Followed {
    pub player: PlayerId,
    pub named: NamedStrategy,
}

/// What some lists leave of a game. Its states are the model's, with the lists' memories and whatever the objective
/// keeps track of. If some members are unrestricted, it is still a game.
pub struct InducedMdp<'a> {
    pub model: &'a Model,
    pub space: &'a StateSpace,
    pub objective: Objective<'static>,
    pub followers: Vec<Followed>,
    /// The declared labels, each with the model's states in which it holds.
    pub labels: Vec<(String, StateSet)>,
    /// For each state and follower, the index of the rule that decides.
    deciding: Vec<SmallVec<[Label; 2]>>,
    /// As [`Applied::modes`].
    modes: Vec<Vec<Mode>>,
    /// Once nature's picks are rows: for each row, the one that it was split from, and the index of its words.
    picks: Vec<(RowId, usize)>,
    /// For some pick, the numbers of each command with intervals.
    pick_words: IndexSet<Vec<String>>,
}

/// The numbers of each command under `picks`. Nature sees how a rule's coin falls, so one command may have several.
fn in_words(parts: &[Part], picks: &[NaturesPick]) -> Vec<String> {
    let mut commands = IndexMap::<String, IndexSet<String>>::new();
    for PickedNumbers { command, numbers } in parts.iter().zip(picks).flat_map(|(part, pick)| pick.describe(part)) {
        commands.entry(command).or_default().insert(numbers);
    }
    let words = |(command, all): (String, IndexSet<String>)| match all.len() {
        1 => format!("{command}: {}", all[0]),
        _ => format!("{command}: {} (by the coin)", Vec::from_iter(all).join(" or ")),
    };
    commands.into_iter().map(words).collect()
}

impl<'a> InducedMdp<'a> {
    /// What `profile` leaves of `base`.
    pub fn new(context: &Context<'a>, base: &Objective, profile: &StrategyProfile) -> Checked<Self> {
        let (&Context { model, space, properties, .. }, followers) = (context, profile.followers());
        let Applied { objective, deciding, modes } = apply(base, &base.roots, &followers, &context.budget)?;
        let named = followers.iter().zip(profile.coalition.all_named(model, &profile.lists));
        let followed = named.map(|(follower, named)| Followed { player: follower.player, named }).collect();
        // One checker serves all labels, so that those with `A` or `E` share the game's graph.
        let labels = quietly(context, |checker| {
            let mut labels = Vec::new();
            for (name, formula) in &properties.labels {
                let truth = checker.operand().everywhere(formula)?;
                labels.extend(truth.is_decided().then(|| (name.clone(), truth.sure)));
            }
            Ok(labels)
        })?;
        Ok(InducedMdp {
            model,
            space,
            objective,
            followers: followed,
            labels,
            deciding,
            modes,
            picks: Vec::new(),
            pick_words: IndexSet::new(),
        })
    }

    /// The same lists on `objective`, which is a product of this MDP's objective with more memory.
    pub(super) fn carried_to(self, objective: Objective<'static>) -> Self {
        let Applied { objective, deciding, modes } = Applied::inherited(objective, &self.deciding, &self.modes);
        let rows = 0..objective.game().matrix().row_count() as RowId;
        let picks = rows.map_while(|row| self.picks.get(objective.parent_row(row) as usize).copied()).collect();
        InducedMdp { objective, deciding, modes, picks, ..self }
    }

    /// The same MDP with a row for each of nature's `picks`, if it has intervals.
    pub fn with_picks(
        self,
        picks: impl Fn(&[Part]) -> Result<Vec<Vec<NaturesPick>>, Stop>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        if !self.objective.game().matrix().has_intervals() {
            return Ok(self);
        }
        let (mut pick_words, mut indices) = (IndexSet::new(), Vec::new());
        let told = |parts: &[Part], picks: &[NaturesPick]| {
            indices.push(pick_words.insert_full(in_words(parts, picks)).0);
        };
        let listed = self.objective.with_picks(picks, told, budget)?;
        let picks = (0..).zip(indices).map(|(row, words)| (listed.parent_row(row), words)).collect();
        Ok(InducedMdp { objective: listed.skipping(&self.objective), picks, pick_words, ..self })
    }

    /// The row that `row` was split from by [`Self::with_picks`], or else itself.
    pub fn before_picks(&self, row: RowId) -> RowId {
        self.picks.get(row as usize).map_or(row, |own| own.0)
    }

    /// The numbers that nature picks in `row`, as a move for each command with intervals.
    pub fn natures_moves(&self, row: RowId) -> impl Iterator<Item = PlayerMove> {
        let words = self.picks.get(row as usize).into_iter().flat_map(|own| &self.pick_words[own.1]);
        words.map(|own| PlayerMove { player: None, action: own.clone(), rule: None, words: None })
    }

    /// As [`Self::player_moves`] for the `outcome` of the coins of `row`, and then what nature does.
    pub fn all_moves<'r>(&self, state: StateId, row: RowId, outcome: impl Into<RowMoves<'r>>) -> Vec<PlayerMove> {
        self.player_moves(state, outcome).into_iter().chain(self.natures_moves(row)).collect()
    }

    /// The states that stand for the model's states in `set`.
    pub(super) fn lifted(&self, set: &StateSet) -> StateSet {
        set_of(self.objective.game().state_count(), |state| set[self.objective.origin(state as StateId) as usize])
    }

    /// The rule of follower number `follower` that decides in `state`, with its index.
    pub fn rule(&self, follower: usize, state: StateId) -> Option<(usize, &Rule)> {
        let index = self.deciding[state as usize][follower] as usize;
        Some((index, self.followers[follower].named.strategy.rules.get(index)?))
    }

    /// The followers whose lists change their modes, each with the mode in which it arrives in `state`.
    pub fn modes(&self, state: StateId) -> impl Iterator<Item = (&Followed, Mode)> {
        self.followers.iter().zip(&self.modes).filter_map(move |(own, modes)| Some((own, *modes.get(state as usize)?)))
    }

    fn rule_of(&self, player: PlayerId, state: StateId) -> Option<(&NamedStrategy, usize, &Rule)> {
        let follower = self.followers.iter().position(|own| own.player == player)?;
        self.rule(follower, state).map(|(index, rule)| (&self.followers[follower].named, index, rule))
    }

    /// The step of a play that has just arrived in `state`, before anybody moves.
    pub fn step(&self, state: StateId) -> Step {
        let origin = self.objective.origin(state);
        let labels = self.labels.iter().filter(|(_, set)| set[origin as usize]).map(|(name, _)| name.clone());
        let modes = self.modes(state).map(|(own, mode)| PlayerMode::new(self.model, own.player, mode)).collect();
        Step { state: self.space.describe(origin), modes, labels: labels.collect(), ..Step::default() }
    }

    /// The moves of a `row` of `state`, each with the rule behind it. A row of this MDP mixes the outcomes of a coin,
    /// and has its player as idle. That player is shown with the coin's distribution.
    pub fn player_moves<'r>(&self, state: StateId, row: impl Into<RowMoves<'r>>) -> Vec<PlayerMove> {
        let row = row.into();
        let described = |player: PlayerId| {
            let Some((strategy, index, rule)) = self.rule_of(player, state) else {
                return PlayerMove::new(self.model, player, row.moves[player]);
            };
            PlayerMove::by_rule(self.model, player, row.of(player), index, rule).or_else(|| {
                let action = strategy.vocabulary.distribution(&rule.distribution);
                Some(PlayerMove {
                    action,
                    rule: Some(index + 1),
                    ..PlayerMove::new(self.model, player, Move::Unnamed)?
                })
            })
        };
        row.moves.indices().filter_map(described).collect()
    }

    /// The step of a play that goes from `state` to `successor` by `row`, with the likeliest outcome of the coins.
    pub fn step_along(&self, state: StateId, row: RowId, successor: StateId) -> Step {
        let (outcomes, matrix) = (self.coin_outcomes(state, row, successor), self.objective.game().matrix());
        let moves = outcomes.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a row of the model").0;
        let probability =
            matrix.row(row).find(|entry| entry.0 == successor).map(|entry| matrix.numbers().float(entry.1));
        Step { moves: self.all_moves(state, row, moves), probability, ..self.step(state) }
    }

    /// How the coins may have fallen if `row` led from `state` to `successor`: the moves of the model that can explain
    /// that, each with a weight in proportion to its conditional probability.
    pub fn coin_outcomes(&self, state: StateId, row: RowId, successor: StateId) -> Vec<(RowMoves<'_>, f64)> {
        let (game, mixed) = (&self.space.game, self.objective.game().row_moves(row));
        let outcome = |source: RowId| {
            let (_, chance) = game.matrix().row(source).find(|&(to, _)| to == self.objective.origin(successor))?;
            let share = |player: PlayerId| {
                let (own, left) = (game.player_row(player, source), mixed.of(player));
                match self.rule_of(player, state).map(|(_, _, rule)| &rule.distribution) {
                    Some(ActionDistribution::Uniform) => 1.0,
                    Some(ActionDistribution::Coin(coin)) => {
                        coin.iter().filter(|entry| own.takes(entry.0)).map(|entry| to_float(&entry.1)).sum()
                    }
                    _ => f64::from(own == left),
                }
            };
            let coins: f64 = game.players().map(share).product();
            (coins > 0.0).then(|| (game.row_moves(source), coins * game.matrix().numbers().float(chance)))
        };
        game.rows(self.objective.origin(state)).filter_map(outcome).collect()
    }
}
