//! The solvers against values worked out by hand, and against trying every pair of policies.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::table::{Table, TableRow, games, solved, step, unbounded_goals, with_sinks};
use crate::budget::Budget;
use crate::game::{Game, Rewards, RowId, StateId, set_of};
use crate::number::tests::{encloses, power_of_two};
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::solve::numeric::matrix_game;
use crate::solve::*;

/// The first three shapes stay implicit. Any other makes the grouping listed, at whichever state it comes.
#[test]
fn an_implicit_grouping_has_the_groups_that_were_written() {
    let table = Table::new(&Vec::from_iter((1..=4).map(|next| vec![vec![step(next); 3]])));
    let game = Game::without_players(vec![0], vec![0, 3, 6, 9, 12], table.matrix);
    let shapes: [&[&[RowId]]; 6] = [&[], &[&[0, 1, 2]], &[&[0], &[1], &[2]], &[&[0, 1], &[2]], &[&[2, 1, 0]], &[&[1]]];
    for picks in pickings(&[shapes.len(); 4]) {
        let written = |state: StateId| {
            let shifted = |rows: &&[RowId]| Vec::from_iter(rows.iter().map(|row| row + 3 * state));
            Vec::from_iter(shapes[picks[state as usize]].iter().map(shifted))
        };
        let choose = |state, choices: &mut Choices| written(state).into_iter().for_each(|rows| choices.group(rows));
        let arena = Arena::explore(&game, &[0], Side::Max, false, &Budget::default(), choose).unwrap();
        for state in game.states() {
            let expected = if arena.states().contains(&state) { written(state) } else { Vec::new() };
            assert_eq!(Vec::from_iter(arena.groups(state).map(|group| Vec::from_iter(arena.rows(group)))), expected);
            assert_eq!(Vec::from_iter(arena.all_rows(state)), expected.concat());
        }
        let groups = BTreeSet::from_iter(arena.all_groups().map(|(_, group)| group as usize));
        assert_eq!(groups.len(), arena.group_count());
        assert!(groups.iter().all(|&group| group < arena.group_capacity()));
    }
}

#[test]
fn a_chain_that_is_left_with_probability_two_to_the_minus_300_has_tight_bounds() {
    // Haddad and Monmege's chain: from the middle, a run of 300 heads decides; one tail starts again.
    let n = 300;
    let mut states = vec![vec![vec![(0, vec![(1, 7), (n + 1, 3)])]]];
    for state in 1..=2 * n {
        states.push(vec![vec![if state % n == 0 { step(state) } else { (0, vec![(state + 1, 1), (0, 1)]) }]]);
    }
    let table = Table::new(&states);
    let (floats, exact) = solved(&table.arena(Side::Max, false), &Goal::reach(table.only(n as usize)));
    assert!(floats[0].is_within(1e-9));
    assert_eq!(exact[0].to_string(), "7/10");
}

#[test]
fn a_free_cycle_does_not_help_whoever_must_reach_the_target() {
    let table = Table::new(&[
        vec![vec![step(1)], vec![(5, vec![(2, 1)])]],
        vec![vec![step(0)], vec![(3, vec![(2, 1), (0, 1)])]],
        vec![vec![step(2)]],
    ]);
    let ends = Ends { zero: table.only(2), ..Ends::default() };
    let (floats, exact) =
        solved(&table.arena(Side::Min, false), &Goal::total(ends, Forever::Infinity, Some(table.rewards.clone())));
    assert!(floats[1].is_within(1e-8));
    assert_eq!(exact[1].to_string(), "5");
}

#[test]
fn hide_or_run_has_value_one_but_no_sure_strategy() {
    let table =
        Table::new(&[vec![vec![step(0), step(1)], vec![step(1), step(2)]], vec![vec![step(1)]], vec![vec![step(2)]]]);
    let (arena, goal, budget) = (table.arena(Side::Max, true), Goal::reach(table.only(1)), Budget::default());
    let mut values = Solution::new(&arena, &goal, Effort::new(&budget)).unwrap();
    assert_eq!(values.bounds[0], Interval::ONE);
    assert_eq!(values.verdicts(&[0], &Threshold::new(Comparison::AtLeast, Rational::ONE)).0, [Some(false)]);
}

