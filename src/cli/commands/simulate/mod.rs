//! `nsg simulate`.
//!
//! - `prompt` asks the user for a choice, under `--interactive`.
//! - `printer` makes the plays, and prints them or the estimates from them, as text or as JSON.
//! - `command` has the options, and runs the command.

mod command;
mod printer;
mod prompt;

pub use command::SimulateArguments;
