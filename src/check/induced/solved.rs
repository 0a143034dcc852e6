//! The induced MDP of one property, solved: the value of each state, and where a play is over.

use std::borrow::Cow;
use std::sync::Arc;

use super::mdp::InducedMdp;
use super::profile::{StrategyProfile, objective_of};
use crate::budget::{Budget, Stop};
use crate::check::context::{Checked, Context};
use crate::check::operator::discount;
use crate::diagnostic::Diagnostic;
use crate::game::{Part, PlayerId, RowId, StateId, StateSet, all_picks, set_of};
use crate::number::{Interval, NumberId, Rational, Scalar};
use crate::objective::Objective;
use crate::program::{Declared, Formula, Measure};
use crate::solve::{self, Arena, Effort, Ending, Forever, Goal, Side, best_picks, strongly_connected};
use crate::strategy::unroll::unroll;

/// A row keeps all of nature's picks if they are at most so many.
const FEW_PICKS: usize = 32;

pub struct SolvedMdp<'a> {
    /// Any step bound is unrolled into its states, so that it has an optimal policy without memory.
    pub induced: InducedMdp<'a>,
    /// The side that makes the choices that the lists leave.
    pub chooser: Side,
    /// The value of each state if the chooser plays optimally.
    pub values: Vec<Interval>,
    /// The states in which a play is over: its goal ends, or nothing that any player could do would change its value.
    pub over: StateSet,
    pub is_probability: bool,
    /// The factor that the rewards are discounted by. The sink that stands for it is added only for solving, so that
    /// the plays of `induced` are the model's.
    pub discount: Option<Rational>,
    /// As [`StrategyProfile::caveat`].
    pub caveat: Option<String>,
    /// Whether the whole coalition follows declared lists.
    pub is_declared: bool,
}

fn earns(goal: &Goal, mut rows: impl Iterator<Item = RowId>) -> bool {
    goal.rewards.as_ref().is_some_and(|rewards| rows.any(|row| rewards.values[row as usize] != NumberId::ZERO))
}

/// The states from which all plays have the same value, whatever any player does.
fn settled(objective: &Objective, budget: &Budget) -> Result<StateSet, Stop> {
    let (game, goal) = (objective.game(), &objective.goal);
    match &goal.ending {
        Ending::Total(ends, forever) => {
            let matters = |state: usize| match ends.payoff::<Interval>(state as StateId) {
                Some(payoff) => payoff.lower != forever.payoff::<Interval>().lower,
                None => *forever == Forever::Sum && earns(goal, game.rows(state as StateId)),
            };
            objective.cannot_reach(set_of(game.state_count(), matters), budget)
        }
        // All priorities that can follow are even, or all are odd. That includes the states in which the automaton has
        // decided the formula, whose loops are not steps of the model.
        Ending::Parity(priorities) => {
            let without =
                |parity| objective.cannot_reach(set_of(priorities.len(), |s| priorities[s] % 2 == parity), budget);
            Ok(&without(0)? | &without(1)?)
        }
        _ => Ok(StateSet::new()),
    }
}

/// The objective whose values are those of `objective` under `discount`. It has the same numbers for states and rows.
fn solvable<'o>(
    objective: &'o Objective<'static>,
    discount: Option<&Rational>,
    budget: &Budget,
) -> Result<Cow<'o, Objective<'static>>, Stop> {
    discount.map_or(Ok(Cow::Borrowed(objective)), |factor| objective.discounted(factor, budget).map(Cow::Owned))
}

/// The values of `induced`, which has intervals, and that MDP with rows for the picks that matter.
///
/// If the `chooser` is the unrestricted `members`, nature is against it, and has just its best pick. Otherwise the chooser
/// has all of nature's corners, or the best and the worst where those are many.
fn against_nature<'a>(
    induced: InducedMdp<'a>,
    discount: Option<&Rational>,
    (chooser, members): (Side, &[PlayerId]),
    budget: &Budget,
) -> Result<(Vec<Interval>, InducedMdp<'a>), Stop> {
    let objective = solvable(&induced.objective, discount, budget)?.into_owned();
    if !members.is_empty() {
        let arena = objective.coalition_game(&objective.roots, members, chooser, budget)?;
        let values = solve::bounds(&arena, &objective.goal, Effort::new(budget))?;
        let pinned = induced.with_picks(|parts| Ok(vec![best_picks(parts, &values, chooser.other())]), budget)?;
        let (own, root) =
            (solvable(&pinned.objective, discount, budget)?.mdp_values(chooser, budget)?, objective.roots[0] as usize);
        return match own[root].compare(&values[root]).is_none_or(|order| order.is_eq()) {
            true => Ok((own, pinned)),
            false => Err(Stop::Limit("the worst numbers within the intervals were not found".into())),
        };
    }
    let (values, opposite) = (objective.mdp_values(chooser, budget)?, objective.mdp_values(chooser.other(), budget)?);
    let extremes =
        |parts: &[Part]| vec![best_picks(parts, &values, chooser), best_picks(parts, &opposite, chooser.other())];
    let limit = if matches!(objective.goal.ending, Ending::LongRun) { usize::MAX } else { FEW_PICKS };
    let induced =
        induced.with_picks(|parts| Ok(all_picks(parts, limit).unwrap_or_else(|_| extremes(parts))), budget)?;
    Ok((values, induced))
}

