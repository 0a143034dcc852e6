//! The one interface through which the portfolio runs its searches, and the accounts by which they take turns.
//!
//! Turns go by stride scheduling (Waldspurger, Weihl 1995): the search whose work is least, for its share, is next.

use std::cell::OnceCell;

use super::enumerate::Enumerator;
use super::findings::PortfolioFindings;
use super::improve::WalkSpace;
use super::judge::judge_batch;
use super::judges::{ObjectiveJudge, ProjectedJudge};
use super::problem::{ListProfile, Relaxation, SearchSpace, upper_score};
use super::refine::{FamilyRefinement, ObservationRefinement};
use super::tuning::{Pruner, portfolio as schedule};
use crate::budget::Stop;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// It has nothing to do, unless the best lists improve.
    Idle,
    /// It has shown the judge all lists within the sizes that the judge wants.
    Finished,
}

/// A search for one objective.
pub trait Search {
    /// Does one batch of work, and returns how much, apart from what the budget has counted. After a
    /// [limit](Stop::Limit) it gets no more turns.
    fn turn(&mut self, judge: &mut ObjectiveJudge, findings: &mut PortfolioFindings) -> Result<u64, Stop>;

    fn readiness(&self, judge: &ObjectiveJudge) -> Readiness;

    /// The total size that it has come to, if it goes through the sizes in turn.
    fn level(&self) -> Option<usize> {
        None
    }
}

/// A search with its account.
pub struct Participant<S: ?Sized> {
    /// Its work so far, with the judge's part.
    pub work: u64,
    /// The same, each turn divided by the share that it then had.
    pub pass: f64,
    /// The limit that has ended it, if one has.
    pub limit: Option<Stop>,
    pub search: S,
}

impl<S: Search> Participant<S> {
    pub fn new(search: S) -> Self {
        Participant { work: 0, pass: 0.0, limit: None, search }
    }
}

impl<S: Search + ?Sized> Participant<S> {
    pub fn readiness(&self, judge: &ObjectiveJudge) -> Readiness {
        if self.limit.is_some() { Readiness::Idle } else { self.search.readiness(judge) }
    }

    /// Gives it a turn, and returns the work.
    pub fn turn(
        &mut self,
        share: f64,
        judge: &mut ObjectiveJudge,
        findings: &mut PortfolioFindings,
    ) -> Result<u64, Stop> {
        let (budget, before) = (judge.problem.budget, judge.problem.budget.spent());
        let own = match self.search.turn(judge, findings) {
            Err(limit @ Stop::Limit(_)) => {
                self.limit = Some(limit);
                0
            }
            other => other?,
        };
        let work = schedule::TURN_WORK + own + budget.spent() - before;
        (self.work, self.pass) = (self.work + work, self.pass + work as f64 / share);
        Ok(work)
    }
}

fn finished_if(is_finished: bool) -> Readiness {
    if is_finished { Readiness::Finished } else { Readiness::Ready }
}

impl Search for Enumerator<'_> {
    fn turn(&mut self, judge: &mut ObjectiveJudge, _: &mut PortfolioFindings) -> Result<u64, Stop> {
        let (level, before) = (self.level, self.work);
        self.step(judge)?;
        if self.level > level {
            judge.search_probabilities()?;
        }
        Ok(self.work - before)
    }

    fn readiness(&self, _: &ObjectiveJudge) -> Readiness {
        finished_if(self.is_finished())
    }

    fn level(&self) -> Option<usize> {
        Some(self.level)
    }
}

/// The enumeration on a projection, for one threshold. It falls idle once it can prove nothing.
pub struct ProjectedSearch<'a> {
    pub enumerator: Enumerator<'a>,
    pub judge: ProjectedJudge<'a>,
}

impl Search for ProjectedSearch<'_> {
    fn turn(&mut self, judge: &mut ObjectiveJudge, _: &mut PortfolioFindings) -> Result<u64, Stop> {
        let (problem, before) = (judge.problem, self.enumerator.work);
        self.enumerator.step(&mut self.judge)?;
        problem.tuning.count(Pruner::Projection, self.readiness(judge) == Readiness::Finished);
        for list in self.judge.within_limit.iter().take(schedule::PROJECTED_LISTS) {
            judge_batch(judge, vec![ListProfile::of(problem.members, vec![list.clone()], problem.budget)?])?;
        }
        Ok(schedule::PROJECTION_TURN_WORK + self.enumerator.work - before)
    }

    fn readiness(&self, _: &ObjectiveJudge) -> Readiness {
        if self.judge.within_limit.is_empty() { finished_if(self.enumerator.is_finished()) } else { Readiness::Idle }
    }

    fn level(&self) -> Option<usize> {
        Some(self.enumerator.level)
    }
}

impl Search for ObservationRefinement<'_> {
    fn turn(&mut self, judge: &mut ObjectiveJudge, findings: &mut PortfolioFindings) -> Result<u64, Stop> {
        self.step(judge)?;
        if judge.problem.members.iter().any(|member| member.kind.randomised) {
            judge.search_probabilities()?;
        } else if let Some(threshold) = &judge.incumbent.threshold {
            let refuted = upper_score(judge.problem.side, threshold.value.bounds);
            findings.upper = findings.upper.min(self.ceiling().max(refuted.next_up()));
        }
        findings.holds_at_any_size = self.is_finished();
        Ok(0)
    }

    fn readiness(&self, judge: &ObjectiveJudge) -> Readiness {
        if self.is_waiting(judge) { Readiness::Idle } else { finished_if(self.is_finished()) }
    }
}

/// The refinement over families, which is set up in its first turn. A short search never comes to that.
pub struct LazyFamilies<'a> {
    pub space: SearchSpace<'a>,
    pub relaxations: &'a [Relaxation<'a>],
    pub game: &'a OnceCell<WalkSpace<'a>>,
    pub refinement: Option<FamilyRefinement<'a>>,
}

impl Search for LazyFamilies<'_> {
    fn turn(&mut self, judge: &mut ObjectiveJudge, _: &mut PortfolioFindings) -> Result<u64, Stop> {
        let Some(refinement) = &mut self.refinement else {
            let game = WalkSpace::cached(self.game, self.relaxations, self.space.members, judge.problem.constraints)?;
            return Ok(self.refinement.insert(FamilyRefinement::new(self.space, game)?).work);
        };
        let (before, least) = (refinement.work, judge.incumbent.threshold_score());
        refinement.step(judge, least)?;
        Ok(refinement.work - before)
    }

    fn readiness(&self, _: &ObjectiveJudge) -> Readiness {
        finished_if(self.refinement.as_ref().is_some_and(FamilyRefinement::is_finished))
    }

    fn level(&self) -> Option<usize> {
        Some(self.refinement.as_ref().map_or(0, |own| own.level))
    }
}
