//! Places in the input.

use std::ops::Range;

use super::iterations::Iteration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(super) u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    /// Which copy of these bytes is meant, if a loop repeats them.
    pub iteration: Iteration,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Span { file, start: range.start as u32, end: range.end as u32, iteration: Iteration::NONE }
    }

    pub fn during(self, iteration: Iteration) -> Span {
        Span { iteration, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// The offset of each line of `text`. As for the lexer, a line ends with `\n`, with `\r\n` or with a lone `\r`.
pub fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(index, _)| !text[index..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|(index, _)| index + 1))
}
