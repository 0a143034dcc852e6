//! The judge for several objectives. It wants the feasible lists that its incumbent does not dominate.
//!
//! Prefixes and boxes are bounded by each criterion alone, which is sound since lists that do well in all criteria
//! together do as well in each. Closed lists are solved by [`MultiQuery`], which also re-checks the witnesses.

use smallvec::smallvec;

use crate::budget::Stop;
use crate::evaluate::Follower;
use crate::multi::{MultiQuery, SignedValue};
use crate::number::{Exact, Interval, Rational};
use crate::objective::Objective;
use crate::search::judge::{FamilyBound, Judge, PrefixBound};
use crate::search::parametric::{BoundedProfile, lifting_bound, search_probabilities};
use crate::search::problem::{
    FeasibleLists, ListProfile, ParameterBox, ParametricMdp, ParametricProfile, ParetoIncumbent, RestrictedGame,
    SearchedPlayer, TradeOffProblem, UpperScores, upper_score,
};
use crate::search::tables::{FamilyGame, Losses};
use crate::search::tuning::{Pruner, boxes};
use crate::solve::{self, Arena, Effort, Goal, Side, Solution, Threshold, Value};
use crate::strategy::Strategy;

/// One criterion as an objective of its own, on the product of all criteria.
struct SeparateCriterion<'a> {
    objective: Objective<'a>,
    side: Side,
    purpose: CriterionPurpose,
}

enum CriterionPurpose {
    /// A clause by itself: the score must reach `score`, or pass it if `strict`.
    ObjectiveConstraint { score: Rational, strict: bool },
    /// The free criterion at this position.
    Free(usize),
}

pub struct TradeOffJudge<'a> {
    problem: TradeOffProblem<'a>,
    /// The product of all criteria, with the members' modes.
    product: &'a Objective<'a>,
    /// The criteria that give bounds. A clause of several requirements gives none, and neither does a free ratio.
    criteria: Vec<SeparateCriterion<'a>>,
    pub incumbent: ParetoIncumbent,
    /// The profiles that wait for [`Self::search_probabilities`]. The first MDP of each is the bare product, and one
    /// for each of `criteria` follows.
    waiting: Vec<BoundedProfile>,
    /// The upper scores of lists that could be neither solved nor ruled out, each with the reason.
    pub unsettled: Vec<(UpperScores, Stop)>,
}

#[derive(Default)]
pub struct TradeOffFinding {
    feasible: Option<FeasibleLists>,
    /// The upper scores of lists whose solution met a limit, and that limit.
    unsettled: Option<(UpperScores, Stop)>,
    /// The same lists, if other probabilities may do better.
    parametric: Option<BoundedProfile>,
}

impl<'a> TradeOffJudge<'a> {
    /// `with_modes` is the product of the problem with the modes of its members, if they have any.
    pub fn new(problem: TradeOffProblem<'a>, with_modes: Option<&'a Objective>) -> Self {
        let MultiQuery { objectives, clauses, free, precision, .. } = problem.query;
        let product = with_modes.unwrap_or(&objectives.product);
        let separate = |goal: Goal, side, purpose| {
            let goal = with_modes.map(|product| product.lift(&goal)).unwrap_or(goal);
            SeparateCriterion { objective: product.with_goal(goal), side, purpose }
        };
        let constraints = clauses.iter().filter(|clause| clause.len() == 1).flatten().map(|requirement| {
            let (own, score) = objectives.criteria[requirement.index].with_threshold(&requirement.threshold);
            separate(own.goal, own.side, CriterionPurpose::ObjectiveConstraint { score, strict: requirement.strict })
        });
        let free = free.iter().map(|&index| &objectives.criteria[index]).enumerate();
        let free = free.filter(|(_, own)| own.denominator.is_none());
        let free = free.map(|(position, own)| separate(own.goal.clone(), own.side, CriterionPurpose::Free(position)));
        let (criteria, incumbent) = (constraints.chain(free).collect(), ParetoIncumbent::new(precision));
        TradeOffJudge { problem, product, criteria, incumbent, waiting: Vec::new(), unsettled: Vec::new() }
    }

    /// Searches the probabilities of all profiles that wait for it.
    pub fn search_probabilities(&mut self) -> Result<(), Stop> {
        let (profiles, budget) = (std::mem::take(&mut self.waiting), self.problem.query.budget);
        let limit = "the probabilities of the randomised rules could be neither found nor ruled out";
        let left = search_probabilities(self, profiles, &boxes::TRADE_OFF, budget)?;
        self.unsettled.extend(left.into_iter().map(|profile| (profile.upper, Stop::Limit(limit.into()))));
        Ok(())
    }

    /// The upper scores of lists about which nothing is known.
    pub fn unbounded(&self) -> UpperScores {
        smallvec![f64::INFINITY; self.problem.query.free.len()]
    }

