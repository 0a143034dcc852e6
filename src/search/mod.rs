//! Finding natural strategies: a witness, or the proof that there is none. `docs/search.md` tells how the parts fit.

mod anneal;
mod coins;
mod edit;
mod enumerate;
mod examples;
mod grow;
mod guide;
mod learn;
mod loss;
mod moves;
mod played;
mod pool;
mod portfolio;
mod precedent;
mod project;
mod referee;
#[allow(unused)] // SHIM: until `explain` uses it
mod refine;
mod relaxed;
mod scout;
mod slope;
mod smt;
mod space;
mod tidy;
mod tradeoff;
mod z3;

#[allow(unused)] // SHIM: until `explain` uses it
pub use refine::ObservationRefinement;
pub use space::{Kind, Member, Seat, Sizes, total_size};
pub use tradeoff::{Compromise, Findings, TradeOff};

use self::enumerate::Judge;
use self::played::Played;
use self::referee::Referee;
use self::space::Profile;
use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::number::Interval;
use crate::objective::Objective;
use crate::solve::{Side, Threshold, Value, Values};
use crate::strategy::Strategy;

/// The guards and the prefixes of a search may each take half of its memory.
fn hold_half(budget: &Budget, bytes: usize) -> Result<(), Stop> {
    budget.hold(2 * bytes, "the complete search")
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub objective: &'a Objective<'a>,
    pub root: StateId,
    /// The coalition's.
    pub side: Side,
    pub seats: &'a [Seat],
    pub budget: &'a Budget,
}

pub enum Aim {
    Meet(Threshold),
    /// The best value, exactly or within a relative precision.
    Best {
        precision: f64,
        exact: bool,
    },
}

#[derive(Clone)]
pub struct Witness {
    /// By seat.
    pub lists: Vec<Strategy>,
    pub value: Value,
}

pub struct Outcome {
    /// The best lists that were found.
    pub best: Option<Witness>,
    /// Whether they meet the threshold that was aimed at.
    pub satisfied: bool,
    /// What is proved of the best value within the sizes.
    pub optimum: Value,
    /// Why the search was not complete. Without it, a threshold that is not satisfied cannot be.
    pub stop: Option<Stop>,
}

impl Problem<'_> {
    /// Some lists must fit `sizes`.
    pub fn search(self, sizes: Sizes, aim: &Aim) -> Outcome {
        self.search_from(None, sizes, aim, &mut |_| ())
    }

    /// As [`Self::search`], with a `seed` that fits `sizes`. `watch` is shown the best lists between batches of work.
    pub fn search_from(
        self,
        seed: Option<Witness>,
        sizes: Sizes,
        aim: &Aim,
        watch: &mut dyn FnMut(&Witness),
    ) -> Outcome {
        let tidying;
        let (mut referee, mut top) = (Referee::new(self, aim), f64::INFINITY);
        seed.into_iter().for_each(|witness| referee.take(witness, false));
        let mut stop = portfolio::run(&mut referee, sizes, &mut top, watch).err();
        let mut unsettled = std::mem::take(&mut referee.boxes.unsettled);
        unsettled.retain(|(score, _)| referee.still_wants(*score));
        if stop.is_none() && !referee.satisfied {
            let bar = referee.bar.as_ref().map_or(top, |bar| relaxed::hope(self.side, bar.bar.bounds));
            top = top.min(unsettled.iter().map(|entry| entry.0).fold(bar, f64::max));
        }
        stop = stop.or(unsettled.pop().map(|entry| entry.1));
        // If the bar was the best value itself, without a tolerance, then nothing is better.
        let attained = referee.best.as_ref().map(|best| best.value.clone()).filter(|value| {
            matches!(aim, Aim::Best { .. })
                && stop.is_none()
                && referee.bar.as_ref().is_some_and(|bar| bar.bar == *value)
        });
        if referee.satisfied || matches!(aim, Aim::Best { .. }) {
            // An untidy witness is still a witness, but one that there is no time to confirm is lost.
            tidying = self.budget.share(0.5);
            referee.problem.budget = &tidying;
            referee.tidy().ok();
        }
        let least = referee.best_score();
        let Referee { best, satisfied, .. } = referee;
        let scores = Interval::new(least, top.max(least));
        let bounds = if self.side == Side::Max { scores } else { scores.negated() }.meet(self.objective.goal.range());
        let optimum = attained.unwrap_or_else(|| Value::within(bounds));
        Outcome { best, satisfied, optimum, stop: stop.filter(|_| !satisfied) }
    }

    /// Makes `witness` smaller for as long as some lists still meet `threshold`.
    pub fn minimise(self, sizes: Sizes, threshold: Threshold, witness: &mut Witness) -> Result<(), Stop> {
        let aim = Aim::Meet(threshold);
        loop {
            let smaller = Sizes { total: total_size(&witness.lists) - 1, ..sizes };
            if smaller.range(self.seats).is_none() {
                return Ok(());
            }
            match self.search(smaller, &aim) {
                Outcome { satisfied: true, best: Some(best), .. } => *witness = best,
                Outcome { stop, .. } => return stop.map_or(Ok(()), Err),
            }
        }
    }

    /// The value of closed `lists`, exactly.
    pub fn exact_value(&self, lists: &[Strategy]) -> Result<Value, Stop> {
        let profile = Profile::of(self.seats, lists.to_vec(), self.budget)?;
        self.solve(&profile, &[self.root], |values, roots| values.exactly(roots[0]))
    }

    /// Fills in, for each of `roots` instead of the problem's own, whether some lists meet `threshold`. The relaxed game
    /// refutes it from many at once, and a witness from one is tried from all the others.
    pub fn decide_all(
        self,
        roots: &[StateId],
        sizes: Sizes,
        threshold: &Threshold,
        verdicts: &mut [Option<bool>],
    ) -> Result<(), Stop> {
        let (empty, aim) = (Profile::default(), Aim::Meet(threshold.clone()));
        let played = Played::new(self.objective, roots, self.seats, &empty, self.budget)?;
        let arena = played.arena(self.side)?;
        let mut ceiling = Values::new(&arena, &self.objective.goal, self.effort_for_bound(&arena))?;
        let (hopes, _) = ceiling.verdicts(roots, threshold);
        for (verdict, hope) in verdicts.iter_mut().zip(hopes) {
            *verdict = hope.filter(|&hope| !hope);
        }
        let mut unsettled = None;
        for index in 0..roots.len() {
            if verdicts[index].is_some() {
                continue;
            }
            let outcome = Problem { root: roots[index], ..self }.search(sizes, &aim);
            verdicts[index] = outcome.stop.is_none().then_some(outcome.satisfied);
            match outcome.stop {
                Some(Stop::Limit(_)) => unsettled = outcome.stop,
                stop => stop.map_or(Ok(()), Err)?,
            }
            let open: Vec<usize> = (index + 1..roots.len()).filter(|&later| verdicts[later].is_none()).collect();
            if let Some(best) = outcome.best.filter(|_| outcome.satisfied && !open.is_empty()) {
                let others: Vec<StateId> = open.iter().map(|&later| roots[later]).collect();
                let profile = Profile::of(self.seats, best.lists, self.budget)?;
                let met = self.solve(&profile, &others, |values, roots| Ok(values.verdicts(roots, threshold).0))?;
                open.iter().zip(met).for_each(|(&later, met)| verdicts[later] = met.filter(|&met| met));
            }
        }
        unsettled.map_or(Ok(()), Err)
    }
}
