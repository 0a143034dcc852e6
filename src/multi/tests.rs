//! Against sets worked out by hand, against the solvers for one objective, and against mixtures of all policies.

use proptest::prelude::*;

use super::claim::decide_within;
use super::frontier::Cut;
use super::geometry::project;
use super::pareto::{Pareto, trace};
use super::sandwich::Facet;
use super::sets::Sets;
use super::sources::Source;
use super::staircase::Staircase;
use super::*;
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, Rows, StateId, set_of};
use crate::number::{Numbers, Rational, to_float};
use crate::solve::{Ending, Ends, Forever, Goal, Side};
use crate::testing::seeded;

/// Two rewards, and successors with weights.
type Row = ([i32; 2], Vec<(StateId, u64)>);
/// Whether the coalition chooses, and between what.
type State = (bool, Vec<Row>);

struct Table {
    game: Game,
    own: Vec<bool>,
    rewards: [Rewards; 2],
    budget: Budget,
}

fn fraction(text: &str) -> Rational {
    text.parse().unwrap()
}

fn go(rewards: [i32; 2], to: StateId) -> Row {
    (rewards, vec![(to, 1)])
}

impl Table {
    fn new(states: &[State]) -> Self {
        let (mut rows, mut first_row) = (Rows::new(Numbers::default()), vec![0]);
        let mut rewards = [Rewards::default(), Rewards::default()];
        for (_, choices) in states {
            for (amounts, weights) in choices {
                let sum = Rational::from(weights.iter().map(|entry| entry.1).sum::<u64>());
                for &(to, weight) in weights {
                    let p = rows.numbers.intern(Rational::from(weight) / &sum);
                    rows.add(to, p);
                }
                rows.close();
                for (rewards, &amount) in rewards.iter_mut().zip(amounts) {
                    rewards.values.push(rewards.numbers.intern(amount.into()));
                }
            }
            first_row.push(rows.count());
        }
        let matrix = rows.into_matrix(states.len());
        let game = Game::without_players(vec![0], first_row, matrix);
        Table { game, own: states.iter().map(|state| state.0).collect(), rewards, budget: Budget::default() }
    }

    fn contest(&self) -> TurnBasedGame<'_> {
        let mut contest = TurnBasedGame::without_coalition(&self.game, 0, &self.budget);
        contest.own = set_of(self.own.len(), |state| self.own[state]);
        contest
    }

    fn criteria(&self, mean: bool, sides: [Side; 2]) -> [Criterion; 2] {
        [0, 1].map(|j| {
            let ending = if mean { Ending::LongRun } else { Ending::Total(Ends::default(), Forever::Sum) };
            let goal = Goal { phases: Vec::new(), ending, rewards: Some(self.rewards[j].clone()) };
            Criterion { goal, side: sides[j], per: None, surely: false }
        })
    }
}

fn bounds<'a>(criteria: &'a [Criterion], bars: &[Rational]) -> Vec<Predicate<'a>> {
    criteria.iter().zip(bars).map(|(criterion, bar)| Predicate { criterion, bar: bar.clone(), strict: false }).collect()
}

fn each<'a>(criteria: &'a [Criterion], bars: &[Rational]) -> Vec<Disjunction<'a>> {
    bounds(criteria, bars).into_iter().map(|bound| vec![bound]).collect()
}

fn both(table: &Table, criteria: &[Criterion], bars: [&str; 2]) -> Result<bool, Stop> {
    Ok(achievability(&table.contest(), &each(criteria, &bars.map(fraction)))?.is_achievable())
}

fn either(table: &Table, criteria: &[Criterion], bars: [&str; 2]) -> Result<bool, Stop> {
    Ok(achievability(&table.contest(), &[bounds(criteria, &bars.map(fraction))])?.is_achievable())
}

fn set(table: &Table, criteria: &[Criterion; 2], precision: f64) -> Pareto {
    let claim = each(criteria, &[Rational::ZERO, Rational::ZERO]);
    pareto(&table.contest(), &claim, &[&criteria[0], &criteria[1]], precision).unwrap()
}

