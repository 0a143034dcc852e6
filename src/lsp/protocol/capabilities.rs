//! What the server offers, and what the client understands.

use ls_types::notification::{DidChangeWatchedFiles, Notification as _};
use ls_types::{CompletionItemKind, MarkupKind, PositionEncodingKind, SymbolKind, TextDocumentSyncKind};
use serde_json::{Value, json};

use crate::syntax::FileKind;

/// The result of `initialize`.
pub fn of_server() -> Value {
    let capabilities = json!({
        // Every client must support this one, whichever it lists.
        "positionEncoding": PositionEncodingKind::UTF16,
        "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::FULL, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "completionProvider": { "triggerCharacters": ["\"", "@"] },
    });
    json!({ "capabilities": capabilities, "serverInfo": { "name": "nsg", "version": env!("CARGO_PKG_VERSION") } })
}

/// The request to watch model files. A property file's diagnostics depend on its model, which may change outside the
/// editor.
pub fn registrations() -> Value {
    let pattern = format!("**/*.{{{}}}", FileKind::MODEL_EXTENSIONS.join(","));
    let options = json!({ "watchers": [{ "globPattern": pattern }] });
    json!({ "registrations": [{ "id": "models", "method": DidChangeWatchedFiles::METHOD, "registerOptions": options }] })
}

/// The client's capabilities. Each is read separately, so that one that is missing, newer or malformed does not affect
/// the others.
pub struct Capabilities {
    /// The format that the client prefers for hovers, or `None` if it does not know `MarkupContent`.
    pub hover_format: Option<MarkupKind>,
    pub hierarchical_symbols: bool,
    /// The kinds of symbol that it knows. The list is empty if those are only the kinds of the protocol's first
    /// version.
    pub symbol_kinds: Vec<SymbolKind>,
    /// The kinds of completion item that it knows, with the same meaning for an empty list.
    pub completion_kinds: Vec<CompletionItemKind>,
    pub related_information: bool,
    pub watches_files: bool,
}

impl Capabilities {
    pub fn new(client: &Value) -> Self {
        let document = &client["textDocument"];
        let (symbols, completion) = (&document["documentSymbol"], &document["completion"]);
        let mut formats = document["hover"]["contentFormat"].as_array().into_iter().flatten();
        Capabilities {
            hover_format: formats.find_map(|format| serde_json::from_value(format.clone()).ok()),
            hierarchical_symbols: symbols["hierarchicalDocumentSymbolSupport"] == true,
            symbol_kinds: serde_json::from_value(symbols["symbolKind"]["valueSet"].clone()).unwrap_or_default(),
            completion_kinds: serde_json::from_value(completion["completionItemKind"]["valueSet"].clone())
                .unwrap_or_default(),
            related_information: document["publishDiagnostics"]["relatedInformation"] == true,
            watches_files: client["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }
}
