//! The last step of the pipeline: every call into the checker.

use std::sync::Arc;
use std::time::Duration;

use crate::budget::{Budget, Stop};
use crate::check::{Answer, Checker, Composition, Course, Details, Induced, Settings, Verdict};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, Spaces};
use crate::program::{Declared, Formula, Model, Properties};

/// The time for a plot of value against size that the user has not asked for with `--front`.
const FRONT_TIME: Duration = Duration::from_secs(10);

/// A built model and a scope of properties, ready to be checked.
#[derive(Clone)]
pub struct Engine<'a> {
    pub model: &'a Model,
    pub spaces: &'a Spaces,
    pub properties: &'a Properties,
    pub settings: Settings,
    pub budget: Budget,
}

impl<'a> Engine<'a> {
    /// Checks one property. After a cancellation none is started, however quick it would be.
    pub fn check(&self, formula: &Formula) -> Result<Answer, Diagnostic> {
        if self.budget.check() == Err(Stop::Cancelled) {
            return Ok(Answer::unknown(Stop::Cancelled));
        }
        let Engine { model, spaces, properties, settings, budget } = self.clone();
        Composition { model, spaces, properties, settings, budget }.check(formula)
    }

    /// The details of `answer` for the HTML page. If a search gave its value, they have the best value at each size
    /// too, as far as that is quickly found.
    pub fn illustrate(&self, formula: &Formula, answer: &Answer) -> Details {
        let mut details = answer.details.clone();
        if details.front.is_none() && !details.strategies.is_empty() && matches!(answer.verdict, Verdict::Number(_)) {
            let settings = Settings { front: true, explain: false, smallest: false, ..self.settings };
            let Engine { model, spaces, properties, .. } = *self;
            let again =
                Composition { model, spaces, properties, settings, budget: self.budget.within(Some(FRONT_TIME)) };
            details.front = again.check(formula).ok().and_then(|again| again.details.front);
        }
        details
    }

    fn checker(&self) -> Checker<'a> {
        let (model, space) = self.spaces.whole.as_ref().expect("the whole was asked for");
        Checker::new(model, space, self.properties, self.settings, self.budget.clone())
    }

    /// The MDP that `strategies` and those of `formula` induce, to be exported. If it `states_a_question`, it comes
    /// with `formula` as a query about that MDP alone.
    pub fn induce_for_export(
        &self,
        formula: Option<&Formula>,
        strategies: &[Arc<Declared>],
        states_a_question: bool,
    ) -> Result<Induced<'a>, Failure> {
        self.checker().induced(formula, strategies, states_a_question)
    }

    /// The MDP that `strategies` and those of `formula` induce from the first `starts` initial states, solved so that
    /// the opponents' best reply can be played.
    pub fn induce_for_simulation(
        &self,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: usize,
    ) -> Result<Course<'a>, Failure> {
        self.checker().course(formula, strategies, starts)
    }
}
