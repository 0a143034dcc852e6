//! A list of diagnostics that says each thing once.

use std::ops::Deref;

use rustc_hash::FxHashSet;

use super::{Diagnostic, Iteration};

/// Diagnostics in the order in which they arose. One that arises again, as at each point of a sweep or in each
/// iteration of a loop, is kept only the first time.
#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: FxHashSet<Diagnostic>,
}

/// What the iterations of a loop have in common when each raises `diagnostic`: its places, and its words but for the
/// numbers in them.
fn gist(diagnostic: &Diagnostic) -> Diagnostic {
    let mut spans = diagnostic.span.iter().chain(diagnostic.secondary.iter().map(|(span, _)| span));
    if spans.all(|span| span.iteration == Iteration::NONE) {
        return diagnostic.clone();
    }
    let message = diagnostic.message.replace(|c: char| c.is_ascii_digit() || "-./".contains(c), "");
    let span = diagnostic.span.map(|span| span.during(Iteration::NONE));
    Diagnostic { severity: diagnostic.severity, span, ..Diagnostic::error(message) }
}

impl Diagnostics {
    /// Adds `diagnostic` if it is new, and says whether it was.
    pub fn insert(&mut self, diagnostic: Diagnostic) -> bool {
        let is_new = self.seen.insert(gist(&diagnostic));
        self.list.extend(is_new.then_some(diagnostic));
        is_new
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.list
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        for diagnostic in diagnostics {
            self.insert(diagnostic);
        }
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let mut distinct = Diagnostics::default();
        distinct.extend(diagnostics);
        distinct
    }
}

impl From<Diagnostics> for Vec<Diagnostic> {
    fn from(diagnostics: Diagnostics) -> Self {
        diagnostics.list
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.iter()
    }
}
