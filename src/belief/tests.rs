//! Seeded random pomdps against definitions that know nothing of cut-offs.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;

use super::controller::ControllerNode;
use super::mean::mean;
use super::*;
use crate::budget::{Budget, Cancellation, Stop};
use crate::game::{
    ActionId, Game, JointMoves, Move, PlayerId, Rewards, RowId, Rows, StateId, StateSet, set_of, set_with,
};
use crate::number::{Exact, Interval, Numbers, Rational, Scalar, from_float, to_float};
use crate::objective::Objective;
use crate::solve::{Comparison, Effort, Ending, Ends, Forever, Goal, Phase, Side, Solution, Threshold, Value};

const ACTIONS: u32 = 2;
const STATES: u32 = 7;

fn ratio(numerator: i32, denominator: i32) -> Rational {
    Rational::from(numerator) / Rational::from(denominator)
}

/// The weight of each state after some history. The weights sum to the probability of that history.
type Masses = BTreeMap<StateId, Rational>;

struct RandomPomdp {
    game: Game,
    observations: Vec<u32>,
    /// Neither of its sets is observable.
    ends: Ends,
    rewards: Rewards,
    signed_rewards: Rewards,
}

impl RandomPomdp {
    /// If it `is_finite`, only the first step draws among states that look alike, so it has finitely many beliefs.
    fn new(seed: u64, is_finite: bool) -> Self {
        let (mut random, mut rows, mut of_row) = (Rng::with_seed(seed), Rows::new(Numbers::default()), Vec::new());
        let observations: Vec<u32> = (0..STATES).map(|state| if state == 0 { 0 } else { random.u32(1..3) }).collect();
        for state in 0..STATES {
            // The rows of states that look alike need not be in one order.
            let first = random.u32(..ACTIONS);
            for row in 0..ACTIONS {
                let count = if state == 0 { 3 } else { random.usize(if is_finite { 1..=1 } else { 2..=3 }) };
                let weights: Vec<i32> = (0..count).map(|_| random.i32(1..4)).collect();
                for &weight in &weights {
                    let probability = rows.numbers.intern(ratio(weight, weights.iter().sum()));
                    rows.add(random.u32(1..STATES), probability);
                }
                rows.close();
                of_row.push((first + row) % ACTIONS);
            }
        }
        let table = (0..ACTIONS).map(|own| [Move::Named(ActionId::from_raw(own))].into_iter().collect()).collect();
        let (first_row, moves) =
            ((0..=STATES).map(|own| own * ACTIONS).collect(), JointMoves { players: 1, of_row: of_row.into(), table });
        let game = Game::new(vec![0], first_row, rows.into_matrix(STATES as usize), moves);
        let mut rewards = |least: i32| {
            let mut numbers = Numbers::default();
            let values = (0..STATES * ACTIONS).map(|_| numbers.intern(ratio(random.i32(least..3), 3))).collect();
            Rewards { values, numbers }
        };
        let (rewards, signed_rewards) = (rewards(0), rewards(-2));
        let ends = Ends { zero: set_with(STATES as usize, [STATES - 2]), one: set_with(STATES as usize, [STATES - 1]) };
        RandomPomdp { game, observations, ends, rewards, signed_rewards }
    }

    fn row(&self, state: StateId, action: ActionId) -> RowId {
        self.game.rows(state).find(|&row| self.game.player_row(PlayerId::new(0), row).takes(action)).unwrap()
    }

    /// The expected reward of `action`, and what `masses` become for each observation that follows it.
    fn step(&self, masses: &Masses, action: u32, goal: &Goal) -> (Rational, BTreeMap<u32, Masses>) {
        let (matrix, mut reward, mut next) = (self.game.matrix(), Rational::ZERO, BTreeMap::<u32, Masses>::new());
        for (&state, mass) in masses {
            let row = self.row(state, ActionId::from_raw(action));
            reward += goal.rewards.as_ref().map_or(Rational::ZERO, |own| own.exact(row) * mass);
            for (to, probability) in matrix.row(row) {
                *next.entry(self.observations[to as usize]).or_default().entry(to).or_default() +=
                    mass * matrix.numbers().exact(probability);
            }
        }
        (reward, next)
    }

