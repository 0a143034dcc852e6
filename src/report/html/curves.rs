//! The charts of a value against size, and against a constant that is swept.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::plot::{Look, Series, chart};
use crate::check::{Answer, FrontPoint, Number, Verdict};
use crate::diagnostic::Span;
use crate::number::Interval;
use crate::program::{ExprValue, Type};
use crate::report::results::PointResults;

impl Series {
    /// Adds `number` at `x`: as a point if it is `solved`, and otherwise as an error bar over its bounds.
    fn add(&mut self, x: f64, number: &Number, solved: bool) {
        self.points.push((x, number.estimate().filter(|_| solved).unwrap_or(f64::NAN)));
        self.unknown.extend((!solved).then(|| (x, number.bounds())));
    }
}

/// Plots the best value against the bound on size, with the `unrestricted` value to compare with. One size makes no
/// plot.
pub fn front(front: &[FrontPoint], unrestricted: Option<Interval>) -> Markup {
    if front.len() <= 1 {
        return html! {};
    }
    let mut own = Series { name: "the best of that size".into(), ..Series::default() };
    front.iter().for_each(|point| own.add(point.size as f64, &point.value, point.solved));
    let unrestricted = unrestricted.map(|bounds| Series {
        name: "unrestricted".into(),
        points: own.points.iter().map(|point| (point.0, bounds.shortest_decimal())).collect(),
        unknown: Vec::new(),
        look: Look::Reference,
    });
    chart("Value against size", "size", "value", &[own].into_iter().chain(unrestricted).collect::<Vec<_>>())
}

/// The value of the strategies that `nsg synth` has found for an optimum. It is known even where the optimum is not.
fn synthesised_value(answer: &Answer) -> Option<&Number> {
    let is_optimum = answer.details.synthesis.is_some() && matches!(answer.verdict, Verdict::Number(_));
    answer.details.guarantee.as_ref().filter(|_| is_optimum).map(|(_, value)| value)
}

/// The least and the greatest value to plot for `answer`, or `None` for a Pareto set. A verdict is plotted as 0 or 1,
/// and an answer of which nothing is known as the interval `anything`.
fn heights(answer: &Answer, anything: Interval) -> Option<[Number; 2]> {
    let ends = answer
        .details
        .opponent_range
        .as_ref()
        .filter(|_| answer.details.operators.is_empty() && answer.unknown.is_none());
    Some(match (&answer.verdict, ends) {
        (Verdict::Truth(Some(truth)), _) => [(); 2].map(|()| Number::Known(ExprValue::Int((*truth).into()))),
        (Verdict::Truth(None), _) => [(); 2].map(|()| Number::Within(anything)),
        (_, Some(ends)) => ends.clone(),
        (Verdict::Range(least, greatest), _) => [least.clone(), greatest.clone()],
        (Verdict::Number(number), _) => [(); 2].map(|()| synthesised_value(answer).unwrap_or(number).clone()),
        (Verdict::Set(_), _) => return None,
    })
}

/// Plots the property at `span` against the last numeric constant that varies, with a line for each choice of the other
/// constants. If any answer is a range, each choice gets two lines, for the least and the greatest value.
pub fn sweep(points: &[PointResults], span: Span) -> Markup {
    let first = &points[0].constants;
    let varying: Vec<&String> =
        first.keys().filter(|&name| points.iter().any(|point| point.constants[name] != first[name])).collect();
    let Some(&across) = varying.iter().rfind(|&&name| first[name].ty() != Type::Bool) else { return html! {} };
    let results = points.iter().filter_map(|point| Some((point, point.results.iter().find(|own| own.span == span)?)));
    let mut results = Vec::from_iter(results);
    let answers = || results.iter().flat_map(|(_, result)| &result.answer);
    let is_truth = answers().any(|answer| matches!(answer.verdict, Verdict::Truth(Some(_))));
    let anything = if is_truth { Interval::UNIT } else { Interval::ANY };
    let has_range = answers().filter_map(|answer| heights(answer, anything)).any(|[least, greatest]| least != greatest);
    let ends = if has_range { &["least", "greatest"][..] } else { &[""] };
    // The user may have listed the values of the constant in any order.
    results.sort_by(|(a, _), (b, _)| a.constants[across].float().total_cmp(&b.constants[across].float()));
    let failed = Answer::bare(Verdict::Number(Number::Nothing));
    let mut lines = IndexMap::<String, Series>::new();
    let mut unrestricted = Series { name: "unrestricted".into(), look: Look::Reference, ..Series::default() };
    for (point, result) in &results {
        let others: Vec<String> = (varying.iter().filter(|&&name| name != across))
            .map(|&name| format!("{name}={}", point.constants[name]))
            .collect();
        let x = point.constants[across].float();
        let answer = result.answer.as_ref().unwrap_or(&failed);
        let bounds = answer.details.unrestricted.filter(|_| others.is_empty());
        unrestricted.points.extend(bounds.map(|bounds| (x, bounds.shortest_decimal())));
        for (&end, number) in ends.iter().zip(heights(answer, anything).into_iter().flatten()) {
            let name: Vec<&str> =
                others.iter().map(String::as_str).chain([end]).filter(|part| !part.is_empty()).collect();
            let name = if name.is_empty() { "value".into() } else { name.join(", ") };
            let line = lines.entry(name.clone()).or_insert(Series { name, ..Series::default() });
            line.add(x, &number, answer.unknown.is_none() || synthesised_value(answer).is_some());
        }
    }
    let series: Vec<_> = lines.into_values().chain(Some(unrestricted).filter(|own| !own.points.is_empty())).collect();
    let [first, last] =
        [0, results.len() - 1].map(|index| results[index].1.name.as_ref().unwrap_or(&results[index].1.property));
    chart(
        &if first == last { first.clone() } else { format!("{first} to {last}") },
        across,
        if is_truth { "true = 1" } else { "value" },
        &series,
    )
}
