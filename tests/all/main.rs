//! The tests of the `nsg` program, as one binary.

mod examples;
mod fmt;
mod front;
mod lsp;
