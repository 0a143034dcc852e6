//! The whole output of `nsg check --json`.

use serde::Serialize;

use super::answer::AnswerRecord;
use super::number::{FORMAT, NamedValues};
use crate::diagnostic::{Diagnostic, Sources};
use crate::input::Log;
use crate::report::Provenance;
use crate::report::results::{ModelSummary, PointResults, PropertyResult, TestResult};

#[derive(Serialize)]
pub struct CheckRecord {
    format: u32,
    #[serde(flatten)]
    provenance: Provenance,
    runs: Vec<RunRecord>,
    diagnostics: Vec<DiagnosticRecord>,
}

/// The results at one point of a sweep.
#[derive(Serialize)]
pub struct RunRecord {
    pub constants: NamedValues<String>,
    pub model: Option<ModelRecord>,
    pub results: Vec<ResultRecord>,
}

#[derive(Serialize)]
pub struct ModelRecord {
    #[serde(rename = "type")]
    kind: String,
    pub states: usize,
    choices: usize,
    transitions: usize,
    seconds: f64,
}

#[derive(Serialize)]
pub struct ResultRecord {
    pub name: Option<String>,
    pub property: String,
    #[serde(flatten)]
    pub answer: AnswerRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<TestResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verify: Option<String>,
    pub seconds: f64,
}

#[derive(Serialize)]
struct DiagnosticRecord {
    /// `error` or `warning`.
    severity: &'static str,
    message: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    notes: Vec<String>,
}

impl CheckRecord {
    pub fn new(points: &[PointResults], provenance: Provenance, log: &Log) -> Self {
        let diagnostics = log.diagnostics.iter().map(|own| DiagnosticRecord::new(own, &log.sources)).collect();
        CheckRecord { format: FORMAT, provenance, runs: points.iter().map(RunRecord::new).collect(), diagnostics }
    }

    /// The document, indented and with a final newline.
    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a record is valid JSON") + "\n"
    }
}

impl RunRecord {
    pub fn new(point: &PointResults) -> Self {
        RunRecord {
            constants: NamedValues::of_constants(&point.constants),
            model: point.model.map(ModelRecord::new),
            results: point.results.iter().map(ResultRecord::new).collect(),
        }
    }
}

impl ModelRecord {
    fn new(ModelSummary { kind, counts, seconds, .. }: ModelSummary) -> Self {
        let (states, choices, transitions) = (counts.states, counts.choices, counts.transitions);
        ModelRecord { kind: kind.to_string(), states, choices, transitions, seconds }
    }
}

impl ResultRecord {
    fn new(result: &PropertyResult) -> Self {
        let answer = result.answer.as_ref().map(|answer| AnswerRecord::new(answer, &result.explanations));
        ResultRecord {
            name: result.name.clone(),
            property: result.property.clone(),
            answer: answer.unwrap_or_default(),
            test: result.test.clone(),
            verify: result.verify.clone(),
            seconds: result.seconds,
        }
    }
}

impl DiagnosticRecord {
    fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let (line, column) = diagnostic.span.map(|span| sources.position(span)).unzip();
        DiagnosticRecord {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            message: sources.message(diagnostic),
            file: diagnostic.span.map(|span| sources.name(span.file).into()),
            line,
            column,
            notes: diagnostic.notes.clone(),
        }
    }
}
