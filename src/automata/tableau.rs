//! The tableau of an LTL formula (Couvreur 1999), which is a generalised Büchi automaton that is built on the fly.
//!
//! A state is a set of *obligations*: subformulas that must hold from now on. Reading a letter expands them, by laws
//! such as `a U b` = `b | (a & X (a U b))`, into alternative sets of obligations for the next step. A run is accepting
//! if it postpones no unbounded `U` for ever. Letters are concrete, so only the transitions that the model can take are
//! ever built.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Letter, Ltl, Steps};
use crate::budget::{Budget, Stop};

/// The most successors that one state may have for one letter.
const MAX_ALTERNATIVES: usize = 4096;
/// A limit on the obligations that are expanded, summed over all transitions. A formula that blows up reaches it in
/// seconds, long before the limit on memory.
const MAX_OBLIGATIONS: usize = 10_000_000;

type SubformulaId = u32;

/// A hash-consed subformula. `Temporal` is `U` if `until` is set, and else `R`.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subformula {
    Literal(usize, bool),
    And(Vec<SubformulaId>),
    Or(Vec<SubformulaId>),
    Next(SubformulaId),
    Temporal { until: bool, left: SubformulaId, steps: Steps, right: SubformulaId },
}

/// One alternative for the next step: a transition of the tableau. Both lists are sorted.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clause {
    pub obligations: Vec<SubformulaId>,
    /// The unbounded `U` formulas whose right side this step does not fulfil. An accepting run postpones none of them
    /// for ever.
    pub postponed: Vec<SubformulaId>,
}

/// A bounded `U` or `R` that starts now. Of two with the same `operator`, the one with less `slack` implies the other.
struct Deadline {
    /// The formula without its bound: whether it is `U`, and its two operands.
    operator: (bool, SubformulaId, SubformulaId),
    /// The last step of a `U`, or minus the last step of an `R`.
    slack: i64,
}

pub struct Tableau<'a> {
    subformulas: IndexSet<Subformula, FxBuildHasher>,
    pub root: SubformulaId,
    /// The unbounded `U` subformulas. Each gives one acceptance set.
    pub eventualities: Vec<SubformulaId>,
    letters: Vec<Letter>,
    /// The cached expansion of each subformula under each letter.
    expansions: FxHashMap<(SubformulaId, u32), Vec<Clause>>,
    /// How many obligations were expanded so far, which [`MAX_OBLIGATIONS`] limits.
    obligations: usize,
    budget: &'a Budget,
}

impl<'a> Tableau<'a> {
    pub fn new(formula: &Ltl, letters: Vec<Letter>, budget: &'a Budget) -> Self {
        let (subformulas, eventualities, expansions) = Default::default();
        let mut tableau = Tableau { subformulas, root: 0, eventualities, letters, expansions, obligations: 0, budget };
        tableau.root = tableau.add(formula);
        tableau
    }

    fn intern(&mut self, subformula: Subformula) -> SubformulaId {
        self.subformulas.insert_full(subformula).0 as SubformulaId
    }

    fn add(&mut self, formula: &Ltl) -> SubformulaId {
        let subformula = match formula {
            Ltl::Literal(atom, value) => Subformula::Literal(*atom, *value),
            Ltl::And(operands) => Subformula::And(operands.iter().map(|operand| self.add(operand)).collect()),
            Ltl::Or(operands) => Subformula::Or(operands.iter().map(|operand| self.add(operand)).collect()),
            Ltl::Next(operand) => Subformula::Next(self.add(operand)),
            Ltl::Until(left, steps, right) | Ltl::Release(left, steps, right) => {
                let (until, left, right) = (matches!(formula, Ltl::Until(..)), self.add(left), self.add(right));
                if until && steps.to.is_none() {
                    let eventuality = self.intern(Subformula::Temporal { until, left, steps: Steps::default(), right });
                    if !self.eventualities.contains(&eventuality) {
                        self.eventualities.push(eventuality);
                    }
                }
                Subformula::Temporal { until, left, steps: *steps, right }
            }
        };
        self.intern(subformula)
    }

    fn deadline(&self, id: SubformulaId) -> Option<Deadline> {
        match self.subformulas[id as usize] {
            Subformula::Temporal { until, left, steps: Steps { from: 0, to: Some(to) }, right } => {
                let slack = if until { i64::from(to) } else { -i64::from(to) };
                Some(Deadline { operator: (until, left, right), slack })
            }
            _ => None,
        }
    }

    /// A cheap sufficient test for implication, which knows only that a nearer deadline is harder to meet. Without it,
    /// `G (a => F<=n b)` would have 2^n states.
    fn implies(&self, strong: SubformulaId, weak: SubformulaId) -> bool {
        strong == weak
            || self
                .deadline(strong)
                .zip(self.deadline(weak))
                .is_some_and(|(a, b)| a.operator == b.operator && a.slack <= b.slack)
    }

