//! The best lists of each total size, as far as they beat all smaller ones.

use super::objective::Witness;
use super::profile::total_size;
use crate::solve::Side;
use crate::strategy::Strategy;

#[derive(Clone)]
pub struct Record {
    pub lists: Vec<Strategy>,
    pub size: usize,
    /// An estimate, which proves nothing.
    pub score: f64,
}

/// By rising size and rising score.
#[derive(Clone, Default)]
pub struct Records {
    steps: Vec<Record>,
    /// The lists that seemed to meet the constraints, but that the judge has not taken.
    rejected: Vec<Vec<Strategy>>,
}

/// The relative error of an estimate.
const TOLERANCE: f64 = 1e-7;

/// Whether two estimates are too close to tell apart, so that the smaller lists win.
pub fn is_tie(score: f64, other: f64) -> bool {
    score == other || (score - other).abs() <= TOLERANCE * score.abs().min(other.abs())
}

/// The least estimate that lists with this true `score` may get.
pub fn with_rounding_error(score: f64) -> f64 {
    score - TOLERANCE * score.abs().min(f64::MAX)
}

fn beats(score: f64, other: f64) -> bool {
    score > other && !is_tie(score, other)
}

impl Records {
    pub fn steps(&self) -> &[Record] {
        &self.steps
    }

    pub fn best_score(&self) -> f64 {
        self.steps.last().map_or(f64::NEG_INFINITY, |step| step.score)
    }

    /// The best lists of at most `size`.
    pub fn within(&self, size: usize) -> Option<&Record> {
        self.steps[..self.steps.partition_point(|step| step.size <= size)].last()
    }

    pub fn wants(&self, size: usize, score: f64) -> bool {
        self.within(size).is_none_or(|step| beats(score, step.score))
    }

    pub fn offer(&mut self, lists: Vec<Strategy>, score: f64) {
        let size = total_size(&lists);
        if self.wants(size, score) && !self.rejected.contains(&lists) {
            self.steps.retain(|step| step.size < size || beats(step.score, score));
            self.steps.insert(self.steps.partition_point(|step| step.size < size), Record { lists, size, score });
        }
    }

    /// As [`Self::offer`], but `lists` win a tie with a record of their size.
    pub fn prefer(&mut self, lists: Vec<Strategy>, score: f64) {
        match self.steps.iter_mut().find(|step| step.size == total_size(&lists) && is_tie(score, step.score)) {
            Some(step) => step.lists = lists,
            None => self.offer(lists, score),
        }
    }

    /// Offers lists that a judge has solved, unless they have coins, which no record may.
    pub fn offer_witness(&mut self, Witness { lists, value }: &Witness, side: Side) {
        let score = value.bounds.middle() * side.sign();
        self.rejected.retain(|own| own != lists);
        let has_coins = || lists.iter().flat_map(|list| &list.rules).any(|rule| rule.distribution.coin().is_some());
        // A proved value is only as precise as was asked, so it need not tie with an estimate for the same lists.
        let is_new = || self.steps.iter().all(|step| step.lists != *lists);
        if !score.is_nan() && self.wants(total_size(lists), score) && !has_coins() && is_new() {
            self.offer(lists.clone(), score);
        }
    }

    /// Drops the best record for good.
    pub fn reject_best(&mut self) {
        self.rejected.extend(self.steps.pop().map(|step| step.lists));
    }

    pub fn rejections(&self) -> usize {
        self.rejected.len()
    }

    pub fn merge(&mut self, other: &Records) {
        for step in &other.steps {
            if self.wants(step.size, step.score) {
                self.offer(step.lists.clone(), step.score);
            }
        }
    }
}
