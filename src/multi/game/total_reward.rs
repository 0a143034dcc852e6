//! Expected total rewards in a game: an under- and an over-approximation of the achievable set, refined step by step.
//!
//! The under-approximation is what the strategies described by the polytopes guarantee. The over-approximation is a set
//! of proven half-spaces with the polytopes' normals. In a stopping game the Bellman operator has one fixpoint, so the
//! two converge to each other as the rounding gets finer.

use super::history::{BasePolicy, IterationHistory};
use super::iteration::{PolytopeIteration, sweep_until_stable};
use super::over_approximation::OuterIteration;
use super::weighted::optimal_total;
use crate::budget::Stop;
use crate::game::StateId;
use crate::multi::controller::Controller;
use crate::multi::geometry::{Coordinates, Cut, HalfSpace, axis};
use crate::multi::limits::TOO_UNEQUAL;
use crate::multi::problem::{MaxObjective, Numerics, RewardForm, SignedValue, TurnBasedGame, has_reward, unit_of};
use crate::number::{Interval, Rational, from_float, to_float};

/// Polytopes have only finite coordinates, so this many units stand for an infinite cost.
const INFINITE_COST: f64 = -1e4;

pub struct TotalRewardGame<'a> {
    iteration: PolytopeIteration<'a>,
    /// The strongly connected components in which something can still be earned, sinks first.
    components: Vec<Vec<StateId>>,
    /// For each objective, the value that a coordinate of 1 stands for. All floats here are in these units.
    units: Vec<Rational>,
    /// Bounds on the reward vector of each row.
    rewards: Vec<Vec<Interval>>,
    /// For each state, an upper bound on the value of each objective alone.
    tops: Vec<Coordinates>,
    /// The earlier iterates, which are kept only if the game is not stopping.
    history: Option<IterationHistory>,
    /// How far inside the exact result each new polytope may lie.
    pub rounding: f64,
    /// Whether the polytopes have changed since [`Self::cuts`] was last called.
    pub has_new_cuts: bool,
}

impl<'a> TotalRewardGame<'a> {
    pub fn new(game: &TurnBasedGame<'a>, forms: &[RewardForm]) -> Result<Self, Stop> {
        let states = game.reachable_states()?;
        let (mut tops, mut units) = (vec![Coordinates::new(); game.state_count()], Vec::new());
        // For each objective, its table of numbers in its unit.
        let mut scaled_numbers = Vec::new();
        for form in forms {
            let (values, swapped_values) = (totals(game, form, &states)?, totals(&game.swapped(), form, &states)?);
            let finite = values.iter().chain(&swapped_values).filter(|value| value.infinity().is_none());
            let unit = unit_of(finite.filter_map(SignedValue::upper).collect::<Vec<_>>().iter()) * Rational::from(2);
            for (&state, value) in states.iter().zip(&values) {
                let unbounded = || Stop::Limit("a sum has no bound, since the game is not stopping".into());
                let top = value.upper().ok_or_else(unbounded)? / &unit;
                tops[state as usize].push(Interval::around(&top).upper.max(INFINITE_COST));
            }
            let numbers = &form.rewards.numbers;
            scaled_numbers.push(Vec::from_iter(numbers.ids().map(|id| Interval::around(&(numbers.exact(id) / &unit)))));
            units.push(unit);
        }
        let reward_vector = |row: usize| {
            let scaled = |(form, own): (&RewardForm, &Vec<Interval>)| own[form.rewards.values[row].0 as usize];
            forms.iter().zip(&scaled_numbers).map(scaled).collect::<Vec<_>>()
        };
        let rewards: Vec<_> = (0..game.matrix().row_count()).map(reward_vector).collect();
        let mut reachable = states.iter().flat_map(|&state| game.rows(state)).flat_map(|row| &rewards[row as usize]);
        if reachable.any(|reward| reward.upper.max(-reward.lower) > 1e100) {
            return Err(Stop::Limit(TOO_UNEQUAL.into()));
        }
        let live = game.leading_to(|row| has_reward(forms, row))?;
        let mut components = game.components()?;
        components.retain(|states| live[states[0] as usize]);
        let nearest = rewards.iter().map(|row| row.iter().map(|reward| reward.middle()).collect()).collect();
        let mut iteration = PolytopeIteration::new(game.clone(), nearest)?;
        let history = match game.terminal_states(&[game.root], |row| has_reward(forms, row))? {
            Some(_) => None,
            None => Some(IterationHistory::new(&mut iteration, base_policies(game, forms, &units)?)?),
        };
        Ok(TotalRewardGame {
            iteration,
            components,
            units,
            rewards,
            tops,
            history,
            rounding: 0.01,
            has_new_cuts: false,
        })
    }

