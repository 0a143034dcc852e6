//! Zero-sum matrix games. A float solution only suggests mixed strategies; the bounds are what those provably secure.

use std::ops::Add;

use super::mean::weighted_mean;
use super::simplex::{Field, Vector, maximise};
use crate::budget::{Budget, Stop};
use crate::number::{Exact, Interval, Rational, Scalar};
use crate::solve::Side;

/// A view of a matrix, transposed if need be so that Max picks the row.
struct Oriented<'a, S> {
    entries: &'a [S],
    rows: usize,
    columns: usize,
    strides: [usize; 2],
}

impl<'a, S> Oriented<'a, S> {
    fn new(entries: &'a [S], width: usize, side: Side) -> Self {
        let height = entries.len() / width;
        match side {
            Side::Max => Oriented { entries, rows: height, columns: width, strides: [width, 1] },
            Side::Min => Oriented { entries, rows: width, columns: height, strides: [1, width] },
        }
    }

    fn at(&self, row: usize, column: usize) -> &S {
        &self.entries[row * self.strides[0] + column * self.strides[1]]
    }

    /// The columns whose entries are all `finite`. Max can give every row some weight, so Min must avoid the others.
    fn columns_where(&self, finite: impl Fn(&S) -> bool) -> Vector<usize> {
        (0..self.columns).filter(|&column| (0..self.rows).all(|row| finite(self.at(row, column)))).collect()
    }
}

/// Optimal mixed strategies for the rows (Max) and for the columns (Min), by linear programming. It is `None` if the
/// matrix is empty, or if floats fail.
pub fn optimal<T: Field>(
    rows: usize,
    columns: usize,
    budget: &Budget,
    entry: impl Fn(usize, usize) -> T,
) -> Result<Option<[Vector<T>; 2]>, Stop> {
    let all = || (0..rows).flat_map(|i| (0..columns).map(move |j| (i, j))).map(|(i, j)| entry(i, j));
    let Some(least) = all().reduce(|a, b| if b < a { b } else { a }) else { return Ok(None) };
    let spread = all().fold(least.clone(), |a, b| if b > a { b } else { a }) - least.clone();
    let spread = if spread > T::ZERO { spread } else { T::ONE };
    // With entries moved into [1, 2], Min's strategy is the optimum of "max Σy with Ay <= 1", normalised.
    let moved = |i, j| (entry(i, j) - least.clone()) / spread.clone() + T::ONE;
    let solution = maximise(rows, columns, moved, |_| T::ONE, |_| T::ONE, T::NOISE, budget)?;
    let Some([primal, dual]) = solution else { return Ok(None) };
    let mut mixes = [dual, primal];
    for mix in &mut mixes {
        let Some(sum) = mix.iter().filter(|&weight| *weight > T::NOISE).cloned().reduce(Add::add) else {
            return Ok(None);
        };
        for weight in mix {
            *weight = if *weight > T::NOISE { weight.clone() / sum.clone() } else { T::ZERO };
        }
    }
    Ok(Some(mixes))
}

/// Bounds on the value of the game whose `entries` are written in lines of `width`, of which `side` picks one.
pub fn bounds(entries: &[Interval], width: usize, side: Side, budget: &Budget) -> Result<Interval, Stop> {
    let game = Oriented::new(entries, width, side);
    // These are the columns that may be finite, and those that are known to be.
    let open = game.columns_where(|entry| entry.lower < f64::INFINITY);
    let finite = game.columns_where(|entry| entry.upper < f64::INFINITY);
    let least = |values: &mut dyn Iterator<Item = f64>| values.fold(f64::INFINITY, f64::min);
    let most = |values: &mut dyn Iterator<Item = f64>| values.fold(f64::NEG_INFINITY, f64::max);
    // Pure strategies give bounds at once, and these meet if there is a saddle point.
    let (mut pure, mut noise) = (Interval::ANY, 0.0f64);
    for i in 0..game.rows {
        pure.lower = pure.lower.max(open.iter().map(|&j| game.at(i, j).lower).fold(f64::INFINITY, f64::min));
    }
    for &j in &finite {
        let worst = (1..game.rows).fold(*game.at(0, j), |worst, i| worst.extreme(*game.at(i, j), Side::Max.better()));
        if worst.upper < pure.upper {
            (pure.upper, noise) = (worst.upper, worst.upper - worst.lower);
        }
    }
    if finite.is_empty() || pure.upper - pure.lower <= noise + 8.0 * f64::EPSILON * pure.upper.abs() {
        return Ok(pure);
    }
    let mixes = optimal(game.rows, finite.len(), budget, |i, j| game.at(i, finite[j]).middle())?;
    // Entries at the ends of the floats can leave weights that are no distribution.
    let usable = |mixes: &[Vector<f64>; 2]| mixes.iter().all(|mix| mix.iter().sum::<f64>() > 0.5);
    let Some([x, y]) = mixes.filter(usable) else { return Ok(pure) };
    // The weights sum to 1 only up to rounding.
    let slack = [(game.rows + game.columns) as f64 * f64::EPSILON; 2];
    let support = |mix: &[f64]| mix.iter().copied().enumerate().filter(|&(_, w)| w > 0.0).collect::<Vector<_>>();
    let (x, y) = (support(&x), support(&y));
    let against = |j: usize| weighted_mean(x.iter().map(|&(i, w)| (w, *game.at(i, j))), slack).lower;
    let facing = |i: usize| weighted_mean(y.iter().map(|&(j, w)| (w, *game.at(i, finite[j]))), slack).upper;
    Ok(pure.meet(Interval::new(least(&mut open.iter().map(|&j| against(j))), most(&mut (0..game.rows).map(facing)))))
}

/// As [`bounds`], in rationals.
pub fn exact(entries: &[Exact], width: usize, side: Side, budget: &Budget) -> Result<Exact, Stop> {
    let game = Oriented::new(entries, width, side);
    let finite = game.columns_where(|entry| entry.finite().is_some());
    let entry = |i: usize, j: usize| game.at(i, finite[j]).finite().expect("a finite column").clone();
    let Some([_, y]) = optimal(game.rows, finite.len(), budget, entry)? else { return Ok(Exact::Infinite) };
    let facing = |i| y.iter().enumerate().fold(Rational::ZERO, |sum, (j, weight)| sum + weight * entry(i, j));
    Ok(Exact::Finite((0..game.rows).map(facing).max().expect("a row")))
}
