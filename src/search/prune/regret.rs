//! The regret bound: what a memoryless deterministic list is sure to give away, as a sum over classes.
//!
//! Fix the opponents' replies, and let V be the best value against them. The *regret* of an action is what it gives
//! away against V. A list's value falls short of V by at least the sum, over the states, of how often play comes there
//! times the regret of its action (the performance difference lemma; Kakade, Langford 2002). Counting only the visits
//! that no action can avoid makes that sum a bound for all lists.
//!
//! An action that leaves several choices to the opponents has the regret of the worst, and the fair pick their mean.

use index_vec::IndexVec;

use crate::budget::Stop;
use crate::game::{RowId, StateId, set_of};
use crate::number::Interval;
use crate::search::problem::{
    CostTable, DistributionId, ListMeaning, Relaxation, SearchedMember, class_ids, lower_score, upper_score,
};
use crate::solve::{self, Bellman, Effort, Ending, Policy};
use crate::strategy::{ClassSet, Rule};

/// Regrets are scaled down by this factor. Their terms are positive, so that covers the rounding of all their sums.
pub const ROUNDING_MARGIN: f64 = 1.0 - 1e-7;
/// Rounding is relative only away from the ends of the floats, so both factors of a regret are kept within these.
const LEAST_FACTOR: f64 = 1e-150;
const GREATEST_FACTOR: f64 = 1e200;

/// The bound for one member.
pub struct RegretBound {
    /// No list scores more than this minus its regret.
    pub upper: f64,
    pub table: CostTable,
    costly: IndexVec<DistributionId, CostlyClasses>,
}

/// The classes in which one action has regret.
struct CostlyClasses {
    classes: ClassSet,
    /// For each machine word of that set, the least regret in it. Times a population count, it bounds a sum from below.
    least: Vec<f64>,
}

/// A regret bound, and the most regret that a list, or the rest of one, may have.
#[derive(Clone, Copy)]
pub struct RegretLimit<'a> {
    pub bound: &'a RegretBound,
    pub max_regret: f64,
}

/// The opponents' best reply to each group of the relaxation. Among equally good ones it takes the best by `hint`.
fn best_replies(relaxation: &Relaxation, bellman: &Bellman<Interval>, hint: &[Interval]) -> Result<Policy, Stop> {
    let (arena, side, values) = (relaxation.arena, relaxation.side(), &relaxation.values);
    let reply = |group| {
        let score = |row: RowId, values| lower_score(side, bellman.row(row, values));
        let rows = arena.rows(group);
        let least = rows.clone().map(|row| upper_score(side, bellman.row(row, values))).fold(f64::INFINITY, f64::min);
        let best = rows.filter(|&row| score(row, values) <= least);
        best.min_by(|&a, &b| score(a, hint).total_cmp(&score(b, hint))).expect("a best reply")
    };
    Policy::from_replies(arena, relaxation.budget, |_, group| arena.rows(group).only().unwrap_or_else(|| reply(group)))
}

/// The visits that every strategy makes against `replies`: a transition counts with its least probability over the
/// coalition's moves.
fn unavoidable_visits(relaxation: &Relaxation, replies: &Policy) -> Result<Vec<f64>, Stop> {
    let mut visits = relaxation.visits(|state, edges| {
        let mut rows = relaxation.arena.groups(state).map(|group| replies.reply(group));
        edges.extend(rows.next().into_iter().flat_map(|row| relaxation.successors(row)));
        for row in rows {
            let mut others = relaxation.successors(row).peekable();
            edges.retain_mut(|(to, p)| {
                while others.next_if(|other| other.0 < *to).is_some() {}
                others.next_if(|other| other.0 == *to).inspect(|other| *p = p.min(other.1)).is_some()
            });
        }
    })?;
    visits.iter_mut().filter(|visits| **visits < LEAST_FACTOR).for_each(|visits| *visits = 0.0);
    Ok(visits)
}

impl RegretBound {
    pub fn new(member: &SearchedMember, upper: f64, table: CostTable) -> Self {
        let costly = |action: DistributionId| {
            let classes = set_of(member.classes.count, |class| table.at(class, action) > 0.0);
            let mut least = vec![f64::MAX; classes.as_slice().len()];
            for class in class_ids(&classes) {
                let least = &mut least[class.index() / usize::BITS as usize];
                *least = least.min(table[class][action]);
            }
            CostlyClasses { classes, least }
        };
        RegretBound { upper, costly: member.columns().map(costly).collect(), table }
    }

