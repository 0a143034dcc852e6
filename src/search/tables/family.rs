//! A family of tables, and the game that bounds it.
//!
//! In that game each *state* picks for itself among the entries of its class. So no table of the family does better,
//! and where play meets only classes with one entry and no searched coin, all of them have the game's value.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::entries::{Entries, Entry, MemberTables, Table};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, Consequent, PlayerId, StateId};
use crate::objective::{Objective, Order, Role};
use crate::search::problem::SearchedPlayer;
use crate::solve::{Arena, Side};
use crate::strategy::{Toss, mixed_within};

/// The entries that are left to one class of one member.
#[derive(Clone)]
pub struct Restriction {
    /// The position of the member among the searched ones.
    pub member: usize,
    pub class: usize,
    pub entries: Entries,
}

/// The tables of all members that keep some restrictions.
#[derive(Clone)]
pub struct Family<'a> {
    pub tables: &'a [MemberTables<'a>],
    restricted: FxHashMap<(usize, usize), Entries>,
}

impl<'a> Family<'a> {
    /// Of several restrictions of one class, the first counts.
    pub fn new(tables: &'a [MemberTables<'a>], restrictions: impl IntoIterator<Item = Restriction>) -> Self {
        let mut restricted = FxHashMap::default();
        for Restriction { member, class, entries } in restrictions {
            restricted.entry((member, class)).or_insert(entries);
        }
        Family { tables, restricted }
    }

    pub fn entries(&self, member: usize, class: usize) -> &[Entry] {
        self.restricted.get(&(member, class)).map_or(self.tables[member].entries(class), |entries| entries)
    }

    /// The family that has just one table of this one, with a small `loss(member, class, entry)`. `None` if no lists
    /// write a table of this family.
    pub fn pick(&self, loss: impl Fn(usize, usize, Entry) -> f64) -> Option<Self> {
        let mut restricted = FxHashMap::default();
        for (member, own) in self.tables.iter().enumerate() {
            let Table { entries, .. } =
                own.table(|class| self.entries(member, class), |class, entry| loss(member, class, entry))?;
            let single = |(class, entry): (usize, Option<Entry>)| Some(((member, class), Entries::from_iter([entry?])));
            restricted.extend(entries.into_iter().enumerate().filter_map(single));
        }
        Some(Family { restricted, ..*self })
    }
}

/// What a family leaves a member to do in one class.
struct ClassRole<'a> {
    /// A gap has none.
    consequents: SmallVec<[Consequent<'a>; 1]>,
    /// Whether it is one distribution whose probabilities are known.
    is_fixed: bool,
}

pub struct FamilyGame<'a> {
    pub family: &'a Family<'a>,
    base: &'a Objective<'a>,
    /// If some class has a fair pick or a given coin: `base` with those folded in. Its states keep their numbers.
    mixed: Option<Objective<'static>>,
    pub root: StateId,
    players: Vec<SearchedPlayer<'a>>,
    /// For each member and class; `None` where the member is free.
    roles: Vec<Vec<Option<ClassRole<'a>>>>,
    pub budget: &'a Budget,
}

impl<'a> FamilyGame<'a> {
    pub fn new(family: &'a Family, base: &'a Objective, root: StateId, budget: &'a Budget) -> Result<Self, Stop> {
        FamilyGame::among(SearchedPlayer::of(family.tables.iter().map(|own| own.member)), family, base, root, budget)
    }

    /// As [`Self::new`], if of all who could follow the tables only these `players` do.
    pub fn among(
        players: Vec<SearchedPlayer<'a>>,
        family: &'a Family,
        base: &'a Objective,
        root: StateId,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let roles_of = |(member, own): (usize, &'a MemberTables)| {
            let role = |class| match (family.restricted.get(&(member, class)).map(|own| &own[..]), own.entries(class)) {
                (Some(&[entry]), _) | (None, &[entry]) => {
                    let consequents = SmallVec::from_iter(own.consequent(class, entry));
                    Some(ClassRole { consequents, is_fixed: own.closing(entry).is_some() })
                }
                // A gap among other entries could take any row that keeps the mode.
                (Some(entries), _) => {
                    let consequents = entries.iter().map(|&entry| own.consequent(class, entry)).collect::<Option<_>>();
                    Some(ClassRole { consequents: consequents?, is_fixed: false })
                }
                (None, []) => Some(ClassRole { consequents: SmallVec::from_iter(own.given(class)), is_fixed: true }),
                (None, _) => None,
            };
            (0..own.member.classes.count).map(role).collect()
        };
        let roles = family.tables.iter().enumerate().map(roles_of).collect();
        let mut game = FamilyGame { family, base, mixed: None, root, players, roles, budget };
        if game.roles.iter().flatten().flatten().any(|role| role.known_coin().is_some()) {
            game.mixed = Some(game.with_known_coins()?);
        }
        Ok(game)
    }

