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
    /// Whether its value is known to depend on more than its supports.
    pub is_quantitative: bool,
    /// The boxes that wait for another turn, and those that have met a limit.
    open: Vec<OpenBox>,
    given_up: Vec<OpenBox>,
    /// How many boxes it has had.
    boxes: usize,
}

impl BoundedProfile {
    pub fn new(parametric: ParametricProfile, region: ParameterBox, upper: UpperScores) -> Self {
        let open = vec![OpenBox { profile: 0, number: 0, region, upper: upper.clone() }];
        BoundedProfile { parametric, upper, is_quantitative: false, open, given_up: Vec::new(), boxes: 0 }
    }

    /// Whether it has boxes left that have met no limit.
    pub fn is_paused(&self) -> bool {
        !self.open.is_empty()
    }

    /// Gives the boxes that have met a limit another try.
    pub fn reopen(&mut self) {
        self.given_up.iter_mut().for_each(|own| own.region.split = None);
        self.open.append(&mut self.given_up);
    }

    pub fn bytes(&self) -> usize {
        self.parametric.bytes() + (self.open.len() + self.given_up.len()) * box_bytes(&self.parametric)
    }
}

fn box_bytes(parametric: &ParametricProfile) -> usize {
    size_of::<QueuedBox>() + 3 * size_of::<f64>() * parametric.parameter_count()
}

struct OpenBox {
    /// The position of its profile among those that are searched, and its own among that profile's boxes.
    profile: usize,
    number: usize,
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
    profiles: Vec<BoundedProfile>,
    schedule: &'a BoxSchedule,
    queue: BinaryHeap<QueuedBox>,
    queued: usize,
    splits: usize,
    /// For each profile, the number of boxes at which its turn ends.
    turn_ends: Vec<usize>,
}

/// Offers the judge every probability of `profiles` that it may want. Returns, in order, the profiles for which that
/// could not be finished, each with a bound on what is left of it.
pub fn search_probabilities(
    judge: &mut impl Judge,
    profiles: Vec<BoundedProfile>,
    schedule: &BoxSchedule,
    budget: &Budget,
) -> Result<Vec<BoundedProfile>, Stop> {
    let turn_ends = profiles.iter().map(|own| own.boxes.saturating_add(schedule.turn)).collect();
    let box_bytes = profiles.iter().map(|own| box_bytes(&own.parametric)).max().unwrap_or(0);
    let mut search = BranchAndBound { profiles, schedule, queue: BinaryHeap::new(), queued: 0, splits: 0, turn_ends };
    for profile in 0..search.profiles.len() {
        for mut open in std::mem::take(&mut search.profiles[profile].open) {
            lower_to(&mut open.upper, &search.profiles[profile].upper);
            search.push(OpenBox { profile, ..open });
        }
    }
    while !search.queue.is_empty() {
        budget.check()?;
        budget.hold(search.queue.len() * box_bytes, "the search for probabilities")?;
        let parts = search.branch(judge)?;
        search.bound(parts, judge)?;
    }
    let unfinished = |mut profile: BoundedProfile| {
        profile.open.retain(|own| judge.wants(&own.upper));
        profile.given_up.retain(|own| judge.wants(&own.upper));
        let uppers = profile.open.iter().chain(&profile.given_up).map(|own| own.upper.clone());
        profile.upper = uppers.reduce(|most, own| most.iter().zip(own).map(|(most, own)| most.max(own)).collect())?;
        Some(profile)
    };
    Ok(search.profiles.into_iter().filter_map(unfinished).collect())
}

fn lower_to(upper: &mut UpperScores, other: &[f64]) {
    upper.iter_mut().zip(other).for_each(|(own, other)| *own = other.min(*own));
}

impl BranchAndBound<'_> {
    fn push(&mut self, open: OpenBox) {
        let priority = open.upper.first().copied().filter(|_| self.schedule.order == BoxOrder::BestFirst);
        self.queued += 1;
        self.queue.push(QueuedBox { priority: priority.unwrap_or(0.0), serial: self.queued, open });
    }

    /// Whether `open` has met a limit, and must be left unsettled.
    fn gives_up_on(&self, open: &OpenBox, judge: &impl Judge) -> bool {
        let width = open.region.split.map_or(f64::INFINITY, |split| open.region.width(split));
        width < self.schedule.min_width
            || width < TIE_WIDTH && judge.is_near_tie(&open.upper)
            || self.profiles[open.profile].boxes > self.schedule.max_boxes_each
            || self.splits >= self.schedule.max_splits
    }

    /// Splits the next boxes that are still wanted, and returns a batch of their parts.
    fn branch(&mut self, judge: &mut impl Judge) -> Result<Vec<OpenBox>, Stop> {
        let mut batch = Vec::new();
        // The first batches are small, since a poor threshold makes every box climb.
        while batch.len() < batches::BOXES.min(2 + self.splits)
            && let Some(QueuedBox { mut open, .. }) = self.queue.pop()
        {
            if !judge.wants(&open.upper) {
                continue;
            } else if self.gives_up_on(&open, judge) {
                self.profiles[open.profile].given_up.push(open);
                continue;
            } else if self.profiles[open.profile].boxes >= self.turn_ends[open.profile] {
                self.profiles[open.profile].open.push(open);
                continue;
            }
            let mut parts = open.region.parts();
            if self.schedule.order == BoxOrder::BreadthFirst {
                let parametric = &self.profiles[open.profile].parametric;
                let finding = judge.explore_box(parametric, &mut open.region, &mut open.upper, open.number)?;
                finding.into_iter().try_for_each(|finding| judge.accept(finding))?;
                if !judge.wants(&open.upper) {
                    continue;
                }
                parts.reverse();
            }
            self.splits += 1;
            let boxes = &mut self.profiles[open.profile].boxes;
            for region in parts {
                *boxes += 1;
                batch.push(OpenBox { profile: open.profile, number: *boxes, region, upper: open.upper.clone() });
            }
        }
        Ok(batch)
    }

    /// Bounds a `batch` of new boxes in parallel, and queues those that are still wanted.
    fn bound(&mut self, batch: Vec<OpenBox>, judge: &mut impl Judge) -> Result<(), Stop> {
        let bound = |mut open: OpenBox| {
            let parametric = &self.profiles[open.profile].parametric;
            let Some(upper) = judge.bound_box(parametric, &open.region)? else { return Ok(None) };
            lower_to(&mut open.upper, &upper);
            let finding = match self.schedule.order {
                BoxOrder::BestFirst => judge.explore_box(parametric, &mut open.region, &mut open.upper, open.number)?,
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
