//! Finds a certificate for a claim: in floats, in finer floats, and last in rationals, which a tie needs.
//!
//! The safe ends of the solver's bounds are promises that one step keeps, as long as it does without elimination. Ranks
//! are the order in which an attractor takes up the states.

use std::collections::VecDeque;
use std::time::Duration;

use rayon::prelude::*;

use crate::budget::{Budget, Stop};
use crate::certificate::{CertificateWriter, Claim, Layer, Terminals, WrittenValue};
use crate::game::{Matrix, Rewards, RowId, Rows, StateId, StateSet, set_of};
use crate::number::{Exact, Interval, NumberId, Rational, Scalar, from_float};
use crate::solve::{self, Arena, Bellman, BellmanScalar, Effort, Ends, Forever, Goal, Side};

/// The most lines of a certificate.
const MAX_LINES: u64 = 40_000_000;
/// The time for each attempt in rationals.
const EXACT_TIME: Duration = Duration::from_secs(60);
/// What stands for an infinite payoff in a lower bound, as a multiple of that bound. A rare risk needs the larger.
const STAND_INS: [f64; 2] = [1e6, 1e18];

/// A certificate that has passed the checker.
pub fn certificate_for(claim: &Claim, budget: &Budget) -> Result<Vec<u8>, Stop> {
    let layers = claim.steps().next().map_or(1, |(last, _)| last + 2);
    if layers.saturating_mul(claim.order.len() as u64) > MAX_LINES {
        return Err(Stop::Limit(format!("it would have more than {MAX_LINES} lines, one for each state at each step")));
    }
    let side = if claim.is_lower { Side::Max } else { Side::Min };
    let prover = Prover { claim, side, goal: goal_of(claim, claim.rewards.cloned()) };
    let effort = |slack| Effort { slack, is_inductive: true, ..Effort::new(budget) };
    let arena = prover.arena(claim.game.matrix(), |_| None, budget)?;
    let rough = solve::bounds(&arena, &prover.goal, effort(1e-10))?;
    let infinite = set_of(rough.len(), |state| claim.is_lower && rough[state] == Interval::INFINITY);
    if infinite.is_clear() {
        return prover.attempts((&arena, &arena), &prover.goal, rough, budget);
    }
    let mut outcome = Err(Stop::Cancelled);
    for factor in STAND_INS {
        let (matrix, goal, stop) =
            prover.with_stop(from_float(factor) * claim.bound.clone().max(Rational::ONE), budget)?;
        let stopping = prover.arena(&matrix, |state| infinite.contains(state as usize).then_some(stop), budget)?;
        outcome = prover.attempts((&arena, &stopping), &goal, solve::bounds(&stopping, &goal, effort(1e-10))?, budget);
        if !matches!(outcome, Err(Stop::Limit(_))) {
            break;
        }
    }
    outcome
}

/// What follows the counted steps.
fn goal_of(claim: &Claim, rewards: Option<Rewards>) -> Goal {
    let forever = match claim.forever.finite() {
        Some(payoff) if payoff.is_zero() => Forever::Sum,
        Some(_) => Forever::One,
        None => Forever::Infinity,
    };
    Goal::total(ends(&claim.last), forever, rewards)
}

fn ends(Terminals { zero, one }: &Terminals) -> Ends {
    Ends { zero: zero.clone(), one: one.clone() }
}

struct Prover<'a> {
    claim: &'a Claim<'a>,
    side: Side,
    goal: Goal,
}

