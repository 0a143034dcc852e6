//! The hover of a name: its declaration as it is written, and its type or value.

use std::ops::Range;

use ls_types::{Hover, HoverContents, MarkedString, MarkupContent, MarkupKind, Position};

use crate::lsp::files::{Analysis, FileScope, command_at, mode_uses};
use crate::lsp::protocol::Capabilities;
use crate::syntax::{Outline, Token};

/// Longer declarations are cut short.
const MAX_LINES: usize = 12;

pub fn hover(scope: &FileScope, position: Position, client: &Capabilities) -> Option<Hover> {
    let (text, range) =
        of_name(scope, position).or_else(|| of_command(scope, position)).or_else(|| of_mode(scope, position))?;
    let contents = match client.hover_format.clone() {
        Some(kind @ MarkupKind::Markdown) => HoverContents::Markup(MarkupContent { kind, value: fenced(&text) }),
        Some(kind @ MarkupKind::PlainText) => HoverContents::Markup(MarkupContent { kind, value: text }),
        // The client would put its own fence around code, which is only three backticks long.
        None if text.contains("```") => HoverContents::Scalar(MarkedString::from_markdown(fenced(&text))),
        None => HoverContents::Scalar(MarkedString::from_language_code("nsg".to_owned(), text)),
    };
    Some(Hover { contents, range: Some(scope.document.range(range)) })
}

/// The text of the hover of a name, and the bytes of that name.
fn of_name(scope: &FileScope, position: Position) -> Option<(String, Range<usize>)> {
    let occurrence = scope.document.occurrence_at(position)?;
    let (declaring, declaration) = scope.resolve(occurrence)?;
    let (kind, name) = (declaration.declares?, declaring.name(declaration));
    let facts = Analysis::new(scope).describe(kind, declaring, declaration);
    let title = format!("{} {name}{}", kind.noun(), facts.unwrap_or_default());
    Some((format!("{title}\n\n{}", excerpt(&declaring.text, declaration.extent.clone())), occurrence.range.clone()))
}

fn of_command(scope: &FileScope, position: Position) -> Option<(String, Range<usize>)> {
    let command = command_at(scope, position)?;
    let name = &scope.document.text[command.name.clone()];
    Some((format!("command {name}\n\n{}", excerpt(&command.model.text, command.extent)), command.name))
}

/// The hover of `@n` has the rules that set that mode.
fn of_mode(scope: &FileScope, position: Position) -> Option<(String, Range<usize>)> {
    let (outline, offset) = (Outline::new(scope.document.kind, &scope.document.text), scope.document.offset(position));
    let index =
        outline.tokens.iter().position(|&(start, own, end)| own == Token::Mode && (start..=end).contains(&offset))?;
    let uses = mode_uses(&outline, outline.statements.iter().find(|own| own.tokens.contains(&index))?);
    let number = uses.iter().find(|own| own.index == index)?.number;
    let setting = uses.iter().filter(|own| own.is_set && own.number == number);
    let rules = Vec::from_iter(setting.map(|own| excerpt(outline.text, outline.extent(own.rule.tokens.clone()))));
    let title = match (number, rules.is_empty()) {
        (0, true) => "mode @0, in which play starts".to_owned(),
        (0, false) => "mode @0, in which play starts, and which is set by".to_owned(),
        (_, true) => format!("mode @{number}, which no rule here sets"),
        (_, false) => format!("mode @{number}, which is set by"),
    };
    let shown = rules.iter().map(String::as_str).take(MAX_LINES).chain((rules.len() > MAX_LINES).then_some("…"));
    let text = format!("{title}\n\n{}", Vec::from_iter(shown).join("\n"));
    Some((text.trim_end().to_owned(), outline.extent(index..index + 1)))
}

/// The text of a declaration, with the comments directly above it and at the end of its line.
fn excerpt(text: &str, extent: Range<usize>) -> String {
    let is_comment = |line: &&str| line.trim_start().starts_with("//");
    let [before, declaration, after] = [&text[..extent.start], &text[extent.clone()], &text[extent.end..]]
        .map(|part| part.replace("\r\n", "\n").replace('\r', "\n"));
    let mut before = before.rsplit('\n');
    let indent = before.next().filter(|start| start.trim().is_empty());
    let mut lines: Vec<&str> = before.take_while(is_comment).take(indent.map_or(0, |_| MAX_LINES)).collect();
    lines.reverse();
    let declaration = declaration + after.lines().next().filter(is_comment).unwrap_or_default();
    let mut declaration = declaration.lines();
    lines.extend(declaration.by_ref().take(MAX_LINES));
    lines.extend(declaration.next().map(|_| "…"));
    let outdented = lines.iter().map(|line| line.strip_prefix(indent.unwrap_or("")).unwrap_or(line).trim_end());
    outdented.collect::<Vec<_>>().join("\n")
}

/// `text` as a Markdown code block. The fence is longer than any run of backticks in the text, so none of them can
/// close it.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}nsg\n{text}\n{fence}")
}
