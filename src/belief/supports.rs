//! Sure winning on a pomdp. Only the support of a belief matters there, so the player plays a finite game of perfect
//! information on sets of states, in which the opponent picks what it observes (Reif, "The Complexity of Two-Player
//! Games of Incomplete Information", 1984).

use std::collections::BTreeMap;

use crate::budget::{Budget, Stop};
use crate::game::{Numbering, PlayerId, Rows, StateId, set_of};
use crate::number::{NumberId, Numbers};
use crate::objective::Objective;
use crate::solve::{self, Arena, Effort, Ending, Ends, Goal, Side};
use crate::strategy::unroll::unroll;

/// For each root of `objective`, whether a strategy that sees only the `observations` wins on every path. The objective
/// must be a sure one for a safe or co-safe formula.
pub fn wins_surely(objective: &Objective, observations: &[u32], budget: &Budget) -> Result<Vec<bool>, Stop> {
    let is_counted = !objective.goal.phases.is_empty() || matches!(objective.goal.ending, Ending::Payoff(_));
    let unrolled = is_counted.then(|| unroll(objective, &objective.roots, budget)).transpose()?;
    let objective = unrolled.as_ref().unwrap_or(objective);
    let (game, Ending::Total(ends, forever)) = (objective.game(), &objective.goal.ending) else {
        unreachable!("unrolling gives a total")
    };
    // A play that is won needs no more moves, so its state leaves the support.
    let open = |mut states: Vec<StateId>| {
        states.retain(|&state| !ends.one.contains(state as usize));
        states.sort_unstable();
        states.dedup();
        states
    };
    let is_lost = |support: &[StateId]| support.iter().any(|&state| ends.zero.contains(state as usize));
    let mut supports = Numbering::new();
    let roots = objective.roots.iter().map(|&root| supports.insert(open(vec![root]), budget));
    let roots: Vec<StateId> = roots.collect::<Result<_, _>>()?;
    // For each support and action, the rows that lead to the supports that may follow.
    let (mut rows, mut groups, mut held) = (Rows::new(Numbers::default()), Vec::new(), 0);
    while let Some(support) = supports.get(groups.len()).cloned() {
        budget.check()?;
        held += 4 * support.len() + 100;
        budget.hold(held + rows.bytes(), "the sets of states that the player may be in")?;
        // Look-alike states offer the same labels, so a position in the order of those is one action in them all.
        let mut following: Vec<BTreeMap<u32, Vec<StateId>>> = Vec::new();
        for &state in support.iter().filter(|_| !is_lost(&support[..])) {
            let mut choices = Vec::from_iter(game.choices(state));
            choices.sort_by_key(|choice| game.player_row(PlayerId::new(0), choice.start).label());
            following.resize_with(choices.len(), BTreeMap::new);
            for (choice, by_observation) in choices.into_iter().zip(&mut following) {
                for &to in choice.flat_map(|row| game.matrix().successors(row)) {
                    by_observation.entry(observations[objective.origin(to) as usize]).or_default().push(to);
                }
            }
        }
        let mut own = Vec::new();
        for by_observation in following {
            let first = rows.count();
            for states in by_observation.into_values() {
                rows.add(supports.insert(open(states), budget)?, NumberId::ONE);
                rows.close();
            }
            own.push(first..rows.count());
        }
        groups.push(own);
    }
    let (count, matrix) = (supports.len(), rows.into_matrix(supports.len()));
    let ends =
        Ends { zero: set_of(count, |own| is_lost(&supports[own])), one: set_of(count, |own| supports[own].is_empty()) };
    let arena = Arena::explore(&matrix, &roots, Side::Max, false, budget, |support, choices| {
        groups[support as usize].iter().for_each(|rows| choices.group(rows.clone()));
    })?;
    // Without chance, the analysis of the graph settles every value.
    let values = solve::bounds(&arena, &Goal::total(ends, *forever, None), Effort::new(budget))?;
    Ok(roots.iter().map(|&root| values[root as usize].lower > 0.0).collect())
}
