//! One list for several members, as `symmetric` asks.
//!
//! The members' actions are numbered alike, in a copy of the game, and their classes are joined. They are then one
//! searched member, whose list several players follow. So a search goes through one list and one set of probabilities,
//! however many players there are.
//!
//! Players who take turns and remember nothing act just as one player would who had all their turns. The copy then has
//! that one player in their place, so every search applies, and not only those that know of shared lists.

use super::problem::{MemberSpec, ObjectiveConstraint, SearchedMember, Sizes};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, PlayerId, set_of};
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
        // As for any member, no action is enabled in the last class.
        let kept = Vec::from_iter((0..all.count).chain([0]).map(ClassId::new));
        let (acting, states) = (all.acting(), first.classes.class_of.len());
        let has_memory = first.kind.recall || first.has_modes();
        let (mut class_of, mut others) = (all.class_of[..states].to_vec(), Vec::new());
        for (member, own) in members.iter().zip(all.class_of.chunks(states)).skip(1) {
            if has_memory || first.is_concurrent {
                others.push((member.player(), own));
            } else {
                class_of
                    .iter_mut()
                    .zip(own)
                    .filter(|(_, own)| acting[own.index()])
                    .for_each(|(class, own)| *class = *own);
            }
        }
        let acting = set_of(kept.len(), |class| class < all.count);
        let classes = all.select(&kept, class_of, &acting, first.kind.modes, budget)?;
        let copies = others.into_iter().map(|(player, own)| (player, classes.of_other_states(own.to_vec()))).collect();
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

    /// `objective` with the players and actions of the joined member. Its states keep their numbers.
    pub fn objective(&self, objective: &Objective) -> Objective<'static> {
        let member = |player: PlayerId| self.members.iter().find(|own| own.player() == player);
        let [joined] = &self.joined;
        let mover = |player| if member(player).is_some() && !joined.is_shared() { joined.player() } else { player };
        let rename = |player, action| member(player).map_or(Some(action), |own| common(own, action));
        let game = objective.game().renamed(objective.roots.clone(), mover, rename);
        let (states, rows) = (game.states().collect(), (0..game.matrix().row_count() as u32).collect());
        objective.carried_to(game, states, rows)
    }

    /// As [`Self::objective`], for each of `constraints`.
    pub fn constraints(&self, constraints: &[ObjectiveConstraint]) -> Vec<ObjectiveConstraint<'static>> {
        constraints.iter().map(|own| own.on(self.objective(&own.objective))).collect()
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
