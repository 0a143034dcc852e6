//! Pareto sets, compositions and unrestricted strategies, as text and as JSON.

use std::fmt::{self, Formatter};

use serde_json::{Value as Json, json};

use super::{json as plain, text};
use crate::check::{Answer, ParetoPoint, ParetoSet, Plan, PlanMove, Verdict};
use crate::number::Rational;
use crate::solve::Side;

/// Longer sets are shown in full only as JSON.
const SHOWN_POINTS: usize = 50;

pub fn summary(set: &ParetoSet) -> String {
    match (set.points.len(), set.convex) {
        (0, _) => "nothing is achievable".into(),
        (1, true) => "a convex Pareto set with 1 vertex".into(),
        (count, true) => format!("a convex Pareto set with {count} vertices"),
        (count, false) => format!("a Pareto set of {}", text::counted(count, "point")),
    }
}

fn points(f: &mut Formatter<'_>, set: &ParetoSet, exact: bool) -> fmt::Result {
    for (number, axis) in (1..).zip(&set.axes) {
        writeln!(f, "  {number}: {} {}", if axis.larger { "max" } else { "min" }, axis.label)?;
    }
    for point in set.points.iter().take(SHOWN_POINTS) {
        let shown = |number: &crate::check::Number| number.fraction().filter(|_| exact).unwrap_or(number.to_string());
        writeln!(f, "  ({})", point.at.iter().map(shown).collect::<Vec<_>>().join(", "))?;
        text::strategies(f, &point.strategies, "    ")?;
    }
    if set.points.len() > SHOWN_POINTS {
        writeln!(f, "  and {} more; `--json` lists all", set.points.len() - SHOWN_POINTS)?;
    }
    match set.gap.filter(|&gap| gap > 0.0) {
        Some(gap) => {
            writeln!(f, "  nothing achievable passes these by more than {:.1e} of each objective's size", gap * 1.05)
        }
        None => Ok(()),
    }
}

/// The lines under the verdict.
pub fn details(f: &mut Formatter<'_>, answer: &Answer) -> fmt::Result {
    let details = &answer.details;
    if let Verdict::Set(set) = &answer.verdict
        && !set.points.is_empty()
    {
        points(f, set, answer.exact)?;
    }
    for (label, side, number) in &details.secured {
        let bound = if *side == Side::Max { "at least" } else { "at most" };
        writeln!(f, "  {label} is {bound} {}", text::number(number, answer.exact))?;
    }
    if let Some(plan) = &details.plan {
        writeln!(f, "  by a strategy with {} of state and memory", text::counted(plan.size, "pair"))?;
    }
    for part in &details.parts {
        let lines = fmt::from_fn(|f| text::details(f, &part.answer)).to_string();
        writeln!(f, "  {}: {}", part.name, text::verdict(&part.answer))?;
        lines.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
    }
    if !details.guarantees.is_empty() {
        writeln!(f, "  together, against opponents that let every subsystem move again and again:")?;
    }
    details.guarantees.iter().try_for_each(|guarantee| writeln!(f, "    {guarantee}"))
}

fn distribution(nodes: &[(usize, Rational)]) -> Json {
    nodes.iter().map(|(node, chance)| json!({"node": node, "probability": chance.to_string()})).collect()
}

fn plan(plan: &Plan) -> Json {
    if plan.nodes.is_empty() {
        return json!({"size": plan.size});
    }
    let step = |step: &PlanMove| {
        let chance = step.chance.as_ref().map(Rational::to_string);
        json!({"choice": step.choice, "actions": step.actions, "probability": chance, "next": distribution(&step.next)})
    };
    let nodes = plan.nodes.iter().map(|node| {
        json!({"state": node.state.iter().map(plain::value).collect::<Json>(), "moves": node.moves.iter().map(step).collect::<Json>()})
    });
    json!({"size": plan.size, "variables": plan.variables, "start": distribution(&plan.start), "nodes": nodes.collect::<Json>()})
}

/// Adds the fields for several objectives to a result.
pub fn fields(object: &mut Json, answer: &Answer) {
    let details = &answer.details;
    if let Verdict::Set(set) = &answer.verdict {
        let at = |point: &ParetoPoint| point.at.iter().map(plain::estimate).collect::<Json>();
        let fractions =
            |point: &ParetoPoint| point.at.iter().map(|number| number.fraction()).collect::<Option<Vec<_>>>();
        let point = |point: &ParetoPoint| json!({"value": at(point), "strategies": plain::strategies(&point.strategies), "plan": point.plan.as_ref().map(plan)});
        let axes = set
            .axes
            .iter()
            .map(|axis| json!({"objective": axis.label, "sense": if axis.larger { "max" } else { "min" }}));
        object["pareto"] = json!({
            "axes": axes.collect::<Json>(), "convex": set.convex, "gap": set.gap,
            "points": set.points.iter().map(point).collect::<Json>(),
        });
        if answer.unknown.is_none() {
            object["value"] = set.points.iter().map(at).collect();
        }
        if answer.exact {
            object["exact"] = json!(set.points.iter().map(fractions).collect::<Option<Vec<_>>>());
        }
    }
    let secured =
        details.secured.iter().map(|(label, _, number)| json!({"objective": label, "value": plain::estimate(number)}));
    let parts = details.parts.iter().map(|part| {
        let mut own = json!({"name": part.name, "status": if part.answer.unknown.is_some() { "unknown" } else { "solved" }, "value": null});
        plain::answer(&mut own, &part.answer);
        own
    });
    let lists: [(_, Vec<Json>); 3] = [
        ("secured", secured.collect()),
        ("parts", parts.collect()),
        ("guarantees", details.guarantees.iter().map(|g| json!(g)).collect()),
    ];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).for_each(|(key, list)| object[key] = list.into());
    details.plan.iter().for_each(|own| object["plan"] = plan(own));
}
