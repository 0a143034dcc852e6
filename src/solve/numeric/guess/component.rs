//! A component as a game in plain floats, with an equation for each row. Its states are numbered among themselves.

use std::ops::Range;

use super::system::{LinearSystem, SystemBuilder};
use crate::budget::Stop;
use crate::game::{StateId, StateSet};
use crate::number::Interval;
use crate::solve::graph::Subarena;
use crate::solve::{Bellman, Side};

/// What becomes of a row's chance of staying in its state.
#[derive(Clone, Copy)]
pub enum Loops {
    /// The row is taken until play leaves, except in a matrix game. One that only loops, without reward, has this
    /// value.
    DividedOut(f64),
    /// Each step counts, as in a long-run average.
    Kept,
}

pub struct FloatComponent {
    pub(super) first: Side,
    /// For each state its first group, and for each group its first row. Both end with the count.
    pub(super) first_group: Vec<u32>,
    pub(super) first_row: Vec<u32>,
    /// A row that only loops has no terms and no exit.
    pub(super) rows: LinearSystem,
    pub(super) matrix_games: StateSet,
}

impl FloatComponent {
    /// The states of `subarena` in their order. The bounds on rewards and on the `values` of exits are read in favour
    /// of `side`.
    pub fn new(
        bellman: &Bellman<Interval>,
        subarena: &Subarena,
        values: &[Interval],
        side: Side,
        loops: Loops,
    ) -> Result<Self, Stop> {
        let (arena, states, mut number) = (bellman.arena, subarena.states(), vec![0; subarena.capacity()]);
        subarena.everything().ones().zip(0..).for_each(|(position, index)| number[position] = index);
        let matrix = arena.matrix();
        let (mut rows, mut matrix_games) = (SystemBuilder::with_capacity(states.len(), 0), StateSet::new());
        let (mut first_group, mut first_row) = (vec![0], vec![0]);
        for (index, &state) in (0..).zip(states) {
            subarena.budget.tick(index as usize)?;
            let is_matrix_game = arena.is_matrix_game(state);
            matrix_games.extend(is_matrix_game.then_some(index as usize));
            for group in arena.groups(state) {
                for row in arena.rows(group) {
                    let (mut constant, mut exit) =
                        (bellman.reward(row).map_or(0.0, |&reward| side.better_end(reward)), 0.0);
                    for (to, p) in matrix.row(row).map(|(to, p)| (to, matrix.numbers().float(p))) {
                        match subarena.position(to) {
                            Some(position) => rows.pending.push((number[position], p)),
                            None => (constant, exit) = (constant + p * side.better_end(values[to as usize]), exit + p),
                        }
                    }
                    match loops {
                        Loops::DividedOut(idle) if !is_matrix_game => {
                            if matrix.successors(row) == [state] {
                                constant = if bellman.reward(row).is_none() { idle } else { constant * f64::INFINITY };
                            }
                            rows.close(constant, exit, Some(index));
                        }
                        _ => rows.close(constant, exit, None),
                    }
                }
                first_row.push(rows.count());
            }
            first_group.push(first_row.len() as u32 - 1);
        }
        let rows = rows.finish(states.len());
        subarena.budget.spend(8 * rows.work());
        Ok(FloatComponent { first: arena.first(), first_group, first_row, rows, matrix_games })
    }

    pub fn states(&self) -> Range<StateId> {
        0..self.first_group.len() as StateId - 1
    }

    #[inline(always)]
    pub(super) fn groups(&self, state: StateId) -> Range<u32> {
        self.first_group[state as usize]..self.first_group[state as usize + 1]
    }

    pub(super) fn all_rows(&self, state: StateId) -> Range<u32> {
        self.first_row[self.groups(state).start as usize]..self.first_row[self.groups(state).end as usize]
    }

    #[inline(always)]
    pub(super) fn rows_of(&self, group: u32) -> Range<u32> {
        self.first_row[group as usize]..self.first_row[group as usize + 1]
    }
}
