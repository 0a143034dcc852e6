//! What the parser notes about a file with families, and how that becomes the pieces that an expansion replaces.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::lexer::Lexeme;
use crate::syntax::tree::{ExprKind, ListItem, Loop, Piece, PieceKind, Template, TemplatePlace};

/// Places in the text that is parsed, as offsets.
#[derive(Default)]
pub struct Marks {
    /// The loops by their starts. The end of each body is still to be found.
    pub loops: FxHashMap<usize, Loop>,
    /// The names that stand as operands or for players.
    pub operands: Vec<Range<usize>>,
    /// The starts of the options of coalitions. The `size` of `size<=3` parses as an operand, but is none.
    pub option_words: FxHashSet<usize>,
    /// The starts of the names that the type checker resolves: operands, players in coalitions, and so on.
    pub in_expressions: FxHashSet<usize>,
    /// The starts of the brackets that close a query without a filter.
    pub query_ends: FxHashSet<usize>,
    /// The items of each comma-separated list.
    pub lists: Vec<Vec<Range<usize>>>,
    /// The names that quantifiers bind.
    pub quantified: FxHashSet<String>,
}

impl Marks {
    /// Adds those of the braces of a name, which are parsed by themselves.
    pub fn append(&mut self, mut inner: Marks) {
        self.operands.append(&mut inner.operands);
        self.in_expressions.extend(inner.in_expressions);
        self.quantified.extend(inner.quantified);
        self.lists.append(&mut inner.lists);
    }

    pub fn atom(&mut self, range: Range<usize>, kind: &ExprKind) {
        match kind {
            ExprKind::Name(_) | ExprKind::Primed(_) | ExprKind::Quoted(_) => {
                self.in_expressions.insert(range.start);
                self.operands.extend(matches!(kind, ExprKind::Name(_)).then_some(range));
            }
            ExprKind::Call(name, arguments) => match (name.text.as_str(), &arguments[0].kind) {
                ("min" | "max" | "multi", _) => self.lists.push(arguments.iter().map(|own| own.span.range()).collect()),
                ("forall" | "exists" | "sum" | "product" | "count", ExprKind::Name(variable)) => {
                    self.quantified.insert(variable.clone());
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// The place of the name at `start`. The token after it starts at `next`.
    pub fn place(&self, start: usize, next: usize) -> TemplatePlace {
        match (self.in_expressions.contains(&start), self.query_ends.contains(&next)) {
            (false, _) => TemplatePlace::Declaration,
            (true, false) => TemplatePlace::Expression,
            (true, true) => TemplatePlace::EndOfQuery,
        }
    }

    /// The pieces of `text`. Each of the `loops` has its `for` and its `endfor`. There are none if a
    /// loop's header has a syntax error.
    pub fn pieces(mut self, text: &str, loops: &[[Lexeme; 2]], templates: &[Template]) -> Option<Vec<Piece>> {
        let variables: FxHashSet<String> = self.loops.values().map(|own| own.variable.text.clone()).collect();
        let uses = self.operands.into_iter().filter(|range| !self.option_words.contains(&range.start));
        let uses = uses.filter(|range| variables.contains(&text[range.clone()]));
        let mut pieces = Vec::from_iter(uses.map(|range| Piece { range, kind: PieceKind::Variable }));
        for &[(start, ..), (footer, _, end)] in loops {
            let mut own = self.loops.remove(&start)?;
            own.body.end = footer;
            pieces.push(Piece { range: start..end, kind: PieceKind::Loop(Box::new(own)) });
        }
        for (template, Template { indices, .. }) in templates.iter().enumerate() {
            let piece = |index: usize| Piece {
                range: indices[index].braces.clone(),
                kind: PieceKind::Index { template, index },
            };
            pieces.extend((0..indices.len()).map(piece));
        }
        pieces.extend(lists_with_ranges(self.lists, templates));
        pieces.sort_by_key(|piece| (piece.range.start, Reverse(piece.range.end)));
        Some(pieces)
    }
}

/// A range repeats the innermost item that contains it.
fn lists_with_ranges(mut lists: Vec<Vec<Range<usize>>>, templates: &[Template]) -> Vec<Piece> {
    let ranged = templates.iter().enumerate().filter(|(_, template)| template.ranges().next().is_some());
    let mut unclaimed: BTreeMap<usize, usize> =
        ranged.map(|(number, template)| (template.span.start as usize, number)).collect();
    let extent = |items: &[Range<usize>]| items[0].start..items[items.len() - 1].end;
    lists.sort_by_key(|items| extent(items).len());
    let piece = |items: Vec<Range<usize>>| {
        let range = extent(&items);
        let item = |range: Range<usize>| {
            let templates = unclaimed.extract_if(range.clone(), |_, _| true).map(|(_, number)| number).collect();
            ListItem { range, templates }
        };
        let items: Vec<ListItem> = items.into_iter().map(item).collect();
        items.iter().any(|item| !item.templates.is_empty()).then_some(Piece { range, kind: PieceKind::List(items) })
    };
    lists.into_iter().filter_map(piece).collect()
}
