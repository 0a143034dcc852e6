//! The two local searches, as one participant of the portfolio. Fitting lists to the optimal policy finds a short rule
//! that is hidden in a large model. Policy improvement finds the best compromise where no short rule is optimal. The
//! one that has lately paid gets more of the work.

use std::cell::OnceCell;

use super::findings::PortfolioFindings;
use super::improve::{PolicyImprovement, WalkSpace};
use super::judge::Judge;
use super::judges::ObjectiveJudge;
use super::local::LocalSearch;
use super::problem::{
    ListProfile, Records, Relaxation, SearchProblem, SearchedMember, Sizes, Witness, total_size, upper_score,
    with_rounding_error,
};
use super::tuning::portfolio as schedule;
use super::turns::{Readiness, Search};
use crate::budget::{Budget, Stop};

/// The work of one search, in all and when it last improved on the best lists.
#[derive(Clone, Copy, Default)]
struct Account {
    work: u64,
    at_improvement: u64,
    /// Its work, weighted by how stale it was. The search with the least has the next turn.
    weighted: f64,
}

impl Account {
    fn charge(&mut self, work: u64, weight: f64, has_improved: bool) {
        self.work += work;
        if has_improved {
            self.at_improvement = self.work;
        }
        self.weighted += work as f64 * weight * schedule::staleness_weight(self.work - self.at_improvement);
    }
}

pub struct LocalSearches<'a> {
    problem: SearchProblem<'a>,
    /// Of the main objective, and then of each constraint.
    relaxations: &'a [Relaxation<'a>],
    sizes: Sizes,
    /// The upper bound on the score, and the score that answers the question.
    scores: (f64, f64),
    /// One that steers by each of those.
    fittings: Vec<LocalSearch<'a>>,
    /// The space is made in the first turn of policy improvement, which a short search never comes to.
    space: &'a OnceCell<WalkSpace<'a>>,
    improvement: Option<PolicyImprovement<'a>>,
    can_improve: bool,
    fitting_account: Account,
    improvement_account: Account,
    work_at_improvement: u64,
}

impl<'a> LocalSearches<'a> {
    pub fn new(
        problem: SearchProblem<'a>,
        relaxations: &'a [Relaxation<'a>],
        space: &'a OnceCell<WalkSpace<'a>>,
        sizes: Sizes,
        scores: (f64, f64),
    ) -> Self {
        let steering = problem.with_constraint_problems().zip(relaxations);
        LocalSearches {
            problem,
            relaxations,
            sizes,
            scores,
            fittings: steering.map(|(own, relaxation)| LocalSearch::new(own, relaxation, sizes)).collect(),
            space,
            improvement: None,
            can_improve: WalkSpace::exists_for(&problem),
            fitting_account: Account::default(),
            improvement_account: Account::default(),
            work_at_improvement: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.fitting_account.work + self.improvement_account.work
    }

    /// The work since either has last improved on the best lists.
    pub fn staleness(&self) -> u64 {
        self.work() - self.work_at_improvement
    }

    /// Fitting imitates the optimal policy, which has no use for modes.
    fn can_fit(&self) -> bool {
        !self.problem.members.iter().any(SearchedMember::has_modes)
    }

    /// Policy improvement, unless the problem is not of its kind or its copy of the game exceeds the memory limit.
    fn improvement(&mut self) -> Result<Option<&mut PolicyImprovement<'a>>, Stop> {
        if self.can_improve && self.improvement.is_none() {
            match WalkSpace::cached(self.space, self.relaxations, self.problem.members, self.problem.constraints) {
                Ok(space) => {
                    let (upper, enough) = self.scores;
                    self.improvement = Some(PolicyImprovement::new(space, self.sizes, upper, enough));
                }
                Err(Stop::Limit(_)) => self.can_improve = false,
                Err(stop) => return Err(stop),
            }
        }
        Ok(self.improvement.as_mut())
    }

    /// Once the question is answered, looks for smaller lists that do as well, and so for the steps below them.
    pub fn shrink(&mut self, judge: &ObjectiveJudge, findings: &mut PortfolioFindings) -> Result<(), Stop> {
        let (budget, PortfolioFindings { records, hints, watch, .. }) = (self.problem.budget, findings);
        let Some(improvement) = self.improvement()? else { return Ok(()) };
        improvement.settle_for(records.best_score());
        loop {
            let (size, runs, work) = (improvement.greatest_size(records), improvement.runs, improvement.work);
            while improvement.greatest_size(records) >= size {
                if improvement.runs > runs + schedule::SHRINKING_RUNS
                    || improvement.work > work + schedule::SHRINKING_WORK
                {
                    return Ok(());
                }
                improvement.round(records, hints, budget)?;
                watch(records, judge.incumbent.best.as_ref());
            }
        }
    }

    /// Polishes the records that are wanted, the best first. If the search `was_stopped`, the judge may not have seen
    /// that one yet.
    pub fn finish<'j>(
        &mut self,
        judge: &mut ObjectiveJudge<'j>,
        findings: &mut PortfolioFindings,
        was_stopped: bool,
        budget: &'j Budget,
    ) -> Result<(), Stop> {
        // A table that was written as a list can be very long, and floats shorten it far sooner than tidying does.
        if judge.best_lists().is_some_and(|best| total_size(best) > self.sizes.total) {
            self.improvement()?;
        }
        let (Some(improvement), records) = (&mut self.improvement, &mut findings.records) else { return Ok(()) };
        let lists = records.steps().iter().rev().map(|step| step.lists.clone());
        if findings.wants_every_size {
            return improvement.polish(&Vec::from_iter(lists), records, budget);
        }
        // Unpolished lists are better than none.
        improvement.polish(&Vec::from_iter(lists.take(1)), records, &budget.share(0.5)).ok();
        judge.problem.budget = budget;
        if was_stopped {
            improvement.submit(judge, records, true, budget)?;
        }
        // Plainer lists are no better, so the judge has passed them over.
        let (Some(top), Some(best)) = (records.steps().last(), judge.best_lists()) else { return Ok(()) };
        if top.lists == best || top.size > total_size(best) {
            return Ok(());
        }
        let profile = ListProfile::of(self.problem.members, top.lists.clone(), budget)?;
        judge.evaluate_simpler(profile)?.into_iter().try_for_each(|finding| judge.replace_best(finding))
    }
}

