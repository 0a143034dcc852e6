//! The coalitions of a natural equilibrium, and the lists that each may have.

use std::ops::Range;

use crate::budget::{Budget, Stop};
use crate::evaluate::{Follower, apply};
use crate::number::Rational;
use crate::objective::Objective;
use crate::search::problem::{MemberSpec, SearchedMember, Sizes};
use crate::solve::Side;
use crate::strategy::{Classes, Strategy};

/// Members whose lists are searched for, each with its classes in the model.
pub type Members<'a> = Vec<(&'a MemberSpec, &'a Classes)>;

/// One coalition.
pub struct Party<'a> {
    /// Its payoff from one root, before any list is fixed.
    pub objective: &'a Objective<'a>,
    pub declared: Vec<Follower<'a>>,
    pub searched: Members<'a>,
    /// All its members, as they may deviate: without their declared lists and sketches.
    pub deviating: Members<'a>,
    pub sizes: Sizes,
}

/// Every player is in one of the `parties`, and total lists leave no choice open. Where a method takes `lists`, they are
/// one for each searched member of each party in turn.
pub struct StabilityProblem<'a> {
    pub parties: &'a [Party<'a>],
    /// The model from the same root, with a goal that ends no play. What a list does off the path can deter a deviation.
    pub whole: &'a Objective<'a>,
    /// Whether the payoffs are gains or costs.
    pub side: Side,
    /// The most that a coalition may gain by deviating from a stable profile.
    pub regret: &'a Rational,
    pub budget: &'a Budget,
}

pub(super) fn following<'f>(members: &Members<'f>, lists: &'f [Strategy]) -> impl Iterator<Item = Follower<'f>> {
    members.iter().zip(lists).map(|(&(spec, classes), strategy)| Follower { player: spec.player, classes, strategy })
}

impl Party<'_> {
    /// Whether the lists of a deviation are also lists that it may have in a profile.
    pub(super) fn is_free(&self) -> bool {
        self.declared.is_empty() && self.searched.iter().all(|(spec, _)| spec.head.is_empty() && spec.tail.is_empty())
    }

    /// Some of its `members`, with the classes that matter to `objective`.
    pub(super) fn space(
        &self,
        members: &Members,
        objective: &Objective,
        budget: &Budget,
    ) -> Result<Vec<SearchedMember>, Stop> {
        let greatest = Some(self.sizes.each.min(self.sizes.total)).filter(|_| !self.sizes.is_unbounded());
        let member = |&(spec, classes): &(&MemberSpec, _)| {
            let spec = MemberSpec { max_size: spec.max_size.into_iter().chain(greatest).min(), ..spec.clone() };
            SearchedMember::new(spec.clone(), classes, spec.kind, objective, budget)
        };
        members.iter().map(member).collect()
    }
}

impl<'a> StabilityProblem<'a> {
    /// The positions of the lists of `party` among those of all.
    pub(super) fn places(&self, party: usize) -> Range<usize> {
        let start = self.parties[..party].iter().map(|own| own.searched.len()).sum();
        start..start + self.parties[party].searched.len()
    }

    /// The declared members of all parties but `absent`, and the searched ones if there are `lists`.
    pub(super) fn followers<'f>(&self, lists: &'f [Strategy], absent: Option<usize>) -> Vec<Follower<'f>>
    where
        'a: 'f,
    {
        let present = self.parties.iter().enumerate().filter(|&(index, _)| Some(index) != absent);
        let of_party = |(index, own): (usize, &'f Party<'f>)| {
            let lists = lists.get(self.places(index)).unwrap_or_default();
            own.declared.iter().copied().chain(following(&own.searched, lists))
        };
        present.flat_map(of_party).collect()
    }

    /// What `followers` leave of the objective of `party`.
    pub(super) fn left_by(&self, party: usize, followers: &[Follower]) -> Result<Objective<'static>, Stop> {
        let objective = self.parties[party].objective;
        Ok(apply(objective, &objective.roots, followers, self.budget)?.objective)
    }
}
