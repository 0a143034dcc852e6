//! The game, or the MDP that lists leave of it, with all that another tool needs to compute our value again.

mod if_reached;
mod question;

use std::sync::Arc;

pub use self::question::{Asked, Reduced};
use super::coalition::Team;
use super::stage::{Cast, bound};
use super::{Checker, Stage};
use crate::explore::Failure;
use crate::game::{Rewards, StateId, StateSet, set_of};
use crate::objective::Objective;
use crate::program::{Declared, Formula};
use crate::solve::{Ending, Goal};
use crate::strategy::apply;

pub struct Induced<'a> {
    pub stage: Stage<'a>,
    /// The declared labels and those that the question needs, each with the stage's states in which it holds.
    pub labels: Vec<(String, StateSet)>,
    pub rewards: Vec<Earnings>,
    /// The property, as a question about this MDP alone. Absent where two sides still choose.
    pub question: Option<Reduced>,
    /// Whether the states keep track of the property. Those that settle it then loop.
    pub is_product: bool,
    /// Whether the whole coalition follows declared lists, so that the property has two ends.
    pub is_declared: bool,
    /// Whether the question has the property's value in every initial state, and not only in the first.
    pub serves_all: bool,
    /// What a reader must be told, lest the export mislead.
    pub caveats: Vec<String>,
}

pub struct Earnings {
    pub name: Option<String>,
    /// By state of the stage.
    pub states: Rewards,
    /// By row, with the reward of the state that it leaves.
    pub steps: Rewards,
}

impl<'a> Induced<'a> {
    fn new(stage: Stage<'a>, rewards: Vec<Earnings>) -> Self {
        let labels = stage.labels.iter().map(|(name, set)| (name.clone(), stage.lifted(set))).collect();
        Induced {
            stage,
            labels,
            rewards,
            question: None,
            is_product: false,
            is_declared: false,
            serves_all: true,
            caveats: Vec::new(),
        }
    }
}

impl Stage<'_> {
    /// The states that stand for those of the model in `set`.
    fn lifted(&self, set: &StateSet) -> StateSet {
        set_of(self.objective.game().state_count(), |state| set[self.objective.origin(state as StateId) as usize])
    }
}

impl<'a> Checker<'a> {
    /// Fixes `strategies`, and the lists that `formula` declares or finds. A question is stated only if it `asks`.
    pub fn induced(
        mut self,
        formula: Option<&Formula>,
        strategies: &[Arc<Declared>],
        asks: bool,
    ) -> Result<Induced<'a>, Failure> {
        let Some(formula) = formula else {
            let team = bound(None, strategies).map_or(Ok(Team::default()), |coalition| self.team(&coalition))?;
            return self.whole(&Cast { team, ..Cast::default() });
        };
        let (query, cast) = self.cast(formula, strategies, self.space.game.initial())?;
        let mut induced = match cast.chooser(&query, self.space.game.player_count()).filter(|_| asks) {
            Some(chooser) => self.with_question(&query, formula.span, &cast, chooser)?,
            None => self.whole(&cast)?,
        };
        induced.is_declared = cast.team.is_declared();
        induced.serves_all = cast.caveat.is_none();
        induced.caveats.extend(cast.caveat);
        Ok(induced)
    }

    /// All that play can reach from the initial states, with every reward structure.
    fn whole(&mut self, cast: &Cast) -> Result<Induced<'a>, Failure> {
        let game = &self.space.game;
        let endless = |rewards| {
            Objective::new(game, Goal { phases: Vec::new(), ending: Ending::LongRun, rewards }, game.initial())
        };
        let stage = self.stage(&endless(None), cast)?;
        let followers = cast.team.following(&cast.lists);
        let earnings = |structure: usize| -> Result<Earnings, Failure> {
            // Coins mix rewards as they mix probabilities, and the rows come out in the same order each time.
            let earning = endless(Some(self.space.step_rewards(structure, &self.budget)?));
            let applied = apply(&earning, game.initial(), &followers, &self.budget)?;
            let origins = stage.objective.game().states().map(|state| stage.objective.origin(state));
            Ok(Earnings {
                name: self.model.rewards[structure].name.clone(),
                states: self.space.state_rewards(structure, &self.budget)?.select(origins),
                steps: applied.objective.goal.rewards.expect("the rewards that went in"),
            })
        };
        let rewards = (0..self.model.rewards.len()).map(earnings).collect::<Result<_, _>>()?;
        Ok(Induced::new(stage, rewards))
    }
}
