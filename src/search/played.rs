//! An objective under the lists of a [`Profile`]. Lists without memory leave the game as it is and only restrict moves.

use super::space::{Meaning, Profile, Seat, class_of};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, StateId};
use crate::objective::{Objective, Order, Role};
use crate::solve::{Arena, Ending, Side};
use crate::strategy::{Cells, ClassSet, Label, with_memory};

pub struct Played<'a> {
    base: &'a Objective<'a>,
    product: Option<(Objective<'static>, Vec<Cells>)>,
    roots: &'a [StateId],
    seats: &'a [Seat],
    profile: &'a Profile,
    budget: &'a Budget,
}

impl<'a> Played<'a> {
    pub fn new(
        base: &'a Objective<'a>,
        roots: &'a [StateId],
        seats: &'a [Seat],
        profile: &'a Profile,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let mut played = Played { base, product: None, roots, seats, profile, budget };
        if !profile.meanings.iter().all(|meaning| meaning.machine.is_memoryless()) {
            played.product = Some(played.multiplied()?);
        }
        Ok(played)
    }

    /// The game with the lists' memories, and with only the rows that they allow.
    pub fn multiplied(&self) -> Result<(Objective<'static>, Vec<Cells>), Stop> {
        let machines = self.seats.iter().zip(&self.profile.meanings);
        let machines: Vec<_> = machines.map(|(seat, own)| (seat.member.player, &seat.classes, &own.machine)).collect();
        let allows = |seat, label, row| self.distribution(seat, label).is_none_or(|own| own.allows(row));
        with_memory(self.base, self.roots, &machines, allows, self.budget)
    }

    fn distribution(&self, seat: usize, label: Label) -> Option<&ActionDistribution> {
        let (own, coins) = (&self.seats[seat], &self.profile.meanings[seat].coins);
        match Meaning::coin(label) {
            Some(coin) => Some(&coins[coin].0),
            None => Some(&own.plays[own.action_index(Meaning::action(label)?)?].0),
        }
    }

    pub fn objective(&self) -> &Objective<'a> {
        self.product.as_ref().map_or(self.base, |(product, _)| product)
    }

    pub fn roots(&self) -> &[StateId] {
        self.product.as_ref().map_or(self.roots, |(product, _)| &product.roots)
    }

    fn cell(&self, state: StateId, seat: usize) -> usize {
        match &self.product {
            Some((_, cells)) => cells[state as usize][seat] as usize,
            None => class_of(&self.seats[seat], self.base, state),
        }
    }

    /// The arena in which the coalition is `side`, may do anything where an open list has not decided, and picks how
    /// its coins fall. Its value is that of closed lists without coins, and otherwise bounds that of any completion.
    pub fn arena(&self, side: Side) -> Result<Arena<'_>, Stop> {
        let (objective, profile) = (self.objective(), self.profile);
        let thrown = profile.meanings.iter().any(|meaning| !meaning.coins.is_empty());
        // A list without coins can be foreseen, so the coalition may as well move first.
        let order = match objective.goal.ending {
            _ if !thrown && !self.seats[profile.closed..].iter().any(Seat::has_coins) => Order::CoalitionFirst,
            Ending::Payoff(_) | Ending::Total(..) => Order::Simultaneous,
            _ => Order::OpponentsFirst,
        };
        objective.arena(self.roots(), side, order, self.budget, |state, player| {
            let Some(index) = self.seats.iter().position(|seat| seat.member.player == player) else {
                return Role::Opponent;
            };
            let label = profile.meanings.get(index).map(|meaning| meaning.machine.labels[self.cell(state, index)]);
            let seat = &self.seats[index];
            match label.and_then(|label| self.distribution(index, label)) {
                Some(distribution) => Role::Follows(distribution),
                None if index >= profile.closed && seat.choosing[class_of(seat, objective, state)] => Role::Free,
                None => Role::Opponent,
            }
        })
    }

    /// The cells of the open list in which a move can matter in `arena`.
    pub fn reached(&self, arena: &Arena) -> ClassSet {
        let (seat, goal) = (self.profile.closed, &self.objective().goal);
        let counted: u64 = goal.phases.iter().map(|phase| u64::from(phase.steps)).sum();
        let last_step = if let Ending::Payoff(_) = goal.ending { counted.saturating_sub(1) } else { u64::MAX };
        let mut cells = ClassSet::with_capacity(self.profile.meanings[seat].machine.labels.len());
        let going_on = arena.states_within(last_step).iter().filter(|&&state| !goal.ends_at(state));
        cells.extend(going_on.map(|&state| self.cell(state, seat)));
        cells
    }
}
