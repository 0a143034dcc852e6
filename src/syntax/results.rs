//! Reads the `// RESULT` comments with which PRISM's test files give the expected result of each property.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexeme, Token, lex, line_ends};
use super::tree::{Expected, Item, Property, Tree};
use crate::diagnostic::{Iterations, Span};

const KEYWORD: &str = "RESULT";

/// Gives each property the results in the comment at the end of its line, and those in one block of comments above it.
///
/// As in PRISM, that is the block directly above the property. If that has no result, it is the last earlier block that
/// ends with a result. A block that goes on after its result is skipped, since the result may belong to a property that
/// is commented out.
pub fn attach(tree: &mut Tree, comments: &[Lexeme]) {
    let (text, file) = (tree.text.clone(), tree.file);
    let results = |lines: &[Lexeme]| -> Vec<Expected> {
        lines.iter().flat_map(|&(start, _, end)| in_comment(&text[start..end], Span::new(file, start..end))).collect()
    };
    let breaks = |from: usize, to: usize| line_ends(&text[from..to]);
    let mut properties = (tree.items.iter_mut())
        .filter_map(|item| if let Item::Property(property) = item { Some(property) } else { None })
        .peekable();
    let start_of =
        |property: &Property| property.name.as_ref().map_or(property.formula.span, |name| name.span).start as usize;
    let mut rest = comments;
    while let Some(property) = properties.next() {
        let (start, end) = (start_of(property), property.formula.span.end as usize);
        let above = rest.split_off(..rest.partition_point(|comment| comment.0 < start)).unwrap_or_default();
        let applies = |block: &&[Lexeme]| {
            let last = block.len() - 1;
            !results(&block[if breaks(block[last].2, start) < 2 { 0 } else { last }..]).is_empty()
        };
        let block = above.chunk_by(|a, b| breaks(a.2, b.0) < 2).rev().find(applies);
        let next = properties.peek().map_or(usize::MAX, |next| start_of(next));
        let is_own = |comment: &&Lexeme| comment.0 < end || comment.0 < next && breaks(end, comment.0) == 0;
        let own = rest.split_off(..rest.iter().take_while(is_own).count()).unwrap_or_default();
        property.results = [results(block.unwrap_or_default()), results(own)].concat();
    }
}

/// Gives each property of `expansion` the results of the property in `folded` that it is a copy of. A result may name
/// the variable of a loop, in its value and as it would a constant.
pub fn inherit(expansion: &mut Tree, folded: &Tree, iterations: &Iterations) {
    let written: FxHashMap<u32, &Property> = folded.properties().map(|own| (own.formula.span.start, own)).collect();
    for item in &mut expansion.items {
        let Item::Property(Property { formula, results, .. }) = item else { continue };
        let Some(written) = written.get(&formula.span.start).filter(|own| !own.results.is_empty()) else { continue };
        let values = iterations.values(formula.span.iteration);
        *results = written.results.iter().filter_map(|expected| in_iteration(expected, &values)).collect();
    }
}

/// What `expected` says where the variables of the loops have these `values`, if it applies there.
fn in_iteration(expected: &Expected, values: &[(String, i64)]) -> Option<Expected> {
    let value_of = |word: &str| values.iter().find(|(name, _)| name == word).map(|&(_, value)| value);
    let mut constants = Vec::new();
    for (name, text) in &expected.constants {
        match value_of(name).zip(text.parse::<i64>().ok()) {
            Some((value, wanted)) if value != wanted => return None,
            Some(_) => {}
            None => constants.push((name.clone(), text.clone())),
        }
    }
    let mut value = expected.value.clone();
    for (start, _, end) in Vec::from_iter(lex(&expected.value)).into_iter().rev() {
        if let Some(number) = value_of(&expected.value[start..end]) {
            value.replace_range(start..end, &if number < 0 { format!("({number})") } else { number.to_string() });
        }
    }
    Some(Expected { constants, value, span: expected.span })
}

impl Tree {
    /// The places of the `// RESULT` comments that belong to no property.
    pub fn stray_results(&self) -> Vec<Span> {
        let attached: FxHashSet<Span> = self.properties().flat_map(|own| &own.results).map(|own| own.span).collect();
        let comments = lex(&self.text).filter(|lexeme| lexeme.1 == Token::Comment);
        let all =
            comments.flat_map(|(start, _, end)| in_comment(&self.text[start..end], Span::new(self.file, start..end)));
        all.map(|result| result.span).filter(|span| !attached.contains(span)).collect()
    }
}

/// The results in one comment. PRISM finds `RESULT: value` and `RESULT (N=2): value` anywhere in it. A comment that
/// starts with the word but has another form gives a result with an empty value, which `--test` refuses.
fn in_comment(comment: &str, span: Span) -> Vec<Expected> {
    let mut pieces = comment.split(KEYWORD);
    let opens_with_keyword = pieces.next().is_some_and(|before| before.trim_start_matches('/').trim().is_empty());
    let result = |(index, piece): (usize, &str)| {
        let is_meant = index == 0 && opens_with_keyword && !piece.starts_with(char::is_alphabetic);
        let (constants, value) = after_keyword(piece).or(is_meant.then(Default::default))?;
        Some(Expected { constants, value, span })
    };
    pieces.enumerate().filter_map(result).collect()
}

fn after_keyword(text: &str) -> Option<(Vec<(String, String)>, String)> {
    let (condition, value) = text.split_once(':')?;
    let list = match condition.trim() {
        "" => "",
        list => list.strip_prefix('(')?.strip_suffix(')')?,
    };
    let pair = |pair: &str| pair.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()));
    let constants = list.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect::<Option<_>>()?;
    let value = value.split_once("//").map_or(value, |(value, _remark)| value);
    Some((constants, value.trim().into()))
}