/// The opponents hand out one of two rewards, and then the coalition may add either.
fn give_and_take(then: StateId) -> Table {
    Table::new(&[
        (false, vec![go([4, 0], 1), go([0, 2], 1)]),
        (true, vec![go([2, 0], then), go([0, 4], then)]),
        (true, vec![go([0, 0], 2)]),
    ])
}

#[test]
fn totals_need_a_memory_of_what_the_opponents_did() {
    let table = give_and_take(2);
    let criteria = table.criteria(false, [Side::Max; 2]);
    assert_eq!(both(&table, &criteria, ["2", "2"]), Ok(true));
    assert_eq!(both(&table, &criteria, ["2", "201/100"]), Ok(false));
    let vertices: Vec<_> = set(&table, &criteria, 1e-6)
        .vertices
        .iter()
        .map(|v| v.at.iter().map(|x| to_float(x) as f32).collect::<Vec<_>>())
        .collect();
    assert_eq!(vertices, [[1.0, 4.0], [2.0, 2.0]]);
}

#[test]
fn means_are_met_on_almost_every_path_or_refuted() {
    let table = give_and_take(0);
    for surely in [false, true] {
        let criteria = table.criteria(true, [Side::Max; 2]).map(|criterion| Criterion { surely, ..criterion });
        assert_eq!(both(&table, &criteria, ["74/100", "149/100"]), Ok(true));
        assert_eq!(both(&table, &criteria, ["76/100", "150/100"]), Ok(false));
        let found = set(&table, &criteria, 1e-6);
        assert!(found.stop.is_none() && found.vertices.len() == 2);
        for (vertex, expected) in found.vertices.iter().zip([[0.5, 2.0], [1.0, 1.0]]) {
            assert!(vertex.at.iter().zip(expected).all(|(x, y)| (0.0..2e-3).contains(&(y - to_float(x)))));
        }
    }
}

#[test]
fn the_opponents_defeat_a_disjunction_by_randomising() {
    let table = Table::new(&[
        (true, vec![go([0, 0], 1), go([0, 0], 2)]),
        (false, vec![go([1, 0], 2), go([0, 1], 2)]),
        (true, vec![go([0, 0], 2)]),
    ]);
    let criteria = table.criteria(false, [Side::Max; 2]);
    assert_eq!(either(&table, &criteria, ["1", "1"]), Ok(false));
    assert_eq!(either(&table, &criteria, ["1/3", "2/3"]), Ok(true));
    assert_eq!(either(&table, &criteria, ["1/3", "667/1000"]), Ok(false));
    let close = [bounds(&criteria, &["1/3", "667/1000"].map(fraction))];
    assert!(matches!(decide_within(&table.contest(), &close, 1), Err(Stop::Limit(_))));
}

#[track_caller]
fn assert_limit(stop: Option<Stop>, limit: &str) {
    assert!(matches!(&stop, Some(Stop::Limit(text)) if text.contains(limit)), "{stop:?}");
}

#[test]
fn tracing_a_set_has_an_end() {
    struct Idle(Vec<Rational>, Vec<Cut>);
    impl Source for Idle {
        fn known(&self) -> (Vec<&[Rational]>, &[Cut], &[Rational]) {
            (vec![&self.0], &self.1, &self.1[0].weights)
        }
        fn witness(&self, _: usize) -> Option<WitnessStrategy> {
            None
        }
        fn narrow(&mut self, _: &[Facet], _: f64) -> Result<(), Stop> {
            Ok(())
        }
    }
    let table = Table::new(&[(true, vec![go([1, 0], 1), go([0, 1], 1)]), (true, vec![go([0, 0], 1)])]);
    let mut idle = Idle(vec![Rational::ZERO], vec![Cut { weights: vec![Rational::ONE], bound: Rational::ONE }]);
    assert_limit(trace(&table.contest(), &mut idle, |_| 1e-3).unwrap().stop, "200 rounds");

    let criteria = table.criteria(false, [Side::Max; 2]);
    let claim = each(&criteria, &[Rational::ZERO, Rational::ZERO]);
    let stairs = Staircase::climb(&table.contest(), &claim, &[&criteria[0], &criteria[1]], |_| false);
    assert_limit(stairs.unwrap().stop, "200 questions");
}

