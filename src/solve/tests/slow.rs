//! Components that mix slowly, idle or are lost link by link: their bounds must be right and tight, for little work.

use fastrand::Rng;

use super::table::{Table, TableRow, solved, step};
use crate::budget::Budget;
use crate::game::{StateId, StateSet, set_with};
use crate::number::tests::encloses;
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::solve::graph::{ComponentPositions, Subarena, Winning};
use crate::solve::*;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("NSG_SEEDS").map_or(60, |count| count.parse().expect("a number"))
}

/// A game on a line with a sink at each end. Moves go to near states, and some idle, tie, or have a rare outcome.
fn line_game(random: &mut Rng) -> Vec<Vec<Vec<TableRow>>> {
    let (count, shape) = (random.u32(20..60), random.usize(..4));
    let (groups, rows, free) = ([1, 3, 1, 2][shape], [1, 1, 3, 2][shape], random.f64());
    let rare = [30, 1000, 1_000_000][random.usize(..3)];
    let mut state = |own: StateId| {
        if own == 0 || own == count - 1 {
            return vec![vec![step(own)]];
        }
        let (mut shapes, mut outcomes) = (random.fork(), random.fork());
        let mut row = || -> TableRow {
            let reward = if outcomes.f64() < free { 0 } else { outcomes.i32(1..4) };
            let near = (own + outcomes.u32(..5)).saturating_sub(2).clamp(1, count - 2);
            match outcomes.usize(..if shape == 0 { 6 } else { 8 }) {
                0 => (reward, vec![(own - 1, 1), (own + 1, 1), (near, rare)]),
                1 => (reward, vec![(own - 1, outcomes.u64(1..4)), (own + 1, outcomes.u64(1..4))]),
                2..6 => (reward, vec![(own - 1, 1), (own + 1, 1)]),
                _ => (reward, vec![(near, 1)]),
            }
        };
        (0..shapes.usize(1..=groups)).map(|_| (0..shapes.usize(1..=rows)).map(|_| row()).collect()).collect()
    };
    (0..count).map(&mut state).collect()
}

fn goals(table: &Table) -> Vec<Goal> {
    let (last, rewards) = (table.only(table.groups.len() - 1), Some(table.rewards.clone()));
    let until = Ends { zero: &table.only(0) | &last, ..Ends::default() };
    vec![
        Goal::reach(last.clone()),
        Goal::total(Ends { zero: last, ..Ends::default() }, Forever::One, None),
        Goal::total(until.clone(), Forever::Infinity, rewards.clone()),
        Goal::total(until, Forever::Sum, rewards),
    ]
}

/// So few sweeps prove nothing on these games, so all tight bounds come from a guess.
#[test]
fn guessed_bounds_enclose_the_exact_values_and_are_mostly_tight() {
    let (budget, mut open, mut tight) = (Budget::default(), 0, 0);
    for seed in seeds() {
        let table = Table::new(&line_game(&mut Rng::with_seed(seed)));
        for (first, goal) in
            [Side::Max, Side::Min].into_iter().flat_map(|side| goals(&table).into_iter().map(move |own| (side, own)))
        {
            let arena = table.arena(first, false);
            let (_, exact) = solved(&arena, &goal);
            let within = |sweeps| bounds(&arena, &goal, Effort { sweeps, ..Effort::new(&budget) }).unwrap();
            let (guessed, is_tight) = (within(90), |all: &[Interval]| all.iter().all(|own| own.is_within(1e-3)));
            assert!(guessed.iter().zip(&exact).all(|(own, exact)| encloses(*own, exact)), "seed {seed}");
            if !is_tight(&within(7)) {
                (open, tight) = (open + 1, tight + usize::from(is_tight(&guessed)));
            }
        }
    }
    assert!(open > 100 && 10 * tight > 9 * open, "{tight} of {open}");
}

#[test]
fn long_run_averages_on_a_ring_enclose_the_exact_ones() {
    for seed in seeds().step_by(3) {
        let mut states = line_game(&mut Rng::with_seed(seed));
        let last = states.len() - 1;
        (states[0], states[last]) = (vec![vec![step(last as StateId - 1)]], vec![vec![step(1)]]);
        let table = Table::new(&states);
        let goal = Goal::long_run(Some(table.rewards.clone()));
        let (floats, _) = solved(&table.arena(Side::Max, false), &goal);
        assert!(floats.iter().all(|own| own.upper - own.lower < 1e-3), "seed {seed}: {floats:?}");
    }
}

