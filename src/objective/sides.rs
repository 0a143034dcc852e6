//! Who plays against whom: the players of a game sorted into the two sides of an [`Arena`].

use std::ops::Range;

use smallvec::SmallVec;

use super::{Allies, Objective};
use crate::budget::{Budget, Stop};
use crate::game::{Consequent, Mode, Move, PlayerId, PlayerRow, RowId, StateId, StateSet, set_of};
use crate::solve::{self, Arena, Effort, Ending, Ends, Forever, Goal, Side};

/// The role of a player in one state.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Opponent,
    /// The player is in the coalition, and may take any of its choices, even one that no rule can single out.
    Free,
    /// The player is in the coalition, and takes a row that this consequent allows. It picks how a coin falls, and the
    /// opponents pick among the rows of a single action.
    Follows(Consequent<'a>),
    /// The player is in the coalition, and picks any row that one of these allows.
    Among(&'a [Consequent<'a>]),
    /// No rule decides, so the opponents pick the player's move, and its mode stays.
    Gap,
}

impl Role<'_> {
    #[inline]
    pub fn allows(self, row: PlayerRow) -> bool {
        match self {
            Role::Opponent | Role::Free => true,
            Role::Follows(consequent) => consequent.allows(row),
            Role::Among(all) => all.iter().any(|consequent| consequent.allows(row)),
            Role::Gap => row.keeps_mode(),
        }
    }

    /// Whether the coalition has a say in which of the allowed rows is taken.
    fn has_choice(self) -> bool {
        match self {
            Role::Opponent | Role::Gap => false,
            Role::Follows(consequent) => consequent.distribution.is_randomised(),
            Role::Free | Role::Among(_) => true,
        }
    }
}

/// In which order the coalition and its opponents move within a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The opponents see the coalition's move. That is exact for deterministic strategies, which they can foresee
    /// anyway.
    CoalitionFirst,
    Simultaneous,
    /// The coalition sees the opponents' move. That favours it, and so bounds what randomised strategies can achieve.
    OpponentsFirst,
}

impl Order {
    /// An order in which free members do at least as well as by any lists, with coins or without.
    pub fn to_bound(goal: &Goal, has_coins: bool) -> Self {
        match goal.ending {
            // The opponents can foresee a list without coins, so the coalition may as well move first.
            _ if !has_coins => Order::CoalitionFirst,
            Ending::Payoff(_) | Ending::Total(..) => Order::Simultaneous,
            _ => Order::OpponentsFirst,
        }
    }
}

