//! The lists that a search ranges over: one for each searched member, within bounds on their sizes.

use std::ops::RangeInclusive;

use super::member::SearchedMember;
use crate::budget::Budget;
use crate::search::tuning::Tuning;

/// Bounds on the size of each list and of all together. `usize::MAX` stands for no bound.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub each: usize,
    pub total: usize,
}

/// All that a search needs besides its judge.
#[derive(Clone, Copy)]
pub struct SearchSpace<'a> {
    pub members: &'a [SearchedMember],
    pub sizes: Sizes,
    pub tuning: &'a Tuning,
    pub budget: &'a Budget,
}

impl Sizes {
    pub const UNBOUNDED: Sizes = Sizes { each: usize::MAX, total: usize::MAX };

    pub fn is_unbounded(self) -> bool {
        self.each == usize::MAX && self.total == usize::MAX
    }

    /// The bounds from the least that some lists for `members` fit up to this one, each with the number that varies:
    /// the size of each list if that is bounded, and otherwise the total.
    pub fn rising(self, members: &[SearchedMember]) -> Vec<(usize, Sizes)> {
        let varies_each = self.each != usize::MAX;
        let at = |size| (size, if varies_each { Sizes { each: size, ..self } } else { Sizes { total: size, ..self } });
        (1..=self.each.min(self.total)).map(at).filter(|(_, sizes)| sizes.range(members).is_some()).collect()
    }

    /// The least and the greatest total size of lists for `members`, if any fit.
    pub fn range(self, members: &[SearchedMember]) -> Option<RangeInclusive<usize>> {
        let least: Vec<usize> = members.iter().map(|member| member.shortest_list().size()).collect();
        let range = least.iter().sum()..=self.total.min(self.each.saturating_mul(members.len()));
        (!range.is_empty() && least.iter().all(|&size| size <= self.each)).then_some(range)
    }
}
