//! The tableau of an LTL formula (Couvreur 1999): reading a letter turns obligations into alternative sets of
//! obligations for the next step. Letters are concrete, so only what the model can show is ever built.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Letter, Ltl, Steps};
use crate::budget::{Budget, Stop};

const MAX_ALTERNATIVES: usize = 4096;
/// Summed over all transitions. A formula that blows up meets this in seconds, long before the limit on memory.
const MAX_OBLIGATIONS: usize = 10_000_000;

type NodeId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Literal(usize, bool),
    And(Vec<NodeId>),
    Or(Vec<NodeId>),
    Next(NodeId),
    Temporal { until: bool, left: NodeId, steps: Steps, right: NodeId },
}

/// One way to go on. Both lists are sorted.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clause {
    pub obligations: Vec<NodeId>,
    /// The unbounded `U`s that this step puts off. A run must not put off one of them for ever.
    pub postponed: Vec<NodeId>,
}

pub struct Tableau<'a> {
    nodes: IndexSet<Node, FxBuildHasher>,
    pub root: NodeId,
    /// All that can be postponed.
    pub eventualities: Vec<NodeId>,
    letters: Vec<Letter>,
    expansions: FxHashMap<(NodeId, u32), Vec<Clause>>,
    obligations: usize,
    budget: &'a Budget,
}

impl<'a> Tableau<'a> {
    pub fn new(formula: &Ltl, letters: Vec<Letter>, budget: &'a Budget) -> Self {
        let (nodes, eventualities, expansions) = Default::default();
        let mut tableau = Tableau { nodes, root: 0, eventualities, letters, expansions, obligations: 0, budget };
        tableau.root = tableau.add(formula);
        tableau
    }

    fn intern(&mut self, node: Node) -> NodeId {
        self.nodes.insert_full(node).0 as NodeId
    }

    fn add(&mut self, formula: &Ltl) -> NodeId {
        let node = match formula {
            Ltl::Literal(atom, value) => Node::Literal(*atom, *value),
            Ltl::And(operands) => Node::And(operands.iter().map(|operand| self.add(operand)).collect()),
            Ltl::Or(operands) => Node::Or(operands.iter().map(|operand| self.add(operand)).collect()),
            Ltl::Next(operand) => Node::Next(self.add(operand)),
            Ltl::Until(left, steps, right) | Ltl::Release(left, steps, right) => {
                let (until, left, right) = (matches!(formula, Ltl::Until(..)), self.add(left), self.add(right));
                if until && steps.to.is_none() {
                    let eventuality = self.intern(Node::Temporal { until, left, steps: Steps::default(), right });
                    if !self.eventualities.contains(&eventuality) {
                        self.eventualities.push(eventuality);
                    }
                }
                Node::Temporal { until, left, steps: *steps, right }
            }
        };
        self.intern(node)
    }

    /// The formula without its last step, and how lenient that step is.
    fn deadline(&self, id: NodeId) -> Option<((bool, NodeId, NodeId), i64)> {
        match self.nodes[id as usize] {
            Node::Temporal { until, left, steps: Steps { from: 0, to: Some(to) }, right } => {
                Some(((until, left, right), if until { i64::from(to) } else { -i64::from(to) }))
            }
            _ => None,
        }
    }

    /// Knows only that a nearer deadline is harder to meet. Without that, `G (a => F<=n b)` would have 2^n states.
    fn implies(&self, strong: NodeId, weak: NodeId) -> bool {
        strong == weak || self.deadline(strong).zip(self.deadline(weak)).is_some_and(|(a, b)| a.0 == b.0 && a.1 <= b.1)
    }