    /// The best over all histories, for a goal with one phase, of which so many `steps` are left.
    fn over_histories(&self, mut masses: Masses, steps: u32, goal: &Goal, discount: &Rational, side: Side) -> Rational {
        let (Ending::Payoff(payoff), ends) = (&goal.ending, &goal.phases[0].ends) else { unreachable!() };
        let sum = |masses: &Masses, of: &dyn Fn(StateId) -> Rational| {
            masses.iter().fold(Rational::ZERO, |sum, (&state, mass)| sum + mass * of(state))
        };
        if steps == 0 {
            return sum(&masses, &|state| payoff.exact(state).clone());
        }
        let won = sum(&masses, &|state| u8::from(ends.one.contains(state as usize)).into());
        masses.retain(|&state, _| !ends.contains(state));
        let by_action = (0..ACTIONS).map(|action| {
            let (reward, next) = self.step(&masses, action, goal);
            let later =
                next.into_values().map(|own| discount * self.over_histories(own, steps - 1, goal, discount, side));
            later.fold(reward, |sum, own| sum + own)
        });
        won + if side == Side::Max { by_action.max() } else { by_action.min() }.unwrap()
    }

    /// The value of a total `goal`, from all reachable beliefs as plain fractions. Under a `controller` they are paired
    /// with its nodes, and take its actions.
    fn over_all_beliefs(&self, goal: &Goal, side: Side, controller: Option<&[ControllerNode]>) -> Exact {
        let Ending::Total(ends, forever) = &goal.ending else { unreachable!() };
        let mut beliefs = vec![(Masses::new(), 0), (Masses::new(), 1), (Masses::from([(0, Rational::ONE)]), 0)];
        let (mut rows, mut rewards, mut first_row) = (Rows::new(Numbers::default()), Rewards::default(), vec![0]);
        while let Some((belief, node)) = beliefs.get(first_row.len() - 1).cloned() {
            let node = controller.filter(|_| !belief.is_empty()).map(|nodes| &nodes[node]);
            for action in (0..ACTIONS).filter(|&own| node.is_none_or(|node| node.action.unwrap().raw() == own)) {
                let (reward, next) = self.step(&belief, action, goal);
                let mut add = |to: usize, probability: Rational| {
                    let probability = rows.numbers.intern(probability);
                    rows.add(to as StateId, probability);
                };
                if belief.is_empty() {
                    add(0, Rational::ONE);
                }
                for (observation, masses) in next {
                    let (ended, mut rest): (Masses, Masses) = masses.into_iter().partition(|own| ends.contains(own.0));
                    ended.into_iter().for_each(|(state, mass)| add(ends.one.contains(state as usize).into(), mass));
                    let total = rest.values().fold(Rational::ZERO, |sum, own| sum + own);
                    rest.values_mut().for_each(|own| *own /= &total);
                    if !rest.is_empty() {
                        let sees =
                            |to: &usize| self.observations[controller.unwrap()[*to].state as usize] == observation;
                        let following =
                            |node: &ControllerNode| node.successors.iter().map(|own| own.0).find(sees).unwrap();
                        let successor = (rest, node.map_or(0, following));
                        beliefs.extend(Some(successor.clone()).filter(|own| !beliefs.contains(own)));
                        add(beliefs.iter().position(|own| *own == successor).unwrap(), total);
                    }
                }
                rows.close();
                rewards.values.push(rewards.numbers.intern(reward));
            }
            first_row.push(rows.count());
        }
        let (game, budget) =
            (Game::without_players(vec![2], first_row, rows.into_matrix(beliefs.len())), Budget::default());
        let ends = Ends { zero: set_with(beliefs.len(), [0]), one: set_with(beliefs.len(), [1]) };
        let mdp = Objective::new(&game, Goal::total(ends, *forever, goal.rewards.as_ref().map(|_| rewards)), &[2]);
        let arena = mdp.coalition_game(&[2], &[], side.other(), &budget).unwrap();
        Solution::new(&arena, &mdp.goal, Effort::new(&budget)).unwrap().exactly(2).unwrap().exact.unwrap()
    }

