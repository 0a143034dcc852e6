//! A weighted sum of objectives on an MDP, as the value of an optimal stopping problem.
//!
//! Each state of a zero-reward end component gets one more row, which stops the play. That row pays the best weighted
//! sum of the mean payoffs or parity conditions that can be had by staying in the component. The optimal expected total
//! reward until stopping is then the optimal weighted sum of all objectives.

use super::end_components::{AcceptingComponents, ZeroRewardComponents};
use crate::budget::Stop;
use crate::game::{Matrix, Rewards, RowId, Rows, StateId, set_of};
use crate::multi::controller::{Controller, ControllerMove};
use crate::multi::limits::UNBOUNDED_MEAN;
use crate::multi::problem::{MaxObjective, Numerics, RewardForm, TurnBasedGame, solve_at};
use crate::multi::weighted_sum::{OptimalGains, WeightedOptimum, proper_policy};
use crate::number::{NumberId, Rational};
use crate::solve::{Arena, Effort, Ends, Forever, Goal, Side};

const ALL: usize = ZeroRewardComponents::ALL;

/// The MDP with its stopping rows. It does not depend on the weights.
pub struct StoppingMdp<'a> {
    components: ZeroRewardComponents<'a>,
    /// The game's rows, and then one stopping row for each state. Those lead to a new last state.
    matrix: Matrix,
}

/// The stopping problem for one weight vector.
struct StoppingProblem {
    goal: Goal,
    /// For each state, the subset of the parity conditions that it is best to meet after stopping there.
    subsets: Vec<usize>,
    /// If there are mean payoffs, the row to take in each state after stopping.
    gain_policy: Option<Vec<Option<RowId>>>,
}

impl<'a> StoppingMdp<'a> {
    /// It is `None` if every strategy has an infinite cost. No maximised total may be able to become infinite.
    pub fn new(
        game: &TurnBasedGame<'a>,
        objectives: &[MaxObjective],
        forms: &[RewardForm],
    ) -> Result<Option<Self>, Stop> {
        let Some(components) = ZeroRewardComponents::new(game, objectives, forms)? else { return Ok(None) };
        let mut rows = Rows::copy_of(game.matrix(), game.budget)?;
        for _ in 0..game.state_count() {
            rows.add(game.state_count() as StateId, NumberId::ONE);
            rows.close();
        }
        Ok(Some(StoppingMdp { components, matrix: rows.into_matrix(game.state_count() + 1) }))
    }

    /// The optimal weighted sum of `objectives`, and a strategy that attains it.
    pub fn optimise(
        &self,
        objectives: &[MaxObjective],
        forms: &[RewardForm],
        weights: &[Rational],
        numerics: Numerics,
    ) -> Result<WeightedOptimum, Stop> {
        let game = &self.components.game;
        let weighted = |is_counted: fn(&MaxObjective) -> bool| {
            let weight = |(own, weight): (_, &Rational)| if is_counted(own) { weight.clone() } else { Rational::ZERO };
            RewardForm::weighted_sum(forms, &objectives.iter().zip(weights).map(weight).collect::<Vec<_>>())
        };
        let has_means = objectives.iter().any(MaxObjective::is_mean);
        let gains = has_means.then(|| self.gains(&weighted(MaxObjective::is_mean), numerics)).transpose()?;
        let problem = self.problem(weighted(|objective| !objective.is_mean()), gains, weights)?;
        let arena = self.arena()?;
        let everywhere: Vec<StateId> = (0..arena.capacity() as StateId).collect();
        let mut values = solve_at(&arena, &problem.goal, &everywhere, numerics, Effort::new(game.budget))?;
        let policy = proper_policy(&arena, problem.goal.rewards.as_ref().expect("a total"), &values, game.budget)?;
        let controller = self.controller(&problem, &policy)?;
        Ok(WeightedOptimum { value: values.swap_remove(game.root as usize), controller })
    }

