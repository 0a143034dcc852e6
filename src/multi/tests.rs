//! The queries against sets worked out by hand, against the solvers for one objective, and against mixtures of all
//! memoryless policies. The helpers also serve the tests in the subfolders.

use proptest::prelude::*;

use super::geometry::shoot_ray;
use super::limits::NOT_STOPPING;
use super::pareto::ParetoCurve;
use super::problem::{Criterion, Disjunction, Numerics, Predicate, TurnBasedGame, oriented};
use super::query::{achievability, optimum, pareto};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, Rows, StateId, set_of};
use crate::number::{Numbers, Rational, to_float};
use crate::solve::{Ending, Ends, Forever, Goal, Side};
use crate::testing::seeded;

/// Two rewards, and successors with weights.
pub type TestRow = ([i32; 2], Vec<(StateId, u64)>);
/// Whether the coalition chooses, and between what.
pub type TestState = (bool, Vec<TestRow>);

pub struct TestGame {
    game: Game,
    own: Vec<bool>,
    rewards: [Rewards; 2],
    budget: Budget,
}

pub fn fraction(text: &str) -> Rational {
    text.parse().unwrap()
}

pub fn go(rewards: [i32; 2], to: StateId) -> TestRow {
    (rewards, vec![(to, 1)])
}

impl TestGame {
    pub fn new(states: &[TestState]) -> Self {
        let (mut rows, mut first_row) = (Rows::new(Numbers::default()), vec![0]);
        let mut rewards = [Rewards::default(), Rewards::default()];
        for (_, choices) in states {
            for (earned, weights) in choices {
                let sum = Rational::from(weights.iter().map(|entry| entry.1).sum::<u64>());
                for &(to, weight) in weights {
                    let p = rows.numbers.intern(Rational::from(weight) / &sum);
                    rows.add(to, p);
                }
                rows.close();
                for (rewards, &reward) in rewards.iter_mut().zip(earned) {
                    rewards.values.push(rewards.numbers.intern(reward.into()));
                }
            }
            first_row.push(rows.count());
        }
        let matrix = rows.into_matrix(states.len());
        let game = Game::without_players(vec![0], first_row, matrix);
        TestGame { game, own: states.iter().map(|state| state.0).collect(), rewards, budget: Budget::default() }
    }

    pub fn turn_based(&self) -> TurnBasedGame<'_> {
        let mut game = TurnBasedGame::without_coalition(&self.game, 0, &self.budget);
        game.coalition_states = set_of(self.own.len(), |state| self.own[state]);
        game
    }

    fn criteria(&self, ending: &Ending, sides: [Side; 2]) -> [Criterion; 2] {
        [0, 1].map(|j| {
            let goal = Goal { phases: Vec::new(), ending: ending.clone(), rewards: Some(self.rewards[j].clone()) };
            Criterion { goal, side: sides[j], denominator: None, almost_sure: false }
        })
    }

    pub fn totals(&self, sides: [Side; 2]) -> [Criterion; 2] {
        self.criteria(&total(), sides)
    }

    fn means(&self, sides: [Side; 2]) -> [Criterion; 2] {
        self.criteria(&Ending::LongRun, sides)
    }
}

fn total() -> Ending {
    Ending::Total(Ends::default(), Forever::Sum)
}

/// A predicate for each criterion, that it is at least as good as its threshold.
pub fn at_least<'a>(criteria: &'a [Criterion], thresholds: &[Rational]) -> Vec<Predicate<'a>> {
    criteria
        .iter()
        .zip(thresholds)
        .map(|(criterion, threshold)| Predicate { criterion, threshold: threshold.clone(), strict: false })
        .collect()
}

/// The conjunction of [`at_least`].
pub fn all_of<'a>(criteria: &'a [Criterion], thresholds: &[Rational]) -> Vec<Disjunction<'a>> {
    at_least(criteria, thresholds).into_iter().map(|predicate| vec![predicate]).collect()
}

fn both(table: &TestGame, criteria: &[Criterion], thresholds: [&str; 2]) -> Result<bool, Stop> {
    Ok(achievability(&table.turn_based(), &all_of(criteria, &thresholds.map(fraction)))?.is_achievable())
}

fn curve(table: &TestGame, criteria: &[Criterion; 2], precision: f64) -> ParetoCurve {
    let clauses = all_of(criteria, &[Rational::ZERO, Rational::ZERO]);
    pareto(&table.turn_based(), &clauses, &[&criteria[0], &criteria[1]], precision).unwrap()
}

/// The opponents hand out one of two rewards, and then the coalition may add either.
fn give_and_take(then: StateId) -> TestGame {
    TestGame::new(&[
        (false, vec![go([4, 0], 1), go([0, 2], 1)]),
        (true, vec![go([2, 0], then), go([0, 4], then)]),
        (true, vec![go([0, 0], 2)]),
    ])
}

