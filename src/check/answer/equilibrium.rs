//! What the user is told about the profile of an equilibrium query.

use super::{NamedStrategy, Number};

/// How one coalition fares under that profile.
#[derive(Clone, Debug)]
pub struct CoalitionPayoff {
    /// The names of its members.
    pub players: Vec<String>,
    /// As in `P [ F "won" ]`.
    pub objective: String,
    pub payoff: Number,
    /// The most that it gains by deviating alone.
    pub regret: Number,
    /// Among natural strategies, a list for each member with which it gains that much, unless that is nothing.
    pub deviation: Vec<NamedStrategy>,
}

impl CoalitionPayoff {
    /// As it is written in the query, `a` or `a,b`.
    pub fn name(&self) -> String {
        self.players.join(",")
    }

    /// The deviation that gains most, of those of `all` coalitions.
    pub fn best_deviation(all: &[CoalitionPayoff]) -> &[NamedStrategy] {
        let gaining = all.iter().rev().filter(|own| !own.deviation.is_empty());
        gaining
            .max_by(|a, b| a.regret.bounds().lower.total_cmp(&b.regret.bounds().lower))
            .map_or(&[], |own| &own.deviation)
    }
}
