//! Values that are refined only as far as a question needs: floats, then finer floats, then rationals.

use std::cmp::Ordering;

use super::{Goal, Side};
use crate::number::{Exact, Interval, Rational, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub bounds: Interval,
    pub exact: Option<Exact>,
}

impl Value {
    pub fn within(bounds: Interval) -> Self {
        Value { bounds, exact: bounds.is_point().then(|| Exact::from_float(bounds.lower)) }
    }

    pub fn exactly(exact: Exact) -> Self {
        Value { bounds: exact.bounds(), exact: Some(exact) }
    }

    /// The value, or else the bound that `side` would like it to be. That is not minus infinity.
    pub(super) fn best_for(&self, side: Side) -> Exact {
        let bound = if side == Side::Max { self.bounds.upper } else { self.bounds.lower };
        self.exact.clone().unwrap_or_else(|| Exact::from_float(bound))
    }

    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        self.bounds.compare(&other.bounds).or_else(|| Some(self.exact.as_ref()?.cmp(other.exact.as_ref()?)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    AtLeast,
    Greater,
}

impl Comparison {
    /// The side that wants it to hold.
    pub fn side(self) -> Side {
        match self {
            Comparison::Less | Comparison::AtMost => Side::Min,
            Comparison::AtLeast | Comparison::Greater => Side::Max,
        }
    }

    pub fn is_strict(self) -> bool {
        matches!(self, Comparison::Less | Comparison::Greater)
    }
}

/// A bar that `side` must reach, or pass if it is `strict`.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub side: Side,
    pub strict: bool,
    pub bar: Value,
}

impl Threshold {
    pub fn new(comparison: Comparison, bar: Rational) -> Self {
        Threshold { side: comparison.side(), strict: comparison.is_strict(), bar: Value::exactly(Exact::Finite(bar)) }
    }

    /// Whether the bar is the probability 0 or 1.
    pub fn is_qualitative(&self, goal: &Goal) -> bool {
        goal.is_probability() && [Interval::ZERO, Interval::ONE].contains(&self.bar.bounds)
    }

    /// Whether a value of `goal` meets the bar, if what is known of it tells.
    pub fn admits(&self, value: &Value, goal: &Goal) -> Option<bool> {
        let by_sharpness = || {
            let inward = if self.bar.bounds == Interval::ZERO { Ordering::Greater } else { Ordering::Less };
            self.is_qualitative(goal).then_some(inward)
        };
        if let Some(order) = value.compare(&self.bar).or_else(by_sharpness) {
            return Some(order == self.side.better() || order == Ordering::Equal && !self.strict);
        }
        // The bounds may touch the bar and still tell.
        let turned = |bounds: Interval| if self.side == Side::Max { bounds } else { bounds.negated() };
        let (value, bar) = (turned(value.bounds), turned(self.bar.bounds));
        if self.strict {
            (value.upper <= bar.lower).then_some(false)
        } else {
            (value.lower >= bar.upper).then_some(true)
        }
    }
}
