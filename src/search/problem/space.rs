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

    /// The bound on the size of the list of `member` alone.
    pub fn of(self, member: &SearchedMember) -> usize {
        member.spec().max_size.map_or(self.each, |own| own.min(self.each))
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
        let least = |member: &SearchedMember| member.shortest_list().size();
        let greatest = members.iter().map(|member| self.of(member)).fold(0, usize::saturating_add);
        let range = members.iter().map(least).sum()..=self.total.min(greatest);
        (!range.is_empty() && members.iter().all(|member| least(member) <= self.of(member))).then_some(range)
    }
}
