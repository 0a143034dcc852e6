//! State formulas, bottom up: picks the engine for each operator and puts the results together.
//!
//! Running out of time is no error here. It leaves states undecided, and those spoil only what depends on them.

mod answer;
mod claims;
mod coalition;
mod conditional;
mod course;
mod digits;
mod explain;
mod filter;
mod induced;
mod measure;
mod multi;
mod natural;
mod number;
mod operator;
mod play;
mod query;
mod sight;
mod spelling;
mod stage;
mod truth;
mod vacuity;
mod witness;

pub use answer::{Answer, Details, Found, FrontPoint, Gap, Given, Operator, Start, Verdict, Visible};
pub use course::Course;
pub use explain::{Cause, Explained, Explanation, Likeliest, Reply, RuleFacts, Shortfall, Usage};
pub use induced::{Asked, Earnings, Induced, Reduced};
pub use multi::{Composition, ParetoPoint, ParetoSet, Plan, PlanMove};
pub use number::Number;
pub use play::{Act, Play, Step};
pub use spelling::{FOUND_PREFIX, spelled_play};
pub use stage::Stage;

use indexmap::{IndexMap, IndexSet};

use self::truth::Truth;
use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, StateSpace};
use crate::game::{StateId, everything};
use crate::program::{Filter, Formula, FormulaKind, Model, Properties, Type, Value};
use crate::strategy::Strategy;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub precision: f64,
    pub exact: bool,
    pub smallest: bool,
    pub front: bool,
    pub explain: bool,
    pub pareto: bool,
    /// Whether unrestricted witnesses are wanted in full.
    pub plans: bool,
}

impl Settings {
    pub fn admit_precision(precision: f64) -> Result<f64, &'static str> {
        let fits = (1e-14..1.0).contains(&precision);
        fits.then_some(precision).ok_or("the precision must be a number from 1e-14 up to 1; exact values go further")
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            precision: 1e-6,
            exact: false,
            smallest: false,
            front: false,
            explain: false,
            pareto: false,
            plans: false,
        }
    }
}

/// Checks one property.
pub struct Checker<'a> {
    model: &'a Model,
    space: &'a StateSpace,
    properties: &'a Properties,
    settings: Settings,
    /// That of the operator in hand.
    budget: Budget,
    /// That of the whole property, with grace: for evaluating expressions, and for confirming and explaining what was found.
    overtime: Budget,
    /// Whether an operator is being evaluated for another one, rather than for the user.
    nested: bool,
    /// Whether expected ratios are read as ones on almost every path.
    pathwise: bool,
    /// Whether the space is that of one part of a composition, in which the other parts stand still.
    is_subsystem: bool,
    /// Of the operator in hand.
    details: Details,
    /// By address, each operator that is not nested, with the states that it was asked about.
    operators: IndexMap<usize, (Vec<StateId>, Operator)>,
    /// The first of them that was asked about the first initial state.
    outermost: Option<usize>,
    /// By the address of its operand, what each `print` filter lists.
    printed: IndexMap<usize, Vec<(String, String)>>,
    notes: IndexSet<String>,
    evidence: claims::Evidence,
    /// That operator, if it is to be explained, and the lists that were found for it.
    subject: Option<explain::Subject>,
    lists: Vec<Strategy>,
    stop: Option<Stop>,
    warnings: Vec<Diagnostic>,
}

type Checked<T> = Result<T, Failure>;

impl<'a> Checker<'a> {
    pub fn new(
        model: &'a Model,
        space: &'a StateSpace,
        properties: &'a Properties,
        settings: Settings,
        budget: Budget,
    ) -> Self {
        let (details, warnings) = (Details::default(), Vec::new());
        Checker {
            model,
            space,
            properties,
            settings,
            overtime: budget.with_grace(),
            budget,
            nested: false,
            pathwise: false,
            is_subsystem: false,
            outermost: None,
            operators: IndexMap::new(),
            printed: IndexMap::new(),
            notes: IndexSet::new(),
            details,
            evidence: claims::Evidence::default(),
            subject: None,
            lists: Vec::new(),
            stop: None,
            warnings,
        }
    }

    pub fn check(mut self, formula: &Formula) -> Result<Answer, Diagnostic> {
        let verdict = self.decide(formula);
        let verdict = self.absorb(verdict)?.unwrap_or(Verdict::Truth(None));
        if matches!(&verdict, Verdict::Number(Number::Known(value)) if value.float().is_nan()) {
            let error = Diagnostic::error("this value is undefined (NaN)").at(formula.span);
            return Err(error.note("that comes of 0/0, of infinity minus infinity, or of a root of a negative number"));
        }
        Ok(self.answer(verdict, Some(formula)))
    }

