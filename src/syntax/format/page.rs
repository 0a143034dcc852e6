//! The formatted lines, and the alignment of the comments at their ends.

/// Lines are broken to fit this many characters, where they can be.
pub const WIDTH: usize = 100;

#[derive(Default)]
pub struct Page<'text> {
    lines: Vec<OutputLine<'text>>,
}

#[derive(Default)]
struct OutputLine<'text> {
    /// The text with its indentation. A comment on a line of its own is stored here too.
    code: String,
    width: usize,
    trailing_comment: Option<&'text str>,
}

impl<'text> Page<'text> {
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn column(&self) -> usize {
        self.lines.last().map_or(0, |line| line.width)
    }

    pub fn start_line(&mut self, indent: usize) {
        self.lines.push(OutputLine { code: " ".repeat(indent), width: indent, trailing_comment: None });
    }

    pub fn blank_line(&mut self) {
        if !self.lines.is_empty() {
            self.start_line(0);
        }
    }

    fn current(&mut self) -> &mut OutputLine<'text> {
        self.lines.last_mut().expect("a line has been started")
    }

    pub fn write(&mut self, text: &str) {
        let line = self.current();
        line.code.push_str(text);
        line.width += text.chars().count();
    }

    /// Ends the current line with a comment.
    pub fn trailing_comment(&mut self, comment: &'text str) {
        self.current().trailing_comment = Some(comment);
    }

    pub fn text(&self, newline: &str) -> String {
        let mut text = String::new();
        let mut rest = self.lines.as_slice();
        while !rest.is_empty() {
            let (count, column) = aligned(rest);
            for line in &rest[..count] {
                text.push_str(&line.code);
                if let Some(comment) = line.trailing_comment {
                    text.extend([&" ".repeat(column - line.width + 1), comment]);
                }
                text.push_str(newline);
            }
            rest = &rest[count..];
        }
        text
    }
}

/// How many of the first `lines` align their trailing comments, and at which column. Alignment never makes a line too
/// long.
fn aligned(lines: &[OutputLine]) -> (usize, usize) {
    let (mut count, mut code, mut comment) = (0, 0, 0);
    for line in lines {
        let Some(text) = line.trailing_comment else { break };
        comment = text.chars().count().max(comment);
        if code.max(line.width) + 1 + comment > WIDTH {
            break;
        }
        (count, code) = (count + 1, code.max(line.width));
    }
    if count == 0 { (1, lines[0].width) } else { (count, code) }
}
