//! The probabilities of randomised rules, by branch and bound on boxes.
//!
//! A coin over m actions is m − 1 numbers in (0, 1): the chance of each action, given none of those before it. Over a
//! box of such numbers, the coalition does no better than if it picked a corner in each state, after the opponents
//! (parameter lifting; Quatmann, Dehnert, Jansen, Junges, Katoen 2016). That bound closes in as the box shrinks.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use rayon::prelude::*;

use super::enumerate::Judge;
use super::played::Played;
use super::referee::Referee;
use super::relaxed::hope;
use super::smt::{self, Reply};
use super::space::{Meaning, Profile};
use super::{Aim, Problem, Witness};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, ActionId, Coin, PlayerId, StateId};
use crate::number::{Rational, from_float, simplest_between};
use crate::objective::Objective;
use crate::solve::{self, Arena, Effort, Values};
use crate::strategy::{Cells, Strategy, Toss, mixed};

const BATCH: usize = 16;
/// Boxes that one family may use before it is left to the solver for real arithmetic.
const MAX_BOXES: usize = 60_000;
const MIN_WIDTH: f64 = 1e-13;

/// A coin of a profile: the seat, and the position among that seat's coins.
pub type CoinId = (usize, usize);

/// Closed lists whose searched coins may have any probabilities.
pub struct Family {
    pub profile: Profile,
    pub product: Objective<'static>,
    cells: Vec<Cells>,
    /// The searched coins that play can come to throw.
    pub free: Vec<CoinId>,
}

/// The play in which each action has its `chance`, given none of those before it.
fn broken(support: &Coin, chances: impl Iterator<Item = Rational>) -> Coin {
    let mut left = Rational::ONE;
    let share = |(&(action, _), chance): (&(ActionId, Rational), Rational)| {
        let share = &left * chance;
        left -= &share;
        (action, share)
    };
    support.iter().zip(chances.chain([Rational::ONE])).map(share).collect()
}

impl Family {
    pub fn new(played: &Played, profile: Profile) -> Result<Self, Stop> {
        let (product, cells) = played.multiplied()?;
        let mut family = Family { profile, product, cells, free: Vec::new() };
        let thrown = family.product.game().states().flat_map(|state| family.coins_at(state));
        let mut free: Vec<CoinId> =
            thrown.filter(|&(seat, coin)| family.profile.meanings[seat].coins[coin].1).collect();
        free.sort_unstable();
        free.dedup();
        family.free = free;
        Ok(family)
    }

    /// With the counted steps in its states, unless that would be too large.
    pub fn without_phases(self, budget: &Budget) -> Result<Self, Stop> {
        let is_worthwhile = !self.product.goal.phases.is_empty() && self.product.game().state_count() <= 2000;
        let unrolled = if is_worthwhile { self.product.unrolled(&self.product.roots[..1], budget)? } else { None };
        let Some(product) = unrolled else { return Ok(self) };
        let cells = product.game().states().map(|state| self.cells[product.parent(state) as usize].clone()).collect();
        Ok(Family { product, cells, ..self })
    }

    pub fn coins_at(&self, state: StateId) -> impl Iterator<Item = CoinId> {
        let cells = self.cells[state as usize].iter().zip(&self.profile.meanings).enumerate();
        let thrown = cells.filter(move |_| self.product.game().rows(state).len() > 1);
        thrown.filter_map(|(seat, (&cell, own))| Some((seat, Meaning::coin(own.machine.labels[cell as usize])?)))
    }

    pub fn play(&self, (seat, coin): CoinId) -> &Coin {
        self.profile.meanings[seat].coins[coin].0.coin().expect("a randomised rule")
    }

    pub fn player(problem: &Problem, (seat, _): CoinId) -> PlayerId {
        problem.seats[seat].member.player
    }

    /// The lists in which the free coins have `plays`.
    pub fn lists(&self, plays: impl IntoIterator<Item = Coin>) -> Vec<Strategy> {
        let mut lists = self.profile.lists.clone();
        for (&(seat, coin), play) in self.free.iter().zip(plays) {
            lists[seat]
                .rules
                .iter_mut()
                .filter(|rule| rule.is_randomised())
                .nth(coin)
                .expect("a coin's rule")
                .distribution = ActionDistribution::Coin(play);
        }
        lists
    }

