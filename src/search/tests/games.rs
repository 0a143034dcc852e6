//! Small games, and the values of all lists on them by `evaluate`, which shares no code with the search.

use std::rc::Rc;

use fastrand::Rng;
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::lists::{Term, for_each_list};
use crate::automata::Regex;
use crate::budget::Budget;
use crate::evaluate::{Follower, apply};
use crate::game::{
    ActionDistribution, ActionId, Commands, Game, JointMoves, Move, MoveTable, Partition, PlayerId, RowTag, Rows,
    StateId, set_of, set_with,
};
use crate::number::{Exact, Numbers, Rational};
use crate::objective::Objective;
use crate::search::{MemberSpec, SearchedMember, StrategyKind};
use crate::solve::{Effort, Goal, Side, Solution};
use crate::strategy::{
    Atom, Classes, Condition, Guard, Machine, Mode, ObservableId, ObservedValues, Repertoire, Rule, Strategy,
};

/// The coalition is the first player, or the first two. The last is the opponent.
const PLAYERS: usize = 3;
pub const ACTIONS: usize = 2;

/// Successors, each with a weight to which its probability is proportional.
type Weights = Vec<(usize, u8)>;

/// State 0 is the initial one. The last state is the goal, and the one before it a trap.
pub struct TestGame {
    pub game: Game,
    /// The classes of each member of the coalition.
    pub classes: Vec<Classes>,
    /// Whether its objectives are sure ones.
    is_sure: bool,
}

pub fn action(player: usize, index: usize) -> ActionId {
    ActionId::new(ACTIONS * player + index)
}

pub fn fraction(numerator: i64, denominator: i64) -> Rational {
    Rational::from(numerator) / Rational::from(denominator)
}

fn add_row(rows: &mut Rows, weights: Weights) {
    let total: i64 = weights.iter().map(|&(_, weight)| i64::from(weight)).sum();
    for (to, weight) in weights {
        let probability = rows.numbers.intern(fraction(weight.into(), total));
        rows.add(to as StateId, probability);
    }
    rows.close();
}

/// Random transitions. The goal and the trap can follow every step, so that every play ends. A `shared` successor of
/// all rows of a state gives the regret bound visits that no action can avoid.
fn random_weights(rng: &mut Rng, states: usize, shared: Option<usize>) -> Weights {
    let own = [(rng.usize(..states), rng.u8(1..4)), (rng.usize(states - 2..states), rng.u8(1..3))];
    own.into_iter().chain(shared.map(|to| (to, 4))).collect()
}

impl TestGame {
    /// Each player is idle, with 1, or has [`ACTIONS`], as `actions` says. The bits of `observed` are the atoms of each
    /// state.
    pub fn new(
        observed: &[usize],
        atoms: usize,
        actions: [usize; PLAYERS],
        mut successors: impl FnMut(usize, [usize; PLAYERS]) -> Weights,
    ) -> Self {
        let choices = (0..1 << PLAYERS).map(|bits: usize| std::array::from_fn(|player| bits >> player & 1));
        let choices: Vec<[usize; PLAYERS]> =
            choices.filter(|own: &[_; _]| (0..PLAYERS).all(|p| own[p] < actions[p])).collect();
        let (states, mut rows) = (observed.len(), Rows::new(Numbers::default()));
        for (state, &choice) in (0..states).flat_map(|state| choices.iter().map(move |choice| (state, choice))) {
            add_row(&mut rows, if state + 2 < states { successors(state, choice) } else { vec![(state, 1)] });
        }
        let of_player = |p: usize, own: usize| if actions[p] > 1 { Move::Named(action(p, own)) } else { Move::Idle };
        let joint_move = |own: &[usize; PLAYERS]| (0..PLAYERS).map(|p| of_player(p, own[p])).collect();
        let of_row = (0..rows.count()).map(|row| row % choices.len() as u32).collect();
        let moves = JointMoves { players: PLAYERS, of_row, table: choices.iter().map(joint_move).collect() };
        let first_row = (0..=states).map(|state| (state * choices.len()) as u32).collect();
        let game = Game::new(vec![0], first_row, rows.into_matrix(states), moves);
        TestGame::observing(game, observed, atoms, actions[1], &[])
    }

    /// The first few players are the `members` of the coalition. Their moves are their labels and `commands`.
    fn observing(game: Game, observed: &[usize], atoms: usize, members: usize, commands: &[ActionId]) -> Self {
        let states = observed.len();
        let classes = |player| {
            let (budget, mut partition) = (Budget::default(), Partition::whole(states));
            partition.split(&budget, |state| observed[state as usize]).unwrap();
            let bit = |atom| ObservedValues::Boolean(set_of(states, |state| observed[state] >> atom & 1 == 1));
            let values: IndexVec<ObservableId, _> = (0..atoms).map(bit).collect();
            let atoms = values.indices().map(Atom::boolean).collect();
            Classes::new(
                &game,
                Repertoire {
                    player: PlayerId::new(player),
                    command_moves: commands.to_vec(),
                    other_commands: Vec::new(),
                },
                partition,
                &values,
                atoms,
                &budget,
            )
            .unwrap()
        };
        TestGame { classes: (0..members).map(classes).collect(), game, is_sure: false }
    }

