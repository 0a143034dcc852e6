//! What `nsg synth` is asked, and the query with searched members that it makes of a property.

use std::sync::Arc;

use crate::check::coalition::Observation;
use crate::check::context::Context;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Bounds, Coalition, Declared, Member, ModelKind, Query};
use crate::strategy::Rule;

/// The greatest total size, unless the user or the property gives one.
const DEFAULT_SIZE: usize = 30;

/// The modes of a player who does not see the whole state, unless the user or the property gives their number.
const DEFAULT_MODES: usize = 4;

/// Each field is the option of the same name.
#[derive(Clone, Copy)]
pub struct SynthesisOptions {
    pub size: Option<usize>,
    pub modes: Option<usize>,
    pub within: Option<f64>,
    /// Whether a list may end in `true -> *;`.
    pub fallback: bool,
}

pub struct SynthesisRequest<'a> {
    pub options: SynthesisOptions,
    /// The strategies to improve on.
    pub starts: &'a [Arc<Declared>],
    /// The names of all declared strategies. A strategy that is found gets none of them.
    pub taken_names: Vec<String>,
}

impl SynthesisOptions {
    /// The modes of a member with this `observation`, in a coalition whose braces allow so many as are `written`.
    pub fn modes(&self, written: usize, observation: &Observation) -> usize {
        let sees_all = observation.classes.count == observation.classes.class_of.len();
        let given = self.modes.into_iter().chain((written > 1).then_some(written)).min();
        given.unwrap_or(if sees_all { 1 } else { DEFAULT_MODES })
    }
}

/// Whether the list of `member` is searched for, in whole or in part.
pub fn is_searched(member: &Member) -> bool {
    member.strategy.as_ref().is_none_or(|declared| declared.hole.is_some())
}

/// The coalition of `query`, which is written at `span`, with bounds that make it a search. If none is written it is
/// all players. Bounds that are written hold together with those of `options`.
pub fn searched_coalition(
    context: &Context,
    query: &Query,
    span: Span,
    options: SynthesisOptions,
) -> Result<Coalition, Diagnostic> {
    if context.model.kind == ModelKind::Dtmc {
        let error = Diagnostic::error("a dtmc has no choices, so there is no strategy to find").at(span);
        return Err(error.help("`nsg check` computes this property"));
    }
    let everybody = || {
        let members = context.space.game.players().map(Member::new);
        Coalition { members: members.collect(), bounds: None, span }
    };
    let mut coalition = query.coalition.clone().unwrap_or_else(everybody);
    for member in coalition.members.iter_mut().filter(|member| !context.properties.atoms_only[member.player]) {
        member.observables = Some(context.properties.everything.clone());
    }
    if !coalition.members.iter().any(is_searched) {
        let error = Diagnostic::error("this coalition has no member to find a strategy for").at(coalition.span);
        return Err(error.help("`nsg check` computes this property"));
    }
    let bounds = match coalition.bounds {
        Some(Bounds { recall: true, .. } | Bounds { randomised: true, .. }) => {
            let error = Diagnostic::error("`nsg synth` searches neither with `recall` nor with `randomised`");
            return Err(error.at(coalition.span).help("`nsg check --front` does"));
        }
        Some(written @ Bounds { size: None, total: None, .. }) => {
            Bounds { total: Some(options.size.unwrap_or(DEFAULT_SIZE)), ..written }
        }
        Some(written) => Bounds { total: written.total.into_iter().chain(options.size).min(), ..written },
        None => {
            let total = Some(options.size.unwrap_or(DEFAULT_SIZE));
            Bounds { size: None, total, recall: false, randomised: false, fallback: false, modes: 1 }
        }
    };
    for sketch in coalition.members.iter().filter(|member| is_searched(member)).filter_map(|own| own.strategy.as_ref())
    {
        let named = sketch.strategy.rules.iter().flat_map(Rule::modes).max().filter(|mode| mode.index() > 0);
        if let Some((mode, modes)) = named.zip(options.modes).filter(|(mode, modes)| mode.index() >= *modes) {
            let error = Diagnostic::error(format!(
                "the sketch `{}` names `{mode}`, which `--modes {modes}` forbids",
                sketch.name
            ));
            return Err(error.at(coalition.span));
        }
    }
    Ok(Coalition { bounds: Some(Bounds { fallback: options.fallback, ..bounds }), ..coalition })
}
