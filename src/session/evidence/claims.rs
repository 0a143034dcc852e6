//! One answer as a claim: its strategies as declarations, and its guarantee as a threshold.

use crate::check::{Answer, NamedStrategy, Number, Verdict, bounds_of};
use crate::diagnostic::Span;
use crate::input::{Input, SelectedProperty};
use crate::program::{Coalition, ExprValue, Formula, FormulaKind, Member, Model, ModelKind, Question};
use crate::report::ClaimText;
use crate::session::synthesis::{needed_declarations, parts, strategy_names};
use crate::solve::Side;
use crate::syntax::{self, Expr, Identifiers, Item, Measure, Tree};

/// The digits of a threshold that stands for a float. They leave the certificate room for its own rounding.
const DIGITS: usize = 7;
/// A value that is known exactly is claimed exactly, if that takes no more letters than this.
const EXACT_LETTERS: usize = 18;

/// Whether this line of declarations can change a player's atoms.
pub fn shapes_atoms(line: &str) -> bool {
    line.starts_with("observe ") || line.starts_with("label ")
}

/// The claim that `answer` makes, or why it makes none. It answers `property`, which has this `number` in its run, and
/// compiles to `formula`.
pub fn claim_of(
    (input, model): (&Input, &Model),
    (property, number): (&SelectedProperty, usize),
    formula: &Formula,
    answer: &Answer,
    initial_states: usize,
) -> Result<ClaimText, &'static str> {
    let trees = input.trees(property.scope);
    let mut names =
        Identifiers::from_iter(strategy_names(input, &Vec::from_iter(input.file.iter().chain(&input.texts))));
    let suffix = if number == 0 { String::new() } else { format!("_{}", number + 1) };
    let renamed =
        |own: &NamedStrategy| NamedStrategy { name: names.add(&format!("{}{suffix}", own.name)), ..own.clone() };
    let found = Vec::from_iter(answer.details.strategies.iter().map(renamed));
    let writer = ClaimWriter { model, tree: trees.last().expect("its own"), property, formula, answer, found: &found };
    let (text, depends_on_atoms) = match (writer.guarantee()?, &answer.verdict) {
        (Some(claim), _) => {
            let start = answer.details.start.as_ref().filter(|_| !found.is_empty());
            let claim = start
                .map_or(claim.clone(), |own| format!("filter(forall, {claim}, {})", own.state.replace(", ", " & ")));
            (found.iter().map(|own| own.text() + "\n").collect::<String>() + &claim, false)
        }
        (None, Verdict::Truth(Some(holds))) if answer.details.synthesis.is_none() => {
            let text = match holds {
                true => property.spelling.clone(),
                false if matches!(formula.kind, FormulaKind::Comp(_)) => return Err("`comp` has no negation"),
                false if initial_states == 1 => format!("!({})", property.spelling),
                false => format!("!filter(forall, {}, \"init\")", property.spelling),
            };
            // What has a certificate names its strategies. Anything else may search, or ask what a player knows.
            (text, bounds_of(model.kind, formula).is_err())
        }
        (None, _) if answer.unknown.is_some() => return Err("it is undecided"),
        (None, _) => return Err("its answer is no guarantee of a coalition"),
    };
    // Every label is an atom of a player without an `observe` line.
    let labels = trees.iter().flat_map(|tree| &tree.items).filter(|_| depends_on_atoms);
    let labels = labels
        .filter_map(|own| if let Item::Label(label) = own { Some(format!(" \"{}\"", label.name.text)) } else { None });
    let declarations = needed_declarations(&trees, &labels.fold(text.clone(), |all, own| all + &own));
    if declarations.lines().any(|line| line.starts_with('"')) {
        return Err("it refers to another property");
    }
    let text = format!("// For {}\n{text};\n", property.spelling);
    Ok(ClaimText { declarations: declarations.lines().map(Into::into).collect(), text, depends_on_atoms })
}

/// The coalition of a `formula` that is one operator, if it has one.
fn coalition_of(formula: &Formula) -> Option<&Coalition> {
    match &formula.kind {
        FormulaKind::Query(own) => own.coalition.as_ref(),
        FormulaKind::Multi(own) => own.coalition.as_ref(),
        _ => None,
    }
}

struct ClaimWriter<'a> {
    model: &'a Model,
    tree: &'a Tree,
    property: &'a SelectedProperty,
    formula: &'a Formula,
    answer: &'a Answer,
    found: &'a [NamedStrategy],
}

