//! The searches that can prove, as one participant of the portfolio: which of them is next, and what to expect of them.

use super::enumerate::Enumerator;
use super::findings::PortfolioFindings;
use super::judge::Judge;
use super::judges::ObjectiveJudge;
use super::problem::SearchSpace;
use super::refine::ObservationRefinement;
use super::tuning::{Pruner, portfolio as schedule};
use super::turns::{LazyFamilies, Participant, ProjectedSearch, Readiness, Search};
use crate::budget::Stop;

/// It is made anew for each threshold, so it is handed to [`Provers`] at each turn.
pub type Projection<'a> = Option<Participant<ProjectedSearch<'a>>>;

pub struct Provers<'a> {
    pub space: SearchSpace<'a>,
    pub enumeration: Participant<Enumerator<'a>>,
    pub observations: Option<Participant<ObservationRefinement<'a>>>,
    pub families: Option<Participant<LazyFamilies<'a>>>,
    /// Whether one of them has shown the judge all lists that it wants.
    pub is_finished: bool,
}

impl<'a> Provers<'a> {
    /// The enumeration alone.
    pub fn new(space: SearchSpace<'a>, enumerator: Enumerator<'a>) -> Self {
        Provers {
            space,
            enumeration: Participant::new(enumerator),
            observations: None,
            families: None,
            is_finished: false,
        }
    }

    /// The total size that the enumeration has come to.
    pub fn level(&self) -> usize {
        self.enumeration.search.level
    }

    fn greatest_size(&self) -> usize {
        self.space.sizes.range(self.space.members).map_or(0, |sizes| *sizes.end())
    }

    /// Those that go through the sizes in turn, and are ready.
    fn by_size<'s>(
        &'s self,
        projection: &'s Projection,
        judge: &ObjectiveJudge,
    ) -> Vec<&'s Participant<dyn Search + 's>> {
        let mut all: Vec<&Participant<dyn Search>> = vec![&self.enumeration];
        all.extend(projection.iter().map(|own| own as &Participant<dyn Search>));
        all.extend(self.families.iter().map(|own| own as &Participant<dyn Search>));
        all.retain(|own| own.readiness(judge) == Readiness::Ready);
        all
    }

    /// Whether none of those can be expected to end, if each has taken at least so much `work`.
    pub fn is_hopeless(&self, projection: &Projection, judge: &ObjectiveJudge, work: u64) -> bool {
        let is_hopeless = |own: &Participant<dyn Search>| {
            let sizes_left = self.greatest_size().saturating_sub(own.search.level().unwrap_or(0));
            schedule::is_hopeless(own.work.max(self.enumeration.work).max(work), sizes_left)
        };
        !self.space.sizes.is_unbounded() && self.by_size(projection, judge).into_iter().all(is_hopeless)
    }

    /// Their joint work so far.
    pub fn work_by_size(&self, projection: &Projection, judge: &ObjectiveJudge) -> u64 {
        self.by_size(projection, judge).iter().map(|own| own.work).sum()
    }

    /// Whether the refinement over observations is still young, or that over families has come to the last size.
    pub fn may_end_soon(&self, judge: &ObjectiveJudge) -> bool {
        let is_young = |own: &Participant<_>| own.readiness(judge) == Readiness::Ready && own.work < schedule::PATIENCE;
        let is_at_the_end =
            |own: &Participant<LazyFamilies>| own.limit.is_none() && own.search.level() >= Some(self.greatest_size());
        self.observations.as_ref().is_some_and(is_young) || self.families.as_ref().is_some_and(is_at_the_end)
    }

    /// The limit that has left none of them ready.
    pub fn limit(&self) -> Stop {
        let of_observations = self.observations.as_ref().and_then(|own| own.limit.as_ref());
        let limit = of_observations.filter(|_| self.space.sizes.is_unbounded()).or(self.enumeration.limit.as_ref());
        limit.expect("only a limit ends the enumeration early").clone()
    }

    /// Gives the next of them a turn, and returns its work. `None` if none is ready. If the searches by size are
    /// `given_up`, they get no turn.
    pub fn turn(
        &mut self,
        projection: &mut Projection,
        given_up: bool,
        judge: &mut ObjectiveJudge,
        findings: &mut PortfolioFindings,
    ) -> Result<Option<u64>, Stop> {
        let SearchSpace { members, sizes, tuning, .. } = self.space;
        let projection = projection.as_mut().filter(|own| own.readiness(judge) == Readiness::Ready);
        let level = projection.iter().filter_map(|own| own.search.level()).fold(self.level(), usize::max);
        let unless_forced = |pruner, share| if tuning.forces(pruner) { schedule::FORCED_SHARE } else { share };
        let mut all: Vec<(&mut Participant<dyn Search>, f64)> = vec![(&mut self.enumeration, 1.0)];
        all.extend(projection.map(|own| (own as _, unless_forced(Pruner::Projection, schedule::PROJECTION_SHARE))));
        // While all lists are wanted there is nothing to refute.
        let may_refute = !judge.wants(&[f64::NEG_INFINITY]) || !judge.problem.constraints.is_empty();
        if let Some(own) = self.families.as_mut().filter(|_| may_refute) {
            let share = schedule::families_share(own.search.level().map_or(0, |own| own as i32 - level as i32));
            all.push((own, unless_forced(Pruner::Conflicts, share)));
        }
        all.retain(|_| !given_up);
        if let Some(own) = &mut self.observations {
            let mut share = schedule::observations_share(own.work, sizes.is_unbounded());
            // One list for all often costs more than its size does, and this search is the first to prove that.
            if members[0].is_symmetric {
                share = share.max(all.iter().map(|(_, share)| share).sum());
            }
            all.push((own, unless_forced(Pruner::Observations, share)));
        }
        let ready = all.iter().enumerate().filter(|(_, own)| own.0.readiness(judge) == Readiness::Ready);
        let Some((next, _)) = ready.rev().min_by(|a, b| a.1.0.pass.total_cmp(&b.1.0.pass)) else { return Ok(None) };
        // A search saves up no turns while it is idle.
        let now = all[next].0.pass;
        all.iter_mut().for_each(|(own, _)| own.pass = own.pass.max(now));
        let (own, share) = &mut all[next];
        let work = own.turn(*share, judge, findings)?;
        self.is_finished |= own.readiness(judge) == Readiness::Finished;
        Ok(Some(work))
    }
}
