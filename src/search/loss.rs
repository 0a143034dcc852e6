//! What a memoryless list without coins is sure to lose, as a sum over classes.
//!
//! Fix the opponents' replies, and let V be the best value against them. A list's value falls short of V by at least
//! the sum, over the states, of how often play comes there times what its action gives away against V (the
//! performance difference lemma; Kakade, Langford 2002). Visits that no action can avoid make that a bound for all lists.

use super::relaxed::{Relaxed, guarantee, hope, normalise};
use super::space::{Meaning, Seat};
use crate::budget::Stop;
use crate::game::{RowId, StateId, set_of};
use crate::number::Interval;
use crate::solve::{self, Bellman, Effort, Ending};
use crate::strategy::{ClassSet, Machine};

/// Covers the rounding of all sums of losses, whose terms are positive.
pub const SHRINK: f64 = 1.0 - 1e-7;

pub struct Losses {
    /// No list scores more than this, less its loss.
    pub ceiling: f64,
    actions: usize,
    /// By class and action.
    pub table: Vec<f64>,
    /// By action, where it loses something, and the least that it loses in each word of that set.
    costly: Vec<(ClassSet, Vec<f64>)>,
}

impl Losses {
    pub fn new(seat: &Seat, ceiling: f64, table: Vec<f64>) -> Self {
        let actions = seat.action_count();
        let costly = |action: usize| {
            let set = set_of(seat.classes.count, |class| table[class * actions + action] > 0.0);
            let mut least = vec![f64::MAX; set.as_slice().len()];
            for class in set.ones() {
                let least = &mut least[class / usize::BITS as usize];
                *least = least.min(table[class * actions + action]);
            }
            (set, least)
        };
        Losses { ceiling, actions, costly: (0..actions).map(costly).collect(), table }
    }

    /// A table for each seat, or none. Replies that are equally good against the best play are told apart by `hint`.
    pub fn of_seats(relaxed: &Relaxed, seats: &[Seat], hint: &[Interval], effort: Effort) -> Result<Vec<Self>, Stop> {
        let (arena, goal, side) = (relaxed.arena, &relaxed.objective.goal, relaxed.side());
        if !seats.iter().all(Seat::is_plain) || !matches!(goal.ending, Ending::Total(..) | Ending::Parity(_)) {
            return Ok(Vec::new());
        }
        let bellman = Bellman::<Interval>::new(arena, goal.rewards.as_ref());
        let reply = |group| {
            let score = |row: RowId, values| guarantee(side, bellman.row(row, values));
            let rows = arena.rows(group);
            let least =
                rows.clone().map(|row| hope(side, bellman.row(row, &relaxed.values))).fold(f64::INFINITY, f64::min);
            let best = rows.filter(|&row| score(row, &relaxed.values) <= least);
            best.min_by(|&a, &b| score(a, hint).total_cmp(&score(b, hint))).expect("a best reply")
        };
        let groups = 0..arena.group_count() as u32;
        let only_or_best = |group| arena.rows(group).only().unwrap_or_else(|| reply(group));
        let replies = groups.map(|group| effort.budget.tick(group as usize).map(|()| only_or_best(group)));
        let replies: Vec<RowId> = replies.collect::<Result<_, _>>()?;
        let against;
        let values = if arena.has_choice(side.other()) {
            let fixed =
                arena.restricted(arena.roots(), effort.budget, |_, group, row| replies[group as usize] == row)?;
            against = solve::bounds(&fixed, goal, effort)?;
            &against
        } else {
            &relaxed.values
        };
        let top = hope(side, values[relaxed.root() as usize]);
        if !top.is_finite() {
            return Ok(Vec::new());
        }
        let mut visits = relaxed.visits(|state, edges| {
            let mut rows = arena.groups(state).map(|group| replies[group as usize]);
            edges.extend(rows.next().into_iter().flat_map(|row| relaxed.successors(row)));
            for row in rows {
                let mut others = relaxed.successors(row).peekable();
                edges.retain_mut(|(to, p)| {
                    while others.next_if(|other| other.0 < *to).is_some() {}
                    others.next_if(|other| other.0 == *to).inspect(|other| *p = p.min(other.1)).is_some()
                });
            }
        })?;
        // Rounding is relative only away from the ends of the floats, so both factors of a loss are kept from there.
        visits.iter_mut().filter(|visits| **visits < 1e-150).for_each(|visits| *visits = 0.0);
        let given_away = |state: StateId, group: u32| {
            let gap =
                guarantee(side, values[state as usize]) - hope(side, bellman.row(replies[group as usize], values));
            if gap > 1e-150 { gap.min(1e200) * SHRINK } else { 0.0 }
        };
        let losses = |seat| {
            let mut table = relaxed.table(seat, &visits, given_away)?;
            let ceiling = (top - normalise(seat, &mut table)).next_up();
            Ok(Losses::new(seat, ceiling, table))
        };
        seats.iter().map(losses).collect()
    }

    /// The greatest loss of a list that reaches `score`.
    pub fn room(&self, score: f64) -> f64 {
        (self.ceiling - score).next_up()
    }

    /// The loss of the classes that `machine` decides.
    pub fn of(&self, seat: &Seat, machine: &Machine) -> f64 {
        let action = |&label| seat.action_index(Meaning::action(label)?);
        let losses = machine.labels.iter().enumerate().map(|(class, label)| (class, action(label)));
        losses.filter_map(|(class, action)| Some(self.table[class * self.actions + action?])).sum()
    }

    /// What is left of `room` after `action` is played in `classes`, unless that is too much.
    #[inline]
    pub fn left(&self, room: f64, action: usize, classes: &ClassSet) -> Option<f64> {
        let (costly, least) = &self.costly[action];
        let mut at_least = 0.0;
        for ((own, costly), least) in classes.as_slice().iter().zip(costly.as_slice()).zip(least) {
            at_least += f64::from((own & costly).count_ones()) * least;
            if at_least > room {
                return None;
            }
        }
        classes.intersection(costly).try_fold(room, |room, class| {
            Some(room - self.table[class * self.actions + action]).filter(|&room| room >= 0.0)
        })
    }

    /// Whether some ending of a list may fit `room`, when `open` is undecided.
    pub fn may_close(&self, seat: &Seat, room: f64, open: &ClassSet) -> bool {
        let fits = |&last| seat.action_index(last).is_none_or(|action| self.left(room, action, open).is_some());
        !seat.member.tail.is_empty() || seat.last_actions().iter().any(fits)
    }
}
