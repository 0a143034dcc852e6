//! The entry points that compile a model, and the order of the passes. A pass goes on after an error, so that one run
//! reports as many errors as it can.

use super::compiler::Compiler;
use crate::diagnostic::Diagnostic;
use crate::program::{Constants, Model, Properties, expanded};
use crate::syntax::{Form, Tree};

impl Model {
    /// Compiles a model with these values for its undefined `constants`.
    pub fn compile(tree: &Tree, constants: &Constants) -> Result<Model, Vec<Diagnostic>> {
        match check(tree, constants) {
            (_, diagnostics) if diagnostics.iter().any(Diagnostic::is_error) => Err(diagnostics),
            // The parser has reported why the model cannot be expanded.
            (model, _) if !model.is_expanded() => Err(Vec::new()),
            (model, warnings) => Ok(Model { warnings, ..model }),
        }
    }

    /// Compiles as much of a model as its errors allow, for the language server. Constants need no values. Properties
    /// can be type-checked against the result, but it cannot be explored.
    pub fn analyse(tree: &Tree, constants: &Constants) -> (Model, Vec<Diagnostic>) {
        let (model, mut diagnostics) = check(tree, constants);
        diagnostics.retain(|diagnostic| !diagnostic.undefined_constant);
        diagnostics.extend(model.range_errors());
        (model, diagnostics)
    }

    /// Whether its families, if it has any, could be written out. If not, it is empty.
    pub fn is_expanded(&self) -> bool {
        !matches!(self.declarations.form, Form::Failed(_))
    }
}

fn check(tree: &Tree, constants: &Constants) -> (Model, Vec<Diagnostic>) {
    let tree = &*expanded(tree, None, &[], constants);
    let mut compiler = Compiler::new(tree, constants);
    match &tree.form {
        Form::Failed(errors) => return (compiler.model, errors.to_vec()),
        Form::Expanded(expansion) => compiler.scope.repeat(expansion.warnings.iter().cloned()),
        Form::Plain | Form::Folded(_) => {}
    }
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
    model.name_commands();
    let mut diagnostics = scope.take_diagnostics();
    diagnostics.extend(model.add_explicit_states(tree).unwrap_or_else(|error| vec![error]));
    if diagnostics.iter().all(|diagnostic| !diagnostic.is_error() || diagnostic.undefined_constant) {
        diagnostics.extend(Properties::compile_with_model_strategies(&model, &[], constants).diagnostics);
    }
    (model, diagnostics)
}
