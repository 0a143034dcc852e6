//! A `symmetric` coalition, whose searched members follow one list.

use super::checker::Checker;
use crate::check::coalition::{ResolvedCoalition, match_moves, match_observables};
use crate::check::context::Checked;
use crate::diagnostic::Diagnostic;
use crate::program::Coalition;

impl Checker<'_, '_> {
    /// As [`Self::coalition`]. All searched members get the same atoms, and know the counterparts of their moves.
    pub(super) fn symmetric_coalition(&mut self, written: &Coalition) -> Checked<ResolvedCoalition> {
        let (model, span) = (self.context.model, written.span);
        if let Some(sketch) =
            written.members.iter().filter_map(|own| own.strategy.as_ref()).find(|own| own.hole.is_some())
        {
            let error = Diagnostic::error("a sketch is unsupported under `symmetric`").at(span);
            return Err(error
                .secondary(sketch.span, "this is a sketch")
                .help("remove `symmetric`, or the sketch")
                .into());
        }
        let mut independent = Coalition { is_symmetric: false, ..written.clone() };
        let mut coalition = self.coalition(&independent)?;
        match_observables(model, &coalition.searched, span)?;
        // An integer has atoms only for the values that it takes, and its counterparts may take others.
        let values = Vec::from_iter(coalition.searched.iter().map(|(_, observation)| observation.values()));
        if values.iter().any(|own| *own != values[0]) {
            let of_all = |observable: usize| Vec::from_iter(values.iter().flat_map(|own| &own[observable]).copied());
            for member in &mut independent.members {
                member.further_values = (0..values[0].len()).map(of_all).collect();
            }
            coalition = self.coalition(&independent)?;
        }
        match_moves(model, &mut coalition.searched, span)?;
        Ok(coalition)
    }
}