    /// The upper scores of the free criteria, from an upper score that `bound` gives for each of [`Self::criteria`] and
    /// its position. `None` if a constraint is out of reach, or the incumbent dominates those scores.
    fn upper_scores(
        &self,
        bound: impl Fn(usize, &SeparateCriterion) -> Result<f64, Stop>,
    ) -> Result<Option<UpperScores>, Stop> {
        let mut upper = self.unbounded();
        for (index, criterion) in self.criteria.iter().enumerate() {
            let most = bound(index, criterion)?;
            match criterion.purpose {
                CriterionPurpose::Free(position) => upper[position] = most,
                CriterionPurpose::ObjectiveConstraint { ref score, strict } => {
                    if SignedValue::within(Interval::new(f64::NEG_INFINITY, most)).meets(score, strict) == Some(false) {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(upper).filter(|upper| self.wants(upper)))
    }

    /// As [`Self::upper_scores`], by the `arenas` of a coalition that maximises and of one that minimises. They are on
    /// the product, or on an objective that is `derived` from it.
    fn bound(&self, derived: &Objective, arenas: [&Arena; 2]) -> Result<Option<UpperScores>, Stop> {
        self.upper_scores(|_, SeparateCriterion { objective, side, .. }| {
            let lifted = (!std::ptr::eq(derived.game(), self.product.game())).then(|| derived.lift(&objective.goal));
            let (arena, effort) = (arenas[usize::from(*side == Side::Min)], Effort::new(self.problem.query.budget));
            let bounds = solve::bounds(arena, lifted.as_ref().unwrap_or(&objective.goal), effort)?;
            Ok(upper_score(*side, bounds[arena.roots()[0] as usize]))
        })
    }

    fn restricted<'p>(
        &'p self,
        objective: &'p Objective,
        profile: &'p ListProfile,
    ) -> Result<RestrictedGame<'p>, Stop> {
        RestrictedGame::new(objective, &objective.roots, self.problem.members, profile, self.problem.query.budget)
    }

    /// The upper scores of all completions of `profile`, if `pruner` is allowed to compute them. `None` if none is
    /// wanted.
    pub fn bound_by(&self, pruner: Pruner, profile: &ListProfile) -> Result<Option<UpperScores>, Stop> {
        if !self.problem.tuning.allows(pruner) {
            return Ok(Some(self.unbounded()));
        }
        let bound = self.bound_prefix(profile)?;
        self.problem.tuning.count(pruner, bound.is_none());
        Ok(bound.map(|bound| bound.upper))
    }

    /// Solves closed `lists`, whose scores are known to be at most `upper`, unless `is_wanted` rejects closer bounds.
    fn solve(
        &self,
        lists: Vec<Strategy>,
        upper: &UpperScores,
        is_wanted: impl Fn(&[f64]) -> bool,
    ) -> Result<TradeOffFinding, Stop> {
        let follower =
            |SearchedPlayer { member, player, classes }| Follower { player, classes, strategy: &lists[member] };
        let followers = Vec::from_iter(SearchedPlayer::of(self.problem.members).into_iter().map(follower));
        let mut finding = TradeOffFinding::default();
        match self.problem.query.evaluate_if(&followers, is_wanted) {
            Ok(scores) => finding.feasible = scores.map(|scores| FeasibleLists { lists, scores }),
            Err(limit @ Stop::Limit(_)) => finding.unsettled = Some((upper.clone(), limit)),
            Err(stop) => return Err(stop),
        }
        Ok(finding)
    }

    /// `profile` with an MDP for each criterion. `None` if no play throws a searched coin.
    fn parametric(&self, profile: &ListProfile) -> Result<Option<ParametricProfile>, Stop> {
        if !profile.has_searched_coins() {
            return Ok(None);
        }
        // No play of the bare product ends, so it throws every coin that matters to some criterion.
        let product = self.restricted(self.product, profile)?;
        let mut parametric = ParametricProfile::new(&product, Side::Max)?;
        if parametric.free.is_empty() {
            return Ok(None);
        }
        for SeparateCriterion { objective, side, .. } in &self.criteria {
            parametric.mdps.push(ParametricMdp::new(&self.restricted(objective, profile)?, *side)?);
        }
        Ok(Some(parametric))
    }

    /// Whether the fair coins miss a constraint of probability 0 or 1. All probabilities with their supports then do.
    fn fails_by_supports(&self, parametric: &ParametricProfile) -> Result<bool, Stop> {
        for (criterion, mdp) in self.criteria.iter().zip(&parametric.mdps[1..]) {
            let CriterionPurpose::ObjectiveConstraint { ref score, strict } = criterion.purpose else { continue };
            let value = Value::exactly(Exact::Finite(score * Rational::from(mdp.side.sign() as i8)));
            let threshold = Threshold { side: mdp.side, strict, value };
            let meets = |values: &mut Solution, roots: &[_]| values.meets(roots[0], &threshold);
            if threshold.is_qualitative(&criterion.objective.goal)
                && parametric.solve(mdp, &parametric.fair, self.problem.query.budget, meets)? == Some(false)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Judge for TradeOffJudge<'_> {
    type Finding = TradeOffFinding;

    fn wants(&self, upper: &[f64]) -> bool {
        self.incumbent.wants(upper)
    }

    fn evaluate(&self, profile: ListProfile) -> Result<Option<TradeOffFinding>, Stop> {
        let TradeOffProblem { query, tuning, .. } = self.problem;
        query.budget.check()?;
        let Some(upper) = self.bound_by(Pruner::GameBound, &profile)? else { return Ok(None) };
        let mut bounded = None;
        if let Some(parametric) = self.parametric(&profile)? {
            let supports = Pruner::QualitativeSupports;
            if tuning.allows(supports) && tuning.count(supports, self.fails_by_supports(&parametric)?) {
                return Ok(None);
            }
            let region = parametric.whole_box();
            bounded = self.bound_box(&parametric, &region)?.map(|upper| BoundedProfile::new(parametric, region, upper));
        }
        let finding = self.solve(profile.lists, &upper, |upper| self.wants(upper))?;
        Ok(Some(TradeOffFinding { parametric: bounded, ..finding }))
    }

    fn accept(&mut self, TradeOffFinding { feasible, unsettled, parametric }: TradeOffFinding) -> Result<(), Stop> {
        feasible.into_iter().for_each(|feasible| self.incumbent.offer(feasible));
        self.unsettled.extend(unsettled);
        self.waiting.extend(parametric);
        Ok(())
    }

    fn bound_prefix(&self, profile: &ListProfile) -> Result<Option<PrefixBound>, Stop> {
        let game = self.restricted(self.product, profile)?;
        let [maximising, minimising] = [game.arena(Side::Max)?, game.arena(Side::Min)?];
        let upper = self.bound(game.objective(), [&maximising, &minimising])?;
        let is_open = profile.closed < profile.meanings.len();
        Ok(upper.map(|upper| PrefixBound { upper, reached: is_open.then(|| game.reached_cells(&maximising)) }))
    }

    fn bound_family(&self, game: &FamilyGame, guides: bool) -> Result<Option<FamilyBound>, Stop> {
        let [maximising, minimising] = [game.arena(Side::Max)?, game.arena(Side::Min)?];
        let upper = self.bound(game.objective(), [&maximising, &minimising])?;
        let losses = || Losses::unknown(game, game.classes_of(maximising.states()));
        Ok(upper.map(|upper| FamilyBound { upper, losses: guides.then(losses) }))
    }

    /// The newest lists of the front.
    fn best_lists(&self) -> Option<&[Strategy]> {
        self.incumbent.front.last().map(|best| &best.lists[..])
    }

    fn improvements(&self) -> usize {
        self.incumbent.improvements
    }

    fn is_satisfied(&self) -> bool {
        !self.wants(&self.unbounded())
    }

    fn bound_box(&self, parametric: &ParametricProfile, region: &ParameterBox) -> Result<Option<UpperScores>, Stop> {
        let TradeOffProblem { query, tuning, .. } = self.problem;
        if !tuning.allows(Pruner::ParameterLifting) {
            return Ok(Some(self.unbounded()));
        }
        let bound = |index: usize, _: &SeparateCriterion| {
            lifting_bound(parametric, &parametric.mdps[1 + index], region, query.budget)
        };
        let upper = self.upper_scores(bound)?;
        tuning.count(Pruner::ParameterLifting, upper.is_none());
        Ok(upper)
    }

    fn explore_box(
        &self,
        parametric: &ParametricProfile,
        region: &mut ParameterBox,
        upper: &mut UpperScores,
        _number: usize,
    ) -> Result<Option<TradeOffFinding>, Stop> {
        self.problem.query.budget.check()?;
        self.solve(parametric.sample(region).lists, upper, |upper| self.wants(upper)).map(Some)
    }

    fn evaluate_simpler(&self, profile: ListProfile) -> Result<Option<TradeOffFinding>, Stop> {
        let finding = self.solve(profile.lists, &self.unbounded(), |_| true)?;
        let simpler_and_best = finding.feasible.as_ref().zip(self.incumbent.front.last());
        Ok(simpler_and_best.is_some_and(|(simpler, best)| self.incumbent.dominates(simpler, best)).then_some(finding))
    }

    fn replace_best(&mut self, finding: TradeOffFinding) -> Result<(), Stop> {
        self.incumbent.front.pop();
        self.accept(finding)
    }
}
