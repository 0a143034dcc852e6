//! The errors for queries that the grammar accepts only so that they can be refused by name.

use crate::diagnostic::{Diagnostic, Span};

/// The error for `P [ φ || ψ ]` where it is not supported. `place` says where that is, as in "under `R`".
pub fn conditional(place: &str, condition: Span) -> Diagnostic {
    Diagnostic::error(format!("a conditional probability or expectation is unsupported {place}"))
        .at(condition)
        .note("`P=? [ φ || ψ ]` is supported on a dtmc")
        .help("write `|` for \"or\"")
}

pub fn reward_bound(span: Span) -> Diagnostic {
    Diagnostic::error("this reward bound is unsupported").at(span).note(
        "one upper bound is supported, on an `F` or `U` that is all of a `P` operator: `Pmax=? [ a U{\"r\"}<=n b ]`",
    )
}
