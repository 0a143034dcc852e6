//! What given lists of rules guarantee of several objectives.
//!
//! The lists leave an MDP in which every choice is the opponents'. Nothing here depends on how the lists were found, so
//! this is also what re-checks the witnesses of the search.

use super::achievability::holds;
use crate::budget::{Budget, Stop};
use crate::evaluate::Follower;
use crate::multi::problem::{MultiObjective, Numerics, Requirement, SignedValue, predicates};

/// A multi-objective query: clauses that must hold, and *free* criteria whose values are asked for.
#[derive(Clone, Copy)]
pub struct MultiQuery<'a> {
    pub objectives: &'a MultiObjective,
    /// The constraints, in conjunctive normal form.
    pub clauses: &'a [Vec<Requirement>],
    /// The indices of the free criteria.
    pub free: &'a [usize],
    /// The relative precision of the values, or 0 for exact ones.
    pub precision: f64,
    pub budget: &'a Budget,
}

impl MultiQuery<'_> {
    /// What `followers` guarantee of each free criterion, negated where it is minimised; `None` if a clause fails.
    pub fn evaluate(&self, followers: &[Follower]) -> Result<Option<Vec<SignedValue>>, Stop> {
        self.evaluate_if(followers, |_| true)
    }

    /// As [`Self::evaluate`], but also `None` if `is_wanted` rejects upper bounds on the values. Those are cheap, so a
    /// search can discard dominated lists before their clauses are checked.
    pub fn evaluate_if(
        &self,
        followers: &[Follower],
        is_wanted: impl Fn(&[f64]) -> bool,
    ) -> Result<Option<Vec<SignedValue>>, Stop> {
        let induced = self.objectives.induced_by(followers, self.budget)?;
        let induced = induced.with_corners_for(self.clauses, self.budget)?.unwrap_or(induced);
        let mdp = induced.without_coalition(self.budget);
        let free = || self.free.iter().map(|&index| &induced.criteria[index]);
        let upper_bounds: Result<Vec<f64>, Stop> =
            free().map(|criterion| Ok(criterion.value(&mdp, Numerics::Floats)?.bounds.upper)).collect();
        // A value that cannot be computed is an error only if the clauses hold, and then comes up again below.
        let is_rejected = upper_bounds.is_ok_and(|bounds| !is_wanted(&bounds));
        if is_rejected || !holds(&mdp, &predicates(&induced.criteria, self.clauses))? {
            return Ok(None);
        }
        free().map(|criterion| criterion.value_within(&mdp, self.precision / 8.0).map(Some)).collect()
    }
}
