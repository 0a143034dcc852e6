//! The output of `--html`: one page without scripts, which fetches nothing.

use std::path::PathBuf;

use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::plot::{Look, Series, chart};
use super::text::{assignments, verdict};
use super::{Checked, Run, explanation as words, play};
use crate::check::{Cause, Details, Explanation, Found, FrontPoint, Number, Play, RuleFacts, Verdict};
use crate::input::Log;
use crate::program::Type;

/// The page of a longer sweep plots every point, and gives the details of the first ones.
const MAX_DETAILED: usize = 200;

pub(super) fn plain(styled: impl ToString) -> String {
    anstream::adapter::strip_str(&styled.to_string()).to_string()
}

/// The verdict alone, and what is said after it.
fn outcome(checked: &Checked) -> (Markup, String) {
    let text = checked.answer.as_ref().map_or("error".into(), |answer| plain(verdict(answer)));
    let (head, rest) =
        text.split_at([", ", ": "].into_iter().filter_map(|joint| text.find(joint)).min().unwrap_or(text.len()));
    let class = ["true", "false", "unknown", "error"].contains(&head).then_some(head);
    (html! { strong class=[class] { (head) } }, rest.replace('\n', ";"))
}

fn title(checked: &Checked) -> Markup {
    html! { @if let Some(name) = &checked.name { (name) ": " } code { (checked.property) } }
}

pub(super) fn rules(found: &Found, facts: &[RuleFacts]) -> Markup {
    html! {
        h3 { (found.name) small { " for " (found.player) ", size " (found.size) } }
        table.rules {
            thead { tr { th { "#" } th { "Rule" } @if !facts.is_empty() { th { "Use" } th { "Without it" } } } }
            @for (index, (condition, action)) in found.rules.iter().enumerate() {
                tr {
                    td { (index + 1) }
                    td { code { (condition) " -> " (action) } @if let Some(own) = facts.get(index) { small { (own.sentence) } } }
                    @if let Some(own) = facts.get(index) {
                        td { (own.usage.map(words::usage).unwrap_or_default()) }
                        td data-label="without it" { (own.without.map(words::without).unwrap_or_default()) }
                    }
                }
            }
        }
    }
}

fn steps(shown: &Play) -> Markup {
    html! {
        table.rules {
            thead { tr { th { "Step" } th { "State" } th { "Then" } } }
            @for (index, step, before) in play::shown(shown) {
                @if index > 0 && before.is_none() { tr { td { "…" } } }
                tr { td { (index) } td { code { (play::arrival(step, before)) } } td { (play::departure(step)) } }
            }
        }
        @if let Some(index) = shown.loops_to { p.dim { "back to step " (index) ", for ever" } }
    }
}

fn explanation(own: &Explanation) -> Markup {
    html! {
        @if let Some(shortfall) = &own.shortfall {
            h3 { "why not: " (words::cause(shortfall)) }
            ul { @for line in words::margins(shortfall) { li { (line) } } }
            @if let Cause::Size(larger) = &shortfall.cause {
                p { "This is enough:" }
                @for found in larger { pre { (found.text()) } }
            }
            @if shortfall.best.is_some() && !own.strategies.is_empty() { p { "The best within the bound is explained below." } }
        }
        @for explained in &own.strategies { (rules(&explained.strategy, &explained.rules)) }
        @if let Some(reply) = &own.reply {
            h3 { (words::reply_heading(reply)) }
            ul { @for line in words::reply_lines(reply) { li { (line) } } }
        }
        @if let Some(likeliest) = &own.play {
            h3 { (words::play_heading(likeliest)) }
            (steps(&likeliest.play))
            @if let Some(ending) = likeliest.ending { p.dim { (ending) } }
        }
    }
}

fn front(details: &Details) -> Markup {
    let Some(front) = details.front.as_ref().filter(|front| front.len() > 1) else { return html! {} };
    let value = |point: &FrontPoint| point.value.estimate().filter(|_| point.solved).unwrap_or(f64::NAN);
    let points: Vec<_> = front.iter().map(|point| (point.size as f64, value(point))).collect();
    let unrestricted = details.unrestricted.map(|bounds| Series {
        name: "unrestricted".into(),
        points: points.iter().map(|point| (point.0, bounds.shortest_decimal())).collect(),
        look: Look::Reference,
    });
    let own = Series { name: "the best of that size".into(), points, look: Look::Line };
    html! {
        (chart("Value against size", "size", "value", &[own].into_iter().chain(unrestricted).collect::<Vec<_>>()))
        @if front.iter().any(|point| !point.solved) { p.dim { "Sizes that were not settled in time are left out." } }
    }
}

