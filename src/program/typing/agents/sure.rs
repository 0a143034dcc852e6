//! Type-checks a path quantifier after a coalition.

use crate::diagnostic::{Diagnostic, Span};
use crate::number::Rational;
use crate::program::typing::scope::{Compiled, Scope};
use crate::program::{Coalition, Formula, FormulaKind, Measure, Query, Question, Type};
use crate::solve::Comparison;
use crate::syntax;

impl<'a> Scope<'a> {
    /// Checks `A [ path ]` if `all`, or else `E [ path ]`, after `coalition`, which is written `[[…]]` if `is_dual`.
    pub fn sure(
        &mut self,
        (coalition, is_dual): (Coalition, bool),
        all: bool,
        path: &'a syntax::Expr,
        span: Span,
    ) -> Compiled<Formula> {
        if is_dual || !all {
            let (written, help) = match (is_dual, all) {
                (false, _) => ("<<…>> E", "`E [ ψ ]` asks for some path, and `<<…>> P>0 [ ψ ]` for some chance"),
                (true, true) => ("[[…]] A", "`A [ ψ ]` speaks of all paths, under all strategies"),
                (true, false) => ("[[…]] E", "write `!(<<…>> A [ !(ψ) ])`"),
            };
            let error = Diagnostic::error(format!("`{written}` is unsupported")).at(span);
            return Err(self.report(error.note("a coalition takes a path quantifier only as `<<…>> A`").help(help)));
        } else if coalition.members.is_empty() && coalition.against.is_none() {
            return self.paths(true, path, span);
        }
        let (measure, question) =
            (Measure::Sure(self.path(path)?), Question::Threshold(Comparison::AtLeast, Rational::ONE));
        let query = Query { coalition: Some(coalition), measure, question, rounded: None };
        Ok(Formula { kind: FormulaKind::Query(Box::new(query)), ty: Type::Bool, span })
    }
}
