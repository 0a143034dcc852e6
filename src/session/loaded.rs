//! The task of the library: build a model once, and check properties that arrive later, as often as the caller likes.
//!
//! The caller's thread may have a small stack, so all work runs on the threads of `threads`. Each call has a log of its
//! own, and the model is never changed, so several threads can check it at once.

use std::path::PathBuf;
use std::sync::Arc;

use super::answering::answer;
use super::pipeline::{BuildExtent, LoadFailure, Session};
use super::threads;
use crate::budget::{Budget, Stop};
use crate::check::{Answer, Job, Settings};
use crate::diagnostic::{Diagnostic, Sources};
use crate::explore::{Counts, Failure, Spaces};
use crate::input::{Input, Log, read};
use crate::program::{Constants, Model, Properties, Property};
use crate::syntax::FileKind;

pub enum ModelSource {
    File(PathBuf),
    Text(String),
}

/// A model with its reachable states built.
pub struct LoadedModel {
    /// What diagnostics call the model's text.
    name: String,
    input: Input,
    model: Model,
    spaces: Spaces,
}

/// The result of a call, with the log that holds its errors and warnings.
pub struct Logged<T> {
    pub result: Result<T, LoadFailure>,
    pub log: Log,
}

impl<T> Logged<T> {
    /// Runs `work` with `log`. It has failed if it has logged any error.
    fn run(mut log: Log, work: impl FnOnce(&mut Log) -> Result<T, LoadFailure>) -> Self {
        let result = work(&mut log).and_then(|value| (!log.has_errors()).then_some(value).ok_or(LoadFailure::Invalid));
        Logged { result, log }
    }

    fn stopped(stop: Stop) -> Self {
        Logged { result: Err(LoadFailure::Stopped(stop)), log: Log::default() }
    }
}

impl Session {
    /// Reads, compiles and builds a model, all within one timeout. `constants` are as the arguments of `--const`.
    pub fn load_model(&self, source: ModelSource, constants: Vec<String>) -> Logged<Arc<LoadedModel>> {
        let (session, budget) = (self.clone(), self.start_clock());
        let load = {
            let budget = budget.clone();
            move || Logged::run(Log::default(), |log| session.build_model(source, &constants, &budget, log))
        };
        budget.check().and_then(|()| threads::run_in_parallel_or_abandon(&budget, load)).unwrap_or_else(Logged::stopped)
    }

    fn build_model(
        &self,
        source: ModelSource,
        constants: &[String],
        budget: &Budget,
        log: &mut Log,
    ) -> Result<Arc<LoadedModel>, LoadFailure> {
        let (name, text) = match source {
            ModelSource::File(path) => (path.display().to_string(), log.ok(read(&path)).ok_or(LoadFailure::Invalid)?),
            ModelSource::Text(text) => ("model".into(), text),
        };
        let input = Input::of_model(log.parse_strictly(FileKind::Model, &name, &text).ok_or(LoadFailure::Invalid)?);
        let model = self.compile_at_one_point(&input, constants, log).ok_or(LoadFailure::Invalid)?;
        match self.build(&model, BuildExtent::Whole, budget, log) {
            Ok(spaces) => Ok(Arc::new(LoadedModel { name, input, model, spaces })),
            Err(Failure::Stopped(stop)) => Err(LoadFailure::Stopped(stop)),
            Err(Failure::Error(error)) => log.ok(Err(error)).ok_or(LoadFailure::Invalid),
        }
    }

    fn compile_at_one_point(&self, input: &Input, constants: &[String], log: &mut Log) -> Option<Model> {
        let [point] = &log.ok(input.points(constants))?[..] else {
            return log.ok(Err(Diagnostic::error("a model is built for one value of each constant, not for a range")));
        };
        let model = log.all_ok(self.compile(input, &point.model))?;
        log.diagnostics.extend(model.warnings.iter().cloned());
        Some(model)
    }

    /// Checks each property of `text`, which is the text of a property file. Each has the whole timeout to itself. The
    /// log gets the warnings about the text, and each answer holds its own.
    ///
    /// `convert` turns each answer into the caller's type, while the work is still on a large stack.
    pub fn check_text<T: Send + 'static>(
        &self,
        loaded: &Arc<LoadedModel>,
        text: String,
        settings: Settings,
        convert: fn(&Property, &Answer, &Sources) -> T,
    ) -> Logged<Vec<T>> {
        let compile = {
            let loaded = loaded.clone();
            move || loaded.compile_properties(&text)
        };
        let (properties, log) = match threads::run_or_abandon(self.untimed(), compile) {
            Ok(compiled) => compiled,
            Err(stop) => return Logged::stopped(stop),
        };
        let (session, loaded) = (self.clone(), loaded.clone());
        let check_all = move |log: &mut Log| {
            let (model, spaces, properties) = (&loaded.model, &loaded.spaces, &properties);
            let check = |property: &Property| {
                let formula = log.all_ok(property.formula.as_ref().map_err(Clone::clone))?;
                let job = Job::new(model, spaces, properties, settings, session.start_clock());
                let answer = log.ok(answer(&job, formula))?;
                Some(convert(property, &answer, &log.sources))
            };
            properties.list.iter().map(check).collect::<Option<_>>().ok_or(LoadFailure::Invalid)
        };
        threads::run_in_parallel(|| Logged::run(log, check_all)).unwrap_or_else(Logged::stopped)
    }
}

impl LoadedModel {
    pub fn counts(&self) -> Counts {
        self.spaces.counts()
    }

    fn compile_properties(&self, text: &str) -> (Properties, Log) {
        let mut log = Log::default();
        // The spans of the model refer to the first source of a log.
        log.sources.add(&self.name, &*self.input.model.text);
        self.input.model.share_iterations(&mut log.sources);
        let tree = log.parse(FileKind::Properties, "properties", text);
        let properties = Properties::compile(&self.model, &[&tree], &Constants::default());
        // The caller has had the model's own warnings from loading it.
        let is_new = |diagnostic: &&Diagnostic| !self.model.warnings.contains(diagnostic);
        log.diagnostics.extend(properties.diagnostics.iter().filter(is_new).cloned());
        (properties, log)
    }
}
