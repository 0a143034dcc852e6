//! The functions that the grammar's actions call to build the tree. They keep long chains flat, and refuse deep
//! nesting.

use std::convert::Infallible;
use std::ops::Range;

use lalrpop_util::{ErrorRecovery, ParseError};

use super::chains::flatten;
use super::families::Marks;
use super::lexer::Token;
use super::tree::{Expr, ExprKind, Infix, Kind, Loop, MAX_DEPTH, Name, Node, SourceMap, Term};
use crate::diagnostic::{FileId, Span};

pub type SyntaxError = ParseError<usize, Token, Infallible>;

/// `for variable in from..to`, between its offsets.
pub type LoopHeader = (usize, Name, Expr, Expr, usize);

/// The text that is parsed: a file, or its expansion.
#[derive(Clone, Copy)]
pub struct Source<'text> {
    pub file: FileId,
    pub text: &'text str,
    pub map: Option<&'text SourceMap>,
}

impl Source<'_> {
    pub fn span(&self, range: Range<usize>) -> Span {
        self.map.map_or(Span::new(self.file, range.clone()), |map| map.span(range))
    }
}

pub struct TreeBuilder<'text> {
    pub source: Source<'text>,
    /// It is `None` for a text without families, which needs no marks.
    pub marks: Option<Marks>,
    pub errors: Vec<SyntaxError>,
    /// The place of the first node that was nested too deeply.
    pub too_deep: Option<Span>,
    /// The number or the range, if the text is that between the braces of a name.
    pub index: Option<(Expr, Option<Expr>)>,
}

impl<'text> TreeBuilder<'text> {
    pub fn new(source: Source<'text>, marks: Option<Marks>) -> Self {
        TreeBuilder { source, marks, errors: Vec::new(), too_deep: None, index: None }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        self.source.span(start..end.max(start))
    }

    pub fn word(&self, start: usize, end: usize) -> Name {
        Name { text: self.source.text[start..end].to_owned(), span: self.span(start, end) }
    }

    pub fn quoted(&self, start: usize, end: usize) -> Name {
        Name { span: self.span(start, end), ..self.word(start + 1, end - 1) }
    }

    pub fn recover(&mut self, recovery: ErrorRecovery<usize, Token, Infallible>) {
        self.errors.push(recovery.error);
    }

    pub fn node<K: Kind>(&mut self, start: usize, kind: K, end: usize) -> Node<K> {
        self.node_at(self.span(start, end), kind)
    }

    fn node_at<K: Kind>(&mut self, span: Span, kind: K) -> Node<K> {
        let depth = kind.deepest_child().map_or(0, |depth| depth + 1);
        self.limited(Node { kind, span, depth })
    }

    /// Builds an operand of the highest precedence. A chain in brackets is complete only at its closing bracket, so
    /// this is where chains are flattened.
    pub fn atom(&mut self, start: usize, mut kind: ExprKind, end: usize) -> Expr {
        if let ExprKind::Parenthesised(inner) = &mut kind {
            flatten(inner);
        }
        self.mark(|marks| marks.atom(start..end, &kind));
        let mut atom = self.node(start, kind, end);
        flatten(&mut atom);
        atom
    }

    pub fn mark(&mut self, mark: impl FnOnce(&mut Marks)) {
        if let Some(marks) = &mut self.marks {
            mark(marks);
        }
    }

    /// The items of a comma-separated list, in which a name may have a range.
    pub fn list<T>(&mut self, items: Vec<(usize, T, usize)>) -> Vec<T> {
        self.mark(|marks| marks.lists.push(items.iter().map(|&(start, _, end)| start..end).collect()));
        items.into_iter().map(|(_, item, _)| item).collect()
    }

    /// Notes the header of a loop. Its statements go into the tree as if there were no loop.
    pub fn open_loop(&mut self, (start, variable, from, to, end): LoopHeader, holds_properties: bool) {
        self.mark(|marks| {
            drop(marks.loops.insert(start, Loop { variable, from, to, body: end..end, holds_properties }))
        });
    }

    /// Replaces a node that is too deep by an error node.
    fn limited<K: Kind>(&mut self, node: Node<K>) -> Node<K> {
        if node.depth <= MAX_DEPTH {
            return node;
        }
        self.too_deep.get_or_insert(node.span);
        Node { kind: K::ERROR, span: node.span, depth: 0 }
    }

    /// A node of this `kind` over all `operands`, or the operand itself if there is only one.
    pub fn join<K: Kind>(&mut self, mut operands: Vec<Node<K>>, kind: impl FnOnce(Vec<Node<K>>) -> K) -> Node<K> {
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        if operands.len() == 1 { operands.remove(0) } else { self.node_at(span, kind(operands)) }
    }

    /// Builds `left op right`. If `left` is a chain of the same operator, `right` is appended to it.
    pub fn infix(&mut self, mut left: Expr, op: Infix, right: Expr) -> Expr {
        let (span, below) = (left.span.to(right.span), right.depth);
        let chains = matches!(op, Infix::And | Infix::Or | Infix::Times | Infix::Divide);
        let depth = left.depth.max(below) + 1;
        let term = |sign, expr| Term { is_subtracted: sign == Infix::Minus, expr };
        match (&mut left.kind, op) {
            (ExprKind::Sum(terms), Infix::Plus | Infix::Minus) => terms.push(term(op, right)),
            (ExprKind::Infix(same, operands), _) if chains && *same == op => operands.push(right),
            (_, Infix::Plus | Infix::Minus) => {
                let kind = ExprKind::Sum(vec![term(Infix::Plus, left), term(op, right)]);
                return self.limited(Node { kind, span, depth });
            }
            _ => return self.limited(Node { kind: ExprKind::Infix(op, vec![left, right]), span, depth }),
        }
        self.limited(Node { kind: left.kind, span, depth: left.depth.max(below + 1) })
    }
}
