//! Plays in the MDP that the strategies of one property induce.
//!
//! Once the opponents' policy is fixed, the MDP is a Markov chain. Almost every play of a finite chain enters a bottom
//! strongly connected component, and that settles its value (Baier and Katoen, "Principles of Model Checking", chapter
//! 10). A sampled play ends there, so unbounded properties are estimated without a cut-off, and so without its bias.
//!
//! No finite play settles a discounted sum. Once the weight of a step is small it stays as it is, and the play instead
//! goes on only with the probability of the discount factor (Russian roulette). That keeps the mean of the sum.

use fastrand::Rng;

use super::estimate::{Estimates, Tally, sample, wilson};
use super::random::{draw, draw_start};
use super::simulator::{Offer, Simulator, Transition};
use crate::budget::{Budget, Stop};
use crate::check::{InducedMdp, RowChances, SolvedMdp, Step};
use crate::explore::Failure;
use crate::game::{Game, RowId, StateId};
use crate::number::{Rational, to_float};
use crate::solve::Ending;

/// No finite play settles a long-run mean, so it is taken over this many steps, unless the user gives a number.
const LONG_RUN_STEPS: u64 = 1000;

/// The weight of a discounted step from which on a play is ended by chance.
const LEAST_WEIGHT: f64 = 0.01;

pub struct MdpSimulator<'a> {
    solved: &'a SolvedMdp<'a>,
    /// How the open choices are made. Without it they are made uniformly at random.
    chances: Option<&'a RowChances>,
    pub(super) state: StateId,
}

/// The outcome of one play of an estimate.
struct SampledPlay {
    value: f64,
    /// Whether it reached the limit on steps before its value was settled. `value` is then the reward so far.
    is_cut_off: bool,
}

impl<'a> MdpSimulator<'a> {
    pub fn new(solved: &'a SolvedMdp<'a>, chances: Option<&'a RowChances>, rng: &mut Rng) -> Self {
        MdpSimulator { solved, chances, state: *draw_start(solved.roots(), rng) }
    }

    fn mdp(&self) -> &'a InducedMdp<'a> {
        &self.solved.induced
    }

    fn game(&self) -> &'a Game {
        self.mdp().objective.game()
    }

    fn opponents_row(&self, state: StateId, rng: &mut Rng) -> RowId {
        match self.chances.map(|all| &all[state as usize][..]) {
            None => rng.u32(self.game().rows(state)),
            Some(&[(only, _)]) => only,
            Some(several) => draw(several.iter().copied(), 1.0, rng).0,
        }
    }

    /// Draws a successor of `row`, and gives it with its probability.
    fn successor(&self, row: RowId, rng: &mut Rng) -> (StateId, f64) {
        let matrix = self.game().matrix();
        draw(matrix.row(row).map(|(to, p)| (to, matrix.numbers().float(p))), 1.0, rng)
    }

    /// Samples a fresh play. It ends after `steps` steps, or in a state for which `settled` has the value of all that
    /// follows.
    fn play(&self, settled: &[Option<f64>], steps: u64, rng: &mut Rng, budget: &Budget) -> Result<SampledPlay, Stop> {
        let rewards = self.mdp().objective.goal.rewards.as_ref();
        let (mut state, mut earned) = (*draw_start(self.solved.roots(), rng), 0.0);
        let (factor, mut weight) = (self.solved.discount.as_ref().map_or(1.0, to_float), 1.0);
        for step in 0..steps {
            if settled[state as usize].is_some() {
                break;
            } else if step % 1024 == 1023 {
                budget.check()?;
            }
            let row = self.opponents_row(state, rng);
            earned += weight * rewards.map_or(0.0, |rewards| rewards.numbers.float(rewards.values[row as usize]));
            state = self.successor(row, rng).0;
            if weight > LEAST_WEIGHT {
                weight *= factor;
            } else if rng.f64() >= factor {
                return Ok(SampledPlay { value: earned, is_cut_off: false });
            }
        }
        let rest = settled[state as usize];
        Ok(SampledPlay { value: earned + rest.unwrap_or(0.0), is_cut_off: rest.is_none() })
    }
}

