//! What `<<C>> A [ψ]` has of its own. It is decided as `P>=1` on a sure objective, but its answer has no numbers, and
//! declared strategies that fail come with a path.

use super::answer::OperatorAnswer;
use super::path_formula::PathFormula;
use super::task::QueryValues;
use crate::budget::Stop;
use crate::check::answer::{Details, Play, PlayerMode, PlayerMove, Step};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::evaluate::{Applied, apply};
use crate::game::{Graph, StateId, StateSet, set_of, set_with};
use crate::objective::Objective;
use crate::paths::Kripke;
use crate::solve::Goal;
use crate::strategy::Strategy;

/// Removes the values 0 and 1 that stand for the verdict, and the best lists of a search that was stopped: they are no
/// better than any others.
pub fn drop_numbers(answer: &mut OperatorAnswer<QueryValues>) {
    let details = &mut answer.details;
    (details.bounds, details.guarantee) = (None, None);
    if answer.by_state.verdicts.first() != Some(&Some(true)) && !details.strategies.is_empty() {
        (details.strategies, details.gaps, details.start) = (Vec::new(), Vec::new(), None);
    }
}

/// If the declared strategies of `coalition` fail in the worst case of `details`: a path of that case on which they do.
/// It is left out after a stop.
pub fn worst_path(
    context: &Context,
    coalition: &ResolvedCoalition,
    path: &PathFormula,
    details: &Details,
) -> Option<Play> {
    let worst = details.worst.as_ref().filter(|_| coalition.is_declared())?;
    let (_, play) = counterexample(context, (coalition, &worst.with_replies()), path, &[worst.start]).ok()??;
    Some(play)
}

/// A path from one of `starts` that the declared strategies of `coalition` and a `reply` allow, and on which `path`
/// fails, with the state that it starts in.
pub fn counterexample(
    context: &Context,
    (coalition, reply): (&ResolvedCoalition, &[Strategy]),
    path: &PathFormula,
    starts: &[StateId],
) -> Result<Option<(StateId, Play)>, Stop> {
    let (&Context { model, space, .. }, budget, followers) = (context, &context.budget, coalition.followers(reply));
    let endless = Objective::new(&space.game, Goal::reach(StateSet::new()), starts).surely(budget)?;
    let Applied { objective, deciding, modes } = apply(&endless, starts, &followers, budget)?;
    let (game, count) = (objective.game(), objective.game().state_count());
    // The path must fail however the undecided states turn out.
    let greatest = path.labellings().pop().expect("a labelling");
    let lifted = |atom: &StateSet| set_of(count, |state| atom[objective.origin(state as StateId) as usize]);
    let (graph, atoms) = (&Graph::of(game, budget)?, &Vec::from_iter(greatest.iter().map(lifted)));
    let roots = set_with(count, objective.roots.iter().copied());
    let Some(walk) = Kripke { graph, atoms, budget }.witness(&path.ltl.negated(), &roots)? else { return Ok(None) };
    let moves = |from: StateId, to: StateId| {
        let row = game.rows(from).find(|&row| game.matrix().successors(row) == [to]).expect("an edge of the game");
        let of_player = |player| {
            let ruled = followers.iter().zip(&deciding[from as usize]).find(|(own, _)| own.player == player);
            match ruled.and_then(|(own, &index)| Some((index as usize, own.strategy.rules.get(index as usize)?))) {
                Some((index, rule)) => PlayerMove::by_rule(model, player, game.player_row(player, row), index, rule),
                None => PlayerMove::new(model, player, game.moves(row)[player]),
            }
        };
        let is_deadlock = space.deadlocks[objective.origin(from) as usize];
        game.players().filter(|_| !is_deadlock).filter_map(of_player).collect()
    };
    let step = |state: StateId, next: Option<StateId>| {
        let modes = followers.iter().zip(&modes);
        let modes = modes.filter_map(|(own, all)| Some(PlayerMode::new(model, own.player, *all.get(state as usize)?)));
        Step {
            modes: modes.collect(),
            moves: next.map(|next| moves(state, next)).unwrap_or_default(),
            ..Step::at(model, space, objective.origin(state))
        }
    };
    Ok(Some((objective.origin(walk.states[0]), Play::along(&walk.tightened(), step))))
}
