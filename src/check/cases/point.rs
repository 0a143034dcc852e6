//! The cases within one model, and the worst of them for given lists.

use super::reply;
use crate::budget::{Budget, Stop};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::evaluate::{Applied, Follower, apply, first_miss, worst_value};
use crate::game::{ActionId, StateId};
use crate::number::Interval;
use crate::objective::Objective;
use crate::program::Constants;
use crate::search::{Accuracy, Aim, SearchOutcome, Witness};
use crate::solve::{Side, Threshold, Value};
use crate::strategy::{Embedding, Strategy};

/// One operator on the model at one point of a sweep.
#[derive(Clone)]
pub struct Point<'a> {
    pub context: &'a Context<'a>,
    pub coalition: &'a ResolvedCoalition,
    /// The objective before any list is fixed.
    pub base: &'a Objective<'a>,
    /// The states of `base` from which the lists must succeed.
    pub roots: Vec<StateId>,
    pub embedding: &'a Embedding,
    /// The model's constants, under `--robust`.
    pub constants: Option<&'a Constants>,
}

/// One case within a point.
#[derive(Clone)]
pub struct PointCase {
    /// The state of the model in which play starts.
    pub start: StateId,
    /// A list for each searched one of the limited opponents.
    pub reply: Vec<Strategy>,
}

/// What is known of the worst case within a point.
#[derive(Clone)]
pub struct PointValue {
    /// The worst that was found.
    pub case: PointCase,
    /// It encloses the value of that case, and the least over all.
    pub value: Value,
    /// Why worse cases are not ruled out, if a stop is the reason.
    pub stop: Option<Stop>,
}

impl Point<'_> {
    /// `lists`, whose actions have the numbers of all points, in the numbers of this one.
    pub fn own_lists(&self, lists: &[Strategy]) -> Vec<Strategy> {
        let own = |action: ActionId| self.embedding.actions.position(|&joint| joint == action);
        lists.iter().map(|list| list.with_actions(own)).collect()
    }

    /// What `fixed` and `reply` leave. The former has the coalition's followers and the declared opponents.
    pub fn apply(&self, fixed: &[Follower], reply: &[Strategy], budget: &Budget) -> Result<Applied, Stop> {
        let limited = self.coalition.against.iter();
        let replying = limited.flat_map(|own| own.followers(reply).into_iter().skip(own.declared.len()));
        apply(self.base, &self.roots, &Vec::from_iter(fixed.iter().copied().chain(replying)), budget)
    }

    /// The search for a reply to the `fixed` lists, for a coalition on `side`, if the opponents have lists to find.
    fn reply(
        &self,
        (fixed, side): (&[Follower], Side),
        aim: &Aim,
        is_enough: &mut dyn FnMut(&Witness) -> bool,
        budget: &Budget,
    ) -> Result<Option<SearchOutcome>, Stop> {
        let Some(limited) = self.coalition.replying() else { return Ok(None) };
        let alone = Embedding::identity(&self.context.space.game, self.context.model.actions.len());
        let left = self.apply(fixed, &[], budget)?.objective;
        reply::search((limited, side.other()), (&left, &alone), aim, is_enough, &budget.unreported()).map(Some)
    }

    fn case(&self, root: usize, reply: Vec<Strategy>) -> PointCase {
        PointCase { start: self.base.origin(self.roots[root]), reply }
    }

    /// A case in which the `fixed` lists miss `threshold`, if there is one.
    pub fn counterexample(
        &self,
        fixed: &[Follower],
        threshold: &Threshold,
        budget: &Budget,
    ) -> Result<Option<PointCase>, Stop> {
        let aim = Aim::Meet(threshold.negated());
        let reply = match self.reply((fixed, threshold.side), &aim, &mut |_| false, budget)? {
            Some(SearchOutcome { satisfied: true, best: Some(best), .. }) => best.lists,
            Some(outcome) => return outcome.stop.map_or(Ok(None), Err),
            None => Vec::new(),
        };
        let left = self.apply(fixed, &reply, budget)?.objective;
        match first_miss(&left, &self.coalition.unrestricted, threshold, budget)? {
            None if !reply.is_empty() => Err(unconfirmed_reply()),
            missed => Ok(missed.map(|root| self.case(root, reply))),
        }
    }

    /// The worst case for the `fixed` lists, for a coalition on `side`. The search for a reply ends with one that `is_enough`.
    pub fn worst(
        &self,
        (fixed, side): (&[Follower], Side),
        accuracy: Accuracy,
        is_enough: &mut dyn FnMut(&Witness) -> bool,
        budget: &Budget,
    ) -> Result<PointValue, Stop> {
        let searched = self.reply((fixed, side), &Aim::Best(accuracy), is_enough, budget)?;
        let (reply, optimum, stop) = match searched {
            Some(SearchOutcome { best: Some(best), optimum, stop, .. }) => (best.lists, Some(optimum), stop),
            Some(outcome) => return Err(outcome.stop.unwrap_or_else(unconfirmed_reply)),
            None => (Vec::new(), None, None),
        };
        // A reply that a stop has left is still worth showing.
        let budget = if stop.is_some() { &budget.with_grace() } else { budget };
        let left = self.apply(fixed, &reply, budget)?.objective;
        let is_precise = |value: &Value| !accuracy.exact && value.bounds.is_within(accuracy.precision / 4.0);
        let (root, attained) = worst_value(&left, (&self.coalition.unrestricted, side), is_precise, budget)?;
        if optimum.as_ref().is_some_and(|own| own.compare(&attained).is_some_and(|order| order.is_ne())) {
            return Err(unconfirmed_reply());
        }
        Ok(PointValue { case: self.case(root, reply), value: optimum.unwrap_or(attained), stop })
    }
}

/// Bounds on what `fixed` guarantees a `coalition` on `side` from all roots of `base`, and against every reply.
pub fn worst_guarantee(
    context: &Context,
    (coalition, side): (&ResolvedCoalition, Side),
    base: &Objective,
    fixed: &[Follower],
) -> Result<Interval, Stop> {
    let embedding = &Embedding::identity(&context.space.game, context.model.actions.len());
    let point = Point { context, coalition, base, roots: base.roots.clone(), embedding, constants: None };
    let accuracy = Accuracy { precision: context.settings.precision, exact: false };
    let worst = point.worst((fixed, side), accuracy, &mut |_| false, &context.budget)?;
    worst.stop.map_or(Ok(worst.value.bounds), Err)
}

fn unconfirmed_reply() -> Stop {
    Stop::Limit("internal error: a reply that was found does not have the value claimed for it".into())
}