    /// A bound for each of `members`, or for none if the lemma does not apply. Any replies give a valid bound; those
    /// that are equally good against optimal play are told apart by the values `hint`.
    pub fn of_members(
        relaxation: &Relaxation,
        members: &[SearchedMember],
        hint: &[Interval],
    ) -> Result<Vec<Self>, Stop> {
        let (arena, goal, side, budget) =
            (relaxation.arena, &relaxation.objective.goal, relaxation.side(), relaxation.budget);
        if !members.iter().all(|member| member.is_memoryless_deterministic() && !member.has_modes())
            || !matches!(goal.ending, Ending::Total(..) | Ending::Parity(_))
            || arena.matrix().has_intervals()
        {
            return Ok(Vec::new());
        }
        let bellman = Bellman::<Interval>::new(arena, goal.rewards.as_ref());
        let replies = best_replies(relaxation, &bellman, hint)?;
        let against_replies;
        let values = if arena.has_choice(side.other()) {
            let fixed = replies.induced(arena, arena.roots(), budget)?;
            against_replies = solve::bounds(&fixed, goal, Effort::new(budget))?;
            &against_replies
        } else {
            &relaxation.values
        };
        let optimum = upper_score(side, values[relaxation.root() as usize]);
        if !optimum.is_finite() {
            return Ok(Vec::new());
        }
        let visits = unavoidable_visits(relaxation, &replies)?;
        let regret = |state: StateId, group: u32| {
            let after = bellman.row(replies.reply(group), values);
            let gap = lower_score(side, values[state as usize]) - upper_score(side, after);
            if gap > LEAST_FACTOR { gap.min(GREATEST_FACTOR) * ROUNDING_MARGIN } else { 0.0 }
        };
        let bound = |member| {
            let mut table = relaxation.cost_table(member, &visits, regret)?;
            let upper = (optimum - table.normalise(member)).next_up();
            Ok(RegretBound::new(member, upper, table))
        };
        members.iter().map(bound).collect()
    }

    /// The limit for a list that is to reach `score`.
    pub fn limit(&self, score: f64) -> RegretLimit<'_> {
        RegretLimit { bound: self, max_regret: (self.upper - score).next_up() }
    }

    /// The regret of a list in the classes that it decides.
    pub fn regret(&self, list: &ListMeaning) -> f64 {
        let regret = |class| Some(self.table.at(class, self.table.column_of(list, class)?));
        (0..list.machine.labels.len()).filter_map(regret).sum()
    }
}

impl RegretLimit<'_> {
    pub fn excludes(self, list: &ListMeaning) -> bool {
        self.bound.regret(list) > self.max_regret
    }

    /// The limit for the rules that follow `prefix`.
    pub fn after_prefix(self, prefix: &ListMeaning) -> Self {
        RegretLimit { max_regret: self.max_regret - self.bound.regret(prefix), ..self }
    }

    /// The limit that is left after `action` is taken in `classes`. `None` if that has too much regret.
    #[inline]
    pub fn after_rule(self, action: DistributionId, classes: &ClassSet) -> Option<Self> {
        let CostlyClasses { classes: costly, least } = &self.bound.costly[action];
        let mut at_least = 0.0;
        for ((own, costly), least) in classes.as_slice().iter().zip(costly.as_slice()).zip(least) {
            at_least += f64::from((own & costly).count_ones()) * least;
            if at_least > self.max_regret {
                return None;
            }
        }
        let max_regret = classes.intersection(costly).try_fold(self.max_regret, |left, class| {
            Some(left - self.bound.table.at(class, action)).filter(|&left| left >= 0.0)
        })?;
        Some(RegretLimit { max_regret, ..self })
    }

    /// Whether some last rule may stay within the limit, when it has to decide the classes `undecided`.
    pub fn may_close(self, member: &SearchedMember, undecided: &ClassSet) -> bool {
        let fits = |last: &Rule| {
            member.column_of(&last.distribution).is_none_or(|column| self.after_rule(column, undecided).is_some())
        };
        !member.spec().tail.is_empty() || member.last_rules(true).iter().any(fits)
    }
}
