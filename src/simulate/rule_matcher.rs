//! Finds the rule of a list that decides, as a play goes on and without a state space.
//!
//! A rule with recall matches a regular expression against the history. Its position automaton is run on sets of
//! states, so the history itself is never stored.

use crate::automata::Positions;
use crate::game::{ActionDistribution, StateSet};
use crate::strategy::{Condition, Guard, Mode, Rule};

pub struct RuleMatcher<'a> {
    rules: &'a [Rule],
    /// For each rule with recall, its automaton and the set of states that the history has led it to.
    matches: Vec<Option<(Positions<'a, Condition>, StateSet)>>,
    /// The mode in which the last state was read.
    pub mode: Mode,
    /// The mode for the next state.
    pub next_mode: Mode,
}

fn holds(condition: &Condition, tests: &[bool], mode: Mode) -> bool {
    match condition {
        Condition::True => true,
        Condition::Mode(tested) => *tested == mode,
        Condition::Atom(test) => tests[*test],
        Condition::Not(operand) => !holds(operand, tests, mode),
        Condition::And(all) => all.iter().all(|operand| holds(operand, tests, mode)),
        Condition::Or(any) => any.iter().any(|operand| holds(operand, tests, mode)),
    }
}

impl<'a> RuleMatcher<'a> {
    /// [`Self::restart`] must be called before each play, the first included.
    pub fn new(rules: &'a [Rule]) -> Self {
        let automaton = |rule: &'a Rule| match &rule.guard {
            Guard::State(_) => None,
            Guard::History(regex) => Some((Positions::new(regex), StateSet::new())),
        };
        RuleMatcher {
            rules,
            matches: rules.iter().map(automaton).collect(),
            mode: Mode::default(),
            next_mode: Mode::default(),
        }
    }

    /// Forgets the history and the mode.
    pub fn restart(&mut self) {
        self.next_mode = Mode::default();
        for (positions, now) in self.matches.iter_mut().flatten() {
            *now = positions.start();
        }
    }

    /// Appends a state to the history, and gives the index of the first rule whose guard holds and whose
    /// distribution is enabled. `tests` has the truth value of each test of the strategy in that state.
    pub fn read(&mut self, tests: &[bool], is_enabled: impl Fn(&ActionDistribution) -> bool) -> Option<usize> {
        self.mode = self.next_mode;
        for (positions, now) in self.matches.iter_mut().flatten() {
            *now = positions.step(now, |letter| holds(positions.letters[letter], tests, self.mode));
        }
        let deciding = self.rules.iter().zip(&self.matches).position(|(rule, matched)| {
            let applies = match &rule.guard {
                Guard::State(condition) => holds(condition, tests, self.mode),
                Guard::History(_) => matched.iter().any(|(positions, now)| positions.accepts(now)),
            };
            applies && is_enabled(&rule.distribution)
        })?;
        self.next_mode = self.rules[deciding].next_mode.unwrap_or(self.mode);
        Some(deciding)
    }
}
