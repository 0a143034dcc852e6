//! The public library, a thin front on `session`. It is small on purpose: all of it must keep working in every later
//! release, so it has types of its own and exposes none of the layers below.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::budget::{Cancellation, Stop};
use crate::check::Settings;
use crate::diagnostic::{Diagnostic, Diagnostics, Sources};
use crate::explain::Explanations;
use crate::input::Log;
use crate::program::Property;
use crate::report::json::{AnswerRecord, AnswerValue, ExactRecord, JsonFloat, JsonScalar, StrategyRecord};
use crate::session::{LoadFailure, LoadedModel, Logged, ModelSource, Session, SessionLimits};

/// A model with its reachable states built. Several threads can check it at once.
pub struct Model {
    loaded: Arc<LoadedModel>,
    warnings: Vec<Warning>,
}

/// How a model is built and checked. Start from [`Options::default`].
///
/// Building heeds only [`Options::timeout`] and [`Options::cancel`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The greatest relative distance between a value's bounds; 1e-6 by default.
    pub precision: f64,
    /// Whether to give values as rationals.
    pub exact: bool,
    /// Whether to prove that no smaller strategy does as well.
    pub smallest: bool,
    /// The time for each property, or for reading and building a model.
    pub timeout: Option<Duration>,
    /// A token by which another thread can stop the call.
    pub cancel: Option<CancelToken>,
}

/// Stops the calls whose [`Options::cancel`] holds a clone of it, from any thread.
///
/// A cancelled check keeps the answers that it has. The property in hand is [`Value::Unknown`], with the bounds and the
/// best strategies so far, and so are those after it. A call that is cancelled while it builds a model, or during a
/// long compilation of properties, fails with an error that [is cancelled](Error::is_cancelled).
///
/// ```
/// use nsg::{CancelToken, Model, Options};
///
/// let token = CancelToken::new();
/// let mut options = Options::default();
/// options.cancel = Some(token.clone());
///
/// let endless = "dtmc module counter x : int; [] true -> (x'=x+1); endmodule";
/// let building = std::thread::spawn(move || Model::build_with(endless, &[], &options));
/// token.cancel();
/// assert!(building.join().unwrap().is_err_and(|error| error.is_cancelled()));
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Cancellation);

/// The answers to a text of properties, with the warnings about that text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// One for each property, in the order of the text.
    pub answers: Vec<Answer>,
    /// What was noticed while the text was compiled. The model and each answer have warnings of their own.
    pub warnings: Vec<Warning>,
}

/// The result of one property.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The property, on one line.
    pub property: String,
    /// Its verdict or value.
    pub value: Value,
    /// Proven bounds on the value, or on what a threshold was compared with.
    pub bounds: Option<(f64, f64)>,
    /// If all members follow declared strategies, the least and the greatest value that the opponents can bring about.
    pub ends: Option<(f64, f64)>,
    /// The value as `81/100`, if [`Options::exact`] is set and a rational is proved.
    pub exact: Option<String>,
    /// If [`Options::smallest`] is set, whether the strategies are proved smallest.
    pub minimal: Option<bool>,
    /// A witness for each searched member of the outermost coalition.
    pub strategies: Vec<Strategy>,
    /// The best reply to them, or to the declared strategies, of each searched player after `against`. In a natural
    /// equilibrium, the deviation that gains most.
    pub replies: Vec<Strategy>,
    /// In an equilibrium query, the payoff of each coalition.
    pub payoffs: Vec<f64>,
    /// For each of those, a proven upper bound on what it gains by deviating alone.
    pub regret: Vec<f64>,
    /// What was noticed while the property was checked, such as a label that holds in no reachable state.
    pub warnings: Vec<Warning>,
}

/// A verdict or value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A claim's verdict.
    Bool(bool),
    /// A number, which may be infinite.
    Number(f64),
    /// The least and the greatest value over several states.
    Range(f64, f64),
    /// The vertices of a Pareto set.
    Pareto(Vec<Vec<f64>>),
    /// The best of no strategies: none fits the bounds.
    Nothing,
    /// Not decided, for this reason.
    Unknown(String),
}

