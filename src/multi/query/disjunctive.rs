//! Clauses with several predicates, against opponents: each is replaced by one weighted sum of its objectives.
//!
//! Against a fixed strategy, the vectors that the opponents can bring about form a convex set. It misses the orthant in
//! which a clause fails just if a hyperplane separates the two. So a clause holds just if some weighted sum of its
//! predicates does (Chen, Forejt, Kwiatkowska, Simaitis, Wiltsche 2013).
//!
//! The weights are found, or all ruled out, by branch and bound. A *cell* is a simplex of weight vectors for each such
//! clause. The centre of a cell is tried for a witness, and a relaxation of the whole cell for a refutation; if both
//! fail, its longest edge is halved.

use std::collections::VecDeque;

use super::conjunctive::{Achievability, decide};
use crate::budget::Stop;
use crate::game::Rewards;
use crate::multi::geometry::axis;
use crate::multi::limits::{MIXED_KINDS, NOT_STOPPING, ON_THE_BOUNDARY, RESOLUTION};
use crate::multi::problem::{Conjunction, Disjunction, MaxObjective, TurnBasedGame, combined, dot, magnitude};
use crate::number::{Rational, to_float};

/// How many cells are tried for a query that the user asked.
pub const MAX_CELLS: usize = 3000;

/// The vertices of a simplex of weight vectors.
type WeightSimplex = Vec<Vec<Rational>>;

/// The predicates of a clause, each as rewards whose total or mean is to reach a target. All are scaled to a largest
/// reward of 1, so that equal weights give them about equal influence.
struct RewardClause {
    rewards: Vec<Rewards>,
    targets: Vec<Rational>,
    is_mean: bool,
    almost_sure: bool,
}

impl RewardClause {
    fn new(game: &TurnBasedGame, clause: &Disjunction) -> Result<Self, Stop> {
        let Conjunction { objectives, targets, .. } = Conjunction::of(clause);
        if !MaxObjective::are_of_one_kind(&objectives) {
            return Err(Stop::Limit(MIXED_KINDS.into()));
        }
        for objective in &objectives {
            if !objective.divergent_states(game)?.is_empty() {
                return Err(Stop::Limit(NOT_STOPPING.into()));
            }
        }
        let is_mean = objectives[0].is_mean();
        let scaled = |(objective, target): (&MaxObjective, Rational)| {
            let form = objective.reward_form(game)?;
            // The target of a mean is subtracted from each step's reward, which makes the relaxation of a cell tighter.
            let (each_step, once) =
                if is_mean { (target, Rational::ZERO) } else { (Rational::ZERO, target - form.offset) };
            let unit = magnitude(&form.rewards);
            Ok((combined(&[&form.rewards], |reward| (reward[0] - &each_step) / &unit), once / unit))
        };
        let (rewards, targets) = objectives.iter().zip(targets).map(scaled).collect::<Result<_, Stop>>()?;
        Ok(RewardClause { rewards, targets, is_mean, almost_sure: objectives[0].almost_sure })
    }

    /// An objective and a target that are met whenever the weighted sum is met for some weights in the hull of
    /// `vertices`. Each row gets its greatest reward at any vertex, and the target is the least. For one vertex that is
    /// exact.
    fn relaxed(&self, vertices: &[Vec<Rational>]) -> (MaxObjective, Rational) {
        let greatest = |rewards: &[&Rational]| {
            vertices.iter().map(|weights| dot(weights, rewards.iter().copied())).max().expect("a vertex")
        };
        let rewards = combined(&self.rewards.iter().collect::<Vec<_>>(), greatest);
        let objective = if self.is_mean { MaxObjective::mean(rewards) } else { MaxObjective::total(rewards) };
        let target = vertices.iter().map(|weights| dot(weights, &self.targets)).min().expect("a vertex");
        (MaxObjective { almost_sure: self.almost_sure, ..objective }, target)
    }
}

fn centre(vertices: &[&Vec<Rational>]) -> Vec<Rational> {
    let mean = |j: usize| vertices.iter().fold(Rational::ZERO, |sum, at| sum + &at[j]) / Rational::from(vertices.len());
    (0..vertices[0].len()).map(mean).collect()
}

/// An edge of one of the simplices of a cell.
#[derive(Default)]
struct CellEdge {
    length: f64,
    simplex: usize,
    ends: [usize; 2],
}

fn longest_edge(cell: &[WeightSimplex]) -> CellEdge {
    let mut longest = CellEdge::default();
    for (simplex, vertices) in cell.iter().enumerate() {
        for (a, b) in (0..vertices.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let length =
                vertices[a].iter().zip(&vertices[b]).map(|(x, y)| to_float(&(x - y)).powi(2)).sum::<f64>().sqrt();
            if length > longest.length {
                longest = CellEdge { length, simplex, ends: [a, b] };
            }
        }
    }
    longest
}

/// Decides `clauses`, none of which is empty, or gives up after `max_cells` cells.
pub fn search_weights(game: &TurnBasedGame, clauses: &[Disjunction], max_cells: usize) -> Result<Achievability, Stop> {
    let (single, wide): (Vec<&Disjunction>, Vec<&Disjunction>) = clauses.iter().partition(|clause| clause.len() == 1);
    let fixed = Conjunction::of(single.into_iter().flatten());
    let reward_clauses = wide.iter().map(|clause| RewardClause::new(game, clause)).collect::<Result<Vec<_>, _>>()?;
    let all_weights = |clause: &&Disjunction| (0..clause.len()).map(|j| axis(clause.len(), j).to_vec()).collect();
    let mut cells: VecDeque<Vec<WeightSimplex>> = [wide.iter().map(all_weights).collect()].into();
    let mut reason = ON_THE_BOUNDARY.to_string();
    for _ in 0..max_cells {
        let Some(cell) = cells.pop_front() else { return Ok(Achievability::Unachievable(None)) };
        let CellEdge { length, simplex, ends } = longest_edge(&cell);
        if length < RESOLUTION {
            break;
        }
        let (mut relaxation, mut at_centre) = (fixed.clone(), fixed.clone());
        for ((clause, vertices), predicates) in reward_clauses.iter().zip(&cell).zip(&wide) {
            let (objective, target) = clause.relaxed(vertices);
            relaxation.push(objective, target, false);
            let (objective, target) = clause.relaxed(&[centre(&vertices.iter().collect::<Vec<_>>())]);
            // If the sum just reaches its target, then one objective exceeds its own, or all just reach theirs. So the
            // sum needs to be strict only if all predicates are.
            at_centre.push(objective, target, predicates.iter().all(|predicate| predicate.strict));
        }
        let mut attempt = |conjunction: &Conjunction| match decide(game, conjunction, (length / 256.0).max(RESOLUTION))
        {
            Err(Stop::Limit(limit)) => {
                reason = limit;
                Ok(None)
            }
            verdict => verdict.map(Some),
        };
        if let Some(verdict @ Achievability::Achievable(_)) = attempt(&at_centre)? {
            return Ok(verdict);
        } else if matches!(attempt(&relaxation)?, Some(Achievability::Unachievable(_))) {
            continue;
        }
        let middle = centre(&ends.map(|end| &cell[simplex][end]));
        for end in ends {
            let mut half = cell.clone();
            half[simplex][end] = middle.clone();
            cells.push_back(half);
        }
    }
    Err(Stop::Limit(reason))
}
