//! Puts statements on lines. A statement that is too long is broken at its loosest operators, and then so is each piece
//! that is still too long.

use std::ops::Range;

use super::page::{Page, WIDTH};
use super::spacing::{BreakRank, Spacing, spacings};
use crate::syntax::lexer::{Token, line_ends};
use crate::syntax::outline::{BlockPart, Outline};

const INDENT: usize = 2;
/// Disjuncts, terms and arguments share lines if none is wider than this. Otherwise each gets a line of its own.
const SHORT_PIECE: usize = 24;

struct Comment<'text> {
    text: &'text str,
    /// How many lines end between it and what precedes it.
    newlines: usize,
}

/// The comments and line ends that the author left before a token.
#[derive(Default)]
struct Trivia<'text> {
    comments: Vec<Comment<'text>>,
    /// How many lines end between the last comment, or the previous token, and this token.
    newlines: usize,
}

struct Formatter<'a, 'text> {
    outline: &'a Outline<'text>,
    spacings: Vec<Spacing>,
    /// The trivia before each token, and before the end of the file.
    trivia: Vec<Trivia<'text>>,
    page: Page<'text>,
}

pub fn lay_out<'text>(outline: &Outline<'text>) -> Page<'text> {
    let mut formatter =
        Formatter { outline, spacings: spacings(outline), trivia: trivia(outline), page: Page::default() };
    formatter.move_comments_before_operators();
    let mut next = 0;
    while let Some(statement) = outline.statements.get(next) {
        let (tokens, count) = formatter.one_line_block(next).unwrap_or((statement.tokens.clone(), 1));
        let indent = INDENT * (statement.loops + usize::from(matches!(statement.part, BlockPart::Member { .. })));
        // Comments before a footer belong to the block or the loop.
        let is_footer =
            matches!(statement.part, BlockPart::Footer { .. }) || outline.token(tokens.start) == Token::EndFor;
        let comment_indent = if is_footer { indent + INDENT } else { indent };
        let stray = outline.token(tokens.start) == Token::Semicolon && next > 0;
        if !stray || formatter.has_comments(tokens.start) {
            formatter.write_comments(tokens.start, comment_indent, true);
            if formatter.trivia[tokens.start].newlines > 1 {
                formatter.page.blank_line();
            }
            formatter.page.start_line(indent);
        }
        let is_list = outline.header(statement).is_some_and(|header| is_list_block(outline, header));
        formatter.write(tokens, if is_list { indent } else { indent + INDENT }, false);
        next += count;
    }
    formatter.write_comments(outline.tokens.len(), 0, true);
    formatter.page
}

fn trivia<'text>(outline: &Outline<'text>) -> Vec<Trivia<'text>> {
    let newlines = |range: Range<usize>| outline.text.get(range).map_or(0, line_ends);
    let mut comments = outline.comments.iter().peekable();
    let file_end = (outline.text.len(), Token::Invalid, outline.text.len());
    let mut position = 0;
    let gap = |&(start, _, end): &(usize, Token, usize)| {
        let mut gap = Trivia::default();
        while let Some(&(from, _, to)) = comments.next_if(|comment| comment.0 < start) {
            gap.comments.push(Comment { text: outline.text[from..to].trim_end(), newlines: newlines(position..from) });
            position = position.max(to);
        }
        gap.newlines = newlines(position..start);
        position = end;
        gap
    };
    outline.tokens.iter().chain([&file_end]).map(gap).collect()
}

/// Whether the block that starts at the token `header` holds one list or expression, as `player` and `init` do, and not
/// statements.
fn is_list_block(outline: &Outline, header: usize) -> bool {
    match outline.token(header) {
        Token::Module => outline.token(header + 2) == Token::Equal,
        token => matches!(token, Token::Player | Token::Observables | Token::Init | Token::System),
    }
}

impl Formatter<'_, '_> {
    /// An operator at the end of a line is moved to the start of the next. A comment after it must stay on the first
    /// line, so it goes before the operator.
    fn move_comments_before_operators(&mut self) {
        for index in (1..self.spacings.len()).rev() {
            if self.spacings[index].line_break.is_some_and(|line_break| line_break.at_operator) {
                let comments = std::mem::take(&mut self.trivia[index + 1].comments);
                self.trivia[index].comments.extend(comments);
            }
        }
    }

    fn has_comments(&self, index: usize) -> bool {
        !self.trivia[index].comments.is_empty()
    }

