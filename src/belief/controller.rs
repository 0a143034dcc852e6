//! The best policy that was found, as a finite-state controller whose nodes are beliefs. It shows where memory pays.
//!
//! A policy may visit more beliefs than there are nodes, so similar ones share a node. That is done in several ways,
//! and each result is solved as a Markov chain to pick the best.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::bounded::BoundedBeliefs;
use super::pessimistic::is_clearly_better;
use super::pomdp::{ENDS, Pomdp};
use super::rounds::{BeliefQuestion, effort, read};
use super::truncated::{Breadth, Outlook, Truncated};
use super::unfolding::{Belief, BeliefId};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, StateId};
use crate::number::Interval;
use crate::objective::Objective;
use crate::solve::{self, Solution, Value};

/// A value that is this close to the optimum ends the work.
const PRECISION: f64 = 1e-6;
/// The probability that a belief must have in common with a node to share it, for each attempt.
const LIKENESSES: [f64; 5] = [0.9, f64::INFINITY, 0.7, 0.98, 0.4];
/// Visits are counted within so many steps, or until play has ended but for this probability.
const COUNTED_STEPS: usize = 10_000;
const NEGLIGIBLE: f64 = 1e-9;

pub struct ControllerNode {
    /// The state of the model that its belief holds likeliest.
    pub state: StateId,
    /// The label of the choice to take, or `None` for one without a label.
    pub action: Option<ActionId>,
    /// Each node that can come next while play goes on, with the expected number of steps from this one to it.
    pub successors: Vec<(usize, f64)>,
    /// The expected number of steps that are taken in this node, among as many first steps as the work allows.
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

/// The probability that two beliefs of one class have in common.
fn overlap(a: &Belief, b: &Belief) -> f64 {
    let in_b = |position| b.support.binary_search_by_key(&position, |own| own.0).map_or(0.0, |at| b.support[at].1);
    a.support.iter().map(|&(position, probability)| probability.min(in_b(position))).sum()
}

struct DraftNode {
    belief: BeliefId,
    action: usize,
    /// The node that follows each class.
    successors: BTreeMap<u32, usize>,
}

/// Makes the nodes of one controller.
struct Drafter<'d, 'a> {
    beliefs: &'d mut BoundedBeliefs<'a>,
    /// A belief that has no action here takes the best by the lower bounds.
    solved: &'d FxHashMap<BeliefId, usize>,
    likeness: f64,
    /// How many more nodes there may be, besides the first of each class.
    spare: usize,
    nodes: Vec<DraftNode>,
    nodes_of_class: FxHashMap<u32, Vec<usize>>,
}

/// A controller, with the Markov chain that it induces and the node of each state there in which play goes on.
struct DraftController {
    nodes: Vec<DraftNode>,
    chain: Objective<'static>,
    node_of: Vec<Option<usize>>,
}

impl Drafter<'_, '_> {
    /// The node that belief `id` shares, or else a new one.
    fn node_for(&mut self, id: BeliefId) -> Result<usize, Stop> {
        let (unfolding, budget) = (&self.beliefs.unfolding, self.beliefs.budget);
        let (belief, index) = (unfolding.belief(id), self.nodes.len());
        let alike = self.nodes_of_class.entry(belief.class).or_default();
        budget.check()?;
        budget.spend(20 * alike.len() * belief.support.len());
        let likeness = |other| if other == id { f64::INFINITY } else { overlap(belief, unfolding.belief(other)) };
        // Of equals, the earliest is taken.
        let nearest = alike.iter().rev().map(|&node| (likeness(self.nodes[node].belief), node));
        match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, node)) if likeness >= self.likeness || self.spare == 0 => return Ok(node),
            nearest => self.spare -= usize::from(nearest.is_some()),
        }
        alike.push(index);
        let scores = self.beliefs.look_ahead(id)?;
        let greedy = || (0..scores.len()).max_by(|&a, &b| scores[a].lower.total_cmp(&scores[b].lower));
        let action = self.solved.get(&id).copied().or_else(greedy).expect("play goes on");
        self.nodes.push(DraftNode { belief: id, action, successors: BTreeMap::new() });
        Ok(index)
    }

    /// Gives nodes to the beliefs that follow the first root, those on the likeliest paths first.
    fn follow_beliefs(&mut self) -> Result<(), Stop> {
        // The bits of floats that are not negative have the order of the floats.
        let mut queue = BinaryHeap::from([(1f64.to_bits(), self.beliefs.roots[0], None::<usize>)]);
        while let Some((chance, id, parent)) = queue.pop() {
            let (count, node) = (self.nodes.len(), self.node_for(id)?);
            let unfolding = &self.beliefs.unfolding;
            parent.and_then(|parent| self.nodes[parent].successors.insert(unfolding.belief(id).class, node));
            if node == count {
                let transitions = unfolding.transitions(&unfolding.choices(id)[self.nodes[node].action]);
                for &(to, probability) in transitions.iter().filter(|own| own.0 >= ENDS) {
                    let chance = f64::from_bits(chance) * unfolding.numbers.float(probability);
                    queue.push((chance.to_bits(), to, Some(node)));
                }
            }
        }
        Ok(())
    }

    /// The node after `node`, and its action, if play goes on in `state`. A shared node can meet with an observation
    /// that its own belief rules out. The player is then taken to be sure of the first state that shows it.
    fn step(&mut self, node: usize, state: StateId) -> Result<Option<(usize, usize)>, Stop> {
        let place = self.beliefs.unfolding.pomdp.place(state);
        let successor = match self.nodes[node].successors.get(&place.class) {
            _ if place.class < ENDS => return Ok(None),
            Some(&successor) => successor,
            None => self.beliefs.certainty(place).and_then(|id| self.node_for(id))?,
        };
        self.nodes[node].successors.insert(place.class, successor);
        Ok(Some((successor, self.nodes[successor].action)))
    }

    fn draft(mut self) -> Result<DraftController, Stop> {
        self.follow_beliefs()?;
        let (pomdp, budget) = (self.beliefs.unfolding.pomdp, self.beliefs.budget);
        let start = [(pomdp.roots()[0], Some((0, self.nodes[0].action)))];
        let is_taken = |state, at: &Option<(_, _)>, row| at.is_some_and(|(_, action)| row == pomdp.row(state, action));
        let step = |at: &Option<(_, _)>, _, state| self.step(at.expect("a row is taken").0, state);
        let (chain, memories) = pomdp.objective.product(start, is_taken, step, budget)?;
        budget.spend(200 * chain.game().matrix().transition_count());
        Ok(DraftController {
            nodes: self.nodes,
            chain,
            node_of: memories.iter().map(|at| Some(at.as_ref()?.0)).collect(),
        })
    }
}

