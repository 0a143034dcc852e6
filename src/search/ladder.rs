//! The ladder: the best lists at each total size that improves on the one before.

use super::findings::PortfolioFindings;
use super::improve::WalkSpace;
use super::problem::{
    Aim, ListProfile, ObjectiveConstraint, Records, SearchProblem, SearchedMember, Sizes, Witness, total_size,
    upper_score, with_modes_of,
};
use super::queries::SearchOutcome;
use super::tables::folded;
use super::tuning::improving::folding;
use super::tuning::portfolio::share_without_modes;
use crate::belief::ControllerNode;
use crate::budget::Stop;
use crate::number::Interval;
use crate::solve::Value;
use crate::strategy::Strategy;

pub struct Ladder {
    /// By rising total size. Most have only been estimated, so they claim no value, and may turn out not to improve.
    pub steps: Vec<Witness>,
    /// Whether the last step meets the threshold that was aimed at.
    pub satisfied: bool,
    /// What is proved of the best value within the sizes.
    pub optimum: Value,
    /// Why the search was not complete. If it is `None`, a threshold that is not satisfied is proved out of reach.
    pub stop: Option<Stop>,
    /// Whether it is proved that larger lists would not do better either.
    pub holds_at_any_size: bool,
}

/// What larger classes of strategies tell the search, such as those with the beliefs of a pomdp.
pub struct Guidance {
    /// No lists have a better value than the better end of this.
    pub ceiling: Interval,
    /// A good policy with much memory. It may have no nodes.
    pub controller: Vec<ControllerNode>,
}

/// Where a search for a ladder starts.
#[derive(Default)]
struct Footing {
    /// Closed lists within the sizes.
    starts: Vec<Vec<Strategy>>,
    hints: Vec<Vec<Strategy>>,
    upper: Option<f64>,
    records: Records,
}

/// The `records`, and in its place the `best` witness, which has a proved value.
fn steps(members: &[SearchedMember], records: &Records, best: Option<&Witness>) -> Vec<Witness> {
    let best = best.map(|best| best.clone().with_modes_in_order(members));
    let estimated =
        records.steps().iter().map(|step| Witness::unsolved(step.lists.clone()).with_modes_in_order(members));
    let mut steps = Vec::from_iter(estimated.filter(|step| best.as_ref().is_none_or(|best| best.lists != step.lists)));
    steps.extend(best);
    steps.sort_by_key(|step| total_size(&step.lists));
    steps
}

