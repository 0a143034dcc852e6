//! The unfolding, with proven bounds on the score of each belief. They start as its cut-offs, and only ever tighten.
//!
//! A lower bound is always one that some strategy attains, and not merely approaches. Thresholds rely on that.

use super::cache::LearningTime;
use super::mean::mean;
use super::optimistic::OptimisticCutoff;
use super::pessimistic::{PessimisticCutoff, is_clearly_better};
use super::pomdp::{ClassPosition, ENDS, Pomdp};
use super::unfolding::{BeliefChoice, BeliefId, Unfolding};
use crate::budget::{Budget, Stop};
use crate::number::{Interval, Scalar};
use crate::solve::Effort;

pub struct BoundedBeliefs<'a> {
    pub unfolding: Unfolding<'a>,
    /// The belief of each root of the objective, which is sure of that state.
    pub roots: Vec<BeliefId>,
    pub budget: &'a Budget,
    bounds: Vec<Interval>,
    /// The lower bound of each belief from alpha vectors alone.
    by_vectors: Vec<f64>,
    optimistic: OptimisticCutoff,
    pessimistic: PessimisticCutoff,
    now: LearningTime,
    /// When each belief was last compared with what the cut-offs have learnt.
    compared: Vec<LearningTime>,
}

fn width(bounds: Interval) -> f64 {
    if bounds.is_point() { 0.0 } else { bounds.upper - bounds.lower }
}

impl<'a> BoundedBeliefs<'a> {
    /// `effort` is for the values that the cut-offs start from.
    pub fn new(pomdp: &'a Pomdp<'a>, effort: Effort<'a>) -> Result<Self, Stop> {
        let (budget, optimistic) = (effort.budget, OptimisticCutoff::new(pomdp, effort)?);
        let pessimistic = PessimisticCutoff::new(pomdp, &optimistic.after_action, effort)?;
        let mut unfolding = Unfolding::new(pomdp, budget)?;
        let roots = pomdp
            .roots()
            .iter()
            .map(|&root| budget.check().and_then(|()| unfolding.certainty(pomdp.place(root), budget)));
        let roots = roots.collect::<Result<_, _>>()?;
        let (bounds, by_vectors, compared) = Default::default();
        let mut beliefs =
            BoundedBeliefs { unfolding, roots, budget, bounds, by_vectors, optimistic, pessimistic, now: 0, compared };
        beliefs.cut_off_new()?;
        Ok(beliefs)
    }

    pub fn bounds(&self, id: BeliefId) -> Interval {
        self.bounds[id as usize]
    }

    /// The distance between the bounds of a belief.
    pub fn gap(&self, id: BeliefId) -> f64 {
        width(self.bounds(id))
    }

    /// The same for the lower bound from alpha vectors. Only those carry over to other beliefs, so they can be worth
    /// improving even in a belief whose value is known.
    pub fn gap_of_vectors(&self, id: BeliefId) -> f64 {
        width(Interval { lower: self.by_vectors[id as usize], ..self.bounds(id) })
    }

    pub fn tighten(&mut self, id: BeliefId, bounds: Interval) {
        let own = &mut self.bounds[id as usize];
        *own = own.meet(bounds);
        debug_assert!(own.lower <= own.upper, "two proofs disagree: {own:?}");
    }

    /// Fails if the beliefs, with so many more bytes, are over the memory limit.
    pub fn hold(&self, more: usize) -> Result<(), Stop> {
        let bytes = self.unfolding.bytes + self.pessimistic.bytes + 64 * self.bounds.len();
        self.budget.hold(bytes + more, "the belief MDP")
    }

    /// Gives the beliefs that have no bounds yet their first.
    fn cut_off_new(&mut self) -> Result<(), Stop> {
        for id in self.bounds.len()..self.unfolding.len() {
            self.budget.tick(id)?;
            let (pomdp, belief) = (self.unfolding.pomdp, self.unfolding.belief(id as BeliefId));
            self.budget.spend((3 + pomdp.class(belief.class).labels.len()) * (20 + 4 * belief.support.len()));
            self.bounds.push(match belief.class {
                class @ ..ENDS => Interval::point(pomdp.last_payoff(class)),
                _ => Interval::new(self.pessimistic.first_bound(belief), self.optimistic.first_bound(belief)),
            });
            self.by_vectors.push(self.bounds[id].lower);
            self.compared.push(0);
        }
        self.hold(0)
    }

