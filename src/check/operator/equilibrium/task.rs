//! An equilibrium query whose coalitions and operands are evaluated.

use crate::check::answer::{CoalitionPayoff, NamedStrategy};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::operator::PathFormula;
use crate::check::operator::multi::{label, single_objective};
use crate::diagnostic::Span;
use crate::equilibrium::Payoff;
use crate::game::{PlayerId, StateId};
use crate::multi::SingleObjective;
use crate::program::Equilibrium;

pub struct EquilibriumTask<'q> {
    pub context: Context<'q>,
    pub written: &'q Equilibrium,
    pub span: Span,
    /// The operand of each objective.
    pub paths: Vec<PathFormula>,
    pub coalitions: Vec<ResolvedCoalition>,
    /// Among natural strategies, each coalition with all its members searched for.
    pub deviating: Vec<ResolvedCoalition>,
}

impl<'q> EquilibriumTask<'q> {
    /// The members of each coalition.
    pub fn players(&self) -> Vec<Vec<PlayerId>> {
        self.written.coalitions.iter().map(|own| own.members.iter().map(|member| member.player).collect()).collect()
    }

    /// Each objective from `roots`, ready for their product, and so without its discount.
    pub fn singles(&self, roots: &[StateId]) -> Checked<Vec<SingleObjective<'q>>> {
        let objectives = self.written.objectives.iter().zip(&self.paths);
        objectives
            .map(|(own, path)| single_objective(&self.context, own, Some(path), self.written.side, roots))
            .collect()
    }

    /// `payoffs` as the user is told of them, with the `deviation` of each coalition.
    pub fn describe(
        &self,
        payoffs: &[Payoff],
        deviation: impl Fn(usize) -> Vec<NamedStrategy>,
    ) -> Vec<CoalitionPayoff> {
        let (model, Equilibrium { objectives, side, .. }) = (self.context.model, self.written);
        let describe = |(index, (players, own)): (usize, (Vec<PlayerId>, &Payoff))| CoalitionPayoff {
            players: players.into_iter().map(|player| model.players[player].clone()).collect(),
            objective: label(model, &objectives[index], ""),
            payoff: own.value.clone().into(),
            regret: own.regret(*side).into(),
            deviation: deviation(index),
        };
        self.players().into_iter().zip(payoffs).enumerate().map(describe).collect()
    }
}
