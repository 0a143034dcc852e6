//! SHIM: the old names. The whole file goes once nobody uses them.
#![allow(unused, clippy::all)]

use super::*;
pub use super::{
    FeasibleLists as Compromise, MemberSpec as Member, SearchOutcome as Outcome, SearchedMember as Seat,
    StrategyKind as Kind,
};
use crate::budget::{Budget, Stop};
use crate::evaluate::Follower;
use crate::game::StateId;
use crate::multi::{MultiObjective, MultiQuery, Requirement, SignedValue};
use crate::objective::Objective;
use crate::solve::{Side, Threshold, Value};
use crate::strategy::Strategy;

// SHIM: use SearchProblem
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub objective: &'a Objective<'a>,
    pub root: StateId,
    pub side: Side,
    pub seats: &'a [Seat],
    pub budget: &'a Budget,
}

impl<'a> Problem<'a> {
    fn new(self) -> SearchProblem<'a> {
        SearchProblem { root: self.root, ..SearchProblem::new(self.objective, self.side, self.seats, self.budget) }
    }
    pub fn search(self, sizes: Sizes, aim: &Aim) -> Outcome {
        self.new().search(sizes, aim)
    }
    pub fn search_from(
        self,
        seed: Option<Witness>,
        sizes: Sizes,
        aim: &Aim,
        watch: &mut dyn FnMut(&Witness),
    ) -> Outcome {
        self.new().search_from(seed, sizes, aim, watch)
    }
    pub fn minimise(self, sizes: Sizes, threshold: Threshold, witness: &mut Witness) -> Result<(), Stop> {
        self.new().minimise(sizes, threshold, witness)
    }
    pub fn exact_value(&self, lists: &[Strategy]) -> Result<Value, Stop> {
        self.new().exact_value(lists)
    }
    pub fn decide_all(
        self,
        roots: &[StateId],
        sizes: Sizes,
        threshold: &Threshold,
        verdicts: &mut [Option<bool>],
    ) -> Result<(), Stop> {
        self.new().decide_all(roots, sizes, threshold, verdicts)
    }
}

// SHIM: use TradeOffProblem
#[derive(Clone, Copy)]
pub struct TradeOff<'a> {
    pub joint: &'a MultiObjective,
    pub claim: &'a [Vec<Requirement>],
    pub free: &'a [usize],
    pub seats: &'a [Seat],
    pub precision: f64,
    pub budget: &'a Budget,
}

// SHIM: use TradeOffOutcome
pub struct Findings {
    pub kept: Vec<Compromise>,
    pub hopes: Vec<f64>,
    pub in_order: bool,
    pub stop: Option<Stop>,
}

impl<'a> TradeOff<'a> {
    fn query(&self) -> MultiQuery<'a> {
        let TradeOff { joint: objectives, claim: clauses, free, precision, budget, .. } = *self;
        MultiQuery { objectives, clauses, free, precision, budget }
    }
    pub fn assess(
        &self,
        followers: &[Follower],
        wanted: impl Fn(&[f64]) -> bool,
    ) -> Result<Option<Vec<SignedValue>>, Stop> {
        self.query().evaluate_if(followers, wanted)
    }
    pub fn search(self, sizes: Sizes) -> Findings {
        let found = TradeOffProblem::new(self.query(), self.seats).search(sizes);
        Findings { kept: found.front, hopes: found.upper_scores.to_vec(), in_order: found.is_minimal, stop: found.stop }
    }
}
