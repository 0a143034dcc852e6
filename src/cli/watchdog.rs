//! `--timeout` while files are read, parsed and compiled. Those steps take no budget, and have no result to lose.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Status;
use super::console::Console;
use crate::budget::{GRACE, Stop};

use crate::report::json;

/// Ends the process if it is not dropped in time.
pub struct Watchdog(Option<(Sender<()>, JoinHandle<()>)>);

impl Watchdog {
    pub fn new(timeout: Duration, json: bool) -> Self {
        let (sender, receiver) = channel();
        let watch = move || {
            if receiver.recv_timeout(timeout.saturating_add(GRACE)) == Err(RecvTimeoutError::Timeout) {
                let mut console = Console::new();
                console.warn(format!("the files were not read: {}", Stop::Timeout));
                console.print(if json { format!("{:#}\n", json::document(&[], &console.log)) } else { String::new() });
                std::process::exit(Status::Unknown.code().into());
            }
        };
        Watchdog(std::thread::Builder::new().spawn(watch).ok().map(|thread| (sender, thread)))
    }
}

impl Drop for Watchdog {
    /// Waits for the thread, so that only one of the two prints a result.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}
