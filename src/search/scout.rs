//! The search for good lists far beyond the sizes that can be enumerated: fit, solve, learn from the result, repeat.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Problem;
use super::anneal::Annealer;
use super::enumerate::Judge;
use super::guide::Guide;
use super::played::Played;
use super::referee::Referee;
use super::relaxed::{Relaxed, hope};
use super::space::{Profile, Sizes, fingerprint, total_size};
use crate::budget::Stop;
use crate::number::Interval;
use crate::solve::{self, Effort};

/// Fitted side by side in each round, however many threads there are.
const CHAINS: usize = 2;

/// Costs by class and action, from the visits under one way to play.
#[derive(Clone, Default)]
struct Lesson {
    regret: Vec<f64>,
    idling: Vec<f64>,
}

/// What is known about one seat without recall.
#[derive(Clone, Default)]
struct Lessons {
    optimal: Lesson,
    tried: Lesson,
    incumbent: Lesson,
    /// What each move gives away if the best lists so far are followed afterwards.
    gradient: Vec<f64>,
}

pub struct Scout<'a> {
    problem: Problem<'a>,
    relaxed: &'a Relaxed<'a>,
    guide: Guide<'a>,
    sizes: Sizes,
    lessons: Vec<Lessons>,
    /// A unit for the price of idling: the value at stake, spread over the steps of a play.
    step_value: f64,
    seen: FxHashSet<u128>,
    studied: usize,
    rounds: u64,
    /// Rounds since the last improvement.
    pub stale: u64,
    pub work: u64,
}

/// The values of memoryless lists from every state of the relaxed game, with coins falling their way.
pub fn values_everywhere(problem: &Problem, relaxed: &Relaxed, lists: &Profile) -> Result<Vec<Interval>, Stop> {
    let played = Played::new(relaxed.objective, relaxed.arena.states(), problem.seats, lists, problem.budget)?;
    let effort = Effort { slack: 1e-9, sweeps: 2000, ..Effort::new(problem.budget) };
    solve::bounds(&played.arena(problem.side), &relaxed.objective.goal, effort)
}

impl<'a> Scout<'a> {
    pub fn new(problem: Problem<'a>, relaxed: &'a Relaxed<'a>, sizes: Sizes) -> Self {
        let guide = Guide::new(relaxed);
        let visits = guide.visits(problem.seats, None, &guide.best);
        let stake = hope(problem.side, relaxed.values[relaxed.root() as usize]).abs().clamp(1e-30, 1e30);
        let first = |seat| {
            let [regret, idling] = guide.tables(seat, &visits);
            let (gradient, lesson) = (vec![0.0; regret.len()], Lesson { regret, idling });
            Lessons { optimal: lesson.clone(), tried: lesson.clone(), incumbent: lesson, gradient }
        };
        Scout {
            lessons: problem.seats.iter().map(first).collect(),
            step_value: stake / visits.iter().sum::<f64>(),
            seen: FxHashSet::default(),
            studied: 0,
            rounds: 0,
            stale: 0,
            work: 0,
            problem,
            relaxed,
            guide,
            sizes,
        }
    }

    /// Learns from the visits under `lists`, and from their values too if they are the best so far.
    fn study(&mut self, lists: &Profile, is_best: bool) -> Result<(), Stop> {
        let seats = self.problem.seats;
        if seats[0].kind.recall {
            return Ok(());
        }
        let own = is_best.then(|| values_everywhere(&self.problem, self.relaxed, lists)).transpose()?;
        let own = own.map(|values| self.guide.scores(&values));
        let visits = self.guide.visits(seats, Some(lists), own.as_ref().unwrap_or(&self.guide.best));
        self.work += self.relaxed.arena.states().len() as u64 * if is_best { 1200 } else { 400 };
        for (seat, lessons) in seats.iter().zip(&mut self.lessons) {
            let [regret, idling] = self.guide.tables(seat, &visits);
            let blend = |old: &mut [f64], new: &[f64]| {
                old.iter_mut().zip(new).for_each(|(old, new)| *old += (new - *old) / 8.0)
            };
            blend(&mut lessons.tried.regret, &regret);
            blend(&mut lessons.tried.idling, &idling);
            if let Some(own) = &own {
                lessons.incumbent = Lesson { regret, idling };
                lessons.gradient = self.relaxed.table(seat, &visits, |_, group| -self.guide.group(group, own));
            }
        }
        Ok(())
    }

