//! Memoryless lists that agree wherever play comes have one value, so only the first of them needs solving.
//!
//! Play is explored in a fixed order, so what a list does in the classes met so far says which class comes next. The
//! lists that were solved thus form a decision tree, which asks about one class at each node.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Problem;
use super::space::{Profile, class_of};
use crate::solve::Arena;
use crate::strategy::Label;

/// A list that meets more classes than this is unlikely to have a double.
const MAX_TRAIL: usize = 512;
const MAX_NODES: usize = 1 << 21;

/// A seat, and one of its classes.
type Question = (u32, u32);

/// What closed lists without coins do, in the order in which play meets their classes.
pub struct Trail(Vec<(Question, Label)>);

fn answer(profile: &Profile, (seat, class): Question) -> Label {
    profile.meanings[seat as usize].machine.labels[class as usize]
}

impl Trail {
    pub fn new(problem: &Problem, profile: &Profile, arena: &Arena) -> Option<Self> {
        let Problem { seats, objective, .. } = problem;
        let states = arena.states().iter().filter(|&&state| !objective.goal.ends_at(state));
        let met = states
            .flat_map(|&state| (0..).zip(*seats).map(move |(n, seat)| (n, class_of(seat, objective, state) as u32)));
        let (mut asked, limit) =
            (FxHashSet::default(), MAX_TRAIL.min(seats.iter().map(|seat| seat.classes.count - 1).sum()));
        let steps =
            met.filter(|&question| asked.insert(question)).map(|question| (question, answer(profile, question)));
        Some(Trail(steps.take(limit).collect())).filter(|trail| trail.0.len() < limit)
    }
}

#[derive(Default)]
pub struct Precedents {
    /// By node, from the root; `None` where a trail ends.
    questions: Vec<Option<Question>>,
    children: FxHashMap<(u32, Label), u32>,
}

impl Precedents {
    pub fn cover(&self, profile: &Profile) -> bool {
        let mut node = 0;
        while let Some(&Some(question)) = self.questions.get(node as usize) {
            let Some(&child) = self.children.get(&(node, answer(profile, question))) else { return false };
            node = child;
        }
        !self.questions.is_empty()
    }

    pub fn add(&mut self, Trail(steps): Trail) {
        if self.questions.len() > MAX_NODES {
            return;
        }
        let mut node = 0;
        for step in steps.into_iter().map(Some).chain([None]) {
            if node as usize == self.questions.len() {
                self.questions.push(step.map(|(question, _)| question));
            }
            debug_assert_eq!(self.questions[node as usize], step.map(|(question, _)| question));
            if let Some((_, label)) = step {
                node = *self.children.entry((node, label)).or_insert(self.questions.len() as u32);
            }
        }
    }
}
