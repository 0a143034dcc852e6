//! Enumerates lists by rising total size, one for each meaning, and cuts off the prefixes that cannot lead to wanted
//! lists.
//!
//! It is complete because a prefix is dropped only if another with the same meaning leaves as much room, or if the
//! judge wants none of its completions. Bounding a prefix on the game can cost as much as solving a thousand lists, so
//! that waits until its completions have cost as much; as in the ski rental problem, this at most doubles the work.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Extension, Prefix, PrefixId, PrefixStatus, PrefixTree};
use crate::budget::Stop;
use crate::game::set_of;
use crate::search::judge::{Judge, judge_batch};
use crate::search::problem::{ListProfile, SearchSpace, fingerprint};
use crate::search::tuning::{Pruner, batches, hold_within_half_of_memory};
use crate::strategy::UNDECIDED;

/// The work of handling a closed profile, besides its solution.
const LIST_OVERHEAD: usize = 3000;

/// A profile whose open list has just been closed.
struct ClosedPrefix {
    prefix: PrefixId,
    /// The regret of that list, or 0 if the judge has no regret bound.
    regret: f64,
    profile: ListProfile,
}

/// A prefix with one more rule, before it joins the tree.
struct LongerPrefix {
    extension: Extension,
    fingerprint: u128,
    /// Whether the regret bound leaves room for a last rule right after it.
    may_close: bool,
}

pub struct Enumerator<'a> {
    space: SearchSpace<'a>,
    tree: PrefixTree<'a>,
    /// The prefixes of one batch, if each is bounded at once.
    batch: usize,
    /// A prefix is bounded once its completions have taken this much work. At 0, that is before any is solved.
    pub bounding_work: u64,
    /// The total size that is being enumerated. Every smaller profile has been dealt with.
    pub level: usize,
    last_level: usize,
    /// The next prefix to extend to this level, and the next guard to extend it by.
    next_parent: PrefixId,
    next_guard: usize,
    /// The prefixes of this level that wait for their last rules.
    unclosed: VecDeque<PrefixId>,
    /// The closed profiles that wait to be solved, least regret first.
    unsolved: VecDeque<ClosedPrefix>,
    /// How many of those the next batch takes.
    lists_per_batch: usize,
    /// For the fingerprint of each prefix, the least [`Prefix::open_size`] that it has had.
    seen_prefixes: FxHashMap<u128, u32>,
    /// For the fingerprint of each bounded prefix, with its unreached cells erased: its first level and open size.
    seen_reachable: FxHashMap<u128, (u32, u32)>,
    /// The fingerprints of the closed profiles.
    seen_profiles: FxHashSet<u128>,
    bytes: usize,
    /// The work of trying guards and computing meanings. The judge's work is counted in the budget instead.
    pub work: u64,
}

