//! The changes that a walk proposes: mostly a guard grown for the advantages, and otherwise a small edit at random.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;

use super::advantages::{Advantages, Mistake};
use super::estimate::{
    Action, AppliedList, AppliedRule, Decisions, FAIR_PICK, GAP, classes_in, distribution_id, moves,
};
use super::space::WalkSpace;
use super::splits::{Example, Splits};
use crate::search::problem::BinaryOperator::Product;
use crate::search::problem::{SearchedMember, Term};
use crate::search::tuning::annealing::NEARBY_ATOMS;
use crate::search::tuning::improving::{growing, work};
use crate::strategy::{Condition, Guard, Mode, Rule};

/// Proposes a change to the list of one member.
pub struct Proposer<'a> {
    index: usize,
    member: &'a SearchedMember,
    decisions: &'a Decisions<'a>,
    splits: &'a Splits,
    advantages: &'a Advantages<'a>,
    /// The score that a symbol is worth at present.
    price: f64,
    rng: &'a mut Rng,
    pub work: usize,
}

impl<'a> Proposer<'a> {
    pub fn new(space: &'a WalkSpace, index: usize, advantages: &'a Advantages, price: f64, rng: &'a mut Rng) -> Self {
        let (member, splits) = (&space.decisions.members[index], &space.splits[index]);
        Proposer { index, member, decisions: &space.decisions, splits, advantages, price, rng, work: work::PROPOSAL }
    }

    fn searched(&self, list: &AppliedList) -> Range<usize> {
        self.member.searched_rules(list.rules.len())
    }

    /// The sampled classes that a rule at `position` of `list`, with the guard `stem`, would turn to `action`.
    fn examples(&mut self, list: &AppliedList, position: usize, stem: &Condition, action: Action) -> Vec<Example> {
        let mut open = self.member.classes.satisfying(stem);
        open &= &self.member.distributions[distribution_id(action)].enabled;
        open &= &self.advantages.sampled[self.index];
        list.rules[..position].iter().for_each(|rule| open.difference_with(&rule.applies));
        let (mut examples, hope) = (Vec::new(), |class, action| self.advantages.hope(self.index, class, action));
        for (index, &word) in open.as_slice().iter().enumerate().filter(|(_, word)| **word != 0) {
            let mut add = |other: Action, set: usize| {
                let gain = |class| (class as u32, hope(class, action) - hope(class, other));
                examples.extend(classes_in(index, if other == action { 0 } else { set }).map(gain));
            };
            let gaps = list.decide(position..list.rules.len(), (index, word), &mut add);
            add(GAP, gaps);
        }
        self.work += work::changes(open.as_slice().len() / 2, examples.len());
        examples
    }

    /// Inserts a rule for `action` at `position`. Its guard is `stem` with the further tests that pay, all of which
    /// hold in the class `anchor` if one is given.
    fn grow(
        &mut self,
        list: &mut AppliedList,
        position: usize,
        stem: Condition,
        action: Action,
        anchor: Option<usize>,
    ) {
        let mut examples = self.examples(list, position, &stem, action);
        let price = self.price * growing::price_share(self.rng.f64());
        let net = |examples: &[Example], guard: &Condition| {
            examples.iter().map(|own| own.1).sum::<f64>() - price * guard.size() as f64
        };
        let (mut best, mut guard) = ((net(&examples, &stem), stem.clone()), stem);
        let (tests, skipping) = (growing::tests(self.rng.f64()), growing::skipping(self.rng.f64()));
        for left in (0..tests).rev() {
            let at_most = examples.iter().map(|own| own.1.max(0.0)).sum::<f64>();
            let next_size = if guard == Condition::True { 1 } else { guard.size() + 2 };
            if at_most - price * next_size as f64 <= best.0 {
                break;
            }
            let caution = if left == 0 { 1.0 } else { growing::caution(self.rng.f64()) };
            self.work += work::split(examples.len(), self.splits.shape());
            let Some(test) = self.splits.best(&examples, anchor, (price, caution, skipping), self.rng) else { break };
            let holding = self.member.classes.satisfying(test);
            examples.retain(|own| holding[own.0 as usize]);
            guard = if guard == Condition::True { test.clone() } else { guard.joined(Product, test.clone()) };
            if net(&examples, &guard) > best.0 {
                best = (net(&examples, &guard), guard.clone());
            }
        }
        list.rules.insert(position, AppliedRule::of_move(self.member, best.1, action));
    }

