//! The neighbourhood of a list: random changes, mostly aimed at the examples that it gets wrong. The odds of each kind
//! of change stand with that change.

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use smallvec::SmallVec;

use super::examples::{Examples, RuleOnExamples};
use super::grow::GuardGrower;
use crate::automata::Regex;
use crate::search::problem::BinaryOperator::Product;
use crate::search::problem::{DistributionId, SearchedMember, Term, merged_guards, simpler_guards};
use crate::search::tuning::annealing::{MISTAKES, NEARBY_ATOMS, symbol_price};
use crate::strategy::{Condition, Guard, Rule};

/// A rule, with the examples in which its guard holds. It is cheap to copy.
#[derive(Clone)]
pub struct MatchedRule {
    pub rule: Rc<Rule>,
    matching: Rc<[u64]>,
    /// Its column in the examples. `None` if the member never has that action to choose.
    action: Option<DistributionId>,
}

pub struct Neighbourhood<'a> {
    pub member: &'a SearchedMember,
    pub examples: &'a Examples,
    /// Whether the last rule is held fixed. It determines what the other rules are about, so changing it undoes them.
    pub keeps_last_rule: bool,
}

/// Those of `rules` that can decide.
fn deciding(rules: &[MatchedRule]) -> SmallVec<[RuleOnExamples<'_>; 16]> {
    rules.iter().filter_map(|own| Some((&own.matching[..], own.action?))).collect()
}

