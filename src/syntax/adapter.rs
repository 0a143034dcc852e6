//! Passes between the lexer and the parser that retag tokens by their neighbours. They keep the grammar LR(1), and they
//! let words that PRISM does not reserve, such as `strategy`, be keywords in one place and names in all others.

use std::ops;

use super::families::{merge_indices, retag_loops};
use super::lexer::{Lexeme, Token, Token::*, lex, line_ends, partners, token_at};
use super::operators::{is_relation, retag_operators};
use super::refusals::FOREIGN_TYPES;

pub const FUNCTIONS: &[&str] = &[
    "floor",
    "ceil",
    "round",
    "pow",
    "mod",
    "log",
    "multi",
    "comp",
    "forall",
    "exists",
    "sum",
    "product",
    "count",
    "enabled",
    "knows",
    "knows_together",
    "knows_commonly",
];

/// The quantifiers whose names are common for variables too. They are functions only before `(name,`.
pub const NUMERIC_QUANTIFIERS: [&str; 3] = ["sum", "product", "count"];

/// The tokens for the parser in a `range` of `text`, and the comments. `marker` says which kind of text this is, and
/// becomes the first token.
pub fn tokenise(marker: Token, text: &str, range: ops::Range<usize>) -> (Vec<Lexeme>, Vec<Lexeme>) {
    let offset = range.start;
    let lexemes = lex(&text[range]).map(|(start, token, end)| (offset + start, token, offset + end));
    let (comments, tokens) = lexemes.partition(|lexeme| lexeme.1 == Comment);
    let mut tokens = pair_duals((offset, marker, offset), merge_indices(text, tokens));
    retag_words(text, &mut tokens);
    let mut tokens = retag_loops(text, tokens);
    retag_operators(text, &mut tokens);
    retag_targets(text, &mut tokens);
    retag_signs(&mut tokens);
    match marker {
        ModelFile => retag_assignments(&mut tokens),
        PropertyFile => tokens = insert_semicolons(text, &tokens),
        _ => {}
    }
    (tokens, comments)
}

/// Merges the brackets of a dual coalition into `[[` and `]]`. The lexer cannot do that, since `P=? [ F E [ X a ]]`
/// also ends with two brackets.
fn pair_duals(marker: Lexeme, tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    let mut paired = Vec::with_capacity(tokens.len() + 1);
    paired.push(marker);
    let (mut index, mut open) = (0, false);
    while let Some(&(start, token, end)) = tokens.get(index) {
        let pair = match (token, token_at(&tokens, index + 1)) {
            (OpenBracket, OpenBracket) if token_at(&tokens, index + 2) != OpenBracket => Some(OpenDual),
            (CloseBracket, CloseBracket) if open => Some(CloseDual),
            _ => None,
        };
        open = pair == Some(OpenDual) || (open && token != CloseBracket);
        paired.push(pair.map_or((start, token, end), |pair| (start, pair, tokens[index + 1].2)));
        index += if pair.is_some() { 2 } else { 1 };
    }
    paired
}

