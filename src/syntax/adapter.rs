//! Passes between lexer and parser that keep the grammar LR(1), and leave free the words that PRISM does not reserve.

use super::lexer::{Lexeme, Token, Token::*, lex};

pub const FUNCTIONS: [&str; 12] =
    ["floor", "ceil", "round", "pow", "mod", "log", "multi", "comp", "forall", "exists", "enabled", "knows"];

/// PRISM's other model types. They are known only so that they can be refused by name.
pub const FOREIGN_TYPES: [&str; 9] = ["ctmc", "stochastic", "ctmdp", "pta", "popta", "tptg", "idtmc", "imdp", "ipomdp"];

/// What the parser reads, and the comments. `marker` says which kind of file this is, and leads the former.
pub fn tokenise(marker: Token, text: &str) -> (Vec<Lexeme>, Vec<Lexeme>) {
    let (comments, tokens) = lex(text).partition(|lexeme| lexeme.1 == Comment);
    let mut tokens = pair_duals(marker, tokens);
    retag_words(text, &mut tokens);
    retag_signs(&mut tokens);
    if marker == ModelFile {
        retag_assignments(&mut tokens);
        (tokens, comments)
    } else {
        (insert_semicolons(text, &tokens), comments)
    }
}

fn token_at(tokens: &[Lexeme], index: usize) -> Token {
    tokens.get(index).map_or(Semicolon, |lexeme| lexeme.1)
}

/// `[[` and `]]` are no tokens of the lexer, since `P=? [ F E [ X a ]]` ends with two brackets.
fn pair_duals(marker: Token, tokens: Vec<Lexeme>) -> Vec<Lexeme> {
    let mut paired = Vec::with_capacity(tokens.len() + 1);
    paired.push((0, marker, 0));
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

fn retag_words(text: &str, tokens: &mut [Lexeme]) {
    let in_model = tokens[0].1 == ModelFile;
    let word = |tokens: &[Lexeme], index: usize| tokens.get(index).map_or("", |&(start, _, end)| &text[start..end]);
    let is_word = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    for index in 1..tokens.len() {
        let (before, after) = (tokens[index - 1].1, token_at(tokens, index + 1));
        if (before, tokens[index].1) == (Rewards, Quoted) {
            tokens[index].1 = RewardsName;
        }
        if tokens[index].1 != Name {
            continue;
        }
        let starts_item = matches!(before, ModelFile | Semicolon) || before.ends_block();
        // In `0.5 : observe + …` or `c ? observe : x` no word follows, so a word and a colon mark a declaration.
        let word_follows = is_word(word(tokens, index + 1));
        tokens[index].1 = match word(tokens, index) {
            "strategy" if word_follows && word(tokens, index + 2) == "for" => Strategy,
            "for" if index >= 2 && tokens[index - 2].1 == Strategy => For,
            "observe" if word_follows && token_at(tokens, index + 2) == Colon && before != Module => Observe,
            "model" if before == PropertyFile && after == Quoted => Model,
            "Fc" if !in_model && before == OpenBracket && after != R && after.starts_operand() => Fc,
            "F0" if !in_model && before == OpenBracket && after != R && after.starts_operand() => F0,
            name if after == OpenParen && FUNCTIONS.contains(&name) && before != For => Function,
            name if in_model && starts_item && (name == "lts" || FOREIGN_TYPES.contains(&name)) => {
                if word_follows || index + 1 == tokens.len() { ModelType } else { Name }
            }
            _ => Name,
        };
    }
}

fn ends_operand(tokens: &[Lexeme], index: usize) -> bool {
    match tokens[index].1 {
        // In a model, a bracket closes a list of actions or a range.
        CloseBracket => tokens[0].1 == PropertyFile,
        Name | Integer => tokens[index - 1].1 != For,
        token => matches!(token, Quoted | Decimal | True | False | Prime | CloseParen),
    }
}

/// Settles `F<=k -x<0`: a bound takes every `-` that it can.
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

/// `(x'=1)` is an assignment at the top of an update, and a comparison within one.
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

/// For each token, whether it opens a bracket that is not closed before the next `;`.
fn unclosed(tokens: &[Lexeme]) -> Vec<bool> {
    let (mut unclosed, mut open) = (vec![false; tokens.len()], Vec::new());
    for (index, &(_, token, _)) in tokens.iter().enumerate() {
        match token {
            OpenParen | OpenBracket | OpenBrace => {
                unclosed[index] = true;
                open.push(index);
            }
            CloseParen | CloseBracket | CloseBrace => {
                if let Some(opening) = open.pop() {
                    unclosed[opening] = false;
                }
            }
            Semicolon => open.clear(),
            _ => {}
        }
    }
    unclosed
}

/// The `;` after a property is optional. An empty one goes where an operand ends and another starts, outside brackets.
/// Within a line or a declaration that is mostly a slip, as in `observe p : a b;`, so it takes a clearer sign there.
fn insert_semicolons(text: &str, tokens: &[Lexeme]) -> Vec<Lexeme> {
    let unclosed = unclosed(tokens);
    let mut result = vec![tokens[0]];
    let (mut depth, mut broken, mut in_strategy, mut declares) = (0_usize, false, false, false);
    for index in 1..=tokens.len() {
        let (_, before, end) = tokens[index - 1];
        let lexeme = tokens.get(index).copied();
        let parts = lexeme.is_none_or(|(start, token, _)| {
            // After a bracket that is never closed, and in `unknown(…)`, one property is the likelier reading.
            let doubtful = broken || (before, token) == (Name, OpenParen);
            let adjoins = depth == 0 && !in_strategy && token.starts_operand() && ends_operand(tokens, index - 1);
            let is_apart = text[end..start].contains(['\n', '\r']);
            let starts_property = token.starts_query() || (token, token_at(tokens, index + 1)) == (Quoted, Colon);
            let is_clear = starts_property || !declares && (is_apart || before == CloseBracket);
            matches!(token, Const | Formula | Label | Observe | Strategy)
                || adjoins && is_clear && (!doubtful || is_apart)
        });
        if parts && !matches!(before, PropertyFile | Semicolon | EndStrategy) {
            result.push((end, Semicolon, end));
            (depth, broken, declares) = (0, false, false);
        }
        let Some(lexeme) = lexeme else { break };
        match lexeme.1 {
            _ if unclosed[index] => broken = true,
            OpenParen | OpenBracket | OpenBrace => depth += 1,
            CloseParen | CloseBracket | CloseBrace => depth = depth.saturating_sub(1),
            Semicolon => (depth, broken, declares) = (0, false, false),
            Const | Formula | Label | Observe => declares = true,
            Strategy => in_strategy = true,
            EndStrategy => in_strategy = false,
            _ => {}
        }
        result.push(lexeme);
    }
    result
}
