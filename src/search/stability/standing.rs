//! How each coalition fares under given lists, and what it can get by changing its own. The payoffs come from
//! `evaluate`, so this is also the second check of what the search proposes.

use super::problem::{StabilityProblem, following};
use crate::budget::Stop;
use crate::equilibrium::Payoff;
use crate::evaluate::{Follower, exact_budget, worst_value};
use crate::number::Exact;
use crate::search::problem::{Accuracy, Aim, SearchProblem, Witness, with_modes_of};
use crate::search::queries::SearchOutcome;
use crate::search::tuning::stability::PERSISTENCE;
use crate::solve::Value;
use crate::strategy::Strategy;

#[derive(Clone)]
pub struct Standing {
    /// One for each party.
    pub payoffs: Vec<Payoff>,
    /// For each party, a list for each member with which it gains most. There are none if it is not known to gain.
    pub deviations: Vec<Vec<Strategy>>,
    pub is_stable: bool,
}

/// A party, with lists for its members that gain more than is allowed.
pub struct Deviation {
    pub party: usize,
    pub lists: Vec<Strategy>,
}

impl StabilityProblem<'_> {
    /// The payoff of `party` if `followers` are all players.
    fn payoff(&self, party: usize, followers: &[Follower], accuracy: Accuracy) -> Result<Value, Stop> {
        let chain = self.left_by(party, followers)?;
        let is_precise = |value: &Value| !accuracy.exact && value.bounds.is_within(accuracy.precision / 8.0);
        let value = worst_value(&chain, (&[], self.side), is_precise, self.budget)?.1;
        let exactly = |budget| worst_value(&chain, (&[], self.side), |_| false, &budget).ok();
        Ok(exact_budget(&chain, self.budget).and_then(exactly).map_or(value, |(_, exact)| exact))
    }

    /// Whether `payoff` shows that a coalition gains more than is allowed, or `None` if its bounds cannot tell.
    fn is_beaten(&self, payoff: &Payoff) -> Option<bool> {
        let (regret, allowed) = (payoff.regret(self.side), Value::exactly(Exact::Finite(self.regret.clone())));
        let is_within = || (regret.bounds.upper <= allowed.bounds.lower).then_some(false);
        regret.compare(&allowed).map(|order| order.is_gt()).or_else(is_within)
    }

    /// The payoff of `party` under `lists`, and the lists of its best response if that gains anything. Unless it
    /// `wants_best`, one that gains more than is allowed is improved only for a while.
    fn respond(
        &self,
        party: usize,
        lists: &[Strategy],
        accuracy: Accuracy,
        wants_best: bool,
    ) -> Result<(Payoff, Vec<Strategy>), Stop> {
        let (own, budget) = (&self.parties[party], &self.budget.unreported().counted_apart());
        let (value, others) =
            (self.payoff(party, &self.followers(lists, None), accuracy)?, self.followers(lists, Some(party)));
        let against = |best_response| Payoff { value: value.clone(), best_response };
        let left = self.left_by(party, &others)?;
        let members = own.space(&own.deviating, &left, budget)?;
        let objective = &with_modes_of(&left, &members, budget)?.unwrap_or(left);
        let mut beaten_at = None;
        let is_enough = &mut |best: &Witness| {
            !wants_best
                && self.is_beaten(&against(best.value.clone())) == Some(true)
                && budget.spent() >= *beaten_at.get_or_insert(budget.spent()) * PERSISTENCE
        };
        let (search, aim) = (SearchProblem::new(objective, self.side, &members, budget), &Aim::Best(accuracy));
        let outcome = own.sizes.range(&members).map(|_| search.search_until(None, (own.sizes, aim), true, is_enough));
        let Some(SearchOutcome { best: Some(best), optimum, stop, .. }) = outcome else {
            // No total list fits, so it has no deviation.
            return outcome.and_then(|own| own.stop).map_or(Ok((against(value.clone()), Vec::new())), Err);
        };
        let deviating = Vec::from_iter(others.iter().copied().chain(following(&own.deviating, &best.lists)));
        let (found, payoff) = (against(self.payoff(party, &deviating, accuracy)?), against(optimum));
        if found.best_response.compare(&best.value).is_some_and(|order| order.is_ne()) {
            return Err(unconfirmed());
        }
        let is_beaten = self.is_beaten(&payoff) == Some(true);
        stop.filter(|_| wants_best || !is_beaten).map_or(Ok(()), Err)?;
        let gains = is_beaten || value.is_worse(self.side, &found.best_response);
        Ok((payoff, if gains { best.lists } else { Vec::new() }))
    }

    /// How all parties fare under `lists`. Unless it `wants_all`, the first deviation that is found is the result.
    ///
    /// Ties are decided in rationals. Those cost far more than floats, so they wait until no party has a clear gain.
    pub fn standing(
        &self,
        lists: &[Strategy],
        accuracy: Accuracy,
        wants_all: bool,
    ) -> Result<Result<Standing, Deviation>, Stop> {
        let mut responses = vec![None; self.parties.len()];
        for accuracy in [accuracy, Accuracy::EXACT] {
            for (party, response) in responses.iter_mut().enumerate().filter(|(_, own)| own.is_none()) {
                let (payoff, deviation) = self.respond(party, lists, accuracy, wants_all)?;
                match self.is_beaten(&payoff) {
                    Some(true) if !wants_all => return Ok(Err(Deviation { party, lists: deviation })),
                    is_beaten => *response = is_beaten.map(|_| (payoff, deviation)),
                }
            }
        }
        let tied = || Stop::Limit("a coalition's gain is too close to the allowed regret to tell".into());
        let (payoffs, deviations): (Vec<_>, _) = responses.into_iter().collect::<Option<_>>().ok_or_else(tied)?;
        let is_stable = payoffs.iter().all(|own| self.is_beaten(own) == Some(false));
        Ok(Ok(Standing { payoffs, deviations, is_stable }))
    }

    /// `standing` in rationals, if the game is so small that those cost little. Bounds would show a regret of 0 as
    /// one within the precision.
    pub fn sharpened(&self, lists: &[Strategy], standing: Standing) -> Standing {
        let is_exact = standing.payoffs.iter().all(|own| own.regret(self.side).exact.is_some());
        let budget =
            self.parties.iter().map(|own| exact_budget(own.objective, self.budget)).reduce(Option::and).flatten();
        let exactly =
            |budget| StabilityProblem { budget: &budget, ..*self }.standing(lists, Accuracy::EXACT, true).ok()?.ok();
        budget.filter(|_| !is_exact).and_then(exactly).unwrap_or(standing)
    }

    /// The sum of the payoffs under `lists`, which have this `standing`. It is exact unless it `is_enough` as it is.
    pub fn welfare(
        &self,
        lists: &[Strategy],
        standing: &Standing,
        is_enough: impl Fn(&Value) -> bool,
    ) -> Result<Value, Stop> {
        let rough = Value::sum(standing.payoffs.iter().map(|own| own.value.clone()));
        if rough.exact.is_some() || is_enough(&rough) {
            return Ok(rough);
        }
        let exact =
            (0..self.parties.len()).map(|party| self.payoff(party, &self.followers(lists, None), Accuracy::EXACT));
        Ok(Value::sum(exact.collect::<Result<Vec<_>, _>>()?))
    }
}

pub(super) fn unconfirmed() -> Stop {
    Stop::Limit("internal error: lists that were found do not have the payoff claimed for them".into())
}
