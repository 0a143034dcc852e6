//! The search for the best stable profile, or for one whose sum meets a threshold.

use super::judge::StabilityJudge;
use super::problem::StabilityProblem;
use super::standing::Standing;
use crate::budget::{Progress, Stop};
use crate::number::Interval;
use crate::search::enumerate::Enumerator;
use crate::search::judge::Judge;
use crate::search::problem::{
    Accuracy, Aim, ListProfile, SearchSpace, SearchedMember, Sizes, Witness, upper_score, with_modes_of,
};
use crate::search::refine::ObservationRefinement;
use crate::search::tables::MemberTables;
use crate::search::tuning::stability::{BEST_RESPONSE_STEPS, BOUNDS_PER_ROOT};
use crate::search::tuning::{SCHEDULED, batches};
use crate::solve::Value;

#[derive(Default)]
pub struct StabilityOutcome {
    /// The best stable lists that were found, with the sum of their payoffs.
    pub best: Option<(Witness, Standing)>,
    /// Whether they meet the threshold that was aimed at.
    pub satisfied: bool,
    /// What is proved of the best sum of a stable profile. `None` if it is proved that none is wanted.
    pub optimum: Option<Value>,
    /// Why the search was not complete.
    pub stop: Option<Stop>,
}

impl StabilityOutcome {
    /// That of a search that has come to nothing before `stop`.
    pub fn stopped(stop: Stop) -> Self {
        StabilityOutcome {
            optimum: Some(Value::within(Interval::ANY)),
            stop: Some(stop),
            ..StabilityOutcome::default()
        }
    }
}

impl StabilityProblem<'_> {
    /// Some party must have a searched member. Under a size bound, the lists are the smallest of their sum if that is
    /// what it `wants_smallest`.
    pub fn search(&self, aim: &Aim, accuracy: Accuracy, wants_smallest: bool) -> Result<StabilityOutcome, Stop> {
        let (mut members, mut total) = (Vec::new(), 0);
        for party in self.parties.iter().filter(|party| !party.searched.is_empty()) {
            let own = party.space(&party.searched, self.whole, self.budget)?;
            let Some(sizes) = party.sizes.range(&own) else { return Ok(StabilityOutcome::default()) };
            total = usize::saturating_add(total, *sizes.end());
            members.extend(own);
        }
        let (mut judge, mut upper) = (StabilityJudge::new(self, &members, aim, accuracy)?, f64::INFINITY);
        // Best responses do not come by rising size.
        judge.best_response_steps = if wants_smallest { 0 } else { BEST_RESPONSE_STEPS };
        let stop = self.propose(&mut judge, &members, Sizes { each: usize::MAX, total }, &mut upper).err();
        let StabilityJudge { incumbent, standing, seeking, .. } = judge;
        let stop = stop.filter(|_| incumbent.wants(upper));
        if let (None, Aim::Best(_), Some(threshold)) = (&stop, aim, &incumbent.threshold) {
            upper = upper.min(upper_score(seeking, threshold.value.bounds));
        }
        let bounds = seeking.signed(Interval::new(incumbent.best_score(), upper.max(incumbent.best_score())));
        let is_attained =
            |value: &Value| stop.is_none() && incumbent.threshold.as_ref().is_some_and(|own| own.value == *value);
        let attained = incumbent.best.as_ref().map(|best| best.value.clone()).filter(is_attained);
        let optimum = attained.or((stop.is_some() || incumbent.best.is_some()).then(|| Value::within(bounds)));
        let best = incumbent.best.map(|best| best.with_modes_in_order(&members));
        let standing = best.as_ref().zip(standing).map(|(best, standing)| self.sharpened(&best.lists, standing));
        Ok(StabilityOutcome { best: best.zip(standing), satisfied: incumbent.satisfied, optimum, stop })
    }

    /// Shows the judge all profiles that it may want. `upper` becomes a bound on the scores of the others.
    fn propose(
        &self,
        judge: &mut StabilityJudge,
        members: &[SearchedMember],
        sizes: Sizes,
        upper: &mut f64,
    ) -> Result<(), Stop> {
        let (budget, before) = (self.budget, self.budget.spent());
        let Some(bound) = judge.bound_prefix(&ListProfile::default())? else { return Ok(()) };
        *upper = bound.upper[0];
        let space = SearchSpace { members, sizes, tuning: &SCHEDULED, budget };
        if sizes.is_unbounded() {
            let (with_modes, tables) =
                (with_modes_of(self.whole, members, budget)?, MemberTables::of(members, budget)?);
            let whole = with_modes.as_ref().unwrap_or(self.whole);
            let mut refinement = ObservationRefinement::new(space, &tables, whole, whole.roots[0]);
            while !refinement.is_finished() && judge.wants(&[*upper]) {
                refinement.step(judge)?;
                *upper = upper.min(refinement.ceiling().max(judge.incumbent.threshold_score()));
            }
            return Ok(());
        }
        let mut enumerator = Enumerator::new(space, batches::TRADE_OFF_PREFIXES);
        enumerator.bounding_work = (budget.spent() - before) / BOUNDS_PER_ROOT;
        while !enumerator.is_finished() && judge.wants(&[*upper]) {
            enumerator.step(judge)?;
            let (best, sign) = (judge.incumbent.best.as_ref(), judge.seeking.sign());
            let (best, size) = (best.map(|best| best.value.bounds.middle()), enumerator.level);
            budget.report(Progress::Searching { best, bound: sign * *upper, size });
        }
        Ok(())
    }
}