impl Prover<'_> {
    /// The claim's game on `matrix`, in which the opponent may also take the `extra` row of a state.
    fn arena<'m>(
        &self,
        matrix: &'m Matrix,
        extra: impl Fn(StateId) -> Option<RowId>,
        budget: &Budget,
    ) -> Result<Arena<'m>, Stop> {
        let Claim { game, owned, owns_intervals, .. } = self.claim;
        let arena = Arena::explore(matrix, game.initial(), self.side, false, budget, |state, choices| {
            if owned.contains(state as usize) {
                game.rows(state).for_each(|row| choices.group([row].into_iter().chain(extra(state))));
            } else if game.states().contains(&state) {
                choices.group(game.rows(state).chain(extra(state)));
            }
        });
        Ok(arena?.with_nature(if *owns_intervals { self.side } else { self.side.other() }))
    }

    /// The matrix and the goal with one more row, which ends play and earns `payoff`. An opponent who has that option
    /// leaves the claimant finite values, and no greater ones.
    fn with_stop(&self, payoff: Rational, budget: &Budget) -> Result<(Matrix, Goal, RowId), Stop> {
        let (game, mut rewards) = (self.claim.game, self.claim.rewards.expect("only a reward is infinite").clone());
        let (mut rows, sink) = (Rows::copy_of(game.matrix(), budget)?, game.state_count());
        rows.add(sink as StateId, NumberId::ONE);
        let (stop, payoff) = (rows.close(), rewards.numbers.intern(payoff));
        rewards.values.push(payoff);
        let mut goal = goal_of(self.claim, Some(rewards));
        if let solve::Ending::Total(ends, _) = &mut goal.ending {
            ends.zero.grow_and_insert(sink);
        }
        Ok((rows.into_matrix(sink + 1), goal, stop))
    }

    /// `rough` are bounds on the values of `goal` in `solved`, which is `arena` or has a stop.
    fn attempts(
        &self,
        (arena, solved): (&Arena, &Arena),
        goal: &Goal,
        rough: Vec<Interval>,
        budget: &Budget,
    ) -> Result<Vec<u8>, Stop> {
        let float = |own: &Interval| WrittenValue::Float(self.side.worse_end(*own));
        if let Some(certificate) = self.written(arena, rough.clone(), float, budget)? {
            return Ok(certificate);
        }
        let finer = solve::bounds(solved, goal, Effort { slack: 3e-14, is_inductive: true, ..Effort::new(budget) })?;
        if let Some(certificate) = self.written(arena, finer, float, budget)? {
            return Ok(certificate);
        }
        let budget = &budget.within(Some(EXACT_TIME));
        let exact = |own: &Exact| own.finite().cloned().map_or(WrittenValue::Nothing, WrittenValue::Exact);
        let written = self.written(arena, solve::exact(solved, goal, Effort::new(budget), &rough)?, exact, budget)?;
        written.ok_or_else(|| Stop::Limit("none was found, even in rationals".into()))
    }

    /// The certificate that has `values` after the counted steps, if the checker takes it.
    fn written<S: BellmanScalar>(
        &self,
        arena: &Arena,
        mut values: Vec<S>,
        safe_end: impl Fn(&S) -> WrittenValue + Sync,
        budget: &Budget,
    ) -> Result<Option<Vec<u8>>, Stop> {
        let (claim, count) = (self.claim, self.claim.order.len());
        let score = |value: &S| match safe_end(value) {
            WrittenValue::Float(float) => float.is_finite().then(|| claim.score(from_float(float))),
            WrittenValue::Exact(exact) => Some(claim.score(exact)),
            WrittenValue::Nothing => None,
        };
        let is_enough = |values: &[S]| {
            arena.roots().iter().all(|&root| score(&values[root as usize]).is_some_and(|own| claim.is_met_by(&own)))
        };
        if claim.phases.is_empty() && !is_enough(&values) {
            return Ok(None);
        }
        let Some(ranks) = self.ranks(arena, values[..count].par_iter().map(score).collect(), budget)? else {
            return Ok(None);
        };
        let (mut writer, bellman) = (CertificateWriter::new(claim), Bellman::<S>::new(arena, claim.rewards));
        claim.order.iter().for_each(|&state| writer.line(safe_end(&values[state as usize]), ranks[state as usize]));
        for (step, terminals) in claim.steps() {
            budget.check()?;
            let (states, ends, mut reached) =
                (arena.states_within(step), ends(terminals), StateSet::with_capacity(count));
            let earlier =
                |&state: &StateId| ends.payoff(state).map_or_else(|| bellman.state(state, &values, budget), Ok);
            for (&state, value) in states.iter().zip(states.par_iter().map(earlier).collect::<Result<Vec<S>, Stop>>()?)
            {
                values[state as usize] = value;
                reached.insert(state as usize);
            }
            for state in claim.order.iter().map(|&state| state as usize) {
                writer.line(if reached[state] { safe_end(&values[state]) } else { WrittenValue::Nothing }, 0);
            }
        }
        Ok((is_enough(&values) && claim.check(&writer.0[..]).is_ok()).then_some(writer.0))
    }

    /// Ranks with which all `scores` are kept for ever, if there are any.
    fn ranks(&self, arena: &Arena, scores: Vec<Option<Rational>>, budget: &Budget) -> Result<Option<Vec<u32>>, Stop> {
        const UNRANKED: u32 = u32::MAX;
        let (claim, mut layer) = (self.claim, Layer { ranks: vec![0; scores.len()], scores });
        let open: Vec<StateId> =
            claim.order.par_iter().copied().filter(|&state| !claim.is_kept_for_ever(state, &layer)).collect();
        if open.is_empty() {
            return Ok(Some(layer.ranks));
        }
        open.iter().for_each(|&state| layer.ranks[state as usize] = UNRANKED);
        let (predecessors, mut queue, mut rank) =
            (arena.predecessors(budget)?, VecDeque::from_iter(open.into_iter().rev()), 1);
        let mut is_queued = set_of(layer.ranks.len(), |state| layer.ranks[state] == UNRANKED);
        while let Some(state) = queue.pop_front() {
            budget.tick(queue.len())?;
            is_queued.remove(state as usize);
            let may_progress = arena.successors(state).any(|to| layer.ranks[to as usize] != UNRANKED);
            layer.ranks[state as usize] = rank;
            if !may_progress || !claim.is_kept_for_ever(state, &layer) {
                layer.ranks[state as usize] = UNRANKED;
                continue;
            }
            rank += 1;
            let waiting =
                predecessors.of(state).iter().map(|own| own.0).filter(|&own| layer.ranks[own as usize] == UNRANKED);
            queue.extend(waiting.filter(|&own| !is_queued.put(own as usize)));
        }
        Ok((!layer.ranks.contains(&UNRANKED)).then_some(layer.ranks))
    }
}
