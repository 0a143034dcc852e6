//! A file's table of contents.

use std::iter;

use ls_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind};

use crate::lsp::files::{Document, NameKind};
use crate::lsp::protocol::Capabilities;

pub fn of(document: &Document, client: &Capabilities) -> DocumentSymbolResponse {
    let symbols = nested(document, client);
    if client.hierarchical_symbols { symbols.into() } else { flat(document, &symbols).into() }
}

/// A module holds its variables and the actions that it introduces.
fn nested(document: &Document, client: &Capabilities) -> Vec<DocumentSymbol> {
    let mut symbols: Vec<DocumentSymbol> = Vec::new();
    for (kind, occurrence) in document.declarations().filter(|(kind, _)| *kind != NameKind::Index) {
        #[expect(deprecated, reason = "the type has no default")]
        let symbol = DocumentSymbol {
            name: document.name(occurrence).to_owned(),
            detail: Some(kind.noun().to_owned()),
            kind: protocol_kind(kind, &client.symbol_kinds),
            range: document.range(occurrence.extent.clone()),
            selection_range: document.range(occurrence.range.clone()),
            children: None,
            tags: None,
            deprecated: None,
        };
        match symbols.last_mut().filter(|block| symbol.range.end <= block.range.end) {
            Some(block) => block.children.get_or_insert_default().push(symbol),
            None => symbols.push(symbol),
        }
    }
    symbols
}

fn flat(document: &Document, symbols: &[DocumentSymbol]) -> Vec<SymbolInformation> {
    let contained = symbols.iter().flat_map(|block| {
        iter::once((block, None)).chain(block.children.iter().flatten().map(|child| (child, Some(&block.name))))
    });
    #[expect(deprecated, reason = "the type has no default")]
    let information = |(symbol, container): (&DocumentSymbol, Option<&String>)| SymbolInformation {
        name: symbol.name.clone(),
        kind: symbol.kind,
        location: Location::new(document.uri.clone(), symbol.range),
        container_name: container.cloned(),
        tags: None,
        deprecated: None,
    };
    contained.map(information).collect()
}

/// Only a kind that came after the protocol's first version must be among those `known`.
fn protocol_kind(kind: NameKind, known: &[SymbolKind]) -> SymbolKind {
    match kind {
        NameKind::Constant | NameKind::Index => SymbolKind::CONSTANT,
        NameKind::Formula | NameKind::Strategy => SymbolKind::FUNCTION,
        NameKind::Variable => SymbolKind::VARIABLE,
        NameKind::Label | NameKind::Observable => SymbolKind::BOOLEAN,
        NameKind::Property => SymbolKind::PROPERTY,
        NameKind::Rewards => SymbolKind::NUMBER,
        NameKind::Action if known.contains(&SymbolKind::EVENT) => SymbolKind::EVENT,
        NameKind::Action => SymbolKind::METHOD,
        NameKind::Module | NameKind::Subsystem => SymbolKind::MODULE,
        NameKind::Player => SymbolKind::CLASS,
    }
}
