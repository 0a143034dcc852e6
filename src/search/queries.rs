//! The questions about one objective that the checker asks: a witness or an optimum, a smallest witness, and a verdict
//! for each of many states. Each is answered by runs of the portfolio.

use std::cell::OnceCell;

use super::findings::PortfolioFindings;
use super::improve::WalkSpace;
use super::judges::ObjectiveJudge;
use super::portfolio;
use super::problem::{
    Aim, AssessedLists, Incumbent, ListProfile, RestrictedGame, SearchProblem, Sizes, Witness, total_size, upper_score,
};
use super::refine::ObservationRefinement;
use super::symmetry::Symmetry;
use super::tables::MemberTables;
use super::tidy::tidy;
use super::tuning::portfolio::{ANY_SIZE_WORK, FINISHING_SHARE, TIDYING_SHARE};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::Interval;
use crate::solve::{Solution, Threshold, Value};

pub struct SearchOutcome {
    /// The best lists that were found.
    pub best: Option<Witness>,
    /// Whether they meet the threshold that was aimed at.
    pub satisfied: bool,
    /// What is proved of the best value within the sizes.
    pub optimum: Value,
    /// Why the search was not complete. If it is `None`, a threshold that is not satisfied is proved out of reach.
    pub stop: Option<Stop>,
    /// Whether it is proved that larger lists would not do better either.
    pub holds_at_any_size: bool,
}

impl SearchOutcome {
    /// Whether it is proved that no lists meet the constraints, for a search that has aimed at an optimum under some.
    pub fn is_infeasible(&self) -> bool {
        self.best.is_none() && self.stop.is_none()
    }
}