    fn mixed(
        &self,
        problem: &Problem,
        plays: impl Fn(CoinId) -> Vec<Coin>,
    ) -> Result<(Objective<'static>, Vec<u32>), Stop> {
        let coin = |id| Toss { player: Self::player(problem, id), coins: plays(id) };
        mixed(&self.product, |state| self.coins_at(state).map(coin).collect(), problem.budget)
    }

    /// As [`Problem::solve`], for `lists` of this family.
    pub fn solve<T>(
        &self,
        problem: &Problem,
        lists: &[Strategy],
        read: impl FnOnce(&mut Values, &[StateId]) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let plays = |(seat, coin): CoinId| {
            lists[seat]
                .rules
                .iter()
                .filter_map(|rule| rule.distribution.coin())
                .nth(coin)
                .into_iter()
                .cloned()
                .collect()
        };
        let (objective, _) = self.mixed(problem, plays)?;
        let arena = objective.contest(&objective.roots, &[], problem.side, problem.budget)?;
        read(&mut Values::new(&arena, &objective.goal, Effort::new(problem.budget))?, &objective.roots)
    }

    /// For each free coin, its part of the ranges of a box.
    fn parts<'r, T>(&'r self, mut ranges: &'r [T]) -> impl Iterator<Item = (CoinId, &'r [T])> {
        self.free
            .iter()
            .map(move |&id| (id, ranges.split_off(..self.play(id).len() - 1).expect("ranges for each coin")))
    }

    /// No point of the box scores more.
    pub fn bound(&self, problem: &Problem, ranges: &[[f64; 2]]) -> Result<f64, Stop> {
        let corners = |(id, ranges): (CoinId, &[[f64; 2]])| {
            let corner =
                |bits: usize| ranges.iter().enumerate().map(move |(i, range)| from_float(range[bits >> i & 1]));
            (id, (0..1 << ranges.len()).map(|bits| broken(self.play(id), corner(bits))).collect())
        };
        let corners: BTreeMap<CoinId, Vec<Coin>> = self.parts(ranges).map(corners).collect();
        let plays = |id| corners.get(&id).cloned().unwrap_or_else(|| vec![self.play(id).clone()]);
        let (objective, runs) = self.mixed(problem, plays)?;
        let game = objective.game();
        let arena = Arena::explore(
            game.matrix(),
            &objective.roots,
            problem.side.other(),
            false,
            problem.budget,
            |state, choices| {
                let run = runs[state as usize];
                let starts = game.rows(state).step_by(run as usize).filter(|_| !objective.goal.ends_at(state));
                starts.for_each(|start| choices.group(start..start + run));
            },
        )?;
        let bounds = solve::bounds(&arena, &objective.goal, Effort::new(problem.budget))?;
        Ok(hope(problem.side, bounds[objective.roots[0] as usize]))
    }

    /// The lists with the simplest positive probabilities of a box.
    pub fn sample(&self, ranges: &[[f64; 2]]) -> Vec<Strategy> {
        let simplest = |&[low, high]: &[f64; 2]| match simplest_between(low, high) {
            _ if low == 0.0 || high == 1.0 => Rational::simplest_in(from_float(low), from_float(high)),
            inside => inside,
        };
        self.lists(self.parts(ranges).map(|(id, ranges)| broken(self.play(id), ranges.iter().map(simplest))))
    }
}

struct OpenBox {
    score: f64,
    /// Among equal scores, the earlier and so larger box comes first.
    serial: usize,
    number: usize,
    family: Arc<Family>,
    ranges: Vec<[f64; 2]>,
}

impl Ord for OpenBox {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.serial.cmp(&self.serial))
    }
}

impl PartialOrd for OpenBox {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for OpenBox {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for OpenBox {}

/// The boxes of all families, best first.
#[derive(Default)]
pub struct Boxes {
    open: BinaryHeap<OpenBox>,
    serial: usize,
    /// By family, how many boxes it has had.
    used: Vec<usize>,
    /// The families with boxes that were given up, and the best score of those.
    tied: BTreeMap<usize, (Arc<Family>, f64)>,
    /// The scores that could be neither reached nor ruled out, and why.
    pub unsettled: Vec<(f64, Stop)>,
}

impl Boxes {
    pub fn add(&mut self, family: Family, score: f64) {
        let ranges = vec![[0.0, 1.0]; family.free.iter().map(|&id| family.play(id).len() - 1).sum()];
        if !ranges.is_empty() {
            self.used.push(0);
            self.push(score, self.used.len() - 1, Arc::new(family), ranges);
        }
    }