impl Objective<'_> {
    /// The coalition game: the arena in which `members`, with unrestricted strategies, are `side`, and all other
    /// players are against them.
    pub fn coalition_game(
        &self,
        roots: &[StateId],
        members: &[PlayerId],
        side: Side,
        budget: &Budget,
    ) -> Result<Arena<'_>, Stop> {
        let role = |_, player| if members.contains(&player) { Role::Free } else { Role::Opponent };
        self.arena(roots, side, Order::Simultaneous, budget, role)
    }

    /// The states from which no play reaches one of `targets` before it ends. States that the roots do not reach are
    /// among them.
    pub fn cannot_reach(&self, targets: StateSet, budget: &Budget) -> Result<StateSet, Stop> {
        let count = self.game().state_count();
        let zero = set_of(count, |state| !targets[state] && self.goal.ends_at(state as StateId));
        let reach = Goal::total(Ends { one: targets, zero }, Forever::Sum, None);
        let arena = self.coalition_game(&self.roots, &[], Side::Min, budget)?;
        let chances = solve::bounds(&arena, &reach, Effort { sweeps: 0, ..Effort::new(budget) })?;
        Ok(set_of(count, |state| chances[state].upper == 0.0))
    }

    /// The arena in which the coalition is `side`. `role(state, player)` says who belongs to it, and what they may do.
    /// For a sure objective the coalition moves first, whatever the `order`, and the opponents pick how coins fall.
    /// Its [allies](Allies) join it, whatever `role` and `order` say of them. The opponents pick within intervals.
    pub fn arena<'r>(
        &self,
        roots: &[StateId],
        side: Side,
        order: Order,
        budget: &Budget,
        role: impl Fn(StateId, PlayerId) -> Role<'r>,
    ) -> Result<Arena<'_>, Stop> {
        let (game, has_all_help) = (self.game(), self.allies == Allies::Everybody);
        let (order, allies) = match &self.allies {
            Allies::Everybody => (Order::CoalitionFirst, &[][..]),
            // Unrestricted members may throw coins.
            Allies::Players(own) if order == Order::CoalitionFirst && game.is_concurrent() => {
                (Order::Simultaneous, &own[..])
            }
            Allies::Players(own) => (order, &own[..]),
            Allies::Nobody => (order, &[][..]),
        };
        let order = if self.is_sure { Order::CoalitionFirst } else { order };
        let role = |state, player| if allies.contains(&player) { Role::Free } else { role(state, player) };
        let coalition_first = order != Order::OpponentsFirst;
        let first = if coalition_first { side } else { side.other() };
        // Each row of the state, after two keys that encode the joint move of the first side and that of the second.
        let mut keyed: Vec<(u64, u64, RowId)> = Vec::new();
        let mut roles = Vec::new();
        let mut seen: SmallVec<[(Move, Mode); 16]> = SmallVec::new();
        let arena = Arena::explore(game, roots, first, order == Order::Simultaneous, budget, |state, choices| {
            let rows = game.rows(state);
            if self.goal.ends_at(state) {
                return;
            } else if rows.len() == 1 {
                return choices.group(rows);
            }
            roles.clear();
            for (player, _) in game.moves(rows.start).iter_enumerated().filter(|(_, own)| **own != Move::Idle) {
                roles.push((player, role(state, player)));
            }
            // The usual case needs no look at each row.
            if let [(_, own @ (Role::Free | Role::Opponent))] = roles[..]
                && !self.is_sure
                && !has_all_help
            {
                let first_picks = own.has_choice() == coalition_first;
                return if first_picks { rows.for_each(|row| choices.group([row])) } else { choices.group(rows) };
            }
            keyed.clear();
            keyed.extend(rows.map(|row| (0, 0, row)));
            for &(player, role) in &roles {
                if !matches!(role, Role::Opponent | Role::Free) {
                    keyed.retain(|entry| role.allows(game.player_row(player, entry.2)));
                }
            }
            for (_, role) in roles.iter_mut().filter(|(_, role)| self.is_sure && matches!(role, Role::Follows(_))) {
                *role = Role::Opponent;
            }
            let opponents_pick = !has_all_help && !roles.iter().any(|(_, role)| role.has_choice());
            if self.is_sure && roles.len() < 2 && !opponents_pick && !has_all_help {
                let is_allowed = |choice: &Range<RowId>| keyed.binary_search(&(0, 0, choice.start)).is_ok();
                return game.choices(state).filter(is_allowed).for_each(|outcomes| choices.group(outcomes));
            } else if roles.len() < 2 || has_all_help || order == Order::CoalitionFirst && opponents_pick {
                let rows = keyed.iter().map(|entry| entry.2);
                let first_picks = opponents_pick != coalition_first;
                return if first_picks { rows.for_each(|row| choices.group([row])) } else { choices.group(rows) };
            }
            for &(player, role) in &roles {
                let is_first = matches!(role, Role::Opponent | Role::Gap) != coalition_first;
                let own = |row| (game.moves(row)[player], game.player_row(player, row).mode.to);
                seen.clear();
                seen.extend(keyed.iter().map(|entry| own(entry.2)));
                seen.sort_unstable();
                seen.dedup();
                for entry in &mut keyed {
                    let index = seen.partition_point(|&other| other < own(entry.2)) as u64;
                    let key = if is_first { &mut entry.0 } else { &mut entry.1 };
                    *key = *key * seen.len() as u64 + index;
                }
            }
            keyed.sort_unstable();
            keyed.chunk_by(|a, b| a.0 == b.0).for_each(|group| choices.group(group.iter().map(|entry| entry.2)));
        });
        Ok(arena?.with_nature(if has_all_help { side } else { side.other() }))
    }
}
