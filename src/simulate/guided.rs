//! Plays for one property, in the state space. They end as soon as their outcome is certain, so none is cut off unless
//! the user says so.

use super::estimate::{Tally, tallies, wilson};
use super::starts::draw_start;
use super::{Estimates, Offer, Rng, World, draw};
use crate::budget::{Budget, Stop};
use crate::check::{Act, Course, Step};
use crate::explore::Failure;
use crate::game::{RowId, StateId};
use crate::solve::Ending;

/// For a long-run mean, which no play settles.
const LONG_RUN: u64 = 1000;

pub struct Guided<'a> {
    course: &'a Course<'a>,
    /// The best reply; without it the opponents choose at random.
    rows: Option<Vec<RowId>>,
    state: StateId,
}

impl<'a> Guided<'a> {
    pub fn new(course: &'a Course<'a>, at_random: bool, rng: &mut Rng, budget: &Budget) -> Result<Self, Stop> {
        let rows = (!at_random).then(|| course.best_rows(budget)).transpose()?;
        Ok(Guided { course, rows, state: *draw_start(course.roots(), rng) })
    }

    fn row(&self, state: StateId, rng: &mut Rng) -> RowId {
        let any = || rng.u32(self.course.stage.objective.game().rows(state));
        self.rows.as_ref().map_or_else(any, |rows| rows[state as usize])
    }

    fn successor(&self, row: RowId, rng: &mut Rng) -> (StateId, f64) {
        let matrix = self.course.stage.objective.game().matrix();
        draw(matrix.row(row).map(|(to, p)| (to, matrix.numbers.float(p))), 1.0, rng)
    }

    /// What a play earns, and whether it was finished.
    fn run(&self, fates: &[Option<f64>], steps: u64, rng: &mut Rng, budget: &Budget) -> Result<(f64, bool), Stop> {
        let (mut state, mut earned) = (*draw_start(self.course.roots(), rng), 0.0);
        for step in 0..steps {
            if fates[state as usize].is_some() {
                break;
            } else if step % 1024 == 1023 {
                budget.check()?;
            }
            let row = self.row(state, rng);
            let rewards = self.course.stage.objective.goal.rewards.as_ref();
            earned += rewards.map_or(0.0, |rewards| rewards.numbers.float(rewards.values[row as usize]));
            state = self.successor(row, rng).0;
        }
        Ok((earned + fates[state as usize].unwrap_or(0.0), fates[state as usize].is_some()))
    }
}

impl World for Guided<'_> {
    fn step(&self) -> Result<Step, Failure> {
        Ok(self.course.stage.step(self.state))
    }

    fn ending(&self) -> Option<&'static str> {
        self.course.over[self.state as usize].then(|| self.course.ending(self.state))
    }

    fn offers(&self) -> Vec<Offer> {
        let (stage, game) = (&self.course.stage, self.course.stage.objective.game());
        let example = |row| stage.step(game.matrix().successors(row)[0]).state;
        game.rows(self.state)
            .map(|row| Offer { acts: stage.acts(self.state, game.moves(row)), example: example(row) })
            .collect()
    }

    fn advance(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<(Vec<Act>, f64), Failure> {
        let (stage, state) = (&self.course.stage, self.state);
        let row = offer
            .map_or_else(|| self.row(state, rng), |offer| stage.objective.game().rows(state).start + offer as RowId);
        let (successor, chance) = self.successor(row, rng);
        let falls = stage.falls(state, row, successor);
        let (moves, _) = draw(falls.iter().copied(), falls.iter().map(|fall| fall.1).sum(), rng);
        self.state = successor;
        Ok((stage.acts(state, moves), chance))
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let goal = &self.course.stage.objective.goal;
        let is_mean = matches!(goal.ending, Ending::LongRun);
        let steps = steps.unwrap_or(if is_mean { LONG_RUN } else { u64::MAX });
        let mut fates = self.course.fates(&self.course.arena(self.rows.as_deref(), budget)?, budget)?;
        fates.iter_mut().filter(|_| is_mean).for_each(|fate| *fate = None);
        let batch = |count, rng: &mut Rng, own: &mut [Tally]| {
            (0..count).try_for_each(|_| {
                budget.check()?;
                let (earned, is_finished) = self.run(&fates, steps, rng, budget)?;
                own[0].add(if is_mean { earned / steps as f64 } else { earned });
                own[1].add(f64::from(!is_finished && !is_mean));
                Ok(())
            })
        };
        let [worth, cut] = tallies(runs, 2, rng, batch)?[..] else { unreachable!("two tallies") };
        let mut estimate = match () {
            _ if is_mean => worth.mean(format!("mean over {steps} steps")),
            _ if self.course.is_probability => worth.probability("probability".into()),
            _ => worth.mean("expected reward".into()),
        };
        // A play that was cut off might have ended either way.
        if cut.sum > 0.0 && self.course.is_probability {
            estimate.interval.upper = wilson(worth.sum + cut.sum, runs as f64).upper;
        } else if cut.sum > 0.0 {
            estimate.interval.upper = f64::INFINITY;
            if goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative()) {
                estimate.interval.lower = f64::NEG_INFINITY;
            }
        }
        Ok(Estimates { runs, unfinished: cut.sum as u64, list: vec![estimate] })
    }
}
