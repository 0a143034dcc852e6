//! Boolean combinations of bounds, in conjunctive normal form.
//!
//! Against a fixed strategy the opponents can bring about a convex set of vectors. It misses the corner in which a clause
//! fails just if a hyperplane separates the two, so a clause holds just if some weighted sum of its bounds does (Chen,
//! Forejt, Kwiatkowska, Simaitis, Wiltsche 2013). The weights are found, or all ruled out, by bisection.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::amounts::{combined, dot, magnitude};
use super::conjunction::{Achievability, Demand};
use super::geometry::axis;
use super::score::MaxObjective;
use super::{Criterion, MIXED_KINDS, NOT_STOPPING, ON_THE_BOUNDARY, Predicate, RESOLUTION, TurnBasedGame};
use crate::budget::{Budget, Stop};
use crate::game::Rewards;
use crate::number::{Rational, to_float};

/// How many simplices of weights are tried for a question that the user asked.
pub const MAX_CELLS: usize = 3000;

/// At least one of these. If they are almost sure, one of them is to hold on almost every path; for a coalition with
/// choices that is proved by weights that serve on all paths, and refuted only as far as there are none.
pub type Disjunction<'a> = Vec<Predicate<'a>>;

/// False if any is, else unknown if any is.
fn all(verdicts: impl Iterator<Item = Result<bool, Stop>>) -> Result<bool, Stop> {
    let mut outcome = Ok(true);
    for verdict in verdicts {
        match verdict {
            Ok(true) => {}
            Err(Stop::Limit(_)) => outcome = outcome.and(verdict),
            Ok(false) | Err(_) => return verdict,
        }
    }
    outcome
}

/// Whether `claim` holds whatever the opponents do, in a contest that leaves the coalition no choice.
pub fn holds(contest: &TurnBasedGame, claim: &[Disjunction]) -> Result<bool, Stop> {
    let alone = |bound: &Predicate| {
        let (score, target) = bound.criterion.with_threshold(&bound.bar);
        score.meets(contest, &target, bound.strict)?.ok_or_else(|| Stop::Limit(ON_THE_BOUNDARY.into()))
    };
    let clause = |clause: &Disjunction| {
        let none = all(clause.iter().map(|bound| alone(bound).map(|holds| !holds)));
        if none == Ok(false) || clause.len() < 2 {
            return none.map(|none| !none);
        }
        let turned = |bound: &Predicate| Criterion {
            side: bound.criterion.side.other(),
            surely: false,
            ..bound.criterion.clone()
        };
        let criteria: Vec<Criterion> = clause.iter().map(turned).collect();
        let opposite = |(bound, criterion): (&Predicate, _)| Predicate {
            criterion,
            bar: bound.bar.clone(),
            strict: !bound.strict,
        };
        let failing: Vec<Predicate> = clause.iter().zip(&criteria).map(opposite).collect();
        // Each path ends in an end component, and the opponents can give any of them a chance.
        let firsts = |(components, _): (Vec<Vec<_>>, _)| components.iter().map(|states| states[0]).collect();
        let roots =
            if clause[0].criterion.surely { firsts(contest.end_components(|_, _| true)?) } else { vec![contest.root] };
        let (demand, mut opponents) = (Demand::of(&failing), contest.turned());
        all(roots.into_iter().map(|root| {
            opponents.root = root;
            Ok(!demand.decide(&opponents, RESOLUTION)?.is_achievable())
        }))
    };
    let mut shortest_first: Vec<&Disjunction> = claim.iter().collect();
    shortest_first.sort_by_key(|clause| clause.len());
    all(shortest_first.into_iter().map(clause))
}

/// Whether the coalition has a strategy with which `claim` holds whatever the opponents do.
pub fn achievability(contest: &TurnBasedGame, claim: &[Disjunction]) -> Result<Achievability, Stop> {
    decide_within(contest, claim, MAX_CELLS)
}

/// Sets of bounds with one from each clause. Every way to choose those holds all of one of these sets.
fn selections<'c>(
    claim: &'c [Disjunction<'c>],
    budget: &'c Budget,
) -> impl Iterator<Item = Result<Vec<&'c Predicate<'c>>, Stop>> {
    let key = |bound: &Predicate| (std::ptr::from_ref(bound.criterion), bound.bar.clone(), bound.strict);
    let (mut stack, mut seen) = (vec![BTreeMap::new()], FxHashSet::default());
    std::iter::from_fn(move || {
        loop {
            let chosen = stack.pop()?;
            if let Err(stop) = budget.check() {
                return Some(Err(stop));
            }
            let Some(open) = claim.iter().find(|clause| !clause.iter().any(|bound| chosen.contains_key(&key(bound))))
            else {
                return Some(Ok(chosen.into_values().collect()));
            };
            for bound in open.iter().rev() {
                let mut more = chosen.clone();
                more.insert(key(bound), bound);
                if seen.insert(Vec::from_iter(more.keys().cloned())) {
                    stack.push(more);
                }
            }
        }
    })
}

pub fn decide_within(contest: &TurnBasedGame, claim: &[Disjunction], max_cells: usize) -> Result<Achievability, Stop> {
    if !contest.coalition_has_choice()? {
        return Ok(if holds(contest, claim)? {
            Achievability::Achievable(None)
        } else {
            Achievability::Unachievable(None)
        });
    } else if claim.iter().all(|clause| clause.len() == 1) {
        return Demand::of(claim.iter().flatten()).decide(contest, RESOLUTION);
    }
    // First one bound from each clause. Without opponents there is nothing else to try.
    let (opposed, mut witness) = (contest.opponents_have_choice()?, None);
    let missed = all(selections(claim, contest.budget).take(if opposed { 64 } else { usize::MAX }).map(|bounds| {
        let verdict = Demand::of(bounds?).decide(contest, 1e-3)?;
        Ok(!witness.insert(verdict).is_achievable())
    }));
    match missed {
        Ok(false) => Ok(witness.expect("a choice that was met")),
        _ if opposed && !claim.iter().any(Vec::is_empty) => by_weights(contest, claim, max_cells),
        _ => missed.map(|_| Achievability::Unachievable(None)),
    }
}

