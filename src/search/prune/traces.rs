//! The trace cache. Memoryless deterministic lists that agree wherever play comes have one value, so only the first of
//! them needs solving.
//!
//! A game is explored in a fixed order, so what a list does in the classes met so far determines which class is met
//! next. The solved lists thus form a decision tree, each of whose nodes tests the action in one class.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::game::StateId;
use crate::search::problem::{ListProfile, SearchProblem, SearchedPlayer};
use crate::solve::Arena;
use crate::strategy::{ClassId, Label};

/// A list that meets more classes than this is unlikely to agree with another in all of them.
const MAX_TRACE: usize = 512;
/// The cache stops growing at this many nodes.
const MAX_NODES: usize = 1 << 21;

/// One class of one searched member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct MemberClass {
    member: u32,
    class: ClassId,
}

impl MemberClass {
    fn label(self, profile: &ListProfile) -> Label {
        profile.meanings[self.member as usize].machine.labels[self.class.index()]
    }
}

/// What closed lists do in each class that play meets, in the order in which it meets them.
pub struct DecisionTrace(Vec<(MemberClass, Label)>);

impl DecisionTrace {
    /// The trace of `profile` in the `arena` that it leaves. `None` if it is too long to be of use, or if it meets
    /// every class, since only lists with the same meaning would then match it.
    pub fn new(problem: &SearchProblem, profile: &ListProfile, arena: &Arena) -> Option<Self> {
        let SearchProblem { members, objective, .. } = *problem;
        // A fair pick can add intermediate states, after those of the game.
        let is_going_on =
            |&&state: &&StateId| objective.game().states().contains(&state) && !objective.goal.ends_at(state);
        let states = arena.states().iter().filter(is_going_on);
        let players = SearchedPlayer::of(members);
        let met = states.flat_map(|&state| {
            players
                .iter()
                .map(move |own| MemberClass { member: own.member as u32, class: own.class_of(objective, state) })
        });
        let limit = MAX_TRACE.min(members.iter().map(|member| member.classes.count - 1).sum());
        let mut seen = FxHashSet::default();
        let steps = met.filter(|&class| seen.insert(class)).map(|class| (class, class.label(profile)));
        Some(DecisionTrace(steps.take(limit).collect())).filter(|trace| trace.0.len() < limit)
    }
}

#[derive(Default)]
pub struct TraceCache {
    /// The class that each node tests, or `None` where a trace ends. The first node is the root.
    tests: Vec<Option<MemberClass>>,
    /// The child of a node for each label that some trace has there.
    children: FxHashMap<(u32, Label), u32>,
}

impl TraceCache {
    /// Whether `profile` agrees with a whole trace of the cache.
    pub fn contains(&self, profile: &ListProfile) -> bool {
        let mut node = 0;
        while let Some(&Some(class)) = self.tests.get(node as usize) {
            let Some(&child) = self.children.get(&(node, class.label(profile))) else { return false };
            node = child;
        }
        !self.tests.is_empty()
    }

    pub fn insert(&mut self, DecisionTrace(steps): DecisionTrace) {
        if self.tests.len() > MAX_NODES {
            return;
        }
        let mut node = 0;
        for step in steps.into_iter().map(Some).chain([None]) {
            if node as usize == self.tests.len() {
                self.tests.push(step.map(|(class, _)| class));
            }
            debug_assert_eq!(self.tests[node as usize], step.map(|(class, _)| class));
            if let Some((_, label)) = step {
                node = *self.children.entry((node, label)).or_insert(self.tests.len() as u32);
            }
        }
    }
}