/// A fair walk from 0 to `length`, where each state can also step aside and back. State `length + x` is beside `x`.
fn walk_with_idle_loops(length: StateId) -> Table {
    let state = |own: StateId| match own {
        _ if own == 0 || own == length => vec![vec![step(own)]],
        _ if own > length => vec![vec![step(own - length)]],
        _ => vec![vec![step(own + length)], vec![(1, vec![(own - 1, 1), (own + 1, 1)])]],
    };
    Table::new(&Vec::from_iter((0..2 * length).map(state)))
}

/// Asserts that state 1 has tight bounds around `value`, for the work of few sweeps.
fn assert_quick(arena: &Arena, goal: &Goal, value: Rational) {
    let budget = Budget::default();
    let floats = bounds(arena, goal, Effort::new(&budget)).unwrap();
    assert!(floats[1].is_within(1e-6) && encloses(floats[1], &Exact::Finite(value)), "{:?}", floats[1]);
    let sweeps = budget.spent() as usize / (50 * arena.states().len());
    assert!(sweeps < 200, "{sweeps}");
}

#[test]
fn idle_loops_do_not_slow_down_a_walk() {
    let (length, table) = (2000, walk_with_idle_loops(2000));
    let (last, rewards) = (table.only(length), Some(table.rewards.clone()));
    let (ends, chance) =
        (Ends { zero: &table.only(0) | &last, ..Ends::default() }, Rational::ONE / Rational::from(length));
    let [maximising, minimising] = [Side::Max, Side::Min].map(|side| table.arena(side, false));
    let priorities = (0..2 * length).map(|state| u32::from(state != length)).collect();
    assert_quick(&maximising, &Goal::reach(last.clone()), chance.clone());
    assert_quick(
        &maximising,
        &Goal { phases: Vec::new(), ending: Ending::Parity(priorities), rewards: None },
        chance.clone(),
    );
    assert_quick(
        &minimising,
        &Goal::total(Ends { zero: last, ..Ends::default() }, Forever::One, None),
        Rational::ONE - chance,
    );
    assert_quick(&maximising, &Goal::total(ends.clone(), Forever::Sum, rewards.clone()), Rational::from(length - 1));
    assert_quick(&minimising, &Goal::total(ends, Forever::Infinity, rewards), Rational::from(length - 1));
}

/// Elimination fills this matrix, so the Krylov method has to solve it. By symmetry each side is as likely to come
/// first.
#[test]
fn a_walk_on_a_square_leaves_by_each_side_alike() {
    let side: StateId = 61;
    let state = |own: StateId| match [own % side, own / side].iter().any(|&at| at == 0 || at == side - 1) {
        true => vec![vec![step(own)]],
        false => vec![vec![(0, vec![(own - 1, 1), (own + 1, 1), (own - side, 1), (own + side, 1)])]],
    };
    let (table, budget) = (Table::new(&Vec::from_iter((0..side * side).map(state))), Budget::default());
    let goal = Goal::reach(set_with(table.groups.len(), 0..side));
    let floats = bounds(&table.arena(Side::Max, false), &goal, Effort { sweeps: 10, ..Effort::new(&budget) }).unwrap();
    let middle = floats[floats.len() / 2];
    assert!(middle.is_within(1e-8) && encloses(middle, &Exact::from_float(0.25)), "{middle:?}");
}

/// The end components of `arena`, by their definition: rows that leave their SCC are removed until none does.
fn staying_rows(arena: &Arena) -> StateSet {
    let mut stays =
        set_with(arena.matrix().row_count(), arena.states().iter().flat_map(|&state| arena.all_rows(state)));
    loop {
        let mut component_of = vec![0; arena.capacity()];
        let rows = |state| arena.all_rows(state).filter(|&row| stays[row as usize]);
        let successors = |state| rows(state).flat_map(|row| arena.matrix().successors(row)).copied();
        let visit = |component: &[StateId]| {
            component.iter().for_each(|&state| component_of[state as usize] = component[0]);
            Ok(())
        };
        strongly_connected(arena.capacity(), arena.states(), successors, &Budget::default(), visit).unwrap();
        let is_inside = |state: StateId, row| {
            arena.matrix().successors(row).iter().all(|&to| component_of[to as usize] == component_of[state as usize])
        };
        let kept = set_with(
            stays.len(),
            arena.states().iter().flat_map(|&state| rows(state).filter(move |&row| is_inside(state, row))),
        );
        if kept == stays {
            return stays;
        }
        stays = kept;
    }
}

