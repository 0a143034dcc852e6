//! Refinement over observations: branch and bound on families of tables, as PAYNT does for finite-state controllers.
//!
//! It speaks of memoryless lists of every size. A family is dropped if the judge wants nothing as good as its game,
//! and is otherwise split in one class. The family with the highest bound goes first, so that bound is a ceiling for
//! all lists. Under a size bound the search can only refute: once it has a table that is wanted but too large, it waits
//! until smaller lists are as good.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::budget::Stop;
use crate::game::StateId;
use crate::objective::Objective;
use crate::search::judge::{FamilyBound, Judge};
use crate::search::problem::{SearchSpace, UpperScores};
use crate::search::tables::{Family, FamilyGame, MemberTables, Restriction, profile_of};
use crate::search::tuning::{Pruner, hold_within_half_of_memory, refining};

/// A family, as its parent with one more restriction. The root has neither.
type Node = Option<(usize, Restriction)>;

/// A family that is wanted, and not yet split.
struct OpenFamily {
    upper: UpperScores,
    depth: usize,
    /// `None` if all its tables act alike, and are too large for the judge.
    split: Option<[Restriction; 2]>,
}

/// What the judge has made of one family.
struct Examined<'a, F> {
    open: Option<OpenFamily>,
    finding: Option<F>,
    /// A table that is wanted, but too large.
    obstacle: Option<Family<'a>>,
}

pub struct ObservationRefinement<'a> {
    space: SearchSpace<'a>,
    tables: &'a [MemberTables<'a>],
    objective: &'a Objective<'a>,
    root: StateId,
    nodes: Vec<(Node, Option<OpenFamily>)>,
    /// The open nodes by their rounded bound. Among equals the deepest and then the oldest comes first, which leads
    /// to a table soon.
    queue: BinaryHeap<(i64, usize, Reverse<usize>)>,
    /// A table that is wanted but too large, and the judge's count of improvements when that was seen.
    obstacle: Option<(Family<'a>, usize)>,
}

/// The low bits of a score that do not count for its priority, so that rounding errors do not break ties.
const IGNORED_BITS: u32 = 28;

/// A number that orders as `score` does, once that is rounded up.
fn priority(score: f64) -> i64 {
    let bits = score.to_bits() as i64;
    ((bits ^ (((bits >> 63) as u64) >> 1) as i64) >> IGNORED_BITS) + 1
}

/// A score above all that have this `priority`.
fn score_above(priority: i64) -> f64 {
    let ordered = priority << IGNORED_BITS;
    Some(f64::from_bits((ordered ^ (((ordered >> 63) as u64) >> 1) as i64) as u64))
        .filter(|score| !score.is_nan())
        .unwrap_or(f64::INFINITY)
}

