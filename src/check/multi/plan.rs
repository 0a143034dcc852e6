//! An unrestricted strategy as plain data: a graph of nodes, each a state of the model with some memory.

use super::Case;
use crate::check::Checker;
use crate::game::{Move, RowId, StateId};
use crate::multi::{Contest, Witness};
use crate::number::Rational;
use crate::program::Value;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The number of nodes. The other fields are filled only if the plan is to be saved.
    pub size: usize,
    pub variables: Vec<String>,
    /// A distribution of nodes.
    pub start: Vec<(usize, Rational)>,
    pub nodes: Vec<PlanNode>,
}

#[derive(Clone, Debug)]
pub struct PlanNode {
    pub state: Vec<Value>,
    /// None where all objectives are settled, and anything may be played.
    pub moves: Vec<PlanMove>,
}

#[derive(Clone, Debug)]
pub struct PlanMove {
    /// Its position among the distinct choices of the state.
    pub choice: usize,
    pub actions: Vec<String>,
    /// Those who have a say in it.
    pub players: Vec<String>,
    /// Its successors with their probabilities, if another choice of the state has the same actions.
    pub outcomes: Option<Vec<(Vec<Value>, Rational)>>,
    /// Absent where the opponents choose.
    pub chance: Option<Rational>,
    /// For each successor, a distribution of the nodes of that state.
    pub next: Vec<(usize, Rational)>,
}

impl Checker<'_> {
    /// What tells `row` from the other choices of `state`, if its actions do not.
    fn telling_outcomes(&self, state: StateId, row: RowId) -> Option<Vec<(Vec<Value>, Rational)>> {
        let (space, matrix) = (self.space, self.space.game.matrix());
        let is_namesake = |other| other != row && space.event(other).actions().eq(space.event(row).actions());
        let outcome = |(to, p)| (space.valuation(to), matrix.numbers.exact(p).clone());
        space.game.rows(state).any(is_namesake).then(|| matrix.row(row).map(outcome).collect())
    }

    pub(super) fn plan(&self, case: &Case, contest: &Contest, witness: &Witness) -> Option<Plan> {
        let size = witness.starts.iter().map(|(_, controller, node)| controller.nodes_from(*node).len()).sum();
        let (mut plan, board) = (Plan { size, ..Plan::default() }, &case.joint.board);
        if !self.settings.plans || !case.team.declared.is_empty() {
            return (contest.has_choice(true) != Ok(false)).then_some(plan);
        }
        plan.variables = self.model.variables.iter().map(|variable| variable.name.clone()).collect();
        let settled = case.joint.played();
        for (chance, controller, start) in &witness.starts {
            let (nodes, first, matrix) =
                (controller.nodes_from(*start), plan.nodes.len(), &controller.process.matrix());
            let number = |node: StateId| first + nodes.get_index_of(&node).expect("a reachable node");
            let origin = |node: StateId| board.origin(controller.states[node as usize]);
            let step = |node: StateId, mixed: RowId, row: RowId, chance: Option<Rational>| {
                let (row, all) = (board.parent_row(row), || matrix.row(mixed));
                let mass = |state| {
                    all()
                        .filter(|&(to, _)| origin(to) == state)
                        .fold(Rational::ZERO, |sum, (_, p)| sum + matrix.numbers.exact(p))
                };
                let possible = all().filter(|&(to, _)| self.space.game.matrix().successors(row).contains(&origin(to)));
                let moving =
                    self.model.players.iter().zip(self.space.game.moves(row)).filter(|own| *own.1 != Move::Idle);
                PlanMove {
                    choice: (row - self.space.game.rows(origin(node)).start) as usize,
                    actions: self
                        .space
                        .actions(row)
                        .into_iter()
                        .map(|action| self.model.actions[action].clone())
                        .collect(),
                    players: moving.map(|(name, _)| name.clone()).collect(),
                    outcomes: self.telling_outcomes(origin(node), row),
                    chance,
                    next: possible.map(|(to, p)| (number(to), matrix.numbers.exact(p) / mass(origin(to)))).collect(),
                }
            };
            for &node in &nodes {
                let (state, mut moves) = (controller.states[node as usize], Vec::new());
                for mixed in controller.process.rows(node).filter(|_| !settled.goal.ends_at(state)) {
                    let mut mix = controller.mixes[mixed as usize].clone();
                    mix.sort_by_key(|entry| entry.0);
                    for same in mix.chunk_by(|a, b| a.0 == b.0) {
                        let chance = same.iter().fold(Rational::ZERO, |sum, entry| sum + matrix.numbers.exact(entry.1));
                        let chooses = contest.owns(state) && contest.game.rows(state).len() > 1;
                        moves.push(step(node, mixed, same[0].0, chooses.then_some(chance)));
                    }
                }
                plan.nodes.push(PlanNode { state: self.space.valuation(origin(node)), moves });
            }
            plan.start.push((first, chance.clone()));
        }
        Some(plan)
    }
}
