//! The portfolio for one objective: local search takes turns with the searches that can prove, which are the
//! enumeration, the enumeration on a projection, and the refinements over observations and over families.
//!
//! They share one judge, so what one finds raises the threshold for the others. Turns go by counted work rather than by
//! the clock, so every run goes the same way.

use std::cell::OnceCell;

use super::enumerate::Enumerator;
use super::findings::PortfolioFindings;
use super::judge::{Judge, judge_batch};
use super::judges::{ObjectiveJudge, ProjectedJudge};
use super::local_searches::LocalSearches;
use super::problem::{
    Accuracy, Aim, Incumbent, JointRefutation, ListProfile, Relaxation, SearchProblem, SearchSpace, SearchedMember,
    Sizes, may_meet, total_size, upper_score, with_rounding_error,
};
use super::provers::{Projection, Provers};
use super::prune::{ProjectedProblem, Projector, RegretBound, RegretLimit};
use super::refine::{FamilyRefinement, ObservationRefinement};
use super::tables::MemberTables;
use super::tuning::{Pruner, batches, bounding, boxes, portfolio as schedule, trade_off};
use super::turns::{LazyFamilies, Participant, ProjectedSearch, Readiness, Search};
use crate::budget::{Budget, Progress, Stop};
use crate::objective::{Order, Role};
use crate::solve::{self, Effort, Solution, Threshold};

struct Portfolio<'a, 'r, 'w> {
    judge: &'r mut ObjectiveJudge<'a>,
    space: SearchSpace<'a>,
    /// The values with the searched members unrestricted.
    unrestricted: Solution<'r>,
    /// The count of improvements when the threshold was last compared with those values.
    compared: Option<usize>,
    /// Whether that comparison has put the threshold out of reach, or another one the constraints.
    is_out_of_reach: bool,
    /// The problem's, until it has been tried.
    joint_refutation: Option<&'a JointRefutation<'a>>,
    findings: &'r mut PortfolioFindings<'w>,
    /// The budget for finishing the best lists once that of the problem has ended.
    finishing: &'a Budget,
    /// The work that the enumeration does before a refinement starts.
    refining_delay: u64,
    /// The work that local search may still spend before the others have another turn.
    local_credit: i64,
}

type Local<'a> = Participant<LocalSearches<'a>>;

/// Searches until the judge's threshold is met or proved out of reach. The budget for `finishing` ends later than the
/// judge's.
pub fn run<'a>(
    judge: &mut ObjectiveJudge<'a>,
    sizes: Sizes,
    findings: &mut PortfolioFindings,
    finishing: &'a Budget,
) -> Result<(), Stop> {
    let (problem, empty) = (judge.problem, ListProfile::default());
    let SearchProblem { objective, root, side, members, tuning, budget, .. } = problem;
    budget.check()?;
    let game = problem.restricted(&empty)?;
    let arena = game.arena(side)?;
    let before = budget.spent();
    problem.charge_for(&arena);
    let mut effort = problem.effort_for_bound(&arena);
    if findings.wants_every_size {
        effort.sweeps = effort.sweeps.min(bounding::ladder_sweeps(arena.states().len()));
    }
    let unrestricted = Solution::new(&arena, &objective.goal, effort)?;
    if tuning.allows(Pruner::UnrestrictedBound) {
        findings.upper = findings.upper.min(upper_score(side, unrestricted.at(root).bounds));
    }
    let space = problem.space(sizes);
    let mut enumerator = Enumerator::new(space, batches::prefixes(arena.states().len()));
    // With recall a list costs about as much as the bound on a prefix, so no bound waits.
    if members.iter().all(|member| !member.kind.recall) && !tuning.forces(Pruner::GameBound) {
        enumerator.bounding_work = (budget.spent() - before) / 2;
    }
    let refining_delay = schedule::REFINING_DELAY.0 + schedule::REFINING_DELAY.1 * (budget.spent() - before);
    let is_out_of_reach = tuning.allows(Pruner::UnrestrictedBound) && !judge.may_be_feasible(&empty, None)?;
    let mut portfolio = Portfolio {
        judge,
        space,
        unrestricted,
        compared: None,
        is_out_of_reach,
        joint_refutation: problem.joint_refutation,
        findings,
        finishing,
        refining_delay,
        local_credit: 0,
    };
    portfolio.run(enumerator)
}

