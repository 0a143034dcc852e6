//! Step unrolling: a step counter in the state turns a step-bounded goal into an unbounded one.
//!
//! The optimal strategy for a goal with phases (`F<=n`, `C<=n`, `I=n`) depends on the number of steps taken. On the
//! product of the game with a counter it is memoryless, so methods that need one value and one best action in each
//! state apply. [`StepCounter`] says what a goal means at each step; [`unroll`] builds the product for one objective,
//! and `multi` builds it for several, which share one counter.

use crate::budget::{Budget, Stop};
use crate::game::{Rewards, StateId, set_of};
use crate::number::NumberId;
use crate::objective::{MemoryKind, Objective, ObjectiveMemory};
use crate::solve::{Ending, Ends, Forever, Goal};

/// One objective is unrolled only if its transitions times its counted steps are at most this many.
const MAX_UNROLLED: u64 = 30_000_000;

/// Whether a goal is settled in some state after some number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GoalStatus {
    Running,
    /// The play has ended with a last payoff of 0.
    EndedWithZero,
    /// The play has ended with a last payoff of 1.
    EndedWithOne,
}

/// Reads a goal with phases as a function of the state and the number of steps taken.
///
/// A goal without phases can end only with a payoff of 0 or 1. Any other final payoff, as that of `I=n`, becomes the
/// reward of one extra step, after which the play ends with 0.
#[derive(Clone, Copy)]
pub struct StepCounter<'a> {
    goal: &'a Goal,
    horizon: u64,
    /// The final payoff of each state, if an extra step pays it.
    extra_step: Option<&'a Rewards>,
}

impl<'a> StepCounter<'a> {
    /// Takes an extra step only if some final payoff is neither 0 nor 1.
    pub fn new(goal: &'a Goal) -> Self {
        Self::with_extra_step_if(goal, |payoff| payoff.numbers.ids().count() > 2)
    }

    /// Takes an extra step for every final payoff of a reward goal, so that its value is a sum of rewards alone.
    pub fn paying_by_rewards(goal: &'a Goal) -> Self {
        Self::with_extra_step_if(goal, |_| !goal.is_probability())
    }

    fn with_extra_step_if(goal: &'a Goal, is_needed: impl Fn(&Rewards) -> bool) -> Self {
        let extra_step = match &goal.ending {
            Ending::Payoff(payoff) if is_needed(payoff) => Some(payoff),
            _ => None,
        };
        StepCounter { goal, horizon: goal.horizon(), extra_step }
    }

    /// The number of steps in all phases together.
    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    /// The status of a play that was running so far, and is in `state` after `steps` steps.
    pub fn status(&self, state: StateId, steps: u64) -> GoalStatus {
        let ended = |with_one| if with_one { GoalStatus::EndedWithOne } else { GoalStatus::EndedWithZero };
        let mut phase_end = 0;
        let phase = self.goal.phases.iter().find(|phase| {
            phase_end += u64::from(phase.steps);
            steps < phase_end
        });
        let ends = match (phase, &self.goal.ending) {
            (Some(phase), _) => &phase.ends,
            (None, Ending::Total(ends, _)) => ends,
            (None, Ending::Payoff(payoff)) if self.extra_step.is_none() => {
                return ended(payoff.values[state as usize] == NumberId::ONE);
            }
            (None, Ending::Payoff(_)) if steps > self.horizon => return GoalStatus::EndedWithZero,
            _ => return GoalStatus::Running,
        };
        if ends.contains(state) { ended(ends.one.contains(state as usize)) } else { GoalStatus::Running }
    }

    /// If the step that follows `steps` others is the extra one, what it earns by the state that it leaves.
    pub fn extra_reward(&self, steps: u64) -> Option<&'a Rewards> {
        self.extra_step.filter(|_| steps == self.horizon)
    }

    /// The ending of the unrolled goal on a product with `count` states, given the status in each of them.
    pub fn ending(&self, count: usize, status: impl Fn(usize) -> GoalStatus) -> Ending {
        let with = |wanted| set_of(count, |state| status(state) == wanted);
        let forever = if let Ending::Total(_, forever) = self.goal.ending { forever } else { Forever::Sum };
        Ending::Total(Ends { zero: with(GoalStatus::EndedWithZero), one: with(GoalStatus::EndedWithOne) }, forever)
    }

    fn can_unroll(&self, objective: &Objective) -> bool {
        matches!(self.goal.ending, Ending::Payoff(_) | Ending::Total(..))
            && self.horizon.saturating_mul(objective.game().matrix().transition_count() as u64) <= MAX_UNROLLED
    }
}