impl<'a> SolvedMdp<'a> {
    /// The MDP of `formula`, in which the players of `strategies` follow those, from the first `starts` initial states.
    pub fn of_property(
        context: &Context<'a>,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: usize,
    ) -> Checked<Self> {
        if formula.is_sure() {
            let error = Diagnostic::error("`<<…>> A` cannot be simulated").at(formula.span);
            let help =
                "`nsg check` shows a path on which declared strategies fail; to sample plays, write `P>=1` for `A`";
            return Err(error.note("it speaks of all paths, also of those that are never drawn").help(help).into());
        }
        let starts = &context.initial()[..starts];
        let (query, profile) = StrategyProfile::of_property(context, formula, strategies, starts)?;
        let Some(chooser) = profile.chooser(&query, context.space.game.player_count()) else {
            let name = &context.model.players[profile.coalition.unrestricted[0]];
            let error = Diagnostic::error(format!("`{name}` has no list of rules to follow")).at(formula.span);
            return Err(error.help("name one with `--strategy`, or search for one with `{size<=k}` after `>>`").into());
        };
        let base = objective_of(context, &query, formula.span, starts)?;
        SolvedMdp::new(context, &query.measure, &base, &profile, chooser)
    }

    /// What `profile` leaves of `base`, which is the objective of `measure`.
    pub fn new(
        context: &Context<'a>,
        measure: &Measure,
        base: &Objective,
        profile: &StrategyProfile,
        chooser: Side,
    ) -> Checked<Self> {
        if let Ending::IfReached(_) = base.goal.ending {
            let why = "plays are not followed for `F0`, whose best reply depends on the reward so far";
            return Err(Stop::Limit(why.into()).into());
        }
        let budget = &context.budget;
        let unrolled = (!base.goal.phases.is_empty()).then(|| unroll(base, &base.roots, budget)).transpose()?;
        let base = unrolled.as_ref().unwrap_or(base);
        let endless = discount(measure).is_some().then(|| base.without_discount(&context.space.game));
        let base = endless.as_ref().unwrap_or(base);
        let (settled, induced) = (settled(base, budget)?, InducedMdp::new(context, base, profile)?);
        let is_settled = |objective: &Objective, state| settled.contains(objective.parent(state) as usize);
        SolvedMdp::solved((induced, is_settled), measure, profile, chooser, budget)
    }

    /// As [`Self::new`], where `induced` has the goal of `measure` already, without phases or a discount.
    pub(super) fn of_induced(
        induced: InducedMdp<'a>,
        measure: &Measure,
        profile: &StrategyProfile,
        chooser: Side,
        budget: &Budget,
    ) -> Checked<Self> {
        let settled = settled(&induced.objective, budget)?;
        SolvedMdp::solved(
            (induced, |_: &Objective, state| settled.contains(state as usize)),
            measure,
            profile,
            chooser,
            budget,
        )
    }