impl Portfolio<'_, '_, '_> {
    fn run(&mut self, enumerator: Enumerator) -> Result<(), Stop> {
        let problem @ SearchProblem { members, budget, .. } = self.judge.problem;
        // They outlive the provers, which borrow them.
        let (mut tables, unrolled);
        let mut provers = Provers::new(self.space, enumerator);
        let least = provers.level();
        while self.is_small_game() && provers.level() == least && !self.is_done(&provers)? {
            if provers.turn(&mut None, false, self.judge, self.findings)?.is_none() {
                break;
            }
        }
        // So that a stop finds a witness, however large the game.
        if self.judge.best_lists().is_none() && !self.findings.wants_every_size && !self.is_done(&provers)? {
            let simplest = members.iter().map(SearchedMember::simplest_list).collect::<Vec<_>>();
            if members.iter().zip(&simplest).all(|(member, list)| !member.spec().is_total || member.admits(list)) {
                self.judge
                    .impatiently(|judge| judge_batch(judge, vec![ListProfile::of(members, simplest, budget)?]))?;
            }
        }
        if self.is_done(&provers)? && !self.has_smaller_sizes() {
            return Ok(());
        }
        // Local search and the regret bound need a value for each state, so a step bound must be unrolled for them.
        unrolled = problem.with_constraint_problems().map(|own| own.unrolled()).collect::<Result<Vec<_>, _>>()?;
        let each = Vec::from_iter(
            problem.with_constraint_problems().zip(&unrolled).map(|(own, unrolled)| own.on(unrolled.as_ref())),
        );
        let SearchProblem { objective, root, .. } = each[0];
        tables = if self.refines_observations() { MemberTables::of(members, budget)? } else { Vec::new() };
        let classes: usize = members.iter().map(|member| member.choosing.count_ones(..)).sum();
        if self.judge.covers_smaller_supports() && classes <= boxes::MAX_CLASSES_WITH_COINS {
            tables.iter_mut().for_each(MemberTables::keep_largest_supports);
        }
        let observations = ObservationRefinement::new(self.space, &tables, objective, root);
        provers.observations = self.refines_observations().then(|| self.delayed(observations, Pruner::Observations));
        if each.iter().any(|own| !own.objective.goal.phases.is_empty()) || !problem.is_plain() {
            while !self.is_done(&provers)? {
                provers.turn(&mut None, false, self.judge, self.findings)?.ok_or_else(|| provers.limit())?;
            }
            return Ok(());
        }
        // The main objective may have been solved on the very arena that is needed.
        let is_solved = unrolled[0].is_none() && !members.iter().any(SearchedMember::has_coins);
        let (unsolved, mut relaxations) = (&each[usize::from(is_solved)..], Vec::new());
        let role = |_, player| {
            if members.iter().any(|member| member.player() == player) { Role::Free } else { Role::Opponent }
        };
        let arenas =
            unsolved.iter().map(|own| own.objective.arena(&[own.root], own.side, Order::CoalitionFirst, budget, role));
        let arenas = arenas.collect::<Result<Vec<_>, _>>()?;
        if is_solved {
            let (arena, values) = (self.unrestricted.arena(), self.unrestricted.bounds.clone());
            relaxations.push(Relaxation::new(objective, arena, values, budget)?);
        }
        for (own, arena) in unsolved.iter().zip(&arenas) {
            let values = solve::bounds(arena, &own.objective.goal, Effort::new(budget))?;
            relaxations.push(Relaxation::new(own.objective, arena, values, budget)?);
        }
        self.search_and_finish(&relaxations, provers)
    }

    /// Under a size bound, searched coins leave its bounds too loose to be of use.
    fn refines_observations(&self) -> bool {
        let SearchSpace { members, sizes, tuning, .. } = self.space;
        let has_tables = |member: &SearchedMember| !member.kind.recall && !member.kind.randomised;
        sizes.is_unbounded() || tuning.allows(Pruner::Observations) && members.iter().all(has_tables)
    }

    /// A refinement that starts after the enumeration has had its chance, unless its `pruner` is forced.
    fn delayed<S: Search>(&self, search: S, pruner: Pruner) -> Participant<S> {
        let pass = if self.space.tuning.forces(pruner) { 0.0 } else { self.refining_delay as f64 };
        Participant { pass, ..Participant::new(search) }
    }

    /// Reports the progress, and says whether the threshold is met or proved out of reach.
    fn is_done(&mut self, provers: &Provers) -> Result<bool, Stop> {
        let SearchProblem { root, side, tuning, budget, .. } = self.judge.problem;
        let incumbent @ Incumbent { best, threshold, satisfied, improvements, .. } = &self.judge.incumbent;
        // Adding 0 turns -0 into 0.
        let value = |score: f64| score * side.sign() + 0.0;
        best.iter().for_each(|best| self.findings.records.offer_witness(best, side));
        let (best_score, size) = match self.findings.records.steps().last() {
            Some(top) if self.findings.wants_every_size => (Some(top.score), top.size),
            _ => (best.is_some().then(|| incumbent.best_score()), provers.level()),
        };
        budget.report(Progress::Searching { best: best_score.map(value), bound: value(self.findings.upper), size });
        if *satisfied || self.is_out_of_reach || !incumbent.wants(self.findings.upper) {
            self.findings.holds_at_any_size = true;
            return Ok(true);
        } else if self.findings.wants_every_size
            && matches!(incumbent.aim, Aim::Best(_))
            && (best.is_some() || self.judge.problem.constraints.is_empty())
            && incumbent.best_score() >= self.enough()
        {
            self.findings.is_close_enough = true;
            return Ok(true);
        }
        if self.findings.is_ended_by(best.as_ref()) {
            return Ok(true);
        }
        // `upper` is a float. Where it ties with the threshold, exact values may still tell.
        if tuning.allows(Pruner::UnrestrictedBound)
            && self.compared.replace(*improvements) != Some(*improvements)
            && let Some(threshold) = threshold
            && tuning.count(Pruner::UnrestrictedBound, !may_meet(&mut self.unrestricted, root, threshold)?)
        {
            (self.is_out_of_reach, self.findings.holds_at_any_size) = (true, true);
            return Ok(true);
        }
        let lacks_answer = best.is_none() || matches!(incumbent.aim, Aim::Meet(_));
        if lacks_answer
            && !provers.is_finished
            && provers.enumeration.work >= trade_off::JOINT_REFUTATION_DELAY
            && let Some(refutes) = self.joint_refutation.take()
            && tuning.prunes(Pruner::UnrestrictedBound, || refutes(&trade_off::for_unrestricted(budget)))
        {
            (self.is_out_of_reach, self.findings.holds_at_any_size) = (true, true);
            return Ok(true);
        }
        if provers.is_finished {
            self.judge.decide_ties()?;
        }
        Ok(provers.is_finished)
    }

    /// The score from which lists answer the question.
    fn enough(&self) -> f64 {
        match (self.judge.incumbent.aim, self.findings.upper) {
            (Aim::Meet(Threshold { strict: true, .. }), _) => self.judge.incumbent.threshold_score().next_up(),
            (Aim::Meet(_), _) => with_rounding_error(self.judge.incumbent.threshold_score()),
            (&Aim::Best(Accuracy { precision, .. }), upper) if upper.is_finite() => {
                upper - precision * upper.abs() / (1.0 + precision)
            }
            (_, upper) => upper,
        }
    }

    /// Whether smaller lists than the best ones are wanted and fit.
    fn has_smaller_sizes(&self) -> bool {
        let least = self.space.sizes.range(self.space.members).map_or(usize::MAX, |sizes| *sizes.start());
        self.findings.wants_every_size && self.judge.best_lists().is_some_and(|best| total_size(best) > least)
    }

    fn is_small_game(&self) -> bool {
        self.unrestricted.arena().states().len() < schedule::SMALL_GAME
    }

    /// Estimates the number of lists as if every rule had size 1.
    fn has_few_lists(&self) -> bool {
        let SearchSpace { members, sizes, .. } = self.space;
        let rules: usize = members.iter().map(|member| (member.atom_count() + 1) * member.distributions.len()).sum();
        let lists = |sizes: std::ops::RangeInclusive<usize>| (rules as f64).powf((sizes.end() - sizes.start()) as f64);
        sizes.range(members).is_none_or(|sizes| lists(sizes) < schedule::FEW_LISTS)
    }

    /// Gives the judge its regret bounds. Where the opponents have a choice, they reply so as to hurt the best lists.
    fn bound_regrets(&mut self, relaxation: &Relaxation) -> Result<(), Stop> {
        let problem @ SearchProblem { members, side, budget, .. } = self.judge.problem;
        let has_replies = !members[0].kind.recall && relaxation.arena.has_choice(side.other());
        let hint = match self.judge.best_lists().filter(|_| has_replies) {
            Some(lists) => {
                let best = ListProfile::of(members, lists.to_vec(), budget)?;
                &relaxation.values_under(&problem, &best, relaxation.arena.states())?
            }
            None => &relaxation.values,
        };
        self.judge.regret_bounds = RegretBound::of_members(relaxation, members, hint)?;
        self.findings.upper =
            self.judge.regret_bounds.iter().map(|bound| bound.upper).fold(self.findings.upper, f64::min);
        Ok(())
    }

    /// `relaxations` has that of the main objective, and then one for each constraint.
    fn search_and_finish(&mut self, relaxations: &[Relaxation], provers: Provers) -> Result<(), Stop> {
        let (problem, space) = (self.judge.problem, self.space);
        let (game, scores) = (OnceCell::new(), (self.findings.upper, self.enough()));
        let least = *space.sizes.range(space.members).expect("some lists fit").start();
        let total = if space.sizes.is_unbounded() { least + schedule::UNBOUNDED_ROOM } else { space.sizes.total };
        let local = LocalSearches::new(problem, relaxations, &game, Sizes { total, ..space.sizes }, scores);
        let has_families = space.tuning.allows(Pruner::Conflicts)
            && !space.sizes.is_unbounded()
            && FamilyRefinement::exists_for(&problem);
        let families = LazyFamilies { space, relaxations, game: &game, refinement: None };
        let families = has_families.then(|| self.delayed(families, Pruner::Conflicts));
        let Provers { enumeration, observations, is_finished, .. } = provers;
        let (mut local, mut provers) =
            (Participant::new(local), Provers { space, enumeration, observations, families, is_finished });
        let outcome = self.take_turns(&relaxations[0], &mut local, &mut provers);
        // The question is answered or not whatever becomes of these two.
        if outcome.is_ok() && self.has_smaller_sizes() {
            local.search.shrink(self.judge, self.findings).ok();
        }
        local.search.finish(self.judge, self.findings, outcome.is_err(), self.finishing).ok();
        outcome
    }

    fn take_turns(&mut self, relaxation: &Relaxation, local: &mut Local, provers: &mut Provers) -> Result<(), Stop> {
        let SearchSpace { members, sizes, tuning, budget } = self.space;
        budget.check()?;
        if self.is_small_game() || self.has_few_lists() {
            self.local_credit = -schedule::HEAD_START;
        } else {
            let opening = schedule::PATIENCE + schedule::OPENING_PER_STATE * relaxation.arena.states().len() as u64;
            while local.work < opening && local.readiness(self.judge) == Readiness::Ready && !self.is_done(provers)? {
                local.turn(1.0, self.judge, self.findings)?;
            }
        }
        // On a large game, even the first steps of a hopeless enumeration take time that a ladder cannot spare.
        if self.findings.wants_every_size
            && !self.is_small_game()
            && provers.is_hopeless(&None, self.judge, schedule::WORK_WITHOUT_HOPE)
        {
            self.local_credit = (self.refining_delay as f64 * schedule::SHARE_WITHOUT_HOPE) as i64;
            provers.enumeration.work += schedule::WORK_WITHOUT_HOPE;
            while !self.take_turns_at_threshold(local, provers, None)? {}
        }
        if self.is_done(provers)? {
            return Ok(());
        }
        if tuning.allows(Pruner::RegretBound) {
            self.bound_regrets(relaxation)?;
        }
        let regrets = self.judge.regret_bounds.first().filter(|_| members.len() == 1).map(|bound| bound.table.clone());
        let projector = regrets.as_ref().and_then(|regrets| Projector::new(&members[0], regrets));
        let ignoring = projector.as_ref().map(|own| own.regrets_of_ignoring(budget)).transpose()?.unwrap_or_default();
        let projects = tuning.forces(Pruner::Projection) || tuning.allows(Pruner::Projection) && !self.has_few_lists();
        // What a list must observe depends on the threshold, so it is worked out again whenever that rises.
        loop {
            let max_regret = self.judge.regret_limit(0).map_or(f64::INFINITY, |limit| limit.max_regret);
            // Each observable that must be tested takes a symbol, and so does the last rule.
            let required = ignoring.iter().filter(|&&regret| regret > max_regret).count();
            if tuning.prunes(Pruner::RequiredObservables, || required >= sizes.each.min(sizes.total)) {
                return Ok(());
            }
            let projected = match &projector {
                Some(projector) if projects && max_regret.is_finite() => projector.project(max_regret, budget)?,
                _ => None,
            };
            let search = projected.as_ref().map(|ProjectedProblem { member, bound }| {
                let space = SearchSpace { members: std::slice::from_ref(member), ..self.space };
                let judge = ProjectedJudge { limit: RegretLimit { bound, max_regret }, within_limit: Vec::new() };
                let enumerator = Enumerator::new(space, batches::PROJECTION_PREFIXES);
                Participant {
                    pass: provers.enumeration.pass,
                    ..Participant::new(ProjectedSearch { enumerator, judge })
                }
            });
            if self.take_turns_at_threshold(local, provers, search)? {
                return Ok(());
            }
        }
    }

    /// Takes turns until the threshold rises or the search is done, and returns whether it is done.
    fn take_turns_at_threshold(
        &mut self,
        local: &mut Local,
        provers: &mut Provers,
        mut projection: Projection,
    ) -> Result<bool, Stop> {
        let (threshold, has_few_lists) = (self.judge.incumbent.threshold_score(), self.has_few_lists());
        while self.judge.incumbent.threshold_score() == threshold {
            if self.is_done(provers)? {
                return Ok(true);
            }
            let is_hopeless = provers.is_hopeless(&projection, self.judge, 0);
            let has_local = local.readiness(self.judge) == Readiness::Ready;
            let given_up = is_hopeless
                && has_local
                && self.findings.wants_every_size
                && provers.work_by_size(&projection, self.judge) >= schedule::WORK_WITHOUT_HOPE;
            let is_due = self.local_credit <= 0 || !has_local;
            let proved =
                if is_due { provers.turn(&mut projection, given_up, self.judge, self.findings)? } else { None };
            let staleness = local.search.staleness();
            if let Some(work) = proved {
                let fading = schedule::GREATEST_SHARE / (1.0 + staleness as f64 / schedule::PATIENCE as f64);
                let share = match has_few_lists {
                    _ if is_hopeless => schedule::SHARE_WITHOUT_HOPE,
                    true => schedule::LEAST_SHARE,
                    false => schedule::LEAST_SHARE.max(fading),
                };
                let share =
                    if provers.may_end_soon(self.judge) { share.min(schedule::SHARE_NEAR_THE_END) } else { share };
                self.local_credit =
                    self.local_credit.max(if is_hopeless { 0 } else { i64::MIN }) + (work as f64 * share) as i64;
            } else if is_due && !given_up && (!has_local || staleness > schedule::PATIENCE_AFTER_LIMIT) {
                return Err(provers.limit());
            } else {
                let work = local.turn(1.0, self.judge, self.findings)? as i64;
                self.local_credit -= if is_due { 0 } else { work };
            }
        }
        Ok(false)
    }
}
