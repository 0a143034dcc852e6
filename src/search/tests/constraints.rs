//! One objective under constraints, against a plain enumeration. The objectives end in different states and after
//! different numbers of steps, so a class can matter to one of them alone.

use fastrand::Rng;

use super::games::{ACTIONS, TestGame, fraction};
use super::refinements::seeds;
use crate::budget::Budget;
use crate::game::{PlayerId, Rewards, StateId, set_with};
use crate::number::{Exact, Numbers, Scalar};
use crate::objective::{Objective, Order, Role};
use crate::search::improve::{PolicyImprovement, WalkSpace};
use crate::search::problem::{Records, Relaxation, total_size};
use crate::search::tuning::Pruner::*;
use crate::search::tuning::{SCHEDULED, Tuning};
use crate::search::{
    Accuracy, Aim, ObjectiveConstraint, SearchProblem, SearchedMember, Sizes, StrategyKind, with_modes_of,
};
use crate::solve::{self, Effort, Ending, Ends, Forever, Goal, Phase, Side, Threshold, Value};
use crate::strategy::Strategy;

/// Reachability, safety, or a total reward, which ends in a random state too. If it `may_count`, it may have a step
/// bound.
fn random_objective<'a>(game: &'a TestGame, may_count: bool, rng: &mut Rng) -> (Objective<'a>, Side) {
    let (count, mut numbers) = (game.game.state_count(), Numbers::default());
    let (early, last) = (rng.u32(1..count as StateId - 2), count as StateId - 1);
    let mut reward = |_| numbers.intern(fraction(rng.i64(-2..4).max(0), 1));
    let values = (0..game.game.matrix().row_count()).map(&mut reward).collect();
    let rewards = Some(Rewards { values, numbers });
    let ends = |states: &[StateId]| Ends { zero: set_with(count, states.iter().copied()), ..Ends::default() };
    let goal = match rng.u8(..4 + u8::from(may_count)) {
        0 => Goal::reach(set_with(count, [early])),
        1 => Goal::total(ends(&[early, last]), Forever::One, None),
        2 => Goal::total(ends(&[early, last - 1, last]), Forever::Infinity, rewards),
        3 => Goal::total(ends(&[last - 1, last]), Forever::Sum, rewards),
        _ => {
            let phases = vec![Phase { steps: rng.u32(1..4), ends: Ends::default() }];
            Goal { phases, ending: Ending::Payoff(Rewards::indicator(&set_with(count, []))), rewards }
        }
    };
    (Objective::new(&game.game, goal, &[0]), if rng.bool() { Side::Max } else { Side::Min })
}

fn random_game(seed: u64, rng: &mut Rng) -> (TestGame, StrategyKind, usize) {
    let plain = StrategyKind::default();
    match seed % 7 {
        0 => (TestGame::random(rng, 3, [ACTIONS, 1, 1]), plain, 3),
        1 => (TestGame::random(rng, 2, [ACTIONS, 1, ACTIONS]), plain, 4),
        2 => (TestGame::random(rng, 2, [ACTIONS; 3]), plain, 3),
        3 => (TestGame::with_commands(rng, 2), StrategyKind { fallback: rng.bool(), ..plain }, 2),
        4 => (TestGame::random(rng, 2, [ACTIONS, 1, ACTIONS]), StrategyKind { fallback: true, ..plain }, 3),
        5 => (TestGame::random(rng, 1, [ACTIONS, 1, 1]), StrategyKind { modes: 2, ..plain }, 3),
        _ => (TestGame::random(rng, 1, [ACTIONS, 1, ACTIONS]), StrategyKind { recall: true, ..plain }, 4),
    }
}

struct Case<'a> {
    game: &'a TestGame,
    objective: Objective<'a>,
    side: Side,
    constraints: Vec<ObjectiveConstraint<'a>>,
    members: Vec<SearchedMember>,
    /// The size and the value of all feasible lists.
    feasible: Vec<(usize, Exact)>,
    /// Whether the best lists miss a constraint.
    is_constrained: bool,
}

impl<'a> Case<'a> {
    /// Each threshold is the value of some lists, so there are ties.
    fn new(game: &'a TestGame, (kind, size): (StrategyKind, usize), may_count: bool, rng: &mut Rng) -> Self {
        let (all, (objective, side)) = (game.profiles(size, kind), random_objective(game, may_count, rng));
        let constraint = |_| {
            let (objective, side) = random_objective(game, may_count, rng);
            let value = Value::exactly(game.exact_value(&objective, side, &all[rng.usize(..all.len())]));
            ObjectiveConstraint { objective, threshold: Threshold { side, strict: rng.u8(..3) == 0, value } }
        };
        let mut constraints = Vec::from_iter((0..2).map(constraint));
        constraints.truncate(rng.usize(1..=2));
        let members = game.members(&Objective::new(&game.game, Goal::long_run(None), &[0]), kind);
        let mut case =
            Case { game, objective, side, constraints, members, feasible: Vec::new(), is_constrained: false };
        let valued = Vec::from_iter(all.iter().map(|lists| (lists, game.exact_value(&case.objective, side, lists))));
        let feasible = valued.iter().filter(|(lists, _)| case.is_feasible(lists));
        case.feasible = feasible.map(|(lists, value)| (total_size(lists), value.clone())).collect();
        let beats_all = |value: &Exact| case.best(size).is_some_and(|best| value.cmp(&best) == side.better());
        case.is_constrained = valued.iter().any(|(_, value)| beats_all(value));
        case
    }

    fn is_feasible(&self, lists: &[Strategy]) -> bool {
        self.constraints.iter().all(|ObjectiveConstraint { objective, threshold }| {
            threshold.is_met_by(&Value::exactly(self.game.exact_value(objective, threshold.side, lists))).unwrap()
        })
    }

