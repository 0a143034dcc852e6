//! Rounds of growing size, until the bounds answer the question.
//!
//! A round explores breadth first, solves what is explored, and then runs trials. The first two exhaust a finite belief
//! MDP and settle its cycles; the trials do better on an infinite one. The schedule rests on the count of work, so a
//! run can be repeated.

use fastrand::Rng;

use super::bounded::BoundedBeliefs;
use super::pomdp::Pomdp;
use super::trials::trial;
use super::truncated::{Breadth, Outlook, Truncated};
use super::unfolding::BeliefId;
use crate::budget::{Budget, Stop};
use crate::number::Interval;
use crate::objective::Objective;
use crate::solve::{self, Effort, Side, Solution, Threshold, Value};

/// The work of the first round's breadth-first exploration. Each round doubles it.
const FIRST_QUOTA: u64 = 200_000;
/// Trials get this many times as much, and at least what the rest of their round has taken.
const TRIALS_PER_QUOTA: u64 = 3;
/// Each round lets a trial take so many more steps.
const DEPTH_PER_ROUND: usize = 12;
/// Trials leave a root alone whose bounds are this close. Only exhausting its beliefs can still help.
const FINEST_FOR_TRIALS: f64 = 1e-9;

/// The best value of `objective` for a player who sees only `observations`, and remembers all of them.
///
/// From each root on its own, the player knows where it starts. The game must have one player, and the goal must be a
/// total or end in a payoff.
#[derive(Clone, Copy)]
pub struct BeliefQuestion<'a> {
    pub objective: &'a Objective<'a>,
    pub side: Side,
    /// One for each state of the model. States with the same observation must offer the same labels, each once.
    pub observations: &'a [u32],
    /// No round starts after this much work, in the units of [`Budget::spend`].
    pub work: u64,
}

/// Whether some strategy meets `threshold`, if `value`, one of [`BeliefQuestion::values`], tells.
///
/// Unlike the solver's, these bounds are not sharp, so only their ends can be compared. The worse one is attained by a
/// strategy. The value itself need not be, but is wherever it is known exactly.
pub fn is_met(threshold: &Threshold, value: &Value) -> Option<bool> {
    let meets = |value: &Value| {
        let order = value.compare(&threshold.value)?;
        Some(order == threshold.side.better() || order.is_eq() && !threshold.strict)
    };
    let at_end = |end: f64| match end {
        f64::NEG_INFINITY => Some(threshold.side == Side::Min),
        end => meets(&Value::within(Interval::point(end))),
    };
    match value.exact {
        Some(_) => meets(value),
        None => at_end(value.bounds.lower).filter(|&own| at_end(value.bounds.upper) == Some(own)),
    }
}

/// As many sweeps as `work` pays for, over a matrix with so many `transitions`.
pub(super) fn effort(work: u64, transitions: usize, budget: &Budget) -> Effort<'_> {
    let full = Effort::new(budget);
    Effort { sweeps: (work / (10 * transitions as u64)).clamp(50, full.sweeps as u64) as usize, ..full }
}

