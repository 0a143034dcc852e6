//! What a `P`, `R` or `S` operator measures, as an objective on the game.

use crate::automata::Ltl;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{Rewards, StateId, StateSet, everything, set_of};
use crate::number::{NumberId, Rational};
use crate::objective::{Objective, RewardBound, states_where};
use crate::program::{Measure, ModelKind, RewardObjective};
use crate::solve::{self, Ending, Ends, Forever, Goal, Phase, Side};

/// The objective of the operator at `span`, from `roots`. Its operand is `ltl`, whose atoms hold in the states `atoms`.
pub fn objective<'a>(
    context: &Context<'a>,
    measure: &Measure,
    (ltl, atoms): (&Ltl, &[StateSet]),
    roots: &[StateId],
    span: Span,
) -> Checked<Objective<'a>> {
    let mut objective = undiscounted(context, measure, (ltl, atoms), roots, span)?;
    if let Some(factor) = discount(measure) {
        return Ok(objective.discounted(factor, &context.budget)?);
    }
    admit_negative_rewards(context, &mut objective, span)?;
    Ok(objective)
}

/// The discount factor of `measure`, if it has one.
pub fn discount(measure: &Measure) -> Option<&Rational> {
    match measure {
        Measure::Reward { objective: RewardObjective::Discounted(factor), .. } => Some(factor),
        _ => None,
    }
}

/// The rewards of number `structure` under the `bound` of the operator at `span`.
fn reward_bound(context: &Context, structure: usize, bound: u32, span: Span) -> Checked<RewardBound> {
    let (space, rewards) = (context.space, context.space.step_rewards(structure, &context.budget)?);
    RewardBound::new(&rewards, bound).map_err(|row| {
        let (reward, state) = (rewards.exact(row), space.describe(space.game.state_of(row)));
        let error = Diagnostic::error("a reward bound needs whole rewards that are not negative").at(span);
        let error = error.note(format!("a step from {state} earns {reward}"));
        match *reward < Rational::ZERO {
            true => error.into(),
            false => error.help("multiply the rewards and the bound by a common denominator").into(),
        }
    })
}

/// As [`objective`], except that a discounted sum is left as the plain total of its rewards, on the model itself. That
/// total need not exist, but its plays are those of the model.
pub fn undiscounted<'a>(
    context: &Context<'a>,
    measure: &Measure,
    (ltl, atoms): (&Ltl, &[StateSet]),
    roots: &[StateId],
    span: Span,
) -> Checked<Objective<'a>> {
    let game = &context.space.game;
    let target = || states_where(ltl, atoms, game.state_count()).expect("a state formula");
    let after = |steps, ending, rewards| Goal { phases: vec![Phase { steps, ends: Ends::default() }], ending, rewards };
    let endless = |ending, rewards| Goal { phases: Vec::new(), ending, rewards: Some(rewards) };
    let goal = match *measure {
        Measure::Probability(_) => {
            return Ok(context.products.probability(game, ltl, atoms, roots, &context.budget)?);
        }
        Measure::Sure(_) => {
            return Ok(context
                .products
                .probability(game, ltl, atoms, roots, &context.budget)?
                .surely(&context.budget)?);
        }
        Measure::RewardBounded { structure, bound, .. } => {
            let bound = reward_bound(context, structure, bound, span)?;
            return Ok(Objective::reward_bounded(game, ltl, atoms, &bound, roots, &context.budget)?);
        }
        Measure::Steps(_) => {
            let ones = Rewards::indicator(&everything(game.matrix().row_count()));
            return Ok(Objective::reward_until(game, ltl, atoms, ones, roots, &context.budget)?);
        }
        Measure::SteadyState(_) => {
            let sources = game.states().flat_map(|state| game.rows(state).map(move |_| state));
            endless(Ending::LongRun, Rewards::indicator(&target()).select(sources))
        }
        Measure::Reward { structure, objective: RewardObjective::Instantaneous(steps) } => {
            after(steps, Ending::Payoff(context.space.state_rewards(structure, &context.budget)?), None)
        }
        Measure::Reward { structure, ref objective } => {
            let rewards = context.space.step_rewards(structure, &context.budget)?;
            let total = |zero| Ending::Total(Ends { zero, ..Ends::default() }, Forever::Sum);
            match *objective {
                RewardObjective::Until(_) => {
                    return Ok(Objective::reward_until(game, ltl, atoms, rewards, roots, &context.budget)?);
                }
                RewardObjective::Collected(_) => endless(total(target()), rewards),
                RewardObjective::IfReached(_) => endless(Ending::IfReached(target()), rewards),
                RewardObjective::Total | RewardObjective::Discounted(_) => endless(total(StateSet::new()), rewards),
                RewardObjective::Cumulative(steps) => {
                    let nothing = Rewards::indicator(&StateSet::with_capacity(game.state_count()));
                    after(steps, Ending::Payoff(nothing), Some(rewards))
                }
                RewardObjective::LongRun => endless(Ending::LongRun, rewards),
                RewardObjective::Instantaneous(_) => unreachable!("it takes the rewards of states, above"),
            }
        }
    };
    Ok(Objective::new(game, goal, roots))
}

/// With negative rewards, a sum without a step bound exists only if every play comes to an end or stops earning. This
/// refuses an objective for which that fails, and makes play end where it has stopped earning.
fn admit_negative_rewards(context: &Context, objective: &mut Objective, span: Span) -> Checked<()> {
    let Some(rewards) = objective.goal.rewards.as_ref().filter(|rewards| rewards.any_negative()) else {
        return Ok(());
    };
    let refusal = |why: &str| {
        let error = Diagnostic::error("this objective cannot take the negative rewards of its structure").at(span);
        Err(error.note(why).help("`C<=n`, `I=n`, `S` and a discounted `C` take rewards of any sign").into())
    };
    let forever = match objective.goal.ending {
        Ending::Payoff(_) | Ending::LongRun => return Ok(()),
        _ if objective.game().matrix().can_vanish() => {
            return refusal("an interval that starts at 0 may keep a play from ending");
        }
        Ending::Total(_, forever) if context.model.kind == ModelKind::Csg => forever,
        _ => return refusal("a sum without a step bound takes them only on a csg whose every play ends"),
    };
    let game = objective.game();
    // A play from which no reward can be reached any more has ended, as far as its sum goes.
    let mut exhausted = StateSet::with_capacity(game.state_count());
    if forever == Forever::Sum {
        let earning = |s: usize| game.rows(s as StateId).any(|row| rewards.values[row as usize] != NumberId::ZERO);
        let targets = set_of(game.state_count(), |s| earning(s) && !objective.goal.ends_at(s as StateId));
        exhausted = objective.cannot_reach(targets, &context.budget)?;
    }
    if let Ending::Total(ends, _) = &mut objective.goal.ending {
        ends.zero.union_with(&exhausted);
    }
    let arena = objective.coalition_game(&objective.roots, &[], Side::Min, &context.budget)?;
    match solve::end_components(&arena, &context.budget)?.0.first() {
        Some(component) => {
            let state = context.space.describe(objective.origin(component[0]));
            refusal(&format!("play can go on for ever through {state}, so the sum need not exist"))
        }
        None => Ok(()),
    }
}
