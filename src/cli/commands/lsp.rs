//! `nsg lsp`: starts the language server for an editor.

use clap::Args;

use crate::cli::output::Console;
use crate::cli::status::Status;
use crate::diagnostic::Diagnostic;

/// The options that the protocol recommends, in its spelling. The hidden ones name transports that nsg refuses.
#[derive(Args)]
pub struct LspArguments {
    /// Use standard input and output, which is the default
    #[arg(long)]
    stdio: bool,
    /// End when the process with this id has ended
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process: Option<i32>,
    #[arg(long, hide = true)]
    pipe: Option<Option<String>>,
    #[arg(long, hide = true)]
    socket: Option<Option<String>>,
    #[arg(long, hide = true)]
    port: Option<Option<String>>,
    #[arg(long, hide = true)]
    node_ipc: bool,
}

impl LspArguments {
    pub fn run(self, console: &mut Console) -> Status {
        let transports = [
            ("--pipe", self.pipe.is_some()),
            ("--socket", self.socket.is_some()),
            ("--port", self.port.is_some()),
            ("--node-ipc", self.node_ipc),
        ];
        if let Some((flag, _)) = transports.iter().find(|(_, is_given)| *is_given) {
            let error = Diagnostic::error(format!("the language server does not support `{flag}`"));
            return console.refuse(error.help("it speaks on standard input and output: use `nsg lsp --stdio`"));
        }
        let Err(why) = crate::lsp::serve(self.client_process) else { return Status::Answered };
        console.log.warn(format!("the language server stopped: {why}"));
        // The protocol asks for status 1 after an end without `shutdown`.
        Status::Failed
    }
}
