//! Evaluates a reward structure on the state space. That happens only when a property asks for it, so unused structures
//! cost nothing.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::explore::code::{Code, Memo, evaluation_error};
use crate::explore::{Event, Failure, StateSpace};
use crate::game::{ActionId, Arithmetic, Rewards, StateId};
use crate::number::{NarrowVec, NumberId, Numbers, RangeIndex};
use crate::program::{ExplicitRewards, Op, RewardItem, STATE_NUMBER, table_index};

struct CompiledReward<'s> {
    source: &'s RewardItem,
    guard: Code,
    value: Memo<NumberId>,
}

impl CompiledReward<'_> {
    /// The item's reward in the state with these `values`, which is 0 if its guard fails.
    fn earned(&mut self, values: &[i32], arithmetic: &mut Arithmetic) -> Result<NumberId, Diagnostic> {
        let RewardItem { guard, value, .. } = self.source;
        if self.guard.run(values).ok_or_else(|| evaluation_error(guard, values))? == 0 {
            return Ok(NumberId::ZERO);
        }
        self.value.get(values, || {
            let reward = value.evaluate(values)?;
            let infinite =
                || Diagnostic::error(format!("a reward must be finite, but this is {reward}")).at(value.span);
            Ok(arithmetic.numbers.intern(reward.rational().ok_or_else(infinite)?))
        })
    }
}

/// The items that have one list of actions, or none.
struct RewardTable<'s> {
    items: Vec<CompiledReward<'s>>,
    index: Option<RangeIndex>,
}

impl<'s> RewardTable<'s> {
    fn new(sources: Vec<&'s RewardItem>, variables: usize) -> Self {
        let item = |&source: &&'s RewardItem| CompiledReward {
            source,
            guard: Code::new(&source.guard, variables),
            value: Memo::new([&source.value], variables),
        };
        let index = table_index(Op::Or, &Vec::from_iter(sources.iter().map(|source| &source.guard)));
        RewardTable { items: sources.iter().map(item).collect(), index }
    }

    /// The sum of the items' rewards in the state with these `values`.
    #[inline]
    fn earned(&mut self, values: &[i32], arithmetic: &mut Arithmetic) -> Result<NumberId, Diagnostic> {
        let mut sum = NumberId::ZERO;
        let mut add =
            |item: &mut CompiledReward| item.earned(values, arithmetic).map(|earned| sum = arithmetic.sum(sum, earned));
        match &self.index {
            Some(index) => index.rows_at(|at| values[at].into()).try_for_each(|row| add(&mut self.items[row]))?,
            None => self.items.iter_mut().try_for_each(add)?,
        }
        Ok(sum)
    }
}

impl StateSpace {
    /// The state reward of each state, without action rewards.
    pub fn state_rewards(&self, structure: usize, budget: &Budget) -> Result<Rewards, Failure> {
        self.collect_rewards(structure, false, budget)
    }

    /// For each row, the state reward of the state that it leaves plus its action rewards.
    pub fn step_rewards(&self, structure: usize, budget: &Budget) -> Result<Rewards, Failure> {
        self.collect_rewards(structure, true, budget)
    }

    /// One reward for each row if `by_row` is set, and else one for each state.
    fn collect_rewards(&self, structure: usize, by_row: bool, budget: &Budget) -> Result<Rewards, Failure> {
        if let Some(explicit) = &self.rewards[structure].explicit {
            return self.look_up_rewards(explicit, by_row, budget);
        }
        let mut parts = self.in_parts(|states| self.evaluate_rewards(structure, states, by_row, budget))?.into_iter();
        let mut all = parts.next().expect("a part");
        parts.for_each(|part| all.append(&part));
        Ok(all)
    }

    fn evaluate_rewards(
        &self,
        structure: usize,
        states: Range<StateId>,
        by_row: bool,
        budget: &Budget,
    ) -> Result<Rewards, Failure> {
        let (sources, variables) = (&self.rewards[structure].items, self.variables.len());
        let mut by_actions = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        sources.iter().for_each(|item| by_actions.entry(item.actions.as_deref()).or_default().push(item));
        let mut of_states = RewardTable::new(by_actions.shift_remove(&None).unwrap_or_default(), variables);
        let (mut arithmetic, mut rewards) = (Arithmetic::default(), NarrowVec::default());
        let shares = self.shares(&Vec::from_iter(by_actions.keys().flatten().copied()), &mut arithmetic);
        let mut of_actions = Vec::from_iter(by_actions.into_values().map(|items| RewardTable::new(items, variables)));
        self.scan(states, sources.iter().flat_map(|item| [&item.guard, &item.value]), budget, |state, values| {
            let own = of_states.earned(values, &mut arithmetic)?;
            if !by_row {
                rewards.push(own);
                return Ok(());
            }
            for row in self.game.rows(state) {
                let mut total = own;
                for &(table, share) in &shares[self.game.joint_move_index(row)] {
                    let earned = of_actions[table].earned(values, &mut arithmetic)?;
                    let earned = arithmetic.product(share, earned);
                    total = arithmetic.sum(total, earned);
                }
                rewards.push(total);
            }
            Ok(())
        })?;
        Ok(Rewards { values: rewards, numbers: arithmetic.numbers })
    }

    /// As [`Self::collect_rewards`], for a model that lists its states. Its rows are in the order of its choices.
    fn look_up_rewards(&self, explicit: &ExplicitRewards, by_row: bool, budget: &Budget) -> Result<Rewards, Failure> {
        let (mut values, mut numbers) = (NarrowVec::default(), Numbers::default());
        for state in self.game.states() {
            budget.tick(state as usize)?;
            let number = self.layout.fields[STATE_NUMBER].read(self.state(state)) as usize;
            let choices = (0..if by_row { self.game.rows(state).len() } else { 1 }).map(|row| by_row.then_some(row));
            values.extend(choices.map(|choice| numbers.intern(explicit.earned(number, choice))));
        }
        Ok(Rewards { values, numbers })
    }

    /// For each event, the indices of the `lists` of actions whose items it earns, each with the fraction that it
    /// earns.
    fn shares(&self, lists: &[&[ActionId]], arithmetic: &mut Arithmetic) -> Vec<Vec<(usize, NumberId)>> {
        let mut by_head = FxHashMap::<_, Vec<usize>>::default();
        (0..lists.len()).for_each(|list| by_head.entry(lists[list].first().copied()).or_default().push(list));
        let of_event = |event: &Event| {
            let heads: std::collections::BTreeSet<_> = event.actions().map(Some).chain([None]).collect();
            (heads.iter().filter_map(|head| by_head.get(head)).flatten())
                .map(|&list| (list, arithmetic.numbers.intern(event.share(self.kind, lists[list]))))
                .filter(|&(_, share)| share != NumberId::ZERO)
                .collect()
        };
        self.events.iter().map(of_event).collect()
    }
}
