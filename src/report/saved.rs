//! The output of `--save-strategies`: declarations for a property file.

use indexmap::IndexMap;

use super::Run;
use super::text::assignments;
use crate::check::Found;
use crate::syntax::Identifiers;

/// Each list once, under the properties that it was found for. The second of a name gets `_2`, and so on.
pub fn fragment(runs: &[Run]) -> String {
    let mut origins = IndexMap::<String, (&Found, Vec<String>)>::new();
    for (run, checked) in runs.iter().flat_map(|run| run.results.iter().map(move |checked| (run, checked))) {
        for found in checked.answer.iter().flat_map(|answer| &answer.details.strategies) {
            let constants =
                if run.constants.is_empty() { String::new() } else { format!(" with {}", assignments(&run.constants)) };
            let verb = if checked.status() == "solved" { "Found" } else { "The best so far" };
            let origin = format!("// {verb} for {}{constants}\n", checked.property.replace(char::is_control, " "));
            origins.entry(found.text()).or_insert((found, Vec::new())).1.push(origin);
        }
    }
    let mut taken = Identifiers::default();
    let declaration = |(found, comments): (&Found, Vec<String>)| {
        let name = taken.add(&found.name);
        format!("{}{}\n", comments.concat(), Found { name, ..found.clone() }.text())
    };
    origins.into_values().map(declaration).collect::<Vec<_>>().join("\n")
}
