//! The walks side by side: the runs that they are given, and which of their finds the judge solves.
//!
//! Each round gives each walk the same work and then merges their records in a fixed order, so the number of threads
//! changes nothing.

use fastrand::Rng;
use rayon::prelude::*;

use super::estimate::{AppliedList, size_of};
use super::polish::polish;
use super::position::Position;
use super::space::WalkSpace;
use super::walk::{ListWalk, Run};
use crate::budget::{Budget, Stop};
use crate::search::judge::{Judge, judge_batch};
use crate::search::problem::{ListProfile, Record, Records, SearchedMember, Sizes};
use crate::search::tuning::improving::{runs, weighting};
use crate::strategy::Strategy;

pub struct PolicyImprovement<'a> {
    space: &'a WalkSpace<'a>,
    walks: Vec<ListWalk<'a>>,
    /// The least and the greatest total size.
    sizes: (usize, usize),
    /// Lists with this score seem to answer the question.
    enough: f64,
    /// Whether it is answered, so that only smaller lists than those are still of interest.
    is_settled: bool,
    rng: Rng,
    /// The runs that have begun.
    pub runs: usize,
    pub work: u64,
    /// The lists that the judge has last seen, and the work from which it may be shown others.
    judged: Vec<Strategy>,
    judging_due: u64,
}

impl<'a> PolicyImprovement<'a> {
    /// No lists score more than `upper`.
    pub fn new(space: &'a WalkSpace<'a>, sizes: Sizes, upper: f64, enough: f64) -> Self {
        PolicyImprovement {
            space,
            walks: (0..runs::WALKS).map(|_| ListWalk::new(space, Position::new(space, sizes, upper))).collect(),
            sizes: sizes.range(space.decisions.members).expect("some lists fit").into_inner(),
            enough,
            is_settled: false,
            rng: Rng::with_seed(0),
            runs: 0,
            work: 0,
            judged: Vec::new(),
            judging_due: runs::first_judging(space.game.optimal.len()),
        }
    }

    /// From now on it seeks smaller lists that answer the question, or that tie with the best `score`.
    pub fn settle_for(&mut self, score: f64) {
        self.enough = self.enough.min(score - 1e-6 * score.abs().min(f64::MAX));
        self.is_settled = true;
    }

    /// The greatest size at which better lists are of interest.
    pub fn greatest_size(&self, records: &Records) -> usize {
        records
            .steps()
            .iter()
            .find(|step| self.is_settled && step.score >= self.enough)
            .map_or(self.sizes.1, |step| step.size - 1)
    }

    /// The next run of the walk with this `index`.
    fn next_run(&mut self, index: usize, records: &Records, hints: &[Vec<Strategy>]) -> Run {
        let (least, greatest) = (self.sizes.0, self.greatest_size(records).max(self.sizes.0));
        let (rng, is_first) = (&mut self.rng, self.runs < runs::WALKS);
        let target = if is_first || rng.f64() < runs::GREATEST_SHARE { greatest } else { rng.usize(least..=greatest) };
        // A run starts from nothing, from a smaller record, or from one that is as large as its target or just larger.
        let start = match rng.f64() {
            _ if is_first => self.runs * target,
            draw if draw < runs::FRESH_SHARE => 0,
            draw if draw < runs::FRESH_SHARE + runs::GROWING_SHARE => rng.usize(least..=target),
            _ => target + rng.usize(..=2),
        };
        let simplest = || self.space.decisions.members.iter().map(SearchedMember::simplest_list).collect();
        let lists = |size| records.within(size).map_or_else(simplest, |step| step.lists.clone());
        let has_modes = self.space.decisions.members.iter().any(SearchedMember::has_modes);
        let is_hinted = !hints.is_empty() && rng.f64() < runs::HINTED_SHARE;
        let hint = hints.get(self.runs).or_else(|| is_hinted.then(|| &hints[rng.usize(..hints.len())]));
        // Without feasible lists to start from, a walk has only its own way towards them to go on from.
        let (stand, has_constraints) = (self.walks[index].position.lists(), !self.space.constraints.is_empty());
        let goes_on = has_constraints && !is_first && records.within(start).is_none() && size_of(stand) <= start;
        let given = hint.cloned().or_else(|| goes_on.then(|| stand.iter().map(AppliedList::strategy).collect()));
        let first_target = given.as_ref().map_or(records.within(start).map_or(least, |step| step.size), |_| target);
        self.runs += 1;
        Run {
            start: given.unwrap_or_else(|| lists(start)),
            donors: lists(rng.usize(least..=greatest + 1)),
            targets: (first_target, target),
            work: runs::least_work(self.work),
            solutions: runs::solutions(target),
            temperature: runs::temperature(rng.f64()),
            least_price: runs::least_price(rng.f64()),
            optimism: runs::optimism(rng.f64()),
            excursions: if has_modes { runs::excursions(rng.f64()) } else { 0.0 },
            pace: if has_constraints { weighting::pace(rng.f64()) } else { 0.0 },
            slack_share: if has_constraints { weighting::slack_share(rng.f64()) } else { 0.0 },
            seed: rng.u64(..),
        }
    }

