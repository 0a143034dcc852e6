//! Conjunctions of almost-sure mean payoffs in a game (Basset, Kwiatkowska, Topcu, Wiltsche 2015).
//!
//! Subtract the targets from the rewards. A strategy meets the targets if it keeps the *expected energy*, the expected
//! sum of those rewards so far, bounded from below. The sets of such bounds are the greatest fixpoint of value
//! iteration truncated at 0. Where there is no bound the polytopes drift downwards, and the direction of the drift
//! gives weights for which even the weighted mean falls short. The coalition must then avoid those states (Chatterjee,
//! Velner 2013).

use std::sync::Arc;

use super::iteration::PolytopeIteration;
use super::weighted::weighted_gains;
use crate::budget::Stop;
use crate::game::StateId;
use crate::multi::controller::{Controller, WitnessStrategy};
use crate::multi::geometry::{Coordinates, Cut, inner};
use crate::multi::problem::{Conjunction, Numerics, RewardForm, TurnBasedGame, dot, magnitude};
use crate::number::{Rational, from_float, simplest_between, to_float};

/// The most sweeps over all states for one choice of margins.
const MAX_SWEEPS: usize = 1 << 14;

pub enum MeanPayoffVerdict {
    Achievable(WitnessStrategy),
    /// No strategy meets the targets almost surely. If there are weights, none does so in expectation either, since
    /// the weighted sum of the targets is out of reach.
    Unachievable(Option<Vec<Rational>>),
}

struct MeanPayoffGame<'a> {
    conjunction: &'a Conjunction,
    forms: Vec<RewardForm>,
    /// For each objective, the reward that a coordinate of 1 stands for: its largest one.
    units: Vec<Rational>,
    whole: &'a TurnBasedGame<'a>,
    /// A subgame that no strategy leaves if it meets the targets.
    safe: TurnBasedGame<'a>,
}

