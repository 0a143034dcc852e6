//! The simplex method for small dense linear programs, in floats or in rationals.

use std::ops::{Add, Div, Mul, Sub};

use smallvec::{SmallVec, smallvec};

use crate::budget::{Budget, Stop};
use crate::number::Rational;

pub type Vector<T> = SmallVec<[T; 16]>;

/// How often a tableau that rounding has spoiled is computed anew.
const REINVERSIONS: usize = 4;

/// A type of number that the simplex method can work in.
pub trait Field:
    Clone + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    /// Anything smaller is rounding noise.
    const NOISE: Self;
}

impl Field for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const NOISE: Self = 1e-14;
}

impl Field for Rational {
    const ZERO: Self = Rational::ZERO;
    const ONE: Self = Rational::ONE;
    const NOISE: Self = Rational::ZERO;
}

pub fn magnitude<T: Field>(number: &T) -> T {
    if *number < T::ZERO { T::ZERO - number.clone() } else { number.clone() }
}

/// A tableau without the basic columns (Chvátal 1983). It has a row for each constraint and then one for each
/// objective; and a column for each free variable, and then one or more right-hand sides.
struct Dictionary<T> {
    rows: usize,
    width: usize,
    cells: SmallVec<[T; 64]>,
    /// The variable of each column and of each constraint. The slack variables come after the others.
    free: Vector<usize>,
    basic: Vector<usize>,
}

impl<T: Field> Dictionary<T> {
    /// The tableau at the origin, with so many `objectives` and right-hand `sides`.
    #[inline]
    fn new([rows, objectives]: [usize; 2], [columns, sides]: [usize; 2], cell: impl Fn(usize, usize) -> T) -> Self {
        let (width, mut cells) = (columns + sides, SmallVec::with_capacity((rows + objectives) * (columns + sides)));
        (0..rows + objectives).for_each(|i| cells.extend((0..width).map(|j| cell(i, j))));
        Dictionary { rows, width, cells, free: (0..columns).collect(), basic: (columns..columns + rows).collect() }
    }

    #[inline]
    fn at(&self, row: usize, column: usize) -> &T {
        &self.cells[row * self.width + column]
    }

    /// The column among `candidates` that improves `objective` most by Dantzig's rule, which is quick; or if it
    /// `may_cycle`, the first by Bland's, which cannot.
    #[inline]
    fn entering(
        &self,
        objective: usize,
        candidates: impl Iterator<Item = usize>,
        may_cycle: bool,
        noise: &T,
    ) -> Option<usize> {
        let (cost, worthwhile) = (|j: usize| self.at(self.rows + objective, j), T::ZERO - noise.clone());
        let prefers = |a: usize, b: usize| if may_cycle { self.free[b] < self.free[a] } else { cost(b) < cost(a) };
        candidates.filter(|&j| *cost(j) < worthwhile).reduce(|a, b| if prefers(a, b) { b } else { a })
    }

    /// The row that limits the column `enter` first: the one of the least `ratio`, and then of the first variable.
    #[inline]
    fn leaving<R: PartialOrd>(&self, enter: usize, ratio: impl Fn(usize) -> R, noise: &T) -> Option<usize> {
        let candidates = (0..self.rows).filter(|&i| self.at(i, enter) > noise).map(|i| (ratio(i), self.basic[i], i));
        candidates.reduce(|a, b| if b < a { b } else { a }).map(|(.., leave)| leave)
    }

    fn pivot(&mut self, leave: usize, enter: usize, budget: &Budget) -> Result<(), Stop> {
        let (width, table) = (self.width, self.cells.as_mut_slice());
        let inverse = T::ONE / std::mem::replace(&mut table[leave * width + enter], T::ONE);
        for cell in &mut table[leave * width..][..width] {
            *cell = cell.clone() * inverse.clone();
        }
        for i in (0..table.len() / width).filter(|&i| i != leave) {
            // A row of rationals can take long.
            if T::NOISE == T::ZERO || i % 32 == 31 {
                budget.check()?;
            }
            let factor = std::mem::replace(&mut table[i * width + enter], T::ZERO);
            if factor == T::ZERO {
                continue;
            }
            for j in 0..width {
                table[i * width + j] = table[i * width + j].clone() - factor.clone() * table[leave * width + j].clone();
            }
        }
        std::mem::swap(&mut self.free[enter], &mut self.basic[leave]);
        Ok(())
    }

    /// Pivots to the optimum of each objective in turn, and says whether it got there. The second right-hand side is the
    /// perturbation.
    fn optimise_in_order(&mut self, noise: &T, budget: &Budget) -> Result<bool, Stop> {
        let (rows, columns) = (self.rows, self.free.len());
        for objective in 0..self.cells.len() / self.width - rows {
            for pivots in 0.. {
                let may_cycle = pivots > 20 * (rows + columns);
                let keeps_earlier = |&j: &usize| (rows..rows + objective).all(|earlier| self.at(earlier, j) <= noise);
                let Some(enter) = self.entering(objective, (0..columns).filter(keeps_earlier), may_cycle, noise) else {
                    break;
                };
                let ratio = |i: usize| {
                    let [limit, shift] = [columns, columns + 1].map(|side| self.at(i, side).clone());
                    let sides = [if limit > *noise { limit } else { T::ZERO }, if may_cycle { T::ZERO } else { shift }];
                    sides.map(|side| side / self.at(i, enter).clone())
                };
                match self.leaving(enter, ratio, noise) {
                    Some(leave) if *noise == T::ZERO || !may_cycle => self.pivot(leave, enter, budget)?,
                    _ => return Ok(false),
                }
            }
        }
        Ok(true)
    }

