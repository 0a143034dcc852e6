//! Where uncertain constants may stand, and who picks within intervals in a query.

use std::mem::replace;

use super::scope::{Compiled, Scope};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Coalition, Expr, ExprValue, Formula, Member, ModelKind, Type};
use crate::syntax::{self, Optimum};

/// Who makes the choices of a query on a model with intervals, if its text does not say so as on any other.
pub enum QueryChooser {
    AsWritten,
    /// Nature is on the side of all players, so they are all the opponents of an empty coalition.
    OneSide(Optimum),
    /// All players, against nature.
    Players,
}

impl<'a> Scope<'a> {
    /// A branch's probability, or one end of its interval.
    pub fn branch_probability(&mut self, written: &'a syntax::Expr) -> Compiled<Expr> {
        let outer = replace(&mut self.context.admits_uncertain, true);
        let expr = self.expr(written, Type::Real);
        self.context.admits_uncertain = outer;
        let (expr, mut constants) = (expr?, Vec::new());
        expr.collect_uncertain(&mut constants);
        for constant in constants {
            if let Err(operation) = expr.is_linear_in(&constant) {
                let error = Diagnostic::error(format!("this probability is not linear in `{}`", constant.name));
                let error = error.at(written.span).note("the ends of that constant's interval would not bound it");
                let error = if operation.span == written.span {
                    error
                } else {
                    error.secondary(operation.span, "because of this")
                };
                return Err(self.report(error.help("write the probability as an interval of its own, `[lo,hi]`")));
            }
        }
        Ok(expr)
    }

    /// Fails if `formula`, which a name at `span` stands for, has an uncertain constant where none may stand.
    pub fn admit_uncertain(&mut self, formula: Formula, span: Span) -> Compiled<Formula> {
        let may_have =
            !self.context.admits_uncertain && self.given.values().any(|own| matches!(own, ExprValue::Between(_)));
        let Some(constant) = formula.expr().filter(|_| may_have).and_then(Expr::first_uncertain) else {
            return Ok(formula);
        };
        let error =
            Diagnostic::error(format!("`{}` has an interval, so it may stand only in probabilities", constant.name));
        let help = format!("give it one value, or sweep over it with `--const {}=lo:step:hi`", constant.name);
        Err(self.report(error.at(span).label("this depends on it").help(help)))
    }

    /// Refuses `what` if the model has intervals.
    pub fn refuse_intervals(&mut self, what: &str, span: Span) -> Compiled<()> {
        let refusal = self.in_property(span)?.refuse_intervals(what);
        refusal.map_err(|error| self.report(error.at(span)))
    }

    /// Who chooses in the query at `span`, which `has_coalition` if one is written.
    pub fn chooser(&mut self, has_coalition: bool, written: &syntax::Query, span: Span) -> Compiled<QueryChooser> {
        let model = self.in_property(span)?;
        let Some(optimum) = written.optimum.filter(|_| model.has_intervals()) else {
            return Ok(QueryChooser::AsWritten);
        };
        let is_free = has_coalition || self.context.synthesised == Some(span);
        let (problem, help) = match (written.interval_optimum, model.kind) {
            (Some(second), _) if is_free && second == optimum => {
                ("under a coalition, the opponents pick within the intervals", "leave out the second `min` or `max`")
            }
            _ if is_free => return Ok(QueryChooser::AsWritten),
            (second, ModelKind::Dtmc) => return Ok(QueryChooser::OneSide(second.unwrap_or(optimum))),
            (Some(_), ModelKind::Pomdp) => return Ok(QueryChooser::AsWritten),
            (Some(second), _) if second == optimum => return Ok(QueryChooser::OneSide(optimum)),
            (Some(_), _) => return Ok(QueryChooser::Players),
            (None, ModelKind::Pomdp) => return Ok(QueryChooser::AsWritten),
            (None, _) if optimum == Optimum::Max => (
                "this does not say who picks within the intervals",
                "write `maxmin` for their worst case, or `maxmax` for their best",
            ),
            (None, _) => (
                "this does not say who picks within the intervals",
                "write `minmax` for their worst case, or `minmin` for their best",
            ),
        };
        Err(self.report(Diagnostic::error(problem).at(span).help(help)))
    }

    /// All players, unrestricted.
    pub fn everybody(&mut self, span: Span) -> Compiled<Coalition> {
        Ok(Coalition::of(self.in_property(span)?.players.indices().map(Member::new).collect(), span))
    }
}
