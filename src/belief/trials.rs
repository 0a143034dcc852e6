//! Plays that go where the bounds are furthest apart, and tighten them on the way back (Smith, Simmons, "Heuristic
//! Search Value Iteration for POMDPs", 2004). A successor is drawn by its probability times its gap, as in bounded
//! RTDP, so a belief is reached about as often as it matters.

use fastrand::Rng;

use super::bounded::BoundedBeliefs;
use super::pessimistic::is_clearly_better;
use super::pomdp::ENDS;
use super::unfolding::BeliefId;
use crate::budget::Stop;
use crate::number::Interval;

/// A trial ends where it can close no more than this share of the gap of its root.
const LEAST_SHARE: f64 = 0.1;
/// Stands for an infinite gap when successors are weighed.
const HUGE_GAP: f64 = 1e100;

/// One of the actions whose `scores` are the best, by the bound `end`. Without a discount many tie, since waiting is
/// free. Each must have its turn, or a trial would wait for ever.
fn best_action(scores: &[Interval], end: fn(&Interval) -> f64, random: &mut Rng) -> usize {
    let best = scores.iter().map(end).fold(f64::NEG_INFINITY, f64::max);
    let tied: Vec<usize> = (0..scores.len()).filter(|&own| !is_clearly_better(best, end(&scores[own]))).collect();
    tied[random.u32(..tied.len() as u32) as usize]
}

/// One trial from `root`, which expands at most `depth` beliefs.
pub fn trial(beliefs: &mut BoundedBeliefs, root: BeliefId, depth: usize, random: &mut Rng) -> Result<(), Stop> {
    // Optimism lowers the upper bound. But where that is loose, the best known policy is a better guide to beliefs in
    // which the lower one can be raised.
    let (optimism, gap): (f64, fn(&BoundedBeliefs, BeliefId) -> f64) = match random.bool() {
        true => (1.0, |beliefs, id| beliefs.gap(id)),
        false => (random.f64(), |beliefs, id| beliefs.gap_of_vectors(id)),
    };
    let (least, mut at, mut going_on, mut path) = (LEAST_SHARE * beliefs.gap(root), root, 1.0, Vec::new());
    // What is explored may be deep, or cyclic. So a few trials go much further through it than the others.
    let (length, mut expanded) = (depth << (random.u32(..).trailing_zeros().min(8)), 0);
    while path.len() < length && expanded < depth && going_on * gap(beliefs, at) >= least {
        expanded += usize::from(beliefs.unfolding.choices(at).is_empty());
        let scores = beliefs.look_ahead(at)?;
        path.push(at);
        let end: fn(&Interval) -> f64 = if random.f64() < optimism { |own| own.upper } else { |own| own.lower };
        let (unfolding, action) = (&beliefs.unfolding, best_action(&scores, end, random));
        let successors = unfolding.transitions(&unfolding.choices(at)[action]).iter().filter(|own| own.0 >= ENDS);
        let successors = successors.map(|&(to, probability)| (to, unfolding.numbers.float(probability)));
        going_on *= successors.clone().map(|own| own.1).sum::<f64>();
        let mut weighed = successors.map(|(to, probability)| (to, probability * gap(beliefs, to).min(HUGE_GAP)));
        let mut left = random.f64() * weighed.clone().map(|own| own.1).sum::<f64>();
        let drawn = weighed.find(|&(_, weight)| {
            left -= weight;
            left < 0.0
        });
        let Some((successor, _)) = drawn else { break };
        at = successor;
    }
    path.into_iter().rev().try_for_each(|id| beliefs.learn_from(id))
}
