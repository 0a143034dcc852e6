//! Whether a side has a strategy that meets a threshold. The value decides that, except where it equals the threshold
//! in a concurrent game: there it may be a limit that no strategy attains.

use std::cmp::Ordering;

use super::goals::{bounds, exact};
use super::{Bellman, Effort, Ending, Forever, Side, Solution, Threshold, Value, concurrent};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Interval, Scalar};

impl Solution<'_> {
    /// Whether the side of `threshold` has a strategy that meets it from `state`. The answer is `None` only if the
    /// threshold is not known exactly, and lies too close to the value.
    pub fn meets(&mut self, state: StateId, threshold: &Threshold) -> Result<Option<bool>, Stop> {
        let (verdicts, stop) = self.verdicts(&[state], threshold);
        stop.map_or(Ok(verdicts[0]), Err)
    }

    /// For each of `states`, whether the side of `threshold` has a strategy that meets it. If work had to stop and left
    /// some undecided, the reason is returned too.
    pub fn verdicts(&mut self, states: &[StateId], threshold: &Threshold) -> (Vec<Option<bool>>, Option<Stop>) {
        let (goal, may_be_limit) = (self.goal, self.may_be_limit(threshold));
        // Where the value may be a limit, it matters whether it equals the threshold or exceeds it.
        let admits = |value: &Value| {
            threshold
                .admits(value, goal)
                .filter(|&met| !(met && may_be_limit && value.compare(&threshold.value).is_none()))
        };
        let mut stop = self.refine(states, |value| value.exact.is_some() || admits(value).is_some()).err();
        let mut verdicts: Vec<_> = states.iter().map(|&state| admits(&self.at(state))).collect();
        let is_tied =
            |&state: &StateId| may_be_limit && self.at(state).compare(&threshold.value) == Some(Ordering::Equal);
        let tied: Vec<StateId> = states.iter().copied().filter(is_tied).collect();
        if !tied.is_empty() {
            let attained = self.attained(&tied, threshold);
            let open = verdicts.iter_mut().zip(states).filter(|(_, state)| is_tied(state));
            open.enumerate()
                .for_each(|(index, (verdict, _))| *verdict = attained.as_ref().ok().and_then(|all| all[index]));
            let unsure =
                || Stop::Limit("the value equals the threshold, and may be a limit that nothing attains".into());
            stop = stop.or(attained.map_or_else(Some, |all| all.contains(&None).then(unsure)));
        }
        (verdicts, stop)
    }

    /// Whether a value that equals the threshold may be a limit that no strategy attains.
    fn may_be_limit(&self, threshold: &Threshold) -> bool {
        let (Ending::Total(_, forever), true) = (&self.goal.ending, self.arena.is_simultaneous()) else { return false };
        let is_trivial = match threshold.side {
            Side::Max => threshold.value.bounds == Interval::ZERO,
            Side::Min => threshold.value.bounds == Interval::ONE && self.goal.is_probability(),
        };
        let infinite = |&state: &StateId| self.bounds[state as usize].upper == f64::INFINITY;
        // Max may have to give up a little value for a move that threatens Min with infinity.
        let deters = || *forever == Forever::Infinity && self.arena.states().iter().any(infinite);
        // Rewards are negative only where every play ends, and then all values are attained.
        let signed = || self.goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
        !threshold.strict && !is_trivial && (forever.progress_side() == threshold.side || deters()) && !signed()
    }

    /// For each of `states`, whose values equal the threshold, whether a strategy attains that value.
    fn attained(&self, states: &[StateId], threshold: &Threshold) -> Result<Vec<Option<bool>>, Stop> {
        let (budget, side, value) = (self.effort.budget, threshold.side, threshold.value.bounds);
        let arena = self.arena.rooted_at(states, budget)?;
        if threshold.is_qualitative(self.goal) || value == Interval::ZERO {
            let almost_sure = bounds(&arena, self.goal, Effort { limit_sure: false, sweeps: 0, ..self.effort })?;
            return Ok(states.iter().map(|&state| Some(almost_sure[state as usize] == value)).collect());
        } else if arena.matrix().has_intervals() {
            return Ok(vec![None; states.len()]);
        }
        let (goal, has_phases) = (self.goal.without_phases(), !self.goal.phases.is_empty());
        let Ending::Total(ends, forever) = &goal.ending else { unreachable!("no other value is a limit") };
        let seed = if has_phases { &bounds(&arena, &goal, self.effort)? } else { &self.bounds };
        let values = match exact(&arena, &goal, self.effort, seed) {
            Ok(exact) => exact.into_iter().map(Value::exactly).collect(),
            Err(stop) => self.partly_exact(&arena, &goal, seed, stop)?,
        };
        let bellman = Bellman::new(&arena, goal.rewards.as_ref());
        let attained = |favoured| concurrent::attained(&bellman, (ends, *forever), &values, side, favoured, budget);
        let (proved, is_exact) = (attained(side.other())?, |state: StateId| values[state as usize].exact.is_some());
        let all_exact = arena.states().iter().all(|&state| is_exact(state));
        if has_phases {
            // Finitely many steps always have optimal moves, so it is enough that all values after the phases are
            // attained.
            return Ok(vec![(all_exact && proved.is_full()).then_some(true); states.len()]);
        }
        let possible = if all_exact { proved.clone() } else { attained(side)? };
        let verdict = |&state: &StateId| {
            Some(proved[state as usize])
                .filter(|&is_attained| is_exact(state) && is_attained == possible[state as usize])
        };
        Ok(states.iter().map(verdict).collect())
    }
}
