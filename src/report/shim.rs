//! SHIM: the old names.
#![allow(unused)]
use super::results::*;
use crate::check::{Answer, Details};

use crate::explain::Explanations;

#[derive(Clone)]
pub struct Run {
    pub constants: crate::program::Constants,
    pub model: Option<Built>,
    pub results: Vec<Checked>,
}

pub use super::results::ModelSummary as Built;

#[derive(Clone)]
pub struct Checked {
    pub name: Option<String>,
    pub property: String,
    pub answer: Option<Answer>,
    pub illustrated: Option<Details>,
    pub seconds: f64,
    pub test: Option<(String, bool)>,
}

fn explanations(details: &Details) -> Explanations {
    let subsystems = details.parts.iter().map(|part| part.answer.details.explanation.clone()).collect();
    Explanations { property: details.explanation.clone(), subsystems }
}

impl From<Checked> for PropertyResult {
    fn from(Checked { name, property, answer, illustrated, seconds, test }: Checked) -> Self {
        let page = illustrated.map(|own| PageExtras { explanations: explanations(&own), front: own.front });
        let explanations = answer.as_ref().map(|own| explanations(&own.details)).unwrap_or_default();
        let test = test.map(|(expected, passed)| TestResult { expected, passed });
        PropertyResult { name, property, answer, explanations, page, seconds, test }
    }
}

impl From<Run> for PointResults {
    fn from(Run { constants, model, results }: Run) -> Self {
        PointResults { constants, model, results: results.into_iter().map(Into::into).collect() }
    }
}

impl std::fmt::Display for Checked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        PropertyResult::from(self.clone()).fmt(f)
    }
}

pub fn upgraded(runs: &[impl Clone + Into<PointResults>]) -> Vec<PointResults> {
    runs.iter().cloned().map(Into::into).collect()
}

pub mod saved {
    pub use crate::report::strategy_file::declarations as fragment;
}

pub mod play {
    pub use crate::report::text::play::{arrival_line, departure_line};
    pub fn step_json(step: &crate::check::Step) -> serde_json::Value {
        serde_json::json!(crate::report::json::StepRecord::new(step))
    }
}

pub mod simulation {
    pub use crate::report::text::simulation::{checked_value as checked, estimates, offers};
    use serde_json::{Value, json};
    pub fn checked_json(
        object: &mut Value,
        course: &crate::check::SolvedMdp,
        extremes: Option<[crate::number::Interval; 2]>,
    ) {
        let Value::Object(fields) = json!(crate::report::json::CheckedValueRecord::new(course, extremes)) else {
            return;
        };
        fields.into_iter().for_each(|(key, field)| object[key] = field);
    }
    pub fn estimates_json(all: &crate::simulate::Estimates) -> Value {
        json!(crate::report::json::EstimatesRecord::new(all))["estimates"].take()
    }
}

pub fn answer(object: &mut serde_json::Value, answer: &Answer) {
    *object = serde_json::json!(super::json::AnswerRecord::new(answer, &Explanations::default()));
}

pub fn strategies(found: &[crate::check::NamedStrategy]) -> serde_json::Value {
    serde_json::json!(super::json::StrategyRecord::all(found))
}

pub fn document(runs: &[Run], log: &crate::input::Log) -> serde_json::Value {
    serde_json::json!(super::json::CheckRecord::new(&upgraded(runs), log))
}
