//! The checks on a declared strategy that need the state space.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, listing};
use crate::game::{ActionId, PlayerId, RowId, StateId};
use crate::program::{Declared, Member};
use crate::strategy::{Classes, Guard, Label, Machine, Mode, Repertoire, Rule};

const SHOWN_DEAD_RULES: usize = 20;

/// The moves of `member`, and the other commands that its declared list names. A player who is held to its atoms may
/// name no others, since their guards could test what it cannot see.
pub fn repertoire(context: &Context, member: &Member) -> Checked<Repertoire> {
    let (commands, player, declared) = (&context.model.command_actions, member.player, &member.strategy);
    let own = || context.space.command_moves(commands, player, &context.overtime);
    let command_moves = member.command_moves.clone().map_or_else(own, Ok)?;
    let is_other = |action: &ActionId| commands.contains(*action) && command_moves.binary_search(action).is_err();
    let mut other_commands = Vec::new();
    for (rule, &span) in declared.iter().flat_map(|own| own.strategy.rules.iter().zip(&own.rule_spans)) {
        other_commands.extend(rule.actions().filter(is_other));
        if let Some(&action) = other_commands.first().filter(|_| context.properties.atoms_only[player]) {
            return Err(no_move(context, player, action, &command_moves).at(span).into());
        }
    }
    other_commands.sort_unstable();
    other_commands.dedup();
    Ok(Repertoire { player, command_moves, other_commands })
}

/// The error for a rule that names the command action `action`, which is not among the `command_moves` of `player`.
fn no_move(context: &Context, player: PlayerId, action: ActionId, command_moves: &[ActionId]) -> Diagnostic {
    let (model, game) = (context.model, &context.space.game);
    let name = |action: ActionId| format!("`{}`", model.actions[action]);
    let mut taking = (0..game.matrix().row_count() as RowId).map(|row| game.player_row(player, row));
    let row = taking.find(|row| row.takes(action));
    let instead =
        row.and_then(|row| row.actions().find(|own| row.label() == Some(*own) || command_moves.contains(own)));
    let help = match (row, instead) {
        (_, Some(instead)) => format!("write {} instead", name(instead)),
        (Some(_), None) => "the rule can go, or as the last rule be `true -> *;`".into(),
        (None, _) => "the player can never take it, so the rule can go".into(),
    };
    Diagnostic::error(format!("{} is no move of `{}`", name(action), model.players[player]))
        .note("a player who is held to its atoms may name only the commands that it needs to tell its choices apart")
        .help(help)
}

/// If the player has actions that are enabled wherever it acts, its last rule must name one of them, unless it picks
/// fairly or the list names a command.
pub fn check_last_rule(context: &Context, declared: &Declared, classes: &Classes) -> Result<(), Diagnostic> {
    let always = classes.always_enabled();
    let (Some(last), Some(&span)) = (declared.strategy.rules.last(), declared.rule_spans.last()) else {
        return Ok(());
    };
    let commands = &context.model.command_actions;
    let names_command = declared.strategy.rules.iter().flat_map(Rule::actions).any(|action| commands.contains(action));
    if always.is_empty() || names_command || last.actions().all(|action| always.contains(&action)) {
        return Ok(());
    }
    let (acting, enabled) = (classes.labelled(), classes.enabling(&last.distribution));
    let stuck = classes.class_of.iter().position(|&class| acting[class.index()] && !enabled[class.index()]);
    let stuck = context.space.describe(stuck.unwrap_or(0) as StateId);
    let name = |action: ActionId| &context.model.actions[action];
    let guard = if matches!(last.guard, Guard::History(_)) { "{true}*" } else { "true" };
    let choices = listing(always.iter().map(|&action| format!("`{}`", name(action))), "and");
    Err(Diagnostic::error("the last rule must name an action that is always enabled")
        .at(span)
        .label(format!("`{}` is not enabled in {stuck}", name(last.actions().next().expect("an action"))))
        .note(format!("always enabled: {choices}"))
        .help(format!("append `{guard} -> {};`", name(always[0]))))
}

/// A warning for each rule, the last aside, that decides in no state, or that tests a mode which no rule sets. There
/// are none if the budget runs out.
pub fn dead_rules(declared: &Declared, classes: &Classes, budget: &Budget) -> Vec<Diagnostic> {
    let (rules, possible) = (&declared.strategy.rules, declared.strategy.possible_modes());
    let Ok(machine) = Machine::of(rules, classes, budget) else { return Vec::new() };
    let deciding: FxHashSet<_> = machine.labels.iter().collect();
    let set = deciding.iter().filter_map(|&&label| rules.get(label as usize)?.next_mode);
    let reached: BTreeSet<Mode> = set.chain([Mode::default()]).collect();
    let warning = |(label, (rule, &span)): (Label, (&Rule, _))| {
        let is_dead = !deciding.contains(&label);
        let warning = match rule.modes().find(|mode| !possible.contains(mode)) {
            Some(mode) => Diagnostic::warning(match is_dead {
                true => format!("this rule tests `{mode}`, which no rule sets, and can never decide"),
                false => format!("this rule tests `{mode}`, which no rule sets"),
            })
            .help(format!("play starts in `@0`; a rule that ends in `then {mode}` switches to this mode")),
            None if is_dead => {
                Diagnostic::warning("this rule can never decide").label(why_dead(rule, &reached, classes, budget))
            }
            None => return None,
        };
        Some(warning.at(span))
    };
    let earlier = rules.iter().zip(&declared.rule_spans).take(rules.len() - 1);
    (0..).zip(earlier).filter_map(warning).take(SHOWN_DEAD_RULES).collect()
}

/// Why `rule` never decides in a list that comes to the modes `reached`.
fn why_dead(rule: &Rule, reached: &BTreeSet<Mode>, classes: &Classes, budget: &Budget) -> &'static str {
    let could_decide = |modes: Vec<Mode>| match &rule.guard {
        Guard::State(condition) => {
            !classes.satisfying_in_some(condition, modes).is_disjoint(&classes.enabling(&rule.distribution))
        }
        Guard::History(_) => {
            Machine::of(std::slice::from_ref(rule), classes, budget).is_ok_and(|alone| alone.labels.contains(&0))
        }
    };
    // All modes that a rule does not name are alike to it, and one above the greatest stands for them.
    let unnamed = rule.modes().max().map(|greatest| greatest + 1);
    if could_decide(reached.iter().copied().collect()) {
        "an earlier rule decides wherever this one could"
    } else if unnamed.is_some() && could_decide(rule.modes().chain(unnamed).collect()) {
        "the player never comes to a mode in which it could"
    } else {
        "no reachable state has both its condition and its action"
    }
}
