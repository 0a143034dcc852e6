//! The output of `--save-strategies`: the strategies that were found, as declarations for a property file.

use indexmap::{IndexMap, IndexSet};

use super::results::PointResults;
use super::text::assignments;
use crate::check::{Answer, NamedStrategy, Number, ParetoPoint, Verdict};
use crate::syntax::Identifiers;

/// The strategies of the points of a Pareto set, of inner operators, of fronts and of subsystems. Each comes with the
/// words that say what it was found for, to be followed by the property.
fn further_witnesses(answer: &Answer) -> Vec<(String, &NamedStrategy)> {
    let mut groups: Vec<(String, &[NamedStrategy])> = Vec::new();
    if let Verdict::Set(set) = &answer.verdict {
        let at = |point: &ParetoPoint| point.at.iter().map(Number::to_string).collect::<Vec<_>>().join(", ");
        groups.extend(set.points.iter().map(|point| (format!("the point ({}) of ", at(point)), &point.strategies[..])));
    }
    let operators = &answer.details.operators;
    groups.extend(operators.iter().map(|own| (format!("{} in ", own.text), &own.details.strategies[..])));
    let fronts =
        [&answer.details].into_iter().chain(operators.iter().map(|own| &own.details)).flat_map(|own| &own.best_by_size);
    groups.extend(fronts.flatten().map(|point| (format!("size {} of ", point.size), &point.strategies[..])));
    let own = groups.into_iter().flat_map(|(role, lists)| lists.iter().map(move |found| (role.clone(), found)));
    let parts = answer.details.subsystems.iter().flat_map(|part| {
        let all = main_witnesses(&part.answer).into_iter().chain(further_witnesses(&part.answer));
        all.map(|(role, found)| (format!("{role}the subsystem {} in ", part.name), found))
    });
    own.chain(parts).collect()
}

/// The strategies of the outermost operator, with words as in [`further_witnesses`].
fn main_witnesses(answer: &Answer) -> Vec<(String, &NamedStrategy)> {
    let role = answer.details.start.as_ref().map_or(String::new(), |start| format!("the state ({}) in ", start.state));
    answer.details.strategies.iter().map(|found| (role.clone(), found)).collect()
}

/// Declares each strategy once, under comments that name the properties that it was found for. The second strategy of a
/// name gets the suffix `_2`, and so on. The main witnesses come first, so that their names do not depend on `--front`.
pub fn declarations(points: &[PointResults]) -> String {
    let mut origins = IndexMap::<String, (&NamedStrategy, IndexSet<String>)>::new();
    for witnesses in [main_witnesses, further_witnesses] {
        for (point, result) in points.iter().flat_map(|point| point.results.iter().map(move |result| (point, result))) {
            let Some(answer) = &result.answer else { continue };
            let constants = if point.constants.is_empty() {
                String::new()
            } else {
                format!(" with {}", assignments(&point.constants))
            };
            let verb = if answer.unknown.is_none() { "Found" } else { "The best so far" };
            for (role, found) in witnesses(answer) {
                let origin =
                    format!("// {verb} for {role}{}{constants}", result.property).replace(char::is_control, " ");
                origins.entry(found.text()).or_insert((found, IndexSet::new())).1.insert(origin + "\n");
            }
        }
    }
    let mut taken = Identifiers::default();
    let declaration = |(found, comments): (&NamedStrategy, IndexSet<String>)| {
        let name = taken.add(&found.name);
        format!("{}{}\n", String::from_iter(comments), NamedStrategy { name, ..found.clone() }.text())
    };
    origins.into_values().map(declaration).collect::<Vec<_>>().join("\n")
}
