//! The two refinements, and lists with modes, against plain enumerations of lists and of tables, for every kind of
//! goal.

use fastrand::Rng;

use super::games::{ACTIONS, TestGame};
use crate::budget::Budget;
use crate::game::{ActionDistribution, Rewards, StateId, set_with};
use crate::number::{Exact, Interval, Numbers, Scalar};
use crate::objective::Objective;
use crate::search::tuning::Pruner::{Conflicts, EquivalentGuards, EquivalentPrefixes, Observations};
use crate::search::tuning::{SCHEDULED, Tuning};
use crate::search::{Accuracy, Aim, SearchProblem, Sizes, StrategyKind, total_size, with_modes_of};
use crate::solve::{Ending, Ends, Forever, Goal, Phase, Side, Threshold, Value};
use crate::strategy::{Classes, Condition, Guard, Mode, Rule, Strategy};

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("NSG_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// A game whose plays need not end, since some rows lead neither to the goal nor to the trap.
fn looping_game(rng: &mut Rng, atoms: usize, actions: [usize; 3]) -> TestGame {
    let states = rng.usize(6..11);
    let observed = Vec::from_iter((0..states).map(|_| rng.usize(..1 << atoms)));
    TestGame::new(&observed, atoms, actions, |_, _| {
        (0..rng.usize(1..4)).map(|_| (rng.usize(..states), rng.u8(1..4))).collect()
    })
}

/// Reachability, safety, a step bound, a reward until the end, a total reward or a long-run average.
fn random_objective<'a>(rng: &mut Rng, game: &'a TestGame) -> Objective<'a> {
    let count = game.game.state_count();
    let [trap, goal] = [2, 1].map(|back| set_with(count, [(count - back) as StateId]));
    let (mut numbers, rows) = (Numbers::default(), game.game.matrix().row_count());
    let values = (0..rows).map(|_| numbers.intern(rng.u8(..4).into())).collect();
    let (rewards, ended) = (Some(Rewards { values, numbers }), Ends { zero: &trap | &goal, ..Ends::default() });
    let goal = match rng.u8(..7) {
        0 | 1 => Goal::reach(goal),
        2 => Goal::total(Ends { zero: trap, ..Ends::default() }, Forever::One, None),
        3 => {
            let phase = Phase { steps: 4, ends: Ends { one: goal.clone(), ..Ends::default() } };
            Goal { phases: vec![phase], ending: Ending::Payoff(Rewards::indicator(&goal)), rewards: None }
        }
        4 => Goal::total(ended, Forever::Infinity, rewards),
        5 => Goal::total(ended, Forever::Sum, rewards),
        _ => Goal::long_run(rewards),
    };
    Objective::new(&game.game, goal, &[0])
}

/// A question whose answer is the best of some profiles.
struct Question<'a> {
    game: &'a TestGame,
    objective: Objective<'a>,
    side: Side,
    kind: StrategyKind,
    best: Exact,
}

impl<'a> Question<'a> {
    fn new(rng: &mut Rng, game: &'a TestGame, kind: StrategyKind, profiles: &[Vec<Strategy>]) -> Self {
        let (objective, side) = (random_objective(rng, game), if rng.bool() { Side::Max } else { Side::Min });
        let values = profiles.iter().map(|lists| game.exact_value(&objective, side, lists));
        let best = if side == Side::Max { values.max() } else { values.min() }.unwrap();
        Question { game, objective, side, kind, best }
    }