    /// Removes each clause that is subsumed: another asks for no more, and postpones no more.
    pub fn weakest(&self, mut clauses: Vec<Clause>) -> Result<Vec<Clause>, Stop> {
        clauses.sort_unstable();
        clauses.dedup();
        // Each clause gets a 64-bit signature, in which obligations that can imply each other share a bit. Comparing
        // signatures rules out most pairs at once.
        let family = |id: SubformulaId| {
            if let Subformula::Temporal { right, .. } = self.subformulas[id as usize] { right } else { id }
        };
        let bits = |clause: &Clause| clause.obligations.iter().fold(0u64, |bits, &id| bits | 1 << (family(id) % 64));
        let covers = |(own, weak): &(u64, Clause), (other, strong): &(u64, Clause)| {
            own & !other == 0
                && weak.postponed.iter().all(|subformula| strong.postponed.contains(subformula))
                && weak
                    .obligations
                    .iter()
                    .all(|&subformula| strong.obligations.iter().any(|&by| self.implies(by, subformula)))
        };
        let mut kept = Vec::new();
        for clause in clauses.into_iter().map(|clause| (bits(&clause), clause)) {
            if !kept.iter().any(|other| covers(other, &clause)) {
                kept.retain(|other| !covers(&clause, other));
                kept.push(clause);
            }
            if kept.len() > 64 {
                self.budget.check()?;
            }
            if kept.len() > MAX_ALTERNATIVES {
                return Err(too_many_alternatives());
            }
        }
        Ok(kept.into_iter().map(|(_, clause)| clause).collect())
    }

    /// The clause with sorted lists, and without the obligations that others imply.
    fn normalised(&self, mut clause: Clause) -> Clause {
        for subformulas in [&mut clause.obligations, &mut clause.postponed] {
            subformulas.sort_unstable();
            subformulas.dedup();
        }
        let timed: Vec<SubformulaId> =
            clause.obligations.iter().copied().filter(|&id| self.deadline(id).is_some()).collect();
        clause
            .obligations
            .retain(|&subformula| !timed.iter().any(|&by| by != subformula && self.implies(by, subformula)));
        clause
    }

    /// The conjunction of two sets of alternatives: every pair of one from each, merged.
    fn conjoin(&self, left: &[Clause], right: &[Clause]) -> Result<Vec<Clause>, Stop> {
        if left.len() * right.len() > 64 * MAX_ALTERNATIVES {
            return Err(too_many_alternatives());
        }
        let join = |a: &Clause, b: &Clause| {
            let obligations = [&a.obligations[..], &b.obligations].concat();
            self.normalised(Clause { obligations, postponed: [&a.postponed[..], &b.postponed].concat() })
        };
        self.weakest(left.iter().flat_map(|a| right.iter().map(move |b| (a, b))).map(|(a, b)| join(a, b)).collect())
    }

    /// The alternative ways to satisfy all of `subformulas` on a word that starts with the letter numbered `letter`.
    pub fn expand_all(&mut self, subformulas: &[SubformulaId], letter: u32) -> Result<Vec<Clause>, Stop> {
        self.obligations += subformulas.len();
        if self.obligations > MAX_OBLIGATIONS {
            let limit = format!("the automaton of the path formula has more than {MAX_OBLIGATIONS} obligations");
            return Err(Stop::Limit(limit));
        }
        // Most subformulas have only one alternative. Merging those in one go keeps a step linear in the number of
        // obligations.
        let (mut forced, mut choices) = (Clause::default(), Vec::new());
        for &subformula in subformulas {
            if let Some([only]) = self.expansions.get(&(subformula, letter)).map(Vec::as_slice) {
                forced.obligations.extend(&only.obligations);
                forced.postponed.extend(&only.postponed);
            } else {
                choices.push(self.expand(subformula, letter)?);
            }
        }
        choices.iter().try_fold(vec![self.normalised(forced)], |so_far, ways| self.conjoin(&so_far, ways))
    }

    fn expand(&mut self, id: SubformulaId, letter: u32) -> Result<Vec<Clause>, Stop> {
        if let Some(known) = self.expansions.get(&(id, letter)) {
            return Ok(known.clone());
        }
        let holds = |truth: bool| truth.then(Clause::default).into_iter().collect::<Vec<_>>();
        let clauses = match self.subformulas[id as usize].clone() {
            Subformula::Literal(atom, value) => holds(self.letters[letter as usize].contains(atom) == value),
            Subformula::And(operands) => self.expand_all(&operands, letter)?,
            Subformula::Or(operands) => {
                let each: Result<Vec<_>, Stop> =
                    operands.iter().map(|&subformula| self.expand(subformula, letter)).collect();
                self.weakest(each?.concat())?
            }
            Subformula::Next(operand) => vec![Clause { obligations: vec![operand], postponed: Vec::new() }],
            Subformula::Temporal { steps: Steps { to: Some(0), .. }, right, .. } => self.expand(right, letter)?,
            Subformula::Temporal { until, left, steps, right } => {
                let rest = Steps { from: steps.from.saturating_sub(1), to: steps.to.map(|to| to - 1) };
                let rest = self.intern(Subformula::Temporal { until, left, steps: rest, right });
                let postponed = (until && rest == id).then_some(id).into_iter().collect();
                let later = vec![Clause { obligations: vec![rest], postponed }];
                let left = self.expand(left, letter)?;
                let right = if steps.from == 0 { self.expand(right, letter)? } else { holds(!until) };
                if until {
                    self.weakest([right, self.conjoin(&left, &later)?].concat())?
                } else {
                    self.conjoin(&right, &[left, later].concat())?
                }
            }
        };
        if self.expansions.len() > 1 << 20 {
            self.expansions.clear();
        }
        self.expansions.insert((id, letter), clauses.clone());
        Ok(clauses)
    }
}

fn too_many_alternatives() -> Stop {
    Stop::Limit(format!(
        "the automaton of the path formula needs more than {MAX_ALTERNATIVES} alternatives in one step"
    ))
}
