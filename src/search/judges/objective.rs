//! The judge for one objective at one root. It wants the lists that meet its incumbent's threshold, and the
//! problem's constraints.
//!
//! It rules lists out only by upper bounds on their scores. Where those cannot tell and Z3 cannot either, it records
//! the bound as unsettled, so that the answer becomes `unknown` rather than `false`.

use std::sync::OnceLock;

use smallvec::smallvec;

use crate::budget::Stop;
use crate::game::StateId;
use crate::search::circuit::Template;
use crate::search::judge::{FamilyBound, Judge, PrefixBound};
use crate::search::parametric::{BoundedProfile, OptimalPlay};
use crate::search::problem::{
    Accuracy, Aim, AssessedLists, Incumbent, ListProfile, ParameterBox, ParametricMdp, ParametricProfile,
    RestrictedGame, SearchProblem, SearchedMember, UpperScores, lower_score, may_meet, upper_score,
};
use crate::search::prune::{DecisionTrace, RegretBound, RegretLimit, TraceCache};
use crate::search::tables::{FamilyGame, Losses};
use crate::search::tuning::portfolio::SHARE_FOR_ONE_LIST;
use crate::search::tuning::{Pruner, bounding, boxes};
use crate::solve::{Arena, Effort, Goal, Solution, Threshold};
use crate::strategy::{ClassSet, Strategy};

pub struct ObjectiveJudge<'a> {
    pub problem: SearchProblem<'a>,
    pub incumbent: Incumbent<'a>,
    /// A bound for each member, or for none.
    pub regret_bounds: Vec<RegretBound>,
    traces: TraceCache,
    /// The profiles that wait for [`Self::search_probabilities`].
    pub(super) waiting: Vec<BoundedProfile>,
    /// The profiles that have had some boxes and need more.
    pub(super) paused: Vec<BoundedProfile>,
    /// The profiles that boxes could not settle, which wait for [`Self::decide_ties`].
    pub(super) tied: Vec<BoundedProfile>,
    /// The template for memoryless lists with coins, once one has been asked for.
    pub(super) template: OnceLock<Result<Option<Template>, Stop>>,
    /// What the optimal mixed strategy does, once that has been asked for.
    pub(super) optimal_play: OnceLock<Result<Option<OptimalPlay>, Stop>>,
    /// The incumbent's count of improvements when its coins were last climbed from.
    pub(super) polished: usize,
    /// How often probabilities have been searched.
    pub(super) turns: usize,
    /// Whether they are being searched to the end.
    pub(super) is_finishing: bool,
    /// The upper scores that could be neither reached nor ruled out, each with the reason.
    pub unsettled: Vec<(f64, Stop)>,
    /// Whether it is within [`Self::impatiently`].
    is_impatient: bool,
}

#[derive(Default)]
pub struct ObjectiveFinding {
    /// The lists, if they meet the threshold or beat the incumbent.
    pub(super) assessed: Option<AssessedLists>,
    /// The same lists, if other probabilities may do better.
    pub(super) parametric: Option<BoundedProfile>,
    trace: Option<DecisionTrace>,
}

impl ObjectiveFinding {
    pub(super) fn meets_threshold(&self) -> bool {
        self.assessed.as_ref().is_some_and(|assessed| assessed.meets_threshold)
    }
}

impl From<AssessedLists> for ObjectiveFinding {
    fn from(assessed: AssessedLists) -> Self {
        ObjectiveFinding { assessed: Some(assessed), ..ObjectiveFinding::default() }
    }
}