    /// Until, safety, the reward until a target, and totals with and without one.
    fn total_goals(&self) -> Vec<Goal> {
        let (until, rewards) =
            (Ends { zero: &self.ends.zero | &self.ends.one, one: StateSet::new() }, Some(&self.rewards));
        vec![
            Goal::total(self.ends.clone(), Forever::Sum, None),
            Goal::total(self.ends.clone(), Forever::One, None),
            Goal::total(until.clone(), Forever::Infinity, rewards.cloned()),
            Goal::total(until, Forever::Sum, rewards.cloned()),
            Goal::total(Ends::default(), Forever::Sum, rewards.cloned()),
        ]
    }

    /// Until, a cumulative reward and an instantaneous one.
    fn bounded_goals(&self, steps: u32) -> Vec<Goal> {
        let goal = |ends, payoff, rewards| Goal {
            phases: vec![Phase { steps, ends }],
            ending: Ending::Payoff(payoff),
            rewards,
        };
        let nothing = Rewards::indicator(&set_of(STATES as usize, |_| false));
        vec![
            goal(self.ends.clone(), Rewards::indicator(&self.ends.one), None),
            goal(Ends::default(), nothing, Some(self.signed_rewards.clone())),
            goal(Ends::default(), self.signed_rewards.select(0..STATES), None),
        ]
    }

    fn question<'a>(&'a self, objective: &'a Objective, side: Side, work: u64) -> BeliefQuestion<'a> {
        BeliefQuestion { objective, side, observations: &self.observations, work }
    }

    /// Checks that the bounds enclose `expected` wherever the work is cut off, and that they end at it. Returns how
    /// often they were still apart.
    fn assert_converges(&self, goal: &Goal, side: Side, expected: &Exact, case: &str) -> usize {
        let (objective, mut apart) = (Objective::new(&self.game, goal.clone(), &[0]), 0);
        for work in [0, 1, 20_000, 300_000, 2_000_000, u64::MAX] {
            let (values, stop) =
                self.question(&objective, side, work).values(|own| own.exact.is_some(), &Budget::default());
            let Value { bounds, exact } = &values[0];
            assert!(encloses(*bounds, expected), "{case}, {side:?}: {bounds:?} after {work} exclude {expected}");
            assert!(stop.is_none() || work < u64::MAX, "{case}, {side:?}: {stop:?}");
            if stop.is_none() {
                assert_eq!(exact.as_ref(), Some(expected), "{case}, {side:?}");
                break;
            }
            apart += 1;
        }
        apart
    }
}

fn encloses(bounds: Interval, value: &Exact) -> bool {
    Exact::from_float(bounds.lower) <= *value && *value <= Exact::from_float(bounds.upper)
}

fn cases(seeds: u64, is_finite: bool) -> impl Iterator<Item = (u64, RandomPomdp, Side)> {
    (0..seeds).map(move |seed| (seed, RandomPomdp::new(seed, is_finite), [Side::Max, Side::Min][seed as usize % 2]))
}

#[test]
fn a_step_bound_gives_the_best_over_all_histories() {
    let mut apart = 0;
    for (seed, pomdp, side) in cases(48, false) {
        let steps = seed as u32 / 2 % 8;
        for (index, goal) in pomdp.bounded_goals(steps).iter().enumerate() {
            let expected = pomdp.over_histories([(0, Rational::ONE)].into(), steps, goal, &Rational::ONE, side);
            apart +=
                pomdp.assert_converges(goal, side, &Exact::Finite(expected), &format!("seed {seed}, goal {index}"));
        }
    }
    assert!(apart > 100, "only {apart} runs were cut off");
}

#[test]
fn finitely_many_beliefs_give_the_exact_value() {
    let (mut apart, mut infinite) = (0, 0);
    for (seed, pomdp, side) in cases(120, true) {
        for (index, goal) in pomdp.total_goals().iter().enumerate() {
            let expected = pomdp.over_all_beliefs(goal, side, None);
            infinite += usize::from(expected == Exact::Infinite);
            apart += pomdp.assert_converges(goal, side, &expected, &format!("seed {seed}, goal {index}"));
        }
    }
    assert!(apart > 100 && infinite > 20, "{apart} runs were cut off, and {infinite} values infinite");
}

