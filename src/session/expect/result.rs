//! What a `// RESULT` comment expects, and whether an answer meets it. The forms and the tolerance are PRISM's.

use crate::check::{Answer, Number, ParetoSet, Verdict};
use crate::diagnostic::Diagnostic;
use crate::program::{ExprValue, Op};

/// How far, relatively, a number may be from the expected one.
const TOLERANCE: f64 = 1e-5;

/// One number or truth value in a comment.
#[derive(Clone)]
pub struct ExpectedValue {
    pub value: ExprValue,
    /// Whether it is written after `~`, or was rounded by `pow` or `log`.
    pub is_approximate: bool,
}

/// The forms that a comment can take.
pub enum ExpectedResult {
    /// `?`: any answer will do.
    Anything,
    /// `Error` or `Error:these,words`: an error whose message has these words.
    Error(Vec<String>),
    /// `none`: no strategy fits the size bound.
    Nothing,
    Value(ExpectedValue),
    /// `[a,b]`: the ends of a range, or bounds on one value.
    Interval(ExpectedValue, ExpectedValue),
    /// `[(a,b),(c,d)]`: a Pareto set.
    Points(Vec<Vec<ExpectedValue>>),
}

/// The items of `text`, if it is a list between these brackets.
fn items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    let mut depth = 0;
    let separates = |symbol| {
        depth += i32::from(symbol == '(') - i32::from(symbol == ')');
        symbol == ',' && depth == 0
    };
    Some(text.strip_prefix(open)?.strip_suffix(close)?.split(separates).map(str::trim).collect())
}

impl ExpectedValue {
    /// The absolute tolerance around this value.
    fn slack(&self) -> f64 {
        Some(self.value.float().abs() * TOLERANCE).filter(|slack| slack.is_finite()).unwrap_or(0.0)
    }

    /// Whether `number` is at most (`Op::Le`) or at least (`Op::Ge`) this value, up to `slack`. An integer gets no
    /// slack, and neither does a rational if `exact` values were asked for.
    fn bounds(&self, op: Op, number: &Number, exact: bool, slack: f64) -> bool {
        let (bounds, own) = (number.bounds(), self.value.float());
        match number {
            _ if matches!(self.value, ExprValue::Bool(_)) => false,
            Number::Nothing => false,
            Number::Known(value) if !self.is_approximate && (exact || matches!(value, ExprValue::Int(_))) => {
                op.apply(&[value.clone(), self.value.clone()]).is_ok_and(|holds| holds.is_true())
            }
            _ if op == Op::Le => bounds.lower <= own + slack,
            _ => bounds.upper >= own - slack,
        }
    }

    fn equals(&self, number: &Number, exact: bool, slack: f64) -> bool {
        [Op::Le, Op::Ge].into_iter().all(|op| self.bounds(op, number, exact, slack))
    }
}

/// Whether `wanted` and `set` have the same points, in any order. The tolerance is relative to the size of each axis.
fn have_same_points(wanted: &[Vec<ExpectedValue>], set: &ParetoSet, exact: bool) -> bool {
    let slack = |axis| wanted.iter().filter_map(|point| point.get(axis)).map(ExpectedValue::slack).fold(0.0, f64::max);
    let slacks: Vec<f64> = (0..set.axes.len()).map(slack).collect();
    let same = |terms: &[ExpectedValue], at: &[Number]| {
        terms.len() == at.len() && (0..at.len()).all(|axis| terms[axis].equals(&at[axis], exact, slacks[axis]))
    };
    wanted.iter().all(|terms| set.points.iter().any(|point| same(terms, &point.at)))
        && set.points.iter().all(|point| wanted.iter().any(|terms| same(terms, &point.at)))
}

impl ExpectedResult {
    /// Reads the result in `text`. `value` evaluates each literal or constant expression in it.
    pub fn read<'t>(text: &'t str, value: &mut impl FnMut(&'t str) -> Option<ExpectedValue>) -> Option<ExpectedResult> {
        let mut term = |text: &'t str| {
            let term = value(text.trim_start_matches('~').trim_start())?;
            Some(ExpectedValue { is_approximate: term.is_approximate || text.starts_with('~'), ..term })
        };
        let (first, words) = text.split_once(':').unwrap_or((text, ""));
        Some(match (first, items(text, '[', ']').as_deref()) {
            ("?", _) => ExpectedResult::Anything,
            ("none", _) => ExpectedResult::Nothing,
            ("NaN", _) => ExpectedResult::Error(vec!["nan".into()]),
            ("Error", _) if !words.contains(char::is_whitespace) => {
                ExpectedResult::Error(words.split(',').map(str::to_lowercase).collect())
            }
            (_, Some([""])) => ExpectedResult::Points(Vec::new()),
            (_, Some(points)) if items(points[0], '(', ')').is_some_and(|point| point.len() > 1) => {
                let point = |point: &&'t str| items(point, '(', ')')?.into_iter().map(&mut term).collect();
                ExpectedResult::Points(points.iter().map(point).collect::<Option<_>>()?)
            }
            (_, Some([low, high])) => ExpectedResult::Interval(term(low)?, term(high)?),
            _ => ExpectedResult::Value(term(text)?),
        })
    }

    /// Whether `answer` is as expected.
    pub fn admits(&self, answer: &Answer) -> bool {
        let equals = |term: &ExpectedValue, number| term.equals(number, answer.exact, term.slack());
        let bounds = |term: &ExpectedValue, op, number| term.bounds(op, number, answer.exact, term.slack());
        match (self, &answer.verdict) {
            (ExpectedResult::Nothing, Verdict::Number(Number::Nothing)) => true,
            (ExpectedResult::Value(term), Verdict::Truth(truth)) => {
                truth.map(ExprValue::Bool).as_ref() == Some(&term.value)
            }
            (ExpectedResult::Value(term), Verdict::Number(number)) => equals(term, number),
            (ExpectedResult::Interval(low, high), Verdict::Number(number)) => {
                bounds(low, Op::Ge, number) && bounds(high, Op::Le, number)
            }
            (ExpectedResult::Interval(low, high), Verdict::Range(least, most)) => {
                equals(low, least) && equals(high, most)
            }
            (ExpectedResult::Points(points), Verdict::Set(set)) => have_same_points(points, set, answer.exact),
            _ => false,
        }
    }

    /// Whether `errors` are as expected. A forgotten `--const` is never the error that a test means.
    pub fn admits_errors(&self, errors: &[Diagnostic]) -> bool {
        let ExpectedResult::Error(words) = self else { return false };
        let texts = errors.iter().flat_map(|error| [&error.message, &error.label].into_iter().chain(&error.notes));
        let said = texts.map(|text| text.to_lowercase()).collect::<Vec<_>>().join("\n");
        !errors.iter().any(|error| error.undefined_constant) && words.iter().all(|word| said.contains(word))
    }
}
