//! What the optimal mixed strategy of the unrestricted game does, summed over each class. A coin that acts as that
//! strategy does on average where its rule decides is a point to start a search from. It proves nothing.

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::game::StateId;
use crate::search::problem::{CoinId, CostTable, ListProfile, ParametricProfile, Relaxation, SearchProblem};
use crate::solve::{self, Bellman, optimal_rows};
use crate::strategy::ClassId;
use crate::strategy::unroll::try_unroll;

/// For each member, how often it is expected to take each action in each class, in states where moves matter.
pub struct OptimalPlay(Vec<CostTable>);

impl OptimalPlay {
    /// `None` if the lists have recall, or a step bound cannot be unrolled.
    pub fn new(problem: &SearchProblem) -> Result<Option<Self>, Stop> {
        let SearchProblem { objective, root, side, members, budget, .. } = *problem;
        if members.iter().any(|member| member.kind.recall) {
            return Ok(None);
        }
        let has_step_bound = !objective.goal.phases.is_empty();
        let unrolled = if has_step_bound { try_unroll(objective, &[root], budget)? } else { None };
        let problem = match &unrolled {
            Some(objective) => SearchProblem { objective, root: objective.roots[0], ..*problem },
            None if has_step_bound => return Ok(None),
            None => *problem,
        };
        let (objective, empty) = (problem.objective, ListProfile::default());
        let game = problem.restricted(&empty)?;
        let arena = game.arena(side)?;
        problem.charge_for(&arena);
        let values = solve::bounds(&arena, &objective.goal, problem.effort_for_bound(&arena))?;
        let relaxation = Relaxation::new(objective, &arena, values, budget)?;
        let (bellman, mut played) = (Bellman::new(&arena, objective.goal.rewards.as_ref()), FxHashMap::default());
        let visits = relaxation.visits(|state, edges| {
            // Only the budget can fail, and the counting of visits checks that itself.
            let rows = optimal_rows(&bellman, state, &relaxation.values, budget).unwrap_or_default();
            edges.extend(
                rows.iter().flat_map(|&(row, share)| relaxation.successors(row).map(move |(to, p)| (to, share * p))),
            );
            // Play that is won or lost may go on for ever, and would outweigh all moves that matter.
            let after = arena.all_rows(state).map(|row| bellman.row(row, &relaxation.values));
            let (lower, upper) =
                after.fold((f64::NEG_INFINITY, f64::INFINITY), |all, own| (own.lower.max(all.0), own.upper.min(all.1)));
            if lower > upper {
                played.insert(state, rows);
            }
        })?;
        let table = |member| {
            let mut table = CostTable::zeros(member);
            let rows = |&state: &StateId| played.get(&state).into_iter().flatten().map(move |own| (state, own));
            for (state, &(row, share)) in arena.states().iter().flat_map(rows) {
                let (class, own) =
                    (member.class_of(objective, state), objective.game().player_row(member.player(), row));
                for action in own.actions().filter_map(|action| member.deterministic(action)) {
                    table[class][action] += visits[state as usize] * share;
                }
            }
            table
        };
        Ok(Some(OptimalPlay(members.iter().map(table).collect())))
    }

    /// The parameters at which each free coin takes its actions in the same proportions. An action that optimal play
    /// never takes there drops out of the support.
    pub fn point_in(&self, problem: &SearchProblem, parametric: &ParametricProfile) -> Vec<f64> {
        parametric.point_with(|CoinId { member, position }, action| {
            let (meaning, table) = (&parametric.fair.meanings[member], &self.0[member]);
            let Some(action) = problem.members[member].deterministic(action) else { return 0.0 };
            let deciding = (0..meaning.machine.labels.len()).filter(|&class| meaning.coin_at(class) == Some(position));
            deciding.map(|class| table[ClassId::new(class)][action]).sum()
        })
    }
}
