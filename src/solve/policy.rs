//! Memoryless policies of one side of an [`Arena`]. A *policy* is a table over states, as the solver finds it; the
//! lists of rules that users read are *strategies*, and belong to a later layer.

use rustc_hash::FxHashMap;

use super::Arena;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};
use crate::number::Rational;

/// What one side does in each state of the arena that the policy was made for.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub(super) is_of_first_side: bool,
    /// For the first side, the group that it picks in each state. For the second, the row that it picks in each group.
    pub(super) choices: Vec<u32>,
    /// The mixed move in each state that is a matrix game. There it takes the place of `choices`.
    pub(super) mixes: FxHashMap<StateId, Vec<Rational>>,
}

/// Why there is no optimal memoryless policy to be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPolicy {
    /// The goal has a step bound, so the best move depends on the steps that are left.
    NeedsStepCounter,
    /// The goal is `F0`, so the best move depends on the reward so far.
    NeedsRewardCounter,
    /// The value of a root is proved to be a limit that no strategy attains. That takes a concurrent game.
    NotAttained,
    /// Each candidate fell short of the value: the bounds were too wide to tell the moves apart, or a concurrent game
    /// needs memory or has a limit that could not be proved.
    NotFound,
}

impl Policy {
    /// The first side's policy that picks `group(state)` wherever play goes on.
    pub fn from_groups(arena: &Arena, budget: &Budget, mut group: impl FnMut(StateId) -> u32) -> Result<Self, Stop> {
        let mut choices = vec![0; arena.capacity()];
        for (step, &state) in arena.states().iter().filter(|&&state| !arena.groups(state).is_empty()).enumerate() {
            budget.tick(step)?;
            choices[state as usize] = group(state);
        }
        Ok(Policy { is_of_first_side: true, choices, mixes: FxHashMap::default() })
    }

    /// The second side's policy that answers each group of each state with the row `reply(state, group)`.
    pub fn from_replies(
        arena: &Arena,
        budget: &Budget,
        mut reply: impl FnMut(StateId, u32) -> RowId,
    ) -> Result<Self, Stop> {
        let mut choices = vec![0; arena.group_capacity()];
        for (step, (state, group)) in arena.all_groups().enumerate() {
            budget.tick(step)?;
            choices[group as usize] = reply(state, group);
        }
        Ok(Policy { is_of_first_side: false, choices, mixes: FxHashMap::default() })
    }

    /// The policy of `side` that takes the first move that makes sure of a `good` row, or else the first of all.
    pub(super) fn preferring(
        arena: &Arena,
        side: super::Side,
        budget: &Budget,
        good: impl Fn(StateId, RowId) -> bool,
    ) -> Result<Self, Stop> {
        if side == arena.first() {
            Policy::from_groups(arena, budget, |state| {
                let found = arena.groups(state).find(|&group| arena.rows(group).all(|row| good(state, row)));
                found.unwrap_or(arena.groups(state).start)
            })
        } else {
            Policy::from_replies(arena, budget, |state, group| {
                arena.rows(group).find(|&row| good(state, row)).unwrap_or(arena.row(group, 0))
            })
        }
    }

    /// The group that the first side picks in a state where play goes on.
    #[inline]
    pub fn group(&self, state: StateId) -> u32 {
        debug_assert!(self.is_of_first_side);
        self.choices[state as usize]
    }

    /// The row with which the second side answers `group`.
    #[inline]
    pub fn reply(&self, group: u32) -> RowId {
        debug_assert!(!self.is_of_first_side);
        self.choices[group as usize]
    }

    /// The first row of the group that the first side picks, or `None` where play ends. In a state where that side
    /// alone chooses, it is the row that is taken.
    pub fn row(&self, arena: &Arena, state: StateId) -> Option<RowId> {
        (!arena.groups(state).is_empty()).then(|| arena.row(self.group(state), 0))
    }

    /// If `state` is a matrix game, the probability of each move: of each group for the first side, and of each
    /// position within a group for the second.
    pub fn mix(&self, state: StateId) -> Option<&[Rational]> {
        self.mixes.get(&state).map(Vec::as_slice)
    }

    /// Makes the side do its part toward `row`, which belongs to `group` of `state`.
    #[inline]
    pub(super) fn choose(&mut self, state: StateId, group: u32, row: RowId) {
        if self.is_of_first_side {
            self.choices[state as usize] = group;
        } else {
            self.choices[group as usize] = row;
        }
    }

    /// The MDP that this policy leaves to the other side, from `roots`. The policy must have no mixed move.
    pub fn induced<'a>(&self, arena: &Arena<'a>, roots: &[StateId], budget: &Budget) -> Result<Arena<'a>, Stop> {
        assert!(self.mixes.is_empty(), "a mixed move is no row of the arena");
        arena.restricted(roots, budget, |state, group, row| {
            if self.is_of_first_side { self.group(state) == group } else { self.reply(group) == row }
        })
    }
}
