//! The game in the form in which thousands of lists can be tried on it: floats, with the sign that makes more better.
//!
//! Each state has an *option* for each combination of its members' decisions. An option has the rows that the opponents
//! may then pick, its *replies*, with the members' fair picks folded in.

use std::ops::Range;

use super::decisions::DecisionId;
use crate::game::{RowId, StateId};
use crate::search::tuning::improving::work;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: StateId,
    pub probability: f64,
}

#[derive(Clone, Copy, Default)]
pub struct FloatRow {
    /// The expected score of the step, with the last payoff if play ends.
    pub score: f64,
    /// The probability that play ends with the step.
    pub ending: f64,
    pub edges: (u32, u32),
}

/// A member who has a choice in some state.
#[derive(Clone, Copy)]
pub struct Chooser {
    pub class: u32,
    /// The first decision of that class.
    pub gap: DecisionId,
    /// How far the option moves with each further decision.
    pub stride: u32,
}

/// The states are numbered sinks first, as far as cycles allow.
#[derive(Default)]
pub struct FloatGame {
    pub root: StateId,
    /// Each of these three has the start of each item's range, and then the end of the last.
    pub first_chooser: Vec<u32>,
    pub first_option: Vec<u32>,
    pub first_reply: Vec<u32>,
    pub choosers: Vec<Chooser>,
    pub replies: Vec<RowId>,
    pub rows: Vec<FloatRow>,
    pub edges: Vec<Edge>,
    /// For each class, the states in which it chooses, in the same form.
    pub first_state: Vec<u32>,
    pub states_by_class: Vec<StateId>,
    /// The score of each state if the members were unrestricted.
    pub optimal: Vec<f64>,
    /// A proved upper bound on each of those.
    pub upper: Vec<f64>,
    /// A bound on the relative error of a row's score, if all scores have one sign.
    pub rounding: f64,
    /// Whether that bound holds, and a float is 0 only where its number is: no product overflows or underflows.
    pub is_moderate: bool,
    /// Whether every row leads to earlier states only, so that one sweep solves the game.
    pub is_acyclic: bool,
    /// The size of the scores that matter at the root.
    pub unit: f64,
    /// The finite score that stands for infinity, so that a list which rarely fails is better than one that often does.
    pub infinity: f64,
    /// The score of a play without end and without reward.
    pub forever: f64,
    /// Whether that is the worst that can happen to the members.
    pub must_progress: bool,
}

#[inline]
fn range(first: &[u32], index: u32) -> Range<usize> {
    first[index as usize] as usize..first[index as usize + 1] as usize
}

impl FloatGame {
    pub fn states(&self) -> Range<StateId> {
        0..self.optimal.len() as StateId
    }

    #[inline]
    pub fn choosers(&self, state: StateId) -> &[Chooser] {
        &self.choosers[range(&self.first_chooser, state)]
    }

    #[inline]
    pub fn states_of(&self, class: usize) -> &[StateId] {
        &self.states_by_class[range(&self.first_state, class as u32)]
    }

    /// The option of `state` if each class has the decision that is `taken` for it.
    #[inline]
    pub fn option(&self, state: StateId, taken: &[DecisionId]) -> u32 {
        let offset = |own: &Chooser| (taken[own.class as usize] - own.gap) * own.stride;
        self.first_option[state as usize] + self.choosers(state).iter().map(offset).sum::<u32>()
    }

    #[inline]
    pub fn replies(&self, option: u32) -> &[RowId] {
        &self.replies[range(&self.first_reply, option)]
    }

    #[inline]
    pub fn row(&self, row: RowId) -> &FloatRow {
        &self.rows[row as usize]
    }

    #[inline]
    pub fn edges(&self, row: RowId) -> &[Edge] {
        let (start, end) = self.row(row).edges;
        &self.edges[start as usize..end as usize]
    }

    /// The last of the states that `state` can lead to.
    pub fn highest_successor(&self, state: StateId) -> Option<StateId> {
        let options = self.first_option[state as usize]..self.first_option[state as usize + 1];
        options.flat_map(|own| self.replies(own)).flat_map(|&row| self.edges(row)).map(|edge| edge.to).max()
    }

    /// The score of taking `row`, if its successors have `scores`.
    #[inline]
    pub fn score(&self, row: RowId, scores: &[f64]) -> f64 {
        self.edges(row).iter().fold(self.row(row).score, |sum, edge| sum + edge.probability * scores[edge.to as usize])
    }

    /// The reply to `option` that hurts the members most, with its score.
    #[inline]
    pub fn best_reply(&self, option: u32, scores: &[f64]) -> (RowId, f64) {
        let scored = self.replies(option).iter().map(|&row| (row, self.score(row, scores)));
        scored.reduce(|best, next| if next.1 < best.1 { next } else { best }).expect("an option has a reply")
    }

    /// A score that is at least the true one, for a `score` of a row that was computed in floats.
    #[inline]
    pub fn rounded_up(&self, score: f64) -> f64 {
        score + score.abs() * self.rounding + 1e-200
    }

    /// For each state from which the opponents can keep play from ever making progress, a reply to its `option` that
    /// does so. The second result is the work.
    pub fn traps(&self, option: impl Fn(StateId) -> u32) -> (Vec<Option<RowId>>, usize) {
        let (mut staying, mut work) = (vec![Some(0); self.optimal.len()], 0);
        let (mut left, mut before) = (Vec::from_iter(self.states()), usize::MAX);
        while left.len() < std::mem::replace(&mut before, left.len()) {
            work += work::options(left.len());
            left.retain(|&state| {
                let stays = |&row: &RowId| {
                    let progresses = self.row(row).ending > 0.0 || self.forever == 0.0 && self.row(row).score != 0.0;
                    !progresses && self.edges(row).iter().all(|edge| staying[edge.to as usize].is_some())
                };
                staying[state as usize] = self.replies(option(state)).iter().copied().find(stays);
                staying[state as usize].is_some()
            });
            // Sweeps alternate in direction, so that a long chain is freed in one whichever way it points.
            left.reverse();
        }
        (staying, work)
    }

    /// The score of a play that takes each of `rows` again and again.
    pub fn endless_score(&self, mut rows: impl Iterator<Item = RowId>) -> f64 {
        match rows.find(|&row| self.row(row).score != 0.0) {
            Some(row) if self.forever == 0.0 => self.infinity.copysign(self.row(row).score),
            _ => self.forever,
        }
    }
}
