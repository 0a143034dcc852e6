//! Tells the operators of the logic, such as `F` and `Pmax`, from names with the same spelling. PRISM reserves these
//! words and Storm does not, so a word is an operator only where the tokens around it leave no other reading: `F<=2` is
//! a comparison in `F<=2 & done`, and an operator with its bound in `F<=2 done`.

use super::lexer::{Lexeme, Token, Token::*, partners, token_at};
use super::tree::Optimum;

/// The optimum over strategies, and that over the probabilities that intervals allow.
pub type Optima = (Option<Optimum>, Option<Optimum>);

/// A word without its second optimum, and the optima that it ends in: `Pmaxmin` is `Pmax`, with `max` and `min`.
pub fn split_optima(word: &str) -> (&str, Optima) {
    fn last(word: &str) -> Option<(&str, Optimum)> {
        let before = |suffix, optimum| Some((word.strip_suffix(suffix)?, optimum));
        before("min", Optimum::Min).or(before("max", Optimum::Max))
    }
    match last(word) {
        Some((stem, second)) if let Some((_, first)) = last(stem) => (stem, (Some(first), Some(second))),
        only => (word, (only.map(|(_, optimum)| optimum), None)),
    }
}

/// The operator that a word can be.
pub fn operator_spelled(word: &str) -> Option<Token> {
    Some(match split_optima(word).0 {
        "A" => A,
        "E" => E,
        "X" => X,
        "F" => F,
        "G" => G,
        "U" => U,
        "W" => W,
        "P" => P,
        "Pmin" => Pmin,
        "Pmax" => Pmax,
        "R" => R,
        "Rmin" => Rmin,
        "Rmax" => Rmax,
        "S" | "LRA" => S,
        "Smin" | "LRAmin" => Smin,
        "Smax" | "LRAmax" => Smax,
        "T" => T,
        "Tmin" => Tmin,
        "Tmax" => Tmax,
        "rew" => Rew,
        _ => return None,
    })
}

/// Retags each name that is an operator. Whether it is depends on what follows, so the scan runs backwards.
pub fn retag_operators(text: &str, tokens: &mut [Lexeme]) {
    let (partners, in_query) = (partners(tokens), within_queries(tokens));
    let mut scan = OperatorScan { text, is_infix: vec![false; tokens.len()], tokens, partners, in_query };
    // A `system` block has only names, and its renaming `F {a<-b}` would be taken for a bound.
    let mut in_system = false;
    for index in (1..scan.tokens.len()).rev() {
        in_system = scan.token(index) == EndSystem || in_system && scan.token(index) != System;
        if let (Name, Some(operator)) = (scan.token(index), operator_spelled(scan.word(index)))
            && !in_system
            && !scan.is_declared(index)
            && scan.is_operator(index, operator)
        {
            scan.tokens[index].1 = operator;
        }
    }
}

/// For each token, whether it is within square brackets that are not those of a variable's range.
fn within_queries(tokens: &[Lexeme]) -> Vec<bool> {
    let mut depth = 0_usize;
    let mut is_within = |index: usize| {
        match tokens[index].1 {
            OpenBracket if tokens[index - 1].1 != Colon => depth += 1,
            CloseBracket => depth = depth.saturating_sub(1),
            Semicolon => depth = 0,
            _ => {}
        }
        depth > 0
    };
    (0..tokens.len()).map(&mut is_within).collect()
}

pub fn is_relation(token: Token) -> bool {
    matches!(token, Less | AtMost | AtLeast | Greater)
}

fn is_arithmetic(token: Token) -> bool {
    matches!(token, Plus | Minus | Star | Slash | Caret)
}

struct OperatorScan<'a> {
    text: &'a str,
    tokens: &'a mut [Lexeme],
    partners: Vec<Option<usize>>,
    in_query: Vec<bool>,
    /// For each token that has been scanned, whether it is `U`, `W` or `R` between two operands.
    is_infix: Vec<bool>,
}