/// After n steps, a discount of 1/4 leaves at most 4^-n of a sum that is less than 1.
#[test]
fn discounted_bounds_close_in_on_the_value_of_the_first_steps() {
    let (factor, steps, budget) = (ratio(1, 4), 7, Budget::default());
    for (seed, pomdp, side) in cases(16, false) {
        let first_steps =
            pomdp.over_histories([(0, Rational::ONE)].into(), steps, &pomdp.bounded_goals(steps)[1], &factor, side);
        let tail = Interval::new(-1.0, 1.0).over(&Interval::point(4f64.powi(steps as i32)));
        let expected = Interval::around(&first_steps).plus(&tail);
        let total = Goal::total(Ends::default(), Forever::Sum, Some(pomdp.signed_rewards.clone()));
        let objective = Objective::new(&pomdp.game, total, &[0]).discounted(&factor, &budget).unwrap();
        let is_close = |own: &Value| own.bounds.upper - own.bounds.lower < 1e-7;
        for work in [0, 20_000, 300_000, u64::MAX] {
            let value = pomdp.question(&objective, side, work).values(is_close, &budget).0.remove(0);
            assert_eq!(value.bounds.compare(&expected), None, "seed {seed}: {value:?} after {work}");
            assert!(work < u64::MAX || is_close(&value));
        }
    }
}

/// Where beliefs may be infinitely many, a step bound limits the probability of reaching a target from below, and
/// that of having ended otherwise limits it from above. In a debug build, each two bounds are checked to agree besides.
#[test]
fn unbounded_reachability_lies_between_its_step_bounded_relatives() {
    let mut open = 0;
    for (seed, pomdp, side) in cases(40, false) {
        let (mut goal, start) = (pomdp.bounded_goals(7).remove(0), Masses::from([(0, Rational::ONE)]));
        let least = to_float(&pomdp.over_histories(start.clone(), 7, &goal, &Rational::ONE, side));
        goal.ending = Ending::Payoff(Rewards::indicator(&set_of(STATES as usize, |own| !pomdp.ends.zero[own])));
        let most = to_float(&pomdp.over_histories(start, 7, &goal, &Rational::ONE, side));
        for (index, goal) in pomdp.total_goals().into_iter().enumerate() {
            let objective = Objective::new(&pomdp.game, goal, &[0]);
            let (values, stop) =
                pomdp.question(&objective, side, 3_000_000).values(|own| own.exact.is_some(), &Budget::default());
            let Interval { lower, upper } = values[0].bounds;
            assert!(lower <= upper && (index > 1 || lower <= most && least <= upper), "seed {seed}, goal {index}");
            open += usize::from(stop.is_some());
        }
    }
    assert!(open > 20, "only {open} runs were cut off");
}

#[test]
fn a_controller_attains_the_value_if_the_beliefs_are_finite() {
    let (budget, mut with_memory) = (Budget::default(), 0);
    for (seed, pomdp, side) in cases(60, true) {
        for (index, goal) in pomdp.total_goals().into_iter().enumerate() {
            let objective = Objective::new(&pomdp.game, goal, &[0]);
            let question = pomdp.question(&objective, side, 1_000_000_000);
            let (nodes, goal) = (question.controller(1000, |value| value.exact.is_some(), &budget).1, &objective.goal);
            let (attained, best) =
                (pomdp.over_all_beliefs(goal, side, Some(&nodes)), pomdp.over_all_beliefs(goal, side, None));
            assert_eq!(attained, best, "seed {seed}, goal {index}");
            assert!(nodes.iter().all(|own| own.visits > 0.0));
            let sees = |node: &ControllerNode| pomdp.observations[node.state as usize];
            assert_eq!(nodes[0].visits, 1.0);
            let differ = |a: &ControllerNode, b: &ControllerNode| sees(a) == sees(b) && a.action != b.action;
            with_memory += usize::from(nodes.iter().any(|a| nodes.iter().any(|b| differ(a, b))));
        }
    }
    assert!(with_memory > 20, "only {with_memory} controllers use memory");
}

