//! Lower bounds on the score of a belief. An *alpha vector* has, for each state of a class, a score that one and the
//! same strategy secures from there. The first are those of memoryless policies, and a point-based backup puts one
//! action in front of known ones (Pineau, Gordon, Thrun, "Point-Based Value Iteration", 2003).

use rustc_hash::FxHashMap;

use super::cache::{CutoffCache, LearningTime};
use super::pomdp::{ClassPosition, ENDS, Pomdp};
use super::unfolding::{Belief, BeliefId, Unfolding};
use crate::budget::{Budget, Stop};
use crate::game::{Arithmetic, Game, Rewards, Rows};
use crate::number::{NumberId, Rational};
use crate::solve::{Effort, Goal};

/// Scores that differ by no more than this, relatively, are not worth telling apart.
const TOLERANCE: f64 = 1e-9;

/// Whether `score` is better than `other` by more than rounding.
pub fn is_clearly_better(score: f64, other: f64) -> bool {
    score > other && score - other > TOLERANCE * score.abs().min(other.abs())
}

/// A memoryless policy: for each class, a weight for each action.
type ActionWeights = Vec<Vec<usize>>;

/// The policy in which each state votes for its best actions, given their `scores` by class, action and position.
fn by_votes(scores: &[Vec<Vec<f64>>]) -> ActionWeights {
    let of_class = |actions: &Vec<Vec<f64>>| {
        let mut votes = vec![0; actions.len()];
        for position in 0..actions.first().map_or(0, Vec::len) {
            let best = actions.iter().map(|own| own[position]).fold(f64::NEG_INFINITY, f64::max);
            votes
                .iter_mut()
                .zip(actions)
                .for_each(|(n, own)| *n += usize::from(!is_clearly_better(best, own[position])));
        }
        votes
    };
    scores.iter().map(of_class).collect()
}

/// The policy that always takes the action with the greatest of these `weights`. It does not dither between equally
/// good ways.
fn heaviest(weights: &ActionWeights) -> ActionWeights {
    let of_class = |own: &Vec<usize>| {
        let best = (0..own.len()).max_by_key(|&action| own[action]);
        (0..own.len()).map(|action| usize::from(Some(action) == best)).collect()
    };
    weights.iter().map(of_class).collect()
}

/// The alpha vector of `policy` for each class, from the Markov chain that it induces.
fn evaluate(pomdp: &Pomdp, policy: &ActionWeights, effort: Effort) -> Result<Vec<Vec<f64>>, Stop> {
    let (game, budget, rewards) = (pomdp.game(), effort.budget, pomdp.goal().rewards.as_ref());
    let mut rows = Rows::new(game.matrix().numbers().clone());
    let (mut earned, mut means) =
        (Arithmetic::new(rewards.map(|own| own.numbers.clone()).unwrap_or_default()), Vec::new());
    let mut shares = |weights: &Vec<usize>| -> Vec<_> {
        let total = weights.iter().sum::<usize>();
        let share = |&weight: &usize| Rational::from_parts(weight.into(), total.into());
        weights.iter().map(share).map(|own| (rows.numbers.intern(own.clone()), earned.intern(own))).collect()
    };
    let shares: Vec<_> = policy.iter().map(|own| budget.check().map(|()| shares(own))).collect::<Result<_, _>>()?;
    for state in game.states() {
        budget.tick(state as usize)?;
        budget.hold(rows.bytes(), "the chain of a policy")?;
        let (class, mut mean) = (pomdp.place(state).class, NumberId::ZERO);
        if class < ENDS {
            rows.add(state, NumberId::ONE);
        }
        for (action, &(share, of_reward)) in shares[class as usize].iter().enumerate() {
            let row = pomdp.row(state, action);
            for (to, probability) in game.matrix().row(row).filter(|_| share != NumberId::ZERO) {
                let probability = rows.numbers.product(share, probability);
                rows.add(to, probability);
            }
            let reward = earned.product(of_reward, rewards.map_or(NumberId::ZERO, |own| own.values[row as usize]));
            mean = earned.sum(mean, reward);
        }
        rows.close();
        means.push(mean);
    }
    let first_row = (0..=rows.count()).collect();
    let chain = Game::without_players(Vec::new(), first_row, rows.into_matrix(game.state_count()));
    let ((ends, forever), rewards) =
        (pomdp.ending(), rewards.map(|_| Rewards { values: means.into(), numbers: earned.numbers }));
    let scores = pomdp.scores_in(&chain, &Goal::total(ends.clone(), forever, rewards), effort)?;
    Ok(scores.iter().map(|own| own.iter().map(|own| own.lower).collect()).collect())
}

pub struct PessimisticCutoff {
    /// By policy and class.
    memoryless: Vec<Vec<Vec<f64>>>,
    learnt: Vec<CutoffCache<Vec<f64>>>,
    /// An estimate of the memory of the learnt vectors.
    pub bytes: usize,
}

