//! What a search knows of its question. The enumeration, local search, the search for probabilities and tidying all
//! propose lists; a [`Judge`] solves them, bounds them and keeps the incumbent.
//!
//! What a judge wants may shrink as it accepts findings, but never grows, so whatever is pruned stays pruned. Lists are
//! evaluated in parallel through `&self`, and accepted in a fixed order through `&mut self`, so the number of threads
//! changes no outcome.

use rayon::prelude::*;

use super::problem::{ListProfile, ParameterBox, ParametricProfile, UpperScores};
use super::prune::RegretLimit;
use super::tables::{FamilyGame, Losses};
use crate::budget::Stop;
use crate::strategy::{ClassSet, Strategy};

/// What is proved of all completions of a prefix.
pub struct PrefixBound {
    pub upper: UpperScores,
    /// The cells of the open list that can affect the value, if they are known.
    pub reached: Option<ClassSet>,
}

/// What is proved of all tables of a family.
pub struct FamilyBound {
    pub upper: UpperScores,
    /// They are given if they were asked for.
    pub losses: Option<Losses>,
}

/// The methods that have a default only make a search faster or its witness shorter.
pub trait Judge: Sync {
    /// What the evaluation of closed lists has shown.
    type Finding: Send;

    /// Whether lists whose scores are at most `upper` may still be of interest.
    fn wants(&self, upper: &[f64]) -> bool;

    /// Solves closed lists. `None` if there is nothing to record. If they have searched coins and other probabilities
    /// may be of interest, the judge keeps them for [`search_probabilities`](super::parametric::search_probabilities).
    fn evaluate(&self, profile: ListProfile) -> Result<Option<Self::Finding>, Stop>;

    fn accept(&mut self, finding: Self::Finding) -> Result<(), Stop>;

    /// Bounds the completions of a profile whose last list is open. `None` if none of them is wanted.
    fn bound_prefix(&self, profile: &ListProfile) -> Result<Option<PrefixBound>, Stop>;

    /// Bounds the tables of the family of `game`, and if it `guides`, says how they lose. `None` if none is wanted.
    fn bound_family(&self, game: &FamilyGame, guides: bool) -> Result<Option<FamilyBound>, Stop> {
        let losses = guides.then(|| self.relevant_classes(game).map(|own| Losses::unknown(game, own))).transpose()?;
        Ok(Some(FamilyBound { upper: UpperScores::new(), losses }))
    }

    /// The members and classes in which it matters what the tables of `game` do, nearest first. Mostly those are where
    /// play comes.
    fn relevant_classes(&self, game: &FamilyGame) -> Result<Vec<(usize, usize)>, Stop> {
        game.reached_classes()
    }

    /// The best lists so far, from which local search and tidying start.
    fn best_lists(&self) -> Option<&[Strategy]>;

    /// How often the incumbent has improved.
    fn improvements(&self) -> usize;

    /// Whether the incumbent answers the question, so that no other lists are wanted whatever their scores.
    fn is_satisfied(&self) -> bool;

    /// The regret bound of list number `member`, and the greatest regret that a wanted list may have.
    fn regret_limit(&self, _member: usize) -> Option<RegretLimit<'_>> {
        None
    }

    /// Whether closed lists are known to be worse than the best ones without being solved.
    fn is_worse_than_best(&self, _profile: &ListProfile) -> bool {
        false
    }

    /// Bounds the scores over a box of probabilities. `None` if no point of it is wanted, and no scores if nothing is
    /// known.
    fn bound_box(&self, _parametric: &ParametricProfile, _region: &ParameterBox) -> Result<Option<UpperScores>, Stop> {
        Ok(Some(UpperScores::new()))
    }

    /// Solves the lists at some point of `region`. It may lower the box's bound, `upper`, drop parts of the box in
    /// which no point is wanted, and say where to split it. It is the box with this `number` among those of its
    /// profile.
    fn explore_box(
        &self,
        parametric: &ParametricProfile,
        region: &mut ParameterBox,
        _upper: &mut UpperScores,
        _number: usize,
    ) -> Result<Option<Self::Finding>, Stop> {
        self.evaluate(parametric.sample(region))
    }

    /// Whether it searches a coin's probabilities down to 0, so that it need not be shown the smaller supports.
    fn covers_smaller_supports(&self) -> bool {
        false
    }

    /// Whether `upper` is so close to a threshold without tolerance that splitting boxes is unlikely to tell them
    /// apart.
    fn is_near_tie(&self, _upper: &[f64]) -> bool {
        false
    }

    /// Solves a simplification of the best lists. `None` unless it guarantees as much as they do.
    fn evaluate_simpler(&self, _profile: ListProfile) -> Result<Option<Self::Finding>, Stop> {
        Ok(None)
    }

    /// Puts a finding of [`Self::evaluate_simpler`] in the place of the best lists.
    fn replace_best(&mut self, finding: Self::Finding) -> Result<(), Stop> {
        self.accept(finding)
    }
}

/// Evaluates `profiles` in parallel, and accepts the findings in order.
pub fn judge_batch(judge: &mut impl Judge, profiles: Vec<ListProfile>) -> Result<(), Stop> {
    let findings = profiles.into_par_iter().with_max_len(1).map(|profile| judge.evaluate(profile));
    findings.collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten().try_for_each(|finding| judge.accept(finding))
}
