//! Boxes of probabilities: their bounds against exact values at their points, and the point that is tried first.

use fastrand::Rng;

use super::games::{ACTIONS, TestGame, action, fraction};
use crate::budget::Budget;
use crate::game::{ActionDistribution, Rewards, set_with};
use crate::number::{Numbers, from_float};
use crate::objective::Objective;
use crate::search::circuit::Template;
use crate::search::parametric::{CircuitSolver, OptimalPlay};
use crate::search::problem::{ListProfile, ParameterBox, ParametricProfile, lower_score};
use crate::search::{SearchProblem, StrategyKind};
use crate::solve::{Ending, Ends, Forever, Goal, Phase, Side};
use crate::strategy::{Condition, Guard, Rule, Strategy};

/// Reachability, safety, a total reward, the reward until the goal, or a signed reward of three steps.
fn random_goal(rng: &mut Rng, game: &TestGame) -> Goal {
    let states = game.game.state_count();
    let (goal, kind, mut numbers) = (set_with(states, [states as u32 - 1]), rng.u8(..5), Numbers::default());
    let mut reward = |_| numbers.intern(fraction(rng.i64(0..4) - i64::from(kind == 4), 3));
    let values = (0..game.game.matrix().row_count()).map(&mut reward).collect();
    let (rewards, both) = (Some(Rewards { values, numbers }), set_with(states, [states as u32 - 2, states as u32 - 1]));
    match kind {
        0 => Goal::reach(goal),
        1 => Goal::total(Ends { zero: goal, ..Ends::default() }, Forever::One, None),
        2 => Goal::total(Ends { zero: both, ..Ends::default() }, Forever::Sum, rewards),
        3 => Goal::total(Ends { zero: both, ..Ends::default() }, Forever::Infinity, rewards),
        _ => {
            let ending = Ending::Payoff(Rewards::indicator(&set_with(states, [])));
            Goal { phases: vec![Phase { steps: 3, ends: Ends::default() }], ending, rewards }
        }
    }
}

/// A range of some width that is near 0, near 1 or anywhere.
fn random_range(rng: &mut Rng) -> [f64; 2] {
    let width = 0.5f64.powi(rng.i32(0..8));
    let low = (1.0 - width) * [0.0, 1.0, rng.f64()][rng.usize(..3)];
    [low, (low + width).min(1.0)]
}