impl SearchProblem<'_> {
    /// What is known of the optimum without a search. Under constraints that is nothing, unless one `has_lists`.
    pub(super) fn range(&self, has_lists: bool) -> Interval {
        if has_lists || self.constraints.is_empty() { self.objective.goal.range() } else { Interval::ANY }
    }

    /// Searches the lists within `sizes`, which some lists must fit.
    pub fn search(self, sizes: Sizes, aim: &Aim) -> SearchOutcome {
        self.search_from(None, sizes, aim, &mut |_| ())
    }

    /// As [`Self::search`], with a `seed` that fits `sizes`. `watch` is shown the best lists between batches of work.
    pub fn search_from(
        self,
        seed: Option<Witness>,
        sizes: Sizes,
        aim: &Aim,
        watch: &mut dyn FnMut(&Witness),
    ) -> SearchOutcome {
        match self.verifier {
            Some(verifier) => self.search_verified(verifier, seed, (sizes, aim), watch),
            None => self.search_until(seed, (sizes, aim), true, &mut |best| {
                watch(best);
                false
            }),
        }
    }

    /// As [`Self::search_from`], without a verifier. It ends once the best lists are such that `is_enough` holds, and
    /// `tidies` them if asked to.
    pub fn search_until(
        self,
        seed: Option<Witness>,
        (sizes, aim): (Sizes, &Aim),
        tidies: bool,
        is_enough: &mut dyn FnMut(&Witness) -> bool,
    ) -> SearchOutcome {
        let symmetry = match Symmetry::of(self.members, self.budget) {
            Ok(Some(symmetry)) => symmetry,
            Ok(None) => {
                let watch = &mut |_: &_, _: Option<&_>| ();
                let mut findings =
                    PortfolioFindings { is_enough: Some(is_enough), tidies, ..PortfolioFindings::new(watch) };
                return self.search_with(Vec::from_iter(seed), sizes, aim, &mut findings);
            }
            Err(stop) => {
                let optimum = Value::within(self.range(seed.is_some()));
                return SearchOutcome {
                    best: seed,
                    satisfied: false,
                    optimum,
                    stop: Some(stop),
                    holds_at_any_size: false,
                };
            }
        };
        let copied = |own: &Witness| Witness { lists: symmetry.copies(&own.lists), value: own.value.clone() };
        let seed = seed.map(|own| Witness { lists: symmetry.original(&own.lists), ..own });
        let (objective, constraints) = (&symmetry.objective(self.objective), &symmetry.constraints(self.constraints));
        let problem = SearchProblem { objective, members: &symmetry.joined, constraints, ..self };
        let outcome =
            problem.search_until(seed, (symmetry.sizes(sizes), aim), tidies, &mut |best| is_enough(&copied(best)));
        SearchOutcome { best: outcome.best.as_ref().map(copied), ..outcome }
    }

    /// As [`Self::search`], with `seeds` that fit `sizes`.
    pub(super) fn search_with(
        self,
        seeds: Vec<Witness>,
        sizes: Sizes,
        aim: &Aim,
        findings: &mut PortfolioFindings,
    ) -> SearchOutcome {
        let (searching, tidying) = (self.budget.share(1.0 - FINISHING_SHARE), OnceCell::new());
        let mut judge = ObjectiveJudge::new(SearchProblem { budget: &searching, ..self }, aim);
        for witness in seeds {
            findings.records.offer_witness(&witness, self.side);
            judge.incumbent.offer(AssessedLists { witness, meets_threshold: false });
        }
        let mut stop = portfolio::run(&mut judge, sizes, findings, self.budget).err();
        let (mut upper, is_complete) = (findings.upper, stop.is_none() && !findings.is_close_enough);
        let (incumbent, mut unsettled) = (&judge.incumbent, std::mem::take(&mut judge.unsettled));
        unsettled.retain(|&(score, _)| incumbent.wants(score));
        // After a whole search, all lists miss the threshold or are unsettled.
        if is_complete && !incumbent.satisfied {
            let threshold = incumbent.threshold.as_ref().map_or(upper, |own| upper_score(self.side, own.value.bounds));
            upper = upper.min(unsettled.iter().map(|&(score, _)| score).fold(threshold, f64::max));
        }
        stop = stop.or(unsettled.pop().map(|(_, reason)| reason));
        // If the threshold was the best value itself, without a tolerance, then that value is the optimum.
        let seeks_optimum = matches!(aim, Aim::Best(_));
        let attained = incumbent.best.as_ref().map(|best| best.value.clone()).filter(|value| {
            seeks_optimum
                && is_complete
                && stop.is_none()
                && incumbent.threshold.as_ref().is_some_and(|own| own.value == *value)
        });
        // The records of policy improvement are polished already.
        let is_polished = findings.wants_every_size && WalkSpace::exists_for(&self);
        if (incumbent.satisfied || seeks_optimum || stop.is_some()) && !is_polished && findings.tidies {
            // An untidy witness is still a witness, but one that there is no time to confirm is lost.
            judge.problem.budget = tidying.get_or_init(|| self.budget.share(TIDYING_SHARE));
            let space = judge.problem.space(sizes);
            tidy(&mut judge, space).ok();
        }
        let lower = judge.incumbent.best_score();
        let Incumbent { best, satisfied, .. } = judge.incumbent;
        let best = best.map(|best| best.with_modes_in_order(self.members));
        // Bounds that meet would claim a value, although no lists may be feasible.
        let least_upper = if best.is_none() && !self.constraints.is_empty() { f64::MIN } else { lower };
        let bounds = self.side.signed(Interval::new(lower, upper.max(least_upper))).meet(self.range(best.is_some()));
        let optimum = attained.unwrap_or_else(|| Value::within(bounds));
        let holds_at_any_size = findings.holds_at_any_size && stop.is_none() && !satisfied;
        SearchOutcome { best, satisfied, optimum, stop: stop.filter(|_| !satisfied), holds_at_any_size }
    }

    /// Whether so much `work` proves that no memoryless lists of any size meet `threshold`.
    pub(super) fn refutes_any_size(self, threshold: &Threshold, work: u64) -> bool {
        let (budget, aim) = (&self.budget.counted_apart(), Aim::Meet(threshold.clone()));
        let refute = || {
            if let Some(symmetry) = Symmetry::of(self.members, budget)? {
                let (objective, members) = (&symmetry.objective(self.objective), &symmetry.joined[..]);
                let constraints = &symmetry.constraints(self.constraints);
                return Ok(SearchProblem { objective, members, constraints, ..self }.refutes_any_size(threshold, work));
            }
            let unrolled = self.unrolled()?;
            let SearchProblem { objective, root, .. } = self.on(unrolled.as_ref());
            let mut judge = ObjectiveJudge::new(SearchProblem { budget, ..self }, &aim);
            let tables = MemberTables::of(self.members, budget)?;
            // With no room for a list, the first table that is wanted ends the refinement.
            let space = judge.problem.space(Sizes { each: 0, total: 0 });
            let mut refinement = ObservationRefinement::new(space, &tables, objective, root);
            while !refinement.is_finished() && !refinement.is_waiting(&judge) && budget.spent() < work {
                refinement.step(&mut judge)?;
            }
            Ok::<_, Stop>(refinement.is_finished())
        };
        self.members.iter().all(|member| !member.kind.recall) && refute() == Ok(true)
    }

    /// Whether `outcome` holds for lists of every size. If it refutes a threshold, that is worth a little more work.
    pub fn holds_at_any_size(self, outcome: &SearchOutcome, aim: &Aim) -> bool {
        let work = ANY_SIZE_WORK.0 + (ANY_SIZE_WORK.1 * self.budget.spent() as f64) as u64;
        let is_refuted = outcome.stop.is_none() && !outcome.satisfied && self.verifier.is_none();
        outcome.holds_at_any_size || is_refuted && matches!(aim, Aim::Meet(own) if self.refutes_any_size(own, work))
    }

    /// Makes `witness` smaller for as long as some lists still meet `threshold`.
    pub fn minimise(self, sizes: Sizes, threshold: Threshold, witness: &mut Witness) -> Result<(), Stop> {
        let aim = Aim::Meet(threshold);
        loop {
            let smaller = Sizes { total: total_size(&witness.lists) - 1, ..sizes };
            if smaller.range(self.members).is_none() {
                return Ok(());
            }
            match self.search(smaller, &aim) {
                SearchOutcome { satisfied: true, best: Some(best), .. } => *witness = best,
                SearchOutcome { stop, .. } => return stop.map_or(Ok(()), Err),
            }
        }
    }

    /// Fills in, for each of `roots` instead of the problem's own, whether some lists meet `threshold`. The
    /// unrestricted game refutes it from many roots at once, and a witness from one root is tried from all the others.
    pub fn decide_all(
        self,
        roots: &[StateId],
        sizes: Sizes,
        threshold: &Threshold,
        verdicts: &mut [Option<bool>],
    ) -> Result<(), Stop> {
        if let Some(symmetry) = Symmetry::of(self.members, self.budget)? {
            let (objective, members) = (&symmetry.objective(self.objective), &symmetry.joined[..]);
            let constraints = &symmetry.constraints(self.constraints);
            let problem = SearchProblem { objective, members, constraints, ..self };
            return problem.decide_all(roots, symmetry.sizes(sizes), threshold, verdicts);
        }
        let (empty, aim) = (ListProfile::default(), Aim::Meet(threshold.clone()));
        debug_assert!(self.constraints.is_empty() || roots == [self.root], "constraints have one root");
        debug_assert!(self.verifier.is_none(), "a verifier's cases have roots of their own");
        let game = RestrictedGame::new(self.objective, roots, self.members, &empty, self.budget)?;
        let arena = game.arena(self.side)?;
        let mut unrestricted = Solution::new(&arena, &self.objective.goal, self.effort_for_bound(&arena))?;
        for (verdict, is_achievable) in verdicts.iter_mut().zip(unrestricted.verdicts(roots, threshold).0) {
            *verdict = is_achievable.filter(|&is_achievable| !is_achievable);
        }
        let mut limit = None;
        for index in 0..roots.len() {
            if verdicts[index].is_some() {
                continue;
            }
            let outcome = SearchProblem { root: roots[index], ..self }.search(sizes, &aim);
            verdicts[index] = outcome.stop.is_none().then_some(outcome.satisfied);
            match outcome.stop {
                Some(Stop::Limit(_)) => limit = outcome.stop,
                stop => stop.map_or(Ok(()), Err)?,
            }
            let open: Vec<usize> = (index + 1..roots.len()).filter(|&later| verdicts[later].is_none()).collect();
            if let Some(best) = outcome.best.filter(|_| outcome.satisfied && !open.is_empty()) {
                let others: Vec<StateId> = open.iter().map(|&later| roots[later]).collect();
                let profile = ListProfile::of(self.members, best.lists, self.budget)?;
                let met = self.solve(&profile, &others, |values, roots| Ok(values.verdicts(roots, threshold).0))?;
                open.iter().zip(met).for_each(|(&later, met)| verdicts[later] = met.filter(|&met| met));
            }
        }
        limit.map_or(Ok(()), Err)
    }
}
