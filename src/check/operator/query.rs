//! `P`, `R` and `S` operators with one objective.

use std::borrow::Cow;

use super::answer::OperatorAnswer;
use super::objective::objective;
use super::path_formula::PathFormula;
use super::task::{QueryValues, Task};
use super::{beliefs, natural, sure, unrestricted, worst_case};
use crate::automata::Ltl;
use crate::check::answer::{DeclaredUse, Details, Number, Verdict};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context, unless_stopped};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{StateId, StateSet};
use crate::number::{Interval, from_float};
use crate::objective::{Allies, Objective};
use crate::program::{Measure, ModelKind, Query, Question, RewardObjective};
use crate::solve::{Ending, Side, Threshold};

/// Answers `query`, written at `span`, in each of `states`.
pub fn query(
    context: &Context,
    query: &Query,
    span: Span,
    coalition: &ResolvedCoalition,
    path: &PathFormula,
    states: &[StateId],
) -> Result<OperatorAnswer<QueryValues>, Diagnostic> {
    let harder = with_harder_threshold(query);
    let evaluated = EvaluatedQuery { query: &harder, span, coalition, path };
    let mut answer = evaluated.answer(context, states)?;
    if query.is_sure() {
        sure::drop_numbers(&mut answer);
        if answer.by_state.verdicts.first() == Some(&Some(false)) {
            answer.details.trace = sure::worst_path(context, coalition, path, &answer.details);
        }
    }
    // A threshold that is known only within bounds is met if the harder bound is, and missed if the easier is. A
    // witness for the easier proves nothing, so none is shown.
    let Some([_, easier]) = rounded_thresholds(query) else { return Ok(answer) };
    let (open, unmet): (Vec<StateId>, Vec<_>) =
        states.iter().zip(&mut answer.by_state.verdicts).filter(|(_, verdict)| **verdict != Some(true)).unzip();
    if !open.is_empty() {
        let eased = EvaluatedQuery { query: &easier, ..evaluated }.answer(&context.reported_if(false), &open)?;
        for (verdict, eased) in unmet.into_iter().zip(eased.by_state.verdicts) {
            *verdict = eased.filter(|holds| !holds);
        }
        answer.note_stop(eased.stop);
    }
    Ok(answer)
}

/// If the threshold of `query` was rounded, as `pow` may do: the query with the harder and with the easier of its
/// bounds.
fn rounded_thresholds(query: &Query) -> Option<[Query; 2]> {
    let (Some(Interval { lower, upper }), &Question::Threshold(comparison, _)) = (query.rounded, &query.question)
    else {
        return None;
    };
    let bounds = if comparison.side() == Side::Max { [upper, lower] } else { [lower, upper] };
    Some(bounds.map(|bound| Query { question: Question::Threshold(comparison, from_float(bound)), ..query.clone() }))
}

/// The query that a witness of `query` is one for. It differs only if the threshold was rounded.
pub fn with_harder_threshold(query: &Query) -> Cow<'_, Query> {
    rounded_thresholds(query).map_or(Cow::Borrowed(query), |[harder, _]| Cow::Owned(harder))
}

/// Whether the coalition of `query` maximises or minimises, and what it has to meet.
pub fn side_and_threshold(query: &Query) -> (Side, Option<Threshold>) {
    let threshold = match &query.question {
        Question::Threshold(comparison, value) => Some(Threshold::new(*comparison, value.clone())),
        _ => None,
    };
    (query.question.side(), threshold)
}

/// Makes each of `numbers` enclose its partner in `others` too.
pub fn widen(numbers: &mut [Number], others: Vec<Number>) {
    for (number, other) in numbers.iter_mut().zip(others).filter(|(own, other)| *own != other) {
        *number = Number::Within(number.bounds().hull(other.bounds()));
    }
}

fn is_reward(query: &Query) -> bool {
    matches!(query.measure, Measure::Reward { .. } | Measure::Steps(_))
}