    /// A position at which a new rule decides in `class`: often the last one, where it disturbs least.
    fn position_for(&mut self, list: &AppliedList, class: usize) -> usize {
        let Range { start, end } = self.searched(list);
        let last = list.deciding(class).clamp(start, end);
        match self.rng.u8(..4) {
            0 => start,
            1 => self.rng.usize(start..=last),
            _ => last,
        }
    }

    fn mend(&mut self, list: &mut AppliedList, Mistake { class, better, .. }: Mistake) {
        let (position, anchor) = (self.position_for(list, class), Some(class).filter(|_| self.rng.u8(..4) > 0));
        self.grow(list, position, Condition::True, better, anchor);
    }

    /// Grows the guard of the rule `at` again, from nothing, from a part of it or from all of it.
    fn regrow(&mut self, list: &mut AppliedList, at: usize) {
        let old = list.rules.remove(at);
        let stem = match self.rng.u8(..4) {
            0 => Condition::True,
            1 => old.condition().clone(),
            _ => self.rng.choice(old.condition().simpler()).unwrap_or(Condition::True),
        };
        let Range { start, end } = self.searched(list);
        let position = if self.rng.u8(..3) == 0 { self.rng.usize(start..=end) } else { at };
        if old.action > FAIR_PICK {
            self.grow(list, position, stem, old.action, None);
        }
    }

    fn mutated(&mut self, condition: &Condition) -> Condition {
        let (mut condition, atoms, splits) = (condition.clone(), self.member.atoms(), self.splits);
        let observable = |atom: usize| atoms.get(atom).map(|atom| atom.observable);
        if condition == Condition::True {
            return splits.random(None, self.rng).cloned().unwrap_or(condition);
        }
        condition.mutate(self.rng, &mut |rng, old| {
            if let Some(&Condition::Atom(atom)) = old {
                let near = (atom + rng.usize(..=2 * NEARBY_ATOMS)).wrapping_sub(NEARBY_ATOMS);
                if near != atom && observable(near).is_some_and(|own| Some(own) == observable(atom)) {
                    return Condition::Atom(near);
                }
            }
            splits.random(None, rng).cloned().unwrap_or(Condition::True)
        });
        splits.normalised(condition)
    }

    fn with_condition(&self, rule: &AppliedRule, condition: Condition) -> Arc<AppliedRule> {
        AppliedRule::with_condition(self.member, rule, condition)
    }

    /// Ends the list in another way: with the rule before the last, or with another last rule.
    fn change_end(&mut self, list: &mut AppliedList) -> Option<()> {
        let (member, Range { start, end }) = (self.member, self.searched(list));
        if !member.spec().tail.is_empty() {
            return None;
        }
        let last = match end > start && self.rng.bool() {
            true => Rule::of(Guard::always(false), list.rules.remove(end - 1).rule.consequent()),
            false if member.may_pick_fairly() && self.rng.bool() => member.simplest_list().rules.pop()?,
            false => self.rng.choice(member.last_rules(true)).filter(|last| member.could_write(last))?.clone(),
        };
        *list.rules.last_mut()? = AppliedRule::new(member, last);
        Some(())
    }

    /// Makes one rule of the rule `at` and another with the same action.
    fn merge(&mut self, list: &mut AppliedList, at: usize) -> Option<()> {
        let same =
            self.searched(list).filter(|&other| other != at && list.rules[other].action == list.rules[at].action);
        let other = self.rng.choice(Vec::from_iter(same))?;
        list.rules[at] =
            self.with_condition(&list.rules[at], list.rules[at].condition().merged(list.rules[other].condition()));
        list.rules.remove(other);
        Some(())
    }

    /// `rule` with another next mode.
    fn setting(&self, rule: &AppliedRule, next_mode: Option<Mode>) -> Option<Arc<AppliedRule>> {
        let action =
            (rule.action > FAIR_PICK).then(|| self.decisions.with_next_mode(self.index, rule.action, next_mode))?;
        Some(AppliedRule::of_move(self.member, rule.condition().clone(), action))
    }

