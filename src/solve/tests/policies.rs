//! Fixing the policy of a solution must leave an MDP that has the value of the game.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::table::{Table, concurrent_games, games, solved, step, total_goals, unbounded_goals, with_sinks};
use crate::budget::Budget;
use crate::game::{Rewards, RowId, Rows, StateId};
use crate::number::{Exact, Interval, Numbers, Rational, Scalar};
use crate::solve::*;
use crate::testing::seeded;

fn policy(arena: &Arena, goal: &Goal, side: Side) -> Result<Policy, NoPolicy> {
    Solution::new(arena, goal, Effort::new(&Budget::default())).unwrap().policy(side).unwrap()
}

/// For each move that `policy` leaves to the opponent of `side` in `state`, the rows that follow, with their weights.
fn options(arena: &Arena, policy: &Policy, side: Side, state: StateId) -> Vec<Vec<(RowId, Rational)>> {
    let certain = |row| vec![(row, Rational::ONE)];
    match policy.mix(state) {
        Some(mix) => {
            assert_eq!(mix.iter().fold(Rational::ZERO, |sum, weight| sum + weight), Rational::ONE);
            let game = arena.stage_game(state, side.other());
            game.into_iter().map(|rows| rows.into_iter().zip(mix.iter().cloned()).collect()).collect()
        }
        None if side == arena.first() => arena.rows(policy.group(state)).map(certain).collect(),
        None => arena.groups(state).map(|group| certain(policy.reply(group))).collect(),
    }
}

/// The exact value of each state against the best response to `policy`.
fn secured(table: &Table, arena: &Arena, goal: &Goal, policy: &Policy, side: Side) -> Vec<Exact> {
    let (mut rows, mut rewards, mut groups) = (Rows::new(Numbers::default()), Rewards::default(), Vec::new());
    for state in 0..arena.capacity() as StateId {
        let mut mixed_row = |parts: Vec<(RowId, Rational)>| {
            let mut reward = Rational::ZERO;
            for (row, weight) in parts.into_iter().filter(|(_, weight)| !weight.is_zero()) {
                reward += table.rewards.exact(row) * &weight;
                for (to, p) in table.matrix.row(row) {
                    let p = rows.numbers.intern(table.matrix.numbers().exact(p) * &weight);
                    rows.add(to, p);
                }
            }
            rewards.values.push(rewards.numbers.intern(reward));
            rows.close()
        };
        groups.push(vec![options(arena, policy, side, state).into_iter().map(&mut mixed_row).collect()]);
    }
    let goal = Goal { rewards: goal.rewards.as_ref().map(|_| rewards.clone()), ..goal.clone() };
    solved(&Table { matrix: rows.into_matrix(groups.len()), rewards, groups }.arena(side, false), &goal).1
}

proptest! {
    #![proptest_config(seeded(250))]

    /// `shape` makes an MDP of the first side, one of the second side, or a game.
    #[test]
    fn turn_based_policies_attain_the_values(
        mut states in games(),
        shape in 0..5,
        max_first: bool,
        priorities: [u8; 5],
    ) {
        for groups in &mut states {
            match shape {
                0 => *groups = groups.concat().into_iter().map(|row| vec![row]).collect(),
                1 => *groups = vec![groups.concat()],
                _ => {}
            }
        }
        let table = with_sinks(states, i32::from(priorities[4] % 2));
        let arena = table.arena(if max_first { Side::Max } else { Side::Min }, false);
        for goal in unbounded_goals(&table, &priorities) {
            let values = solved(&arena, &goal).1;
            for side in [Side::Max, Side::Min] {
                let policy = policy(&arena, &goal, side).expect("an optimal policy");
                prop_assert_eq!(&secured(&table, &arena, &goal, &policy, side), &values);
            }
        }
    }
}

