//! `nsg verify`: checks a folder of evidence.

use std::path::PathBuf;

use clap::Args;

use crate::cli::output::Console;
use crate::cli::status::Status;
use crate::diagnostic::Diagnostic;
use crate::report::text::counted;
use crate::session::{ClaimReport, ClaimStatus, Session, SessionLimits};

#[derive(Args)]
pub struct VerifyArguments {
    /// A folder that `--evidence` has written
    directory: PathBuf,
}

impl VerifyArguments {
    pub fn run(&self, console: &mut Console) -> Status {
        if !Session::is_evidence(&self.directory) {
            let error = Diagnostic::error(format!("{} is no folder with a manifest.json", self.directory.display()));
            return console.refuse(error.help("`nsg check` and `nsg synth` write one, with `--evidence DIR`"));
        }
        // No limit on memory may refuse a game that has been certified.
        let session =
            console.session(SessionLimits { megabytes: crate::budget::MAX_MEGABYTES, ..SessionLimits::default() });
        let Some(reports) = session.verify(&self.directory, &mut console.log) else {
            console.errors_mean = Status::Failed;
            console.print("The evidence is rejected.\n");
            return Status::Failed;
        };
        console.print("The files match the manifest.\n");
        for (number, ClaimReport { text, status }) in (1..).zip(&reports) {
            let verdict = match status {
                ClaimStatus::Proved => "proved".into(),
                ClaimStatus::Uncertified(why) => format!("no certificate: {why}"),
                ClaimStatus::Rejected(why) => format!("NOT proved: {why}"),
            };
            console.print(format_args!("\nclaim {number}: {text}\n  {verdict}\n"));
        }
        let proved = reports.iter().filter(|own| own.status == ClaimStatus::Proved).count();
        console.print(format_args!("\n{proved} of {} proved.\n", counted(reports.len(), "claim")));
        match reports.iter().map(|own| &own.status).max() {
            Some(ClaimStatus::Proved) => Status::Answered,
            Some(ClaimStatus::Uncertified(_)) => Status::Unknown,
            _ => Status::Failed,
        }
    }
}