    /// The optimum, exactly and within a precision, and the verdicts at it. Returns whether the threshold just beyond
    /// is refuted for every size.
    fn assert_answers(&self, sizes: Sizes, tuning: &Tuning, seed: u64) -> bool {
        let (Question { game, objective, side, .. }, budget) = (self, Budget::default());
        let members = game.members(objective, self.kind);
        let with_modes = with_modes_of(objective, &members, &budget).unwrap();
        let problem = SearchProblem::new(with_modes.as_ref().unwrap_or(objective), *side, &members, &budget);
        let search = |aim| SearchProblem { tuning, ..problem }.search(sizes, &aim);
        let exactly = search(Aim::Best(Accuracy::EXACT));
        let lists = exactly.best.unwrap().lists;
        assert_eq!(exactly.optimum.exact.as_ref(), Some(&self.best), "seed {seed}");
        assert_eq!(game.exact_value(objective, *side, &lists), self.best, "seed {seed}");
        assert!(total_size(&lists) <= sizes.total && lists.iter().all(|list| list.size() <= sizes.each), "seed {seed}");
        let Interval { lower, upper } = search(Aim::Best(Accuracy { precision: 1e-6, exact: false })).optimum.bounds;
        let expected = self.best.bounds();
        assert!(lower <= expected.upper && expected.lower <= upper, "seed {seed}");
        assert!(lower == upper || Interval { lower, upper }.is_within(1e-6), "seed {seed}");
        let [met, beyond] =
            [false, true].map(|strict| Threshold { side: *side, strict, value: Value::exactly(self.best.clone()) });
        assert!(search(Aim::Meet(met.clone())).satisfied && !problem.refutes_any_size(&met, u64::MAX), "seed {seed}");
        let outcome = search(Aim::Meet(beyond.clone()));
        assert!(!outcome.satisfied && outcome.stop.is_none(), "seed {seed}");
        let is_refuted = problem.refutes_any_size(&beyond, u64::MAX);
        assert!(is_refuted || !outcome.holds_at_any_size, "seed {seed}");
        is_refuted
    }
}

#[test]
fn each_refinement_agrees_with_all_lists_within_a_size() {
    let tunings = [Conflicts, Observations].map(|pruner| Tuning::only(&[pruner, EquivalentPrefixes, EquivalentGuards]));
    let mut at_any_size = [0, 0];
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (opponent, fallback) = (rng.usize(1..=ACTIONS), rng.u8(..3) == 0);
        let (game, modes, total) = match seed % 6 {
            0 => (looping_game(rng, 2, [ACTIONS, 1, opponent]), 1, 4),
            1 => (TestGame::random(rng, 3, [ACTIONS, 1, opponent]), 1, 3),
            2 => (looping_game(rng, 2, [ACTIONS, ACTIONS, opponent]), 1, 4),
            3 => (TestGame::with_commands(rng, 1), 1, 3),
            4 => (looping_game(rng, 1, [ACTIONS, 1, opponent]), 2, 4),
            _ => (looping_game(rng, 0, [ACTIONS, ACTIONS, opponent]), 2, 4),
        };
        // A longer run also goes one size further.
        let total = total + usize::from(seed >= 12 && seed % 6 < 2);
        let kind = StrategyKind { modes, fallback, ..StrategyKind::default() };
        let (sizes, mut profiles) = (Sizes { each: total - rng.usize(..2), total }, game.profiles(total, kind));
        profiles.retain(|lists| lists.iter().all(|list| list.size() <= sizes.each));
        let question = Question::new(rng, &game, kind, &profiles);
        for tuning in &tunings {
            at_any_size[usize::from(question.assert_answers(sizes, tuning, seed))] += 1;
        }
    }
    assert!(tunings[0].firings(Conflicts) > 0 && tunings[1].firings(Observations) > 0);
    assert!(at_any_size.iter().all(|&count| count > 0));
}

/// The sequences of distinct `items` that have at least `least` of them.
fn orders<T: Clone>(items: &[T], least: usize) -> Vec<Vec<T>> {
    let mut all = if least == 0 { vec![Vec::new()] } else { Vec::new() };
    for (index, first) in items.iter().enumerate() {
        let rest = orders(&[&items[..index], &items[index + 1..]].concat(), least.saturating_sub(1));
        all.extend(rest.into_iter().map(|rest| [vec![first.clone()], rest].concat()));
    }
    all
}

