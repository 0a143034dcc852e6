//! A *proper* strategy to start from: one under which play has a chance to leave, whatever the other side does. Strict
//! improvements keep it so.

use std::collections::VecDeque;
use std::ops::Range;

use super::iteration::FloatIteration;
use crate::budget::Stop;
use crate::game::{Predecessors, StateId};
use crate::solve::Side;
use crate::solve::numeric::strategy_iteration::best;

const SWEEPS: usize = 6;

impl FloatIteration<'_> {
    /// Makes the strategy of `side` proper, breadth first from the exits. If it `keeps` moves, those that are proper
    /// already stay. Any other state takes the move that is likeliest to get nearer. There must be no matrix game.
    pub fn make_proper(&mut self, side: Side, keeps: bool) -> Result<(), Stop> {
        let states = self.values.len();
        if !self.has_choice(side) {
            return Ok(());
        }
        self.budget.spend(16 * self.game.rows.work());
        // A few sweeps usually show that nothing need change, and cost less than finding the predecessors.
        let (mut is_done, mut open) = (vec![false; states], Vec::from_iter(self.game.states()));
        for _ in 0..if keeps { SWEEPS } else { 0 } {
            self.budget.check()?;
            open.retain(|&state| {
                is_done[state as usize] = self.leads_on(side, state, false, &is_done);
                !is_done[state as usize]
            });
            open.reverse();
        }
        if open.is_empty() {
            return Ok(());
        }
        let rows = &self.game.rows;
        let predecessors = Predecessors::new(states, |edges| {
            for &state in &open {
                self.budget.tick(state as usize)?;
                self.game.all_rows(state).flat_map(|row| rows.successors(row)).for_each(|&to| edges.add(to, state));
            }
            Ok(())
        })?;
        for may_change in [false, true].into_iter().skip(usize::from(!keeps)) {
            let mut is_queued = is_done.clone();
            let mut queue = VecDeque::new();
            // Only states next to those that are done come first, so that the search is breadth first.
            for state in self.game.states().filter(|&state| !is_done[state as usize]) {
                self.budget.tick(state as usize)?;
                if self.game.all_rows(state).any(|row| self.progress(side, row, &is_done) > 0.0) {
                    is_queued[state as usize] = true;
                    queue.push_back(state);
                }
            }
            for step in 0.. {
                self.budget.tick(step)?;
                let Some(state) = queue.pop_front() else { break };
                is_done[state as usize] = self.leads_on(side, state, may_change, &is_done);
                is_queued[state as usize] = is_done[state as usize];
                let before = predecessors.of(state).iter().filter(|_| is_done[state as usize]);
                queue.extend(before.filter(|&&from| !std::mem::replace(&mut is_queued[from as usize], true)));
            }
        }
        Ok(())
    }

    /// The probability with which `row` leaves, or comes to a state that `is_done`. It is 0 if the row ruins `side`.
    #[inline]
    fn progress(&self, side: Side, row: u32, is_done: &[bool]) -> f64 {
        let rows = &self.game.rows;
        let onward: f64 = rows.terms_of(row).filter(|term| is_done[term.0 as usize]).map(|term| term.1).sum();
        if side.sign() * rows.constants[row as usize] == f64::NEG_INFINITY {
            0.0
        } else {
            onward + rows.exits[row as usize]
        }
    }

    /// Whether `side` makes progress in `state`, after it has taken its best moves for that if it `may_change`.
    fn leads_on(&mut self, side: Side, state: StateId, may_change: bool, is_done: &[bool]) -> bool {
        let leading = |own: u32, options: Range<u32>, progress: &dyn Fn(&u32) -> f64| {
            Some(if may_change { best(Side::Max, options, progress) } else { own }).filter(|own| progress(own) > 0.0)
        };
        if side == self.game.first {
            let least = |&group: &u32| {
                self.game.rows_of(group).map(|row| self.progress(side, row, is_done)).fold(1.0, f64::min)
            };
            let pick = leading(self.picks[state as usize], self.game.groups(state), &least);
            return pick.inspect(|&pick| self.picks[state as usize] = pick).is_some();
        }
        self.game.groups(state).all(|group| {
            let progress = |&row: &u32| self.progress(side, row, is_done);
            let reply = leading(self.replies[group as usize], self.game.rows_of(group), &progress);
            reply.inspect(|&reply| self.replies[group as usize] = reply).is_some()
        })
    }
}
