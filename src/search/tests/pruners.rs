//! Each pruner fires, and with it forced on and off the answers are those of a plain enumeration.

use std::sync::LazyLock;

use fastrand::Rng;

use super::games::{ACTIONS, TestGame, action, fraction};
use crate::budget::Budget;
use crate::game::ActionDistribution;
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::search::problem::total_size;
use crate::search::tuning::Pruner::{self, *};
use crate::search::tuning::Tuning;
use crate::search::{Accuracy, Aim, SearchOutcome, SearchProblem, Sizes, StrategyKind, with_modes_of};
use crate::solve::{Comparison, Side, Threshold};
use crate::strategy::{Condition, Guard, Rule, Strategy};

/// A question on a game, with the best value among the lists that were enumerated for it.
struct Case {
    game: TestGame,
    kind: StrategyKind,
    size: usize,
    side: Side,
    best: Rational,
}

impl Case {
    fn new(game: TestGame, kind: StrategyKind, size: usize, side: Side, profiles: &[Vec<Strategy>]) -> Self {
        let values = profiles.iter().map(|lists| game.value(&game.reaching_goal(), side, lists));
        let best = if side == Side::Max { values.max() } else { values.min() }.unwrap();
        Case { game, kind, size, side, best }
    }

    fn deterministic(game: TestGame, recall: bool, size: usize, side: Side) -> Self {
        Case::without_coins(game, StrategyKind { recall, ..StrategyKind::default() }, size, side)
    }

    fn without_coins(game: TestGame, kind: StrategyKind, size: usize, side: Side) -> Self {
        let profiles = game.profiles(size, kind);
        Case::new(game, kind, size, side, &profiles)
    }

    /// A case for one coin, whose first action has each of `probabilities` in turn.
    fn randomised(game: TestGame, probabilities: &[Rational]) -> Self {
        let mut profiles = game.profiles(2, StrategyKind::default());
        for (probability, last) in probabilities.iter().flat_map(|own| (0..ACTIONS).map(move |last| (own, last))) {
            let coin = vec![(action(0, 0), probability.clone()), (action(0, 1), Rational::ONE - probability)];
            for condition in [Condition::True, Condition::Atom(0)] {
                let first = Rule::new(Guard::State(condition), ActionDistribution::Coin(coin.clone()));
                profiles.push(vec![Strategy { rules: vec![first, Rule::pure(Guard::always(false), action(0, last))] }]);
            }
        }
        Case::new(game, StrategyKind { randomised: true, ..StrategyKind::default() }, 2, Side::Max, &profiles)
    }

    /// Runs the search, and checks that its witness fits the size and has the value that it claims.
    fn search(&self, tuning: &Tuning, aim: &Aim) -> SearchOutcome {
        let (objective, budget) = (self.game.reaching_goal(), Budget::default());
        let members = self.game.members(&objective, self.kind);
        let with_modes = with_modes_of(&objective, &members, &budget).unwrap();
        let problem = SearchProblem {
            tuning,
            ..SearchProblem::new(with_modes.as_ref().unwrap_or(&objective), self.side, &members, &budget)
        };
        let outcome = problem.search(Sizes { each: usize::MAX, total: self.size }, aim);
        if let Some(best) = &outcome.best {
            let value = Interval::around(&self.game.value(&objective, self.side, &best.lists));
            assert!(total_size(&best.lists) <= self.size);
            assert!(value.compare(&best.value.bounds).is_none_or(|order| order.is_eq()));
        }
        outcome
    }

    /// Whether some lists are at least as good as `value`, if the search can tell.
    fn reaches(&self, tuning: &Tuning, value: Rational) -> Option<bool> {
        let comparison = if self.side == Side::Max { Comparison::AtLeast } else { Comparison::AtMost };
        let outcome = self.search(tuning, &Aim::Meet(Threshold::new(comparison, value)));
        outcome.stop.is_none().then_some(outcome.satisfied)
    }

    /// Compares the optimum, and the verdicts at the optimum and just beyond it.
    fn assert_agreement(&self, tuning: &Tuning, context: &str) {
        let optimum = self.search(tuning, &Aim::Best(Accuracy::EXACT)).optimum.exact;
        assert_eq!(optimum, Some(Exact::Finite(self.best.clone())), "{context}");
        assert_eq!(self.reaches(tuning, self.best.clone()), Some(true), "{context}");
        let beyond = &self.best + fraction(self.side.sign() as i64, 256);
        assert_eq!(self.reaches(tuning, beyond), Some(false), "{context}");
    }
}

