//! Expected sums in a game: an inner and an outer approximation of what the coalition can secure.
//!
//! The inner one is the value of the strategies that the convex sets describe, and the outer one an enclosure of those sets.
//! In a stopping game the fixpoint is unique, and the two meet.

use super::amounts::{combined, dot, unit_of};
use super::controller::Controller;
use super::enclosure::Encloser;
use super::frontier::Cut;
use super::geometry::{Coordinates, HalfSpace, axis};
use super::layers::{Layers, Policy};
use super::score::{Linear, MaxObjective, SignedValue, earns, stops_at};
use super::sets::{Sets, settle};
use super::weighted::best_sum;
use super::{TOO_UNEQUAL, TurnBasedGame};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Interval, Rational, from_float, to_float};

/// Stands for an infinite cost, in units.
const FAR: f64 = -1e4;

pub struct Sums<'a> {
    sets: Sets<'a>,
    /// The parts of the game in which something can still be earned, sinks first.
    components: Vec<Vec<StateId>>,
    /// What 1 stands for in each coordinate.
    units: Vec<Rational>,
    /// By row.
    rewards: Vec<Vec<Interval>>,
    /// By state, at least the value of each score alone.
    tops: Vec<Coordinates>,
    /// There unless the game is stopping.
    layers: Option<Layers>,
    pub rounding: f64,
    /// Whether the cuts have been asked for since the sets last changed.
    pub is_enclosed: bool,
}

impl<'a> Sums<'a> {
    pub fn new(contest: &TurnBasedGame<'a>, forms: &[Linear]) -> Result<Self, Stop> {
        let (game, states) = (contest.game, contest.states()?);
        let (mut tops, mut units) = (vec![Coordinates::new(); game.state_count()], Vec::new());
        let mut amounts = Vec::new();
        for form in forms {
            let score = MaxObjective::of(form.rewards.clone(), false);
            let worths =
                |contest: &TurnBasedGame| SignedValue::in_range(false, |exact| score.worth(contest, &states, exact));
            let (best, worst) = (worths(contest)?, worths(&contest.turned())?);
            let finite = best.iter().chain(&worst).filter(|worth| worth.infinity().is_none());
            let unit = unit_of(finite.filter_map(SignedValue::upper).collect::<Vec<_>>().iter()) * Rational::from(2);
            for (&state, worth) in states.iter().zip(&best) {
                let unbounded = || Stop::Limit("a sum has no bound, since the game is not stopping".into());
                let top = worth.upper().ok_or_else(unbounded)? / &unit;
                tops[state as usize].push(Interval::around(&top).upper.max(FAR));
            }
            let numbers = &form.rewards.numbers;
            amounts.push(Vec::from_iter(numbers.ids().map(|id| Interval::around(&(numbers.exact(id) / &unit)))));
            units.push(unit);
        }
        let of_row = |row: usize| {
            let scaled = |(form, own): (&Linear, &Vec<Interval>)| own[form.rewards.values[row].0 as usize];
            forms.iter().zip(&amounts).map(scaled).collect::<Vec<_>>()
        };
        let rewards: Vec<_> = (0..game.matrix().row_count()).map(of_row).collect();
        let mut taken = states.iter().flat_map(|&state| contest.rows(state)).flat_map(|row| &rewards[row as usize]);
        if taken.any(|reward| reward.upper.max(-reward.lower) > 1e100) {
            return Err(Stop::Limit(TOO_UNEQUAL.into()));
        }
        let live = contest.leading_to(|row| earns(forms, row))?;
        let mut components = contest.components()?;
        components.retain(|states| live[states[0] as usize]);
        let nearest = rewards.iter().map(|row| row.iter().map(|reward| reward.middle()).collect()).collect();
        let mut sets = Sets::new(contest.clone(), nearest, false)?;
        let stopping = stops_at(contest, &[contest.root], |row| earns(forms, row))?.is_some();
        let policies = (!stopping).then(|| policies(contest, forms, &units)).transpose()?;
        let layers = policies.map(|policies| Layers::new(&mut sets, policies)).transpose()?;
        Ok(Sums { sets, components, units, rewards, tops, layers, rounding: 0.01, is_enclosed: true })
    }

    /// Carries on with finer rounding. The strategy has a start for each vertex at the root.
    pub fn refine(&mut self) -> Result<Controller, Stop> {
        (self.rounding, self.is_enclosed) = (self.rounding / 4.0, false);
        let (sets, components, layers, rounding) = (&mut self.sets, &self.components, &mut self.layers, self.rounding);
        let contest = sets.contest.clone();
        if let Some(layers) = layers {
            settle(&contest, components, 0.0, |state| layers.update(sets, state, rounding))?;
            return layers.controller(sets, rounding);
        }
        // Each step rounds anew, so the sets never come to rest.
        settle(&contest, components, rounding, |state| sets.update(state, rounding / 4.0))?;
        sets.controller(0..sets.of_state[contest.root as usize].points.len(), rounding)
    }

    /// Cuts that hold of all achievable sums, offsets aside.
    pub fn enclose(&mut self) -> Result<Vec<Cut>, Stop> {
        self.is_enclosed = true;
        let Sums { sets, components, units, rewards, tops, layers, .. } = &*self;
        let unscaled = |space: &HalfSpace| Cut {
            weights: space.normal.iter().zip(units).map(|(w, unit)| from_float(*w) / unit).collect(),
            bound: from_float(space.offset),
        };
        let encloser = Encloser { sets, rewards, tops, components, rounding: self.rounding };
        Ok(encloser.enclose(layers.is_none())?.spaces.iter().map(unscaled).collect())
    }
}

/// The best policy for each score alone, and that for their sum.
fn policies(contest: &TurnBasedGame, forms: &[Linear], units: &[Rational]) -> Result<Vec<Policy>, Stop> {
    let (states, parts) = (contest.states()?, forms.iter().map(|form| &form.rewards).collect::<Vec<_>>());
    let policy = |weights: Vec<Rational>| {
        let (_, rows) =
            best_sum(contest, forms, &combined(&parts, |amounts| dot(&weights, amounts.iter().copied())), false)?;
        let (mut secures, followed) = (vec![Coordinates::new(); rows.len()], contest.following(&rows));
        for (form, unit) in forms.iter().zip(units) {
            let score = MaxObjective::of(form.rewards.clone(), false);
            for (&state, worth) in
                states.iter().zip(SignedValue::in_range(false, |exact| score.worth(&followed, &states, exact))?)
            {
                secures[state as usize].push(worth.lower().map_or(FAR, |lower| to_float(&(lower / unit)).max(FAR)));
            }
        }
        Ok(Policy { rows, secures })
    };
    let even = units.iter().map(|unit| Rational::ONE / unit).collect();
    (0..forms.len()).map(|j| axis(forms.len(), j).to_vec()).chain([even]).map(policy).collect()
}
