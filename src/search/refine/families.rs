//! Refinement over families of lists: a complete search that solves a list only if no family that was refuted before
//! has it, and then refutes a whole family with it.
//!
//! It goes through the total sizes in turn. Workers share each size, and exchange their conflicts after each round in
//! a fixed order, so the number of threads changes nothing.

use rayon::prelude::*;

use super::conflicts::{Actions, Literal};
use super::descent::{Descent, Round};
use super::refuter::Refuter;
use super::steps::Continuations;
use crate::budget::Stop;
use crate::search::improve::{WalkSpace, moves};
use crate::search::judge::{Judge, judge_batch};
use crate::search::problem::{ListProfile, SearchProblem, SearchSpace, SearchedMember};
use crate::search::tuning::{Pruner, hold_within_half_of_memory, refining};

pub struct FamilyRefinement<'a> {
    space: SearchSpace<'a>,
    game: &'a WalkSpace<'a>,
    steps: Vec<Continuations<'a>>,
    workers: Vec<Descent<'a>>,
    /// The total size that is being searched, and the least and the greatest.
    pub level: usize,
    levels: (usize, usize),
    has_started: bool,
    bytes: usize,
    /// Its work, without the judge's.
    pub work: u64,
}

impl<'a> FamilyRefinement<'a> {
    /// Whether it can search `problem`: policy improvement can, all lists are of the kind that that writes, and the
    /// scores of each objective have one sign.
    pub fn exists_for(problem: &SearchProblem) -> bool {
        let is_plain = |member: &SearchedMember| {
            !member.has_coins()
                && member.last_rules(true).iter().all(|last| member.could_write(last))
                && moves(member).end <= Actions::BITS
        };
        let is_signed = |own: SearchProblem| own.objective.goal.rewards.as_ref().is_some_and(|own| own.any_negative());
        WalkSpace::exists_for(problem)
            && problem.members.iter().all(is_plain)
            && !problem.with_constraint_problems().any(is_signed)
    }

    /// Fails if the floats of `game` can prove nothing.
    pub fn new(space: SearchSpace<'a>, game: &'a WalkSpace<'a>) -> Result<Self, Stop> {
        if !game.games().all(|own| own.is_moderate) {
            return Err(Stop::Limit("the game's numbers are too extreme for a refinement in floats".into()));
        }
        let refuter = Refuter::new(game);
        let workers = (0..refining::WORKERS).map(|worker| Descent::new(worker, refuter.clone(), &game.decisions));
        let levels = space.sizes.range(space.members).expect("some lists fit").into_inner();
        Ok(FamilyRefinement {
            space,
            game,
            steps: space.members.iter().map(Continuations::new).collect(),
            workers: workers.collect(),
            level: levels.0,
            levels,
            has_started: false,
            bytes: 0,
            work: refuter.work() as u64,
        })
    }

    pub fn is_finished(&self) -> bool {
        self.level > self.levels.1
    }

    /// One round, in which lists are refuted that miss a constraint or score less than `least`. That may only rise from
    /// round to round. After an error the search must not be used again.
    pub fn step(&mut self, judge: &mut impl Judge, least: f64) -> Result<(), Stop> {
        let SearchSpace { members, sizes, tuning, budget } = self.space;
        let (room, is_start) = (self.level - self.levels.0, !std::mem::replace(&mut self.has_started, true));
        for (index, steps) in self.steps.iter_mut().enumerate().filter(|_| is_start) {
            let own_room = sizes.of(steps.member) - steps.member.shortest_list().size();
            self.work += steps.prepare(room.min(own_room), index + 1 == members.len(), self.space)? as u64;
        }
        let round = Round { steps: &self.steps, decisions: &self.game.decisions, sizes, budget };
        // A conflict for any threshold may rest on a score of minus infinity.
        let least = (!judge.wants(&[f64::NEG_INFINITY])).then_some(least);
        let advance = |worker: &mut Descent| {
            let before = worker.work();
            worker.refuter.set_threshold(least);
            if is_start {
                worker.start(room, round);
            }
            worker.advance(refining::round_work(self.work), round).map(|()| worker.work() - before)
        };
        let spent: Vec<_> = self.workers.par_iter_mut().map(advance).collect();
        self.work += spent.into_iter().sum::<Result<usize, Stop>>()? as u64;
        let mut profiles = Vec::new();
        for finder in 0..self.workers.len() {
            let found = std::mem::take(&mut self.workers[finder].found);
            tuning.count(Pruner::Conflicts, found.len() > self.workers[finder].unrefuted.len());
            for conflict in found {
                // Each worker has it, and so does each prefix on its way.
                self.bytes += refining::WORKERS * (room + 1) * (64 + conflict.len() * size_of::<Literal>());
                let others = self.workers.iter_mut().enumerate().filter(|&(worker, _)| worker != finder);
                others.for_each(|(_, worker)| worker.learn(conflict.clone()));
            }
            for lists in self.workers[finder].unrefuted.drain(..) {
                profiles.push(ListProfile::of(members, lists, budget)?);
            }
        }
        judge_batch(judge, profiles)?;
        if self.workers.iter().all(Descent::is_finished) {
            (self.level, self.has_started) = (self.level + 1, false);
        }
        hold_within_half_of_memory(budget, self.bytes)
    }
}
