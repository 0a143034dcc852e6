//! Checks the query of each subsystem, and puts the answers together.

use super::assume_guarantee::Contract;
use crate::budget::{Budget, Stop};
use crate::check::answer::{Answer, Details, ParetoPoint, ParetoSet, SubsystemAnswer, Verdict};
use crate::check::context::{Context, Job};
use crate::check::operator::multi::guarantees;
use crate::check::property::{check_pareto_set, check_property};
use crate::diagnostic::Diagnostic;
use crate::program::{Formula, FormulaKind, Multi, Quantity, Subquery, Subsystem};
use crate::strategy::Condition;

/// The most vertices that the Pareto set of the product may have.
const MAX_POINTS: usize = 100_000;

/// The query as one with several objectives, if player 1 is its coalition.
fn as_multi(formula: &Formula) -> Option<Multi> {
    let multi = match &formula.kind {
        FormulaKind::Multi(multi) => (**multi).clone(),
        FormulaKind::Query(query) => {
            let (quantity, question) = (Quantity::Single(query.measure.clone()), query.question.clone());
            let subqueries = vec![Subquery { quantity, question, text: "[ C ]".into(), span: formula.span }];
            Multi { coalition: query.coalition.clone(), subqueries, claim: Condition::Atom(0) }
        }
        _ => return None,
    };
    matches!(&multi.coalition.as_ref()?.members[..], [only] if only.player == 0).then_some(multi)
}

/// The Cartesian product of two Pareto sets. Where both have an axis for one objective, the better guarantee holds.
fn joined(left: ParetoSet, right: &ParetoSet, budget: &Budget) -> Result<ParetoSet, Stop> {
    let mut axes = left.axes.clone();
    axes.extend(right.axes.iter().filter(|axis| !left.axes.contains(axis)).cloned());
    let both = |a: &ParetoPoint, b: &ParetoPoint| {
        let mut at = a.at.clone();
        for (axis, number) in right.axes.iter().zip(&b.at) {
            match left.axes.iter().position(|other| other == axis) {
                Some(shared) if (number.estimate() > at[shared].estimate()) == axis.larger => {
                    at[shared] = number.clone()
                }
                Some(_) => {}
                None => at.push(number.clone()),
            }
        }
        ParetoPoint { at, strategies: Vec::new(), plan: None }
    };
    let points = left.points.iter().flat_map(|a| right.points.iter().map(move |b| both(a, b))).collect();
    let gap = left.gap.into_iter().chain(right.gap).reduce(f64::max);
    let are_apart = axes.len() == left.axes.len() + right.axes.len();
    let mut set = ParetoSet { axes, points, convex: left.convex && right.convex && are_apart, gap };
    if !are_apart {
        set.remove_dominated(budget)?;
    }
    Ok(set)
}

/// `queries` has one formula for each subsystem.
pub fn check_subsystems(job: &Job, queries: &[Formula]) -> Result<Answer, Diagnostic> {
    let (multis, mut contract): (Vec<_>, _) = (queries.iter().map(as_multi).collect(), Contract::default());
    for (part, multi) in multis.iter().enumerate() {
        if let Some(multi) = multi {
            contract.add(job.model, part, multi)?;
        } else {
            let warning = Diagnostic::warning("this query says nothing about the whole system").at(queries[part].span);
            contract.warnings.push(warning.note("only a strategy of `<<1>>` is composed with those of the others"));
        }
    }
    let (mut answers, as_written) = (Vec::new(), contract.consequences());
    for (part, (query, multi)) in queries.iter().zip(&multis).enumerate() {
        // The product stretches each path of a subsystem by a factor of its own. So a bound on a ratio carries over for
        // certain only if it holds on almost every path, and not just in expectation.
        let almost_sure = Context { almost_sure_ratios: true, ..job.subsystem(part) };
        if let Some(multi) = multi.as_ref().filter(|_| job.settings.pareto) {
            // The bounds that other subsystems rely on stay as they are written.
            let mut free = guarantees(multi);
            free.retain(|&index| as_written.facts.iter().any(|fact| (fact.part, fact.index) == (part, index)));
            free.retain(|&index| !as_written.relied_on.iter().any(|fact| (fact.part, fact.index) == (part, index)));
            if !free.is_empty() {
                answers.push(check_pareto_set(almost_sure, multi, free, query.span)?);
                continue;
            }
        }
        let mut answer = check_property(job.subsystem(part), query)?;
        let has_ratio = multi
            .iter()
            .flat_map(|multi| &multi.subqueries)
            .any(|subquery| matches!(subquery.quantity, Quantity::Ratio { .. }));
        if has_ratio && matches!(answer.verdict, Verdict::Truth(Some(true))) {
            match check_property(almost_sure, query)? {
                stronger @ Answer { verdict: Verdict::Truth(Some(true)), .. } => answer = stronger,
                _ => {
                    contract.withdraw(part);
                    let warning =
                        Diagnostic::warning("this query does not carry over to the whole system").at(query.span);
                    contract
                        .warnings
                        .push(warning.note("it was met in expectation, but not shown for almost every path"));
                }
            }
        }
        answers.push(answer);
    }
    Ok(together(job, answers, contract))
}

/// The answer for the product: true if every subsystem meets its query, or else the product of their Pareto sets.
fn together(job: &Job, answers: Vec<Answer>, contract: Contract) -> Answer {
    let fails = |answer: &Answer| match &answer.verdict {
        Verdict::Set(set) => set.points.is_empty() && answer.unknown.is_none(),
        verdict => matches!(verdict, Verdict::Truth(Some(false))),
    };
    let failed = answers.iter().any(fails);
    let mut unknown = answers.iter().find_map(|answer| answer.unknown.clone()).filter(|_| !failed);
    let sets =
        || answers.iter().filter_map(|answer| if let Verdict::Set(set) = &answer.verdict { Some(set) } else { None });
    let (consequences, mut details) = (contract.consequences(), Details::default());
    let verdict = if job.settings.pareto {
        let too_many = sets().fold(1usize, |count, set| count.saturating_mul(set.points.len())) > MAX_POINTS;
        unknown = unknown.or(too_many.then(|| Stop::Limit(format!("the set has more than {MAX_POINTS} vertices"))));
        let unproved = answers.iter().any(|answer| matches!(answer.verdict, Verdict::Truth(None)));
        let nothing = ParetoPoint { at: Vec::new(), strategies: Vec::new(), plan: None };
        let points = Vec::from_iter((!failed && !unproved && !too_many).then_some(nothing));
        let (start, budget) =
            (ParetoSet { axes: Vec::new(), points, convex: true, gap: None }, job.budget.with_grace());
        let set = sets().try_fold(start, |all, set| joined(all, set, &budget));
        set.map_err(|stop| unknown = Some(stop)).map_or(Verdict::Truth(None), Verdict::Set)
    } else {
        details.composed_guarantees =
            if failed || unknown.is_some() { Vec::new() } else { consequences.texts(job.model) };
        Verdict::Truth(unknown.is_none().then_some(!failed))
    };
    let own = answers.iter().flat_map(|answer| answer.warnings.clone());
    let warnings = contract.warnings.iter().cloned().chain(consequences.warnings()).chain(own).collect();
    let part = |(subsystem, answer): (&Subsystem, Answer)| SubsystemAnswer { name: subsystem.name.clone(), answer };
    let exact = answers.iter().all(|answer| answer.exact);
    details.subsystems = job.model.subsystems.iter().zip(answers).map(part).collect();
    Answer { unknown, exact, details, warnings, ..Answer::bare(verdict) }
}