#[test]
fn an_irrational_value_gets_bounds_and_no_rational() {
    let again = (0, vec![(0, 1), (1, 1)]);
    let table =
        Table::new(&[vec![vec![step(1), step(2)], vec![step(2), again]], vec![vec![step(1)]], vec![vec![step(2)]]]);
    let (arena, goal, budget) = (table.arena(Side::Max, true), Goal::reach(table.only(1)), Budget::default());
    let mut values = Solution::new(&arena, &goal, Effort::new(&budget)).unwrap();
    let Interval { lower, upper } = values.bounds[0];
    assert!(lower <= 2f64.sqrt() - 1.0 && 2f64.sqrt() - 1.0 <= upper && upper - lower < 1e-9);
    assert!(values.exactly(0).is_err());
}

/// Every way of picking one number below each of `counts`.
fn pickings(counts: &[usize]) -> Vec<Vec<usize>> {
    counts.iter().fold(vec![Vec::new()], |all, &count| {
        all.iter().flat_map(|picks| (0..count).map(move |pick| [picks.as_slice(), &[pick]].concat())).collect()
    })
}

/// The value of state 0 by definition, for goals at which positional policies are optimal.
fn by_enumeration(table: &Table, first: Side, goal: &Goal) -> Exact {
    let outcome = |groups: &[usize], replies: &[usize]| {
        let chain = Arena::explore(&table.matrix, &[0], first, false, &Budget::default(), |state, choices| {
            choices.group([table.groups[state as usize][groups[state as usize]][replies[state as usize]]]);
        });
        solved(&chain.unwrap(), goal).1[0].clone()
    };
    let secured = |groups: &Vec<usize>| {
        let counts: Vec<usize> = table.groups.iter().zip(groups).map(|(state, &group)| state[group].len()).collect();
        pickings(&counts)
            .iter()
            .map(|r| outcome(groups, r))
            .reduce(|a, b| a.extreme(b, first.other().better()))
            .unwrap()
    };
    let counts: Vec<usize> = table.groups.iter().map(Vec::len).collect();
    pickings(&counts).iter().map(secured).reduce(|a, b| a.extreme(b, first.better())).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn turn_based_values_are_those_of_the_best_policies(states in games(), max_first: bool, priorities: [u8; 5]) {
        let table = with_sinks(states, i32::from(priorities[4] % 2));
        let first = if max_first { Side::Max } else { Side::Min };
        for goal in unbounded_goals(&table, &priorities) {
            let (floats, exact) = solved(&table.arena(first, false), &goal);
            prop_assert_eq!(&exact[0], &by_enumeration(&table, first, &goal));
            prop_assert!(floats[0].is_within(1e-7) || matches!(goal.ending, Ending::LongRun) && floats[0].upper < 1e-7, "{:?}", floats[0]);
            if goal.is_probability() {
                prop_assert_eq!((floats[0].upper == 0.0, floats[0].lower == 1.0), (exact[0] == Exact::ZERO, exact[0] == Exact::ONE));
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(12))]

    /// Counting the steps modulo a large number changes no value, but makes every cyclic component large.
    #[test]
    fn large_components_have_the_values_of_small_ones(states in games(), max_first: bool) {
        const LAPS: usize = 2053;
        let count = states.len();
        let shifted = |lap: usize, (reward, weights): &TableRow| {
            let shift = |&(to, weight)| (((lap + 1) % LAPS * count + to as usize % count) as StateId, weight);
            (*reward, weights.iter().map(shift).collect())
        };
        let copy = |lap, groups: &Vec<Vec<TableRow>>| {
            groups.iter().map(|rows| rows.iter().map(|row| shifted(lap, row)).collect()).collect()
        };
        let unrolled: Vec<_> = (0..LAPS * count).map(|state| copy(state / count, &states[state % count])).collect();
        let (small, large) = (Table::new(&states), Table::new(&unrolled));
        let goals = |table: &Table| {
            let target = set_of(table.groups.len(), |state| state % count == count - 1);
            let until = Ends { zero: target.clone(), ..Ends::default() };
            [Goal::reach(target), Goal::total(until, Forever::Infinity, Some(table.rewards.clone()))]
        };
        let (first, budget) = (if max_first { Side::Max } else { Side::Min }, Budget::default());
        for (of_small, of_large) in goals(&small).iter().zip(&goals(&large)) {
            let (_, exact) = solved(&small.arena(first, false), of_small);
            let floats = bounds(&large.arena(first, false), of_large, Effort::new(&budget)).unwrap();
            for (floats, exact) in floats.iter().zip(exact.iter().cycle()) {
                prop_assert!(encloses(*floats, exact));
                prop_assert!(floats.is_within(1e-6));
            }
        }
    }
}

/// Exponents of 2 at which floats, or their products, end.
fn extreme_exponent() -> impl Strategy<Value = i32> {
    prop_oneof![-2..2, -70..-50, -1080..-1015, 1020..1026, -545..-505, 508..516]
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    /// Graph analysis downstream, and qualitative verdicts, rely on 0, 1 and infinity being recognised.
    #[test]
    fn bounds_hold_and_stay_sharp_at_the_ends_of_the_floats(
        mut states in games(),
        exponents in proptest::collection::vec(extreme_exponent(), 6),
        acyclic: bool,
        max_first: bool,
    ) {
        states[3] = vec![vec![step(3)]];
        states[4] = vec![vec![step(4)]];
        for (own, groups) in (0..).zip(&mut states).filter(|_| acyclic) {
            groups.iter_mut().flatten().flat_map(|row| &mut row.1).for_each(|(to, _)| *to = own.max(*to));
        }
        let amount = |reward: i32| Rational::from(reward) * power_of_two(exponents[reward as usize % 3]);
        let size = |weight: u64| Rational::from(weight) * power_of_two(-exponents[2 + weight as usize].abs());
        let table = Table::scaled(&states, amount, size);
        let (first, budget) = (if max_first { Side::Max } else { Side::Min }, Budget::default());
        let (rewards, effort) = (Some(table.rewards.clone()), Effort { sweeps: 100, ..Effort::new(&budget) });
        let signed = Table::scaled(&states, |reward| amount(reward) * Rational::from(1 - reward % 2 * 2), size);
        let counted = |rewards| Goal {
            phases: vec![Phase { steps: 3, ends: Ends::default() }],
            ending: Ending::Payoff(Rewards::indicator(&table.only(4))),
            rewards,
        };
        let until = Ends { zero: &table.only(3) | &table.only(4), ..Ends::default() };
        let mut goals = vec![
            Goal::reach(table.only(4)),
            Goal::total(Ends { zero: table.only(4), ..Ends::default() }, Forever::One, None),
            Goal::total(until.clone(), Forever::Infinity, rewards.clone()),
            Goal::total(until, Forever::Sum, rewards.clone()),
        ];
        goals.extend([None, rewards, Some(signed.rewards)].map(counted));
        let square = states.iter().all(|groups| groups.iter().all(|rows| rows.len() == groups[0].len()));
        for goal in goals {
            let arena = table.arena(first, square && !goal.phases.is_empty());
            let floats = bounds(&arena, &goal, effort).unwrap();
            for (floats, exact) in floats.iter().zip(exact(&arena, &goal, effort, &floats).unwrap()) {
                prop_assert!(encloses(*floats, &exact), "{floats:?}");
                prop_assert_eq!(*floats == Interval::INFINITY, exact == Exact::Infinite);
                if goal.is_probability() {
                    prop_assert_eq!((floats.upper == 0.0, floats.lower == 1.0), (exact == Exact::ZERO, exact == Exact::ONE));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(600))]

    #[test]
    fn matrix_games_are_enclosed_at_the_ends_of_the_floats(
        entries in proptest::collection::vec((-3..4, 0..2usize), 6),
        exponents in [extreme_exponent(), extreme_exponent()],
        width in 2..4usize,
    ) {
        let entry = |&(digit, index): &(i32, usize)| Exact::Finite(Rational::from(digit) * power_of_two(exponents[index]));
        let (entries, budget): (Vec<Exact>, _) = (entries.iter().map(entry).collect(), Budget::default());
        let floats = matrix_game::bounds(&Vec::from_iter(entries.iter().map(Scalar::bounds)), width, Side::Max, &budget);
        let exact = matrix_game::exact(&entries, width, Side::Max, &budget).unwrap();
        prop_assert!(encloses(floats.unwrap(), &exact));
    }
}
