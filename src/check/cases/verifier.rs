//! The worst case over all points, and the cases that a search has to face.

use std::sync::{Mutex, MutexGuard};

use super::point::{Point, PointCase, PointValue};
use crate::budget::{Budget, Stop};
use crate::check::answer::{Gap, WorstCase};
use crate::evaluate::exact_budget;
use crate::number::Interval;
use crate::objective::Objective;
use crate::search::{Accuracy, Verifier, Witness};
use crate::solve::{Side, Threshold, Value};
use crate::strategy::{Strategy, worst_of};

/// A search for a reply that has one that will do goes on for a better one, for this many times the work so far. A
/// better reply rules out more lists.
const PERSISTENCE: u64 = 2;
/// The work for the best reply to lists whose threshold is decided without it, which is some ten seconds.
const SHOWING_WORK: u64 = 10_000_000_000;

pub struct Cases<'a> {
    pub points: Vec<Point<'a>>,
    /// The side of the coalition.
    pub side: Side,
    found: Mutex<FoundCases>,
}

#[derive(Default)]
struct FoundCases {
    /// Each kept case, as its point and reply, with what the reply leaves of that point. It has all the point's starts.
    kept: Vec<(usize, Vec<Strategy>, Objective<'static>)>,
    /// The lists whose worst case has been searched for to the end, or to a stop.
    valued: Vec<(Vec<Strategy>, Worst)>,
}

/// What is known of the worst case of some lists.
#[derive(Clone)]
pub struct Worst {
    point: usize,
    case: PointCase,
    /// It encloses the value of that case, and the least over all.
    pub value: Value,
    /// Why worse cases are not ruled out, if a stop is the reason.
    pub stop: Option<Stop>,
}

impl<'a> Cases<'a> {
    pub fn new(points: Vec<Point<'a>>, side: Side) -> Self {
        Cases { points, side, found: Mutex::default() }
    }

    fn found(&self) -> MutexGuard<'_, FoundCases> {
        self.found.lock().expect("a panic ends the check")
    }

    /// Whether the limited opponents have lists to find.
    pub fn has_replies(&self) -> bool {
        self.points[0].coalition.replying().is_some()
    }

    /// The verifier of a search, unless that can face all cases at once at no greater cost.
    pub fn verifier(&self) -> Option<&dyn Verifier> {
        (self.has_replies() || self.points.len() > 1).then_some(self)
    }

