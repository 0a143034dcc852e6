//! Parity goals where the sides move in turn.
//!
//! In an MDP the value is the probability of reaching an accepting end component. In a game, reaching the
//! almost-sure winning region of each side bounds the value from one side. Where these bounds differ, Max improves a
//! strategy until no switch helps (Chatterjee, Henzinger: "Strategy Improvement and Randomized Subexponential
//! Algorithms for Stochastic Parity Games", 2006).

use std::cmp::Ordering;

use super::total::{self, TotalScalar};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, set_of, set_with};
use crate::number::{Exact, Scalar};
use crate::solve::graph::{ParityGraph, RowLabel, accepting_end_components};
use crate::solve::{Arena, Bellman, Effort, Ends, Forever, Policy, Side};

const LEAST_STATES_FOR_TWO_THREADS: usize = 2048;

pub fn solve<S: TotalScalar>(arena: &Arena, priorities: &[u32], effort: Effort) -> Result<Vec<S>, Stop> {
    if !arena.has_choice(Side::Max) {
        return solve_mdp(arena, priorities, Side::Min, effort);
    } else if !arena.has_choice(Side::Min) {
        return solve_mdp(arena, priorities, Side::Max, effort);
    }
    let region = |side| winning_region(arena, priorities, side, effort.budget);
    let (won, lost) = match arena.states().len() {
        ..LEAST_STATES_FOR_TWO_THREADS => (region(Side::Max), region(Side::Min)),
        _ => rayon::join(|| region(Side::Max), || region(Side::Min)),
    };
    let (won, lost) = (won?, lost?);
    let decided = &won | &lost;
    let open = arena.restricted(arena.states(), effort.budget, |state, _, _| !decided[state as usize])?;
    for (side, region) in [(Side::Max, &won), (Side::Min, &lost)] {
        // If a side loses every play that keeps out of both regions, it has to reach its own.
        if accepting_end_components(&open, &[&own_priorities(priorities, side)], effort.budget)?.0.is_empty() {
            return reach(arena, region.clone(), side, effort);
        }
    }
    let (low, high) = (reach::<S>(arena, won, Side::Max, effort)?, reach::<S>(arena, lost, Side::Min, effort)?);
    let agreed = |(low, high): (&S, &S)| S::between(low, high).filter(|_| low.compare(high) != Some(Ordering::Less));
    match low.iter().zip(&high).map(agreed).collect() {
        Some(values) => Ok(values),
        None => Ok(improve(arena, priorities, effort)?.iter().map(S::from_exact).collect()),
    }
}

/// The values if `side` alone chooses.
fn solve_mdp<S: TotalScalar>(arena: &Arena, priorities: &[u32], side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let own = own_priorities(priorities, side);
    let (components, _) = accepting_end_components(arena, &[&own], effort.budget)?;
    let ends_well = |&state: &StateId| arena.groups(state).is_empty() && own[state as usize].is_multiple_of(2);
    let won = components.into_iter().flatten().chain(arena.states().iter().copied().filter(ends_well));
    reach(arena, set_with(arena.capacity(), won), side, effort)
}

/// Priorities of which the even ones are good for `side`.
fn own_priorities(priorities: &[u32], side: Side) -> Vec<u32> {
    priorities.iter().map(|priority| priority + u32::from(side == Side::Min)).collect()
}

/// The states that `side` wins almost surely.
fn winning_region(arena: &Arena, priorities: &[u32], side: Side, budget: &Budget) -> Result<StateSet, Stop> {
    let own = own_priorities(priorities, side);
    let won = ParityGraph::new(arena, side, budget, |state| own[state as usize], |_, _| RowLabel::Neutral)?
        .almost_surely_winning()?;
    Ok(set_of(arena.capacity(), |state| won[state]))
}

/// The values if `side` wins just by reaching `won`.
fn reach<S: TotalScalar>(arena: &Arena, won: StateSet, side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let lost = set_of(arena.capacity(), |state| !won[state] && arena.groups(state as StateId).is_empty());
    let (ends, forever) = match side {
        Side::Max => (Ends { one: won, zero: lost }, Forever::Sum),
        Side::Min => (Ends { zero: won, one: lost }, Forever::One),
    };
    total::solve(&Bellman::new(arena, None), &ends, forever, effort, None)
}

/// The values, by strategy improvement for Max. It runs on rationals, since it must tell equal values from close ones.
fn improve(arena: &Arena, priorities: &[u32], effort: Effort) -> Result<Vec<Exact>, Stop> {
    let (bellman, budget) = (Bellman::<Exact>::new(arena, None), effort.budget);
    let mut policy = Policy::preferring(arena, Side::Max, budget, |_, _| true)?;
    // The values before the last qualitative step, unless a switch has raised them since.
    let mut previous = Vec::new();
    loop {
        let induced = policy.induced(arena, arena.states(), budget)?;
        let values = solve_mdp::<Exact>(&induced, priorities, Side::Min, effort)?;
        if values == previous {
            return Ok(values);
        }
        let value = |row: RowId| bellman.row(row, &values);
        if switch_to_better_moves(arena, &mut policy, value, budget)? {
            previous.clear();
            continue;
        }
        // No single switch helps. Max may still win outright within a value class, unless Min leaves it at a loss.
        let label = |state: StateId, row| {
            let own = &values[state as usize];
            if value(row) > *own {
                RowLabel::Winning
            } else if arena.matrix().successors(row).iter().all(|&to| values[to as usize] == *own) {
                RowLabel::Neutral
            } else {
                RowLabel::Losing
            }
        };
        let mut graph = ParityGraph::new(arena, Side::Max, budget, |state| priorities[state as usize], label)?;
        let won = graph.almost_surely_winning()?;
        for &state in arena.states().iter().filter(|&&s| won[s as usize] && values[s as usize] != Exact::ONE) {
            graph.copy_winning_move(state, &mut policy);
        }
        previous = values;
    }
}

/// Switches the `policy` of Max wherever another move is strictly better by the `value` of its rows, and says if it
/// did.
fn switch_to_better_moves(
    arena: &Arena,
    policy: &mut Policy,
    value: impl Fn(RowId) -> Exact,
    budget: &Budget,
) -> Result<bool, Stop> {
    let mut switched = false;
    for (state, group) in arena.all_groups() {
        budget.check()?;
        let better = if arena.first() == Side::Max {
            let guaranteed = |group: u32| arena.rows(group).map(&value).min();
            (guaranteed(group) > guaranteed(policy.group(state))).then(|| arena.row(group, 0))
        } else {
            arena.rows(group).max_by_key(|&row| value(row)).filter(|&row| value(row) > value(policy.reply(group)))
        };
        if let Some(row) = better {
            policy.choose(state, group, row);
            switched = true;
        }
    }
    Ok(switched)
}
