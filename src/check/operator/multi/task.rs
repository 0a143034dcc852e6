//! What the engines for several objectives are given, and what they give back.

use super::normal_form::NormalForm;
use super::subqueries::label;
use crate::budget::Stop;
use crate::check::answer::{Axis, Details, Number, ParetoSet};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::diagnostic::Span;
use crate::evaluate::{apply, exact_budget};
use crate::multi::{Criterion, MultiObjective};
use crate::program::{Model, Multi};
use crate::solve::Side;
use crate::strategy::Strategy;

/// A multi-objective operator, and what is asked of it.
#[derive(Clone, Copy)]
pub struct MultiOperator<'q> {
    pub written: &'q Multi,
    pub span: Span,
    pub form: &'q NormalForm,
    /// Whether the Pareto set of the free subqueries is wanted, even if there is only one.
    pub wants_set: bool,
}

/// The result in one state.
pub enum MultiOutcome {
    Truth(bool),
    Number(Number),
    Set(ParetoSet),
}

/// An operator in one state.
#[derive(Clone, Copy)]
pub struct MultiTask<'q> {
    pub context: &'q Context<'q>,
    pub operator: MultiOperator<'q>,
    pub coalition: &'q ResolvedCoalition,
    /// The objectives before any member's list is fixed.
    pub base: &'q MultiObjective,
    /// The objectives on the game that the declared members leave.
    pub objectives: &'q MultiObjective,
}

/// The optimum if no strategy meets the other subqueries.
pub fn infeasible(context: &Context, details: &mut Details) -> MultiOutcome {
    if context.is_reported {
        details.caveat = Some("no strategy meets the bounds".into());
    }
    MultiOutcome::Number(Number::Nothing)
}

impl MultiOperator<'_> {
    /// A set with an axis for each free subquery, and no points yet.
    pub fn empty_set(&self, model: &Model) -> ParetoSet {
        let axis = |&index: &usize| Axis {
            label: label(model, &self.written.subqueries[index], ""),
            larger: self.form.sides[index] == Side::Max,
        };
        ParetoSet { axes: self.form.free.iter().map(axis).collect(), points: Vec::new(), convex: false, gap: None }
    }
}

impl MultiTask<'_> {
    /// The relative precision to aim at, or 0 for exact values.
    pub fn precision(&self) -> f64 {
        if self.context.settings.exact { 0.0 } else { self.context.settings.precision }
    }

    /// Adds to `details` the gaps of the declared lists and of the searched members' `lists`. If no member is
    /// unrestricted, it also adds what they guarantee of each subquery.
    pub fn describe_lists(&self, lists: &[Strategy], details: &mut Details) -> Result<(), Stop> {
        let MultiTask { context, coalition, base, .. } = *self;
        let (followers, budget) = (coalition.followers(lists), &context.overtime);
        let applied = apply(&base.until_settled(), &base.product.roots, &followers, budget)?;
        details.gaps = coalition.gaps(context, &applied, lists);
        if !coalition.unrestricted.is_empty() {
            return Ok(());
        }
        let induced = base.induced_by(&followers, budget)?;
        let guarantee = |(subquery, criterion): (_, &Criterion)| {
            let value = |budget, precision| criterion.value_within(&induced.without_coalition(budget), precision).ok();
            let exactly = exact_budget(&induced.product, budget);
            let value =
                exactly.as_ref().and_then(|budget| value(budget, 0.0)).or_else(|| value(budget, self.precision()))?;
            Some((label(context.model, subquery, ""), criterion.side, value.oriented(criterion.side).into()))
        };
        details.objective_guarantees =
            self.operator.written.subqueries.iter().zip(&induced.criteria).filter_map(guarantee).collect();
        Ok(())
    }
}
