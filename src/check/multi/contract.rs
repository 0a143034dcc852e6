//! The assume-guarantee rule: what the claims of the subsystems say about their product (Basset, Kwiatkowska, Wiltsche
//! 2018).
//!
//! Against fair opponents, the strategies of the parts together meet every claim that speaks only of the actions that its
//! part takes. `A` from one part and `A => G` from another then give `G`.

use super::goals::{Reading, guarantees, label, structures};
use crate::check::{Checked, Number};
use crate::diagnostic::{Diagnostic, Span};
use crate::number::Rational;
use crate::program::{Aim, Expr, ExprKind, Goal, Measure, Model, Multi, RewardItem, RewardObjective, Value};
use crate::solve::Side;

/// A bound on a goal of one part.
#[derive(Clone)]
pub struct Literal<'q> {
    pub part: usize,
    pub index: usize,
    goal: &'q Goal,
    side: Side,
    bar: Rational,
    strict: bool,
    assumed: bool,
}

impl Literal<'_> {
    /// Whether the two cannot both hold.
    fn excludes(&self, other: &Literal) -> bool {
        let (low, high) = if self.side == Side::Max { (self, other) } else { (other, self) };
        structures(self.goal) == structures(other.goal)
            && self.side != other.side
            && (low.bar > high.bar || low.bar == high.bar && (low.strict || high.strict))
    }

    fn text(&self, model: &Model) -> String {
        let comparison = [if self.side == Side::Max { ">" } else { "<" }, if self.strict { "" } else { "=" }].concat();
        let decimal = Number::Known(Value::Real(self.bar.clone())).to_string();
        let is_exact = decimal.len() < 9 && !decimal.contains('e');
        label(model, self.goal, &format!("{comparison}{}", if is_exact { decimal } else { self.bar.to_string() }))
    }
}

/// Why a goal's value in the subsystem at `part` need not be its value in the product.
fn obstacle(model: &Model, part: usize, goal: &Goal) -> Option<String> {
    let own = &model.subsystems[part].synchronisations;
    let is_foreign = |expr: &Expr| {
        let outside = |variable: usize| {
            !own.iter().flat_map(|each| &each.ports).any(|port| Some(port.0) == model.variables[variable].module)
        };
        expr.find_leaf(|leaf| matches!(*leaf, ExprKind::Variable(variable) if outside(variable))).is_some()
    };
    let fault = |item: &RewardItem| match item.actions.as_deref() {
        Some(&[action]) if !own.iter().any(|each| each.action == Some(action)) => {
            Some(format!("it rewards `{}`, which the subsystem takes no part in", model.actions[action]))
        }
        Some([_]) => (is_foreign(&item.guard) || is_foreign(&item.value))
            .then(|| "its rewards read variables from outside".into()),
        _ => Some("it has rewards for states or for unlabelled commands, and the product has more of both".into()),
    };
    match goal.aim {
        Aim::Ratio { .. }
        | Aim::AlmostSure { denominator: Some(_), .. }
        | Aim::Single(Measure::Reward { objective: RewardObjective::Total, .. }) => {
            structures(goal).into_iter().flat_map(|structure| &model.rewards[structure].items).find_map(fault)
        }
        _ => Some("only totals and ratios do, since the other subsystems add steps of their own".into()),
    }
}

#[derive(Default)]
pub struct Contract<'q> {
    clauses: Vec<Vec<Literal<'q>>>,
    pub warnings: Vec<Diagnostic>,
}

/// What follows from a contract.
#[derive(Default)]
pub struct Consequences<'q> {
    /// Each holds by itself in the product.
    pub facts: Vec<Literal<'q>>,
    /// Those of them that meet an assumption.
    pub relied_on: Vec<Literal<'q>>,
    /// The assumptions that none meets.
    unmet: Vec<Span>,
}

impl<'q> Contract<'q> {
    /// Adds the clauses of `multi` that carry over to the product.
    pub fn add(&mut self, model: &Model, part: usize, multi: &'q Multi) -> Checked<()> {
        let (reading, promised) = (Reading::of(multi, Vec::new())?, guarantees(multi));
        let obstacles: Vec<Option<String>> = multi.goals.iter().map(|goal| obstacle(model, part, goal)).collect();
        for (goal, why) in multi.goals.iter().zip(&obstacles).filter_map(|(goal, why)| Some((goal, why.as_ref()?))) {
            self.warnings.push(
                Diagnostic::warning("this bound does not carry over to the whole system").at(goal.span).note(why),
            );
        }
        for clause in
            reading.clauses.iter().filter(|clause| clause.iter().all(|bound| obstacles[bound.index].is_none()))
        {
            let literal = |bound: &crate::multi::Requirement| Literal {
                part,
                index: bound.index,
                goal: &multi.goals[bound.index],
                side: reading.sides[bound.index],
                bar: bound.bar.clone(),
                strict: bound.strict,
                assumed: !promised.contains(&bound.index),
            };
            self.clauses.push(clause.iter().map(literal).collect());
        }
        Ok(())
    }

    /// Takes out what a part has claimed.
    pub fn withdraw(&mut self, part: usize) {
        self.clauses.retain(|clause| clause.iter().all(|literal| literal.part != part));
    }

    /// By unit propagation, so a circle of assumptions gives nothing.
    pub fn consequences(&self) -> Consequences<'q> {
        let (mut found, mut open) = (Consequences::default(), self.clauses.clone());
        loop {
            for clause in open.iter_mut().filter(|clause| clause.len() > 1) {
                clause.retain(|literal| {
                    let reason = found.facts.iter().find(|fact| fact.excludes(literal));
                    found.relied_on.extend(reason.cloned());
                    reason.is_none()
                });
            }
            let before = found.facts.len();
            found.facts.extend(open.extract_if(.., |clause| clause.len() < 2).flatten());
            if found.facts.len() == before {
                found.unmet =
                    open.iter().flatten().filter(|literal| literal.assumed).map(|literal| literal.goal.span).collect();
                return found;
            }
        }
    }
}

impl Consequences<'_> {
    pub fn texts(&self, model: &Model) -> Vec<String> {
        self.facts.iter().map(|fact| fact.text(model)).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.unmet.iter().map(|&span| {
            let warning = Diagnostic::warning("no other subsystem guarantees this assumption").at(span);
            warning.note("what depends on it is left out of the guarantee for the whole system")
        })
    }
}
