//! The table of an optimal unrestricted policy, or of an equilibrium's profile, as CSV or as JSON.
//! Both have the same columns and cells.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::csv::{scalar_cell, text_cell};
use super::json::{FORMAT, JsonFloat, JsonScalar};
use crate::check::{ChoiceName, PolicyEntry, PolicyTable, ProfileTable, Situation};
use crate::explore::StateSpace;
use crate::game::StateId;
use crate::objective::MemoryKind;
use crate::program::{Model, ModelKind};
use crate::syntax::Identifiers;

#[derive(Serialize)]
#[serde(untagged)]
enum PolicyCell {
    Scalar(Option<JsonScalar>),
    Text(String),
}

/// What unrestricted strategies do, state by state.
pub enum StrategyTable<'a> {
    Policy(PolicyTable<'a>),
    Profile(ProfileTable<'a>),
}

#[derive(Serialize)]
struct PolicyRecord<'a> {
    format: u32,
    columns: Vec<String>,
    #[serde(serialize_with = "serialize_rows")]
    rows: &'a StrategyTable<'a>,
}

impl StrategyTable<'_> {
    /// The names of the columns. The variables keep theirs, so another column of such a name gets a suffix.
    fn columns(&self) -> Vec<String> {
        let (model, others) = match self {
            StrategyTable::Policy(table) => (table.model, policy_columns(table)),
            StrategyTable::Profile(table) => (table.model, profile_columns(table)),
        };
        let variables =
            model.variables.iter().filter(|variable| !variable.is_label()).map(|variable| variable.name.clone());
        let mut taken = Identifiers::from_iter(variables.clone());
        variables.chain(others.iter().map(|name| taken.add(name))).collect()
    }

    fn rows(&self) -> Box<dyn Iterator<Item = Vec<PolicyCell>> + '_> {
        match self {
            StrategyTable::Policy(table) => Box::new(table.entries.iter().map(|entry| policy_cells(table, entry))),
            StrategyTable::Profile(table) => Box::new(table.situations.iter().flat_map(move |situation| {
                situation.moves.iter().map(move |&taken| profile_cells(table, situation, taken))
            })),
        }
    }
}

fn state_cells(model: &Model, space: &StateSpace, state: StateId) -> Vec<PolicyCell> {
    let values = space.valuation(state);
    let values = values.iter().zip(&model.variables).filter(|(_, variable)| !variable.is_label());
    values.map(|(value, _)| PolicyCell::Scalar(Some(JsonScalar::new(value)))).collect()
}

fn action_cell(model: &Model, name: Option<&ChoiceName>) -> PolicyCell {
    let names = Vec::from_iter(name.into_iter().flatten().map(|&action| model.actions[action].as_str()));
    if names.is_empty() { PolicyCell::Scalar(None) } else { PolicyCell::Text(names.join(" & ")) }
}

fn profile_columns(table: &ProfileTable) -> Vec<String> {
    let named = |word: &str, coalition: &str| format!("{word}_{}", coalition.replace(',', "_"));
    let mut columns = Vec::from_iter(table.has_steps.then(|| "steps".to_owned()));
    for (name, has_bound) in &table.coalitions {
        columns.extend([named("objective", name)].into_iter().chain(has_bound.then(|| named("spent", name))));
    }
    columns.extend(table.model.players.iter().map(|player| named("action", player)).chain(["probability".into()]));
    columns.extend(table.coalitions.iter().map(|(name, _)| named("payoff", name)));
    columns
}

fn profile_cells(table: &ProfileTable, situation: &Situation, (taken, probability): (u32, f64)) -> Vec<PolicyCell> {
    let count = |count: Option<i64>| PolicyCell::Scalar(count.map(JsonScalar::Int));
    let mut cells = state_cells(table.model, table.space, situation.state);
    cells.extend(table.has_steps.then(|| count(situation.steps.map(|steps| steps as i64))));
    for (&(status, spent), (_, has_bound)) in situation.progress.iter().zip(&table.coalitions) {
        cells.extend(
            [PolicyCell::Text(status.into())].into_iter().chain(has_bound.then(|| count(spent.map(i64::from)))),
        );
    }
    cells.extend(table.moves[taken as usize].iter().map(|name| action_cell(table.model, Some(name))));
    let floats =
        [JsonFloat::new(probability)].into_iter().chain(situation.payoffs.iter().copied().map(JsonFloat::within));
    cells.extend(floats.map(|float| PolicyCell::Scalar(Some(JsonScalar::Float(float)))));
    cells
}

fn has_probabilities(table: &PolicyTable) -> bool {
    table.model.kind == ModelKind::Csg
}

fn policy_columns(table: &PolicyTable) -> Vec<String> {
    let memory: &[&str] = match table.memory {
        None => &[],
        Some(MemoryKind::StepsLeft) => &["steps_left"],
        Some(MemoryKind::Spent) => &["spent"],
        Some(MemoryKind::Automaton) => &["memory", "next_memory"],
    };
    let mut others: Vec<String> = memory.iter().map(|&name| name.into()).collect();
    match &table.members[..] {
        [_] => others.push("action".into()),
        members => others.extend(members.iter().map(|&member| format!("action_{}", table.model.players[member]))),
    }
    others.extend(has_probabilities(table).then(|| "probability".into()).into_iter().chain(["value".into()]));
    others
}

fn policy_cells(table: &PolicyTable, entry: &PolicyEntry) -> Vec<PolicyCell> {
    let mut cells = state_cells(table.model, table.space, entry.state);
    let next_memory = (table.memory == Some(MemoryKind::Automaton)).then_some(entry.next_memory);
    let memory = table.memory.map(|_| entry.memory).into_iter().chain(next_memory);
    cells.extend(memory.map(|memory| PolicyCell::Scalar(Some(JsonScalar::Int(memory.into())))));
    let name = |member: usize| entry.choice.map(|choice| &table.moves[choice as usize][member]);
    cells.extend((0..table.members.len()).map(|member| action_cell(table.model, name(member))));
    let probability = has_probabilities(table).then(|| entry.choice.map(|_| JsonFloat::new(entry.probability)));
    let floats = probability.into_iter().chain([entry.value.map(JsonFloat::within)]);
    cells.extend(floats.map(|float| PolicyCell::Scalar(float.map(JsonScalar::Float))));
    cells
}

fn serialize_rows<S: Serializer>(table: &&StrategyTable, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(table.rows())
}

pub fn write_csv(table: &StrategyTable, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.columns())?;
    for row in table.rows() {
        writer.write_record(row.into_iter().map(|cell| match cell {
            PolicyCell::Scalar(scalar) => scalar_cell(scalar),
            PolicyCell::Text(text) => text_cell(&text),
        }))?;
    }
    writer.flush()
}

pub fn write_json(table: &StrategyTable, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &PolicyRecord { format: FORMAT, columns: table.columns(), rows: table })?;
    writeln!(out)
}
