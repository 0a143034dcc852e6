//! Names, and the nodes of recursive trees. Each node knows its depth, so that the parser can refuse deep nesting.

use crate::diagnostic::Span;

/// An identifier, or the text between a pair of quotes.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// How deeply anything may be nested. Every pass over a tree is recursive, and this keeps it within a thread's stack.
pub const MAX_DEPTH: u32 = 500;

/// A node of a tree that is at most [`MAX_DEPTH`] deep.
#[derive(Clone, Debug)]
pub struct Node<K> {
    pub kind: K,
    pub span: Span,
    pub(in crate::syntax) depth: u32,
}

/// What a [`Node`] can be: an expression, a regular expression, or a process of a `system` block.
pub trait Kind {
    /// The placeholder for text that has a syntax error, which the parser has reported.
    const ERROR: Self;

    /// The depth of its deepest child, or `None` for a leaf.
    fn deepest_child(&self) -> Option<u32>;
}

pub(super) fn deepest<'a, K: 'a>(nodes: impl IntoIterator<Item = &'a Node<K>>) -> Option<u32> {
    nodes.into_iter().map(|node| node.depth).max()
}