#[test]
fn totals_need_a_memory_of_what_the_opponents_did() {
    let table = give_and_take(2);
    let criteria = table.totals([Side::Max; 2]);
    assert_eq!(both(&table, &criteria, ["2", "2"]), Ok(true));
    assert_eq!(both(&table, &criteria, ["2", "201/100"]), Ok(false));
    let vertices: Vec<_> = curve(&table, &criteria, 1e-6)
        .vertices
        .iter()
        .map(|v| v.at.iter().map(|x| to_float(x) as f32).collect::<Vec<_>>())
        .collect();
    assert_eq!(vertices, [[1.0, 4.0], [2.0, 2.0]]);
}

#[test]
fn means_are_met_on_almost_every_path_or_refuted() {
    let table = give_and_take(0);
    for almost_sure in [false, true] {
        let criteria = table.means([Side::Max; 2]).map(|criterion| Criterion { almost_sure, ..criterion });
        assert_eq!(both(&table, &criteria, ["74/100", "149/100"]), Ok(true));
        assert_eq!(both(&table, &criteria, ["76/100", "150/100"]), Ok(false));
        let found = curve(&table, &criteria, 1e-6);
        assert!(found.stop.is_none() && found.vertices.len() == 2);
        for (vertex, expected) in found.vertices.iter().zip([[0.5, 2.0], [1.0, 1.0]]) {
            assert!(vertex.at.iter().zip(expected).all(|(x, y)| (0.0..2e-3).contains(&(y - to_float(x)))));
        }
    }
}

#[track_caller]
pub fn assert_limit(stop: Option<Stop>, limit: &str) {
    assert!(matches!(&stop, Some(Stop::Limit(text)) if text.contains(limit)), "{stop:?}");
}

#[test]
fn drawing_a_strategy_at_the_start_helps_expected_means_only() {
    let table = TestGame::new(&[
        (true, vec![go([0, 0], 1), go([0, 0], 2)]),
        (true, vec![go([1, 0], 1)]),
        (true, vec![go([0, 1], 2)]),
    ]);
    let expected = table.means([Side::Max; 2]);
    assert_eq!(both(&table, &expected, ["1/2", "1/2"]), Ok(true));
    let almost_sure = expected.map(|criterion| Criterion { almost_sure: true, ..criterion });
    assert_eq!(both(&table, &almost_sure, ["1/10", "1/10"]), Ok(false));
}

#[test]
fn stalling_for_ever_saves_a_cost_in_a_game_that_need_not_stop() {
    let table = TestGame::new(&[
        (false, vec![([0, 0], vec![(0, 1), (1, 1)]), ([1, 0], vec![(0, 1), (1, 1), (2, 1)])]),
        (true, vec![([0, 0], vec![(0, 1), (1, 1)]), go([1, 2], 2)]),
        (true, vec![go([0, 0], 2)]),
    ]);
    let costs = table.totals([Side::Min; 2]);
    assert_eq!(both(&table, &costs, ["3", "0"]), Ok(true));
    assert_eq!(both(&table, &costs, ["201/100", "101/100"]), Ok(true));
    assert_eq!(both(&table, &costs, ["2", "9/10"]), Ok(false));
}

#[test]
fn a_failed_precondition_is_named() {
    let table = give_and_take(0);
    let totals = table.totals([Side::Max; 2]);
    assert_eq!(both(&table, &totals, ["5", "5"]), Err(Stop::Limit(NOT_STOPPING.into())));
}

#[test]
fn a_total_that_can_grow_for_ever_is_infinite_only_if_the_other_bounds_allow() {
    let table = TestGame::new(&[
        (true, vec![go([0, 1], 1), go([3, 0], 2)]),
        (true, vec![go([1, 0], 1)]),
        (true, vec![go([0, 0], 2)]),
    ]);
    let [gain, cost] = table.totals([Side::Max, Side::Min]);
    let best = |threshold| {
        let clauses = [vec![Predicate { criterion: &cost, threshold: fraction(threshold), strict: false }]];
        optimum(&table.turn_based(), &gain, &clauses, 0.0).unwrap().map(|found| found.value.bounds.upper)
    };
    assert_eq!([best("1/1000"), best("0"), best("-1")], [Some(f64::INFINITY), Some(3.0), None]);
}

#[test]
fn a_ratio_is_found_as_a_fraction() {
    let table =
        TestGame::new(&[(true, vec![go([3, 7], 0), go([1, 1], 1)]), (false, vec![go([5, 10], 0), go([9, 1], 0)])]);
    let [mean, _] = table.means([Side::Max; 2]);
    let ratio = Criterion { denominator: Some(table.rewards[1].clone()), ..mean };
    assert_eq!(ratio.value(&table.turn_based(), Numerics::Rationals).unwrap().exact, Some(fraction("6/11")));
}

