//! The output of `nsg simulate --json`.
//!
//! A single play may have a billion steps, so it is written as it goes, by a [`StreamedPlay`]. However the command
//! ends, the pieces add up to one JSON document.

use serde::Serialize;

use super::equilibrium::EquilibriumRecord;
use super::number::{BoundsRecord, FORMAT, JsonFloat};
use super::play::StepRecord;
use super::strategy::StrategyRecord;
use crate::check::{SolvedMdp, Step};
use crate::number::Interval;
use crate::report::Provenance;
use crate::simulate::Estimates;

/// All fields but `play` and `stopped`. They are filled in as they become known, and left out until then.
#[derive(Default, Serialize)]
pub struct SimulationRecord {
    format: u32,
    #[serde(flatten)]
    provenance: Option<Provenance>,
    pub seed: u64,
    pub notes: Vec<String>,
    /// The strategies that the coalition of the property follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategies: Option<Vec<StrategyRecord>>,
    #[serde(flatten)]
    pub checked: Option<CheckedValueRecord>,
    /// With several objectives, the same for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objectives: Vec<CheckedValueRecord>,
    #[serde(flatten)]
    pub equilibrium: Option<EquilibriumRecord>,
    /// `random` or `worst`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponents: Option<&'static str>,
    /// The number of initial states that plays are drawn from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts: Option<usize>,
    #[serde(flatten)]
    pub estimates: Option<EstimatesRecord>,
}

/// The value that the model checker gives to the property, as the mean over the initial states that plays start in.
#[derive(Serialize)]
pub struct CheckedValueRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    objective: Option<String>,
    value: JsonFloat,
    #[serde(flatten)]
    bounds: BoundsRecord,
    /// With several initial states, the least and the greatest value of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<[JsonFloat; 2]>,
    /// With `greatest`, the values that the opponents can bring about against declared strategies.
    #[serde(skip_serializing_if = "Option::is_none")]
    least: Option<JsonFloat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    greatest: Option<JsonFloat>,
}

#[derive(Serialize)]
pub struct EstimatesRecord {
    runs: u64,
    unfinished: u64,
    estimates: Vec<EstimateRecord>,
}

/// A sample mean. Its bounds are a 95% confidence interval, and are not proved.
#[derive(Serialize)]
struct EstimateRecord {
    of: String,
    value: JsonFloat,
    #[serde(flatten)]
    interval: BoundsRecord,
}

/// A document whose `play` has begun. Each method gives the next piece of its text.
pub struct StreamedPlay {
    has_steps: bool,
}

fn compact(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("a record is valid JSON")
}

impl SimulationRecord {
    pub fn new(seed: u64, provenance: Provenance) -> Self {
        SimulationRecord { format: FORMAT, provenance: Some(provenance), seed, ..SimulationRecord::default() }
    }

    /// The indented text of the fields so far, with the object left open for more.
    fn opening(&self) -> String {
        let text = serde_json::to_string_pretty(self).expect("a record is valid JSON");
        text.strip_suffix("\n}").expect("an object with fields").into()
    }

    /// The whole of a document without a `play`. `stopped` says why the command ended early, if it did.
    pub fn text(&self, stopped: Option<&str>) -> String {
        self.opening() + &closing(stopped)
    }

    /// The text up to the first step of a play, and the writer of the rest.
    pub fn begin_play(&self) -> (String, StreamedPlay) {
        (self.opening() + ",\n  \"play\": {\n    \"steps\": [", StreamedPlay { has_steps: false })
    }
}

/// The last field and the end of a document.
fn closing(stopped: Option<&str>) -> String {
    format!(",\n  \"stopped\": {}\n}}\n", compact(stopped))
}

impl StreamedPlay {
    pub fn step(&mut self, step: &Step) -> String {
        let comma = if std::mem::replace(&mut self.has_steps, true) { "," } else { "" };
        format!("{comma}\n      {}", compact(StepRecord::new(step)))
    }

    /// The rest of the document. `ending` says why the play is over, and `stopped` why the command ended early.
    pub fn finish(self, ending: Option<&str>, stopped: Option<&str>) -> String {
        format!("\n    ],\n    \"loops_to\": null,\n    \"ending\": {}\n  }}{}", compact(ending), closing(stopped))
    }
}

impl CheckedValueRecord {
    /// `extremes` are the least and the greatest value that the opponents can bring about, if all members are declared.
    pub fn new(objective: Option<&str>, mdp: &SolvedMdp, extremes: Option<[Interval; 2]>) -> Self {
        CheckedValueRecord {
            objective: objective.map(String::from),
            value: JsonFloat::within(mdp.value()),
            bounds: BoundsRecord::new(mdp.value()),
            range: (mdp.roots().len() > 1).then(|| mdp.range().map(JsonFloat::within)),
            least: extremes.map(|[least, _]| JsonFloat::within(least)),
            greatest: extremes.map(|[_, greatest]| JsonFloat::within(greatest)),
        }
    }
}

impl EstimatesRecord {
    pub fn new(all: &Estimates) -> Self {
        let estimates = all.list.iter().map(|own| EstimateRecord {
            of: own.of.clone(),
            value: JsonFloat::new(own.mean),
            interval: BoundsRecord::new(own.interval),
        });
        EstimatesRecord { runs: all.runs, unfinished: all.unfinished, estimates: estimates.collect() }
    }
}