    /// `list` with a rule that changes the mode in some class that play comes to. By itself that gains nothing: it
    /// takes other rules that test the mode.
    pub fn remember(&mut self, list: &AppliedList) -> Option<AppliedList> {
        let (mut list, member) = (list.clone(), self.member);
        let class = self.advantages.visited_class(self.index, self.rng)?;
        let (mode, at) = (member.classes.mode_of(class), list.deciding(class));
        let next_mode = Some(Mode::new((mode.index() + self.rng.usize(1..member.kind.modes)) % member.kind.modes));
        let (now, is_free) = (list.rules.get(at).map_or(GAP, |rule| rule.action), member.spec().tail.is_empty());
        let is_own = self.searched(&list).contains(&at) || is_free && at + 1 == list.rules.len();
        if now > FAIR_PICK && is_own && self.rng.u8(..3) == 0 {
            list.rules[at] = self.setting(&list.rules[at], next_mode)?;
            return Some(list);
        }
        // Another action, such as a look around, is taken just once, since the mode then differs.
        let enabled = moves(member).filter(|&own| member.distributions[distribution_id(own)].enabled[class]);
        let is_once = now <= FAIR_PICK || self.rng.bool();
        let action = if is_once { self.rng.choice(Vec::from_iter(enabled))? } else { now };
        let tests =
            (0..self.rng.usize(usize::from(!is_once)..=2)).filter_map(|_| self.splits.random(Some(class), self.rng));
        let mut tests = Vec::from_iter(tests.cloned());
        tests.extend((is_once || self.rng.bool()).then_some(Condition::Mode(mode)));
        tests.sort_by_key(|test| (!matches!(test, Condition::Mode(_)), test.clone()));
        tests.dedup();
        let guard = tests.into_iter().reduce(|all, test| all.joined(Product, test))?;
        let rule = AppliedRule::of_move(member, guard, self.decisions.with_next_mode(self.index, action, next_mode));
        list.rules.insert(self.position_for(&list, class), rule);
        list.is_admitted(member).then_some(list)
    }

    /// `list` with a rule that is aimed at `mistake`, and that often tests its mode.
    pub fn mended(&mut self, list: &AppliedList, mistake: Mistake) -> Option<AppliedList> {
        let (mut list, mode) = (list.clone(), self.member.classes.mode_of(mistake.class));
        let stem = if self.rng.bool() { Condition::Mode(mode) } else { Condition::True };
        let position = self.position_for(&list, mistake.class);
        self.grow(&mut list, position, stem, mistake.better, Some(mistake.class));
        list.is_admitted(self.member).then_some(list)
    }

    /// `list` with one change. A new rule is aimed at `mistake`, and a borrowed one comes from the list `donor`.
    pub fn propose(
        &mut self,
        list: &AppliedList,
        mistake: Option<Mistake>,
        donor: &AppliedList,
    ) -> Option<AppliedList> {
        let (mut list, member) = (list.clone(), self.member);
        let Range { start, end } = self.searched(&list);
        let at = self.rng.choice(start..end);
        let action = mistake.map(|own| own.better).or_else(|| self.rng.choice(moves(member)))?;
        match self.rng.u8(..if member.has_modes() { 35 } else { 32 }) {
            32.. => {
                let at = self.rng.choice(start..end + usize::from(member.spec().tail.is_empty()))?;
                let next_mode = self.rng.choice(0..member.kind.modes).filter(|_| self.rng.bool()).map(Mode::new);
                list.rules[at] = self.setting(&list.rules[at], next_mode)?;
            }
            0..4 => self.mend(&mut list, mistake?),
            4..6 => {
                list.rules.remove(at?);
                self.mend(&mut list, mistake?);
            }
            6..10 => self.regrow(&mut list, at?),
            10..13 => drop(list.rules.remove(at?)),
            13..15 => {
                let simpler = self.rng.choice(list.rules[at?].condition().simpler()).unwrap_or(Condition::True);
                list.rules[at?] = self.with_condition(&list.rules[at?], simpler);
            }
            15..19 => {
                let moved = list.rules.remove(at?);
                list.rules.insert(self.rng.usize(start..end), moved);
            }
            19 => list.rules[at?] = AppliedRule::of_move(member, list.rules[at?].condition().clone(), action),
            20 => self.merge(&mut list, at?)?,
            21 => self.change_end(&mut list)?,
            22 => {
                let borrowed = self.rng.choice(&donor.rules[self.searched(donor)])?.clone();
                list.rules.insert(self.rng.usize(start..=end), borrowed);
            }
            23..26 => {
                let anchor = mistake.map(|own| own.class).filter(|_| self.rng.bool());
                let action = if anchor.is_some() { action } else { self.rng.choice(moves(member))? };
                let test = self.splits.random(anchor, self.rng).filter(|_| self.rng.u8(..3) > 0);
                let position = anchor.map(|class| self.position_for(&list, class));
                let rule = AppliedRule::of_move(member, test.cloned().unwrap_or(Condition::True), action);
                list.rules.insert(position.unwrap_or_else(|| self.rng.usize(start..=end)), rule);
            }
            _ => {
                let mutated = self.mutated(list.rules[at?].condition());
                list.rules[at?] = self.with_condition(&list.rules[at?], mutated);
            }
        }
        list.is_admitted(member).then_some(list)
    }
}
