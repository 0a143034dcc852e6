//! The texts that were read and the diagnostics about them, kept as data until a front end shows them.

use indexmap::IndexSet;

use crate::diagnostic::{Diagnostic, Sources};
use crate::syntax::{FileKind, Tree};

#[derive(Default)]
pub struct Log {
    pub sources: Sources,
    /// In the order in which they arose. One that arises again, as at each point of a sweep, is kept only once.
    pub diagnostics: IndexSet<Diagnostic>,
}

impl Log {
    /// Adds `text` to the sources, parses it, and logs its syntax errors. The parser recovers from those, so there is
    /// always a tree.
    pub fn parse(&mut self, kind: FileKind, name: &str, text: &str) -> Tree {
        let (tree, diagnostics) = kind.parse(self.sources.add(name, text), text);
        self.diagnostics.extend(diagnostics);
        tree
    }

    /// As [`Self::parse`], but gives no tree if there is a syntax error.
    pub fn parse_strictly(&mut self, kind: FileKind, name: &str, text: &str) -> Option<Tree> {
        let (tree, diagnostics) = kind.parse(self.sources.add(name, text), text);
        let is_clean = diagnostics.is_empty();
        self.diagnostics.extend(diagnostics);
        is_clean.then_some(tree)
    }

    /// As [`Result::ok`], but logs the error.
    pub fn ok<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.insert(error)).ok()
    }

    /// As [`Result::ok`], but logs all the errors.
    pub fn all_ok<T>(&mut self, result: Result<T, Vec<Diagnostic>>) -> Option<T> {
        result.map_err(|errors| self.diagnostics.extend(errors)).ok()
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        self.diagnostics.insert(Diagnostic::warning(message));
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}
