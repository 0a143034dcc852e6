//! Expected rewards in a Markov chain by state elimination. Nothing is subtracted (Grassmann, Taksar, Heyman 1985), so
//! float bounds stay tight even where the chain is left with probability 10⁻¹⁰⁰.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::number::Scalar;

/// The arithmetic that elimination needs. Plain floats have it too, for a guess.
pub trait Coefficient: Clone {
    const NOTHING: Self;
    fn sum(&self, other: &Self) -> Self;
    fn product(&self, other: &Self) -> Self;
    fn quotient(&self, other: &Self) -> Self;
}

impl<S: Scalar> Coefficient for S {
    const NOTHING: S = S::ZERO;

    fn sum(&self, other: &S) -> S {
        self.plus(other)
    }

    fn product(&self, other: &S) -> S {
        self.times(other)
    }

    fn quotient(&self, other: &S) -> S {
        self.over(other)
    }
}

impl Coefficient for f64 {
    const NOTHING: f64 = 0.0;

    fn sum(&self, other: &f64) -> f64 {
        self + other
    }

    fn product(&self, other: &f64) -> f64 {
        self * other
    }

    fn quotient(&self, other: &f64) -> f64 {
        self / other
    }
}

/// The equation `x = constant + Σ p·x[successor]` of one state. Its `p` and `exit` sum to 1.
#[derive(Clone)]
pub struct Equation<S> {
    /// The pairs of a successor and its `p`, sorted by successor.
    pub terms: Vec<(u32, S)>,
    /// The probability of leaving the chain.
    pub exit: S,
    pub constant: S,
}

impl<S: Coefficient> Equation<S> {
    /// Divides out the self-loop. It sums the probabilities of leaving, since one minus that of staying would cancel.
    fn without_loop(&mut self, own: u32) {
        let Ok(index) = self.terms.binary_search_by_key(&own, |term| term.0) else { return };
        self.terms.remove(index);
        let leaving = self.terms.iter().fold(self.exit.clone(), |sum, (_, p)| sum.sum(p));
        for number in self.terms.iter_mut().map(|(_, p)| p).chain([&mut self.exit, &mut self.constant]) {
            *number = number.quotient(&leaving);
        }
    }
}

/// Solves the equations of a chain that is left almost surely, or gives up with `None` after `work` updates of a
/// coefficient.
pub fn solve<S: Coefficient>(
    mut equations: Vec<Equation<S>>,
    mut work: usize,
    budget: &Budget,
) -> Result<Option<Vec<S>>, Stop> {
    // For each state, the equations that mention it. Elimination adds to these lists.
    let mut users = vec![SmallVec::<[u32; 4]>::new(); equations.len()];
    for (index, equation) in (0u32..).zip(&equations) {
        budget.tick(index as usize)?;
        equation.terms.iter().for_each(|&(to, _)| users[to as usize].push(index));
    }
    // States are eliminated in Markowitz's order, which is least fill-in first. A cost in the heap may be stale, and is
    // refreshed when it comes to the top.
    let cost = |index: u32| Reverse((users[index as usize].len() * equations[index as usize].terms.len(), index));
    let mut heap: BinaryHeap<_> = (0..equations.len() as u32).map(cost).collect();
    let (mut order, mut gone) = (Vec::new(), vec![false; equations.len()]);
    let mut steps = 0usize;
    while let Some(Reverse((cost, pivot))) = heap.pop() {
        steps += 1;
        budget.tick(steps)?;
        let own = pivot as usize;
        users[own].retain(|&mut user| !gone[user as usize] && user != pivot);
        let actual = users[own].len() * equations[own].terms.len();
        if actual > cost {
            heap.push(Reverse((actual, pivot)));
            continue;
        }
        equations[own].without_loop(pivot);
        let empty = Equation { terms: Vec::new(), exit: S::NOTHING, constant: S::NOTHING };
        let solved = std::mem::replace(&mut equations[own], empty);
        for user in std::mem::take(&mut users[own]) {
            let target = &mut equations[user as usize];
            let Some(left) = work.checked_sub(solved.terms.len() + 1 + target.terms.len() / 16) else {
                return Ok(None);
            };
            work = left;
            budget.check()?;
            let index = target.terms.binary_search_by_key(&pivot, |term| term.0).expect("a user of the pivot");
            let (_, weight) = target.terms.remove(index);
            target.exit = target.exit.sum(&weight.product(&solved.exit));
            target.constant = target.constant.sum(&weight.product(&solved.constant));
            for (to, p) in &solved.terms {
                match target.terms.binary_search_by_key(to, |term| term.0) {
                    Ok(index) => target.terms[index].1 = target.terms[index].1.sum(&weight.product(p)),
                    Err(index) => {
                        target.terms.insert(index, (*to, weight.product(p)));
                        users[*to as usize].push(user);
                    }
                }
            }
        }
        gone[own] = true;
        order.push((own, solved));
    }
    let mut values = vec![S::NOTHING; equations.len()];
    for (index, Equation { terms, constant, .. }) in order.into_iter().rev() {
        budget.check()?;
        values[index] = terms.iter().fold(constant, |sum, (to, p)| sum.sum(&p.product(&values[*to as usize])));
    }
    Ok(Some(values))
}