impl Neighbourhood<'_> {
    pub fn matched(&self, rule: Rule) -> MatchedRule {
        let action = self.action_of(&rule);
        MatchedRule { matching: self.examples.matching(&rule.guard).into(), rule: Rc::new(rule), action }
    }

    fn action_of(&self, rule: &Rule) -> Option<DistributionId> {
        self.member.column_of(&rule.distribution)
    }

    /// Whether the last of `rules` is allowed after the others.
    pub fn admits(&self, rules: &[MatchedRule]) -> bool {
        self.member.admits_rules(rules.iter().map(|own| &*own.rule))
    }

    /// The cost of `rules` on the examples. If it is above `limit`, the result is just some number above `limit`.
    pub fn cost(&self, rules: &[MatchedRule], limit: f64) -> f64 {
        let mut sum = 0.0;
        self.examples.for_each_cost(&deciding(rules), |_, cost| {
            sum += f64::from(cost);
            sum <= limit
        });
        sum
    }

    /// Examples in which `rules`, whose cost is `total`, go wrong. They are drawn in proportion to their costs, by
    /// systematic sampling.
    pub fn mistakes(&self, rng: &mut Rng, rules: &[MatchedRule], total: f64) -> Vec<usize> {
        let (mut all, stride) = (Vec::new(), total / MISTAKES as f64);
        let mut until_next = rng.f64() * stride;
        self.examples.for_each_cost(&deciding(rules), |example, cost| {
            until_next -= f64::from(cost);
            while until_next < 0.0 && all.len() < MISTAKES {
                all.push(example);
                until_next += stride;
            }
            true
        });
        all
    }

    /// A random literal, which holds `back` steps before the example `mistake` if one is given. A negation takes a
    /// symbol, so it is drawn less often.
    fn literal(&self, rng: &mut Rng, mistake: Option<usize>, back: usize) -> Condition {
        let atoms = self.member.atom_count();
        for _ in 0..atoms.min(1) * 8 {
            let atom = rng.usize(..atoms);
            let positive = match mistake {
                Some(example) => self.examples.held(atom, example, back),
                None => rng.bool(),
            };
            if positive {
                return Condition::Atom(atom);
            } else if rng.u8(..4) == 0 {
                return Condition::Atom(atom).under_unary();
            }
        }
        Condition::True
    }

    fn mutate_condition(&self, rng: &mut Rng, condition: &mut Condition, mistake: Option<usize>) {
        let observable = |atom: usize| self.member.atoms().get(atom).map(|atom| atom.observable);
        condition.mutate(rng, &mut |rng, old| {
            // A comparison of an integer moves to a constant nearby.
            if let Some(&Condition::Atom(atom)) = old {
                let near = (atom + rng.usize(..=2 * NEARBY_ATOMS)).wrapping_sub(NEARBY_ATOMS);
                if near != atom && observable(near).is_some_and(|own| Some(own) == observable(atom)) {
                    return Condition::Atom(near);
                }
            }
            self.literal(rng, mistake, 0)
        });
    }

    fn mutate_guard(&self, rng: &mut Rng, guard: &mut Guard, mistake: Option<usize>) {
        match guard {
            Guard::State(condition) => self.mutate_condition(rng, condition, mistake),
            Guard::History(regex) => regex.mutate(rng, &mut |rng, old| match old {
                Some(Regex::Letter(condition)) if rng.u8(..5) > 0 => {
                    let mut condition = condition.clone();
                    self.mutate_condition(rng, &mut condition, None);
                    Regex::Letter(condition)
                }
                _ => self.factor(rng, None, 0),
            }),
        }
    }

    /// A random letter, or a starred one.
    fn factor(&self, rng: &mut Rng, mistake: Option<usize>, back: usize) -> Regex<Condition> {
        let letter = Regex::Letter(if rng.u8(..3) == 0 { Condition::True } else { self.literal(rng, mistake, back) });
        match (rng.u8(..6), rng.choice(0..self.member.atom_count())) {
            (0, _) => letter.under_unary(),
            // `(!atom)*` says that the atom has not held since.
            (1, Some(atom)) => Regex::Letter(Condition::Atom(atom).under_unary()).under_unary(),
            _ => letter,
        }
    }

    /// A random guard of up to three literals, which mostly holds in the example `mistake`.
    fn new_guard(&self, rng: &mut Rng, mistake: Option<usize>) -> Guard {
        let more = [0, 0, 1, 1, 2][rng.usize(..5)];
        if !self.member.kind.recall {
            let first = if rng.u8(..16) == 0 { Condition::True } else { self.literal(rng, mistake, 0) };
            return Guard::State((0..more).fold(first, |all, _| all.joined(Product, self.literal(rng, mistake, 0))));
        }
        let event = Regex::Letter(self.literal(rng, mistake, more));
        let start =
            if rng.u8(..8) == 0 { event } else { Regex::Letter(Condition::True).under_unary().joined(Product, event) };
        Guard::History((0..more).rev().fold(start, |all, back| all.joined(Product, self.factor(rng, mistake, back))))
    }

    /// Adds the best short rule for a random place and an action that mends a mistake, or else replaces a rule by the
    /// best continuation of its guard or of a part of it.
    pub fn grown(
        &self,
        rng: &mut Rng,
        rules: &[MatchedRule],
        cost: f64,
        mistakes: &[usize],
    ) -> Option<Vec<MatchedRule>> {
        let (member, examples, mut rules) = (self.member, self.examples, rules.to_vec());
        let Range { start, end } = member.searched_rules(rules.len());
        let (at, mut stem) = (rng.usize(start..=end), Guard::always(member.kind.recall));
        let mending = examples.best_actions(*rng.choice(mistakes)?);
        let mut action = rng.choice(mending);
        if at < end && rng.u8(..3) > 0 {
            let old = rules.remove(at);
            action = old.action;
            match rng.u8(..4) {
                0 => {}
                1 => stem = rng.choice(simpler_guards(&old.rule.guard)).unwrap_or(stem),
                _ => stem = old.rule.guard.clone(),
            }
        }
        let savings = examples.savings(&deciding(&rules[..at]), action?, &deciding(&rules[at..]));
        let grower = GuardGrower { examples, savings, symbol_price: symbol_price(cost, rng.f64()) };
        let guard = grower.grown(&stem, member.atom_count(), rng)?;
        rules.insert(at, self.matched(member.rule(guard, action?)));
        Some(rules)
    }

    /// `rules` with one random change: a rule is added, replaced, dropped, moved or merged into another, or gets
    /// another action or a mutated guard.
    pub fn neighbour(&self, rng: &mut Rng, rules: &[MatchedRule], mistakes: &[usize]) -> Vec<MatchedRule> {
        let (member, mut rules) = (self.member, rules.to_vec());
        let Range { start, end } = member.searched_rules(rules.len());
        let mistake = rng.choice(mistakes).copied().filter(|_| rng.u8(..4) > 0);
        let mending = mistake.and_then(|example| rng.choice(self.examples.best_actions(example)));
        let action = mending.unwrap_or_else(|| DistributionId::new(rng.usize(..member.action_count())));
        let new_rule = |rng: &mut Rng| self.matched(member.rule(self.new_guard(rng, mistake), action));
        // A rule that keeps its guard need not be matched again.
        let with_guard_of = |old: &MatchedRule, rule: Rule| MatchedRule {
            action: self.action_of(&rule),
            matching: old.matching.clone(),
            rule: Rc::new(rule),
        };
        let at = if start < end { rng.usize(start..end) } else { start };
        // Only the first five changes need no searched rule.
        match rng.u8(..if start < end { 22 } else { 5 }) {
            0 if member.spec().tail.is_empty() && !self.keeps_last_rule => {
                let all = member.last_rules(rules.iter().any(|own| member.frees_last_rule(&own.rule.distribution)));
                let last = all[rng.usize(..all.len())].distribution.clone();
                rules[end] = with_guard_of(&rules[end], Rule::new(rules[end].rule.guard.clone(), last));
            }
            0..5 => rules.insert(rng.usize(start..=end), new_rule(rng)),
            5 => rules[at] = new_rule(rng),
            6 | 7 => drop(rules.remove(at)),
            8 | 9 => {
                let moved = rules.remove(at);
                rules.insert(rng.usize(start..end), moved);
            }
            10 => rules[at] = with_guard_of(&rules[at], member.rule(rules[at].rule.guard.clone(), action)),
            20 | 21 => {
                let other = rng.usize(start..end);
                if other != at {
                    let guard = merged_guards(&rules[at].rule.guard, &rules[other].rule.guard);
                    rules[at] = self.matched(Rule::new(guard, rules[at].rule.distribution.clone()));
                    rules.remove(other);
                }
            }
            // A guard is mutated: twice for 11, and in a copy of its rule for 12.
            choice => {
                let mut rule = Rule::clone(&rules[at].rule);
                self.mutate_guard(rng, &mut rule.guard, mistake);
                if choice == 11 {
                    self.mutate_guard(rng, &mut rule.guard, mistake);
                }
                let mutated = self.matched(rule);
                if choice == 12 { rules.insert(at, mutated) } else { rules[at] = mutated }
            }
        }
        rules
    }
}