    /// Lets each walk go on for a while, and adds what they find to `records`. Some runs start from `hints`, which may
    /// be too large.
    pub fn round(&mut self, records: &mut Records, hints: &[Vec<Strategy>], budget: &Budget) -> Result<(), Stop> {
        for index in 0..self.walks.len() {
            if self.walks[index].has_finished() {
                let run = self.next_run(index, records, hints);
                self.walks[index].restart(run);
            }
            self.walks[index].position.records.clone_from(records);
        }
        let share = runs::round_work(self.work);
        let spent: Vec<_> = self.walks.par_iter_mut().map(|walk| walk.advance(share, budget)).collect();
        self.walks.iter().for_each(|walk| records.merge(&walk.position.records));
        self.work += spent.into_iter().sum::<Result<usize, Stop>>()? as u64;
        Ok(())
    }

    /// Has the judge solve the best of `records`, unless it has just done that. A proved solution can cost as much as a
    /// hundred of the walks', so it waits for its turn unless the lists seem to answer the question, or `is_urgent`.
    /// Returns whether it has.
    pub fn submit(
        &mut self,
        judge: &mut impl Judge,
        records: &Records,
        is_urgent: bool,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let Some(Record { lists, score, .. }) = records.steps().last() else { return Ok(false) };
        let is_due = is_urgent || *score >= self.enough || self.work >= self.judging_due;
        let is_shown = is_due && *lists != self.judged && judge.best_lists() != Some(lists);
        if is_shown {
            let before = budget.spent();
            self.judged.clone_from(lists);
            judge_batch(judge, vec![ListProfile::of(self.space.decisions.members, lists.clone(), budget)?])?;
            self.judging_due = self.work + runs::JUDGING_PAUSE * (budget.spent() - before);
        }
        Ok(is_shown)
    }

    /// Polishes each of `lists` into `records`. That ends the present runs.
    pub fn polish(&mut self, lists: &[Vec<Strategy>], records: &mut Records, budget: &Budget) -> Result<(), Stop> {
        let space = self.space;
        for batch in lists.chunks(self.walks.len()) {
            let polished = self.walks.par_iter_mut().zip(batch).map(|(ListWalk { position, .. }, lists)| {
                position.jump_to(space.applied(lists), budget)?;
                // After a stop, the smaller lists so far are among the walk's records.
                let outcome = polish(space, position, budget);
                let plainer = position.lists().iter().map(AppliedList::strategy).collect();
                Ok((outcome.is_ok() && position.is_feasible(0.0)).then_some((plainer, position.score())))
            });
            let polished: Vec<Result<_, Stop>> = polished.collect();
            self.walks.iter().for_each(|walk| records.merge(&walk.position.records));
            for own in polished {
                own?.into_iter().for_each(|(lists, score)| records.prefer(lists, score));
            }
        }
        budget.check()
    }
}
