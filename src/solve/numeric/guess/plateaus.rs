//! The quotient of a game by its *plateaus*: states of one value that rows connect.
//!
//! A margin in favour of the side that must make progress would pay it for lingering: for ever in an end component, and
//! for exponentially long where the value is all but constant. With each plateau as one state it cannot. All states of
//! a plateau then get the very same number, which a row within the plateau keeps without any rounding.

use super::component::FloatComponent;
use super::iteration::FloatIteration;
use super::krylov::{LEAST_SIZE, norm};
use super::system::SystemBuilder;
use crate::budget::Stop;
use crate::game::{Predecessors, StateId, StateSet};
use crate::solve::Side;

/// The least member of the set of `state`, in a union-find forest.
fn find(parents: &mut [u32], mut state: u32) -> u32 {
    while parents[state as usize] != state {
        parents[state as usize] = parents[parents[state as usize] as usize];
        state = parents[state as usize];
    }
    state
}

impl FloatIteration<'_> {
    /// The rows among which `side` picks in `state`, if the other side keeps to its strategy.
    fn options(&self, side: Side, state: StateId) -> impl Iterator<Item = u32> {
        let is_first = side == self.game.first;
        let options = if is_first { self.game.groups(state) } else { self.game.rows_of(self.picks[state as usize]) };
        options.map(move |option| if is_first { self.replies[option as usize] } else { option })
    }

    /// The MDP in which `side` chooses against the other side's strategy, and the state that each of this game's has
    /// become there. Values count as one if they differ by the share `tie` at most. `game` must differ from this one
    /// only in its constants, and have no matrix game.
    pub fn quotient(
        &self,
        game: &FloatComponent,
        side: Side,
        tie: f64,
    ) -> Result<(FloatComponent, Vec<StateId>), Stop> {
        let (rows, values, scale) = (&game.rows, &self.values, norm(&self.values));
        self.budget.spend(12 * rows.work());
        let mut classes = Vec::from_iter(game.states());
        for (state, &value) in (0..).zip(values) {
            self.budget.tick(state as usize)?;
            let tie = tie * if self.margin.signed { scale } else { value } + LEAST_SIZE;
            let is_level =
                |&row: &u32| rows.successors(row).iter().all(|&to| (values[to as usize] - value).abs() <= tie);
            for row in self.options(side, state) {
                for &to in if is_level(&row) { rows.successors(row) } else { &[] } {
                    let (own, other) = (find(&mut classes, state), find(&mut classes, to));
                    classes[own.max(other) as usize] = own.min(other);
                }
            }
        }
        // A parent is less than its child, so it has its new number first.
        let mut count = 0;
        for state in 0..classes.len() {
            let parent = classes[state] as usize;
            classes[state] = if parent == state { count } else { classes[parent] };
            count += u32::from(parent == state);
        }
        let members = Predecessors::new(count as usize, |edges| {
            (0..).zip(&classes).for_each(|(state, &class)| edges.add(class, state));
            Ok(())
        })?;
        let (mut merged, mut first_row) = (SystemBuilder::with_capacity(count as usize, 0), vec![0]);
        for class in 0..count {
            self.budget.tick(class as usize)?;
            let leaves = |&row: &u32| {
                rows.exits[row as usize] > 0.0 || rows.successors(row).iter().any(|&to| classes[to as usize] != class)
            };
            for &state in members.of(class) {
                for row in self.options(side, state).filter(leaves) {
                    rows.terms_of(row).for_each(|(to, p)| merged.pending.push((classes[to as usize], p)));
                    merged.close(rows.constants[row as usize], rows.exits[row as usize], Some(class));
                }
            }
            if first_row.last() == Some(&merged.count()) {
                merged.close(values[members.of(class)[0] as usize], 1.0, None);
            }
            first_row.push(merged.count());
        }
        let (first_group, rows) = ((0..=count).collect(), merged.finish(count as usize));
        Ok((
            FloatComponent { first: side.other(), first_group, first_row, rows, matrix_games: StateSet::new() },
            classes,
        ))
    }
}
