//! Type-checks multi-objective queries, and `comp(…)`, which composes them over subsystems.

use super::scope::{Compiled, Reported, Scope, all};
use super::unsupported;
use crate::diagnostic::{Diagnostic, Span};
use crate::number::Rational;
use crate::program::{
    Coalition, Formula, FormulaKind, ModelKind, Multi, Quantity, Question, Subquery, Type, rounded_input,
};
use crate::solve::Comparison;
use crate::strategy::Condition;
use crate::syntax::{self, ExprKind as Written, Infix, Measure, Objective};

/// For `P>=1 [ R(path)… ]`, the inner operator and its span.
fn path_mean(query: &syntax::Query) -> Option<(&syntax::Query, Span)> {
    let (Measure::Probability, Objective::Path(inner)) = (&query.measure, &query.objective) else { return None };
    let Written::Query(mean) = &inner.bare().kind else { return None };
    matches!(&mean.measure, Measure::Reward { mode: Some(mode), .. } if mode.text == "path")
        .then_some((mean, inner.span))
}

/// Whether only the multi-objective engine handles this operator, even when it stands alone: a ratio of rewards, or an
/// almost-sure bound on a long-run average.
pub fn is_multi_objective(query: &syntax::Query) -> bool {
    query.structures().len() > 1 || path_mean(query).is_some()
}

impl<'a> Scope<'a> {
    /// Checks `multi(objective, …)`.
    pub fn multi(
        &mut self,
        coalition: Option<Coalition>,
        subqueries: &'a [syntax::Expr],
        span: Span,
    ) -> Compiled<Formula> {
        if coalition.is_none() && self.in_property(span)?.kind == ModelKind::Dtmc {
            self.refuse_intervals("`multi` without a coalition is", span)?;
        }
        let subqueries = all(subqueries.iter().map(|subquery| self.written_subquery(subquery)))?;
        self.multi_objective(coalition, subqueries, None, span)
    }

    /// Checks a Boolean combination of thresholds for one strategy, `<<C>> (P>=p [ … ] & R<=r [ … ] | …)`.
    pub fn combination(&mut self, coalition: Coalition, body: &'a syntax::Expr, span: Span) -> Compiled<Formula> {
        let mut subqueries = Vec::new();
        let claim = self.condition_on_subqueries(body, &mut subqueries)?;
        self.multi_objective(Some(coalition), subqueries, Some(claim), span)
    }

    /// Builds a multi-objective query. `claim` combines the thresholds; without one, all of them must be met.
    pub fn multi_objective(
        &mut self,
        coalition: Option<Coalition>,
        subqueries: Vec<Subquery>,
        claim: Option<Condition>,
        span: Span,
    ) -> Compiled<Formula> {
        self.admit_on_pomdp(coalition.as_ref(), span)?;
        if let Some(subquery) = subqueries.iter().find(|subquery| matches!(subquery.question, Question::Value)) {
            return self.fail(subquery.span, "this objective needs `min=?`, `max=?` or a threshold");
        }
        let is_bound = |&index: &usize| matches!(subqueries[index].question, Question::Threshold(..));
        let mut bounds: Vec<Condition> = (0..subqueries.len()).filter(is_bound).map(Condition::Atom).collect();
        let ty = if bounds.len() == subqueries.len() { Type::Bool } else { Type::Real };
        let claim = claim.unwrap_or_else(|| match bounds.len() {
            0 | 1 => bounds.pop().unwrap_or(Condition::True),
            _ => Condition::And(bounds),
        });
        Ok(Formula { kind: FormulaKind::Multi(Box::new(Multi { coalition, subqueries, claim })), ty, span })
    }

