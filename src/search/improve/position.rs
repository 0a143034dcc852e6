//! Where a walk stands: solved lists with their advantages. It keeps the records of all the feasible lists that it has
//! stood at.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::advantages::{Advantages, Gains};
use super::estimate::{AppliedList, ChainScore, DecisionId, Evaluation, FloatGame, size_of};
use super::penalties::Penalty;
use super::space::WalkSpace;
use crate::budget::{Budget, Stop};
use crate::search::problem::{Records, SearchedMember, Sizes};
use crate::search::tuning::improving::{estimating, walking};

/// A score for the main objective, and then one for each constraint.
type Scores = SmallVec<[ChainScore; 2]>;

pub struct Position<'a> {
    members: &'a [SearchedMember],
    sizes: Sizes,
    /// No lists score more.
    upper: f64,
    /// Of the main objective, and then of each constraint.
    evaluations: Vec<Evaluation<'a>>,
    /// One for each constraint.
    pub penalties: Vec<Penalty<'a>>,
    pub advantages: Advantages<'a>,
    pub optimism: f64,
    /// The hash of the present decisions, and the scores of those that were tried since the last jump.
    hash: u64,
    tried: FxHashMap<u64, Scores>,
    /// What moving to other lists has lately cost.
    pub solution_work: f64,
    pub records: Records,
}

/// The hash of a set of decisions is the exclusive or of theirs (Zobrist 1970).
fn hash_of(decision: DecisionId) -> u64 {
    Rng::with_seed(decision.into()).u64(..)
}

/// How far `scores` are below `upper` in the main objective, whose game is `game`, plus their `penalties`. It is
/// positive, and larger for lists that fail than for nearly all others.
fn gap(game: &FloatGame, upper: f64, penalties: &[Penalty], scores: &[ChainScore]) -> f64 {
    let ChainScore { score, has_failed } = scores[0];
    let own = (upper - score).max(0.0) + walking::LEAST_GAP * game.unit + if has_failed { game.infinity } else { 0.0 };
    penalties.iter().zip(&scores[1..]).fold(own, |sum, (penalty, &score)| sum + penalty.at(score))
}

/// `score` without its failure, which advantages cannot predict.
fn finite(score: f64) -> ChainScore {
    ChainScore { score, has_failed: false }
}

impl<'a> Position<'a> {
    /// It stands nowhere until it has jumped.
    pub fn new(space: &'a WalkSpace<'a>, sizes: Sizes, upper: f64) -> Self {
        Position {
            members: space.decisions.members,
            sizes,
            upper: upper.clamp(-space.game.infinity, space.game.infinity),
            evaluations: space.games().map(|game| Evaluation::new(game, &space.decisions)).collect(),
            penalties: space.constraints.iter().map(|own| Penalty::new(own, &space.game)).collect(),
            advantages: Advantages::new(&space.decisions, 1 + space.constraints.len()),
            optimism: 0.0,
            hash: 0,
            tried: FxHashMap::default(),
            solution_work: 0.0,
            records: Records::default(),
        }
    }

