//! What a check reads and never changes: the model, the settings and the budget.

use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, Spaces, StateSpace};
use crate::game::StateId;
use crate::objective::ProductCache;
use crate::program::{Constants, Formula, Model, Properties};
use crate::search::Accuracy;

/// The result of work that an error in the input, or a stop, can end.
pub type Checked<T> = Result<T, Failure>;

/// What the user asks for besides the property. Each field is the option of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The greatest relative distance between the bounds of a value.
    pub precision: f64,
    /// Give values as rationals.
    pub exact: bool,
    /// Prove that no smaller strategies do as well.
    pub smallest: bool,
    /// Give the best value at each size up to the bound.
    pub front: bool,
    /// For several objectives, ignore their thresholds and give the Pareto set.
    pub pareto: bool,
    /// Write out unrestricted strategies for several objectives, and not only their sizes.
    pub plans: bool,
}

impl Settings {
    pub fn admit_precision(precision: f64) -> Result<f64, &'static str> {
        let fits = (1e-14..1.0).contains(&precision);
        fits.then_some(precision).ok_or("the precision must be a number from 1e-14 up to 1; exact values go further")
    }

    pub(super) fn accuracy(&self) -> Accuracy {
        Accuracy { precision: self.precision, exact: self.exact }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings { precision: 1e-6, exact: false, smallest: false, front: false, pareto: false, plans: false }
    }
}

/// All that is needed to check a property of a built model, whether on the whole or on its subsystems.
#[derive(Clone)]
pub struct Job<'a> {
    pub model: &'a Model,
    pub spaces: &'a Spaces,
    pub properties: &'a Properties,
    pub settings: Settings,
    pub budget: Budget,
    pub products: ProductCache,
}

impl<'a> Job<'a> {
    pub fn new(
        model: &'a Model,
        spaces: &'a Spaces,
        properties: &'a Properties,
        settings: Settings,
        budget: Budget,
    ) -> Self {
        Job { model, spaces, properties, settings, budget, products: ProductCache::default() }
    }

    /// The context for a formula about the whole model, whose state space must have been built.
    pub fn whole(&self) -> Context<'a> {
        let (model, space) = self.spaces.whole.as_ref().expect("the whole is built for all but `comp`");
        let context = Context::new(model, space, self.properties, self.settings, self.budget.clone());
        Context { products: self.products.clone(), ..context }
    }

    /// The context for a formula about subsystem number `index` by itself.
    pub fn subsystem(&self, index: usize) -> Context<'a> {
        let (model, space) = &self.spaces.parts[index];
        let settings = Settings { pareto: false, ..self.settings };
        Context { is_subsystem: true, ..Context::new(model, space, self.properties, settings, self.budget.clone()) }
    }
}

/// A property at one point of a sweep.
#[derive(Clone)]
pub struct PointProperty<'a> {
    pub job: Job<'a>,
    pub formula: &'a Formula,
    /// Under `--robust`, the model's constants there. Without it, a property has one point.
    pub constants: Option<&'a Constants>,
}

/// The state space on which a formula is evaluated, and how. An operand gets a changed copy.
#[derive(Clone)]
pub struct Context<'a> {
    pub model: &'a Model,
    pub space: &'a StateSpace,
    pub properties: &'a Properties,
    pub settings: Settings,
    /// For solving and searching.
    pub budget: Budget,
    /// Ends a moment after the whole property's budget. It is for work without which a stopped search would be lost:
    /// evaluating expressions, and confirming the best strategies so far.
    pub overtime: Budget,
    pub(super) products: ProductCache,
    /// Whether the user is told the details of an operator here, such as its witness. Within another operator they are
    /// not.
    pub is_reported: bool,
    /// Whether the space is that of one subsystem, in which the other subsystems stand still.
    pub(super) is_subsystem: bool,
    /// Whether a bound on an expected ratio must be met on almost every path instead.
    pub(super) almost_sure_ratios: bool,
}

impl<'a> Context<'a> {
    pub fn new(
        model: &'a Model,
        space: &'a StateSpace,
        properties: &'a Properties,
        settings: Settings,
        budget: Budget,
    ) -> Self {
        Context {
            model,
            space,
            properties,
            settings,
            overtime: budget.with_grace(),
            budget,
            products: ProductCache::default(),
            is_reported: true,
            is_subsystem: false,
            almost_sure_ratios: false,
        }
    }

    pub(super) fn reported_if(&self, condition: bool) -> Self {
        Context { is_reported: self.is_reported && condition, ..self.clone() }
    }

    /// For an operand of an operator. It leaves some time over, since the operator may not need the operand in every
    /// state.
    pub(super) fn for_operand(&self) -> Self {
        let settings = Settings { exact: false, ..self.settings };
        Context { settings, budget: self.budget.share(0.9), ..self.reported_if(false) }
    }

    /// For a second evaluation, in rationals, where the bounds from floats do not answer the question.
    pub(super) fn exact(&self) -> Self {
        Context { settings: Settings { exact: true, ..self.settings }, ..self.clone() }
    }

    pub fn initial(&self) -> &'a [StateId] {
        self.space.game.initial()
    }

    pub(super) fn state_count(&self) -> usize {
        self.space.game.state_count()
    }
}

/// The value of `result`, or `None` if it was stopped. The reason goes to `stop`, unless that holds an earlier one.
pub fn unless_stopped<T>(
    result: Result<T, impl Into<Failure>>,
    stop: &mut Option<Stop>,
) -> Result<Option<T>, Diagnostic> {
    match result.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Error(error)) => Err(error),
        Err(Failure::Stopped(why)) => {
            stop.get_or_insert(why);
            Ok(None)
        }
    }
}
