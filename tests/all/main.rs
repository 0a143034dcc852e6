//! The tests of the `nsg` program, as one binary.

mod fmt;
mod front;
mod lsp;
