//! The loop of local search: fit lists to examples, have the judge solve the best fits, and learn from them.
//!
//! The examples come from one objective, which only steers. The judge may ask for more, such as a bound on a second
//! objective. Each run seeds its random numbers with its own number, so the search is repeatable.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::anneal::{Annealing, anneal};
use super::guide::sample_classes;
use super::learn::Learner;
use super::neighbours::Neighbourhood;
use crate::budget::Stop;
use crate::search::judge::{Judge, judge_batch};
use crate::search::problem::{ListProfile, Relaxation, SearchProblem, SearchedMember, Sizes, fingerprint, total_size};
use crate::search::tuning::rounds as schedule;
use crate::strategy::Strategy;

pub struct LocalSearch<'a> {
    /// The objective that steers the search, and its relaxation.
    problem: SearchProblem<'a>,
    relaxation: &'a Relaxation<'a>,
    sizes: Sizes,
    /// It is made in the first round, which a short search never comes to.
    learner: Option<Learner<'a>>,
    /// The fingerprints of the profiles that the judge has seen.
    seen: FxHashSet<u128>,
    /// The judge's count of improvements when the last round began.
    improvements: usize,
    /// Whether the learner has yet to study the judge's best lists.
    has_new_best: bool,
    /// The work that solving may still take. A debt is carried over to the next round.
    solving_credit: i64,
    /// The same for learning.
    learning_credit: i64,
    rounds: usize,
    /// The work so far. A round adds that of its runs, and its caller what was counted in the budget.
    pub work: u64,
    work_at_improvement: u64,
}

/// What one run of the annealer has found.
#[derive(Default)]
struct FittedLists {
    /// The lists of all members, with the best fit first.
    profiles: Vec<Vec<Strategy>>,
    work: usize,
}

impl<'a> LocalSearch<'a> {
    pub fn new(problem: SearchProblem<'a>, relaxation: &'a Relaxation<'a>, sizes: Sizes) -> Self {
        LocalSearch {
            problem,
            relaxation,
            sizes,
            learner: None,
            seen: FxHashSet::default(),
            improvements: 0,
            has_new_best: false,
            solving_credit: 0,
            learning_credit: 0,
            rounds: 0,
            work: 0,
            work_at_improvement: 0,
        }
    }

    /// The work since the last improvement.
    pub fn staleness(&self) -> u64 {
        self.work - self.work_at_improvement
    }

    /// Fits lists, solves some of them, and learns from those. The three get comparable shares of the work.
    pub fn round(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        let SearchProblem { members, budget, .. } = self.problem;
        let mut learner = self.learner.take().map_or_else(|| Learner::new(self.problem, self.relaxation), Ok)?;
        let shortest = || members.iter().map(SearchedMember::shortest_list).collect();
        let best = ListProfile::of(members, judge.best_lists().map_or_else(shortest, <[_]>::to_vec), budget)?;
        self.seen.insert(fingerprint(&best.meanings));
        if std::mem::replace(&mut self.improvements, judge.improvements()) != judge.improvements() {
            (self.work_at_improvement, self.has_new_best) = (self.work, true);
        }
        let runs = (self.rounds * schedule::RUNS..(self.rounds + 1) * schedule::RUNS).into_par_iter();
        let fits = runs.map(|run| self.fit(&learner, run, &best)).collect::<Result<Vec<_>, Stop>>()?;
        let fitting = fits.iter().map(|fit| fit.work as i64).sum::<i64>() + schedule::ROUND_WORK;
        self.solving_credit = self.solving_credit.min(0) + fitting;
        self.learning_credit = self.learning_credit.min(0) + fitting / schedule::LEARNING_DIVISOR;
        self.work += fitting as u64;

        let best_fits = self.solve(fits, judge)?;

        // With recall, the examples are sampled afresh from the best lists, and there is no table to learn.
        if self.learning_credit > 0 && !judge.is_satisfied() && !members[0].kind.recall {
            let before = budget.spent();
            if self.has_new_best && self.improvements == judge.improvements() {
                learner.study_best(&best)?;
                self.has_new_best = false;
            }
            learner.study(&best_fits)?;
            self.learning_credit -= (budget.spent() - before) as i64;
        }
        (self.learner, self.rounds) = (Some(learner), self.rounds + 1);
        Ok(())
    }

