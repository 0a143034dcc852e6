//! A bound on a further objective, which lists must meet besides doing well in the main one.
//!
//! Each objective stays on a game of its own. That is sound because the opponents may reply to each in another way, and
//! it spares the searches the product of all.

use super::member::{SearchedMember, with_modes_of};
use crate::budget::{Budget, Stop};
use crate::objective::Objective;
use crate::solve::Threshold;

#[derive(Clone)]
pub struct ObjectiveConstraint<'a> {
    /// It is asked at its first root.
    pub objective: Objective<'a>,
    pub threshold: Threshold,
}

/// Says whether a short attempt proves that not even unrestricted members can do all that a problem asks.
pub type JointRefutation<'a> = dyn Fn(&Budget) -> bool + Sync + 'a;

impl<'a> ObjectiveConstraint<'a> {
    /// The same bound on an `objective` that is made from its own.
    pub fn on<'b>(&self, objective: Objective<'b>) -> ObjectiveConstraint<'b> {
        ObjectiveConstraint { objective, threshold: self.threshold.clone() }
    }

    /// `constraints` on the games on which the lists of `members` are memoryless.
    pub fn with_modes(constraints: &[Self], members: &[SearchedMember], budget: &Budget) -> Result<Vec<Self>, Stop> {
        let with_modes = |own: &Self| {
            Ok(with_modes_of(&own.objective, members, budget)?.map_or_else(|| own.clone(), |moded| own.on(moded)))
        };
        constraints.iter().map(with_modes).collect()
    }
}
