//! The output of `--csv`: a row for each property at each point of a sweep.

use serde_json::Value as Json;

use super::{Run, json};

/// Those of `--json`, with the same meaning.
const FIELDS: [&str; 7] = ["name", "property", "status", "value", "lower", "upper", "exact"];

/// A spreadsheet would run text that starts like a formula, and shows it as text after a `'`.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

fn cell(field: &Json) -> String {
    match field {
        Json::Null => String::new(),
        Json::String(text) => inert(text),
        other => other.to_string(),
    }
}

pub fn table(runs: &[Run]) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let constants = runs.first().into_iter().flat_map(|run| run.constants.keys().map(String::as_str));
    writer.write_record(constants.chain(FIELDS).chain(["size", "states", "seconds"]))?;
    for run in runs {
        let fields = json::run(run);
        for (checked, result) in run.results.iter().zip(fields["results"].as_array().into_iter().flatten()) {
            let found = checked.answer.iter().flat_map(|answer| &answer.details.strategies);
            let size = Json::from(found.map(|found| found.size).reduce(|a, b| a + b));
            let constants = run.constants.keys().map(|name| &fields["constants"][name]);
            let rest = [&size, &fields["model"]["states"], &result["seconds"]];
            writer.write_record(constants.chain(FIELDS.map(|field| &result[field])).chain(rest).map(cell))?;
        }
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