    fn main(&self) -> &Evaluation<'a> {
        &self.evaluations[0]
    }

    pub fn lists(&self) -> &[AppliedList] {
        &self.main().lists
    }

    pub fn score(&self) -> f64 {
        self.main().at_root.score
    }

    fn scores(&self) -> Scores {
        self.evaluations.iter().map(|own| own.at_root).collect()
    }

    pub fn gap(&self) -> f64 {
        gap(self.main().game, self.upper, &self.penalties, &self.scores())
    }

    /// The gap without what failing adds to it.
    pub fn finite_gap(&self) -> f64 {
        let scores = Scores::from_iter(self.evaluations.iter().map(|own| finite(own.at_root.score)));
        gap(self.main().game, self.upper, &self.penalties, &scores)
    }

    /// By how much the gap would narrow if the objectives had these `gains`.
    pub fn net_gain(&self, gains: &[f64]) -> f64 {
        let constraints = self.penalties.iter().zip(&self.evaluations[1..]).zip(&gains[1..]);
        constraints.fold(gains[0], |sum, ((penalty, own), gain)| {
            sum + penalty.at(finite(own.at_root.score)) - penalty.at(finite(own.at_root.score + gain))
        })
    }

    /// Whether the lists seem to meet all constraints, if a score may be off by so many times its solver's tolerance.
    pub fn is_feasible(&self, doubt: f64) -> bool {
        let mut constraints = self.penalties.iter().zip(&self.evaluations[1..]);
        constraints.all(|(penalty, own)| penalty.may_be_met(own.at_root, doubt * own.solver.tolerance))
    }

    /// Moves the weights of the constraints by a `step`, on a logarithmic scale.
    pub fn reweigh(&mut self, step: f64, rng: &mut Rng) {
        if self.penalties.is_empty() {
            return;
        }
        let (game, own_gap) = (self.main().game, gap(self.main().game, self.upper, &[], &[finite(self.score())]));
        for (penalty, own) in self.penalties.iter_mut().zip(&self.evaluations[1..]) {
            let is_met = penalty.may_be_met(own.at_root, own.solver.tolerance);
            penalty.adapt((own.at_root.score, is_met), step, game, own_gap);
        }
        self.renew_hopes(rng);
    }

    fn renew_hopes(&mut self, rng: &mut Rng) {
        let slopes = Gains::from_iter(self.penalties.iter().map(|own| own.slope(rng)));
        self.evaluations[0].solver.work += self.advantages.weigh(&slopes, rng);
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> usize {
        self.evaluations.iter_mut().map(|own| std::mem::take(&mut own.solver.work)).sum()
    }

    pub fn jump_to(&mut self, lists: Vec<AppliedList>, budget: &Budget) -> Result<(), Stop> {
        self.tried.clear();
        let changes = self.evaluations[0].changes(&lists);
        self.evaluations.iter_mut().for_each(|own| own.replace(lists.clone(), changes.clone()));
        self.solve_precisely(budget)?;
        self.settle(budget)
    }

    /// Makes the next [`Self::move_to`] as precise as a record must be.
    pub fn sharpen(&mut self) {
        self.evaluations.iter_mut().for_each(|own| own.solver.tolerance = estimating::LEAST_TOLERANCE);
    }

    fn solve_precisely(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.sharpen();
        self.evaluations.iter_mut().try_for_each(|own| own.solve(|_| true, budget))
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
        let mut changes = self.evaluations[0].changes(&lists);
        let exchanged = |&(class, new): &(u32, DecisionId)| hash_of(new) ^ hash_of(self.main().taken[class as usize]);
        let hash = changes.iter().map(exchanged).fold(self.hash, |hash, own| hash ^ own);
        // Opponents could steer play to where the lists have changed.
        if changes.is_empty() || is_neutral && !self.evaluations.iter().any(|own| own.has_replies) {
            self.evaluations.iter_mut().for_each(|own| own.replace(lists.clone(), changes.clone()));
            self.hash = hash;
            return self.record(budget).map(|()| true);
        }
        let (game, upper, known) = (self.main().game, self.upper, self.tried.get(&hash).cloned());
        let is_wanted = |scores: &[ChainScore]| gap(game, upper, &self.penalties, scores) <= widest_gap;
        // Each score is too high until it is solved, so the lists are given up at the first that makes them unwanted.
        let is_known = known.is_some();
        let mut scores = known.unwrap_or_else(|| Scores::from_elem(finite(f64::INFINITY), self.evaluations.len()));
        for (index, own) in self.evaluations.iter_mut().enumerate().filter(|_| !is_known) {
            if index == 0 || is_wanted(&scores) {
                scores[index] = own.try_changes(&mut changes, budget)?;
            }
        }
        let mut before = Vec::new();
        for (index, own) in self.evaluations.iter_mut().enumerate() {
            if !is_wanted(&scores) {
                break;
            }
            before.push(own.checkpoint());
            if !is_known {
                own.keep_tried_scores();
            }
            own.replace(lists.clone(), changes.clone());
            let is_still_wanted = |score| {
                scores[index] = score;
                is_wanted(&scores)
            };
            own.solve(is_still_wanted, budget)?;
            scores[index] = own.at_root;
        }
        let has_moved = is_wanted(&scores);
        if has_moved {
            self.settle(budget)?;
        } else {
            self.evaluations.iter_mut().zip(before).for_each(|(own, before)| own.restore(before));
        }
        self.tried.insert(hash, scores);
        Ok(has_moved)
    }

    /// Records the lists that were just solved, and reads their advantages.
    fn settle(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.record(budget)?;
        self.hash = self.main().taken.iter().fold(0, |hash, &decision| hash ^ hash_of(decision));
        self.evaluations.iter_mut().for_each(Evaluation::count_visits);
        self.evaluations[0].solver.work += self.advantages.update(&self.evaluations, self.optimism);
        self.renew_hopes(&mut Rng::with_seed(self.hash));
        let work: usize = self.evaluations.iter().map(|own| own.solver.work).sum();
        self.solution_work = walking::moving_average(self.solution_work, work as f64);
        let (gap, weights) = (self.finite_gap(), [1.0].into_iter().chain(self.penalties.iter().map(|own| own.weight)));
        for (own, weight) in self.evaluations.iter_mut().zip(weights) {
            own.solver.tolerance = estimating::tolerance(gap / (weight * own.game.unit));
        }
        Ok(())
    }

    /// By how many symbols `lists` exceed the bounds of their own members.
    pub fn oversize(&self, lists: &[AppliedList]) -> usize {
        lists.iter().zip(self.members).map(|(list, member)| list.size().saturating_sub(self.sizes.of(member))).sum()
    }

    /// `doubt` is as for [`Self::is_feasible`].
    fn is_record(&self, doubt: f64) -> bool {
        let (size, ChainScore { score, has_failed }) = (size_of(self.lists()), self.main().at_root);
        let fits = size <= self.sizes.total && self.oversize(self.lists()) == 0;
        fits && !has_failed && self.records.wants(size, score) && self.is_feasible(doubt)
    }

    /// A record is solved again first, so that no rounding error stands in the way of later ones.
    fn record(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.is_record(1.0) {
            for own in self.evaluations.iter_mut().filter(|own| own.solver.tolerance > estimating::LEAST_TOLERANCE) {
                let tolerance = std::mem::replace(&mut own.solver.tolerance, estimating::LEAST_TOLERANCE);
                own.solve(|_| true, budget)?;
                own.solver.tolerance = tolerance;
            }
        }
        if self.is_record(0.0) {
            self.records.offer(self.lists().iter().map(AppliedList::strategy).collect(), self.score());
        }
        Ok(())
    }
}
