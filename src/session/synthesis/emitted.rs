//! The file of `--emit`: the best strategies, under notes that say what they were found for.

use crate::check::{Answer, Job, Verdict};
use crate::diagnostic::Diagnostic;
use crate::report::emit::{self, EmitFormat};
use crate::report::text::secured;

/// Refuses a run of several `properties` or `points`, whose strategies one file cannot hold.
pub fn admit_emit(properties: usize, points: usize) -> Result<(), Diagnostic> {
    let error = Diagnostic::error("`--emit` writes the strategies for one property, with one value for each constant");
    match (properties, points) {
        (2.., _) => Err(error.help("choose a property with `--only`")),
        (_, 2..) => Err(error.help("give `--const` no range or list")),
        _ => Ok(()),
    }
}

/// The text for the strategies of `answer`, which is that to `property` of the model that `origin` names. `None` if
/// there are none, or if they are not proved to meet its threshold.
pub fn emitted(
    job: &Job,
    answer: &Answer,
    origin: String,
    property: &str,
    format: EmitFormat,
) -> Result<Option<String>, Diagnostic> {
    let is_unmet = matches!(answer.verdict, Verdict::Truth(None | Some(false)));
    let details = &answer.details;
    if is_unmet || details.strategies.is_empty() {
        return Ok(None);
    }
    let start = details.start.as_ref().map_or(String::new(), |start| format!(", from the state ({})", start.state));
    let each =
        details.objective_guarantees.iter().map(|(label, side, value)| format!("{label} {}", secured(*side, value)));
    let only = details.guarantee.iter().filter(|_| details.objective_guarantees.is_empty());
    let guarantees = only.map(|(side, value)| secured(*side, value)).chain(each);
    let mut notes = vec![origin, format!("Property: {property}")];
    notes.extend(guarantees.map(|own| format!("Guarantee: {own}{start}")));
    Ok(Some(emit::text(&job.whole(), &answer.details.strategies, &notes, format)?))
}