/// Whether the judge, which has seen the best of `records`, has nothing that is as good.
fn is_passed_over(records: &Records, judge: &ObjectiveJudge) -> bool {
    let has_as_good = |best: &Witness| {
        upper_score(judge.problem.side, best.value.bounds) >= with_rounding_error(records.best_score())
    };
    let is_taken = judge.best_lists() == records.steps().last().map(|top| &top.lists[..]);
    !is_taken && !judge.is_satisfied() && !judge.incumbent.best.as_ref().is_some_and(has_as_good)
}

impl Search for LocalSearches<'_> {
    fn turn(&mut self, judge: &mut ObjectiveJudge, findings: &mut PortfolioFindings) -> Result<u64, Stop> {
        let (SearchProblem { budget, side, .. }, records) = (self.problem, &mut findings.records);
        let (spent, best, proved) = (budget.spent(), records.best_score(), judge.incumbent.best_score());
        let head_start = if findings.wants_every_size { 0.0 } else { schedule::FITTING_HEAD_START };
        let is_due = self.improvement_account.weighted + head_start <= self.fitting_account.weighted || !self.can_fit();
        let (account, weight, work) = if is_due && let Some(improvement) = self.improvement()? {
            let before = improvement.work;
            improvement.round(records, findings.hints, budget)?;
            let is_judged = judge.impatiently(|judge| improvement.submit(judge, records, false, budget))?;
            // Floats cannot tell on which side of a bound a near tie is, and a wrong record would hide the right ones.
            if is_judged && !judge.problem.constraints.is_empty() && is_passed_over(records, judge) {
                records.reject_best();
            }
            let work = improvement.work - before + schedule::TURN_WORK + budget.spent() - spent;
            (&mut self.improvement_account, 1.0, work)
        } else if !self.can_fit() {
            return Ok(0);
        } else {
            // Until some lists are feasible, the constraints take turns with the main objective.
            let count = if judge.best_lists().is_none() { self.fittings.len() } else { 1 };
            let fitting = self.fittings[..count].iter_mut().min_by_key(|own| own.work).expect("the main objective");
            let before = fitting.work;
            judge.impatiently(|judge| fitting.round(judge))?;
            fitting.work += schedule::TURN_WORK + budget.spent() - spent;
            judge.incumbent.best.iter().for_each(|best| records.offer_witness(best, side));
            let weight = schedule::FITTING_WEIGHTS[usize::from(findings.wants_every_size)];
            (&mut self.fitting_account, weight, fitting.work - before)
        };
        let has_improved = records.best_score() > best || judge.incumbent.best_score() > best.max(proved);
        account.charge(work, weight, has_improved);
        if has_improved {
            self.work_at_improvement = self.work();
        }
        Ok(work - (budget.spent() - spent))
    }

    fn readiness(&self, _: &ObjectiveJudge) -> Readiness {
        if self.can_improve || self.can_fit() { Readiness::Ready } else { Readiness::Idle }
    }
}
