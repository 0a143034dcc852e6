//! A whole property on one state space: its verdict over the initial states, and the answer that is made of it.

use super::answer::{Answer, Details, Explainable, Number, Play, Verdict};
use super::context::{Checked, Context, unless_stopped};
use super::formula::{Checker, Collected, empty_labels, trace};
use super::operator::multi;
use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{ExprValue, Filter, Formula, FormulaKind, Multi, Type};

pub fn check_property(context: Context, formula: &Formula) -> Result<Answer, Diagnostic> {
    let mut collected = Collected::default();
    let decided = decide(Checker { context: context.clone(), collected: &mut collected }, formula);
    let decided = unless_stopped(decided, &mut collected.stop)?;
    let explainable = match collected.operators.main_query.take() {
        _ if decided.is_none() => Explainable::Nothing,
        Some(query) => Explainable::Query(Box::new(query)),
        None => Explainable::NoQuery,
    };
    let (verdict, trace) = decided.unwrap_or((Verdict::Truth(None), None));
    if matches!(&verdict, Verdict::Number(Number::Known(value)) if value.float().is_nan()) {
        let error = Diagnostic::error("this value is undefined (NaN)").at(formula.span);
        return Err(error.note("that comes of 0/0, of infinity minus infinity, or of a root of a negative number"));
    }
    let is_one_operator = matches!(formula.kind, FormulaKind::Query(_));
    let mut answer = answer(&context, verdict, collected, is_one_operator);
    // The path that an operator has for its worst case shows nothing of a formula around it.
    let trace = trace.or(answer.details.trace.take().filter(|_| is_one_operator));
    (answer.details.trace, answer.explainable) = (trace, explainable);
    Ok(answer)
}

/// The Pareto set of those subqueries of `multi` whose indices are `free`, as the answer to a property of its own.
pub fn check_pareto_set(context: Context, multi: &Multi, free: Vec<usize>, span: Span) -> Result<Answer, Diagnostic> {
    let mut collected = Collected::default();
    let set = Checker { context: context.clone(), collected: &mut collected }.pareto_set(multi, free, span);
    let verdict = unless_stopped(set, &mut collected.stop)?.map_or(Verdict::Truth(None), Verdict::Set);
    Ok(answer(&context, verdict, collected, true))
}

/// The verdict, and the trace that shows it.
fn decide(mut checker: Checker, formula: &Formula) -> Checked<(Verdict, Option<Play>)> {
    let mut verdict = evaluate(&mut checker, formula)?;
    // A difference of two precise values need not be precise.
    let is_coarse = formula.ty != Type::Bool && !verdict.is_within(checker.context.settings.precision);
    if is_coarse && checker.collected.stop.is_none() {
        verdict = evaluate(&mut checker.exactly(), formula)?;
    }
    let trace = if let Verdict::Truth(Some(value)) = verdict { trace(&checker, formula, value) } else { Ok(None) };
    let trace = trace.map_err(|warning| checker.collected.warnings.push(warning)).unwrap_or_default();
    // While a subsystem runs alone, the labels of the other subsystems may well hold nowhere.
    if !checker.context.is_subsystem {
        let warnings = empty_labels(&mut checker, formula);
        checker.collected.warnings.extend(warnings);
    }
    Ok((verdict, trace))
}

/// With several initial states a Boolean property must hold in all, and the value of a numeric one is its range.
fn evaluate(checker: &mut Checker, formula: &Formula) -> Checked<Verdict> {
    let (initial, settings) = (checker.context.initial(), checker.context.settings);
    if let FormulaKind::Multi(multi) = &formula.kind {
        let free = if settings.pareto { multi::guarantees(multi) } else { multi::questions(multi) };
        if settings.pareto && free.is_empty() {
            let error = Diagnostic::error("this query has no objective for `--pareto` to trace").at(formula.span);
            return Err(error.note("the assumptions of `=>` keep their bounds").into());
        } else if settings.pareto || free.len() > 1 {
            return checker.pareto_set(multi, free, formula.span).map(Verdict::Set);
        }
    }
    if formula.ty == Type::Bool {
        return Ok(Verdict::Truth(checker.truth_in(formula, initial)?.in_all(initial)));
    }
    let numbers = match &formula.kind {
        FormulaKind::Filter { kind: Filter::Range, operand, states } => {
            checker.extremes(operand, states.as_deref(), formula.span)?.into()
        }
        FormulaKind::Query(query) => checker.query_range(query, formula.span, initial)?,
        _ => checker.numbers(formula, initial)?,
    };
    Ok(Verdict::spanning(&numbers, settings.precision))
}

/// Why `verdict` does not settle what was asked, if it does not. A stop alone is no reason: the verdict may not have
/// needed the states that it left open.
fn why_unknown(context: &Context, verdict: &Verdict, collected: &mut Collected) -> Option<Stop> {
    let is_inexact = verdict.numbers().any(|number| matches!(number, Number::Within(_)));
    let points = if let Verdict::Set(set) = verdict { &set.points[..] } else { &[] };
    let mut numbers = verdict.numbers().chain(points.iter().flat_map(|point| &point.at));
    match (collected.stop.take(), numbers.find(|number| number.is_beyond_floats())) {
        (stop, _) if !verdict.is_within(context.settings.precision) => {
            stop.or(Some(Stop::Limit("the bounds could not be brought close enough".into())))
        }
        (_, Some(huge)) => Some(Stop::Limit(format!("the value, {huge}, is finite but beyond the range of floats"))),
        (stop, _) if matches!(verdict, Verdict::Set(_)) => stop,
        _ if !context.settings.exact || !is_inexact => None,
        (Some(Stop::Limit(why)), _) => {
            collected.warnings.push(Diagnostic::warning(format!("no exact value is given: {why}")));
            None
        }
        (stop, _) => stop,
    }
}

pub(super) fn answer(
    context: &Context,
    mut verdict: Verdict,
    mut collected: Collected,
    is_one_operator: bool,
) -> Answer {
    let unknown = why_unknown(context, &verdict, &mut collected);
    // If the model's probabilities were rounded, a rational that was computed from them is not the exact value.
    let blur = |number: &mut Number| *number = Number::Within(number.bounds());
    match &mut verdict {
        _ if !context.space.approximate => {}
        Verdict::Number(number @ Number::Known(ExprValue::Real(_))) => blur(number),
        Verdict::Set(set) => set.points.iter_mut().flat_map(|point| &mut point.at).for_each(blur),
        _ => {}
    }
    let details = Details {
        printed: collected.printed.into_values().flatten().collect(),
        notes: collected.notes.into_iter().collect(),
        ..collected.operators.into_details(is_one_operator)
    };
    Answer { unknown, exact: context.settings.exact, details, warnings: collected.warnings, ..Answer::bare(verdict) }
}
