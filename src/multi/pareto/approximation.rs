//! An under- and an over-approximation of the achievable set: points inside it, each with its strategy, and half-spaces
//! around it. Both are refined only where a question needs it.
//!
//! The first means is the weight vector that separates the question's target from the points in hand (Forejt,
//! Kwiatkowska, Parker 2012). When that brings nothing new, the next are rationals and, against opponents, value
//! iteration over polytopes.

use dashu_base::Abs;
use rayon::prelude::*;

use super::point::{AchievedPoint, Evaluator};
use crate::budget::Stop;
use crate::multi::controller::WitnessStrategy;
use crate::multi::game::{TotalRewardGame, optimise_against_opponents};
use crate::multi::geometry::{Cut, axis, shoot_ray};
use crate::multi::limits::{MIXED_KINDS, NOT_STOPPING, ON_THE_BOUNDARY};
use crate::multi::mdp::StoppingMdp;
use crate::multi::problem::{
    Conjunction, MaxObjective, Numerics, RewardForm, SignedValue, TurnBasedGame, dot, first_unbounded, has_reward,
    unit_of,
};
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::solve::Side;

/// Relative differences below this are taken for rounding errors of floats.
const NOISE: f64 = 1e-8;

/// On a smaller game, a weighted sum is not worth a thread.
const LEAST_STATES_FOR_THREADS: usize = 256;

/// A convex combination of the points: indices, each with its probability.
pub type PointMixture = Vec<(usize, Rational)>;

/// Bounds on how far along a ray the achievable set extends.
#[derive(Default)]
pub struct RayBounds {
    pub lower: Option<Rational>,
    pub upper: Option<Rational>,
    /// The points that together get as far as `lower`.
    pub mixture: PointMixture,
    /// Why the bounds are no closer, if they are not as close as was asked.
    pub stop: Option<Stop>,
}

pub struct Approximation<'a> {
    game: TurnBasedGame<'a>,
    conjunction: &'a Conjunction,
    forms: Vec<RewardForm>,
    /// The solver for weighted sums, if no opponent has a choice.
    mdp: Option<StoppingMdp<'a>>,
    /// The iteration over polytopes, once weighted sums have not been enough against opponents.
    polytopes: Option<TotalRewardGame<'a>>,
    pub points: Vec<AchievedPoint>,
    pub cuts: Vec<Cut>,
    numerics: Numerics,
    /// Whether some weighted sum is −∞, so that no strategy keeps all objectives finite.
    is_empty: bool,
    /// The finest rounding of polytopes that is tried.
    resolution: f64,
}

impl<'a> Approximation<'a> {
    /// Starts with the optimum of each objective of `conjunction` alone. It is `None` if the graph shows that no
    /// strategy keeps all of them finite.
    pub fn new(game: &TurnBasedGame<'a>, conjunction: &'a Conjunction, resolution: f64) -> Result<Option<Self>, Stop> {
        let (objectives, forms) = (&conjunction.objectives, conjunction.reward_forms(game)?);
        let has_opponents = game.opponents_have_choice()?;
        if first_unbounded(game, objectives)?.is_some() {
            let in_mdp = "a total that is to be large can grow for ever, and is traded against other objectives";
            return Err(Stop::Limit(if has_opponents { NOT_STOPPING } else { in_mdp }.into()));
        } else if has_opponents && !MaxObjective::are_of_one_kind(objectives) {
            return Err(Stop::Limit(MIXED_KINDS.into()));
        }
        let mdp = if has_opponents { None } else { StoppingMdp::new(game, objectives, &forms)? };
        if !has_opponents && mdp.is_none() {
            return Ok(None);
        }
        let mut approximation = Approximation {
            game: game.clone(),
            conjunction,
            forms,
            mdp,
            polytopes: None,
            points: Vec::new(),
            cuts: Vec::new(),
            numerics: Numerics::Floats,
            is_empty: false,
            resolution,
        };
        let axes = Vec::from_iter((0..objectives.len()).map(|index| axis(objectives.len(), index)));
        approximation.optimise(&Vec::from_iter(axes.iter().map(|weights| &weights[..])))?;
        Ok(Some(approximation))
    }

