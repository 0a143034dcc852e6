// SHIM: this whole file goes.
#![allow(unused)]
use std::sync::Arc;

use super::*;
pub use super::{
    DeclaredUse as Given, ExportedMdp as Induced, ExportedMeasure as Asked, ExportedQuery as Reduced,
    ExportedRewards as Earnings, InducedMdp as Stage, NamedStrategy as Found, Observations as Visible,
    PlayerMove as Act, SolvedMdp as Course, WitnessStart as Start, spelled_distribution as spelled_play,
};
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
pub use crate::explain::{Cause, Explained, Explanation, Likeliest, Reply, RuleFacts, Shortfall, Usage};
use crate::explore::{Failure, Spaces, StateSpace};
use crate::program::{Declared, Formula, Model, Properties};

pub struct Composition<'a> {
    pub model: &'a Model,
    pub spaces: &'a Spaces,
    pub properties: &'a Properties,
    pub settings: Settings,
    pub budget: Budget,
}

impl Composition<'_> {
    pub fn check(&self, formula: &Formula) -> Result<Answer, Diagnostic> {
        let Composition { model, spaces, properties, settings, .. } = *self;
        let job = Job { model, spaces, properties, settings, budget: self.budget.clone() };
        let mut answer = check(&job, formula)?;
        if settings.explain {
            let all = crate::explain::explain(&job, formula, &answer);
            answer.details.explanation = all.property;
            answer
                .details
                .parts
                .iter_mut()
                .zip(all.subsystems)
                .for_each(|(part, own)| part.answer.details.explanation = own);
        }
        Ok(answer)
    }
}

pub struct Checker<'a>(Context<'a>);

impl<'a> Checker<'a> {
    pub fn new(
        model: &'a Model,
        space: &'a StateSpace,
        properties: &'a Properties,
        settings: Settings,
        budget: Budget,
    ) -> Self {
        Checker(Context::new(model, space, properties, settings, budget))
    }

    pub fn course(
        self,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: usize,
    ) -> Result<SolvedMdp<'a>, Failure> {
        SolvedMdp::of_property(&self.0, formula, strategies, starts)
    }

    pub fn induced(
        self,
        formula: Option<&Formula>,
        strategies: &[Arc<Declared>],
        asks: bool,
    ) -> Result<ExportedMdp<'a>, Failure> {
        export(&self.0, formula, strategies, asks)
    }
}
