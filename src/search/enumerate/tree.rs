//! The tree of prefixes. A node stores only the step from its parent, so millions fit in memory; its lists and their
//! meanings are rebuilt from the root when they are needed.

use std::ops::{Index, IndexMut};

use index_vec::IndexVec;

use crate::budget::Stop;
use crate::search::judge::{Judge, PrefixBound};
use crate::search::problem::{DistributionId, GuardsOfSize, ListProfile, SearchSpace};

index_vec::define_index_type! {
    pub struct PrefixId = u32;
}

/// How a prefix continues its parent.
#[derive(Clone, Copy)]
pub enum Extension {
    /// Opens the first member's list.
    Start,
    /// Adds a rule, whose `guard` is a position among the guards of its `size`.
    Rule { size: u32, guard: u32, distribution: DistributionId },
    /// Sets a symbol aside for a last rule that sets a mode. No other rule may follow.
    LongerEnding,
    /// Closes one member's list with the last rule at this position, and opens the next member's.
    Close(u32),
}

pub enum PrefixStatus {
    /// The empty prefix, which whoever runs the enumeration has bounded already.
    Root,
    Unbounded,
    /// No completion is wanted.
    Pruned,
    /// A redundant prefix acts like one that is no larger wherever play comes, so it gets no more children. Those that
    /// it has stay, since others may have been dropped as their duplicates.
    Bounded {
        bound: Box<PrefixBound>,
        is_redundant: bool,
    },
}

/// Closed lists for some members, and an open one for the next.
pub struct Prefix {
    pub parent: PrefixId,
    pub extension: Extension,
    /// The position of the member whose list is open.
    pub member: u16,
    /// The size that the open list has if it is closed now.
    pub open_size: u32,
    /// The least total size of its completions.
    pub level: u32,
    pub status: PrefixStatus,
    /// The work that solving its completions has taken so far.
    pub completion_work: u64,
}

pub struct PrefixTree<'a> {
    space: SearchSpace<'a>,
    /// The prefixes by rising level. The first is the root.
    pub prefixes: IndexVec<PrefixId, Prefix>,
    /// For each member, the guards of each size from 1, as far as they have been needed.
    pub guards: Vec<Vec<GuardsOfSize>>,
}

impl Index<PrefixId> for PrefixTree<'_> {
    type Output = Prefix;

    fn index(&self, id: PrefixId) -> &Prefix {
        &self.prefixes[id]
    }
}

impl IndexMut<PrefixId> for PrefixTree<'_> {
    fn index_mut(&mut self, id: PrefixId) -> &mut Prefix {
        &mut self.prefixes[id]
    }
}

impl<'a> PrefixTree<'a> {
    pub const ROOT: PrefixId = PrefixId::from_raw_unchecked(0);

    /// A tree with only the root, whose shortest completions have the total size `level`.
    pub fn new(space: SearchSpace<'a>, level: usize) -> Self {
        let root = Prefix {
            parent: Self::ROOT,
            extension: Extension::Start,
            member: 0,
            open_size: space.members[0].shortest_list().size() as u32,
            level: level as u32,
            status: PrefixStatus::Root,
            completion_work: 0,
        };
        PrefixTree { space, prefixes: vec![root].into(), guards: vec![Vec::new(); space.members.len()] }
    }

    /// The path from `id` up to the root, both included.
    pub fn ancestry(&self, id: PrefixId) -> impl Iterator<Item = PrefixId> {
        std::iter::successors(Some(id), |&id| (id != Self::ROOT).then(|| self[id].parent))
    }

    /// Whether the bound of the prefix, or of an ancestor, rules out all its completions by now.
    pub fn is_pruned(&self, id: PrefixId, judge: &impl Judge) -> bool {
        self.ancestry(id).any(|id| match &self[id].status {
            PrefixStatus::Root | PrefixStatus::Unbounded => false,
            PrefixStatus::Pruned => true,
            PrefixStatus::Bounded { bound, .. } => !judge.wants(&bound.upper),
        })
    }

    /// Erases from the meaning of the open list what it does in the cells that `bound` shows no play to reach.
    pub fn forget_unreached(&self, profile: &mut ListProfile, bound: &PrefixBound) -> Result<(), Stop> {
        if let Some(reached) = &bound.reached {
            let mut meaning = profile.meanings.pop().expect("an open list");
            let recall = self.space.members[profile.closed].kind.recall;
            meaning.machine = meaning.machine.within(reached, recall, self.space.budget)?;
            profile.meanings.push(meaning);
        }
        Ok(())
    }

    /// Rebuilds the lists of a prefix. Ancestors are bounded before their descendants, so the cells of a bounded prefix
    /// are numbered the same each time, and its set of reached cells stays valid.
    pub fn profile(&self, id: PrefixId) -> Result<ListProfile, Stop> {
        let (SearchSpace { members, budget, .. }, mut profile) = (self.space, ListProfile::default());
        for id in self.ancestry(id).collect::<Vec<_>>().into_iter().rev() {
            let index = self[id].member as usize;
            let member = &members[index];
            match self[id].extension {
                Extension::Start => profile.open(member, budget)?,
                Extension::LongerEnding => {}
                Extension::Close(last) => {
                    let closed = &members[index - 1];
                    profile.close(closed, &closed.last_rules(true)[last as usize], budget)?;
                    profile.open(member, budget)?;
                }
                Extension::Rule { size, guard, distribution } => {
                    let (guards, guard) = (&self.guards[index][size as usize - 1], guard as usize);
                    let meaning = &mut profile.meanings[index];
                    *meaning = meaning.then(member, guards.matcher(guard), distribution, budget)?;
                    profile.lists[index].rules.push(member.rule(guards.guard(guard), distribution));
                }
            }
            if let PrefixStatus::Bounded { bound, .. } = &self[id].status {
                self.forget_unreached(&mut profile, bound)?;
            }
        }
        Ok(profile)
    }
}
