//! The answer to a property under `--robust`.

use super::joint::{JointOperator, PointOperator};
use crate::check::answer::{Answer, AnsweredQuery, Details, Explainable, Verdict};
use crate::check::context::{Checked, PointProperty, unless_stopped};
use crate::check::formula::{Checker, Collected, empty_labels};
use crate::check::operator::{self, Task};
use crate::check::property::answer;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Formula, FormulaKind, ModelKind, Query, Question};

/// Checks one property at all `points`. A stop gives an answer that is unknown.
pub fn check_robust(points: &[PointProperty]) -> Result<Answer, Diagnostic> {
    let mut collected = Collected::default();
    let (verdict, details, explainable) = match unless_stopped(decide(points, &mut collected), &mut collected.stop)? {
        Some(own) => (own.verdict, own.details, own.explainable),
        None => (Verdict::Truth(None), Details::default(), Explainable::Nothing),
    };
    // If any point has rounded numbers, no rational is exact.
    let contexts = points.iter().map(|point| point.job.whole());
    let context = contexts.reduce(|a, b| if b.space.approximate { b } else { a }).expect("some point");
    let mut answer = answer(&context, verdict, collected, true);
    answer.details = Details { notes: answer.details.notes, ..details };
    Ok(Answer { explainable, ..answer })
}

/// The operator that `formula` must be.
fn only_query(formula: &Formula) -> Result<Query, Diagnostic> {
    let FormulaKind::Query(query) = &formula.kind else {
        let error = Diagnostic::error("`--robust` takes a property that is one operator with one objective");
        return Err(error.at(formula.span).help("without `--robust`, each point is checked on its own"));
    };
    Ok(operator::with_harder_threshold(query).into_owned())
}

/// Refuses strategies that would be the same in name only.
fn admit(joint: &JointOperator, span: Span) -> Result<(), Diagnostic> {
    let PointOperator { context, query, coalition, .. } = &joint.points[0];
    let (problem, note) = if operator::is_about_beliefs(context.model, query) {
        (
            "an unrestricted strategy on a pomdp is unsupported under `--robust`",
            "its belief would have to cover all starts",
        )
    } else if joint.points.len() > 1 && !coalition.unrestricted.is_empty() && context.model.kind != ModelKind::Dtmc {
        ("unrestricted strategies are unsupported under `--robust` with a sweep", "each point would get its own")
    } else {
        return Ok(());
    };
    let help = "search for rules with `{size<=k}` or `{unbounded}` after `>>`, or run `nsg synth --robust`";
    Err(Diagnostic::error(problem).at(span).note(note).help(help))
}

fn decide(points: &[PointProperty], collected: &mut Collected) -> Checked<Answer> {
    let span = points[0].formula.span;
    let queries = points.iter().map(|own| only_query(own.formula)).collect::<Result<_, _>>()?;
    let joint = JointOperator::new(points, queries, collected)?;
    admit(&joint, span)?;
    let PointOperator { context, query, coalition: first, base, .. } = &joint.points[0];
    let warnings = empty_labels(&mut Checker { context: context.clone(), collected }, points[0].formula);
    collected.warnings.extend(warnings);

    let ((side, threshold), states) = (operator::side_and_threshold(query), &context.initial()[..1]);
    let (coalition, threshold) = (joint.coalition(), threshold.as_ref());
    let task = Task::new(context, coalition, states, (side, threshold), base, span);
    let has_range = first.is_declared() && !query.is_sure();
    let mut own = operator::unanswered(query, has_range || matches!(query.question, Question::Value), 1);
    let solved = operator::solve_worst_case(&task, &joint.cases(), &mut own);
    collected.stop = collected.stop.take().or(own.stop.take());
    unless_stopped(solved, &mut collected.stop)?;
    if joint.points.len() > 1 {
        own.details.observations.extend(first.against.iter().flat_map(|limited| limited.observations(context)));
    }
    operator::describe(&mut own, query, has_range, context.settings.precision);
    if query.is_sure() {
        operator::drop_numbers(&mut own);
        if let (Some(worst), [Some(false)]) = (&own.details.worst, &own.by_state.verdicts[..]) {
            let PointOperator { context, coalition, path, .. } = &joint.points[worst.point];
            own.details.trace = operator::worst_path(context, coalition, path, &own.details);
        }
    }

    // The harder bound of a rounded threshold may be missed where the threshold itself is met.
    let truth = own.by_state.verdicts.first().map(|verdict| verdict.filter(|&holds| holds || query.rounded.is_none()));
    let (lists, worst) = (own.lists(), own.details.worst.clone());
    let query = joint.points[own.details.worst_point()].query.clone();
    let mut numbers = own.by_state.values;
    numbers.extend(own.by_state.cooperative.into_iter().filter(|_| matches!(query.question, Question::Value)));
    let verdict = truth.map_or_else(|| Verdict::spanning(&numbers, context.settings.precision), Verdict::Truth);
    let answered = AnsweredQuery { query, span, verdict: truth.flatten(), lists, worst, is_robust: true };
    Ok(Answer { details: own.details, explainable: Explainable::Query(Box::new(answered)), ..Answer::bare(verdict) })
}
