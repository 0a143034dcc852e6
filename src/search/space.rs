//! What is searched: for each member, the classes that matter, the plays it may use and the rules it is given.

use std::collections::BTreeSet;
use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

use super::pool::Pool;
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, ActionId, PlayerId, StateId, set_of};
use crate::number::Rational;
use crate::objective::Objective;
use crate::solve::Side;
use crate::strategy::{ClassId, ClassSet, Classes, Guard, Label, Machine, Matcher, Rule, Strategy, UNREACHED};

const MAX_COIN_ACTIONS: usize = 12;

/// The labels from here on stand for coins; those below are actions.
const FIRST_COIN: Label = 1 << 31;

/// A member whose list is searched for.
#[derive(Clone, Default)]
pub struct Member {
    pub player: PlayerId,
    /// For each atom that the search may use, the observable that it tests. A sketch's other tests come after them.
    pub observables: Vec<usize>,
    /// What a last rule may name; not empty.
    pub last_actions: Vec<ActionId>,
    /// A sketch's rules before its hole, and after it.
    pub head: Vec<Rule>,
    pub tail: Vec<Rule>,
}

/// Bounds on the size of each list and of all together.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub each: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Kind {
    pub recall: bool,
    pub randomised: bool,
}

pub struct Seat {
    pub member: Member,
    pub kind: Kind,
    /// Actions count as enabled only where the member has a real choice.
    pub classes: Classes,
    pub choosing: ClassSet,
    /// What a rule may play, and where: each action in turn, then a fair coin for each support.
    pub plays: Vec<(ActionDistribution, ClassSet)>,
    pub pool: Pool,
    /// By action, its position in `plays`.
    indices: Vec<Option<usize>>,
}

/// What a list does. Two that are equal act alike, whatever their searched coins turn out to be.
#[derive(Clone, Hash)]
pub struct Meaning {
    pub machine: Machine,
    /// The plays of the randomised rules, in order, and whether their probabilities are still to be found.
    pub coins: Vec<(ActionDistribution, bool)>,
}

/// The lists of the first few seats. All but perhaps the last of them are `closed`: they have their last rules.
#[derive(Clone, Default)]
pub struct Profile {
    pub lists: Vec<Strategy>,
    pub meanings: Vec<Meaning>,
    pub closed: usize,
}