    fn decide(&mut self, formula: &Formula) -> Checked<Verdict> {
        let mut verdict = self.verdict(formula)?;
        // Arithmetic can cancel the digits that floats have proved.
        if formula.ty != Type::Bool && !verdict.is_within(self.settings.precision) && self.stop.is_none() {
            verdict = self.exactly(|checker| checker.verdict(formula))?;
        }
        if let Verdict::Truth(Some(value)) = verdict {
            self.add_trace(formula, value);
        }
        if !self.is_subsystem {
            self.warn_of_empty_labels(formula);
        }
        if self.settings.explain {
            let (stop, warnings) = (self.stop.clone(), self.warnings.clone());
            self.details.explanation = Some(self.explanation(formula));
            (self.stop, self.warnings) = (stop, warnings);
        }
        Ok(verdict)
    }

    /// Why `verdict` does not settle what was asked, if it does not.
    fn shortcoming(&mut self, verdict: &Verdict) -> Option<Stop> {
        let is_inexact = verdict.numbers().any(|number| matches!(number, Number::Within(_)));
        let points = if let Verdict::Set(set) = verdict { &set.points[..] } else { &[] };
        let huge =
            verdict.numbers().chain(points.iter().flat_map(|point| &point.at)).find(|number| number.is_beyond_floats());
        match (self.stop.take(), huge) {
            (stop, _) if !verdict.is_within(self.settings.precision) => {
                stop.or(Some(Stop::Limit("the bounds could not be brought close enough".into())))
            }
            (_, Some(huge)) => {
                Some(Stop::Limit(format!("the value, {huge}, is finite but beyond the range of floats")))
            }
            (stop, _) if matches!(verdict, Verdict::Set(_)) => stop,
            _ if !self.settings.exact || !is_inexact => None,
            (Some(Stop::Limit(why)), _) => {
                self.warnings.push(Diagnostic::warning(format!("no exact value is given: {why}")));
                None
            }
            (stop, _) => stop,
        }
    }

    fn answer(mut self, mut verdict: Verdict, formula: Option<&Formula>) -> Answer {
        let (unknown, details) = (self.shortcoming(&verdict), self.gather(formula));
        // Rationals computed from rounded probabilities would claim too much.
        if let (Verdict::Number(number @ Number::Known(Value::Real(_))), true) = (&mut verdict, self.space.approximate)
        {
            *number = Number::Within(number.bounds());
        }
        if let (Verdict::Set(set), true) = (&mut verdict, self.space.approximate) {
            set.points
                .iter_mut()
                .flat_map(|point| &mut point.at)
                .for_each(|number| *number = Number::Within(number.bounds()));
        }
        Answer { verdict, unknown, exact: self.settings.exact, details, warnings: self.warnings }
    }

    /// With several initial states a claim must hold in all, and a value is their range.
    fn verdict(&mut self, formula: &Formula) -> Checked<Verdict> {
        let initial = self.space.game.initial();
        if let FormulaKind::Multi(multi) = &formula.kind
            && let Some(set) = self.several_set(multi, formula.span)?
        {
            return Ok(Verdict::Set(set));
        }
        if formula.ty == Type::Bool {
            return Ok(Verdict::Truth(self.truth_in(formula, initial)?.in_all(initial)));
        }
        let numbers = match &formula.kind {
            FormulaKind::Filter { kind: Filter::Range, operand, states } => {
                self.extremes(operand, states.as_deref(), formula.span)?.into()
            }
            FormulaKind::Query(query) => self.query_range(query, formula.span, initial)?,
            _ => self.numbers(formula, initial)?,
        };
        Ok(Verdict::spanning(&numbers, self.settings.precision))
    }

    fn exactly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let exact = std::mem::replace(&mut self.settings.exact, true);
        let result = work(self);
        self.settings.exact = exact;
        result
    }

    /// Evaluates an operand. It leaves some time over, since the outer operator may not need every state.
    fn inside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (shorter, settings) = (self.budget.share(0.9), self.settings);
        let outer = (std::mem::replace(&mut self.nested, true), std::mem::replace(&mut self.budget, shorter));
        self.settings.exact = false;
        let result = work(self);
        ((self.nested, self.budget), self.settings) = (outer, settings);
        result
    }

    /// Keeps the reason for a stop, and passes an error on.
    fn absorb<T>(&mut self, result: Result<T, impl Into<Failure>>) -> Result<Option<T>, Diagnostic> {
        match result.map_err(Into::into) {
            Ok(value) => Ok(Some(value)),
            Err(Failure::Error(error)) => Err(error),
            Err(Failure::Stopped(stop)) => {
                self.stop.get_or_insert(stop);
                Ok(None)
            }
        }
    }

    fn state_count(&self) -> usize {
        self.space.game.state_count()
    }

    fn everywhere(&mut self, formula: &Formula) -> Checked<Truth> {
        self.truth(formula, &everything(self.state_count()))
    }
}