    pub fn conjunction(&self) -> &'a Conjunction {
        self.conjunction
    }

    fn dimensions(&self) -> usize {
        self.forms.len()
    }

    pub fn has_opponents(&self) -> bool {
        self.mdp.is_none()
    }

    /// For each objective, a power of two of about the size of its values. Distances are measured in these units.
    pub fn units(&self) -> Vec<Rational> {
        let unit = |j: usize| {
            let achieved = self.points.iter().map(|point| &point.at[j]);
            // If only 0 has been achieved so far, the upper bound gives the size.
            let is_blank = achieved.clone().all(Rational::is_zero) && self.is_bounded();
            unit_of(achieved.chain(is_blank.then(|| &self.cuts[j].bound)))
        };
        (0..self.dimensions()).map(unit).collect()
    }

    /// Lowers the `units` of the first objectives to the present ones. A unit that was taken from an upper bound can
    /// turn out too large once points are found.
    pub fn lower_units(&self, units: &mut [Rational]) {
        units.iter_mut().zip(self.units()).for_each(|(old, new)| *old = new.min(old.clone()));
    }

    /// Whether each objective alone has a finite optimum. The first cuts are then those optima, in order.
    pub fn is_bounded(&self) -> bool {
        let count = self.dimensions();
        !self.is_empty && (0..count).all(|j| self.cuts.get(j).is_some_and(|cut| cut.weights[..] == axis(count, j)[..]))
    }

    /// Adds the cut for a bound on the weighted `sum` of the rewards, to which the offsets must still be added.
    fn add_cut(&mut self, weights: Vec<Rational>, sum: Rational) {
        let bound = sum + dot(&weights, self.forms.iter().map(|form| &form.offset));
        self.cuts.push(Cut { weights, bound });
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { objectives: &self.conjunction.objectives, numerics: self.numerics, budget: self.game.budget }
    }

    /// Adds each of `points`, unless an earlier one dominates it.
    fn add_points(&mut self, points: Vec<AchievedPoint>) {
        for point in points {
            if !self.points.iter().any(|old| old.at.iter().zip(&point.at).all(|(a, b)| a >= b)) {
                self.points.push(point);
            }
        }
    }

    /// Optimises the weighted sum of the objectives for each of the vectors in `all`, side by side, and adds its cut
    /// and its strategy's point. In floats, the weights are first rounded to small fractions.
    pub fn optimise(&mut self, all: &[&[Rational]]) -> Result<(), Stop> {
        let (Approximation { game, forms, mdp, numerics, .. }, evaluator) = (&*self, self.evaluator());
        let rounded = |weight: &Rational| match to_float(weight) {
            near if *numerics == Numerics::Floats && (1e-300..1e300).contains(&near) => {
                simplest_between(near * (1.0 - 1e-13), near * (1.0 + 1e-13))
            }
            _ => weight.clone(),
        };
        let optimise = |weights: &&[Rational]| {
            let weights = Vec::from_iter(weights.iter().map(rounded));
            let solve = |numerics| match mdp {
                Some(mdp) => mdp.optimise(evaluator.objectives, forms, &weights, numerics),
                None => optimise_against_opponents(game, evaluator.objectives, forms, &weights, numerics),
            };
            let mut optimum = solve(*numerics)?;
            if *numerics == Numerics::Floats && optimum.value.is_beyond_floats() {
                optimum = solve(Numerics::Rationals)?;
            }
            Ok((weights, optimum.value, evaluator.points(optimum.controller)))
        };
        let outcomes: Vec<Result<_, Stop>> = match game.state_count() {
            ..LEAST_STATES_FOR_THREADS => all.iter().map(optimise).collect(),
            _ => all.par_iter().with_max_len(1).map(optimise).collect(),
        };
        // What was found beside a sum that was stopped is kept.
        let add = |outcome: Result<(_, SignedValue, Result<_, _>), Stop>| {
            let (weights, value, points) = outcome?;
            self.is_empty |= value.infinity() == Some(Side::Min);
            if let Some(sum) = value.upper() {
                self.add_cut(weights, sum);
            }
            points.map(|points| self.add_points(points))
        };
        Vec::from_iter(outcomes.into_iter().map(add)).into_iter().collect()
    }

    /// Solves in rationals from now on, and recomputes the points with the indices `used`.
    fn switch_to_rationals(&mut self, used: &[usize]) -> Result<(), Stop> {
        self.numerics = Numerics::Rationals;
        for &index in used {
            let AchievedPoint { controller, node, .. } = &self.points[index];
            if let Some(at) = self.evaluator().guarantees(controller, &[*node])?.remove(0) {
                self.points[index].at = at;
            }
        }
        Ok(())
    }

    /// Takes the next stronger step once weighted sums bring nothing new, or fails if there is none. On an MDP that is
    /// rationals, also for the points with the indices `used`. Against opponents it is the iteration over polytopes.
    pub fn escalate(&mut self, used: &[usize]) -> Result<(), Stop> {
        if self.numerics == Numerics::Floats && !self.has_opponents() {
            return self.switch_to_rationals(used);
        }
        let is_finest = self.polytopes.as_ref().is_some_and(|own| !own.has_new_cuts && own.rounding < self.resolution);
        if is_finest || !self.has_opponents() || self.conjunction.objectives[0].is_mean() {
            let terminal_states = || self.game.terminal_states(&[self.game.root], |row| has_reward(&self.forms, row));
            let is_not_stopping = is_finest && terminal_states()?.is_none();
            return Err(Stop::Limit(if is_not_stopping { NOT_STOPPING } else { ON_THE_BOUNDARY }.into()));
        }
        let polytopes = match &mut self.polytopes {
            Some(polytopes) => polytopes,
            none => none.insert(TotalRewardGame::new(&self.game, &self.forms)?),
        };
        // Points and cuts come in separate calls, since the points alone often settle the question.
        if polytopes.has_new_cuts {
            polytopes.cuts()?.into_iter().for_each(|cut| self.add_cut(cut.weights, cut.bound));
            return Ok(());
        }
        let controller = polytopes.refine()?;
        self.numerics = Numerics::Floats;
        self.add_points(self.evaluator().points(controller)?);
        Ok(())
    }

    /// The vector that `mixture` guarantees.
    pub fn value_of(&self, mixture: &PointMixture) -> Vec<Rational> {
        let of = |j: usize| mixture.iter().fold(Rational::ZERO, |sum, (index, p)| sum + p * &self.points[*index].at[j]);
        (0..self.dimensions()).map(of).collect()
    }

    pub fn witness(&self, mixture: &PointMixture) -> WitnessStrategy {
        let start = |(index, p): &(usize, Rational)| {
            (p.clone(), self.points[*index].controller.clone(), self.points[*index].node)
        };
        WitnessStrategy { starts: mixture.iter().map(start).collect() }
    }

    /// A mixture that meets the conjunction's targets, or `None` if they are proved to be unachievable.
    pub fn meet_targets(&mut self) -> Result<Option<PointMixture>, Stop> {
        let Conjunction { strict, free_count, .. } = self.conjunction;
        let (zero, all_strict) = (Some(Rational::ZERO), !strict[*free_count..].contains(&false));
        let is_refuted =
            |ray: &RayBounds, strict| ray.upper.is_some() && (ray.upper < zero || strict && ray.upper == zero);
        let (units, targets) = (self.units(), self.conjunction.binding_targets());
        let ray = self.along_ray(&targets, &units, Vec::new(), |ray| ray.lower >= zero || is_refuted(ray, all_strict));
        if self.is_empty {
            return Ok(None);
        } else if let Some(stop) = ray.stop {
            return Err(stop);
        } else if ray.lower != zero || !strict.contains(&true) {
            return Ok((ray.lower >= zero).then_some(ray.mixture));
        }
        // The targets are just reached. It remains to see whether the strict ones can be exceeded while the others
        // hold.
        let only_strict = |(unit, &strict)| if strict { unit } else { Rational::ZERO };
        let direction: Vec<Rational> = units.into_iter().zip(strict).map(only_strict).collect();
        let ray = self.along_ray(&targets, &direction, ray.mixture, |ray| ray.lower > zero || is_refuted(ray, true));
        ray.stop.map_or(Ok((ray.lower > zero).then_some(ray.mixture)), Err)
    }

    /// Makes `mixture`, which may only just reach the strict targets, exceed them: it mixes in a little of `inside`,
    /// which does.
    pub fn keeping_strict(&self, mut mixture: PointMixture, inside: &PointMixture) -> PointMixture {
        if self.conjunction.strict.contains(&true) {
            let little = Rational::ONE / Rational::from(1_000_000_000_000u64);
            mixture.iter_mut().for_each(|(_, p)| *p *= Rational::ONE - &little);
            mixture.extend(inside.iter().map(|(index, p)| (*index, p * &little)));
        }
        mixture
    }

    /// Raises the lower bound of `ray` to where it leaves the under-approximation, and returns the weight vector that
    /// separates the rest of the ray from the points.
    fn separating_weights(
        &self,
        ray: &mut RayBounds,
        origin: &[Option<Rational>],
        direction: &[Rational],
    ) -> Option<Vec<Rational>> {
        if ray.mixture.is_empty() {
            ray.mixture.push((self.points.len().checked_sub(1)?, Rational::ONE));
        }
        // The linear program has only the coordinates that have a target.
        let binding =
            |all: &[Rational]| Vec::from_iter(all.iter().zip(origin).filter(|x| x.1.is_some()).map(|x| x.0.clone()));
        let points: Vec<Vec<Rational>> = self.points.iter().map(|point| binding(&point.at)).collect();
        let points: Vec<&[Rational]> = points.iter().map(Vec::as_slice).collect();
        let (base, targets) = (binding(&self.value_of(&ray.mixture)), Vec::from_iter(origin.iter().flatten().cloned()));
        let mut exit = shoot_ray(&points, &base, &targets, &binding(direction), self.game.budget)?;
        let base_share = exit.shares.iter().fold(Rational::ONE, |remainder, share| remainder - share);
        ray.mixture.iter().for_each(|(index, p)| exit.shares[*index] += p * &base_share);
        ray.mixture = exit.shares.into_iter().enumerate().filter(|(_, share)| !share.is_zero()).collect();
        ray.lower = Some(exit.distance);
        let mut weights = exit.weights.into_iter();
        Some(origin.iter().map(|target| target.as_ref().and_then(|_| weights.next()).unwrap_or_default()).collect())
    }

    /// Where the ray leaves the over-approximation. A cut that weighs an objective without a target says nothing.
    fn outer_distance(&self, origin: &[Option<Rational>], direction: &[Rational]) -> Option<Rational> {
        let distance = |cut: &Cut| {
            let slope = Some(dot(&cut.weights, direction)).filter(|slope| !slope.is_zero())?;
            let term = |(weight, target): (&Rational, &Option<Rational>)| match target {
                Some(target) => Some(weight * target),
                None => weight.is_zero().then_some(Rational::ZERO),
            };
            let slack = cut.weights.iter().zip(origin).try_fold(cut.bound.clone(), |slack, x| Some(slack - term(x)?));
            Some(slack? / slope)
        };
        self.cuts.iter().filter_map(distance).min()
    }

    /// Bounds on the greatest `distance` for which `origin + distance · direction` is achievable, refined until they
    /// satisfy `is_enough`. An objective whose `origin` is `None` need only be finite. In the coordinates where
    /// `direction` is 0, the mixture `start` must be at least `origin`.
    pub fn along_ray(
        &mut self,
        origin: &[Option<Rational>],
        direction: &[Rational],
        start: PointMixture,
        is_enough: impl Fn(&RayBounds) -> bool,
    ) -> RayBounds {
        let mut ray = RayBounds { mixture: start, ..RayBounds::default() };
        let mut last_weights: Option<Vec<Rational>> = None;
        loop {
            let last_lower = ray.lower.clone();
            let weights = self.separating_weights(&mut ray, origin, direction);
            ray.upper = self.outer_distance(origin, direction);
            if is_enough(&ray) || self.is_empty {
                return ray;
            }
            let in_floats = self.numerics == Numerics::Floats;
            let size = weights.as_ref().map_or(Rational::ZERO, |weights| dot(weights, &self.units()));
            let are_apart = |a: &Option<Rational>, b: &Option<Rational>, noise: f64| {
                a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| (a - b).abs() > from_float(noise) * &size)
            };
            // A new point may change the weights without raising the lower bound, and that is still progress.
            let same_weights = weights.as_ref().zip(last_weights.as_ref()).is_some_and(|(new, old)| {
                let is_near = |((a, b), unit): ((&Rational, &Rational), Rational)| {
                    ((a - b) * unit).abs() <= from_float(NOISE) * &size
                };
                new == old || in_floats && new.iter().zip(old).zip(self.units()).all(is_near)
            });
            let is_too_close_for_floats = in_floats && !are_apart(&ray.lower, &ray.upper, 10.0 * NOISE);
            let is_stalled = same_weights && !are_apart(&last_lower, &ray.lower, NOISE) || is_too_close_for_floats;
            let step = match weights.filter(|_| !is_stalled) {
                Some(weights) => self.optimise(&[last_weights.insert(weights)]),
                None => {
                    last_weights = None;
                    let used: Vec<usize> = ray.mixture.iter().map(|&(index, _)| index).collect();
                    if is_too_close_for_floats { self.switch_to_rationals(&used) } else { self.escalate(&used) }
                }
            };
            if let Err(stop) = step.and_then(|()| self.game.budget.check()) {
                return RayBounds { stop: Some(stop), ..ray };
            }
        }
    }
}
