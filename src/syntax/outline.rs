//! A file as a list of tokens that is cut into statements. Unlike the syntax tree it keeps comments and loses nothing
//! to a syntax error, which is what the formatter and the language server need.

use std::ops::Range;

use super::adapter;
use super::families::braces;
use super::file_kind::FileKind;
use super::lexer::{Lexeme, Token, Token::*};

pub struct Outline<'text> {
    pub kind: FileKind,
    pub text: &'text str,
    /// The tokens as the parser reads them. The first is the marker of the file's kind, and belongs to no statement.
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<Lexeme>,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    /// Its tokens, as a range of `Outline::tokens`. It has at least one.
    pub tokens: Range<usize>,
    pub part: BlockPart,
    /// How many loops are around it. The `for` and the `endfor` of a loop are statements outside it.
    pub loops: usize,
}

/// What a statement is to a block such as `module … endmodule`. Blocks do not nest. `header` is the index of the
/// statement that opens the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPart {
    /// It stands outside any block.
    Alone,
    Header,
    Member {
        header: usize,
    },
    Footer {
        header: usize,
    },
}

impl<'text> Outline<'text> {
    pub fn new(kind: FileKind, text: &'text str) -> Self {
        Outline::of_tokens(kind, text, adapter::tokenise(kind.marker(), text, 0..text.len()))
    }

    /// An outline of what stands in each pair of braces of the name at `index`.
    pub fn within_braces(&self, index: usize) -> impl Iterator<Item = Outline<'text>> {
        let is_name = matches!(self.token(index), Name | Quoted | RewardsName) && self.token(index - 1) != Model;
        let pairs = if is_name { braces(self.text, self.extent(index..index + 1)) } else { Vec::new() };
        let tokenise = |pair: Range<usize>| adapter::tokenise(Braces, self.text, pair.start + 1..pair.end - 1);
        pairs.into_iter().map(move |pair| Outline::of_tokens(self.kind, self.text, tokenise(pair)))
    }

    fn of_tokens(kind: FileKind, text: &'text str, (tokens, comments): (Vec<Lexeme>, Vec<Lexeme>)) -> Self {
        let mut outline = Outline { kind, text, tokens, comments, statements: Vec::new() };
        let (mut start, mut open, mut loops) = (1, None, 0_usize);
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
            loops = loops.saturating_sub(usize::from(outline.token(start) == EndFor));
            outline.statements.push(Statement { tokens: start..end, part, loops });
            loops += usize::from(outline.token(start) == Loop);
            start = end;
        }
        outline
    }

    /// The token at `index`, or `Invalid` beyond the end.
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

    /// The range of bytes that a range of tokens covers.
    pub fn extent(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].0..self.tokens[tokens.end - 1].2
    }

    /// If `statement` is a member of a block, the index of the first token of that block's header.
    pub fn header(&self, statement: &Statement) -> Option<usize> {
        match statement.part {
            BlockPart::Member { header } => Some(self.statements[header].tokens.start),
            _ => None,
        }
    }

    /// The number of tokens in the block header that begins at `start`, if one does.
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
            Const | Formula | Label | Global | Observable | Observe | Say | ModelType | Model => true,
            Module | Player | Rewards | System | Observables | Strategy => true,
            _ => false,
        }
    }

    fn length(&self, start: usize) -> usize {
        let ends_before = |index: usize| {
            index == self.tokens.len()
                || matches!(self.token(index - 1), Semicolon | ModelType | EndFor)
                || matches!(self.token(index), Loop | EndFor)
                || self.starts_declaration(index)
                || self.footer_length(index).is_some()
        };
        (1..).find(|length| ends_before(start + length)).expect("the tokens end")
    }
}
