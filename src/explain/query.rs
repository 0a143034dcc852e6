//! Puts together the explanation of a property's first operator, in the first initial state.

use super::checklist::{checklist, is_one_line};
use super::explanation::{ExplainedObjective, ExplainedStrategy, Explanation, Explanations, RuleEffect, RuleFacts};
use super::sentences::sentence;
use super::{horizon, reply, shortfall, skipped};
use crate::budget::Stop;
use crate::check::{
    Answer, AnsweredQuery, Context, Explainable, Job, NamedStrategy, SolvedMdp, StrategyProfile, Verdict,
    conjunction_as_multi, objective_of, side_and_threshold, subquery_as_query, with_look_alikes, worst_guarantee,
};
use crate::diagnostic::Span;
use crate::evaluate::{Follower, guarantee};
use crate::explore::Failure;
use crate::game::StateId;
use crate::number::{Interval, Scalar};
use crate::objective::Objective;
use crate::program::{Formula, FormulaKind, Measure, Multi, Query, Wording};
use crate::solve::{Side, Threshold, Value};
use crate::strategy::Condition;

/// Explains `answer`, which checking `formula` with `job` gave. If the budget runs out, a note says what is missing.
pub fn explain(job: &Job, formula: &Formula, answer: &Answer) -> Explanations {
    // A search that was stopped still has a witness worth explaining.
    let job = Job { budget: job.budget.with_grace(), ..job.clone() };
    let FormulaKind::Comp(queries) = &formula.kind else {
        return Explanations { property: explain_property(&job.whole(), formula, answer), subsystems: Vec::new() };
    };
    let parts = queries.iter().zip(&answer.details.subsystems).enumerate();
    let subsystems = parts.map(|(index, (query, part))| explain_property(&job.subsystem(index), query, &part.answer));
    Explanations { property: None, subsystems: subsystems.collect() }
}

fn explain_property(context: &Context, formula: &Formula, answer: &Answer) -> Option<Explanation> {
    let mut explanation = Explanation::default();
    let notes = &mut explanation.notes;
    let first_state = match context.initial() {
        [first, _, ..] => Some(format!("this explains the first initial state, {}", context.space.describe(*first))),
        _ => None,
    };
    let is_conjunction = answer.details.synthesis.is_some() && matches!(formula.kind, FormulaKind::Apply(..));
    let joined = is_conjunction
        .then(|| conjunction_as_multi(context, formula))
        .flatten()
        .map(|own| FormulaKind::Multi(own.into()));
    let outcome = match (joined.as_ref().unwrap_or(&formula.kind), &answer.explainable) {
        (FormulaKind::Multi(_), _) if matches!(answer.verdict, Verdict::Set(_)) => {
            notes.push("a Pareto set is not explained; give all objectives but one a threshold".into());
            Ok(())
        }
        (_, Explainable::Nothing) if answer.details.strategies.is_empty() => return None,
        (FormulaKind::Multi(_), _) if answer.details.synthesis.is_some() && answer.details.strategies.is_empty() => {
            notes.push("there is no strategy to explain".into());
            Ok(())
        }
        (FormulaKind::Multi(multi), _) if answer.details.worst.is_none() => {
            notes.extend(first_state);
            explain_multi(context, (multi, formula.span), &answer.details.strategies, &mut explanation)
        }
        (_, Explainable::Query(answered)) => {
            if !matches!(formula.kind, FormulaKind::Query(_)) {
                notes.push("this explains the property's first operator, by itself".into());
            }
            notes.extend(first_state.filter(|_| !answered.is_robust));
            match &answered.worst {
                Some(worst) if worst.point_count > 1 => notes.push("this explains only the worst point".into()),
                Some(worst) if worst.start_count > 1 => notes.push("plays are from the worst start".into()),
                _ => {}
            }
            explain_query(context, answered, &mut explanation)
        }
        (_, Explainable::Nothing) => return None,
        _ => {
            let note = "only a `P`, `R` or `S` operator is explained, or a whole property with several objectives";
            notes.extend(answer.details.trace.is_none().then(|| note.into()));
            Ok(())
        }
    };
    explanation.notes.extend(outcome.err().map(|failure| format!("not all is explained: {}", reason(failure))));
    explanation.objectives.iter_mut().for_each(|own| word_moves(own, &context.properties.wording));
    Some(explanation)
}

fn reason(failure: Failure) -> String {
    match failure {
        Failure::Stopped(stop) => stop.to_string(),
        Failure::Error(error) => error.message,
    }
}

