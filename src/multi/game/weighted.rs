//! The optimal weighted sum of objectives against opponents, which is the value of a game with one objective.
//!
//! A strategy that guarantees a vector also guarantees its weighted sum, so the value bounds the achievable set. The
//! strategy for the sum may guarantee less of the single objectives, and gives a point that lies further inside.

use crate::budget::Stop;
use crate::game::{Rewards, RowId};
use crate::multi::controller::{Controller, ControllerMove};
use crate::multi::problem::{MaxObjective, Numerics, RewardForm, SignedValue, TurnBasedGame, has_reward};
use crate::multi::weighted_sum::{OptimalGains, WeightedOptimum, proper_policy, regret};
use crate::number::{Exact, Rational};
use crate::solve::Side;

/// Either all `objectives` are mean payoffs, or all are total rewards in their reward `forms`.
pub fn optimise_against_opponents(
    game: &TurnBasedGame,
    objectives: &[MaxObjective],
    forms: &[RewardForm],
    weights: &[Rational],
    numerics: Numerics,
) -> Result<WeightedOptimum, Stop> {
    let (value, policy) = if objectives[0].is_mean() {
        let OptimalGains { mut gains, policy } = weighted_gains(game, forms, weights, numerics)?;
        (gains.swap_remove(game.root as usize), policy)
    } else {
        optimal_total(game, forms, &RewardForm::weighted_sum(forms, weights), numerics)?
    };
    let controller = Controller::explore(game, [()], |state, _, taken| {
        let row = taken.or(policy[state as usize]).or(game.rows(state).next()).expect("a row");
        Ok(vec![ControllerMove::product_with_machines(game, Rational::ONE, row, ())])
    })?;
    Ok(WeightedOptimum { value, controller })
}

/// The optimal mean payoff of the weighted sum of `forms`, in the states that are reachable from the root.
pub fn weighted_gains(
    game: &TurnBasedGame,
    forms: &[RewardForm],
    weights: &[Rational],
    numerics: Numerics,
) -> Result<OptimalGains, Stop> {
    let arena = game.arena(&[game.root], Side::Max, |_, _| true)?;
    OptimalGains::solve(&arena, &RewardForm::weighted_sum(forms, weights), numerics, game.budget)
}

/// The optimal expected total of `rewards` from the root, and for each state a row that aims at it. The policy heads
/// for the states in which nothing more can be earned in any of `forms`.
pub fn optimal_total(
    game: &TurnBasedGame,
    forms: &[RewardForm],
    rewards: &Rewards,
    numerics: Numerics,
) -> Result<(SignedValue, Vec<Option<RowId>>), Stop> {
    let states = game.reachable_states()?;
    let mut values = vec![SignedValue::exactly(Exact::Finite(Rational::ZERO)); game.state_count()];
    for (&state, value) in states.iter().zip(MaxObjective::total(rewards.clone()).values(game, &states, numerics)?) {
        values[state as usize] = value;
    }
    let live = game.leading_to(|row| has_reward(forms, row))?;
    let arena = game.cooperative().arena(&states, Side::Max, |state, _| live[state as usize])?;
    let mut policy = proper_policy(&arena, rewards, &values, game.budget)?;
    // In a game that is not stopping, staying for ever can be cheaper than ending the play. The policy then stays.
    for &state in &states {
        game.budget.check()?;
        let regret = |row: RowId| regret(game.matrix(), rewards, &values, state, row);
        let best = game.rows(state).min_by(|&a, &b| regret(a).total_cmp(&regret(b)));
        let (chosen, noise) = (&mut policy[state as usize], 1e-7 * values[state as usize].bounds.middle().abs());
        *chosen = chosen.filter(|&row| best.is_none_or(|best| regret(row) <= regret(best) + noise)).or(best);
    }
    Ok((values.swap_remove(game.root as usize), policy))
}
