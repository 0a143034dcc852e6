//! The lists themselves and what they test, for `--emit`.

use std::collections::BTreeSet;
use std::sync::Arc;

use index_vec::IndexVec;

use super::equilibrium::task;
use super::profile::{StrategyProfile, quietly};
use crate::check::answer::NamedStrategy;
use crate::check::coalition::{Observation, repertoire};
use crate::check::context::{Checked, Context};
use crate::game::{Partition, StateSet};
use crate::program::{Declared, Formula, FormulaKind, Member, Type};
use crate::strategy::{Classes, Condition, ObservedValues, Rule};

/// The `strategies` and the lists that `formula` declares or finds, with what a user must be told about them.
pub fn named_lists(
    context: &Context,
    formula: Option<&Formula>,
    strategies: &[Arc<Declared>],
) -> Checked<(Vec<NamedStrategy>, Option<String>)> {
    let profile = match formula {
        Some(Formula { kind: FormulaKind::Equilibrium(written), span, .. }) => {
            StrategyProfile::of_equilibrium(task(context, (written, *span), strategies)?)?.0
        }
        Some(Formula { kind: FormulaKind::Multi(multi), span, .. }) => {
            StrategyProfile::of_multi(context, (multi, *span), strategies)?
        }
        Some(formula) => StrategyProfile::of_property(context, formula, strategies, context.initial())?.1,
        None => StrategyProfile::of_declared(context, strategies)?,
    };
    Ok((profile.coalition.all_named(context.model, &profile.lists), profile.caveat))
}

/// The states in which `formula` is proved to hold. It is decided everywhere if a strategy that tests it has been
/// resolved.
pub fn satisfying(context: &Context, formula: &Formula) -> Checked<StateSet> {
    quietly(context, |checker| Ok(checker.operand().everywhere(formula)?.sure))
}

/// The coarsest classes on which `named` can be followed: they tell apart only what its rules test, and the moves.
pub fn observation_of(context: &Context, named: &NamedStrategy) -> Checked<Observation> {
    let (NamedStrategy { strategy, vocabulary, .. }, budget) = (named, &context.budget);
    let mut tested = BTreeSet::new();
    let mut note = |leaf: &Condition| tested.extend(if let Condition::Atom(atom) = leaf { Some(*atom) } else { None });
    for rule in &strategy.rules {
        rule.guard.clone().for_each_condition(&mut |condition| condition.for_each_leaf(&mut note));
    }
    let tested = BTreeSet::from_iter(tested.into_iter().map(|atom| vocabulary.atoms[atom].observable));
    let (mut partition, mut values) = (Partition::whole(context.state_count()), IndexVec::new());
    for (id, observable) in vocabulary.observables.iter_enumerated() {
        let own = match observable.value.expr().filter(|_| observable.value.ty == Type::Int) {
            _ if !tested.contains(&id) => ObservedValues::Boolean(StateSet::with_capacity(context.state_count())),
            Some(expr) => ObservedValues::Integer(context.space.integers(expr, budget)?),
            None => ObservedValues::Boolean(satisfying(context, &observable.value)?),
        };
        if tested.contains(&id) {
            own.split(&mut partition, budget)?;
        }
        values.push(own);
    }
    let (by_atoms, player) = (partition.representatives.len(), named.player_in(context.model));
    let mut repertoire = repertoire(context, &Member::new(player))?;
    let mut others = BTreeSet::from_iter(strategy.rules.iter().flat_map(Rule::actions));
    others.retain(|own| context.model.command_actions.contains(*own) && !repertoire.command_moves.contains(own));
    repertoire.other_commands = others.into_iter().collect();
    let classes = Classes::new(&context.space.game, repertoire, partition, &values, vocabulary.atoms.clone(), budget)?;
    Ok(Observation { enabled_actions_tell: classes.count > by_atoms, classes, vocabulary: vocabulary.clone() })
}
