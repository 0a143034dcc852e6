//! Random games, and what lists guarantee in them by the definitions. It shares no code with nsg.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use indexmap::IndexSet;

use super::lists::{List, Term};

pub const PLAYERS: [&str; 3] = ["ann", "bob", "eve"];

/// Successors, with weights to which their probabilities are proportional. In a game these sum to 8.
pub type Row = Vec<(usize, u8)>;

pub struct State {
    pub atoms: Vec<bool>,
    pub cost: u8,
    /// For each player, its enabled actions, each with every one of its choices that it allows.
    pub taking: [Vec<(usize, usize)>; 3],
    /// Each triple of choices, with its successors.
    pub rows: Vec<([usize; 3], Row)>,
}

/// The last state is the goal, and the one before it a trap.
pub struct Game {
    pub states: Vec<State>,
    /// The names of each player's labels and command moves. The number after the last stands for the fair pick.
    pub actions: [Vec<String>; 3],
    pub text: String,
}

impl State {
    pub fn enables(&self, player: usize, action: usize) -> bool {
        self.taking[player].iter().any(|&(own, _)| own == action)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Reach,
    ReachWithin(usize),
    Avoid,
    CostWithin(usize),
}

impl Goal {
    pub fn text(self, question: &str) -> String {
        match self {
            Goal::Reach => format!("P{question} [ F \"goal\" ]"),
            Goal::ReachWithin(steps) => format!("P{question} [ F<={steps} \"goal\" ]"),
            Goal::Avoid => format!("P{question} [ G !\"goal\" ]"),
            Goal::CostWithin(steps) => format!("R{question} [ C<={steps} ]"),
        }
    }
}

/// The terms that must still be matched, one after the other.
pub type Stack = Vec<Rc<Term>>;

pub fn holds(condition: &Term, atoms: &[bool]) -> bool {
    match condition {
        Term::Atom(atom) => atoms[*atom],
        Term::Not(a) => !holds(a, atoms),
        Term::And(a, b) => holds(a, atoms) && holds(b, atoms),
        Term::Or(a, b) => holds(a, atoms) || holds(b, atoms),
        _ => true,
    }
}

pub fn is_nullable(regex: &Term) -> bool {
    match regex {
        Term::Star(_) => true,
        Term::Then(a, b) => is_nullable(a) && is_nullable(b),
        Term::Either(a, b) => is_nullable(a) || is_nullable(b),
        _ => false,
    }
}

/// Partial derivatives (Antimirov 1996).
pub fn derivatives(stack: &[Rc<Term>], atoms: &[bool]) -> Vec<Stack> {
    let Some((first, rest)) = stack.split_first() else { return Vec::new() };
    let own = |term: &Rc<Term>| derivatives(std::slice::from_ref(term), atoms);
    let heads: Vec<Stack> = match &**first {
        Term::Letter(test) => holds(test, atoms).then(Vec::new).into_iter().collect(),
        Term::Star(a) => own(a).into_iter().map(|head| [head, vec![first.clone()]].concat()).collect(),
        Term::Then(a, b) => derivatives(&[a.clone(), b.clone()], atoms),
        Term::Either(a, b) => [own(a), own(b)].concat(),
        _ => unreachable!("a condition outside a letter"),
    };
    let skipping = if is_nullable(first) { derivatives(rest, atoms) } else { Vec::new() };
    heads.into_iter().map(|head| [&head, rest].concat()).chain(skipping).collect()
}

/// For each state of the product, the model's state and the successors of each row that is left.
pub type Mdp = Vec<(usize, Vec<Row>)>;

impl Game {
    /// A concurrent game. Unless `uniform`, players have only some of their actions in each state.
    pub fn random(rng: &mut Rng, atoms: usize, actions: [usize; 3], uniform: bool) -> Game {
        let count = rng.usize(5..9);
        let state = |index: usize| {
            let enabled = actions.map(|count| {
                let always = rng.usize(..count);
                (0..count).filter(|&action| uniform || action == always || rng.u8(..3) > 0).collect::<Vec<_>>()
            });
            let (mut rows, shared) = (Vec::new(), rng.usize(..count));
            for (&a, &b) in enabled[0].iter().flat_map(|a| enabled[1].iter().map(move |b| (a, b))) {
                for &e in &enabled[2] {
                    // A successor that all rows share gives the regret bound something to work on.
                    let (first, second) = (rng.u8(1..6), rng.u8(1..3));
                    let next =
                        [(shared, first), (rng.usize(..count), second), (rng.usize(..count), 8 - first - second)];
                    rows.push(([a, b, e], if index + 2 < count { next.into() } else { vec![(index, 8)] }));
                }
            }
            let taking = enabled.map(|own| own.into_iter().map(|action| (action, action)).collect());
            State { atoms: (0..atoms).map(|_| rng.bool()).collect(), cost: rng.u8(..4), taking, rows }
        };
        let names = |player: usize| (0..actions[player]).map(|action| format!("{}{action}", PLAYERS[player])).collect();
        let game = Game { states: (0..count).map(state).collect(), actions: [0, 1, 2].map(names), text: String::new() };
        Game { text: game.concurrent_text(), ..game }
    }

