//! Go to definition, find references, and highlight the occurrences of a name.

use std::rc::Rc;

use ls_types::{DocumentHighlight, Location, Position};

use crate::lsp::files::{Document, FileScope, Namespace, Occurrence, Workspace, command_at};
use crate::syntax::may_be_alike;

pub fn definition(scope: &FileScope, position: Position) -> Option<Location> {
    let Some(occurrence) = scope.document.occurrence_at(position) else {
        return command_at(scope, position).map(|command| command.model.location(command.extent));
    };
    if occurrence.namespace == Namespace::ModelPath {
        return Some(scope.model.as_ref()?.location(0..0));
    }
    let (declaring, declaration) = scope.resolve(occurrence)?;
    Some(declaring.location(declaration.range.clone()))
}

pub fn references(
    workspace: &Workspace,
    scope: &FileScope,
    position: Position,
    includes_declaration: bool,
) -> Option<Vec<Location>> {
    let (declaring, declaration) = scope.resolve(scope.document.occurrence_at(position)?)?;
    let users = workspace
        .properties_of(declaring)
        .into_iter()
        .map(|document| FileScope { document, model: Some(declaring.clone()) });
    let mut locations = Vec::new();
    for user in [FileScope { document: declaring.clone(), model: None }].into_iter().chain(users) {
        let occurrences = occurrences_of(&user, declaring, declaration)
            .filter(|occurrence| includes_declaration || occurrence.declares.is_none());
        locations.extend(occurrences.map(|occurrence| user.document.location(occurrence.range.clone())));
    }
    Some(locations)
}

pub fn highlights(scope: &FileScope, position: Position) -> Option<Vec<DocumentHighlight>> {
    let (declaring, declaration) = scope.resolve(scope.document.occurrence_at(position)?)?;
    let ranges =
        occurrences_of(scope, declaring, declaration).map(|occurrence| scope.document.range(occurrence.range.clone()));
    Some(ranges.map(|range| DocumentHighlight { range, kind: None }).collect())
}

fn occurrences_of<'a>(
    scope: &'a FileScope,
    declaring: &'a Rc<Document>,
    target: &'a Occurrence,
) -> impl Iterator<Item = &'a Occurrence> {
    let finds_it = move |name| scope.find(target.namespace, name).is_some_and(|(_, found)| std::ptr::eq(found, target));
    // A property file may declare the name again for itself.
    let own_name = Some(declaring.name(target)).filter(|name| finds_it(name));
    scope.document.occurrences().iter().filter(move |occurrence| {
        let name = scope.document.name(occurrence);
        let namespace = match occurrence.namespace {
            Namespace::Subject => scope.resolve(occurrence).map_or(Namespace::Subject, |(_, found)| found.namespace),
            namespace => namespace,
        };
        namespace == target.namespace
            && (Some(name) == own_name
                || own_name.is_some_and(|own| may_be_alike(own, name) && (name.contains('{') || finds_it(name)))
                || name.parse::<usize>().is_ok() && finds_it(name))
    })
}
