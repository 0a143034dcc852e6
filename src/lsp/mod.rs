//! The language server. It reads, names and types as `nsg check` does, and never builds a state space.

mod analysis;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod names;
mod navigate;
mod place;
mod workspace;

use std::collections::BTreeSet;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use ls_types::notification::{self as notified, Notification as _};
use ls_types::request::{self as asked, Request as _};
use ls_types::{Position, PublishDiagnosticsParams, TextDocumentIdentifier, TextEdit, Uri};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::diagnostic::Sources;
use crate::syntax::{self, FileKind};
use document::Document;
use workspace::{Scope, Workspace};

/// Diagnostics wait for a pause this long, so that a burst of edits is analysed once.
const PAUSE: Duration = Duration::from_millis(2);

const BUG: &str = "nsg failed on this text, which is a bug; the server's log has the details";

type Failure = Box<dyn Error>;

/// Serves standard input and output until the client asks for the end, or breaks off.
pub fn serve() -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": ls_types::TextDocumentSyncKind::FULL, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "completionProvider": { "triggerCharacters": ["\""] },
    });
    let about = json!({ "name": "nsg", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))?;
    let formats = client["capabilities"]["textDocument"]["hover"]["contentFormat"].as_array();
    let markdown = formats.is_some_and(|formats| formats.contains(&json!("markdown")));
    Server { connection, markdown, workspace: Workspace::default(), stale: BTreeSet::new() }.run()?;
    Ok(threads.join()?)
}

struct Server {
    connection: Connection,
    markdown: bool,
    workspace: Workspace,
    /// The files whose diagnostics are out of date.
    stale: BTreeSet<Uri>,
}

impl Server {
    fn run(mut self) -> Result<(), Failure> {
        loop {
            let message = match self.stale.is_empty() {
                true => self.connection.receiver.recv().map_err(|_| "the client left without asking to shut down")?,
                false => match self.connection.receiver.recv_timeout(PAUSE) {
                    Ok(message) => message,
                    Err(_) => {
                        self.publish_next()?;
                        continue;
                    }
                },
            };
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(()),
                Message::Request(request) => self.connection.sender.send(self.respond(request).into())?,
                Message::Notification(notification) => {
                    if let Err(error) = self.take_note(&notification.method, notification.params) {
                        eprintln!("nsg lsp: ignoring a malformed {}: {error}", notification.method);
                    }
                }
                Message::Response(_) => {}
            }
        }
    }

    fn take_note(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let (uri, content) = match method {
            notified::DidOpenTextDocument::METHOD => {
                let opened = serde_json::from_value::<ls_types::DidOpenTextDocumentParams>(params)?.text_document;
                (opened.uri, Some((opened.text, opened.version)))
            }
            notified::DidChangeTextDocument::METHOD => {
                let mut changed: ls_types::DidChangeTextDocumentParams = serde_json::from_value(params)?;
                let Some(whole) = changed.content_changes.pop() else { return Ok(()) };
                (changed.text_document.uri, Some((whole.text, changed.text_document.version)))
            }
            notified::DidCloseTextDocument::METHOD => {
                (serde_json::from_value::<ls_types::DidCloseTextDocumentParams>(params)?.text_document.uri, None)
            }
            notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => {
                self.recheck_properties();
                return Ok(());
            }
            _ => return Ok(()),
        };
        let new = content.map(|(text, version)| Rc::new(Document::new(uri.clone(), text, Some(version))));
        let old = match &new {
            Some(document) => self.workspace.open.insert(uri.clone(), document.clone()),
            None => self.workspace.open.remove(&uri),
        };
        if old.iter().chain(&new).any(|document| document.kind == FileKind::Model) {
            self.recheck_properties();
        }
        self.stale.insert(uri);
        Ok(())
    }

    fn recheck_properties(&mut self) {
        let properties = self.workspace.open.values().filter(|document| document.kind == FileKind::Properties);
        self.stale.extend(properties.map(|document| document.uri.clone()));
    }

    /// A file that was closed has no diagnostics.
    fn publish_next(&mut self) -> Result<(), Failure> {
        let Some(uri) = self.stale.pop_first() else { return Ok(()) };
        let document = self.workspace.open.get(&uri);
        let bug = || vec![ls_types::Diagnostic::new_simple(Default::default(), BUG.to_owned())];
        let diagnostics = document.map(|open| survive(|| diagnostics::of(&self.workspace, open)).unwrap_or_else(bug));
        let version = document.and_then(|document| document.version);
        let params = PublishDiagnosticsParams::new(uri, diagnostics.unwrap_or_default(), version);
        Ok(self
            .connection
            .sender
            .send(Notification::new(notified::PublishDiagnostics::METHOD.into(), params).into())?)
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let (code, message) = match survive(|| self.answer(&method, params)) {
            Some(Ok(Some(result))) => return Response::new_ok(id, result),
            Some(Ok(None)) => (ErrorCode::MethodNotFound, format!("nsg does not support {method}")),
            Some(Err(error)) => (ErrorCode::InvalidParams, error.to_string()),
            None => (ErrorCode::InternalError, BUG.to_owned()),
        };
        Response::new_err(id, code as i32, message)
    }

    /// Nothing, if the method is unknown.
    fn answer(&self, method: &str, params: Value) -> Result<Option<Value>, Failure> {
        let scope = || self.scope(&serde_json::from_value(params["textDocument"].clone())?);
        let position = || serde_json::from_value::<Position>(params["position"].clone());
        Ok(Some(match method {
            asked::HoverRequest::METHOD => json!(hover::hover(&scope()?, position()?, self.markdown)),
            asked::Completion::METHOD => json!(completion::complete(&scope()?, position()?)),
            asked::GotoDefinition::METHOD => json!(navigate::definition(&scope()?, position()?)),
            asked::DocumentHighlightRequest::METHOD => json!(navigate::highlights(&scope()?, position()?)),
            asked::References::METHOD => {
                let declared = params["context"]["includeDeclaration"] == true;
                json!(navigate::references(&self.workspace, &scope()?, position()?, declared))
            }
            asked::DocumentSymbolRequest::METHOD => json!(navigate::symbols(&scope()?.document)),
            asked::Formatting::METHOD => json!(format(&scope()?.document)),
            _ => return Ok(None),
        }))
    }

    fn scope(&self, TextDocumentIdentifier { uri }: &TextDocumentIdentifier) -> Result<Scope, Failure> {
        let document = self.workspace.open.get(uri).ok_or_else(|| format!("{} is not open", uri.as_str()))?;
        Ok(self.workspace.scope(document))
    }
}

/// A bug that one half-typed text sets off must not end the session. The panic's message goes to the client's log.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Nothing for a text with syntax errors, which its diagnostics show already.
fn format(document: &Document) -> Option<Vec<TextEdit>> {
    let formatted = syntax::format(document.kind, Sources::default().add("", ""), &document.text).ok()?;
    let whole = document.range(0..document.text.len());
    Some(Vec::from_iter((formatted != document.text).then(|| TextEdit::new(whole, formatted))))
}
