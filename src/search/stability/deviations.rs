//! The deviations that were found so far. What one of them gets against the others' lists is a *floor*: in a stable
//! profile with those lists, the coalition gets that much too, but for the allowed regret.

use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::problem::{StabilityProblem, following};
use crate::budget::{Budget, Stop};
use crate::number::Interval;
use crate::objective::Objective;
use crate::search::problem::{
    ListProfile, RestrictedGame, SearchedMember, SearchedPlayer, fingerprint, lower_score, with_modes_of,
};
use crate::search::tables::{Family, FamilyGame};
use crate::search::tuning::hold_within_half_of_memory;
use crate::search::tuning::stability::DEVIATIONS_PER_FAMILY;
use crate::solve::{self, Arena, Effort, Goal, Side};
use crate::strategy::Strategy;

/// Those of one party.
pub struct Deviations<'a> {
    problem: &'a StabilityProblem<'a>,
    party: usize,
    /// The searched members of all parties, and the positions of its own.
    members: &'a [SearchedMember],
    own: Range<usize>,
    /// The lists of each deviation, and what they and the others' declared lists leave of its objective.
    kept: Vec<(Vec<Strategy>, Objective<'static>)>,
    /// For the fingerprint of the others' lists: how many deviations were tried against them, and the best score.
    floors: Mutex<FxHashMap<u128, (usize, f64)>>,
}

/// Bounds on the value of the root of `arena`. Their work is counted.
pub fn root_bounds(arena: &Arena, goal: &Goal, budget: &Budget) -> Result<Interval, Stop> {
    budget.spend(arena.work());
    Ok(solve::bounds(arena, goal, Effort::new(budget))?[arena.roots()[0] as usize])
}

impl<'a> Deviations<'a> {
    pub fn new(problem: &'a StabilityProblem<'a>, party: usize, members: &'a [SearchedMember]) -> Self {
        Deviations { problem, party, members, own: problem.places(party), kept: Vec::new(), floors: Mutex::default() }
    }

    fn others(&self) -> Vec<SearchedPlayer<'a>> {
        SearchedPlayer::of(self.members).into_iter().filter(|other| !self.own.contains(&other.member)).collect()
    }

    pub fn keep(&mut self, lists: &[Strategy]) -> Result<(), Stop> {
        let StabilityProblem { parties, budget, .. } = *self.problem;
        if self.kept.iter().all(|(own, _)| own != lists) {
            let mut followers = self.problem.followers(&[], Some(self.party));
            followers.extend(following(&parties[self.party].deviating, lists));
            let left = self.problem.left_by(self.party, &followers)?;
            let others = self.others().into_iter().map(|other| &self.members[other.member]);
            self.kept.push((lists.to_vec(), with_modes_of(&left, others, budget)?.unwrap_or(left)));
        }
        let bytes = self.kept.iter().map(|(_, left)| 40 * left.game().matrix().transition_count());
        hold_within_half_of_memory(budget, bytes.sum())
    }

    /// The side of the others, who complete their lists as badly for this party as they can.
    fn hostile(&self) -> Side {
        self.problem.side.other()
    }

    /// Whether a deviation scores more than `score` against every completion of the others' lists in `profile`.
    pub fn beat(&self, profile: &ListProfile, score: f64) -> Result<bool, Stop> {
        let others = profile.meanings.iter().enumerate().filter(|(member, _)| !self.own.contains(member));
        let key = fingerprint(&Vec::from_iter(others.map(|(member, list)| (member < profile.closed, list))));
        let floors = || self.floors.lock().expect("a panic ends the check");
        let (mut tried, mut floor) = floors().get(&key).copied().unwrap_or((0, f64::NEG_INFINITY));
        while floor <= score && tried < self.kept.len() {
            let (left, budget) = (&self.kept[tried].1, self.problem.budget);
            let game = RestrictedGame::among(self.others(), (left, &left.roots), self.members, profile, budget)?;
            let least = root_bounds(&game.arena(self.hostile())?, &game.objective().goal, budget)?;
            (tried, floor) = (tried + 1, floor.max(lower_score(self.problem.side, least)));
            floors().insert(key, (tried, floor));
        }
        Ok(floor > score)
    }

    /// As [`Self::beat`], against all the others' tables in `family`.
    pub fn beat_in_family(&self, family: &Family, score: f64) -> Result<bool, Stop> {
        for (_, left) in self.kept.iter().rev().take(DEVIATIONS_PER_FAMILY) {
            let game = FamilyGame::among(self.others(), family, left, left.roots[0], self.problem.budget)?;
            let least = root_bounds(&game.arena(self.hostile())?, &game.objective().goal, self.problem.budget)?;
            if lower_score(self.problem.side, least) > score {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
