//! Whether one strategy meets a target for each of several scores.

use super::amounts::dot;
use super::controller::WitnessStrategy;
use super::frontier::{Frontier, Mixture, Reach};
use super::geometry::axis;
use super::means::{Outcome, approach};
use super::score::{MaxObjective, first_unbounded};
use super::{NOT_CONTROLLABLE, ON_THE_BOUNDARY, Predicate, TurnBasedGame};
use crate::budget::Stop;
use crate::game::{StateId, set_with};
use crate::number::{NumberId, Rational};
use crate::solve::{Ending, Ends, Forever, Goal, Side};

#[derive(Clone, Default)]
pub struct Demand {
    pub scores: Vec<MaxObjective>,
    pub targets: Vec<Rational>,
    pub strict: Vec<bool>,
    /// So many of the first targets do not count.
    pub open: usize,
}

pub enum Achievability {
    /// The witness is missing where the coalition has no choice, where a single solver has decided, or where memory
    /// may have to be infinite.
    Achievable(Option<WitnessStrategy>),
    /// With weights for which even the weighted sum is out of reach, where there are such.
    Unachievable(Option<Vec<Rational>>),
}

impl Achievability {
    pub fn is_achievable(&self) -> bool {
        matches!(self, Achievability::Achievable(_))
    }
}