impl Simulator for MdpSimulator<'_> {
    fn step(&self) -> Result<Step, Failure> {
        Ok(self.mdp().step(self.state))
    }

    fn ending(&self) -> Option<&'static str> {
        self.solved.over[self.state as usize].then(|| self.solved.ending(self.state))
    }

    fn offers(&self) -> Vec<Offer> {
        let (mdp, game) = (self.mdp(), self.game());
        let example = |row| mdp.step(game.matrix().successors(row)[0]).state;
        game.rows(self.state)
            .map(|row| Offer { moves: mdp.all_moves(self.state, row, game.moves(row)), example: example(row) })
            .collect()
    }

    fn take(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<Transition, Failure> {
        let (mdp, state) = (self.mdp(), self.state);
        let row = match offer {
            Some(offer) => self.game().rows(state).start + offer as RowId,
            None => self.opponents_row(state, rng),
        };
        let (successor, probability) = self.successor(row, rng);
        // A row has the coins of the rules mixed into it. How they fell is drawn afterwards, given the successor.
        let joint_moves = mdp.coin_outcomes(state, row, successor);
        let (moves, _) = draw(joint_moves.iter().copied(), joint_moves.iter().map(|&(_, weight)| weight).sum(), rng);
        self.state = successor;
        Ok(Transition { moves: mdp.all_moves(state, row, moves), probability })
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let goal = &self.mdp().objective.goal;
        let is_long_run = matches!(goal.ending, Ending::LongRun);
        let steps = steps.unwrap_or(if is_long_run { LONG_RUN_STEPS } else { u64::MAX });
        let is_taken = |state, row| self.chances.is_none_or(|all| all[state as usize].iter().any(|own| own.0 == row));
        let mut settled = self.solved.bottom_values(&self.solved.arena(is_taken, budget)?, budget)?;
        if is_long_run {
            settled.fill(None);
        } else if self.solved.discount.is_some() {
            settled = (0..settled.len()).map(|state| self.solved.over[state].then_some(0.0)).collect();
        }
        let batch = |count, rng: &mut Rng, tallies: &mut [Tally]| {
            (0..count).try_for_each(|_| {
                budget.check()?;
                let SampledPlay { value, is_cut_off } = self.play(&settled, steps, rng, budget)?;
                tallies[0].add(if is_long_run { value / steps as f64 } else { value });
                tallies[1].add(f64::from(is_cut_off && !is_long_run));
                Ok(())
            })
        };
        let [values, cut_off] = sample(runs, 2, rng, batch)?[..] else { unreachable!("two tallies") };
        let mut estimate = match () {
            _ if is_long_run => values.mean(format!("mean over {steps} steps")),
            _ if self.solved.is_probability => values.probability("probability".into()),
            _ if self.solved.discount.is_some() => values.mean("expected discounted reward".into()),
            _ => values.mean("expected reward".into()),
        };
        // A play that was cut off has counted as a failure, or with its reward so far. The interval must also allow for
        // any other way in which it could have ended.
        if cut_off.sum > 0.0 && self.solved.is_probability {
            estimate.interval.upper = wilson(values.sum + cut_off.sum, runs as f64).upper;
        } else if let (true, Some(factor), Some(rewards)) = (cut_off.sum > 0.0, &self.solved.discount, &goal.rewards) {
            let rest = to_float(factor).powf(steps as f64) / to_float(&(Rational::ONE - factor));
            let amounts = rewards.values.iter().map(|id| rewards.numbers.float(id));
            estimate.interval.lower += rest * amounts.clone().fold(0.0, f64::min);
            estimate.interval.upper += rest * amounts.fold(0.0, f64::max);
        } else if cut_off.sum > 0.0 {
            estimate.interval.upper = f64::INFINITY;
            if goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative()) {
                estimate.interval.lower = f64::NEG_INFINITY;
            }
        }
        Ok(Estimates { runs, unfinished: cut_off.sum as u64, list: vec![estimate] })
    }
}
