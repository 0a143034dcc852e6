//! What is left of the conflicts under a prefix, and the final rules that they refute.

use std::ops::Range;

use super::conflicts::Literal;
use super::steps::RuleGuards;
use crate::game::everything;
use crate::search::improve::Action;
use crate::search::tuning::refining::descending as schedule;
use crate::strategy::ClassSet;

/// For each class, the length of the prefix that has decided it, and its action.
pub type Taken = [(u16, Action)];

/// The length for a class that no prefix has decided.
pub const OPEN: u16 = u16::MAX;

/// What is left of the conflicts that agree with a prefix.
#[derive(Default)]
pub struct Residuals {
    /// The number of each conflict and its open literals, those that have lately been of use first.
    pub conflicts: Vec<(usize, Range<usize>)>,
    pub literals: Vec<Literal>,
}

/// The lists that end a prefix of the last member in one way.
pub struct FinalRules<'a> {
    /// The guards that a final rule may have, its action, and the classes in which that is enabled. Without such a rule
    /// there is just one list, which counts as guard 0.
    pub rule: Option<(&'a RuleGuards, Action, &'a ClassSet)>,
    /// What the closing rules do in each of the member's classes, and the number of the first of those.
    pub ending: &'a [Action],
    pub first_class: usize,
}

impl Residuals {
    /// Adds conflict number `id` if it agrees with the prefix of length `depth`. Returns whether that satisfies all of
    /// it.
    pub fn add(&mut self, id: usize, literals: &[Literal], taken: &Taken, depth: usize) -> bool {
        let start = self.literals.len();
        for literal in literals {
            match taken[literal.class as usize] {
                (at, _) if at as usize > depth => self.literals.push(*literal),
                (_, action) if literal.allows(action) => {}
                _ => {
                    self.literals.truncate(start);
                    return false;
                }
            }
        }
        self.conflicts.push((id, start..self.literals.len()));
        start == self.literals.len()
    }

    /// The first guard whose list satisfies no conflict, and the work. `used` is told each conflict that strikes some
    /// out.
    pub fn survivor(
        &mut self,
        lists: FinalRules,
        taken: &Taken,
        mut used: impl FnMut(usize),
    ) -> (Option<usize>, usize) {
        let mut alive = everything(lists.rule.map_or(1, |(guards, ..)| guards.count()));
        let (alive, mut covered, mut looked_at) = (alive.as_mut_slice(), Vec::new(), 0);
        for place in 0..self.conflicts.len() {
            let (id, range) = self.conflicts[place].clone();
            covered.clear();
            covered.extend_from_slice(alive);
            let is_satisfiable = self.literals[range].iter().all(|literal| {
                looked_at += 1;
                let (depth, action) = taken[literal.class as usize];
                if depth != OPEN {
                    return literal.allows(action);
                }
                let class = literal.class as usize - lists.first_class;
                let by_ending = literal.allows(lists.ending[class]);
                match lists.rule {
                    Some((guards, action, enabled)) if enabled[class] && literal.allows(action) != by_ending => {
                        // The guard must hold here if only the rule satisfies the literal, and otherwise fail.
                        let (flip, mut any) = (if by_ending { !0 } else { 0 }, 0);
                        for (own, holding) in covered.iter_mut().zip(guards.holding_in(class)) {
                            *own &= holding ^ flip;
                            any |= *own;
                        }
                        any != 0
                    }
                    _ => by_ending,
                }
            });
            if is_satisfiable {
                alive.iter_mut().zip(&covered).for_each(|(own, covered)| *own ^= covered);
                used(id);
                self.conflicts[..=place].rotate_right(1);
                if alive.iter().all(|&word| word == 0) {
                    break;
                }
            }
        }
        let first = |word: usize| word * usize::BITS as usize + alive[word].trailing_zeros() as usize;
        let work = schedule::FRAME_WORK + looked_at * (schedule::LITERAL_WORK + alive.len() / 4);
        (alive.iter().position(|&word| word != 0).map(first), work)
    }
}