impl Demand {
    pub fn of<'a>(bounds: impl IntoIterator<Item = &'a Predicate<'a>>) -> Self {
        let mut demand = Demand::default();
        for bound in bounds {
            let (score, target) = bound.criterion.with_threshold(&bound.bar);
            demand.push(score, target, bound.strict);
        }
        demand
    }

    pub fn push(&mut self, score: MaxObjective, target: Rational, strict: bool) {
        self.scores.push(score);
        self.targets.push(target);
        self.strict.push(strict);
    }

    /// Asks of the first `count` scores only that they are finite. Such a demand is for [`Self::mixture`] alone.
    pub fn leaving_open(mut self, count: usize) -> Self {
        self.open = count;
        self.strict[..count].fill(false);
        self
    }

    /// The targets that count.
    pub fn bars(&self) -> Vec<Option<Rational>> {
        self.targets.iter().enumerate().map(|(index, target)| (index >= self.open).then(|| target.clone())).collect()
    }

    /// `mixture`, which may just touch the strict targets, with a little of `inside`, which passes them.
    pub fn keeping_strict(&self, mut mixture: Mixture, inside: &Mixture) -> Mixture {
        if self.strict.contains(&true) {
            let little = Rational::ONE / Rational::from(1_000_000_000_000u64);
            mixture.iter_mut().for_each(|(_, chance)| *chance *= Rational::ONE - &little);
            mixture.extend(inside.iter().map(|(index, chance)| (*index, chance * &little)));
        }
        mixture
    }

    /// Asks for a positive value of `goal` in place of the score at `index`.
    fn instead(&self, index: usize, goal: Goal) -> Self {
        debug_assert!(self.open == 0 || (self.open, index) == (1, 0), "no other target is open");
        let mut other = Demand { open: 0, ..self.clone() };
        other.scores[index] = MaxObjective { goal, side: Side::Max, surely: false };
        (other.targets[index], other.strict[index]) = (Rational::ZERO, true);
        other
    }

    /// A mixture of the frontier's points that meets the targets, or `None` if they are proved out of reach.
    pub fn mixture(&self, frontier: &mut Frontier) -> Result<Option<Mixture>, Stop> {
        let (zero, all_strict) = (Some(Rational::ZERO), !self.strict[self.open..].contains(&false));
        let short =
            |reach: &Reach, strict| reach.upper.is_some() && (reach.upper < zero || strict && reach.upper == zero);
        let (units, bars) = (frontier.units(), self.bars());
        let reach = frontier.reach(&bars, &units, Vec::new(), |reach| reach.lower >= zero || short(reach, all_strict));
        if frontier.is_hopeless {
            return Ok(None);
        } else if let Some(stop) = reach.stop {
            return Err(stop);
        } else if reach.lower != zero || !self.strict.contains(&true) {
            return Ok((reach.lower >= zero).then_some(reach.mixture));
        }
        let only_strict = |(unit, &strict)| if strict { unit } else { Rational::ZERO };
        let direction: Vec<Rational> = units.into_iter().zip(&self.strict).map(only_strict).collect();
        let reach = frontier.reach(&bars, &direction, reach.mixture, |reach| reach.lower > zero || short(reach, true));
        reach.stop.map_or(Ok((reach.lower > zero).then_some(reach.mixture)), Err)
    }

    /// A score that is to be large and can grow for ever, where there are no opponents.
    pub fn unbounded(&self, contest: &TurnBasedGame) -> Result<Option<usize>, Stop> {
        if contest.opponents_have_choice()? { Ok(None) } else { first_unbounded(contest, &self.scores) }
    }

    /// A strategy that makes the score at `index` infinite and meets the other targets, if one is found.
    pub fn infinite(&self, contest: &TurnBasedGame, index: usize) -> Option<WitnessStrategy> {
        let (score, (_, stays)) = (&self.scores[index], contest.end_components(|_, _| true).ok()?);
        let priority = |state| u32::from(!score.grows_at(contest, &stays, state));
        let ending = Ending::Parity(contest.game.states().map(priority).collect());
        let demand = self.instead(index, Goal { phases: Vec::new(), ending, rewards: None });
        let Ok(Achievability::Achievable(Some(witness))) = demand.decide(contest, 0.0) else { return None };
        let confirmed = witness.starts.iter().any(|(_, controller, node)| {
            controller.worth(score, &[*node], false, contest.budget).is_ok_and(|worth| worth[0].infinity().is_some())
        });
        confirmed.then_some(witness)
    }

    /// Whether the other targets keep play away from where the score at `index` can grow for ever.
    pub fn keeps_finite(&self, contest: &TurnBasedGame, index: usize) -> Result<bool, Stop> {
        let game = contest.game;
        let (mut component_of, endless) = (vec![usize::MAX; game.state_count()], self.scores[index].endless(contest)?);
        for (number, states) in contest.end_components(|_, _| true)?.0.iter().enumerate() {
            states.iter().for_each(|&state| component_of[state as usize] = number);
        }
        if endless.contains(&contest.root) {
            return Ok(false);
        }
        let inside = set_with(game.state_count(), endless);
        // No row that may enter a maximal end component lies in one, so the number of such steps is finite.
        let mut rewards = crate::game::Rewards::default();
        for (state, row) in game.states().flat_map(|state| game.rows(state).map(move |row| (state, row))) {
            let enters =
                |&to: &StateId| inside[to as usize] && component_of[to as usize] != component_of[state as usize];
            rewards.values.push(if game.matrix().successors(row).iter().any(enters) {
                NumberId::ONE
            } else {
                NumberId::ZERO
            });
        }
        let visiting = self.instead(index, Goal::total(Ends::default(), Forever::Sum, Some(rewards)));
        Ok(!visiting.decide(contest, 0.0)?.is_achievable())
    }

    /// `resolution` is how close to the boundary, relatively, a game with opponents is worth following.
    pub fn decide(&self, contest: &TurnBasedGame, resolution: f64) -> Result<Achievability, Stop> {
        let (count, surely) = (self.scores.len(), self.scores.iter().any(|score| score.surely));
        if count == 0 {
            return Ok(Achievability::Achievable(None));
        }
        let alone = |j: usize| {
            MaxObjective { surely: false, ..self.scores[j].clone() }.meets(contest, &self.targets[j], self.strict[j])
        };
        let missed = |j| Achievability::Unachievable(Some(axis(count, j).to_vec()));
        if count == 1 && !surely {
            return match alone(0)? {
                Some(true) => match self.together(contest, 1e-3) {
                    Ok(Achievability::Achievable(witness)) => Ok(Achievability::Achievable(witness)),
                    _ => Ok(Achievability::Achievable(None)),
                },
                Some(false) => Ok(missed(0)),
                None => self.together(contest, resolution),
            };
        }
        // Where the methods for several scores do not apply, one score may still be out of reach by itself.
        self.together(contest, resolution)
            .or_else(|stop| (0..count).find(|&j| alone(j) == Ok(Some(false))).map(missed).ok_or(stop))
    }

    /// For almost-sure means without opponents. Within an end component, taking turns for ever longer secures on almost
    /// every path whatever can be expected (Brázdil, Brožek, Chatterjee, Forejt, Kučera 2011). That may need infinite
    /// memory, so there is no witness.
    fn by_end_components(&self, contest: &TurnBasedGame) -> Result<Achievability, Stop> {
        let mut expected = self.clone();
        expected.scores.iter_mut().for_each(|score| score.surely = false);
        let mut good = Vec::new();
        for states in contest.end_components(|_, _| true)?.0 {
            if expected.decide(&contest.confined(&states), 0.0)?.is_achievable() {
                good.extend(states);
            }
        }
        let (goal, side) = (Goal::reach(set_with(contest.game.state_count(), good)), Side::Max);
        let is_sure = MaxObjective { goal, side, surely: false }.meets(contest, &Rational::ONE, false)? == Some(true);
        Ok(if is_sure { Achievability::Achievable(None) } else { Achievability::Unachievable(None) })
    }

    fn together(&self, contest: &TurnBasedGame, resolution: f64) -> Result<Achievability, Stop> {
        if let Some(index) = self.unbounded(contest)? {
            if let Some(witness) = self.infinite(contest, index) {
                return Ok(Achievability::Achievable(Some(witness)));
            }
            let rest = contest.avoiding(self.scores[index].endless(contest)?)?;
            let verdict =
                rest.map_or(Ok(Achievability::Unachievable(None)), |rest| self.together(&rest, resolution))?;
            if verdict.is_achievable() {
                return Ok(verdict);
            } else if self.keeps_finite(contest, index)? {
                return Ok(Achievability::Unachievable(None));
            }
        }
        let Some(mut frontier) = Frontier::new(contest, &self.scores, resolution)? else {
            return Ok(Achievability::Unachievable(None));
        };
        let surely = self.scores.iter().filter(|score| score.surely).count();
        let stop = match self.mixture(&mut frontier) {
            // A coin thrown once helps the expected mean, but not that of each path.
            Ok(Some(mixture)) if surely == 0 || mixture.len() == 1 => {
                return Ok(Achievability::Achievable(Some(frontier.witness(&mixture))));
            }
            Ok(Some(_)) => Stop::Limit(ON_THE_BOUNDARY.into()),
            Ok(None) => {
                let cut = frontier.cuts.into_iter().find(|cut| cut.bound < dot(&cut.weights, &self.targets));
                return Ok(Achievability::Unachievable(cut.map(|cut| cut.weights)));
            }
            Err(stop) => stop,
        };
        if !self.scores.iter().all(MaxObjective::is_mean) {
            let mixed = Stop::Limit("almost-sure means can be combined only with other means".into());
            return Err(if surely > 0 { mixed } else { stop });
        }

        let attempt = |resolution: f64| approach(contest, self, &frontier.cuts, resolution);
        let is_open = |outcome: &Result<_, _>| matches!(outcome, Ok(None) | Err(Stop::Limit(_)));
        let is_decidable = surely == self.scores.len() && !frontier.is_opposed();
        let mut outcome = attempt(if is_decidable { resolution.max(1e-2) } else { resolution });
        if is_decidable && is_open(&outcome) {
            // Finer sets find a witness only where there is room in every score.
            let roomy = Demand { strict: vec![true; surely], ..self.clone() };
            if roomy.by_end_components(contest)?.is_achievable() {
                outcome = attempt(resolution);
            }
            if is_open(&outcome) {
                return self.by_end_components(contest);
            }
        }
        match outcome? {
            Some(Outcome::Met(witness)) => Ok(Achievability::Achievable(Some(witness))),
            Some(Outcome::Missed(weights)) if weights.is_some() || surely == self.scores.len() => {
                Ok(Achievability::Unachievable(weights))
            }
            Some(Outcome::Missed(_)) => Err(Stop::Limit(NOT_CONTROLLABLE.into())),
            None => Err(stop),
        }
    }
}
