//! The rationals with +∞, the value of an expected reward that never stops growing.

use std::cmp::Ordering;
use std::fmt;

use super::interval::Interval;
use super::rational::{Rational, from_float};
use super::scalar::Scalar;
use super::table::{NumberId, Numbers};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exact {
    Finite(Rational),
    Infinite,
}

impl Exact {
    /// The exact value of a float that is finite or +∞.
    pub fn from_float(value: f64) -> Self {
        if value == f64::INFINITY { Exact::Infinite } else { Exact::Finite(from_float(value)) }
    }

    pub fn finite(&self) -> Option<&Rational> {
        match self {
            Exact::Finite(value) => Some(value),
            Exact::Infinite => None,
        }
    }

    /// Applies `operation` to two finite numbers. If either is infinite, so is the result.
    fn combine(&self, other: &Self, operation: impl Fn(&Rational, &Rational) -> Rational) -> Self {
        self.finite().zip(other.finite()).map_or(Exact::Infinite, |(a, b)| Exact::Finite(operation(a, b)))
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Exact::Finite(value) => value.fmt(f),
            Exact::Infinite => f.write_str("inf"),
        }
    }
}

impl Scalar for Exact {
    const ZERO: Self = Exact::Finite(Rational::ZERO);
    const ONE: Self = Exact::Finite(Rational::ONE);
    const INFINITY: Self = Exact::Infinite;

    fn of(numbers: &Numbers, id: NumberId) -> Self {
        Exact::Finite(numbers.exact(id).clone())
    }

    fn plus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a + b)
    }

    fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a - b)
    }

    fn times(&self, other: &Self) -> Self {
        if *self == Self::ZERO || *other == Self::ZERO { Self::ZERO } else { self.combine(other, |a, b| a * b) }
    }

    fn over(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a / b)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn extreme(self, other: Self, order: Ordering) -> Self {
        if self.cmp(&other) == order { self } else { other }
    }

    fn bounds(&self) -> Interval {
        self.finite().map_or(Interval::INFINITY, Interval::around)
    }
}