impl SearchProblem<'_> {
    /// Searches the lists within `sizes`, which some lists must fit, and keeps the best of each size. Each of `starts`
    /// is a closed list for each member. `watch` is shown the steps so far between batches of work.
    ///
    /// The problem's objective holds no modes yet. If the members have some, they may be given `without_modes` too.
    /// Those lists are then searched first, since their game is several times smaller. Meanwhile `guide` runs.
    pub fn ladder(
        self,
        without_modes: Option<&[SearchedMember]>,
        (sizes, aim): (Sizes, &Aim),
        starts: Vec<Vec<Strategy>>,
        guide: impl FnOnce() -> Option<Guidance> + Send,
        watch: &mut (dyn FnMut(&[Witness]) + Send),
    ) -> Ladder {
        let share = share_without_modes(self.transitions_with_modes());
        let (mut footing, budget) = (Footing { starts, ..Footing::default() }, &self.budget.share(share));
        let climb = |members| SearchProblem { members, budget, ..self }.climb(sizes, aim, &mut footing, watch);
        let (plain, guidance) = rayon::join(|| without_modes.map(climb), guide);
        footing.starts.extend(plain.iter().filter_map(|own| Some(own.best.as_ref()?.lists.clone())));
        if let Some(Guidance { ceiling, controller }) = guidance {
            let size = folding::OVERSIZE * sizes.each.min(sizes.total);
            let lists = folded(&self.members[0], &controller, size, self.budget).unwrap_or_default();
            footing.hints = lists.into_iter().map(|list| vec![list]).collect();
            footing.upper = Some(upper_score(self.side, ceiling));
        }
        let unsolved = |plain: Option<SearchOutcome>, stop| SearchOutcome {
            optimum: Value::within(self.objective.goal.range()),
            holds_at_any_size: false,
            stop,
            satisfied: plain.as_ref().is_some_and(|plain| plain.satisfied),
            best: plain.and_then(|plain| plain.best),
        };
        let with_modes = || {
            let constraints = ObjectiveConstraint::with_modes(self.constraints, self.members, self.budget)?;
            Ok((with_modes_of(self.objective, self.members, self.budget)?, constraints))
        };
        let outcome = match plain {
            Some(SearchOutcome { satisfied: true, .. }) => unsolved(plain, None),
            _ => match with_modes() {
                Ok((with_modes, constraints)) => {
                    let problem = SearchProblem { constraints: &constraints, ..self }.on(with_modes.as_ref());
                    let outcome = problem.climb(sizes, aim, &mut footing, watch);
                    let holds_at_any_size = problem.holds_at_any_size(&outcome, aim);
                    SearchOutcome {
                        holds_at_any_size,
                        best: outcome.best.or(plain.and_then(|plain| plain.best)),
                        ..outcome
                    }
                }
                Err(stop) => unsolved(plain, Some(stop)),
            },
        };
        let SearchOutcome { best, satisfied, optimum, stop, holds_at_any_size } = outcome;
        let mut steps = steps(self.members, &footing.records, best.as_ref());
        while satisfied && steps.pop_if(|last| best.as_ref().is_some_and(|best| best.lists != last.lists)).is_some() {}
        Ladder { steps, satisfied, optimum, stop, holds_at_any_size }
    }

    /// An estimate of the transitions of the largest game, once it holds the members' modes and counts its steps.
    fn transitions_with_modes(self) -> f64 {
        let unrolled = |SearchProblem { objective, .. }| {
            objective.game().matrix().transition_count() as f64 * objective.goal.horizon().max(1) as f64
        };
        let factor: f64 = self.members.iter().map(|member| member.kind.modes.pow(2) as f64).product();
        factor * self.with_constraint_problems().map(unrolled).fold(0.0, f64::max)
    }

    /// As [`Self::ladder`], for an objective that holds the members' modes. The steps go to the records.
    fn climb(
        self,
        sizes: Sizes,
        aim: &Aim,
        Footing { starts, hints, upper, records }: &mut Footing,
        watch: &mut dyn FnMut(&[Witness]),
    ) -> SearchOutcome {
        let (mut seeds, infeasible) = self.solved(starts);
        let hints = &[&infeasible[..], hints].concat();
        let mut stages = if WalkSpace::exists_for(&self) { vec![sizes] } else { self.stages(sizes) };
        loop {
            let stage = stages.remove(0);
            let budget = self.budget.share(if stages.is_empty() { 1.0 } else { 1.0 / (stages.len() + 2) as f64 });
            let mut show = |records: &Records, best: Option<&Witness>| watch(&steps(self.members, records, best));
            let mut findings = PortfolioFindings {
                records: std::mem::take(records),
                wants_every_size: true,
                hints,
                upper: upper.unwrap_or(f64::INFINITY),
                ..PortfolioFindings::new(&mut show)
            };
            let fitting = seeds.iter().filter(|seed| total_size(&seed.lists) <= stage.total).cloned().collect();
            let outcome = SearchProblem { budget: &budget, ..self }.search_with(fitting, stage, aim, &mut findings);
            *records = findings.records;
            // What a smaller size proves of the optimum does not hold for the whole.
            if stages.is_empty() {
                break outcome;
            } else if outcome.satisfied {
                break SearchOutcome { optimum: Value::within(self.objective.goal.range()), ..outcome };
            }
            seeds.extend(outcome.best);
        }
    }

    /// Those of `starts` that a search could have written and that there is time to solve, with their values. Those
    /// that miss a constraint come apart.
    fn solved(&self, starts: &[Vec<Strategy>]) -> (Vec<Witness>, Vec<Vec<Strategy>>) {
        let could_write = |(member, list): (&SearchedMember, &Strategy)| {
            member.admits(list) && list.rules.iter().all(|rule| member.could_write(rule))
        };
        let solve = |lists: &Vec<Strategy>| {
            let profile = ListProfile::of(self.members, lists.clone(), self.budget)?;
            let value = || self.solve(&profile, &[self.root], |values, roots| Ok(values.at(roots[0])));
            self.is_feasible(&profile)?.then(value).transpose()
        };
        let (mut feasible, mut infeasible) = (Vec::new(), Vec::new());
        for lists in starts.iter().filter(|lists| self.members.iter().zip(*lists).all(could_write)) {
            match solve(lists) {
                Ok(Some(value)) => feasible.push(Witness { lists: lists.clone(), value }),
                Ok(None) => infeasible.push(lists.clone()),
                Err(_) => {}
            }
        }
        (feasible, infeasible)
    }

    /// Bounds that grow by half each time, up to `sizes`. Only policy improvement passes through the smaller sizes by
    /// itself, so without it they are searched one after another.
    fn stages(&self, sizes: Sizes) -> Vec<Sizes> {
        let (least, greatest) = sizes.range(self.members).expect("some lists fit").into_inner();
        let totals = std::iter::successors(Some(least), |total| Some(total + (total / 2).max(1)));
        totals.take_while(|&total| total < greatest).map(|total| Sizes { total, ..sizes }).chain([sizes]).collect()
    }
}
