//! Counted steps as part of the state, for methods that need one value and one best move in each state.

use crate::budget::{Budget, Stop};
use crate::game::{Rewards, StateId, set_of};
use crate::number::NumberId;
use crate::objective::Objective;
use crate::solve::{Ending, Ends, Forever, Goal};

/// The most transitions times steps that are unrolled.
const MAX_UNROLLED: u64 = 30_000_000;

impl Objective<'_> {
    /// An objective of the same value from `roots` whose goal has no phases, unless that would be too large.
    pub fn unrolled(&self, roots: &[StateId], budget: &Budget) -> Result<Option<Objective<'static>>, Stop> {
        let goal = &self.goal;
        let horizon: u64 = goal.phases.iter().map(|phase| u64::from(phase.steps)).sum();
        let pays_more = matches!(&goal.ending, Ending::Payoff(payoff) if payoff.numbers.ids().count() > 2);
        let possible = matches!(goal.ending, Ending::Payoff(_) | Ending::Total(..)) && !pays_more;
        if !possible || horizon.saturating_mul(self.game().matrix().transition_count() as u64) > MAX_UNROLLED {
            return Ok(None);
        }
        let payoff = |state: StateId, time: u64| {
            let mut end = 0;
            let current = goal.phases.iter().find(|phase| {
                end += u64::from(phase.steps);
                time < end
            });
            let ends = match (current, &goal.ending) {
                (Some(phase), _) => &phase.ends,
                (None, Ending::Total(ends, _)) => ends,
                (None, Ending::Payoff(payoff)) => return Some(payoff.values[state as usize] == NumberId::ONE),
                _ => unreachable!("no other ending is unrolled"),
            };
            ends.contains(state).then(|| ends.one.contains(state as usize))
        };
        let going_on = |state, &time: &u64, _| payoff(state, time).is_none();
        let starts = roots.iter().map(|&root| (root, 0));
        let (mut product, times) = self.product(starts, going_on, |time, _, _| Ok(horizon.min(time + 1)), budget)?;
        let paying = |one| set_of(times.len(), |s| payoff(product.parent(s as StateId), times[s]) == Some(one));
        let ends = Ends { zero: paying(false), one: paying(true) };
        let forever = if let Ending::Total(_, forever) = goal.ending { forever } else { Forever::Sum };
        product.goal.phases.clear();
        product.goal.ending = Ending::Total(ends, forever);
        Ok(Some(product))
    }

    /// As [`Self::unrolled`], also where the last state pays any amount: leaving it then earns that amount.
    pub fn stepless(&self, budget: &Budget) -> Result<Objective<'static>, Stop> {
        let too_large = || Stop::Limit("the game is too large to follow for so many counted steps".into());
        let goal = &self.goal;
        let (Ending::Payoff(payoff), false, None) = (&goal.ending, goal.is_probability(), &goal.rewards) else {
            return self.unrolled(&self.roots, budget)?.ok_or_else(too_large);
        };
        let last: u64 = goal.phases.iter().map(|phase| u64::from(phase.steps)).sum();
        if last.saturating_mul(self.game().matrix().transition_count() as u64) > MAX_UNROLLED {
            return Err(too_large());
        }
        let starts = self.roots.iter().map(|&root| (root, 0));
        let (mut product, times) =
            self.product(starts, |_, &time, _| time <= last, |time, _, _| Ok(time + 1), budget)?;
        let earned = |state| {
            let paid = payoff.values[product.parent(state) as usize];
            product.game().rows(state).map({
                let is_last = times[state as usize] == last;
                move |_| if is_last { paid } else { NumberId::ZERO }
            })
        };
        let rewards =
            Rewards { values: product.game().states().flat_map(earned).collect(), numbers: payoff.numbers.clone() };
        let zero = set_of(times.len(), |state| times[state] > last);
        product.goal = Goal::total(Ends { zero, ..Ends::default() }, Forever::Sum, Some(rewards));
        Ok(product)
    }
}
