//! The search for several objectives that the portfolio does not take as one under constraints: Pareto sets,
//! disjunctions, ratios and searched coins. It is the enumeration, with a search for probabilities after each size.
//!
//! Lists come by rising size and the incumbent keeps the first of equal ones, so its lists are smallest without
//! tidying. Without a size bound, the refinement over observations takes the enumeration's place.

use super::enumerate::Enumerator;
use super::judge::Judge;
use super::judges::TradeOffJudge;
use super::problem::{FeasibleLists, ListProfile, SearchedPlayer, Sizes, TradeOffProblem, UpperScores, with_modes_of};
use super::refine::ObservationRefinement;
use super::symmetry::Symmetry;
use super::tables::MemberTables;
use super::tuning::{Pruner, batches, trade_off};
use crate::budget::Stop;
use crate::game::PlayerId;
use crate::multi::{self, MultiObjective, MultiQuery, TurnBasedGame};
use crate::objective::Objective;

pub struct TradeOffOutcome {
    /// The undominated feasible lists. Of lists with equal scores it has one of the least size.
    pub front: Vec<FeasibleLists>,
    /// No feasible lists score more than this in each free criterion.
    pub upper_scores: UpperScores,
    /// Whether all smaller lists were settled before each of `front`, which proves it smallest.
    pub is_minimal: bool,
    /// Why other lists may do better than those of `front`.
    pub stop: Option<Stop>,
}

impl TradeOffProblem<'_> {
    pub fn search(self, sizes: Sizes) -> TradeOffOutcome {
        match Symmetry::of(self.members, self.query.budget) {
            Ok(None) => self.search_each_list(sizes),
            Ok(Some(symmetry)) => self.search_one_list(&symmetry, sizes),
            Err(stop) => {
                let upper_scores = TradeOffJudge::new(self, None).unbounded();
                TradeOffOutcome { front: Vec::new(), upper_scores, is_minimal: false, stop: Some(stop) }
            }
        }
    }

    fn search_one_list(self, symmetry: &Symmetry, sizes: Sizes) -> TradeOffOutcome {
        let MultiObjective { product, criteria } = self.query.objectives;
        let objectives = &MultiObjective { product: symmetry.objective(product), criteria: criteria.clone() };
        let problem =
            TradeOffProblem { query: MultiQuery { objectives, ..self.query }, members: &symmetry.joined, ..self };
        let mut outcome = problem.search_each_list(symmetry.sizes(sizes));
        outcome.front.iter_mut().for_each(|found| found.lists = symmetry.copies(&found.lists));
        outcome
    }

    fn search_each_list(self, sizes: Sizes) -> TradeOffOutcome {
        let with_modes = with_modes_of(&self.query.objectives.product, self.members, self.query.budget);
        let mut judge = TradeOffJudge::new(self, with_modes.as_ref().ok().and_then(Option::as_ref));
        let mut upper_scores = judge.unbounded();
        let stop = match &with_modes {
            Err(stop) => Some(stop.clone()),
            Ok(with_modes) if sizes.is_unbounded() => {
                let product = with_modes.as_ref().unwrap_or(&self.query.objectives.product);
                self.refine(&mut judge, product, &mut upper_scores).err()
            }
            Ok(_) => self.enumerate(&mut judge, sizes, &mut upper_scores).err(),
        };
        let stop = stop.filter(|_| judge.wants(&upper_scores));
        let TradeOffJudge { incumbent, mut unsettled, .. } = judge;
        let is_minimal = !sizes.is_unbounded() && stop.is_none() && unsettled.is_empty();
        unsettled.retain(|(upper, _)| incumbent.wants(upper));
        // After a whole enumeration, all lists are dominated by the front or are unsettled.
        for (index, upper) in upper_scores.iter_mut().enumerate().filter(|_| stop.is_none()) {
            let found = incumbent.front.iter().map(|found| incumbent.with_tolerance(found.scores[index].bounds.upper));
            let open = unsettled.iter().map(|(upper, _)| upper[index]);
            *upper = upper.min(found.chain(open).fold(f64::NEG_INFINITY, f64::max));
        }
        let stop = stop.or(unsettled.pop().map(|(_, reason)| reason));
        TradeOffOutcome { front: incumbent.front, upper_scores, is_minimal, stop }
    }

    /// As [`Self::enumerate`], for lists of every size on the `product` with their modes.
    fn refine(self, judge: &mut TradeOffJudge, product: &Objective, upper: &mut UpperScores) -> Result<(), Stop> {
        let Some(unrestricted) = judge.bound_by(Pruner::UnrestrictedBound, &ListProfile::default())? else {
            return Ok(());
        };
        *upper = unrestricted;
        let tables = MemberTables::of(self.members, self.query.budget)?;
        let mut refinement =
            ObservationRefinement::new(self.space(Sizes::UNBOUNDED), &tables, product, product.roots[0]);
        while !refinement.is_finished() && judge.wants(upper) {
            refinement.step(judge)?;
            judge.search_probabilities()?;
        }
        Ok(())
    }

    /// Shows the judge all lists that it may want. `upper` becomes a bound on the scores of unrestricted members.
    fn enumerate(self, judge: &mut TradeOffJudge, sizes: Sizes, upper: &mut UpperScores) -> Result<(), Stop> {
        let Some(unrestricted) = judge.bound_by(Pruner::UnrestrictedBound, &ListProfile::default())? else {
            return Ok(());
        };
        *upper = unrestricted;
        let patience = if self.tuning.forces(Pruner::UnrestrictedBound) { 1 } else { trade_off::PATIENCE };
        let (mut enumerator, mut steps) = (Enumerator::new(self.space(sizes), batches::TRADE_OFF_PREFIXES), 0);
        while !enumerator.is_finished() && judge.wants(upper) {
            let level = enumerator.level;
            enumerator.step(judge)?;
            if enumerator.level > level {
                judge.search_probabilities()?;
            }
            steps += 1;
            if steps == patience
                && judge.best_lists().is_none()
                && self.tuning.prunes(Pruner::UnrestrictedBound, || self.is_unachievable_unrestricted())
            {
                judge.unsettled.clear();
                break;
            }
        }
        Ok(())
    }

    /// Whether a short attempt proves that not even unrestricted members can satisfy all clauses together.
    fn is_unachievable_unrestricted(&self) -> bool {
        let players: Vec<_> = SearchedPlayer::of(self.members).iter().map(|own| own.player).collect();
        is_unachievable(MultiQuery { budget: &trade_off::for_unrestricted(self.query.budget), ..self.query }, &players)
    }
}

/// Whether it is proved that `players` cannot satisfy all clauses of `query` together, even if they are unrestricted.
pub fn is_unachievable(MultiQuery { objectives, clauses, budget, .. }: MultiQuery, players: &[PlayerId]) -> bool {
    let game = TurnBasedGame::for_coalition(&objectives.product, players, budget).ok().flatten();
    let clauses = multi::predicates(&objectives.criteria, clauses);
    game.is_some_and(|game| multi::achievability(&game, &clauses).is_ok_and(|found| !found.is_achievable()))
}