    fn push(&mut self, score: f64, number: usize, family: Arc<Family>, ranges: Vec<[f64; 2]>) {
        self.serial += 1;
        self.used[number] += 1;
        self.open.push(OpenBox { score, serial: self.serial, number, family, ranges });
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }
}

impl Referee<'_> {
    /// Works off all open boxes.
    pub fn settle_coins(&mut self) -> Result<(), Stop> {
        // Bounds cannot prove a tie, so a box this close to a bar without tolerance is left to real arithmetic.
        let closeness = match *self.aim {
            Aim::Meet(_) => 1e-7,
            Aim::Best { exact: true, precision } => precision / 4.0,
            Aim::Best { .. } => 0.0,
        };
        while !self.boxes.open.is_empty() {
            self.problem.budget.check()?;
            let (bar, mut halves) = (self.bar_score(), Vec::new());
            while halves.len() < 2 * BATCH
                && let Some(open) = self.boxes.open.pop()
            {
                let width = |index: usize| open.ranges[index][1] - open.ranges[index][0];
                let widest = (0..open.ranges.len()).min_by(|&a, &b| width(b).total_cmp(&width(a))).expect("a range");
                if !self.still_wants(open.score) {
                    continue;
                } else if open.score <= bar + bar.abs() * closeness && width(widest) < 0.02
                    || width(widest) < MIN_WIDTH
                    || self.boxes.used[open.number] > MAX_BOXES
                {
                    let score = &mut self.boxes.tied.entry(open.number).or_insert((open.family, open.score)).1;
                    *score = score.max(open.score);
                    continue;
                }
                let open = Arc::new(open);
                for end in 0..2 {
                    let mut ranges = open.ranges.clone();
                    ranges[widest][1 - end] = (ranges[widest][0] + ranges[widest][1]) / 2.0;
                    halves.push((open.clone(), ranges));
                }
            }
            let explore = |(whole, ranges): &(Arc<OpenBox>, Vec<[f64; 2]>)| {
                let family = &whole.family;
                let score = family.bound(&self.problem, ranges)?.min(whole.score);
                if !self.still_wants(score) {
                    return Ok((score, None));
                }
                let lists = family.sample(ranges);
                let (by_slope, found) = family.solve(&self.problem, &lists, |values, roots| {
                    Ok((family.bound_by_slope(&self.problem, ranges, values)?, self.assess(values, roots[0])?))
                })?;
                Ok((score.min(by_slope), found.map(|(value, meets)| (Witness { lists, value }, meets))))
            };
            let explored = halves.par_iter().map(explore).collect::<Result<Vec<_>, Stop>>()?;
            for ((whole, ranges), (score, found)) in halves.into_iter().zip(explored) {
                found.into_iter().for_each(|(witness, meets)| self.take(witness, meets));
                self.boxes.push(score, whole.number, whole.family.clone(), ranges);
            }
        }
        Ok(())
    }

    fn try_lists(&self, family: &Family, lists: Vec<Strategy>) -> Result<Option<(Witness, bool)>, Stop> {
        let found = family.solve(&self.problem, &lists, |values, roots| self.assess(values, roots[0]))?;
        Ok(found.map(|(value, meets)| (Witness { lists, value }, meets)))
    }

    /// Asks of each family that bounds left open whether some probabilities meet the bar.
    pub fn settle_ties(&mut self) -> Result<(), Stop> {
        for (family, score) in std::mem::take(&mut self.boxes.tied).into_values() {
            let Some(bar) = self.bar.as_ref().filter(|_| self.still_wants(score)) else { continue };
            let why = match smt::decide(&self.problem, &family, bar)? {
                Reply::Impossible => continue,
                Reply::Unknown(why) => why,
                Reply::Plays(plays, otherwise) => {
                    let found = self.try_lists(&family, family.lists(plays))?;
                    found.into_iter().for_each(|(witness, meets)| self.take(witness, meets));
                    otherwise
                }
            };
            self.boxes.unsettled.push((score, Stop::Limit(why)));
        }
        Ok(())
    }
}