    /// Checks a Boolean combination. Its objectives are added to `subqueries`, which the atoms of the result index.
    fn condition_on_subqueries(
        &mut self,
        written: &'a syntax::Expr,
        subqueries: &mut Vec<Subquery>,
    ) -> Compiled<Condition> {
        let not = |claim| Condition::Not(Box::new(claim));
        self.nested(written.span, |scope| match &written.bare().kind {
            Written::Not(operand) => scope.condition_on_subqueries(operand, subqueries).map(not),
            Written::Infix(infix @ (Infix::And | Infix::Or | Infix::Implies), operands) => {
                let mut operands =
                    all(operands.iter().map(|operand| scope.condition_on_subqueries(operand, subqueries)))?;
                Ok(match infix {
                    Infix::And => Condition::And(operands),
                    Infix::Or => Condition::Or(operands),
                    _ => Condition::Or(vec![not(operands.remove(0)), operands.remove(0)]),
                })
            }
            _ => {
                let subquery = scope.written_subquery(written)?;
                if !matches!(subquery.question, Question::Threshold(..)) {
                    let error =
                        Diagnostic::error("each objective of a combination needs a threshold").at(subquery.span);
                    return Err(scope.report(error.help("`multi(…max=? […], bound, …)` optimises under constraints")));
                }
                subqueries.push(subquery);
                Ok(Condition::Atom(subqueries.len() - 1))
            }
        })
    }

    fn written_subquery(&mut self, written: &'a syntax::Expr) -> Compiled<Subquery> {
        match &written.bare().kind {
            Written::Query(query) if query.filter.is_none() => self.subquery(query, written.span),
            Written::Error => Err(Reported),
            Written::Paths { .. } => {
                let error = Diagnostic::error("`A` and `E` are unsupported among several objectives").at(written.span);
                Err(self.report(error.help("for one strategy and two claims, write `<<…>> A [ (ψ) & (φ) ]`")))
            }
            _ => self.fail(written.span, "expected an objective: a `P`, `R`, `S` or `T` operator without a coalition"),
        }
    }

    pub fn subquery(&mut self, written: &'a syntax::Query, span: Span) -> Compiled<Subquery> {
        let inner = path_mean(written).and_then(|(mean, _)| mean.condition.as_ref());
        if let Some(condition) = written.condition.as_ref().or(inner) {
            return Err(self.report(unsupported::conditional("in a query with several objectives", condition.span)));
        }
        let (question, text) = (self.question(written, span)?, self.spelling(span));
        if !is_multi_objective(written) {
            return Ok(Subquery { quantity: Quantity::Single(self.measure(written, span)?), question, text, span });
        }
        let (mean, mean_span) = path_mean(written).unwrap_or((written, span));
        if !matches!(mean.objective, Objective::LongRun) {
            return self.fail(mean_span, "a ratio of rewards, or `R(path)`, needs the objective `S`");
        }
        if let Some(option) = mean.options().first() {
            return self.fail(option.span, syntax::DISCOUNT_NEEDS_TOTAL);
        }
        let numerator = self.structure(mean.structures().first(), mean_span)?;
        let denominator = mean.structures().get(1).map(|written| self.structure(Some(written), span)).transpose()?;
        if let (Measure::Reward { mode: None, .. }, Some(denominator)) = (&mean.measure, denominator) {
            return Ok(Subquery { quantity: Quantity::Ratio { numerator, denominator }, question, text, span });
        }
        match (question, self.question(mean, mean_span)?) {
            (Question::Threshold(Comparison::AtLeast, threshold), question @ Question::Threshold(..))
                if threshold == Rational::ONE && path_mean(written).is_some() =>
            {
                Ok(Subquery { quantity: Quantity::AlmostSure { numerator, denominator }, question, text, span })
            }
            _ => self.fail(span, "a bound on almost every path has the form `P>=1 [ R(path){\"r\"}>=v [ S ] ]`"),
        }
    }

    /// Checks `comp(query, …)`.
    pub fn composition(&mut self, queries: &'a [syntax::Expr], span: Span) -> Compiled<Formula> {
        self.refuse_intervals("`comp` is", span)?;
        let (subsystems, given) = (self.in_property(span)?.subsystems.len(), queries.len());
        if subsystems != given {
            let message = format!("`comp` takes one query for each subsystem: the model has {subsystems}, not {given}");
            return self.fail(span, message);
        }
        let queries = all(queries.iter().map(|query| self.typed(query, Type::Bool)))?;
        if let Some(sure) = queries.iter().find(|each| each.is_sure()) {
            return self.fail(sure.span, "`<<…>> A` is unsupported in `comp`");
        }
        let is_rounded = |each: &&Formula| matches!(&each.kind, FormulaKind::Query(query) if query.rounded.is_some());
        self.warnings.extend(queries.iter().filter(is_rounded).map(|each| rounded_input("this threshold", each.span)));
        Ok(Formula { kind: FormulaKind::Comp(queries), ty: Type::Bool, span })
    }
}
