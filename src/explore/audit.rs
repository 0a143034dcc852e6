//! The warnings and errors that can be found only once all reachable states are known.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Memo;
use super::describe::bracketed;
use super::{Failure, StateSpace, Stepper};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, StateId};
use crate::program::{Expr, ExprValue, Model, ModelKind, Op, rounded_input};

/// How many places one warning points at, at most.
const SHOWN: usize = 5;

/// Points one warning at several `places` that have the same problem.
fn at_each(warning: Diagnostic, places: &[Span]) -> Diagnostic {
    let mut warning = warning.at(places[0]);
    warning.secondary.extend(places[1..].iter().take(SHOWN - 1).map(|&span| (span, String::new())));
    warning
}

/// The warnings about commands: those that arose during exploration, rescaled probabilities, and commands that are
/// never enabled.
pub fn commands(stepper: &Stepper) -> Vec<Diagnostic> {
    let (planner, model) = (&stepper.planner, stepper.planner.model);
    let mut warnings: Vec<_> = planner.warnings.iter().take(SHOWN).cloned().collect();
    warnings.extend(stepper.warnings());
    // The copies of a command in renamed modules share its span.
    let rescaled: IndexMap<Span, f64> =
        stepper.updates.rescaled.iter().map(|(&command, &sum)| (planner.command(command).span, sum)).collect();
    if let Some((_, sum)) = rescaled.first() {
        let warning = Diagnostic::warning(match rescaled.len() {
            1 => "the probabilities of a command do not quite sum to 1, and were rescaled".to_owned(),
            count => format!("the probabilities of {count} commands do not quite sum to 1, and were rescaled"),
        });
        let warning = warning.label(format!("these sum to {sum}")).help("fractions such as `1/3` are exact");
        warnings.push(at_each(warning, &rescaled.keys().copied().collect::<Vec<_>>()));
    }
    let live: FxHashSet<Span> = planner.ever_enabled.ones().map(|command| model.commands[command].span).collect();
    let modules: FxHashSet<_> = model.synchronisations.iter().flat_map(|each| &each.ports).map(|port| port.0).collect();
    let dead: IndexSet<Span> = (model.commands.iter())
        .filter(|command| model.kind == ModelKind::Csg || modules.contains(&command.module))
        .filter(|command| !live.contains(&command.span))
        // A guard with a constant false conjunct switches its command off on purpose.
        .filter(|command| {
            command.guard.chain_of(Op::And).iter().all(|part| part.constant().is_none_or(ExprValue::is_true))
        })
        .map(|command| command.span)
        .collect();
    if !dead.is_empty() && model.explicit.is_none() {
        let warning = Diagnostic::warning(match dead.len() {
            1 => "this command is never enabled".to_owned(),
            count => format!("{count} commands are never enabled"),
        });
        warnings.push(at_each(warning, &Vec::from_iter(dead)));
    }
    warnings
}

/// A warning if `pow` or `log` rounds a reward in some reachable state.
pub fn rounded_rewards(space: &StateSpace, budget: &Budget) -> Result<Option<Diagnostic>, Failure> {
    for item in space.rewards.iter().flat_map(|structure| &structure.items).filter(|item| item.value.approximate) {
        let (mut known, mut is_rounded) = (Memo::new([&item.guard, &item.value], space.variables.len()), false);
        space.scan(space.game.states(), [&item.guard, &item.value], budget, |_, values| {
            // A reward that cannot be evaluated is reported by the properties that use it, and not here.
            let test =
                |expr: &Expr, test: fn(&ExprValue) -> bool| expr.evaluate(values).is_ok_and(|value| test(&value));
            let rounds = || {
                Ok::<_, Diagnostic>(test(&item.guard, ExprValue::is_true) && test(&item.value, ExprValue::is_rounded))
            };
            is_rounded = is_rounded || known.get(values, rounds)?;
            Ok(())
        })?;
        if is_rounded {
            return Ok(Some(rounded_input("this reward", item.value.span)));
        }
    }
    Ok(None)
}

pub fn deadlocks(space: &StateSpace) -> Option<Diagnostic> {
    let first = space.describe(space.deadlocks.minimum()? as StateId);
    let warning = Diagnostic::warning(match space.deadlocks.count_ones(..) {
        1 => format!("one state is a deadlock: {first}"),
        count => format!("{count} states are deadlocks, such as {first}"),
    });
    Some(warning.note("a deadlock gets a loop to itself, and the label \"deadlock\""))
}

/// In a pomdp, states with the same observation must offer the same actions, each once. A strategy could otherwise
/// learn the hidden state from what is enabled. Returns the observation of each state, and the command actions by
/// which it could still do so.
pub fn check_observation_classes(
    model: &Model,
    space: &StateSpace,
    budget: &Budget,
) -> Result<(Vec<StateId>, BTreeSet<ActionId>), Failure> {
    let (mut observations, mut revealing) = (Vec::new(), BTreeSet::new());
    if model.kind != ModelKind::Pomdp {
        return Ok((observations, revealing));
    }
    let observables = || model.observables.iter().map(|(_, expr)| expr);
    let command = |action: Option<ActionId>| model.commands.iter().find(|command| command.port().1 == action);
    let error =
        |message: String, action| Diagnostic { span: command(action).map(|it| it.span), ..Diagnostic::error(message) };
    let offered = |state| {
        let mut actions: Vec<_> = space.game.rows(state).map(|row| space.event(row).actions().next()).collect();
        actions.sort_unstable();
        actions
    };
    let (mut first_of_class, mut first_by_observation) =
        (Memo::new(observables(), model.variables.len()), FxHashMap::default());
    space.scan(space.game.states(), observables(), budget, |state, values| {
        let first = first_of_class.get(values, || {
            let observation: Result<Vec<_>, Diagnostic> =
                observables().map(|expr| Ok(expr.evaluate(values)?.rational())).collect();
            observation.map(|observation| *first_by_observation.entry(observation).or_insert(state))
        })?;
        observations.push(first);
        if state != first && space.game.tags(state) == space.game.tags(first) {
            return Ok(());
        }
        let commands = |state| space.game.rows(state).flat_map(|row| space.game.commands(row)).collect::<BTreeSet<_>>();
        revealing.extend(commands(state).symmetric_difference(&commands(first)).copied());
        let (own, others) = (offered(state), offered(first));
        if let Some(pair) = own.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(error(format!("a pomdp offers {} twice in one state", bracketed(model, pair[0])), pair[0]));
        }
        let in_one =
            |action: &&Option<ActionId>| own.binary_search(action).is_ok() != others.binary_search(action).is_ok();
        let Some(&action) = own.iter().chain(&others).find(in_one) else { return Ok(()) };
        let message = format!("two states look alike, but only one offers {}", bracketed(model, action));
        Err(error(message, action).note(format!("the other state is {}", space.describe(first))))
    })?;
    Ok((observations, revealing))
}
