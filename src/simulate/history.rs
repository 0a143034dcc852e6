//! Which rule of a list decides, as a play goes on.

use crate::automata::Positions;
use crate::game::{ActionId, StateSet};
use crate::strategy::{Condition, Guard, Rule};

pub struct History<'a> {
    rules: &'a [Rule],
    /// For each rule with recall, its automaton and the states that the play has led it to.
    matches: Vec<Option<(Positions<'a, Condition>, StateSet)>>,
}

fn holds(condition: &Condition, tests: &[bool]) -> bool {
    match condition {
        Condition::True => true,
        Condition::Atom(test) => tests[*test],
        Condition::Not(operand) => !holds(operand, tests),
        Condition::And(all) => all.iter().all(|operand| holds(operand, tests)),
        Condition::Or(any) => any.iter().any(|operand| holds(operand, tests)),
    }
}

impl<'a> History<'a> {
    /// It must be cleared before each play.
    pub fn new(rules: &'a [Rule]) -> Self {
        let automaton = |rule: &'a Rule| match &rule.guard {
            Guard::State(_) => None,
            Guard::History(regex) => Some((Positions::new(regex), StateSet::new())),
        };
        History { rules, matches: rules.iter().map(automaton).collect() }
    }

    pub fn clear(&mut self) {
        for (positions, now) in self.matches.iter_mut().flatten() {
            *now = positions.start();
        }
    }

    /// Adds a state in which `tests` hold, and gives the rule that decides there.
    pub fn read(&mut self, tests: &[bool], is_enabled: impl Fn(ActionId) -> bool) -> Option<usize> {
        for (positions, now) in self.matches.iter_mut().flatten() {
            *now = positions.step(now, |letter| holds(positions.letters[letter], tests));
        }
        self.rules.iter().zip(&self.matches).position(|(rule, matched)| {
            let applies = match &rule.guard {
                Guard::State(condition) => holds(condition, tests),
                Guard::History(_) => matched.iter().any(|(positions, now)| positions.accepts(now)),
            };
            applies && rule.actions().all(&is_enabled)
        })
    }
}
