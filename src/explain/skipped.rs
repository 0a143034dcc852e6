//! Where a rule's condition holds but its action is not enabled, so that a later rule decides, or none.
//!
//! This covers all that plays can reach under the lists, against any opponents and whatever the objective: whoever
//! follows the rules goes on after the property is settled.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::explanation::{ExplainedStrategy, Skipped};
use super::reply::EXAMPLES;
use crate::budget::{Budget, Stop};
use crate::check::Context;
use crate::evaluate::{Applied, Follower, apply};
use crate::game::{ActionDistribution, StateId};
use crate::objective::Objective;
use crate::solve::Goal;
use crate::strategy::{ClassSet, Guard, Machine, Rule, product_with_machines};

/// Tells each rule of `strategies`, which are those of `followers`, where it is skipped in plays from `start`.
pub fn find(
    context: &Context,
    followers: &[Follower],
    start: StateId,
    strategies: &mut [ExplainedStrategy],
) -> Result<(), Stop> {
    let (budget, mut reached) = (&context.budget, None);
    for (member, (follower, explained)) in followers.iter().zip(strategies).enumerate() {
        let (classes, acting) = (follower.classes, follower.classes.acting());
        for (index, (rule, facts)) in follower.strategy.rules.iter().zip(&mut explained.rules).enumerate() {
            let blocked = ClassSet::from_iter(acting.difference(&classes.enabling(&rule.distribution)));
            if blocked.is_clear() {
                continue;
            }
            let endless = || Objective::new(&context.space.game, Goal::long_run(None), &[start]);
            let applied = match &reached {
                Some(applied) => applied,
                None => reached.insert(apply(&endless(), &[start], followers, budget)?),
            };
            let class = |state: StateId| classes.class_of[state as usize].index();
            let asked = matching(applied, member, follower, &rule.guard, budget)?.into_iter();
            let asked = asked.filter(|&state| applied.deciding[state as usize][member] as usize > index);
            let states = asked.map(|state| applied.objective.origin(state)).filter(|&own| blocked.contains(class(own)));
            let states = IndexSet::<StateId>::from_iter(states);
            let met = BTreeSet::from_iter(states.iter().map(|&state| class(state)));
            let missing = rule.actions().filter(|&action| {
                let enabled = classes.enabling(&ActionDistribution::Action(action));
                met.iter().any(|&class| !enabled[class])
            });
            facts.skipped = (!states.is_empty()).then(|| Skipped {
                actions: missing.map(|action| explained.strategy.vocabulary.actions[action].clone()).collect(),
                count: states.len(),
                states: states.iter().take(EXAMPLES).map(|&state| context.space.describe(state)).collect(),
            });
        }
    }
    Ok(())
}

/// The states of `applied` in which `guard` holds for `follower`, who has the number `member`, after some history.
fn matching(
    applied: &Applied,
    member: usize,
    &Follower { player, classes, strategy }: &Follower,
    guard: &Guard,
    budget: &Budget,
) -> Result<Vec<StateId>, Stop> {
    let Applied { objective, modes, .. } = applied;
    budget.check()?;
    if let Guard::State(condition) = guard {
        let mut states = Vec::new();
        for mode in strategy.possible_modes() {
            let holding = classes.satisfying_in(condition, mode);
            states.extend(objective.game().states().filter(|&state| {
                modes[member].get(state as usize).is_none_or(|&own| own == mode)
                    && holding[classes.class_of[objective.origin(state) as usize].index()]
            }));
        }
        states.sort_unstable();
        return Ok(states);
    }
    // The fair pick is enabled wherever the player has a move.
    let machine = Machine::of(&[Rule::new(guard.clone(), ActionDistribution::Uniform)], classes, budget)?;
    let watching = [(player, classes, &machine)];
    let (product, cells) = product_with_machines(objective, &objective.roots, &watching, |_, _, _| true, budget)?;
    let matched = product.game().states().filter(|&state| machine.labels[cells[state as usize][0] as usize] == 0);
    Ok(matched.map(|state| product.parent(state)).collect())
}
