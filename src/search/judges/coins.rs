//! How the judge for one objective searches the probabilities of coins.
//!
//! Each profile first gets a few boxes, which close most and give good lists early. The others are paused and resumed
//! with ever more, so the long proofs are made against the best threshold.

use smallvec::smallvec;

use super::objective::{ObjectiveFinding, ObjectiveJudge};
use crate::budget::Stop;
use crate::number::{Interval, Rational, Scalar};
use crate::search::circuit::Template;
use crate::search::judge::Judge;
use crate::search::parametric::{
    BoundedProfile, CircuitSolver, Climber, Feasibility, OptimalPlay, Sample, decide_feasibility, lifting_bound,
    search_probabilities,
};
use crate::search::problem::{
    Accuracy, Aim, ListProfile, ParameterBox, ParametricMdp, ParametricProfile, RestrictedGame, SearchProblem,
    UpperScores,
};
use crate::search::tuning::boxes::{self, BoxSchedule};
use crate::search::tuning::{Pruner, climbing, hold_within_half_of_memory};

impl ObjectiveJudge<'_> {
    /// Gives the profiles that wait their first boxes, and now and then the paused ones more.
    pub fn search_probabilities(&mut self) -> Result<(), Stop> {
        // A limit ends only the search that called, but the profiles that are lost may be those of another.
        self.next_turn().inspect_err(|stop| self.unsettled.push((f64::INFINITY, stop.clone())))
    }

    fn next_turn(&mut self) -> Result<(), Stop> {
        let fresh = std::mem::take(&mut self.waiting);
        self.polish()?;
        self.take_turn(fresh, boxes::FIRST_TURN)?;
        self.turns += 1;
        let bytes: usize = self.paused.iter().map(BoundedProfile::bytes).sum();
        self.polished = self.improvements();
        if hold_within_half_of_memory(self.problem.budget, 2 * bytes).is_err() {
            self.finish_probabilities()
        } else if self.turns.is_power_of_two() {
            self.resume(boxes::FIRST_TURN * self.turns)
        } else {
            Ok(())
        }
    }

    fn take_turn(&mut self, profiles: Vec<BoundedProfile>, turn: usize) -> Result<(), Stop> {
        let (schedule, budget) = (BoxSchedule { turn, ..boxes::ONE_OBJECTIVE }, self.problem.budget);
        for profile in search_probabilities(self, profiles, &schedule, budget)? {
            if profile.is_paused() || !self.is_finishing { &mut self.paused } else { &mut self.tied }.push(profile);
        }
        Ok(())
    }

    /// Gives each paused profile `turn` more boxes, unless the game in which each state has its own coin rules it out.
    /// Only that bound is exact, and so can close a tie.
    fn resume(&mut self, turn: usize) -> Result<(), Stop> {
        let mut profiles = Vec::new();
        for mut profile in std::mem::take(&mut self.paused) {
            if self.wants(&profile.upper)
                && let Some(upper) = self.bound_closed(&self.problem.restricted(&profile.parametric.fair)?)?
            {
                profile.upper[0] = profile.upper[0].min(upper);
                profiles.extend(self.quantitative_parts(profile)?);
            }
        }
        self.take_turn(profiles, turn)
    }

    /// `profile`, unless its supports decide its value. Then only its smaller supports are left to search. Bounds on
    /// closed boxes cannot see that, since the value may jump at their faces.
    fn quantitative_parts(&mut self, mut profile: BoundedProfile) -> Result<Vec<BoundedProfile>, Stop> {
        let SearchProblem { members, tuning, budget, .. } = self.problem;
        if std::mem::replace(&mut profile.is_quantitative, true)
            || !tuning.allows(Pruner::QualitativeSupports)
            || !self.offer_fair_coins(&profile.parametric.fair)?
        {
            return Ok(vec![profile]);
        }
        let faces = match self.covers_smaller_supports() {
            true => profile.parametric.faces(members, boxes::MAX_FACES, budget)?,
            false => Some(Vec::new()),
        };
        let (Some(faces), mut parts) = (faces, Vec::new()) else { return Ok(vec![profile]) };
        tuning.count(Pruner::QualitativeSupports, true);
        for face in faces {
            if !self.offer_fair_coins(&face)? && face.has_searched_coins() {
                let part = self.evaluate_parametric(&face)?.and_then(|finding| finding.parametric);
                parts.extend(part);
            }
        }
        parts.iter_mut().for_each(|part| part.is_quantitative = true);
        Ok(parts)
    }

    /// Solves `profile` as it is. Returns whether its value is a probability of 0 or 1 or is infinite, and so is the
    /// same for all coins with these supports.
    fn offer_fair_coins(&mut self, profile: &ListProfile) -> Result<bool, Stop> {
        let (assessed, bounds) = self.problem.solve(profile, &[self.problem.root], |values, roots| {
            Ok((self.assess(profile, values, roots[0])?, values.at(roots[0]).bounds))
        })?;
        assessed.into_iter().for_each(|assessed| self.incumbent.offer(assessed));
        let is_certain =
            self.problem.objective.goal.is_probability() && [Interval::ZERO, Interval::ONE].contains(&bounds);
        Ok(is_certain || bounds == Interval::INFINITY)
    }

    /// Searches all profiles until each is settled or tied.
    fn finish_probabilities(&mut self) -> Result<(), Stop> {
        let fresh = std::mem::take(&mut self.waiting);
        self.take_turn(fresh, boxes::FIRST_TURN)?;
        self.is_finishing = true;
        self.paused.iter_mut().for_each(BoundedProfile::reopen);
        let mut turn = boxes::FIRST_TURN;
        while !self.paused.is_empty() {
            turn *= boxes::TURN_GROWTH;
            self.resume(turn)?;
            if !self.paused.is_empty() {
                self.polish()?;
            }
        }
        self.is_finishing = false;
        Ok(())
    }

    /// Ends the search for probabilities. For each profile that bounds leave open, Z3 is asked whether some
    /// probabilities meet the threshold.
    pub fn decide_ties(&mut self) -> Result<(), Stop> {
        let SearchProblem { members, side, budget, .. } = self.problem;
        self.finish_probabilities()?;
        for BoundedProfile { parametric, upper, .. } in std::mem::take(&mut self.tied) {
            let parametric = ParametricProfile::new(&self.problem.restricted(&parametric.fair)?, side)?;
            let mut faces = vec![parametric.fair.clone()];
            if self.covers_smaller_supports() {
                let Some(all) = parametric.faces(members, boxes::MAX_FACES, budget)? else {
                    let reason = "the best coins come too close to the threshold for bounds to tell, and are too many \
                                  for real arithmetic";
                    self.unsettled.push((upper[0], Stop::Limit(reason.into())));
                    continue;
                };
                faces = all;
            }
            for face in faces {
                let problem = self.problem;
                let game = problem.restricted(&face)?;
                if self.wants(&upper) && self.bound_closed(&game)?.is_some() {
                    self.decide_tie(ParametricProfile::new(&game, side)?, upper[0])?;
                }
            }
        }
        Ok(())
    }

    /// The probabilities that Z3 gives are solved like any others, so only its `unsat` is trusted.
    fn decide_tie(&mut self, mut parametric: ParametricProfile, upper: f64) -> Result<(), Stop> {
        let budget = self.problem.budget;
        let Some(threshold) = &self.incumbent.threshold else { return Ok(()) };
        let (finding, reason) = if parametric.parameter_count() == 0 {
            (self.evaluate_point(&parametric, &[])?, None)
        } else {
            parametric.mdps[0].unroll(budget)?;
            match decide_feasibility(&parametric, &parametric.mdps[0], threshold, budget)? {
                Feasibility::Infeasible => (None, None),
                Feasibility::Unknown(reason) => (None, Some(reason)),
                Feasibility::Feasible { coins, caveat } => {
                    (self.evaluate_lists(parametric.lists_with(&coins))?, Some(caveat))
                }
            }
        };
        self.unsettled.extend(reason.map(|reason| (upper, Stop::Limit(reason))));
        finding.into_iter().try_for_each(|finding| self.accept(finding))
    }

    /// The lists of `game`, with a circuit if they can have one.
    fn with_circuit(&self, game: &RestrictedGame) -> Result<ParametricProfile, Stop> {
        let SearchProblem { objective, root, side, budget, .. } = self.problem;
        if game.profile.meanings.iter().all(|own| own.machine.is_memoryless()) && !game.profile.picks_fairly() {
            let cells = |state| game.players.iter().map(|own| own.class_of(objective, state).raw()).collect();
            let template = self.template.get_or_init(|| Template::new(objective, root, side, cells, budget));
            if let Some(template) = template.as_ref().map_err(Stop::clone)?
                && let Some(parametric) = ParametricProfile::from_template(game, template)?
            {
                return Ok(parametric);
            }
        }
        let mut parametric = ParametricProfile::new(game, side)?;
        parametric.build_circuit(budget)?;
        Ok(parametric)
    }

    fn mdp<'p>(&self, parametric: &'p ParametricProfile) -> Result<&'p ParametricMdp, Stop> {
        parametric.mdp(|| ParametricMdp::new(&self.problem.restricted(&parametric.fair)?, self.problem.side))
    }

    /// The point at which the coins of `parametric` imitate the optimal mixed strategy, if sweeps can start from that.
    fn imitating(&self, parametric: &ParametricProfile) -> Result<Option<Vec<f64>>, Stop> {
        if parametric.circuit.is_none() {
            return Ok(None);
        }
        match self.optimal_play.get_or_init(|| OptimalPlay::new(&self.problem)) {
            Ok(play) => Ok(play.as_ref().map(|play| play.point_in(&self.problem, parametric))),
            // No proof needs it, so a limit that it meets must not end the search.
            Err(Stop::Limit(_)) => Ok(None),
            Err(stop) => Err(stop.clone()),
        }
    }

    /// Climbs from the best lists, with each searched rule as a coin over all that could replace its actions. Local
    /// search reaches sizes that the enumeration does not, but knows no probabilities.
    fn polish(&mut self) -> Result<(), Stop> {
        let SearchProblem { members, budget, .. } = self.problem;
        let is_due = self.polished != self.improvements() && self.covers_smaller_supports() && !self.is_satisfied();
        let Some(best) = self.best_lists().filter(|_| is_due) else { return Ok(()) };
        let mut profile = ListProfile::default();
        for (member, list) in members.iter().zip(best) {
            profile.push_searched(member, member.with_largest_supports(list), budget)?;
        }
        if profile.has_searched_coins() {
            let parametric = self.with_circuit(&self.problem.restricted(&profile)?)?;
            let start = Sample { point: parametric.point_of(best), score: self.incumbent.best_score() };
            if let Some(solver) = self.solver(&parametric, f64::INFINITY, 0).filter(|_| !start.point.is_empty())
                && let Some(finding) = self.improve(solver, &parametric, start, climbing::POLISHING_RADIUS, true)?
                && finding.meets_threshold()
            {
                self.accept(finding)?;
            }
        }
        self.polished = self.improvements();
        Ok(())
    }

    /// Prepares the search for the probabilities of closed lists. Unless sweeps can do that, it solves them with fair
    /// coins.
    pub(super) fn evaluate_parametric(&self, profile: &ListProfile) -> Result<Option<ObjectiveFinding>, Stop> {
        let (tuning, game) = (self.problem.tuning, self.problem.restricted(profile)?);
        let parametric = self.with_circuit(&game)?;
        let constant = parametric.circuit.as_ref().and_then(|circuit| circuit.nodes.constant(circuit.root));
        let mut upper = constant.filter(|_| tuning.allows(Pruner::ParameterLifting)).unwrap_or(f64::INFINITY);
        if !self.incumbent.wants(upper) && self.incumbent.best.is_some() {
            return Ok(None);
        }
        let mut finding = ObjectiveFinding::default();
        let is_fixed = parametric.parameter_count() == 0;
        if is_fixed || self.incumbent.best.is_none() || self.solver(&parametric, upper, 0).is_none() {
            let Some(own) = self.bound_closed(&game)? else { return Ok(None) };
            upper = upper.min(own);
            finding.assessed = self.assess_instance(&parametric, self.mdp(&parametric)?, profile)?;
        }
        if !is_fixed {
            let mut region = parametric.whole_box();
            region.focus = self.imitating(&parametric)?.unwrap_or(region.focus);
            finding.parametric = Some(BoundedProfile::new(parametric, region, smallvec![upper]));
        }
        Ok(Some(finding))
    }

    /// The sweeps for the box with this `number`, whose scores are at most `upper`. Their errors are relative to the
    /// threshold, so they cannot tell a score from 0 or from infinity.
    fn solver<'s>(&'s self, parametric: &'s ParametricProfile, upper: f64, number: usize) -> Option<CircuitSolver<'s>> {
        let floor = self.incumbent.threshold_score();
        let circuit = parametric.circuit.as_ref().filter(|_| boxes::SWEPT_SCORES.contains(&floor.abs()))?;
        let margin = boxes::margin((upper - floor) / floor.abs(), number);
        Some(CircuitSolver { circuit, unit: floor.abs(), margin, budget: self.problem.budget })
    }

    fn evaluate_point(
        &self,
        parametric: &ParametricProfile,
        parameters: &[Rational],
    ) -> Result<Option<ObjectiveFinding>, Stop> {
        self.evaluate_lists(parametric.lists_with(&parametric.coins_for(parameters)))
    }

    /// Bounds `region` and samples it. It is the box with this `number` among those of its profile.
    pub(super) fn explore(
        &self,
        parametric: &ParametricProfile,
        region: &mut ParameterBox,
        upper: &mut UpperScores,
        number: usize,
    ) -> Result<Option<ObjectiveFinding>, Stop> {
        let SearchProblem { tuning, budget, .. } = self.problem;
        let lifts = tuning.allows(Pruner::ParameterLifting);
        if let Some(solver) = self.solver(parametric, upper[0], number) {
            let (radius, floor) = (region.width(region.widest()) / 2.0, self.incumbent.threshold_score());
            let cuts = if tuning.allows(Pruner::CuttingPlanes) { boxes::cuts(region.ranges.len()) } else { 0 };
            let bounds = solver.bound_box(region, floor, cuts)?;
            let is_lifted = lifts && (bounds.is_closed_by_lifting || cuts == 0);
            if lifts || cuts > 0 {
                upper[0] = upper[0].min(bounds.upper);
                tuning.count(
                    if is_lifted { Pruner::ParameterLifting } else { Pruner::CuttingPlanes },
                    !self.wants(upper),
                );
            }
            if !self.wants(upper) {
                return Ok(None);
            } else if let Some(best) = bounds.best {
                let climbs = boxes::starts_climb(number) || radius < boxes::TIE_WIDTH && self.is_near_tie(upper);
                let finding = self.improve(solver, parametric, best, radius, climbs)?;
                let is_narrow = region.split.is_some_and(|split| region.width(split) < boxes::NARROWEST_SWEPT);
                if bounds.converges && !is_narrow || finding.as_ref().is_some_and(ObjectiveFinding::meets_threshold) {
                    return Ok(finding);
                }
            }
        }
        let mdp = self.mdp(parametric)?;
        parametric.drop_unthrown(mdp, region);
        region.split = Some(region.widest());
        if lifts {
            upper[0] = upper[0].min(lifting_bound(parametric, mdp, region, budget)?);
            if tuning.count(Pruner::ParameterLifting, !self.wants(upper)) {
                return Ok(None);
            }
        }
        if let Some(on_face) = region.simplest_on_face().filter(|_| self.covers_smaller_supports())
            && let Some(finding) = self.evaluate_point(parametric, &on_face)?
            && finding.meets_threshold()
        {
            return Ok(Some(finding));
        }
        Ok(self.assess_instance(parametric, mdp, &parametric.sample(region))?.map(ObjectiveFinding::from))
    }

    /// Climbs from `start`, rounds, and solves the lists if they seem to be of interest. Unless it `climbs` anyway,
    /// `start` must seem so already.
    fn improve(
        &self,
        solver: CircuitSolver,
        parametric: &ParametricProfile,
        start: Sample,
        radius: f64,
        climbs: bool,
    ) -> Result<Option<ObjectiveFinding>, Stop> {
        let (floor, noise) = (self.incumbent.threshold_score(), climbing::NOISE * solver.unit);
        let is_strict = self.incumbent.threshold.as_ref().is_some_and(|own| own.strict);
        let meeting = if is_strict { floor + noise } else { floor - noise };
        // Lists that miss a threshold are still reported if they are the best so far.
        let wanted = meeting.min(self.incumbent.best_score() + climbing::NOTABLE_GAIN * solver.unit);
        let (share, seeks_optimum) = match *self.incumbent.aim {
            Aim::Best(Accuracy { precision, exact: false }) => (climbing::NOISE.max(precision / 16.0), true),
            Aim::Best(Accuracy { exact: true, .. }) => (climbing::NOISE, true),
            Aim::Meet(_) => (climbing::NOISE, false),
        };
        let is_early = !self.is_finishing && self.turns < climbing::EARLY_TURNS;
        let clearance = if is_early { climbing::EARLY_CLEARANCE } else { share / 1024.0 };
        let solver = CircuitSolver { margin: boxes::margin(0.0, 0), ..solver };
        let mut climber = Climber::new(solver, parametric, self.problem.members, clearance);
        if start.score < wanted && !climbs {
            return Ok(None);
        }
        let start = climber.realised(start)?;
        if start.score < wanted && !climbs {
            return Ok(None);
        }
        let Sample { point, score } = climber.climb(start, radius, share * solver.unit / 4.0, wanted)?;
        if score < wanted {
            return Ok(None);
        }
        let least = match score - share * score.abs() {
            least if seeks_optimum => least.max(wanted),
            _ if score < meeting => (score - climbing::NOTABLE_GAIN * solver.unit).max(wanted),
            least => least.min(floor + noise).max(meeting),
        };
        self.evaluate_point(parametric, &climber.round(point, least)?)
    }
}
