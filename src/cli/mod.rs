//! The command line, a thin front on `session`. Only this layer and the language server print or exit.
//!
//! - `status` has the exit statuses.
//! - `memory` has the allocator, which turns a full memory into a message and one of those statuses.
//! - `arguments/` has the options that several commands share, and PRISM's spellings of options.
//! - `output/` writes to the terminal and to files.
//! - `commands/` has each command: its options, the request that it makes of `session`, and how it shows the results.
//! - `dispatch` parses the command line, and runs a command.

mod arguments;
mod commands;
mod dispatch;
mod memory;
mod output;
mod status;

pub use dispatch::main;
pub use memory::Allocator;