fn word_moves(ExplainedObjective { reply, play, .. }: &mut ExplainedObjective, wording: &Wording) {
    let replied = reply.iter_mut().flat_map(|own| &mut own.moves).flat_map(|own| &mut own.moves);
    let played = play.iter_mut().flat_map(|own| &mut own.play.steps).flat_map(|step| &mut step.moves);
    replied.chain(played).for_each(|own| own.words = wording.play(&own.action).map(String::from));
}

/// Explains the lists by each objective in turn. One that cannot be explained does not keep the others from it.
fn explain_multi(
    context: &Context,
    (multi, span): (&Multi, Span),
    found: &[NamedStrategy],
    explanation: &mut Explanation,
) -> Result<(), Failure> {
    let (profile, start) = (StrategyProfile::of_found(context, multi, span, found)?, context.initial()[0]);
    explain_rules(context, &profile, start, true, explanation)?;
    let is_bound = |claim: &Condition| matches!(claim, Condition::True | Condition::Atom(_));
    if !is_bound(&multi.claim) && !matches!(&multi.claim, Condition::And(all) if all.iter().all(is_bound)) {
        let note = "each objective is shown against its own worst opponents, which does not decide `|` or `=>`";
        explanation.notes.push(note.into());
    }
    for (index, subquery) in multi.subqueries.iter().enumerate() {
        let mut explain = || {
            let query = subquery_as_query(multi, index)?;
            let (base, side) = (objective_of(context, &query, subquery.span, &[start])?, query.question.side());
            let value_of = |fixed: &[Follower]| guarantee(&base, fixed, &[], side, &context.budget);
            explain_objective(context, (&query, Some(&subquery.text)), &base, &profile, value_of, explanation)
        };
        if let Err(failure) = explain() {
            explanation.notes.push(format!("not all is explained of `{}`: {}", subquery.text, reason(failure)));
        }
    }
    Ok(())
}

/// Fills in `explanation` part by part, so that a stop keeps the parts before it.
fn explain_query(context: &Context, answered: &AnsweredQuery, explanation: &mut Explanation) -> Result<(), Failure> {
    let (query, budget, (side, threshold)) = (&answered.query, &context.budget, side_and_threshold(&answered.query));
    let (lists, start) = match &answered.worst {
        Some(worst) => (worst.with_replies(), worst.start),
        None => (answered.lists.clone(), context.initial()[0]),
    };
    let mut profile = StrategyProfile::new(context, query, answered.span, lists)?;
    let base = objective_of(context, query, answered.span, &[start])?;
    let has_cases = answered.is_robust || profile.coalition.has_cases();
    if (has_cases && answered.worst.is_none()) || profile.coalition.has_allies() && profile.lists.is_empty() {
        let what =
            if has_cases { "`against`, `subjective` or `--robust`" } else { "an unrestricted member beside `with`" };
        explanation.notes.push(format!("there is no strategy to explain, and why not is unsupported with {what}"));
        explanation
            .notes
            .extend((!query.is_sure()).then(|| "`max=?` or `min=?` gives the rules that come closest".into()));
        return Ok(());
    }
    if let Some(threshold) = threshold.filter(|_| answered.verdict == Some(false) && !has_cases)
        && let Some((shortfall, best)) = shortfall::find(context, &base, &profile.coalition, &threshold)?
    {
        (explanation.shortfall, profile.lists) = (Some(shortfall), best);
    }
    if profile.lists.len() < profile.coalition.searched.len() {
        explanation.notes.push("there is no strategy to explain".into());
        return Ok(());
    }
    let coalition = &profile.coalition;
    let initial = if answered.is_robust { context.initial() } else { &context.initial()[..1] };
    let all = has_cases.then(|| objective_of(context, query, answered.span, &with_look_alikes(coalition, initial)));
    let all = all.transpose()?;
    let value_of = |fixed: &[Follower]| match &all {
        Some(all) => worst_guarantee(context, (coalition, side), all, fixed),
        None => guarantee(&base, fixed, &coalition.unrestricted, side, budget),
    };
    explain_rules(context, &profile, start, !answered.is_robust, explanation)?;
    explain_objective(context, (query, None), &base, &profile, value_of, explanation)
}