/// Games for one member, for two and for one with recall; and quizzes, in which only some observables matter. Then
/// games with commands, games of all kinds with the fair pick, games for lists with modes, and sure objectives.
static DETERMINISTIC_CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let case = |seed: u64| {
        let rng = &mut Rng::with_seed(seed);
        let (side, opponent) = (if rng.bool() { Side::Max } else { Side::Min }, rng.usize(1..=ACTIONS));
        match seed % 6 {
            0 => Case::deterministic(TestGame::random(rng, 3, [ACTIONS, 1, opponent]), false, 3, side),
            1 => Case::deterministic(TestGame::random(rng, 2, [ACTIONS, 1, opponent]), false, 4, side),
            2 => Case::deterministic(TestGame::random(rng, 2, [ACTIONS, ACTIONS, opponent]), false, 3, side),
            3 => Case::deterministic(TestGame::random(rng, 1, [ACTIONS, 1, opponent]), true, 4, side),
            _ => {
                // The right answer is a random function of the first two of three bits.
                let truth_table = rng.usize(1..15);
                let quiz = TestGame::quiz(3, |bits| truth_table >> (bits % 4) & 1);
                Case::deterministic(quiz, false, rng.usize(2..=4), side)
            }
        }
    };
    // Single atoms cannot say that two bits both hold, so this one needs a compound guard.
    let conjunction = Case::deterministic(TestGame::quiz(2, |bits| usize::from(bits == 0b11)), false, 4, Side::Max);
    let with_commands_or_fallback = |seed: u64| {
        let rng = &mut Rng::with_seed(seed);
        let (side, truth_table) = (if rng.bool() { Side::Max } else { Side::Min }, rng.usize(1..15));
        let (game, size) = match seed % 6 {
            0 => (TestGame::random(rng, 2, [ACTIONS, 1, ACTIONS]), 3),
            1 => (TestGame::quiz(3, |bits| truth_table >> (bits % 4) & 1), rng.usize(2..4)),
            _ => (TestGame::with_commands(rng, 2), 2),
        };
        Case::without_coins(game, StrategyKind { fallback: seed % 6 < 5, ..StrategyKind::default() }, size, side)
    };
    let with_modes = |seed: u64| {
        let (rng, kind) = (&mut Rng::with_seed(seed), StrategyKind { modes: 2, ..StrategyKind::default() });
        Case::without_coins(TestGame::random(rng, 1, [ACTIONS, 1, 1 + seed as usize % 2]), kind, 3, Side::Max)
    };
    let sure = |seed: u64| {
        let (rng, kind) =
            (&mut Rng::with_seed(seed), StrategyKind { fallback: seed % 2 == 1, ..StrategyKind::default() });
        Case::without_coins(TestGame::sure(rng, 2, [ACTIONS, 1, 1 + seed as usize / 2 % 2]), kind, 3, Side::Max)
    };
    let cases = (0..24).map(case).chain([conjunction]).chain((0..18).map(with_commands_or_fallback));
    cases.chain((0..4).map(with_modes)).chain((0..16).map(sure)).collect()
});

/// Tries `pruner` with no others but those that it `needs` to fire, and then all others without it.
fn check_on_deterministic_lists(pruner: Pruner, needs: &[Pruner]) {
    let (on, off) = (Tuning::only(&[needs, &[pruner]].concat()), Tuning::all_except(&[pruner]));
    for (seed, case) in DETERMINISTIC_CASES.iter().enumerate() {
        case.assert_agreement(&on, &format!("seed {seed} with {pruner:?}"));
        case.assert_agreement(&off, &format!("seed {seed} without {pruner:?}"));
    }
    assert!(on.firings(pruner) > 0, "{pruner:?} never fired");
    assert_eq!(off.firings(pruner), 0);
}

/// No enumeration has all probabilities. The search must reach the best value of a grid, and must give one verdict
/// beyond.
fn check_on_boxes(pruner: Pruner, needs: &[Pruner]) {
    let (on, off) = (Tuning::only(&[needs, &[pruner]].concat()), Tuning::all_except(&[pruner]));
    let (grid, mut needs_search) = (Vec::from_iter((1..12).map(|twelfths| fraction(twelfths, 12))), 0);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        // Matching pennies with random odds of winning a match, which calls for a biased coin.
        let odds = [rng.u8(1..12), rng.u8(1..3)];
        let game = TestGame::new(&[1, 0, 0], 1, [ACTIONS, 1, ACTIONS], |_, [own, _, other]| match own == other {
            true => vec![(2, odds[own]), (1, 3), (0, rng.u8(1..3))],
            false => vec![(1, 4), (0, 1)],
        });
        let case = Case::randomised(game, &grid);
        let (below, beyond) = (&case.best - fraction(1, 4096), &case.best + fraction(1, 128));
        for tuning in [&on, &off] {
            assert_eq!(case.reaches(tuning, below.clone()), Some(true), "seed {seed}");
        }
        let verdict = case.reaches(&on, beyond.clone());
        assert!(verdict.is_some() && verdict == case.reaches(&off, beyond), "seed {seed}");
        needs_search += usize::from(Case::randomised(case.game, &[fraction(1, 2)]).best < below);
    }
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let (side, partner) = (if rng.bool() { Side::Max } else { Side::Min }, if seed % 4 == 0 { ACTIONS } else { 1 });
        let pure = Case::deterministic(TestGame::random(rng, 2, [ACTIONS, partner, ACTIONS]), false, 3, side);
        let case = Case { kind: StrategyKind { randomised: true, ..pure.kind }, ..pure };
        let [with, without] =
            [&on, &off].map(|tuning| case.search(tuning, &Aim::Best(Accuracy { precision: 0.04, exact: false })));
        assert_eq!((with.stop, without.stop), (None, None), "seed {seed}");
        let (with, without) = (with.optimum.bounds, without.optimum.bounds);
        assert!(with.compare(&without).is_none_or(|order| order.is_eq()), "seed {seed}");
        assert_ne!(Interval::around(&case.best).compare(&with), Some(side.better()), "seed {seed}");
    }
    assert!(needs_search > 0, "fair coins were always best");
    assert!(on.firings(pruner) > 0, "{pruner:?} never fired");
    assert_eq!(off.firings(pruner), 0);
}

