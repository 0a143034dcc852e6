//! Lists as the walk holds them: each rule comes with the classes in which it applies, so that the effect of a small
//! change is found a word of classes at a time.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::decisions::{Action, FAIR_PICK, GAP, action_of, distribution_id};
use crate::search::problem::SearchedMember;
use crate::strategy::{ClassSet, Condition, Guard, Rule, Strategy};

const WORD: usize = usize::BITS as usize;

pub struct AppliedRule {
    pub rule: Rule,
    pub action: Action,
    size: usize,
    /// The classes in which its guard holds and its action is enabled.
    pub applies: ClassSet,
}

/// One member's list. It is cheap to copy.
#[derive(Clone, Default)]
pub struct AppliedList {
    pub rules: Vec<Arc<AppliedRule>>,
}

impl AppliedRule {
    pub fn new(member: &SearchedMember, rule: Rule) -> Arc<Self> {
        let Guard::State(condition) = &rule.guard else { unreachable!("the lists are memoryless") };
        let (mut applies, action) = (member.classes.satisfying(condition), action_of(member, &rule));
        match action {
            GAP => applies.clear(),
            FAIR_PICK => applies &= &member.choosing,
            _ => applies &= &member.distributions[distribution_id(action)].enabled,
        }
        Arc::new(AppliedRule { size: rule.size(), rule, action, applies })
    }

    /// The rule that takes one of the member's moves.
    pub fn of_move(member: &SearchedMember, condition: Condition, action: Action) -> Arc<Self> {
        AppliedRule::new(member, member.rule(Guard::State(condition), distribution_id(action)))
    }

    pub fn with_condition(member: &SearchedMember, old: &AppliedRule, condition: Condition) -> Arc<Self> {
        AppliedRule::new(member, Rule::of(Guard::State(condition), old.rule.consequent()))
    }

    pub fn condition(&self) -> &Condition {
        let Guard::State(condition) = &self.rule.guard else { unreachable!("the lists are memoryless") };
        condition
    }
}

pub fn size_of(lists: &[AppliedList]) -> usize {
    lists.iter().map(AppliedList::size).sum()
}

/// The members of the `index`th word of a set of classes.
#[inline]
pub fn classes_in(index: usize, mut word: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index * WORD + bit)
    })
}

impl AppliedList {
    pub fn new(member: &SearchedMember, list: &Strategy) -> Self {
        AppliedList { rules: list.rules.iter().map(|rule| AppliedRule::new(member, rule.clone())).collect() }
    }

    pub fn strategy(&self) -> Strategy {
        Strategy { rules: self.rules.iter().map(|own| own.rule.clone()).collect() }
    }

    /// Whether its last rule may follow the others.
    pub fn is_admitted(&self, member: &SearchedMember) -> bool {
        member.admits_rules(self.rules.iter().map(|own| &own.rule))
    }

    pub fn size(&self) -> usize {
        self.rules.iter().map(|rule| rule.size).sum()
    }

    /// The position of the rule that decides in `class`, or else the length of the list.
    pub fn deciding(&self, class: usize) -> usize {
        self.rules.iter().position(|rule| rule.applies[class]).unwrap_or(self.rules.len())
    }

    /// Calls `visit(action, classes)` with what the rules at `positions` decide among the `open` classes of the
    /// `index`th word. Returns the classes that stay open.
    #[inline]
    pub fn decide(
        &self,
        positions: Range<usize>,
        (index, mut open): (usize, usize),
        mut visit: impl FnMut(Action, usize),
    ) -> usize {
        for rule in &self.rules[positions] {
            let decided = open & rule.applies.as_slice()[index];
            if decided != 0 {
                visit(rule.action, decided);
                open ^= decided;
                if open == 0 {
                    break;
                }
            }
        }
        open
    }

    /// Calls `visit(class, old action, new action)` for each of the classes `among` in which this list acts otherwise
    /// than `old`. Returns the number of words that it had to look into.
    pub fn for_each_change(
        &self,
        old: &AppliedList,
        among: &ClassSet,
        mut visit: impl FnMut(usize, Action, Action),
    ) -> usize {
        let is_same = |(a, b): &(&Arc<AppliedRule>, &Arc<AppliedRule>)| Arc::ptr_eq(a, b);
        let start = self.rules.iter().zip(&old.rules).take_while(is_same).count();
        let (own, other) = (&self.rules[start..], &old.rules[start..]);
        let shared = own.iter().rev().zip(other.iter().rev()).take_while(is_same).count();
        let mut affected = ClassSet::with_capacity(among.len());
        for rule in own[..own.len() - shared].iter().chain(&other[..other.len() - shared]) {
            affected |= &rule.applies;
        }
        affected &= among;
        self.rules[..start].iter().for_each(|rule| affected.difference_with(&rule.applies));
        let (mut before, mut words) = (SmallVec::<[(Action, usize); 32]>::new(), 0);
        for (index, &open) in affected.as_slice().iter().enumerate().filter(|(_, open)| **open != 0) {
            before.clear();
            let gaps = old.decide(start..old.rules.len(), (index, open), |action, set| before.push((action, set)));
            before.push((GAP, gaps));
            let mut compare = |action: Action, set: usize| {
                for &(old, old_set) in before.iter().filter(|old| old.1 & set != 0 && old.0 != action) {
                    classes_in(index, set & old_set).for_each(|class| visit(class, old, action));
                }
            };
            let gaps = self.decide(start..self.rules.len(), (index, open), &mut compare);
            compare(GAP, gaps);
            words += 1;
        }
        words
    }
}
