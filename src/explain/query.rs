//! Puts together the explanation of a property's first operator, in the first initial state.

use super::explanation::{ExplainedStrategy, Explanation, Explanations, RuleFacts};
use super::sentences::sentence;
use super::{reply, shortfall};
use crate::budget::Stop;
use crate::check::{
    Answer, AnsweredQuery, Context, Explainable, Job, SolvedMdp, StrategyProfile, objective_of, side_and_threshold,
    with_look_alikes, worst_guarantee,
};
use crate::evaluate::{Follower, guarantee};
use crate::explore::Failure;
use crate::number::{Interval, Scalar};
use crate::program::{Formula, FormulaKind, Query};
use crate::solve::Side;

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
    let answered = match &answer.explainable {
        Explainable::Nothing => return None,
        Explainable::NoQuery => {
            let note = || "only a `P`, `R` or `S` operator with one objective is explained".into();
            explanation.notes.extend(answer.details.trace.is_none().then(note));
            return Some(explanation);
        }
        Explainable::Query(answered) => answered,
    };
    if !matches!(formula.kind, FormulaKind::Query(_)) {
        explanation.notes.push("this explains the property's first operator, by itself".into());
    }
    if let ([first, _, ..], false) = (context.initial(), answered.is_robust) {
        explanation.notes.push(format!("this explains the first initial state, {}", context.space.describe(*first)));
    }
    match &answered.worst {
        Some(worst) if worst.point_count > 1 => explanation.notes.push("this explains only the worst point".into()),
        Some(worst) if worst.start_count > 1 => explanation.notes.push("plays are from the worst start".into()),
        _ => {}
    }
    match explain_query(context, answered, &mut explanation) {
        Ok(()) => {}
        Err(Failure::Stopped(stop)) => explanation.notes.push(format!("not all is explained: {stop}")),
        Err(Failure::Error(error)) => explanation.notes.push(format!("not all is explained: {}", error.message)),
    }
    Some(explanation)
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
    explain_rules(context, query, &profile, value_of, explanation)?;
    if query.is_sure() {
        return Ok(());
    }
    let Some(chooser) = profile.chooser(query, context.space.game.player_count()) else {
        explanation.notes.push("unrestricted members follow no rules, so no reply or play is shown".into());
        return Ok(());
    };
    let mdp = SolvedMdp::new(context, &query.measure, &base, &profile, chooser)?;
    let rows = mdp.best_reply(budget)?;
    let chain = mdp.arena(|state, row| rows[state as usize] == row, budget)?;
    explanation.value = Some(mdp.value());
    explanation.reply = reply::describe(&mdp, &chain, side, budget)?;
    explanation.play = Some(reply::likeliest(&mdp, &chain, side, budget)?);
    for (follower, explained) in explanation.strategies.iter_mut().enumerate() {
        for (rule, facts) in explained.rules.iter_mut().enumerate() {
            facts.usage = Some(reply::usage(&mdp, &chain, follower, rule, budget)?);
        }
    }
    Ok(())
}

/// Adds each rule as a sentence, and what the lists would guarantee without it. `value_of` gives the guarantee of all
/// lists but the reply.
fn explain_rules(
    context: &Context,
    query: &Query,
    profile: &StrategyProfile,
    value_of: impl Fn(&[Follower]) -> Result<Interval, Stop>,
    explanation: &mut Explanation,
) -> Result<(), Stop> {
    let followers = profile.followers();
    for (follower, strategy) in followers.iter().zip(profile.coalition.all_named(context.model, &profile.lists)) {
        let facts = |index| RuleFacts {
            sentence: sentence(&strategy, index, follower.classes),
            usage: None,
            without: None,
            holds_without: None,
        };
        let rules = (0..follower.strategy.rules.len()).map(facts).collect();
        explanation.strategies.push(ExplainedStrategy { strategy, rules });
    }
    if followers.is_empty() {
        return Ok(());
    }
    let followers = profile.coalition.followers(&profile.lists[..profile.coalition.searched.len()]);
    let (side, value) = (query.question.side(), value_of(&followers)?);
    explanation.value = (!query.is_sure()).then_some(value);
    // Without a rule, the list of a limited opponent need not be total.
    let members = profile.coalition.declared.len() + profile.coalition.searched.len();
    for (member, explained) in explanation.strategies.iter_mut().enumerate().take(members) {
        for (index, facts) in explained.rules.iter_mut().enumerate() {
            let (mut shorter, mut others) = (followers[member].strategy.clone(), followers.clone());
            shorter.rules.remove(index);
            others[member].strategy = &shorter;
            let without = value_of(&others)?;
            match query.is_sure() {
                true => facts.holds_without = Some(without.lower > 0.0),
                false => facts.without = Some((without, how_much_worse(side, value, without))),
            }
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
