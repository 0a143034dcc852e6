//! The text that a file expands to, and the way between its offsets and the spans of the file.
//!
//! Spans always speak of the file, so a diagnostic needs no translation. With its iteration, a span also picks out one
//! range of the expansion, which is how it is spelled in a report.

use std::ops::Range;
use std::sync::OnceLock;

use crate::diagnostic::{FileId, Iteration, Span};

#[derive(Debug)]
pub struct SourceMap {
    pub file: FileId,
    pub text: String,
    /// In the order of `text`, which they cover.
    segments: Vec<Segment>,
    /// The segments that stand for some of the file's text, sorted by iteration and then by their place in the file.
    by_source: OnceLock<Vec<Segment>>,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    start: u32,
    end: u32,
    source: Span,
    /// Whether it is a copy of `source`. Otherwise it replaces that as a whole.
    is_copy: bool,
}

impl SourceMap {
    pub fn new(file: FileId) -> Self {
        SourceMap { file, text: String::new(), segments: Vec::new(), by_source: OnceLock::new() }
    }

    /// Appends the range `source` of the file's `text`.
    pub fn copy(&mut self, text: &str, source: Range<usize>, iteration: Iteration) {
        self.push(&text[source.clone()], source, iteration, true);
    }

    /// Appends `text` in place of the range `source`.
    pub fn replace(&mut self, text: &str, source: Range<usize>, iteration: Iteration) {
        self.push(text, source, iteration, false);
    }

    fn push(&mut self, text: &str, source: Range<usize>, iteration: Iteration, is_copy: bool) {
        if !text.is_empty() {
            let (start, source) = (self.text.len() as u32, Span::new(self.file, source).during(iteration));
            self.text.push_str(text);
            self.segments.push(Segment { start, end: self.text.len() as u32, source, is_copy });
        }
    }

    /// The place in the file that a range of the expansion comes from.
    pub fn span(&self, range: Range<usize>) -> Span {
        let (start, end) = (range.start as u32, range.end as u32);
        let at = |offset| self.segments.get(self.segments.partition_point(|segment| segment.end <= offset));
        let Some(first) = at(start).or(self.segments.last()) else { return Span::new(self.file, 0..0) };
        let from = first.source.start + if first.is_copy { start - first.start } else { 0 };
        let last = at(end.saturating_sub(1)).filter(|_| start < end);
        let to = last.map_or(from, |last| last.source.end - if last.is_copy { last.end - end } else { 0 });
        Span { start: from, end: to.max(from), ..first.source }
    }

    /// The range of the expansion that `span` stands for.
    pub fn range(&self, span: Span) -> Range<usize> {
        let key = |segment: &Segment| (segment.source.iteration, segment.source.start);
        let sorted = self.by_source.get_or_init(|| {
            let mut sorted =
                Vec::from_iter(self.segments.iter().copied().filter(|own| own.source.start < own.source.end));
            sorted.sort_unstable_by_key(key);
            sorted
        });
        let at = |offset| sorted[..sorted.partition_point(|segment| key(segment) <= (span.iteration, offset))].last();
        let (Some(first), Some(last)) = (at(span.start), at(span.end.saturating_sub(1))) else { return 0..0 };
        let copied = |segment: &Segment, offset: u32| {
            segment.is_copy.then(|| (segment.start + offset.saturating_sub(segment.source.start)).min(segment.end))
        };
        let start = copied(first, span.start).unwrap_or(first.start);
        start as usize..copied(last, span.end).unwrap_or(last.end).max(start) as usize
    }
}
