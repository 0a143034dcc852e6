//! Finds the words of `for i in 1..N … endfor`, which are names everywhere else.
//!
//! Nothing is written between a range and the first statement of its loop, so `1..N (x>0) -> a;` could be read as a
//! call. A `;` without text therefore ends each header, and all later passes see a statement start there.

use super::names::MAX_NESTING;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::syntax::lexer::{Lexeme, Token, Token::*, line_ends, partners, token_at};

pub fn retag_loops(text: &str, tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    let is_word =
        |index: usize, word| tokens.get(index).is_some_and(|own| own.1 == Name && &text[own.0..own.2] == word);
    let starts_header = |index: usize| {
        let rest = (index + 3..tokens.len()).take_while(|&at| tokens[at].1 != Semicolon && !is_word(at + 1, "in"));
        let is_header = is_word(index, "for") && token_at(&tokens, index + 1) == Name && is_word(index + 2, "in");
        is_header.then(|| rest.into_iter().find(|&at| tokens[at].1 == Range)).flatten()
    };
    if (1..tokens.len()).all(|index| starts_header(index).is_none()) {
        return tokens;
    }
    let scan = LoopScan { text, tokens: &tokens, partners: partners(&tokens) };
    let (mut result, mut index, mut open, mut brackets) = (Vec::new(), 0, 0_usize, 0_usize);
    while let Some(&(start, mut token, end)) = tokens.get(index) {
        if let Some(dots) = starts_header(index) {
            let (header, after) = (result.len(), scan.after_sum(dots + 1).min(tokens.len()));
            result.extend(&tokens[index..after]);
            (result[header], result[header + 2].1) = ((start, Loop, end), In);
            if tokens.get(after).is_none_or(|next| next.1 != Semicolon) {
                result.push((tokens[after - 1].2, Semicolon, tokens[after - 1].2));
            }
            (index, open, brackets) = (after, open + 1, 0);
            continue;
        }
        match token {
            OpenParen | OpenBracket | OpenBrace | OpenCoalition | OpenDual => brackets += 1,
            CloseParen | CloseBracket | CloseBrace | CloseCoalition | CloseDual => {
                brackets = brackets.saturating_sub(1)
            }
            Semicolon => brackets = 0,
            Name if open > 0 && brackets == 0 && is_word(index, "endfor") && scan.ends_loop(index, &result) => {
                (token, open) = (EndFor, open - 1);
            }
            _ => {}
        }
        result.push((start, token, end));
        index += 1;
    }
    result
}

struct LoopScan<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    partners: Vec<Option<usize>>,
}

impl LoopScan<'_> {
    fn token(&self, index: usize) -> Token {
        token_at(self.tokens, index)
    }

    /// Whether the token is an arithmetic operator between two operands. A `-` at the start of a line is a sign.
    fn is_arithmetic(&self, index: usize) -> bool {
        match self.token(index) {
            Minus => line_ends(&self.text[self.tokens[index - 1].2..self.tokens[index].0]) == 0,
            token => matches!(token, Plus | Star | Slash | Caret),
        }
    }

    /// The index after the arithmetic expression that starts at `index`.
    fn after_sum(&self, mut index: usize) -> usize {
        loop {
            while self.token(index) == Minus {
                index += 1;
            }
            index += usize::from(matches!(self.token(index), Function | Func | Min | Max));
            index = match self.token(index) {
                OpenParen => self.partners[index].unwrap_or(index) + 1,
                Name | Integer | Decimal | True | False => index + 1,
                _ => return index,
            };
            if !self.is_arithmetic(index) {
                return index;
            }
            index += 1;
        }
    }

    /// Whether the word `endfor` at `index` stands between two statements, and so is no name.
    fn ends_loop(&self, index: usize, before: &[Lexeme]) -> bool {
        let previous = before[before.len() - 1].1;
        let ends_operand = matches!(previous, Name | Quoted | Integer | Decimal | True | False | CloseParen);
        // A property needs no `;`. After any other statement it is missing, and the parser is to say so.
        let ends_statement = matches!(previous, Semicolon | EndFor | ModelType)
            || previous.ends_block()
            || ends_operand
            || previous == CloseBracket && self.tokens[0].1 == PropertyFile;
        let goes_on = self.is_arithmetic(index + 1)
            || matches!(
                self.token(index + 1),
                Colon | Arrow | Prime | Question | Comma | Hash | And | Or | Implies | Iff
            )
            || matches!(self.token(index + 1), Equal | NotEqual | Less | AtMost | AtLeast | Greater | EndPlayer);
        ends_statement && !goes_on && !matches!(previous, Name if before[before.len() - 2].1 == Player)
    }
}

/// The `for` and the `endfor` of each loop. Both must be in the same block.
pub fn pair_loops(file: FileId, tokens: &[Lexeme]) -> Result<Vec<[Lexeme; 2]>, Diagnostic> {
    let error = |(start, _, end): Lexeme, message: String| Diagnostic::error(message).at(Span::new(file, start..end));
    let unclosed = |header| error(header, "this `for` has no `endfor`".into());
    // The loops that are open, and how many of them were when the current block began.
    let (mut pairs, mut open, mut outside) = (Vec::new(), Vec::new(), 0);
    for &lexeme in tokens {
        match lexeme.1 {
            Loop if open.len() == MAX_NESTING => {
                return Err(error(lexeme, format!("loops are nested more than {MAX_NESTING} deep")));
            }
            Loop => open.push(lexeme),
            Module | Rewards | Strategy => outside = open.len(),
            EndModule | EndRewards | EndStrategy if open.len() > outside => return Err(unclosed(open[open.len() - 1])),
            EndModule | EndRewards | EndStrategy => outside = 0,
            EndFor if open.len() == outside => {
                return Err(error(lexeme, "this `endfor` is inside a block that its loop contains".into())
                    .help("end the module, the rewards or the strategy first"));
            }
            EndFor => pairs.extend(open.pop().map(|header| [header, lexeme])),
            _ => {}
        }
    }
    open.pop().map_or(Ok(pairs), |header| Err(unclosed(header)))
}
