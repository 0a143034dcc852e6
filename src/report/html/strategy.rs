//! A strategy as a table of its rules.

use maud::{Markup, html};

use crate::check::NamedStrategy;
use crate::explain::{ExplainedObjective, ExplainedStrategy, RuleEffect, RuleFacts};
use crate::report::text::explanation as sentences;

pub fn rules(found: &NamedStrategy) -> Markup {
    table(found, &[], &[])
}

/// The rules with what they do for `objectives`, and their checklist if they have one.
pub fn explained_rules(explained: &ExplainedStrategy, objectives: &[ExplainedObjective]) -> Markup {
    html! {
        (table(&explained.strategy, &explained.rules, objectives))
        @if !explained.checklist.is_empty() {
            p { "The same as a checklist:" }
            ol { @for line in &explained.checklist { li { (line) } } }
        }
    }
}

/// What `sentence_for` says of a rule for each of `objectives`.
fn effects(
    facts: &RuleFacts,
    objectives: &[ExplainedObjective],
    sentence_for: fn(&RuleEffect) -> Option<String>,
) -> Markup {
    html! {
        @for (effect, objective) in facts.effects.iter().zip(objectives) {
            @if let Some(sentence) = sentence_for(effect) {
                @if let Some(text) = &objective.text { div { code { (text) } ": " (sentence) } } @else { (sentence) }
            }
        }
    }
}

/// `facts` explain the rules in their order. Without any, the table has only the rules.
fn table(found: &NamedStrategy, facts: &[RuleFacts], objectives: &[ExplainedObjective]) -> Markup {
    html! {
        h3 { (found.name) small { " for " (found.player) ", size " (found.size()) } }
        table.rules {
            thead { tr { th { "#" } th { "Rule" } @if !facts.is_empty() { th { "Use" } th { "Without it" } } } }
            @for (index, ((condition, action), comment)) in found.spelled_rules().zip(found.comments()).enumerate() {
                tr {
                    td { (index + 1) }
                    td {
                        code { (condition) " -> " (action) }
                        @if let Some(own) = facts.get(index) { small { (own.sentence) } }
                        @if let Some(own) = facts.get(index).and_then(|own| own.skipped.as_ref()) { small { (sentences::skipped(own)) } }
                        @if let Some(comment) = comment { small { code { (comment) } } }
                    }
                    @if let Some(own) = facts.get(index) {
                        td { (effects(own, objectives, |effect| effect.usage.map(sentences::usage))) }
                        td data-label="without it" { (effects(own, objectives, sentences::without)) }
                    }
                }
            }
        }
    }
}
