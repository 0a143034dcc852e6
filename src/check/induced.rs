//! The game, or the MDP that lists leave of it, with all that another tool needs to compute our value again.

use std::sync::Arc;

use super::coalition::Team;
use super::stage::{Cast, bound};
use super::{Checker, Stage};
use crate::automata::Ltl;
use crate::explore::Failure;
use crate::game::{Rewards, StateSet};
use crate::objective::Objective;
use crate::program::{Declared, Formula, Measure};
use crate::solve::{Ending, Goal, Side};
use crate::strategy::apply;

pub struct Induced<'a> {
    pub stage: Stage<'a>,
    /// One for each of the model's structures.
    pub rewards: Vec<Earnings>,
    /// The property, as a question about this MDP alone. Absent where two sides still choose.
    pub question: Option<Reduced>,
}

pub struct Earnings {
    /// By state of the model.
    pub states: Rewards,
    /// By row, with the reward of the state that it leaves.
    pub steps: Rewards,
}

pub struct Reduced {
    pub chooser: Side,
    pub measure: Measure,
    pub formula: Ltl,
    /// By atom of the formula, an index into the stage's labels.
    pub atoms: Vec<usize>,
}

/// The label that holds in just `states`, added if there is none.
fn label_for(labels: &mut Vec<(String, StateSet)>, states: StateSet) -> usize {
    labels.iter().position(|(_, own)| *own == states).unwrap_or_else(|| {
        let mut names = (1..).map(|number| format!("atom_{number}"));
        let name = names.find(|name| labels.iter().all(|(own, _)| own != name)).expect("names without end");
        labels.push((name, states));
        labels.len() - 1
    })
}

impl<'a> Checker<'a> {
    /// Fixes `strategies`, and the lists that `formula` declares or finds.
    pub fn induced(mut self, formula: Option<&Formula>, strategies: &[Arc<Declared>]) -> Result<Induced<'a>, Failure> {
        let (query, cast) = match formula {
            Some(formula) => self.cast(formula, strategies).map(|(query, cast)| (Some(query), cast))?,
            None => {
                let team = bound(None, strategies).map_or(Ok(Team::default()), |coalition| self.team(&coalition))?;
                (None, Cast { team, lists: Vec::new() })
            }
        };
        let game = &self.space.game;
        // Lists are found for the first initial state only.
        let roots = if cast.lists.is_empty() { &game.initial[..] } else { &game.initial[..1] };
        let endless =
            |rewards| Objective::new(game, Goal { phases: Vec::new(), ending: Ending::LongRun, rewards }, roots);
        let mut stage = self.stage(&endless(None), &cast)?;
        let followers = cast.team.following(&cast.lists);
        let earnings = |structure| -> Result<Earnings, Failure> {
            // Coins mix rewards as they mix probabilities, and the rows come out in the same order each time.
            let applied = apply(
                &endless(Some(self.space.step_rewards(structure, &self.budget)?)),
                roots,
                &followers,
                &self.budget,
            )?;
            let steps = applied.objective.goal.rewards.expect("the rewards that went in");
            Ok(Earnings { states: self.space.state_rewards(structure, &self.budget)?, steps })
        };
        let rewards = (0..self.model.rewards.len()).map(earnings).collect::<Result<_, _>>()?;
        let mut question = None;
        if let Some((chooser, query)) = query.and_then(|query| Some((cast.chooser(&query, game.players)?, query))) {
            let claim = self.claim(&query.measure)?;
            let atoms =
                self.decided(claim.readings())?.into_iter().map(|set| label_for(&mut stage.labels, set)).collect();
            question = Some(Reduced { chooser, measure: query.measure, formula: claim.formula, atoms });
        }
        Ok(Induced { stage, rewards, question })
    }
}