    /// The belief that is sure of one state.
    pub fn certainty(&mut self, place: ClassPosition) -> Result<BeliefId, Stop> {
        let id = self.unfolding.certainty(place, self.budget)?;
        self.cut_off_new().map(|()| id)
    }

    /// Makes sure that a belief in which play goes on has its choices.
    pub fn expand(&mut self, id: BeliefId) -> Result<(), Stop> {
        if self.unfolding.choices(id).is_empty() {
            self.unfolding.expand(id, self.budget)?;
            self.cut_off_new()?;
        }
        Ok(())
    }

    /// Bounds on the score of taking `choice`, and playing optimally from then on.
    pub fn score_of(&self, choice: &BeliefChoice) -> Interval {
        let Unfolding { numbers, pomdp, .. } = &self.unfolding;
        let transitions = self.unfolding.transitions(choice);
        let later = |end: fn(Interval) -> f64| {
            end(mean(transitions.iter().map(|&(to, probability)| (numbers.float(probability), end(self.bounds(to))))))
        };
        self.budget.spend(50 + 25 * transitions.len());
        let later = Interval::new(later(|own| own.lower), later(|own| own.upper));
        later.plus(&pomdp.score(Interval::of(numbers, choice.reward)))
    }

    /// One Bellman step in an expanded belief. Returns the scores of its actions.
    pub fn update(&mut self, id: BeliefId) -> Vec<Interval> {
        let scores: Vec<_> = self.unfolding.choices(id).iter().map(|choice| self.score_of(choice)).collect();
        let best = scores.iter().copied().reduce(|a, b| a.extreme(b, std::cmp::Ordering::Greater));
        self.tighten(id, best.expect("the belief is expanded"));
        scores
    }

    /// Tightens the bounds of a belief by what the cut-offs have learnt since it was last compared with them.
    fn catch_up(&mut self, id: BeliefId) -> Result<(), Stop> {
        let times = [std::mem::replace(&mut self.compared[id as usize], self.now), self.now];
        if times[0] < times[1] && self.gap_of_vectors(id) > 0.0 {
            let lower = self.pessimistic.learnt_bound(self.unfolding.belief(id), times, self.budget);
            let upper = self.optimistic.learnt_bound(&self.unfolding, id, times, self.budget)?;
            self.by_vectors[id as usize] = self.by_vectors[id as usize].max(lower);
            self.tighten(id, Interval::new(lower, upper));
        }
        Ok(())
    }

    /// As [`Self::update`], after the belief is expanded and its successors have caught up.
    pub fn look_ahead(&mut self, id: BeliefId) -> Result<Vec<Interval>, Stop> {
        self.expand(id)?;
        let transitions = self.unfolding.choices(id).iter().flat_map(|choice| self.unfolding.transitions(choice));
        for successor in transitions.map(|own| own.0).collect::<Vec<_>>() {
            self.budget.check()?;
            self.catch_up(successor)?;
        }
        Ok(self.update(id))
    }

    /// As [`Self::look_ahead`], and lets the cut-offs learn from the result.
    pub fn learn_from(&mut self, id: BeliefId) -> Result<(), Stop> {
        let scores = self.look_ahead(id)?;
        let (belief, upper) = (self.unfolding.belief(id), self.bounds(id).upper);
        let known = self.optimistic.learnt_bound(&self.unfolding, id, [0, self.now], self.budget)?;
        self.now += 1;
        if is_clearly_better(known, upper) {
            self.optimistic.learn(id, belief, upper, self.now);
        }
        let best = (0..scores.len()).max_by(|&a, &b| scores[a].lower.total_cmp(&scores[b].lower));
        self.pessimistic.back_up(&self.unfolding, id, best.expect("the belief is expanded"), self.now, self.budget);
        self.hold(0)
    }
}
