//! Several long-run means in a game, each on almost every path (Basset, Kwiatkowska, Topcu, Wiltsche 2015).
//!
//! Take the targets off the rewards. A strategy that keeps the expected deficit of each sum bounded meets them, and the
//! sets of such deficits are a greatest fixpoint. Where there is none the sets drift, and the direction of the drift gives
//! weights with which even one mean is out of reach. The coalition must then keep away from those states (Chatterjee,
//! Velner 2013).

use std::sync::Arc;

use super::TurnBasedGame;
use super::amounts::{dot, magnitude};
use super::conjunction::Demand;
use super::controller::WitnessStrategy;
use super::frontier::Cut;
use super::geometry::{Coordinates, inner};
use super::score::{Linear, SignedValue};
use super::sets::Sets;
use super::weighted::{best_mean, weighted};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::solve::{Effort, Side};

/// Of all states together, for one margin.
const MAX_SWEEPS: usize = 1 << 14;

pub enum Outcome {
    Met(WitnessStrategy),
    /// No strategy meets the targets on almost every path. With these weights, if any, not even in expectation.
    Missed(Option<Vec<Rational>>),
}

struct Means<'a> {
    demand: &'a Demand,
    forms: Vec<Linear>,
    /// What 1 stands for in each coordinate of the sets.
    units: Vec<Rational>,
    whole: &'a TurnBasedGame<'a>,
    /// Every strategy that meets the targets stays in here.
    safe: TurnBasedGame<'a>,
}

impl<'a> Means<'a> {
    fn worths(&self, contest: &TurnBasedGame, weights: &[Rational]) -> Result<Vec<SignedValue>, Stop> {
        let arena = contest.arena(&[contest.root], Side::Max, |_, _| true)?;
        let rewards = weighted(&self.demand.scores, &self.forms, weights, true);
        Ok(best_mean(&arena, &rewards, false, Effort::new(contest.budget))?.0)
    }

    /// The states of `contest` in which the weighted mean is proved to fall short of `bar`.
    fn short(&self, contest: &TurnBasedGame, weights: &[Rational], bar: &Rational) -> Result<Vec<StateId>, Stop> {
        let worths = self.worths(contest, weights)?;
        Ok(contest.states()?.into_iter().filter(|&s| worths[s as usize].meets(bar, false) == Some(false)).collect())
    }

    /// Takes out of `safe` what `weights` rule out. The outcome, if that is the root.
    fn rule_out(&mut self, weights: &[Rational]) -> Result<Option<Outcome>, Stop> {
        let bar = dot(weights, &self.demand.targets);
        let Some(rest) = self.safe.avoiding(self.short(&self.safe, weights, &bar)?)? else {
            let at_root = self.short(self.whole, weights, &bar)?.contains(&self.whole.root);
            return Ok(Some(Outcome::Missed(at_root.then(|| weights.to_vec()))));
        };
        self.safe = rest;
        Ok(None)
    }

    /// Weights along which the sets have moved furthest since they had the depths `before`.
    fn drifts(&self, sets: &Sets, before: &mut [f64], least: f64) -> Result<Vec<Vec<Rational>>, Stop> {
        let mut moves = Vec::new();
        for state in sets.contest.states()? {
            let facets = sets.of_state[state as usize].facets.iter();
            let deepest = facets.min_by(|a, b| a.offset.total_cmp(&b.offset)).expect("a facet");
            moves.push((
                std::mem::replace(&mut before[state as usize], deepest.offset) - deepest.offset,
                &deepest.normal,
            ));
        }
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut normals: Vec<&Coordinates> = Vec::new();
        for (_, normal) in moves.into_iter().take_while(|entry| entry.0 > least) {
            if normals.len() < 3 && normals.iter().all(|old| old.iter().zip(normal).any(|(a, b)| (a - b).abs() > 0.02))
            {
                normals.push(normal);
            }
        }
        let weight = |(&w, unit): (&f64, &Rational)| simplest_between(w * (1.0 - 1e-9), w * (1.0 + 1e-9)) / unit;
        Ok(normals.into_iter().map(|normal| normal.iter().zip(&self.units).map(weight).collect()).collect())
    }

