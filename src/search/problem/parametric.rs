//! Closed lists whose coins have fixed supports and unknown probabilities. What they leave of a game is a parametric
//! MDP, in which only the opponents choose.
//!
//! A coin over m actions has m − 1 parameters in (0, 1): the probability of each action, given that none of those
//! before it was drawn (stick breaking). Every point of the open unit cube is therefore a distribution with the full
//! support. On a *face* of the cube some actions have probability 0. Their rule may then be enabled in more classes, in
//! which case no list has those probabilities.

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::member::SearchedMember;
use super::profile::{ListProfile, RuleCoin};
use super::restricted::RestrictedGame;
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, ActionId, Coin, Game, PlayerId, RowId, StateId};
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::objective::Objective;
use crate::search::circuit::{Circuit, Template, ThrownCoin};
use crate::solve::{Effort, Side, Solution};
use crate::strategy::unroll::try_unroll;
use crate::strategy::{Cells, Strategy, Toss, mixed};

/// A product with more states keeps its step bound as a bound, since unrolling it would cost more than it saves.
const MAX_UNROLLED_STATES: usize = 2000;

/// One coin of a profile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CoinId {
    /// The position of its list in the profile.
    pub member: usize,
    /// Its position among the coins of that list.
    pub position: usize,
}

#[derive(Clone)]
pub struct ParameterBox {
    /// The lowest and the highest value of each parameter, in the order of [`ParametricProfile::free`].
    pub ranges: Vec<[f64; 2]>,
    /// The most promising point in or near it.
    pub focus: Vec<f64>,
    /// The parameter whose range is to be halved next. `None` if the box is to be bounded again as it is.
    pub split: Option<usize>,
}

/// One objective on the product of the game with the lists, with their fair picks folded in but before their coins
/// are thrown.
pub struct ParametricMdp {
    pub objective: Objective<'static>,
    /// The side of the coalition.
    pub side: Side,
    /// For each state, the cell of each player's machine.
    cells: Vec<Cells>,
}

pub struct ParametricProfile {
    /// The lists, with fair coins in place of the searched ones.
    pub fair: ListProfile,
    /// The players who follow them, each with the position of its list. Those who share one throw its coins apart.
    players: Vec<(PlayerId, usize)>,
    /// The searched coins, in order. Some that no play of the first MDP throws may be left out, and stay fair.
    pub free: Vec<CoinId>,
    /// An MDP for each objective that the judge solves. There is none if it has a circuit from a shared template.
    pub mdps: Vec<ParametricMdp>,
    /// In that case, the first MDP once it has been needed.
    late_mdp: OnceLock<Result<ParametricMdp, Stop>>,
    /// The first MDP as a circuit, if that was asked for and its goal allows it.
    pub circuit: Option<Circuit>,
}

impl ParameterBox {
    pub fn width(&self, parameter: usize) -> f64 {
        self.ranges[parameter][1] - self.ranges[parameter][0]
    }

    /// The first of the parameters with the widest range.
    pub fn widest(&self) -> usize {
        (0..self.ranges.len()).min_by(|&a, &b| self.width(b).total_cmp(&self.width(a))).expect("a parameter")
    }

    /// Its lower and its upper half, or the whole if it is not to be split. Each is to be split at its widest range.
    pub fn parts(&self) -> SmallVec<[ParameterBox; 2]> {
        let mut parts: SmallVec<[_; 2]> = smallvec![self.clone(); 1 + usize::from(self.split.is_some())];
        if let Some(split) = self.split {
            let [low, high] = self.ranges[split];
            parts[0].ranges[split][1] = (low + high) / 2.0;
            parts[1].ranges[split][0] = (low + high) / 2.0;
        }
        parts.iter_mut().for_each(|part| part.split = Some(part.widest()));
        parts
    }