/// The solution of `arena` as a bound for `problem`, and its upper score. `None` if it cannot meet `threshold`.
fn bound<'s>(
    problem: SearchProblem<'s>,
    threshold: Option<&Threshold>,
    arena: &'s Arena,
    goal: &'s Goal,
) -> Result<Option<(Solution<'s>, f64)>, Stop> {
    problem.charge_for(arena);
    let (root, full) = (arena.roots()[0], problem.effort_for_bound(arena));
    let sweeps = full.sweeps.min(bounding::prefix_sweeps(arena.states().len()));
    let slack = problem.rough_slack().unwrap_or(full.slack);
    let mut values = Solution::new(arena, goal, Effort { sweeps, slack, ..full })?;
    let is_rough = (sweeps < full.sweeps || slack > full.slack) && !values.at(root).bounds.is_within(1e-6);
    let is_wanted = match threshold {
        // Wide bounds mean that the effort ran out, and only a tie is worth more of it.
        Some(threshold) if is_rough => threshold.admits(&values.at(root), goal) != Some(false),
        Some(threshold) => may_meet(&mut values, root, threshold)?,
        None => true,
    };
    let upper = upper_score(problem.side, values.at(root).bounds);
    Ok(is_wanted.then_some((values, upper)))
}

impl<'a> ObjectiveJudge<'a> {
    pub fn new(problem: SearchProblem<'a>, aim: &'a Aim) -> Self {
        ObjectiveJudge {
            problem,
            incumbent: Incumbent::new(problem.side, aim),
            regret_bounds: Vec::new(),
            traces: TraceCache::default(),
            waiting: Vec::new(),
            paused: Vec::new(),
            tied: Vec::new(),
            template: OnceLock::new(),
            optimal_play: OnceLock::new(),
            polished: 0,
            turns: 0,
            is_finishing: false,
            unsettled: Vec::new(),
            is_impatient: false,
        }
    }

    /// Runs a `search` that proves nothing, so that lists which take too much of the time can be passed over. One list
    /// that leaves a slowly mixing chain would otherwise keep all others from being tried.
    pub fn impatiently<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        self.is_impatient = true;
        let outcome = search(self);
        self.is_impatient = false;
        outcome
    }

    /// Whether the threshold is a probability of 0 or 1, or the objective a sure one. The supports of the coins decide
    /// those.
    fn is_qualitative(&self) -> bool {
        let objective = self.problem.objective;
        objective.is_sure || matches!(self.incumbent.aim, Aim::Meet(own) if own.is_qualitative(&objective.goal))
    }

    /// Whether the regret bounds show that closed lists score less than `score`.
    fn falls_short(&self, profile: &ListProfile, score: f64) -> bool {
        self.regret_bounds.iter().zip(&profile.meanings).any(|(bound, list)| bound.limit(score).excludes(list))
    }

    /// Counts the work of solving `profile`, and reads its value for the incumbent.
    pub(super) fn assess(
        &self,
        profile: &ListProfile,
        values: &mut Solution,
        root: StateId,
    ) -> Result<Option<AssessedLists>, Stop> {
        self.problem.charge_for(values.arena());
        self.incumbent.assess(&profile.lists, values, root, self.incumbent.threshold.as_ref())
    }

    pub(super) fn assess_instance(
        &self,
        parametric: &ParametricProfile,
        mdp: &ParametricMdp,
        instance: &ListProfile,
    ) -> Result<Option<AssessedLists>, Stop> {
        let assess = |values: &mut Solution, roots: &[StateId]| self.assess(instance, values, roots[0]);
        parametric.solve(mdp, instance, self.problem.budget, assess)
    }

    /// The solution of `arena` as a bound, and its upper score. `None` if it cannot meet the threshold.
    fn bound<'s>(&'s self, arena: &'s Arena, goal: &'s Goal) -> Result<Option<(Solution<'s>, f64)>, Stop> {
        bound(self.problem, self.incumbent.threshold.as_ref(), arena, goal)
    }

    /// Whether the completions of `profile` may meet each constraint. The cells of its open list that can
    /// affect one are added to `reached`.
    pub fn may_be_feasible(&self, profile: &ListProfile, mut reached: Option<&mut ClassSet>) -> Result<bool, Stop> {
        for (problem, threshold) in self.problem.constraint_problems() {
            let game = problem.restricted(profile)?;
            let arena = game.arena(problem.side)?;
            if bound(problem, Some(threshold), &arena, &game.objective().goal)?.is_none() {
                return Ok(false);
            }
            reached.iter_mut().for_each(|reached| reached.union_with(&game.reached_cells(&arena)));
        }
        Ok(true)
    }

    /// As [`Self::bound`], for closed lists and all probabilities of their coins.
    pub(super) fn bound_closed(&self, game: &RestrictedGame) -> Result<Option<f64>, Stop> {
        if !self.problem.tuning.allows(Pruner::GameBound) {
            return Ok(Some(f64::INFINITY));
        }
        Ok(self.bound(&game.arena(self.problem.side)?, &game.objective().goal)?.map(|(_, upper)| upper))
    }

    /// Solves closed lists with the probabilities that they have.
    fn evaluate_fixed(&self, profile: &ListProfile) -> Result<Option<ObjectiveFinding>, Stop> {
        let problem @ SearchProblem { members, root, tuning, .. } = &self.problem;
        let looks_roughly = self.incumbent.threshold.is_some() && problem.rough_slack().is_some();
        if looks_roughly && self.bound_closed(&problem.restricted(profile)?)?.is_none() {
            return Ok(None);
        }
        // A trace has only the decisions that matter to the main objective.
        let is_traced = tuning.allows(Pruner::TraceCache)
            && problem.constraints.is_empty()
            && members.iter().all(SearchedMember::is_memoryless_deterministic);
        let budget = &problem.budget.share(if self.is_impatient { SHARE_FOR_ONE_LIST } else { 1.0 });
        let hurried = SearchProblem { budget, ..*problem };
        let assess = |values: &mut Solution, roots: &[StateId]| {
            let trace = is_traced.then(|| DecisionTrace::new(problem, profile, values.arena())).flatten();
            Ok(Some(ObjectiveFinding { assessed: self.assess(profile, values, roots[0])?, parametric: None, trace }))
        };
        let solve = |is_feasible| if is_feasible { hurried.solve(profile, &[*root], assess) } else { Ok(None) };
        let solved = hurried.is_feasible(profile).and_then(solve);
        if self.is_impatient && matches!(solved, Err(Stop::Timeout)) {
            problem.budget.check().map(|()| None)
        } else {
            solved
        }
    }

    /// Solves closed `lists` with the probabilities that they have, if their last rules are allowed.
    pub(super) fn evaluate_lists(&self, lists: Vec<Strategy>) -> Result<Option<ObjectiveFinding>, Stop> {
        let SearchProblem { members, budget, .. } = self.problem;
        if !members.iter().zip(&lists).all(|(member, list)| member.admits(list)) {
            return Ok(None);
        }
        self.evaluate_fixed(&ListProfile::of(members, lists, budget)?)
    }
}

