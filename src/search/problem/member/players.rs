//! The players who follow the searched lists.

use super::SearchedMember;
use crate::game::{PlayerId, StateId};
use crate::objective::Objective;
use crate::strategy::{ClassId, Classes};

/// A player who follows the list of a searched member. Only under `symmetric` has a member more than one.
#[derive(Clone, Copy)]
pub struct SearchedPlayer<'a> {
    /// The position of that member.
    pub member: usize,
    pub player: PlayerId,
    pub classes: &'a Classes,
}

impl<'a> SearchedPlayer<'a> {
    /// The players of all `members`, in order.
    pub fn of(members: impl IntoIterator<Item = &'a SearchedMember>) -> Vec<Self> {
        let mut all = Vec::new();
        for (member, own) in members.into_iter().enumerate() {
            all.push(SearchedPlayer { member, player: own.player(), classes: &own.classes });
            all.extend(own.copies.iter().map(|&(player, ref classes)| SearchedPlayer { member, player, classes }));
        }
        all
    }

    /// Its class in a state of `objective`.
    #[inline]
    pub fn class_of(self, objective: &Objective, state: StateId) -> ClassId {
        self.classes.class_in(objective, self.player, state)
    }
}