    /// Aims higher than the targets by `margins`, which pays for rounding and for stopping early.
    fn attempt(&mut self, margins: &[f64]) -> Result<Option<Outcome>, Stop> {
        let Demand { scores, targets, strict, .. } = self.demand;
        let aims = Vec::from_iter((0..targets.len()).map(|j| &targets[j] + from_float(margins[j]) * &self.units[j]));
        // No reward is more than a unit from 0, so beyond two units every row is on the same side of the aim.
        let excesses = |j: usize| {
            let numbers = &self.forms[j].rewards.numbers;
            numbers
                .ids()
                .map(|id| to_float(&((numbers.exact(id) - &aims[j]) / &self.units[j])).clamp(-4.0, 4.0))
                .collect()
        };
        let excesses: Vec<Vec<f64>> = (0..aims.len()).map(excesses).collect();
        let reward = |row: usize| {
            self.forms.iter().zip(&excesses).map(|(form, own)| own[form.rewards.values[row].0 as usize]).collect()
        };
        let mut sets =
            Sets::new(self.safe.clone(), (0..self.safe.game.matrix().row_count()).map(reward).collect(), true)?;
        let margin = margins.iter().copied().fold(0.0, f64::max);
        let (rounding, mut depths) = (margin / 4.0, vec![0.0; sets.of_state.len()]);
        let (mut states, mut calm) = (sets.contest.states()?, 0);
        for sweep in 1..=MAX_SWEEPS {
            let moved = states.iter().try_fold(0.0, |most: f64, &state| Ok(most.max(sets.update(state, rounding)?)))?;
            let due = sweep >= 8 && sweep.is_power_of_two();
            if moved < 1e-12 || moved <= margin && calm == 0 || due && moved <= 16.0 * margin {
                let points = &sets.of_state[sets.contest.root as usize].points;
                let even = vec![1.0; aims.len()];
                let start =
                    (0..points.len()).max_by(|&a, &b| inner(&points[a], &even).total_cmp(&inner(&points[b], &even)));
                let controller = sets.controller(start, rounding)?;
                let process = TurnBasedGame::without_coalition(&controller.process, 0, self.safe.budget);
                let mut met = true;
                for j in 0..scores.len() {
                    met = met && controller.carry(&scores[j]).meets(&process, &targets[j], strict[j])? == Some(true);
                }
                if met {
                    return Ok(Some(Outcome::Met(WitnessStrategy::of(Arc::new(controller), 0))));
                }
                calm += usize::from(moved <= margin);
                if moved < 1e-12 || calm == 4 {
                    break;
                }
            }
            for weights in if due { self.drifts(&sets, &mut depths, margin)? } else { Vec::new() } {
                let bar = dot(&weights, &aims);
                let short = self.short(&sets.contest, &weights, &bar)?;
                if short.is_empty() {
                    continue;
                } else if let Some(outcome) = self.rule_out(&weights)? {
                    return Ok(Some(outcome));
                }
                let Some(rest) = sets.contest.avoiding(short)? else { return Ok(None) };
                (states, sets.contest) = (rest.states()?, rest);
            }
        }
        Ok(None)
    }
}

/// Gives up when the targets are within about `resolution` of the boundary, relative to the largest reward.
pub fn approach(
    contest: &TurnBasedGame,
    demand: &Demand,
    cuts: &[Cut],
    resolution: f64,
) -> Result<Option<Outcome>, Stop> {
    let forms: Vec<Linear> = demand.scores.iter().map(|score| score.linear(contest)).collect::<Result<_, _>>()?;
    let units = forms.iter().map(|form| magnitude(&form.rewards)).collect();
    let mut means = Means { demand, forms, units, whole: contest, safe: contest.clone() };
    // No margin may use up the room that known weights leave: that of one score, and that of all.
    let (mut room, mut margin) = (vec![1.0f64; demand.scores.len()], 1.0f64 / 16.0);
    for Cut { weights, bound } in cuts {
        let spare = (bound - dot(weights, &demand.targets)) / dot(weights, &means.units);
        let spare = (to_float(&spare) / 2.0).max(0.0);
        match (0..weights.len()).filter(|&j| !weights[j].is_zero()).collect::<Vec<_>>()[..] {
            [only] => room[only] = room[only].min(spare),
            _ => margin = margin.min(spare),
        }
    }
    margin = margin.max(resolution);
    while margin >= resolution {
        if let Some(outcome) = means.attempt(&room.iter().map(|room| room.min(margin)).collect::<Vec<_>>())? {
            return Ok(Some(outcome));
        }
        margin /= 4.0;
    }
    Ok(None)
}
