//! The incumbent for one objective: the best lists so far, and the threshold that other lists must meet to be of
//! interest.
//!
//! If the user gave a threshold, it stays as it is. If an optimum is sought, the threshold lies just beyond the value
//! of the best lists, so proving it out of reach proves them optimal.

use super::objective::{Accuracy, Aim, Witness};
use super::score::{lower_score, upper_score};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::Interval;
use crate::solve::{Side, Solution, Threshold, Value};
use crate::strategy::Strategy;

pub struct Incumbent<'a> {
    side: Side,
    pub aim: &'a Aim,
    /// `None` while an optimum is sought and no lists are known.
    pub threshold: Option<Threshold>,
    pub best: Option<Witness>,
    /// Whether `best` meets the threshold that the user gave.
    pub satisfied: bool,
    /// How often `best` has improved.
    pub improvements: usize,
}

/// Solved lists that meet a threshold or beat the incumbent.
pub struct AssessedLists {
    pub witness: Witness,
    pub meets_threshold: bool,
}

/// A value that is better for `side` than `value` by a `share` of its size, or worse if that is negative. At the ends
/// of the floats, where bounds cannot tell such a share apart, it is `value` itself.
fn shifted(side: Side, value: &Value, share: f64) -> Value {
    let score = if share > 0.0 { upper_score(side, value.bounds) } else { lower_score(side, value.bounds) };
    let shifted = (score + score.abs() * share) * side.sign() + 0.0;
    let is_distinct = shifted.is_finite() && value.bounds.is_within(share.abs().max(1e-12));
    if is_distinct { Value::within(Interval::point(shifted)) } else { value.clone() }
}

impl<'a> Incumbent<'a> {
    pub fn new(side: Side, aim: &'a Aim) -> Self {
        let threshold = if let Aim::Meet(threshold) = aim { Some(threshold.clone()) } else { None };
        Incumbent { side, aim, threshold, best: None, satisfied: false, improvements: 0 }
    }

    /// A score below which no lists meet the threshold.
    pub fn threshold_score(&self) -> f64 {
        self.threshold.as_ref().map_or(f64::NEG_INFINITY, |threshold| lower_score(self.side, threshold.value.bounds))
    }

    /// The score that the best lists are proved to have.
    pub fn best_score(&self) -> f64 {
        self.best.as_ref().map_or(f64::NEG_INFINITY, |best| lower_score(self.side, best.value.bounds))
    }

    /// Whether lists whose score is at most `upper` may still be of interest.
    pub fn wants(&self, upper: f64) -> bool {
        let least = self.threshold_score();
        !self.satisfied && (upper > least || upper == least && self.threshold.as_ref().is_none_or(|own| !own.strict))
    }

    /// The threshold that lists must meet to replace the best ones, when only their size is to improve.
    pub fn threshold_for_equals(&self) -> Option<Threshold> {
        let (side, value) = (self.side, &self.best.as_ref()?.value);
        Some(match *self.aim {
            Aim::Meet(ref threshold) if self.satisfied => threshold.clone(),
            Aim::Meet(_) => Threshold { side, strict: false, value: shifted(side, value, -1e-7) },
            Aim::Best(Accuracy { exact: true, .. }) => Threshold { side, strict: false, value: value.clone() },
            Aim::Best(Accuracy { precision, .. }) => {
                Threshold { side, strict: false, value: shifted(side, value, -precision / 8.0) }
            }
        })
    }

    /// Reads the value of `lists` at `root` of `values`, as precisely as the aim needs. `None` if they neither meet
    /// `threshold` nor beat the best lists.
    pub fn assess(
        &self,
        lists: &[Strategy],
        values: &mut Solution,
        root: StateId,
        threshold: Option<&Threshold>,
    ) -> Result<Option<AssessedLists>, Stop> {
        let meets_threshold = match threshold {
            Some(threshold) => values.meets(root, threshold)? == Some(true),
            None => true,
        };
        let score = lower_score(self.side, values.at(root).bounds);
        if !meets_threshold && !self.best.as_ref().is_none_or(|best| score > upper_score(self.side, best.value.bounds))
        {
            return Ok(None);
        }
        if let Aim::Best(Accuracy { precision, exact }) = *self.aim {
            let is_precise = |value: &Value| value.exact.is_some() || !exact && value.bounds.is_within(precision / 8.0);
            values.refine(&[root], is_precise)?;
        }
        Ok(Some(AssessedLists { witness: Witness { lists: lists.to_vec(), value: values.at(root) }, meets_threshold }))
    }

    /// Makes the lists the best ones, if they are the first to meet the user's threshold or have a better value.
    pub fn offer(&mut self, AssessedLists { witness, meets_threshold }: AssessedLists) {
        let side = self.side;
        let satisfies = meets_threshold && matches!(self.aim, Aim::Meet(_));
        let beats = |best: &Witness| witness.value.compare(&best.value) == Some(side.better());
        if self.satisfied || !satisfies && !self.best.as_ref().is_none_or(beats) {
            return;
        }
        if let Aim::Best(Accuracy { precision, exact }) = *self.aim {
            // An improvement by less than the precision need not be found.
            let value = if exact { witness.value.clone() } else { shifted(side, &witness.value, precision / 4.0) };
            self.threshold = Some(Threshold { side, strict: true, value });
        }
        (self.best, self.satisfied) = (Some(witness), satisfies);
        self.improvements += 1;
    }
}
