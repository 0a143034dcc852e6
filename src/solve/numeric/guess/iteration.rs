//! Strategy iteration (Hoffman, Karp 1966) in plain floats, with mixed moves in matrix games.
//!
//! Each step stops the play with a tiny probability, the *margin*, and then pays a little more or less than the value
//! so far. So every pair of strategies has a value, even one that never ends. And the result misses being a fixpoint of
//! the true game by the margin, in a known direction and by more than rounding: it is ready to be proved a bound.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::chain::SparseSolver;
use super::component::FloatComponent;
use super::krylov::{KrylovTolerance, LEAST_SIZE, norm};
use super::system::SystemBuilder;
use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::solve::Side;
use crate::solve::numeric::matrix_game::optimal;
use crate::solve::numeric::simplex::Vector;
use crate::solve::numeric::strategy_iteration::best;

/// The limit on the rounds, at the least patience. About 15 are usual.
const ROUNDS: usize = 200;
/// The limit on rounds in a row that gain nothing. Either moves that tie go round in a circle, or values drift without
/// a switch, since play takes too long for the margin.
const IDLE_ROUNDS: usize = 20;

#[derive(Clone, Copy)]
pub struct Margin {
    pub stop: f64,
    /// On stopping, a state gets its value plus this many times its size.
    pub bonus: f64,
    /// Whether values may be negative. The size of each is then that of the greatest, and otherwise its own.
    pub signed: bool,
}

pub struct FloatIteration<'a> {
    pub(super) game: FloatComponent,
    pub values: Vec<f64>,
    pub margin: Margin,
    /// The first side's group in each state, and the second side's row in each group.
    pub(super) picks: Vec<u32>,
    pub(super) replies: Vec<u32>,
    /// In each matrix game, the groups that the first side mixes. The second side answers all as it does the first.
    mixes: FxHashMap<StateId, Vector<(u32, f64)>>,
    pub(super) solver: SparseSolver,
    /// Whether a change is measured against its own value, and not the greatest. That works only near the fixpoint.
    is_relative: bool,
    pub(super) budget: &'a Budget,
}

/// What a sweep over all states has changed.
#[derive(Clone, Copy, Default)]
pub(super) struct SweepChange {
    /// The greatest change of a value.
    pub most: f64,
    pub has_switched: bool,
}

impl<'a> FloatIteration<'a> {
    /// Starts with the strategies that are greedy for `values`. Its `patience` multiplies the limits on its work.
    pub fn new(
        game: FloatComponent,
        values: Vec<f64>,
        margin: Margin,
        patience: usize,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let (picks, replies) = (game.first_group[..values.len()].to_vec(), game.first_row.clone());
        let (mixes, solver) = (FxHashMap::default(), SparseSolver::new(patience));
        let mut iteration =
            FloatIteration { game, values, margin, picks, replies, mixes, solver, is_relative: false, budget };
        iteration.improve(true, 0.0, Some(false))?;
        Ok(iteration)
    }

    pub fn has_choice(&self, side: Side) -> bool {
        let groups = self.game.first_row.len() - 1;
        if side == self.game.first { groups > self.values.len() } else { self.game.rows.exits.len() > groups }
    }

