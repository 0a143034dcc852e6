//! The frame of the page: its head, the diagnostics, an overview of the results, and a section for each of them.

use std::path::Path;

use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{answer, curves};
use crate::input::Log;
use crate::report::Provenance;
use crate::report::results::{PointResults, PropertyResult};
use crate::report::text::ladder;
use crate::report::text::phrases::{Headline, assignments};

/// The page of a sweep with more points than this plots them all, but gives the results of only the first ones.
const MAX_DETAILED: usize = 200;

/// Terminal text without its styles.
fn plain(styled: impl ToString) -> String {
    anstream::adapter::strip_str(&styled.to_string()).to_string()
}

/// The verdict or value in its colour, and the remark that follows it.
fn headline(result: &PropertyResult) -> (Markup, String) {
    let error = || Headline { outcome: "error".into(), remark: String::new() };
    let Headline { outcome, remark } = result.answer.as_ref().map_or_else(error, ladder::headline);
    let class = ["true", "false", "unknown", "error"].contains(&outcome.as_str()).then_some(&outcome);
    (html! { strong class=[class] { (outcome) } }, remark.replace('\n', ";"))
}

fn title(result: &PropertyResult) -> Markup {
    html! { @if let Some(name) = &result.name { (name) ": " } code { (result.property) } }
}

fn result_section(result: &PropertyResult) -> Markup {
    let (outcome, remark) = headline(result);
    html! {
        h2 { (title(result)) }
        p { (outcome) (remark) }
        @if let Some(test) = result.test.as_ref().filter(|test| !test.passed) { p.error { "test failed: expected " (test.expected) } }
        @if let Some((answer, extras)) = result.answer.as_ref().zip(result.page.as_ref()) { (answer::body(answer, extras)) }
    }
}

/// The plots of a sweep, and a table of all results that links to their sections.
fn overview(points: &[PointResults]) -> Markup {
    let is_sweep = points.len() > 1;
    let properties: IndexSet<_> = points.iter().flat_map(|point| &point.results).map(|result| result.span).collect();
    html! {
        @if is_sweep && !properties.is_empty() { section { h2 { "Sweep" } .plots { @for &span in &properties { (curves::sweep(points, span)) } } } }
        @if !properties.is_empty() {
            section {
                h2 { "Results" }
                .scroll { table {
                    tr { @if is_sweep { th { "Constants" } } th { "Property" } th { "Result" } }
                    @for (number, point) in points.iter().enumerate().take(MAX_DETAILED) {
                        @for (index, result) in point.results.iter().enumerate() {
                            tr {
                                @if is_sweep { td { (assignments(&point.constants)) } }
                                td { a href={ "#result-" (number) "-" (index) } { (title(result)) } }
                                @let (outcome, remark) = headline(result);
                                td { (outcome) @if result.answer.as_ref().is_some_and(|own| own.details.opponent_range.is_some() || own.details.synthesis.is_some()) { (remark) } }
                            }
                        }
                    }
                } }
                @if points.len() > MAX_DETAILED { p.dim { "These are the first " (MAX_DETAILED) " points of " (points.len()) "; `--csv` has all." } }
            }
        }
    }
}

fn point_sections(number: usize, point: &PointResults) -> Markup {
    html! { @for (index, result) in point.results.iter().enumerate() { section id={ "result-" (number) "-" (index) } { (result_section(result)) } } }
}

fn provenance_section(Provenance { options, inputs, .. }: &Provenance) -> Markup {
    let command = shlex::try_join(options.iter().map(String::as_str)).unwrap_or_else(|_| options.join(" "));
    html! {
        section {
            h2 { "This run" }
            pre { "nsg " (command) }
            .scroll { table {
                tr { th { "Input" } th { "SHA-256" } }
                @for own in inputs { tr { td { (own.file) } td { code { (own.sha256) } } } }
            } }
        }
    }
}

/// The whole page. The names of the inputs make its title.
pub fn page(points: &[PointResults], provenance: &Provenance, log: &Log) -> String {
    let name = |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let files = provenance.inputs.iter().map(|own| name(&own.file)).collect::<Vec<_>>().join(", ");
    let summary = |point: &PointResults| {
        let parts = Some(assignments(&point.constants))
            .filter(|text| !text.is_empty())
            .into_iter()
            .chain(point.model.map(plain));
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
                p.dim { "Checked by nsg " (provenance.version) @if let [point] = points { " · " (summary(point)) } }
                @if !log.diagnostics.is_empty() {
                    section { h2 { "Diagnostics" } @for own in &log.diagnostics { pre { (log.sources.render(own, false)) } } }
                }
                (overview(points))
                @for (number, point) in points.iter().enumerate().take(MAX_DETAILED) {
                    @if points.len() == 1 { (point_sections(number, point)) } @else { details { summary { (summary(point)) } (point_sections(number, point)) } }
                }
                (provenance_section(provenance))
            }
        }
    };
    markup.into_string()
}
