//! The game that is left of an objective when the searched members follow the lists of a profile.
//!
//! Where an open list has not decided, its member may do anything, so the value of this game bounds that of every
//! completion. Memoryless lists only restrict the moves; lists with memory need a product with their machines.

use smallvec::SmallVec;

use super::member::{SearchedMember, SearchedPlayer};
use super::profile::{ListMeaning, ListProfile};
use crate::budget::{Budget, Stop};
use crate::game::{PlayerRow, RowId, StateId};
use crate::objective::{Objective, Order, Role};
use crate::solve::{Arena, Ending, Side};
use crate::strategy::{Cells, ClassSet, Label, Toss, mixed_within, product_with_machines};

pub struct RestrictedGame<'a> {
    base: &'a Objective<'a>,
    /// If some list has memory: the product, and for each of its states the cell of each player.
    product: Option<(Objective<'static>, Vec<Cells>)>,
    roots: &'a [StateId],
    pub members: &'a [SearchedMember],
    /// The players who follow their lists.
    pub players: Vec<SearchedPlayer<'a>>,
    pub profile: &'a ListProfile,
    pub budget: &'a Budget,
}

impl<'a> RestrictedGame<'a> {
    pub fn new(
        base: &'a Objective<'a>,
        roots: &'a [StateId],
        members: &'a [SearchedMember],
        profile: &'a ListProfile,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        RestrictedGame::among(SearchedPlayer::of(members), (base, roots), members, profile, budget)
    }

    /// As [`Self::new`], if of all who could follow the lists only these `players` do.
    pub fn among(
        players: Vec<SearchedPlayer<'a>>,
        (base, roots): (&'a Objective<'a>, &'a [StateId]),
        members: &'a [SearchedMember],
        profile: &'a ListProfile,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let mut game = RestrictedGame { base, product: None, roots, members, players, profile, budget };
        if !profile.meanings.iter().all(|meaning| meaning.machine.is_memoryless()) {
            game.product = Some(game.build_product()?);
        }
        Ok(game)
    }

    /// The players who have a list, each after its position and before the meaning of that list.
    fn with_lists(&self) -> impl Iterator<Item = (usize, SearchedPlayer<'a>, &ListMeaning)> {
        let players = self.players.iter().enumerate();
        players.map_while(|(index, &own)| Some((index, own, self.profile.meanings.get(own.member)?)))
    }

    /// The product with the lists' machines, which has only the rows that they allow, and the cells of its states.
    pub fn build_product(&self) -> Result<(Objective<'static>, Vec<Cells>), Stop> {
        let machines = Vec::from_iter(self.with_lists().map(|(_, own, list)| (own.player, own.classes, &list.machine)));
        let allows = |index, label, row: PlayerRow| self.allows(index, label, row);
        product_with_machines(self.base, self.roots, &machines, allows, self.budget)
    }

    /// Whether the list of the `index`th player allows `row` in a cell with this `label`.
    pub fn allows(&self, index: usize, label: Label, row: PlayerRow) -> bool {
        let member = self.players[index].member;
        self.profile.meanings[member]
            .consequent(&self.members[member], label)
            .map_or(Role::Gap, Role::Follows)
            .allows(row)
    }

    pub fn objective(&self) -> &Objective<'a> {
        self.product.as_ref().map_or(self.base, |(product, _)| product)
    }

    /// The states of [`Self::objective`] that stand for the roots.
    pub fn roots(&self) -> &[StateId] {
        self.product.as_ref().map_or(self.roots, |(product, _)| &product.roots)
    }

    /// The cell that the machine of the `index`th player has in `state`.
    fn cell(&self, state: StateId, index: usize) -> usize {
        match &self.product {
            Some((_, cells)) => cells[state as usize][index] as usize,
            None => self.players[index].class_of(self.base, state).index(),
        }
    }

    /// The arena in which the coalition is `side`, may do anything where an open list has not decided, and picks the
    /// probabilities of its coins and fair picks in each state. Its value is that of closed lists without either, and
    /// otherwise an upper bound on the score of every completion.
    pub fn arena(&self, side: Side) -> Result<Arena<'_>, Stop> {
        let (objective, profile) = (self.objective(), self.profile);
        let has_coins = profile.has_coins()
            || self.members[profile.closed..].iter().any(SearchedMember::has_coins)
            || objective.game().is_concurrent() && profile.picks_fairly();
        let order = Order::to_bound(&objective.goal, has_coins);
        objective.arena(self.roots(), side, order, self.budget, |state, player| {
            let Some(index) = self.players.iter().position(|own| own.player == player) else {
                return Role::Opponent;
            };
            let own = self.players[index];
            let (member, meaning) = (&self.members[own.member], profile.meanings.get(own.member));
            match meaning.and_then(|list| list.consequent(member, list.machine.labels[self.cell(state, index)])) {
                Some(consequent) => Role::Follows(consequent),
                None if own.member >= profile.closed && member.choosing[own.class_of(objective, state).index()] => {
                    Role::Free
                }
                None => Role::Gap,
            }
        })
    }

    /// The fair picks of the lists, in a state where `cell` gives the cell of each player.
    pub fn fair_picks(&self, cell: impl Fn(usize) -> usize) -> SmallVec<[Toss; 2]> {
        let picking = self.with_lists().filter(|&(index, _, list)| list.picks_fairly_at(cell(index)));
        picking.map(|(_, own, _)| Toss::FairPick(own.player)).collect()
    }

    /// What closed lists without coins leave to the opponents, with their fair picks folded in. The states of
    /// [`Self::objective`] keep their numbers.
    pub fn with_fair_picks(&self) -> Result<Objective<'static>, Stop> {
        let arena = self.arena(Side::Max)?;
        let kept = |state| {
            let mut rows: SmallVec<[RowId; 8]> = arena.all_rows(state).collect();
            rows.sort_unstable();
            rows.into_iter()
        };
        let tosses = |state| self.fair_picks(|index| self.cell(state, index));
        Ok(mixed_within(self.objective(), kept, tosses, self.budget)?.0)
    }

    /// The cells of the open list in which a move can affect the value of `arena`.
    pub fn reached_cells(&self, arena: &Arena) -> ClassSet {
        let (open, goal) = (self.profile.closed, &self.objective().goal);
        let horizon = goal.horizon();
        let last_step = if let Ending::Payoff(_) = goal.ending { horizon.saturating_sub(1) } else { u64::MAX };
        let mut cells = ClassSet::with_capacity(self.profile.meanings[open].machine.labels.len());
        let going_on = arena.states_within(last_step).iter().filter(|&&state| !goal.ends_at(state));
        for (index, ..) in self.with_lists().filter(|(_, own, _)| own.member == open) {
            cells.extend(going_on.clone().map(|&state| self.cell(state, index)));
        }
        cells
    }
}
