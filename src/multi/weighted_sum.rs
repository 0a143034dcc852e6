//! Optimising one weighted sum of rewards together with a policy for it, as both `mdp` and `game` need to.
//!
//! The policies need not be optimal for an answer to be right, since what they guarantee is computed afresh.

use super::controller::Controller;
use super::problem::{Numerics, SignedValue};
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Rewards, RowId, StateId, StateSet};
use crate::number::{Exact, Interval, NumberId, Rational, to_float};
use crate::solve::{Arena, Attractor, Bellman, Effort, optimal_means};

/// The result of optimising for one weight vector.
pub struct WeightedOptimum {
    /// The greatest weighted sum that the coalition can guarantee from the root, without the objectives' offsets.
    pub value: SignedValue,
    /// A strategy that aims at that sum.
    pub controller: Controller,
}

/// The optimal mean payoff of each state, and the rows with which the arena's first side attains it.
pub struct OptimalGains {
    pub gains: Vec<SignedValue>,
    /// It has a row for each state of the arena.
    pub policy: Vec<Option<RowId>>,
}

impl OptimalGains {
    pub fn solve(arena: &Arena, rewards: &Rewards, numerics: Numerics, budget: &Budget) -> Result<Self, Stop> {
        let (side, effort) = (arena.first(), Effort::new(budget));
        let (gains, policy) = match numerics {
            Numerics::Rationals => {
                let (gains, policy) = optimal_means(&Bellman::<Exact>::new(arena, Some(rewards)), side, effort)?;
                (gains.into_iter().map(SignedValue::exactly).collect(), policy)
            }
            Numerics::Floats => {
                let (gains, policy) = optimal_means(&Bellman::<Interval>::new(arena, Some(rewards)), side, effort)?;
                (gains.into_iter().map(SignedValue::within).collect(), policy)
            }
        };
        Ok(OptimalGains {
            gains,
            policy: (0..arena.capacity() as StateId).map(|state| policy.row(arena, state)).collect(),
        })
    }
}

/// How much of the value of `state` is lost by taking `row`. With exact `values` it is 0 just for the optimal rows.
pub fn regret(matrix: &Matrix, rewards: &Rewards, values: &[SignedValue], state: StateId, row: RowId) -> f64 {
    let exact = |own: &Rational| {
        let term = |sum: Rational, (to, p): (StateId, NumberId)| {
            Some(sum + matrix.numbers().exact(p) * values[to as usize].exact.as_ref()?)
        };
        Some(own - matrix.row(row).try_fold(rewards.exact(row).clone(), term)?)
    };
    let near = |state: StateId| values[state as usize].bounds.middle();
    match values[state as usize].exact.as_ref().and_then(exact) {
        Some(regret) if regret.is_zero() => 0.0,
        Some(regret) => to_float(&regret).max(f64::MIN_POSITIVE),
        None => {
            let future: f64 = matrix.row(row).map(|(to, p)| matrix.numbers().float(p) * near(to)).sum();
            (near(state) - future - rewards.numbers.float(rewards.values[row as usize])).max(0.0).abs()
        }
    }
}

/// For each state, a row of least regret among those that get closer to a state in which play ends. To preserve the
/// value is not enough, since a cycle without rewards does that too. The first side must have all choices in `arena`.
pub fn proper_policy(
    arena: &Arena,
    rewards: &Rewards,
    values: &[SignedValue],
    budget: &Budget,
) -> Result<Vec<Option<RowId>>, Stop> {
    let ends = arena.states().iter().copied().filter(|&state| arena.groups(state).is_empty());
    let mut attractor = Attractor::new(arena, arena.first(), budget)?;
    let mut regrets = vec![0.0; arena.matrix().row_count()];
    let mut is_best = StateSet::with_capacity(regrets.len());
    for (step, &state) in arena.states().iter().enumerate() {
        budget.tick(step)?;
        let mut least = f64::INFINITY;
        for row in arena.all_rows(state) {
            regrets[row as usize] = regret(arena.matrix(), rewards, values, state, row);
            least = least.min(regrets[row as usize]);
        }
        is_best.extend(arena.all_rows(state).map(|row| row as usize).filter(|&row| regrets[row] == least));
    }
    // The best rows alone mostly suffice, and need no priority queue.
    attractor.attract(ends, |_, _, row| is_best[row as usize])?;
    if !arena.states().iter().all(|&state| attractor.contains(state)) {
        attractor.attract_by_regret([], |_, row| regrets[row as usize])?;
    }
    Ok((0..arena.capacity() as StateId).map(|state| attractor.row(state)).collect())
}