impl OperatorScan<'_> {
    fn token(&self, index: usize) -> Token {
        token_at(self.tokens, index)
    }

    fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |&(start, _, end)| &self.text[start..end])
    }

    /// The token `distance` places before `index`, or the file's marker.
    fn behind(&self, index: usize, distance: usize) -> Token {
        self.token(index.saturating_sub(distance))
    }

    /// Whether only a name can stand here, whatever follows, as in `module A [go] …` and `module B = A [x=y]`.
    fn is_declared(&self, index: usize) -> bool {
        matches!(self.behind(index, 1), Module | Player | Strategy | For | Loop)
            || [3, 1].map(|distance| self.behind(index, distance)) == [Module, Equal]
            || self.behind(index, 2) == Player
    }

    fn is_operator(&mut self, index: usize, operator: Token) -> bool {
        let before = self.behind(index, 1);
        // Here it may be the end of a bound or a threshold, as in `F<=X done` or `P>=A [ … ]`. A `]` ends neither, but
        // does end a term of an equilibrium query.
        let is_number = is_relation(before) || is_arithmetic(before) && self.behind(index, 2) != CloseBracket;
        let is_path = !is_number && !matches!(before, Equal | NotEqual);
        match operator {
            A | E => !is_number && self.token(index + 1) == OpenBracket,
            X => is_path && self.starts_formula(index + 1),
            F | G => is_path && self.has_bound_or_formula(index + 1),
            Rew => {
                [1, 2, 3].map(|ahead| self.token(index + ahead)) == [OpenBrace, Quoted, CloseBrace]
                    && (is_relation(self.token(index + 4)) || matches!(self.token(index + 4), Equal | OpenBracket))
            }
            U | W | R => {
                let is_query = operator == R && self.is_query(index, operator, is_number);
                let has_interval = self.token(index + 1) == OpenBracket;
                self.is_infix[index] =
                    self.follows_operand(index) && (!is_query || has_interval) && self.has_bound_or_formula(index + 1);
                is_query || self.is_infix[index]
            }
            _ => self.is_query(index, operator, is_number),
        }
    }

    /// Whether an operand may end before `index`. The word there has not been scanned yet, so it counts as a name.
    fn follows_operand(&self, index: usize) -> bool {
        matches!(self.behind(index, 1), Name | Quoted | Integer | Decimal | True | False | CloseParen | CloseBracket)
    }

    fn starts_formula(&self, index: usize) -> bool {
        match self.token(index) {
            // `F -x<0` is a path formula, but `max(F-x, 0)` and a guard `F-x<0` subtract.
            Minus => {
                let after = self.token(self.after_sum(index));
                self.in_query[index] && (is_relation(after) || matches!(after, Equal | NotEqual))
            }
            // `[F!]` marks an output.
            Not => !matches!(self.token(index + 1), Comma | CloseBracket),
            token => (token.starts_operand() || matches!(token, X | F | G)) && !self.is_infix[index],
        }
    }

    /// Whether the rest of a temporal operator starts at `index`: its operand, or a bound and then the operand.
    fn has_bound_or_formula(&self, index: usize) -> bool {
        match self.token(index) {
            OpenBracket | OpenBrace | Rew => true,
            Caret => self.token(index + 1) == OpenBrace,
            token if is_relation(token) || token == Equal => {
                let end = self.after_sum(index + 1);
                self.starts_formula(end) || self.token(end) == Comma && self.starts_further_bound(end + 1)
            }
            _ => self.starts_formula(index),
        }
    }

    fn starts_further_bound(&self, index: usize) -> bool {
        matches!(self.token(index), OpenBrace | Rew) || is_relation(self.token(index))
    }

    /// The index after the arithmetic expression that starts at `index`.
    fn after_sum(&self, mut index: usize) -> usize {
        loop {
            while self.token(index) == Minus {
                index += 1;
            }
            index += usize::from(matches!(self.token(index), Function | Func | Filter | Min | Max));
            index = match self.token(index) {
                OpenParen => self.after_brackets(index),
                Name | Quoted | Integer | Decimal | True | False => index + 1,
                _ => return index,
            };
            if !is_arithmetic(self.token(index)) {
                return index;
            }
            index += 1;
        }
    }

    fn after_brackets(&self, index: usize) -> usize {
        self.partners[index].unwrap_or(index) + 1
    }

    /// Whether the word at `index` starts a query such as `R{"r"}max=? [ … ]`. If so, its objective is retagged too.
    fn is_query(&mut self, index: usize, operator: Token, is_number: bool) -> bool {
        let is_reward = matches!(operator, R | Rmin | Rmax);
        let mut next = index + 1;
        if operator == R && [0, 1, 2].map(|ahead| self.token(next + ahead)) == [OpenParen, Name, CloseParen] {
            next += 3;
        }
        let has_structure = is_reward && self.token(next) == OpenBrace;
        if has_structure {
            next = self.after_brackets(next);
            if [next, next + 1].map(|at| self.token(at)) == [Slash, OpenBrace] {
                next = self.after_brackets(next + 1);
            }
        }
        let optimum = match split_optima(self.word(next)).0 {
            "min" => Some((next, Min)),
            "max" => Some((next, Max)),
            _ => None,
        };
        next += usize::from(optimum.is_some());
        // What PRISM reserves is rarely a name, so it is an operator even if its brackets were forgotten.
        let is_reserved = matches!(self.word(index), "P" | "Pmin" | "Pmax" | "S" | "Rmin" | "Rmax")
            || operator == R && !self.follows_operand(index);
        let is_query = match self.token(next) {
            Equal if self.token(next + 1) == Question => {
                next += 2;
                true
            }
            token if is_relation(token) => {
                next = self.after_sum(next + 1);
                self.token(next) == OpenBracket || is_reserved && self.starts_formula(next)
            }
            token => token == OpenBracket && (is_reserved || operator == R) && !is_number,
        };
        if is_reward && (is_query || has_structure) && self.token(next) == OpenBracket {
            self.retag_objective(next + 1);
        }
        if let Some((at, token)) = optimum.filter(|_| is_query || has_structure) {
            self.tokens[at].1 = token;
        }
        is_query || has_structure
    }

    /// Retags the first word in the brackets of an `R`, if it is an objective that only rewards have.
    fn retag_objective(&mut self, index: usize) {
        let after = self.token(index + 1);
        let stands_alone = matches!(after, CloseBracket | OpenBrace | Parallel);
        self.tokens[index].1 = match self.word(index) {
            "C" if stands_alone || after == AtMost => C,
            "Cdiscount" if after == Equal => Cdiscount,
            "I" if after == Equal => I,
            "S" | "LRA" | "MP" if stands_alone => S,
            _ => return,
        };
    }
}
