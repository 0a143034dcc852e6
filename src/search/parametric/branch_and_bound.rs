//! Branch and bound on boxes of probabilities.
//!
//! A box is dropped only when the judge wants none of its points. Otherwise it is sampled at its simplest fractions and
//! halved, until a limit leaves it unsettled. So every wanted point that was not found lies in a box that is reported.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::budget::{Budget, Stop};
use crate::search::judge::Judge;
use crate::search::problem::{ParameterBox, ParametricProfile, UpperScores};
use crate::search::tuning::batches;
use crate::search::tuning::boxes::{BoxOrder, BoxSchedule, TIE_WIDTH};

/// Lists with at least one free coin, and a bound on their scores under the probabilities that are not yet ruled out.
pub struct BoundedProfile {
    pub parametric: ParametricProfile,
    pub upper: UpperScores,
}

struct OpenBox {
    /// The position of its profile among those that are searched.
    profile: usize,
    region: ParameterBox,
    upper: UpperScores,
}

/// An open box in a heap. Among equal priorities the older comes first, which is the larger box.
struct QueuedBox {
    priority: f64,
    serial: usize,
    open: OpenBox,
}

impl Ord for QueuedBox {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.total_cmp(&other.priority).then(other.serial.cmp(&self.serial))
    }
}

impl PartialOrd for QueuedBox {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for QueuedBox {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for QueuedBox {}

struct BranchAndBound<'a> {
    profiles: &'a [BoundedProfile],
    schedule: &'a BoxSchedule,
    queue: BinaryHeap<QueuedBox>,
    queued: usize,
    splits: usize,
    /// For each profile, how many boxes it has had.
    boxes: Vec<usize>,
    /// For each profile, a bound on all its boxes that were left unsettled, if any were.
    unsettled: Vec<Option<UpperScores>>,
}

/// Offers the judge every probability of `profiles` that it may want. Returns, in order, the profiles for which that
/// could not be finished, each with a bound on what is left of it.
pub fn search_probabilities(
    judge: &mut impl Judge,
    profiles: Vec<BoundedProfile>,
    schedule: &BoxSchedule,
    budget: &Budget,
) -> Result<Vec<BoundedProfile>, Stop> {
    let (boxes, unsettled) = (vec![1; profiles.len()], vec![None; profiles.len()]);
    let mut search = BranchAndBound {
        profiles: &profiles,
        schedule,
        queue: BinaryHeap::new(),
        queued: 0,
        splits: 0,
        boxes,
        unsettled,
    };
    for (profile, BoundedProfile { parametric, upper }) in profiles.iter().enumerate() {
        search.push(OpenBox { profile, region: parametric.whole_box(), upper: upper.clone() });
    }
    while !search.queue.is_empty() {
        budget.check()?;
        let halves = search.branch(judge)?;
        search.bound(halves, judge)?;
    }
    let left = search.unsettled.into_iter().zip(profiles);
    Ok(left.filter_map(|(upper, profile)| Some(BoundedProfile { upper: upper?, ..profile })).collect())
}

impl BranchAndBound<'_> {
    fn push(&mut self, open: OpenBox) {
        let priority = open.upper.first().copied().filter(|_| self.schedule.order == BoxOrder::BestFirst);
        self.queued += 1;
        self.queue.push(QueuedBox { priority: priority.unwrap_or(0.0), serial: self.queued, open });
    }

    /// Whether `open` has met a limit, and must be left unsettled.
    fn gives_up_on(&self, open: &OpenBox, judge: &impl Judge) -> bool {
        let width = open.region.width(open.region.widest());
        width < self.schedule.min_width
            || width < TIE_WIDTH && judge.is_near_tie(&open.upper)
            || self.boxes[open.profile] > self.schedule.max_boxes_each
            || self.splits >= self.schedule.max_splits
    }

    /// Splits the next boxes that are still wanted, and returns a batch of their halves.
    fn branch(&mut self, judge: &mut impl Judge) -> Result<Vec<OpenBox>, Stop> {
        let mut batch = Vec::new();
        while batch.len() < batches::BOXES
            && let Some(QueuedBox { mut open, .. }) = self.queue.pop()
        {
            if !judge.wants(&open.upper) {
                continue;
            } else if self.gives_up_on(&open, judge) {
                let most = self.unsettled[open.profile].get_or_insert_with(|| open.upper.clone());
                most.iter_mut().zip(&open.upper).for_each(|(most, &own)| *most = most.max(own));
                continue;
            }
            let mut halves = open.region.halves();
            if self.schedule.order == BoxOrder::BreadthFirst {
                let parametric = &self.profiles[open.profile].parametric;
                let finding = judge.evaluate_sample(parametric, &open.region, &mut open.upper)?;
                finding.into_iter().try_for_each(|finding| judge.accept(finding))?;
                if !judge.wants(&open.upper) {
                    continue;
                }
                halves.reverse();
            }
            self.splits += 1;
            batch.extend(halves.map(|region| OpenBox { profile: open.profile, region, upper: open.upper.clone() }));
        }
        Ok(batch)
    }

    /// Bounds a `batch` of new boxes in parallel, and queues those that are still wanted.
    fn bound(&mut self, batch: Vec<OpenBox>, judge: &mut impl Judge) -> Result<(), Stop> {
        batch.iter().for_each(|open| self.boxes[open.profile] += 1);
        let bound = |mut open: OpenBox| {
            let parametric = &self.profiles[open.profile].parametric;
            let Some(upper) = judge.bound_box(parametric, &open.region)? else { return Ok(None) };
            open.upper.iter_mut().zip(upper).for_each(|(inherited, own)| *inherited = own.min(*inherited));
            let finding = match self.schedule.order {
                BoxOrder::BestFirst => judge.evaluate_sample(parametric, &open.region, &mut open.upper)?,
                BoxOrder::BreadthFirst => None,
            };
            Ok(Some((open, finding)))
        };
        for (open, finding) in batch.into_par_iter().map(bound).collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten()
        {
            finding.into_iter().try_for_each(|finding| judge.accept(finding))?;
            self.push(open);
        }
        Ok(())
    }
}