    /// Approaches the values, and says whether it has come as near as floats allow. It
    /// gives up once the values are `is_astray`. Every row leaves the game with at least the probability `exit`.
    pub fn run(&mut self, exit: f64, is_astray: impl Fn(&[f64]) -> bool) -> Result<bool, Stop> {
        let [max_chooses, min_chooses] = [Side::Max, Side::Min].map(|side| self.has_choice(side));
        let (both_choose, is_chain) = (max_chooses && min_chooses, !max_chooses && !min_chooses);
        let (exit, least) = (if exit > 0.0 { exit } else { 1e-3 }, (4.0 * f64::EPSILON).max(self.margin.stop / 8.0));
        // What the last switch of the first side changed, and what the last round did.
        let (mut gained, mut before) = (f64::INFINITY, f64::INFINITY);
        let (steps, mut idle_rounds) = (self.solver.steps, 0);
        // Mixed moves converge only linearly.
        let rounds = ROUNDS * self.solver.patience * if self.mixes.is_empty() { 1 } else { 5 };
        for round in 0..rounds {
            self.evaluate(if is_chain { 0.0 } else { 1e-3 * exit }, least / 4.0)?;
            if !self.margin.signed {
                self.values.iter_mut().for_each(|value| *value = value.max(0.0));
            }
            if self.solver.steps < 1.0 || is_astray(&self.values) {
                break;
            }
            // Elimination is exact for small values too.
            self.is_relative |= !self.margin.signed && round == 0 && self.solver.steps == steps;
            let is_noise = |new: f64, old: f64| new <= least || new <= 1e-13 && new > old / 2.0;
            let backwards = Some(round % 2 == 1);
            let mut change = self.improve(!both_choose, least / 2.0, backwards)?;
            let mut has_converged = !both_choose && is_noise(change.most, before);
            // The first side switches only once the second has all but found its best reply.
            if both_choose && (change.most <= 0.01 * exit * gained || is_noise(change.most, before)) {
                change = self.improve(true, least / 2.0, backwards)?;
                has_converged = is_noise(change.most, 2.0 * std::mem::replace(&mut gained, change.most));
            }
            before = change.most;
            let is_within_margin = before <= 100.0 * self.margin.stop;
            let goes_on = change.has_switched && !is_within_margin || !self.mixes.is_empty();
            idle_rounds = if goes_on { 0 } else { idle_rounds + 1 };
            has_converged |= is_within_margin && idle_rounds > IDLE_ROUNDS;
            if has_converged && !self.margin.signed && !std::mem::replace(&mut self.is_relative, true) {
                before = self.improve(true, least / 2.0, backwards)?.most;
                (has_converged, gained) = (before <= least, before);
            }
            if has_converged || !before.is_finite() || idle_rounds > IDLE_ROUNDS {
                return Ok(has_converged);
            }
        }
        Ok(false)
    }

    /// What stopping in a state with this `value` pays beyond it, if the greatest value has the size `scale`.
    #[inline(always)]
    fn bonus(&self, value: f64, scale: f64) -> f64 {
        self.margin.bonus * (if self.margin.signed { scale } else { value.abs() } + LEAST_SIZE)
    }

    /// Moves the values to those of the current strategies. A Krylov method need only lower their error by the factor
    /// `reduction`, and not below the share `floor` of their size.
    pub(super) fn evaluate(&mut self, reduction: f64, floor: f64) -> Result<(), Stop> {
        let (FloatComponent { rows, first_row, matrix_games, .. }, stop) = (&self.game, self.margin.stop);
        let (mut chain, scale) =
            (SystemBuilder::with_capacity(self.values.len(), 2 * self.values.len()), norm(&self.values));
        for (state, &value) in (0..).zip(&self.values) {
            self.budget.tick(state as usize)?;
            let (mut constant, mut exit) = (stop * (value + self.bonus(value, scale)), stop);
            let mut add = |row: u32, weight: f64| {
                let weight = weight * (1.0 - stop);
                rows.terms_of(row).for_each(|(to, p)| chain.pending.push((to, weight * p)));
                constant += weight * rows.constants[row as usize];
                exit += weight * if rows.successors(row).is_empty() { 1.0 } else { rows.exits[row as usize] };
            };
            let group = self.picks[state as usize] as usize;
            if matrix_games.contains(state as usize) {
                let reply = self.replies[group] - first_row[group];
                self.mixes[&state].iter().for_each(|&(group, weight)| add(first_row[group as usize] + reply, weight));
            } else {
                add(self.replies[group], 1.0);
            }
            chain.close(constant, exit, Some(state));
        }
        let tolerance = KrylovTolerance { reduction, floor, is_relative: self.is_relative };
        self.solver.solve(&chain.finish(self.values.len()), &mut self.values, tolerance, self.budget)
    }

