//! Rewards that count only on plays that reach a target (Chen, Forejt, Kwiatkowska, Parker, Simaitis 2013).
//!
//! Optimal play depends on the reward `w` collected so far. Once `w` is large, the chance `P` of the target outweighs
//! all else, and the value is `w·P + R`, with `R` the best reward among the moves that keep `P`. Below that level the
//! game is unfolded by `w`. Telling which moves keep `P` needs rationals.

use super::bellman::{Bellman, Solver};
use super::{Arena, Effort, Ends, Forever, Goal, Side, total};
use crate::budget::Stop;
use crate::game::{Numbering, Rewards, RowId, Rows, StateId, StateSet, set_of};
use crate::number::{Exact, Interval, NumberId, Numbers, Rational, Scalar};

/// A pair of a state and a reward so far, with its groups and its value.
const PAIR_BYTES: usize = 400;

/// `(P, R)`, which compare as `w·P + R` does for large `w`.
type Line = (Rational, Rational);

pub fn solve<S: Solver>(arena: &Arena, rewards: &Rewards, target: &StateSet, effort: Effort) -> Result<Vec<S>, Stop> {
    let budget = effort.budget;
    let chance = super::bounds(arena, &Goal::reach(target.clone()), effort)?;
    let zero = set_of(arena.capacity(), |state| target.contains(state) || chance[state] == Interval::ZERO);
    let over = Ends { zero, ..Ends::default() };
    // Whoever can collect without end while the target stays possible can also cash in.
    let collected = total::solve::<Interval>(&Bellman::new(arena, Some(rewards)), &over, Forever::Sum, effort, None)?;
    let bounded = |&state: &StateId| collected[state as usize] != Interval::INFINITY;
    let safe = |&row: &RowId| arena.matrix.successors(row).iter().all(bounded);
    let roots: Vec<StateId> = arena.states().iter().copied().filter(bounded).collect();
    let finite = arena.restricted(&roots, budget, |state, group, row| {
        !over.contains(state) && if arena.first == Side::Min { arena.rows(group).iter().all(safe) } else { safe(&row) }
    })?;

    let (lines, level) = lines(&finite, rewards, target, &over, effort)?;
    let mut unfolded = Numbering::new();
    roots.iter().try_for_each(|&state| unfolded.insert((state, Rational::ZERO), budget).map(drop))?;
    let mut rows = Rows::new(arena.matrix.numbers.clone());
    let mut payoffs = Rewards::default();
    // State 0 is the sink, to which a last row pays the value.
    let mut groups = vec![Vec::new()];
    while let Some((state, so_far)) = unfolded.get(groups.len() - 1).cloned() {
        budget.check()?;
        budget.hold(PAIR_BYTES * unfolded.len() + rows.bytes(), "the game with the reward so far, for `F0`,")?;
        if over.contains(state) || so_far >= level {
            let (chance, reward) = &lines[state as usize];
            rows.add(0, NumberId::ONE);
            payoffs.values.push(payoffs.numbers.intern(so_far * chance + reward));
            groups.push(vec![vec![rows.close()]]);
            continue;
        }
        let mut copy = |&row: &RowId| {
            for (to, p) in arena.matrix.row(row) {
                rows.add(unfolded.insert((to, &so_far + rewards.exact(row)), budget)? + 1, p);
            }
            payoffs.values.push(NumberId::ZERO);
            Ok(rows.close())
        };
        let copies = finite.groups(state).map(|group| finite.rows(group).iter().map(&mut copy).collect());
        groups.push(copies.collect::<Result<_, Stop>>()?);
    }
    let matrix = rows.into_matrix(groups.len());
    let starts: Vec<StateId> = (1..=roots.len() as StateId).collect();
    let game = Arena::explore(&matrix, &starts, arena.first, false, budget, |state, choices| {
        groups[state as usize].iter().for_each(|rows| choices.group(rows.iter().copied()));
    })?;
    let sink = Ends { zero: set_of(1, |_| true), ..Ends::default() };
    let solved = total::solve::<S>(&Bellman::new(&game, Some(&payoffs)), &sink, Forever::Sum, effort, None)?;
    let mut values = vec![S::INFINITY; arena.capacity()];
    roots.iter().zip(&solved[1..]).for_each(|(&state, value)| values[state as usize] = value.clone());
    Ok(values)
}

/// The line of each state, and the level from which no other move beats it.
fn lines(
    arena: &Arena,
    rewards: &Rewards,
    target: &StateSet,
    over: &Ends,
    effort: Effort,
) -> Result<(Vec<Line>, Rational), Stop> {
    let exactly = |arena: &Arena, goal: &Goal| super::exact(arena, goal, effort, &super::bounds(arena, goal, effort)?);
    let hopeless = set_of(arena.capacity(), |state| over.zero[state] && !target.contains(state));
    let chance = exactly(arena, &Goal::total(Ends { one: target.clone(), zero: hopeless }, Forever::Sum, None))?;
    let finite = |value: &Exact| value.finite().cloned().unwrap_or_default();
    let chance_after = |row| finite(&Exact::expectation(arena.matrix, row, &chance));
    let reply = |group| arena.rows(group).iter().map(|&row| chance_after(row));
    let keeping = arena.restricted(arena.states(), effort.budget, |state, group, row| {
        let own = finite(&chance[state as usize]);
        chance_after(row) == own && reply(group).all(|other| other.cmp(&own) != arena.first.other().better())
    })?;
    let mut weighted = Rewards { values: vec![NumberId::ZERO; rewards.values.len()], numbers: Numbers::default() };
    for &row in arena.states().iter().flat_map(|&state| arena.all_rows(state)) {
        effort.budget.check()?;
        weighted.values[row as usize] = weighted.numbers.intern(chance_after(row) * rewards.exact(row));
    }
    let reward = exactly(&keeping, &Goal::total(over.clone(), Forever::Sum, Some(weighted.clone())))?;
    if reward.contains(&Exact::Infinite) {
        return Err(Stop::Limit("under `F0`, the moves that keep the chance of the target earn without bound".into()));
    }

    let line = |&row: &RowId| {
        (chance_after(row), finite(&Exact::expectation(arena.matrix, row, &reward)) + weighted.exact(row))
    };
    let mut level = Rational::ZERO;
    let mut envelope = |side: Side, lines: Vec<Line>| {
        let best = lines.iter().reduce(|a, b| if b.cmp(a) == side.better() { b } else { a }).cloned()?;
        let crossings =
            lines.iter().filter(|line| line.0 != best.0).map(|line| (&line.1 - &best.1) / (&best.0 - &line.0));
        level = crossings.fold(level.clone(), Rational::max);
        Some(best)
    };
    for &state in arena.states() {
        effort.budget.check()?;
        let replies =
            arena.groups(state).filter_map(|g| envelope(arena.first.other(), arena.rows(g).iter().map(line).collect()));
        let replies = replies.collect();
        envelope(arena.first, replies);
    }
    Ok((chance.iter().map(finite).zip(reward.iter().map(finite)).collect(), level))
}
