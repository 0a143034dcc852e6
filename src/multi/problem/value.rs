//! Values of either sign, known by proven bounds and perhaps exactly.

use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Exact, Interval, Rational, Scalar, from_float};
use crate::solve::{self, Arena, Effort, Goal, Side};

/// The numbers to solve with. Floats give proven bounds, and rationals exact values at a higher cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numerics {
    Floats,
    Rationals,
}

/// What is known of a value that may have either sign, and may be infinite either way.
#[derive(Clone, Debug)]
pub struct SignedValue {
    pub bounds: Interval,
    /// The value itself, if it is finite and was computed in rationals.
    pub exact: Option<Rational>,
}

impl Numerics {
    /// Calls `solve` with these numerics, and again with rationals if a value turns out to be beyond the range of
    /// floats.
    pub(in crate::multi) fn or_rationals(
        self,
        solve: impl Fn(Numerics) -> Result<Vec<SignedValue>, Stop>,
    ) -> Result<Vec<SignedValue>, Stop> {
        let values = solve(self)?;
        let is_out_of_range = self == Numerics::Floats && values.iter().any(SignedValue::is_beyond_floats);
        if is_out_of_range { solve(Numerics::Rationals) } else { Ok(values) }
    }
}

impl SignedValue {
    pub fn within(bounds: Interval) -> Self {
        SignedValue { bounds, exact: None }
    }

    pub fn exactly(exact: Exact) -> Self {
        SignedValue { bounds: exact.bounds(), exact: exact.finite().cloned() }
    }

    /// Negates the value for the side that minimises. Doing so twice gives the value back.
    pub fn oriented(self, side: Side) -> Self {
        match side {
            Side::Max => self,
            Side::Min => SignedValue { bounds: self.bounds.negated(), exact: self.exact.map(|x| -x) },
        }
    }

    /// `Max` if the value is +∞, and `Min` if it is −∞.
    pub fn infinity(&self) -> Option<Side> {
        [Side::Max, Side::Min].into_iter().find(|side| self.bounds == Interval::point(side.sign() * f64::INFINITY))
    }

    /// Whether the bounds have overflowed, or are so small that they have lost their digits.
    pub fn is_beyond_floats(&self) -> bool {
        let size = self.bounds.lower.abs().max(self.bounds.upper.abs());
        !self.bounds.is_point() && !(1e-280..f64::INFINITY).contains(&size)
    }

    /// A finite lower bound, if there is one.
    pub fn lower(&self) -> Option<Rational> {
        let lower = self.bounds.lower.min(f64::MAX);
        self.exact.clone().or_else(|| lower.is_finite().then(|| from_float(lower)))
    }

    /// A finite upper bound, if there is one.
    pub fn upper(&self) -> Option<Rational> {
        self.clone().oriented(Side::Min).lower().map(|x| -x)
    }

    /// Whether the value is at least `target`, or above it if `strict`; `None` if the bounds do not tell.
    pub fn meets(&self, target: &Rational, strict: bool) -> Option<bool> {
        if let Some(side) = self.infinity() {
            return Some(side == Side::Max);
        }
        let meets = |x: &Rational| x > target || x == target && !strict;
        let (lower, upper) = (self.lower().is_some_and(|x| meets(&x)), self.upper().is_none_or(|x| meets(&x)));
        (lower == upper).then_some(lower)
    }
}

/// The value of `goal` in each of `states`.
pub fn solve_at(
    arena: &Arena,
    goal: &Goal,
    states: &[StateId],
    numerics: Numerics,
    effort: Effort,
) -> Result<Vec<SignedValue>, Stop> {
    let bounds = solve::bounds(arena, goal, effort)?;
    if numerics == Numerics::Floats {
        return Ok(states.iter().map(|&state| SignedValue::within(bounds[state as usize])).collect());
    }
    let exact = solve::exact(arena, goal, effort, &bounds)?;
    Ok(states.iter().map(|&state| SignedValue::exactly(exact[state as usize].clone())).collect())
}
