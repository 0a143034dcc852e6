//! Regular expressions, and their position automata (Glushkov 1961), which are nondeterministic but have no
//! ε-transitions.

use crate::game::{StateSet, set_of};

/// A regular expression whose letters are tests of type `L`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Regex<L> {
    Letter(L),
    Star(Box<Regex<L>>),
    /// A concatenation of two or more expressions.
    Concat(Vec<Regex<L>>),
    /// A union of two or more expressions.
    Union(Vec<Regex<L>>),
}

/// The position automaton of a regular expression. State 0 is the initial state. Each other state is one occurrence of
/// a letter in the expression, and is entered by a step that passes that letter's test.
pub struct Positions<'a, L> {
    /// The test of state `p` is `letters[p - 1]`.
    pub letters: Vec<&'a L>,
    /// For each state, its predecessors.
    pub before: Vec<Vec<usize>>,
    pub accepting: Vec<usize>,
}

/// Glushkov's sets for a subexpression: the positions at which a match can start and end, and whether it can be empty.
struct Fragment {
    first: Vec<usize>,
    last: Vec<usize>,
    nullable: bool,
}

impl<'a, L> Positions<'a, L> {
    pub fn new(regex: &'a Regex<L>) -> Self {
        let mut positions = Positions { letters: Vec::new(), before: vec![Vec::new()], accepting: Vec::new() };
        let Fragment { first, last, nullable } = positions.add(regex);
        positions.link(&[0], &first);
        positions.accepting = last.into_iter().chain(nullable.then_some(0)).collect();
        positions
    }

    pub fn start(&self) -> StateSet {
        set_of(self.before.len(), |state| state == 0)
    }

    /// The set of states after one step from the set `now`. `passes` says which of [`Self::letters`] hold in that step.
    pub fn step(&self, now: &StateSet, passes: impl Fn(usize) -> bool) -> StateSet {
        set_of(now.len(), |state| state > 0 && passes(state - 1) && self.before[state].iter().any(|&other| now[other]))
    }

    pub fn accepts(&self, now: &StateSet) -> bool {
        self.accepting.iter().any(|&state| now[state])
    }

    fn link(&mut self, from: &[usize], to: &[usize]) {
        for &state in to {
            self.before[state].extend(from);
            self.before[state].sort_unstable();
            self.before[state].dedup();
        }
    }

    /// Adds the positions of `regex`, and the transitions among them.
    fn add(&mut self, regex: &'a Regex<L>) -> Fragment {
        match regex {
            Regex::Letter(letter) => {
                self.letters.push(letter);
                self.before.push(Vec::new());
                Fragment { first: vec![self.letters.len()], last: vec![self.letters.len()], nullable: false }
            }
            Regex::Star(operand) => {
                let Fragment { first, last, .. } = self.add(operand);
                self.link(&last, &first);
                Fragment { first, last, nullable: true }
            }
            Regex::Concat(operands) | Regex::Union(operands) => {
                let in_sequence = matches!(regex, Regex::Concat(_));
                let (mut first, mut last, mut nullable) = (Vec::new(), Vec::new(), in_sequence);
                for operand in operands {
                    let Fragment { first: starts, last: ends, nullable: may_skip } = self.add(operand);
                    if in_sequence {
                        self.link(&last, &starts);
                        last.retain(|_| may_skip);
                    }
                    first.extend(starts.into_iter().filter(|_| nullable || !in_sequence));
                    last.extend(ends);
                    nullable = if in_sequence { nullable && may_skip } else { nullable || may_skip };
                }
                Fragment { first, last, nullable }
            }
        }
    }
}
