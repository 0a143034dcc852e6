//! All objectives of an operator together, from one state: their product, and what unrestricted members achieve on it.

use super::objectives::{common_discount, single_objective};
use super::task::MultiOperator;
use crate::budget::Budget;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::operator::path_formula::PathFormula;
use crate::game::StateId;
use crate::multi::{self, MultiObjective, MultiQuery, TurnBasedGame, predicates};
use crate::number::Interval;
use crate::search::is_unachievable;

#[derive(Clone, Copy)]
pub struct CombinedObjectives<'q> {
    pub context: &'q Context<'q>,
    pub operator: MultiOperator<'q>,
    pub coalition: &'q ResolvedCoalition,
    /// The evaluated operand of each subquery that is no ratio or almost-sure mean.
    pub paths: &'q [Option<PathFormula>],
    pub state: StateId,
}

impl CombinedObjectives<'_> {
    /// The product before any member's list is fixed, and what the declared members leave of it, if there are any.
    pub fn product(&self, budget: &Budget) -> Checked<(MultiObjective, Option<MultiObjective>)> {
        let CombinedObjectives { context, operator, coalition, paths, state } = *self;
        let subqueries = operator.written.subqueries.iter().zip(paths).zip(&operator.form.sides);
        let singles = subqueries
            .map(|((subquery, path), &side)| single_objective(context, subquery, path.as_ref(), side, &[state]));
        let base = MultiObjective::new(&context.space.game, state, &singles.collect::<Checked<Vec<_>>>()?, budget)?;
        let base = match common_discount(&operator.written.subqueries)? {
            Some(factor) => base.discounted(factor, budget)?,
            None => base,
        };
        let declared = coalition.followers(&[]);
        let induced = (!declared.is_empty()).then(|| base.induced_by(&declared, budget)).transpose()?;
        Ok((base, induced))
    }

    /// What the declared members leave of the product, unless `budget` ends first.
    fn left(&self, budget: &Budget) -> Option<MultiObjective> {
        self.product(budget).ok().map(|(base, induced)| induced.unwrap_or(base))
    }

    /// Whether it is proved within `budget` that the searched members would miss the bounds even if unrestricted.
    pub fn is_unachievable(&self, budget: &Budget) -> bool {
        let (clauses, players) = (&self.operator.form.constraints(), Vec::from_iter(self.coalition.searched_players()));
        self.left(budget).is_some_and(|objectives| {
            is_unachievable(
                MultiQuery { objectives: &objectives, clauses, free: &[], precision: 0.0, budget },
                &players,
            )
        })
    }

    /// Bounds on the best value of the one free subquery under the others, if the searched members were unrestricted.
    /// `None` if the game is concurrent, if they would miss the bounds, or if `budget` ends before anything is known.
    pub fn unrestricted_optimum(&self, budget: &Budget) -> Option<Interval> {
        let (form, players) = (self.operator.form, Vec::from_iter(self.coalition.searched_players()));
        let MultiObjective { product, criteria } = &self.left(budget)?;
        let game = TurnBasedGame::for_coalition(product, &players, budget).ok()??;
        let (clauses, precision) = (predicates(criteria, &form.constraints()), self.context.settings.precision / 4.0);
        Some(multi::optimum(&game, &criteria[form.free[0]], &clauses, precision).ok()??.value.bounds)
    }
}
