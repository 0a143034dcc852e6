//! The conditions that make a certificate a proof.
//!
//! A certificate promises the claimant a score in some states. A promise is *kept* if one more step gives at least as
//! much on average. Kept promises bound the payoff of plays that end. A play could still keep a promise for ever and never
//! pay it, so wherever a promise exceeds what an endless play is worth, each step must also make *progress*: it gives
//! strictly more, or may lead to a state of lower rank.

use std::io::BufRead;

use rayon::prelude::*;

use super::claim::{Claim, Layer, Rejection, Terminals};
use super::format::CertificateReader;
use super::mean::{Prospect, row_mean};
use crate::game::StateId;
use crate::number::Rational;

impl Claim<'_> {
    /// Succeeds only if the claim holds.
    pub fn check(&self, certificate: impl BufRead) -> Result<(), Rejection> {
        let mut reader = CertificateReader::new(self, certificate)?;
        let mut next = reader.layer()?;
        self.require_everywhere(None, |state| self.is_kept_for_ever(state, &next))?;
        for (step, terminals) in self.steps() {
            let layer = reader.layer()?;
            let is_kept = |state, promise| self.is_kept(state, promise, terminals, &next, None);
            self.require_everywhere(Some(step), |state| {
                layer.scores[state as usize].as_ref().is_none_or(|own| is_kept(state, own))
            })?;
            next = layer;
        }
        reader.finish()?;
        let is_enough =
            |state: &&StateId| next.scores[**state as usize].as_ref().is_some_and(|own| self.is_met_by(own));
        self.game
            .initial()
            .iter()
            .find(|state| !is_enough(state))
            .map_or(Ok(()), |&state| Err(Rejection::TooWeak(state)))
    }

    fn require_everywhere(&self, step: Option<u64>, holds: impl Fn(StateId) -> bool + Sync) -> Result<(), Rejection> {
        self.order
            .par_iter()
            .find_first(|&&state| !holds(state))
            .map_or(Ok(()), |&state| Err(Rejection::Broken(state, step)))
    }

    /// The condition in `state` after the counted steps, where `layer` follows itself.
    pub fn is_kept_for_ever(&self, state: StateId, layer: &Layer) -> bool {
        let Some(promise) = &layer.scores[state as usize] else { return true };
        let needs_progress =
            self.forever.finite().map_or(!self.is_lower, |payoff| *promise > self.score(payoff.clone()));
        self.is_kept(state, promise, &self.last, layer, needs_progress.then_some(layer.ranks[state as usize]))
    }

    /// Whether `promise` is kept in `state`, if `next` follows. With a `rank`, there must be progress too.
    fn is_kept(
        &self,
        state: StateId,
        promise: &Rational,
        terminals: &Terminals,
        next: &Layer,
        rank: Option<u32>,
    ) -> bool {
        let is_one = terminals.one.contains(state as usize);
        if is_one || terminals.zero.contains(state as usize) {
            return *promise <= self.score(u8::from(is_one).into());
        }
        let prospect = |to: StateId| {
            let is_progress = rank.is_some_and(|own| next.ranks[to as usize] < own);
            Some(Prospect { score: next.scores[to as usize].clone()?, may_progress: is_progress })
        };
        let keeps = |row| {
            let Some(mean) = row_mean(self.game.matrix(), row, &prospect, self.owns_intervals) else { return false };
            let total = self.rewards.map_or(Rational::ZERO, |own| self.score(own.exact(row).clone())) + mean.score;
            total > *promise || total == *promise && (rank.is_none() || mean.may_progress)
        };
        let mut rows = self.game.rows(state);
        if self.owned.contains(state as usize) { rows.any(keeps) } else { rows.all(keeps) }
    }
}
