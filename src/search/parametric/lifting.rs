//! Parameter lifting (Quatmann, Dehnert, Jansen, Junges, Katoen 2016).
//!
//! Over a box of probabilities, the coalition does no better than if it picked a corner of the box in each state, after
//! seeing the opponents' move. That is a turn-based game, and its value closes in on the true one as the box shrinks.

use std::collections::BTreeMap;

use crate::budget::{Budget, Stop};
use crate::game::Coin;
use crate::number::from_float;
use crate::objective::Allies;
use crate::search::problem::{CoinId, ParameterBox, ParametricMdp, ParametricProfile, upper_score};
use crate::solve::{self, Arena, Effort};

/// An upper bound on the score of `mdp` at every point of `region`.
pub fn lifting_bound(
    parametric: &ParametricProfile,
    mdp: &ParametricMdp,
    region: &ParameterBox,
    budget: &Budget,
) -> Result<f64, Stop> {
    let corners = |(id, ranges): (CoinId, &[[f64; 2]])| {
        let corner = |bits: usize| ranges.iter().enumerate().map(move |(i, range)| from_float(range[bits >> i & 1]));
        (id, (0..1 << ranges.len()).map(|bits| parametric.coin_at(id, corner(bits))).collect())
    };
    let corners: BTreeMap<CoinId, Vec<Coin>> = parametric.ranges(region).map(corners).collect();
    let alternatives = |id| corners.get(&id).cloned().unwrap_or_else(|| vec![parametric.coin(id).clone()]);
    // The rows of a state come in runs: one run for each move of the opponents, with a row for each corner.
    let (objective, run_lengths) = parametric.throw_coins(mdp, alternatives, budget)?;
    let game = objective.game();
    let mover = if objective.allies == Allies::Everybody { mdp.side } else { mdp.side.other() };
    debug_assert!(
        !matches!(objective.allies, Allies::Players(_)),
        "coins are not searched beside unrestricted members"
    );
    let arena = Arena::explore(game.matrix(), &objective.roots, mover, false, budget, |state, choices| {
        let length = if mover == mdp.side { 1 } else { run_lengths[state as usize] };
        let starts = game.rows(state).step_by(length as usize).filter(|_| !objective.goal.ends_at(state));
        starts.for_each(|start| choices.group(start..start + length));
    })?
    .with_nature(mover);
    let bounds = solve::bounds(&arena, &objective.goal, Effort::new(budget))?;
    Ok(upper_score(mdp.side, bounds[objective.roots[0] as usize]))
}
