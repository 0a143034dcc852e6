//! `F0` on an MDP as a total reward (Chen, Forejt, Kwiatkowska, Parker, Simaitis 2013).
//!
//! The best choice depends on the reward `w` so far, so states remember it. From some level on, only the rows that
//! keep the best chance `P` of the target are worth taking, and then `P` no longer depends on the choices. So `w·P`
//! is paid on passing that level, and each later reward is paid times the chance that it will count.

use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId, StateSet};
use crate::number::{Exact, Rational};
use crate::objective::Objective;
use crate::solve::{self, Bellman, Effort, Ends, Forever, Goal, RewardMemory, Side};

/// The level can be astronomical, so only this many transitions may remember a reward, or ten times the game's own.
const MAX_REMEMBERING: usize = 1_000_000;

/// A total reward with the value that `objective`, an `F0` of `target`, has if `chooser` makes all choices.
pub fn as_total(
    objective: &Objective,
    target: &StateSet,
    chooser: Side,
    budget: &Budget,
) -> Result<Objective<'static>, Stop> {
    let (game, effort) = (objective.game(), Effort::new(budget));
    let rewards = objective.goal.rewards.as_ref().expect("a reward goal");
    let finite = |value: &Exact| value.finite().cloned().unwrap_or_default();
    let states: Vec<StateId> = game.states().collect();
    let arena = objective.coalition_game(&states, &[], chooser.other(), budget)?;

    let RewardMemory { over, infinite, level } = RewardMemory::new(&arena, rewards, target, effort)?;
    let is_infinite = |state: StateId| infinite[state as usize];
    let reach = Goal::reach(target.clone());
    let chances = solve::exact(&arena, &reach, effort, &solve::bounds(&arena, &reach, effort)?)?;
    let bellman = Bellman::<Exact>::new(&arena, None);
    let mut keeps_chance = StateSet::with_capacity(game.matrix().row_count());
    for state in game.states() {
        budget.tick(state as usize)?;
        let keeps = |&row: &RowId| bellman.row(row, &chances) == chances[state as usize];
        keeps_chance.extend(game.rows(state).filter(keeps).map(|row| row as usize));
    }

    // The memory is the reward so far, or `None` once that has been paid.
    let remembered = |state: StateId, so_far: Rational| {
        (so_far < level && !over[state as usize] && !is_infinite(state)).then_some(so_far)
    };
    let roots = objective.roots.iter().map(|&root| (root, remembered(root, Rational::ZERO)));
    let keep =
        |state, so_far: &Option<Rational>, row| so_far.is_some() || is_infinite(state) || keeps_chance[row as usize];
    let (limit, mut count) = (MAX_REMEMBERING.max(10 * game.matrix().transition_count()), 0);
    let advance = |so_far: &Option<Rational>, row, to| {
        count += usize::from(so_far.is_some());
        if count > limit {
            return Err(Stop::Limit(format!("under `F0`, the reward so far matters in more than {limit} transitions")));
        }
        Ok(so_far.as_ref().and_then(|so_far| remembered(to, so_far + rewards.exact(row))))
    };
    let total = Goal::total(Ends { zero: over.clone(), ..Ends::default() }, Forever::Sum, Some(rewards.clone()));
    let (mut product, memories) = objective.with_goal(total).product(roots, keep, advance, budget)?;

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