    /// If a list block starts at the statement `header` and fits on one line, its tokens and its number of statements.
    fn one_line_block(&self, header: usize) -> Option<(Range<usize>, usize)> {
        let statements = &self.outline.statements[header..];
        let start = statements[0].tokens.start;
        if statements[0].part != BlockPart::Header || !is_list_block(self.outline, start) {
            return None;
        }
        let footer = statements.iter().position(|statement| statement.part == BlockPart::Footer { header })?;
        let tokens = start..statements[footer].tokens.end;
        self.fits(tokens.clone(), WIDTH - INDENT * statements[0].loops).then_some((tokens, footer + 1))
    }

    /// Whether `tokens` can be written on one line of at most `available` characters.
    fn fits(&self, tokens: Range<usize>, available: usize) -> bool {
        let mut width = 0;
        tokens.clone().all(|index| {
            let follows = index > tokens.start;
            width += usize::from(follows && self.is_spaced(index)) + self.outline.word(index).chars().count();
            width <= available && !(follows && self.has_comments(index))
        })
    }

    fn is_spaced(&self, index: usize) -> bool {
        // The `;` that the parser supplies after a property has no text.
        self.spacings[index].spaced && !self.outline.word(index).is_empty()
    }

    fn write_comments(&mut self, index: usize, indent: usize, keep_blank_lines: bool) {
        for (position, comment) in self.trivia[index].comments.iter().enumerate() {
            if position == 0 && comment.newlines == 0 && self.page.line_count() > 0 {
                self.page.trailing_comment(comment.text);
                continue;
            }
            if keep_blank_lines && comment.newlines > 1 {
                self.page.blank_line();
            }
            self.page.start_line(indent);
            self.page.write(comment.text);
        }
    }

    fn break_before(&mut self, index: usize, indent: usize) {
        self.write_comments(index, indent, false);
        self.page.start_line(indent);
    }

    fn available(&self) -> usize {
        WIDTH.saturating_sub(self.page.column())
    }

    /// Writes `tokens` on the current line, and on further lines at `indent` if they do not fit. The caller has written
    /// whatever precedes the first token. `starts_with_operator` says that this token is an operator at the start of a
    /// line, which is always followed by a space.
    fn write(&mut self, tokens: Range<usize>, indent: usize, starts_with_operator: bool) {
        if starts_with_operator {
            self.spacings[tokens.start + 1].spaced = true;
        }
        let inner = tokens.start + 1..tokens.end;
        let loosest = inner.clone().filter_map(|index| self.spacings[index].line_break).min();
        let Some(loosest) = loosest.filter(|_| !self.fits(tokens.clone(), self.available())) else {
            return self.write_unbroken(tokens, indent);
        };
        let cuts = inner.filter(|&index| self.spacings[index].line_break == Some(loosest));
        let bounds: Vec<usize> = [tokens.start].into_iter().chain(cuts).chain([tokens.end]).collect();
        let share_lines = match loosest.rank {
            BreakRank::Half | BreakRank::Branch | BreakRank::Until | BreakRank::Else | BreakRank::Then => false,
            BreakRank::List if loosest.depth == 0 => true,
            BreakRank::Conjunction | BreakRank::Product => true,
            _ => bounds[1..].windows(2).all(|piece| self.fits(piece[0]..piece[1], SHORT_PIECE)),
        };
        // The `+` before a branch is aligned with the `>` of `->`.
        let own_indent = indent - usize::from(loosest.rank == BreakRank::Branch);
        let mut unbroken = true;
        for piece in bounds.windows(2).map(|piece| piece[0]..piece[1]) {
            let (first, space) = (piece.start, usize::from(self.is_spaced(piece.start)));
            let shares = share_lines && unbroken && !self.has_comments(first);
            let breaks =
                first > tokens.start && !(shares && self.fits(piece.clone(), self.available().saturating_sub(space)));
            if breaks {
                self.break_before(first, own_indent);
            } else if first > tokens.start {
                self.page.write(&" ".repeat(space));
            }
            let line = self.page.line_count();
            self.write(piece, indent + INDENT, breaks && loosest.at_operator);
            unbroken = line == self.page.line_count();
        }
    }

    /// Writes `tokens` without breaking the line, except after a comment.
    fn write_unbroken(&mut self, tokens: Range<usize>, indent: usize) {
        self.page.write(self.outline.word(tokens.start));
        for index in tokens.start + 1..tokens.end {
            if self.has_comments(index) {
                self.break_before(index, indent);
            } else if self.is_spaced(index) {
                self.page.write(" ");
            }
            self.page.write(self.outline.word(index));
        }
    }
}
