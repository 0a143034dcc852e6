//! The texts that were read and the diagnostics about them, kept as data until a front end shows them.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::diagnostic::{Diagnostic, Diagnostics, Sources};
use crate::syntax::{FileKind, Tree};

#[derive(Default)]
pub struct Log {
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The model and the property file, as they were when they were read.
    pub files: Vec<InputFile>,
}

pub struct InputFile {
    pub path: PathBuf,
    pub bytes: Arc<Vec<u8>>,
}

/// In hexadecimal, as `sha256sum` gives it.
pub fn sha256(input: impl Read) -> io::Result<String> {
    let (mut hasher, mut input) = (Sha256::new(), BufReader::with_capacity(1 << 16, input));
    while let chunk @ [_, ..] = input.fill_buf()? {
        let length = chunk.len();
        hasher.update(chunk);
        input.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Log {
    /// Adds `text` to the sources, parses it, and logs its syntax errors. The parser recovers from those, so there is
    /// always a tree.
    pub fn parse(&mut self, kind: FileKind, name: &str, text: &str) -> Tree {
        self.parse_noting_errors(kind, name, text).0
    }

    /// As [`Self::parse`], but gives no tree if there is a syntax error.
    pub fn parse_strictly(&mut self, kind: FileKind, name: &str, text: &str) -> Option<Tree> {
        let (tree, is_clean) = self.parse_noting_errors(kind, name, text);
        is_clean.then_some(tree)
    }

    /// The tree, and whether it is free of syntax errors.
    fn parse_noting_errors(&mut self, kind: FileKind, name: &str, text: &str) -> (Tree, bool) {
        let (tree, diagnostics) = kind.parse(self.sources.add(name, text), text);
        tree.share_iterations(&mut self.sources);
        let is_clean = diagnostics.is_empty();
        self.diagnostics.extend(diagnostics);
        (tree, is_clean)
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
