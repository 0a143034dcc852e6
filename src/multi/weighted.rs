//! The best weighted sum of several scores, and a strategy for it (Forejt, Kwiatkowska, Parker 2012).
//!
//! The sum bounds what any strategy can secure. Without opponents the strategy attains it, so such sums describe the
//! achievable set in full.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::TurnBasedGame;
use super::amounts::{combined, dot};
use super::controller::{Branch, Controller};
use super::rests::Rests;
use super::score::{Linear, MaxObjective, SignedValue, earns, values};
use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId};
use crate::number::{Exact, Interval, NumberId, Rational, to_float};
use crate::solve::{Arena, Bellman, Effort, Side, Sources, long_run_with_policy};

/// The weighted rewards of the means, or of all other scores.
pub fn weighted(scores: &[MaxObjective], forms: &[Linear], weights: &[Rational], means: bool) -> Rewards {
    let counted = |(score, weight): (&MaxObjective, &Rational)| {
        if score.is_mean() == means { weight.clone() } else { Rational::ZERO }
    };
    let weights: Vec<Rational> = scores.iter().zip(weights).map(counted).collect();
    let parts: Vec<&Rewards> = forms.iter().map(|form| &form.rewards).collect();
    combined(&parts, |amounts| dot(&weights, amounts.iter().copied()))
}

/// By state, the best mean of `rewards` that the first side can secure, and a row with which it does.
pub fn best_mean(
    arena: &Arena,
    rewards: &Rewards,
    exact: bool,
    effort: Effort,
) -> Result<(Vec<SignedValue>, Vec<RowId>), Stop> {
    let (worths, groups): (Vec<SignedValue>, _) = if exact {
        let (values, groups) = long_run_with_policy(&Bellman::<Exact>::new(arena, Some(rewards)), effort)?;
        (values.into_iter().map(SignedValue::exactly).collect(), groups)
    } else {
        let (values, groups) = long_run_with_policy(&Bellman::<Interval>::new(arena, Some(rewards)), effort)?;
        (values.into_iter().map(SignedValue::within).collect(), groups)
    };
    Ok((worths, groups.into_iter().map(|group| arena.row(group, 0)).collect()))
}

/// How much of the worth of `state` is given away by taking `row`.
fn regret(arena: &Arena, rewards: &Rewards, worths: &[SignedValue], state: StateId, row: RowId) -> f64 {
    let matrix = arena.matrix;
    let exact = |own: &Rational| {
        let term = |sum: Rational, (to, p): (StateId, NumberId)| {
            Some(sum + matrix.numbers.exact(p) * worths[to as usize].exact.as_ref()?)
        };
        Some(own - matrix.row(row).try_fold(rewards.exact(row).clone(), term)?)
    };
    let near = |state: StateId| worths[state as usize].bounds.middle();
    match worths[state as usize].exact.as_ref().and_then(exact) {
        Some(regret) if regret.is_zero() => 0.0,
        Some(regret) => to_float(&regret).max(f64::MIN_POSITIVE),
        None => {
            let future: f64 = matrix.row(row).map(|(to, p)| matrix.numbers.float(p) * near(to)).sum();
            (near(state) - future - rewards.numbers.float(rewards.values[row as usize])).max(0.0).abs()
        }
    }
}

/// By state, a row that gives away as little of `worths` as it can while play gets closer to a state without rows.
/// Merely keeping the value is not enough, since a cycle does that too.
fn progressing(
    arena: &Arena,
    rewards: &Rewards,
    worths: &[SignedValue],
    budget: &Budget,
) -> Result<Vec<Option<RowId>>, Stop> {
    let (sources, ends) =
        (Sources::new(arena, budget)?, arena.states().iter().filter(|&&state| arena.groups(state).is_empty()));
    let mut heap: BinaryHeap<_> = ends.map(|&state| Reverse((0, 0, state, None))).collect();
    let (mut policy, mut done) = (vec![None; arena.capacity()], vec![false; arena.capacity()]);
    while let Some(Reverse((_, distance, state, row))) = heap.pop() {
        if !std::mem::replace(&mut done[state as usize], true) {
            budget.check()?;
            policy[state as usize] = row;
            let open = sources.of(state).iter().filter(|(from, _)| !done[*from as usize]);
            // The bits of floats that are not negative have the order of the floats.
            let rank = |from, row| regret(arena, rewards, worths, from, row).to_bits();
            heap.extend(open.map(|&(from, row)| Reverse((rank(from, row), distance + 1u32, from, Some(row)))));
        }
    }
    Ok(policy)
}

