//! Chooses what to export: the whole reachable MDP with the property as it stands, or the property's own product.

use std::sync::Arc;

use super::equilibrium::task;
use super::exported::{ExportedMdp, ExportedRewards};
use super::if_reached;
use super::mdp::InducedMdp;
use super::profile::{StrategyProfile, operand_of};
use super::question::as_it_stands;
use crate::budget::Stop;
use crate::check::context::{Checked, Context};
use crate::check::operator::objective;
use crate::diagnostic::Span;
use crate::evaluate::apply;
use crate::explore::Failure;
use crate::game::{RowId, all_picks};
use crate::objective::Objective;
use crate::program::{Declared, Formula, FormulaKind, Measure, Query};
use crate::solve::{Ending, Goal, Side};
use crate::strategy::unroll::unroll;

/// Fixes `strategies`, and the lists that `formula` declares or finds. If `with_question`, the export also states the
/// property as a question about what is left, wherever that is an MDP.
pub fn export<'a>(
    context: &Context<'a>,
    formula: Option<&Formula>,
    strategies: &[Arc<Declared>],
    with_question: bool,
) -> Checked<ExportedMdp<'a>> {
    let Some(formula) = formula else { return whole(context, &StrategyProfile::of_declared(context, strategies)?) };
    if let FormulaKind::Equilibrium(written) = &formula.kind {
        let (profile, _) = StrategyProfile::of_equilibrium(task(context, (written, formula.span), strategies)?)?;
        let unasked = with_question.then(|| "no question is stated: an equilibrium has one for each coalition".into());
        let caveats = unasked.into_iter().chain(profile.caveat.clone()).collect();
        return Ok(ExportedMdp { caveats, ..whole(context, &profile)? });
    }
    let (query, profile) = StrategyProfile::of_property(context, formula, strategies, context.initial())?;
    let mut exported = match profile.chooser(&query, context.space.game.player_count()).filter(|_| with_question) {
        Some(_) if query.is_sure() => whole(context, &profile)?
            .with_caveat("no question is stated: Storm has no `A`, and `P>=1` is weaker".into()),
        Some(chooser) => asking(context, (&query, formula.span), &profile, chooser)?,
        None => whole(context, &profile)?,
    };
    exported.is_declared = profile.is_declared();
    exported.serves_all = profile.caveat.is_none();
    exported.caveats.extend(profile.caveat);
    Ok(exported)
}

/// What `profile` leaves of `base`, with a choice for each corner of the intervals. A member who chooses would get those.
fn with_all_corners<'a>(context: &Context<'a>, base: &Objective, profile: &StrategyProfile) -> Checked<InducedMdp<'a>> {
    if !profile.coalition.unrestricted.is_empty() {
        let refusal = context.model.refuse_intervals("exporting the game of an unrestricted coalition is");
        refusal.map_err(|error| error.help("give each member a list of rules, or each probability one value"))?;
    }
    Ok(InducedMdp::new(context, base, profile)?.with_picks(|parts| all_picks(parts, usize::MAX), &context.budget)?)
}

/// All that play can reach from the initial states, with every reward structure.
fn whole<'a>(context: &Context<'a>, profile: &StrategyProfile) -> Checked<ExportedMdp<'a>> {
    let (&Context { model, space, .. }, budget, initial) = (context, &context.budget, context.initial());
    // A long-run goal ends no play, so nothing is cut off.
    let endless = |rewards| Objective::new(&space.game, Goal::long_run(rewards), initial);
    let (mdp, followers) = (with_all_corners(context, &endless(None), profile)?, profile.followers());
    let rewards = |structure: usize| -> Checked<ExportedRewards> {
        // Coins mix rewards as they mix probabilities, so the lists are applied again. The rows come out in the same
        // order.
        let applied = apply(&endless(Some(space.step_rewards(structure, budget)?)), initial, &followers, budget)?;
        let origins = mdp.objective.game().states().map(|state| mdp.objective.origin(state));
        let rows = 0..mdp.objective.game().matrix().row_count() as RowId;
        Ok(ExportedRewards {
            name: model.rewards[structure].name.clone(),
            states: space.state_rewards(structure, budget)?.select(origins),
            steps: applied
                .objective
                .goal
                .rewards
                .expect("the rewards that went in")
                .select(rows.map(|row| mdp.before_picks(row))),
        })
    };
    let rewards = (0..model.rewards.len()).map(rewards).collect::<Result<_, _>>()?;
    Ok(ExportedMdp::new(mdp, rewards))
}

/// An export with a question, unless a limit prevents it. The question is `query` itself if other tools can read that.
fn asking<'a>(
    context: &Context<'a>,
    (query, span): (&Query, Span),
    profile: &StrategyProfile,
    chooser: Side,
) -> Checked<ExportedMdp<'a>> {
    let (ltl, atoms) = operand_of(context, query)?;
    let Some(measure) = as_it_stands(&query.measure, &ltl) else {
        let base = objective(context, &query.measure, (&ltl, &atoms), context.initial(), span);
        return match base.and_then(|base| product(context, &query.measure, base, profile, chooser)) {
            Err(Failure::Stopped(Stop::Limit(limit))) => {
                Ok(whole(context, profile)?.with_caveat(format!("no question is stated: {limit}")))
            }
            product => product,
        };
    };
    let mut exported = whole(context, profile)?;
    let atoms = atoms.iter().map(|set| exported.induced.lifted(set)).collect();
    exported.ask(chooser, measure, ltl, atoms);
    Ok(exported)
}

/// The product with the automaton, step counter or accumulated reward that `measure` needs, and the question about it.
/// `base` is its objective before any list is fixed.
fn product<'a>(
    context: &Context<'a>,
    measure: &Measure,
    mut base: Objective,
    profile: &StrategyProfile,
    chooser: Side,
) -> Checked<ExportedMdp<'a>> {
    if !base.goal.phases.is_empty() {
        base = unroll(&base, &base.roots, &context.budget)?;
    }
    let mut mdp = with_all_corners(context, &base, profile)?;
    let mut name = match *measure {
        Measure::Reward { structure, .. } => context.model.rewards[structure].name.clone(),
        Measure::Steps(_) => Some("steps".into()),
        _ => None,
    };
    if let Ending::IfReached(target) = &mdp.objective.goal.ending {
        let total = if_reached::as_total(&mdp.objective, target, chooser, &context.budget)?;
        (mdp, name) = (mdp.carried_to(total), Some("if_reached".into()));
    }
    let mut exported = ExportedMdp { is_product: true, ..ExportedMdp::new(mdp, Vec::new()) };
    exported.ask_for_goal(chooser, name);
    Ok(exported)
}