impl Judge for ObjectiveJudge<'_> {
    type Finding = ObjectiveFinding;

    fn wants(&self, upper: &[f64]) -> bool {
        self.incumbent.wants(upper[0])
    }

    fn evaluate(&self, profile: ListProfile) -> Result<Option<ObjectiveFinding>, Stop> {
        let SearchProblem { tuning, budget, .. } = self.problem;
        if tuning.prunes(Pruner::TraceCache, || self.traces.contains(&profile)) {
            return Ok(None);
        }
        budget.check()?;
        if profile.has_searched_coins() && !tuning.prunes(Pruner::QualitativeSupports, || self.is_qualitative()) {
            self.evaluate_parametric(&profile)
        } else {
            self.evaluate_fixed(&profile)
        }
    }

    fn accept(&mut self, ObjectiveFinding { assessed, parametric, trace }: ObjectiveFinding) -> Result<(), Stop> {
        trace.into_iter().for_each(|trace| self.traces.insert(trace));
        assessed.into_iter().for_each(|assessed| self.incumbent.offer(assessed));
        self.waiting.extend(parametric);
        if self.waiting.len() >= boxes::PROFILES_PER_TURN { self.search_probabilities() } else { Ok(()) }
    }

    fn bound_prefix(&self, profile: &ListProfile) -> Result<Option<PrefixBound>, Stop> {
        let game = self.problem.restricted(profile)?;
        let arena = game.arena(self.problem.side)?;
        let Some((_, upper)) = self.bound(&arena, &game.objective().goal)? else { return Ok(None) };
        let mut reached = game.reached_cells(&arena);
        let may_be_feasible = self.may_be_feasible(profile, Some(&mut reached))?;
        Ok(may_be_feasible.then(|| PrefixBound { upper: smallvec![upper], reached: Some(reached) }))
    }

    fn bound_family(&self, game: &FamilyGame, guides: bool) -> Result<Option<FamilyBound>, Stop> {
        let arena = game.arena(self.problem.side)?;
        let Some((mut values, upper)) = self.bound(&arena, &game.objective().goal)? else { return Ok(None) };
        let mut further = Vec::new();
        for (problem, threshold) in self.problem.constraint_problems() {
            let game = FamilyGame::new(game.family, problem.objective, problem.root, game.budget)?;
            let arena = game.arena(problem.side)?;
            if bound(problem, Some(threshold), &arena, &game.objective().goal)?.is_none() {
                return Ok(None);
            }
            further.extend(game.classes_of(arena.states()));
        }
        let losses = guides.then(|| Losses::new(game, &mut values, self.problem.side, further)).transpose()?;
        losses.iter().for_each(|_| self.problem.charge_for(&arena));
        Ok(Some(FamilyBound { upper: smallvec![upper], losses }))
    }

    fn relevant_classes(&self, game: &FamilyGame) -> Result<Vec<(usize, usize)>, Stop> {
        let mut classes = game.reached_classes()?;
        for (problem, _) in self.problem.constraint_problems() {
            classes
                .extend(FamilyGame::new(game.family, problem.objective, problem.root, game.budget)?.reached_classes()?);
        }
        Ok(classes)
    }

    fn best_lists(&self) -> Option<&[Strategy]> {
        self.incumbent.best.as_ref().map(|best| &best.lists[..])
    }

    fn improvements(&self) -> usize {
        self.incumbent.improvements
    }

    fn is_satisfied(&self) -> bool {
        self.incumbent.satisfied
    }

    fn regret_limit(&self, member: usize) -> Option<RegretLimit<'_>> {
        self.regret_bounds.get(member).map(|bound| bound.limit(self.incumbent.threshold_score()))
    }

    fn is_worse_than_best(&self, profile: &ListProfile) -> bool {
        self.falls_short(profile, self.incumbent.best_score())
    }

    fn explore_box(
        &self,
        parametric: &ParametricProfile,
        region: &mut ParameterBox,
        upper: &mut UpperScores,
        number: usize,
    ) -> Result<Option<ObjectiveFinding>, Stop> {
        self.explore(parametric, region, upper, number)
    }

    fn covers_smaller_supports(&self) -> bool {
        self.problem.tuning.allows(Pruner::SmallerSupports) && !self.is_qualitative()
    }

    fn is_near_tie(&self, upper: &[f64]) -> bool {
        let distance = match *self.incumbent.aim {
            Aim::Meet(_) => boxes::TIE_DISTANCE,
            Aim::Best(Accuracy { exact: true, precision }) => precision / 4.0,
            Aim::Best(Accuracy { exact: false, .. }) => 0.0,
        };
        let threshold = self.incumbent.threshold_score();
        upper[0] <= threshold + threshold.abs() * distance
    }

    fn evaluate_simpler(&self, profile: ListProfile) -> Result<Option<ObjectiveFinding>, Stop> {
        let Some(threshold @ Threshold { side, .. }) = &self.incumbent.threshold_for_equals() else { return Ok(None) };
        if self.falls_short(&profile, lower_score(*side, threshold.value.bounds))
            || !self.problem.is_feasible(&profile)?
        {
            return Ok(None);
        }
        let assessed = self.problem.solve(&profile, &[self.problem.root], |values, roots| {
            self.incumbent.assess(&profile.lists, values, roots[0], Some(threshold))
        })?;
        Ok(assessed.filter(|assessed| assessed.meets_threshold).map(ObjectiveFinding::from))
    }

    fn replace_best(&mut self, finding: ObjectiveFinding) -> Result<(), Stop> {
        finding.assessed.into_iter().for_each(|assessed| self.incumbent.best = Some(assessed.witness));
        Ok(())
    }
}