/// Each row goes to the last state with some probability. That one leads back to the first if `again`, and else stays.
fn games(again: bool) -> impl Strategy<Value = Vec<TestState>> {
    use proptest::collection::vec;
    let row = ([0..4, 0..4], vec((0..4u32, 1..4u64), 1..3)).prop_map(|(r, to)| (r, [to, vec![(4, 1)]].concat()));
    vec((any::<bool>(), vec(row, 1..3)), 4)
        .prop_map(move |s| [s, vec![(true, vec![go([0, 0], if again { 0 } else { 4 })])]].concat())
}

fn sides() -> impl Strategy<Value = [Side; 2]> {
    any::<[bool; 2]>().prop_map(|pair| pair.map(|large| if large { Side::Max } else { Side::Min }))
}

/// The oriented values that each memoryless deterministic policy of the coalition guarantees.
fn by_policies(states: &[TestState], ending: &Ending, sides: [Side; 2]) -> Vec<Vec<Rational>> {
    let guarantee = |picks: usize| {
        let fixed = |(index, (own, rows)): (usize, &TestState)| {
            (false, if *own { vec![rows[(picks >> index & 1) % rows.len()].clone()] } else { rows.clone() })
        };
        let table = TestGame::new(&states.iter().enumerate().map(fixed).collect::<Vec<_>>());
        table
            .criteria(ending, sides)
            .iter()
            .map(|c| c.value(&table.turn_based(), Numerics::Rationals).unwrap().exact.unwrap())
            .collect()
    };
    (0..16).map(guarantee).collect()
}

/// How far the hull of `points` extends beyond `target`.
fn slack_of(points: &[Vec<Rational>], target: &[Rational]) -> Rational {
    let points: Vec<&[Rational]> = points.iter().map(Vec::as_slice).collect();
    shoot_ray(&points, points[0], target, &[Rational::ONE, Rational::ONE], &Budget::default()).unwrap().distance
}

fn oriented_all(at: &[Rational], sides: [Side; 2]) -> Vec<Rational> {
    at.iter().zip(sides).map(|(x, side)| oriented(side, x.clone())).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn without_opponents_the_set_is_the_hull_of_the_policies(
        games in (games(false), games(true)),
        sides in sides(),
    ) {
        for (ending, mut states) in [(total(), games.0), (Ending::LongRun, games.1)] {
            states.iter_mut().for_each(|state| state.0 = true);
            let (table, policies) = (TestGame::new(&states), by_policies(&states, &ending, sides));
            let found = curve(&table, &table.criteria(&ending, sides), 0.0);
            let vertices: Vec<_> = found.vertices.iter().map(|vertex| oriented_all(&vertex.at, sides)).collect();
            prop_assert!(found.stop.is_none() && found.gap == 0.0);
            prop_assert!(vertices.iter().all(|vertex| policies.contains(vertex)));
            prop_assert!(policies.iter().all(|policy| slack_of(&vertices, policy) >= Rational::ZERO));
        }
    }

    #[test]
    fn with_opponents_the_set_holds_the_policies_and_agrees_with_verdicts(
        games in (games(false), games(true)),
        sides in sides(),
    ) {
        for (ending, states) in [(total(), games.0), (Ending::LongRun, games.1)] {
            let table = TestGame::new(&states);
            let criteria = table.criteria(&ending, sides);
            let found = curve(&table, &criteria, 1e-4);
            prop_assert_eq!(&found.stop, &None);
            let vertices: Vec<_> = found.vertices.iter().map(|vertex| oriented_all(&vertex.at, sides)).collect();
            let slack = fraction(if matches!(ending, Ending::LongRun) { "1/20" } else { "1/5" });
            prop_assert!(by_policies(&states, &ending, sides).iter().all(|policy| slack_of(&vertices, policy) >= -&slack));
            for (j, criterion) in criteria.iter().enumerate() {
                let alone = criterion.value(&table.turn_based(), Numerics::Rationals).unwrap().exact.unwrap();
                let best = vertices.iter().map(|vertex| &vertex[j]).max().unwrap();
                prop_assert!(*best <= alone && alone <= best + &slack);
            }
            for (shift, met) in [(-&slack / Rational::from(4), true), (slack, false)] {
                let moved: Vec<Rational> = vertices[vertices.len() / 2].iter().map(|x| x + &shift).collect();
                let verdict = achievability(&table.turn_based(), &all_of(&criteria, &oriented_all(&moved, sides)));
                prop_assert_eq!(verdict.map(|verdict| verdict.is_achievable()), Ok(met));
            }
        }
    }
}
