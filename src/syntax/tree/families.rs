//! Loops and computed names, as they are written. They are kept beside a tree's items, since they are expanded in the
//! text: `program` writes the file out for given constants, and that text is parsed into an ordinary tree.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::expr::Expr;
use super::node::Name;
use super::source_map::SourceMap;
use crate::diagnostic::{Diagnostic, Iteration, Iterations, Span};

/// How the items of a tree relate to the text of its file.
#[derive(Clone, Debug, Default)]
pub enum Form {
    /// The file has no loop and no computed name.
    #[default]
    Plain,
    /// It has some, and they are not expanded. A loop's items are there once, and a name may hold braces.
    Folded(Arc<Families>),
    /// The items are those of the expansion.
    Expanded(Arc<Expanded>),
    /// The items are as in `Folded`, and the expansion has failed with these errors, or with the parser's.
    Failed(Arc<[Diagnostic]>),
}

#[derive(Debug)]
pub struct Families {
    pub is_model: bool,
    /// Sorted by their starts. One that contains others comes before them.
    pub pieces: Vec<Piece>,
    /// Sorted by their starts.
    pub templates: Vec<Template>,
    /// The names that the file's quantifiers bind.
    pub quantified: FxHashSet<String>,
    pub has_syntax_errors: bool,
    pub iterations: Arc<Iterations>,
}

#[derive(Debug)]
pub struct Expanded {
    pub map: SourceMap,
    /// The names whose numbers depend on a quantifier or on the state, sorted by iteration and then by start.
    pub templates: Vec<Template>,
    pub warnings: Vec<Diagnostic>,
}

/// A range of the text that an expansion does not just copy.
#[derive(Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub kind: PieceKind,
}

#[derive(Debug)]
pub enum PieceKind {
    Loop(Box<Loop>),
    /// A comma-separated list, in which some item has a range.
    List(Vec<ListItem>),
    /// The braces `templates[template].indices[index]`.
    Index {
        template: usize,
        index: usize,
    },
    /// A use of a loop's variable, as a number or for a player.
    Variable,
}

/// `for variable in from..to body endfor`
#[derive(Debug)]
pub struct Loop {
    pub variable: Name,
    pub from: Expr,
    pub to: Expr,
    pub body: Range<usize>,
    pub holds_properties: bool,
}

#[derive(Debug)]
pub struct ListItem {
    pub range: Range<usize>,
    /// The templates whose ranges repeat it.
    pub templates: Vec<usize>,
}

/// A name with braces, such as `vote{i}_{c}`, `"won{c}"` or `v{1..N}`.
#[derive(Debug)]
pub struct Template {
    pub span: Span,
    /// The text before, between and after the braces, without quotes.
    pub texts: Vec<String>,
    pub indices: Vec<Index>,
    pub is_quoted: bool,
    pub place: TemplatePlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplatePlace {
    /// Outside expressions, where its numbers must be constant.
    Declaration,
    Expression,
    /// At the end of a query's brackets, where its last braces are PRISM's old filter if they hold a Boolean.
    EndOfQuery,
}

/// `{from}` or `{from..to}`
#[derive(Debug)]
pub struct Index {
    pub braces: Range<usize>,
    pub from: Expr,
    pub to: Option<Expr>,
}

impl Index {
    pub fn span(&self) -> Span {
        self.from.span.to(self.to.as_ref().unwrap_or(&self.from).span)
    }
}

impl Template {
    /// What a tree's templates are sorted by.
    pub fn place_key(&self) -> (Iteration, u32) {
        (self.span.iteration, self.span.start)
    }

    pub fn ranges(&self) -> impl Iterator<Item = &Index> {
        self.indices.iter().filter(|index| index.to.is_some())
    }

    /// Whether the braces at this `position` are the last thing in the token.
    pub fn ends_with(&self, position: usize) -> bool {
        !self.is_quoted && self.texts[position + 1..] == [""]
    }

    /// The name that has these `numbers` in place of the braces.
    pub fn name(&self, numbers: impl IntoIterator<Item = impl ToString>) -> String {
        let parts = numbers.into_iter().zip(&self.texts[1..]).map(|(number, text)| number.to_string() + text);
        parts.fold(self.texts[0].clone(), |name, part| name + &part)
    }
}

/// Whether two names, of which at least one has braces, may expand to the same. It goes by their stems alone.
pub fn may_be_alike(one: &str, other: &str) -> bool {
    let is_numbered = |name: &str| name.contains(|c: char| c == '{' || c.is_ascii_digit());
    (one.contains('{') || other.contains('{'))
        && is_numbered(one)
        && is_numbered(other)
        && family_stem(one) == family_stem(other)
}

/// A name without its digits and braces. The members of a family all have that of their template.
pub fn family_stem(name: &str) -> String {
    let mut depth = 0_usize;
    let is_kept = |&character: &char| {
        depth += usize::from(character == '{');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '}'));
        is_outside && !character.is_ascii_digit()
    };
    name.chars().filter(is_kept).collect()
}
