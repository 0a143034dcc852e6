//! Expected rewards in a Markov chain by state elimination. Nothing is subtracted (Grassmann, Taksar, Heyman 1985), so
//! float bounds stay tight even where the chain is left with probability 10⁻¹⁰⁰.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::budget::{Budget, Stop};
use crate::number::Scalar;

/// The equation `x = constant + Σ p·x[successor]` of one state. Its `p` and `exit` sum to 1.
#[derive(Clone)]
pub struct Equation<S> {
    /// The pairs of a successor and its `p`, sorted by successor.
    pub terms: Vec<(u32, S)>,
    /// The probability of leaving the chain.
    pub exit: S,
    pub constant: S,
}

impl<S: Scalar> Equation<S> {
    /// Divides out the self-loop. It sums the probabilities of leaving, since one minus that of staying would cancel.
    fn without_loop(&mut self, own: u32) {
        let Ok(index) = self.terms.binary_search_by_key(&own, |term| term.0) else { return };
        self.terms.remove(index);
        let leaving = self.terms.iter().fold(self.exit.clone(), |sum, (_, p)| sum.plus(p));
        for number in self.terms.iter_mut().map(|(_, p)| p).chain([&mut self.exit, &mut self.constant]) {
            *number = number.over(&leaving);
        }
    }
}

/// Solves the equations of a chain that is left almost surely, or gives up with `None` after `work` updates of a
/// coefficient.
pub fn solve<S: Scalar>(
    mut equations: Vec<Equation<S>>,
    mut work: usize,
    budget: &Budget,
) -> Result<Option<Vec<S>>, Stop> {
    // For each state, the equations that mention it. Elimination adds to these lists.
    let mut users = vec![Vec::new(); equations.len()];
    for (index, equation) in (0u32..).zip(&equations) {
        budget.tick(index as usize)?;
        equation.terms.iter().for_each(|&(to, _)| users[to as usize].push(index));
    }
    // States are eliminated in Markowitz's order, which is least fill-in first. A cost in the heap may be stale, and is
    // refreshed when it comes to the top.
    let mut heap: BinaryHeap<_> = (0..equations.len() as u32).map(|index| Reverse((0, index))).collect();
    let (mut order, mut gone) = (Vec::new(), vec![false; equations.len()]);
    let mut steps = 0usize;
    while let Some(Reverse((cost, pivot))) = heap.pop() {
        steps += 1;
        budget.tick(steps)?;
        let own = pivot as usize;
        users[own].retain(|&user| !gone[user as usize] && user != pivot);
        let actual = users[own].len() * equations[own].terms.len();
        if actual > cost {
            heap.push(Reverse((actual, pivot)));
            continue;
        }
        equations[own].without_loop(pivot);
        let solved = equations[own].clone();
        for user in std::mem::take(&mut users[own]) {
            let target = &mut equations[user as usize];
            let Some(left) = work.checked_sub(solved.terms.len() + 1) else { return Ok(None) };
            work = left;
            budget.check()?;
            let index = target.terms.binary_search_by_key(&pivot, |term| term.0).expect("a user of the pivot");
            let (_, weight) = target.terms.remove(index);
            target.exit = target.exit.plus(&weight.times(&solved.exit));
            target.constant = target.constant.plus(&weight.times(&solved.constant));
            for (to, p) in &solved.terms {
                match target.terms.binary_search_by_key(to, |term| term.0) {
                    Ok(index) => target.terms[index].1 = target.terms[index].1.plus(&weight.times(p)),
                    Err(index) => {
                        target.terms.insert(index, (*to, weight.times(p)));
                        users[*to as usize].push(user);
                    }
                }
            }
        }
        gone[own] = true;
        order.push(own);
    }
    let mut values = vec![S::ZERO; equations.len()];
    for &index in order.iter().rev() {
        budget.check()?;
        let Equation { terms, constant, .. } = &equations[index];
        values[index] = terms.iter().fold(constant.clone(), |sum, (to, p)| sum.plus(&p.times(&values[*to as usize])));
    }
    Ok(Some(values))
}
