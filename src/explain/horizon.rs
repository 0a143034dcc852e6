//! A failing play of `F<=n`, `G<=n` and their kin, without unrolling the steps.
//!
//! Such a play fails in one of two ways: it comes to a bad state in time, or it stays undecided until the bound. Both
//! are questions about the graph of the induced MDP, so the time does not depend on the bound. The opponents make any
//! moves that lead there, which need not be their best reply.

use indexmap::IndexSet;

use super::explanation::LikeliestPlay;
use super::reply::{shortest_path, surprisal};
use crate::budget::{Budget, Stop};
use crate::check::{Context, InducedMdp, Play, Step, StrategyProfile};
use crate::explore::Failure;
use crate::game::{RowId, StateId, all_picks};
use crate::number::NumberId;
use crate::objective::Objective;
use crate::solve::{Arena, Ending, Phase, Side, strongly_connected};

/// From this many steps times transitions on, unrolling may run out of time or memory.
const LONG: u64 = 1_000_000;

/// A play under `profile` that goes against `side`, if there is one and the probability `base` has one long step bound.
pub fn failing_play(
    context: &Context,
    base: &Objective,
    profile: &StrategyProfile,
    side: Side,
) -> Result<Option<LikeliestPlay>, Failure> {
    if base.goal.horizon().saturating_mul(base.game().matrix().transition_count() as u64) < LONG {
        return Ok(None);
    }
    let (mdp, budget) = (InducedMdp::new(context, base, profile)?, &context.budget);
    let mdp = match mdp.with_picks(|parts| all_picks(parts, usize::MAX), budget) {
        Err(Stop::Limit(_)) => return Ok(None),
        listed => listed?,
    };
    let Objective { goal, roots, .. } = &mdp.objective;
    let ([Phase { steps, ends }], Ending::Payoff(payoff)) = (&goal.phases[..], &goal.ending) else { return Ok(None) };
    let arena = Arena::of_mdp(mdp.objective.game(), roots, side, goal, budget)?;
    let arena = arena.restricted(roots, budget, |state, _, _| !ends.contains(state))?;
    if !profile.coalition.unrestricted.is_empty() && arena.has_choice(side) {
        return Ok(None);
    }
    let (bad, failure) = if side == Side::Max { (&ends.zero, NumberId::ZERO) } else { (&ends.one, NumberId::ONE) };
    let (root, is_bad) = (roots[0], |state: StateId| bad.contains(state as usize));
    let mut found = is_bad(root).then(|| (vec![root], None));
    // The likeliest way there may be too long, where the one with the fewest steps is not.
    for length in [surprisal, |_| 1.0] {
        if found.is_none() {
            let path =
                shortest_path(&arena, root, length, budget, is_bad)?.filter(|path| path.len() <= *steps as usize);
            found = path.map(|path| ([vec![root], path].concat(), None));
        }
    }
    if found.is_none() {
        let is_open = |state| !ends.contains(state) && payoff.values[state as usize] == failure;
        found = undecided_path(&arena, *steps, is_open, budget)?;
    }
    let Some((path, loops_to)) = found else { return Ok(None) };
    let leave = |pair: &[StateId]| {
        let (row, _) = likeliest_step(&arena, pair[0], |to| to == pair[1]).expect("a step of the path");
        budget.check().map(|()| mdp.step_along(pair[0], row, pair[1]))
    };
    let last = loops_to.is_none().then(|| Ok(mdp.step(path[path.len() - 1])));
    let play = Play { steps: path.windows(2).map(leave).chain(last).collect::<Result<Vec<Step>, Stop>>()?, loops_to };
    let probability = play.steps[..loops_to.unwrap_or(path.len())].iter().filter_map(|step| step.probability).product();
    let ending = loops_to.is_none().then_some(match side {
        Side::Max => "the path formula fails, whatever follows",
        Side::Min => "the path formula holds, whatever follows",
    });
    Ok(Some(LikeliestPlay { play, step_bound: Some(*steps), fails: true, is_safe: false, probability, ending }))
}

/// The row and the successor of the likeliest transition from `state` to one that `is_wanted`.
fn likeliest_step(arena: &Arena, state: StateId, is_wanted: impl Fn(StateId) -> bool) -> Option<(RowId, StateId)> {
    let matrix = arena.matrix();
    let all =
        arena.all_rows(state).flat_map(|row| matrix.row(row).map(move |(to, p)| (row, to, matrix.numbers().float(p))));
    all.filter(|step| is_wanted(step.1)).min_by(|a, b| b.2.total_cmp(&a.2)).map(|(row, to, _)| (row, to))
}

/// The states of a path, and the position at which its last state came before, if it did.
type Lasso = (Vec<StateId>, Option<usize>);

/// A path from the root that stays among the states that are open for so many `steps`, or until it closes a loop.
fn undecided_path(
    arena: &Arena,
    steps: u32,
    is_open: impl Fn(StateId) -> bool,
    budget: &Budget,
) -> Result<Option<Lasso>, Stop> {
    let root = arena.roots()[0];
    if !is_open(root) {
        return Ok(None);
    }
    // The most steps for which a play from each state can stay open.
    let mut longest = vec![0_u32; arena.capacity()];
    let successors = |state| arena.successors(state).filter(|&to| is_open(to));
    strongly_connected(arena.capacity(), &[root], successors, budget, |component| {
        let is_cyclic = component.len() > 1 || successors(component[0]).any(|to| to == component[0]);
        let onward = successors(component[0]).map(|to| longest[to as usize].saturating_add(1)).max().unwrap_or(0);
        component.iter().for_each(|&state| longest[state as usize] = if is_cyclic { u32::MAX } else { onward });
        Ok(())
    })?;
    if longest[root as usize] < steps {
        return Ok(None);
    }
    let (mut path, mut state) = (IndexSet::from([root]), root);
    for left in (0..steps).rev() {
        budget.tick(path.len())?;
        let lasts = |to| is_open(to) && longest[to as usize] >= left;
        state = likeliest_step(arena, state, lasts).expect("a successor that lasts").1;
        if let (position, false) = path.insert_full(state) {
            return Ok(Some((path.into_iter().chain([state]).collect(), Some(position))));
        }
    }
    Ok(Some((path.into_iter().collect(), None)))
}
