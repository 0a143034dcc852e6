//! The parts of a rule that several formats show.

use crate::check::{NamedStrategy, Vocabulary};
use crate::game::{ActionDistribution, ActionId};
use crate::number::Rational;

/// One action of a rule, or its fair pick.
pub struct RuleAction {
    /// As the rule spells it.
    pub name: String,
    pub probability: Rational,
    /// For a command, its place and its text.
    pub command: Option<String>,
}

pub fn actions(words: &Vocabulary, distribution: &ActionDistribution) -> Vec<RuleAction> {
    if *distribution == ActionDistribution::Uniform {
        return vec![RuleAction { name: words.distribution(distribution), probability: Rational::ONE, command: None }];
    }
    let described = |(action, probability): (ActionId, &Rational)| RuleAction {
        name: words.actions[action].clone(),
        probability: probability.clone(),
        command: words.commands.get(&action).map(ToString::to_string),
    };
    distribution.probabilities().map(described).collect()
}

pub fn title(strategy: &NamedStrategy) -> String {
    let start = if strategy.strategy.changes_mode() { ", starting in @0" } else { "" };
    format!("{} for {}, size {}{start}", strategy.name, strategy.player, strategy.size())
}
