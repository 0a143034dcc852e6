//! What is known of one value, and thresholds to compare it with.

use std::cmp::Ordering;

use super::{Goal, Side};
use crate::number::{Exact, Interval, Rational, Scalar};

/// Proven bounds on a number, and the number itself if it is known.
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

    pub fn sum(terms: impl IntoIterator<Item = Value>) -> Self {
        terms.into_iter().fold(Value::exactly(Exact::ZERO), |sum, term| match sum.exact.zip(term.exact) {
            Some((a, b)) => Value::exactly(a.plus(&b)),
            None => Value::within(sum.bounds.plus(&term.bounds)),
        })
    }

    /// The exact value if it is known, and else the bound that is optimistic for `side`. That must not be minus
    /// infinity.
    pub(super) fn best_for(&self, side: Side) -> Exact {
        let bound = if side == Side::Max { self.bounds.upper } else { self.bounds.lower };
        self.exact.clone().unwrap_or_else(|| Exact::from_float(bound))
    }

    /// The order of two values, or `None` if what is known of them cannot tell.
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        self.bounds.compare(&other.bounds).or_else(|| Some(self.exact.as_ref()?.cmp(other.exact.as_ref()?)))
    }

    /// Whether it is proved to be worse for `side` than `other`.
    pub fn is_worse(&self, side: Side, other: &Value) -> bool {
        self.compare(other) == Some(side.other().better())
    }

    /// What is known of the worse of two values for `side`.
    pub fn worse(self, side: Side, other: Value) -> Value {
        match self.compare(&other) {
            Some(order) if order == side.better() => other,
            Some(_) => self,
            None => {
                let (a, b) = (side.signed(self.bounds), side.signed(other.bounds));
                Value::within(side.signed(Interval::new(a.lower.min(b.lower), a.upper.min(b.upper))))
            }
        }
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
    /// The side that wants the comparison to hold.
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

/// A value that `side` must reach, or exceed if the threshold is `strict`.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub side: Side,
    pub strict: bool,
    pub value: Value,
}

impl Threshold {
    pub fn new(comparison: Comparison, value: Rational) -> Self {
        Threshold {
            side: comparison.side(),
            strict: comparison.is_strict(),
            value: Value::exactly(Exact::Finite(value)),
        }
    }

    /// The threshold of the other side, which a value meets just if it misses this one.
    pub fn negated(&self) -> Self {
        Threshold { side: self.side.other(), strict: !self.strict, value: self.value.clone() }
    }

    /// Whether the threshold is the probability 0 or 1, which graph analysis decides.
    pub fn is_qualitative(&self, goal: &Goal) -> bool {
        goal.is_probability() && [Interval::ZERO, Interval::ONE].contains(&self.value.bounds)
    }

    /// As [`Self::is_met_by`], for a `value` of `goal`.
    pub fn admits(&self, value: &Value, goal: &Goal) -> Option<bool> {
        // Bounds on a probability are sharp, so a value that is not known to equal 0 or 1 lies strictly between them.
        if self.is_qualitative(goal) && value.compare(&self.value).is_none() {
            return Some((self.value.bounds == Interval::ZERO) == (self.side == Side::Max));
        }
        self.is_met_by(value)
    }

    /// Whether `value` meets the threshold, or `None` if its bounds cannot tell.
    pub fn is_met_by(&self, value: &Value) -> Option<bool> {
        if let Some(order) = value.compare(&self.value) {
            return Some(order == self.side.better() || order == Ordering::Equal && !self.strict);
        }
        // Bounds that only touch the threshold may still decide it.
        let (value, threshold) = (self.side.signed(value.bounds), self.side.signed(self.value.bounds));
        if self.strict {
            (value.upper <= threshold.lower).then_some(false)
        } else {
            (value.lower >= threshold.upper).then_some(true)
        }
    }
}