    /// Iterates on with finer rounding, and returns a strategy with one initial node for each vertex at the root.
    pub fn refine(&mut self) -> Result<Controller, Stop> {
        (self.rounding, self.has_new_cuts) = (self.rounding / 4.0, true);
        let (iteration, components, rounding) = (&mut self.iteration, &self.components, self.rounding);
        let game = iteration.game.clone();
        if let Some(history) = &mut self.history {
            sweep_until_stable(&game, components, 0.0, |state| history.update(iteration, state, rounding))?;
            return history.controller(iteration, rounding);
        }
        // Each step rounds differently, so the polytopes never stop moving altogether, and the sweeps need a tolerance.
        sweep_until_stable(&game, components, rounding, |state| iteration.update(state, rounding / 4.0))?;
        iteration.controller(0..iteration.polytopes[game.root as usize].vertices.len(), rounding)
    }

    /// Half-spaces that contain all achievable vectors of totals. The offsets of the reward forms are not included.
    pub fn cuts(&mut self) -> Result<Vec<Cut>, Stop> {
        self.has_new_cuts = false;
        let outer = OuterIteration {
            inner: &self.iteration,
            rewards: &self.rewards,
            tops: &self.tops,
            components: &self.components,
            rounding: self.rounding,
            is_stopping: self.history.is_none(),
        };
        let unscaled = |space: &HalfSpace| Cut {
            weights: space.normal.iter().zip(&self.units).map(|(w, unit)| from_float(*w) / unit).collect(),
            bound: from_float(space.offset),
        };
        Ok(outer.at_root()?.spaces.iter().map(unscaled).collect())
    }
}

/// The optimal expected total of the rewards of `form`, from each of `states`.
fn totals(game: &TurnBasedGame, form: &RewardForm, states: &[StateId]) -> Result<Vec<SignedValue>, Stop> {
    let total = MaxObjective::total(form.rewards.clone());
    Numerics::Floats.or_rationals(|numerics| total.values(game, states, numerics))
}

/// An optimal policy for each objective alone, and one for the sum of all in their `units`.
fn base_policies(game: &TurnBasedGame, forms: &[RewardForm], units: &[Rational]) -> Result<Vec<BasePolicy>, Stop> {
    let states = game.reachable_states()?;
    let policy = |weights: Vec<Rational>| {
        let (_, rows) = optimal_total(game, forms, &RewardForm::weighted_sum(forms, &weights), Numerics::Floats)?;
        let (mut guarantees, induced) = (vec![Coordinates::new(); rows.len()], game.induced_by(&rows));
        for (form, unit) in forms.iter().zip(units) {
            for (&state, value) in states.iter().zip(totals(&induced, form, &states)?) {
                let lower = value.lower().map_or(INFINITE_COST, |lower| to_float(&(lower / unit)));
                guarantees[state as usize].push(lower.max(INFINITE_COST));
            }
        }
        Ok(BasePolicy { rows, guarantees })
    };
    let even = units.iter().map(|unit| Rational::ONE / unit).collect();
    (0..forms.len()).map(|j| axis(forms.len(), j).to_vec()).chain([even]).map(policy).collect()
}
