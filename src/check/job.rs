//! The entry to this layer.

use super::answer::Answer;
use super::compose::check_subsystems;
use super::context::Job;
use super::property::check_property;
use crate::diagnostic::Diagnostic;
use crate::program::{Formula, FormulaKind};

/// Checks a property on the whole model or, if it is a `comp`, on the subsystems. A stop gives an answer that is
/// unknown.
pub fn check(job: &Job, formula: &Formula) -> Result<Answer, Diagnostic> {
    match &formula.kind {
        FormulaKind::Comp(queries) => check_subsystems(job, queries),
        _ => check_property(job.whole(), formula),
    }
}
