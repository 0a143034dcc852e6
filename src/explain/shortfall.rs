//! Why no lists meet a threshold.
//!
//! The coalition is restricted in up to three ways: no coins, only its atoms, and a size bound. A restriction is proved
//! to be the cause by showing that the coalition fails even without the restrictions that come after it.

use std::time::Duration;

use super::explanation::{Cause, Shortfall};
use crate::budget::Stop;
use crate::check::{Context, Observation, ResolvedCoalition};
use crate::game::PlayerId;
use crate::number::Interval;
use crate::objective::{Objective, Order, Role};
use crate::search::{Accuracy, Aim, MemberSpec, SearchProblem, SearchedMember, Sizes, with_modes_of};
use crate::solve::{Effort, Ending, Solution, Threshold};
use crate::strategy::Strategy;

/// The time for each solution or search that only an explanation needs.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Why `coalition` misses `threshold` for `base`, and the best lists within its size bound, if there are any. `None` if
/// all its members follow declared strategies, so that it had no choice.
pub fn find(
    context: &Context,
    base: &Objective,
    coalition: &ResolvedCoalition,
    threshold: &Threshold,
) -> Result<Option<(Shortfall, Vec<Strategy>)>, Stop> {
    let applied = coalition.apply_declared(base, &context.budget)?;
    let objective = applied.as_ref().map_or(base, |applied| &applied.objective);
    let players: Vec<PlayerId> = coalition.searched_players().chain(coalition.unrestricted.iter().copied()).collect();
    if players.is_empty() {
        return Ok(None);
    }
    let (met, unrestricted) = if_unrestricted(context, objective, &players, threshold).unwrap_or_default();
    let (is_sure, unrestricted) = (base.is_sure, unrestricted.filter(|_| !base.is_sure));
    if coalition.searched.is_empty() {
        return Ok(Some((Shortfall { cause: Cause::Game, is_sure, unrestricted, best: None }, Vec::new())));
    }
    let (members, sizes) = (coalition.search_space(objective, &context.budget)?, coalition.sizes());
    let budget = context.budget.within(Some(TIME_LIMIT));
    let with_modes = with_modes_of(objective, &members, &context.budget)?;
    let problem = SearchProblem::new(with_modes.as_ref().unwrap_or(objective), threshold.side, &members, &budget);
    let aim = Aim::Best(Accuracy { precision: context.settings.precision, exact: false });
    let outcome = sizes.range(&members).filter(|_| !is_sure).map(|_| problem.search(sizes, &aim));
    // The cause is found by larger lists, which the members' own bounds would rule out.
    let without_bound = |(spec, own): &(MemberSpec, Observation)| {
        let spec = MemberSpec { max_size: spec.max_size.filter(|&size| size == 0), ..spec.clone() };
        SearchedMember::new(spec.clone(), &own.classes, spec.kind, objective, &context.budget)
    };
    let cause = if met == Some(false) {
        Cause::Game
    } else {
        let members = &coalition.searched.iter().map(without_bound).collect::<Result<Vec<_>, _>>()?;
        cause(context, SearchProblem { members, ..problem }, coalition, threshold, met == Some(true))
    };
    let best = outcome.as_ref().map(|outcome| outcome.optimum.bounds);
    let lists = outcome.and_then(|outcome| outcome.best).map_or(Vec::new(), |witness| witness.lists);
    Ok(Some((Shortfall { cause, is_sure, unrestricted, best }, lists)))
}

/// Whether `players` meet `threshold` if they are unrestricted, and their value then, each as far as it is proved.
fn if_unrestricted(
    context: &Context,
    objective: &Objective,
    players: &[PlayerId],
    threshold: &Threshold,
) -> Result<(Option<bool>, Option<Interval>), Stop> {
    let (roots, budget) = (&objective.roots, context.budget.within(Some(TIME_LIMIT)));
    let mut arena = objective.coalition_game(roots, players, threshold.side, &budget)?;
    // The solver lacks some goals for concurrent games. Players who see the opponents' move before they choose do at
    // least as well, so that game can still prove a failure.
    let is_relaxed = arena.is_simultaneous() && !matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..));
    if is_relaxed {
        let role = |_, player| if players.contains(&player) { Role::Free } else { Role::Opponent };
        arena = objective.arena(roots, threshold.side, Order::OpponentsFirst, &budget, role)?;
    }
    let mut solution = Solution::new(&arena, &objective.goal, Effort { sweeps: 2000, ..Effort::new(&budget) })?;
    let met = solution.verdicts(roots, threshold).0[0].filter(|&met| !met || !is_relaxed);
    let value =
        Some(solution.at(roots[0]).bounds).filter(|own| !is_relaxed && own.is_within(context.settings.precision));
    Ok((met, value))
}

/// Whether every deterministic strategy is proved to miss `threshold`, whatever it observes and remembers.
fn needs_coins(problem: SearchProblem, threshold: &Threshold) -> Result<bool, Stop> {
    let SearchProblem { objective, root, side, members, budget, .. } = problem;
    let role = |_, player| if members.iter().any(|own| own.player() == player) { Role::Free } else { Role::Opponent };
    let arena = objective.arena(&[root], side, Order::CoalitionFirst, budget, role)?;
    Ok(Solution::new(&arena, &objective.goal, Effort::new(budget))?.meets(root, threshold)? == Some(false))
}

/// `is_winnable` says that unrestricted members are proved to meet the threshold.
fn cause(
    context: &Context,
    problem: SearchProblem,
    coalition: &ResolvedCoalition,
    threshold: &Threshold,
    is_winnable: bool,
) -> Cause {
    let (members, sizes, aim) = (problem.members, coalition.sizes(), Aim::Meet(threshold.clone()));
    let limited = || context.budget.within(Some(TIME_LIMIT));
    // Only `symmetric` can leave no room at all, where no last rule is allowed for every member.
    if sizes.each == 0 {
        return Cause::Symmetry;
    }
    if !members.iter().any(SearchedMember::has_coins)
        && needs_coins(SearchProblem { budget: &limited(), ..problem }, threshold) == Ok(true)
    {
        return if is_winnable { Cause::Coins } else { Cause::Unproved };
    }
    let budget = limited();
    let any_size = match sizes.is_unbounded() || members[0].kind.recall {
        true => None,
        false => Some(SearchProblem { budget: &budget, ..problem }.search(Sizes::UNBOUNDED, &aim)),
    };
    if sizes.is_unbounded() || any_size.as_ref().is_some_and(|outcome| outcome.holds_at_any_size) {
        if members[0].spec().counterparts.is_some() {
            return Cause::Symmetry;
        }
        // With a sketch, its own rules may be what fails, and not the atoms.
        let has_sketch = members.iter().any(|member| member.given_rules().next().is_some());
        return if has_sketch { Cause::Unproved } else { Cause::Atoms };
    }
    let budget = limited();
    for more in [1, 2, 4, 8, 16] {
        let larger =
            Sizes { each: sizes.each.saturating_add(more), total: sizes.total.saturating_add(more * members.len()) };
        if larger.range(members).is_none() {
            continue;
        }
        let outcome = SearchProblem { budget: &budget, ..problem }.search(larger, &aim);
        if let Some(witness) = outcome.best.filter(|_| outcome.satisfied) {
            return Cause::Size(coalition.named(context.model, &witness.lists));
        }
    }
    let witness = any_size.and_then(|outcome| outcome.best.filter(|_| outcome.satisfied));
    witness.map_or(Cause::Unproved, |witness| Cause::Size(coalition.named(context.model, &witness.lists)))
}
