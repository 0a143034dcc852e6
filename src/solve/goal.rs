//! Goals: the payoff of a play. A goal has some *phases*, each of a fixed number of steps, and then an *ending*. So `a
//! U[2,5] b` has two phases and ends in a payoff, while `F b` has no phase and ends in reachability.

use super::Side;
use crate::game::{Rewards, RowId, StateId, StateSet, set_of, set_with};
use crate::number::{Interval, NumberId, Scalar};

#[derive(Clone)]
pub struct Goal {
    pub phases: Vec<Phase>,
    pub ending: Ending,
    /// The reward of each row. Without rewards, a goal that ends in payoffs of 0 and 1 is a probability.
    pub rewards: Option<Rewards>,
}

/// The terminal states, in which play ends with a last payoff of 0 or of 1. The two sets are disjoint.
#[derive(Clone, Default)]
pub struct Ends {
    pub zero: StateSet,
    pub one: StateSet,
}

/// A fixed number of steps, during which play ends early if it reaches one of `ends`.
#[derive(Clone)]
pub struct Phase {
    pub steps: u32,
    pub ends: Ends,
}

/// What happens after the phases of a goal.
#[derive(Clone)]
pub enum Ending {
    /// Play stops, with the payoff that is given for its state.
    Payoff(Rewards),
    /// Play goes on until it reaches a terminal state: reachability, safety and expected total reward.
    ///
    /// Negative rewards are allowed in two cases. Either play ends almost surely whatever is chosen. Or Max alone
    /// chooses, can always end play, gains on no cycle and has no row that only loops; it is then obliged to end play.
    Total(Ends, Forever),
    /// The rewards count only if play reaches one of these states (`F0`). The sides must move in turn.
    IfReached(StateSet),
    /// The long-run average reward of a step. The sides must move in turn.
    LongRun,
    /// A parity condition, with a priority for each state. The payoff is 1 if the least priority that is seen
    /// infinitely often is even, and else 0. The sides must move in turn.
    Parity(Vec<u32>),
}

/// The payoff of a play that never reaches a terminal state. It decides which fixpoint of the Bellman operator is the
/// value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forever {
    /// The sum of its rewards, as for reachability and total reward. The value is the least fixpoint.
    Sum,
    /// The payoff 1, as for safety. The value is the greatest fixpoint.
    One,
    /// Infinity, as for the reward until a target. The value is the greatest fixpoint.
    Infinity,
}

impl Forever {
    /// The side that must make progress: a play without end and without reward is the worst that can happen to it.
    /// For the other side, keeping the value is enough.
    pub fn progress_side(self) -> Side {
        if self == Forever::Sum { Side::Max } else { Side::Min }
    }

    /// The payoff of a play without end and without reward.
    pub fn payoff<S: Scalar>(self) -> S {
        match self {
            Forever::Sum => S::ZERO,
            Forever::One => S::ONE,
            Forever::Infinity => S::INFINITY,
        }
    }
}

impl Ends {
    /// The last payoff in `state`, if it is terminal.
    #[inline]
    pub fn payoff<S: Scalar>(&self, state: StateId) -> Option<S> {
        if self.one.contains(state as usize) {
            Some(S::ONE)
        } else {
            self.zero.contains(state as usize).then_some(S::ZERO)
        }
    }

    #[inline]
    pub fn contains(&self, state: StateId) -> bool {
        self.one.contains(state as usize) || self.zero.contains(state as usize)
    }
}

impl Goal {
    pub fn total(ends: Ends, forever: Forever, rewards: Option<Rewards>) -> Self {
        Goal { phases: Vec::new(), ending: Ending::Total(ends, forever), rewards }
    }

    /// The long-run average of `rewards`. No play ends under it.
    pub fn long_run(rewards: Option<Rewards>) -> Self {
        Goal { phases: Vec::new(), ending: Ending::LongRun, rewards }
    }

    pub fn reach(target: StateSet) -> Self {
        Goal::total(Ends { one: target, ..Ends::default() }, Forever::Sum, None)
    }

    /// The total of this goal's rewards on a game that has one more state and row: the `sink`, in which play ends.
    pub fn ending_in_sink(&self, sink: StateId) -> Self {
        let mut rewards = self.rewards.clone();
        rewards.iter_mut().for_each(|rewards| rewards.values.push(NumberId::ZERO));
        Goal::total(Ends { zero: set_with(sink as usize + 1, [sink]), ..Ends::default() }, Forever::Sum, rewards)
    }

    /// The steps of all phases.
    pub fn horizon(&self) -> u64 {
        self.phases.iter().map(|phase| u64::from(phase.steps)).sum()
    }

    pub fn without_phases(&self) -> Self {
        Goal { phases: Vec::new(), ending: self.ending.clone(), rewards: self.rewards.clone() }
    }

    /// Whether play ends in `state`, at whichever step it comes there.
    #[inline]
    pub fn ends_at(&self, state: StateId) -> bool {
        self.phases.iter().all(|phase| phase.ends.contains(state))
            && match &self.ending {
                Ending::Payoff(_) => true,
                Ending::Total(ends, _) => ends.contains(state),
                Ending::IfReached(target) => target.contains(state as usize),
                Ending::LongRun | Ending::Parity(_) => false,
            }
    }

    /// Whether every payoff is 0 or 1. A table of numbers starts with those two, so one that has more holds another
    /// payoff.
    pub fn is_probability(&self) -> bool {
        self.rewards.is_none() && !matches!(&self.ending, Ending::Payoff(payoff) if payoff.numbers.ids().count() > 2)
    }

    /// Bounds that hold for the value of every state.
    pub fn range(&self) -> Interval {
        if self.is_probability() { Interval::UNIT } else { Interval::ANY }
    }

    /// The same goal on a derived game, given the state and the row that each of its own stands for.
    pub fn lifted(&self, states: &[StateId], rows: &[RowId]) -> Goal {
        let set = |set: &StateSet| set_of(states.len(), |index| set.contains(states[index] as usize));
        let ends = |ends: &Ends| Ends { zero: set(&ends.zero), one: set(&ends.one) };
        Goal {
            phases: self.phases.iter().map(|phase| Phase { steps: phase.steps, ends: ends(&phase.ends) }).collect(),
            ending: match &self.ending {
                Ending::Payoff(payoff) => Ending::Payoff(payoff.select(states.iter().copied())),
                Ending::Total(last, forever) => Ending::Total(ends(last), *forever),
                Ending::IfReached(target) => Ending::IfReached(set(target)),
                Ending::LongRun => Ending::LongRun,
                Ending::Parity(priorities) => Ending::Parity(states.iter().map(|&s| priorities[s as usize]).collect()),
            },
            rewards: self.rewards.as_ref().map(|rewards| rewards.select(rows.iter().copied())),
        }
    }
}