/// A natural strategy that was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Strategy {
    /// Whose it is.
    pub player: String,
    /// The name that `text` declares.
    pub name: String,
    /// The number of symbols in its conditions.
    pub size: usize,
    /// Its declaration, as a property file takes it.
    pub text: String,
}

/// Something that is allowed, but may not be what was meant. It displays as the command line shows it, with the source
/// lines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Warning {
    /// What was noticed, in one line.
    pub message: String,
    rendered: String,
}

/// Bad input, or a call that was stopped before it had anything to give. It displays as the command line shows it, with
/// the source lines.
#[derive(Clone, Debug)]
pub struct Error {
    rendered: String,
    stop: Option<Stop>,
}

impl Default for Options {
    fn default() -> Self {
        let precision = Settings::default().precision;
        Options { precision, exact: false, smallest: false, timeout: None, cancel: None }
    }
}

impl Options {
    fn session(&self) -> Session {
        let limits = SessionLimits { timeout: self.timeout, ..SessionLimits::default() };
        Session::new(limits, self.cancel.clone().unwrap_or_default().0, None)
    }

    fn settings(&self) -> Result<Settings, Error> {
        let precision = Settings::admit_precision(self.precision).map_err(Error::saying)?;
        Ok(Settings { precision, exact: self.exact, smallest: self.smallest, ..Settings::default() })
    }
}

impl CancelToken {
    /// A token that is not cancelled yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the calls to stop, and returns without waiting for them. The token stays cancelled, so later calls need a
    /// new one.
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

impl Warning {
    fn all<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) -> Vec<Warning> {
        let distinct: Diagnostics = warnings.into_iter().cloned().collect();
        let warning =
            |own: &Diagnostic| Warning { message: sources.message(own), rendered: sources.render(own, false) };
        distinct.iter().map(warning).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.rendered.trim_end())
    }
}

impl Error {
    /// Whether the call was stopped by [`Options::timeout`].
    pub fn is_timeout(&self) -> bool {
        self.stop == Some(Stop::Timeout)
    }

    /// Whether the call was stopped by [`Options::cancel`].
    pub fn is_cancelled(&self) -> bool {
        self.stop == Some(Stop::Cancelled)
    }

    /// An error that is about no place in the input.
    fn saying(message: impl Into<String>) -> Self {
        Error { rendered: Sources::default().render(&Diagnostic::error(message), false), stop: None }
    }

    fn new(failure: LoadFailure, log: &Log) -> Self {
        match failure {
            LoadFailure::Stopped(stop) => Error { stop: Some(stop.clone()), ..Error::saying(stop.to_string()) },
            LoadFailure::Invalid => {
                let errors = log.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
                Error { rendered: errors.map(|error| log.sources.render(error, false)).collect(), stop: None }
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.rendered.trim_end())
    }
}

impl std::error::Error for Error {}

impl Model {
    /// Reads and builds a model file. `constants` are as for `--const`, such as `["N=3", "p=0.5"]`, without ranges.
    pub fn load(path: impl AsRef<Path>, constants: &[&str]) -> Result<Model, Error> {
        Model::load_with(path, constants, &Options::default())
    }

    /// As [`Model::load`], from the text of a model.
    pub fn build(text: &str, constants: &[&str]) -> Result<Model, Error> {
        Model::build_with(text, constants, &Options::default())
    }

    /// As [`Model::load`], but gives up after [`Options::timeout`] or when [`Options::cancel`] says so.
    pub fn load_with(path: impl AsRef<Path>, constants: &[&str], options: &Options) -> Result<Model, Error> {
        Model::new(ModelSource::File(path.as_ref().into()), constants, options)
    }

    /// As [`Model::build`], but gives up after [`Options::timeout`] or when [`Options::cancel`] says so.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let mut options = nsg::Options::default();
    /// options.timeout = Some(Duration::from_millis(10));
    /// let endless = "dtmc module counter x : int; [] true -> (x'=x+1); endmodule";
    /// assert!(nsg::Model::build_with(endless, &[], &options).is_err_and(|error| error.is_timeout()));
    /// ```
    pub fn build_with(text: &str, constants: &[&str], options: &Options) -> Result<Model, Error> {
        Model::new(ModelSource::Text(text.into()), constants, options)
    }

