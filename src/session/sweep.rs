//! The task of `nsg check` and `nsg synth`: compile and build at each point of a sweep, and answer each property there.
//!
//! Each compilation, each build and each property has the whole timeout to itself. An error in one property or at one
//! point does not stop the others.

use std::sync::Arc;
use std::time::Instant;

use super::answering::{AnswerWithExtras, ExtrasWanted, answer_with_extras};
use super::expect::{ExpressionValues, ResultExpressions};
use super::pipeline::{BuildExtent, Session};
use super::synthesis::{admit_emit, admit_starts, compile_starts, emitted, strategy_names, synthesisable, verify_text};
use crate::budget::{Budget, Stop};
use crate::check::{Answer, Job, PointProperty, Settings, SynthesisOptions, SynthesisRequest};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, Spaces};
use crate::input::{Input, Log, SelectedProperty, SweepPoint};
use crate::program::{Constants, Declared, Formula, FormulaKind, Model, Properties};
use crate::report::emit::{self, EmitFormat};
use crate::report::text::counted;
use crate::report::{ModelSummary, PointResults, PropertyResult, TestResult};

/// What to check, and what to find out beside the answers.
pub struct SweepRequest<'a> {
    /// The arguments of `--const`.
    pub constants: &'a [String],
    /// The properties of the file to check, by name or by position.
    pub only: &'a [String],
    pub settings: Settings,
    pub extras: ExtrasWanted,
    /// Whether to compare the answers with the `// RESULT` comments.
    pub test: bool,
    /// With this, each property gets a ladder of strategies in place of its own answer.
    pub synthesis: Option<SynthesisWanted>,
}

/// What the user asks of `nsg synth` beside the properties.
pub struct SynthesisWanted {
    pub options: SynthesisOptions,
    /// The names of the declared strategies to improve on.
    pub starts: Vec<String>,
    pub emit: Option<EmitFormat>,
}

/// Is told of each step of a sweep as it is reached. By then, the diagnostics of all earlier work are in the log.
pub trait SweepListener {
    fn log(&mut self) -> &mut Log;
    /// The properties are about to be checked with these `constants`. `index` counts the points from 0.
    fn point_started(&mut self, index: usize, constants: &Constants);
    /// A build starts. From the first one on, a cancelled sweep has results to keep.
    fn build_started(&mut self);
    fn built(&mut self, summary: &ModelSummary);
    fn property_started(&mut self, name: Option<&str>, property: &str);
    fn answered(&mut self, result: &PropertyResult);
}

#[derive(Default)]
pub struct SweepResults {
    /// One for each point that was reached.
    pub points: Vec<PointResults>,
    /// Whether a timeout or a cancellation stopped a compilation or a build.
    pub is_cut_short: bool,
}

impl SweepResults {
    /// The results of all points.
    pub fn all(&self) -> impl Iterator<Item = &PropertyResult> {
        self.points.iter().flat_map(|point| &point.results)
    }
}

impl Session {
    /// Checks the properties of `input` at each point. Gives nothing, and logs why, if the request does not fit the
    /// input.
    pub fn sweep(
        &self,
        input: &Arc<Input>,
        request: &SweepRequest,
        listener: &mut dyn SweepListener,
    ) -> Option<SweepResults> {
        let log = listener.log();
        let points = log.ok(input.points(request.constants))?;
        let mut sweeper = Sweeper {
            session: self,
            written: input,
            input: input.clone(),
            request,
            point_count: point_count(&points),
            selection: Arc::default(),
            expressions: None,
            listener,
            results: SweepResults::default(),
        };
        // A file with families has its properties only once the constants of a point are known.
        if !input.has_families() {
            sweeper.select()?;
        }
        Some(sweeper.run(&points))
    }
}

fn point_count(points: &[SweepPoint]) -> usize {
    points.iter().map(|point| point.properties.len()).sum()
}

/// A sweep in progress.
struct Sweeper<'a> {
    session: &'a Session,
    written: &'a Arc<Input>,
    /// The input with its families expanded for the current point.
    input: Arc<Input>,
    request: &'a SweepRequest<'a>,
    point_count: usize,
    selection: Arc<[SelectedProperty]>,
    /// The expressions in the `// RESULT` comments, if those are compared.
    expressions: Option<Arc<ResultExpressions>>,
    listener: &'a mut dyn SweepListener,
    results: SweepResults,
}