    pub fn random(rng: &mut Rng, atoms: usize, actions: [usize; PLAYERS]) -> Self {
        let states = rng.usize(6..10);
        let observed: Vec<usize> = (0..states).map(|_| rng.usize(..1 << atoms)).collect();
        let shared: Vec<Option<usize>> = (0..states).map(|_| rng.bool().then(|| rng.usize(..states))).collect();
        TestGame::new(&observed, atoms, actions, |state, _| random_weights(rng, states, shared[state]))
    }

    /// A game for sure winning. Most successors lie ahead, so that some lists reach the goal on every path.
    pub fn sure(rng: &mut Rng, atoms: usize, actions: [usize; PLAYERS]) -> Self {
        let states = rng.usize(6..10);
        let observed: Vec<usize> = (0..states).map(|_| rng.usize(..1 << atoms)).collect();
        let mut successor = |state: usize| match rng.u8(..12) {
            0 => rng.usize(..states),
            _ => rng.usize(state + 1..states),
        };
        let game = TestGame::new(&observed, atoms, actions, |state, _| vec![(successor(state), 1), (states - 1, 1)]);
        TestGame { is_sure: true, ..game }
    }

    /// A turn-based game. The first player has some of the four choices that two commands of one module make with two
    /// of another, so that its moves overlap and leave choices to the opponent; and it may have a labelled one.
    pub fn with_commands(rng: &mut Rng, atoms: usize) -> Self {
        let commands = [0, 1, 2, 3].map(|index| action(PLAYERS, index));
        let alone = |player, own| (0..PLAYERS).map(|p| if p == player { own } else { Move::Idle }).collect();
        let joint_moves = vec![alone(0, Move::Unnamed), alone(0, Move::Named(action(0, 0))), alone(2, Move::Unnamed)];
        let pair = |bits: usize| RowTag::new(0, [commands[bits / 2], commands[2 + bits % 2]][..].into());
        let tags = (0..4).map(pair).chain([1, 2].map(|joint_move| RowTag::new(joint_move, Commands::new())));
        let (states, mut rows) = (rng.usize(6..10), Rows::new(Numbers::default()));
        let (mut first_row, mut of_row) = (vec![0], Vec::new());
        for state in 0..states {
            let (is_open, shared) = (state + 2 < states, rng.bool().then(|| rng.usize(..states)));
            let own = match rng.u8(..5) {
                _ if !is_open => vec![5],
                0 => vec![5, 5],
                _ => (0..5).filter(|&tag| tag == 0 || rng.u8(..4) > 0).collect(),
            };
            for tag in own {
                add_row(&mut rows, if is_open { random_weights(rng, states, shared) } else { vec![(state, 1)] });
                of_row.push(tag);
            }
            first_row.push(rows.count());
        }
        let moves =
            JointMoves { players: PLAYERS, of_row: of_row.into(), table: MoveTable::new(joint_moves, tags.collect()) };
        let observed: Vec<usize> = (0..states).map(|_| rng.usize(..1 << atoms)).collect();
        TestGame::observing(
            Game::new(vec![0], first_row, rows.into_matrix(states), moves),
            &observed,
            atoms,
            1,
            &commands,
        )
    }

    /// Fair bits are drawn and observed. The `right` action for them leads to the goal, and the other does half the
    /// time.
    pub fn quiz(bits: usize, right: impl Fn(usize) -> usize) -> Self {
        let observed: Vec<usize> = [0].into_iter().chain(0..1 << bits).chain([0, 0]).collect();
        let (trap, goal) = (observed.len() - 2, observed.len() - 1);
        TestGame::new(&observed, bits, [ACTIONS, 1, 1], |state, [answer, ..]| match state {
            0 => (1..trap).map(|to| (to, 1)).collect(),
            _ if answer == right(observed[state]) => vec![(goal, 1)],
            _ => vec![(goal, 1), (trap, 1)],
        })
    }

