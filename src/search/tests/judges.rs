//! The searches with the judge for several objectives.

use fastrand::Rng;

use super::games::{ACTIONS, TestGame, action, fraction};
use crate::budget::Budget;
use crate::game::PlayerId;
use crate::multi::{MultiObjective, MultiQuery, Requirement, SingleObjective};
use crate::number::Rational;
use crate::search::judge::{Judge, judge_batch};
use crate::search::judges::TradeOffJudge;
use crate::search::local::LocalSearch;
use crate::search::problem::{ListProfile, Relaxation, total_size};
use crate::search::tidy::tidy;
use crate::search::tuning::{Pruner, Tuning};
use crate::search::{SearchProblem, Sizes, StrategyKind, TradeOffProblem};
use crate::solve::{self, Effort, Side};
use crate::strategy::{Condition, Guard, Rule, Strategy};

/// Criterion 0 is to reach the goal. Criterion 1 is to reach the trap, or to avoid it, as `trap_side` says.
fn goal_and_trap(game: &TestGame, trap_side: Side) -> MultiObjective {
    let single = |objective, side| SingleObjective { objective, side, denominator: None, almost_sure: false };
    let singles = [single(game.reaching_goal(), Side::Max), single(game.reaching_trap(), trap_side)];
    MultiObjective::new(&game.game, 0, &singles, &Budget::default()).unwrap()
}

/// The greatest probability of the goal is sought, under a bound on that of the trap.
#[test]
fn local_search_runs_with_a_bound_on_a_second_objective() {
    let game = TestGame::quiz(6, |bits| usize::from(bits & 0b11 == 0b11 || bits & 0b11100 == 0b01100));
    let (goal, budget, sizes) = (game.reaching_goal(), Budget::default(), Sizes { each: 10, total: 10 });
    let members = game.members(&goal, StrategyKind::default());
    let arena = goal.coalition_game(&goal.roots, &[PlayerId::new(0)], Side::Max, &budget).unwrap();
    let values = solve::bounds(&arena, &goal.goal, Effort::new(&budget)).unwrap();
    let relaxation = Relaxation::new(&goal, &arena, values, &budget).unwrap();
    let best_value = |trap_side, bound| {
        let (objectives, clauses) =
            (&goal_and_trap(&game, trap_side), &[vec![Requirement { index: 1, threshold: bound, strict: false }]]);
        let query = MultiQuery { objectives, clauses, free: &[0], precision: 0.0, budget: &budget };
        let mut judge = TradeOffJudge::new(TradeOffProblem::new(query, &members), None);
        let mut local = LocalSearch::new(SearchProblem::new(&goal, Side::Max, &members, &budget), &relaxation, sizes);
        (0..4).for_each(|_| local.round(&mut judge).unwrap());
        let lists = judge.best_lists().expect("feasible lists");
        assert!(total_size(lists) <= sizes.total);
        game.value(&goal, Side::Max, lists)
    };
    assert_eq!(best_value(Side::Min, fraction(1, 16)), Rational::ONE);
    // A bound that demands a mistake rules out the very list that the search is steered to.
    let with_mistakes = best_value(Side::Max, fraction(1, 128));
    assert!(fraction(7, 8) < with_mistakes && with_mistakes < Rational::ONE);
}

#[test]
fn tidying_runs_with_several_objectives() {
    let (game, budget) = (TestGame::quiz(2, |bits| bits & 1), Budget::default());
    let (objectives, members) =
        (&goal_and_trap(&game, Side::Min), game.members(&game.reaching_goal(), StrategyKind::default()));
    let query = MultiQuery { objectives, clauses: &[], free: &[0, 1], precision: 0.0, budget: &budget };
    let problem = TradeOffProblem::new(query, &members);
    let rule = |condition, index| Rule::pure(Guard::State(condition), action(0, index));
    let needed = vec![rule(Condition::Atom(0), 1), rule(Condition::True, 0)];
    let needless = rule(Condition::And(vec![Condition::Atom(0), Condition::Atom(1)]), 1);
    let long = Strategy { rules: [vec![needless], needed.clone()].concat() };
    let mut judge = TradeOffJudge::new(problem, None);
    judge_batch(&mut judge, vec![ListProfile::of(&members, vec![long], &budget).unwrap()]).unwrap();
    tidy(&mut judge, problem.space(Sizes { each: 5, total: 5 })).unwrap();
    assert_eq!(judge.best_lists(), Some(&[Strategy { rules: needed }][..]));
}

#[test]
fn the_pareto_set_is_that_of_the_enumeration_with_and_without_pruners() {
    let (all, none, budget) = (Tuning::all_except(&[]), Tuning::only(&[]), Budget::default());
    for seed in 0..6 {
        let game = TestGame::random(&mut Rng::with_seed(seed), 2, [ACTIONS, 1, ACTIONS]);
        let (objectives, each) = (&goal_and_trap(&game, Side::Max), [game.reaching_goal(), game.reaching_trap()]);
        let values = |lists: &Vec<Strategy>| each.each_ref().map(|objective| game.value(objective, Side::Max, lists));
        let points: Vec<[Rational; 2]> = game.profiles(3, StrategyKind::default()).iter().map(values).collect();
        let is_dominated =
            |own: &[_; 2]| points.iter().any(|other| other != own && other[0] >= own[0] && other[1] >= own[1]);
        let mut expected: Vec<_> = points.iter().filter(|own| !is_dominated(own)).cloned().collect();
        expected.sort();
        expected.dedup();
        for tuning in [&all, &none] {
            let members = game.members(&objectives.product, StrategyKind::default());
            let query = MultiQuery { objectives, clauses: &[], free: &[0, 1], precision: 0.0, budget: &budget };
            let outcome = TradeOffProblem { query, members: &members, tuning }.search(Sizes { each: 3, total: 3 });
            let mut found: Vec<_> = outcome.front.iter().map(|point| values(&point.lists)).collect();
            found.sort();
            assert_eq!((found, outcome.stop), (expected.clone(), None), "seed {seed}");
        }
    }
    assert!(all.firings(Pruner::GameBound) > 0);
}