    /// Its point of simplest fractions, if that lies on a face.
    pub fn simplest_on_face(&self) -> Option<Vec<Rational>> {
        let touches_face = self.ranges.iter().any(|&[low, high]| low == 0.0 || high == 1.0);
        touches_face.then(|| self.ranges.iter().map(|&[low, high]| simplest_between(low, high)).collect())
    }
}

impl ParametricMdp {
    pub fn new(game: &RestrictedGame, side: Side) -> Result<Self, Stop> {
        let (mut objective, mut cells) = game.build_product()?;
        if game.profile.picks_fairly() {
            let tosses = |state: StateId| game.fair_picks(|index| cells[state as usize][index] as usize);
            (objective, _) = mixed(&objective, tosses, game.budget)?;
            cells = objective.game().states().map(|state| cells[objective.parent(state) as usize].clone()).collect();
        }
        Ok(ParametricMdp { objective, side, cells })
    }

    /// Makes the step count part of the state, if the MDP is small. Z3 takes no step bounds.
    pub fn unroll(&mut self, budget: &Budget) -> Result<(), Stop> {
        let own = &self.objective;
        if !own.goal.phases.is_empty()
            && own.game().state_count() <= MAX_UNROLLED_STATES
            && let Some(unrolled) = try_unroll(own, &own.roots[..1], budget)?
        {
            let cells = |state| self.cells[unrolled.parent(state) as usize].clone();
            self.cells = unrolled.game().states().map(cells).collect();
            self.objective = unrolled;
        }
        Ok(())
    }
}

fn rule_coin(profile: &ListProfile, id: CoinId) -> &RuleCoin {
    &profile.meanings[id.member].coins[id.position]
}

fn probabilities(profile: &ListProfile, id: CoinId) -> &Coin {
    rule_coin(profile, id).distribution.coin().expect("a randomised rule")
}

impl ParametricProfile {
    /// The closed lists of `game`, with no MDP and no free coin.
    fn bare(game: &RestrictedGame) -> Self {
        ParametricProfile {
            fair: game.profile.clone(),
            players: game.players.iter().map(|own| (own.player, own.member)).collect(),
            free: Vec::new(),
            mdps: Vec::new(),
            late_mdp: OnceLock::new(),
            circuit: None,
        }
    }

    /// The closed lists of `game`, with its objective as the first MDP.
    pub fn new(game: &RestrictedGame, side: Side) -> Result<Self, Stop> {
        let mut parametric = ParametricProfile { mdps: vec![ParametricMdp::new(game, side)?], ..Self::bare(game) };
        parametric.free = parametric.thrown_in(&parametric.mdps[0]);
        game.budget.spend(parametric.bytes() * 4);
        Ok(parametric)
    }

    /// The closed lists of `game`, with their circuit from the `template` of its objective. They must be memoryless,
    /// and must not pick fairly. `None` if that circuit is too large.
    pub fn from_template(game: &RestrictedGame, template: &Template) -> Result<Option<Self>, Stop> {
        let (mut parametric, rows) = (Self::bare(game), game.objective().game());
        parametric.free = parametric.searched(template.cells().flat_map(|cells| parametric.coins_in(cells)));
        let allows = |cells: &Cells, row| {
            cells.iter().zip(&parametric.players).enumerate().all(|(index, (&cell, &(player, member)))| {
                let label = game.profile.meanings[member].machine.labels[cell as usize];
                game.allows(index, label, rows.player_row(player, row))
            })
        };
        parametric.circuit = parametric.instantiate(template, rows, allows, game.budget)?;
        Ok(parametric.circuit.is_some().then_some(parametric))
    }

    /// Makes a circuit of the first MDP, if its goal and its size allow that.
    pub fn build_circuit(&mut self, budget: &Budget) -> Result<(), Stop> {
        let ParametricMdp { objective, side, cells } = &self.mdps[0];
        let cells = |state| cells[state as usize].clone();
        if let Some(template) = Template::new(objective, objective.roots[0], *side, cells, budget)? {
            self.circuit = self.instantiate(&template, objective.game(), |_, _| true, budget)?;
        }
        Ok(())
    }