/// Stands for a meaning in the tables of those already seen; 128 bits make a clash less likely than a hardware fault.
pub fn fingerprint(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

impl Meaning {
    /// The index of the coin that `label` stands for.
    pub fn coin(label: Label) -> Option<usize> {
        (FIRST_COIN..UNREACHED).contains(&label).then(|| (label - FIRST_COIN) as usize)
    }

    pub fn action(label: Label) -> Option<ActionId> {
        (label < FIRST_COIN).then_some(ActionId::from_raw(label))
    }

    pub fn then(
        &self,
        guard: &Matcher,
        (play, enabled): (&ActionDistribution, &ClassSet),
        searched: bool,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut coins = self.coins.clone();
        let label = if let ActionDistribution::Action(action) = play {
            action.raw()
        } else {
            FIRST_COIN + coins.len() as Label
        };
        coins.extend(play.is_randomised().then(|| (play.clone(), searched)));
        Ok(Meaning { machine: self.machine.then(guard, enabled, label, budget)?, coins })
    }
}

impl Profile {
    /// Closed lists, with the probabilities that they have.
    pub fn of(seats: &[Seat], lists: Vec<Strategy>, budget: &Budget) -> Result<Self, Stop> {
        let meaning = |(seat, list): (&Seat, &Strategy)| seat.extended(seat.undecided(), &list.rules, budget);
        let meanings = seats.iter().zip(&lists).map(meaning).collect::<Result<_, _>>()?;
        Ok(Profile { closed: lists.len(), lists, meanings })
    }

    /// Starts the next seat's list.
    pub fn open(&mut self, seat: &Seat, budget: &Budget) -> Result<(), Stop> {
        self.lists.push(Strategy { rules: seat.member.head.clone() });
        self.meanings.push(seat.extended(seat.undecided(), &seat.member.head, budget)?);
        Ok(())
    }

    pub fn close(&mut self, seat: &Seat, last: ActionId, budget: &Budget) -> Result<(), Stop> {
        let (rules, meaning) = (seat.ending(last), self.meanings.pop().expect("an open list"));
        self.meanings.push(seat.extended(meaning, &rules, budget)?);
        self.lists[self.closed].rules.extend(rules);
        self.closed += 1;
        Ok(())
    }
}

/// The fair coins over each set of two or more actions that are enabled together somewhere.
fn coins(classes: &Classes) -> Result<Vec<ActionDistribution>, Stop> {
    let together = |class| classes.enabled.iter().filter(|(_, set)| set[class]).map(|(&action, _)| action).collect();
    let mut supports = BTreeSet::new();
    for actions in (0..classes.count).map(together).collect::<BTreeSet<Vec<ActionId>>>() {
        if actions.len() > MAX_COIN_ACTIONS {
            return Err(Stop::Limit(format!("coins are searched only among {MAX_COIN_ACTIONS} actions of one state")));
        }
        for subset in (0u32..1 << actions.len()).filter(|subset| subset.count_ones() > 1) {
            let support: Vec<_> = (0..actions.len()).filter(|i| subset >> i & 1 == 1).map(|i| actions[i]).collect();
            supports.insert((support.len(), support));
        }
    }
    let fair = |count: usize| Rational::ONE / Rational::from(count);
    Ok(supports
        .into_iter()
        .map(|(count, support)| ActionDistribution::Coin(support.into_iter().map(|a| (a, fair(count))).collect()))
        .collect())
}

impl Seat {
    /// `member`, whose classes in the model are `all`, in the plays of `objectives` from their roots.
    pub fn new(
        member: Member,
        all: &Classes,
        kind: Kind,
        objectives: &[&Objective],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut seen, mut choosing) = (ClassSet::with_capacity(all.count), ClassSet::with_capacity(all.count));
        let acting = all.acting();
        for objective in objectives {
            let (game, arena) = (objective.game(), objective.contest(&objective.roots, &[], Side::Max, budget)?);
            for (step, &state) in arena.states().iter().filter(|&&state| !objective.goal.ends_at(state)).enumerate() {
                budget.tick(step)?;
                let class = all.class_of[objective.origin(state) as usize].index();
                let own = |row| game.moves(row)[member.player];
                seen.insert(class);
                if acting[class] && game.rows(state).any(|row| own(row) != own(game.rows(state).start)) {
                    choosing.insert(class);
                }
            }
        }
        // All other classes become one, the last. It copies the atoms of the first, so it tells no conditions apart.
        let mut kept: Vec<usize> = if kind.recall { &seen } else { &choosing }.ones().collect();
        let rest = kept.len();
        let mut renumbered = vec![rest as u32; all.count];
        (0..).zip(&kept).for_each(|(new, &old)| renumbered[old] = new);
        kept.push(kept.first().copied().unwrap_or(0));
        let atom = |set: &ClassSet| budget.check().map(|()| set_of(kept.len(), |new| set[kept[new]]));
        let choice = |set: &ClassSet| set_of(kept.len(), |new| new < rest && choosing[kept[new]] && set[kept[new]]);
        let enabled = all.enabled.iter().map(|(&action, set)| (action, choice(set)));
        let classes = Classes {
            class_of: all.class_of.iter().map(|&old| ClassId::from_raw(renumbered[old.index()])).collect(),
            count: kept.len(),
            atoms: all.atoms.iter().map(atom).collect::<Result<_, _>>()?,
            enabled: enabled.filter(|(_, set)| !set.is_clear()).collect(),
        };
        Seat::over(member, classes, kind)
    }

    pub fn over(member: Member, classes: Classes, kind: Kind) -> Result<Self, Stop> {
        let pure = classes.enabled.keys().map(|&action| ActionDistribution::Action(action));
        let coins = if kind.randomised { coins(&classes)? } else { Vec::new() };
        let placed = |play: ActionDistribution| (play.clone(), classes.enabling(play.support()));
        let plays = pure.chain(coins).map(placed).collect();
        let mut indices = vec![None; classes.enabled.keys().last().map_or(0, |&last| last.index() + 1)];
        classes.enabled.keys().enumerate().for_each(|(index, &action)| indices[action.index()] = Some(index));
        Ok(Seat { indices, choosing: classes.acting(), plays, pool: Pool::default(), member, kind, classes })
    }

    /// How many actions it chooses between; they are its first plays.
    pub fn action_count(&self) -> usize {
        self.classes.enabled.len()
    }

    pub fn action(&self, index: usize) -> ActionId {
        self.plays[index].0.support().next().expect("an action")
    }

    pub fn action_index(&self, action: ActionId) -> Option<usize> {
        *self.indices.get(action.index())?
    }

    pub fn has_coins(&self) -> bool {
        self.kind.randomised || self.member.head.iter().chain(&self.member.tail).any(|rule| rule.is_randomised())
    }

    /// Whether its lists have neither memory nor coins.
    pub fn is_plain(&self) -> bool {
        !self.kind.recall && !self.has_coins()
    }

    /// The last actions that make a difference.
    pub fn last_actions(&self) -> &[ActionId] {
        &self.member.last_actions[..if self.member.tail.is_empty() { self.member.last_actions.len() } else { 1 }]
    }

    /// The rules that close a list: the sketch's, or else a last rule for `last`.
    pub fn ending(&self, last: ActionId) -> Vec<Rule> {
        match &self.member.tail[..] {
            [] => vec![Rule::pure(Guard::always(self.kind.recall), last)],
            tail => tail.to_vec(),
        }
    }

    /// The positions in `list` of the rules that are neither given nor last.
    pub fn searched(&self, list: &Strategy) -> std::ops::Range<usize> {
        self.member.head.len()..list.rules.len() - self.member.tail.len().max(1)
    }

    /// A shortest list.
    pub fn bare(&self) -> Strategy {
        self.bare_with(self.member.last_actions[0])
    }

    pub fn bare_with(&self, last: ActionId) -> Strategy {
        Strategy { rules: [self.member.head.clone(), self.ending(last)].concat() }
    }

    fn undecided(&self) -> Meaning {
        Meaning { machine: Machine::undecided(self.classes.count), coins: Vec::new() }
    }

    fn extended(&self, meaning: Meaning, rules: &[Rule], budget: &Budget) -> Result<Meaning, Stop> {
        rules.iter().try_fold(meaning, |meaning, rule| {
            let guard = Matcher::new(&rule.guard, &self.classes, budget)?;
            meaning.then(&guard, (&rule.distribution, &self.classes.enabling(rule.actions())), false, budget)
        })
    }
}

impl Sizes {
    /// Each bound up to this one that some lists for `seats` fit, as a number and as sizes.
    pub fn rising(self, seats: &[Seat]) -> Vec<(usize, Sizes)> {
        let varies_each = self.each != usize::MAX;
        let at = |size| (size, if varies_each { Sizes { each: size, ..self } } else { Sizes { total: size, ..self } });
        (1..=self.each.min(self.total)).map(at).filter(|(_, sizes)| sizes.range(seats).is_some()).collect()
    }

    /// The least and the greatest total size of lists for `seats`, if any fit.
    pub fn range(self, seats: &[Seat]) -> Option<std::ops::RangeInclusive<usize>> {
        let least: Vec<usize> = seats.iter().map(|seat| seat.bare().size()).collect();
        let range = least.iter().sum()..=self.total.min(self.each.saturating_mul(seats.len()));
        (!range.is_empty() && least.iter().all(|&size| size <= self.each)).then_some(range)
    }
}

pub fn total_size(lists: &[Strategy]) -> usize {
    lists.iter().map(Strategy::size).sum()
}

pub fn class_of(seat: &Seat, objective: &Objective, state: StateId) -> usize {
    seat.classes.class_of[objective.origin(state) as usize].index()
}
