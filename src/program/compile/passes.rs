//! The entry points that compile a model, and the order of the passes. A pass goes on after an error, so that one run
//! reports as many errors as it can.

use super::compiler::Compiler;
use crate::diagnostic::Diagnostic;
use crate::program::{Constants, Model, Properties};
use crate::syntax::Tree;

impl Model {
    pub fn compile(tree: &Tree, constants: &Constants) -> Result<Model, Vec<Diagnostic>> {
        match check(tree, constants) {
            (_, diagnostics) if diagnostics.iter().any(Diagnostic::is_error) => Err(diagnostics),
            (model, warnings) => Ok(Model { warnings, ..model }),
        }
    }

    /// As much of the model as can be made out, fit for checking properties against but not for exploring.
    /// Constants need no values.
    pub fn analyse(tree: &Tree) -> (Model, Vec<Diagnostic>) {
        let (model, mut diagnostics) = check(tree, &Constants::default());
        diagnostics.retain(|diagnostic| !diagnostic.undefined_constant);
        diagnostics.extend(model.range_errors());
        (model, diagnostics)
    }
}

fn check(tree: &Tree, constants: &Constants) -> (Model, Vec<Diagnostic>) {
    let mut compiler = Compiler::new(tree, constants);
    compiler.scope.declare_items(tree);
    compiler.infer_kind();
    compiler.declare_modules();
    compiler.scope.check_definitions(tree);
    compiler.check_modules();
    compiler.check_system();
    compiler.check_players();
    compiler.check_other_items();
    let Compiler { mut model, mut scope, actions, .. } = compiler;
    model.actions = actions.into_keys().map(str::to_owned).collect();
    let mut diagnostics = scope.take_diagnostics();
    if diagnostics.iter().all(|diagnostic| !diagnostic.is_error() || diagnostic.undefined_constant) {
        diagnostics.extend(Properties::check(&model, &[], &[&model.declarations], constants).diagnostics);
    }
    (model, diagnostics)
}
