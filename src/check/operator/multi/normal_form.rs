//! The Boolean combination of a multi-objective operator, in conjunctive normal form.

use crate::diagnostic::Diagnostic;
use crate::multi::Requirement;
use crate::number::Rational;
use crate::program::{Multi, Quantity, Question};
use crate::solve::Side;
use crate::strategy::Condition;

const MAX_CLAUSES: usize = 4096;

/// Each subquery occurs once in the combination, under negation or not. So the coalition wants its value either large
/// or small.
pub struct NormalForm {
    /// For each subquery, whether the coalition maximises or minimises it.
    pub sides: Vec<Side>,
    pub clauses: Vec<Vec<Requirement>>,
    /// The indices of the subqueries whose values are asked for. Any thresholds of theirs are ignored.
    pub free: Vec<usize>,
}

/// Clauses, each a disjunction of literals: the index of a subquery, and whether it is to hold or to fail.
type Literals = Vec<Vec<(usize, bool)>>;

/// The clauses of `claim`, or of its negation unless `positive`; `None` if there would be too many.
fn literals_of(claim: &Condition, positive: bool) -> Option<Literals> {
    let operands = match claim {
        Condition::True => return Some(if positive { Vec::new() } else { vec![Vec::new()] }),
        Condition::Atom(subquery) => return Some(vec![vec![(*subquery, positive)]]),
        Condition::Mode(_) => unreachable!("only a rule tests a mode"),
        Condition::Not(operand) => return literals_of(operand, !positive),
        Condition::And(operands) | Condition::Or(operands) => operands,
    };
    let mut parts = operands.iter().map(|operand| literals_of(operand, positive));
    if matches!(claim, Condition::And(_)) == positive {
        return Some(parts.collect::<Option<Vec<_>>>()?.concat());
    }
    parts.try_fold(vec![Vec::new()], |left: Literals, right| {
        let right = right.filter(|right| left.len() * right.len() <= MAX_CLAUSES)?;
        Some(left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], b].concat())).collect())
    })
}

/// The indices of the subqueries that are not assumptions. An assumption is negated within a disjunction, as `A` is in
/// `A => G`.
pub fn guarantees(multi: &Multi) -> Vec<usize> {
    let clauses = literals_of(&multi.claim, true).unwrap_or_default();
    let assumed =
        |subquery: usize| clauses.iter().any(|clause| clause.len() > 1 && clause.contains(&(subquery, false)));
    (0..multi.subqueries.len()).filter(|&subquery| !assumed(subquery)).collect()
}

impl NormalForm {
    pub fn of(multi: &Multi, free: Vec<usize>) -> Result<Self, Diagnostic> {
        let whole = multi.subqueries[0].span.to(multi.subqueries[multi.subqueries.len() - 1].span);
        let too_large = || {
            Diagnostic::error(format!("this combination has more than {MAX_CLAUSES} clauses in normal form")).at(whole)
        };
        let literals = literals_of(&multi.claim, true).ok_or_else(too_large)?;
        let sides = multi.subqueries.iter().map(|subquery| subquery.question.side()).collect();
        let mut form = NormalForm { sides, clauses: Vec::new(), free };
        for clause in &literals {
            let mut requirements = Vec::new();
            for &(index, positive) in clause {
                let subquery = &multi.subqueries[index];
                let Question::Threshold(comparison, threshold) = &subquery.question else {
                    unreachable!("a claim has only bounds")
                };
                if matches!(subquery.quantity, Quantity::AlmostSure { .. }) && (!positive || clause.len() > 1) {
                    let error = Diagnostic::error("an almost-sure bound can be combined only by `&`").at(subquery.span);
                    return Err(error
                        .help("without `P>=1 [ R(path) … ]` the bound is on the expected value, and combines freely"));
                }
                form.sides[index] = if positive { comparison.side() } else { comparison.side().other() };
                requirements.push(Requirement {
                    index,
                    threshold: threshold.clone(),
                    strict: comparison.is_strict() == positive,
                });
            }
            form.clauses.push(requirements);
        }
        Ok(form)
    }

    /// The clauses that are not just a bound on a free subquery.
    pub fn constraints(&self) -> Vec<Vec<Requirement>> {
        let is_free = |clause: &&Vec<Requirement>| matches!(&clause[..], [only] if self.free.contains(&only.index));
        self.clauses.iter().filter(|clause| !is_free(clause)).cloned().collect()
    }

    /// The constraints, and one more clause for each free subquery that none of them has. Its threshold means nothing.
    pub fn with_free(&self) -> Vec<Vec<Requirement>> {
        let constraints = self.constraints();
        let alone = self.free.iter().filter(|&&index| !constraints.iter().flatten().any(|other| other.index == index));
        let alone: Vec<_> =
            alone.map(|&index| vec![Requirement { index, threshold: Rational::ZERO, strict: false }]).collect();
        [alone, constraints].concat()
    }
}