#[test]
fn the_vertices_of_a_state_are_limited() {
    let table = Table::new(&[(true, vec![go([0, 0], 1); 1100]), (true, vec![go([0, 0], 1)])]);
    let arc = (0..=1100).map(|row| f64::from(row) / 701.0).map(|angle| [angle.cos(), angle.sin()][..].into());
    assert_limit(Sets::new(table.contest(), arc.collect(), false).unwrap().update(0, 1e-12).err(), "1000 vertices");
}

#[test]
fn a_coin_thrown_once_helps_expected_means_only() {
    let table = Table::new(&[
        (true, vec![go([0, 0], 1), go([0, 0], 2)]),
        (true, vec![go([1, 0], 1)]),
        (true, vec![go([0, 1], 2)]),
    ]);
    let expected = table.criteria(true, [Side::Max; 2]);
    assert_eq!(both(&table, &expected, ["1/2", "1/2"]), Ok(true));
    let surely = expected.map(|criterion| Criterion { surely: true, ..criterion });
    assert_eq!(both(&table, &surely, ["1/10", "1/10"]), Ok(false));
}

#[test]
fn stalling_for_ever_saves_a_cost_in_a_game_that_need_not_stop() {
    let table = Table::new(&[
        (false, vec![([0, 0], vec![(0, 1), (1, 1)]), ([1, 0], vec![(0, 1), (1, 1), (2, 1)])]),
        (true, vec![([0, 0], vec![(0, 1), (1, 1)]), go([1, 2], 2)]),
        (true, vec![go([0, 0], 2)]),
    ]);
    let costs = table.criteria(false, [Side::Min; 2]);
    assert_eq!(both(&table, &costs, ["3", "0"]), Ok(true));
    assert_eq!(both(&table, &costs, ["201/100", "101/100"]), Ok(true));
    assert_eq!(both(&table, &costs, ["2", "9/10"]), Ok(false));
}

#[test]
fn a_failed_precondition_is_named() {
    let table = give_and_take(0);
    let totals = table.criteria(false, [Side::Max; 2]);
    assert_eq!(both(&table, &totals, ["5", "5"]), Err(Stop::Limit(NOT_STOPPING.into())));
}

#[test]
fn a_total_that_can_grow_for_ever_is_infinite_only_if_the_other_bounds_allow() {
    let table = Table::new(&[
        (true, vec![go([0, 1], 1), go([3, 0], 2)]),
        (true, vec![go([1, 0], 1)]),
        (true, vec![go([0, 0], 2)]),
    ]);
    let [gain, cost] = table.criteria(false, [Side::Max, Side::Min]);
    let best = |bar| {
        let claim = [vec![Predicate { criterion: &cost, bar: fraction(bar), strict: false }]];
        optimum(&table.contest(), &gain, &claim, 0.0).unwrap().map(|found| found.value.bounds.upper)
    };
    assert_eq!([best("1/1000"), best("0"), best("-1")], [Some(f64::INFINITY), Some(3.0), None]);
}

#[test]
fn a_ratio_is_found_as_a_fraction() {
    let table = Table::new(&[(true, vec![go([3, 7], 0), go([1, 1], 1)]), (false, vec![go([5, 10], 0), go([9, 1], 0)])]);
    let [mean, _] = table.criteria(true, [Side::Max; 2]);
    let ratio = Criterion { per: Some(table.rewards[1].clone()), ..mean };
    assert_eq!(ratio.worth(&table.contest(), true).unwrap().exact, Some(fraction("6/11")));
}

