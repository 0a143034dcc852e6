//! Makes one token of a name and its braces, as in `vote{i}_{c}`, so that it can stand wherever a name can.
//!
//! Braces have other meanings after a word, which they keep: `R{"r"}`, the bound of `F{steps<=3}`, the renaming
//! `m{a<-b}`, the filter of `[ F done{x=0} ]`, and a letter after `strategy s for p`.

use std::ops::Range;

use crate::syntax::lexer::{Lexeme, Token::*, line_ends, partners, token_at};
use crate::syntax::operators::operator_spelled;

/// How deeply loops may be nested, and names within the braces of names.
pub const MAX_NESTING: usize = 32;

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn merge_indices(text: &str, tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    if !tokens.iter().any(|lexeme| lexeme.1 == OpenBrace) {
        return tokens;
    }
    let scan = NameScan { text, partners: partners(&tokens), tokens: &tokens };
    let (mut merged, mut index) = (Vec::with_capacity(tokens.len()), 0);
    while let Some(&lexeme) = tokens.get(index) {
        let last = scan.last_of_name(index, &merged);
        merged.push(if last == index { lexeme } else { (lexeme.0, Name, tokens[last].2) });
        index = last + 1;
    }
    merged
}

struct NameScan<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    partners: Vec<Option<usize>>,
}

impl NameScan<'_> {
    fn word(&self, lexeme: Lexeme) -> &str {
        &self.text[lexeme.0..lexeme.2]
    }

    /// The token after `index`, if no space comes between them.
    fn attached(&self, index: usize) -> Option<Lexeme> {
        self.tokens.get(index + 1).copied().filter(|next| next.0 == self.tokens[index].2)
    }

    /// The last token of the name that starts at `first`, after the tokens `before`.
    fn last_of_name(&self, first: usize, before: &[Lexeme]) -> usize {
        if self.attached(first).is_none_or(|next| next.1 != OpenBrace) {
            return first;
        }
        let stem = self.word(self.tokens[first]);
        let behind = |distance| before.len().checked_sub(distance).map_or("", |index| self.word(before[index]));
        let is_name = stem.starts_with(|c: char| !c.is_ascii_digit()) && is_word(stem);
        let has_options = stem == "with"
            && before.last().is_some_and(|last| matches!(last.1, Name | Integer))
            && !matches!(behind(1), "for" | "observe" | "strategy");
        if !is_name || has_options || matches!(operator_spelled(stem), Some(R | Rmin | Rmax)) {
            return first;
        }
        let precedes_rules = (behind(3), behind(1)) == ("strategy", "for");
        let mut last = first;
        while let Some(next) = self.attached(last) {
            last = match (next.1, self.partners[last + 1]) {
                (OpenBrace, Some(close)) if self.is_index(last + 1, close, precedes_rules) => close,
                _ if self.tokens[last].1 == CloseBrace && is_word(self.word(next)) => last + 1,
                // The lexer cuts `2nd` in two.
                (Name, _) if last > first => last + 1,
                _ => break,
            };
        }
        last
    }

    /// Whether the braces from `open` to `close` may hold a number or a range.
    fn is_index(&self, open: usize, close: usize, precedes_rules: bool) -> bool {
        let token = |index| token_at(self.tokens, index);
        let is_optimum =
            |open| matches!([0, 1, 2].map(|ahead| token(open + ahead)), [OpenBrace, Min | Max, CloseBrace]);
        let is_letter = precedes_rules && matches!(token(close + 1), Star | Dot | Or | Arrow);
        if is_letter || is_optimum(open) || is_optimum(close + 1) {
            return false;
        }
        let (mut index, mut is_boolean, mut has_cases) = (open + 1, false, false);
        while index < close {
            match token(index) {
                OpenParen | OpenBrace => index = self.partners[index].unwrap_or(close),
                Question => has_cases = true,
                OpenBracket | Comma | OpenCoalition => return false,
                Less | AtMost | AtLeast | Greater | Equal | NotEqual | Not | And | Or | Implies | Iff => {
                    is_boolean = true
                }
                Quoted | True | False => is_boolean = true,
                _ => {}
            }
            index += 1;
        }
        !matches!(token(open + 1), OpenBrace | CloseBrace | Decimal | Invalid)
            && token(close) == CloseBrace
            && (has_cases || !is_boolean)
            && line_ends(&self.text[self.tokens[open].0..self.tokens[close].2]) == 0
    }
}

/// The outermost pairs of braces in the `range` of `text`, which is that of a name.
pub fn braces(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let (mut pairs, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (offset, byte) in range.clone().zip(text[range].bytes()) {
        match (byte, depth) {
            (b'{', 0) => (start, depth) = (offset, 1),
            (b'{', _) => depth += 1,
            (b'}', 1..) => {
                depth -= 1;
                pairs.extend((depth == 0).then_some(start..offset + 1));
            }
            _ => {}
        }
    }
    pairs
}