impl DraftController {
    /// The score that it is proved to secure, with about so much `work`.
    fn score(&self, pomdp: &Pomdp, work: u64, budget: &Budget) -> Result<f64, Stop> {
        let Objective { roots, goal, .. } = &self.chain;
        let arena = self.chain.coalition_game(roots, &[], pomdp.side, budget)?;
        let values = solve::bounds(&arena, goal, effort(work, arena.matrix().transition_count(), budget))?;
        Ok(pomdp.score(values[roots[0] as usize]).lower)
    }

    /// The expected visits of each state of the chain in which play goes on, in as many steps as `work` pays for.
    fn visits(&self, work: u64, budget: &Budget) -> Result<Vec<f64>, Stop> {
        let (game, until) = (self.chain.game(), budget.spent().saturating_add(work));
        let (matrix, mut visits, mut now) =
            (game.matrix(), vec![0.0; game.state_count()], vec![0.0; game.state_count()]);
        now[self.chain.roots[0] as usize] = 1.0;
        for _ in 0..COUNTED_STEPS {
            budget.check()?;
            let mut next = vec![0.0; now.len()];
            for (state, chance) in (0..).zip(now).filter(|own| own.1 > 0.0 && self.node_of[own.0 as usize].is_some()) {
                visits[state as usize] += chance;
                let row = matrix.row(game.rows(state).start);
                row.for_each(|(to, probability)| next[to as usize] += chance * matrix.numbers().float(probability));
            }
            budget.spend(2 * matrix.transition_count());
            now = next;
            if now.iter().sum::<f64>() < NEGLIGIBLE || budget.spent() > until {
                break;
            }
        }
        Ok(visits)
    }
}

