//! What all walks on one problem share.

use std::cell::OnceCell;

use super::estimate::{AppliedList, Decisions, FloatGame, reduce};
use super::splits::Splits;
use crate::budget::Stop;
use crate::search::problem::{ObjectiveConstraint, Relaxation, SearchProblem, SearchedMember, lower_score};
use crate::search::tuning::improving::{estimating, weighting};
use crate::solve::Ending;
use crate::strategy::Strategy;

pub struct FloatConstraint {
    pub game: FloatGame,
    /// No lists that score less meet it.
    pub threshold: f64,
    is_strict: bool,
}

pub struct WalkSpace<'a> {
    pub decisions: Decisions<'a>,
    /// The game of the main objective.
    pub game: FloatGame,
    pub constraints: Vec<FloatConstraint>,
    /// One for each member.
    pub splits: Vec<Splits>,
}

impl FloatConstraint {
    /// The size of the scores near the threshold.
    pub fn scale(&self) -> f64 {
        if self.threshold.is_normal() { self.threshold.abs() } else { self.game.unit }
    }

    /// The least estimate that counts as meeting it. Lists often tie with a bound such as `P>=1`, so a tie gets the
    /// benefit of the doubt, but less of it with each of the judge's `rejections`.
    pub fn least_estimate(&self, rejections: usize) -> f64 {
        match self.is_strict {
            true => (self.threshold + estimating::LEAST_TOLERANCE * self.threshold.abs()).next_up(),
            false => self.threshold - weighting::leniency(rejections) * self.scale(),
        }
    }
}

impl<'a> WalkSpace<'a> {
    /// Whether walks can search `problem`. Each goal must be reachability, safety or a total reward once its step bound
    /// is unrolled. Its lists must be memoryless, and a sketch may give only such rules as a walk could write.
    pub fn exists_for(problem: &SearchProblem) -> bool {
        let is_plain =
            |member: &SearchedMember| !member.kind.recall && member.given_rules().all(|rule| member.could_write(rule));
        let is_total = |own: SearchProblem| matches!(own.objective.goal.ending, Ending::Total(..) | Ending::Payoff(_));
        problem.with_constraint_problems().all(is_total) && problem.members.iter().all(is_plain)
    }

    /// The space of a problem for which one [exists](Self::exists_for). `relaxations` has that of its main objective,
    /// and then one for each of its `constraints`.
    pub fn new(
        relaxations: &[Relaxation],
        members: &'a [SearchedMember],
        constraints: &[ObjectiveConstraint],
    ) -> Result<Self, Stop> {
        let budget = relaxations[0].budget;
        let decisions = Decisions::new(members, budget)?;
        let game = reduce(&relaxations[0], &decisions)?;
        let in_floats = |(relaxation, ObjectiveConstraint { threshold, .. }): (_, &ObjectiveConstraint)| {
            let (is_strict, threshold) = (threshold.strict, lower_score(threshold.side, threshold.value.bounds));
            Ok(FloatConstraint { game: reduce(relaxation, &decisions)?, threshold, is_strict })
        };
        let constraints = relaxations[1..].iter().zip(constraints).map(in_floats).collect::<Result<_, Stop>>()?;
        let splits = members.iter().map(|member| Splits::new(member, budget)).collect::<Result<_, _>>()?;
        Ok(WalkSpace { decisions, game, constraints, splits })
    }

    /// As [`Self::new`], unless `cell` has it already.
    pub fn cached(
        cell: &'a OnceCell<Self>,
        relaxations: &[Relaxation],
        members: &'a [SearchedMember],
        constraints: &[ObjectiveConstraint],
    ) -> Result<&'a Self, Stop> {
        let new = || WalkSpace::new(relaxations, members, constraints).map(|space| cell.get_or_init(|| space));
        cell.get().map_or_else(new, Ok)
    }

    /// The game of the main objective, and then that of each constraint.
    pub fn games(&self) -> impl Iterator<Item = &FloatGame> {
        [&self.game].into_iter().chain(self.constraints.iter().map(|own| &own.game))
    }

    pub fn applied(&self, lists: &[Strategy]) -> Vec<AppliedList> {
        self.decisions.members.iter().zip(lists).map(|(member, list)| AppliedList::new(member, list)).collect()
    }
}
