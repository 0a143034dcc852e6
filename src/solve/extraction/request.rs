//! The policy of a [`Solution`], which is computed only on request.

use super::mixed::mixed_policy;
use super::turn_based::pure_policy;
use crate::budget::Stop;
use crate::solve::{Ending, NoPolicy, Policy, Side, Solution, Threshold};

impl Solution<'_> {
    /// An optimal memoryless policy of `side`, mixed in the states that are matrix games, or why there is none.
    ///
    /// The policy is checked: the MDP that it leaves to the other side is solved, and at each root its bounds overlap
    /// those of this solution, or lie within a relative 1e-6 of them.
    pub fn policy(&mut self, side: Side) -> Result<Result<Policy, NoPolicy>, Stop> {
        let Solution { arena, goal, effort, .. } = *self;
        if !goal.phases.is_empty() {
            return Ok(Err(NoPolicy::NeedsStepCounter));
        } else if let Ending::IfReached(_) = goal.ending {
            return Ok(Err(NoPolicy::NeedsRewardCounter));
        } else if !arena.is_simultaneous() {
            return Ok(pure_policy(arena, goal, side, &self.bounds, effort)?.ok_or(NoPolicy::NotFound));
        } else if let Some(policy) = mixed_policy(arena, goal, side, &self.bounds, effort)? {
            return Ok(Ok(policy));
        }
        for &root in arena.roots() {
            match self.exactly(root).and_then(|value| self.meets(root, &Threshold { side, strict: false, value })) {
                Ok(Some(false)) => return Ok(Err(NoPolicy::NotAttained)),
                Ok(_) | Err(Stop::Limit(_)) => {}
                Err(stop) => return Err(stop),
            }
        }
        Ok(Err(NoPolicy::NotFound))
    }
}