    pub fn atom_names(&self) -> Vec<String> {
        (0..self.states[0].atoms.len()).map(|atom| format!("\"p{atom}\"")).collect()
    }

    /// The condition that `variable` is the number of a state that passes `test`.
    fn any(&self, variable: &str, test: impl Fn(&State) -> bool) -> String {
        let passing = self.states.iter().enumerate().filter(|(_, state)| test(state));
        passing.fold("false".into(), |any, (index, _)| format!("{any} | {variable}={index}"))
    }

    /// Its labels and rewards, where `variable` is the number of the state.
    pub fn declarations(&self, variable: &str) -> String {
        let mut text = format!("label \"goal\" = {variable}={};\n", self.states.len() - 1);
        for (atom, name) in self.atom_names().iter().enumerate() {
            text += &format!("label {name} = {};\n", self.any(variable, |state| state.atoms[atom]));
        }
        let costs =
            self.states.iter().enumerate().map(|(index, state)| format!("{variable}={index} : {}; ", state.cost));
        text + &format!("rewards {}endrewards\n", String::from_iter(costs))
    }

    fn concurrent_text(&self) -> String {
        let mut text = format!("csg\n{}", self.declarations("s"));
        for (player, name) in PLAYERS.iter().enumerate() {
            text += &format!(
                "player {name} of_{name} endplayer\nobserve {name} : {};\nmodule of_{name}\n",
                self.atom_names().join(", ")
            );
            for (action, name) in self.actions[player].iter().enumerate() {
                text += &format!("[{name}] {} -> true;\n", self.any("s", |state| state.enables(player, action)));
            }
            text += "endmodule\n";
        }
        text += &format!("module world\ns : [0..{}];\n", self.states.len() - 1);
        for (index, state) in self.states.iter().enumerate() {
            for ([a, b, e], next) in &state.rows {
                let updates: Vec<String> =
                    next.iter().map(|(to, eighths)| format!("{eighths}/8 : (s'={to})")).collect();
                text += &format!("[ann{a},bob{b},eve{e}] s={index} -> {};\n", updates.join(" + "));
            }
        }
        text + "endmodule\n"
    }

    pub fn is_command(&self, player: usize, action: usize) -> bool {
        self.actions[player].get(action).is_some_and(|name| name.contains('#'))
    }

    /// The labels that the last rule of a list may name if the list names no command.
    pub fn last_labels(&self, player: usize) -> Vec<usize> {
        self.last_labels_among(player, &self.reachable(&[0]))
    }

    pub fn reachable(&self, starts: &[usize]) -> BTreeSet<usize> {
        starts.iter().flat_map(|&start| self.under_from(start, &[], false)).map(|(state, _)| state).collect()
    }

    /// As [`Self::last_labels`], if these states are `reachable`.
    pub fn last_labels_among(&self, player: usize, reachable: &BTreeSet<usize>) -> Vec<usize> {
        let all = (0..self.actions[player].len()).filter(|&action| !self.is_command(player, action));
        let reachable = reachable.iter().map(|&state| &self.states[state]);
        let labelled = Vec::from_iter(reachable.filter(|state| all.clone().any(|own| state.enables(player, own))));
        let always = |&action: &usize| labelled.iter().all(|state| state.enables(player, action));
        if all.clone().any(|action| always(&action)) { all.clone().filter(always).collect() } else { all.collect() }
    }

    /// The MDP that is induced when the first players follow `lists`.
    pub fn under(&self, lists: &[&List], recall: bool) -> Mdp {
        self.under_from(0, lists, recall)
    }

