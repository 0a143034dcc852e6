//! Document symbols: the outline of a file that an editor shows.

use std::iter;

use ls_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind};

use crate::lsp::files::{Document, NameKind};
use crate::lsp::protocol::Capabilities;

pub fn of(document: &Document, client: &Capabilities) -> DocumentSymbolResponse {
    let symbols = nested(document, client);
    if client.hierarchical_symbols { symbols.into() } else { flat(document, &symbols).into() }
}

/// The symbols as a tree, in which a module contains its variables and the actions that it is the first to use.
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

/// The protocol's kind of symbol, which selects an icon. A kind that is newer than the protocol's first version is used
/// only if it is `known` to the client.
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