impl PessimisticCutoff {
    /// `action_scores` are those of the fully observed MDP, by class, action and position.
    pub fn new(pomdp: &Pomdp, action_scores: &[Vec<Vec<f64>>], effort: Effort) -> Result<Self, Stop> {
        let uniform = pomdp.classes.iter().map(|class| vec![1; class.labels.len()]).collect();
        let votes = by_votes(action_scores);
        let memoryless = [uniform, heaviest(&votes), votes].into_iter().map(|own| evaluate(pomdp, &own, effort));
        let learnt = pomdp.classes.iter().map(|_| CutoffCache::default()).collect();
        Ok(PessimisticCutoff { memoryless: memoryless.collect::<Result<_, _>>()?, learnt, bytes: 0 })
    }

    /// The score of the best memoryless policy at hand.
    pub fn first_bound(&self, belief: &Belief) -> f64 {
        let by_policy = self.memoryless.iter().map(|own| belief.mean(&own[belief.class as usize]).lower);
        by_policy.fold(f64::NEG_INFINITY, f64::max)
    }

    /// The best of the vectors that were learnt after the first of the two times. It counts as used at the second.
    fn best_learnt(&self, belief: &Belief, [since, now]: [LearningTime; 2], budget: &Budget) -> Option<&Vec<f64>> {
        let vectors = self.learnt[belief.class as usize].since(since);
        budget.spend((self.memoryless.len() + vectors.len()) * (6 + belief.support.len()));
        best_for(belief, vectors.iter(), |own| &own.item).inspect(|best| best.used.set(now)).map(|best| &best.item)
    }

    pub fn learnt_bound(&self, belief: &Belief, times: [LearningTime; 2], budget: &Budget) -> f64 {
        self.best_learnt(belief, times, budget).map_or(f64::NEG_INFINITY, |best| belief.mean(best).lower)
    }

    /// The newest vector of `class`.
    fn newest_vector(&self, class: u32) -> &[f64] {
        self.learnt[class as usize].since(0).last().map_or(&self.memoryless[0][class as usize], |own| &own.item)
    }

    fn best_vector(&self, belief: &Belief, now: LearningTime, budget: &Budget) -> &[f64] {
        let memoryless = self.memoryless.iter().map(|own| &own[belief.class as usize]);
        let all = memoryless.chain(self.best_learnt(belief, [0, now], budget));
        best_for(belief, all, |own| own).expect("the memoryless policies have vectors")
    }

    /// Learns the strategy that takes `action`, and then follows the best vector for what belief `id` becomes. It is
    /// kept only if it is an improvement there.
    pub fn back_up(&mut self, unfolding: &Unfolding, id: BeliefId, action: usize, now: LearningTime, budget: &Budget) {
        let (pomdp, belief) = (unfolding.pomdp, unfolding.belief(id));
        let successors =
            unfolding.transitions(&unfolding.choices(id)[action]).iter().map(|own| unfolding.belief(own.0));
        let mut following: FxHashMap<u32, &[f64]> = successors
            .filter(|own| own.class >= ENDS)
            .map(|own| (own.class, self.best_vector(own, now, budget)))
            .collect();
        let states = &pomdp.class(belief.class).states;
        let mut score = |position: usize| {
            let row = pomdp.row(states[position], action);
            budget.spend(20 + 10 * pomdp.matrix().row(row).len());
            // Other states of the class may lead to other observations, after which any strategy will do.
            let future = |ClassPosition { class, position }| {
                following.entry(class).or_insert_with(|| self.newest_vector(class))[position as usize]
            };
            pomdp.score_of_row(row, future).lower
        };
        let here: f64 = belief.support.iter().map(|&(position, chance)| chance * score(position as usize)).sum();
        if !is_clearly_better(here, belief.estimate(self.best_vector(belief, now, budget))) {
            return;
        }
        let vector: Vec<f64> = (0..states.len()).map(score).collect();
        let (cache, bytes) = (&mut self.learnt[belief.class as usize], 100 + 8 * states.len());
        budget.spend(cache.since(0).len() * (10 + states.len() / 4));
        self.bytes -= cache.since(0).len() * bytes;
        cache.add(vector, now, |new, old| new.iter().zip(old).all(|(new, old)| new >= old));
        self.bytes += cache.since(0).len() * bytes;
    }
}

/// The one of `items` whose `vector` scores best in `belief`.
fn best_for<T>(belief: &Belief, items: impl Iterator<Item = T>, vector: impl Fn(&T) -> &Vec<f64>) -> Option<T> {
    // A probability that has underflowed, times infinity, is NaN.
    let scored = items.map(|item| (belief.estimate(vector(&item)).max(f64::NEG_INFINITY), item));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