/// One scope of properties, compiled at one point.
struct CompiledScope {
    properties: Properties,
    /// The values that the expressions of the `// RESULT` comments have in it.
    result_values: ExpressionValues,
    /// The strategies of `--start` that it declares, or their errors.
    starts: Result<Vec<Arc<Declared>>, Vec<Diagnostic>>,
}

/// A model with its reachable states.
struct BuiltModel {
    model: Arc<Model>,
    spaces: Spaces,
    summary: ModelSummary,
}

/// Why there is no [`BuiltModel`].
enum Unbuilt {
    /// The model has these errors. They count as errors of every property, so that `// RESULT: Error` can expect them.
    Errors(Vec<Diagnostic>),
    Stopped(Stop),
}

impl Sweeper<'_> {
    fn run(mut self, points: &[SweepPoint]) -> SweepResults {
        if let Err(stop) = points.iter().try_for_each(|point| self.check_point(point)) {
            let all = self.point_count;
            let left = format!("{} of {}", all - self.results.points.len(), counted(all, "point"));
            let what = if all > 1 { format!("the last {left} were") } else { "the files were".into() };
            self.listener.log().warn(format!("{what} not compiled: {stop}"));
            self.results.is_cut_short = true;
        }
        self.results
    }

    /// Selects the properties to check. Gives nothing, and logs why, if the request does not fit the input.
    fn select(&mut self) -> Option<()> {
        let (input, request, log) = (&self.input, self.request, self.listener.log());
        let mut selection = log.ok(input.selection(request.only))?;
        if let Some(synthesis) = &request.synthesis {
            log.ok(admit_starts(input, &synthesis.starts))?;
            selection = synthesisable(self.written, selection, !request.only.is_empty(), log)?;
            log.ok(synthesis.emit.map_or(Ok(()), |_| admit_emit(selection.len(), self.point_count)))?;
        }
        if selection.is_empty() && input.file.is_some() && !log.has_errors() {
            log.warn("the property file holds no property, so the model is only built");
        }
        self.expressions = request.test.then(|| Arc::new(ResultExpressions::of(self.written, &selection, log)));
        self.selection = selection.into();
        Some(())
    }

    /// Expands the families for one point, and selects its properties. Says whether the request fits them. Without a
    /// model nothing can be expanded, and the properties are taken as they are written.
    fn expand(&mut self, model: Option<&Arc<Model>>, constants: &Constants) -> Result<bool, Stop> {
        let (written, constants) = (self.written.clone(), constants.clone());
        let Some(model) = model.cloned() else {
            self.selection = written.selection(self.request.only).unwrap_or_default().into();
            return Ok(true);
        };
        self.input = Arc::new(self.session.within_timeout(move || written.expanded(&model, &constants))?);
        Ok(self.select().is_some())
    }

    /// Builds the game once, and checks the properties for each choice of values for their own constants. It fails if a
    /// compilation is stopped, which ends the sweep.
    fn check_point(&mut self, point: &SweepPoint) -> Result<(), Stop> {
        let model = self.compile_model(&point.model)?;
        let mut latest_build: Option<Result<BuiltModel, Unbuilt>> = None;
        for property_constants in &point.properties {
            if self.written.has_families() && !self.expand(model.as_ref().ok(), property_constants)? {
                continue;
            }
            let scopes = match &model {
                Ok(model) => self.compile_scopes(model, property_constants)?,
                Err(_) => Vec::new(),
            };
            let constants: Constants = point.model.clone().into_iter().chain(property_constants.clone()).collect();
            self.listener.point_started(self.results.points.len(), &constants);
            let built = model.as_ref().and_then(|model| {
                let extent = self.extent(&scopes);
                // A property that had errors under the earlier constants may need the product now.
                latest_build.take_if(|built| {
                    extent == BuildExtent::Whole && built.as_ref().is_ok_and(|built| built.spaces.whole.is_none())
                });
                latest_build.get_or_insert_with(|| self.build(model, extent)).as_ref()
            });
            let may_be_expected = self.request.test && !self.selection.is_empty();
            if let (Err(Unbuilt::Errors(errors)), false) = (built, may_be_expected) {
                self.listener.log().diagnostics.extend(errors.iter().cloned());
            }
            let selection = self.selection.clone();
            let results = selection
                .iter()
                .map(|property| self.check(property, built, scopes.get(property.scope), &constants))
                .collect();
            self.results.points.push(PointResults { constants, model: built.ok().map(|built| built.summary), results });
        }
        Ok(())
    }

    fn compile_model(&mut self, constants: &Constants) -> Result<Result<Arc<Model>, Unbuilt>, Stop> {
        self.session.untimed().check()?;
        let (session, input, constants) = (self.session.clone(), self.written.clone(), constants.clone());
        let model = self.session.within_timeout(move || session.compile(&input, &constants))?;
        self.listener.log().diagnostics.extend(model.iter().flat_map(|model| model.warnings.clone()));
        Ok(model.map(Arc::new).map_err(Unbuilt::Errors))
    }

    /// Compiles every scope of [`Input::scopes`].
    fn compile_scopes(&mut self, model: &Arc<Model>, constants: &Constants) -> Result<Vec<CompiledScope>, Stop> {
        self.session.untimed().check()?;
        let (input, model, constants) = (self.input.clone(), model.clone(), constants.clone());
        let expressions = self.expressions.clone();
        let start_names = self.request.synthesis.as_ref().map(|synthesis| synthesis.starts.clone());
        let scopes: Vec<CompiledScope> = self.session.within_timeout(move || {
            let with_values = |(scope, properties)| {
                let values = expressions.as_ref().map(|own| own.values(&model, &input.trees(scope), &constants));
                let starts = start_names.as_ref().map(|names| compile_starts(&input, scope, names, &model, &constants));
                CompiledScope {
                    properties,
                    result_values: values.unwrap_or_default(),
                    starts: starts.unwrap_or(Ok(Vec::new())),
                }
            };
            let compile = if start_names.is_some() { Properties::compile_for_synthesis } else { Properties::compile };
            input.scopes_by(compile, &model, &constants).into_iter().enumerate().map(with_values).collect()
        })?;
        self.listener.log().diagnostics.extend(scopes.iter().flat_map(|scope| scope.properties.diagnostics.clone()));
        Ok(scopes)
    }

    /// The product of the subsystems is left out if every property that compiles is a `comp(…)`.
    fn extent(&self, scopes: &[CompiledScope]) -> BuildExtent {
        let mut formulas = self.selection.iter().flat_map(|own| &scopes[own.scope].properties.list[own.index].formula);
        let is_compositional = |formula: &Formula| matches!(formula.kind, FormulaKind::Comp(_));
        if !self.selection.is_empty() && formulas.all(is_compositional) {
            BuildExtent::Subsystems
        } else {
            BuildExtent::Whole
        }
    }

    fn build(&mut self, model: &Arc<Model>, extent: BuildExtent) -> Result<BuiltModel, Unbuilt> {
        self.listener.build_started();
        let (start, log) = (Instant::now(), self.listener.log());
        match self.session.build(model, extent, &self.session.start_clock(), log) {
            Ok(spaces) => {
                let (counts, apart, seconds) = (spaces.counts(), spaces.whole.is_none(), start.elapsed().as_secs_f64());
                let summary = ModelSummary { kind: model.kind, counts, is_sum_over_subsystems: apart, seconds };
                self.listener.built(&summary);
                Ok(BuiltModel { model: model.clone(), spaces, summary })
            }
            Err(Failure::Stopped(stop @ (Stop::Timeout | Stop::Cancelled))) => {
                log.warn(format!("the model was not built: {stop}"));
                self.results.is_cut_short = true;
                Err(Unbuilt::Stopped(stop))
            }
            Err(Failure::Error(error)) => Err(Unbuilt::Errors(vec![error])),
            // A limit is no fault of the model, so it is logged at once and no test can expect it.
            Err(limit) => {
                log.diagnostics.insert(limit.into());
                Err(Unbuilt::Errors(Vec::new()))
            }
        }
    }

    /// Checks one property, compares it with its `// RESULT`, and logs its diagnostics. There is no `scope` if the
    /// model does not compile.
    fn check(
        &mut self,
        property: &SelectedProperty,
        built: Result<&BuiltModel, &Unbuilt>,
        scope: Option<&CompiledScope>,
        constants: &Constants,
    ) -> PropertyResult {
        let (name, spelling) = (property.name(), property.spelling.clone());
        // A model that does not compile is reported as one error, and not once for each property.
        let is_announced = scope.is_some() || self.request.test;
        if is_announced {
            self.listener.property_started(name, &spelling);
        }
        let AnswerWithExtras { answer, explanations, page, seconds } = self.answer(property, built, scope);

        let (log, no_values) = (self.listener.log(), ExpressionValues::default());
        let values = scope.map_or(&no_values, |scope| &scope.result_values);
        let expectation = self.request.test.then(|| values.expectation(property, constants, log)).flatten();
        let test =
            expectation.and_then(|own| own.is_met(&answer).map(|passed| TestResult { expected: own.text, passed }));
        let has_passed = test.as_ref().is_some_and(|test| test.passed);
        log.diagnostics.extend(match &answer {
            Ok(answer) => answer.warnings.clone(),
            Err(_) if has_passed => Vec::new(),
            Err(errors) => errors.clone(),
        });

        let (name, answer) = (name.map(Into::into), answer.ok());
        let (span, verify, emitted) = (property.written.formula.span, None, None);
        let mut result = PropertyResult {
            name,
            property: spelling,
            span,
            answer,
            explanations,
            page,
            seconds,
            test,
            verify,
            emitted,
        };
        if let (Ok(built), Some(scope)) = (built, scope) {
            self.add_synthesis_texts(&mut result, property, built, &scope.properties, constants);
        }
        if is_announced {
            self.listener.answered(&result);
        }
        result
    }

    /// Under `nsg synth`, adds the texts that are made of the strategies of `result`.
    fn add_synthesis_texts(
        &mut self,
        result: &mut PropertyResult,
        property: &SelectedProperty,
        BuiltModel { model, spaces, .. }: &BuiltModel,
        properties: &Properties,
        constants: &Constants,
    ) {
        let (Some(wanted), Some(answer)) = (&self.request.synthesis, &result.answer) else { return };
        result.verify = verify_text(&self.input, model, property, answer);
        if let Some(format) = wanted.emit {
            // The search has spent the time, and its result must not be lost.
            let job = Job { model, spaces, properties, settings: self.request.settings, budget: Budget::default() };
            let log = self.listener.log();
            let origin = emit::origin(log.sources.name(self.input.model.file), &[constants]);
            result.emitted = log.ok(emitted(&job, answer, origin, &result.property, format)).flatten();
        }
    }

    /// Checks the property if it and the model are in order, and otherwise says why it cannot be checked.
    fn answer(
        &self,
        property: &SelectedProperty,
        built: Result<&BuiltModel, &Unbuilt>,
        scope: Option<&CompiledScope>,
    ) -> AnswerWithExtras {
        let start = Instant::now();
        let compiled = scope.map(|scope| (scope, &scope.properties.list[property.index].formula));
        let answer = match (built, compiled) {
            (Ok(_), Some((CompiledScope { starts: Err(errors), .. }, Ok(_)))) => Err(errors.clone()),
            (
                Ok(BuiltModel { model, spaces, .. }),
                Some((CompiledScope { properties, starts: Ok(starts), .. }, Ok(formula))),
            ) => {
                let (settings, budget) = (self.request.settings, self.session.start_clock());
                let job = Job { model, spaces, properties, settings, budget };
                let synthesis = self.request.synthesis.as_ref().map(|own| {
                    let taken_names = strategy_names(&self.input, &self.input.trees(property.scope));
                    SynthesisRequest { options: own.options, starts, taken_names }
                });
                return answer_with_extras(
                    &[PointProperty { job, formula, constants: None }],
                    synthesis.as_ref(),
                    self.request.extras,
                );
            }
            (Err(Unbuilt::Errors(of_model)), Some((_, Err(of_property)))) => Err([&of_model[..], of_property].concat()),
            (Err(Unbuilt::Errors(errors)), _) | (_, Some((_, Err(errors)))) => Err(errors.clone()),
            (Err(Unbuilt::Stopped(stop)), _) => Ok(Answer::unknown(stop.clone())),
            (Ok(_), None) => unreachable!("a model that is built has its scopes"),
        };
        AnswerWithExtras::bare(answer, start)
    }
}
