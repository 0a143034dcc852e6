//! An equilibrium has no opponents, so nobody is left to make a choice that its coalitions do not make.

use super::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{Game, Move, StateId};
use crate::objective::Objective;
use crate::solve::{Ending, Side};

fn is_unowned(game: &Game, state: StateId) -> bool {
    game.rows(state).len() > 1 && game.moves(game.rows(state).start).iter().all(|&own| own == Move::Idle)
}

fn open_choice(context: &Context, state: StateId, span: Span, why: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("the coalitions leave a choice open in ({})", context.space.describe(state)));
    error.at(span).note(why).help("give each choice there an action of its own, and each action a player")
}

/// Fails if a choice belongs to no player.
pub fn require_owners(context: &Context, span: Span) -> Result<(), Diagnostic> {
    let unowned = context.space.game.states().find(|&state| is_unowned(&context.space.game, state));
    unowned.map_or(Ok(()), |state| Err(open_choice(context, state, span, "it belongs to no player")))
}

/// Fails if total lists of `coalitions`, who are all players, can leave a choice open that matters to `objective`.
pub fn require_decided_choices(
    context: &Context,
    objective: &Objective,
    coalitions: &[ResolvedCoalition],
    span: Span,
) -> Checked<()> {
    let (model, game, goal) = (context.model, &context.space.game, &objective.goal);
    let arena = objective.coalition_game(&objective.roots, &[], Side::Max, &context.budget)?;
    let reached = match (&goal.ending, goal.horizon().checked_sub(1)) {
        (Ending::Payoff(_), last) => last.map_or(&[][..], |last| arena.states_within(last)),
        _ => arena.states(),
    };
    let states = || {
        reached
            .iter()
            .filter(|&&own| objective.game().rows(own).len() > 1 && !goal.ends_at(own))
            .map(|&own| objective.origin(own))
    };
    if let Some(state) = states().find(|&state| is_unowned(game, state)) {
        return Err(open_choice(context, state, span, "it belongs to no player").into());
    }
    for (member, observation) in coalitions.iter().flat_map(|own| &own.searched) {
        let (player, classes, always) = (member.player, &observation.classes, observation.classes.always_enabled());
        for (step, state) in states().filter(|&state| game.choice_count(player, state) > 1).enumerate() {
            context.budget.tick(step)?;
            let class = classes.class_of[state as usize].index();
            let moves = Vec::from_iter(classes.enabled.iter().filter(|own| own.1[class]).map(|own| *own.0));
            let is_ambiguous = |&&action: &&_| {
                game.moves_alone(player, state)
                    && game.rows(state).filter(|&row| game.player_row(player, row).takes(action)).count() > 1
            };
            let why = match moves.iter().find(is_ambiguous) {
                Some(&action) => format!(
                    "a rule of `{}` that plays `{}` allows several choices",
                    model.players[player], model.actions[action]
                ),
                None if moves.len() > 1 || moves.iter().any(|own| always.contains(own)) => continue,
                None => format!("`{}` has choices that no rule can name", model.players[player]),
            };
            return Err(open_choice(context, state, span, &why).into());
        }
    }
    Ok(())
}
