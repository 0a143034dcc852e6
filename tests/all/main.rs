//! The tests of the `nsg` program, as one binary.

mod answers;
mod claims;
mod cli;
mod concurrent;
mod docs;
mod examples;
mod explain;
mod export;
mod floats;
mod fmt;
mod front;
mod fuzz;
mod language;
mod library;
mod limits;
mod lsp;
mod multi;
mod numerics;
mod outputs;
mod plan;
mod reports;
mod results;
mod scratch;
mod search;
mod simulate;
mod stop;
