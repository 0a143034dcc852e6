//! The problem for several objectives, and its incumbent.
//!
//! A query has clauses that must hold, and *free* criteria. The incumbent is the set of undominated score vectors among
//! the feasible lists so far: a Pareto set for two or more free criteria, an optimum for one, and a witness for none.

use super::member::SearchedMember;
use super::space::{SearchSpace, Sizes};
use crate::multi::{MultiQuery, SignedValue};
use crate::search::tuning::{self, Tuning};
use crate::strategy::Strategy;

/// Lists are sought for `members`, with all other players against them.
#[derive(Clone, Copy)]
pub struct TradeOffProblem<'a> {
    pub query: MultiQuery<'a>,
    pub members: &'a [SearchedMember],
    pub tuning: &'a Tuning,
}

/// Lists that satisfy the clauses of a query.
#[derive(Clone)]
pub struct FeasibleLists {
    /// One list for each searched member.
    pub lists: Vec<Strategy>,
    /// What they guarantee of each free criterion, negated where it is minimised.
    pub scores: Vec<SignedValue>,
}

pub struct ParetoIncumbent {
    /// The relative precision of the query.
    precision: f64,
    /// The undominated lists, oldest first. Of lists with equal scores it has the first.
    pub front: Vec<FeasibleLists>,
    /// How often lists have joined the front.
    pub improvements: usize,
}

impl<'a> TradeOffProblem<'a> {
    pub fn new(query: MultiQuery<'a>, members: &'a [SearchedMember]) -> Self {
        TradeOffProblem { query, members, tuning: &tuning::SCHEDULED }
    }

    pub fn space(&self, sizes: Sizes) -> SearchSpace<'a> {
        SearchSpace { members: self.members, sizes, tuning: self.tuning, budget: self.query.budget }
    }
}

impl ParetoIncumbent {
    pub fn new(precision: f64) -> Self {
        ParetoIncumbent { precision, front: Vec::new(), improvements: 0 }
    }

    /// The greatest score that counts as no better than `score`: an improvement by less than the precision need not be
    /// found.
    pub fn with_tolerance(&self, score: f64) -> f64 {
        if score.is_finite() { (score + score.abs() * self.precision / 4.0).min(f64::MAX) } else { score }
    }

    /// Whether lists whose scores are at most `upper` may be undominated.
    pub fn wants(&self, upper: &[f64]) -> bool {
        let covers = |known: &FeasibleLists| {
            known.scores.iter().zip(upper).all(|(own, &upper)| upper <= self.with_tolerance(own.bounds.lower))
        };
        !self.front.iter().any(covers)
    }

    /// Whether `first` is at least as good as `second` in every free criterion, up to the tolerance.
    pub fn dominates(&self, first: &FeasibleLists, second: &FeasibleLists) -> bool {
        first.scores.iter().zip(&second.scores).all(|(a, b)| match (&a.exact, &b.exact) {
            (Some(a), Some(b)) => a >= b,
            _ => self.with_tolerance(a.bounds.lower) >= b.bounds.upper,
        })
    }

    /// Adds `new` to the front unless it is dominated, and drops what it dominates.
    pub fn offer(&mut self, new: FeasibleLists) {
        if !self.front.iter().any(|old| self.dominates(old, &new)) {
            let mut front = std::mem::take(&mut self.front);
            front.retain(|old| !self.dominates(&new, old));
            front.push(new);
            (self.front, self.improvements) = (front, self.improvements + 1);
        }
    }
}
