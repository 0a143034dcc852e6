//! Finds the `// RESULT` comment that applies to a property, and evaluates the expressions in it.
//!
//! A comment or a property that is not compared always gets a diagnostic, so a test cannot pass by being skipped.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::result::{ExpectedResult, ExpectedValue};
use crate::check::Answer;
use crate::diagnostic::{Diagnostic, Sources};
use crate::input::{Input, Log, SelectedProperty};
use crate::program::{Constants, ExprValue, Model, Properties, Type, given};
use crate::syntax::{Expected, FileKind, Item, Tree};

/// How far, relatively, a constant may be from the decimal in `// RESULT (p=0.333333333333)`.
const CONSTANT_TOLERANCE: f64 = 1e-10;

/// The expressions that the comments use, such as `1-p`. They are parsed as the properties of one more file, so that a
/// scope is compiled once for all of them, and not once for each.
pub struct ResultExpressions {
    texts: Vec<String>,
    tree: Tree,
}

/// The values of those [`ResultExpressions`] that are constant, by their text, in one scope and at one point.
#[derive(Default)]
pub struct ExpressionValues(FxHashMap<String, ExpectedValue>);

/// The texts that may hold the value of a comment: all of it or, as in PRISM, the first word before a remark.
fn candidates(expected: &Expected) -> impl Iterator<Item = &str> {
    [expected.value.as_str()].into_iter().chain(expected.value.split_whitespace().next())
}

/// Reads a truth value, a number or an infinity.
fn literal(text: &str) -> Option<ExpectedValue> {
    let lower = text.to_lowercase();
    let finite = [Type::Bool, Type::Real].into_iter().find_map(|ty| given(&lower, ty).ok());
    let infinite = || text.parse().ok().filter(|float: &f64| !float.is_finite()).map(ExprValue::NonFinite);
    Some(ExpectedValue { value: finite.or_else(infinite)?, is_approximate: false })
}

fn is_expression(text: &str) -> bool {
    let (tree, errors) = FileKind::Properties.parse(Sources::default().add("", ""), text);
    errors.is_empty() && !text.contains(';') && matches!(tree.items[..], [Item::Property(_)])
}

impl ResultExpressions {
    /// Collects the expressions in the comments of `selection`, and warns of comments that belong to no property.
    pub fn of(input: &Input, selection: &[SelectedProperty], log: &mut Log) -> Self {
        for span in input.file.iter().chain(&input.texts).flat_map(Tree::stray_results) {
            let warning = Diagnostic::warning("this result speaks of no property, and is not compared").at(span);
            log.diagnostics.insert(warning.help("a result stands directly above its property"));
        }
        let mut texts = IndexSet::new();
        for expected in selection.iter().flat_map(|property| &property.written.results) {
            texts.extend(expected.constants.iter().map(|(name, _)| name.as_str()));
            for text in candidates(expected) {
                // This reading only collects the expressions, so any value will do for them.
                ExpectedResult::read(text, &mut |term| {
                    texts.insert(term);
                    literal("0")
                });
            }
        }
        let texts: Vec<String> =
            texts.into_iter().filter(|text| literal(text).is_none() && is_expression(text)).map(Into::into).collect();
        let tree = log.parse(FileKind::Properties, "results", &texts.join(";\n"));
        ResultExpressions { texts, tree }
    }

    /// Evaluates the expressions in the scope that `trees` make up.
    pub fn values(&self, model: &Model, trees: &[&Tree], constants: &Constants) -> ExpressionValues {
        if self.texts.is_empty() {
            return ExpressionValues::default();
        }
        let list = Properties::compile(model, &[trees, &[&self.tree]].concat(), constants).list;
        let term = |(text, property): (&String, &crate::program::Property)| {
            let expr = property.formula.as_ref().ok()?.expr()?;
            Some((text.clone(), ExpectedValue { value: expr.constant()?.clone(), is_approximate: expr.approximate }))
        };
        ExpressionValues(self.texts.iter().zip(&list[list.len() - self.texts.len()..]).filter_map(term).collect())
    }
}

impl ExpressionValues {
    /// Whether the constants that `expected` names have the values that it gives them.
    fn applies(&self, expected: &Expected, constants: &Constants) -> Result<bool, Diagnostic> {
        let mut applies = true;
        for (name, text) in &expected.constants {
            let Some(value) = constants.get(name).or(self.0.get(name).map(|term| &term.value)) else {
                let message = format!("this result is not compared, since no constant `{name}` has a value");
                return Err(Diagnostic::warning(message).at(expected.span));
            };
            let unreadable = |why| Diagnostic::error(format!("this result cannot be read: {why}")).at(expected.span);
            let wanted = given(text, value.ty()).map_err(unreadable)?;
            let is_near = (wanted.float() - value.float()).abs() < CONSTANT_TOLERANCE * value.float().abs();
            applies &= wanted == *value || value.ty() == Type::Real && is_near;
        }
        Ok(applies)
    }

    /// What the first comment of `property` that applies at these `constants` expects. Gives nothing if that is `?`,
    /// and logs why if no comment applies or it cannot be read.
    pub fn expectation(
        &self,
        property: &SelectedProperty,
        constants: &Constants,
        log: &mut Log,
    ) -> Option<Expectation> {
        let (results, span) = (&property.written.results, property.written.formula.span);
        for hidden in results.iter().skip_while(|expected| !expected.constants.is_empty()).skip(1) {
            let warning = Diagnostic::warning("this result is not compared, since an earlier one always applies");
            log.diagnostics.insert(warning.at(hidden.span));
        }
        let applying: Vec<&Expected> =
            results.iter().filter(|expected| log.ok(self.applies(expected, constants)) == Some(true)).collect();
        let Some(expected) = applying.first() else {
            let why =
                if results.is_empty() { "it has no `// RESULT`" } else { "none of its results has these constants" };
            log.diagnostics.insert(Diagnostic::warning(format!("this property is not tested: {why}")).at(span));
            return None;
        };
        let mut term = |text: &str| literal(text).or_else(|| self.0.get(text).cloned());
        let read = candidates(expected).find_map(|text| Some((text.into(), ExpectedResult::read(text, &mut term)?)));
        let unreadable = Diagnostic::error("this result cannot be read").at(expected.span).help(
            "write `// RESULT: value` or `// RESULT (N=2): value`, with `true`, `false`, a number, `Infinity`, \
             `[least,greatest]`, `[(x,y),…]`, `none`, `Error` or `?`",
        );
        let (text, result) = log.ok(read.ok_or(unreadable))?;
        (!matches!(result, ExpectedResult::Anything)).then_some(Expectation { text, result })
    }
}

/// What one comment expects.
pub struct Expectation {
    /// The result as it is written, without a remark.
    pub text: String,
    result: ExpectedResult,
}

impl Expectation {
    /// Whether the answer, or the errors in its place, are as expected. An unknown answer neither passes nor fails.
    pub fn is_met(&self, answer: &Result<Answer, Vec<Diagnostic>>) -> Option<bool> {
        match answer {
            Ok(answer) => answer.unknown.is_none().then(|| self.result.admits(answer)),
            Err(errors) => Some(self.result.admits_errors(errors)),
        }
    }
}
