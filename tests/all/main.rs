//! The tests of the `nsg` program, as one binary.

mod claims;
mod examples;
mod fmt;
mod front;
mod lsp;
mod multi;
