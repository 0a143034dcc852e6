//! `nsg check`: runs a sweep, prints each result as it comes, and writes the reports at the end.

use std::fmt::Display;

use clap::Args;

use crate::check::{Answer, Settings, Verdict};
use crate::cli::arguments::ModelArguments;
use crate::cli::output::{Console, ReportArguments};
use crate::cli::status::Status;
use crate::input::Log;
use crate::program::Constants;
use crate::report::{ModelSummary, PointResults, PropertyResult, json, text};
use crate::session::{ExtrasWanted, SweepListener, SweepRequest, SweepResults};

#[derive(Args)]
pub struct CheckArguments {
    #[command(flatten)]
    model: ModelArguments,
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
    reports: ReportArguments,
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

fn precision(text: &str) -> Result<f64, &'static str> {
    Settings::admit_precision(text.parse().unwrap_or(f64::NAN))
}

impl CheckArguments {
    pub fn run(&self, console: &mut Console) -> Status {
        let (points, status) = self.check(console).unwrap_or_else(|status| (Vec::new(), status));
        if self.json {
            console.save_text("-", &json::CheckRecord::new(&points, &console.log).text());
        }
        status
    }

    /// Fails, with the status, if the input is such that no sweep starts.
    fn check(&self, console: &mut Console) -> Result<(Vec<PointResults>, Status), Status> {
        let session = console.session(self.model.limits());
        let input = session.load(self.model.paths(), self.property.clone(), &mut console.log)?;
        self.reports.admit(&input.paths, self.json).map_err(|error| console.refuse(error))?;
        let mut printer = SweepPrinter { console, is_silent: self.json || self.reports.is_printed() };
        let SweepResults { points, is_cut_short } =
            session.sweep(&input, &self.request(), &mut printer).ok_or(Status::BadInput)?;

        let results = || points.iter().flat_map(|point| &point.results);
        let least = if is_cut_short { Status::Unknown } else { Status::Answered };
        let status = results().map(|result| self.status(result)).fold(least, Status::max);
        let is_compared = results().any(|result| result.test.is_some());
        if self.test && !is_compared && status == Status::Answered && !console.log.has_errors() {
            console.log.warn("`--test` compared nothing: no property has a `// RESULT: value` above it that applies");
        }
        self.reports.write(&points, &input.paths, console);
        Ok((points, status))
    }

    fn request(&self) -> SweepRequest<'_> {
        let CheckArguments { precision, exact, smallest, front, explain, pareto, plans, test, .. } = *self;
        SweepRequest {
            constants: &self.model.constants,
            only: &self.only,
            settings: Settings { precision, exact, smallest, front, pareto, plans },
            test,
            extras: ExtrasWanted { explanations: explain, page: self.reports.html.is_some() },
        }
    }

    /// The status that one result calls for. Its errors count through the log, and not here.
    fn status(&self, result: &PropertyResult) -> Status {
        match &result.answer {
            _ if result.test.as_ref().is_some_and(|test| !test.passed) => Status::Failed,
            Some(Answer { verdict: Verdict::Truth(Some(false)), .. }) if self.assert => Status::Failed,
            Some(answer) if !answer.is_complete() => Status::Unknown,
            _ => Status::Answered,
        }
    }
}

/// Prints the results of a sweep as text, as they come.
struct SweepPrinter<'a> {
    console: &'a mut Console,
    /// Whether the JSON or a report takes standard output. Only the diagnostics are then printed along the way.
    is_silent: bool,
}

impl SweepPrinter<'_> {
    fn print(&mut self, text: impl Display) {
        if self.is_silent { self.console.flush() } else { self.console.print(text) }
    }
}

impl SweepListener for SweepPrinter<'_> {
    fn log(&mut self) -> &mut Log {
        &mut self.console.log
    }

    fn point_started(&mut self, index: usize, constants: &Constants) {
        if !constants.is_empty() {
            let gap = if index == 0 { "" } else { "\n" };
            self.print(format_args!("{gap}{}\n", text::assignments(constants)));
        }
    }

    fn build_started(&mut self) {
        self.console.catch_interrupts();
    }

    fn built(&mut self, summary: &ModelSummary) {
        self.print(format_args!("{summary}\n"));
    }

    fn property_started(&mut self, name: Option<&str>, property: &str) {
        self.print(format_args!("\n{}\n", text::heading(name, property)));
    }

    fn answered(&mut self, result: &PropertyResult) {
        self.print(result);
    }
}
