//! The profile of an equilibrium of unrestricted strategies as a table: what all players do in each state, and what
//! each coalition can expect from there on.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::equilibrium::task;
use super::policy_table::{ChoiceName, choice_names};
use crate::check::answer::CoalitionPayoff;
use crate::check::context::{Checked, Context};
use crate::check::operator::equilibrium::unrestricted::JointObjectives;
use crate::diagnostic::{Diagnostic, Span};
use crate::equilibrium::{Selection, payoffs};
use crate::explore::StateSpace;
use crate::game::StateId;
use crate::multi::{ObjectiveState, SingleObjective};
use crate::number::{Interval, to_float};
use crate::objective::MemoryKind;
use crate::program::{Equilibrium, Model};
use crate::solve::Value;
use crate::strategy::unroll::GoalStatus;

pub struct ProfileTable<'a> {
    pub model: &'a Model,
    pub space: &'a StateSpace,
    /// The name of each coalition, and whether its objective has a reward bound.
    pub coalitions: Vec<(String, bool)>,
    pub has_steps: bool,
    /// The joint moves that `situations` refer to, each with a name for every player.
    pub moves: IndexSet<Vec<ChoiceName>, FxBuildHasher>,
    pub situations: Vec<Situation>,
}

/// A state in which somebody has a choice, with all that the objectives remember there.
pub struct Situation {
    pub state: StateId,
    /// The steps so far, if an open objective counts them.
    pub steps: Option<u64>,
    /// For each coalition: `open`, `holds`, `fails` or `ended`, and under a reward bound what is spent.
    pub progress: Vec<(&'static str, Option<u32>)>,
    /// Indices into the table's moves, with their probabilities.
    pub moves: Vec<(u32, f64)>,
    pub payoffs: Vec<Interval>,
}

fn progress(SingleObjective { objective, .. }: &SingleObjective, state: ObjectiveState) -> (&'static str, Option<u32>) {
    match state {
        ObjectiveState::Running(own) => ("open", objective.memory.as_ref().map(|memory| memory.of_state[own as usize])),
        _ if !objective.goal.is_probability() => ("ended", None),
        ObjectiveState::Ended(status) => (if status == GoalStatus::EndedWithOne { "holds" } else { "fails" }, None),
    }
}

impl<'a> ProfileTable<'a> {
    pub fn new(context: &Context<'a>, query: (&Equilibrium, Span), selection: Selection) -> Checked<Self> {
        let (task, &Context { model, space, settings, .. }) = (task(context, query, &[])?, context);
        let joint = JointObjectives::new(&task, context.initial())?;
        let kinds =
            Vec::from_iter(joint.singles.iter().map(|own| own.objective.memory.as_ref().map(|memory| memory.kind)));
        if let Some(index) = kinds.iter().position(|&kind| kind == Some(MemoryKind::Automaton)) {
            let error =
                Diagnostic::error("the table of an equilibrium is unsupported for a formula that needs an automaton");
            return Err(error
                .at(query.0.objectives[index].span)
                .help("use one temporal operator in each objective")
                .into());
        }
        let (game, found) = joint.solve(&task, selection)?;
        joint.require_proof(&task, &found)?;
        let (product, players) = (&joint.plain.product, Vec::from_iter(model.players.indices()));
        let reached = |state: StateId, index: usize| match joint.is_paying(index, state) {
            true => ObjectiveState::Ended(GoalStatus::EndedWithZero),
            false => joint.memories[state as usize].objectives[index],
        };
        let is_open = |state| (0..kinds.len()).any(|index| reached(state, index).is_running());
        let choosing =
            Vec::from_iter(product.game().states().filter(|&own| product.game().rows(own).len() > 1 && is_open(own)));
        let is_precise = |value: &Value| value.bounds.is_within(settings.precision);
        let values = payoffs(&game, &found.profile, &choosing, is_precise, &context.budget)?;
        let is_counting = |single: &SingleObjective| !single.objective.goal.phases.is_empty();
        let (mut moves, mut situations) = (IndexSet::default(), Vec::new());
        for (step, (state, values)) in choosing.into_iter().zip(values).enumerate() {
            context.budget.tick(step)?;
            let each = || joint.singles.iter().enumerate().map(|(index, single)| (single, reached(state, index)));
            let mut situation = Situation {
                state: product.origin(state),
                steps: each()
                    .any(|(single, own)| own.is_running() && is_counting(single))
                    .then_some(joint.memories[state as usize].steps),
                progress: each().map(|(single, own)| progress(single, own)).collect(),
                moves: Vec::new(),
                payoffs: values.iter().map(|own| own.value.bounds).collect(),
            };
            for (row, chance) in found.profile.rows(&game, state) {
                let names = choice_names(context, product, &players, (state, row))?;
                situation.moves.push((moves.insert_full(names).0 as u32, to_float(chance)));
            }
            situations.push(situation);
        }
        let rest = |own: &Situation| (own.steps, own.progress.clone());
        situations.sort_by(|a, b| space.values(a.state).cmp(space.values(b.state)).then_with(|| rest(a).cmp(&rest(b))));
        let described = task.describe(&found.payoffs[0], |_| Vec::new());
        let coalitions = described.iter().map(CoalitionPayoff::name).zip(kinds.iter().map(Option::is_some)).collect();
        Ok(ProfileTable {
            model,
            space,
            coalitions,
            has_steps: joint.singles.iter().any(is_counting),
            moves,
            situations,
        })
    }
}
