//! Strategy profiles of the searched members, with the meaning of each list.
//!
//! The *meaning* of a list is the minimal Mealy machine that says which action distribution it takes after each
//! history. Lists with one meaning have one value, however they are written. A list is *open* while rules may still be
//! added, and *closed* once it has its last rule.

use std::hash::{Hash, Hasher};

use super::member::{DistributionId, EnabledDistribution, SearchedMember};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, Consequent, Mode};
use crate::strategy::total::with_several_moves;
use crate::strategy::{ClassSet, Guard, Label, Machine, Matcher, Rule, Strategy, UNDECIDED, UNREACHED};

/// A label below this is a deterministic one of the member's distributions. The labels from here on number the fair
/// picks among its [`SearchedMember::unsearched`] ones, and those from [`OTHER_COMMAND`] on the others.
const FAIR_PICK: Label = 1 << 30;
const OTHER_COMMAND: Label = FAIR_PICK + (1 << 29);
/// The labels from here on number the list's own coins, since two rules with one support may come to have different
/// probabilities.
const FIRST_COIN: Label = 1 << 31;

/// The right-hand side of a randomised rule.
#[derive(Clone, Hash)]
pub struct RuleCoin {
    pub distribution: ActionDistribution,
    pub next_mode: Option<Mode>,
    /// Whether its probabilities are still to be found. Until then they are fair.
    pub is_searched: bool,
}

/// What a list does. Two lists with equal meanings act alike, whatever their searched probabilities turn out to be.
#[derive(Clone)]
pub struct ListMeaning {
    pub machine: Machine,
    /// The coins of the randomised rules, in order.
    pub coins: Vec<RuleCoin>,
    /// Whether the list is open, and has a rule that [frees](SearchedMember::frees_last_rule) its last rule.
    pub frees_last_rule: bool,
    /// Only an open list that must become total has one.
    pub coverage: Option<Coverage>,
}

/// How far a list is from being total. Its machine cannot tell, since that forgets the cells that no play reaches, and
/// the guards that have made it.
#[derive(Clone, PartialEq, Hash)]
pub struct Coverage {
    /// The classes with several moves in which no rule that counts for totality decides.
    pub undecided: ClassSet,
    /// A bit for each mode that some rule sets, besides the first.
    modes: u32,
}

impl Coverage {
    /// With one more rule, which counts in the classes `holding`, if in any.
    fn then(&self, holding: Option<&ClassSet>, enabled: &ClassSet, next_mode: Option<Mode>) -> Self {
        let mut undecided = self.undecided.clone();
        holding.into_iter().for_each(|holding| undecided.difference_with(&(holding & enabled)));
        Coverage { undecided, modes: self.modes | next_mode.map_or(0, |mode| 1 << mode.index() & !1) }
    }
}

/// The lists of the first few members, of which only the last may be open.
#[derive(Clone, Default)]
pub struct ListProfile {
    pub lists: Vec<Strategy>,
    pub meanings: Vec<ListMeaning>,
    /// The number of closed lists.
    pub closed: usize,
}

/// The position among the member's unsearched distributions that `label` stands for, if it stands for one.
#[inline]
fn unsearched_position(label: Label) -> Option<usize> {
    (FAIR_PICK..FIRST_COIN).contains(&label).then_some((label % (OTHER_COMMAND - FAIR_PICK)) as usize)
}

/// Coins are numbered by the first cell that throws them, since the order of their rules is no part of the meaning.
impl Hash for ListMeaning {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.frees_last_rule, &self.coverage).hash(hasher);
        if self.coins.is_empty() {
            return self.machine.hash(hasher);
        }
        let (mut machine, mut thrown) = (self.machine.clone(), Vec::new());
        for label in machine.labels.iter_mut().filter(|label| (FIRST_COIN..UNREACHED).contains(label)) {
            let place = thrown.iter().position(|own| own == label).unwrap_or(thrown.len());
            thrown.extend((place == thrown.len()).then_some(*label));
            *label = FIRST_COIN + place as Label;
        }
        machine.hash(hasher);
        thrown.iter().for_each(|label| self.coins[(label - FIRST_COIN) as usize].hash(hasher));
    }
}