/// An answer to `query` in so many `states`, of which nothing is known yet. If it `has_range`, it has room for both ends.
pub fn unanswered(query: &Query, has_range: bool, states: usize) -> OperatorAnswer<QueryValues> {
    let (has_threshold, count) =
        (matches!(query.question, Question::Threshold(..)), |is_wanted| if is_wanted { states } else { 0 });
    let unknown = Number::Within(if is_reward(query) { Interval::ANY } else { Interval::UNIT });
    OperatorAnswer::new(QueryValues {
        values: vec![unknown.clone(); count(!has_threshold || has_range)],
        cooperative: vec![unknown; count(has_range)],
        verdicts: vec![None; count(has_threshold)],
    })
}

/// Adds what the user is told of the declared strategies of `query`, and of their range if it `has_range`.
pub fn describe(answer: &mut OperatorAnswer<QueryValues>, query: &Query, has_range: bool, precision: f64) {
    let sides = query.coalition.iter().flat_map(|own| [own].into_iter().chain(own.against.as_deref()));
    let declared = sides.flat_map(|coalition| &coalition.members).filter_map(|member| member.strategy.as_deref());
    answer.details.declared = declared.map(DeclaredUse::of).collect();
    if has_range {
        describe_range(&mut answer.details, query, &answer.by_state, precision);
    }
}

/// A query whose coalition and operand are evaluated.
#[derive(Clone, Copy)]
struct EvaluatedQuery<'q> {
    query: &'q Query,
    span: Span,
    coalition: &'q ResolvedCoalition,
    path: &'q PathFormula,
}

impl EvaluatedQuery<'_> {
    /// If some atoms are undecided, the query is solved under their least and their greatest labelling. Its true value
    /// lies between the two, and a verdict stands if both agree.
    fn answer(&self, context: &Context, states: &[StateId]) -> Result<OperatorAnswer<QueryValues>, Diagnostic> {
        let EvaluatedQuery { query, coalition, .. } = *self;
        let side = query.question.side();
        let has_range = coalition.is_declared()
            && !query.is_sure()
            && (context.is_reported || matches!(query.question, Question::Value));
        let labellings = self.path.labellings();
        // Witnesses come from the labelling that is harder for the coalition. More target states raise a probability,
        // but lower the reward until the target.
        let harder = if (side == Side::Max) == is_reward(query) { labellings.len() - 1 } else { 0 };
        let (mut answers, mut stop) = (Vec::new(), None);
        for (index, atoms) in labellings.iter().enumerate() {
            let mut answer = unanswered(query, has_range, states.len());
            let solved =
                self.solve(&context.reported_if(index == harder), atoms, labellings.len() > 1, states, &mut answer);
            stop = stop.or(answer.stop.take());
            unless_stopped(solved, &mut stop)?;
            answers.push(answer);
        }
        let mut answer = OperatorAnswer { stop, ..answers.remove(harder) };
        if let Some(OperatorAnswer { by_state: other, .. }) = answers.pop() {
            let own = &mut answer.by_state;
            widen(&mut own.values, other.values);
            widen(&mut own.cooperative, other.cooperative);
            own.verdicts.iter_mut().zip(other.verdicts).for_each(|(own, other)| *own = own.filter(|_| *own == other));
            answer.details.bounds = None;
        }
        if context.is_reported {
            describe(&mut answer, query, has_range, context.settings.precision);
        }
        Ok(answer)
    }

    /// Fills in `answer` for the labelling `atoms`, which `is_approximate` if it is only a bound on the true one.
    fn solve(
        &self,
        context: &Context,
        atoms: &[StateSet],
        is_approximate: bool,
        states: &[StateId],
        answer: &mut OperatorAnswer<QueryValues>,
    ) -> Checked<()> {
        let EvaluatedQuery { query, span, coalition, path } = *self;
        let starts = if coalition.has_cases() { &worst_case::with_look_alikes(coalition, states) } else { states };
        let base = &objective_for(context, query, coalition, (&path.ltl, atoms), starts, span)?;
        if is_approximate && !is_monotone(&query.measure, base) {
            return Ok(());
        }
        let (side, threshold) = side_and_threshold(query);
        let threshold = threshold.as_ref();
        let task = Task::new(context, coalition, states, (side, threshold), base, span);
        if coalition.has_cases() {
            return worst_case::solve_each(&task, starts, answer);
        }
        let applied = coalition.apply_declared(base, &context.budget)?;
        let task = Task { objective: applied.as_ref().map_or(base, |applied| &applied.objective), ..task };
        if !coalition.searched.is_empty() {
            return natural::search(&task, answer);
        } else if beliefs::is_about_beliefs(context.model, query) {
            return beliefs::solve(&task, answer);
        }
        if let Some(applied) = applied.as_ref().filter(|_| context.is_reported) {
            answer.details.gaps = coalition.gaps(context, applied, &[]);
        }
        unrestricted::solve(&task, answer)?;
        let cooperative = unrestricted::solve_cooperative(&task, &mut answer.by_state);
        // These values are part of the answer only for `=?`. Otherwise they are a detail, which a stop may leave open.
        if matches!(query.question, Question::Value) { Ok(cooperative?) } else { Ok(()) }
    }
}

