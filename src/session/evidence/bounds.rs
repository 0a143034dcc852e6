//! The part that writing and verifying share: from the texts of a model and its claims, to each claim about a game.

use super::manifest::{CLAIMS, Manifest, certificate_path};
use crate::certificate::Claim;
use crate::check::{Job, Settings, bounds_of};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::StateId;
use crate::input::{Input, Log};
use crate::program::{Constants, Model};
use crate::report::text::assignments;
use crate::session::pipeline::{BuildExtent, Session};
use crate::syntax::FileKind;

/// One bound of a claim, at one point of the constants.
pub struct PosedBound<'a> {
    /// The position of the claim in its file, and its text.
    pub number: usize,
    pub text: &'a str,
    /// Words that tell this bound from the claim's others, to go before a remark. They are empty if it has none.
    pub prefix: String,
    pub path: String,
    /// What is to be proved, with a way to name its states; or why there is no certificate.
    pub claim: Result<(&'a Claim<'a>, &'a dyn Fn(StateId) -> String), &'static str>,
}

impl Session {
    /// Builds the game at each point of the constants of `manifest`, and shows `visit` every bound. Gives nothing, and
    /// logs why, if the texts have errors or a game cannot be built.
    pub(super) fn visit_bounds(
        &self,
        manifest: &Manifest,
        (model, claims): (&str, &str),
        log: &mut Log,
        mut visit: impl FnMut(PosedBound),
    ) -> Option<()> {
        let model = log.parse_strictly(FileKind::Model, &manifest.model, model)?;
        let input =
            Input { file: Some(log.parse_strictly(FileKind::Properties, CLAIMS, claims)?), ..Input::of_model(model) };
        let points = log.ok(input.points(&manifest.assignments()))?;
        let mut models = Vec::new();
        for point in &points {
            models.push_mut(log.all_ok(self.compile(&input, &point.model))?).widens_ranges = manifest.widen_ranges;
        }
        Model::share_labels(&mut Vec::from_iter(&mut models));
        let all = points
            .iter()
            .zip(&models)
            .flat_map(|(point, model)| point.properties.iter().map(move |own| (point, model, own)));
        for (index, (point, model, constants)) in all.enumerate() {
            let at = if points.len() > 1 { format!("with {}, ", assignments(&point.model)) } else { String::new() };
            let visited =
                self.visit_point((&input.expanded(model, constants), model, constants), (index, &at), log, &mut visit);
            log.all_ok(visited)?;
        }
        Some(())
    }

    fn visit_point(
        &self,
        (input, model, constants): (&Input, &Model, &Constants),
        (point, at): (usize, &str),
        log: &mut Log,
        visit: &mut impl FnMut(PosedBound),
    ) -> Result<(), Vec<Diagnostic>> {
        let failed = |failure: Failure| vec![failure.into()];
        let properties = input.scopes(model, constants).remove(0);
        if properties.diagnostics.iter().any(|own| own.is_error()) {
            return Err(properties.diagnostics);
        }
        let spaces = self.build(model, BuildExtent::Whole, &self.start_clock(), log).map_err(failed)?;
        let context = Job::new(model, &spaces, &properties, Settings::default(), self.untimed().clone()).whole();
        for (number, property) in properties.list.iter().enumerate() {
            let formula = property.formula.as_ref().map_err(Clone::clone)?;
            let text = &property.text;
            let unposed = |prefix, why| PosedBound { number, text, prefix, path: String::new(), claim: Err(why) };
            let bounds =
                bounds_of(model.kind, formula).map_err(|why| visit(unposed(String::new(), why))).unwrap_or_default();
            for (index, bound) in bounds.iter().enumerate() {
                let prefix = if bounds.len() > 1 { format!("{at}for bound {}, ", index + 1) } else { at.into() };
                let posed = bound.pose(&context, |claim, origin| {
                    let (path, describe) =
                        (certificate_path(number, index, point), |state| context.space.describe(origin(state)));
                    visit(PosedBound { number, text, prefix: prefix.clone(), path, claim: Ok((claim, &describe)) });
                });
                posed.map_err(failed)?.unwrap_or_else(|why| visit(unposed(prefix, why)));
            }
        }
        Ok(())
    }
}
