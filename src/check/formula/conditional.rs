//! Conditional probabilities on a dtmc: `P=? [ φ || ψ ]` is the probability of both, over that of ψ.

use super::checker::Checker;
use crate::budget::Stop;
use crate::check::answer::Number;
use crate::check::context::Checked;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::StateId;
use crate::number::Interval;
use crate::program::{Conditional, Measure, Op, Path, Query, Question};

impl Checker<'_, '_> {
    pub(super) fn conditional(&mut self, of: &Conditional, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let conditions = self.probabilities(of.condition.clone(), span, states)?;
        if let Some(index) = conditions.iter().position(|chance| chance.bounds().upper == 0.0) {
            let state = self.context.space.describe(states[index]);
            let why =
                format!("a conditional probability is undefined in {state}, where its condition has probability 0");
            // An operand is evaluated in every state, so there this is no error: the operator may not need this state.
            if self.context.is_reported {
                let help = "`P>0 [ ψ ]`, in a filter or before `&`, leaves out such states";
                return Err(Diagnostic::error(why).at(of.condition_span).help(help).into());
            }
            self.collected.stop.get_or_insert(Stop::Limit(why));
        }
        let joints = self.probabilities(Path::And(vec![of.event.clone(), of.condition.clone()]), span, states)?;
        let ratio = |(joint, condition): (Number, Number)| {
            if condition.bounds().upper == 0.0 {
                return Ok(Number::Within(Interval::ANY));
            }
            // The quotient is `ANY` unless the condition is proved possible.
            Ok(match Number::apply(Op::Div, &[joint, condition]).map_err(|why| Diagnostic::error(why).at(span))? {
                Number::Within(bounds) if bounds != Interval::ANY => Number::Within(bounds.meet(Interval::UNIT)),
                ratio => ratio,
            })
        };
        joints.into_iter().zip(conditions).map(ratio).collect()
    }

    /// The probability of `path` in each of `states`. Its details are not reported, since it is not what the user asked
    /// for.
    fn probabilities(&mut self, path: Path, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let query =
            Query { coalition: None, measure: Measure::Probability(path), question: Question::Value, rounded: None };
        self.with(self.context.reported_if(false)).query_values(&query, span, states)
    }
}