    pub fn under_from(&self, first: usize, lists: &[&List], recall: bool) -> Mdp {
        type Memory = Vec<Vec<BTreeSet<Stack>>>;
        let read = |memory: &Memory, state: usize| -> Memory {
            let step = |stacks: &BTreeSet<Stack>| {
                stacks.iter().flat_map(|stack| derivatives(stack, &self.states[state].atoms)).collect()
            };
            memory.iter().map(|rules| rules.iter().map(step).collect()).collect()
        };
        let start =
            |list: &&List| list.iter().filter(|_| recall).map(|(guard, _)| [vec![guard.clone()]].into()).collect();
        let (mut seen, mut mdp) = (vec![(first, read(&lists.iter().map(start).collect(), first))], Mdp::new());
        while let Some((index, memory)) = seen.get(mdp.len()).cloned() {
            let state = &self.states[index];
            let decision = |(player, list): (usize, &&List)| {
                let applies = |&rule: &usize| match recall {
                    true => memory[player][rule].iter().any(|stack| stack.iter().all(|term| is_nullable(term))),
                    false => holds(&list[rule].0, &state.atoms),
                };
                (0..list.len())
                    .filter(applies)
                    .map(|rule| list[rule].1)
                    .find(|&action| action == self.actions[player].len() || state.enables(player, action))
            };
            let decisions: Vec<Option<usize>> = lists.iter().enumerate().map(decision).collect();
            // The rows that differ only in the fair picks are mixed, with equal weights.
            let mut allowed = BTreeMap::<[usize; 3], Row>::new();
            for (joint, next) in &state.rows {
                let (mut others, mut is_allowed) = (*joint, true);
                for (player, &action) in
                    decisions.iter().enumerate().filter_map(|(own, action)| Some((own, action.as_ref()?)))
                {
                    match action == self.actions[player].len() {
                        true => others[player] = 0,
                        false => is_allowed &= state.taking[player].contains(&(action, joint[player])),
                    }
                }
                if is_allowed {
                    allowed.entry(others).or_default().extend(next);
                }
            }
            let mut number = |to: usize| {
                let key = (to, read(&memory, to));
                seen.iter().position(|other| *other == key).unwrap_or_else(|| {
                    seen.push(key);
                    seen.len() - 1
                })
            };
            mdp.push((
                index,
                allowed.values().map(|next| next.iter().map(|&(to, p)| (number(to), p)).collect()).collect(),
            ));
        }
        mdp
    }

    /// The value of `goal` when the opponents minimise it, or else maximise it.
    pub fn value(&self, mdp: &Mdp, goal: Goal, minimise: bool) -> f64 {
        let is_goal = |state: usize| state + 1 == self.states.len();
        let (steps, minimise) = match goal {
            Goal::ReachWithin(steps) | Goal::CostWithin(steps) => (steps, minimise),
            Goal::Reach => (usize::MAX, minimise),
            Goal::Avoid => return 1.0 - self.value(mdp, Goal::Reach, !minimise),
        };
        let is_cost = matches!(goal, Goal::CostWithin(_));
        let mut values: Vec<f64> = mdp.iter().map(|(state, _)| f64::from(!is_cost && is_goal(*state))).collect();
        for _ in 0..steps {
            let step = |(state, rows): &(usize, Vec<Row>)| {
                let sum = |next: &Row, value: &dyn Fn(usize) -> f64| {
                    next.iter().map(|&(to, p)| f64::from(p) * value(to)).sum::<f64>()
                };
                let means = rows.iter().map(|next| sum(next, &|to| values[to]) / sum(next, &|_| 1.0));
                let reply = means.reduce(if minimise { f64::min } else { f64::max }).expect("a row");
                reply + if is_cost { f64::from(self.states[*state].cost) } else { 0.0 }
            };
            let next: Vec<f64> = mdp.iter().map(step).collect();
            if next.iter().zip(&std::mem::replace(&mut values, next.clone())).all(|(new, old)| new - old < 1e-15) {
                break;
            }
        }
        values[0]
    }

    /// The best value of `profiles` for a coalition that maximises or minimises, and the least size that attains it.
    pub fn best(&self, profiles: &[(usize, Vec<&List>)], recall: bool, goal: Goal, maximise: bool) -> (f64, usize) {
        let (mut mdps, mut values) = (IndexSet::new(), Vec::new());
        let mut value = |lists: &[&List]| {
            let (index, is_new) = mdps.insert_full(self.under(lists, recall));
            values.extend(is_new.then(|| self.value(&mdps[index], goal, maximise)));
            values[index]
        };
        let all: Vec<(f64, usize)> = profiles.iter().map(|(size, lists)| (value(lists), *size)).collect();
        let best = all.iter().map(|entry| entry.0).reduce(if maximise { f64::max } else { f64::min }).expect("a list");
        (best, all.iter().filter(|entry| (entry.0 - best).abs() < 1e-10).map(|entry| entry.1).min().expect("the best"))
    }
}
