//! Stage games against direct definitions, in rationals. Payoffs come from a few small integers, so most games are
//! degenerate.

use fastrand::Rng;

use super::selection::{Outcome, mean, sum};
use super::{Lottery, Selection, Shape, StageGame};
use crate::budget::Budget;
use crate::number::{Rational, to_float};

type Vector = Vec<Rational>;

fn random_game(shape: &[usize], rng: &mut Rng) -> StageGame<Rational> {
    let (shape, greatest) = (Shape(shape.into()), rng.i32(1..6));
    let outcome = |_| Vec::from_iter(shape.0.iter().map(|_| rng.i32(-1..=greatest)).chain([0]));
    let outcomes =
        (0..shape.cell_count()).flat_map(outcome).map(|own| Rational::from(own) / Rational::from(5)).collect();
    StageGame { outcomes, compared: (0..shape.0.len()).collect(), shape, noise: Rational::ZERO }
}

fn dot(a: &[Rational], b: &[Rational]) -> Rational {
    sum(a.iter().zip(b).map(|(a, b)| a * b))
}

fn unit(count: usize, index: usize) -> Vector {
    (0..count).map(|own| Rational::from(u8::from(own == index))).collect()
}

/// The only distribution that is orthogonal to all of `rows`, if there is one; its weights may be negative.
fn solution(rows: &[&Vector], count: usize) -> Option<Vector> {
    let with = |row: &[Rational], right: u8| [row, &[right.into()]].concat();
    let mut table = Vec::from_iter(rows.iter().map(|row| with(row, 0)).chain([with(&vec![Rational::ONE; count], 1)]));
    for column in 0..count {
        let pivot = (column..count).find(|&row| !table[row][column].is_zero())?;
        table.swap(column, pivot);
        let pivot = Vec::from_iter(table[column].iter().map(|own| own / &table[column][column]));
        for row in &mut table {
            *row = row.iter().zip(&pivot).map(|(own, other)| own - other * &row[column]).collect();
        }
        table[column] = pivot;
    }
    Some(table.into_iter().map(|mut row| row.remove(count)).collect())
}

/// Each distribution over `count` things at which enough of `planes` and of the axes meet.
fn corners(mut planes: Vec<Vector>, count: usize) -> Vec<Vector> {
    planes.extend((0..count).map(|index| unit(count, index)));
    planes.sort();
    planes.dedup();
    let subsets = (0u32..1 << planes.len()).filter(|subset| subset.count_ones() as usize == count - 1);
    let chosen =
        |subset: u32| Vec::from_iter((0..planes.len()).filter(|at| subset >> at & 1 == 1).map(|at| &planes[at]));
    let mut all = Vec::from_iter(subsets.filter_map(|subset| solution(&chosen(subset), count)));
    all.retain(|corner| corner.iter().all(|own| *own >= Rational::ZERO));
    all.sort();
    all.dedup();
    all
}

/// For each coalition and two of its actions: in each cell, what it gains by taking the second when told the first.
fn gains(game: &StageGame<Rational>) -> Vec<Vector> {
    let mut all = Vec::new();
    for (own, &actions) in game.shape.0.iter().enumerate() {
        for (told, taken) in (0..actions).flat_map(|told| (0..actions).map(move |taken| (told, taken))) {
            let gain = |cell| match game.shape.action(cell, own) == told {
                true => game.payoff(game.shape.with_action(cell, own, taken), own) - game.payoff(cell, own),
                false => Rational::ZERO,
            };
            all.push((0..game.shape.cell_count()).map(gain).collect());
        }
    }
    all
}

/// A product distribution is a correlated equilibrium just if it is a Nash equilibrium.
fn is_equilibrium(gains: &[Vector], weights: &[Rational]) -> bool {
    gains.iter().all(|gain| dot(gain, weights) <= Rational::ZERO)
}

fn outcome(game: &StageGame<Rational>, weights: &[Rational]) -> Outcome<Rational> {
    mean(weights.iter().enumerate().map(|(cell, weight)| (game.outcome(cell), weight.clone())))
}

/// The best of the `outcomes`, by the definition.
fn best(outcomes: impl Iterator<Item = Outcome<Rational>>, is_fair: bool) -> Outcome<Rational> {
    let key = |own: &Outcome<Rational>| {
        let payoffs = &own[..own.len() - 1];
        let closeness = payoffs.iter().min().unwrap() - payoffs.iter().max().unwrap();
        (is_fair.then_some(closeness), sum(payoffs.iter().cloned()), own.clone())
    };
    outcomes.max_by_key(key).expect("some equilibrium")
}

