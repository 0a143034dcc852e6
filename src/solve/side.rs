//! The two sides of a zero-sum game.

use std::cmp::Ordering;

use crate::number::Interval;

/// The maximiser or the minimiser. Each may be a coalition of players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Max,
    Min,
}

impl Side {
    #[inline]
    pub fn other(self) -> Side {
        match self {
            Side::Max => Side::Min,
            Side::Min => Side::Max,
        }
    }

    /// The result of comparing a value that this side prefers with one that it does not.
    #[inline]
    pub fn better(self) -> Ordering {
        match self {
            Side::Max => Ordering::Greater,
            Side::Min => Ordering::Less,
        }
    }

    /// The factor, 1 or -1, that turns a value into a *score*, of which more is better for this side.
    pub fn sign(self) -> f64 {
        self.better() as i8 as f64
    }

    /// `bounds` times [`Self::sign`]: bounds on a value become bounds on its score, and the other way round.
    pub fn signed(self, bounds: Interval) -> Interval {
        if self == Side::Max { bounds } else { bounds.negated() }
    }

    /// The end of `bounds` that is better for this side.
    #[inline]
    pub fn better_end(self, bounds: Interval) -> f64 {
        self.other().worse_end(bounds)
    }

    /// The end of `bounds` that is worse for this side.
    #[inline]
    pub fn worse_end(self, bounds: Interval) -> f64 {
        if self == Side::Max { bounds.lower } else { bounds.upper }
    }
}