/// Turns a name into a contextual keyword, or the name of a function, where its neighbours show that it is one.
fn retag_words(text: &str, tokens: &mut [Lexeme]) {
    let in_model = tokens[0].1 == ModelFile;
    let word = |tokens: &[Lexeme], index: usize| tokens.get(index).map_or("", |&(start, _, end)| &text[start..end]);
    let is_word = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let mut in_coalition = false;
    for index in 1..tokens.len() {
        let (before, after) = (tokens[index - 1].1, token_at(tokens, index + 1));
        in_coalition = matches!(before, OpenCoalition | OpenDual)
            || in_coalition && !matches!(before, CloseCoalition | CloseDual | Semicolon);
        if (before, tokens[index].1) == (Rewards, Quoted) {
            tokens[index].1 = RewardsName;
        }
        if tokens[index].1 != Name {
            continue;
        }
        let starts_item = matches!(before, ModelFile | Semicolon) || before.ends_block();
        // A name such as `observe` is never followed by another word in an expression, so a word after it marks a
        // declaration.
        let word_follows = is_word(word(tokens, index + 1));
        tokens[index].1 = match word(tokens, index) {
            "strategy" if word_follows && word(tokens, index + 2) == "for" => Strategy,
            "for" if index >= 2 && tokens[index - 2].1 == Strategy => For,
            "then" if after == Mode && !matches!(before, For | Arrow | Colon) => Then,
            "against" if matches!(before, CloseCoalition | CloseDual | CloseBrace) && after == OpenCoalition => Against,
            "with" if in_coalition && matches!(before, Name | Integer | CloseBrace) && after == OpenBrace => With,
            "observe" if word_follows && token_at(tokens, index + 2) == Colon && before != Module => Observe,
            "say" if word(tokens, index - 1) != "for" && starts_say(text, tokens, index) => Say,
            "model" if before == PropertyFile && after == Quoted => Model,
            "prob" | "rate" if after == Name && (starts_item || matches!(before, Const | ModelType | PropertyFile)) => {
                OldConst
            }
            "filter" if after == OpenParen && before != For => Filter,
            "func" if after == OpenParen && before != For => Func,
            name if NUMERIC_QUANTIFIERS.contains(&name) && token_at(tokens, index + 3) != Comma => Name,
            name if after == OpenParen && FUNCTIONS.contains(&name) && before != For => Function,
            name if in_model && starts_item && (name == "lts" || FOREIGN_TYPES.contains(&name)) => {
                if word_follows || index + 1 == tokens.len() { ModelType } else { Name }
            }
            _ => Name,
        };
    }
}

/// Whether the word `say` at `index` begins a declaration. Where a statement surely starts, a subject on its line shows
/// that. Where the one before may have ended without a `;`, it takes the `:` and the words too.
fn starts_say(text: &str, tokens: &[Lexeme], index: usize) -> bool {
    /// Keeps the time for a text full of `say` linear.
    const LOOKAHEAD: usize = 256;
    let (before, after) = (tokens[index - 1].1, token_at(tokens, index + 1));
    if !after.starts_operand() && (after, token_at(tokens, index + 2)) != (Star, Colon) {
        return false;
    }
    let starts_statement = matches!(before, ModelFile | PropertyFile | Semicolon | ModelType) || before.ends_block();
    let mut depth = 0;
    let mut statement = tokens[index + 1..].windows(2).take(LOOKAHEAD).take_while(|pair| {
        depth += i32::from(pair[0].1 == OpenBracket) - i32::from(pair[0].1 == CloseBracket);
        depth >= 0 && pair[0].1 != Semicolon
    });
    starts_statement && line_ends(&text[tokens[index].2..tokens[index + 1].0]) == 0
        || (starts_statement || ends_operand(tokens, index - 1))
            && statement.any(|pair| (pair[0].1, pair[1].1) == (Colon, Quoted))
}

/// Retags `Fc` and `F0` where they open the brackets of a query and a target follows.
fn retag_targets(text: &str, tokens: &mut [Lexeme]) {
    for index in 1..tokens.len() {
        let ((start, _, end), after) = (tokens[index], token_at(tokens, index + 1));
        if (tokens[0].1, tokens[index - 1].1) == (PropertyFile, OpenBracket) && after != R && after.starts_operand() {
            match &text[start..end] {
                "Fc" => tokens[index].1 = Fc,
                "F0" => tokens[index].1 = F0,
                _ => {}
            }
        }
    }
}

fn ends_operand(tokens: &[Lexeme], index: usize) -> bool {
    match tokens[index].1 {
        // In a model, a bracket closes a list of actions or a range.
        CloseBracket => tokens[0].1 == PropertyFile,
        Name | Integer => tokens[index - 1].1 != For,
        token => matches!(token, Quoted | Decimal | Mode | True | False | Prime | CloseParen),
    }
}

