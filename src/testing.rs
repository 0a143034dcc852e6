//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::diagnostic::{Diagnostic, Sources};
use crate::program::{Constants, Model, Properties};
use crate::syntax::FileKind;

/// A configuration for property tests that draws the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Compiles a model and its properties. Errors come back rendered, as the user would see them.
pub fn compile(model: &str, properties: &str) -> Result<(Model, Properties, Sources), String> {
    let mut sources = Sources::default();
    let (model, mut errors) = FileKind::Model.parse(sources.add("model", model), model);
    let (properties, more) = FileKind::Properties.parse(sources.add("properties", properties), properties);
    let model = if errors.is_empty() { Model::compile(&model, &Constants::default()) } else { Err(errors.clone()) };
    let model = model.map_err(|errors| render(&sources, &errors))?;
    let properties = Properties::compile(&model, &[&properties], &Constants::default());
    errors.extend(more.into_iter().chain(properties.diagnostics.iter().cloned()));
    if errors.is_empty() { Ok((model, properties, sources)) } else { Err(render(&sources, &errors)) }
}

pub fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| sources.render(diagnostic, false)).collect()
}

/// The models in `docs/language.md`.
pub fn documented_models() -> impl Iterator<Item = &'static str> {
    include_str!("../docs/language.md").split("```prism").skip(1).filter_map(|block| block.split("```").next())
}
