//! A strategy as a table of its rules.

use maud::{Markup, html};

use crate::check::NamedStrategy;
use crate::explain::RuleFacts;
use crate::report::text::explanation as sentences;

/// `facts` explain the rules in their order. Without any, the table has only the rules.
pub fn rules(found: &NamedStrategy, facts: &[RuleFacts]) -> Markup {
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
                        @if let Some(comment) = comment { small { code { (comment) } } }
                    }
                    @if let Some(own) = facts.get(index) {
                        td { (own.usage.map(sentences::usage).unwrap_or_default()) }
                        td data-label="without it" { (sentences::without(own).unwrap_or_default()) }
                    }
                }
            }
        }
    }
}
