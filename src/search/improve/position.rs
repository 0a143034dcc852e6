//! Where a walk stands: solved lists with their advantages. It keeps the records of all the lists that it has stood at.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::advantages::Advantages;
use super::estimate::{AppliedList, ChainScore, DecisionId, Evaluation, FloatGame, size_of};
use super::space::WalkSpace;
use crate::budget::{Budget, Stop};
use crate::search::problem::{Records, SearchedMember, Sizes};
use crate::search::tuning::improving::{estimating, walking};

pub struct Position<'a> {
    members: &'a [SearchedMember],
    sizes: Sizes,
    /// No lists score more.
    upper: f64,
    evaluation: Evaluation<'a>,
    pub advantages: Advantages<'a>,
    pub optimism: f64,
    /// The hash of the present decisions, and the scores of those that were tried since the last jump.
    hash: u64,
    tried: FxHashMap<u64, ChainScore>,
    /// What moving to other lists has lately cost.
    pub solution_work: f64,
    pub records: Records,
}

/// The hash of a set of decisions is the exclusive or of theirs (Zobrist 1970).
fn hash_of(decision: DecisionId) -> u64 {
    Rng::with_seed(decision.into()).u64(..)
}

/// How far `score` is below `upper`. It is positive, and larger for lists that fail than for nearly all others.
fn gap(game: &FloatGame, upper: f64, ChainScore { score, has_failed }: ChainScore) -> f64 {
    (upper - score).max(0.0) + walking::LEAST_GAP * game.unit + if has_failed { game.infinity } else { 0.0 }
}

impl<'a> Position<'a> {
    /// It stands nowhere until it has jumped.
    pub fn new(space: &'a WalkSpace<'a>, sizes: Sizes, upper: f64) -> Self {
        Position {
            members: space.decisions.members,
            sizes,
            upper: upper.clamp(-space.game.infinity, space.game.infinity),
            evaluation: Evaluation::new(&space.game, &space.decisions),
            advantages: Advantages::new(&space.decisions),
            optimism: 0.0,
            hash: 0,
            tried: FxHashMap::default(),
            solution_work: 0.0,
            records: Records::default(),
        }
    }

    pub fn lists(&self) -> &[AppliedList] {
        &self.evaluation.lists
    }

    pub fn score(&self) -> f64 {
        self.evaluation.at_root.score
    }

    pub fn gap(&self) -> f64 {
        gap(self.evaluation.game, self.upper, self.evaluation.at_root)
    }

    /// The gap without the penalty for failing, which advantages cannot predict.
    pub fn finite_gap(&self) -> f64 {
        gap(self.evaluation.game, self.upper, ChainScore { has_failed: false, ..self.evaluation.at_root })
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.evaluation.solver.work)
    }

    pub fn jump_to(&mut self, lists: Vec<AppliedList>, budget: &Budget) -> Result<(), Stop> {
        self.tried.clear();
        let changes = self.evaluation.changes(&lists);
        self.evaluation.replace(lists, changes);
        self.solve_precisely(budget)?;
        self.settle(budget)
    }

    /// Makes the next [`Self::move_to`] as precise as a record must be.
    pub fn sharpen(&mut self) {
        self.evaluation.solver.tolerance = estimating::LEAST_TOLERANCE;
    }

    fn solve_precisely(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.sharpen();
        self.evaluation.solve(|_| true, budget)
    }

    /// Moves to `lists` unless their gap is wider than `widest_gap`, and says whether it has. If they are `neutral`,
    /// they differ from the present ones only where no play comes.
    pub fn move_to(
        &mut self,
        lists: Vec<AppliedList>,
        is_neutral: bool,
        widest_gap: f64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let mut changes = self.evaluation.changes(&lists);
        let exchanged =
            |&(class, new): &(u32, DecisionId)| hash_of(new) ^ hash_of(self.evaluation.taken[class as usize]);
        let hash = changes.iter().map(exchanged).fold(self.hash, |hash, own| hash ^ own);
        // Opponents could steer play to where the lists have changed.
        if changes.is_empty() || is_neutral && !self.evaluation.has_replies {
            self.evaluation.replace(lists, changes);
            self.hash = hash;
            return self.record(budget).map(|()| true);
        }
        let (game, upper, known) = (self.evaluation.game, self.upper, self.tried.get(&hash).copied());
        let is_wanted = |score| gap(game, upper, score) <= widest_gap;
        let mut score = known.map_or_else(|| self.evaluation.try_changes(&mut changes, budget), Ok)?;
        if is_wanted(score) {
            let before = self.evaluation.checkpoint();
            if known.is_none() {
                self.evaluation.keep_tried_scores();
            }
            self.evaluation.replace(lists, changes);
            self.evaluation.solve(is_wanted, budget)?;
            score = self.evaluation.at_root;
            if is_wanted(score) { self.settle(budget)? } else { self.evaluation.restore(before) }
        }
        self.tried.insert(hash, score);
        Ok(is_wanted(score))
    }

    /// Records the lists that were just solved, and reads their advantages.
    fn settle(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.record(budget)?;
        self.hash = self.evaluation.taken.iter().fold(0, |hash, &decision| hash ^ hash_of(decision));
        self.evaluation.count_visits();
        self.evaluation.solver.work +=
            self.advantages.update(&self.evaluation, self.optimism, &mut Rng::with_seed(self.hash));
        self.solution_work = walking::moving_average(self.solution_work, self.evaluation.solver.work as f64);
        self.evaluation.solver.tolerance = estimating::tolerance(self.finite_gap() / self.evaluation.game.unit);
        Ok(())
    }

    /// By how many symbols `lists` exceed the bounds of their own members.
    pub fn oversize(&self, lists: &[AppliedList]) -> usize {
        lists.iter().zip(self.members).map(|(list, member)| list.size().saturating_sub(self.sizes.of(member))).sum()
    }

    fn is_record(&self) -> bool {
        let (size, ChainScore { score, has_failed }) = (size_of(self.lists()), self.evaluation.at_root);
        let fits = size <= self.sizes.total && self.oversize(self.lists()) == 0;
        fits && !has_failed && self.records.wants(size, score)
    }

    /// A record is solved again first, so that no rounding error stands in the way of later ones.
    fn record(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.is_record() && self.evaluation.solver.tolerance > estimating::LEAST_TOLERANCE {
            let tolerance = self.evaluation.solver.tolerance;
            self.solve_precisely(budget)?;
            self.evaluation.solver.tolerance = tolerance;
        }
        if self.is_record() {
            self.records.offer(self.lists().iter().map(AppliedList::strategy).collect(), self.score());
        }
        Ok(())
    }
}
