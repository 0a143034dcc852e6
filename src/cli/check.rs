//! `nsg check`.

use std::time::{Duration, Instant};

use clap::Args;

use super::console::Console;
use super::expect::{Reader, expectation, expects_error};
use super::reports::{Reports, illustrated};
use super::watchdog::Watchdog;
use super::{Files, Status};
use crate::budget::{Budget, Stop};
use crate::check::{Answer, Composition, Settings, Verdict};

use crate::explore::{Failure, Spaces};
use crate::input::{Input, Point};
use crate::program::{Constants, Formula, FormulaKind, Model, Properties, Property};
use crate::report::{Built, Checked, Run, json, text};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Check this instead of the file's properties (repeatable; may start with declarations)
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    property: Vec<String>,
    /// Check only these properties of the file
    #[arg(long, value_name = "NAME|N", value_delimiter = ',')]
    only: Vec<String>,
    /// Print the result as JSON, and nothing else on standard output
    #[arg(long)]
    json: bool,
    /// Say what each rule does and is worth, how the opponents reply, and why a threshold is not met
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    reports: Reports,
    /// Give values as rationals
    #[arg(long)]
    exact: bool,
    /// Prove that no smaller strategy meets the threshold or attains the value
    #[arg(long)]
    smallest: bool,
    /// For `max=?` and `min=?`, give the best value at each size up to the bound
    #[arg(long)]
    front: bool,
    /// For several objectives, ignore the bounds and give the achievable set
    #[arg(long)]
    pareto: bool,
    /// Put the unrestricted strategies for several objectives into the JSON, in full
    #[arg(long, requires = "json")]
    plans: bool,
    /// Give up on reading the files, on the build, or on a property, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The greatest relative distance between a value's bounds
    #[arg(long, value_name = "EPS", default_value = "1e-6", value_parser = precision)]
    precision: f64,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Compare the results with the `// RESULT:` comments
    #[arg(long)]
    test: bool,
    /// Fail if a property is false
    #[arg(long)]
    assert: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

fn precision(text: &str) -> Result<f64, &'static str> {
    Settings::admit_precision(text.parse().unwrap_or(f64::NAN))
}

struct Job<'a> {
    arguments: &'a Arguments,
    input: &'a Input,
    console: &'a mut Console,
    budget: Budget,
    /// Until the first build.
    watchdog: Option<Watchdog>,
    runs: Vec<Run>,
    status: Status,
}

impl Arguments {
    pub fn run(&self, console: &mut Console) -> Status {
        let mut watchdog = self.timeout.map(|timeout| Watchdog::new(timeout, self.json));
        let input = Input::read(&self.files.paths(), &self.property, &mut console.log);
        let input = input.filter(|input| console.log.ok(self.reports.admit(&input.paths, self.json)).is_some());
        let points = input.as_ref().and_then(|input| console.log.ok(input.points(&self.files.constants)));
        let (mut runs, mut status) = (Vec::new(), Status::Answered);
        if let Some((input, points)) = input.as_ref().zip(points) {
            let budget = console.budget(self.files.max_memory);
            let mut job = Job { arguments: self, input, budget, watchdog: watchdog.take(), console, runs, status };
            points.iter().for_each(|point| job.point(point));
            drop(job.watchdog);
            (runs, status) = (job.runs, job.status);
            let is_compared = runs.iter().flat_map(|run| &run.results).any(|checked| checked.test.is_some());
            if self.test && !is_compared && status == Status::Answered && !console.log.has_errors() {
                console.warn("`--test` compared nothing: no property has a `// RESULT: value` above it that applies");
            }
            self.reports.write(&runs, &input.paths, console);
        }
        drop(watchdog);
        if self.json {
            console.print(format!("{:#}\n", json::document(&runs, &console.log)));
        }
        status
    }
}

