//! The search for good lists far beyond the sizes that can be enumerated: fit, solve, learn from the result, repeat.

use fastrand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Problem;
use super::anneal::Annealer;
use super::enumerate::Judge;
use super::guide::{Guide, Lesson};
use super::played::Played;
use super::referee::Referee;
use super::relaxed::Relaxed;
use super::space::{Profile, Sizes, fingerprint, total_size};
use crate::budget::Stop;
use crate::game::{StateId, StateSet};
use crate::number::Interval;
use crate::solve::{self, Effort};

/// Fitted side by side in each round, however many threads there are.
const CHAINS: usize = 2;

/// What is known about one seat without recall.
#[derive(Clone, Default)]
struct Lessons {
    optimal: Lesson,
    tried: Lesson,
    /// The mistakes of the lists that were tried. One weighs more for as long as it is repeated.
    blamed: Lesson,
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
    /// The most that best play visits any state.
    most_visits: f64,
    seen: FxHashSet<u128>,
    /// The referee's count when the last round began, and whether its best lists have been learnt from.
    improvements: usize,
    is_studied: bool,
    /// The work that solving and learning may still take.
    solving: i64,
    learning: i64,
    rounds: usize,
    pub work: u64,
    /// `work` at the last improvement.
    fruitful: u64,
}

/// The values of memoryless lists from `roots` in the relaxed game, with coins falling their way.
pub fn values_from(
    problem: &Problem,
    relaxed: &Relaxed,
    lists: &Profile,
    roots: &[StateId],
) -> Result<Vec<Interval>, Stop> {
    let played = Played::new(relaxed.objective, roots, problem.seats, lists, problem.budget)?;
    let arena = played.arena(problem.side);
    problem.count(&arena);
    let effort = Effort { slack: 1e-9, sweeps: 2000, ..Effort::new(problem.budget) };
    solve::bounds(&arena, &relaxed.objective.goal, effort)
}

impl<'a> Scout<'a> {
    pub fn new(problem: Problem<'a>, relaxed: &'a Relaxed<'a>, sizes: Sizes) -> Self {
        let (guide, visits) = Guide::new(relaxed);
        let first = |seat| {
            let lesson = guide.lesson(seat, &visits);
            let gradient = vec![0.0; lesson.regret.len()];
            Lessons {
                optimal: lesson.clone(),
                tried: lesson.clone(),
                blamed: lesson.clone(),
                incumbent: lesson,
                gradient,
            }
        };
        Scout {
            lessons: problem.seats.iter().map(first).collect(),
            most_visits: visits.iter().copied().fold(1.0, f64::max),
            seen: FxHashSet::default(),
            improvements: 0,
            is_studied: true,
            solving: 0,
            learning: 0,
            rounds: 0,
            fruitful: 0,
            work: 0,
            problem,
            relaxed,
            guide,
            sizes,
        }
    }

    /// The work since the last improvement.
    pub fn staleness(&self) -> u64 {
        self.work - self.fruitful
    }

    /// The visits under memoryless `lists`, and for each seat what they teach, and its mistakes.
    fn lessons_of(&self, lists: &Profile) -> (Vec<f64>, Vec<[Lesson; 2]>) {
        let (seats, arena) = (self.problem.seats, self.relaxed.arena);
        let visits = self.guide.visits(seats, Some(lists));
        let visited = visits.iter().filter(|&&visits| visits > 0.0).count();
        self.problem.budget.spend(20 * arena.capacity() + 1000 * visited);
        // Where a list is stuck, other lists need not be: only its own actions answer for those visits.
        let capped: Vec<f64> = visits.iter().map(|visits| visits.min(self.most_visits)).collect();
        let lessons = |(seat, list)| {
            let lesson = self.guide.lesson(seat, &capped);
            let uncapped = if capped == visits { lesson.clone() } else { self.guide.lesson(seat, &visits) };
            [lesson, uncapped.mistakes(seat, list)]
        };
        let lessons = seats.iter().zip(&lists.meanings).map(lessons).collect();
        (capped, lessons)
    }

    /// Learns from the best lists so far. Their values are needed only one step off the plays that they allow.
    fn study_best(&mut self, lists: &Profile) -> Result<(), Stop> {
        let ((visits, taught), arena) = (self.lessons_of(lists), self.relaxed.arena);
        let mut nearby = StateSet::with_capacity(arena.capacity());
        for &state in arena.states().iter().filter(|&&state| visits[state as usize] > 0.0) {
            nearby.extend(arena.successors(state).chain([state]).map(|state| state as usize));
        }
        let roots: Vec<StateId> = nearby.ones().map(|state| state as StateId).collect();
        let own = self.guide.scores(&values_from(&self.problem, self.relaxed, lists, &roots)?);
        for ((seat, lessons), [lesson, _]) in self.problem.seats.iter().zip(&mut self.lessons).zip(taught) {
            lessons.incumbent = lesson;
            lessons.gradient = self.relaxed.table(seat, &visits, |_, group| -self.guide.group(group, &own));
        }
        Ok(())
    }

    /// A random blend of what is known, so that no one blind spot lasts.
    fn table(&self, seat: usize, impatience: f64, rng: &mut Rng) -> Vec<f64> {
        let Lessons { optimal, tried, blamed, incumbent, gradient } = &self.lessons[seat];
        let mut weight = || 10f64.powf(-3.0 * rng.f64());
        let lessons = [optimal, tried, blamed, incumbent].map(|lesson| (lesson, weight()));
        let local = 100.0 * weight();
        let entry = |index: usize| {
            let terms =
                lessons.iter().map(|(lesson, w)| w * (lesson.regret[index] + impatience * lesson.idling[index]));
            terms.sum::<f64>() + local * gradient[index]
        };
        (0..gradient.len()).map(entry).collect()
    }

