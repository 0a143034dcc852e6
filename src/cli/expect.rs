//! `--test`: answers against the `// RESULT` comments of PRISM's test files.

use crate::check::{Answer, Number, Verdict};
use crate::diagnostic::{Diagnostic, Sources};
use crate::program::{Constants, Model, Properties, Property, Type, Value, sweep};
use crate::syntax::{Expected, FileKind, Tree};

/// Relative, as in PRISM.
const TOLERANCE: f64 = 1e-5;

/// The comment that speaks of these `constants`. `?` expects nothing.
pub fn expectation<'p>(property: &'p Property, constants: &Constants) -> Option<&'p Expected> {
    let holds = |(name, text): &(String, String)| {
        constants.get(name).is_some_and(|value| sweep(text, value.ty()).is_ok_and(|values| values == [value.clone()]))
    };
    property
        .results
        .iter()
        .find(|expected| expected.constants.iter().all(holds))
        .filter(|expected| expected.value != "?")
}

pub fn expects_error(expected: &Expected) -> bool {
    expected.value.starts_with("Error")
}

pub struct Reader<'a> {
    pub model: &'a Model,
    pub file: Option<&'a Tree>,
    pub constants: &'a Constants,
}

impl Reader<'_> {
    /// A result is any constant expression.
    fn value(&self, text: &str) -> Option<Value> {
        let text = text.trim().trim_start_matches('~');
        if let Some(infinity) = text.parse::<f64>().ok().filter(|float| !float.is_finite()) {
            return Some(Value::NonFinite(infinity));
        }
        let (tree, errors) = FileKind::Properties.parse(Sources::default().add("", text), text);
        let trees: Vec<&Tree> = self.file.into_iter().chain([&tree]).collect();
        let mut list = Properties::compile(self.model, &trees, self.constants).list;
        let formula = list.pop().filter(|last| errors.is_empty() && last.span.file == tree.file)?.formula.ok()?;
        formula.expr()?.constant().cloned()
    }

    pub fn matches(&self, expected: &Expected, answer: &Answer) -> Result<bool, Diagnostic> {
        let text = expected.value.as_str();
        let value = |text| {
            let error = Diagnostic::error("this result cannot be read").at(expected.span);
            self.value(text)
                .ok_or_else(|| error.help("write `true`, `false`, a number, `Infinity`, `[least,greatest]` or `Error`"))
        };
        let close = |number: &Number, value: Value| {
            let (bounds, wanted) = (number.bounds(), value.float());
            let slack = if wanted.is_finite() { wanted.abs() * TOLERANCE } else { 0.0 };
            let both_undefined = wanted.is_nan() && bounds.lower.is_nan();
            value.ty() != Type::Bool
                && (both_undefined || bounds.lower <= wanted + slack && wanted - slack <= bounds.upper)
        };
        let range = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once(','));
        Ok(match (&answer.verdict, range) {
            _ if expects_error(expected) => false,
            (Verdict::Number(Number::Nothing), _) => text == "none",
            (Verdict::Range(least, most), Some((low, high))) => close(least, value(low)?) && close(most, value(high)?),
            (Verdict::Number(number), Some((low, high))) => close(number, value(low)?) && close(number, value(high)?),
            (Verdict::Number(number), None) => text != "none" && close(number, value(text)?),
            (Verdict::Truth(truth), None) => truth.map(Value::Bool) == Some(value(text)?),
            _ => false,
        })
    }
}
