//! The lists themselves and what they test, for `--emit`.

use std::sync::Arc;

use super::equilibrium::task;
use super::profile::{StrategyProfile, quietly};
use crate::check::answer::NamedStrategy;
use crate::check::context::{Checked, Context};
use crate::game::StateSet;
use crate::program::{Declared, Formula, FormulaKind};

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