    /// One run of the annealer for one seat, beside the others' `best` lists: its work, and its results, best first.
    fn fit(&self, run: usize, best: &Profile) -> Result<(usize, Vec<Profile>), Stop> {
        let Problem { seats, budget, .. } = self.problem;
        let (index, mut rng) = (run % seats.len(), Rng::with_seed(run as u64));
        let (seat, own) = (&seats[index], &best.lists[index]);
        if seat.action_count() == 0 {
            return Ok((0, Vec::new()));
        }
        let impatience = 10f64.powf(-5.0 * rng.f64());
        // Mostly few examples, which allow many steps; now and then enough to show what is rare.
        let count = 1024 << (run / (CHAINS * seats.len()) + 1).trailing_zeros().min(5);
        let examples = match seat.kind.recall {
            true => self.guide.plays(seats, index, best, impatience, 2 * count, &mut rng),
            false => Guide::classes(seat, self.table(index, impatience, &mut rng), 2 * count, &mut rng),
        };
        let size = self.sizes.each.min(self.sizes.total - (total_size(&best.lists) - own.size()));
        // A run starts from nothing, from the best list, or from a part of it.
        let (mut start, kept_share) = (own.clone(), [0.0, 0.7, 0.7, 1.0][rng.usize(..4)]);
        for at in seat.searched(own).rev().filter(|_| rng.f64() >= kept_share) {
            start.rules.remove(at);
        }
        let afresh = seat.searched(&start).is_empty();
        let keeps_last = kept_share < 1.0 && rng.bool();
        if keeps_last || afresh {
            start.rules.truncate(seat.searched(&start).end);
            start.rules.extend(seat.ending(seat.last_actions()[rng.usize(..seat.last_actions().len())]));
        }
        let heat = if afresh { 0.1 } else { 0.15 * 0.03f64.powf(rng.f64()) };
        let step = 1500 + 120 * examples.words;
        let steps = ((20_000_000 + self.staleness() as usize / 8).min(120_000_000) / step)
            .min(examples.words * 128 * size)
            .max(1500);
        // Costs mislead far from the lists that they were learnt from, so some runs stay close to the best.
        let steps = if afresh { steps } else { (steps as f64 * 0.03f64.powf(rng.f64().powi(2))) as usize };
        let fitted = Annealer { seat, examples: &examples, size, keeps_last, rng }.run(&start, heat, steps, budget)?;
        let profile = |list| {
            let mut lists = best.lists.clone();
            lists[index] = list;
            Profile::of(seats, lists, budget)
        };
        let work = steps * step + seat.classes.count * (200 + 20 * size);
        Ok((work, fitted.into_iter().map(profile).collect::<Result<_, _>>()?))
    }

    /// Fits lists, solves some of them, and learns from those. The three get about equal shares of the work.
    pub fn round(&mut self, referee: &mut Referee) -> Result<(), Stop> {
        let Problem { seats, budget, .. } = self.problem;
        let bare = || seats.iter().map(|seat| seat.bare()).collect();
        let best = Profile::of(seats, referee.best.as_ref().map_or_else(bare, |best| best.lists.clone()), budget)?;
        self.seen.insert(fingerprint(&best.meanings));
        if std::mem::replace(&mut self.improvements, referee.improvements) != referee.improvements {
            (self.fruitful, self.is_studied) = (self.work, seats[0].kind.recall);
        }
        let runs = (self.rounds * CHAINS..(self.rounds + 1) * CHAINS).into_par_iter();
        let fits = runs.map(|run| self.fit(run, &best)).collect::<Result<Vec<_>, Stop>>()?;
        let fitting = fits.iter().map(|(work, _)| *work as i64).sum::<i64>() + 1000;
        (self.solving, self.learning) = (self.solving.min(0) + fitting, self.learning.min(0) + fitting / 2);
        self.work += fitting as u64;

        let mut queues: Vec<_> = fits.into_iter().map(|(_, fitted)| fitted.into_iter()).collect();
        let mut tried = Vec::new();
        while !referee.satisfied && (self.solving > 0 || tried.is_empty()) {
            let mut is_new = |profile: &Profile| {
                !referee.must_lose(profile, referee.best_score()) && self.seen.insert(fingerprint(&profile.meanings))
            };
            let batch: Vec<Profile> = queues.iter_mut().filter_map(|queue| queue.find(&mut is_new)).collect();
            if batch.is_empty() {
                break;
            }
            let before = budget.spent();
            let findings = batch.par_iter().map(|profile| referee.evaluate(profile.clone()));
            let findings = findings.collect::<Result<Vec<_>, Stop>>()?;
            findings.into_iter().flatten().try_for_each(|finding| referee.accept(finding))?;
            self.solving -= (budget.spent() - before) as i64;
            tried = if tried.is_empty() { batch } else { tried };
        }

        if self.learning > 0 && !referee.satisfied && !seats[0].kind.recall {
            let before = budget.spent();
            if !self.is_studied && self.improvements == referee.improvements {
                self.study_best(&best)?;
                self.is_studied = true;
            }
            let taught: Vec<_> = tried.par_iter().map(|profile| self.lessons_of(profile).1).collect();
            for (own, [lesson, mistakes]) in taught.iter().flat_map(|lessons| lessons.iter().enumerate()) {
                self.lessons[own].tried.blend(lesson, 1.0 / 16.0);
                self.lessons[own].blamed.blend(mistakes, 1.0 / 32.0);
            }
            self.learning -= (budget.spent() - before) as i64;
        }
        self.rounds += 1;
        Ok(())
    }
}
