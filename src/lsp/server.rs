//! Hands each request and notification to its feature, and keeps track of the files whose diagnostics must be published
//! again.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ls_types::notification::{self as notified, Notification as _};
use ls_types::request::{self as asked, Request as _};
use ls_types::{self as lsp, Position, PublishDiagnosticsParams, TextDocumentIdentifier, TextEdit, Uri};
use serde_json::{Value, from_value, json};

use super::features::{completion, diagnostics, hover, navigate, symbols};
use super::files::{Document, FileScope, Workspace};
use super::protocol::Capabilities;
use super::protocol::rpc::{ErrorCode, ResponseError};
use crate::diagnostic::Sources;
use crate::syntax::{self, FileKind};

const BUG: &str = "nsg failed on this text, which is a bug; the server's log has the details";

pub struct Server {
    pub client: Capabilities,
    workspace: Workspace,
    /// The files whose diagnostics are out of date.
    stale: BTreeSet<Uri>,
}

impl Server {
    pub fn new(client: Capabilities) -> Self {
        Server { client, workspace: Workspace::default(), stale: BTreeSet::new() }
    }

    pub fn handle_notification(&mut self, method: &str, params: Value) -> Result<(), ResponseError> {
        catch_panic(|| {
            match method {
                notified::DidOpenTextDocument::METHOD => self.open(from_value(params)?),
                notified::DidChangeTextDocument::METHOD => self.change(from_value(params)?)?,
                notified::DidCloseTextDocument::METHOD => {
                    self.replace(from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri, None);
                }
                notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => {
                    self.recheck_properties();
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn open(&mut self, lsp::DidOpenTextDocumentParams { text_document: opened }: lsp::DidOpenTextDocumentParams) {
        // The id `nsg` does not mean a model: Vim, Neovim and Emacs send it for property files too.
        let stated_kind = (opened.language_id == "nsg-props").then_some(FileKind::Properties);
        let document = Document::new(opened.uri.clone(), opened.text, Some(opened.version), stated_kind);
        self.replace(opened.uri, Some(Rc::new(document)));
    }

    /// Applies edits. The server asks for the whole text with each change, but it also handles a client that sends only
    /// ranges.
    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> Result<(), ResponseError> {
        let lsp::VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let mut document = self.workspace.open.get(&uri).cloned();
        for change in params.content_changes {
            let text = match (change.range, &document) {
                (None, _) => change.text,
                (Some(range), Some(old)) => old.edited(range, &change.text),
                (Some(_), None) => {
                    return Err(ResponseError::new(ErrorCode::InvalidParams, format!("{} is not open", uri.as_str())));
                }
            };
            let stated_kind = document.and_then(|old| old.stated_kind);
            document = Some(Rc::new(Document::new(uri.clone(), text, Some(version), stated_kind)));
        }
        self.replace(uri, document);
        Ok(())
    }

    fn replace(&mut self, uri: Uri, new: Option<Rc<Document>>) {
        let old = match &new {
            Some(document) => self.workspace.open.insert(uri.clone(), document.clone()),
            None => self.workspace.open.remove(&uri),
        };
        if old.iter().chain(&new).any(|document| document.kind == FileKind::Model) {
            self.recheck_properties();
        }
        self.stale.insert(uri);
    }

    fn recheck_properties(&mut self) {
        let properties = self.workspace.open.values().filter(|document| document.kind == FileKind::Properties);
        self.stale.extend(properties.map(|document| document.uri.clone()));
    }

    pub fn has_stale_diagnostics(&self) -> bool {
        !self.stale.is_empty()
    }

    /// The new diagnostics of one file for which they are out of date. A file that was closed gets an empty list.
    pub fn next_diagnostics(&mut self) -> Option<PublishDiagnosticsParams> {
        let uri = self.stale.pop_first()?;
        let Some(document) = self.workspace.open.get(&uri) else {
            return Some(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        };
        let diagnostics = catch_panic(|| Ok(diagnostics::of(&self.workspace, document, &self.client)))
            .unwrap_or_else(|bug| vec![lsp::Diagnostic::new_simple(Default::default(), bug.message)]);
        Some(PublishDiagnosticsParams::new(uri, diagnostics, document.version))
    }

    pub fn handle_request(&self, method: &str, params: &Value) -> Result<Value, ResponseError> {
        let scope = || self.scope(&from_value(params["textDocument"].clone())?);
        let at_cursor = |feature: &dyn Fn(&FileScope, Position) -> Value| {
            let position = from_value(params["position"].clone())?;
            Ok(feature(&scope()?, position))
        };
        catch_panic(|| match method {
            asked::HoverRequest::METHOD => at_cursor(&|scope, at| json!(hover::hover(scope, at, &self.client))),
            asked::Completion::METHOD => at_cursor(&|scope, at| json!(completion::complete(scope, at, &self.client))),
            asked::GotoDefinition::METHOD => at_cursor(&|scope, at| json!(navigate::definition(scope, at))),
            asked::DocumentHighlightRequest::METHOD => at_cursor(&|scope, at| json!(navigate::highlights(scope, at))),
            asked::References::METHOD => {
                let includes_declaration = params["context"]["includeDeclaration"] == true;
                at_cursor(&|scope, at| json!(navigate::references(&self.workspace, scope, at, includes_declaration)))
            }
            asked::DocumentSymbolRequest::METHOD => Ok(json!(symbols::of(&scope()?.document, &self.client))),
            asked::Formatting::METHOD => Ok(json!(format(&scope()?.document)?)),
            _ => Err(ResponseError::new(ErrorCode::MethodNotFound, format!("nsg does not support {method}"))),
        })
    }

    fn scope(&self, TextDocumentIdentifier { uri }: &TextDocumentIdentifier) -> Result<FileScope, ResponseError> {
        let unreadable =
            |why| ResponseError::new(ErrorCode::RequestFailed, format!("cannot read {}: {why}", uri.as_str()));
        Ok(self.workspace.scope(&self.workspace.document(uri).map_err(unreadable)?))
    }
}

/// Turns a panic into an error response, so that a bug on one half-typed text does not end the server. The panic's
/// message goes to the client's log.
fn catch_panic<T>(work: impl FnOnce() -> Result<T, ResponseError>) -> Result<T, ResponseError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(ResponseError::new(ErrorCode::InternalError, BUG)))
}

/// The edits that format a document. A text with syntax errors gives `None`, since its diagnostics already show them.
fn format(document: &Document) -> Result<Option<Vec<TextEdit>>, ResponseError> {
    if let Some(offset) = document.text.find(char::REPLACEMENT_CHARACTER) {
        let line = document.position(offset).line + 1;
        let message = format!("line {line} has U+FFFD or a byte that is not UTF-8, which formatting might overwrite");
        return Err(ResponseError::new(ErrorCode::RequestFailed, message));
    }
    let formatted = syntax::format(document.kind, Sources::default().add("", ""), &document.text).ok();
    let whole = document.range(0..document.text.len());
    Ok(formatted.map(|text| Vec::from_iter((text != document.text).then(|| TextEdit::new(whole, text)))))
}
