//! The best Nash equilibrium of two coalitions.
//!
//! The equilibria are a union of products of two polytopes, the maximal Nash subsets. Within one, each coalition's
//! payoff depends on the other's mixture alone (Avis, Rosenberg, Savani, von Stengel 2010). So both payoffs are greatest
//! at vertices, and where they are closest, one of them is at its greatest. It is therefore enough to try each vertex
//! for one coalition, with a linear program for the other; and for fairness, to do so both ways.

use smallvec::{SmallVec, smallvec};

use super::selection::{Outcome, Weights, mean};
use super::vertices::{Vertex, vertices};
use super::{Lottery, Selection, StageGame};
use crate::budget::{Budget, Stop};
use crate::solve::simplex::Field;

pub fn best<T: Field>(game: &StageGame<T>, selection: Selection, budget: &Budget) -> Result<Option<Lottery<T>>, Stop> {
    let smaller = usize::from(game.shape.0[1] < game.shape.0[0]);
    let mut best: Option<(Outcome<T>, Lottery<T>)> = None;
    for fixed in [smaller].into_iter().chain(selection.is_fair.then_some(1 - smaller)) {
        let (replying, actions) = (1 - fixed, game.shape.0[fixed]);
        let [fixed_stride, replying_stride] = [fixed, replying].map(|own| game.shape.stride(own));
        let cell = |action: usize, reply: usize| action * fixed_stride + reply * replying_stride;
        let earned = |action, reply| game.payoff(cell(action, reply), replying);
        for Vertex { support, replies } in vertices((actions, game.shape.0[replying]), earned, &game.noise, budget)? {
            let outcome =
                |&reply: &usize| mean(support.iter().map(|(own, p)| (game.outcome(cell(*own, reply)), p.clone())));
            let outcomes = Vec::from_iter(replies.iter().map(outcome));
            // No action may pay more than the first of the support, and none of the support less.
            let first = support[0].0;
            let swaps = (0..actions).map(|other| (first, other)).chain(support.iter().map(|(own, _)| (*own, first)));
            let gain = |(from, to), &reply: &usize| {
                game.payoff(cell(to, reply), fixed) - game.payoff(cell(from, reply), fixed)
            };
            let gains = swaps.map(|swap| replies.iter().map(|reply| gain(swap, reply)).collect());
            let outcomes = Vec::from_iter(outcomes.iter().map(Outcome::as_slice));
            let weights = match selection.best_weights(game, &outcomes, gains, budget)? {
                Weights::Best(weights) => weights,
                Weights::Infeasible => continue,
                Weights::Lost => return Ok(None),
            };
            let outcome = mean(outcomes.into_iter().zip(weights.iter().cloned()));
            if best.as_ref().is_none_or(|(best, _)| selection.prefers(game, &outcome, best)) {
                let replied = replies.iter().map(|&reply| cell(0, reply)).zip(weights).filter(|(_, p)| *p > T::ZERO);
                let mixed = SmallVec::from_iter(support.into_iter().map(|(action, p)| (cell(action, 0), p)));
                best = Some((outcome, Lottery(smallvec![mixed, replied.collect()])));
            }
        }
    }
    Ok(best.map(|(_, lottery)| lottery))
}