/// A list for each way to give each valuation of the atoms and the mode a sequence of moves, with their next modes. If
/// all moves are always enabled, one move is enough.
fn lists_of_every_size(classes: &Classes, kind: StrategyKind) -> Vec<Strategy> {
    let (atoms, moves) = (classes.atoms().len(), Vec::from_iter(classes.enabled.keys().copied()));
    let next_modes = || [None].into_iter().chain(kind.usable_modes().map(Some));
    let mut lists = vec![Vec::new()];
    for (bits, mode) in (0..1usize << atoms).flat_map(|bits| (0..kind.modes).map(move |mode| (bits, Mode::new(mode)))) {
        let literal = |atom| match bits >> atom & 1 {
            1 => Condition::Atom(atom),
            _ => Condition::Not(Box::new(Condition::Atom(atom))),
        };
        let guard = Guard::State(Condition::And(
            (0..atoms).map(literal).chain([Condition::Mode(mode), Condition::True]).collect(),
        ));
        let mut sequences = orders(&moves, 0);
        let is_enough =
            |own: &Vec<_>| own.len() == if classes.always_enabled().len() == moves.len() { 1 } else { moves.len() };
        sequences.retain(|own| is_enough(own) || kind.fallback && own.len() < moves.len().min(3));
        let rules = |sequence: &Vec<_>, next_mode| {
            Vec::from_iter(sequence.iter().map(|&action| Rule { next_mode, ..Rule::pure(guard.clone(), action) }))
        };
        let next_modes = next_modes().filter(|&own| own != Some(mode));
        let own = Vec::from_iter(
            next_modes.flat_map(|next| sequences.iter().map(move |own| (own, next))).map(|(a, b)| rules(a, b)),
        );
        lists = lists.iter().flat_map(|before| own.iter().map(move |own| [&before[..], own].concat())).collect();
    }
    let last = if kind.fallback { ActionDistribution::Uniform } else { ActionDistribution::Action(moves[0]) };
    let lasts = next_modes().take(if kind.fallback { usize::MAX } else { 1 });
    let lasts =
        Vec::from_iter(lasts.map(|next_mode| Rule { next_mode, ..Rule::new(Guard::always(false), last.clone()) }));
    lists
        .iter()
        .flat_map(|rules| {
            lasts.iter().map(|last| Strategy { rules: [&rules[..], std::slice::from_ref(last)].concat() })
        })
        .collect()
}

#[test]
fn without_a_size_bound_the_answer_is_that_of_the_best_table() {
    let alone = Tuning::only(&[Observations]);
    for seed in seeds(30) {
        let rng = &mut Rng::with_seed(seed);
        let (opponent, fallback) = (rng.usize(1..=ACTIONS), rng.bool());
        let (game, modes, fallback) = match seed % 5 {
            0 => (looping_game(rng, 2, [ACTIONS, 1, opponent]), 1, fallback),
            1 => (looping_game(rng, 1, [ACTIONS, ACTIONS, opponent]), 1, fallback),
            2 => (looping_game(rng, 1, [ACTIONS, 1, opponent]), 2, false),
            3 => (looping_game(rng, 0, [ACTIONS, 1, opponent]), 2, fallback),
            _ => (TestGame::with_commands(rng, 0), 1, false),
        };
        let (kind, mut profiles) = (StrategyKind { modes, fallback, ..StrategyKind::default() }, vec![Vec::new()]);
        for own in game.classes.iter().map(|classes| lists_of_every_size(classes, kind)) {
            let longer = profiles
                .iter()
                .flat_map(|others| own.iter().map(|list| [&others[..], std::slice::from_ref(list)].concat()));
            profiles = longer.collect();
        }
        let question = Question::new(rng, &game, kind, &profiles);
        for tuning in [&alone, &SCHEDULED] {
            assert!(question.assert_answers(Sizes::UNBOUNDED, tuning, seed), "seed {seed}");
        }
    }
    assert!(alone.firings(Observations) > 0);
}
