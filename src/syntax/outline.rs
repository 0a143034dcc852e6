//! A file as tokens cut into statements. Unlike the tree it keeps comments, and all of a half-written file.

use std::ops::Range;

use super::adapter;
use super::file_kind::FileKind;
use super::lexer::{Lexeme, Token, Token::*};

pub struct Outline<'text> {
    pub kind: FileKind,
    pub text: &'text str,
    /// What the parser reads. The first is a marker, and belongs to no statement.
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<Lexeme>,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    /// Indices of tokens; never empty.
    pub tokens: Range<usize>,
    pub part: BlockPart,
}

/// Blocks do not nest. `header` indexes the statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPart {
    Alone,
    Header,
    Member { header: usize },
    Footer { header: usize },
}

impl<'text> Outline<'text> {
    pub fn new(kind: FileKind, text: &'text str) -> Self {
        let (tokens, comments) = adapter::tokenise(kind.marker(), text);
        let mut outline = Outline { kind, text, tokens, comments, statements: Vec::new() };
        let (mut start, mut open) = (1, None);
        while start < outline.tokens.len() {
            let (length, part) = if let Some(length) = outline.header_length(start) {
                open = Some(outline.statements.len());
                (length, BlockPart::Header)
            } else if let Some(length) = outline.footer_length(start) {
                (length, open.take().map_or(BlockPart::Alone, |header| BlockPart::Footer { header }))
            } else {
                open = open.filter(|_| !outline.starts_declaration(start));
                (outline.length(start), open.map_or(BlockPart::Alone, |header| BlockPart::Member { header }))
            };
            let end = (start + length).min(outline.tokens.len());
            outline.statements.push(Statement { tokens: start..end, part });
            start = end;
        }
        outline
    }

    /// Beyond either end there is no token.
    pub fn token(&self, index: usize) -> Token {
        self.tokens.get(index).map_or(Invalid, |lexeme| lexeme.1)
    }

    pub fn word(&self, index: usize) -> &'text str {
        match self.tokens.get(index) {
            Some((_, OpenDual, _)) => "[[",
            Some((_, CloseDual, _)) => "]]",
            Some(&(start, _, end)) => &self.text[start..end],
            None => "",
        }
    }

    /// The bytes that some tokens cover.
    pub fn extent(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].0..self.tokens[tokens.end - 1].2
    }

    /// Where the header of the block that holds a statement starts.
    pub fn header(&self, statement: &Statement) -> Option<usize> {
        match statement.part {
            BlockPart::Member { header } => Some(self.statements[header].tokens.start),
            _ => None,
        }
    }

    fn header_length(&self, start: usize) -> Option<usize> {
        let ahead = |distance| self.token(start + distance);
        let name = |distance| usize::from(matches!(ahead(distance), Name | Integer | RewardsName));
        Some(match ahead(0) {
            Module if [2, 3, 4].map(ahead) == [Equal, Name, OpenBracket] => 5,
            Module | Player => 1 + name(1),
            Rewards if ahead(1) == RewardsName => 2,
            System if ahead(1) == Quoted && matches!(ahead(2), Name | Quoted | OpenParen) => 2,
            Strategy => 3 + name(3),
            Rewards | System | Observables | Init => 1,
            _ => return None,
        })
    }

    fn footer_length(&self, start: usize) -> Option<usize> {
        match (self.token(start), self.token(start + 1)) {
            (CloseBracket, EndModule) => Some(2),
            (token, _) => token.ends_block().then_some(1),
        }
    }

    fn starts_declaration(&self, index: usize) -> bool {
        match self.token(index) {
            OldConst => self.token(index - 1) != Const,
            Const | Formula | Label | Global | Observable | Observe | ModelType | Model => true,
            Module | Player | Rewards | System | Observables | Strategy => true,
            _ => false,
        }
    }

    fn length(&self, start: usize) -> usize {
        let ends_before = |index: usize| {
            index == self.tokens.len()
                || matches!(self.token(index - 1), Semicolon | ModelType)
                || self.starts_declaration(index)
                || self.footer_length(index).is_some()
        };
        (1..).find(|length| ends_before(start + length)).expect("the tokens end")
    }
}