    fn instantiate(
        &self,
        template: &Template,
        game: &Game,
        allows: impl Fn(&Cells, RowId) -> bool,
        budget: &Budget,
    ) -> Result<Option<Circuit>, Stop> {
        let (mut firsts, mut count) = (Vec::new(), 0);
        for &id in &self.free {
            firsts.push(count);
            count += self.coin(id).len() - 1;
        }
        let thrown = |(player, id)| {
            let first_parameter = self.free.binary_search(&id).ok().map(|index| firsts[index]);
            ThrownCoin { player, coin: self.coin(id), first_parameter }
        };
        template.instantiate(game, count, allows, |cells| self.coins_in(cells).map(thrown).collect(), budget)
    }

    /// The first MDP, which `build` makes if there is none yet.
    pub fn mdp(&self, build: impl FnOnce() -> Result<ParametricMdp, Stop>) -> Result<&ParametricMdp, Stop> {
        self.mdps.first().map_or_else(|| self.late_mdp.get_or_init(build).as_ref().map_err(Stop::clone), Ok)
    }

    /// Those of `coins` that are searched, in order and once each.
    fn searched(&self, coins: impl Iterator<Item = (PlayerId, CoinId)>) -> Vec<CoinId> {
        let mut searched = Vec::from_iter(coins.map(|(_, id)| id).filter(|&id| rule_coin(&self.fair, id).is_searched));
        searched.sort_unstable();
        searched.dedup();
        searched
    }

    fn thrown_in(&self, mdp: &ParametricMdp) -> Vec<CoinId> {
        self.searched(mdp.objective.game().states().flat_map(|state| self.coins_at(mdp, state)))
    }

    /// Shrinks to a point the ranges of the coins that `mdp` never throws, since they do not matter.
    pub fn drop_unthrown(&self, mdp: &ParametricMdp, region: &mut ParameterBox) {
        let thrown = self.thrown_in(mdp);
        let coins = self.free.iter().flat_map(|id| std::iter::repeat_n(id, self.coin(*id).len() - 1));
        coins.zip(&mut region.ranges).filter(|(id, _)| !thrown.contains(id)).for_each(|(_, range)| *range = [0.5; 2]);
    }

    /// The coins that the players throw in `cells`.
    fn coins_in(&self, cells: &[u32]) -> impl Iterator<Item = (PlayerId, CoinId)> {
        cells.iter().zip(&self.players).filter_map(|(&cell, &(player, member))| {
            Some((player, CoinId { member, position: self.fair.meanings[member].coin_at(cell as usize)? }))
        })
    }

    /// The coins that are thrown in a `state` of `mdp`.
    pub fn coins_at(&self, mdp: &ParametricMdp, state: StateId) -> impl Iterator<Item = (PlayerId, CoinId)> {
        self.coins_in(if mdp.objective.game().rows(state).len() > 1 { &mdp.cells[state as usize] } else { &[] })
    }

    /// The support of a coin, with its given probabilities or else with fair ones.
    pub fn coin(&self, id: CoinId) -> &Coin {
        probabilities(&self.fair, id)
    }

    pub fn parameter_count(&self) -> usize {
        self.free.iter().map(|&id| self.coin(id).len() - 1).sum()
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let games = self.mdps.iter().chain(self.late_mdp.get().into_iter().flatten()).map(|mdp| mdp.objective.game());
        let of_games = games.map(|own| 64 * own.state_count() + 16 * own.matrix().transition_count());
        of_games.sum::<usize>() + self.circuit.as_ref().map_or(0, |circuit| circuit.nodes.bytes())
    }

    /// The box of all probabilities.
    pub fn whole_box(&self) -> ParameterBox {
        let split = self.circuit.is_none().then_some(0);
        ParameterBox { ranges: vec![[0.0, 1.0]; self.parameter_count()], focus: self.point_with(|_, _| 1.0), split }
    }

