//! Converts the errors and warnings of a file to the protocol's diagnostics.

use std::ops::Range;
use std::rc::Rc;

use ls_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};

use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::lsp::files::{Analysis, Document, FileScope, Workspace, model_path};
use crate::lsp::protocol::Capabilities;
use crate::syntax::FileKind;

pub fn of(workspace: &Workspace, document: &Rc<Document>, client: &Capabilities) -> Vec<lsp::Diagnostic> {
    let scope = workspace.scope(document);
    let analysis = Analysis::new(&scope);
    let (file, diagnostics) = (analysis.file(), analysis.diagnostics(&scope));
    let document_of = |span: Span| if span.file == file { document } else { scope.model.as_ref().unwrap_or(document) };
    let related = |span: Span, message: &str| DiagnosticRelatedInformation {
        location: document_of(span).location(span.range()),
        message: message.to_owned(),
    };
    let model_line = || document.model_line().map_or(0..0, |(_, range)| range);
    let mut shown = Vec::new();
    let mut show = |range: Range<usize>, severity, message: String, related: Vec<_>| {
        shown.push(lsp::Diagnostic {
            range: document.range(range),
            severity: Some(severity),
            source: Some("nsg".to_owned()),
            message: if client.related_information { message } else { with_related_places(message, &related) },
            related_information: client.related_information.then_some(related),
            ..Default::default()
        });
    };

    let (own, of_model): (Vec<_>, Vec<_>) =
        diagnostics.iter().partition(|diagnostic| diagnostic.span.is_none_or(|span| span.file == file));
    for diagnostic in own {
        let severity = if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
        let secondary = diagnostic.secondary.iter().map(|(span, label)| related(*span, label)).collect();
        show(diagnostic.span.map_or(0..0, Span::range), severity, wording(diagnostic, &analysis.sources), secondary);
    }
    // The model's first error is shown here too. The model may not be open, and then nothing else would say why the
    // properties are not checked.
    if let Some(first) = of_model.iter().find(|diagnostic| diagnostic.is_error()) {
        let place = first.span.map(|span| related(span, &first.message)).into_iter().collect();
        show(model_line(), DiagnosticSeverity::ERROR, format!("in the model: {}", first.message), place);
    }
    if let Some((severity, message)) = missing_model(workspace, &scope) {
        show(model_line(), severity, message, Vec::new());
    }
    shown
}

fn wording(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let message = sources.message(diagnostic);
    let lines = [&message, &diagnostic.label].into_iter().chain(&diagnostic.notes);
    lines.filter(|line| !line.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
}

/// Appends the related places to the message, for a client that cannot show them by themselves.
fn with_related_places(message: String, related: &[DiagnosticRelatedInformation]) -> String {
    related.iter().fold(message, |text, DiagnosticRelatedInformation { location, message }| {
        let path = location.uri.to_file_path().unwrap_or_default();
        let file = path.file_name().unwrap_or_default().display();
        format!("{text}\n{file}:{}: {message}", location.range.start.line + 1)
    })
}

fn missing_model(workspace: &Workspace, scope: &FileScope) -> Option<(DiagnosticSeverity, String)> {
    if scope.document.kind == FileKind::Model || scope.model.is_some() || scope.document.text.trim().is_empty() {
        return None;
    }
    Some(match model_path(&scope.document) {
        Some(path) => {
            (DiagnosticSeverity::ERROR, format!("cannot read {}: {}", path.display(), workspace.load(&path).err()?))
        }
        None => (
            DiagnosticSeverity::INFORMATION,
            "only the syntax is checked, since the model is not known\nhelp: start the file with `model \"NAME.nsg\";`"
                .to_owned(),
        ),
    })
}
