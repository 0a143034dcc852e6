//! `nsg fmt`: formats files in place, or lists those that are not formatted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;

use crate::cli::output::Console;
use crate::cli::status::Status;
use crate::diagnostic::Diagnostic;
use crate::syntax::{FileKind, format};

#[derive(Args)]
pub struct FmtArguments {
    /// Models and property files; `-` formats standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and fail if there is one
    #[arg(long)]
    check: bool,
}

impl FmtArguments {
    pub fn run(&self, console: &mut Console) -> Status {
        let mut status = Status::Answered;
        for path in &self.files {
            match self.format(path, console) {
                Ok(own) => status = status.max(own),
                Err(errors) => console.log.diagnostics.extend(errors),
            }
        }
        status
    }

    fn format(&self, path: &Path, console: &mut Console) -> Result<Status, Vec<Diagnostic>> {
        let is_piped = path == "-";
        let name = if is_piped { "standard input".to_owned() } else { path.display().to_string() };
        // `input::read` would replace bytes that are no UTF-8, and writing the file back would then lose them.
        let text = if is_piped { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
        let text = text.map_err(|why| vec![Diagnostic::error(format!("cannot read {name}: {why}"))])?;
        let formatted = format(FileKind::guess(path, &text), console.log.sources.add(&name, &text), &text)?;
        if self.check && formatted != text {
            console.print(format_args!("{name}\n"));
            return Ok(Status::Failed);
        } else if !self.check && (is_piped || formatted != text) {
            console.save_text(path, &formatted);
        }
        Ok(Status::Answered)
    }
}