/// Each row goes to the last state with some probability. That one leads back to the first if `again`, and else stays.
fn games(again: bool) -> impl Strategy<Value = Vec<State>> {
    use proptest::collection::vec;
    let row = ([0..4, 0..4], vec((0..4u32, 1..4u64), 1..3)).prop_map(|(r, to)| (r, [to, vec![(4, 1)]].concat()));
    vec((any::<bool>(), vec(row, 1..3)), 4)
        .prop_map(move |s| [s, vec![(true, vec![go([0, 0], if again { 0 } else { 4 })])]].concat())
}

fn sides() -> impl Strategy<Value = [Side; 2]> {
    any::<[bool; 2]>().prop_map(|pair| pair.map(|large| if large { Side::Max } else { Side::Min }))
}

/// What each policy of the coalition without memory or coins guarantees, in scores.
fn by_policies(states: &[State], mean: bool, sides: [Side; 2]) -> Vec<Vec<Rational>> {
    let guarantee = |picks: usize| {
        let fixed = |(index, (own, rows)): (usize, &State)| {
            (false, if *own { vec![rows[(picks >> index & 1) % rows.len()].clone()] } else { rows.clone() })
        };
        let table = Table::new(&states.iter().enumerate().map(fixed).collect::<Vec<_>>());
        table.criteria(mean, sides).iter().map(|c| c.worth(&table.contest(), true).unwrap().exact.unwrap()).collect()
    };
    (0..16).map(guarantee).collect()
}

/// How far the hull of `points` passes `target`.
fn room(points: &[Vec<Rational>], target: &[Rational]) -> Rational {
    let points: Vec<&[Rational]> = points.iter().map(Vec::as_slice).collect();
    project(&points, points[0], target, &[Rational::ONE, Rational::ONE], &Budget::default()).unwrap().distance
}

fn turned(at: &[Rational], sides: [Side; 2]) -> Vec<Rational> {
    at.iter().zip(sides).map(|(x, side)| amounts::signed(side, x.clone())).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn without_opponents_the_set_is_the_hull_of_the_policies(games in (games(false), games(true)), sides in sides()) {
        for (mean, mut states) in [(false, games.0), (true, games.1)] {
            states.iter_mut().for_each(|state| state.0 = true);
            let (table, policies) = (Table::new(&states), by_policies(&states, mean, sides));
            let found = set(&table, &table.criteria(mean, sides), 0.0);
            let vertices: Vec<_> = found.vertices.iter().map(|vertex| turned(&vertex.at, sides)).collect();
            prop_assert!(found.stop.is_none() && found.gap == 0.0);
            prop_assert!(vertices.iter().all(|vertex| policies.contains(vertex)));
            prop_assert!(policies.iter().all(|policy| room(&vertices, policy) >= Rational::ZERO));
        }
    }

    #[test]
    fn with_opponents_the_set_holds_the_policies_and_agrees_with_verdicts(games in (games(false), games(true)), sides in sides()) {
        for (mean, states) in [(false, games.0), (true, games.1)] {
            let table = Table::new(&states);
            let criteria = table.criteria(mean, sides);
            let found = set(&table, &criteria, 1e-4);
            prop_assert_eq!(&found.stop, &None);
            let vertices: Vec<_> = found.vertices.iter().map(|vertex| turned(&vertex.at, sides)).collect();
            let slack = fraction(if mean { "1/20" } else { "1/5" });
            prop_assert!(by_policies(&states, mean, sides).iter().all(|policy| room(&vertices, policy) >= -&slack));
            for (j, criterion) in criteria.iter().enumerate() {
                let alone = criterion.worth(&table.contest(), true).unwrap().exact.unwrap();
                let best = vertices.iter().map(|vertex| &vertex[j]).max().unwrap();
                prop_assert!(*best <= alone && alone <= best + &slack);
            }
            for (shift, met) in [(-&slack / Rational::from(4), true), (slack, false)] {
                let moved: Vec<Rational> = vertices[vertices.len() / 2].iter().map(|x| x + &shift).collect();
                let verdict = achievability(&table.contest(), &each(&criteria, &turned(&moved, sides)));
                prop_assert_eq!(verdict.map(|verdict| verdict.is_achievable()), Ok(met));
            }
        }
    }
}
