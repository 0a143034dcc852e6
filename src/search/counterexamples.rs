//! Counterexample-guided synthesis (Solar-Lezama et al. 2006): lists that serve many cases, such as all replies of
//! limited opponents or all points of a sweep, are found by searching against few.
//!
//! The search faces only the cases that a [`Verifier`] has kept. So what it refutes is refuted for all cases, and its
//! upper bounds hold. The lists that it finds go to the verifier, which either confirms their value or keeps one more
//! case, in which they do worse. Then the search starts again, from the best lists that were confirmed.

use super::problem::{
    Accuracy, Aim, SearchProblem, SearchedMember, Sizes, Verifier, Witness, lower_score, upper_score, with_modes_of,
};
use super::queries::SearchOutcome;
use crate::budget::Stop;
use crate::number::Interval;
use crate::solve::{Threshold, Value};

struct Loop<'a, 'w> {
    problem: SearchProblem<'a>,
    verifier: &'a dyn Verifier,
    sizes: Sizes,
    aim: &'a Aim,
    /// Its `best` lists are verified, and its `optimum` is only that of the last search.
    outcome: SearchOutcome,
    /// No lists score more.
    upper: f64,
    /// The work of the last verification.
    cost: u64,
    watch: &'w mut dyn FnMut(&Witness),
}

impl<'a> SearchProblem<'a> {
    /// As [`Self::search_from`], for lists that serve all cases of `verifier`.
    pub(super) fn search_verified(
        self,
        verifier: &'a dyn Verifier,
        seed: Option<Witness>,
        (sizes, aim): (Sizes, &'a Aim),
        watch: &mut dyn FnMut(&Witness),
    ) -> SearchOutcome {
        let optimum = Value::within(Interval::ANY);
        let outcome = SearchOutcome { best: seed, satisfied: false, optimum, stop: None, holds_at_any_size: false };
        let problem = SearchProblem { verifier: None, ..self };
        let mut own = Loop { problem, verifier, sizes, aim, outcome, upper: f64::INFINITY, cost: 0, watch };
        let stop = own.run().err();
        let Loop { outcome, upper, .. } = own;
        let lower = outcome.best.as_ref().map_or(f64::NEG_INFINITY, |best| lower_score(self.side, best.value.bounds));
        let bounds = self.side.signed(Interval::new(lower, upper.max(lower))).meet(self.objective.goal.range());
        let is_attained = |own: &Value| {
            own.exact.is_some() && outcome.best.as_ref().is_some_and(|best| best.value.exact == own.exact)
        };
        let optimum = Some(outcome.optimum.clone()).filter(is_attained).unwrap_or(Value::within(bounds));
        let holds_at_any_size = outcome.holds_at_any_size && stop.is_none() && !outcome.satisfied;
        SearchOutcome { optimum, holds_at_any_size, stop: stop.filter(|_| !outcome.satisfied), ..outcome }
    }
}

impl Loop<'_, '_> {
    fn run(&mut self) -> Result<(), Stop> {
        if self.verifier.kept() == 0 {
            let simplest = self.problem.members.iter().map(SearchedMember::simplest_list).collect();
            self.verify(&Witness::unsolved(simplest))?;
        }
        while !self.outcome.satisfied && self.search()? {}
        // For a threshold each search has tidied its own lists.
        while matches!(self.aim, Aim::Best(_)) && self.tidy() == Ok(true) {}
        Ok(())
    }

    /// Searches against the kept cases, from the best lists and until `is_enough`.
    fn search_until(
        &mut self,
        tidies: bool,
        is_enough: &mut dyn FnMut(&mut Self, &Witness) -> bool,
    ) -> Result<SearchOutcome, Stop> {
        let problem @ SearchProblem { members, budget, .. } = self.problem;
        let cases = self.verifier.worst_of_kept(budget)?;
        let cases = &with_modes_of(&cases, members, budget)?.unwrap_or(cases);
        let (problem, seed) =
            (SearchProblem { objective: cases, root: cases.roots[0], ..problem }, self.outcome.best.clone());
        Ok(problem.search_until(seed, (self.sizes, self.aim), tidies, &mut |best| is_enough(self, best)))
    }