#[test]
fn a_small_controller_closes_on_itself_and_counts_discounted_visits() {
    let budget = Budget::default();
    for (seed, pomdp, side) in cases(8, false) {
        let total = Objective::new(&pomdp.game, pomdp.total_goals().remove(4), &[0]);
        let objective = total.discounted(&ratio(3, 4), &budget).unwrap();
        let nodes = pomdp.question(&objective, side, 2_000_000).controller(4, |_| false, &budget).1;
        let steps: f64 = nodes.iter().flat_map(|own| &own.successors).map(|own| own.1).sum();
        assert!(nodes.len() <= 3 + 4 && (steps - 3.0).abs() < 1e-6);
        assert!((nodes.iter().map(|own| own.visits).sum::<f64>() - 4.0).abs() < 1e-6, "seed {seed}");
    }
}

#[test]
fn a_stop_keeps_the_bounds_that_were_reached() {
    let endless = |(_, pomdp, side): &(u64, RandomPomdp, Side)| {
        let objective = Objective::new(&pomdp.game, pomdp.total_goals().remove(0), &[0]);
        let (values, stop) = pomdp
            .question(&objective, *side, u64::MAX)
            .values(|own| own.exact.is_some(), &Budget::new(Cancellation::default(), 1, None));
        let Some(Stop::Limit(why)) = stop else { return false };
        assert!(why.contains("the belief MDP needs more than 1 MB") && values[0].bounds != Interval::UNIT, "{why}");
        true
    };
    let (_, pomdp, side) = cases(40, false).find(endless).expect("some beliefs have no end");
    let objective = Objective::new(&pomdp.game, pomdp.total_goals().remove(0), &[0]);
    let (question, cancellation) = (pomdp.question(&objective, side, u64::MAX), Cancellation::default());
    let (values, stop) = question.values(|_| false, &Budget::default().within(Some(Duration::ZERO)));
    assert_eq!((values[0].bounds, stop), (Interval::UNIT, Some(Stop::Timeout)));
    let cancel_once_close = |own: &Value| {
        if own.bounds.is_within(0.5) {
            cancellation.cancel();
        }
        false
    };
    let (values, stop) = question.values(cancel_once_close, &Budget::new(cancellation.clone(), 100, None));
    assert!(stop == Some(Stop::Cancelled) && values[0].bounds.is_within(0.5));
}

#[test]
fn bounds_that_touch_a_threshold_decide_only_what_they_prove() {
    let met = |comparison, lower, upper| {
        is_met(&Threshold::new(comparison, Rational::ZERO), &Value::within(Interval::new(lower, upper)))
    };
    let all = |lower, upper| {
        [Comparison::Less, Comparison::AtMost, Comparison::AtLeast, Comparison::Greater]
            .map(|own| met(own, lower, upper))
    };
    assert_eq!(all(0.0, 0.5), [Some(false), None, Some(true), None]);
    assert_eq!(all(f64::NEG_INFINITY, 0.0), [None, Some(true), None, Some(false)]);
    assert_eq!(all(0.0, 0.0), [Some(false), Some(true), Some(true), Some(false)]);
    assert_eq!(all(0.5, f64::INFINITY), [Some(false), Some(false), Some(true), Some(true)]);
}

#[test]
fn a_mean_encloses_the_exact_one() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let weights: Vec<Rational> =
            (0..random.usize(1..9)).map(|_| ratio(1, 3).pow(random.isize(0..6).pow(4) as _)).collect();
        let total = weights.iter().fold(Rational::ZERO, |sum, own| sum + own);
        let values: Vec<f64> =
            weights.iter().map(|_| (random.f64() - 0.3) * 10f64.powi(random.i32(-300..300))).collect();
        let terms = || weights.iter().map(|own| own / &total).zip(values.iter().copied());
        let exact = terms().fold(Rational::ZERO, |sum, (probability, value)| sum + probability * from_float(value));
        assert!(encloses(mean(terms().map(|(own, value)| (to_float(&own), value))), &Exact::Finite(exact)));
    }
    assert_eq!(mean([(1.0 / 3.0, 0.1); 3].into_iter()), Interval::point(0.1));
}