/// The outcome of the solver's equilibrium, which must be one. Floats must give the same.
fn solved(game: &StageGame<Rational>, selection: Selection) -> Outcome<Rational> {
    let lottery: Lottery<Rational> = game.best_equilibrium(selection, &Budget::default()).unwrap().unwrap();
    let mut weights = vec![Rational::ZERO; game.shape.cell_count()];
    lottery.cells().into_iter().for_each(|(cell, weight)| weights[cell] += weight);
    assert!(sum(weights.iter().cloned()) == Rational::ONE && is_equilibrium(&gains(game), &weights), "{game:?}");
    assert!(selection.is_correlated || lottery.0.len() == 2 || lottery.cells().len() == 1);

    let (exact, outcomes) = (outcome(game, &weights), game.outcomes.iter().map(to_float).collect());
    let floats = StageGame { shape: game.shape.clone(), outcomes, compared: game.compared.clone(), noise: 1e-11 };
    let cells = floats.best_equilibrium(selection, &Budget::default()).unwrap().unwrap().cells();
    let rounded = mean(cells.into_iter().map(|(cell, weight)| (floats.outcome(cell), weight)));
    assert!(exact.iter().zip(rounded).all(|(exact, own)| (to_float(exact) - own).abs() < 1e-9), "{game:?}");
    exact
}

/// The outcomes among which the best Nash equilibrium must be. Those of the corners are the extreme equilibria. Any
/// four that combine freely span a rectangle of payoffs, whose fairest point may lie on an edge.
fn nash_outcomes(game: &StageGame<Rational>) -> Vec<Outcome<Rational>> {
    let ([rows, columns], gains) = ([game.shape.0[0], game.shape.0[1]], gains(game));
    let mixtures = |count: usize, replies: usize, payoff: &dyn Fn(usize, usize) -> Rational| {
        let pairs = (0..replies).flat_map(|one| (0..one).map(move |other| (one, other)));
        corners(pairs.map(|(a, b)| (0..count).map(|own| payoff(own, a) - payoff(own, b)).collect()).collect(), count)
    };
    let xs = mixtures(rows, columns, &|row, column| game.payoff(row * columns + column, 1));
    let ys = mixtures(columns, rows, &|column, row| game.payoff(row * columns + column, 0));
    let result = |x: &Vector, y: &Vector| {
        let weights = Vec::from_iter(x.iter().flat_map(|p| y.iter().map(move |q| p * q)));
        is_equilibrium(&gains, &weights).then(|| outcome(game, &weights))
    };
    let table = Vec::from_iter(xs.iter().map(|x| Vec::from_iter(ys.iter().map(|y| result(x, y)))));
    let extreme = Vec::from_iter(
        table
            .iter()
            .enumerate()
            .flat_map(|(x, line)| line.iter().enumerate().filter_map(move |(y, own)| Some((x, y, own.as_ref()?)))),
    );
    let mut all = Vec::new();
    for (&(x, y, one), &(other_x, other_y, other)) in extreme.iter().flat_map(|a| extreme.iter().map(move |b| (a, b))) {
        if table[x][other_y].is_some() && table[other_x][y].is_some() {
            let nearest = |own: usize| {
                let (low, high) = (one[own].clone().min(other[own].clone()), one[own].clone().max(other[own].clone()));
                let mut moved = one.clone();
                moved[own] = one[1 - own].clone().clamp(low, high);
                moved
            };
            all.extend([one.clone(), nearest(0), nearest(1)]);
        }
    }
    all
}

#[test]
fn the_nash_equilibrium_is_the_best_of_all() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let game = random_game(&[rng.usize(1..=4), rng.usize(2..=3)], rng);
        let outcomes = nash_outcomes(&game);
        for is_fair in [false, true] {
            let found = solved(&game, Selection { is_correlated: false, is_fair });
            assert_eq!(found, best(outcomes.iter().cloned(), is_fair), "seed {seed}: {game:?}");
        }
    }
}

#[test]
fn the_correlated_equilibrium_is_the_best_corner() {
    for seed in 0..60 {
        let shape: &[usize] = if seed % 20 == 0 { &[2, 1, 3] } else { [&[2, 2][..], &[2, 2, 1]][seed as usize % 2] };
        let game = random_game(shape, &mut Rng::with_seed(seed));
        let (gains, count) = (gains(&game), game.shape.cell_count());
        // Where two payoffs are equal, the distance between the greatest and the least has a crease.
        let gap = |(one, other)| (0..count).map(|cell| game.payoff(cell, one) - game.payoff(cell, other)).collect();
        let creases = game.pairs().filter(|(one, other)| one < other).map(gap);
        let mut corners = corners(gains.iter().cloned().chain(creases).collect(), count);
        corners.retain(|corner| is_equilibrium(&gains, corner));
        for is_fair in [false, true] {
            let expected = best(corners.iter().map(|corner| outcome(&game, corner)), is_fair);
            assert_eq!(solved(&game, Selection { is_correlated: true, is_fair }), expected, "seed {seed}: {game:?}");
        }
    }
}

#[test]
fn larger_games_have_equilibria_and_a_mediator_never_hurts() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let (game, is_fair) = (random_game(&[rng.usize(3..=6), rng.usize(3..=5)], rng), seed % 2 == 0);
        let [nash, correlated] = [false, true].map(|is_correlated| solved(&game, Selection { is_correlated, is_fair }));
        assert_eq!(best([nash, correlated.clone()].into_iter(), is_fair), correlated, "seed {seed}");
        solved(&random_game(&[2, 3, 2], rng), Selection { is_correlated: true, is_fair });
    }
}
