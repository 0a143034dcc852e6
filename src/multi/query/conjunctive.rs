//! Conjunctive achievability queries: whether one strategy meets a target for each of several objectives.
//!
//! The approximation of the achievable set is tried first. Three cases need more: a maximised total that can become
//! infinite, mean payoffs against opponents, and almost-sure mean payoffs.

use crate::budget::Stop;
use crate::game::{Rewards, StateId, set_with};
use crate::multi::controller::WitnessStrategy;
use crate::multi::game::{MeanPayoffVerdict, decide_mean_payoffs};
use crate::multi::geometry::axis;
use crate::multi::limits::{NOT_CONTROLLABLE, ON_THE_BOUNDARY};
use crate::multi::pareto::Approximation;
use crate::multi::problem::{Conjunction, MaxObjective, Numerics, TurnBasedGame, dot, first_unbounded};
use crate::number::{NumberId, Rational};
use crate::solve::{Ending, Goal};

/// The answer to an achievability query.
pub enum Achievability {
    /// There is no witness if the coalition has no choice, if the solver for one objective has decided the query, or if
    /// the strategy may need infinite memory.
    Achievable(Option<WitnessStrategy>),
    /// It has a separating weight vector if one is known: even the weighted sum of the targets is then unachievable.
    Unachievable(Option<Vec<Rational>>),
}

use Achievability::{Achievable, Unachievable};

impl Achievability {
    pub fn is_achievable(&self) -> bool {
        matches!(self, Achievable(_))
    }

    /// The answer without a witness or weights.
    pub(super) fn bare(is_achievable: bool) -> Self {
        if is_achievable { Achievable(None) } else { Unachievable(None) }
    }
}

/// Decides a conjunction without free objectives. Against opponents, it gives up on targets that are within a relative
/// `resolution` of the boundary of the achievable set.
pub fn decide(game: &TurnBasedGame, conjunction: &Conjunction, resolution: f64) -> Result<Achievability, Stop> {
    let Conjunction { objectives, targets, strict, .. } = conjunction;
    let meets_alone =
        |j: usize| MaxObjective { almost_sure: false, ..objectives[j].clone() }.meets(game, &targets[j], strict[j]);
    let fails_alone = |j| Unachievable(Some(axis(objectives.len(), j).to_vec()));
    match &objectives[..] {
        [] => Ok(Achievable(None)),
        [only] if !only.almost_sure => match meets_alone(0)? {
            // The answer is known, and the other methods are run only to get a witness.
            Some(true) => Ok(decide_jointly(game, conjunction, 1e-3)
                .ok()
                .filter(Achievability::is_achievable)
                .unwrap_or(Achievable(None))),
            Some(false) => Ok(fails_alone(0)),
            None => decide_jointly(game, conjunction, resolution),
        },
        // Where the methods for several objectives do not apply, one target may still be unachievable by itself.
        _ => decide_jointly(game, conjunction, resolution).or_else(|stop| {
            (0..objectives.len()).find(|&j| meets_alone(j) == Ok(Some(false))).map(fails_alone).ok_or(stop)
        }),
    }
}

fn decide_jointly(game: &TurnBasedGame, conjunction: &Conjunction, resolution: f64) -> Result<Achievability, Stop> {
    let objectives = &conjunction.objectives;
    if let Some(index) = unbounded_in_mdp(game, conjunction)? {
        // A strategy either makes this total infinite, or has to meet the targets without its divergent states.
        if let Some(witness) = infinite_witness(game, conjunction, index) {
            return Ok(Achievable(Some(witness)));
        }
        let subgame = game.avoiding(objectives[index].divergent_states(game)?)?;
        let verdict = subgame.map_or(Ok(Unachievable(None)), |own| decide_jointly(&own, conjunction, resolution))?;
        if verdict.is_achievable() {
            return Ok(verdict);
        } else if must_stay_finite(game, conjunction, index)? {
            return Ok(Unachievable(None));
        }
    }
    let Some(mut approximation) = Approximation::new(game, conjunction, resolution)? else {
        return Ok(Unachievable(None));
    };
    let any_almost_sure = objectives.iter().any(|objective| objective.almost_sure);
    let undecided = match approximation.meet_targets() {
        // Drawing a strategy at the start mixes expected means, but each path has the means of only one strategy.
        Ok(Some(mixture)) if !any_almost_sure || mixture.len() == 1 => {
            return Ok(Achievable(Some(approximation.witness(&mixture))));
        }
        Ok(Some(_)) => Stop::Limit(ON_THE_BOUNDARY.into()),
        Ok(None) => {
            let mut cuts = approximation.cuts.into_iter();
            let separating = cuts.find(|cut| cut.bound < dot(&cut.weights, &conjunction.targets));
            return Ok(Unachievable(separating.map(|cut| cut.weights)));
        }
        Err(stop) => stop,
    };
    if objectives.iter().all(MaxObjective::is_mean) {
        decide_means(game, &approximation, resolution)?.ok_or(undecided)
    } else if any_almost_sure {
        Err(Stop::Limit("almost-sure means can be combined only with other means".into()))
    } else {
        Err(undecided)
    }
}