#[test]
fn concurrent_policies_attain_the_bounds() {
    let (mut runner, budget) = (TestRunner::new(seeded(1)), Budget::default());
    let (mut mixed, mut found, mut not_attained, mut not_found) = (0, 0, 0, 0);
    for case in 0..100 {
        let table = with_sinks(concurrent_games().new_tree(&mut runner).unwrap().current(), 0);
        let arena = table.arena([Side::Max, Side::Min][case % 2], true);
        for goal in total_goals(&table) {
            let mut solution = Solution::new(&arena, &goal, Effort::new(&budget)).unwrap();
            for side in [Side::Max, Side::Min] {
                match solution.policy(side).unwrap() {
                    Ok(policy) => {
                        for (secured, &value) in
                            secured(&table, &arena, &goal, &policy, side).iter().zip(&solution.bounds)
                        {
                            let hull = secured.bounds().hull(value);
                            assert!(hull == value || hull.is_within(2e-6), "{case}: {secured} against {value:?}");
                        }
                        let is_mixed = |mix: &[Rational]| !mix.contains(&Rational::ONE);
                        mixed += usize::from((0..3).any(|state| policy.mix(state).is_some_and(is_mixed)));
                        found += 1;
                    }
                    Err(NoPolicy::NotAttained) => not_attained += 1,
                    Err(_) => not_found += 1,
                }
            }
        }
    }
    assert!(mixed > 200 && not_attained > 0 && 100 * not_found < found, "{mixed} {found} {not_attained} {not_found}");
}

#[test]
fn matching_pennies_is_played_with_exact_odds() {
    let coin = (0, vec![(1, 1), (2, 1)]);
    let table =
        Table::new(&[vec![vec![step(1), step(2)], vec![step(2), coin]], vec![vec![step(1)]], vec![vec![step(2)]]]);
    let odds = [1, 2].map(|thirds| Rational::from(thirds) / Rational::from(3));
    for side in [Side::Max, Side::Min] {
        let policy = policy(&table.arena(Side::Max, true), &Goal::reach(table.only(1)), side).unwrap();
        assert_eq!(policy.mix(0), Some(&odds[..]));
    }
}

#[test]
fn a_goal_without_a_memoryless_policy_says_why() {
    let hide_or_run =
        Table::new(&[vec![vec![step(0), step(1)], vec![step(1), step(2)]], vec![vec![step(1)]], vec![vec![step(2)]]]);
    let (arena, reach) = (hide_or_run.arena(Side::Max, true), Goal::reach(hide_or_run.only(1)));
    assert_eq!(policy(&arena, &reach, Side::Max), Err(NoPolicy::NotAttained));
    assert!(policy(&arena, &reach, Side::Min).is_ok());
    let counted = Goal { phases: vec![Phase { steps: 2, ends: Ends::default() }], ..reach };
    assert_eq!(policy(&arena, &counted, Side::Max), Err(NoPolicy::NeedsStepCounter));
    let (ending, rewards) = (Ending::IfReached(hide_or_run.only(1)), Some(hide_or_run.rewards.clone()));
    let if_reached = Goal { phases: Vec::new(), ending, rewards };
    assert_eq!(policy(&hide_or_run.arena(Side::Max, false), &if_reached, Side::Max), Err(NoPolicy::NeedsRewardCounter));
}

#[test]
fn bounds_that_hide_the_best_move_give_no_wrong_policy() {
    let table = Table::new(&[vec![vec![step(1)], vec![step(2)]], vec![vec![step(1)]], vec![vec![step(2)]]]);
    let (arena, goal, budget) = (table.arena(Side::Min, false), Goal::reach(table.only(1)), Budget::default());
    let misleading = vec![Interval::new(0.0, 0.5), Interval::UNIT, Interval::UNIT];
    let mut solution = Solution::from_bounds(&arena, &goal, Effort::new(&budget), misleading);
    assert_eq!(solution.policy(Side::Min), Ok(Err(NoPolicy::NotFound)));
}
