//! The [`Checker`], which evaluates state formulas, and what it collects on the way.

use indexmap::{IndexMap, IndexSet};

use super::evidence::Evidence;
use super::reported::ReportedOperators;
use crate::budget::Stop;
use crate::check::context::Context;
use crate::diagnostic::Diagnostic;

/// What the subformulas of a property have to tell the user, besides their values.
#[derive(Default)]
pub struct Collected {
    /// Why the first subformula that was left undecided somewhere is so.
    pub stop: Option<Stop>,
    pub warnings: Vec<Diagnostic>,
    pub notes: IndexSet<String>,
    pub operators: ReportedOperators,
    /// The states and values that each `print` filter lists, by the address of its operand: a second evaluation
    /// replaces the first.
    pub printed: IndexMap<usize, Vec<(String, String)>>,
    pub evidence: Evidence,
}

/// Evaluates state formulas in one context.
pub struct Checker<'a, 'c> {
    pub context: Context<'a>,
    pub collected: &'c mut Collected,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn with(&mut self, context: Context<'a>) -> Checker<'a, '_> {
        Checker { context, collected: self.collected }
    }

    /// The checker for an operand of an operator.
    pub fn operand(&mut self) -> Checker<'a, '_> {
        self.with(self.context.for_operand())
    }

    /// The checker that works in rationals.
    pub fn exactly(&mut self) -> Checker<'a, '_> {
        self.with(self.context.exact())
    }
}
