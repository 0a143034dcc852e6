//! Policy improvement against `evaluate` and a plain enumeration, on games in which play need not end.

use fastrand::Rng;

use super::games::{ACTIONS, TestGame, action, fraction};
use crate::budget::Budget;
use crate::evaluate::{Follower, guarantee};
use crate::game::{PlayerId, Rewards, set_with};
use crate::number::Numbers;
use crate::objective::{Objective, Order, Role};
use crate::search::improve::{PolicyImprovement, WalkSpace};
use crate::search::problem::{Records, Relaxation, total_size};
use crate::search::{Sizes, StrategyKind};
use crate::solve::{self, Effort, Ends, Forever, Goal, Side};
use crate::strategy::{Condition, Guard, Rule, Strategy};

/// Most rows have no way to the goal or the trap, so that either side may be able to make play go on for ever.
fn looping_game(rng: &mut Rng, actions: [usize; 3]) -> TestGame {
    let states = rng.usize(7..12);
    let observed: Vec<usize> = (0..states).map(|_| rng.usize(..4)).collect();
    TestGame::new(&observed, 2, actions, |_, _| {
        (0..rng.usize(1..3)).map(|_| (rng.usize(..states), rng.u8(1..4))).collect()
    })
}

/// Reachability, safety, the reward until the end, or the reward of the whole play.
fn random_objective<'a>(game: &'a TestGame, rng: &mut Rng) -> Objective<'a> {
    let (count, mut numbers) = (game.game.state_count(), Numbers::default());
    let last = |states: u32| set_with(count, (count as u32 - states)..count as u32);
    let mut reward = |_| numbers.intern(fraction(rng.i64(-2..4).max(0), 1));
    let values = (0..game.game.matrix().row_count()).map(&mut reward).collect();
    let (rewards, ends) = (Some(Rewards { values, numbers }), |states| Ends { zero: last(states), ..Ends::default() });
    let goal = match rng.u8(..4) {
        0 => Goal::reach(last(1)),
        1 => Goal::total(ends(1), Forever::One, None),
        2 => Goal::total(ends(2), Forever::Infinity, rewards),
        _ => Goal::total(ends(2), Forever::Sum, rewards),
    };
    Objective::new(&game.game, goal, &[0])
}

#[test]
fn records_have_their_true_scores_and_are_the_best_of_their_sizes() {
    let (budget, sizes, mut ladders) = (Budget::default(), Sizes { each: 3, total: 3 }, 0);
    for seed in 0..48 {
        let rng = &mut Rng::with_seed(seed);
        let game = match seed % 4 {
            0 => looping_game(rng, [ACTIONS, 1, 1]),
            1 => looping_game(rng, [ACTIONS, 1, ACTIONS]),
            2 => looping_game(rng, [ACTIONS; 3]),
            _ => TestGame::with_commands(rng, 1),
        };
        let (objective, side) = (random_objective(&game, rng), if rng.bool() { Side::Max } else { Side::Min });
        let kind = StrategyKind { fallback: rng.bool(), ..StrategyKind::default() };
        let score = |lists: &[Strategy]| {
            let follower = |(index, (classes, strategy))| Follower { player: PlayerId::new(index), classes, strategy };
            let followers = Vec::from_iter(game.classes.iter().zip(lists).enumerate().map(follower));
            guarantee(&objective, &followers, &[], side, &budget).unwrap().middle() * side.sign()
        };
        let all =
            Vec::from_iter(game.profiles(sizes.total, kind).iter().map(|lists| (total_size(lists), score(lists))));
        let best = |size| all.iter().filter(|own| own.0 <= size).map(|own| own.1).fold(f64::NEG_INFINITY, f64::max);
        if !best(sizes.total).is_finite() {
            continue;
        }

        let members = game.members(&objective, kind);
        let role = |_, player: PlayerId| if player.index() < members.len() { Role::Free } else { Role::Opponent };
        let arena = objective.arena(&[0], side, Order::CoalitionFirst, &budget, role).unwrap();
        let values = solve::bounds(&arena, &objective.goal, Effort::new(&budget)).unwrap();
        let space =
            WalkSpace::new(&[Relaxation::new(&objective, &arena, values, &budget).unwrap()], &members, &[]).unwrap();
        let (upper, mut records) = (best(sizes.total) + 0.1, Records::default());
        let mut improvement = PolicyImprovement::new(&space, sizes, upper, upper);
        let is_near = |found: f64, right: f64| found == right || (found - right).abs() < 1e-5 * (1.0 + right.abs());
        let has_best = |records: &Records, size| {
            is_near(records.within(size).map_or(f64::NEG_INFINITY, |step| step.score), best(size))
        };
        while !(members.len()..=sizes.total).all(|size| has_best(&records, size)) {
            assert!(improvement.runs < 200, "seed {seed}: the best lists were not found");
            improvement.round(&mut records, &[], &budget).unwrap();
            for step in records.steps() {
                assert!(is_near(step.score, score(&step.lists)), "seed {seed}: {} for {:?}", step.score, step.lists);
            }
        }
        ladders += usize::from(records.steps().len() > 1);
    }
    assert!(ladders > 5, "only {ladders} games needed a rule");
}

#[test]
fn polishing_drops_what_the_score_can_do_without() {
    let (game, budget, sizes) = (TestGame::quiz(3, |bits| bits & 1), Budget::default(), Sizes { each: 9, total: 9 });
    let objective = game.reaching_goal();
    let members = game.members(&objective, StrategyKind::default());
    let arena = objective.coalition_game(&[0], &[PlayerId::new(0)], Side::Max, &budget).unwrap();
    let values = solve::bounds(&arena, &objective.goal, Effort::new(&budget)).unwrap();
    let space =
        WalkSpace::new(&[Relaxation::new(&objective, &arena, values, &budget).unwrap()], &members, &[]).unwrap();
    let rule = |condition, index| Rule::pure(Guard::State(condition), action(0, index));
    let plain = vec![rule(Condition::Atom(0), 1), rule(Condition::True, 0)];
    let both = Condition::And(vec![Condition::Atom(0), Condition::Atom(1)]);
    let rules = vec![rule(both, 1), plain[0].clone(), rule(Condition::Atom(2), 0), plain[1].clone()];
    let mut records = Records::default();
    PolicyImprovement::new(&space, sizes, 1.0, 1.0).polish(&[vec![Strategy { rules }]], &mut records, &budget).unwrap();
    assert_eq!(records.steps().last().unwrap().lists, [Strategy { rules: plain }]);
}
