//! Writes a table as a short list, by sequential covering (Rivest 1987): each rule takes as many of the classes that
//! are left as it can, and none that wants another entry. Classes that no play comes to may get any entry.

use super::entries::{Entry, MemberTables};
use super::family::FamilyGame;
use crate::budget::{Budget, Stop};
use crate::game::complement;
use crate::search::problem::BinaryOperator::Product;
use crate::search::problem::{ListProfile, Sizes, Term};
use crate::strategy::{ClassSet, Condition, Guard, Rule, Strategy};

struct Covering<'a> {
    tables: &'a MemberTables<'a>,
    /// Each test that a guard may have, with the classes in which it holds.
    tests: Vec<(Condition, ClassSet)>,
    /// For each entry, the classes that want it and have no rule yet.
    wanting: Vec<ClassSet>,
    /// The union of those.
    left: ClassSet,
}

impl<'a> Covering<'a> {
    fn new(tables: &'a MemberTables<'a>, wanting: Vec<ClassSet>) -> Self {
        let (member, mut tests) = (tables.member, Vec::new());
        let left = wanting.iter().fold(ClassSet::with_capacity(member.classes.count), |all, own| &all | own);
        for leaf in member.leaves() {
            let holding = member.classes.satisfying(&leaf);
            if !holding.is_disjoint(&left) && !left.is_subset(&holding) {
                tests.extend([(leaf.clone().under_unary(), complement(&holding)), (leaf, holding)]);
            }
        }
        tests.sort_by_key(|(test, _)| test.size());
        Covering { tables, tests, wanting, left }
    }

    /// The classes that are left and would take a rule for `entry` if its guard held.
    fn taking(&self, entry: Entry) -> ClassSet {
        let id = self.tables.distribution(entry).expect("a searched entry");
        &self.left & &self.tables.member.distributions[id].enabled
    }

    /// A guard for `entry` that decides only where that is wanted, and the classes in which it decides.
    fn guard(&self, entry: Entry, budget: &Budget) -> Result<Option<(Condition, ClassSet)>, Stop> {
        let (mut taking, wanting) = (self.taking(entry), &self.wanting[entry as usize]);
        let is_served = |block: &&Vec<usize>| {
            block.iter().any(|&class| wanting[class]) && block.iter().all(|&class| wanting[class] || !taking[class])
        };
        let Some(block) = self.tables.blocks.iter().find(is_served) else { return Ok(None) };
        // Each block gets a coin of its own, since their probabilities may have to differ.
        let id = self.tables.distribution(entry).expect("a searched entry");
        let mut good = wanting.clone();
        if self.tables.member.distributions[id].distribution.is_randomised() {
            good.intersect_with(&ClassSet::from_iter(block.iter().copied()));
        }
        let anchor = *block.iter().find(|&&class| wanting[class]).expect("the block is served");
        let (mut guard, mut bad) = (Condition::True, &taking & &complement(&good));
        while !bad.is_clear() {
            budget.check()?;
            let (goods, bads) = (good.count_ones(..) as f64, bad.count_ones(..) as f64);
            // The information gain of FOIL (Quinlan 1990), for each symbol.
            let rated = |(test, holding): &(Condition, ClassSet)| {
                let (kept, wrong) = (good.intersection_count(holding) as f64, bad.intersection_count(holding) as f64);
                let gain = kept * ((kept / (kept + wrong)) / (goods / (goods + bads))).ln();
                (wrong < bads).then_some(gain / (1 + test.size()) as f64)
            };
            let usable = self.tests.iter().rev().filter(|(_, holding)| holding[anchor]);
            let best = usable.filter_map(|test| Some((test, rated(test)?))).max_by(|a, b| a.1.total_cmp(&b.1));
            let ((test, holding), _) = best.expect("a test tells two blocks apart");
            [&mut taking, &mut good, &mut bad].into_iter().for_each(|set| set.intersect_with(holding));
            guard = if guard == Condition::True { test.clone() } else { guard.joined(Product, test.clone()) };
        }
        Ok(Some((guard, taking)))
    }