impl ListMeaning {
    /// The deterministic distribution that it takes in `cell`, if it takes one.
    #[inline]
    pub fn action_at(&self, cell: usize) -> Option<DistributionId> {
        let label = self.machine.labels[cell];
        (label < FAIR_PICK).then(|| DistributionId::from_raw(label))
    }

    /// The [column](SearchedMember::columns) of what it does in `cell`, for a member with so many `actions` and
    /// `columns`. A coin has none.
    #[inline]
    pub fn column_at(&self, cell: usize, actions: usize, columns: usize) -> Option<DistributionId> {
        let unsearched = || Some(actions + unsearched_position(self.machine.labels[cell])?);
        self.action_at(cell).or_else(|| unsearched().filter(|&column| column < columns).map(DistributionId::new))
    }

    /// Whether it takes the fair pick in `cell`.
    #[inline]
    pub fn picks_fairly_at(&self, cell: usize) -> bool {
        (FAIR_PICK..OTHER_COMMAND).contains(&self.machine.labels[cell])
    }

    /// The position among its coins of the one that it throws in `cell`, if it throws one.
    pub fn coin_at(&self, cell: usize) -> Option<usize> {
        let label = self.machine.labels[cell];
        (FIRST_COIN..UNREACHED).contains(&label).then(|| (label - FIRST_COIN) as usize)
    }

    /// What a `label` of its machine stands for. `None` where no rule decides.
    #[inline]
    pub fn consequent<'a>(&'a self, member: &'a SearchedMember, label: Label) -> Option<Consequent<'a>> {
        match label {
            ..FAIR_PICK => Some(member.distributions[DistributionId::from_raw(label)].consequent()),
            FIRST_COIN..UNREACHED => {
                let RuleCoin { distribution, next_mode, .. } = &self.coins[(label - FIRST_COIN) as usize];
                Some(Consequent { distribution, next_mode: *next_mode })
            }
            _ => Some(member.unsearched()[unsearched_position(label)?].consequent()),
        }
    }

    /// With one more searched rule at the end.
    pub fn then(
        &self,
        member: &SearchedMember,
        guard: &Matcher,
        id: DistributionId,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let EnabledDistribution { distribution, next_mode, enabled } = &member.distributions[id];
        let frees_last_rule = self.frees_last_rule || member.frees_last_rule(distribution);
        // Of the guards that hold after every history, a search uses only `{true}*`.
        let counts = || !member.kind.recall || guard.next.is_empty() && guard.cells.is_full();
        let coverage =
            self.coverage.as_ref().map(|own| own.then(counts().then_some(&guard.cells), enabled, *next_mode));
        if distribution.is_randomised() {
            let coin = RuleCoin { distribution: distribution.clone(), next_mode: *next_mode, is_searched: true };
            return Ok(ListMeaning { frees_last_rule, coverage, ..self.then_coin(guard, coin, enabled, budget)? });
        }
        let machine = self.machine.then(guard, enabled, id.raw(), budget)?;
        Ok(ListMeaning { machine, coins: self.coins.clone(), frees_last_rule, coverage })
    }

    fn then_coin(&self, guard: &Matcher, coin: RuleCoin, enabled: &ClassSet, budget: &Budget) -> Result<Self, Stop> {
        let machine = self.machine.then(guard, enabled, FIRST_COIN + self.coins.len() as Label, budget)?;
        let coins = self.coins.iter().cloned().chain([coin]).collect();
        Ok(ListMeaning { machine, coins, coverage: self.coverage.clone(), ..*self })
    }

    /// With `rules` at the end, whose coins keep the probabilities that they have.
    fn then_given(self, member: &SearchedMember, rules: &[Rule], budget: &Budget) -> Result<Self, Stop> {
        rules.iter().try_fold(self, |mut meaning, rule| {
            let guard = Matcher::new(&rule.guard, &member.classes, budget)?;
            let (distribution, enabled) = (&rule.distribution, member.classes.enabling(&rule.distribution));
            let counts = || (!member.kind.recall || rule.guard == Guard::always(true)).then_some(&guard.cells);
            meaning.coverage = meaning.coverage.map(|own| own.then(counts(), &enabled, rule.next_mode));
            if distribution.coin().is_some() {
                let coin =
                    RuleCoin { distribution: distribution.clone(), next_mode: rule.next_mode, is_searched: false };
                return meaning.then_coin(&guard, coin, &enabled, budget);
            }
            let label = match member.unsearched().iter().position(|own| own.consequent() == rule.consequent()) {
                Some(position) if distribution.is_randomised() => FAIR_PICK + position as Label,
                Some(position) => OTHER_COMMAND + position as Label,
                // An action that is in neither table is enabled nowhere, so its rule decides nothing.
                None => member.move_of(rule).map_or(UNDECIDED, DistributionId::raw),
            };
            Ok(ListMeaning { machine: meaning.machine.then(&guard, &enabled, label, budget)?, ..meaning })
        })
    }

