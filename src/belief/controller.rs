//! The best policy that was found, as a finite-state controller whose nodes are beliefs. It shows where memory pays.

use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::bounded::BoundedBeliefs;
use super::pomdp::{ENDS, Pomdp};
use super::rounds::{BeliefQuestion, effort};
use super::truncated::{Breadth, Outlook, Truncated};
use super::unfolding::{Belief, BeliefId};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, StateId};
use crate::solve::{Solution, Value};

/// Exploration ends once the bounds are this close.
const PRECISION: f64 = 1e-6;
/// Visits are counted within so many steps, or until play has ended but for this probability.
const COUNTED_STEPS: usize = 10_000;
const NEGLIGIBLE: f64 = 1e-9;

pub struct ControllerNode {
    /// What the player sees whenever it is in this node.
    pub observation: u32,
    /// The state of the model that is then the likeliest.
    pub state: StateId,
    /// The label of the choice to take, or `None` for one without a label.
    pub action: Option<ActionId>,
    /// Each observation that the belief of this node expects next while play goes on, and the node that follows it.
    pub successors: Vec<(u32, usize)>,
    /// An estimate of the expected number of steps that are taken in this node.
    pub visits: f64,
}

/// The actions of an optimal policy of the explored beliefs, whose frontier is cut off pessimistically.
fn solved_actions(beliefs: &mut BoundedBeliefs, work: u64) -> Result<FxHashMap<BeliefId, usize>, Stop> {
    let (budget, root) = (beliefs.budget, beliefs.roots[0]);
    let truncated = Truncated::new(beliefs, &[root], Breadth::Everything, budget.spent().saturating_add(work))?;
    let (arena, transitions) = (truncated.arena(Outlook::Committed, budget)?, truncated.matrix.transition_count());
    let mut solution = Solution::new(&arena, &truncated.goal, effort(work.saturating_mul(8), transitions, budget))?;
    let Ok(policy) = solution.uniform_policy(arena.first())? else { return Ok(FxHashMap::default()) };
    Ok(arena.states().iter().filter_map(|&state| truncated.action(state, policy.row(&arena, state)?)).collect())
}

/// At most `limit` beliefs that play reaches from the first root, the likeliest first, each with its action. That is
/// the `solved` one if there is one, and else the best by the lower bounds.
fn likeliest(
    beliefs: &mut BoundedBeliefs,
    solved: &FxHashMap<BeliefId, usize>,
    limit: usize,
) -> Result<IndexMap<BeliefId, usize>, Stop> {
    // The bits of floats that are not negative have the order of the floats.
    let (mut nodes, mut queue) = (IndexMap::new(), BinaryHeap::from([(1f64.to_bits(), beliefs.roots[0])]));
    while let Some((chance, id)) = queue.pop().filter(|_| nodes.len() < limit) {
        if id < ENDS || nodes.contains_key(&id) {
            continue;
        }
        let scores = beliefs.look_ahead(id)?;
        let greedy = || (0..scores.len()).max_by(|&a, &b| scores[a].lower.total_cmp(&scores[b].lower));
        let action = solved.get(&id).copied().or_else(greedy).expect("play goes on");
        nodes.insert(id, action);
        let unfolding = &beliefs.unfolding;
        for &(to, probability) in unfolding.transitions(&unfolding.choices(id)[action]) {
            queue.push(((f64::from_bits(chance) * unfolding.numbers.float(probability)).to_bits(), to));
        }
    }
    Ok(nodes)
}

/// The probability that two beliefs of one class have in common.
fn overlap(a: &Belief, b: &Belief) -> f64 {
    let in_b = |position| b.support.binary_search_by_key(&position, |own| own.0).map_or(0.0, |at| b.support[at].1);
    a.support.iter().map(|&(position, probability)| probability.min(in_b(position))).sum()
}

/// The expected visits of each node from the first, given the `steps` of each with their probabilities.
fn visits(steps: &[Vec<(usize, f64)>], budget: &Budget) -> Result<Vec<f64>, Stop> {
    let (mut visits, mut now) = (vec![0.0; steps.len()], vec![0.0; steps.len()]);
    now.iter_mut().take(1).for_each(|first| *first = 1.0);
    for _ in 0..COUNTED_STEPS {
        budget.check()?;
        let mut next = vec![0.0; steps.len()];
        for (node, chance) in now.into_iter().enumerate() {
            visits[node] += chance;
            steps[node].iter().for_each(|&(to, probability)| next[to] += chance * probability);
        }
        now = next;
        if now.iter().sum::<f64>() < NEGLIGIBLE {
            break;
        }
    }
    Ok(visits)
}

impl BeliefQuestion<'_> {
    /// The best policy from the first root that the work finds, with at most `limit` nodes. It starts in the first, and
    /// has none if play ends at once.
    ///
    /// It is optimal if the work exhausts the beliefs and the nodes suffice. Otherwise it is a hint that proves
    /// nothing: a belief without a node goes to the most similar one with its observation, if there is any.
    pub fn controller(&self, limit: usize, budget: &Budget) -> Result<Vec<ControllerNode>, Stop> {
        let budget = &budget.counted_apart();
        let pomdp = Pomdp::new(self.objective, self.side, self.observations, budget)?;
        let mut beliefs = self.first_beliefs(&pomdp, budget)?;
        let enough = |value: &Value| value.exact.is_some() || value.bounds.is_within(PRECISION);
        let mut first = [Value::within(self.objective.goal.range())];
        match (BeliefQuestion { work: self.work / 2, ..*self }).explore(&mut beliefs, &enough, &mut first) {
            Ok(()) | Err(Stop::Limit(_)) => {}
            Err(stop) => return Err(stop),
        }
        let solved = solved_actions(&mut beliefs, self.work / 16)?;
        let (chosen, unfolding) = (likeliest(&mut beliefs, &solved, limit)?, &beliefs.unfolding);

        let node_for = |id: BeliefId| {
            chosen.get_index_of(&id).or_else(|| {
                let (belief, nodes) = (unfolding.belief(id), chosen.keys().map(|&own| unfolding.belief(own)));
                let alike = nodes.enumerate().filter(|(_, own)| own.class == belief.class);
                alike
                    .map(|(node, own)| (overlap(belief, own), node))
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .map(|own| own.1)
            })
        };
        let steps = chosen.iter().map(|(&id, &action)| {
            let transitions = unfolding.transitions(&unfolding.choices(id)[action]).iter();
            let steps = transitions.filter_map(|&(to, chance)| Some((node_for(to)?, unfolding.numbers.float(chance))));
            budget.check().map(|()| steps.collect())
        });
        let steps: Vec<Vec<_>> = steps.collect::<Result<_, _>>()?;
        let class = |node: usize| pomdp.class(unfolding.belief(chosen.keys()[node]).class);
        let node = |(node, visits): (usize, f64)| {
            let support = &unfolding.belief(chosen.keys()[node]).support;
            let (position, _) = support.iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("play goes on");
            ControllerNode {
                observation: class(node).observation,
                state: pomdp.origin(class(node).states[*position as usize]),
                action: class(node).labels[chosen[node]],
                successors: steps[node].iter().map(|&(to, _)| (class(to).observation, to)).collect(),
                visits,
            }
        };
        Ok(visits(&steps, budget)?.into_iter().enumerate().map(node).collect())
    }
}
