//! Which properties `nsg synth` takes. PRISM's property files hold many kinds, and only some ask for a strategy.
//!
//! This goes by how a property is written, so that the values of constants do not decide it.

use crate::diagnostic::Diagnostic;
use crate::input::{Input, Log, SelectedProperty};
use crate::syntax::{Coalition, Expr, ExprKind, Group, Infix, Item, Optimum, Query, Question};

/// A property as `nsg synth` sees it.
pub struct Parts<'a> {
    pub coalition: Option<&'a Coalition>,
    /// Whether it is `multi(…)`.
    is_multi: bool,
    /// Each objective, with the expression that is that query.
    pub objectives: Vec<(&'a Expr, &'a Query)>,
}

/// Adds the queries that `&` joins in `formula`. Fails with the first operand that is no query.
fn collect_conjuncts<'a>(formula: &'a Expr, all: &mut Vec<(&'a Expr, &'a Query)>) -> Result<(), &'a Expr> {
    match &formula.bare().kind {
        ExprKind::Query(query) => all.push((formula.bare(), query)),
        ExprKind::Infix(Infix::And, operands) => operands.iter().try_for_each(|own| collect_conjuncts(own, all))?,
        _ => return Err(formula.bare()),
    }
    Ok(())
}

/// Fails with the part of `formula` that is neither a query, nor a conjunction or a `multi(…)` of queries.
pub fn parts(formula: &Expr) -> Result<Parts<'_>, &Expr> {
    let (coalition, body) = match &formula.bare().kind {
        ExprKind::Strategic(coalition, body) => (Some(&**coalition), body.bare()),
        _ => (None, formula.bare()),
    };
    let (is_multi, operands) = match &body.kind {
        ExprKind::Call(name, operands) if name.text == "multi" => (true, &operands[..]),
        _ => (false, std::slice::from_ref(body)),
    };
    let mut objectives = Vec::new();
    operands.iter().try_for_each(|own| collect_conjuncts(own, &mut objectives))?;
    Ok(Parts { coalition, is_multi, objectives })
}

/// Why `formula` has no strategy to find, if this `part` of it is no query.
fn why_no_query(formula: &Expr, part: &Expr) -> Option<&'static str> {
    let has_coalition = matches!(formula.bare().kind, ExprKind::Strategic(..));
    Some(match &part.kind {
        // The parser has reported it.
        ExprKind::Error => return None,
        ExprKind::Paths { .. } if has_coalition => "`<<…>> A` has no value to improve size by size",
        ExprKind::Paths { .. } => "`A` and `E` speak of paths, and not of a strategy",
        ExprKind::Infix(Infix::Or | Infix::Implies, _) if has_coalition => "a disjunction is not supported",
        ExprKind::Not(_) if has_coalition => "a negated bound is not supported",
        ExprKind::Strategic(..) => "a conjunction is supported only under one coalition, as in `<<a>> (… & …)`",
        ExprKind::Equilibrium(_) => "an equilibrium is not supported",
        ExprKind::Filter(..) => "a filter is not supported",
        _ => "it is not a single `P`, `R` or `S` operator",
    })
}

fn relation(query: &Query) -> Option<Infix> {
    if let Some(Question::Threshold(relation, _)) = query.question { Some(relation) } else { None }
}

/// Why `nsg synth` does not take `query` as an objective, if it does not.
fn objective_obstacle(query: &Query) -> Option<&'static str> {
    let wants_more = matches!(relation(query), Some(Infix::AtLeast | Infix::Greater));
    Some(match (query.optimum, relation(query)) {
        _ if query.filter.is_some() => "a filter is not supported",
        _ if query.condition.is_some() => "a conditional probability is not supported",
        (None, None) => "it asks for no `min`, `max` or threshold",
        (Some(optimum), Some(_)) if wants_more != (optimum == Optimum::Max) => "it speaks of all strategies",
        _ => return None,
    })
}

/// Why `nsg synth` does not take `formula`, if it does not. With `is_game`, the model declares players.
fn obstacle(formula: &Expr, is_game: bool) -> Option<&'static str> {
    let Parts { coalition, is_multi, objectives } = match parts(formula) {
        Ok(parts) => parts,
        Err(part) => return why_no_query(formula, part),
    };
    let is_declared = |coalition: &Coalition| match &coalition.groups[..] {
        [Group::Members(members)] => members.iter().all(|member| member.strategy.is_some() && member.options.is_none()),
        _ => false,
    };
    let queries = || objectives.iter().map(|&(_, query)| query);
    Some(match coalition {
        Some(coalition) if coalition.dual => "`[[…]]` speaks of all strategies of its coalition",
        Some(coalition) if is_declared(coalition) && coalition.options.is_none() => {
            "its coalition has no member to find a strategy for"
        }
        _ if let Some(why) = queries().find_map(objective_obstacle) => why,
        _ if queries().filter(|query| relation(query).is_none()).count() > 1 => "a Pareto set is not supported",
        None if is_game && !is_multi && queries().any(|query| query.optimum.is_none()) => "it names no coalition",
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