    /// Runs one search, and says whether another is needed. A search for the optimum may take long to prove what the
    /// next case makes void, so its best lists are verified on the way, with as much work as the search itself.
    fn search(&mut self) -> Result<bool, Stop> {
        let (SearchProblem { side, budget, .. }, seeks_optimum) = (self.problem, matches!(self.aim, Aim::Best(_)));
        let (mut verified, mut since, mut is_refuted) = (self.outcome.best.clone(), budget.spent(), Ok(false));
        let is_new =
            |verified: &Option<Witness>, found: &Witness| verified.as_ref().is_none_or(|own| own.lists != found.lists);
        let outcome = self.search_until(!seeks_optimum, &mut |own, best| {
            if seeks_optimum && budget.spent() - since >= own.cost && is_new(&verified, best) {
                (is_refuted, verified, since) = (own.verify(best), Some(best.clone()), budget.spent());
            }
            is_refuted != Ok(false)
        })?;
        self.upper = self.upper.min(upper_score(side, outcome.optimum.bounds));
        if is_refuted? {
            return Ok(true);
        }
        let found = outcome.best.as_ref().filter(|best| outcome.satisfied || seeks_optimum && is_new(&verified, best));
        if found.map_or(Ok(false), |best| self.verify(best))? {
            return outcome.stop.map_or(Ok(true), Err);
        }
        (self.outcome.optimum, self.outcome.holds_at_any_size) = (outcome.optimum, outcome.holds_at_any_size);
        outcome.stop.map_or(Ok(false), Err)
    }

    /// Shortens the best lists against the kept cases, and says whether that has only led to another case.
    fn tidy(&mut self) -> Result<bool, Stop> {
        let (tidied, side) = (self.search_until(true, &mut |_, _| true)?.best, self.problem.side);
        let (Some(tidied), Some(best)) = (tidied, &self.outcome.best) else { return Ok(false) };
        let (kept, Some(accuracy)) = (self.verifier.kept(), self.accuracy().filter(|_| tidied.lists != best.lists))
        else {
            return Ok(false);
        };
        let (value, stop) = self.verifier.value(&tidied.lists, accuracy, None, self.problem.budget)?;
        let is_worse = value.is_worse(side, &tidied.value);
        if stop.is_none() && !is_worse {
            self.outcome.best = Some(Witness { value, ..tidied });
        }
        Ok(is_worse && self.verifier.kept() > kept)
    }

    /// How precisely the verifier must give a value, unless there is a threshold. Its error adds to the search's.
    fn accuracy(&self) -> Option<Accuracy> {
        let Aim::Best(Accuracy { precision, exact }) = *self.aim else { return None };
        Some(Accuracy { precision: precision / 4.0, exact })
    }

    /// Makes `found` the best lists if it is, and says whether it has done worse than is claimed, in a new case.
    fn verify(&mut self, found: &Witness) -> Result<bool, Stop> {
        let (side, budget, kept) = (self.problem.side, &self.problem.budget.counted_apart(), self.verifier.kept());
        let lists = found.lists.clone();
        let is_worse = match (self.aim, self.accuracy()) {
            (Aim::Meet(threshold), _) => {
                self.outcome.satisfied = self.verifier.meets(&lists, threshold, budget)?;
                let value = between(threshold, &found.value);
                self.outcome.best = self.outcome.satisfied.then_some(Witness { lists, value });
                !self.outcome.satisfied
            }
            (_, accuracy) => {
                let floor = self.outcome.best.as_ref().map(|best| &best.value);
                let (value, stop) =
                    self.verifier.value(&lists, accuracy.expect("an optimum is sought"), floor, budget)?;
                let is_worse = value.is_worse(side, &found.value);
                if floor.is_none_or(|floor| floor.is_worse(side, &value)) {
                    (self.watch)(self.outcome.best.insert(Witness { lists, value }));
                }
                stop.map_or(Ok(is_worse), Err)?
            }
        };
        self.cost = budget.spent();
        match is_worse && self.verifier.kept() == kept {
            true => Err(Stop::Limit("internal error: the search and its verifier disagree about one case".into())),
            false => Ok(is_worse),
        }
    }
}

/// What is known of a value that meets `threshold`, and is no better than `claimed`.
fn between(Threshold { side, value, .. }: &Threshold, claimed: &Value) -> Value {
    let lower = lower_score(*side, value.bounds);
    Value::within(side.signed(Interval::new(lower, upper_score(*side, claimed.bounds).max(lower))))
}
