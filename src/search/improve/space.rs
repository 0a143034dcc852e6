//! What all walks on one problem share.

use std::cell::OnceCell;

use super::estimate::{AppliedList, Decisions, FloatGame, reduce};
use super::splits::Splits;
use crate::budget::Stop;
use crate::search::problem::{Relaxation, SearchProblem, SearchedMember};
use crate::solve::Ending;
use crate::strategy::Strategy;

pub struct WalkSpace<'a> {
    pub decisions: Decisions<'a>,
    pub game: FloatGame,
    /// One for each member.
    pub splits: Vec<Splits>,
}

impl<'a> WalkSpace<'a> {
    /// Whether walks can search `problem`. Its goal must be reachability, safety or a total reward once its step bound
    /// is unrolled. Its lists must be memoryless, and a sketch may give only such rules as a walk could write.
    pub fn exists_for(problem: &SearchProblem) -> bool {
        let is_plain =
            |member: &SearchedMember| !member.kind.recall && member.given_rules().all(|rule| member.could_write(rule));
        matches!(problem.objective.goal.ending, Ending::Total(..) | Ending::Payoff(_))
            && problem.members.iter().all(is_plain)
    }

    /// The space of a problem for which one [exists](Self::exists_for).
    pub fn new(relaxation: &Relaxation, members: &'a [SearchedMember]) -> Result<Self, Stop> {
        let decisions = Decisions::new(members, relaxation.budget)?;
        let game = reduce(relaxation, &decisions)?;
        let splits = members.iter().map(|member| Splits::new(member, relaxation.budget)).collect::<Result<_, _>>()?;
        Ok(WalkSpace { decisions, game, splits })
    }

    /// As [`Self::new`], unless `cell` has it already.
    pub fn cached(
        cell: &'a OnceCell<Self>,
        relaxation: &Relaxation,
        members: &'a [SearchedMember],
    ) -> Result<&'a Self, Stop> {
        cell.get().map_or_else(|| WalkSpace::new(relaxation, members).map(|space| cell.get_or_init(|| space)), Ok)
    }

    pub fn applied(&self, lists: &[Strategy]) -> Vec<AppliedList> {
        self.decisions.members.iter().zip(lists).map(|(member, list)| AppliedList::new(member, list)).collect()
    }
}
