//! `filter(…)`: one result from those of many states.

use super::checker::Checker;
use crate::check::answer::Number;
use crate::check::context::Checked;
use crate::check::truth::Truth;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{StateId, StateSet, everything, members};
use crate::number::Interval;
use crate::program::{ExprValue, Filter, Formula, Op, Type};

impl Checker<'_, '_> {
    /// Where the third argument of a filter holds. Without one, that is everywhere.
    fn among(&mut self, states: Option<&Formula>) -> Checked<Truth> {
        let Some(states) = states else { return Ok(Truth::decided(everything(self.context.state_count()))) };
        let among = self.operand().everywhere(states)?;
        if among.maybe.is_clear() {
            let warning = Diagnostic::warning("no reachable state satisfies this filter").at(states.span);
            self.collected.warnings.push(warning.note("so its result says nothing about the model"));
        }
        Ok(among)
    }

    /// The states whose values a filter combines; `None` if it is undecided of some state whether it is one of them.
    fn chosen(&mut self, kind: Filter, states: Option<&Formula>, span: Span) -> Checked<Option<Vec<StateId>>> {
        let among = self.among(states)?;
        let (all, span) = (Vec::from_iter(members(&among.sure)), states.map_or(span, |states| states.span));
        Ok(Some(match (kind, all.len()) {
            _ if !among.is_decided() => return Ok(None),
            (Filter::State, count @ (0 | 2..)) => {
                let error = Diagnostic::error(format!("this filter needs exactly one state, but {count} satisfy it"));
                return Err(error.at(span).help("`filter(min, …)`, `max`, `avg` and `forall` combine several").into());
            }
            (Filter::Sum | Filter::ArgMin | Filter::ArgMax | Filter::Print | Filter::PrintAll, _) => all,
            (_, 0) => return Err(Diagnostic::error("no reachable state satisfies this filter").at(span).into()),
            // PRISM orders states by their valuations.
            (Filter::First, _) => all
                .into_iter()
                .min_by(|&a, &b| self.context.space.values(a).cmp(self.context.space.values(b)))
                .into_iter()
                .collect(),
            _ => all,
        }))
    }