    /// Reinversion: pivots from the origin straight to `basis`, on the greatest entries. That leaves far less rounding
    /// error than the way by which the basis was found. It is `None` if the basis is singular.
    fn with_basis(mut self, basis: &[usize], noise: &T, budget: &Budget) -> Result<Option<Self>, Stop> {
        let columns = self.free.len();
        for &enter in basis.iter().filter(|&&variable| variable < columns) {
            let leaving = (0..self.rows).filter(|&i| !basis.contains(&self.basic[i]));
            let greatest = leaving.map(|i| (magnitude(self.at(i, enter)), i)).reduce(|a, b| if b > a { b } else { a });
            let Some((_, leave)) = greatest.filter(|(size, _)| size > noise) else { return Ok(None) };
            self.pivot(leave, enter, budget)?;
        }
        Ok(Some(self))
    }

    /// The value of each variable that is no slack.
    fn primal(&self) -> Vector<T> {
        let mut primal: Vector<T> = smallvec![T::ZERO; self.free.len()];
        for (i, &variable) in self.basic.iter().enumerate().filter(|&(_, &variable)| variable < self.free.len()) {
            primal[variable] = self.at(i, self.free.len()).clone();
        }
        primal
    }

    /// The reduced cost of each variable in `objective`. That of a slack is the dual price of its row.
    fn costs(&self, objective: usize) -> Vector<T> {
        let mut costs: Vector<T> = smallvec![T::ZERO; self.free.len() + self.rows];
        self.free.iter().enumerate().for_each(|(j, &own)| costs[own] = self.at(self.rows + objective, j).clone());
        costs
    }
}

/// The `x >= 0` that maximises `profit · x` subject to `entry · x <= limit`, and the dual price of each row. No limit
/// may be negative, so that the origin is feasible. Numbers up to `noise` count as zero. It is `None` if there is no
/// maximum, or if rounding makes the method cycle.
pub fn maximise<T: Field>(
    rows: usize,
    columns: usize,
    entry: impl Fn(usize, usize) -> T,
    limit: impl Fn(usize) -> T,
    profit: impl Fn(usize) -> T,
    noise: T,
    budget: &Budget,
) -> Result<Option<[Vector<T>; 2]>, Stop> {
    let mut table = Dictionary::new([rows, 1], [columns, 1], |i, j| match (i < rows, j < columns) {
        (true, true) => entry(i, j),
        (true, false) => limit(i),
        (false, true) => T::ZERO - profit(j),
        (false, false) => T::ZERO,
    });
    for pivots in 0.. {
        let Some(enter) = table.entering(0, 0..columns, pivots >= 4 * rows, &noise) else { break };
        let ratio = |i: usize| table.at(i, columns).clone() / table.at(i, enter).clone();
        match table.leaving(enter, ratio, &noise) {
            Some(leave) if noise == T::ZERO || pivots <= 50 * (rows + columns) => table.pivot(leave, enter, budget)?,
            _ => return Ok(None),
        }
    }
    Ok(Some([table.primal(), table.costs(0).drain(columns..).collect()]))
}

/// As [`maximise`] without prices, for so many `objectives`: each `profit(objective, column)` is maximised among the
/// optima of those before it. The numbers must be at most about 1 in size.
///
/// Most limits may be 0. They are perturbed symbolically (Charnes 1952), which avoids both cycles and tiny pivots. The
/// result is checked against the given numbers, and is `None` if rounding has moved it by more than `noise`.
pub fn maximise_in_order<T: Field>(
    [rows, columns, objectives]: [usize; 3],
    entry: impl Fn(usize, usize) -> T,
    limit: impl Fn(usize) -> T,
    profit: impl Fn(usize, usize) -> T,
    noise: T,
    budget: &Budget,
) -> Result<Option<Vector<T>>, Stop> {
    let counts = std::iter::successors(Some(T::ONE), |count| Some(count.clone() + T::ONE));
    let perturbation = Vec::from_iter(counts.take(rows).map(|count| T::ONE + T::ONE / count));
    let origin = || {
        Dictionary::new([rows, objectives], [columns, 2], |i, j| match (i < rows, j < columns) {
            (true, true) => entry(i, j),
            (true, false) if j == columns => limit(i),
            (true, false) => perturbation[i].clone(),
            (false, true) => T::ZERO - profit(i - rows, j),
            (false, false) => T::ZERO,
        })
    };
    let is_accurate = |table: &Dictionary<T>| {
        let (x, is_zero) = (table.primal(), |error: T| magnitude(&error) <= noise);
        let slack = |i: usize| (0..columns).fold(limit(i), |left, j| left - entry(i, j) * x[j].clone());
        let has_true_costs = |objective: usize| {
            let costs = table.costs(objective);
            let priced = |j: usize| (0..rows).fold(T::ZERO, |sum, i| sum + costs[columns + i].clone() * entry(i, j));
            (0..columns).all(|j| is_zero(priced(j) - profit(objective, j) - costs[j].clone()))
        };
        (0..rows).map(slack).chain(x.iter().cloned()).all(|own| own + noise.clone() >= T::ZERO)
            && table.free.iter().all(|&variable| variable < columns || is_zero(slack(variable - columns)))
            && (0..objectives).all(has_true_costs)
    };
    let mut table = origin();
    for _ in 0..REINVERSIONS {
        if table.optimise_in_order(&noise, budget)? && is_accurate(&table) {
            return Ok(Some(table.primal()));
        }
        let Some(fresh) = origin().with_basis(&table.basic, &noise, budget)? else { break };
        table = fresh;
    }
    Ok(None)
}
