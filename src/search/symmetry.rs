//! One list for several members, as `symmetric` asks.
//!
//! The members' actions are numbered alike, in a copy of the game, and their classes are joined. They are then one
//! searched member, whose list several players follow. So a search goes through one list and one set of probabilities,
//! however many players there are.

use super::problem::{MemberSpec, SearchedMember, Sizes};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, PlayerId, everything};
use crate::objective::Objective;
use crate::strategy::{ClassId, Classes, Strategy};

pub struct Symmetry<'a> {
    members: &'a [SearchedMember],
    /// The one member that stands for them all. It numbers an action by its place among the `counterparts`.
    pub joined: [SearchedMember; 1],
}

fn counterparts(member: &SearchedMember) -> &[ActionId] {
    member.spec().counterparts.as_deref().expect("a symmetric member")
}

/// The number that the joined member has for an `action` of `member`. Only its moves have one.
fn common(member: &SearchedMember, action: ActionId) -> Option<ActionId> {
    counterparts(member).iter().position(|&own| own == action).map(ActionId::new)
}

impl<'a> Symmetry<'a> {
    /// `None` unless `members` follow one list.
    pub fn of(members: &'a [SearchedMember], budget: &Budget) -> Result<Option<Self>, Stop> {
        let first = &members[0];
        if first.spec().counterparts.is_none() {
            return Ok(None);
        }
        let number = |member, action| common(member, action).expect("each move has a counterpart");
        let parts = Vec::from_iter(members.iter().map(|member| &member.classes));
        let all = Classes::joined(&parts, |index, action| number(&members[index], action), budget)?;
        let kept = Vec::from_iter((0..all.count).map(ClassId::new));
        let mut class_maps = all.class_of.chunks(first.classes.class_of.len()).map(<[_]>::to_vec);
        let class_of = class_maps.next().expect("the first member's");
        let classes = all.select(&kept, class_of, &everything(all.count), first.kind.modes, budget)?;
        let copy = |(member, class_of): (&SearchedMember, _)| (member.player(), classes.of_other_states(class_of));
        let copies = members[1..].iter().zip(class_maps).map(copy).collect();
        let numbers = |actions: &[ActionId]| actions.iter().map(|&action| number(first, action)).collect();
        let spec = MemberSpec {
            last_actions: numbers(&first.spec().last_actions),
            last_after_command: numbers(&first.spec().last_after_command),
            counterparts: None,
            is_total: members.iter().any(|member| member.spec().is_total),
            ..first.spec().clone()
        };
        Ok(Some(Symmetry { members, joined: [first.shared(spec, classes, copies)?] }))
    }

    /// `objective` with the actions of the joined member. Its states keep their numbers.
    pub fn objective(&self, objective: &Objective) -> Objective<'static> {
        let rename = |player: PlayerId, action| match self.members.iter().find(|own| own.player() == player) {
            Some(member) => common(member, action),
            None => Some(action),
        };
        let game = objective.game().with_actions_renamed(objective.roots.clone(), rename);
        let (states, rows) = (game.states().collect(), (0..game.matrix().row_count() as u32).collect());
        objective.carried_to(game, states, rows)
    }

    /// The bounds on the one list, if `sizes` are those on its copies.
    pub fn sizes(&self, sizes: Sizes) -> Sizes {
        Sizes { total: if sizes.total == usize::MAX { usize::MAX } else { sizes.total / self.members.len() }, ..sizes }
    }

    /// Each member's copy of the one list, which is all that `lists` holds.
    pub fn copies(&self, lists: &[Strategy]) -> Vec<Strategy> {
        let copy = |member| lists[0].with_actions(|action| Some(counterparts(member)[action.index()]));
        self.members.iter().map(copy).collect()
    }

    /// The inverse of [`Self::copies`].
    pub fn original(&self, copies: &[Strategy]) -> Vec<Strategy> {
        let lists = vec![copies[0].with_actions(|action| common(&self.members[0], action))];
        assert!(self.copies(&lists) == copies, "symmetric members follow one list");
        lists
    }
}
