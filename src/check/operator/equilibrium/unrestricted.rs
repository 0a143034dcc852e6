//! A subgame-perfect equilibrium of unrestricted strategies, on the product of all objectives.

use super::EquilibriumTask;
use crate::budget::Stop;
use crate::check::answer::CoalitionPayoff;
use crate::check::coalition::require_owners;
use crate::check::context::Checked;
use crate::check::operator::multi::common_discount;
use crate::check::operator::{OperatorAnswer, QueryValues};
use crate::diagnostic::Diagnostic;
use crate::equilibrium::{GeneralSumGame, Payoff, Selection, SubgamePerfect, payoffs, subgame_perfect};
use crate::evaluate::exact_budget;
use crate::game::{StateId, set_of};
use crate::multi::{MultiObjective, ProductMemory, SingleObjective};
use crate::number::{Exact, Interval, Scalar};
use crate::solve::{Ending, Side, Value};
use crate::strategy::unroll::StepCounter;

/// The sum of a profile whose probabilities may be rounded is widened by this share, so that no threshold is decided by
/// that rounding.
const ROUNDING: f64 = 1e-9;

/// The product of the objectives of a query.
pub struct JointObjectives<'q> {
    pub singles: Vec<SingleObjective<'q>>,
    /// Its plays are those of the model.
    pub plain: MultiObjective,
    pub memories: Vec<ProductMemory>,
    /// Under a discount: `plain` with one more state, in which play ends.
    discounted: Option<MultiObjective>,
}

impl<'q> JointObjectives<'q> {
    pub fn new(task: &EquilibriumTask<'q>, roots: &[StateId]) -> Checked<Self> {
        let (context, written) = (&task.context, &task.written.objectives);
        require_owners(context, task.span)?;
        let (factor, singles) = (common_discount(written)?, task.singles(roots)?);
        for (single, written) in singles.iter().zip(written) {
            let what = match single.objective.goal.ending {
                Ending::LongRun => "a long-run average",
                Ending::Parity(_) => "LTL beyond safe and co-safe formulas",
                _ => continue,
            };
            let error =
                Diagnostic::error(format!("{what} is unsupported in an equilibrium of unrestricted strategies"));
            return Err(error
                .at(written.span)
                .help("search among natural strategies, with `{size<=k}` after `>>`")
                .into());
        }
        let (plain, memories) = MultiObjective::with_memories(&context.space.game, roots, &singles, &context.budget)?;
        let discounted = factor.map(|factor| plain.discounted(factor, &context.budget)).transpose()?;
        Ok(JointObjectives { singles, plain, memories, discounted })
    }

    /// Whether objective number `index` has taken its last step in `state`. Its payoff takes one more, in which no move
    /// matters.
    pub fn is_paying(&self, index: usize, state: StateId) -> bool {
        let (goal, memory) = (&self.singles[index].objective.goal, &self.memories[state as usize]);
        memory.objectives[index].is_running()
            && StepCounter::paying_by_rewards(goal).extra_reward(memory.steps).is_some()
    }

    /// The game of the coalitions, and its best equilibrium. States and rows have the numbers of [`Self::plain`].
    pub fn solve(
        &self,
        task: &EquilibriumTask,
        selection: Selection,
    ) -> Result<(GeneralSumGame<'_>, SubgamePerfect), Stop> {
        let (MultiObjective { product, criteria }, context) =
            (self.discounted.as_ref().unwrap_or(&self.plain), &task.context);
        let goals = criteria.iter().map(|criterion| &criterion.goal).collect();
        let paying = |index| set_of(self.memories.len(), |state| self.is_paying(index, state as StateId));
        let goals = (goals, (0..criteria.len()).map(paying).collect());
        let game = GeneralSumGame::new(product.game(), &task.players(), goals, task.written.side, &context.budget)?;
        let found = subgame_perfect(&game, selection, &product.roots, context.settings.precision, &context.budget)?;
        Ok((game, found))
    }

    /// Fails unless the profile that was `found` is proved to be an equilibrium.
    pub fn require_proof(&self, task: &EquilibriumTask, found: &SubgamePerfect) -> Result<(), Stop> {
        let Some(flaw) = &found.flaw else { return Ok(()) };
        let names = Vec::from_iter(task.describe(&found.payoffs[0], |_| Vec::new()).iter().map(CoalitionPayoff::name));
        Err(Stop::Limit(flaw.describe(&task.context.space.describe(self.plain.product.origin(flaw.state)), &names)))
    }
}

/// The sum of `payoffs`. It is exact only if their profile is exactly an equilibrium, and nothing in it `is_rounded`.
fn sum(payoffs: &[Payoff], is_rounded: impl Fn() -> bool, side: Side, precision: f64) -> Value {
    let sum = Value::sum(payoffs.iter().map(|own| own.value.clone()));
    let is_exact =
        sum.exact.is_some() && payoffs.iter().all(|own| own.regret(side).exact == Some(Exact::ZERO)) && !is_rounded();
    let share = ROUNDING.min(precision / 8.0);
    if is_exact { sum } else { Value::within(sum.bounds.times(&Interval::new(1.0 - share, 1.0 + share))) }
}

pub fn solve(
    task: &EquilibriumTask,
    selection: Selection,
    states: &[StateId],
    answer: &mut OperatorAnswer<QueryValues>,
) -> Checked<()> {
    let (context, side, threshold) = (&task.context, task.written.side, task.written.threshold.as_ref());
    let joint = JointObjectives::new(task, states)?;
    let (game, mut found) = joint.solve(task, selection)?;
    let (product, precision) = (&joint.plain.product, context.settings.precision);
    let sum = |index: usize, own: &[Payoff]| {
        sum(own, || found.profile.is_rounded(&game, product.roots[index]), side, precision)
    };
    let is_rough = |sum: &Value| {
        threshold.map_or(sum.exact.is_none() && context.settings.exact, |own| own.is_met_by(sum).is_none())
    };
    let proof = joint.require_proof(task, &found);
    let is_needed = found.payoffs.iter().enumerate().any(|(index, own)| is_rough(&sum(index, own)));
    let budget = if is_needed { Some(context.budget.clone()) } else { exact_budget(product, &context.budget) };
    match budget
        .filter(|_| proof.is_ok())
        .map(|budget| payoffs(&game, &found.profile, &product.roots, |_| false, &budget))
    {
        Some(Ok(exact)) => found.payoffs = exact,
        Some(Err(stop)) if is_needed => answer.stop = Some(stop),
        _ => {}
    }
    if context.is_reported {
        answer.details.payoffs = task.describe(&found.payoffs[0], |_| Vec::new());
    }
    proof?;
    let rounded = || Stop::Limit("the profile is an equilibrium only up to rounding, so its sum is not exact".into());
    for (index, own) in found.payoffs.iter().enumerate() {
        let sum = sum(index, own);
        answer.note_stop(is_rough(&sum).then(rounded));
        answer.by_state.verdicts[index] = threshold.and_then(|threshold| threshold.is_met_by(&sum));
        answer.details.bounds = answer.details.bounds.or(threshold.map(|_| sum.bounds));
        answer.by_state.values[index] = sum.into();
    }
    Ok(())
}