impl<'a> Enumerator<'a> {
    pub fn new(space: SearchSpace<'a>, batch: usize) -> Self {
        let (level, last_level) = space.sizes.range(space.members).map_or((1, 0), |range| range.into_inner());
        Enumerator {
            space,
            tree: PrefixTree::new(space, level),
            batch,
            bounding_work: 0,
            level,
            last_level,
            next_parent: PrefixTree::ROOT,
            next_guard: 0,
            unclosed: [PrefixTree::ROOT].into(),
            unsolved: VecDeque::new(),
            lists_per_batch: 2,
            seen_prefixes: FxHashMap::default(),
            seen_reachable: FxHashMap::default(),
            seen_profiles: FxHashSet::default(),
            bytes: 0,
            work: 0,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.level > self.last_level
    }

    /// Does one batch of work. After an error the enumerator must not be used again.
    pub fn step(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        self.space.budget.check()?;
        if !self.unsolved.is_empty() {
            self.solve(judge)
        } else if !self.unclosed.is_empty() {
            let cells: usize = self.space.members.iter().map(|member| member.classes.count).sum();
            let count = if self.bounding_work == 0 { self.batch } else { batches::prefixes_without_game_bound(cells) };
            let batch: Vec<PrefixId> = self.unclosed.drain(..count.min(self.unclosed.len())).collect();
            if self.space.tuning.allows(Pruner::GameBound) {
                self.bound(&batch, judge)?;
            }
            self.close(&batch, judge)
        } else if self.has_next_parent() {
            self.extend(judge)
        } else {
            self.level += 1;
            (self.next_parent, self.next_guard) = (PrefixTree::ROOT, 0);
            Ok(())
        }
    }

    /// Whether some prefix of a lower level has yet to be extended to this one.
    fn has_next_parent(&self) -> bool {
        self.tree.prefixes.get(self.next_parent).is_some_and(|prefix| (prefix.level as usize) < self.level)
    }

    /// Adds a prefix of this level, unless one with its meaning leaves as much room.
    fn add(&mut self, parent: PrefixId, extension: Extension, fingerprint: u128) -> Result<Option<PrefixId>, Stop> {
        let Prefix { member, open_size, level, .. } = self.tree[parent];
        let (member, open_size) = match extension {
            Extension::Rule { .. } | Extension::LongerEnding => (member, open_size + self.level as u32 - level),
            _ => (member + 1, self.space.members[member as usize + 1].shortest_list().size() as u32),
        };
        match self.seen_prefixes.entry(fingerprint) {
            Entry::Occupied(least)
                if self.space.tuning.prunes(Pruner::EquivalentPrefixes, || *least.get() <= open_size) =>
            {
                return Ok(None);
            }
            entry => entry.insert_entry(open_size),
        };
        let (level, status) = (self.level as u32, PrefixStatus::Unbounded);
        let id =
            self.tree.prefixes.push(Prefix { parent, extension, member, open_size, level, status, completion_work: 0 });
        self.bytes += 2 * size_of::<Prefix>() + 80;
        hold_within_half_of_memory(self.space.budget, self.bytes)?;
        Ok(Some(id))
    }

    /// The number of guards that would bring a prefix to this level; 0 if it is not to be extended. Those for a rule
    /// that sets a mode are one symbol smaller, and come after the others.
    fn guard_count(&mut self, id: PrefixId, judge: &impl Judge) -> Result<usize, Stop> {
        let (SearchSpace { members, sizes, tuning, budget }, prefix) = (self.space, &self.tree[id]);
        let (index, size) = (prefix.member as usize, self.level - prefix.level as usize);
        if prefix.open_size as usize + size > sizes.of(&members[index])
            || matches!(prefix.extension, Extension::LongerEnding)
            || matches!(prefix.status, PrefixStatus::Bounded { is_redundant: true, .. })
            || self.tree.is_pruned(id, judge)
        {
            return Ok(0);
        }
        let known = &mut self.tree.guards[index];
        for size in known.len() + 1..=size {
            let guards = members[index].guards(size, tuning, budget)?;
            self.work += (guards.count() * (200 + members[index].classes.count / 16)) as u64;
            known.push(guards);
        }
        let smaller = if members[index].has_modes() && size > 1 { known[size - 2].count() } else { 0 };
        Ok(known[size - 1].count() + smaller)
    }

    /// Adds one rule to the next few prefixes of lower levels.
    fn extend(&mut self, judge: &impl Judge) -> Result<(), Stop> {
        let (members, mut tasks) = (self.space.members, Vec::new());
        while self.has_next_parent() {
            let parent = self.next_parent;
            let count = self.guard_count(parent, judge)?;
            let guards = self.next_guard..count.min(self.next_guard + batches::GUARDS_PER_TASK);
            (self.next_parent, self.next_guard) =
                if guards.end < count { (parent, guards.end) } else { (parent + 1, 0) };
            tasks.extend((!guards.is_empty()).then_some((parent, guards)));
            if tasks.len() >= batches::tasks(members[self.tree[parent].member as usize].classes.count) {
                break;
            }
        }
        let children =
            tasks.par_iter().with_max_len(1).map(|(parent, guards)| self.children(*parent, guards.clone(), judge));
        for ((parent, guards), children) in tasks.iter().zip(children.collect::<Result<Vec<_>, Stop>>()?) {
            let member = &members[self.tree[*parent].member as usize];
            let cells = member.classes.count * if member.kind.recall { 64 } else { 1 };
            let rules = guards.len() * member.distributions.len();
            self.work += (rules * (8 + cells / 64) + children.len() * (100 + cells)) as u64;
            for LongerPrefix { extension, fingerprint, may_close } in children {
                let id = self.add(*parent, extension, fingerprint)?;
                self.unclosed.extend(id.filter(|_| may_close));
            }
        }
        Ok(())
    }

    /// The prefixes that continue `parent` by a rule with one of the guards in `range`, except those that are pruned.
    fn children(&self, parent: PrefixId, range: Range<usize>, judge: &impl Judge) -> Result<Vec<LongerPrefix>, Stop> {
        let SearchSpace { members, sizes, tuning, budget } = self.space;
        budget.check()?;
        let (prefix, profile) = (&self.tree[parent], self.tree.profile(parent)?);
        let (index, size) = (prefix.member as usize, self.level - prefix.level as usize);
        let (member, meaning, known) = (&members[index], &profile.meanings[index], &self.tree.guards[index]);
        let (closed_lists, open_size) = (fingerprint(&&profile.meanings[..index]), prefix.open_size + size as u32);
        let may_grow = self.level < self.last_level && (open_size as usize) < sizes.of(member);
        let mut undecided = set_of(member.classes.count, |class| meaning.machine.labels[class] == UNDECIDED);
        meaning.coverage.iter().for_each(|own| undecided.union_with(&own.undecided));
        let limit = judge.regret_limit(index).map(|limit| limit.after_prefix(meaning));
        let is_covered = |id| judge.covers_smaller_supports() && member.has_larger_support(id);
        let mut distributions = Vec::from_iter(member.distributions.iter_enumerated());
        distributions.retain(|&(id, _)| !tuning.prunes(Pruner::SmallerSupports, || is_covered(id)));
        // The classes that the new rule decides, and those that it leaves undecided.
        let (mut decided, mut rest, mut children) = (undecided.clone(), undecided.clone(), Vec::new());
        if size == 1 && range.start == 0 && member.last_rules(true).iter().any(|last| member.extra_size(last) > 0) {
            let (extension, fingerprint) = (Extension::LongerEnding, fingerprint(&(closed_lists, meaning, size)));
            children.push(LongerPrefix { extension, fingerprint, may_close: true });
        }
        for guard in range {
            let smaller = guard.checked_sub(known[size - 1].count());
            let (guard_size, guard) = smaller.map_or((size, guard), |guard| (size - 1, guard));
            let guards = &known[guard_size - 1];
            if tuning.prunes(Pruner::Disjunctions, || guards.is_disjunction(guard)) {
                continue;
            }
            let matcher = guards.matcher(guard);
            if member.classes.count > 4096 {
                budget.check()?;
            }
            let all = distributions.iter().copied();
            for (distribution, entry) in all.filter(|(_, own)| guard_size + own.consequent().size() == size) {
                let mut may_close = true;
                if !member.kind.recall {
                    let words = undecided.as_slice().iter().zip(matcher.cells.as_slice()).zip(entry.enabled.as_slice());
                    decided.as_mut_slice().iter_mut().zip(words).for_each(|(word, ((a, b), c))| *word = a & b & c);
                    if tuning.prunes(Pruner::DeadRules, || decided.is_clear()) {
                        continue;
                    }
                }
                if let Some(limit) = limit {
                    let left = limit.after_rule(distribution, &decided);
                    tuning.count(Pruner::RegretBound, left.is_none());
                    let Some(left) = left else { continue };
                    rest.clone_from(&undecided);
                    rest.difference_with(&decided);
                    may_close = left.may_close(member, &rest);
                }
                if may_close || may_grow {
                    let longer = meaning.then(member, matcher, distribution, budget)?;
                    let fingerprint = fingerprint(&(closed_lists, &longer));
                    let is_seen = || self.seen_prefixes.get(&fingerprint).is_some_and(|&least| least <= open_size);
                    let is_dead = || {
                        longer.machine == meaning.machine
                            && (longer.frees_last_rule, &longer.coverage)
                                == (meaning.frees_last_rule, &meaning.coverage)
                    };
                    if !tuning.prunes(Pruner::EquivalentPrefixes, is_seen) && !tuning.prunes(Pruner::DeadRules, is_dead)
                    {
                        let extension = Extension::Rule { size: guard_size as u32, guard: guard as u32, distribution };
                        children.push(LongerPrefix { extension, fingerprint, may_close });
                    }
                }
            }
        }
        Ok(children)
    }

    /// Has the judge bound those of `prefixes` and their ancestors that are due, from the root down.
    fn bound(&mut self, prefixes: &[PrefixId], judge: &impl Judge) -> Result<(), Stop> {
        let tuning = self.space.tuning;
        loop {
            let tree = &self.tree;
            let is_due = |&id: &PrefixId| {
                matches!(tree[id].status, PrefixStatus::Unbounded) && tree[id].completion_work >= self.bounding_work
            };
            let unpruned = prefixes.iter().filter(|&&id| !tree.is_pruned(id, judge));
            let mut due: Vec<PrefixId> = unpruned.filter_map(|&id| tree.ancestry(id).filter(is_due).last()).collect();
            due.sort_unstable();
            due.dedup();
            if due.is_empty() {
                return Ok(());
            }
            let bound = |&id: &PrefixId| {
                let mut profile = tree.profile(id)?;
                let Some(mut bound) = judge.bound_prefix(&profile)? else { return Ok(None) };
                bound.reached.take_if(|reached| reached.is_full() || !tuning.allows(Pruner::UnreachedCells));
                tree.forget_unreached(&mut profile, &bound)?;
                let is_ending = matches!(tree[id].extension, Extension::LongerEnding);
                Ok(Some((Box::new(bound), fingerprint(&(&profile.meanings, is_ending)))))
            };
            for (&id, found) in
                due.iter().zip(due.par_iter().with_max_len(1).map(bound).collect::<Result<Vec<_>, Stop>>()?)
            {
                tuning.count(Pruner::GameBound, found.is_none());
                let prefix = &mut self.tree[id];
                prefix.status = found.map_or(PrefixStatus::Pruned, |(bound, fingerprint)| {
                    let is_no_larger = |&(level, size): &(u32, u32)| level <= prefix.level && size <= prefix.open_size;
                    let is_seen = || self.seen_reachable.get(&fingerprint).is_some_and(is_no_larger);
                    let is_redundant = tuning.prunes(Pruner::UnreachedCells, is_seen);
                    self.seen_reachable.entry(fingerprint).or_insert((prefix.level, prefix.open_size));
                    self.bytes += 160 + bound.reached.as_ref().map_or(0, |reached| reached.len() / 8);
                    PrefixStatus::Bounded { bound, is_redundant }
                });
            }
        }
    }

    /// Gives last rules to the open lists of `prefixes`. That either completes a profile or opens the next member's
    /// list.
    fn close(&mut self, prefixes: &[PrefixId], judge: &impl Judge) -> Result<(), Stop> {
        let SearchSpace { members, tuning, budget, .. } = self.space;
        let closings = |&prefix: &PrefixId| {
            let (open, index) = (self.tree.profile(prefix)?, self.tree[prefix].member as usize);
            let (member, limit, mut all) = (&members[index], judge.regret_limit(index), Vec::new());
            let extra_size = usize::from(matches!(self.tree[prefix].extension, Extension::LongerEnding));
            let rules = (0..).zip(member.last_rules(open.meanings[index].frees_last_rule));
            for (last, rule) in rules.filter(|(_, rule)| member.extra_size(rule) == extra_size) {
                let mut profile = open.clone();
                profile.close(member, rule, budget)?;
                if member.spec().is_total && !member.admits(&profile.lists[index]) {
                    continue;
                }
                let regret = limit.map_or(0.0, |limit| limit.bound.regret(&profile.meanings[index]));
                if limit.is_none_or(|limit| regret <= limit.max_regret) {
                    all.push((last, fingerprint(&profile.meanings), ClosedPrefix { prefix, regret, profile }));
                }
            }
            Ok(all)
        };
        let unpruned = prefixes.par_iter().with_max_len(8).filter(|&&id| !self.tree.is_pruned(id, judge));
        let closings = unpruned.map(closings).collect::<Result<Vec<_>, Stop>>()?;
        for (last, fingerprint, closed) in closings.into_iter().flatten() {
            if closed.profile.closed < members.len() {
                let next = self.add(closed.prefix, Extension::Close(last), fingerprint)?;
                self.unclosed.extend(next);
            } else if !tuning.prunes(Pruner::EquivalentPrefixes, || !self.seen_profiles.insert(fingerprint)) {
                self.bytes += 40;
                self.unsolved.push_back(closed);
            }
        }
        self.unsolved.make_contiguous().sort_by(|a, b| a.regret.total_cmp(&b.regret));
        Ok(())
    }

    /// Has the judge solve the next few closed profiles, and charges the work to their prefixes.
    fn solve(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        let SearchSpace { members, budget, .. } = self.space;
        if let Some(limit) = judge.regret_limit(members.len() - 1) {
            self.unsolved.truncate(self.unsolved.partition_point(|closed| closed.regret <= limit.max_regret));
        }
        let count = if self.bounding_work == 0 { usize::MAX } else { self.lists_per_batch };
        let batch = self.unsolved.drain(..count.min(self.unsolved.len()));
        let unpruned = batch.filter(|closed| !self.tree.is_pruned(closed.prefix, judge));
        let (prefixes, profiles): (Vec<_>, Vec<_>) = unpruned.map(|closed| (closed.prefix, closed.profile)).unzip();
        let before = budget.spent();
        judge_batch(judge, profiles)?;
        budget.spend(prefixes.len() * LIST_OVERHEAD);
        if let Some(each) = (budget.spent() - before).checked_div(prefixes.len() as u64) {
            let fitting = (batches::LIST_WORK / each) as usize;
            self.lists_per_batch = fitting.clamp(2, 2 * self.lists_per_batch).next_multiple_of(2);
            for id in prefixes.iter().flat_map(|&id| self.tree.ancestry(id)).collect::<Vec<_>>() {
                self.tree[id].completion_work += each;
            }
        }
        Ok(())
    }
}
