//! The ways to go on with one member's list: its rules by size, and its endings, each with what it decides.

use crate::budget::Stop;
use crate::search::improve::{Action, AppliedList, GAP, move_action};
use crate::search::problem::{DistributionId, GuardsOfSize, SearchSpace, SearchedMember};
use crate::search::tuning::{Pruner, hold_within_half_of_memory};
use crate::strategy::{ClassSet, Rule, Strategy};

/// A searched rule. The order is that in which rules are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleKey {
    /// The size of the whole rule, and of its guard.
    pub size: usize,
    pub guard_size: usize,
    /// A position among the guards of that size.
    pub guard: usize,
    pub distribution: DistributionId,
}

pub struct ListEnding<'a> {
    pub last: &'a Rule,
    /// What the closing rules do in each class.
    pub actions: Vec<Action>,
}

/// The guards of one size that a whole rule may have.
pub struct RuleGuards {
    pool: GuardsOfSize,
    /// Their positions in the pool.
    positions: Vec<usize>,
    /// For each class, a bit for each guard that holds there. It is made once a final rule may have this size.
    by_class: Vec<usize>,
}

pub struct Continuations<'a> {
    pub member: &'a SearchedMember,
    /// What the rules before the hole of a sketch do in each class; [`GAP`] where they do not decide.
    pub head: Vec<Action>,
    /// One for each of the member's last rules that a walk could write.
    pub endings: Vec<ListEnding<'a>>,
    /// By size, from 1.
    guards: Vec<RuleGuards>,
    bytes: usize,
}

fn actions_of(member: &SearchedMember, rules: &[Rule]) -> Vec<Action> {
    let list = AppliedList::new(member, &Strategy { rules: rules.to_vec() });
    (0..member.classes.count)
        .map(|class| list.rules.get(list.deciding(class)).map_or(GAP, |rule| rule.action))
        .collect()
}

impl RuleGuards {
    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// The classes in which a guard holds.
    #[inline]
    pub fn holding(&self, guard: usize) -> &ClassSet {
        &self.pool.matcher(self.positions[guard]).cells
    }

    /// The words of a set of these guards.
    pub fn words(&self) -> usize {
        self.count().div_ceil(usize::BITS as usize)
    }

    /// The set of the guards that hold in `class`.
    #[inline]
    pub fn holding_in(&self, class: usize) -> &[usize] {
        &self.by_class[class * self.words()..][..self.words()]
    }
}

impl<'a> Continuations<'a> {
    pub fn new(member: &'a SearchedMember) -> Self {
        let ending = |last| ListEnding { last, actions: actions_of(member, member.closing_rules(last)) };
        let endings = member.last_rules(true).iter().map(ending).collect();
        Continuations { member, head: actions_of(member, &member.spec().head), endings, guards: Vec::new(), bytes: 0 }
    }

    /// The endings that may follow, by whether a rule has [freed](SearchedMember::frees_last_rule) the last one.
    pub fn endings(&self, is_free: bool) -> &[ListEnding<'a>] {
        &self.endings[..self.member.last_rules(is_free).len()]
    }

    /// Whether the guard of the rule before `ending` need only be an atom or `true`.
    ///
    /// That is so if the last rule takes an action b and there are no modes: `X & Y -> a` is then no better than the
    /// two rules `!Y -> b; X -> a`, nor `!Y -> a` than `Y -> b; true -> a`, and the size stays.
    pub fn needs_no_operator_before(&self, ending: &ListEnding) -> bool {
        !self.member.has_modes() && self.member.spec().tail.is_empty() && !ending.last.is_randomised()
    }

    /// Makes the guards for lists whose searched rules have `room` symbols. Returns the work.
    pub fn prepare(&mut self, room: usize, is_last_member: bool, space: SearchSpace) -> Result<usize, Stop> {
        let (classes, mut work) = (self.member.classes.count, 0);
        let is_plain = is_last_member && self.endings.iter().all(|own| self.needs_no_operator_before(own));
        while self.guards.len() < if is_plain { room.min(1).max(room.saturating_sub(1)) } else { room } {
            let pool = self.member.guards(self.guards.len() + 1, space.tuning, space.budget)?;
            let is_whole = |&guard: &usize| !space.tuning.prunes(Pruner::Disjunctions, || pool.is_disjunction(guard));
            let mut guards =
                RuleGuards { positions: (0..pool.count()).filter(is_whole).collect(), pool, by_class: Vec::new() };
            work += guards.pool.count() * (200 + classes / 16);
            if is_last_member && (!is_plain || self.guards.is_empty()) {
                let (words, bits) = (guards.words(), usize::BITS as usize);
                self.bytes += classes * words * size_of::<usize>();
                hold_within_half_of_memory(space.budget, self.bytes)?;
                let mut by_class = vec![0; classes * words];
                for guard in 0..guards.count() {
                    space.budget.tick(guard)?;
                    guards
                        .holding(guard)
                        .ones()
                        .for_each(|class| by_class[class * words + guard / bits] |= 1 << (guard % bits));
                }
                (guards.by_class, work) = (by_class, work + guards.count() * classes);
            }
            self.guards.push(guards);
        }
        Ok(work)
    }

    #[inline]
    pub fn guards(&self, size: usize) -> &RuleGuards {
        &self.guards[size - 1]
    }

    /// The rule after `key`, or the first, among those of at most `size`.
    pub fn next_rule(&self, key: Option<RuleKey>, size: usize) -> Option<RuleKey> {
        let (all, plain) = (self.member.action_count(), self.member.classes.enabled.len());
        let mut key = match key {
            Some(key) => RuleKey { distribution: key.distribution + 1, ..key },
            None => RuleKey { size: 1, guard_size: 1, guard: 0, distribution: DistributionId::new(0) },
        };
        while key.size <= size && plain > 0 {
            // The distributions that set a mode come after the others, and take one symbol.
            let distributions = if key.guard_size == key.size { 0..plain } else { plain..all };
            let first = DistributionId::new(distributions.start);
            key = match key {
                _ if key.guard >= self.guards(key.guard_size).count() || distributions.is_empty() => {
                    let next = RuleKey { guard: 0, distribution: DistributionId::new(0), ..key };
                    match key.guard_size == key.size {
                        true => RuleKey { size: key.size + 1, distribution: DistributionId::new(plain), ..next },
                        false => RuleKey { guard_size: key.size, ..next },
                    }
                }
                _ if key.distribution.index() >= distributions.end => {
                    RuleKey { guard: key.guard + 1, distribution: first, ..key }
                }
                _ => return Some(key),
            };
        }
        None
    }

    /// Writes to `classes` those in which the rule `key` holds and has its action.
    #[inline]
    pub fn applying(&self, key: RuleKey, classes: &mut ClassSet) {
        classes.clone_from(self.guards(key.guard_size).holding(key.guard));
        classes.intersect_with(&self.member.distributions[key.distribution].enabled);
    }

    pub fn rule(&self, key: RuleKey) -> Rule {
        let guards = self.guards(key.guard_size);
        self.member.rule(guards.pool.guard(guards.positions[key.guard]), key.distribution)
    }
}

impl RuleKey {
    #[inline]
    pub fn action(self) -> Action {
        move_action(self.distribution)
    }
}