    /// One sweep in which the second side takes its best moves, and the first too if it `switches`. A move is kept
    /// unless another is better by the share `tie`. If it is told whether to go `backwards`, the sweep updates the
    /// values as it goes (Gauss–Seidel), so that a better move is felt far away at once.
    pub(super) fn improve(&mut self, switches: bool, tie: f64, backwards: Option<bool>) -> Result<SweepChange, Stop> {
        let (mut change, scale, count) = (SweepChange::default(), norm(&self.values), self.values.len());
        self.budget.spend(4 * self.game.rows.work());
        for step in 0..count {
            self.budget.tick(step)?;
            let state = if backwards == Some(true) { count - 1 - step } else { step };
            let old = self.values[state];
            let size = if self.is_relative { old } else { scale } + LEAST_SIZE;
            let mean = match self.game.matrix_games.contains(state) {
                true => self.improve_mixed(state as StateId, switches)?,
                false => self.improve_pure(state as StateId, switches, tie * size, &mut change.has_switched),
            };
            let new = mean + self.margin.stop * self.bonus(mean, scale);
            let new = if new < 0.0 && !self.margin.signed { 0.0 } else { new };
            if (new - old).abs().partial_cmp(&(change.most * size)).is_none_or(Ordering::is_gt) {
                change.most = change.most.max(norm(&[(new - old) / size.max(new.abs())]));
            }
            if backwards.is_some() {
                self.values[state] = new;
            }
        }
        Ok(change)
    }

    /// Updates the moves in a `state` where the sides take turns, and gives their value.
    #[inline(always)]
    fn improve_pure(&mut self, state: StateId, switches: bool, tie: f64, has_switched: &mut bool) -> f64 {
        let FloatIteration { game, values, picks, replies, .. } = self;
        let (sign, pick) = (game.first.sign(), &mut picks[state as usize]);
        let (current, mut most, mut secured) = (*pick, f64::NEG_INFINITY, 0.0);
        for group in if switches { game.groups(state) } else { current..current + 1 } {
            let (reply, mut least) = (&mut replies[group as usize], (f64::INFINITY, 0.0));
            let before = *reply;
            for row in game.rows_of(group) {
                let score = sign * game.rows.right_side(row, values);
                let judged = if row == before { score - tie } else { score };
                if judged < least.0 || row == game.first_row[group as usize] {
                    (*reply, least) = (row, (judged, score));
                }
            }
            *has_switched |= *reply != before;
            let judged = if group == current { least.1 + tie } else { least.1 };
            if judged > most || most == f64::NEG_INFINITY {
                (*pick, most, secured) = (group, judged, least.1);
            }
        }
        *has_switched |= *pick != current;
        sign * secured
    }

    /// The same for a matrix game.
    fn improve_mixed(&mut self, state: StateId, switches: bool) -> Result<f64, Stop> {
        let (game, groups) = (&self.game, self.game.groups(state));
        let (first_row, width) = (game.rows_of(groups.start).start, game.rows_of(groups.start).len());
        let rows = game.all_rows(state);
        let scores: Vector<f64> = rows.map(|row| game.first.sign() * game.rows.right_side(row, &self.values)).collect();
        let score = |group: u32, reply: usize| scores[(group - groups.start) as usize * width + reply];
        self.budget.spend(20 * scores.len());
        if switches {
            let found = optimal(groups.len(), width, self.budget, |a, b| scores[a * width + b])?;
            let secured = |&group: &u32| (0..width).map(|reply| score(group, reply)).fold(f64::INFINITY, f64::min);
            let mix = match found.filter(|[mix, _]| mix.iter().sum::<f64>() > 0.5) {
                Some([mix, _]) => groups.clone().zip(mix).filter(|&(_, weight)| weight > 0.0).collect(),
                None => smallvec::smallvec![(best(Side::Max, groups.clone(), secured), 1.0)],
            };
            self.mixes.insert(state, mix);
        }
        let mean =
            |&reply: &usize| self.mixes[&state].iter().map(|&(group, weight)| weight * score(group, reply)).sum();
        let reply = best(Side::Min, 0..width, mean);
        self.replies[groups.start as usize] = first_row + reply as u32;
        Ok(game.first.sign() * mean(&reply))
    }
}
