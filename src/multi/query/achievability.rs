//! Achievability queries: Boolean combinations of predicates, in conjunctive normal form.
//!
//! Without opponents, a strategy has one vector of values, so it meets the clauses just if it meets one predicate of
//! each. Against opponents that is enough but not necessary: which predicate holds may depend on what they do.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::conjunctive::{Achievability, decide};
use super::disjunctive::{MAX_CELLS, search_weights};
use crate::budget::{Budget, Stop};
use crate::multi::limits::{ON_THE_BOUNDARY, RESOLUTION};
use crate::multi::problem::{Conjunction, Criterion, Disjunction, Predicate, TurnBasedGame};

/// Against opponents, only so many selections of one predicate from each clause are tried before weights are searched.
const SELECTIONS_AGAINST_OPPONENTS: usize = 64;

/// Three-valued conjunction, in which a [`Stop::Limit`] is "unknown": false if any verdict is, else unknown if any is.
/// Any other stop ends it at once.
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

/// Whether all `clauses` hold whatever the opponents do. The coalition must have no choice in `game`.
pub fn holds(game: &TurnBasedGame, clauses: &[Disjunction]) -> Result<bool, Stop> {
    let mut shortest_first: Vec<&Disjunction> = clauses.iter().collect();
    shortest_first.sort_by_key(|clause| clause.len());
    all(shortest_first.into_iter().map(|clause| clause_holds(game, clause)))
}

/// A clause holds unless the opponents can achieve the conjunction of the negations of its predicates.
fn clause_holds(game: &TurnBasedGame, clause: &Disjunction) -> Result<bool, Stop> {
    let fails_alone = |predicate: &Predicate| {
        let (objective, target) = predicate.criterion.with_threshold(&predicate.threshold);
        let verdict = objective.meets(game, &target, predicate.strict)?;
        verdict.map(|holds| !holds).ok_or_else(|| Stop::Limit(ON_THE_BOUNDARY.into()))
    };
    let each_fails = all(clause.iter().map(fails_alone));
    if each_fails == Ok(false) || clause.len() < 2 {
        return each_fails.map(|fails| !fails);
    }
    let mut negation = Conjunction::default();
    for Predicate { criterion, threshold, strict } in clause {
        let opposite = Criterion { side: criterion.side.other(), almost_sure: false, ..(*criterion).clone() };
        let (objective, target) = opposite.with_threshold(threshold);
        negation.push(objective, target, !strict);
    }
    // Almost every path ends in an end component, and the opponents can reach each with positive probability. So an
    // almost-sure clause must hold in expectation from every one of them.
    let roots = match clause[0].criterion.almost_sure {
        true => game.end_components()?.0.iter().map(|states| states[0]).collect(),
        false => vec![game.root],
    };
    let mut opponents = game.swapped();
    all(roots.into_iter().map(|root| {
        opponents.root = root;
        Ok(!decide(&opponents, &negation, RESOLUTION)?.is_achievable())
    }))
}

/// Whether the coalition has a strategy with which all `clauses` hold whatever the opponents do.
pub fn achievability(game: &TurnBasedGame, clauses: &[Disjunction]) -> Result<Achievability, Stop> {
    achievability_within(game, clauses, MAX_CELLS)
}

/// As [`achievability`], with at most `max_cells` cells in the search for weights.
pub fn achievability_within(
    game: &TurnBasedGame,
    clauses: &[Disjunction],
    max_cells: usize,
) -> Result<Achievability, Stop> {
    if !game.coalition_has_choice()? {
        return Ok(Achievability::bare(holds(game, clauses)?));
    } else if clauses.iter().all(|clause| clause.len() == 1) {
        return decide(game, &Conjunction::of(clauses.iter().flatten()), RESOLUTION);
    }
    let (has_opponents, mut last) = (game.opponents_have_choice()?, None);
    let limit = if has_opponents { SELECTIONS_AGAINST_OPPONENTS } else { usize::MAX };
    let all_fail = all(selections(clauses, game.budget).take(limit).map(|selection| {
        let verdict = decide(game, &Conjunction::of(selection?), 1e-3)?;
        Ok(!last.insert(verdict).is_achievable())
    }));
    match all_fail {
        Ok(false) => Ok(last.expect("an achievable selection")),
        _ if has_opponents && !clauses.iter().any(Vec::is_empty) => search_weights(game, clauses, max_cells),
        _ => all_fail.map(|_| Achievability::Unachievable(None)),
    }
}

/// Sets of predicates that contain one from each clause. Every other such set contains one of these. Equal predicates
/// in several clauses count as one, so a formula that was in disjunctive form gives few sets.
fn selections<'c>(
    clauses: &'c [Disjunction<'c>],
    budget: &'c Budget,
) -> impl Iterator<Item = Result<Vec<&'c Predicate<'c>>, Stop>> {
    let key = |own: &Predicate| (std::ptr::from_ref(own.criterion), own.threshold.clone(), own.strict);
    let (mut stack, mut seen) = (vec![BTreeMap::new()], FxHashSet::default());
    std::iter::from_fn(move || {
        loop {
            let chosen = stack.pop()?;
            if let Err(stop) = budget.check() {
                return Some(Err(stop));
            }
            let is_open = |clause: &&Disjunction| !clause.iter().any(|predicate| chosen.contains_key(&key(predicate)));
            let Some(open) = clauses.iter().find(is_open) else { return Some(Ok(chosen.into_values().collect())) };
            for predicate in open.iter().rev() {
                let mut more = chosen.clone();
                more.insert(key(predicate), predicate);
                if seen.insert(Vec::from_iter(more.keys().cloned())) {
                    stack.push(more);
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::multi::tests::{TestGame, at_least, fraction, go};
    use crate::solve::Side;

    #[test]
    fn the_opponents_defeat_a_disjunction_by_randomising() {
        let table = TestGame::new(&[
            (true, vec![go([0, 0], 1), go([0, 0], 2)]),
            (false, vec![go([1, 0], 2), go([0, 1], 2)]),
            (true, vec![go([0, 0], 2)]),
        ]);
        let criteria = table.totals([Side::Max; 2]);
        let either = |thresholds: [&str; 2], max_cells| {
            let clause = at_least(&criteria, &thresholds.map(fraction));
            achievability_within(&table.turn_based(), &[clause], max_cells).map(|verdict| verdict.is_achievable())
        };
        assert_eq!(either(["1", "1"], MAX_CELLS), Ok(false));
        assert_eq!(either(["1/3", "2/3"], MAX_CELLS), Ok(true));
        assert_eq!(either(["1/3", "667/1000"], MAX_CELLS), Ok(false));
        assert!(matches!(either(["1/3", "667/1000"], 1), Err(Stop::Limit(_))));
    }
}