impl BeliefQuestion<'_> {
    /// The value of each root, refined until it passes `enough`, which an exact value must. If work had to stop before
    /// that, the reason is returned too.
    pub fn values(&self, enough: impl Fn(&Value) -> bool, budget: &Budget) -> (Vec<Value>, Option<Stop>) {
        let budget = &budget.counted_apart();
        let mut values = vec![Value::within(self.objective.goal.range()); self.objective.roots.len()];
        let stop = Pomdp::new(self.objective, self.side, self.observations, budget).and_then(|pomdp| {
            let mut beliefs = self.first_beliefs(&pomdp, budget)?;
            let outcome = self.explore(&mut beliefs, &enough, &mut values);
            read(&beliefs, &mut values);
            outcome
        });
        (values, stop.err())
    }

    pub(super) fn first_beliefs<'a>(
        &self,
        pomdp: &'a Pomdp<'a>,
        budget: &'a Budget,
    ) -> Result<BoundedBeliefs<'a>, Stop> {
        BoundedBeliefs::new(pomdp, effort(self.work.max(1 << 30), pomdp.matrix().transition_count(), budget))
    }

    /// Works on the first roots, one for each of `values`. Writes exact values into `values` if it finds them.
    /// Otherwise the result is in the bounds of `beliefs`.
    pub(super) fn explore(
        &self,
        beliefs: &mut BoundedBeliefs,
        enough: &impl Fn(&Value) -> bool,
        values: &mut [Value],
    ) -> Result<(), Stop> {
        let (budget, mut random, mut quota) = (beliefs.budget, Rng::with_seed(0), FIRST_QUOTA);
        let start = budget.spent();
        let left = || self.work.saturating_sub(budget.spent() - start);
        let open = |beliefs: &BoundedBeliefs, values: &mut [Value]| -> (Vec<usize>, Vec<BeliefId>) {
            read(beliefs, values);
            (0..values.len())
                .filter(|&index| !enough(&values[index]))
                .map(|index| (index, beliefs.roots[index]))
                .unzip()
        };
        for round in 1.. {
            let (indices, roots) = open(beliefs, values);
            if roots.is_empty() {
                break;
            } else if left() == 0 {
                let count = beliefs.unfolding.len();
                return Err(Stop::Limit(format!(
                    "the limit on work was reached after {count} beliefs; `--timeout` takes its place"
                )));
            }
            let before = budget.spent();
            let truncated = Truncated::new(beliefs, &roots, Breadth::Relevant, before + quota.min(left()))?;
            if truncated.is_closed {
                let arena = truncated.arena(Outlook::Optimistic, budget)?;
                let mut solution = Solution::new(&arena, &truncated.goal, Effort::new(budget))?;
                let refined = solution.refine(&truncated.roots, enough);
                indices.into_iter().zip(&truncated.roots).for_each(|(index, &root)| values[index] = solution.at(root));
                return refined;
            }
            tighten_by_solving(beliefs, &truncated, quota)?;
            drop(truncated);

            let until = budget.spent() + (TRIALS_PER_QUOTA * quota).max(budget.spent() - before).min(left());
            let mut roots = roots;
            while budget.spent() < until && !roots.is_empty() {
                let index = random.u32(..roots.len() as u32) as usize;
                let bounds = beliefs.unfolding.pomdp.score(beliefs.bounds(roots[index]));
                if bounds.is_within(FINEST_FOR_TRIALS) || enough(&Value::within(bounds)) {
                    roots.swap_remove(index);
                } else {
                    trial(beliefs, roots[index], DEPTH_PER_ROUND * round, &mut random)?;
                }
            }
            quota *= 2;
        }
        Ok(())
    }
}

/// Narrows `values` to the bounds of the roots.
pub(super) fn read(beliefs: &BoundedBeliefs, values: &mut [Value]) {
    for (value, &root) in values.iter_mut().zip(&beliefs.roots).filter(|(value, _)| value.exact.is_none()) {
        *value = Value::within(value.bounds.meet(beliefs.unfolding.pomdp.score(beliefs.bounds(root))));
    }
}

/// Solves `truncated` with each kind of cut-off, and about so much `work`.
fn tighten_by_solving(beliefs: &mut BoundedBeliefs, truncated: &Truncated, work: u64) -> Result<(), Stop> {
    let (budget, transitions) = (beliefs.budget, truncated.matrix.transition_count());
    for outlook in [Outlook::Optimistic, Outlook::Pessimistic] {
        let arena = truncated.arena(outlook, budget)?;
        let values = solve::bounds(&arena, &truncated.goal, effort(4 * work, transitions, budget))?;
        budget.spend(100 * transitions);
        for &state in arena.states() {
            let score = beliefs.unfolding.pomdp.score(values[state as usize]);
            let bounds = match outlook {
                Outlook::Optimistic => Interval { upper: score.upper, ..Interval::ANY },
                _ => Interval { lower: score.lower, ..Interval::ANY },
            };
            truncated.belief(state).into_iter().for_each(|id| beliefs.tighten(id, bounds));
        }
    }
    Ok(())
}