    /// `op` over any number of values. It takes a few hundred at a time, so that it can be stopped.
    fn combined(&self, op: Op, numbers: &[Number], span: Span) -> Checked<Number> {
        let part = |numbers| {
            self.context.overtime.check()?;
            Ok(Number::apply(op, numbers).map_err(|why| Diagnostic::error(why).at(span))?)
        };
        let mut parts = numbers.chunks(256).map(part).collect::<Checked<Vec<_>>>()?;
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.combined(op, &parts, span) }
    }

    fn print(&mut self, kind: Filter, operand: &Formula, among: Option<&Formula>, span: Span) -> Checked<()> {
        let states = self.chosen(kind, among, span)?.unwrap_or_default();
        let texts: Vec<String> = if operand.ty == Type::Bool {
            let truth = self.operand().truth_in(operand, &states)?;
            states.iter().map(|&state| truth.at(state).map_or("unknown".into(), |holds| holds.to_string())).collect()
        } else {
            self.operand().numbers(operand, &states)?.iter().map(Number::to_string).collect()
        };
        let shown =
            states.iter().zip(texts).filter(|(_, text)| kind == Filter::PrintAll || text != "0" && text != "false");
        let line = |(&state, text)| self.context.overtime.check().map(|()| (self.context.space.describe(state), text));
        let lines = shown.map(line).collect::<Result<_, _>>()?;
        self.collected.printed.insert(std::ptr::from_ref(operand).addr(), lines);
        Ok(())
    }

    /// The least and the greatest value of `operand`, for `filter(range, …)`.
    pub fn extremes(&mut self, operand: &Formula, among: Option<&Formula>, span: Span) -> Checked<[Number; 2]> {
        let numbers = match self.chosen(Filter::Range, among, span)? {
            Some(states) => self.numbers(operand, &states)?,
            None => vec![Number::Within(Interval::ANY)],
        };
        Ok([self.combined(Op::Min, &numbers, span)?, self.combined(Op::Max, &numbers, span)?])
    }

    pub(super) fn filtered_numbers(
        &mut self,
        kind: Filter,
        operand: &Formula,
        among: Option<&Formula>,
        span: Span,
        states: &[StateId],
    ) -> Checked<Vec<Number>> {
        let whole = |count: usize| Number::Known(ExprValue::Int(count as i64));
        let result = match kind {
            Filter::Print | Filter::PrintAll => {
                self.print(kind, operand, among, span)?;
                return self.numbers(operand, states);
            }
            Filter::Range => {
                return Err(Diagnostic::error("a range is no number, so it must be the whole property")
                    .at(span)
                    .into());
            }
            Filter::Count => {
                let among = self.among(among)?;
                let counted = among.and(&self.truth(operand, &among.maybe)?);
                let [least, most] = [counted.sure, counted.maybe].map(|set| set.count_ones(..));
                if least == most { whole(least) } else { Number::Within(Interval::new(least as f64, most as f64)) }
            }
            _ => match self.chosen(kind, among, span)? {
                None => Number::Within(Interval::ANY),
                Some(chosen) if chosen.is_empty() => whole(0),
                Some(chosen) => {
                    let numbers = self.numbers(operand, &chosen)?;
                    let all = |op| self.combined(op, &numbers, span);
                    match kind {
                        Filter::Sum => all(Op::Add)?,
                        Filter::Avg => self.combined(Op::Div, &[all(Op::Add)?, whole(numbers.len())], span)?,
                        Filter::Max => all(Op::Max)?,
                        _ => all(Op::Min)?,
                    }
                }
            },
        };
        Ok(vec![result; states.len()])
    }

    pub(super) fn filtered_truth(
        &mut self,
        kind: Filter,
        operand: &Formula,
        among: Option<&Formula>,
        span: Span,
        states: &StateSet,
    ) -> Checked<Truth> {
        let verdict = match kind {
            Filter::Print | Filter::PrintAll => {
                self.print(kind, operand, among, span)?;
                return self.truth(operand, states);
            }
            Filter::Forall | Filter::Exists => {
                let among = self.among(among)?;
                let holds = self.truth(operand, &among.maybe)?;
                let witnesses = among.and(&if kind == Filter::Exists { holds } else { holds.negated() });
                let any = Some(!witnesses.sure.is_clear()).filter(|&any| any != witnesses.maybe.is_clear());
                any.map(|any| any == (kind == Filter::Exists))
            }
            _ => match self.chosen(kind, among, span)? {
                Some(chosen) if matches!(kind, Filter::ArgMin | Filter::ArgMax) => {
                    return self.attaining(if kind == Filter::ArgMin { Op::Min } else { Op::Max }, operand, chosen);
                }
                Some(chosen) => self.truth_in(operand, &chosen)?.in_all(&chosen),
                None => None,
            },
        };
        Ok(Truth::from_verdicts(states.len(), &Vec::from_iter(members(states)), std::iter::repeat(verdict)))
    }

    /// Those of `states` in which `operand` is least or greatest. Bounds from floats rule out most states, and
    /// rationals decide among the rest.
    fn attaining(&mut self, op: Op, operand: &Formula, mut states: Vec<StateId>) -> Checked<Truth> {
        let mut verdicts = Vec::new();
        for exact in [false, true] {
            if states.len() < 2 {
                verdicts = vec![Some(true); states.len()];
                break;
            }
            let numbers =
                if exact { self.exactly().numbers(operand, &states) } else { self.numbers(operand, &states) }?;
            let best = self.combined(op, &numbers, operand.span)?;
            let compared =
                states.iter().zip(&numbers).map(|(&state, number)| (state, Number::compare(Op::Eq, number, &best)));
            (states, verdicts) = compared.filter(|entry| entry.1 != Some(false)).unzip();
        }
        Ok(Truth::from_verdicts(self.context.state_count(), &states, verdicts))
    }
}
