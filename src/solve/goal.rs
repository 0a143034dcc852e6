//! What a play is worth: some counted steps, then an ending.

use super::Side;
use crate::game::{Rewards, RowId, StateId, StateSet, set_of};
use crate::number::{Interval, Scalar};

#[derive(Clone)]
pub struct Goal {
    pub phases: Vec<Phase>,
    pub ending: Ending,
    /// By row. Without them, a goal that ends in payoffs of 0 and 1 is a probability.
    pub rewards: Option<Rewards>,
}

/// States in which play ends, with a last payoff of 0 or of 1. The two sets are disjoint.
#[derive(Clone, Default)]
pub struct Ends {
    pub zero: StateSet,
    pub one: StateSet,
}

#[derive(Clone)]
pub struct Phase {
    pub steps: u32,
    pub ends: Ends,
}

#[derive(Clone)]
pub enum Ending {
    /// Play stops, and the state pays.
    Payoff(Rewards),
    /// Play goes on until it ends. Negative rewards are allowed only where it does so whatever is chosen, or
    /// where Max alone chooses, can always end it, gains on no cycle and has no row that only loops: it must end it then.
    Total(Ends, Forever),
    /// The rewards count only if play reaches one of these states. The sides must move in turn.
    IfReached(StateSet),
    /// The mean reward of a step. The sides must move in turn.
    LongRun,
    /// 1 if the least priority seen infinitely often is even, else 0. The sides must move in turn.
    Parity(Vec<u32>),
}

/// What a play that never ends is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forever {
    /// Its rewards: reachability and total reward, the least fixpoint of the Bellman operator.
    Sum,
    /// Safety, a greatest fixpoint.
    One,
    /// The reward until a target, a greatest fixpoint.
    Infinity,
}

impl Forever {
    /// The side that must make progress: a play without end and without reward is the worst that can happen to it.
    /// For the other side, keeping the value is enough.
    pub fn progress_side(self) -> Side {
        if self == Forever::Sum { Side::Max } else { Side::Min }
    }

    // SHIM: use `progress_side`
    #[allow(unused)]
    pub fn impatient(self) -> Side {
        self.progress_side()
    }

    /// The payoff of a play without end and without reward.
    pub(super) fn payoff<S: Scalar>(self) -> S {
        match self {
            Forever::Sum => S::ZERO,
            Forever::One => S::ONE,
            Forever::Infinity => S::INFINITY,
        }
    }
}

impl Ends {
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

    pub fn reach(target: StateSet) -> Self {
        Goal::total(Ends { one: target, ..Ends::default() }, Forever::Sum, None)
    }

    pub fn without_phases(&self) -> Self {
        Goal { phases: Vec::new(), ending: self.ending.clone(), rewards: self.rewards.clone() }
    }

    /// Whether nothing after `state` matters, whenever play comes there.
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

    pub fn is_probability(&self) -> bool {
        self.rewards.is_none() && !matches!(&self.ending, Ending::Payoff(payoff) if payoff.numbers.ids().count() > 2)
    }

    /// Bounds that hold of every value.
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
