//! What the constraints add to the gap of a walk: a weighted sum of their violations.
//!
//! A weight rises while its constraint is violated and falls while it is met, so the walk keeps crossing the boundary
//! of the feasible lists, where the best of them lie (strategic oscillation). A plain weighted sum of the scores would
//! favour only lists on the convex hull of the trade-off, and most deterministic lists are below that.

use fastrand::Rng;

use super::estimate::{ChainScore, FloatGame};
use super::space::FloatConstraint;
use crate::search::tuning::improving::weighting;

/// The penalty for one constraint.
pub struct Penalty<'a> {
    constraint: &'a FloatConstraint,
    /// The least estimate that counts as meeting it.
    least: f64,
    /// Slack is rewarded up to this score, by this share of the weight.
    ample: f64,
    slack_share: f64,
    pub weight: f64,
    /// The weight when the walk last crossed the boundary, and whether it has been on the feasible side since.
    balanced: f64,
    was_met: bool,
}

impl<'a> Penalty<'a> {
    /// `main` is the game of the objective that is optimised.
    pub fn new(constraint: &'a FloatConstraint, main: &FloatGame) -> Self {
        let FloatConstraint { ref game, threshold, .. } = *constraint;
        let ample = game.optimal[game.root as usize].min(threshold + threshold.abs());
        let weight = main.unit / constraint.scale();
        let least = constraint.least_estimate(0);
        Penalty { constraint, least, ample, slack_share: 0.0, weight, balanced: weight, was_met: false }
    }

    /// Prepares for a run, after so many `rejections` of records by the judge.
    pub fn restart(&mut self, slack_share: f64, rejections: usize) {
        (self.slack_share, self.weight) = (slack_share, self.balanced);
        self.least = self.constraint.least_estimate(rejections);
    }

    /// From now until the next run, no gain makes up for a violation, and slack is worth nothing.
    pub fn harden(&mut self) {
        (self.slack_share, self.weight) = (0.0, self.balanced * weighting::HARD);
    }

    /// Whether a score with this relative `error` may meet the constraint.
    pub fn may_be_met(&self, ChainScore { score, has_failed }: ChainScore, error: f64) -> bool {
        !has_failed && score + error * self.constraint.scale() >= self.least
    }

    pub fn at(&self, ChainScore { score, has_failed }: ChainScore) -> f64 {
        let (violation, lack) = ((self.least - score).max(0.0), (self.ample - score).max(0.0));
        let failure = if has_failed { self.constraint.game.infinity } else { 0.0 };
        self.weight * (violation + self.slack_share * (lack - violation) + failure)
    }

    /// The weight of the constraint's advantages in the choice of new rules. Where there is slack it varies, so that
    /// some rules spend the slack and others add to it.
    pub fn slope(&self, rng: &mut Rng) -> f64 {
        if self.was_met { self.weight * rng.f64() } else { self.weight }
    }

    /// Moves the weight by a `step`, for lists that have this `score`, which `is_met` or not. They have this `gap` in
    /// the main objective, whose game is `main`.
    pub fn adapt(&mut self, (score, is_met): (f64, bool), step: f64, main: &FloatGame, gap: f64) {
        if std::mem::replace(&mut self.was_met, is_met) != is_met {
            self.balanced = self.weight;
        }
        let scale = self.constraint.scale();
        let has_room = match is_met {
            true => self.weight * scale > weighting::NEGLIGIBLE * gap,
            false => self.weight * (self.least - score).max(weighting::LEAST_VIOLATION * scale) < main.infinity,
        };
        if has_room {
            self.weight = weighting::next_weight(self.weight, is_met, step);
        }
    }
}