    /// The meaning of `rules`, whose coins keep the probabilities that they have.
    pub fn of(member: &SearchedMember, rules: &[Rule], budget: &Budget) -> Result<Self, Stop> {
        ListMeaning::empty(member).then_given(member, rules, budget)
    }

    fn empty(member: &SearchedMember) -> Self {
        let machine = Machine::undecided(member.classes.count);
        ListMeaning { machine, coins: Vec::new(), frees_last_rule: false, coverage: None }
    }
}

impl ListProfile {
    /// The profile of closed `lists`, whose coins keep the probabilities that they have.
    pub fn of(members: &[SearchedMember], lists: Vec<Strategy>, budget: &Budget) -> Result<Self, Stop> {
        let meaning = |(member, list): (&SearchedMember, &Strategy)| ListMeaning::of(member, &list.rules, budget);
        let meanings = members.iter().zip(&lists).map(meaning).collect::<Result<_, _>>()?;
        Ok(ListProfile { closed: lists.len(), lists, meanings })
    }

    /// Adds the closed `list` of `member`, who is the next. The coins of its searched rules are still to be found.
    pub fn push_searched(&mut self, member: &SearchedMember, list: Strategy, budget: &Budget) -> Result<(), Stop> {
        let mut meaning = ListMeaning::of(member, &list.rules, budget)?;
        let with_coin = (0..list.rules.len()).filter(|&at| list.rules[at].distribution.coin().is_some());
        for (coin, at) in meaning.coins.iter_mut().zip(with_coin) {
            coin.is_searched = member.searched_rules(list.rules.len()).contains(&at);
        }
        self.lists.push(list);
        self.meanings.push(meaning);
        self.closed += 1;
        Ok(())
    }

    /// Starts the list of `member`, who is the next.
    pub fn open(&mut self, member: &SearchedMember, budget: &Budget) -> Result<(), Stop> {
        self.lists.push(Strategy { rules: member.spec().head.clone() });
        let coverage =
            member.spec().is_total.then(|| Coverage { undecided: with_several_moves(&member.classes), modes: 0 });
        let empty = ListMeaning { coverage, ..ListMeaning::empty(member) };
        self.meanings.push(empty.then_given(member, &member.spec().head, budget)?);
        Ok(())
    }

    /// Closes the open list, which is that of `member`, with the rule `last`.
    pub fn close(&mut self, member: &SearchedMember, last: &Rule, budget: &Budget) -> Result<(), Stop> {
        let (rules, meaning) = (member.closing_rules(last), self.meanings.pop().expect("an open list"));
        self.meanings.push(ListMeaning {
            frees_last_rule: false,
            coverage: None,
            ..meaning.then_given(member, rules, budget)?
        });
        self.lists[self.closed].rules.extend_from_slice(rules);
        self.closed += 1;
        Ok(())
    }

    /// Whether some list takes the fair pick somewhere.
    pub fn picks_fairly(&self) -> bool {
        self.meanings.iter().any(|meaning| (0..meaning.machine.labels.len()).any(|cell| meaning.picks_fairly_at(cell)))
    }

    /// Whether some list has a coin. The fair pick is none.
    pub fn has_coins(&self) -> bool {
        self.meanings.iter().any(|meaning| !meaning.coins.is_empty())
    }

    /// Whether some coin's probabilities are still to be found.
    pub fn has_searched_coins(&self) -> bool {
        self.meanings.iter().flat_map(|meaning| &meaning.coins).any(|coin| coin.is_searched)
    }
}

pub fn total_size(lists: &[Strategy]) -> usize {
    lists.iter().map(Strategy::size).sum()
}
