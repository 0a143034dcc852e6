//! The judge for natural equilibria. It wants the stable profiles whose sum of payoffs meets its incumbent's threshold.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::smallvec;

use super::deviations::{Deviations, root_bounds};
use super::problem::StabilityProblem;
use super::standing::{Deviation, Standing, unconfirmed};
use crate::budget::Stop;
use crate::number::{Interval, Scalar};
use crate::objective::Objective;
use crate::search::judge::{FamilyBound, Judge, PrefixBound};
use crate::search::problem::{
    Accuracy, Aim, AssessedLists, Incumbent, ListProfile, RestrictedGame, SearchProblem, SearchedMember, UpperScores,
    Witness, total_size, upper_score, with_modes_of,
};
use crate::search::tables::{FamilyGame, Losses};
use crate::solve::{Side, Solution, Value};
use crate::strategy::Strategy;

pub struct StabilityJudge<'a> {
    problem: &'a StabilityProblem<'a>,
    members: &'a [SearchedMember],
    /// For each party, what the declared lists leave of its objective, with the modes of `members`.
    objectives: Vec<Objective<'static>>,
    deviations: Vec<Deviations<'a>>,
    /// Whether a great or a small sum is sought. A threshold may point away from what the coalitions want.
    pub seeking: Side,
    accuracy: Accuracy,
    /// Its lists are stable, and its value is their sum.
    pub incumbent: Incumbent<'a>,
    pub standing: Option<Standing>,
    /// How many more best responses may be taken up as profiles.
    pub best_response_steps: usize,
}

impl<'a> StabilityJudge<'a> {
    pub fn new(
        problem: &'a StabilityProblem<'a>,
        members: &'a [SearchedMember],
        aim: &'a Aim,
        accuracy: Accuracy,
    ) -> Result<Self, Stop> {
        let objective = |party| {
            let left = problem.left_by(party, &problem.followers(&[], None))?;
            Ok(with_modes_of(&left, members, problem.budget)?.unwrap_or(left))
        };
        let (parties, seeking) =
            (0..problem.parties.len(), if let Aim::Meet(own) = aim { own.side } else { problem.side });
        Ok(StabilityJudge {
            problem,
            members,
            objectives: parties.clone().map(objective).collect::<Result<_, Stop>>()?,
            deviations: parties.map(|party| Deviations::new(problem, party, members)).collect(),
            seeking,
            accuracy,
            incumbent: Incumbent::new(seeking, aim),
            standing: None,
            best_response_steps: 0,
        })
    }

    /// Whether the lists so far keep within each party's bound on their total size.
    fn fits(&self, lists: &[Strategy]) -> bool {
        self.problem.parties.iter().enumerate().all(|(party, own)| {
            let places = self.problem.places(party);
            total_size(&lists[places.start.min(lists.len())..places.end.min(lists.len())]) <= own.sizes.total
        })
    }

    /// An upper bound on the score of the sum. `None` if that is not wanted, or if for some party a deviation
    /// `beats(party, score)` what it can get. `bound(party, side)` encloses the payoff that is best for `side`.
    fn bound_sum(
        &self,
        mut bound: impl FnMut(usize, Side) -> Result<Interval, Stop>,
        beats: impl Fn(usize, f64) -> Result<bool, Stop>,
    ) -> Result<Option<UpperScores>, Stop> {
        let (side, allowed, mut sum) = (self.problem.side, Interval::around(self.problem.regret), Interval::ZERO);
        // The last party comes first, since the enumeration knows most about what it plays against.
        for party in (0..self.objectives.len()).rev() {
            let best = bound(party, side)?;
            if beats(party, side.signed(best).plus(&allowed).upper)? {
                return Ok(None);
            }
            sum = sum.plus(&if self.seeking == side { best } else { bound(party, self.seeking)? });
        }
        Ok(Some(smallvec![upper_score(self.seeking, sum)]).filter(|upper: &UpperScores| self.wants(upper)))
    }

    /// Solves the chain of `party` under a closed `profile`, exactly if that `is_exact`.
    fn payoff(&self, party: usize, profile: &ListProfile, is_exact: bool) -> Result<Value, Stop> {
        let problem = SearchProblem::new(&self.objectives[party], self.problem.side, self.members, self.problem.budget);
        problem.solve(profile, &[problem.root], |values: &mut Solution, roots| {
            problem.charge_for(values.arena());
            if is_exact { values.exactly(roots[0]) } else { Ok(values.at(roots[0])) }
        })
    }

    fn is_wanted(&self, sum: &Value) -> Option<bool> {
        let is_met = self.incumbent.threshold.as_ref().map_or(Some(true), |threshold| threshold.is_met_by(sum));
        is_met.map(|is_met| is_met && !self.incumbent.satisfied)
    }

