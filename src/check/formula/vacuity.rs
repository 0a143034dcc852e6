//! Warnings of vacuity: an answer can be right and yet say nothing, because a label holds nowhere.

use rustc_hash::FxHashSet;

use super::checker::Checker;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::Formula;

/// A warning for each label that `formula` uses, also through other labels, and that holds in no reachable state.
pub fn empty_labels(checker: &mut Checker, formula: &Formula) -> Vec<Diagnostic> {
    let (properties, mut warnings) = (checker.context.properties, Vec::new());
    let quoted =
        |span: Span| properties.text(span).names(span).filter_map(|(name, is_quoted)| is_quoted.then_some(name));
    let (mut seen, mut open) = (FxHashSet::default(), Vec::from_iter(quoted(formula.span)));
    while let Some(name) = open.pop() {
        let mut labels = properties.labels.iter();
        let Some((_, label)) = seen.insert(name).then(|| labels.find(|label| label.0 == name)).flatten() else {
            continue;
        };
        open.extend(quoted(label.span));
        // A label with an operator in it is left out, since it could cost as much as the property itself.
        let is_empty = match label.expr() {
            Some(condition) => checker.context.space.never_satisfies(condition, &checker.context.budget),
            None => label.is_local() && checker.everywhere(label).is_ok_and(|truth| truth.maybe.is_clear()),
        };
        if is_empty {
            warnings
                .push(Diagnostic::warning(format!("the label \"{name}\" holds in no reachable state")).at(label.span));
        }
    }
    warnings
}