    /// The last rule that gives all classes that are left their entry, if there is one.
    fn last_rule(&self, is_free: bool) -> Option<&'a Rule> {
        let (tables, member) = (self.tables, self.tables.member);
        let Some(entry) = self.wanting.iter().position(|own| !own.is_clear()) else {
            return member.last_rules(false).first();
        };
        if self.wanting[entry] != self.left {
            return None;
        }
        let is_entry = |last: &&Rule| member.move_of(last).is_some_and(|id| id.index() == entry);
        let searched = || member.last_rules(is_free).iter().find(is_entry).filter(|_| member.spec().tail.is_empty());
        tables.closing(entry as Entry).map(|closing| closing.last).or_else(searched)
    }

    /// The list, unless it would be larger than `size`.
    fn list(mut self, size: usize, budget: &Budget) -> Result<Option<Strategy>, Stop> {
        let (member, mut rules) = (self.tables.member, Vec::<Rule>::new());
        let (mut used, mut is_free) = (member.shortest_list().size(), false);
        while used <= size {
            if let Some(last) = self.last_rule(is_free) {
                return Ok(Some(member.list_of(rules, last)).filter(|list| list.size() <= size));
            }
            let mut best: Option<(f64, Rule, ClassSet)> = None;
            for id in member.distributions.indices().filter(|id| !self.wanting[id.index()].is_clear()) {
                let Some((guard, decided)) = self.guard(id.raw(), budget)? else { continue };
                let rule = member.rule(Guard::State(guard), id);
                let share = decided.count_ones(..) as f64 / self.wanting[id.index()].count_ones(..) as f64;
                let worth = share / rule.size() as f64;
                best = best.filter(|best| best.0 >= worth).or(Some((worth, rule, decided)));
            }
            let (_, rule, decided) = best.expect("some list writes the table");
            self.wanting.iter_mut().chain([&mut self.left]).for_each(|set| set.difference_with(&decided));
            (used, is_free) = (used + rule.size(), is_free || member.frees_last_rule(&rule.distribution));
            budget.spend(rule.size() * member.distributions.len() * self.tests.len() * (10 + decided.len() / 32));
            rules.push(rule);
        }
        Ok(None)
    }
}

/// A list that gives each entry to the classes `wanting` it, unless the one that is found is larger than `size`. Some
/// list must be able to.
pub fn list_of(
    tables: &MemberTables,
    wanting: Vec<ClassSet>,
    size: usize,
    budget: &Budget,
) -> Result<Option<Strategy>, Stop> {
    Covering::new(tables, wanting).list(size, budget)
}

/// Lists that act as the one table of `game` does in `classes`. `None` if those that are found exceed `sizes`.
/// The probabilities of their coins are still to be searched.
pub fn profile_of(game: &FamilyGame, classes: &[(usize, usize)], sizes: Sizes) -> Result<Option<ListProfile>, Stop> {
    let (tables, budget) = (game.family.tables, game.budget);
    let none = |own: &MemberTables| vec![ClassSet::with_capacity(own.member.classes.count); own.entry_count()];
    let mut wanting = Vec::from_iter(tables.iter().map(none));
    for &(member, class) in classes {
        game.family.entries(member, class).iter().for_each(|&entry| wanting[member][entry as usize].insert(class));
    }
    let (mut profile, mut room) = (ListProfile::default(), sizes.total);
    for (own, wanting) in tables.iter().zip(wanting) {
        let size = room.min(sizes.of(own.member));
        let list = list_of(own, wanting, size, budget)?.map(|list| own.member.completed(list));
        let is_allowed =
            |list: &Strategy| list.size() <= size && (!own.member.spec().is_total || own.member.admits(list));
        let Some(list) = list.filter(is_allowed) else { return Ok(None) };
        room -= list.size();
        profile.push_searched(own.member, list, budget)?;
    }
    Ok(Some(profile))
}
