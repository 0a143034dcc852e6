//! `nsg lsp` and `nsg completions`, which serve editors and shells.

use clap::CommandFactory;
use clap_complete::Shell;

use super::console::Console;
use super::{Cli, Status};

pub fn lsp(console: &mut Console) -> Status {
    let Err(why) = crate::lsp::serve() else { return Status::Answered };
    console.warn(format!("the language server stopped: {why}"));
    // The protocol asks for status 1 after any end but `shutdown` and `exit`.
    Status::Failed
}

pub fn completions(shell: Shell, console: &mut Console) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nsg", &mut script);
    console.print(String::from_utf8_lossy(&script));
    Status::Answered
}