#[test]
fn no_point_beats_the_bound_of_its_box_or_is_cut_off() {
    let (budget, mut tight, mut contracted) = (Budget::default(), 0, 0);
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (observed, partner) = (Vec::from_iter((0..7).map(|_| rng.usize(..2))), rng.usize(1..=ACTIONS));
        // Some rows have one successor, so that coins and opponents can keep play going for ever.
        let game = TestGame::new(&observed, 1, [ACTIONS, partner, rng.usize(1..=ACTIONS)], |_, _| {
            (0..rng.usize(1..4)).map(|_| (rng.usize(..7), rng.u8(1..4))).collect()
        });
        let objective = Objective::new(&game.game, random_goal(rng, &game), &[0]);
        let members = game.members(&objective, StrategyKind { randomised: true, ..StrategyKind::default() });
        let problem = SearchProblem::new(&objective, [Side::Max, Side::Min][rng.usize(..2)], &members, &budget);
        let list = |player| {
            let coin =
                ActionDistribution::Coin((0..ACTIONS).map(|own| (action(player, own), fraction(1, 2))).collect());
            let coins = [Condition::Atom(0), Condition::True].map(|own| Rule::new(Guard::State(own), coin.clone()));
            Strategy { rules: coins.into_iter().chain([Rule::pure(Guard::always(false), action(player, 0))]).collect() }
        };
        let mut profile = ListProfile::of(&members, (0..members.len()).map(list).collect(), &budget).unwrap();
        profile.meanings.iter_mut().flat_map(|own| &mut own.coins).for_each(|coin| coin.is_searched = true);
        let restricted = problem.restricted(&profile).unwrap();
        let mut parametric = ParametricProfile::new(&restricted, problem.side).unwrap();
        parametric.build_circuit(&budget).unwrap();
        if seed % 3 > 0 {
            let cells = |state| members.iter().map(|member| member.class_of(&objective, state).raw()).collect();
            let template = Template::new(&objective, 0, problem.side, cells, &budget).unwrap().unwrap();
            parametric = ParametricProfile::from_template(&restricted, &template).unwrap().unwrap();
        }
        for _ in (0..3).filter(|_| parametric.parameter_count() > 0) {
            let ranges = Vec::from_iter((0..parametric.parameter_count()).map(|_| random_range(rng)));
            let mut sample = |_| {
                let within = |&[low, high]: &[f64; 2]| [low, high, low + (high - low) * rng.f64()][rng.usize(..3)];
                let point = Vec::from_iter(ranges.iter().map(within));
                let coins = parametric.coins_for(&Vec::from_iter(point.iter().copied().map(from_float)));
                (lower_score(problem.side, problem.exact_value(&parametric.lists_with(&coins)).unwrap().bounds), point)
            };
            let samples = Vec::from_iter((0..6).map(&mut sample));
            let floor = if samples[0].0.is_normal() { samples[0].0 } else { 0.5 * problem.side.sign() };
            let circuit = parametric.circuit.as_ref().unwrap();
            let solver = CircuitSolver { circuit, unit: floor.abs(), margin: 1e-11, budget: &budget };
            let mut region = ParameterBox { ranges: ranges.clone(), focus: samples[1].1.clone(), split: None };
            let lifted = solver.bound_box(&mut region.clone(), floor, 0).unwrap().upper;
            let upper = solver.bound_box(&mut region, floor, 8).unwrap().upper;
            for (score, point) in &samples {
                let is_kept = point.iter().zip(&region.ranges).all(|(own, [low, high])| (low..=high).contains(&own));
                assert!(*score <= upper && (is_kept || *score < floor), "seed {seed}: {score} at {point:?}");
            }
            tight += usize::from(upper < lifted - 1e-6);
            contracted += usize::from(region.ranges != ranges);
        }
    }
    assert!(tight > 50 && contracted > 50, "{tight} bounds beat lifting, and {contracted} boxes shrank");
}

/// State 1 is a matrix game whose optimal move takes the first action a third of the time. State 2 comes three times as
/// often, and there the first action wins.
#[test]
fn coins_start_at_the_mean_of_the_optimal_mixed_strategy() {
    let (trap, goal, budget) = (3, 4, Budget::default());
    let game =
        TestGame::new(&[1, 2, 0, 0, 0], 2, [ACTIONS, 1, ACTIONS], |state, [own, _, other]| match (state, own, other) {
            (0, ..) => vec![(1, 1), (2, 3)],
            (1, 0, 0) | (2, 0, _) => vec![(goal, 1)],
            (1, 1, 1) => vec![(goal, 1), (trap, 1)],
            _ => vec![(trap, 1)],
        });
    for (objective, side) in [(game.reaching_goal(), Side::Max), (game.reaching_trap(), Side::Min)] {
        let members = game.members(&objective, StrategyKind { randomised: true, ..StrategyKind::default() });
        let problem = SearchProblem::new(&objective, side, &members, &budget);
        let play = OptimalPlay::new(&problem).unwrap().unwrap();
        let coin = ActionDistribution::Coin((0..ACTIONS).map(|own| (action(0, own), fraction(1, 2))).collect());
        let pure = |guard| Rule::pure(Guard::State(guard), action(0, 0));
        for (guards, expected) in [
            (vec![Condition::True], vec![5.0 / 6.0]),
            (vec![Condition::Atom(1), Condition::True], vec![1.0 / 3.0, 1.0]),
        ] {
            let coins = guards.into_iter().map(|guard| Rule::new(Guard::State(guard), coin.clone()));
            let rules = [pure(Condition::Atom(0))].into_iter().chain(coins).chain([pure(Condition::True)]).collect();
            let mut profile = ListProfile::default();
            profile.push_searched(&members[0], Strategy { rules }, &budget).unwrap();
            let parametric = ParametricProfile::new(&problem.restricted(&profile).unwrap(), side).unwrap();
            let point = play.point_in(&problem, &parametric);
            assert_eq!(point.len(), expected.len());
            assert!(point.iter().zip(&expected).all(|(own, right)| (own - right).abs() < 1e-6), "{point:?}");
        }
    }
}