    /// Drops each alternative that asks for more than another.
    pub fn weakest(&self, mut clauses: Vec<Clause>) -> Result<Vec<Clause>, Stop> {
        clauses.sort_unstable();
        clauses.dedup();
        // A bit for each obligation, shared by those that can imply each other, rules out most pairs at once.
        let family = |id: NodeId| if let Node::Temporal { right, .. } = self.nodes[id as usize] { right } else { id };
        let bits = |clause: &Clause| clause.obligations.iter().fold(0u64, |bits, &id| bits | 1 << (family(id) % 64));
        let covers = |(own, weak): &(u64, Clause), (other, strong): &(u64, Clause)| {
            own & !other == 0
                && weak.postponed.iter().all(|node| strong.postponed.contains(node))
                && weak.obligations.iter().all(|&node| strong.obligations.iter().any(|&by| self.implies(by, node)))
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

    /// Sorted, and without what other obligations imply.
    fn tidy(&self, mut clause: Clause) -> Clause {
        for nodes in [&mut clause.obligations, &mut clause.postponed] {
            nodes.sort_unstable();
            nodes.dedup();
        }
        let timed: Vec<NodeId> = clause.obligations.iter().copied().filter(|&id| self.deadline(id).is_some()).collect();
        clause.obligations.retain(|&node| !timed.iter().any(|&by| by != node && self.implies(by, node)));
        clause
    }

    fn both(&self, left: &[Clause], right: &[Clause]) -> Result<Vec<Clause>, Stop> {
        if left.len() * right.len() > 64 * MAX_ALTERNATIVES {
            return Err(too_many_alternatives());
        }
        let join = |a: &Clause, b: &Clause| {
            let obligations = [&a.obligations[..], &b.obligations].concat();
            self.tidy(Clause { obligations, postponed: [&a.postponed[..], &b.postponed].concat() })
        };
        self.weakest(left.iter().flat_map(|a| right.iter().map(move |b| (a, b))).map(|(a, b)| join(a, b)).collect())
    }

    /// The ways to meet all of `nodes`, when the next letter is the one numbered `letter`.
    pub fn expand_all(&mut self, nodes: &[NodeId], letter: u32) -> Result<Vec<Clause>, Stop> {
        self.obligations += nodes.len();
        if self.obligations > MAX_OBLIGATIONS {
            let limit = format!("the automaton of the path formula has more than {MAX_OBLIGATIONS} obligations");
            return Err(Stop::Limit(limit));
        }
        // Most nodes leave no choice. Joining those at once keeps a step linear in the obligations.
        let (mut forced, mut choices) = (Clause::default(), Vec::new());
        for &node in nodes {
            if let Some([only]) = self.expansions.get(&(node, letter)).map(Vec::as_slice) {
                forced.obligations.extend(&only.obligations);
                forced.postponed.extend(&only.postponed);
            } else {
                choices.push(self.expand(node, letter)?);
            }
        }
        choices.iter().try_fold(vec![self.tidy(forced)], |so_far, ways| self.both(&so_far, ways))
    }

    fn expand(&mut self, id: NodeId, letter: u32) -> Result<Vec<Clause>, Stop> {
        if let Some(known) = self.expansions.get(&(id, letter)) {
            return Ok(known.clone());
        }
        let holds = |truth: bool| truth.then(Clause::default).into_iter().collect::<Vec<_>>();
        let clauses = match self.nodes[id as usize].clone() {
            Node::Literal(atom, value) => holds(self.letters[letter as usize].contains(atom) == value),
            Node::And(operands) => self.expand_all(&operands, letter)?,
            Node::Or(operands) => {
                let each: Result<Vec<_>, Stop> = operands.iter().map(|&node| self.expand(node, letter)).collect();
                self.weakest(each?.concat())?
            }
            Node::Next(operand) => vec![Clause { obligations: vec![operand], postponed: Vec::new() }],
            Node::Temporal { steps: Steps { to: Some(0), .. }, right, .. } => self.expand(right, letter)?,
            Node::Temporal { until, left, steps, right } => {
                let rest = Steps { from: steps.from.saturating_sub(1), to: steps.to.map(|to| to - 1) };
                let rest = self.intern(Node::Temporal { until, left, steps: rest, right });
                let postponed = (until && rest == id).then_some(id).into_iter().collect();
                let later = vec![Clause { obligations: vec![rest], postponed }];
                let left = self.expand(left, letter)?;
                let right = if steps.from == 0 { self.expand(right, letter)? } else { holds(!until) };
                if until {
                    self.weakest([right, self.both(&left, &later)?].concat())?
                } else {
                    self.both(&right, &[left, later].concat())?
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
