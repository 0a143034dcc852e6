//! A conjunctive query in normal form: a target for each of several objectives, all of which one strategy is to meet.

use super::criterion::Predicate;
use super::max_objective::{MaxObjective, RewardForm};
use super::turn_based::TurnBasedGame;
use crate::budget::Stop;
use crate::number::Rational;

/// The three vectors have one entry for each objective.
#[derive(Clone, Default)]
pub struct Conjunction {
    pub objectives: Vec<MaxObjective>,
    pub targets: Vec<Rational>,
    /// Whether the objective must exceed its target, rather than just reach it.
    pub strict: Vec<bool>,
    /// So many of the first objectives are *free*: they need only be finite, and their targets are ignored.
    pub free_count: usize,
}

impl Conjunction {
    pub fn of<'a>(predicates: impl IntoIterator<Item = &'a Predicate<'a>>) -> Self {
        let mut conjunction = Conjunction::default();
        for predicate in predicates {
            let (objective, target) = predicate.criterion.with_threshold(&predicate.threshold);
            conjunction.push(objective, target, predicate.strict);
        }
        conjunction
    }

    pub fn push(&mut self, objective: MaxObjective, target: Rational, strict: bool) {
        self.objectives.push(objective);
        self.targets.push(target);
        self.strict.push(strict);
    }

    /// Makes the first `count` objectives free, for a query that asks for their values.
    pub fn with_free(mut self, count: usize) -> Self {
        self.free_count = count;
        self.strict[..count].fill(false);
        self
    }

    /// The conjunction of the objectives that are not free.
    pub fn constraints(&self) -> Self {
        Conjunction {
            objectives: self.objectives[self.free_count..].to_vec(),
            targets: self.targets[self.free_count..].to_vec(),
            strict: self.strict[self.free_count..].to_vec(),
            free_count: 0,
        }
    }

    /// The target of each objective, and `None` for a free one.
    pub fn binding_targets(&self) -> Vec<Option<Rational>> {
        let binding = |(index, target): (usize, &Rational)| (index >= self.free_count).then(|| target.clone());
        self.targets.iter().enumerate().map(binding).collect()
    }

    pub fn reward_forms(&self, game: &TurnBasedGame) -> Result<Vec<RewardForm>, Stop> {
        self.objectives.iter().map(|objective| objective.reward_form(game)).collect()
    }
}
