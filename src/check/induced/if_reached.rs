//! `F0` on an MDP as a total reward (Chen, Forejt, Kwiatkowska, Parker, Simaitis 2013).
//!
//! The best choice depends on the reward `w` so far, so states remember it. From some level on, only the rows that
//! keep the best chance `P` of the target are worth taking, and then `P` no longer depends on the choices. So `w·P`
//! is paid on passing that level, and each later reward is paid times the chance that it will count.

use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId, StateSet, set_of};
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::objective::Objective;
use crate::solve::{self, Arena, Bellman, Effort, Ends, Forever, Goal, Side};

/// The level can be astronomical, so only this many transitions may remember a reward, or ten times the game's own.
const MAX_REMEMBERING: usize = 1_000_000;

/// An objective of the same value when `chooser` makes all choices, made from `objective`.
pub fn as_total(
    objective: &Objective,
    target: &StateSet,
    chooser: Side,
    budget: &Budget,
) -> Result<Objective<'static>, Stop> {
    let (game, effort) = (objective.game(), Effort::new(budget));
    let rewards = objective.goal.rewards.as_ref().expect("a reward goal");
    let exactly = |arena: &Arena, goal: &Goal| solve::exact(arena, goal, effort, &solve::bounds(arena, goal, effort)?);
    let finite = |value: &Exact| value.finite().cloned().unwrap_or_default();
    let states: Vec<StateId> = game.states().collect();
    let arena = objective.coalition_game(&states, &[], chooser.other(), budget)?;

    let chances = exactly(&arena, &Goal::reach(target.clone()))?;
    let over = set_of(states.len(), |state| target.contains(state) || chances[state] == Exact::ZERO);
    let total = |rewards| Goal::total(Ends { zero: over.clone(), ..Ends::default() }, Forever::Sum, Some(rewards));
    // Whoever can collect without end while the target stays possible can also cash in, so both values are infinite.
    let collected = solve::bounds(&arena, &total(rewards.clone()), effort)?;
    let is_infinite = |state: StateId| collected[state as usize] == Interval::INFINITY;

    let bellman = Bellman::<Exact>::new(&arena, None);
    let (mut after, mut weighted) = (Vec::new(), Rewards::default());
    for row in 0..game.matrix().row_count() as RowId {
        budget.tick(row as usize)?;
        after.push(finite(&bellman.row(row, &chances)));
        weighted.values.push(weighted.numbers.intern(&after[row as usize] * rewards.exact(row)));
    }
    let forgone = |state: StateId, row: RowId| finite(&chances[state as usize]) - &after[row as usize];
    let keeping = arena.restricted(&states, budget, |state, _, row| forgone(state, row) == Rational::ZERO)?;
    let rest = exactly(&keeping, &total(weighted.clone()))?;
    // The greatest `w` at which another row gains as much reward as it loses by its chance.
    let mut level = Rational::ZERO;
    for state in game.states().filter(|&state| !over[state as usize] && !is_infinite(state)) {
        budget.tick(state as usize)?;
        for row in game.rows(state).filter(|&row| forgone(state, row) != Rational::ZERO) {
            let own = finite(&bellman.row(row, &rest)) + weighted.exact(row);
            level = level.max((own - finite(&rest[state as usize])) / forgone(state, row));
        }
    }

    // The memory is the reward so far, until that has been paid.
    let remembered = |state: StateId, so_far: Rational| {
        (so_far < level && !over[state as usize] && !is_infinite(state)).then_some(so_far)
    };
    let roots = objective.roots.iter().map(|&root| (root, remembered(root, Rational::ZERO)));
    let keep = |state, so_far: &Option<Rational>, row| {
        so_far.is_some() || is_infinite(state) || forgone(state, row) == Rational::ZERO
    };
    let (limit, mut count) = (MAX_REMEMBERING.max(10 * game.matrix().transition_count()), 0);
    let advance = |so_far: &Option<Rational>, row, to| {
        count += usize::from(so_far.is_some());
        if count > limit {
            return Err(Stop::Limit(format!("under `F0`, the reward so far matters in more than {limit} transitions")));
        }
        Ok(so_far.as_ref().and_then(|so_far| remembered(to, so_far + rewards.exact(row))))
    };
    let (mut product, memories) = objective.with_goal(total(rewards.clone())).product(roots, keep, advance, budget)?;

    let mut paid = Rewards::default();
    for state in product.game().states() {
        budget.tick(state as usize)?;
        let matrix = product.game().matrix();
        for row in product.game().rows(state) {
            let due = memories[state as usize].clone().unwrap_or_default() + rewards.exact(product.parent_row(row));
            let paying = matrix.row(row).filter(|&(to, _)| memories[to as usize].is_none());
            let chance = paying.fold(Rational::ZERO, |sum, (to, p)| {
                sum + matrix.numbers().exact(p) * finite(&chances[product.parent(to) as usize])
            });
            paid.values.push(paid.numbers.intern(due * chance));
        }
    }
    product.goal.rewards = Some(paid);
    Ok(product)
}