impl BeliefQuestion<'_> {
    /// The value of the first root, as far as the work refines it toward `enough`, and the best policy that half as
    /// much work again finds. That starts in its first node, and has none if play ends at once or the budget does. It
    /// has one node for each observation that it meets (under a step bound, at each step), and at most `spare` more.
    ///
    /// It is optimal if the work exhausts the beliefs and the nodes suffice. Otherwise it is only a hint: with too few
    /// nodes it may even go round for ever.
    pub fn controller(
        &self,
        spare: usize,
        enough: impl Fn(&Value) -> bool,
        budget: &Budget,
    ) -> (Value, Vec<ControllerNode>) {
        let (budget, mut first) = (&budget.counted_apart(), [Value::within(self.objective.goal.range())]);
        let nodes = Pomdp::new(self.objective, self.side, self.observations, budget).and_then(|pomdp| {
            let mut beliefs = self.first_beliefs(&pomdp, budget)?;
            let outcome = self.explore(&mut beliefs, &enough, &mut first);
            read(&beliefs, &mut first);
            match outcome {
                _ if beliefs.roots[0] < ENDS => Ok(Vec::new()),
                Ok(()) | Err(Stop::Limit(_)) => {
                    self.best_nodes(&mut beliefs, spare, pomdp.score(first[0].bounds).upper)
                }
                Err(stop) => Err(stop),
            }
        });
        let [first] = first;
        (first, nodes.unwrap_or_default())
    }

    /// The best of several drafts. None scores more than `ceiling`.
    fn best_nodes(
        &self,
        beliefs: &mut BoundedBeliefs,
        spare: usize,
        ceiling: f64,
    ) -> Result<Vec<ControllerNode>, Stop> {
        let (pomdp, budget) = (beliefs.unfolding.pomdp, beliefs.budget);
        let policies = [solved_actions(beliefs, self.work / 32)?, FxHashMap::default()];
        let (mut best, until) = (None::<(f64, DraftController)>, budget.spent().saturating_add(self.work / 4));
        for (likeness, solved) in LIKENESSES.into_iter().flat_map(|own| policies.iter().map(move |it| (own, it))) {
            let (nodes, nodes_of_class) = Default::default();
            let draft = Drafter { beliefs, solved, likeness, spare, nodes, nodes_of_class }.draft()?;
            let score = draft.score(pomdp, self.work / 16, budget)?;
            best = best.filter(|(known, _)| !is_clearly_better(score, *known)).or(Some((score, draft)));
            if Interval::point(score).hull(Interval::point(ceiling)).is_within(PRECISION) || budget.spent() > until {
                break;
            }
        }
        let (_, best) = best.expect("there was an attempt");
        let node = |node: &DraftNode| {
            let belief = beliefs.unfolding.belief(node.belief);
            let (position, _) = belief.support.iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("play goes on");
            let class = pomdp.class(belief.class);
            ControllerNode {
                state: pomdp.objective.origin(class.states[*position as usize]),
                action: class.labels[node.action],
                successors: node.successors.values().map(|&to| (to, 0.0)).collect(),
                visits: 0.0,
            }
        };
        let (mut nodes, game) = (Vec::from_iter(best.nodes.iter().map(node)), best.chain.game());
        for (state, visits) in (0..).zip(best.visits(self.work / 16, budget)?) {
            let Some(node) = best.node_of[state as usize] else { continue };
            let node = &mut nodes[node];
            node.visits += visits;
            for (to, probability) in game.matrix().row(game.rows(state).start) {
                let successor = node.successors.iter_mut().find(|own| Some(own.0) == best.node_of[to as usize]);
                successor.into_iter().for_each(|own| own.1 += visits * game.matrix().numbers().float(probability));
            }
        }
        Ok(nodes)
    }
}
