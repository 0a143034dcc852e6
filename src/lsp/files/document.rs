//! One version of one file. The protocol counts lines and UTF-16 units, and the rest of the server counts bytes, so
//! positions are converted here.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ls_types::{self as lsp, Location, Position, Uri};

use super::occurrences::{Namespace, Occurrence, occurrences};
use super::words::NameKind;
use crate::diagnostic::{Sources, line_starts};
use crate::syntax::{FileKind, Outline, is_drn, may_be_alike};

pub struct Document {
    pub uri: Uri,
    /// The file's path, which is canonical if the file exists, so that two paths to one file compare equal.
    pub path: Option<PathBuf>,
    pub kind: FileKind,
    /// The kind that the editor has stated. Without one, the kind is guessed anew for each version.
    pub stated_kind: Option<FileKind>,
    pub text: String,
    /// The editor's version number, or `None` if the file was read from disk.
    pub version: Option<i32>,
    line_starts: Vec<usize>,
    occurrences: OnceCell<Vec<Occurrence>>,
}

pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path().filter(|_| uri.scheme().as_str().eq_ignore_ascii_case("file")).map(|path| canonical(&path))
}

/// Guesses the kind as `nsg check` does. A text without a known extension counts as a model, unless more of it parses
/// as properties.
fn guess_kind(uri: &Uri, text: &str) -> FileKind {
    let first_error = |kind: FileKind| {
        let (_, errors) = kind.parse(Sources::default().add("", ""), text);
        errors.iter().filter_map(|error| Some(error.span?.range().start)).min().unwrap_or(usize::MAX)
    };
    let name = uri.to_file_path().filter(|path| FileKind::by_extension(path).is_some()).unwrap_or_else(|| {
        let is_properties = first_error(FileKind::Properties) > first_error(FileKind::Model);
        Path::new(if is_properties { "untitled.props" } else { "untitled.nsg" }).into()
    });
    FileKind::guess(&name, text)
}

impl Document {
    pub fn new(uri: Uri, text: String, version: Option<i32>, stated_kind: Option<FileKind>) -> Self {
        let path = file_path(&uri);
        let kind = stated_kind.unwrap_or_else(|| guess_kind(&uri, &text));
        let line_starts = line_starts(&text).collect();
        Document { uri, path, kind, stated_kind, text, version, line_starts, occurrences: OnceCell::new() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.line_starts[line]..offset];
        Position::new(line as u32, if before.is_ascii() { before.len() } else { before.encode_utf16().count() } as u32)
    }

    /// The byte offset of a position. A position beyond its line means the end of that line.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let before = self.text[start..].chars().take_while(|&character| {
            units += character.len_utf16();
            units <= position.character as usize && !matches!(character, '\r' | '\n')
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    /// The text with a range of it replaced.
    pub fn edited(&self, range: lsp::Range, new: &str) -> String {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        [&self.text[..start.min(end)], new, &self.text[start.max(end)..]].concat()
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn location(&self, bytes: Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }

    /// The names in the file. A DRN file has none that an editor could follow or rename.
    pub fn occurrences(&self) -> &[Occurrence] {
        let read = || if is_drn(&self.text) { Vec::new() } else { occurrences(&Outline::new(self.kind, &self.text)) };
        self.occurrences.get_or_init(read)
    }

    pub fn name(&self, occurrence: &Occurrence) -> &str {
        &self.text[occurrence.range.clone()]
    }

    /// The name under the cursor, or just before it.
    pub fn occurrence_at(&self, position: Position) -> Option<&Occurrence> {
        let offset = self.offset(position);
        let started = self.occurrences().partition_point(|occurrence| occurrence.range.start <= offset);
        // The braces of a name hold other names, which come after it.
        self.occurrences()[..started].iter().rfind(|occurrence| offset <= occurrence.range.end)
    }

    pub fn declarations(&self) -> impl Iterator<Item = (NameKind, &Occurrence)> {
        self.occurrences().iter().filter_map(|occurrence| Some((occurrence.declares?, occurrence)))
    }

    pub fn declaration(&self, namespace: Namespace, name: &str) -> Option<&Occurrence> {
        let mut declared = self
            .declarations()
            .map(|(_, occurrence)| occurrence)
            .filter(|occurrence| occurrence.namespace == namespace);
        match name.parse::<usize>() {
            // Only a player can be named by its position.
            Ok(position) => declared.nth(position.checked_sub(1)?),
            Err(_) => declared.find(|occurrence| self.name(occurrence) == name),
        }
    }

    /// A declaration that may expand to what `name` does, as `x{i}` may to `x2`. One with braces is preferred.
    pub fn family_declaration(&self, namespace: Namespace, name: &str) -> Option<&Occurrence> {
        let declared = self.declarations().map(|(_, occurrence)| occurrence);
        let fitting = declared.filter(|own| own.namespace == namespace && may_be_alike(self.name(own), name));
        fitting.min_by_key(|own| !self.name(own).contains('{'))
    }

    /// The path in a property file's `model "…";`, and its range of bytes.
    pub fn model_line(&self) -> Option<(&str, Range<usize>)> {
        let occurrence =
            self.occurrences().first().filter(|occurrence| occurrence.namespace == Namespace::ModelPath)?;
        Some((self.name(occurrence).trim_matches('"'), occurrence.range.clone()))
    }
}
