//! The entries that one member's tables may have, and the tables that lists can write.
//!
//! Not every table is a list. The classes of a *block* agree on all atoms, so the same rules hold in all of them, and
//! each takes the first whose actions it has. Their entries must therefore come from one order of preference. Classes
//! that take no searched rule are left to the closing rules, which are the same for all blocks.

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::game::Consequent;
use crate::search::problem::{DistributionId, ListMeaning, SearchedMember};
use crate::strategy::{Rule, UNDECIDED};

/// One of the member's distributions, or after those, one of its [closings](MemberTables::closings).
pub type Entry = u32;
pub type Entries = SmallVec<[Entry; 6]>;

/// One way to end a list, with what it decides.
pub struct Closing<'a> {
    pub last: &'a Rule,
    meaning: ListMeaning,
}

pub struct MemberTables<'a> {
    pub member: &'a SearchedMember,
    /// What the rules before the hole of a sketch decide.
    head: ListMeaning,
    /// The endings that can do what no searched rule can: the fair picks, or a sketch's rules after its hole.
    pub closings: Vec<Closing<'a>>,
    /// The entries of each class. It has none if the member has no choice there, or if the head decides.
    entries: Vec<Entries>,
    /// The classes that have entries, by block.
    pub blocks: Vec<Vec<usize>>,
}

/// An entry for each class that has entries, such that some list writes them all.
pub struct Table {
    pub entries: Vec<Option<Entry>>,
    /// The sum of their losses.
    loss: f64,
}

impl<'a> MemberTables<'a> {
    /// The tables of each of `members`.
    pub fn of(members: &'a [SearchedMember], budget: &Budget) -> Result<Vec<Self>, Stop> {
        members.iter().map(|member| MemberTables::new(member, budget)).collect()
    }

    /// Drops the entries that a coin over more actions can stand for, for a judge that covers smaller supports.
    pub fn keep_largest_supports(&mut self) {
        let is_covered =
            Vec::from_iter(self.member.distributions.indices().map(|id| self.member.has_larger_support(id)));
        self.entries.iter_mut().for_each(|own| own.retain(|entry| is_covered.get(*entry as usize) != Some(&true)));
    }

    fn new(member: &'a SearchedMember, budget: &Budget) -> Result<Self, Stop> {
        let head = ListMeaning::of(member, &member.spec().head, budget)?;
        let is_special = |last: &&Rule| !member.spec().tail.is_empty() || last.is_randomised();
        let closing =
            |last| Ok(Closing { last, meaning: ListMeaning::of(member, member.closing_rules(last), budget)? });
        let closings: Vec<_> =
            member.last_rules(false).iter().filter(is_special).map(closing).collect::<Result<_, _>>()?;
        let partition = member.classes.blocks(member.atom_count(), budget)?;
        let mut entries = vec![Entries::new(); member.classes.count];
        let mut blocks = vec![Vec::new(); partition.representatives.len()];
        for class in member.choosing.ones().filter(|&class| head.machine.labels[class] == UNDECIDED) {
            budget.tick(class)?;
            // A guard can test the mode, so no rule need set the one that it is in.
            let (mode, all) = (member.classes.mode_of(class), (0..).zip(&member.distributions));
            let searched = all.filter(|(_, own)| own.enabled[class] && own.next_mode != Some(mode));
            let closing = (member.distributions.len() as Entry..).take(closings.len());
            entries[class] = searched.map(|(entry, _)| entry).chain(closing).collect();
            blocks[partition.block_of[class] as usize].push(class);
        }
        blocks.retain(|block| !block.is_empty());
        Ok(MemberTables { member, head, closings, entries, blocks })
    }

    /// A number above every entry.
    pub fn entry_count(&self) -> usize {
        self.member.distributions.len() + self.closings.len()
    }

    pub fn entries(&self, class: usize) -> &[Entry] {
        &self.entries[class]
    }

    /// The distribution that `entry` is, unless it is a closing.
    pub fn distribution(&self, entry: Entry) -> Option<DistributionId> {
        ((entry as usize) < self.member.distributions.len()).then(|| DistributionId::from_raw(entry))
    }

    /// The closing that `entry` is, unless it is a distribution.
    pub fn closing(&self, entry: Entry) -> Option<&Closing<'a>> {
        self.closings.get((entry as usize).checked_sub(self.member.distributions.len())?)
    }

    /// What the member does in `class` with this `entry`. `None` for a gap.
    pub fn consequent(&self, class: usize, entry: Entry) -> Option<Consequent<'_>> {
        match self.closing(entry) {
            Some(Closing { meaning, .. }) => meaning.consequent(self.member, meaning.machine.labels[class]),
            None => Some(self.member.distributions[DistributionId::from_raw(entry)].consequent()),
        }
    }

    /// What the head of a sketch does in `class`, if it decides there.
    pub fn given(&self, class: usize) -> Option<Consequent<'_>> {
        self.head.consequent(self.member, self.head.machine.labels[class])
    }

    /// Whether a rule for `entry` decides in `class` if its guard holds. A closing takes all classes that are left.
    pub fn is_enabled(&self, entry: Entry, class: usize) -> bool {
        self.distribution(entry).is_none_or(|id| self.member.distributions[id].enabled[class])
    }

    /// A table with a small `loss(class, entry)` that takes only `allowed` entries. `None` if no list writes such a
    /// table.
    pub fn table<'e>(
        &self,
        allowed: impl Fn(usize) -> &'e [Entry],
        loss: impl Fn(usize, Entry) -> f64,
    ) -> Option<Table> {
        let first_closing = self.member.distributions.len() as Entry;
        let with_closing = |closing: Entry| {
            let mut table = Table { entries: vec![None; self.entries.len()], loss: 0.0 };
            let is_usable = |entry: &Entry| *entry < first_closing || *entry == closing;
            for block in &self.blocks {
                // A rule that suits all classes in which it is enabled never stands in the way of later ones, so the
                // order can be found greedily.
                let mut left = SmallVec::<[usize; 4]>::from_slice(block);
                while !left.is_empty() {
                    let regret = |entry: Entry| {
                        let mut taking = left.iter().filter(|&&class| self.is_enabled(entry, class));
                        taking.try_fold(0.0, |sum, &class| {
                            let own = allowed(class);
                            let least = own.iter().map(|&other| loss(class, other)).fold(f64::MAX, f64::min);
                            own.contains(&entry).then(|| sum + loss(class, entry) - least)
                        })
                    };
                    let candidates = left.iter().flat_map(|&class| allowed(class)).copied().filter(is_usable);
                    let rated = candidates.filter_map(|entry| Some((entry, regret(entry)?)));
                    let (entry, regret) = rated.min_by(|a, b| a.1.total_cmp(&b.1))?;
                    left.retain(|class| {
                        table.entries[*class] = self.is_enabled(entry, *class).then_some(entry);
                        table.entries[*class].is_none()
                    });
                    table.loss += regret;
                }
            }
            Some(table)
        };
        let closings = (first_closing..).take(self.closings.len().max(1));
        closings.filter_map(with_closing).min_by(|a, b| a.loss.total_cmp(&b.loss))
    }
}
