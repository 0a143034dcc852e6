//! The assume-guarantee rule: what the claims of the subsystems say about their product (Basset, Kwiatkowska, Wiltsche
//! 2018).
//!
//! Against fair opponents, the strategies of the parts together meet every claim that speaks only of the actions that
//! its part takes. `A` from one part and `A => G` from another then give `G`.

use crate::check::answer::Number;
use crate::check::operator::multi::{NormalForm, guarantees, label, structures};
use crate::diagnostic::{Diagnostic, Span};
use crate::number::Rational;
use crate::program::{
    Expr, ExprKind, ExprValue, Measure, Model, Multi, Quantity, RewardItem, RewardObjective, Subquery,
};
use crate::solve::Side;

/// A threshold on one subquery of one subsystem: a literal of its clauses.
#[derive(Clone)]
pub struct SubsystemBound<'q> {
    /// The index of the subsystem.
    pub part: usize,
    /// The index of the subquery within its query.
    pub index: usize,
    subquery: &'q Subquery,
    side: Side,
    threshold: Rational,
    strict: bool,
    /// Whether it is the negation of an assumption, as `!A` is in `A => G`.
    assumed: bool,
}

impl SubsystemBound<'_> {
    /// Whether the two cannot both hold.
    fn excludes(&self, other: &SubsystemBound) -> bool {
        let (low, high) = if self.side == Side::Max { (self, other) } else { (other, self) };
        structures(self.subquery) == structures(other.subquery)
            && self.side != other.side
            && (low.threshold > high.threshold || low.threshold == high.threshold && (low.strict || high.strict))
    }

    fn text(&self, model: &Model) -> String {
        let comparison = [if self.side == Side::Max { ">" } else { "<" }, if self.strict { "" } else { "=" }].concat();
        let decimal = Number::Known(ExprValue::Real(self.threshold.clone())).to_string();
        let is_exact = decimal.len() < 9 && !decimal.contains('e');
        label(
            model,
            self.subquery,
            &format!("{comparison}{}", if is_exact { decimal } else { self.threshold.to_string() }),
        )
    }
}

/// Why a subquery's value in the subsystem at `part` need not be its value in the product.
fn obstacle(model: &Model, part: usize, subquery: &Subquery) -> Option<String> {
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
    match subquery.quantity {
        Quantity::Ratio { .. }
        | Quantity::AlmostSure { denominator: Some(_), .. }
        | Quantity::Single(Measure::Reward { objective: RewardObjective::Total, .. }) => {
            structures(subquery).into_iter().flat_map(|structure| &model.rewards[structure].items).find_map(fault)
        }
        _ => Some("only totals and ratios do, since the other subsystems add steps of their own".into()),
    }
}

/// The clauses that the strategies of the subsystems meet, as far as they carry over to the product.
#[derive(Default)]
pub struct Contract<'q> {
    clauses: Vec<Vec<SubsystemBound<'q>>>,
    pub warnings: Vec<Diagnostic>,
}

/// What follows from a contract.
#[derive(Default)]
pub struct Consequences<'q> {
    /// The bounds that hold in the product, each by itself.
    pub facts: Vec<SubsystemBound<'q>>,
    /// Those of the facts that discharge some subsystem's assumption.
    pub relied_on: Vec<SubsystemBound<'q>>,
    /// The assumptions that no fact discharges.
    unmet: Vec<Span>,
}

impl<'q> Contract<'q> {
    /// Adds the clauses of `multi` that carry over to the product.
    pub fn add(&mut self, model: &Model, part: usize, multi: &'q Multi) -> Result<(), Diagnostic> {
        let (form, guaranteed) = (NormalForm::of(multi, Vec::new())?, guarantees(multi));
        let obstacles: Vec<Option<String>> =
            multi.subqueries.iter().map(|subquery| obstacle(model, part, subquery)).collect();
        for (subquery, why) in
            multi.subqueries.iter().zip(&obstacles).filter_map(|(subquery, why)| Some((subquery, why.as_ref()?)))
        {
            self.warnings.push(
                Diagnostic::warning("this bound does not carry over to the whole system").at(subquery.span).note(why),
            );
        }
        for clause in form.clauses.iter().filter(|clause| clause.iter().all(|bound| obstacles[bound.index].is_none())) {
            let literal = |bound: &crate::multi::Requirement| SubsystemBound {
                part,
                index: bound.index,
                subquery: &multi.subqueries[bound.index],
                side: form.sides[bound.index],
                threshold: bound.threshold.clone(),
                strict: bound.strict,
                assumed: !guaranteed.contains(&bound.index),
            };
            self.clauses.push(clause.iter().map(literal).collect());
        }
        Ok(())
    }

    /// Removes the clauses of subsystem number `part`.
    pub fn withdraw(&mut self, part: usize) {
        self.clauses.retain(|clause| clause.iter().all(|literal| literal.part != part));
    }

    /// What follows by unit propagation. So subsystems that assume each other's guarantees in a circle prove nothing.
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
                found.unmet = open
                    .iter()
                    .flatten()
                    .filter(|literal| literal.assumed)
                    .map(|literal| literal.subquery.span)
                    .collect();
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
