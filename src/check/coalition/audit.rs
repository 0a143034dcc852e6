//! The checks on a declared strategy that need the state space.

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::check::context::Context;
use crate::diagnostic::{Diagnostic, listing};
use crate::game::{ActionId, StateId};
use crate::program::Declared;
use crate::strategy::{Classes, Guard, Machine};

const SHOWN_DEAD_RULES: usize = 20;

/// If the player has actions that are enabled wherever it acts, its last rule must name one of them.
pub fn check_last_rule(context: &Context, declared: &Declared, classes: &Classes) -> Result<(), Diagnostic> {
    let always = classes.always_enabled();
    let (Some(last), Some(&span)) = (declared.strategy.rules.last(), declared.rule_spans.last()) else {
        return Ok(());
    };
    if always.is_empty() || last.actions().any(|action| always.contains(&action)) {
        return Ok(());
    }
    let (acting, enabled) = (classes.acting(), classes.enabling(last.actions()));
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

/// A warning for each rule, the last aside, that decides in no state. There are none if the budget runs out.
pub fn dead_rules(declared: &Declared, classes: &Classes, budget: &Budget) -> Vec<Diagnostic> {
    let rules = &declared.strategy.rules;
    let Ok(machine) = Machine::of(rules, classes, budget) else { return Vec::new() };
    let deciding: FxHashSet<_> = machine.labels.iter().collect();
    let dead = (0..).zip(&declared.rule_spans[..rules.len() - 1]).filter(|(label, _)| !deciding.contains(label));
    let warning = |(label, &span): (u32, _)| {
        let alone = Machine::of(&rules[label as usize..=label as usize], classes, budget);
        let why = match alone.is_ok_and(|alone| alone.labels.contains(&0)) {
            true => "an earlier rule decides wherever this one could",
            false => "no reachable state has both its condition and its action",
        };
        Diagnostic::warning("this rule can never decide").at(span).label(why)
    };
    dead.take(SHOWN_DEAD_RULES).map(warning).collect()
}
