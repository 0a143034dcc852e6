//! The simplex method for small dense linear programs, in floats or in rationals.

use std::ops::{Add, Div, Mul, Sub};

use smallvec::{SmallVec, smallvec};

use crate::budget::{Budget, Stop};
use crate::number::Rational;

pub type Vector<T> = SmallVec<[T; 16]>;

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
    LinearProgram { rows, columns, entry, limit, noise }.maximise_in_order(1, |_, j| profit(j), budget)
}

/// The constraints of [`maximise`].
pub struct LinearProgram<E, L, T> {
    pub rows: usize,
    pub columns: usize,
    pub entry: E,
    pub limit: L,
    pub noise: T,
}

impl<T: Field, E: Fn(usize, usize) -> T, L: Fn(usize) -> T> LinearProgram<E, L, T> {
    /// As [`maximise`], for so many `ranks` of `profit(rank, column)`: each is maximised among the optima of those before it.
    /// The prices are those of the first.
    pub fn maximise_in_order(
        self,
        ranks: usize,
        profit: impl Fn(usize, usize) -> T,
        budget: &Budget,
    ) -> Result<Option<[Vector<T>; 2]>, Stop> {
        let LinearProgram { rows, columns, entry, limit, noise } = self;
        let width = columns + 1;
        let mut table: SmallVec<[T; 64]> = SmallVec::with_capacity((rows + ranks) * width);
        for i in 0..rows {
            table.extend((0..columns).map(|j| entry(i, j)).chain([limit(i)]));
        }
        for rank in 0..ranks {
            table.extend((0..columns).map(|j| T::ZERO - profit(rank, j)).chain([T::ZERO]));
        }
        let mut free: Vector<usize> = (0..columns).collect();
        let mut basic: Vector<usize> = (columns..columns + rows).collect();
        let worthwhile = T::ZERO - noise.clone();
        let mut rank = 0;
        for pivots in 0.. {
            let costs = &table[(rows + rank) * width..][..columns];
            // Dantzig's rule is quick, and Bland's cannot cycle.
            let prefers = |a: usize, b: usize| if pivots < 4 * rows { costs[b] < costs[a] } else { free[b] < free[a] };
            let is_free = |j: usize| (rows..rows + rank).all(|earlier| table[earlier * width + j] <= noise);
            let improving = (0..columns).filter(|&j| costs[j] < worthwhile && is_free(j));
            let Some(enter) = improving.reduce(|a, b| if prefers(a, b) { b } else { a }) else {
                rank += 1;
                if rank == ranks { break } else { continue }
            };
            if noise > T::ZERO && pivots > 50 * (rows + columns) {
                return Ok(None);
            }
            let ratio = |i: usize| (table[i * width + columns].clone() / table[i * width + enter].clone(), basic[i], i);
            let candidates = (0..rows).filter(|&i| table[i * width + enter] > noise).map(ratio);
            let Some((_, _, leave)) = candidates.reduce(|a, b| if b < a { b } else { a }) else { return Ok(None) };
            let inverse = T::ONE / std::mem::replace(&mut table[leave * width + enter], T::ONE);
            let table = table.as_mut_slice();
            for cell in &mut table[leave * width..][..width] {
                *cell = cell.clone() * inverse.clone();
            }
            for i in (0..rows + ranks).filter(|&i| i != leave) {
                // A row of rationals can take long.
                if noise == T::ZERO || i % 32 == 31 {
                    budget.check()?;
                }
                let factor = std::mem::replace(&mut table[i * width + enter], T::ZERO);
                if factor == T::ZERO {
                    continue;
                }
                for j in 0..width {
                    table[i * width + j] =
                        table[i * width + j].clone() - factor.clone() * table[leave * width + j].clone();
                }
            }
            std::mem::swap(&mut free[enter], &mut basic[leave]);
        }
        let [mut primal, mut dual]: [Vector<T>; 2] = [smallvec![T::ZERO; columns], smallvec![T::ZERO; rows]];
        for (j, &variable) in free.iter().enumerate().filter(|&(_, &variable)| variable >= columns) {
            dual[variable - columns] = table[rows * width + j].clone();
        }
        for (i, &variable) in basic.iter().enumerate().filter(|&(_, &variable)| variable < columns) {
            primal[variable] = table[i * width + columns].clone();
        }
        Ok(Some([primal, dual]))
    }
}
