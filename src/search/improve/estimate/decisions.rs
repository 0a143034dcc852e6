//! What lists can decide: for each class of each member, the actions that are enabled there, the fair pick, or nothing.
//!
//! All members' classes have one numbering here, and so do all pairs of a class and an action, the *decisions*.

use std::ops::Range;

use crate::budget::{Budget, Stop};
use crate::game::ActionDistribution;
use crate::search::problem::{DistributionId, SearchedMember};
use crate::strategy::{Mode, Rule};

/// One of a member's deterministic distributions, or else [`FAIR_PICK`] or [`GAP`].
pub type Action = u32;
/// Where no rule decides.
pub const GAP: Action = 0;
pub const FAIR_PICK: Action = 1;
const FIRST_MOVE: Action = 2;

pub type DecisionId = u32;

pub struct Decisions<'a> {
    pub members: &'a [SearchedMember],
    /// The number of each member's first class.
    first_class: Vec<usize>,
    /// The decisions of class `c` are `first[c]..first[c + 1]`. The first of them is the gap.
    first: Vec<DecisionId>,
    actions: Vec<Action>,
}

/// The actions of `member` that are enabled in some class.
pub fn moves(member: &SearchedMember) -> Range<Action> {
    FIRST_MOVE..FIRST_MOVE + member.action_count() as Action
}

/// The distribution that one of [`moves`] stands for.
pub fn distribution_id(action: Action) -> DistributionId {
    DistributionId::from_raw(action - FIRST_MOVE)
}

/// The one of [`moves`] that stands for a deterministic distribution.
#[inline]
pub fn move_action(id: DistributionId) -> Action {
    FIRST_MOVE + id.raw()
}

/// The action of a deterministic `rule`, or [`GAP`] if it decides nowhere.
pub fn action_of(member: &SearchedMember, rule: &Rule) -> Action {
    match rule.distribution {
        ActionDistribution::Action(_) => member.move_of(rule).map_or(GAP, move_action),
        _ => FAIR_PICK,
    }
}

impl<'a> Decisions<'a> {
    pub fn new(members: &'a [SearchedMember], budget: &Budget) -> Result<Self, Stop> {
        let mut decisions = Decisions { members, first_class: Vec::new(), first: vec![0], actions: Vec::new() };
        for member in members {
            decisions.first_class.push(decisions.class_count());
            for class in 0..member.classes.count {
                budget.tick(class)?;
                let is_enabled = |&action: &Action| member.distributions[distribution_id(action)].enabled[class];
                decisions.actions.push(GAP);
                decisions.actions.extend(member.may_pick_fairly().then_some(FAIR_PICK));
                decisions.actions.extend(moves(member).filter(is_enabled));
                decisions.first.push(decisions.actions.len() as DecisionId);
            }
        }
        Ok(decisions)
    }

    pub fn class_count(&self) -> usize {
        self.first.len() - 1
    }

    pub fn count(&self) -> usize {
        self.actions.len()
    }

    /// The number that `class` of member number `member` has here.
    #[inline]
    pub fn class(&self, member: usize, class: usize) -> usize {
        self.first_class[member] + class
    }

    #[inline]
    pub fn of_class(&self, class: usize) -> Range<DecisionId> {
        self.first[class]..self.first[class + 1]
    }

    #[inline]
    pub fn action(&self, decision: DecisionId) -> Action {
        self.actions[decision as usize]
    }

    /// The action of member number `member` that takes the move of `action`, and sets `next_mode`.
    pub fn with_next_mode(&self, member: usize, action: Action, next_mode: Option<Mode>) -> Action {
        let count = self.members[member].classes.enabled.len() as Action;
        FIRST_MOVE + (action - FIRST_MOVE) % count + count * next_mode.map_or(0, |mode| mode.raw() + 1)
    }

    /// The decision for `action`, which must be enabled in `class`.
    #[inline]
    pub fn find(&self, class: usize, action: Action) -> DecisionId {
        self.of_class(class).find(|&decision| self.action(decision) == action).expect("an enabled action")
    }
}