    /// Anneals the list of one member, while the others keep their `best` lists.
    fn fit(&self, learner: &Learner, run: usize, best: &ListProfile) -> Result<FittedLists, Stop> {
        let SearchProblem { members, budget, .. } = self.problem;
        let (index, mut rng) = (run % members.len(), Rng::with_seed(run as u64));
        // The runs of a round draw their lengths alike, so that no thread waits for another.
        let mut round_rng = Rng::with_seed(!(self.rounds as u64));
        let (member, own) = (&members[index], &best.lists[index]);
        if member.action_count() == 0 {
            return Ok(FittedLists::default());
        }
        let stalling_weight = 10f64.powf(-schedule::STALLING_DECADES * rng.f64());
        let count = schedule::examples(run / (schedule::RUNS * members.len()) + 1);
        let examples = match member.kind.recall {
            true => learner.guide.sample_plays(members, index, best, stalling_weight, count, &mut rng),
            false => sample_classes(member, learner.costs(index, stalling_weight, &mut rng), count, &mut rng),
        };
        let size = self.sizes.of(member).min(self.sizes.total - (total_size(&best.lists) - own.size()));
        let kept_share = schedule::KEPT_SHARES[round_rng.usize(..schedule::KEPT_SHARES.len())];
        let mut start = own.clone();
        for at in member.searched_rules(own.rules.len()).rev().filter(|_| rng.f64() >= kept_share) {
            start.rules.remove(at);
        }
        let kept = member.searched_rules(start.rules.len());
        let keeps_last_rule = kept_share < 1.0 && rng.bool();
        if keeps_last_rule || kept.is_empty() || !member.admits(&start) {
            start.rules.truncate(kept.end);
            let all = member.last_rules(false);
            start.rules.extend_from_slice(member.closing_rules(&all[rng.usize(..all.len())]));
        }
        let temperature =
            if kept.is_empty() { schedule::FRESH_TEMPERATURE } else { schedule::restart_temperature(rng.f64()) };
        let mut steps = schedule::steps(self.staleness(), examples.words, size);
        if kept_share > 0.0 {
            steps = (steps as f64 * schedule::restart_share(round_rng.f64())) as usize;
        }
        let neighbourhood = Neighbourhood { member, examples: &examples, keeps_last_rule };
        let fitted = anneal(&neighbourhood, &start, Annealing { size, temperature, steps }, &mut rng, budget)?;
        let beside_others = |list| {
            let mut lists = best.lists.clone();
            lists[index] = list;
            lists
        };
        let work = steps * schedule::step_work(examples.words) + schedule::setup_work(member.classes.count, size);
        Ok(FittedLists { profiles: fitted.into_iter().map(beside_others).collect(), work })
    }

    /// Has the judge solve the new profiles of `fits`, one from each at a time, for as long as the credit lasts.
    /// Returns the first batch, which is solved even without credit.
    fn solve(&mut self, fits: Vec<FittedLists>, judge: &mut impl Judge) -> Result<Vec<ListProfile>, Stop> {
        let SearchProblem { members, budget, .. } = self.problem;
        let mut queues: Vec<_> = fits.into_iter().map(|fit| fit.profiles.into_iter()).collect();
        let mut first_batch = Vec::new();
        while !judge.is_satisfied() && (self.solving_credit > 0 || first_batch.is_empty()) {
            let mut batch = Vec::new();
            for queue in &mut queues {
                for lists in queue {
                    let profile = ListProfile::of(members, lists, budget)?;
                    if !judge.is_worse_than_best(&profile) && self.seen.insert(fingerprint(&profile.meanings)) {
                        batch.push(profile);
                        break;
                    }
                }
            }
            if batch.is_empty() {
                break;
            } else if first_batch.is_empty() {
                first_batch.clone_from(&batch);
            }
            let before = budget.spent();
            judge_batch(judge, batch)?;
            self.solving_credit -= (budget.spent() - before) as i64;
        }
        Ok(first_batch)
    }
}