/// The objective of `query` from `starts`, with the unrestricted members of `coalition` as allies of its searched ones.
pub fn objective_for<'a>(
    context: &Context<'a>,
    query: &Query,
    coalition: &ResolvedCoalition,
    operand: (&Ltl, &[StateSet]),
    starts: &[StateId],
    span: Span,
) -> Checked<Objective<'a>> {
    let mut base = objective(context, &query.measure, operand, starts, span)?;
    admit_strategies(context, query, coalition, &base)?;
    if coalition.has_allies() {
        base.allies = Allies::Players(coalition.unrestricted.clone());
    }
    Ok(base)
}

/// Refuses the objectives that the solver for concurrent games does not have.
fn admit_strategies(
    context: &Context,
    query: &Query,
    coalition: &ResolvedCoalition,
    objective: &Objective,
) -> Result<(), Diagnostic> {
    let Some(written) = &query.coalition else { return Ok(()) };
    let concurrent = context.model.kind == ModelKind::Csg && !coalition.unrestricted.is_empty();
    let what = match objective.goal.ending {
        Ending::LongRun if concurrent => "a long-run average",
        Ending::Parity(_) if concurrent => "LTL beyond safe and co-safe formulas",
        Ending::IfReached(_) if concurrent => "`F0`",
        _ => return Ok(()),
    };
    let error = Diagnostic::error(format!("{what} is unsupported for unrestricted strategies in a concurrent game"));
    Err(error.at(written.span).help("search for natural strategies, with `{size<=k}` after `>>`"))
}

/// Whether the value moves one way as the atoms hold in more states.
fn is_monotone(measure: &Measure, objective: &Objective) -> bool {
    let signed = objective.goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
    !signed && !matches!(measure, Measure::Reward { objective: RewardObjective::IfReached(_), .. })
}

/// Under declared strategies only the opponents choose, so `Pmax=?` is the *least* probability that can come about.
/// That is easily misread, so the user gets the whole range, and a word on which one was asked for.
fn describe_range(details: &mut Details, query: &Query, own: &QueryValues, precision: f64) {
    let range = Verdict::spanning(&[&own.values[..], &own.cooperative].concat(), precision);
    let (least, greatest) = (range.numbers().next(), range.numbers().last());
    details.opponent_range = least.zip(greatest).map(|(least, greatest)| [least.clone(), greatest.clone()]);
    details.caveat = match query.question {
        _ if least == greatest => None,
        Question::Max => Some("`max=?` asks for the least".into()),
        Question::Min => Some("`min=?` asks for the greatest".into()),
        _ => None,
    };
}