/// The bounds of a clause, each as rewards whose sum or mean is to reach a target.
struct Weighable {
    rewards: Vec<Rewards>,
    targets: Vec<Rational>,
    mean: bool,
    surely: bool,
}

/// The corners of a simplex of weights.
type Simplex = Vec<Vec<Rational>>;

impl Weighable {
    fn new(contest: &TurnBasedGame, clause: &Disjunction) -> Result<Self, Stop> {
        let Demand { scores, targets, .. } = Demand::of(clause);
        let mean = scores[0].is_mean();
        if scores.iter().any(|score| score.is_parity() || score.is_mean() != mean) {
            return Err(Stop::Limit(MIXED_KINDS.into()));
        }
        for score in &scores {
            if !score.endless(contest)?.is_empty() {
                return Err(Stop::Limit(NOT_STOPPING.into()));
            }
        }
        let scaled = |(score, target): (&MaxObjective, Rational)| {
            let form = score.linear(contest)?;
            // A mean's target is paid at every step, so that it varies with the weights as the rewards do.
            let (each, once) = if mean { (target, Rational::ZERO) } else { (Rational::ZERO, target - form.offset) };
            let unit = magnitude(&form.rewards);
            Ok((combined(&[&form.rewards], |amount| (amount[0] - &each) / &unit), once / unit))
        };
        let (rewards, targets) = scores.iter().zip(targets).map(scaled).collect::<Result<_, Stop>>()?;
        Ok(Weighable { rewards, targets, mean, surely: scores[0].surely })
    }

    /// A score and target that are met whenever the weighted sum is, for any weights between `corners`.
    fn relaxed(&self, corners: &[Vec<Rational>]) -> (MaxObjective, Rational) {
        let most =
            |amounts: &[&Rational]| corners.iter().map(|y| dot(y, amounts.iter().copied())).max().expect("a corner");
        let rewards = combined(&self.rewards.iter().collect::<Vec<_>>(), most);
        (
            MaxObjective { surely: self.surely, ..MaxObjective::of(rewards, self.mean) },
            corners.iter().map(|y| dot(y, &self.targets)).min().expect("a corner"),
        )
    }
}

fn centre(corners: &[&Vec<Rational>]) -> Vec<Rational> {
    let mean = |j: usize| corners.iter().fold(Rational::ZERO, |sum, y| sum + &y[j]) / Rational::from(corners.len());
    (0..corners[0].len()).map(mean).collect()
}

/// The length of the longest edge of any simplex, with the simplex and the edge's two corners.
fn longest_edge(cell: &[Simplex]) -> (f64, [usize; 3]) {
    let mut longest = (0.0, [0; 3]);
    for (index, corners) in cell.iter().enumerate() {
        for (a, b) in (0..corners.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let length =
                corners[a].iter().zip(&corners[b]).map(|(x, y)| to_float(&(x - y)).powi(2)).sum::<f64>().sqrt();
            if length > longest.0 {
                longest = (length, [index, a, b]);
            }
        }
    }
    longest
}

fn by_weights(contest: &TurnBasedGame, claim: &[Disjunction], max_cells: usize) -> Result<Achievability, Stop> {
    let (single, wide): (Vec<&Disjunction>, Vec<&Disjunction>) = claim.iter().partition(|clause| clause.len() == 1);
    let given = Demand::of(single.into_iter().flatten());
    let clauses = wide.iter().map(|clause| Weighable::new(contest, clause)).collect::<Result<Vec<_>, _>>()?;
    let whole = |clause: &&Disjunction| (0..clause.len()).map(|j| axis(clause.len(), j).to_vec()).collect();
    let mut cells: VecDeque<Vec<Simplex>> = [wide.iter().map(whole).collect()].into();
    let mut reason = ON_THE_BOUNDARY.to_string();
    for _ in 0..max_cells {
        let Some(cell) = cells.pop_front() else { return Ok(Achievability::Unachievable(None)) };
        let (length, [index, a, b]) = longest_edge(&cell);
        if length < RESOLUTION {
            break;
        }
        let (mut hopeful, mut central) = (given.clone(), given.clone());
        for ((clause, corners), bounds) in clauses.iter().zip(&cell).zip(&wide) {
            let (score, target) = clause.relaxed(corners);
            hopeful.push(score, target, false);
            let (score, target) = clause.relaxed(&[centre(&corners.iter().collect::<Vec<_>>())]);
            // If the sum is just met, either one bound is passed or all are just met.
            central.push(score, target, bounds.iter().all(|bound| bound.strict));
        }
        let mut attempt = |demand: &Demand| match demand.decide(contest, (length / 256.0).max(RESOLUTION)) {
            Err(Stop::Limit(limit)) => {
                reason = limit;
                Ok(None)
            }
            verdict => verdict.map(Some),
        };
        if let Some(Achievability::Achievable(witness)) = attempt(&central)? {
            return Ok(Achievability::Achievable(witness));
        } else if matches!(attempt(&hopeful)?, Some(Achievability::Unachievable(_))) {
            continue;
        }
        let middle = centre(&[&cell[index][a], &cell[index][b]]);
        for end in [a, b] {
            let mut half = cell.clone();
            half[index][end] = middle.clone();
            cells.push_back(half);
        }
    }
    Err(Stop::Limit(reason))
}