    fn with_known_coins(&self) -> Result<Objective<'static>, Stop> {
        let game = self.base.game();
        let kept = |state| {
            let roles = self.players.iter().map(|own| (own.player, self.role(state, own.player)));
            // As in an arena, a state's only row is taken whatever the roles are.
            let roles = SmallVec::<[_; 2]>::from_iter(roles.filter(|_| game.rows(state).len() > 1));
            game.rows(state).filter(move |&row| roles.iter().all(|(own, role)| role.allows(game.player_row(*own, row))))
        };
        let tosses = |state| {
            let toss = |own: &SearchedPlayer| {
                let role = self.roles[own.member][own.class_of(self.base, state).index()].as_ref()?;
                Some(match role.known_coin()?.coin() {
                    Some(coin) => Toss::Coins(own.player, vec![coin.clone()]),
                    None => Toss::FairPick(own.player),
                })
            };
            SmallVec::<[Toss; 2]>::from_iter(self.players.iter().filter_map(toss))
        };
        Ok(mixed_within(self.base, kept, tosses, self.budget)?.0)
    }

    pub fn objective(&self) -> &Objective<'a> {
        self.mixed.as_ref().unwrap_or(self.base)
    }

    fn role(&self, state: StateId, player: PlayerId) -> Role<'_> {
        let Some(own) = self.players.iter().find(|own| own.player == player) else {
            return Role::Opponent;
        };
        if self.base.intermediate.contains(state as usize) {
            return Role::Opponent;
        }
        match self.roles[own.member][own.class_of(self.base, state).index()].as_ref().map(|role| &role.consequents[..])
        {
            None => Role::Free,
            Some([]) => Role::Gap,
            Some(&[only]) => Role::Follows(only),
            Some(several) => Role::Among(several),
        }
    }

    /// The arena in which the coalition is `side`.
    pub fn arena(&self, side: Side) -> Result<Arena<'_>, Stop> {
        let (objective, has_coins) = (self.objective(), self.family.tables.iter().any(|own| own.member.has_coins()));
        let order = Order::to_bound(&objective.goal, has_coins && self.base.game().is_concurrent());
        objective.arena(&[self.root], side, order, self.budget, |state, player| self.role(state, player))
    }

    /// Each member with the class that it has in `state`, unless play ends there.
    pub fn classes_of<'s>(
        &self,
        states: impl IntoIterator<Item = &'s StateId>,
    ) -> impl Iterator<Item = (usize, usize)> {
        states.into_iter().flat_map(|&state| self.classes_of_players(state)).map(|(_, class)| class)
    }

    /// As [`Self::classes_of`], for the states where play can come, nearest first.
    pub fn reached_classes(&self) -> Result<Vec<(usize, usize)>, Stop> {
        Ok(self.classes_of(self.arena(Side::Max)?.states()).collect())
    }

    /// As [`Self::classes_of`] for one state, each after the player who is in that class.
    pub fn classes_of_players(&self, state: StateId) -> impl Iterator<Item = (PlayerId, (usize, usize))> {
        let objective = self.objective();
        let goes_on = !objective.goal.ends_at(state) && !objective.intermediate.contains(state as usize);
        let players = self.players.iter().filter(move |_| goes_on);
        players.map(move |own| (own.player, (own.member, own.class_of(self.base, state).index())))
    }
}

impl<'a> ClassRole<'a> {
    /// Its distribution, if that is the fair pick or a coin of a sketch.
    fn known_coin(&self) -> Option<&'a ActionDistribution> {
        let only = self.consequents.first().filter(|_| self.is_fixed)?;
        only.distribution.is_randomised().then_some(only.distribution)
    }
}