/// The best sum of `rewards` against opponents, and by state a row that aims at it.
pub fn best_sum(
    contest: &TurnBasedGame,
    forms: &[Linear],
    rewards: &Rewards,
    exact: bool,
) -> Result<(SignedValue, Vec<Option<RowId>>), Stop> {
    let (states, mut worths) =
        (contest.states()?, vec![SignedValue::exactly(Exact::Finite(Rational::ZERO)); contest.game.state_count()]);
    for (&state, worth) in states.iter().zip(MaxObjective::of(rewards.clone(), false).worth(contest, &states, exact)?) {
        worths[state as usize] = worth;
    }
    let live = contest.leading_to(|row| earns(forms, row))?;
    let arena = contest.arena(&states, Side::Max, |state, _| live[state as usize])?;
    let mut policy = progressing(&arena, rewards, &worths, contest.budget)?;
    // Where going on costs more than stalling, stall.
    for &state in &states {
        contest.budget.check()?;
        let loss = |row: RowId| regret(&arena, rewards, &worths, state, row);
        let (least, own) =
            (contest.rows(state).min_by(|&a, &b| loss(a).total_cmp(&loss(b))), &mut policy[state as usize]);
        let noise = 1e-7 * worths[state as usize].bounds.middle().abs();
        *own = own.filter(|&row| least.is_none_or(|least| loss(row) <= loss(least) + noise)).or(least);
    }
    Ok((worths.swap_remove(contest.root as usize), policy))
}

/// An upper bound on the weighted sum, offsets aside, and a strategy that aims at it. `rests` is there without opponents;
/// with them, either all scores are means or none is.
pub fn optimise(
    contest: &TurnBasedGame,
    rests: Option<&Rests>,
    scores: &[MaxObjective],
    forms: &[Linear],
    weights: &[Rational],
    exact: bool,
) -> Result<(SignedValue, Controller), Stop> {
    let (root, effort) = (contest.root as usize, Effort::new(contest.budget));
    let of = |means| weighted(scores, forms, weights, means);
    if let Some(rests) = rests {
        let means = scores.iter().any(MaxObjective::is_mean).then(|| of(true));
        let plan = rests.plan(of(false), means, weights, exact)?;
        let arena = rests.arena()?;
        let everywhere: Vec<StateId> = (0..arena.capacity() as StateId).collect();
        let mut worths = values(&arena, &plan.goal, &everywhere, exact, effort)?;
        let policy = progressing(&arena, plan.goal.rewards.as_ref().expect("a sum"), &worths, contest.budget)?;
        return Ok((worths.swap_remove(root), rests.controller(&plan, &policy)?));
    }
    let (worth, policy) = if scores[0].is_mean() {
        let (mut worths, rows) =
            best_mean(&contest.arena(&[contest.root], Side::Max, |_, _| true)?, &of(true), exact, effort)?;
        (worths.swap_remove(root), rows.into_iter().map(Some).collect())
    } else {
        best_sum(contest, forms, &of(false), exact)?
    };
    let controller = Controller::explore(contest, [()], |state, _, taken| {
        let row = taken.or(policy[state as usize]).or(contest.rows(state).next()).expect("a row");
        Ok(vec![Branch::keeping(contest.game, Rational::ONE, row, ())])
    })?;
    Ok((worth, controller))
}