/// Decides a conjunction of mean payoffs that `approximation` has left open; `None` if the targets are too close to the
/// boundary.
fn decide_means(
    game: &TurnBasedGame,
    approximation: &Approximation,
    resolution: f64,
) -> Result<Option<Achievability>, Stop> {
    let conjunction = approximation.conjunction();
    let attempt = |resolution: f64| decide_mean_payoffs(game, conjunction, &approximation.cuts, resolution);
    let is_open = |verdict: &Result<_, _>| matches!(verdict, Ok(None) | Err(Stop::Limit(_)));
    let all_almost_sure = conjunction.objectives.iter().all(|objective| objective.almost_sure);
    // End components then always give the answer, and the iteration is only there to find a witness.
    let is_decidable = all_almost_sure && !approximation.has_opponents();
    let mut verdict = attempt(if is_decidable { resolution.max(1e-2) } else { resolution });
    if is_decidable && is_open(&verdict) {
        // Smaller margins can find a witness only if every target can be exceeded.
        let all_strict = Conjunction { strict: vec![true; conjunction.strict.len()], ..conjunction.clone() };
        if is_met_in_end_components(game, &all_strict)? {
            verdict = attempt(resolution);
        }
        if is_open(&verdict) {
            return Ok(Some(Achievability::bare(is_met_in_end_components(game, conjunction)?)));
        }
    }
    match verdict? {
        Some(MeanPayoffVerdict::Achievable(witness)) => Ok(Some(Achievable(Some(witness)))),
        Some(MeanPayoffVerdict::Unachievable(weights)) if weights.is_some() || all_almost_sure => {
            Ok(Some(Unachievable(weights)))
        }
        // The targets fail on some paths, but expected means may still meet them on average.
        Some(MeanPayoffVerdict::Unachievable(_)) => Err(Stop::Limit(NOT_CONTROLLABLE.into())),
        None => Ok(None),
    }
}

/// Decides almost-sure mean payoffs on an MDP: the coalition must almost surely reach end components in which it can
/// meet the targets in expectation. Within one, alternating between strategies in ever longer phases achieves on almost
/// every path whatever is achievable in expectation (Brázdil, Brožek, Chatterjee, Forejt, Kučera 2011). That may need
/// infinite memory, so there is no witness.
fn is_met_in_end_components(game: &TurnBasedGame, conjunction: &Conjunction) -> Result<bool, Stop> {
    let mut expected = conjunction.clone();
    expected.objectives.iter_mut().for_each(|objective| objective.almost_sure = false);
    let mut winning = Vec::new();
    for states in game.end_components()?.0 {
        if decide(&game.confined_to(&states), &expected, 0.0)?.is_achievable() {
            winning.extend(states);
        }
    }
    let reach = MaxObjective::expected(Goal::reach(set_with(game.state_count(), winning)));
    Ok(reach.meets(game, &Rational::ONE, false)? == Some(true))
}

/// If no opponent has a choice, the index of the first maximised total that can become infinite.
pub fn unbounded_in_mdp(game: &TurnBasedGame, conjunction: &Conjunction) -> Result<Option<usize>, Stop> {
    if game.opponents_have_choice()? { Ok(None) } else { first_unbounded(game, &conjunction.objectives) }
}

/// `conjunction` with the objective at `index` replaced by the condition that `objective` be positive.
fn with_positive(conjunction: &Conjunction, index: usize, objective: MaxObjective) -> Conjunction {
    let free_count = conjunction.free_count;
    debug_assert!(free_count == 0 || (free_count, index) == (1, 0), "no other objective is free");
    let mut other = Conjunction { free_count: 0, ..conjunction.clone() };
    (other.objectives[index], other.targets[index], other.strict[index]) = (objective, Rational::ZERO, true);
    other
}

/// A strategy that makes the total at `index` infinite and meets the other targets, if one is found. It looks for one
/// that with positive probability visits the states where the total diverges infinitely often, and then checks it.
pub fn infinite_witness(game: &TurnBasedGame, conjunction: &Conjunction, index: usize) -> Option<WitnessStrategy> {
    let (total, (_, staying)) = (&conjunction.objectives[index], game.end_components().ok()?);
    let priority = |state| u32::from(!total.diverges_at(game, &staying, state));
    let ending = Ending::Parity(game.underlying().states().map(priority).collect());
    let recurrence = MaxObjective::expected(Goal { phases: Vec::new(), ending, rewards: None });
    let Ok(Achievable(Some(witness))) = decide(game, &with_positive(conjunction, index, recurrence), 0.0) else {
        return None;
    };
    let is_confirmed = witness.starts.iter().any(|(_, controller, node)| {
        let values = controller.values(total, &[*node], Numerics::Floats, game.budget);
        values.is_ok_and(|values| values[0].infinity().is_some())
    });
    is_confirmed.then_some(witness)
}

/// Whether every strategy that meets the other targets avoids the divergent states of the total at `index`.
pub fn must_stay_finite(game: &TurnBasedGame, conjunction: &Conjunction, index: usize) -> Result<bool, Stop> {
    let divergent = conjunction.objectives[index].divergent_states(game)?;
    let mut component_of = vec![usize::MAX; game.state_count()];
    for (number, states) in game.end_components()?.0.iter().enumerate() {
        states.iter().for_each(|&state| component_of[state as usize] = number);
    }
    if divergent.contains(&game.root) {
        return Ok(false);
    }
    // Count the steps that may enter a divergent component from outside. No such row lies in an end component, so the
    // expected count is finite, and it is positive just if those states are reached with positive probability.
    let (whole, divergent) = (game.underlying(), set_with(game.state_count(), divergent));
    let mut entries = Rewards::default();
    for (state, row) in whole.states().flat_map(|state| whole.rows(state).map(move |row| (state, row))) {
        let enters =
            |&to: &StateId| divergent[to as usize] && component_of[to as usize] != component_of[state as usize];
        let may_enter = game.matrix().successors(row).iter().any(enters);
        entries.values.push(if may_enter { NumberId::ONE } else { NumberId::ZERO });
    }
    Ok(!decide(game, &with_positive(conjunction, index, MaxObjective::total(entries)), 0.0)?.is_achievable())
}