    /// Offers stable `lists` to the incumbent.
    fn offer(&mut self, lists: Vec<Strategy>, standing: Standing) -> Result<Value, Stop> {
        let is_enough =
            |sum: &Value| sum.bounds.is_within(self.accuracy.precision / 8.0) && self.is_wanted(sum).is_some();
        let (value, before) = (self.problem.welfare(&lists, &standing, is_enough)?, self.incumbent.improvements);
        let meets_threshold = self.is_wanted(&value) == Some(true);
        self.incumbent.offer(AssessedLists { witness: Witness { lists, value: value.clone() }, meets_threshold });
        if self.incumbent.improvements > before {
            self.standing = Some(standing);
        }
        Ok(value)
    }
}

impl Judge for StabilityJudge<'_> {
    /// Lists that no kept deviation beats, with their payoffs.
    type Finding = (ListProfile, Vec<Value>);

    fn wants(&self, upper: &[f64]) -> bool {
        self.incumbent.wants(upper[0])
    }

    fn evaluate(&self, profile: ListProfile) -> Result<Option<Self::Finding>, Stop> {
        self.problem.budget.check()?;
        let mut payoffs = vec![None; self.objectives.len()];
        let bound = |party: usize, _| match &payoffs[party] {
            Some(Value { bounds, .. }) => Ok(*bounds),
            None => Ok(payoffs[party].insert(self.payoff(party, &profile, false)?).bounds),
        };
        let beats = |party: usize, score| self.deviations[party].beat(&profile, score);
        if !self.fits(&profile.lists) || self.bound_sum(bound, beats)?.is_none() {
            return Ok(None);
        }
        let mut payoffs = Vec::from_iter(payoffs.into_iter().flatten());
        if self.is_wanted(&Value::sum(payoffs.clone())).is_none() {
            payoffs = (0..payoffs.len()).map(|party| self.payoff(party, &profile, true)).collect::<Result<_, _>>()?;
        }
        Ok(Some((profile, payoffs)))
    }

    fn accept(&mut self, (profile, payoffs): Self::Finding) -> Result<(), Stop> {
        // The incumbent and the deviations may have changed since the profile was evaluated.
        let beats = |party: usize, score| self.deviations[party].beat(&profile, score);
        let claimed = Value::sum(payoffs.clone());
        if self.is_wanted(&claimed) == Some(false)
            || self.bound_sum(|party, _| Ok(payoffs[party].bounds), beats)?.is_none()
        {
            return Ok(());
        }
        let mut lists = profile.lists;
        let mut seen = Vec::new();
        loop {
            let Deviation { party, lists: deviation } = match self.problem.standing(&lists, self.accuracy, false)? {
                Err(deviation) => deviation,
                Ok(standing) => {
                    self.best_response_steps = 0;
                    let differs = self.offer(lists, standing)?.compare(&claimed).is_some_and(|order| order.is_ne());
                    return if differs && seen.is_empty() { Err(unconfirmed()) } else { Ok(()) };
                }
            };
            self.deviations[party].keep(&deviation)?;
            if self.best_response_steps == 0 || !self.problem.parties[party].is_free() || seen.contains(&lists) {
                self.best_response_steps = 0;
                return Ok(());
            }
            self.best_response_steps -= 1;
            seen.push(lists.clone());
            lists.splice(self.problem.places(party), deviation);
        }
    }

    fn bound_prefix(&self, profile: &ListProfile) -> Result<Option<PrefixBound>, Stop> {
        let bound = |party: usize, side| {
            let (objective, budget) = (&self.objectives[party], self.problem.budget);
            let game = RestrictedGame::new(objective, &objective.roots, self.members, profile, budget)?;
            root_bounds(&game.arena(side)?, &game.objective().goal, budget)
        };
        let beats = |party: usize, score| self.deviations[party].beat(profile, score);
        let upper = if self.fits(&profile.lists) { self.bound_sum(bound, beats)? } else { None };
        Ok(upper.map(|upper| PrefixBound { upper, reached: None }))
    }

    fn bound_family(&self, game: &FamilyGame, guides: bool) -> Result<Option<FamilyBound>, Stop> {
        let bound = |party: usize, side| {
            let objective = &self.objectives[party];
            let own = FamilyGame::new(game.family, objective, objective.roots[0], game.budget)?;
            root_bounds(&own.arena(side)?, &own.objective().goal, game.budget)
        };
        let beats = |party: usize, score| self.deviations[party].beat_in_family(game.family, score);
        let Some(upper) = self.bound_sum(bound, beats)? else { return Ok(None) };
        let classes = guides.then(|| self.relevant_classes(game)).transpose()?;
        Ok(Some(FamilyBound { upper, losses: classes.map(|classes| Losses::unknown(game, classes)) }))
    }

    /// Where play comes, and then where only a deviation leads.
    fn relevant_classes(&self, game: &FamilyGame) -> Result<Vec<(usize, usize)>, Stop> {
        let mut states = IndexSet::<_, FxBuildHasher>::from_iter(game.arena(Side::Max)?.states().iter().copied());
        states.extend(game.objective().game().states());
        Ok(game.classes_of(&states).collect())
    }

    fn best_lists(&self) -> Option<&[Strategy]> {
        self.incumbent.best.as_ref().map(|best| &best.lists[..])
    }

    fn improvements(&self) -> usize {
        self.incumbent.improvements
    }

    fn is_satisfied(&self) -> bool {
        self.incumbent.satisfied
    }
}