/// Adds what no objective changes: each rule as a sentence, and where it is skipped in plays from `start`. A checklist
/// is right for one model, so it needs the lists to be `for_one_point`.
fn explain_rules(
    context: &Context,
    profile: &StrategyProfile,
    start: StateId,
    for_one_point: bool,
    explanation: &mut Explanation,
) -> Result<(), Stop> {
    let followers = profile.followers();
    for (follower, strategy) in followers.iter().zip(profile.coalition.all_named(context.model, &profile.lists)) {
        let sentences =
            (0..follower.strategy.rules.len()).map(|index| sentence(context, &strategy, index, follower.classes));
        let rules = sentences.map(|sentence| RuleFacts { sentence, skipped: None, effects: Vec::new() }).collect();
        let is_worthwhile = for_one_point && !strategy.strategy.rules.iter().all(|rule| is_one_line(&rule.guard));
        let checklist = is_worthwhile.then(|| checklist(context, &strategy).ok()).flatten().unwrap_or_default();
        explanation.strategies.push(ExplainedStrategy { strategy, rules, checklist });
    }
    skipped::find(context, &followers, start, &mut explanation.strategies)
}

/// Adds the objective `base` of `query`, which has a `text` if it is one of several. `value_of` gives the guarantee of
/// all lists but the reply.
fn explain_objective(
    context: &Context,
    (query, text): (&Query, Option<&String>),
    base: &Objective,
    profile: &StrategyProfile,
    value_of: impl Fn(&[Follower]) -> Result<Interval, Stop>,
    Explanation { strategies, objectives, notes, .. }: &mut Explanation,
) -> Result<(), Failure> {
    let ((side, threshold), budget) = (side_and_threshold(query), &context.budget);
    let chooser = profile.chooser(query, context.space.game.player_count());
    let objective = objectives.push_mut(ExplainedObjective { text: text.cloned(), ..ExplainedObjective::default() });
    // For each list, what each of its rules does for this objective.
    let mut effects: Vec<Vec<&mut RuleEffect>> = (strategies.iter_mut())
        .map(|own| own.rules.iter_mut().map(|facts| facts.effects.push_mut(RuleEffect::default())).collect())
        .collect();
    if chooser.is_some() && matches!(query.measure, Measure::Probability(_)) {
        objective.play = horizon::failing_play(context, base, profile, side)?;
    }
    if !effects.is_empty() {
        let misses_bound = |bounds| {
            let verdict = |bound: &Threshold| bound.admits(&Value { bounds, exact: None }, &base.goal);
            text.is_some() && threshold.as_ref().and_then(verdict) == Some(false)
        };
        let followers = profile.coalition.followers(&profile.lists[..profile.coalition.searched.len()]);
        let value = value_of(&followers)?;
        (objective.value, objective.misses_bound) = ((!query.is_sure()).then_some(value), misses_bound(value));
        // Without a rule, the list of a limited opponent need not be total.
        let members = profile.coalition.declared.len() + profile.coalition.searched.len();
        for (member, effects) in effects.iter_mut().enumerate().take(members) {
            for (index, effect) in effects.iter_mut().enumerate() {
                let (mut shorter, mut others) = (followers[member].strategy.clone(), followers.clone());
                shorter.rules.remove(index);
                others[member].strategy = &shorter;
                let without = value_of(&others)?;
                effect.misses_bound = misses_bound(without);
                match query.is_sure() {
                    true => effect.holds_without = Some(without.lower > 0.0),
                    false => effect.without = Some((without, how_much_worse(side, value, without))),
                }
            }
        }
    }
    if query.is_sure() {
        return Ok(());
    }
    let Some(chooser) = chooser else {
        notes.push("unrestricted members follow no rules, so no reply or play is shown".into());
        return Ok(());
    };
    let mdp = SolvedMdp::new(context, &query.measure, base, profile, chooser)?;
    let rows = mdp.best_reply(budget)?;
    let chain = mdp.arena(|state, row| rows[state as usize] == row, budget)?;
    objective.value = Some(mdp.value());
    objective.reply = reply::describe(&mdp, &chain, side, budget)?;
    objective.play = Some(reply::likeliest(&mdp, &chain, side, budget)?);
    for (follower, effects) in effects.iter_mut().enumerate() {
        for (rule, effect) in effects.iter_mut().enumerate() {
            effect.usage = Some(reply::usage(&mdp, &chain, follower, rule, budget)?);
        }
    }
    Ok(())
}

/// How much worse `other` is for `side` than `value`: negative if it is better, and 0 if the bounds overlap.
fn how_much_worse(side: Side, value: Interval, other: Interval) -> f64 {
    match value.compare(&other) {
        Some(order) if order.is_ne() && (value.upper + other.upper).is_finite() => {
            side.sign() * value.minus(&other).shortest_decimal()
        }
        Some(order) if order.is_ne() => side.sign() * (value.upper - other.upper),
        _ => 0.0,
    }
}