    /// A random blend of what is known, so that no one blind spot lasts.
    fn table(&self, seat: usize, impatience: f64, rng: &mut Rng) -> Vec<f64> {
        let Lessons { optimal, tried, incumbent, gradient } = &self.lessons[seat];
        let mut weight = || 10f64.powf(-3.0 * rng.f64());
        let lessons = [optimal, tried, incumbent].map(|lesson| (lesson, weight()));
        let local = if self.rounds == 0 { 0.0 } else { 10.0 * weight() };
        let entry = |index: usize| {
            let terms =
                lessons.iter().map(|(lesson, w)| w * (lesson.regret[index] + impatience * lesson.idling[index]));
            terms.sum::<f64>() + local * gradient[index]
        };
        (0..gradient.len()).map(entry).collect()
    }

    pub fn round(&mut self, referee: &mut Referee) -> Result<(), Stop> {
        let Problem { seats, budget, .. } = self.problem;
        let lists = referee
            .best
            .as_ref()
            .map_or_else(|| seats.iter().map(|seat| seat.bare()).collect(), |best| best.lists.clone());
        let best = Profile::of(seats, lists, budget)?;
        self.seen.insert(fingerprint(&best.meanings));
        if referee.best.is_some()
            && self.rounds > 0
            && std::mem::replace(&mut self.studied, referee.improvements) != referee.improvements
        {
            self.study(&best, true)?;
            self.stale = 0;
        }
        let solving = 6000 + 400 * self.relaxed.arena.states().len();
        let effort = solving.max(5_000_000 * (1 + self.rounds as usize).min(24));
        let fit = |chain: usize| {
            let mut rng = Rng::with_seed(self.rounds * CHAINS as u64 + chain as u64);
            let index = (self.rounds as usize + chain) % seats.len();
            let (seat, own) = (&seats[index], &best.lists[index]);
            if seat.action_count() == 0 {
                return Ok((0, Vec::new()));
            }
            let impatience = self.step_value * 10f64.powf(-1.0 - 3.0 * rng.f64());
            // Mostly few examples, which allow many steps; now and then enough to show what is rare.
            let count = 1024 << (self.rounds as usize / seats.len() + chain + 1).trailing_zeros().min(5);
            let examples = match seat.kind.recall {
                true => self.guide.plays(seats, index, &best, impatience, 2 * count, &mut rng),
                false => Guide::classes(seat, self.table(index, impatience, &mut rng), 2 * count, &mut rng),
            };
            let size = self.sizes.each.min(self.sizes.total - (total_size(&best.lists) - own.size()));
            // The longer the best list has stood, the more often a run starts afresh.
            let afresh = rng.u64(..12) < 4 + self.stale.min(4);
            let (start, heat) = match afresh {
                true => (seat.bare_with(seat.last_actions()[rng.usize(..seat.last_actions().len())]), 0.2),
                false => (own.clone(), 0.3 * 0.03f64.powf(rng.f64())),
            };
            let keeps_last = afresh && rng.bool();
            let steps = (effort / (700 + examples.words * if seat.kind.recall { 40 } else { 16 })).max(2000);
            let fitted =
                Annealer { seat, examples: &examples, size, keeps_last, rng }.run(&start, heat, steps, budget)?;
            let profile = |list| {
                let mut lists = best.lists.clone();
                lists[index] = list;
                Profile::of(seats, lists, budget)
            };

            Ok((effort, fitted.into_iter().map(profile).collect::<Result<_, _>>()?))
        };
        let mut candidates = Vec::new();
        let mut firsts = Vec::new();
        for (work, fitted) in
            (0..CHAINS).into_par_iter().map(fit).collect::<Result<Vec<(usize, Vec<Profile>)>, Stop>>()?
        {
            self.work += work as u64;
            let unseen = fitted.into_iter().filter(|profile| self.seen.insert(fingerprint(&profile.meanings)));
            let start = candidates.len();
            candidates.extend(unseen.take((work / solving).max(1)));
            firsts.extend(candidates.get(start).cloned());
        }
        let findings =
            candidates.into_par_iter().map(|profile| referee.evaluate(profile)).collect::<Result<Vec<_>, Stop>>()?;
        findings.into_iter().flatten().try_for_each(|finding| referee.accept(finding))?;
        if !referee.satisfied {
            firsts.iter().try_for_each(|profile| self.study(profile, false))?;
        }
        self.rounds += 1;
        self.stale += 1;
        Ok(())
    }
}