#[test]
fn end_components_and_almost_sure_winning_are_those_of_the_plain_fixpoints() {
    let budget = Budget::default();
    for seed in 0..10 * seeds().end {
        let table = Table::new(&line_game(&mut Rng::with_seed(seed)));
        let (arena, count) = (table.arena(Side::Max, false), table.groups.len() as StateId);
        assert_eq!(end_components(&arena, &budget).unwrap().1, staying_rows(&arena), "seed {seed}");

        let inner = Vec::from_iter(1..count - 1);
        let positions = ComponentPositions::of(&inner, arena.capacity());
        let subarena = Subarena::new(&arena, &inner, &positions, &budget);
        let won = subarena.almost_surely(Side::Max, |exit| exit > 0, |_| true, |_| false, Winning::AlmostSure).unwrap();
        let mut safe = set_with(arena.capacity(), 1..count);
        for _ in &inner {
            let mut reaching = set_with(arena.capacity(), [count - 1]);
            for &state in inner.iter().chain(inner.iter().rev()).cycle().take(inner.len().pow(2)) {
                let all = |row, set: &StateSet, wanted| {
                    arena.matrix().successors(row).iter().all(|&to| set[to as usize] == wanted)
                };
                let leads_on = |row| all(row, &safe, true) && !all(row, &reaching, false);
                reaching.set(state as usize, safe[state as usize] && arena.can_force(state, Side::Max, leads_on));
            }
            if std::mem::replace(&mut safe, reaching.clone()) == reaching {
                break;
            }
        }
        assert!(won.ones().map(|position| position + 1).chain([count as usize - 1]).eq(safe.ones()), "seed {seed}");
    }
}

/// Four long walks, of which two lead to the others, and a state that leads to all.
#[test]
fn large_components_get_the_same_bounds_on_any_number_of_threads() {
    let length = 600;
    let state = |own: StateId| match (own / length, own % length) {
        (4, 0) => vec![vec![(0, (0..4).map(|walk| (walk * length + 7, 1)).collect())]],
        (4, _) => vec![vec![step(own)]],
        (walk, at) => {
            let below = if at > 0 {
                own - 1
            } else if walk >= 2 {
                own - 2 * length + 99
            } else {
                4 * length + 1
            };
            let above = if at < length - 1 { own + 1 } else { 4 * length + 2 };
            vec![vec![(0, vec![(below, 100 + u64::from(walk)), (above, 101)])]]
        }
    };
    let table = Table::new(&Vec::from_iter((0..4 * length + 3).map(state)));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let goal = Goal::reach(table.only(4 * length as usize + 2));
        pool.install(|| bounds(&table.arena(Side::Max, false), &goal, Effort::new(&Budget::default())).unwrap())
    };
    let alone = on(1);
    assert!(alone.iter().all(|own| own.is_within(1e-6)) && alone[4 * length as usize] != Interval::ZERO);
    assert_eq!(alone, on(3));
}

/// More waves than are kept at once: 300 rings in a row, each of which is left for the next or for a trap.
#[test]
fn a_long_row_of_components_is_solved_in_order() {
    let (ring, end) = (64, 300 * 64);
    let state = |own: StateId| match own % ring {
        _ if own >= end => vec![vec![step(own)]],
        0 => vec![vec![(0, vec![(own + 1, 100), (own + ring, 99), (end + 1, 1)])]],
        at => vec![vec![step(own - at + (at + 1) % ring)]],
    };
    let table = Table::new(&Vec::from_iter((0..end + 2).map(state)));
    let (goal, pool) = (Goal::reach(table.only(end as usize)), rayon::ThreadPoolBuilder::new().num_threads(2).build());
    let floats =
        pool.unwrap().install(|| bounds(&table.arena(Side::Max, false), &goal, Effort::new(&Budget::default())));
    let value = floats.unwrap()[0];
    assert!(value.is_within(1e-6) && (value.middle() - 0.99f64.powi(300)).abs() < 1e-7, "{value:?}");
}
