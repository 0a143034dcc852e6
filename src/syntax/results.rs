//! The `// RESULT` comments of PRISM's test files.

use super::lexer::Lexeme;
use super::{Expected, Item, Tree};
use crate::diagnostic::Span;

/// Gives each `// RESULT` comment to the next property.
pub fn attach(tree: &mut Tree, comments: &[Lexeme]) {
    let mut results = (comments.iter())
        .filter_map(|&(start, _, end)| expected(&tree.text[start..end], Span::new(tree.file, start..end)))
        .peekable();
    for item in &mut tree.items {
        if let Item::Property(property) = item {
            let start = property.formula.span.start;
            property.results.extend(std::iter::from_fn(|| results.next_if(|result| result.span.start < start)));
        }
    }
}

fn expected(comment: &str, span: Span) -> Option<Expected> {
    let (condition, value) = comment.trim_start_matches('/').trim_start().strip_prefix("RESULT")?.split_once(':')?;
    let constants = match condition.trim() {
        "" => Vec::new(),
        list => (list.strip_prefix('(')?.strip_suffix(')')?.split(','))
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
            .collect(),
    };
    let value = value.split_once("//").map_or(value, |(value, _remark)| value);
    Some(Expected { constants, value: value.trim().to_owned(), span })
}
