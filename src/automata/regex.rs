//! Regular expressions, and their position automata (Glushkov 1961).

use crate::game::{StateSet, set_of};

/// A regular expression whose letters are tests of type `L`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Regex<L> {
    Letter(L),
    Star(Box<Regex<L>>),
    /// Two or more, one after the other.
    Concat(Vec<Regex<L>>),
    /// Two or more alternatives.
    Union(Vec<Regex<L>>),
}

/// An automaton with a start state 0 and a state for each letter of the expression, entered by passing its test.
pub struct Positions<'a, L> {
    /// The test of state `p` is `letters[p - 1]`.
    pub letters: Vec<&'a L>,
    /// For each state, those that it can come straight after.
    pub before: Vec<Vec<usize>>,
    pub accepting: Vec<usize>,
}

impl<'a, L> Positions<'a, L> {
    pub fn new(regex: &'a Regex<L>) -> Self {
        let mut positions = Positions { letters: Vec::new(), before: vec![Vec::new()], accepting: Vec::new() };
        let (first, last, nullable) = positions.add(regex);
        positions.link(&[0], &first);
        positions.accepting = last.into_iter().chain(nullable.then_some(0)).collect();
        positions
    }

    pub fn start(&self) -> StateSet {
        set_of(self.before.len(), |state| state == 0)
    }

    /// The states after `now`, where `passes` says which of [`Self::letters`] hold.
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

    /// Where a match of `regex` can start and end, and whether it can be empty.
    fn add(&mut self, regex: &'a Regex<L>) -> (Vec<usize>, Vec<usize>, bool) {
        match regex {
            Regex::Letter(letter) => {
                self.letters.push(letter);
                self.before.push(Vec::new());
                (vec![self.letters.len()], vec![self.letters.len()], false)
            }
            Regex::Star(operand) => {
                let (first, last, _) = self.add(operand);
                self.link(&last, &first);
                (first, last, true)
            }
            Regex::Concat(operands) | Regex::Union(operands) => {
                let in_sequence = matches!(regex, Regex::Concat(_));
                let (mut first, mut last, mut nullable) = (Vec::new(), Vec::new(), in_sequence);
                for operand in operands {
                    let (starts, ends, may_skip) = self.add(operand);
                    if in_sequence {
                        self.link(&last, &starts);
                        last.retain(|_| may_skip);
                    }
                    first.extend(starts.into_iter().filter(|_| nullable || !in_sequence));
                    last.extend(ends);
                    nullable = if in_sequence { nullable && may_skip } else { nullable || may_skip };
                }
                (first, last, nullable)
            }
        }
    }
}