/// An objective without phases that has the same value from `roots`: the product of the game with a step counter.
/// It stops with a limit if that would be too large.
pub fn unroll(objective: &Objective, roots: &[StateId], budget: &Budget) -> Result<Objective<'static>, Stop> {
    let counter = StepCounter::new(&objective.goal);
    if !counter.can_unroll(objective) {
        return Err(Stop::Limit("the game is too large to follow for so many counted steps".into()));
    }
    // Later steps are all alike, so the counter stops here.
    let last = counter.horizon + u64::from(counter.extra_step.is_some());
    let starts = roots.iter().map(|&root| (root, 0));
    let is_running = |state, &steps: &u64, _| counter.status(state, steps) == GoalStatus::Running;
    let (mut product, steps) = objective.product(starts, is_running, |steps, _, _| Ok(last.min(steps + 1)), budget)?;

    if let Some(payoff) = counter.extra_step {
        debug_assert!(objective.goal.rewards.is_none(), "a goal with an arbitrary final payoff has no other rewards");
        let earned = |state: StateId| {
            let extra = counter.extra_reward(steps[state as usize]);
            let reward = extra.map_or(NumberId::ZERO, |payoff| payoff.values[product.parent(state) as usize]);
            product.game().rows(state).map(move |_| reward)
        };
        let values = product.game().states().flat_map(earned).collect();
        product.goal.rewards = Some(Rewards { values, numbers: payoff.numbers.clone() });
    }
    product.goal.ending =
        counter.ending(steps.len(), |state| counter.status(product.parent(state as StateId), steps[state]));
    product.goal.phases.clear();
    let of_state = steps.iter().map(|&taken| counter.horizon.saturating_sub(taken) as u32).collect();
    product.memory = Some(ObjectiveMemory { kind: MemoryKind::StepsLeft, of_state });
    Ok(product)
}

/// As [`unroll`], for a caller that can do without. It gives `None` if the product would be too large, or would have an
/// extra step, in which the players seem to make a move that the objective does not have.
pub fn try_unroll(
    objective: &Objective,
    roots: &[StateId],
    budget: &Budget,
) -> Result<Option<Objective<'static>>, Stop> {
    let counter = StepCounter::new(&objective.goal);
    (counter.extra_step.is_none() && counter.can_unroll(objective))
        .then(|| unroll(objective, roots, budget))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Rows, set_with};
    use crate::number::{Exact, Numbers, Rational};
    use crate::solve::{self, Effort, Phase, Side};

    /// A ring of four states. Each has a row that moves on by one or stays, and one that moves on by one or two.
    fn ring() -> Game {
        let mut rows = Rows::new(Numbers::default());
        let half = rows.numbers.intern(Rational::ONE / Rational::from(2));
        for (state, other) in (0..4).flat_map(|state| [(state, 0), (state, 2)]) {
            rows.add((state + 1) % 4, half);
            rows.add((state + other) % 4, half);
            rows.close();
        }
        Game::without_players(vec![0], vec![0, 2, 4, 6, 8], rows.into_matrix(4))
    }

    /// The rewards 0, 1, 2 and so on.
    fn rising(count: u32) -> Rewards {
        let mut numbers = Numbers::default();
        Rewards { values: (0..count).map(|reward| numbers.intern(reward.into())).collect(), numbers }
    }

    fn after(steps: u32, ending: Ending, rewards: Option<Rewards>) -> Goal {
        Goal { phases: vec![Phase { steps, ends: Ends::default() }], ending, rewards }
    }

    fn value(objective: &Objective, side: Side) -> Exact {
        let budget = Budget::default();
        let (arena, effort) =
            (objective.coalition_game(&objective.roots, &[], side, &budget).unwrap(), Effort::new(&budget));
        let bounds = solve::bounds(&arena, &objective.goal, effort).unwrap();
        solve::exact(&arena, &objective.goal, effort, &bounds).unwrap().swap_remove(objective.roots[0] as usize)
    }

    #[test]
    fn unrolling_keeps_the_value_of_every_kind_of_counted_goal() {
        let (game, budget) = (ring(), Budget::default());
        let ends = Ends { zero: set_with(4, [2]), one: set_with(4, [3]) };
        let payoff = |states: &[StateId]| Ending::Payoff(Rewards::indicator(&set_with(4, states.iter().copied())));
        for steps in 0..5 {
            let goals = [
                Goal { phases: vec![Phase { steps, ends: ends.clone() }], ending: payoff(&[3]), rewards: None },
                after(steps, Ending::Total(ends.clone(), Forever::Sum), None),
                after(steps, Ending::Total(ends.clone(), Forever::One), None),
                after(steps, payoff(&[]), Some(rising(8))),
                after(steps, Ending::Payoff(rising(4)), None),
            ];
            for (index, goal) in goals.into_iter().enumerate() {
                let counted = Objective::new(&game, goal, &[0]);
                let unrolled = unroll(&counted, &[0], &budget).unwrap();
                assert!(unrolled.goal.phases.is_empty());
                for side in [Side::Max, Side::Min] {
                    assert_eq!(value(&unrolled, side), value(&counted, side), "goal {index} with {steps} steps");
                }
                assert_eq!(try_unroll(&counted, &[0], &budget).unwrap().is_some(), index < 4);
            }
        }
    }

    #[test]
    fn too_many_steps_are_not_unrolled() {
        let (game, budget) = (ring(), Budget::default());
        let counted = Objective::new(&game, after(2_000_000, Ending::Total(Ends::default(), Forever::Sum), None), &[0]);
        assert!(matches!(unroll(&counted, &[0], &budget), Err(Stop::Limit(reason)) if reason.contains("too large")));
        assert!(try_unroll(&counted, &[0], &budget).unwrap().is_none());
    }
}