    fn reaching(&self, state: usize) -> Objective<'_> {
        let goal = Goal::reach(set_with(self.game.state_count(), [state as StateId]));
        let objective = Objective::new(&self.game, goal, &[0]);
        if self.is_sure { objective.surely(&Budget::default()).unwrap() } else { objective }
    }

    pub fn reaching_goal(&self) -> Objective<'_> {
        self.reaching(self.game.state_count() - 1)
    }

    pub fn reaching_trap(&self) -> Objective<'_> {
        self.reaching(self.game.state_count() - 2)
    }

    pub fn members(&self, objective: &Objective, kind: StrategyKind) -> Vec<SearchedMember> {
        let member = |(player, classes): (usize, &Classes)| {
            let spec = MemberSpec {
                player: PlayerId::new(player),
                atom_count: classes.atoms().len(),
                last_actions: classes.enabled.keys().copied().collect(),
                ..MemberSpec::default()
            };
            SearchedMember::new(spec, classes, kind, objective, &Budget::default()).unwrap()
        };
        self.classes.iter().enumerate().map(member).collect()
    }

    /// What `lists` guarantee of `objective` for a coalition on `side`, exactly.
    pub fn value(&self, objective: &Objective, side: Side, lists: &[Strategy]) -> Rational {
        self.exact_value(objective, side, lists).finite().unwrap().clone()
    }

    /// As [`Self::value`], where that may be infinite.
    pub fn exact_value(&self, objective: &Objective, side: Side, lists: &[Strategy]) -> Exact {
        let follower = |(player, (classes, strategy))| Follower { player: PlayerId::new(player), classes, strategy };
        let followers: Vec<Follower> = self.classes.iter().zip(lists).enumerate().map(follower).collect();
        let budget = Budget::default();
        let induced = apply(objective, &objective.roots, &followers, &budget).unwrap().objective;
        let arena = induced.coalition_game(&induced.roots, &[], side, &budget).unwrap();
        let mut solution = Solution::new(&arena, &induced.goal, Effort::new(&budget)).unwrap();
        solution.exactly(induced.roots[0]).unwrap().exact.unwrap()
    }

    /// Every profile without coins within a `total` size. Of a member's lists that act alike everywhere, it has a
    /// smallest.
    pub fn profiles(&self, total: usize, kind: StrategyKind) -> Vec<Vec<Strategy>> {
        let (StrategyKind { recall, fallback, .. }, modes) = (kind, Vec::from_iter(kind.usable_modes()));
        let (budget, mut profiles) = (Budget::default(), vec![Vec::new()]);
        for classes in &self.classes {
            let moves = classes.enabled.keys().copied().map(ActionDistribution::Action);
            let with_modes = |own: ActionDistribution| {
                let next_modes = [None].into_iter().chain(modes.iter().copied().map(Some));
                next_modes.map(move |next_mode| Rule { next_mode, ..Rule::new(Guard::always(recall), own.clone()) })
            };
            let all = Vec::from_iter(moves.chain(fallback.then_some(ActionDistribution::Uniform)).flat_map(with_modes));
            // The atoms after the member's own stand for its modes.
            let (atoms, mut lists) = (classes.atoms().len(), Vec::new());
            let alphabet =
                (atoms + modes.len(), classes.enabled.len() * (1 + modes.len()), &Vec::from_iter(0..all.len())[..]);
            for size in 1..=total {
                for_each_list(alphabet, size, recall, &mut |list| {
                    if size + list.iter().filter(|(_, index)| all[*index].next_mode.is_some()).count() <= total {
                        let rule = |(term, index): &(Rc<Term>, usize)| {
                            let guard =
                                if recall { Guard::History(regex(term)) } else { Guard::State(condition(term, atoms)) };
                            Rule { guard, ..all[*index].clone() }
                        };
                        lists.push(Strategy { rules: list.iter().map(rule).collect() });
                    }
                    true
                });
            }
            lists.sort_by_key(Strategy::size);
            let meaning = |list: &Strategy| {
                let mut machine = Machine::of(&list.rules, classes, &budget).unwrap();
                let place =
                    |rule: &Rule| all.iter().position(|own| own.consequent() == rule.consequent()).unwrap() as u32;
                machine
                    .labels
                    .iter_mut()
                    .for_each(|label| *label = list.rules.get(*label as usize).map_or(*label, place));
                machine
            };
            let mut meanings = FxHashSet::default();
            let own = Vec::from_iter(lists.into_iter().filter(|list| meanings.insert(meaning(list))));
            let longer =
                profiles.iter().flat_map(|others| own.iter().map(|list| [others.clone(), vec![list.clone()]].concat()));
            profiles = longer.filter(|lists| lists.iter().map(Strategy::size).sum::<usize>() <= total).collect();
        }
        profiles
    }
}

/// The atoms of `term` from number `atoms` on are modes.
fn condition(term: &Term, atoms: usize) -> Condition {
    let of = |operand| condition(operand, atoms);
    match term {
        Term::Atom(atom) => {
            atom.checked_sub(atoms).map_or(Condition::Atom(*atom), |mode| Condition::Mode(Mode::new(mode)))
        }
        Term::Not(operand) => Condition::Not(Box::new(of(operand))),
        Term::And(left, right) => Condition::And(vec![of(left), of(right)]),
        Term::Or(left, right) => Condition::Or(vec![of(left), of(right)]),
        _ => Condition::True,
    }
}

fn regex(term: &Term) -> Regex<Condition> {
    match term {
        Term::Letter(test) => Regex::Letter(condition(test, usize::MAX)),
        Term::Star(operand) => Regex::Star(Box::new(regex(operand))),
        Term::Then(left, right) => Regex::Concat(vec![regex(left), regex(right)]),
        Term::Either(left, right) => Regex::Union(vec![regex(left), regex(right)]),
        _ => unreachable!("a condition outside a letter"),
    }
}
