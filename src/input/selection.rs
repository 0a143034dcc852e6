//! Which properties are to be checked, as `--only` and `--property` say.

use super::files::Input;
use crate::diagnostic::Diagnostic;
use crate::syntax::{Property, Tree};

/// A property as it is written, and where its compiled form lies in [`Input::scopes`].
#[derive(Clone, Copy)]
pub struct SelectedProperty<'a> {
    pub scope: usize,
    /// Its position in the list of that scope.
    pub index: usize,
    tree: &'a Tree,
    pub written: &'a Property,
}

impl<'a> SelectedProperty<'a> {
    fn all(scope: usize, tree: &'a Tree) -> impl Iterator<Item = Self> {
        tree.properties().enumerate().map(move |(index, written)| SelectedProperty { scope, index, tree, written })
    }

    pub fn name(&self) -> Option<&'a str> {
        self.written.name.as_ref().map(|name| name.text.as_str())
    }

    /// The formula on one line, without comments.
    pub fn spelling(&self) -> String {
        self.tree.spelling(self.written.formula.span)
    }
}

impl Input {
    /// The properties to check: those of the file that `only` gives by name or by position, then those of the texts.
    /// If there are none of either kind, all of the file's.
    pub fn selection(&self, only: &[String]) -> Result<Vec<SelectedProperty<'_>>, Diagnostic> {
        let list: Vec<SelectedProperty> = self.file.iter().flat_map(|tree| SelectedProperty::all(0, tree)).collect();
        let given: Vec<SelectedProperty> =
            (1..).zip(&self.texts).flat_map(|(scope, tree)| SelectedProperty::all(scope, tree)).collect();
        if only.is_empty() && given.is_empty() {
            return Ok(list);
        }
        let find = |wanted: &String| {
            let named = list.iter().find(|property| property.name() == Some(wanted.trim_matches('"')));
            named.or_else(|| list.get(wanted.parse::<usize>().ok()?.checked_sub(1)?)).copied().ok_or_else(|| {
                let error = Diagnostic::error(format!("in `--only {wanted}`: there is no such property"));
                let error = error.suggest(wanted, list.iter().filter_map(SelectedProperty::name));
                error.note(format!("the property file has {}, numbered from 1", list.len()))
            })
        };
        only.iter().map(find).chain(given.into_iter().map(Ok)).collect()
    }
}
