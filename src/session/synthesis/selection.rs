//! Which properties `nsg synth` takes. PRISM's property files hold many kinds, and only some ask for a strategy.
//!
//! This goes by how a property is written, so that the values of constants do not decide it.

use crate::diagnostic::Diagnostic;
use crate::input::{Input, Log, SelectedProperty};
use crate::syntax::{Coalition, Expr, ExprKind, Group, Infix, Item, Optimum, Query, Question};

const SEVERAL_OBJECTIVES: &str = "several objectives are not supported";

/// The coalition and the query that `formula` consists of, with the expression that is that query.
pub fn parts(formula: &Expr) -> Option<(Option<&Coalition>, &Expr, &Query)> {
    let (coalition, body) = match &formula.bare().kind {
        ExprKind::Strategic(coalition, body) => (Some(&**coalition), body.bare()),
        _ => (None, formula.bare()),
    };
    if let ExprKind::Query(query) = &body.kind { Some((coalition, body, query)) } else { None }
}

/// Why a formula that is not one query has no strategy to find.
fn why_no_query(formula: &Expr) -> Option<&'static str> {
    let is_query = |operand: &Expr| parts(operand).is_some();
    Some(match &formula.bare().kind {
        // The parser has reported it.
        ExprKind::Error => return None,
        ExprKind::Call(name, _) if name.text == "multi" => "`multi` is not supported",
        ExprKind::Strategic(_, body) if matches!(body.bare().kind, ExprKind::Call(..)) => "`multi` is not supported",
        ExprKind::Strategic(_, body) if matches!(body.bare().kind, ExprKind::Paths { .. }) => {
            "`<<…>> A` has no value to improve size by size"
        }
        ExprKind::Strategic(..) => SEVERAL_OBJECTIVES,
        ExprKind::Infix(Infix::And, operands) if operands.iter().all(is_query) => "a conjunction is not supported",
        ExprKind::Equilibrium(_) => "an equilibrium is not supported",
        ExprKind::Filter(..) => "a filter is not supported",
        ExprKind::Paths { .. } => "`A` and `E` speak of paths, and not of a strategy",
        _ => "it is not a single `P`, `R` or `S` operator",
    })
}

/// Why `nsg synth` does not take `formula`, if it does not. With `is_game`, the model declares players.
fn obstacle(formula: &Expr, is_game: bool) -> Option<&'static str> {
    let Some((coalition, _, query)) = parts(formula) else { return why_no_query(formula) };
    let is_declared = |coalition: &Coalition| match &coalition.groups[..] {
        [Group::Members(members)] => members.iter().all(|member| member.strategy.is_some() && member.options.is_none()),
        _ => false,
    };
    let relation = if let Some(Question::Threshold(relation, _)) = query.question { Some(relation) } else { None };
    let wants_more = matches!(relation, Some(Infix::AtLeast | Infix::Greater));
    Some(match (coalition, query.optimum) {
        _ if query.filter.is_some() => "a filter is not supported",
        _ if query.condition.is_some() => "a conditional probability is not supported",
        (Some(coalition), _) if coalition.dual => "`[[…]]` speaks of all strategies of its coalition",
        (Some(coalition), _) if is_declared(coalition) && coalition.options.is_none() => {
            "its coalition has no member to find a strategy for"
        }
        (_, None) if relation.is_none() => "it asks for no `min`, `max` or threshold",
        (_, Some(optimum)) if relation.is_some() && wants_more != (optimum == Optimum::Max) => {
            "it speaks of all strategies"
        }
        (None, None) if is_game => "it names no coalition",
        _ => return None,
    })
}

/// Those of `selection` that `nsg synth` takes. Each of the others is skipped with a warning, or is an error if it
/// `is_chosen` by the user. `None`, with an error in the log, if none is left.
pub fn synthesisable(
    input: &Input,
    mut selection: Vec<SelectedProperty>,
    is_chosen: bool,
    log: &mut Log,
) -> Option<Vec<SelectedProperty>> {
    let example = "as in `-p 'Pmax=? [ F \"goal\" ]'`";
    let is_game = input.model.items.iter().any(|item| matches!(item, Item::Player(_)));
    selection.retain(|property| {
        let formula = &property.written.formula;
        let Some(why) = obstacle(formula, is_game) else { return true };
        if is_chosen || property.scope > 0 {
            let error = Diagnostic::error(format!("`nsg synth` does not take this property: {why}")).at(formula.span);
            log.diagnostics.insert(error.help("`nsg check` answers it"));
        } else {
            let name = property.name().map_or(String::new(), |name| format!(" (\"{name}\")"));
            log.warn(format!("property {}{name} is skipped: {why}", property.index + 1));
        }
        false
    });
    if selection.is_empty() && !log.has_errors() {
        let error = Diagnostic::error("there is no property to find a strategy for");
        log.diagnostics.insert(error.help(format!("give an optimum or a threshold, {example}")));
    }
    (!selection.is_empty()).then_some(selection)
}
