//! The errors for queries that the grammar accepts only so that they can be refused by name.

use crate::diagnostic::{Diagnostic, Span};

pub fn equilibrium(span: Span) -> Diagnostic {
    Diagnostic::error("equilibrium queries are unsupported")
        .at(span)
        .note("a coalition, `<<a,b>>`, plays against all the other players")
}

/// The error for `P [ φ || ψ ]` where it is not supported. `place` says where that is, as in "under `R`".
pub fn conditional(place: &str, condition: Span) -> Diagnostic {
    Diagnostic::error(format!("a conditional probability or expectation is unsupported {place}"))
        .at(condition)
        .note("`P=? [ φ || ψ ]` is supported on a dtmc")
        .help("write `|` for \"or\"")
}
