//! What corresponds to what among the members of a `symmetric` coalition: observables and moves, each by its position.

use std::collections::BTreeMap;

use super::Observation;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::program::{Command, ExprKind, Model, ModelKind, Observable, Type};
use crate::search::MemberSpec;

/// Where a move stands in the text of its player. Moves of two players correspond if their places are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// The label at this position among the player's.
    Label(usize),
    /// `m#k`, by the position of its label, and its own among the commands with that label.
    Labelled(usize, usize),
    /// `m#k` without a label, or with `None` `m#*`, by the position of `m` among the player's modules.
    Unlabelled(usize, Option<usize>),
    /// A move that the player does not own, and that all players have alike.
    Shared(ActionId),
}

/// The labels that `player` owns: those in its block or, in a csg, the first of each command in its modules.
fn owned_labels(model: &Model, player: PlayerId) -> Vec<ActionId> {
    match model.player_blocks.get(player) {
        None => model.actions_of[player].clone(),
        Some(block) if model.kind == ModelKind::Csg => {
            let commands = |&module| model.commands.iter().filter(move |command| command.module == module);
            let labels = block.modules.iter().flat_map(commands).map(|command| command.actions[0]);
            labels.collect::<indexmap::IndexSet<_>>().into_iter().collect()
        }
        Some(block) => block.actions.clone(),
    }
}

/// The place of the command action `action`, if it belongs to one of `labels` or `modules`.
fn command_place(model: &Model, action: ActionId, labels: &[ActionId], modules: &[usize]) -> Option<Place> {
    let numbering = &model.command_actions;
    if let Some(module) = modules.iter().position(|&own| numbering.any_unlabelled(own) == Some(action)) {
        return Some(Place::Unlabelled(module, None));
    }
    let is_named = |(index, command): &(usize, &Command)| numbering.of_command(command.module, *index) == Some(action);
    let (index, command) = model.commands.iter().enumerate().find(is_named)?;
    let alike = model.commands[..index].iter().filter(|earlier| earlier.actions == command.actions);
    Some(match command.actions.first() {
        Some(label) => Place::Labelled(labels.iter().position(|own| own == label)?, alike.count()),
        None => Place::Unlabelled(
            modules.iter().position(|&own| own == command.module)?,
            Some(alike.filter(|earlier| earlier.module == command.module).count()),
        ),
    })
}

/// The moves of a searched member, by their places.
fn moves(model: &Model, (member, observation): &(MemberSpec, Observation)) -> BTreeMap<Place, ActionId> {
    let labels = owned_labels(model, member.player);
    let modules = model.player_blocks.get(member.player).map_or(&[][..], |block| &block.modules);
    let place = |action| match labels.iter().position(|&own| own == action) {
        Some(position) => Place::Label(position),
        None => command_place(model, action, &labels, modules).unwrap_or(Place::Shared(action)),
    };
    let all = model.actions_of[member.player].iter().chain(observation.classes.command_moves());
    all.map(|&action| (place(action), action)).collect()
}

/// The error for a move of `player` at `place`, where `other` has none.
fn unmatched(model: &Model, (place, action): (Place, ActionId), [player, other]: [PlayerId; 2]) -> Diagnostic {
    let (action, name, other_name) = (&model.actions[action], &model.players[player], &model.players[other]);
    let mut error = Diagnostic::error(format!(
        "under `symmetric`, the move `{action}` of `{name}` has no counterpart among those of `{other_name}`"
    ));
    for (own, block) in [player, other].into_iter().filter_map(|own| Some((own, model.player_blocks.get(own)?))) {
        let count = model.actions_of[own].len();
        error = error.secondary(block.span, format!("it has {count} action{}", if count == 1 { "" } else { "s" }));
    }
    match place {
        Place::Label(_) if model.kind == ModelKind::Csg => {
            error.note("actions are matched by their first appearance in the players' modules")
        }
        Place::Label(_) => error.note("actions are matched by their position in the `player` blocks"),
        _ => error
            .note("a command is a move only where a player needs it to tell its choices apart")
            .help("give each such command a label of its own"),
    }
}

/// Gives each of the `searched` members its counterparts, and only the last rules that are allowed for all of them.
pub fn match_moves(model: &Model, searched: &mut [(MemberSpec, Observation)], span: Span) -> Result<(), Diagnostic> {
    let moves = Vec::from_iter(searched.iter().map(|member| moves(model, member)));
    for [one, other] in (1..moves.len()).flat_map(|index| [[0, index], [index, 0]]) {
        if let Some((&place, &action)) = moves[one].iter().find(|(place, _)| !moves[other].contains_key(place)) {
            return Err(unmatched(model, (place, action), [one, other].map(|at| searched[at].0.player)).at(span));
        }
    }
    let for_all = |place: &Place, is_allowed: fn(&MemberSpec, &ActionId) -> bool| {
        searched.iter().zip(&moves).all(|((member, _), own)| is_allowed(member, &own[place]))
    };
    let (last, after_command): (Vec<Place>, Vec<Place>) =
        moves[0].keys().partition(|place| for_all(place, |member, action| member.last_actions.contains(action)));
    for ((member, _), own) in searched.iter_mut().zip(&moves) {
        let at = |places: &[Place]| Vec::from_iter(places.iter().map(|place| own[place]));
        (member.last_actions, member.last_after_command) = (at(&last), at(&after_command));
        member.counterparts = Some(own.values().copied().collect());
        // No list fits if each action is forbidden as the last of some member.
        if last.is_empty() && !own.is_empty() && !member.kind.fallback {
            member.max_size = Some(0);
        }
    }
    Ok(())
}

/// What the counterparts of `observable` must share with it, in words.
fn type_of(model: &Model, observable: &Observable) -> String {
    match observable.value.expr().map(|expr| &expr.kind) {
        _ if observable.value.ty == Type::Bool => "a Boolean".into(),
        Some(&ExprKind::Variable(id)) => {
            format!("an integer in [{}..{}]", model.variables[id].low, model.variables[id].high)
        }
        _ => "an integer without a range".into(),
    }
}

/// Checks that the `searched` members observe equally many things, of the same types and ranges.
pub fn match_observables(model: &Model, searched: &[(MemberSpec, Observation)], span: Span) -> Result<(), Diagnostic> {
    let seen = |at: usize| (&model.players[searched[at].0.player], &searched[at].1.vocabulary.observables);
    let (first, ours) = seen(0);
    for (second, theirs) in (1..searched.len()).map(seen) {
        let error = if ours.len() != theirs.len() {
            let (name, unmatched) =
                if ours.len() > theirs.len() { (second, &ours[theirs.len()]) } else { (first, &theirs[ours.len()]) };
            Diagnostic::error(format!(
                "under `symmetric`, `{first}` and `{second}` must observe equally many things, and not {} and {}",
                ours.len(),
                theirs.len()
            ))
            .secondary(unmatched.value.span, format!("`{name}` observes nothing in this position"))
        } else if let Some((a, b)) = ours.iter().zip(theirs).find(|(a, b)| type_of(model, a) != type_of(model, b)) {
            Diagnostic::error(format!(
                "under `symmetric`, `{}` of `{first}` and `{}` of `{second}` must have the same type and range",
                a.text, b.text
            ))
            .secondary(a.value.span, format!("this is {}", type_of(model, a)))
            .secondary(b.value.span, format!("this is {}", type_of(model, b)))
        } else {
            continue;
        };
        let note =
            "atoms are matched by their position in the `observe` lines; without one, a player observes all labels";
        return Err(error.at(span).note(note));
    }
    Ok(())
}