/// Retags each `-` that has no operand on its left as a negation. Every other `-` is a subtraction, so the bound in
/// `F<=k -x<0` is `k-x`.
fn retag_signs(tokens: &mut [Lexeme]) {
    let (mut brackets, mut closed_interval) = (Vec::new(), false);
    for index in 1..tokens.len() {
        match tokens[index].1 {
            OpenBracket => brackets.push(tokens[index - 1].1.is_temporal()),
            Minus if closed_interval || !ends_operand(tokens, index - 1) => tokens[index].1 = Negate,
            _ => {}
        }
        closed_interval = tokens[index].1 == CloseBracket && brackets.pop() == Some(true);
    }
}

/// Retags the `(` that opens an assignment. `(x'=1)` is one at the top level of an update, but a comparison inside
/// another assignment.
fn retag_assignments(tokens: &mut [Lexeme]) {
    let (mut in_update, mut depth) = (false, 0);
    for index in 0..tokens.len() {
        match tokens[index].1 {
            Arrow => (in_update, depth) = (true, 0),
            Semicolon => in_update = false,
            OpenParen => {
                if in_update && depth == 0 && [2, 3].map(|ahead| token_at(tokens, index + ahead)) == [Prime, Equal] {
                    tokens[index].1 = OpenAssignment;
                }
                depth += 1;
            }
            CloseParen => depth -= 1,
            _ => {}
        }
    }
}

/// Supplies the `;` that may be left out after a property, as a token without text. One goes where an operand ends and
/// another starts, outside brackets.
///
/// Within one line or in a declaration, two adjacent operands are more often a mistake, as in `observe p : a b;`. There
/// the second must clearly start a property. The sum after the threshold in `<<a:b>>max>=3 (…)` never does.
fn insert_semicolons(text: &str, tokens: &[Lexeme]) -> Vec<Lexeme> {
    let partners = partners(tokens);
    let mut result = vec![tokens[0]];
    let (mut depth, mut has_unclosed_bracket, mut in_strategy, mut in_declaration) = (0_usize, false, false, false);
    let mut in_threshold = false;
    for index in 1..=tokens.len() {
        let (_, before, end) = tokens[index - 1];
        let lexeme = tokens.get(index).copied();
        if depth == 0 && matches!(before, Min | Max | CloseBracket | Semicolon) {
            in_threshold = matches!(before, Min | Max) && is_relation(token_at(tokens, index));
        }
        let opens_sum = depth == 0
            && token_at(tokens, index) == OpenParen
            && ends_operand(tokens, index - 1)
            && std::mem::take(&mut in_threshold);
        let ends_property = lexeme.is_none_or(|(start, token, _)| {
            // After a bracket that is never closed, and in `unknown(…)`, one property is the likelier reading.
            let doubtful = has_unclosed_bracket || (before, token) == (Name, OpenParen);
            let operands_meet = depth == 0 && !in_strategy && token.starts_operand() && ends_operand(tokens, index - 1);
            let is_on_new_line = line_ends(&text[end..start]) > 0;
            let starts_property = token.starts_query() || (token, token_at(tokens, index + 1)) == (Quoted, Colon);
            let is_clear = starts_property || !in_declaration && (is_on_new_line || before == CloseBracket);
            matches!(token, Const | Formula | Label | Observe | Say | Strategy)
                || matches!(token, Loop | EndFor) && !in_strategy
                || operands_meet && !opens_sum && is_clear && (!doubtful || is_on_new_line)
        });
        if ends_property && !matches!(before, PropertyFile | Semicolon | EndStrategy | EndFor) {
            result.push((end, Semicolon, end));
            (depth, has_unclosed_bracket, in_declaration) = (0, false, false);
        }
        let Some(lexeme) = lexeme else { break };
        match lexeme.1 {
            OpenParen | OpenBracket | OpenBrace if partners[index].is_none() => has_unclosed_bracket = true,
            OpenParen | OpenBracket | OpenBrace => depth += 1,
            CloseParen | CloseBracket | CloseBrace => depth = depth.saturating_sub(1),
            Semicolon => (depth, has_unclosed_bracket, in_declaration) = (0, false, false),
            Const | Formula | Label | Observe | Say => in_declaration = true,
            Strategy => in_strategy = true,
            EndStrategy => in_strategy = false,
            _ => {}
        }
        result.push(lexeme);
    }
    result
}