impl Job<'_> {
    fn say(&mut self, text: impl std::fmt::Display) {
        if self.arguments.json || self.arguments.reports.is_printed() {
            self.console.flush()
        } else {
            self.console.print(text)
        }
    }

    fn build(&mut self, model: &Model, whole: bool) -> Result<(Spaces, Built), Option<Stop>> {
        self.watchdog = None;
        self.console.catch_interrupts();
        let start = Instant::now();
        match Spaces::new(model, whole, self.arguments.files.max_states, &self.budget.within(self.arguments.timeout)) {
            Ok(space) => {
                self.console.log.diagnostics.extend(space.warnings());
                let built = Built {
                    kind: model.kind,
                    counts: space.counts(),
                    apart: space.whole.is_none(),
                    seconds: start.elapsed().as_secs_f64(),
                };
                Ok((space, built))
            }
            Err(Failure::Stopped(stop @ (Stop::Timeout | Stop::Cancelled))) => {
                self.console.warn(format!("the model was not built: {stop}"));
                self.status = self.status.max(Status::Unknown);
                Err(Some(stop))
            }
            Err(failure) => {
                self.console.refuse(failure.into());
                Err(None)
            }
        }
    }

    fn is_interrupted(&mut self) -> bool {
        self.budget.check().inspect_err(|_| self.status = self.status.max(Status::Unknown)).is_err()
    }

    /// Builds the game once, and checks the properties for each value of their own constants.
    fn point(&mut self, point: &Point) {
        if self.is_interrupted() {
            return;
        }
        let model = self.console.log.compile(&self.input.model, &point.model);
        let mut built = None;
        for own in &point.properties {
            if self.is_interrupted() {
                return;
            }
            let constants: Constants = point.model.clone().into_iter().chain(own.clone()).collect();
            let gap = if self.runs.is_empty() { "" } else { "\n" };
            self.say(if constants.is_empty() {
                String::new()
            } else {
                format!("{gap}{}\n", text::assignments(&constants))
            });
            let mut run = Run { constants, model: None, results: Vec::new() };
            if let Some(model) = &model {
                let scopes = self.input.scopes(model, own, &mut self.console.log);
                let Some(selection) = self.console.log.ok(self.input.selection(&scopes, &self.arguments.only)) else {
                    return;
                };
                if selection.is_empty() && self.input.file.is_some() && !self.console.log.has_errors() {
                    self.console.warn("the property file holds no property, so the model is only built");
                }
                let is_whole = |formula: &Formula| !matches!(formula.kind, FormulaKind::Comp(_));
                let whole =
                    selection.is_empty() || selection.iter().flat_map(|(_, property)| &property.formula).any(is_whole);
                built.take_if(|built: &mut Result<(Spaces, _), _>| {
                    whole && built.as_ref().is_ok_and(|(spaces, _)| spaces.whole.is_none())
                });
                let built = built.get_or_insert_with(|| {
                    self.build(model, whole).inspect(|(_, built)| self.say(format_args!("{built}\n")))
                });
                run.model = built.as_ref().ok().map(|(_, built)| *built);
                let space = built.as_ref().map(|(space, _)| space);
                run.results = selection
                    .into_iter()
                    .map(|(scope, property)| self.check(model, space, scope, property, &run.constants))
                    .collect();
            }
            self.runs.push(run);
        }
    }

    fn check(
        &mut self,
        model: &Model,
        space: Result<&Spaces, &Option<Stop>>,
        scope: &Properties,
        property: &Property,
        constants: &Constants,
    ) -> Checked {
        let Arguments { precision, exact, smallest, front, pareto, plans, timeout, test, assert, .. } = *self.arguments;
        self.say(format_args!("\n{}\n", text::heading(property.name.as_deref(), &property.text)));
        let (is_paged, mut page) = (self.arguments.reports.html.is_some(), None);
        let explain = self.arguments.explain || is_paged;
        let (start, settings) =
            (Instant::now(), Settings { explain, precision, exact, smallest, front, pareto, plans });
        let budget = self.budget.within(timeout);
        let checker = |spaces| Composition { model, spaces, properties: scope, settings, budget: budget.clone() };
        let mut answer =
            property.formula.as_ref().map_err(Clone::clone).and_then(|formula| match (space, self.budget.check()) {
                (Ok(spaces), Ok(())) => checker(spaces).check(formula).map_err(|error| vec![error]),
                (Ok(_), Err(stop)) => Ok(Answer::unknown(stop)),
                (Err(stop), _) => stop.clone().map(Answer::unknown).ok_or(Vec::new()),
            });
        let seconds = start.elapsed().as_secs_f64();
        if let (Ok(answer), Ok(spaces), Ok(formula), true) = (&mut answer, space, &property.formula, is_paged) {
            page = Some(illustrated(answer, formula, checker(spaces)));
            answer.details.explanation.take_if(|_| !self.arguments.explain);
        }
        let expected = expectation(property, constants).filter(|_| test && space.is_ok());
        let reader = Reader { model, file: self.input.file.as_ref(), constants };
        let log = &mut self.console.log;
        let passed = match &answer {
            Ok(answer) => {
                log.diagnostics.extend(answer.warnings.iter().cloned());
                let is_false = assert && matches!(answer.verdict, Verdict::Truth(Some(false)));
                self.status = self.status.max(if is_false {
                    Status::Failed
                } else if answer.is_complete() {
                    Status::Answered
                } else {
                    Status::Unknown
                });
                expected
                    .filter(|_| answer.unknown.is_none())
                    .and_then(|expected| log.ok(reader.matches(expected, answer)))
            }
            Err(_) if expected.is_some_and(expects_error) => Some(true),
            Err(errors) => {
                log.diagnostics.extend(errors.iter().cloned());
                expected.map(|_| false)
            }
        };
        self.status = self.status.max(if passed == Some(false) { Status::Failed } else { Status::Answered });
        let test = expected.map(|expected| expected.value.clone()).zip(passed);
        let checked = Checked {
            name: property.name.clone(),
            property: property.text.clone(),
            answer: answer.ok(),
            illustrated: page,
            seconds,
            test,
        };
        self.say(&checked);
        checked
    }
}