fn result(checked: &Checked) -> Markup {
    let (head, rest) = outcome(checked);
    html! {
        h2 { (title(checked)) }
        p { (head) (rest) }
        @if let Some(details) = &checked.illustrated {
            ul.dim {
                @if let Some(bounds) = details.unrestricted { li { "unrestricted: " (Number::Within(bounds)) } }
                @for (player, atoms) in &details.atoms { li { "atoms of " (player) ": " code { (if atoms.is_empty() { "none".into() } else { atoms.join(", ") }) } } }
                @for gap in &details.gaps { li { "no rule of " (gap.player) " decides in " code { (gap.state) } ", so the opponents choose there" } }
                @for (state, value) in &details.printed { li { code { (state) } ": " (value) } }
            }
            @if let Some(trace) = &details.trace { (steps(trace)) }
            @if let Some(answer) = &checked.answer { (super::pareto::section(answer)) }
            (front(details))
            @if details.explanation.as_ref().is_none_or(|own| own.strategies.is_empty()) {
                @for found in &details.strategies { (rules(found, &[])) }
            }
            @if let Some(own) = &details.explanation {
                (explanation(own))
                @for note in own.notes.iter().filter(|_| !own.strategies.is_empty()) { p.dim { (note) } }
            }
        }
    }
}

/// Property number `index` against the last constant that varies, with a line for each choice of the others.
fn sweep(runs: &[Run], index: usize) -> Markup {
    let first = &runs[0].constants;
    let varying: Vec<&String> =
        first.keys().filter(|&name| runs.iter().any(|run| run.constants[name] != first[name])).collect();
    let Some(&across) = varying.iter().rfind(|&&name| first[name].ty() != Type::Bool) else { return html! {} };
    let (mut lines, mut is_truth) = (IndexMap::<(bool, String), Vec<(f64, f64)>>::new(), false);
    for run in runs {
        let answer = run
            .results
            .get(index)
            .and_then(|checked| checked.answer.as_ref())
            .filter(|answer| answer.unknown.is_none());
        let value = answer.and_then(|answer| match &answer.verdict {
            Verdict::Truth(truth) => truth.map(f64::from).inspect(|_| is_truth = true),
            Verdict::Number(number) => number.estimate(),
            _ => None,
        });
        let others =
            varying.iter().filter(|&&name| name != across).map(|&name| format!("{name}={}", run.constants[name]));
        let (name, x) = (others.collect::<Vec<_>>().join(", "), run.constants[across].float());
        if let Some(bounds) = answer.and_then(|answer| answer.details.unrestricted).filter(|_| name.is_empty()) {
            lines.entry((true, "unrestricted".into())).or_default().push((x, bounds.shortest_decimal()));
        }
        lines
            .entry((false, if name.is_empty() { "value".into() } else { name }))
            .or_default()
            .push((x, value.unwrap_or(f64::NAN)));
    }
    lines.sort_by_cached_key(|key, _| key.0);
    let series: Vec<_> = lines
        .into_iter()
        .map(|((is_reference, name), points)| Series {
            name,
            points,
            look: if is_reference { Look::Reference } else { Look::Line },
        })
        .collect();
    let checked = runs.iter().find_map(|run| run.results.get(index)).expect("a result");
    chart(
        checked.name.as_ref().unwrap_or(&checked.property),
        across,
        if is_truth { "true = 1" } else { "value" },
        &series,
    )
}

fn overview(runs: &[Run]) -> Markup {
    let is_sweep = runs.len() > 1;
    let count = runs.iter().map(|run| run.results.len()).max().unwrap_or(0);
    html! {
        @if is_sweep && count > 0 { section { h2 { "Sweep" } .plots { @for index in 0..count { (sweep(runs, index)) } } } }
        @if count > 0 {
            section {
                h2 { "Results" }
                .scroll { table {
                    tr { @if is_sweep { th { "Constants" } } th { "Property" } th { "Result" } }
                    @for (point, run) in runs.iter().enumerate().take(MAX_DETAILED) {
                        @for (index, checked) in run.results.iter().enumerate() {
                            tr {
                                @if is_sweep { td { (assignments(&run.constants)) } }
                                td { a href={ "#result-" (point) "-" (index) } { (title(checked)) } }
                                td { (outcome(checked).0) }
                            }
                        }
                    }
                } }
                @if runs.len() > MAX_DETAILED { p.dim { "These are the first " (MAX_DETAILED) " points of " (runs.len()) "; `--csv` has all." } }
            }
        }
    }
}

fn point(number: usize, run: &Run) -> Markup {
    html! { @for (index, checked) in run.results.iter().enumerate() { section id={ "result-" (number) "-" (index) } { (result(checked)) } } }
}

pub fn page(runs: &[Run], inputs: &[PathBuf], log: &Log) -> String {
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let files = inputs.iter().map(name).collect::<Vec<_>>().join(", ");
    let summary = |run: &Run| {
        let parts =
            Some(assignments(&run.constants)).filter(|text| !text.is_empty()).into_iter().chain(run.model.map(plain));
        parts.collect::<Vec<_>>().join(" · ")
    };
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (files) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (files) }
                p.dim { "Checked by nsg " (env!("CARGO_PKG_VERSION")) @if let [run] = runs { " · " (summary(run)) } }
                @if !log.diagnostics.is_empty() {
                    section { h2 { "Diagnostics" } @for own in &log.diagnostics { pre { (log.sources.render(own, false)) } } }
                }
                (overview(runs))
                @for (number, run) in runs.iter().enumerate().take(MAX_DETAILED) {
                    @if runs.len() == 1 { (point(number, run)) } @else { details { summary { (summary(run)) } (point(number, run)) } }
                }
            }
        }
    };
    markup.into_string()
}
