//! Recognises the constructs of other tools that the grammar does not have, so that they are refused by name and not
//! with a syntax error.

use super::lexer::{Lexeme, Token::*};
use crate::diagnostic::{Diagnostic, FileId, Span};

/// PRISM's and Storm's other model types.
pub const FOREIGN_TYPES: [&str; 10] =
    ["ctmc", "stochastic", "ctmdp", "ma", "pta", "popta", "tptg", "idtmc", "imdp", "ipomdp"];

/// The error for a model of another type, or with the holes of PAYNT. Each has syntax of its own, and errors
/// about that would hide the real cause.
pub fn foreign_model(file: FileId, text: &str, tokens: &[Lexeme]) -> Option<Diagnostic> {
    let word = |index: usize| tokens.get(index).map_or("", |&(start, _, end)| &text[start..end]);
    tokens.iter().enumerate().find_map(|(index, &(start, token, end))| {
        let error = match (token, word(index)) {
            (ModelType, name) if FOREIGN_TYPES.contains(&name) => {
                Diagnostic::error(format!("`{name}` models are not supported"))
                    .note("the model types are csg, smg, mdp, pomdp, dtmc and lts")
            }
            (Name, "hole") if tokens[0].1 == ModelFile => {
                let name = index + 1 + usize::from(matches!(word(index + 1), "int" | "double" | "bool"));
                if !matches!((word(name + 1), word(name + 2)), ("in" | "either", "{")) {
                    return None;
                }
                let name = word(name);
                Diagnostic::error("a `hole` of PAYNT is unsupported: it makes this file a family of models")
                    .help(format!("make `{name}` a constant; `--const {name}=…` picks a value or sweeps over several"))
            }
            _ => return None,
        };
        Some(error.at(Span::new(file, start..end)))
    })
}

/// The error for a property of Storm that is made of `tokens`, if it uses something that nsg lacks.
pub fn foreign_property(file: FileId, text: &str, tokens: &[Lexeme]) -> Option<Diagnostic> {
    let word = |index: usize| tokens.get(index).map_or("", |&(start, _, end)| &text[start..end]);
    tokens.iter().enumerate().find_map(|(index, &(start, token, end))| {
        let (message, help) = match (token, word(index), word(index + 1)) {
            (Name, "quantile", "(") => {
                ("`quantile` queries are unsupported", "make the bound a constant, and sweep over it with `--const`")
            }
            (Name, "multilex", "(") => (
                "`multilex` queries are unsupported",
                "find the first optimum, then make it a bound on the next: `multi(…max=? […], P>=… […])`",
            ),
            (Name, "HOA", ":") => ("`HOA` automata are unsupported", "write the property as an LTL formula"),
            (Name, "discount", "=") if (0..index).any(|before| word(before) == "C") => {
                (DISCOUNT_NEEDS_TOTAL, "write `Cdiscount=0.99`, without a space and without a bound")
            }
            (Name, "Frew" | "Urew", "{") => {
                ("`rew` is a word of its own", "write `F rew{…}` or `U rew{…}`, with a space")
            }
            (C, _, "{") if (word(index + 3), word(index + 4).starts_with(['<', '>'])) == ("}", true) => {
                ("a reward bound on `C` is unsupported", "`C<=n` bounds the steps")
            }
            _ => return None,
        };
        Some(Diagnostic::error(message).at(Span::new(file, start..end)).help(help))
    })
}

pub const DISCOUNT_NEEDS_TOTAL: &str = "a discount is unsupported with any objective but the total, `C`";
