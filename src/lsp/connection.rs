//! The main loop, and the protocol's life cycle: `initialize`, the work, `shutdown` and `exit`. The server also ends if
//! its client goes away.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{iter, thread};

use ls_types::notification::{self as notified, Notification as _};
use ls_types::request::{self as asked, Request as _};
use serde_json::{Value, json};

use super::protocol::rpc::{self, ErrorCode, Message, ResponseError};
use super::protocol::{Capabilities, capabilities, transport};
use super::server::Server;

/// Diagnostics wait for a pause this long, so that a burst of edits is analysed once.
const PAUSE: Duration = Duration::from_millis(2);

/// After this long without a message, the server checks whether the client's process still runs.
const SILENCE: Duration = Duration::from_millis(500);

/// Serves standard input and output until the session ends. An end without `shutdown` is an error.
pub fn serve(client_process: Option<i32>) -> io::Result<()> {
    let (sender, messages) = channel();
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        iter::from_fn(|| transport::read(&mut input)).try_for_each(|message| sender.send(message).ok())
    })?;
    let mut connection = Connection { life_cycle: LifeCycle::Uninitialized, client_process };
    let end = connection.run(&messages)?;
    match connection.life_cycle {
        LifeCycle::ShutDown => Ok(()),
        _ => Err(io::Error::other(format!("{end} before `shutdown`"))),
    }
}

struct Connection {
    life_cycle: LifeCycle,
    client_process: Option<i32>,
}

enum LifeCycle {
    Uninitialized,
    Running(Server),
    ShutDown,
}

impl Connection {
    /// Handles messages until the connection ends, and returns the reason in words.
    fn run(&mut self, messages: &Receiver<Message>) -> io::Result<&'static str> {
        loop {
            let is_busy = matches!(&self.life_cycle, LifeCycle::Running(server) if server.has_stale_diagnostics());
            let outgoing = match messages.recv_timeout(if is_busy { PAUSE } else { SILENCE }) {
                Ok(Message::Request { id, method, params }) => {
                    Some(rpc::response(id, self.handle_request(&method, &params)))
                }
                Ok(Message::Notification { method, .. }) if method == notified::Exit::METHOD => {
                    return Ok("`exit` came");
                }
                Ok(Message::Notification { method, params }) => self.handle_notification(&method, params),
                Ok(Message::Invalid { id, error }) => Some(rpc::response(id, Err(error))),
                Ok(Message::Response) => None,
                Err(_) if is_busy => self.publish_next(),
                Err(RecvTimeoutError::Disconnected) => return Ok("the input ended"),
                Err(_) if self.client_process.is_some_and(has_ended) => return Ok("the client's process ended"),
                Err(RecvTimeoutError::Timeout) => None,
            };
            if let Some(message) = outgoing {
                transport::write(&mut io::stdout().lock(), &message)?;
            }
        }
    }

    fn handle_request(&mut self, method: &str, params: &Value) -> Result<Value, ResponseError> {
        match (&self.life_cycle, method) {
            (LifeCycle::Uninitialized, asked::Initialize::METHOD) => self.initialize(params),
            (LifeCycle::Uninitialized, _) => {
                Err(ResponseError::new(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (LifeCycle::Running(_), asked::Initialize::METHOD) => {
                Err(ResponseError::new(ErrorCode::InvalidRequest, "`initialize` may come only once"))
            }
            (LifeCycle::Running(_), asked::Shutdown::METHOD) => {
                self.life_cycle = LifeCycle::ShutDown;
                Ok(Value::Null)
            }
            (LifeCycle::Running(server), _) => server.handle_request(method, params),
            (LifeCycle::ShutDown, _) => {
                Err(ResponseError::new(ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`"))
            }
        }
    }

    fn initialize(&mut self, params: &Value) -> Result<Value, ResponseError> {
        if !params.is_object() {
            return Err(ResponseError::new(ErrorCode::InvalidParams, "expected `params` to be an object"));
        }
        self.client_process = self.client_process.or(serde_json::from_value(params["processId"].clone())?);
        self.life_cycle = LifeCycle::Running(Server::new(Capabilities::new(&params["capabilities"])));
        Ok(capabilities::of_server())
    }

    /// Handles a notification, and returns the request that the server must send in turn, if any.
    fn handle_notification(&mut self, method: &str, params: Value) -> Option<Value> {
        let LifeCycle::Running(server) = &mut self.life_cycle else { return None };
        if method == notified::Initialized::METHOD && server.client.watches_files {
            return Some(rpc::request("register", asked::RegisterCapability::METHOD, capabilities::registrations()));
        }
        if let Err(error) = server.handle_notification(method, params) {
            // A notification gets no response, so the error is logged. A closed log must not end the server.
            let _ = writeln!(io::stderr(), "nsg lsp: ignoring {method}: {}", error.message);
        }
        None
    }

    fn publish_next(&mut self) -> Option<Value> {
        let LifeCycle::Running(server) = &mut self.life_cycle else { return None };
        Some(rpc::notification(notified::PublishDiagnostics::METHOD, json!(server.next_diagnostics()?)))
    }
}

#[cfg(unix)]
fn has_ended(process: i32) -> bool {
    use nix::{errno::Errno, sys::signal::kill, unistd::Pid};
    // Without a signal, `kill` only looks the process up. Ids below 1 stand for groups.
    process > 0 && kill(Pid::from_raw(process), None) == Err(Errno::ESRCH)
}

/// Without Unix signals, only the end of the input shows that the client has gone.
#[cfg(not(unix))]
fn has_ended(_: i32) -> bool {
    false
}
