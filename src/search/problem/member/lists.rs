//! The lists that a searched member may have: the rules of its sketch, its last rule, and totality.

use std::ops::Range;

use super::{SearchedMember, picks_fairly};
use crate::game::ActionDistribution;
use crate::strategy::total::first_undecided;
use crate::strategy::{Guard, Rule, Strategy};

impl SearchedMember {
    /// The rules that a sketch gives it.
    pub fn given_rules(&self) -> impl Iterator<Item = &Rule> {
        self.spec.head.iter().chain(&self.spec.tail)
    }

    /// Whether a rule with `distribution` lets its list end in more ways, because it names a command.
    pub fn frees_last_rule(&self, distribution: &ActionDistribution) -> bool {
        let is_command = |action| self.classes.command_moves().binary_search(&action).is_ok();
        !self.spec.last_after_command.is_empty() && distribution.support().any(is_command)
    }

    /// The rules that may end a list, by whether an earlier one [frees](Self::frees_last_rule) it. There is at least
    /// one, and just one if a sketch has the last rule.
    pub fn last_rules(&self, is_free: bool) -> &[Rule] {
        let withheld = if is_free || !self.spec.tail.is_empty() { 0 } else { self.spec.last_after_command.len() };
        &self.last[..self.last.len() - withheld * self.kind.next_modes().count()]
    }

    /// The symbols by which a list that ends in `last` is larger than one with the shortest ending.
    pub fn extra_size(&self, last: &Rule) -> usize {
        last.size() - self.last[0].size()
    }

    /// Whether the last rule of a closed list is allowed after its other rules, and the list is total if it must be.
    /// Removing a rule can spoil both.
    pub fn admits(&self, list: &Strategy) -> bool {
        self.admits_rules(list.rules.iter())
    }

    /// As [`Self::admits`], for the rules of a list.
    pub fn admits_rules<'r>(&self, mut rules: impl DoubleEndedIterator<Item = &'r Rule> + Clone) -> bool {
        if self.spec.is_total && first_undecided(rules.clone(), &self.classes).is_some() {
            return false;
        }
        let Some(last) = rules.next_back() else { return false };
        let allowed = self.last_rules(rules.any(|own| self.frees_last_rule(&own.distribution)));
        allowed.iter().any(|own| own.consequent() == last.consequent())
    }

    /// A total list that acts as the closed `list` wherever that decides, if it must be total and no sketch ends it.
    pub fn completed(&self, mut list: Strategy) -> Strategy {
        while self.spec.is_total
            && self.spec.tail.is_empty()
            && let Some((class, _)) = first_undecided(list.rules.iter(), &self.classes)
        {
            let action = self.classes.first_move(class).expect("it has moves");
            list.rules.push(Rule::new(Guard::always(self.kind.recall), ActionDistribution::Action(action)));
        }
        if self.spec.is_total && self.spec.tail.is_empty() && !self.admits(&list) {
            list.rules.push(self.last[0].clone());
        }
        list
    }

    /// The rules that close a list: the sketch's, or else `last`.
    pub fn closing_rules<'r>(&'r self, last: &'r Rule) -> &'r [Rule] {
        if self.spec.tail.is_empty() { std::slice::from_ref(last) } else { &self.spec.tail }
    }

    /// In a closed list of `length` rules, the positions of those that are neither given nor last.
    pub fn searched_rules(&self, length: usize) -> Range<usize> {
        self.spec.head.len()..length - self.spec.tail.len().max(1)
    }

    /// Whether `rule` takes one of its moves or a fair pick that keeps the mode, and has only modes that it may use.
    pub fn could_write(&self, rule: &Rule) -> bool {
        let has_its_modes = rule.modes().all(|mode| self.kind.usable_modes().any(|own| own == mode));
        has_its_modes
            && match rule.distribution {
                ActionDistribution::Action(action) if self.deterministic(action).is_some() => true,
                ActionDistribution::Action(_) => self.classes.enabling(&rule.distribution).is_clear(),
                ActionDistribution::Uniform => self.may_pick_fairly() && rule.next_mode.is_none(),
                ActionDistribution::Coin(_) => false,
            }
    }

    /// A list with no searched rule, which picks fairly if it may.
    pub fn simplest_list(&self) -> Strategy {
        self.list_of(Vec::new(), self.last.iter().find(|rule| picks_fairly(rule)).unwrap_or(&self.last[0]))
    }

    /// The list that has the `searched` rules between the given ones, and ends in `last`.
    pub fn list_of(&self, searched: Vec<Rule>, last: &Rule) -> Strategy {
        Strategy { rules: [&self.spec.head, &searched, self.closing_rules(last)].concat() }
    }

    /// A list with no searched rule.
    pub fn shortest_list(&self) -> Strategy {
        self.list_of(Vec::new(), &self.last[0])
    }
}
