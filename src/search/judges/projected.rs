//! The judge for a projection. It wants every list within a limit on regret, and keeps those that it is shown. If an
//! enumeration ends without showing it any, the limit cannot be kept.

use crate::budget::Stop;
use crate::search::judge::{Judge, PrefixBound};
use crate::search::problem::{ListProfile, UpperScores};
use crate::search::prune::RegretLimit;
use crate::strategy::Strategy;

pub struct ProjectedJudge<'a> {
    pub limit: RegretLimit<'a>,
    /// The lists of the one member that are within the limit.
    pub within_limit: Vec<Strategy>,
}

impl Judge for ProjectedJudge<'_> {
    type Finding = Vec<Strategy>;

    fn wants(&self, _: &[f64]) -> bool {
        true
    }

    fn evaluate(&self, profile: ListProfile) -> Result<Option<Self::Finding>, Stop> {
        Ok(Some(profile.lists))
    }

    fn accept(&mut self, lists: Self::Finding) -> Result<(), Stop> {
        self.within_limit.extend(lists);
        Ok(())
    }

    fn bound_prefix(&self, _: &ListProfile) -> Result<Option<PrefixBound>, Stop> {
        Ok(Some(PrefixBound { upper: UpperScores::new(), reached: None }))
    }

    fn best_lists(&self) -> Option<&[Strategy]> {
        self.within_limit.get(..1)
    }

    fn improvements(&self) -> usize {
        self.within_limit.len()
    }

    fn is_satisfied(&self) -> bool {
        false
    }

    fn regret_limit(&self, _: usize) -> Option<RegretLimit<'_>> {
        Some(self.limit)
    }
}