    /// The objective in which unrestricted opponents pick a point and a start.
    pub fn worst_of_all(&self, budget: &Budget) -> Result<Objective<'static>, Stop> {
        let left =
            self.points.iter().map(|point| Ok(point.apply(&point.coalition.followers(&[]), &[], budget)?.objective));
        let left = left.collect::<Result<Vec<_>, Stop>>()?;
        worst_of(&Vec::from_iter(left.iter().zip(self.points.iter().map(|point| point.embedding))), budget)
    }

    /// A case in which `lists` miss `threshold`, if there is one.
    pub fn counterexample(
        &self,
        lists: &[Strategy],
        threshold: &Threshold,
        budget: &Budget,
    ) -> Result<Option<Worst>, Stop> {
        let mut stop = None;
        for (point, own) in self.points.iter().enumerate() {
            match own.counterexample(&own.coalition.followers(&own.own_lists(lists)), threshold, budget) {
                Ok(Some(case)) => {
                    return Ok(Some(Worst { point, case, value: Value::within(Interval::ANY), stop: None }));
                }
                Ok(None) => {}
                Err(limit @ Stop::Limit(_)) => stop = Some(limit),
                Err(stop) => return Err(stop),
            }
        }
        stop.map_or(Ok(None), Err)
    }

    /// The worst case for `lists`. Each search for a reply ends with one that `is_enough`.
    fn search_worst(
        &self,
        lists: &[Strategy],
        accuracy: Accuracy,
        is_enough: &mut dyn FnMut(&Witness) -> bool,
        budget: &Budget,
    ) -> Result<Worst, Stop> {
        let (side, mut all) = (self.side, None::<Worst>);
        for (point, own) in self.points.iter().enumerate() {
            let lists = own.own_lists(lists);
            let PointValue { case, value, stop } =
                own.worst((&own.coalition.followers(&lists), side), accuracy, is_enough, budget)?;
            let own = Worst { point, case, value, stop };
            let Some(other) = all.take() else {
                all = Some(own);
                continue;
            };
            let (value, stop) =
                (other.value.clone().worse(side, own.value.clone()), other.stop.clone().or(own.stop.clone()));
            let attained = |own: &Worst| side.signed(own.value.bounds).upper;
            let is_worse = own.value.is_worse(side, &other.value) || attained(&own) < attained(&other);
            all = Some(Worst { value, stop, ..if is_worse { own } else { other } });
        }
        Ok(all.expect("some point"))
    }

    /// The worst case for `lists`, which may be known already. If it only `is_shown` beside a verdict, the search for
    /// the best reply has limited work.
    pub fn worst(
        &self,
        lists: &[Strategy],
        accuracy: Accuracy,
        is_shown: bool,
        budget: &Budget,
    ) -> Result<Worst, Stop> {
        let is_precise = |own: &Worst| own.value.exact.is_some() || !accuracy.exact || own.stop.is_some();
        let known = self.found().valued.iter().rfind(|(own, worst)| own == lists && is_precise(worst)).cloned();
        let (budget, mut is_cut_short) = (&budget.counted_apart(), false);
        let is_enough = &mut |_: &Witness| {
            is_cut_short |= is_shown && budget.spent() > SHOWING_WORK;
            is_cut_short
        };
        let mut worst = known.map_or_else(|| self.search_worst(lists, accuracy, is_enough, budget), |own| Ok(own.1))?;
        let limit = || Stop::Limit("the search for the best reply was cut short".into());
        worst.stop = worst.stop.or(is_cut_short.then(limit));
        // Float bounds would show a guarantee of 0.95 as 0.9499999999.
        let cheap = self.points.iter().map(|point| exact_budget(point.base, budget)).reduce(Option::and).flatten();
        if let Some(budget) = cheap.filter(|_| worst.value.exact.is_none() && worst.stop.is_none())
            && let Ok(Worst { value, stop: None, .. }) =
                self.search_worst(lists, Accuracy::EXACT, &mut |_| false, &budget)
        {
            worst.value = value.exact.map_or(worst.value, Value::exactly);
        }
        self.found().valued.push((lists.to_vec(), worst.clone()));
        Ok(worst)
    }

    fn keep(&self, Worst { point, case, .. }: &Worst, budget: &Budget) -> Result<(), Stop> {
        if !self.found().kept.iter().any(|own| (own.0, &own.1) == (*point, &case.reply)) {
            let own = &self.points[*point];
            let left = own.apply(&own.coalition.followers(&[]), &case.reply, budget)?.objective;
            self.found().kept.push((*point, case.reply.clone(), left));
        }
        Ok(())
    }

    /// The case of `worst` as the user is told of it, and the nearest gap that `lists` have at any point.
    pub fn describe(&self, lists: &[Strategy], worst: &Worst, budget: &Budget) -> Result<(WorstCase, Vec<Gap>), Stop> {
        let mut gaps: Vec<Gap> = Vec::new();
        for (index, point) in self.points.iter().enumerate() {
            let reply = if index == worst.point { &worst.case.reply[..] } else { &[] };
            let lists = [&point.own_lists(lists), reply].concat();
            let applied = point.apply(&point.coalition.followers(&lists), &[], budget)?;
            let mut found = point.coalition.gaps(point.context, &applied, &lists);
            found.retain(|gap| gaps.iter().all(|known| known.player != gap.player));
            gaps.extend(found);
        }
        let (point, PointCase { start, reply }) = (&self.points[worst.point], &worst.case);
        let named =
            point.coalition.replying().into_iter().flat_map(|limited| limited.named(point.context.model, reply));
        let case = WorstCase {
            point: worst.point,
            point_count: self.points.len(),
            constants: point.constants.cloned(),
            start: *start,
            state: point.context.space.describe(*start),
            start_count: point.roots.len(),
            lists: point.own_lists(lists),
            replies: named.collect(),
            is_proved: worst.stop.is_none(),
        };
        Ok((case, gaps))
    }
}

impl Verifier for Cases<'_> {
    fn kept(&self) -> usize {
        self.found().kept.len()
    }

    fn worst_of_kept(&self, budget: &Budget) -> Result<Objective<'static>, Stop> {
        let found = self.found();
        worst_of(
            &Vec::from_iter(found.kept.iter().map(|(point, _, left)| (left, self.points[*point].embedding))),
            budget,
        )
    }

    fn meets(&self, lists: &[Strategy], threshold: &Threshold, budget: &Budget) -> Result<bool, Stop> {
        let missed = self.counterexample(lists, threshold, budget)?;
        missed.iter().try_for_each(|own| self.keep(own, budget))?;
        Ok(missed.is_none())
    }

    fn value(
        &self,
        lists: &[Strategy],
        accuracy: Accuracy,
        floor: Option<&Value>,
        budget: &Budget,
    ) -> Result<(Value, Option<Stop>), Stop> {
        let (side, mut beaten_at, mut is_cut_short) = (self.side, None, false);
        let is_enough = &mut |reply: &Witness| {
            if floor.is_some_and(|floor| reply.value.compare(floor).is_some_and(|order| order != side.better())) {
                is_cut_short |= budget.spent() >= *beaten_at.get_or_insert(budget.spent()) * PERSISTENCE;
            }
            is_cut_short
        };
        let worst = self.search_worst(lists, accuracy, is_enough, budget)?;
        if !is_cut_short {
            self.found().valued.push((lists.to_vec(), worst.clone()));
        }
        let kept = self.keep(&worst, budget);
        Ok((worst.value, worst.stop.or(kept.err())))
    }
}