    /// Each free coin, with the ranges that its parameters have in `region`.
    pub fn ranges<'r>(&'r self, region: &'r ParameterBox) -> impl Iterator<Item = (CoinId, &'r [[f64; 2]])> {
        let mut rest = &region.ranges[..];
        self.free.iter().map(move |&id| (id, rest.split_off(..self.coin(id).len() - 1).expect("ranges for each coin")))
    }

    /// The probabilities that a coin has for some values of its `parameters`.
    pub fn coin_at(&self, id: CoinId, parameters: impl Iterator<Item = Rational>) -> Coin {
        let mut left = Rational::ONE;
        let share = |(&(action, _), parameter): (&(ActionId, Rational), Rational)| {
            let share = &left * parameter;
            left -= &share;
            (action, share)
        };
        self.coin(id).iter().zip(parameters.chain([Rational::ONE])).map(share).collect()
    }

    /// The parameters at which each free coin takes its actions in proportion to their `weight`. A coin without any
    /// weight is fair.
    pub fn point_with(&self, weight: impl Fn(CoinId, ActionId) -> f64) -> Vec<f64> {
        let mut point = Vec::new();
        for &id in &self.free {
            let shares = Vec::from_iter(self.coin(id).iter().map(|entry| weight(id, entry.0)));
            let parameter = |at: usize| match shares[at..].iter().sum::<f64>() {
                0.0 => 1.0 / (shares.len() - at) as f64,
                rest => shares[at] / rest,
            };
            point.extend((0..shares.len() - 1).map(parameter));
        }
        point
    }

    /// The parameters at which the free coins act like the rules in their places in `lists`.
    pub fn point_of(&self, lists: &[Strategy]) -> Vec<f64> {
        self.point_with(|id, action| {
            let pairs = self.fair.lists[id.member].rules.iter().zip(&lists[id.member].rules);
            let (_, rule) = pairs.filter(|pair| pair.0.is_randomised()).nth(id.position).expect("a rule for each coin");
            match rule.distribution.coin() {
                Some(coin) => coin.iter().find(|entry| entry.0 == action).map_or(0.0, |entry| to_float(&entry.1)),
                None => f64::from(rule.actions().any(|own| own == action)),
            }
        })
    }

    /// The free coins for all `parameters`, without the actions that have probability 0.
    pub fn coins_for(&self, parameters: &[Rational]) -> Vec<Coin> {
        let mut rest = parameters.iter().cloned();
        let coin = |&id: &CoinId| {
            let own = Vec::from_iter(rest.by_ref().take(self.coin(id).len() - 1));
            self.coin_at(id, own.into_iter()).into_iter().filter(|entry| entry.1 != Rational::ZERO).collect()
        };
        self.free.iter().map(coin).collect()
    }

    /// The lists in which the free coins are `coins`, which may have smaller supports.
    pub fn lists_with(&self, coins: &[Coin]) -> Vec<Strategy> {
        let mut lists = self.with_coins(coins.iter().cloned()).lists;
        for rule in lists.iter_mut().flat_map(|list| &mut list.rules) {
            if let Some(&[(action, _)]) = rule.distribution.coin().map(|coin| &coin[..]) {
                rule.distribution = ActionDistribution::Action(action);
            }
        }
        lists
    }

    /// Whether the free coin `id` can have the support of `coin` instead of its own, and decide where it did.
    pub fn may_shrink(&self, id: CoinId, coin: &Coin, members: &[SearchedMember]) -> bool {
        let full = &rule_coin(&self.fair, id).distribution;
        coin.len() == self.coin(id).len()
            || members[id.member].are_interchangeable(full, &ActionDistribution::Coin(coin.clone()))
    }

    /// The profiles in which each free coin has a support to which it [may shrink](Self::may_shrink), smallest first.
    /// `None` if there are more than `limit`.
    pub fn faces(
        &self,
        members: &[SearchedMember],
        limit: usize,
        budget: &Budget,
    ) -> Result<Option<Vec<ListProfile>>, Stop> {
        let mut all = vec![Vec::new()];
        for &id in &self.free {
            let fair = |subset: u32| -> Coin {
                let kept = self.coin(id).iter().enumerate().filter(|(place, _)| subset >> place & 1 == 1);
                kept.map(|(_, entry)| (entry.0, Rational::ONE / Rational::from(subset.count_ones()))).collect()
            };
            let own =
                Vec::from_iter((1..1 << self.coin(id).len()).map(fair).filter(|own| self.may_shrink(id, own, members)));
            if all.len() * own.len() > limit {
                return Ok(None);
            }
            all = all
                .iter()
                .flat_map(|some| own.iter().map(|coin| [&some[..], std::slice::from_ref(coin)].concat()))
                .collect();
        }
        all.sort_by_key(|coins| coins.iter().map(Vec::len).sum::<usize>());
        let searched = |coins: &Vec<Coin>| {
            let mut profile = ListProfile::default();
            let mut lists = members.iter().zip(self.lists_with(coins));
            lists.try_for_each(|(member, list)| profile.push_searched(member, list, budget)).map(|()| profile)
        };
        all.iter().map(searched).collect::<Result<_, Stop>>().map(Some)
    }

    /// The lists in which the free coins are `coins`, with the same machines.
    fn with_coins(&self, coins: impl IntoIterator<Item = Coin>) -> ListProfile {
        let mut profile = self.fair.clone();
        for (&CoinId { member, position }, coin) in self.free.iter().zip(coins) {
            let mut randomised = profile.lists[member].rules.iter_mut().filter(|rule| rule.is_randomised());
            let rule = randomised.nth(position).expect("a rule for each coin");
            rule.distribution = ActionDistribution::Coin(coin);
            profile.meanings[member].coins[position].distribution = rule.distribution.clone();
        }
        profile
    }

    /// The lists at the point of `region` whose parameters are the simplest fractions other than 0 and 1.
    pub fn sample(&self, region: &ParameterBox) -> ListProfile {
        let simplest = |&[low, high]: &[f64; 2]| match low == 0.0 || high == 1.0 {
            // A range that has shrunk to 0 or to 1 has no other point, so one beside it is taken.
            true => Rational::simplest_in(from_float(low.min(1f64.next_down())), from_float(high.max(1e-30))),
            false => simplest_between(low, high),
        };
        let mut profile = self.with_coins(self.coins_for(&Vec::from_iter(region.ranges.iter().map(simplest))));
        profile.meanings.iter_mut().flat_map(|meaning| &mut meaning.coins).for_each(|coin| coin.is_searched = false);
        profile
    }

    /// `mdp` with its coins thrown, as [`mixed`] gives it. A coin with several `alternatives` gets a row for each.
    pub fn throw_coins(
        &self,
        mdp: &ParametricMdp,
        alternatives: impl Fn(CoinId) -> Vec<Coin>,
        budget: &Budget,
    ) -> Result<(Objective<'static>, Vec<u32>), Stop> {
        let toss = |(player, id)| Toss::Coins(player, alternatives(id));
        mixed(&mdp.objective, |state| self.coins_at(mdp, state).map(toss).collect::<Vec<_>>(), budget)
    }

    /// Solves `mdp` with the probabilities of `instance`, and hands its values and its roots to `read`.
    pub fn solve<T>(
        &self,
        mdp: &ParametricMdp,
        instance: &ListProfile,
        budget: &Budget,
        read: impl FnOnce(&mut Solution, &[StateId]) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (objective, _) = self.throw_coins(mdp, |id| vec![probabilities(instance, id).clone()], budget)?;
        let arena = objective.coalition_game(&objective.roots, &[], mdp.side, budget)?;
        read(&mut Solution::new(&arena, &objective.goal, Effort::new(budget))?, &objective.roots)
    }
}
