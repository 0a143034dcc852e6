//! The profile of an equilibrium query, for simulations and exports.

use std::sync::Arc;

use smallvec::SmallVec;

use super::mdp::InducedMdp;
use super::profile::{StrategyProfile, quietly};
use super::solved::SolvedMdp;
use crate::check::answer::{CoalitionPayoff, Number};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::operator::equilibrium::unrestricted::JointObjectives;
use crate::check::operator::equilibrium::{self, EquilibriumTask};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{RowId, StateId};
use crate::multi::{Criterion, MultiObjective};
use crate::number::to_float;
use crate::program::{Concept, Declared, Equilibrium};

/// For each state, the rows that may be taken there, with their probabilities.
pub type RowChances = Vec<SmallVec<[(RowId, f64); 1]>>;

/// A profile, ready to be played from the first initial state.
pub struct PlayedProfile<'a> {
    /// One for each coalition. They differ only in their goals, and a play goes on while any of those does.
    pub mdps: Vec<SolvedMdp<'a>>,
    /// What unrestricted strategies do. Lists leave one row in each state, and so need none.
    pub chances: Option<RowChances>,
    pub payoffs: Vec<CoalitionPayoff>,
}

/// The query at `span`, ready to be solved. Its profile says what all players do, so it takes no `strategies`.
pub(super) fn task<'q>(
    context: &Context<'q>,
    (written, span): (&'q Equilibrium, Span),
    strategies: &[Arc<Declared>],
) -> Checked<EquilibriumTask<'q>> {
    if let Some(Declared { name, player, .. }) = strategies.first().map(Arc::as_ref) {
        let error = Diagnostic::error("`--strategy` is unsupported with an equilibrium").at(span);
        return Err(error
            .help(format!("name it in the coalition, as in `<<{}={name}:…>>`", context.model.players[*player]))
            .into());
    }
    quietly(context, |checker| checker.equilibrium_task(written, span))
}

impl StrategyProfile {
    /// The lists of a natural equilibrium in the first initial state, and how each coalition fares under them.
    pub(super) fn of_equilibrium(task: EquilibriumTask) -> Checked<(Self, Vec<CoalitionPayoff>)> {
        let (initial, span) = (task.context.initial(), task.span);
        if let Concept::SubgamePerfect(_) = task.written.concept {
            let error = Diagnostic::error("an equilibrium of unrestricted strategies has no lists of rules").at(span);
            return Err(error
                .help("`--emit csv` gives its table, and `{size<=k}` after `>>` searches for rules")
                .into());
        }
        let mut answer = equilibrium::query(&task, &initial[..1])?;
        answer.stop.take().map_or(Ok(()), Err)?;
        if answer.details.payoffs.is_empty() {
            let error = Diagnostic::error("no stable profile meets this property").at(span);
            return Err(error.help("`regret<=e` in the braces allows nearly stable ones").into());
        }
        let elsewhere = format!("the profile is for the initial state ({})", task.context.space.describe(initial[0]));
        let caveat = match answer.by_state.values[0] {
            Number::Nothing => Some("this profile is not stable".into()),
            _ => (initial.len() > 1).then_some(elsewhere),
        };
        let mut coalition = ResolvedCoalition::default();
        for own in task.coalitions {
            coalition.declared.extend(own.declared);
            coalition.searched.extend(own.searched);
        }
        Ok((StrategyProfile { coalition, lists: answer.lists(), caveat }, answer.details.payoffs))
    }
}

impl<'a> PlayedProfile<'a> {
    pub fn new(context: &Context<'a>, query: (&Equilibrium, Span), strategies: &[Arc<Declared>]) -> Checked<Self> {
        let (task, start, budget) = (task(context, query, strategies)?, &context.initial()[..1], &context.budget);
        let Concept::SubgamePerfect(selection) = query.0.concept else {
            let product = MultiObjective::new(&context.space.game, start[0], &task.singles(start)?, budget)?;
            let (profile, payoffs) = StrategyProfile::of_equilibrium(task)?;
            return Ok(PlayedProfile { mdps: mdps(context, query.0, &product, &profile)?, chances: None, payoffs });
        };
        let joint = JointObjectives::new(&task, start)?;
        let (game, found) = joint.solve(&task, selection)?;
        joint.require_proof(&task, &found)?;
        let mdps = mdps(context, query.0, &joint.plain, &StrategyProfile::default())?;
        let copy = &mdps[0].induced.objective;
        let chances = |state: StateId| {
            let own =
                |row| copy.game().rows(state).find(|&own| copy.parent_row(own) == row).expect("all rows are copied");
            found.profile.rows(&game, copy.parent(state)).map(|(row, chance)| (own(row), to_float(chance))).collect()
        };
        let chances = Some(copy.game().states().map(chances).collect());
        Ok(PlayedProfile { mdps, chances, payoffs: task.describe(&found.payoffs[0], |_| Vec::new()) })
    }
}

/// What `profile` leaves of `product`, once with the goal of each coalition.
fn mdps<'a>(
    context: &Context<'a>,
    written: &Equilibrium,
    product: &MultiObjective,
    profile: &StrategyProfile,
) -> Checked<Vec<SolvedMdp<'a>>> {
    let criteria = product.induced_by(&profile.followers(), &context.budget)?.criteria;
    let mdp = |(criterion, measure): (Criterion, _)| {
        let mut induced = InducedMdp::new(context, &product.product, profile)?;
        induced.objective.goal = criterion.goal;
        SolvedMdp::of_induced(induced, measure, profile, written.side, &context.budget)
    };
    criteria.into_iter().zip(written.measures()).map(mdp).collect()
}
