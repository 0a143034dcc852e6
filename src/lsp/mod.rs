//! The language server. It parses and type-checks as `nsg check` does, and never builds a state space.
//!
//! - `protocol/`: the messages of the Language Server Protocol, and their framing.
//! - `files/`: the open documents, and what is known about their names and types.
//! - `features/`: one file for each kind of request.
//! - `server`: hands each message to its feature.
//! - `connection`: [`serve`], the main loop and the protocol's life cycle.

mod connection;
mod features;
mod files;
mod protocol;
mod server;

pub use connection::serve;
