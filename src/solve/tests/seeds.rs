//! A warm start may save work, and must never change a value.

use proptest::prelude::*;

use super::table::{Table, concurrent_games, total_goals, unbounded_goals, with_sinks};
use crate::budget::Budget;
use crate::game::{RowId, StateId};
use crate::number::Scalar;
use crate::solve::*;
use crate::testing::seeded;

/// The arena of `table` without the groups and the positions in a group whose bits are set, but for the first of each.
fn thinned(table: &Table, simultaneous: bool, [groups, positions]: [u16; 2]) -> Arena<'_> {
    Arena::explore(&table.matrix, &[0], Side::Max, simultaneous, &Budget::default(), |state, choices| {
        let is_kept = |bits: u16, index: usize| index == 0 || bits >> (3 * state as usize + index) & 1 == 0;
        for (_, rows) in table.groups[state as usize].iter().enumerate().filter(|&(index, _)| is_kept(groups, index)) {
            choices.group((0..rows.len()).filter(|&index| is_kept(positions, index)).map(|index| rows[index]));
        }
    })
    .unwrap()
}

fn dropped_moves() -> impl Strategy<Value = [u16; 2]> {
    [(); 2].map(|()| prop_oneof![2 => Just(0), 1 => any::<u16>()])
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Parent and child each lack some moves of either side, so the parent's bounds may or may not hold in the child.
    #[test]
    fn no_parent_makes_a_seeded_solve_differ_from_a_cold_one(
        states in concurrent_games(),
        dropped in [dropped_moves(), dropped_moves()],
        simultaneous in [proptest::bool::weighted(0.2), proptest::bool::weighted(0.2)],
        priorities: [u8; 5],
    ) {
        let (table, budget) = (with_sinks(states, 0), Budget::default());
        let [parent, child] = [0, 1].map(|index| thinned(&table, simultaneous[index], dropped[index]));
        let is_concurrent = simultaneous.contains(&true);
        let goals = if is_concurrent { total_goals(&table) } else { unbounded_goals(&table, &priorities) };
        let effort = Effort::new(&budget);
        let parents: Vec<_> = goals.iter().map(|goal| Solution::new(&parent, goal, effort).unwrap()).collect();
        for (index, goal) in goals.iter().enumerate() {
            let cold = bounds(&child, goal, effort).unwrap();
            // The second parent has another goal.
            for parent in [&parents[index], &parents[(index + 1) % goals.len()]] {
                let warm = Solution::seeded(&child, goal, effort, parent).unwrap().bounds;
                for (warm, cold) in child.states().iter().map(|&state| (warm[state as usize], cold[state as usize])) {
                    prop_assert!(warm.lower <= warm.upper && warm.compare(&cold).is_none_or(|order| order.is_eq()));
                    prop_assert!(warm.is_within(1e-6) || !cold.is_within(1e-7), "{warm:?} {cold:?}");
                }
            }
        }
    }
}

#[test]
fn the_optimistic_bound_of_a_parent_saves_sweeps() {
    // A ring, in each state of which Min has a cheap and a dear way on. It is left too soon for a guess to pay.
    const COUNT: StateId = 20;
    let way = |state: StateId, cost| vec![(cost, vec![((state + 1) % COUNT, 10), (COUNT, 1)])];
    let table = Table::new(&Vec::from_iter((0..=COUNT).map(|state| vec![way(state, 1), way(state, 2)])));
    let ends = Ends { zero: table.only(COUNT as usize), ..Ends::default() };
    let (goal, budget) = (Goal::total(ends, Forever::Sum, Some(table.rewards.clone())), Budget::default());
    let (arena, effort) = (table.arena(Side::Min, false), Effort::new(&budget));
    let parent = Solution::new(&arena, &goal, effort).unwrap();
    let child = arena.restricted(&[0], &budget, |_, _, row: RowId| row.is_multiple_of(2)).unwrap();
    let before = budget.spent();
    Solution::new(&child, &goal, effort).unwrap();
    let cold = budget.spent() - before;
    let warm = Solution::seeded(&child, &goal, effort, &parent).unwrap();
    assert!(warm.bounds[0].is_within(1e-7) && (warm.bounds[0].middle() - 11.0).abs() < 1e-4);
    assert!(2 * (budget.spent() - before - cold) < cold);
}
