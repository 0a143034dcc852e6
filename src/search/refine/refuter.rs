//! Conflicts for a whole problem. Lists fail if they miss the threshold or any constraint, so a conflict of any one
//! objective will do.

use rustc_hash::FxHashSet;

use super::conflicts::{Conflict, ConflictFinder};
use crate::budget::{Budget, Stop};
use crate::search::improve::{Action, WalkSpace};

#[derive(Clone)]
pub struct Refuter<'a> {
    /// For the main objective and then for each constraint: its finder, and the score below which lists fail, if any
    /// do.
    finders: Vec<(ConflictFinder<'a>, Option<f64>)>,
}

impl<'a> Refuter<'a> {
    pub fn new(space: &'a WalkSpace<'a>) -> Self {
        let least = [None].into_iter().chain(space.constraints.iter().map(|own| Some(own.threshold)));
        Refuter { finders: space.games().map(|game| ConflictFinder::new(game, &space.decisions)).zip(least).collect() }
    }

    /// From now on, lists fail if they score less than `least` in the main objective.
    pub fn set_threshold(&mut self, least: Option<f64>) {
        self.finders[0].1 = least;
    }

    pub fn work(&self) -> usize {
        self.finders.iter().map(|(finder, _)| finder.work).sum()
    }

    /// The work of one sweep of each game.
    pub fn sweep_work(&self) -> usize {
        self.finders.iter().map(|(finder, _)| finder.sweep_work()).sum()
    }

    fn with_thresholds(&mut self) -> impl Iterator<Item = (&mut ConflictFinder<'a>, f64)> {
        self.finders.iter_mut().filter_map(|(finder, least)| Some((finder, (*least)?)))
    }

    /// `None` unless all lists with the `taken` actions are proved to fail. It then has a conflict, if one is found.
    pub fn refute_prefix(
        &mut self,
        taken: impl Fn(usize) -> Option<Action>,
        budget: &Budget,
    ) -> Result<Option<Option<Conflict>>, Stop> {
        for (finder, least) in self.with_thresholds() {
            if finder.refutes(&taken, least) {
                return finder.conflict(taken, least, budget).map(Some);
            }
        }
        Ok(None)
    }

    /// A conflict that closed lists satisfy, if they can be proved to fail.
    pub fn refute_lists(&mut self, taken: impl Fn(usize) -> Action, budget: &Budget) -> Result<Option<Conflict>, Stop> {
        let mut found = self.with_thresholds().map(|(finder, least)| finder.conflict_of_lists(&taken, least, budget));
        found.find_map(Result::transpose).transpose()
    }

    /// What closed lists do wherever a play of some objective comes. All lists that do the same have their values.
    pub fn trace(&mut self, taken: impl Fn(usize) -> Action) -> Conflict {
        let mut seen = FxHashSet::default();
        let all = self.finders.iter_mut().flat_map(|(finder, _)| finder.trace(&taken));
        all.filter(|literal| seen.insert(literal.class)).collect()
    }
}
