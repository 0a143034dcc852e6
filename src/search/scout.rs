//! The search for good lists far beyond the sizes that can be enumerated: fit, solve, learn from the result, repeat.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Problem;
use super::anneal::{Schedule, anneal};
use super::enumerate::Judge;
use super::guide::Guide;
use super::learn::Learner;
use super::moves::Moves;
use super::referee::Referee;
use super::relaxed::Relaxed;
use super::space::{Profile, Sizes, fingerprint, total_size};
use crate::budget::Stop;
use crate::strategy::Strategy;

/// Fitted side by side in each round, however many threads there are.
const CHAINS: usize = 2;

pub struct Scout<'a> {
    problem: Problem<'a>,
    relaxed: &'a Relaxed<'a>,
    /// Made in the first round, which a short search never comes to.
    learner: Option<Learner<'a>>,
    sizes: Sizes,
    seen: FxHashSet<u128>,
    /// The referee's count when the last round began, and whether its best lists have been learnt from.
    improvements: usize,
    is_studied: bool,
    /// The work that solving and learning may still take.
    solving: i64,
    learning: i64,
    rounds: usize,
    pub work: u64,
    /// `work` at the last improvement.
    fruitful: u64,
}

impl<'a> Scout<'a> {
    pub fn new(problem: Problem<'a>, relaxed: &'a Relaxed<'a>, sizes: Sizes) -> Self {
        Scout {
            learner: None,
            relaxed,
            seen: FxHashSet::default(),
            improvements: 0,
            is_studied: true,
            solving: 0,
            learning: 0,
            rounds: 0,
            fruitful: 0,
            work: 0,
            problem,
            sizes,
        }
    }

    /// The work since the last improvement.
    pub fn staleness(&self) -> u64 {
        self.work - self.fruitful
    }

    /// One run of the annealer for one seat, beside the others' `best` lists: its work, and its results, best first.
    fn fit(&self, learner: &Learner, run: usize, best: &Profile) -> Result<(usize, Vec<Vec<Strategy>>), Stop> {
        let Problem { seats, budget, .. } = self.problem;
        let (index, mut rng) = (run % seats.len(), Rng::with_seed(run as u64));
        // The runs of a round are equally long, so that no thread waits for another.
        let mut shared = Rng::with_seed(!(self.rounds as u64));
        let (seat, own) = (&seats[index], &best.lists[index]);
        if seat.action_count() == 0 {
            return Ok((0, Vec::new()));
        }
        let impatience = 10f64.powf(-5.0 * rng.f64());
        // Mostly few examples, which allow many steps; now and then enough to show what is rare.
        let count = 1024 << (run / (CHAINS * seats.len()) + 1).trailing_zeros().min(5);
        let examples = match seat.kind.recall {
            true => learner.guide.plays(seats, index, best, impatience, 2 * count, &mut rng),
            false => Guide::classes(seat, learner.table(index, impatience, &mut rng), 2 * count, &mut rng),
        };
        let size = self.sizes.each.min(self.sizes.total - (total_size(&best.lists) - own.size()));
        // A run starts from nothing, from the best list, or from a part of it.
        let (mut start, kept_share) = (own.clone(), [0.0, 0.7, 0.7, 1.0][shared.usize(..4)]);
        for at in seat.searched(own).rev().filter(|_| rng.f64() >= kept_share) {
            start.rules.remove(at);
        }
        let afresh = seat.searched(&start).is_empty();
        let keeps_last = kept_share < 1.0 && rng.bool();
        if keeps_last || afresh {
            start.rules.truncate(seat.searched(&start).end);
            start.rules.extend(seat.ending(seat.last_actions()[rng.usize(..seat.last_actions().len())]));
        }
        let heat = if afresh { 0.1 } else { 0.15 * 0.03f64.powf(rng.f64()) };
        let step = 1500 + 120 * examples.words;
        let steps = ((20_000_000 + self.staleness() as usize / 8).min(120_000_000) / step)
            .min(examples.words * 128 * size)
            .max(1500);
        // Costs mislead far from the lists that they were learnt from, so some runs stay close to the best.
        let steps =
            if kept_share == 0.0 { steps } else { (steps as f64 * 0.03f64.powf(shared.f64().powi(2))) as usize };
        let moves = Moves { seat, examples: &examples, keeps_last };
        let fitted = anneal(&moves, &start, Schedule { size, heat, steps }, &mut rng, budget)?;
        let beside_others = |list| {
            let mut lists = best.lists.clone();
            lists[index] = list;
            lists
        };
        let work = steps * step + seat.classes.count * (200 + 20 * size);
        Ok((work, fitted.into_iter().map(beside_others).collect()))
    }

    /// Fits lists, solves some of them, and learns from those. The three get about equal shares of the work.
    pub fn round(&mut self, referee: &mut Referee) -> Result<(), Stop> {
        let Problem { seats, budget, .. } = self.problem;
        let mut learner = self.learner.take().map_or_else(|| Learner::new(self.problem, self.relaxed), Ok)?;
        let bare = || seats.iter().map(|seat| seat.bare()).collect();
        let best = Profile::of(seats, referee.best.as_ref().map_or_else(bare, |best| best.lists.clone()), budget)?;
        self.seen.insert(fingerprint(&best.meanings));
        if std::mem::replace(&mut self.improvements, referee.improvements) != referee.improvements {
            (self.fruitful, self.is_studied) = (self.work, seats[0].kind.recall);
        }
        let runs = (self.rounds * CHAINS..(self.rounds + 1) * CHAINS).into_par_iter();
        let fits = runs.map(|run| self.fit(&learner, run, &best)).collect::<Result<Vec<_>, Stop>>()?;
        let fitting = fits.iter().map(|(work, _)| *work as i64).sum::<i64>() + 1000;
        (self.solving, self.learning) = (self.solving.min(0) + fitting, self.learning.min(0) + fitting / 2);
        self.work += fitting as u64;

        let mut queues: Vec<_> = fits.into_iter().map(|(_, fitted)| fitted.into_iter()).collect();
        let mut tried = Vec::new();
        while !referee.satisfied && (self.solving > 0 || tried.is_empty()) {
            let mut batch = Vec::new();
            for queue in &mut queues {
                for lists in queue {
                    let profile = Profile::of(seats, lists, budget)?;
                    if !referee.must_lose(&profile, referee.best_score())
                        && self.seen.insert(fingerprint(&profile.meanings))
                    {
                        batch.push(profile);
                        break;
                    }
                }
            }
            if batch.is_empty() {
                break;
            }
            let before = budget.spent();
            let findings = batch.par_iter().map(|profile| referee.evaluate(profile.clone()));
            let findings = findings.collect::<Result<Vec<_>, Stop>>()?;
            findings.into_iter().flatten().try_for_each(|finding| referee.accept(finding))?;
            self.solving -= (budget.spent() - before) as i64;
            tried = if tried.is_empty() { batch } else { tried };
        }

        if self.learning > 0 && !referee.satisfied && !seats[0].kind.recall {
            let before = budget.spent();
            if !self.is_studied && self.improvements == referee.improvements {
                learner.study_best(&best)?;
                self.is_studied = true;
            }
            learner.study(&tried)?;
            self.learning -= (budget.spent() - before) as i64;
        }
        (self.learner, self.rounds) = (Some(learner), self.rounds + 1);
        Ok(())
    }
}