    /// The choices of the stopping problem. Rows that only loop are left out, since they never help to stop.
    fn arena(&self) -> Result<Arena<'_>, Stop> {
        let game = &self.components.game;
        Arena::explore(&self.matrix, &[game.root], Side::Max, false, game.budget, |state, choices| {
            if (state as usize) < game.state_count() {
                let moving = game.rows(state).filter(|&row| game.matrix().successors(row) != [state]);
                let stop = self.components.contains(ALL, state).then(|| game.matrix().row_count() as RowId + state);
                moving.chain(stop).for_each(|row| choices.group([row]));
            }
        })
    }

    /// The optimal mean of `rewards` within the zero-reward end components, in rationals if floats overflow.
    fn gains(&self, rewards: &Rewards, numerics: Numerics) -> Result<OptimalGains, Stop> {
        let ZeroRewardComponents { game, by_subset } = &self.components;
        let states = Vec::from_iter(game.underlying().states().filter(|&state| self.components.contains(ALL, state)));
        let arena = game.arena(&states, Side::Max, |_, row| by_subset[ALL].rows[row as usize])?;
        let solve = |numerics| OptimalGains::solve(&arena, rewards, numerics, game.budget);
        let found = solve(numerics)?;
        if found.gains.iter().all(|gain| gain.upper().is_some()) { Ok(found) } else { solve(Numerics::Rationals) }
    }

    /// Extends the weighted total `rewards` to the stopping rows. Those pay the weighted `means` if there are any, and
    /// otherwise the weights of the parity conditions that can be met together.
    fn problem(
        &self,
        mut rewards: Rewards,
        means: Option<OptimalGains>,
        weights: &[Rational],
    ) -> Result<StoppingProblem, Stop> {
        let ZeroRewardComponents { game, by_subset } = &self.components;
        let payoff =
            |own: &AcceptingComponents| own.objectives.iter().fold(Rational::ZERO, |sum, &j| sum + &weights[j]);
        let payoffs: Vec<Rational> = by_subset.iter().map(payoff).collect();
        let mut subsets = Vec::new();
        for state in game.underlying().states() {
            game.budget.tick(state as usize)?;
            let possible = (0..payoffs.len()).filter(|&subset| self.components.contains(subset, state));
            let best = possible.max_by_key(|&subset| &payoffs[subset]);
            let earned = best.map(|subset| match &means {
                Some(means) => means.gains[state as usize].upper().ok_or_else(|| Stop::Limit(UNBOUNDED_MEAN.into())),
                None => Ok(payoffs[subset].clone()),
            });
            rewards.values.push(earned.transpose()?.map_or(NumberId::ZERO, |earned| rewards.numbers.intern(earned)));
            subsets.push(best.unwrap_or(ALL));
        }
        let stopped = set_of(game.state_count() + 1, |state| state == game.state_count());
        let goal = Goal::total(Ends { zero: stopped, ..Ends::default() }, Forever::Sum, Some(rewards));
        Ok(StoppingProblem { goal, subsets, gain_policy: means.map(|means| means.policy) })
    }

    /// The strategy that follows `policy` until that stops, and then stays in its end component. The memory is `None`
    /// before, and afterwards the subset of the parity conditions, which it meets by taking all accepting rows at
    /// random.
    fn controller(&self, problem: &StoppingProblem, policy: &[Option<RowId>]) -> Result<Controller, Stop> {
        let game = &self.components.game;
        Controller::explore(game, [None], |state, stopped: &Option<usize>, _| {
            let moving =
                policy[state as usize].filter(|&row| stopped.is_none() && (row as usize) < game.matrix().row_count());
            let subset = stopped.unwrap_or(problem.subsets[state as usize]);
            let rows: Vec<RowId> = match (moving, &problem.gain_policy) {
                (Some(row), _) => {
                    return Ok(vec![ControllerMove::product_with_machines(game, Rational::ONE, row, None)]);
                }
                (None, Some(gain_policy)) => vec![gain_policy[state as usize].expect("play stops in an end component")],
                (None, None) if subset == ALL => self.components.rows(ALL, state).take(1).collect(),
                (None, None) => self.components.rows(subset, state).collect(),
            };
            let uniform = Rational::ONE / Rational::from(rows.len());
            Ok(rows
                .into_iter()
                .map(|row| ControllerMove::product_with_machines(game, uniform.clone(), row, Some(subset)))
                .collect())
        })
    }
}
