//! Writes out an unrestricted witness as a [`Plan`], over the model's own states and names.

use super::task::MultiTask;
use crate::check::answer::{Plan, PlanMove, PlanNode};
use crate::explore::StateSpace;
use crate::game::{Move, RowId, StateId};
use crate::multi::{Controller, TurnBasedGame, WitnessStrategy};
use crate::number::Rational;
use crate::program::ExprValue;

/// The successors of `row` with their probabilities, if its actions do not tell it from the other choices of `state`.
fn telling_outcomes(space: &StateSpace, state: StateId, row: RowId) -> Option<Vec<(Vec<ExprValue>, Rational)>> {
    let matrix = space.game.matrix();
    let is_namesake = |other| other != row && space.event(other).actions().eq(space.event(row).actions());
    let outcome = |(to, p)| (space.valuation(to), matrix.numbers().exact(p).clone());
    space.game.rows(state).any(is_namesake).then(|| matrix.row(row).map(outcome).collect())
}

/// The plan of `witness`, a strategy in `game`. Unless plans are to be saved it has only its size, and there is none if
/// the coalition has no choice to make.
pub fn plan(task: &MultiTask, game: &TurnBasedGame, witness: &WitnessStrategy) -> Option<Plan> {
    let (model, space, product) = (task.context.model, task.context.space, &task.objectives.product);
    // The sink of a discount is no state of the model. A plan says what to do as long as play goes on.
    let is_real = |controller: &Controller, node: StateId| {
        !product.intermediate.contains(controller.states[node as usize] as usize)
    };
    let nodes_from = |controller: &Controller, start| {
        let mut nodes = controller.nodes_from(start);
        nodes.retain(|&node| is_real(controller, node));
        nodes
    };
    let size_from = |controller: &Controller, start| match controller.mdp.initial() {
        // All nodes were found from there.
        &[only] if only == start => controller.mdp.states().filter(|&node| is_real(controller, node)).count(),
        _ => nodes_from(controller, start).len(),
    };
    let size = witness.starts.iter().map(|(_, controller, node)| size_from(controller, *node)).sum();
    let mut plan = Plan { size, ..Plan::default() };
    if !task.context.settings.plans || !task.coalition.declared.is_empty() {
        return (game.coalition_has_choice() != Ok(false)).then_some(plan);
    }
    plan.variables = model.variables.iter().map(|variable| variable.name.clone()).collect();
    let until_settled = task.objectives.until_settled();
    for (probability, controller, start) in &witness.starts {
        let (nodes, first, matrix) = (nodes_from(controller, *start), plan.nodes.len(), controller.mdp.matrix());
        let number = |node: StateId| first + nodes.get_index_of(&node).expect("a reachable node");
        let origin = |node: StateId| product.origin(controller.states[node as usize]);
        // The controller's row `mixed` is a mixture of rows of the product, of which `row` is one.
        let step = |node: StateId, mixed: RowId, row: RowId, probability: Option<Rational>| {
            let row = product.parent_row(row);
            let outcomes = || matrix.row(mixed).filter(|&(to, _)| is_real(controller, to));
            let mass = |state| {
                let own = outcomes().filter(|&(to, _)| origin(to) == state);
                own.fold(Rational::ZERO, |sum, (_, p)| sum + matrix.numbers().exact(p))
            };
            let possible = outcomes().filter(|&(to, _)| space.game.matrix().successors(row).contains(&origin(to)));
            let moving = model.players.iter().zip(space.game.moves(row)).filter(|own| *own.1 != Move::Idle);
            PlanMove {
                choice: (row - space.game.rows(origin(node)).start) as usize,
                actions: space.actions(row).into_iter().map(|action| model.actions[action].clone()).collect(),
                players: moving.map(|(name, _)| name.clone()).collect(),
                outcomes: telling_outcomes(space, origin(node), row),
                probability,
                next: possible.map(|(to, p)| (number(to), matrix.numbers().exact(p) / mass(origin(to)))).collect(),
            }
        };
        for &node in &nodes {
            let (state, mut moves) = (controller.states[node as usize], Vec::new());
            for mixed in controller.mdp.rows(node).filter(|_| !until_settled.goal.ends_at(state)) {
                let mut mix = controller.mixes[mixed as usize].clone();
                mix.sort_by_key(|entry| entry.0);
                for same in mix.chunk_by(|a, b| a.0 == b.0) {
                    let probability =
                        same.iter().fold(Rational::ZERO, |sum, entry| sum + matrix.numbers().exact(entry.1));
                    moves.push(step(node, mixed, same[0].0, game.coalition_chooses_at(state).then_some(probability)));
                }
            }
            plan.nodes.push(PlanNode { state: space.valuation(origin(node)), moves });
        }
        plan.start.push((first, probability.clone()));
    }
    Some(plan)
}