    fn best(&self, size: usize) -> Option<Exact> {
        let values = self.feasible.iter().filter(|own| own.0 <= size).map(|own| own.1.clone());
        if self.side == Side::Max { values.max() } else { values.min() }
    }

    /// The value of the lists that a complete search gives for `aim`, which are checked to be feasible.
    fn search(&self, tuning: &Tuning, sizes: Sizes, aim: &Aim) -> Option<Exact> {
        let budget = &Budget::default();
        let with_modes = with_modes_of(&self.objective, &self.members, budget).unwrap();
        let constraints = &ObjectiveConstraint::with_modes(&self.constraints, &self.members, budget).unwrap();
        let problem = SearchProblem {
            tuning,
            constraints,
            ..SearchProblem::new(&self.objective, self.side, &self.members, budget)
        };
        let outcome = problem.on(with_modes.as_ref()).search(sizes, aim);
        assert_eq!(outcome.stop, None);
        let best = outcome.best.filter(|_| outcome.satisfied || matches!(aim, Aim::Best(_)))?;
        assert!(self.is_feasible(&best.lists) && total_size(&best.lists) <= sizes.total);
        Some(self.game.exact_value(&self.objective, self.side, &best.lists))
    }
}

#[test]
fn each_prover_finds_the_optimum_of_the_feasible_lists() {
    let forced =
        [&[GameBound, UnreachedCells, TraceCache][..], &[RegretBound, Projection], &[Observations], &[Conflicts]];
    let tunings = forced.map(|pruners| Tuning::only(&[pruners, &[EquivalentPrefixes]].concat()));
    let (mut constrained, mut infeasible) = (0, 0);
    for seed in seeds(42) {
        let rng = &mut Rng::with_seed(seed);
        let (game, kind, size) = random_game(seed, rng);
        let (case, sizes) = (Case::new(&game, (kind, size), true, rng), Sizes { each: usize::MAX, total: size });
        let best = case.best(size);
        for (index, tuning) in tunings.iter().chain([&SCHEDULED]).enumerate() {
            let search = |aim| case.search(tuning, sizes, &aim);
            assert_eq!(search(Aim::Best(Accuracy::EXACT)), best, "seed {seed}, tuning {index}");
            let Some(value) = best.clone().map(Value::exactly) else { continue };
            let meet = |strict| Aim::Meet(Threshold { side: case.side, strict, value: value.clone() });
            assert_eq!([false, true].map(meet).map(search), [best.clone(), None], "seed {seed}, tuning {index}");
        }
        constrained += usize::from(case.is_constrained);
        infeasible += usize::from(best.is_none());
    }
    assert!(constrained > 5 && infeasible > 1, "{constrained} optima were constrained, and {infeasible} infeasible");
    assert!(tunings.iter().zip(forced).all(|(tuning, pruners)| tuning.firings(pruners[0]) > 0));
}

/// With two atoms, lists of size 6 write every table.
#[test]
fn lists_of_any_size_have_the_optimum_of_the_feasible_tables() {
    let tuning = Tuning::only(&[Observations, EquivalentPrefixes]);
    for seed in seeds(24) {
        let rng = &mut Rng::with_seed(seed);
        let game = TestGame::random(rng, 2, [ACTIONS, 1, 1 + seed as usize % 2]);
        let case = Case::new(&game, (StrategyKind::default(), 6), true, rng);
        assert_eq!(case.search(&tuning, Sizes::UNBOUNDED, &Aim::Best(Accuracy::EXACT)), case.best(6), "seed {seed}");
    }
}

#[test]
fn policy_improvement_records_the_best_feasible_lists_of_each_size() {
    let (budget, mut constrained) = (&Budget::default(), 0);
    for seed in seeds(42).filter(|seed| seed % 7 < 5) {
        let rng = &mut Rng::with_seed(seed);
        let (game, kind, size) = random_game(seed, rng);
        let case = Case::new(&game, (kind, size), false, rng);
        let Some(best) = case.best(size) else { continue };
        let problem = SearchProblem {
            constraints: &case.constraints,
            ..SearchProblem::new(&case.objective, case.side, &case.members, budget)
        };
        let role = |_, player: PlayerId| if player.index() < case.members.len() { Role::Free } else { Role::Opponent };
        let each = Vec::from_iter(problem.with_constraint_problems());
        let arenas = Vec::from_iter(
            each.iter().map(|own| own.objective.arena(&[0], own.side, Order::CoalitionFirst, budget, role).unwrap()),
        );
        let relaxations = Vec::from_iter(each.iter().zip(&arenas).map(|(own, arena)| {
            let values = solve::bounds(arena, &own.objective.goal, Effort::new(budget)).unwrap();
            Relaxation::new(own.objective, arena, values, budget).unwrap()
        }));
        let space = WalkSpace::new(&relaxations, &case.members, &case.constraints).unwrap();
        let (upper, mut records) = (best.bounds().middle() * case.side.sign() + 1.0, Records::default());
        let mut improvement = PolicyImprovement::new(&space, Sizes { each: size, total: size }, upper, upper);
        let has_best = |records: &Records, size| {
            let found = records.within(size).map(|step| game.exact_value(&case.objective, case.side, &step.lists));
            found == case.best(size)
        };
        while !(1..=size).all(|size| has_best(&records, size)) {
            assert!(improvement.runs < 200, "seed {seed}: the best lists were not found");
            improvement.round(&mut records, &[], budget).unwrap();
            assert!(records.steps().iter().all(|step| case.is_feasible(&step.lists)), "seed {seed}");
        }
        constrained += usize::from(case.is_constrained);
    }
    assert!(constrained > 4, "only {constrained} optima were constrained");
}