impl<'a> ObservationRefinement<'a> {
    /// `tables` has one entry for each member of `space`. The judge solves families on `objective`, from `root`.
    pub fn new(
        space: SearchSpace<'a>,
        tables: &'a [MemberTables<'a>],
        objective: &'a Objective<'a>,
        root: StateId,
    ) -> Self {
        let (nodes, queue) = (Vec::new(), BinaryHeap::new());
        ObservationRefinement { space, tables, objective, root, nodes, queue, obstacle: None }
    }

    /// Whether the judge has seen all lists that it wants, of whatever size.
    pub fn is_finished(&self) -> bool {
        !self.nodes.is_empty() && self.queue.is_empty()
    }

    /// Whether it can do nothing until the judge's best lists improve.
    pub fn is_waiting(&self, judge: &impl Judge) -> bool {
        self.obstacle.as_ref().is_some_and(|(_, improvements)| *improvements == judge.improvements())
    }

    /// No list that the judge still wants, and has not seen, has a higher first score.
    pub fn ceiling(&self) -> f64 {
        match self.queue.peek() {
            Some(&(priority, ..)) => score_above(priority),
            None if self.nodes.is_empty() => f64::INFINITY,
            None => f64::NEG_INFINITY,
        }
    }

    fn game<'g>(&'g self, family: &'g Family) -> Result<FamilyGame<'g>, Stop> {
        FamilyGame::new(family, self.objective, self.root, self.space.budget)
    }

    fn family(&self, node: &Node) -> Family<'a> {
        let ancestry = std::iter::successors(node.as_ref(), |(parent, _)| self.nodes[*parent].0.as_ref());
        Family::new(self.tables, ancestry.map(|(_, restriction)| restriction.clone()))
    }

    /// Splits a batch of families. After an error the search must not be used again.
    pub fn step(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        self.space.budget.check()?;
        if let Some((table, _)) = self.obstacle.take()
            && judge.bound_family(&self.game(&table)?, false)?.is_some()
        {
            self.obstacle = Some((table, judge.improvements()));
            return Ok(());
        }
        let children = self.next_children(judge);
        let examine = |(serial, (node, depth)): (usize, &(Node, usize))| {
            self.examine(&self.family(node), *depth, refining::tries_a_table(self.nodes.len() + serial), judge)
        };
        let examined =
            children.par_iter().with_max_len(1).enumerate().map(examine).collect::<Result<Vec<_>, Stop>>()?;
        let (mut obstacles, mut findings) = (Vec::new(), Vec::new());
        for ((node, _), Examined { open, finding, obstacle }) in children.into_iter().zip(examined) {
            obstacles.extend(obstacle.map(|table| (table, judge.improvements())));
            findings.extend(finding);
            self.queue.extend(open.as_ref().map(|own| {
                (priority(own.upper.first().copied().unwrap_or(0.0)), own.depth, Reverse(self.nodes.len()))
            }));
            self.nodes.push((node, open));
        }
        self.obstacle = obstacles.pop();
        findings.into_iter().try_for_each(|finding| judge.accept(finding))?;
        hold_within_half_of_memory(self.space.budget, self.nodes.len() * 2 * size_of_val(&self.nodes[0]))
    }

    /// The halves of the next few families that are still wanted, each with its depth.
    fn next_children(&mut self, judge: &impl Judge) -> Vec<(Node, usize)> {
        let mut children = if self.nodes.is_empty() { vec![(None, 0)] } else { Vec::new() };
        while children.len() < refining::families(self.objective.game().state_count(), self.nodes.len())
            && let Some((_, _, Reverse(id))) = self.queue.pop()
        {
            let OpenFamily { upper, depth, split } = self.nodes[id].1.take().expect("a queued family is open");
            match split {
                _ if self.space.tuning.prunes(Pruner::Observations, || !judge.wants(&upper)) => {}
                Some(halves) => children.extend(halves.map(|half| (Some((id, half)), depth + 1))),
                None => children.push((self.nodes[id].0.clone(), depth)),
            }
        }
        children
    }

    /// Bounds `family`. Its best table is tried if that seems to attain the bound, or `is_due`.
    fn examine<J: Judge>(
        &self,
        family: &Family<'a>,
        depth: usize,
        is_due: bool,
        judge: &J,
    ) -> Result<Examined<'a, J::Finding>, Stop> {
        let mut examined = Examined { open: None, finding: None, obstacle: None };
        let bound = judge.bound_family(&self.game(family)?, true)?;
        self.space.tuning.count(Pruner::Observations, bound.is_none());
        let Some(FamilyBound { upper, losses: Some(losses) }) = bound else { return Ok(examined) };
        let Some(table) = losses.best_table(family) else { return Ok(examined) };
        // The bound of a table with searched coins says little, so those wait until they are all that is left.
        let has_coins = self.space.members.iter().any(|member| member.kind.randomised);
        if losses.is_settled() || depth == 0 || !has_coins && (is_due || losses.is_consistent(family)) {
            let game = self.game(&table)?;
            if losses.is_settled() || judge.bound_family(&game, false)?.is_some() {
                match profile_of(&game, &judge.relevant_classes(&game)?, self.space.sizes)? {
                    Some(profile) => examined.finding = judge.evaluate(profile)?,
                    None => examined.obstacle = Some(table.clone()),
                }
            }
        }
        if !losses.is_settled() || examined.obstacle.is_some() {
            examined.open = Some(OpenFamily { upper, depth, split: losses.split(family) });
        }
        Ok(examined)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_priority_keeps_the_order_of_scores_and_bounds_them() {
        let scores = [f64::NEG_INFINITY, -1e300, -2.5, -1e-300, 0.0, 1e-300, 0.75, 1.0, 1e300, f64::INFINITY];
        assert!(scores.windows(2).all(|pair| priority(pair[0]) < priority(pair[1])));
        for score in scores {
            let above = score_above(priority(score));
            assert!(above >= score, "{score}");
            assert!(!score.is_normal() || above - score < 1e-7 * score.abs(), "{score}");
        }
    }
}
