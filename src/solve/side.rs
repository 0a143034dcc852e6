//! The two sides of a zero-sum game.

use std::cmp::Ordering;

/// The maximiser or the minimiser. Each may be a coalition of players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Max,
    Min,
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Max => Side::Min,
            Side::Min => Side::Max,
        }
    }

    /// How a value that this side prefers compares with another.
    #[inline]
    pub fn better(self) -> Ordering {
        match self {
            Side::Max => Ordering::Greater,
            Side::Min => Ordering::Less,
        }
    }

    /// Turns values into scores, of which more is better.
    pub fn sign(self) -> f64 {
        self.better() as i8 as f64
    }
}
