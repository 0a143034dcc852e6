//! Goals whose rewards need a game of their own: a discounted sum, and reachability within a bound on the reward.

use dashu_base::Gcd;

use super::{MemoryKind, Objective, ObjectiveMemory, states_where};
use crate::automata::{Ltl, Steps};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, RowId, StateId, StateSet, complement, set_of};
use crate::number::{NumberId, Rational};
use crate::solve::{Ending, Ends, Forever, Goal};

/// A bound on the sum of whole rewards that are not negative. All amounts count units, so that a sum has few values.
pub struct RewardBound {
    /// The greatest common divisor of the rewards.
    unit: u32,
    bound: u32,
    /// The reward of each row, or `None` if that alone is over the bound.
    amounts: Vec<Option<u32>>,
}

/// The units of a [`RewardBound`] that a play has spent, or `None` once it has passed the bound.
type Spent = Option<u32>;

impl RewardBound {
    /// Fails with a row whose reward is negative or not whole.
    pub fn new(rewards: &Rewards, bound: u32) -> Result<Self, RowId> {
        let numbers = &rewards.numbers;
        let is_whole = |id: NumberId| numbers.exact(id).is_int() && *numbers.exact(id) >= Rational::ZERO;
        if let Some(row) = rewards.values.iter().position(|id| !is_whole(id)) {
            return Err(row as RowId);
        }
        let within = |id| u32::try_from(numbers.exact(id).numerator()).ok().filter(|&amount| amount <= bound);
        let by_id: Vec<Option<u32>> = numbers.ids().map(within).collect();
        let amounts = || rewards.values.iter().map(|id| by_id[id.0 as usize]);
        let unit = amounts().flatten().filter(|&amount| amount > 0).reduce(|a, b| a.gcd(b)).unwrap_or(1);
        Ok(RewardBound { unit, bound: bound / unit, amounts: amounts().map(|own| Some(own? / unit)).collect() })
    }

    fn after(&self, spent: Spent, row: RowId) -> Spent {
        spent?.checked_add(self.amounts[row as usize]?).filter(|&sum| sum <= self.bound)
    }
}

impl Objective<'_> {
    /// The same game with a sink in which play ends, so that the total of the goal's rewards becomes their sum with
    /// the discount `factor`. States and rows keep their numbers. The sink is the last state, and an intermediate one.
    pub fn discounted(&self, factor: &Rational, budget: &Budget) -> Result<Objective<'static>, Stop> {
        let (game, sink) = (self.game(), self.game().state_count());
        let parents = game.states().chain([0]).collect();
        let parent_rows = (0..game.matrix().row_count() as RowId).chain([0]).collect();
        let mut stopping = self.carried_to(game.discounted(factor, &self.roots, budget)?, parents, parent_rows);
        stopping.intermediate.insert(sink);
        stopping.goal = self.goal.ending_in_sink(sink as StateId);
        Ok(stopping)
    }

    /// Undoes [`Self::discounted`], given the game that the discount was put on.
    pub fn without_discount<'g>(&self, game: &'g Game) -> Objective<'g> {
        let rewards = self.goal.rewards.as_ref().map(|rewards| rewards.select(0..game.matrix().row_count() as RowId));
        Objective::new(game, Goal::total(Ends::default(), Forever::Sum, rewards), &self.roots)
    }

    /// The probability of `formula`, an `F` or `U` between state formulas whose atoms hold in `atoms`, where a play
    /// must keep within `bound` until it is in the target. The game is the product with what has been spent.
    pub fn reward_bounded(
        game: &Game,
        formula: &Ltl,
        atoms: &[StateSet],
        bound: &RewardBound,
        roots: &[StateId],
        budget: &Budget,
    ) -> Result<Objective<'static>, Stop> {
        let set = |formula| states_where(formula, atoms, game.state_count()).expect("a state formula");
        let (allowed, target) = match formula {
            Ltl::Until(left, Steps { from: 0, to: None }, right) => (set(left), set(right)),
            _ => unreachable!("only `F` and `U` take a reward bound"),
        };
        let until = |zero| Goal::total(Ends { zero, one: target.clone() }, Forever::Sum, None);
        // Nothing needs to be counted where the target is out of reach anyway.
        let plain = Objective::new(game, until(complement(&(&allowed | &target))), roots);
        let plain = plain.with_goal(until(&plain.cannot_reach(target.clone(), budget)? & &complement(&target)));

        let starts = roots.iter().map(|&root| (root, Some(0)));
        let (is_within, step) =
            (|_, spent: &Spent, _| spent.is_some(), |&spent: &Spent, row, _| Ok(bound.after(spent, row)));
        let (mut product, spent) = plain.product(starts, is_within, step, budget).map_err(|stop| match stop {
            Stop::Limit(limit) => Stop::Limit(format!("to count rewards up to {}, {limit}", bound.bound * bound.unit)),
            stop => stop,
        })?;
        let Ending::Total(ends, _) = &mut product.goal.ending else { unreachable!("the goal that went in") };
        let over = set_of(spent.len(), |state| spent[state].is_none());
        ends.one.difference_with(&over);
        ends.zero.union_with(&over);
        let of_state = spent.iter().map(|units| units.unwrap_or(0) * bound.unit).collect();
        product.memory = Some(ObjectiveMemory { kind: MemoryKind::Spent, of_state });
        Ok(product)
    }
}
