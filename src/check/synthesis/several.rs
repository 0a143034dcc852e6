//! A property with several objectives, as one main objective under constraints.

use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::formula::Checker;
use crate::check::operator::PathFormula;
use crate::check::operator::multi::{self, CombinedObjectives, MultiOperator, NormalForm, SeparateQueries};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Formula, FormulaKind, Multi, Op, Quantity, Subquery};
use crate::strategy::Condition;

pub struct SeveralObjectives {
    pub written: Multi,
    span: Span,
    form: NormalForm,
    pub queries: SeparateQueries,
}

/// Adds the operands of a conjunction of thresholds without coalitions to `subqueries`. `None` if it has others.
fn collect_thresholds(context: &Context, formula: &Formula, subqueries: &mut Vec<Subquery>) -> Option<()> {
    match &formula.kind {
        FormulaKind::Apply(Op::And, operands) => {
            operands.iter().try_for_each(|operand| collect_thresholds(context, operand, subqueries))
        }
        FormulaKind::Query(query) if query.coalition.is_none() && query.rounded.is_none() => {
            let (quantity, span) = (Quantity::Single(query.measure.clone()), formula.span);
            let text = context.properties.text(span).spelling(span);
            subqueries.push(Subquery { quantity, question: query.question.clone(), text, span });
            Some(())
        }
        _ => None,
    }
}

/// A conjunction of thresholds without coalitions, as `nsg synth` reads it: one strategy is to meet all.
pub fn conjunction_as_multi(context: &Context, formula: &Formula) -> Option<Multi> {
    let mut subqueries = Vec::new();
    collect_thresholds(context, formula, &mut subqueries)?;
    let claim = Condition::And((0..subqueries.len()).map(Condition::Atom).collect());
    Some(Multi { coalition: None, subqueries, claim })
}

fn refusal(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("`nsg synth` does not take {what}")).at(span).help("`nsg check` answers it")
}

impl SeveralObjectives {
    /// `None` if `formula` is a query with one objective.
    pub fn of(context: &Context, formula: &Formula) -> Result<Option<Self>, Diagnostic> {
        let span = formula.span;
        let written = match &formula.kind {
            FormulaKind::Query(_) => return Ok(None),
            FormulaKind::Multi(written) => Multi::clone(written),
            _ => conjunction_as_multi(context, formula).ok_or_else(|| refusal("this property", span))?,
        };
        let form = NormalForm::of(&written, multi::questions(&written))?;
        let queries = SeparateQueries::of(MultiOperator { written: &written, span, form: &form, wants_set: false })
            .map_err(|obstacle| refusal(obstacle.what, obstacle.span))?;
        multi::common_discount(&written.subqueries)?;
        if context.initial().len() > 1 {
            return Err(refusal("several objectives on a model with several initial states", span));
        }
        Ok(Some(SeveralObjectives { written, span, form, queries }))
    }

    /// The evaluated operand of each objective.
    pub fn paths(&self, checker: &mut Checker) -> Checked<Vec<Option<PathFormula>>> {
        self.queries.all.iter().map(|query| checker.operand_of(&query.measure).map(Some)).collect()
    }

    pub fn joint<'q>(
        &'q self,
        context: &'q Context<'q>,
        coalition: &'q ResolvedCoalition,
        paths: &'q [Option<PathFormula>],
    ) -> CombinedObjectives<'q> {
        let operator = MultiOperator { written: &self.written, span: self.span, form: &self.form, wants_set: false };
        CombinedObjectives { context, operator, coalition, paths, state: context.initial()[0] }
    }
}