    fn new(source: ModelSource, constants: &[&str], options: &Options) -> Result<Model, Error> {
        let constants = constants.iter().map(|&text| text.into()).collect();
        let Logged { result, log } = options.session().load_model(source, constants);
        let loaded = result.map_err(|failure| Error::new(failure, &log))?;
        Ok(Model { loaded, warnings: Warning::all(&log.diagnostics, &log.sources) })
    }

    /// The number of reachable states.
    pub fn states(&self) -> usize {
        self.loaded.counts().states
    }

    /// What was noticed while the model was compiled and built.
    ///
    /// ```
    /// let model = nsg::Model::build("dtmc module m x : [0..1]; [] x=0 -> (x'=1); endmodule", &[])?;
    /// assert!(model.warnings()[0].message.contains("deadlock"));
    /// # Ok::<(), nsg::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Checks each property of `properties`, which is the text of a property file. Fails if any is in error.
    pub fn check(&self, properties: &str, options: &Options) -> Result<Vec<Answer>, Error> {
        Ok(self.report(properties, options)?.answers)
    }

    /// As [`Model::check`], but also gives the warnings about the text of `properties`.
    ///
    /// ```
    /// let model = nsg::Model::build("dtmc module m x : [0..1]; [] true -> (x'=1-x); endmodule", &[])?;
    /// let report = model.report(r#"label "two" = x=2; P=? [ F "two" || x=0 ]"#, &nsg::Options::default())?;
    /// assert!(report.warnings[0].message.contains("speaks of one state only"));
    /// assert!(report.answers[0].warnings[0].message.contains("holds in no reachable state"));
    /// # Ok::<(), nsg::Error>(())
    /// ```
    pub fn report(&self, properties: &str, options: &Options) -> Result<Report, Error> {
        let (session, settings) = (options.session(), options.settings()?);
        let Logged { result, log } = session.check_text(&self.loaded, properties.into(), settings, Answer::new);
        let answers = result.map_err(|failure| Error::new(failure, &log))?;
        Ok(Report { answers, warnings: Warning::all(&log.diagnostics, &log.sources) })
    }
}

impl Answer {
    /// It is made from the record that `--json` is written from, so that the two cannot disagree.
    fn new(property: &Property, answer: &crate::check::Answer, sources: &Sources) -> Self {
        let AnswerRecord { value, bounds, strategies, exact, extent, details, .. } =
            AnswerRecord::new(answer, &Explanations::default());
        let float = |scalar: Option<JsonScalar>| scalar?.float();
        let range = extent.range.and_then(|[least, greatest]| float(least).zip(float(greatest)));
        let vertex = |coordinates: Vec<Option<JsonScalar>>| coordinates.into_iter().filter_map(float).collect();
        let value = match (extent.reason, range, value) {
            (Some(reason), ..) => Value::Unknown(reason),
            (_, Some((least, greatest)), _) => Value::Range(least, greatest),
            (.., Some(AnswerValue::Points(points))) => Value::Pareto(points.into_iter().map(vertex).collect()),
            (.., Some(AnswerValue::Scalar(JsonScalar::Bool(truth)))) => Value::Bool(truth),
            (.., Some(AnswerValue::Scalar(number))) => number.float().map_or(Value::Nothing, Value::Number),
            (.., None) => Value::Nothing,
        };
        let strategy = |StrategyRecord { player, name, size, text }| Strategy { player, name, size, text };
        let floats = |all: Vec<JsonFloat>| all.into_iter().filter_map(JsonFloat::get).collect();
        let [payoffs, regret] =
            details.equilibrium.map(|own| [own.payoffs, own.regret].map(floats)).unwrap_or_default();
        Answer {
            property: property.text.clone(),
            value,
            bounds: bounds.lower.and_then(JsonFloat::get).zip(bounds.upper.and_then(JsonFloat::get)),
            ends: extent.ends.and_then(|ends| float(ends.least).zip(float(ends.greatest))),
            exact: if let Some(ExactRecord::Fraction(fraction)) = exact { Some(fraction) } else { None },
            minimal: details.minimal,
            strategies: strategies.into_iter().map(strategy).collect(),
            payoffs,
            regret,
            replies: details.replies.into_iter().map(strategy).collect(),
            warnings: Warning::all(&answer.warnings, sources),
        }
    }
}
