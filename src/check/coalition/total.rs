//! The limited opponents of `against`, and all players in a natural equilibrium, follow total lists only.

use super::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{StateId, everything};
use crate::number::Rational;
use crate::objective::Objective;
use crate::search::{Aim, SearchProblem, with_modes_of};
use crate::solve::{Comparison, Goal, Side, Threshold};
use crate::strategy::Guard;
use crate::strategy::total::first_undecided;

const WHY_TOTAL: &str = "a total list has a rule wherever its player has two or more moves";

/// Holds the searched members of `limited`, which is written at `span`, to total lists. Fails if a declared list is not
/// total, and so cannot do its `part`, such as "follow `against`".
pub fn hold_to_total_lists(context: &Context, limited: &mut ResolvedCoalition, part: &str, span: Span) -> Checked<()> {
    for (declared, observation) in &limited.declared {
        let (rules, classes) = (&declared.strategy.rules, &observation.classes);
        let Some((class, mode)) = first_undecided(rules.iter(), classes) else { continue };
        let state = classes.class_of.iter().position(|own| own.index() == class).expect("a class has a state");
        let mode = if declared.strategy.changes_mode() { format!(", {mode}") } else { String::new() };
        let action = classes.first_move(class).expect("it has moves");
        let (guard, which) = match rules[0].guard {
            Guard::History(_) => ("{true}*", "no rule with the condition `{true}*`"),
            Guard::State(_) => ("true", "no rule"),
        };
        let error = Diagnostic::error(format!("`{}` is not total, so it cannot {part}", declared.name))
            .at(span)
            .secondary(declared.span, format!("{which} decides in {}{mode}", context.space.describe(state as StateId)));
        return Err(error.note(WHY_TOTAL).help(format!("add `{guard} -> {};`", context.model.actions[action])).into());
    }
    limited.searched.iter_mut().for_each(|(member, _)| member.is_total = true);
    Ok(())
}

/// Fails if no total lists fit the bounds of the `limited` opponents at `span`.
pub fn require_total_lists(context: &Context, limited: &ResolvedCoalition, span: Span) -> Checked<()> {
    if limited.searched.is_empty() || has_lists(context, limited)? {
        return Ok(());
    }
    let error = Diagnostic::error("no total list fits the bound of these opponents").at(span).note(WHY_TOTAL);
    Err(error.help("raise the bound, or add `fallback`, which allows `true -> *;`").into())
}

/// Whether any lists fit, by a search for an objective that all of them meet.
fn has_lists(context: &Context, limited: &ResolvedCoalition) -> Checked<bool> {
    let (game, budget) = (&context.space.game, &context.budget.unreported());
    let objective = Objective::new(game, Goal::reach(everything(game.state_count())), &context.initial()[..1]);
    let (members, sizes) = (limited.search_space(&objective, budget)?, limited.sizes());
    if sizes.range(&members).is_none() {
        return Ok(false);
    }
    let with_modes = with_modes_of(&objective, &members, budget)?;
    let problem = SearchProblem::new(with_modes.as_ref().unwrap_or(&objective), Side::Max, &members, budget);
    let outcome = problem.search(sizes, &Aim::Meet(Threshold::new(Comparison::AtLeast, Rational::ZERO)));
    Ok(outcome.stop.map_or(Ok(outcome.satisfied), Err)?)
}