/// Without the pruner a limit may stay unsettled, but no verdict may differ.
fn check_on_supports(pruner: Pruner) {
    let (on, off) = (Tuning::only(&[pruner]), Tuning::all_except(&[pruner]));
    // All games of one round in which each pair of actions repeats the round, loses it or wins it.
    for number in 0..3usize.pow(4) {
        let outcome = |_, [own, _, other]: [usize; 3]| vec![(number / 3usize.pow((2 * own + other) as u32) % 3, 1)];
        let case = Case::randomised(TestGame::new(&[1, 0, 0], 1, [ACTIONS, 1, ACTIONS], outcome), &[fraction(1, 3)]);
        let is_almost_sure = case.best == Rational::ONE;
        assert_eq!(case.reaches(&on, Rational::ONE), Some(is_almost_sure), "game {number}");
        assert_ne!(case.reaches(&off, Rational::ONE), Some(!is_almost_sure), "game {number}");
    }
    assert!(on.firings(pruner) > 0, "{pruner:?} never fired");
    assert_eq!(off.firings(pruner), 0);
}

/// One test for each pruner. The `match` makes a pruner without a test an error.
macro_rules! a_test_for_each {
    ($($name:ident: $pruner:ident by $check:ident $($needs:expr)?;)*) => {
        const _: fn(Pruner) = |pruner| match pruner { $($pruner => (),)* };
        $(#[test]
        fn $name() {
            $check($pruner $(, &$needs)?);
        })*
    };
}

// `EquivalentPrefixes` keeps the other searches short, and hides none of their mistakes.
a_test_for_each! {
    equivalent_guards: EquivalentGuards by check_on_deterministic_lists [EquivalentPrefixes];
    disjunctions: Disjunctions by check_on_deterministic_lists [EquivalentPrefixes];
    dead_rules: DeadRules by check_on_deterministic_lists [EquivalentPrefixes];
    equivalent_prefixes: EquivalentPrefixes by check_on_deterministic_lists [];
    unreached_cells: UnreachedCells by check_on_deterministic_lists [EquivalentPrefixes, GameBound];
    game_bound: GameBound by check_on_deterministic_lists [EquivalentPrefixes];
    unrestricted_bound: UnrestrictedBound by check_on_deterministic_lists [EquivalentPrefixes];
    regret_bound: RegretBound by check_on_deterministic_lists [EquivalentPrefixes];
    required_observables: RequiredObservables by check_on_deterministic_lists [EquivalentPrefixes, RegretBound];
    projection: Projection by check_on_deterministic_lists [EquivalentPrefixes, RegretBound];
    trace_cache: TraceCache by check_on_deterministic_lists [EquivalentPrefixes];
    observations: Observations by check_on_deterministic_lists [EquivalentPrefixes];
    conflicts: Conflicts by check_on_deterministic_lists [EquivalentPrefixes];
    qualitative_supports: QualitativeSupports by check_on_supports;
    parameter_lifting: ParameterLifting by check_on_boxes [];
    smaller_supports: SmallerSupports by check_on_boxes [CuttingPlanes];
    cutting_planes: CuttingPlanes by check_on_boxes [];
}

#[test]
fn all_pruners_together_and_none() {
    for (seed, case) in DETERMINISTIC_CASES.iter().enumerate() {
        case.assert_agreement(&Tuning::all_except(&[]), &format!("seed {seed} with all pruners"));
        if case.size < 4 {
            case.assert_agreement(&Tuning::only(&[]), &format!("seed {seed} without pruners"));
        }
    }
}