    fn solved(
        (induced, is_settled): (InducedMdp<'a>, impl Fn(&Objective, StateId) -> bool),
        measure: &Measure,
        profile: &StrategyProfile,
        chooser: Side,
        budget: &Budget,
    ) -> Checked<Self> {
        let (objective, discount) = (&induced.objective, discount(measure).cloned());
        let is_over = |state| objective.goal.ends_at(state) || is_settled(objective, state);
        let over = set_of(objective.game().state_count(), |state| is_over(state as StateId));
        let (values, induced) = match objective.game().matrix().has_intervals() {
            true => against_nature(induced, discount.as_ref(), (chooser, &profile.coalition.unrestricted), budget)?,
            false => (solvable(objective, discount.as_ref(), budget)?.mdp_values(chooser, budget)?, induced),
        };
        Ok(SolvedMdp {
            over,
            values,
            induced,
            chooser,
            is_probability: matches!(measure, Measure::Probability(_) | Measure::RewardBounded { .. }),
            discount,
            caveat: profile.caveat.clone(),
            is_declared: profile.is_declared(),
        })
    }

    pub fn root(&self) -> StateId {
        self.induced.objective.roots[0]
    }

    pub fn roots(&self) -> &[StateId] {
        &self.induced.objective.roots
    }

    /// The mean of `values` over the roots.
    fn mean(&self, values: &[Interval]) -> Interval {
        match self.roots() {
            &[root] => values[root as usize],
            roots => {
                let sum = roots.iter().fold(Interval::ZERO, |sum, &root| sum.plus(&values[root as usize]));
                sum.over(&Interval::point(roots.len() as f64))
            }
        }
    }

    /// The value from a root that is drawn uniformly at random.
    pub fn value(&self) -> Interval {
        self.mean(&self.values)
    }

    /// The least and the greatest value of a root.
    pub fn range(&self) -> [Interval; 2] {
        [Side::Min, Side::Max].map(|side| {
            let values = self.roots().iter().map(|&root| self.values[root as usize]);
            values.reduce(|best, value| best.extreme(value, side.better())).expect("a root")
        })
    }

    /// The value of each state if the open choices are made against the chooser's interest.
    pub fn opposite_values(&self, budget: &Budget) -> Result<Vec<Interval>, Stop> {
        solvable(&self.induced.objective, self.discount.as_ref(), budget)?.mdp_values(self.chooser.other(), budget)
    }

    /// The least and the greatest value that the open choices can bring about, from a root that is drawn at random.
    pub fn extremes(&self, budget: &Budget) -> Result<[Interval; 2], Stop> {
        let opposite = self.mean(&self.opposite_values(budget)?);
        Ok(if self.chooser == Side::Min { [self.value(), opposite] } else { [opposite, self.value()] })
    }

    /// What has become certain in a state where play is over.
    pub fn ending(&self, state: StateId) -> &'static str {
        let value = match &self.induced.objective.goal.ending {
            Ending::Total(ends, forever) => {
                ends.payoff::<Interval>(state).map_or(forever.payoff::<Interval>().lower, |end| end.lower)
            }
            Ending::Parity(priorities) => f64::from(priorities[state as usize] % 2 == 0),
            _ => unreachable!("no other play is ever over"),
        };
        match (value, self.is_probability) {
            (0.0, true) => "the path formula fails, whatever follows",
            (_, true) => "the path formula holds, whatever follows",
            (f64::INFINITY, _) => "the target can no longer be reached",
            _ => "nothing more is earned",
        }
    }

    /// The chooser's optimal policy: its row in each state.
    pub fn best_reply(&self, budget: &Budget) -> Result<Vec<RowId>, Stop> {
        let objective = solvable(&self.induced.objective, self.discount.as_ref(), budget)?;
        objective.best_response(self.chooser, &self.values, budget)
    }

    /// The arena that ends where play is over. It has the rows that are `taken(state, row)`.
    pub fn arena(&self, taken: impl Fn(StateId, RowId) -> bool, budget: &Budget) -> Result<Arena<'_>, Stop> {
        let game = self.induced.objective.game();
        Arena::explore(game.matrix(), self.roots(), self.chooser, false, budget, |state, choices| {
            choices.group(game.rows(state).filter(|&row| !self.over[state as usize] && taken(state, row)));
        })
    }

    /// If every row of `arena` is taken with some probability, a play almost surely ends up in a bottom strongly
    /// connected component, and that settles its value. For the states of such components, this is the value of the
    /// rest of the play. Under a parity goal only those of least priority get one, and a long-run mean or a
    /// discounted sum counts as 0.
    pub fn bottom_values(&self, arena: &Arena, budget: &Budget) -> Result<Vec<Option<f64>>, Stop> {
        let goal = &self.induced.objective.goal;
        let (mut values, mut done) = (vec![None; arena.capacity()], StateSet::with_capacity(arena.capacity()));
        let successors = |state| arena.successors(state);
        strongly_connected(arena.capacity(), arena.roots(), successors, budget, |component| {
            let is_bottom = component.iter().flat_map(|&state| arena.successors(state)).all(|to| !done[to as usize]);
            done.extend(component.iter().map(|&state| state as usize));
            if !is_bottom {
                return Ok(());
            }
            let priority =
                |&state: &StateId| if let Ending::Parity(all) = &goal.ending { all[state as usize] } else { 0 };
            let least = component.iter().map(priority).min();
            let value = match &goal.ending {
                _ if self.discount.is_some() => 0.0,
                Ending::Total(..) if earns(goal, component.iter().flat_map(|&s| arena.all_rows(s))) => f64::INFINITY,
                Ending::Total(ends, forever) => {
                    ends.payoff::<Interval>(component[0]).map_or(forever.payoff::<Interval>().lower, |end| end.lower)
                }
                Ending::Parity(_) if least.is_some_and(|least| least % 2 == 0) => 1.0,
                _ => 0.0,
            };
            component
                .iter()
                .filter(|state| Some(priority(state)) == least)
                .for_each(|&state| values[state as usize] = Some(value));
            Ok(())
        })?;
        Ok(values)
    }
}
