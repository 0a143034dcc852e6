//! Finite paths and lassos, which are the witnesses and counterexamples of path formulas.

use crate::game::StateId;

/// A finite path or a lasso.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Walk {
    pub states: Vec<StateId>,
    /// For a lasso, the index at which its cycle starts. The last state is the same as the state at that index.
    pub cycle: Option<usize>,
}

impl Walk {
    pub fn finite(states: Vec<StateId>) -> Self {
        Walk { states, cycle: None }
    }

    pub fn steps(&self) -> usize {
        self.states.len() - 1
    }

    pub fn end(&self) -> StateId {
        self.states[self.steps()]
    }

    /// This finite path followed by `rest`, which must start where this one ends.
    pub fn then(mut self, rest: Walk) -> Walk {
        self.states.pop();
        let cycle = rest.cycle.map(|cycle| cycle + self.states.len());
        self.states.extend(rest.states);
        Walk { states: self.states, cycle }
    }

    /// The same infinite path as a lasso with the shortest cycle and the shortest stem.
    pub fn tightened(mut self) -> Walk {
        let Some(mut cycle) = self.cycle else { return self };
        let round = &self.states[cycle + 1..];
        let repeats =
            |&period: &usize| round.len().is_multiple_of(period) && round[period..] == round[..round.len() - period];
        let period = (1..round.len()).find(repeats).unwrap_or(round.len());
        while cycle > 0 && self.states[cycle - 1] == self.states[cycle - 1 + period] {
            cycle -= 1;
        }
        self.states.truncate(cycle + period + 1);
        Walk { states: self.states, cycle: Some(cycle) }
    }
}
