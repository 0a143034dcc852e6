//! SHIM: the old names. The whole file goes once nobody uses them.
#![allow(unused)]

use super::problem::{Disjunction, MaxObjective};
use super::*;
use crate::budget::{Budget, Stop};
use crate::evaluate::Follower;
use crate::game::{Game, PlayerId, StateId};
use crate::number::Rational;
use crate::objective::Objective;
use crate::solve::Side;

pub use super::{
    MultiObjective as Joint, ParetoVertex as Vertex, SignedValue as Worth, SingleObjective as Aim,
    TurnBasedGame as Contest, WitnessStrategy as Witness, predicates as bounding,
};

// SHIM: use Achievability
pub enum OldVerdict {
    Met(Option<WitnessStrategy>),
    Missed(()),
}
pub use OldVerdict as Verdict;

impl OldVerdict {
    pub fn is_met(&self) -> bool {
        matches!(self, Self::Met(_))
    }
}

// SHIM: use achievability
pub fn decide(game: &TurnBasedGame, clauses: &[Disjunction]) -> Result<OldVerdict, Stop> {
    Ok(match achievability(game, clauses)? {
        Achievability::Achievable(witness) => OldVerdict::Met(witness),
        Achievability::Unachievable(_) => OldVerdict::Missed(()),
    })
}

impl<'a> TurnBasedGame<'a> {
    // SHIM: use for_coalition
    pub fn between(product: &'a Objective, members: &[PlayerId], budget: &'a Budget) -> Result<Option<Self>, Stop> {
        Self::for_coalition(product, members, budget)
    }

    // SHIM: use without_coalition
    pub fn against(game: &'a Game, root: StateId, budget: &'a Budget) -> Self {
        Self::without_coalition(game, root, budget)
    }

    // SHIM: use coalition_has_choice
    pub fn has_choice(&self, coalition: bool) -> Result<bool, Stop> {
        if coalition { self.coalition_has_choice() } else { self.opponents_have_choice() }
    }
}

impl SignedValue {
    // SHIM: use oriented
    pub fn turned(self, side: Side) -> Self {
        self.oriented(side)
    }
}

impl Criterion {
    // SHIM: use value
    pub fn worth(&self, game: &TurnBasedGame, exact: bool) -> Result<SignedValue, Stop> {
        self.value(game, if exact { Numerics::Rationals } else { Numerics::Floats })
    }

    // SHIM: use value_within
    pub fn worth_within(&self, game: &TurnBasedGame, precision: f64) -> Result<SignedValue, Stop> {
        self.value_within(game, precision)
    }

    // SHIM: use with_threshold
    pub fn against(&self, threshold: &Rational) -> (MaxObjective, Rational) {
        self.with_threshold(threshold)
    }
}

impl MultiObjective {
    // SHIM: use until_settled
    pub fn played(&self) -> Objective<'static> {
        self.until_settled()
    }

    // SHIM: use induced_by
    pub fn following(&self, followers: &[Follower], budget: &Budget) -> Result<Self, Stop> {
        self.induced_by(followers, budget)
    }
}
