//! How each coalition fares under given lists, and what it can get by changing its own. The payoffs come from
//! `evaluate`, so this is also the second check of what the search proposes.

use super::problem::{StabilityProblem, following};
use crate::budget::Stop;
use crate::equilibrium::Payoff;
use crate::evaluate::{Follower, exact_budget, worst_value};
use crate::number::{Exact, Interval, Scalar};
use crate::search::problem::{Accuracy, Aim, SearchProblem, Witness, with_modes_of};
use crate::search::queries::SearchOutcome;
use crate::search::tuning::stability::PERSISTENCE;
use crate::solve::Value;
use crate::strategy::Strategy;

#[derive(Clone, Default)]
pub struct Standing {
    /// One for each party; or, if a deviation was all that was wanted, for those up to the first that has one.
    pub payoffs: Vec<Payoff>,
    /// For each of those, a list for each member with which it gains most. There are none if it is not known to gain.
    pub deviations: Vec<Vec<Strategy>>,
    pub is_stable: bool,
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

    /// The payoff of `party` under `lists`, and its best response as far as `accuracy` and an exact tie need it. Unless it
    /// `wants_best`, one that gains more than is allowed is improved only for a while.
    fn respond(
        &self,
        party: usize,
        lists: &[Strategy],
        accuracy: Accuracy,
        wants_best: bool,
    ) -> Result<(Payoff, Vec<Strategy>), Stop> {
        let (own, budget) = (&self.parties[party], &self.budget.unreported().counted_apart());
        let (everybody, others) = (self.followers(lists, None), self.followers(lists, Some(party)));
        let left = self.left_by(party, &others)?;
        let members = own.space(&own.deviating, &left, budget)?;
        let objective = &with_modes_of(&left, &members, budget)?.unwrap_or(left);
        let mut seed = None;
        for accuracy in [accuracy, Accuracy::EXACT] {
            let value = self.payoff(party, &everybody, accuracy)?;
            let against = |best_response| Payoff { value: value.clone(), best_response };
            let mut beaten_at = None;
            let is_enough = &mut |best: &Witness| {
                !wants_best
                    && self.is_beaten(&against(best.value.clone())) == Some(true)
                    && budget.spent() >= *beaten_at.get_or_insert(budget.spent()) * PERSISTENCE
            };
            let search = SearchProblem::new(objective, self.side, &members, budget);
            let outcome = own
                .sizes
                .range(&members)
                .map(|_| search.search_until(seed.take(), (own.sizes, &Aim::Best(accuracy)), true, is_enough));
            let Some(SearchOutcome { best: Some(best), optimum, stop, .. }) = outcome else {
                // No total list fits, so it has no deviation.
                return outcome.and_then(|own| own.stop).map_or(Ok((against(value.clone()), Vec::new())), Err);
            };
            let deviating = others.iter().copied().chain(following(&own.deviating, &best.lists));
            let attained = self.payoff(party, &Vec::from_iter(deviating), accuracy)?;
            if attained.compare(&best.value).is_some_and(|order| order.is_ne()) {
                return Err(unconfirmed());
            }
            let (found, bounded) = (against(attained), against(optimum));
            let is_beaten = self.is_beaten(&found) == Some(true);
            stop.filter(|_| wants_best || !is_beaten).map_or(Ok(()), Err)?;
            let gains =
                found.regret(self.side).compare(&Value::within(Interval::ZERO)).is_some_and(|order| order.is_gt());
            if let Some(is_beaten) = self.is_beaten(&bounded) {
                return Ok((bounded, if gains || is_beaten { best.lists } else { Vec::new() }));
            } else if is_beaten && !wants_best {
                return Ok((found, best.lists));
            }
            seed = found.best_response.exact.map(|exact| Witness { lists: best.lists, value: Value::exactly(exact) });
        }
        Err(Stop::Limit("a coalition's gain is too close to the allowed regret to tell".into()))
    }

    /// How all parties fare under `lists`. Unless it `wants_all`, this ends with the first deviation.
    pub fn standing(&self, lists: &[Strategy], accuracy: Accuracy, wants_all: bool) -> Result<Standing, Stop> {
        let mut standing = Standing { is_stable: true, ..Standing::default() };
        for party in 0..self.parties.len() {
            let (payoff, deviation) = self.respond(party, lists, accuracy, wants_all)?;
            standing.is_stable &= self.is_beaten(&payoff) == Some(false);
            standing.payoffs.push(payoff);
            standing.deviations.push(deviation);
            if !standing.is_stable && !wants_all {
                break;
            }
        }
        Ok(standing)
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