impl MeanPayoffGame<'_> {
    /// The states of `game` in which the weighted mean payoff is proved to fall short of `target`.
    fn losing_states(
        &self,
        game: &TurnBasedGame,
        weights: &[Rational],
        target: &Rational,
    ) -> Result<Vec<StateId>, Stop> {
        let gains = weighted_gains(game, &self.forms, weights, Numerics::Floats)?.gains;
        let is_losing = |&state: &StateId| gains[state as usize].meets(target, false) == Some(false);
        Ok(game.reachable_states()?.into_iter().filter(is_losing).collect())
    }

    /// Removes from the safe subgame the states that are losing for `weights`. If the root goes too, that is the
    /// verdict.
    fn rule_out(&mut self, weights: &[Rational]) -> Result<Option<MeanPayoffVerdict>, Stop> {
        let target = dot(weights, &self.conjunction.targets);
        let Some(subgame) = self.safe.avoiding(self.losing_states(&self.safe, weights, &target)?)? else {
            let in_expectation = self.losing_states(self.whole, weights, &target)?.contains(&self.whole.root);
            return Ok(Some(MeanPayoffVerdict::Unachievable(in_expectation.then(|| weights.to_vec()))));
        };
        self.safe = subgame;
        Ok(None)
    }

    /// Up to three distinct weight vectors along which the polytopes have sunk furthest, and by more than `least`.
    /// `offsets` has the lowest offset of each state's facets at the previous call, and is brought up to date.
    fn drift_directions(
        &self,
        iteration: &PolytopeIteration,
        offsets: &mut [f64],
        least: f64,
    ) -> Result<Vec<Vec<Rational>>, Stop> {
        let mut drifts = Vec::new();
        for state in iteration.game.reachable_states()? {
            let facets = iteration.polytopes[state as usize].facets.iter();
            let lowest = facets.min_by(|a, b| a.offset.total_cmp(&b.offset)).expect("a facet");
            let drift = std::mem::replace(&mut offsets[state as usize], lowest.offset) - lowest.offset;
            drifts.push((drift, &lowest.normal));
        }
        drifts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut normals: Vec<&Coordinates> = Vec::new();
        for (_, normal) in drifts.into_iter().take_while(|&(drift, _)| drift > least) {
            let differs = |old: &&Coordinates| old.iter().zip(normal).any(|(a, b)| (a - b).abs() > 0.02);
            if normals.len() < 3 && normals.iter().all(differs) {
                normals.push(normal);
            }
        }
        let weight = |(&w, unit): (&f64, &Rational)| simplest_between(w * (1.0 - 1e-9), w * (1.0 + 1e-9)) / unit;
        Ok(normals.into_iter().map(|normal| normal.iter().zip(&self.units).map(weight).collect()).collect())
    }

    /// For each row, its reward vector less `targets`, in units.
    fn shifted_rewards(&self, targets: &[Rational]) -> Vec<Coordinates> {
        // No reward is more than one unit from 0. So if a target is far off, all rows lie on the same side of it, and
        // clamping keeps the floats in range and leaves their signs as they are.
        let shifted_numbers = |j: usize| {
            let numbers = &self.forms[j].rewards.numbers;
            let shifted = |id| to_float(&((numbers.exact(id) - &targets[j]) / &self.units[j])).clamp(-4.0, 4.0);
            numbers.ids().map(shifted).collect()
        };
        let tables: Vec<Vec<f64>> = (0..targets.len()).map(shifted_numbers).collect();
        let vector = |row: usize| {
            self.forms.iter().zip(&tables).map(|(form, table)| table[form.rewards.values[row].0 as usize]).collect()
        };
        (0..self.safe.matrix().row_count()).map(vector).collect()
    }

    /// The strategy that the polytopes describe, if it is proved to meet the targets.
    fn verified_controller(&self, iteration: &PolytopeIteration, rounding: f64) -> Result<Option<Controller>, Stop> {
        let Conjunction { objectives, targets, strict, .. } = self.conjunction;
        let vertices = &iteration.polytopes[iteration.game.root as usize].vertices;
        let even = vec![1.0; objectives.len()];
        let sum = |&vertex: &usize| inner(&vertices[vertex], &even);
        let controller =
            iteration.controller((0..vertices.len()).max_by(|a, b| sum(a).total_cmp(&sum(b))), rounding)?;
        let induced = controller.induced_from(0, self.safe.budget);
        for (j, objective) in objectives.iter().enumerate() {
            if controller.lift(objective).meets(&induced, &targets[j], strict[j])? != Some(true) {
                return Ok(None);
            }
        }
        Ok(Some(controller))
    }

    /// Iterates for targets that are raised by `margins`, in units. The margins pay for rounding and for stopping the
    /// iteration early. It is `None` if these margins give no verdict.
    fn attempt(&mut self, margins: &[f64]) -> Result<Option<MeanPayoffVerdict>, Stop> {
        let raise = |(j, target): (usize, &Rational)| target + from_float(margins[j]) * &self.units[j];
        let raised: Vec<Rational> = self.conjunction.targets.iter().enumerate().map(raise).collect();
        let mut iteration = PolytopeIteration::truncated(self.safe.clone(), self.shifted_rewards(&raised))?;
        let margin = margins.iter().copied().fold(0.0, f64::max);
        let (rounding, mut offsets) = (margin / 4.0, vec![0.0; iteration.polytopes.len()]);
        let mut states = iteration.game.reachable_states()?;
        // How many strategies have failed although no polytope moved by more than the margin.
        let mut failures = 0;
        for sweep in 1..=MAX_SWEEPS {
            let moved =
                states.iter().try_fold(0.0, |most: f64, &state| Ok(most.max(iteration.update(state, rounding)?)))?;
            // Verifying a strategy and solving for a drift cost far more than a sweep, so they are done ever more
            // rarely.
            let is_checkpoint = sweep >= 8 && sweep.is_power_of_two();
            if moved < 1e-12 || moved <= margin && failures == 0 || is_checkpoint && moved <= 16.0 * margin {
                if let Some(controller) = self.verified_controller(&iteration, rounding)? {
                    return Ok(Some(MeanPayoffVerdict::Achievable(WitnessStrategy::of(Arc::new(controller), 0))));
                }
                failures += usize::from(moved <= margin);
                if moved < 1e-12 || failures == 4 {
                    break;
                }
            }
            if !is_checkpoint {
                continue;
            }
            for weights in self.drift_directions(&iteration, &mut offsets, margin)? {
                // What is losing for the raised targets is avoided in this attempt; for the true ones, in all attempts.
                let losing = self.losing_states(&iteration.game, &weights, &dot(&weights, &raised))?;
                if losing.is_empty() {
                    continue;
                } else if let Some(verdict) = self.rule_out(&weights)? {
                    return Ok(Some(verdict));
                }
                let Some(subgame) = iteration.game.avoiding(losing)? else { return Ok(None) };
                (states, iteration.game) = (subgame.reachable_states()?, subgame);
            }
        }
        Ok(None)
    }
}

/// Decides a `conjunction` of mean payoffs by attempts with ever smaller margins. `cuts` are half-spaces that are known
/// to contain the achievable set. It is `None` if the targets are within about `resolution` of the set's boundary,
/// relative to the largest reward.
pub fn decide_mean_payoffs(
    game: &TurnBasedGame,
    conjunction: &Conjunction,
    cuts: &[Cut],
    resolution: f64,
) -> Result<Option<MeanPayoffVerdict>, Stop> {
    let forms = conjunction.reward_forms(game)?;
    let units = forms.iter().map(|form| magnitude(&form.rewards)).collect();
    let mut solver = MeanPayoffGame { conjunction, forms, units, whole: game, safe: game.clone() };
    // A margin may take up half of the slack that a cut leaves. A cut on one objective limits only that one's margin.
    let (mut own_limits, mut margin) = (vec![1.0f64; conjunction.objectives.len()], 1.0f64 / 16.0);
    for Cut { weights, bound } in cuts {
        let slack = (bound - dot(weights, &conjunction.targets)) / dot(weights, &solver.units);
        let limit = (to_float(&slack) / 2.0).max(0.0);
        match (0..weights.len()).filter(|&j| !weights[j].is_zero()).collect::<Vec<_>>()[..] {
            [only] => own_limits[only] = own_limits[only].min(limit),
            _ => margin = margin.min(limit),
        }
    }
    margin = margin.max(resolution);
    while margin >= resolution {
        if let Some(verdict) = solver.attempt(&own_limits.iter().map(|limit| limit.min(margin)).collect::<Vec<_>>())? {
            return Ok(Some(verdict));
        }
        margin /= 4.0;
    }
    Ok(None)
}