impl ClaimWriter<'_> {
    /// What the coalition of the outermost operator guarantees, unless the property says that as it stands.
    fn guarantee(&self) -> Result<Option<String>, &'static str> {
        let Answer { verdict, details, .. } = self.answer;
        let is_operator =
            matches!(self.formula.kind, FormulaKind::Query(_) | FormulaKind::Multi(_)) || details.synthesis.is_some();
        let Some(prefix) = self.coalition().filter(|_| is_operator) else { return Ok(None) };
        let written = &self.property.written.formula;
        let body = if let syntax::ExprKind::Strategic(_, body) = &written.bare().kind { body } else { written };
        let Ok(objectives) = parts(written).map(|own| own.objectives) else {
            let is_met = matches!(verdict, Verdict::Truth(Some(true))) && !self.found.is_empty();
            return Ok(is_met.then(|| format!("{prefix}{}", self.tree.spelling(body.span))));
        };
        let free = objectives.iter().position(|(_, own)| matches!(own.question, Some(syntax::Question::Value)));
        let mut bounds = Vec::from_iter(objectives.iter().map(|(own, _)| self.tree.spelling(own.span)));
        match (verdict, &details.guarantee) {
            (Verdict::Truth(Some(true)), _) if !self.found.is_empty() => {}
            // A threshold that `nsg synth` has not met leaves what its best strategies do.
            (_, Some((side, value))) if details.synthesis.is_some() || free.is_some() => {
                let main = free.unwrap_or(0);
                bounds[main] = self.threshold(objectives[main], *side, value)?;
            }
            (Verdict::Number(_) | Verdict::Range(..), _) if let Some(free) = free => {
                let ends = [(Side::Max, verdict.numbers().next()), (Side::Min, verdict.numbers().last())];
                let ends = ends.into_iter().filter(|(side, _)| self.side(free).is_none_or(|own| own == *side));
                let thresholds =
                    ends.map(|(side, value)| self.threshold(objectives[free], side, value.expect("a number")));
                let thresholds = thresholds.collect::<Result<Vec<_>, _>>()?;
                if let [low, high] = &thresholds[..] {
                    return Ok(Some(format!("({prefix}{low}) & ({prefix}{high})")));
                }
                bounds[free] = thresholds.concat();
            }
            _ => return Ok(None),
        }
        Ok(Some(match &bounds[..] {
            [only] => format!("{prefix}{only}"),
            _ if prefix.is_empty() => format!("multi({})", bounds.join(", ")),
            _ => format!("{prefix}({})", bounds.join(" & ")),
        }))
    }

    /// Whether the objective at `index` is maximised or minimised. It is neither under `=?`.
    fn side(&self, index: usize) -> Option<Side> {
        let question = match &self.formula.kind {
            FormulaKind::Multi(own) => &own.subqueries[index].question,
            FormulaKind::Query(own) => &own.question,
            _ => return None,
        };
        (!matches!(question, Question::Value)).then(|| question.side())
    }

    /// The coalition with the strategies that were found, and a space. `None` if a search has found none.
    fn coalition(&self) -> Option<String> {
        let synthesised = self.answer.details.synthesis.as_ref().map(|own| &own.coalition);
        let Some(coalition) = synthesised.or(coalition_of(self.formula)) else {
            return Some(if self.model.kind == ModelKind::Dtmc { "" } else { "<<*>> " }.into());
        };
        let member = |own: &Member| {
            let player = &self.model.players[own.player];
            let name = match own.bounds {
                Some(_) => Some(&self.found.iter().find(|found| found.player == *player)?.name),
                None => own.strategy.as_ref().map(|own| &own.name),
            };
            Some(name.map_or(player.clone(), |name| format!("{player}={name}")))
        };
        let members = coalition.members.iter().map(member).collect::<Option<Vec<_>>>()?.join(", ");
        let braces = if coalition.is_subjective { "{subjective}" } else { "" };
        let against = coalition
            .against
            .as_ref()
            .map_or(String::new(), |own| format!(" against {}", self.tree.spelling(own.span)));
        Some(format!("<<{members}>>{braces}{against} "))
    }

    /// `query`, which is written as `body`, with a threshold that `value` meets for `side` in place of its question.
    fn threshold(
        &self,
        (body, query): (&Expr, &syntax::Query),
        side: Side,
        value: &Number,
    ) -> Result<String, &'static str> {
        let spelled = |all: &[Expr]| Vec::from_iter(all.iter().map(|own| self.tree.spelling(own.span))).join(",");
        let (head, braces) = match &query.measure {
            Measure::Probability => ("P".into(), Vec::new()),
            Measure::SteadyState => ("S".into(), Vec::new()),
            Measure::Steps => ("T".into(), Vec::new()),
            Measure::Reward { structures, options, .. } => {
                let braces = Vec::from_iter(structures.iter().chain(options).cloned());
                let head = match &structures[..] {
                    [numerator, denominator] => format!(
                        "R{{{}}}/{{{}}}",
                        self.tree.spelling(numerator.span),
                        self.tree.spelling(denominator.span)
                    ),
                    _ if braces.is_empty() => "R".into(),
                    _ => format!("R{{{}}}", spelled(&braces)),
                };
                (head, braces)
            }
        };
        let after = |start| self.tree.spelling(Span { start, ..body.span });
        let tail = match &query.question {
            Some(syntax::Question::Threshold(_, bound)) => after(bound.span.end),
            _ => after(braces.iter().map(|own| own.span.end).max().unwrap_or(body.span.start))
                .split_once('?')
                .map_or(String::new(), |own| own.1.into()),
        };
        if matches!(value, Number::Nothing) || !side.worse_end(value.bounds()).is_finite() {
            return Err("its guarantee is no finite number");
        }
        Ok(format!(
            "{head}{}{} {}",
            if side == Side::Max { ">=" } else { "<=" },
            digits(value, side),
            tail.trim_start()
        ))
    }
}

/// A threshold that `value` meets for `side`.
fn digits(value: &Number, side: Side) -> String {
    let exact = value.guaranteed_to(side, EXACT_LETTERS - 3);
    match value {
        Number::Known(ExprValue::Real(_)) if exact == value.guaranteed_to(side.other(), EXACT_LETTERS - 3) => exact,
        Number::Known(ExprValue::Real(own)) if own.to_string().len() <= DIGITS => own.to_string(),
        _ => value.guaranteed_to(side, DIGITS),
    }
}
