//! `<<C>> A` against its definition, on seeded random games: all lists, and all paths that each allows. `NSG_SEEDS=N`
//! runs more.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use crate::scratch::{KITCHEN, Scratch, assert_refused, check, each};
use crate::search::lists::{Term, for_each_list};
use crate::search::oracle::{Stack, derivatives, holds, is_nullable};

const LABELS: [&[&str]; 2] = [&["a", "b", "c"], &["d", "e"]];
const ATOMS: [&str; 4] = ["\"x\"", "\"y\"", "@0", "@1"];

/// A bit for each node of a graph.
type Set = u128;

/// The labels `g` and `h` of a node, and for each move of the unrestricted members the nodes that may follow.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    labels: [bool; 2],
    moves: Vec<Set>,
}

/// The first seven are safe or co-safe.
const FORMULAS: [&str; 10] = [
    r#"F "g""#,
    r#"G !"h""#,
    r#"!"h" U "g""#,
    r#"F<=2 "g""#,
    r#"X X !"h""#,
    r#"G ("g" => (X !"h"))"#,
    r#"(F "g") & (F "h")"#,
    r#"G F "g""#,
    r#"F G !"h""#,
    r#"(G F "h") => (G F "g")"#,
];

/// The nodes from which the members can enforce formula number `formula`, by its fixpoints.
fn winning(nodes: &[Node], formula: usize) -> Set {
    let set = |test: &dyn Fn(&Node) -> bool| (0..).zip(nodes).map(|(bit, node)| Set::from(test(node)) << bit).sum();
    let next = |target: Set| -> Set { set(&|node| node.moves.iter().any(|following| following & !target == 0)) };
    let fixpoint = |mut z: Set, step: &dyn Fn(Set) -> Set| {
        loop {
            match step(z) {
                same if same == z => return z,
                other => z = other,
            }
        }
    };
    let (g, h, all) = (set(&|node| node.labels[0]), set(&|node| node.labels[1]), set(&|_| true));
    let reach = |target: Set| fixpoint(0, &|z| target | next(z));
    match formula {
        0 => reach(g),
        1 => fixpoint(all, &|z| !h & next(z)),
        2 => fixpoint(0, &|z| g | !h & next(z)),
        3 => g | next(g | next(g)),
        4 => next(next(!h)),
        5 => fixpoint(all, &|z| !g & next(z) | next(z & !h)),
        6 => reach(g & reach(h) | h & reach(g)),
        7 => fixpoint(all, &|z| reach(g & next(z))),
        8 => fixpoint(0, &|y| fixpoint(all, &|x| next(y) | !h & next(x))),
        _ => fixpoint(all, &|z| fixpoint(0, &|y| fixpoint(all, &|x| g & next(z) | next(y) | !h & next(x)))),
    }
}

struct State {
    /// `x` and `y`, which the players observe, and then `g` and `h`.
    labels: [bool; 4],
    /// For each player and each of its choices, the actions that the choice takes. An idle player has none.
    choices: [Vec<Vec<usize>>; 2],
    /// Each pair of choices, with its successors.
    rows: Vec<([usize; 2], Vec<usize>)>,
}

struct Game {
    kind: &'static str,
    states: Vec<State>,
    /// The labels of each player, and then the commands that are its moves.
    actions: [Vec<String>; 2],
    reachable: Vec<usize>,
    text: String,
}

/// The actions of a rule, or none for the fair pick, and the mode that it sets.
type Consequent = (Vec<usize>, Option<usize>);

#[derive(Clone)]
struct List {
    rules: Vec<(Rc<Term>, Consequent)>,
    recall: bool,
    size: usize,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    Opponent,
    Unrestricted,
    Following(&'a List),
}

/// A player's mode, and with recall what is left to match of each guard.
type Memory = (usize, Vec<BTreeSet<Stack>>);

/// The product of a game with the memories of its players. Its first nodes stand for the reachable states, in order.
struct Product {
    nodes: Vec<Node>,
    states: Vec<usize>,
}

impl Game {
    fn random(rng: &mut Rng, kind: &'static str) -> Game {
        let count = rng.usize(4..7);
        let state = |index: usize| {
            let owner = usize::from(kind == "smg" && rng.u8(..3) == 0);
            let is_deadlock = index > 0 && kind != "pomdp" && rng.u8(..12) == 0;
            let choices = [0, 1].map(|player| {
                let moves =
                    !is_deadlock && if kind == "csg" { player == 0 || rng.u8(..4) > 0 } else { player == owner };
                let (labels, kept) = (0..LABELS[player].len(), rng.usize(..LABELS[player].len()));
                let own = labels.filter(|&label| moves && (kind == "pomdp" || label == kept || rng.u8(..3) > 0));
                Vec::from_iter(own.map(|label| vec![label]))
            });
            let [own, others] = choices.each_ref().map(|own| 0..own.len().max(1));
            let pairs = own.flat_map(|one| others.clone().map(move |other| [one, other]));
            let mut successors = || {
                let drawn =
                    (0..[1, 1, 2][rng.usize(..3)]).map(|_| if is_deadlock { index } else { rng.usize(..count) });
                Vec::from_iter(BTreeSet::from_iter(Vec::from_iter(drawn)))
            };
            let rows = pairs.map(|pair| (pair, successors())).collect();
            State {
                labels: [rng.bool(), rng.bool(), index > 0 && rng.bool(), index > 0 && rng.u8(..3) == 0],
                choices,
                rows,
            }
        };
        let actions = LABELS.map(|labels| Vec::from_iter(labels.iter().map(|label| label.to_string())));
        let states = (0..count).map(state).collect();
        let mut game = Game { kind, states, actions, reachable: Vec::new(), text: String::new() };
        if matches!(kind, "mdp" | "smg") && !game.states[0].choices[0].is_empty() && rng.bool() {
            game.repeat_a_label(rng);
        }
        let mut reachable = IndexSet::from([0]);
        for _ in 0..count {
            let rows = reachable.clone().into_iter().flat_map(|state: usize| &game.states[state].rows);
            reachable.extend(rows.flat_map(|row| row.1.clone()));
        }
        Game { reachable: reachable.into_iter().collect(), text: game.model(), ..game }
    }

    /// Makes the first two commands of the model differ only in their successors, so that both are moves.
    fn repeat_a_label(&mut self, rng: &mut Rng) {
        let (count, State { choices: [choices, _], rows, .. }) = (self.states.len(), &mut self.states[0]);
        let (label, first) = (choices[0][0], self.actions[0].len());
        choices.splice(..1, [vec![label, first], vec![label, first + 1]]);
        let others = Vec::from_iter((0..count).filter(|state| !rows[0].1.contains(state)));
        rows.insert(1, ([0, 0], vec![others[rng.usize(..others.len())]]));
        rows.iter_mut().enumerate().for_each(|(index, row)| row.0[0] = index);
        self.actions[0].extend(["m#1".into(), "m#2".into()]);
    }

    fn spelled(&self, test: impl Fn(usize) -> bool) -> String {
        format!("(false{})", each(self.states.len(), |s| if test(s) { format!(" | s={s}") } else { String::new() }))
    }

    fn model(&self) -> String {
        let mut text = format!("{}\nmodule m s : [0..{}];\n", self.kind, self.states.len() - 1);
        for (index, State { choices, rows, .. }) in self.states.iter().enumerate() {
            for (pair, successors) in rows.iter().filter(|_| choices.iter().any(|own| !own.is_empty())) {
                let labels = (0..2).filter_map(|player| Some(LABELS[player][choices[player].get(pair[player])?[0]]));
                let updates = Vec::from_iter(successors.iter().map(|to| format!("1/{} : (s'={to})", successors.len())));
                text += &format!("[{}] s={index} -> {};\n", Vec::from_iter(labels).join(","), updates.join(" + "));
            }
        }
        for (player, labels) in LABELS[..self.players()].iter().enumerate() {
            let commands = each(labels.len(), |label| {
                let is_enabled = |state: usize| self.kind == "csg" && self.enables(state, player, label);
                format!("[{}] {} -> true;\n", labels[label], self.spelled(is_enabled))
            });
            text += &if self.kind == "csg" { format!("endmodule module of{player}\n{commands}") } else { commands };
        }
        text += "endmodule\n";
        text += match self.kind {
            "csg" => "player p of0 endplayer player q of1 endplayer\n",
            "smg" => "player p [a], [b], [c] endplayer player q [d], [e] endplayer\n",
            _ => "",
        };
        for (index, name) in ["x", "y", "g", "h"].into_iter().enumerate() {
            let keyword = if self.kind == "pomdp" && index < 1 { "observable" } else { "label" };
            text += &format!("{keyword} \"{name}\" = {};\n", self.spelled(|state| self.states[state].labels[index]));
        }
        text + &each(self.players(), |player| format!("observe {} : \"x\", \"y\";\n", player + 1))
    }

    fn players(&self) -> usize {
        if matches!(self.kind, "smg" | "csg") { 2 } else { 1 }
    }

    fn enables(&self, state: usize, player: usize, action: usize) -> bool {
        self.states[state].choices[player].iter().any(|choice| choice.contains(&action))
    }

    /// Whether `rules` end as the definition demands.
    fn admits(&self, player: usize, rules: &[(Rc<Term>, Consequent)]) -> bool {
        let moving = self.reachable.iter().filter(|&&state| !self.states[state].choices[player].is_empty());
        let is_always_enabled = |label| moving.clone().all(|&state| self.enables(state, player, label));
        let names_command = rules.iter().flat_map(|rule| &rule.1.0).any(|&action| action >= LABELS[player].len());
        let is_free = names_command || !(0..LABELS[player].len()).any(is_always_enabled);
        is_free || rules[rules.len() - 1].1.0.iter().all(|&label| is_always_enabled(label))
    }

    /// Every list of `player` up to `size` that the `options` of a search allow.
    fn lists(&self, player: usize, size: usize, options: &str) -> Vec<List> {
        let (actions, has) = (self.actions[player].len(), |option| options.contains(option));
        let support = |bits: usize| Vec::from_iter((0..actions).filter(|action| bits >> action & 1 == 1));
        let supports = (1..1 << actions).map(support).filter(|own| own.len() == 1 || has("randomised"));
        let modes = &[None, Some(0), Some(1)][..if has("modes") { 3 } else { 1 }];
        let with_modes = |own: Vec<usize>| modes.iter().map(move |&mode| (own.clone(), mode));
        let mut consequents: Vec<Consequent> = supports.flat_map(with_modes).collect();
        let before_last = consequents.len();
        consequents.extend(has("fallback").then(Vec::new).into_iter().flat_map(with_modes));
        let lasts = Vec::from_iter((0..consequents.len()).filter(|&own| consequents[own].0.len() < 2));
        let mut lists = Vec::new();
        for guards in 1..=size {
            for_each_list((modes.len() + 1, before_last, &lasts), guards, has("recall"), &mut |list| {
                let rules = Vec::from_iter(list.iter().map(|(guard, own)| (guard.clone(), consequents[*own].clone())));
                let own = guards + rules.iter().filter(|rule| rule.1.1.is_some()).count();
                if own <= size && self.admits(player, &rules) {
                    lists.push(List { rules, recall: has("recall"), size: own });
                }
                true
            });
        }
        lists
    }

    /// `list` as the strategy `name`, with the line `hole` before its last rule.
    fn declaration(&self, name: &str, player: usize, list: &List, hole: &str) -> String {
        let rules = each(list.rules.len(), |index| {
            let (guard, (actions, mode)) = &list.rules[index];
            let sides = actions.iter().map(|&own| format!("1/{} : {}", actions.len(), self.actions[player][own]));
            let play = if actions.is_empty() { "*".into() } else { Vec::from_iter(sides).join(" + ") };
            let then = mode.map_or(String::new(), |mode| format!(" then @{mode}"));
            let hole = if index + 1 == list.rules.len() { hole } else { "" };
            format!("{hole}{} -> {play}{then}; ", guard.text(&ATOMS.map(String::from)))
        });
        format!("strategy {name} for {} {rules}endstrategy\n", player + 1)
    }

    /// The consequent of the rule of `list` that decides in `state`, which `memory` has read.
    fn decision<'l>(&self, state: usize, player: usize, list: &'l List, memory: &Memory) -> Option<&'l Consequent> {
        let State { labels, choices, .. } = &self.states[state];
        let decides = |(index, (guard, (actions, _))): &(usize, &(Rc<Term>, Consequent))| {
            let matches = match list.recall {
                true => memory.1[*index].iter().any(|stack| stack.iter().all(|term| is_nullable(term))),
                false => holds(guard, &[labels[0], labels[1], memory.0 == 0, memory.0 == 1]),
            };
            matches && !choices[player].is_empty() && actions.iter().all(|&own| self.enables(state, player, own))
        };
        list.rules.iter().enumerate().find(decides).map(|(_, rule)| &rule.1)
    }

    fn product(&self, members: [Member; 2]) -> Product {
        let lists = members.map(|member| if let Member::Following(list) = member { Some(list) } else { None });
        let enter = |state: usize, memories: &[Memory; 2]| {
            let read = |stacks: &BTreeSet<Stack>| {
                stacks.iter().flat_map(|stack| derivatives(stack, &self.states[state].labels)).collect()
            };
            (state, memories.each_ref().map(|(mode, guards)| (*mode, guards.iter().map(read).collect())))
        };
        let start = lists.map(|list| {
            let rules = list.iter().filter(|list| list.recall).flat_map(|list| &list.rules);
            (0, rules.map(|rule| [vec![rule.0.clone()]].into()).collect())
        });
        let mut seen: Vec<(usize, [Memory; 2])> = self.reachable.iter().map(|&state| enter(state, &start)).collect();
        let mut nodes = Vec::new();
        while let Some((state, mut memories)) = seen.get(nodes.len()).cloned() {
            let State { labels, choices, rows } = &self.states[state];
            let decisions = [0, 1].map(|player| self.decision(state, player, lists[player]?, &memories[player]));
            for (memory, decision) in memories.iter_mut().zip(decisions) {
                memory.0 = decision.and_then(|own| own.1).unwrap_or(memory.0);
            }
            let allows = |player: usize, choice: usize| {
                let takes = |actions: &[usize]| actions.iter().any(|own| choices[player][choice].contains(own));
                decisions[player].is_none_or(|(actions, _)| actions.is_empty() || takes(actions))
            };
            let mut moves = BTreeMap::<_, Set>::new();
            for (pair, successors) in rows.iter().filter(|(pair, _)| allows(0, pair[0]) && allows(1, pair[1])) {
                let own = [0, 1].map(|player| matches!(members[player], Member::Unrestricted).then_some(pair[player]));
                for next in successors.iter().map(|&to| enter(to, &memories)) {
                    let number = seen.iter().position(|other| *other == next).unwrap_or(seen.len());
                    seen.extend((number == seen.len()).then_some(next));
                    *moves.entry(own).or_default() |= 1 << number;
                }
            }
            nodes.push(Node { labels: [labels[2], labels[3]], moves: moves.into_values().collect() });
        }
        Product { nodes, states: seen.into_iter().map(|node| node.0).collect() }
    }

    /// Asserts that `operator` holds in just those reachable states that `expected` has, and gives its result.
    fn agree(&self, declarations: &str, operator: &str, expected: Set) -> Value {
        let holds =
            |state| self.reachable.iter().position(|&own| own == state).is_some_and(|at| expected >> at & 1 == 1);
        let text = format!("{declarations}{operator};\nfilter(forall, ({operator}) <=> {});", self.spelled(holds));
        let (status, mut document) = check(&self.text, &text, &["--smallest"]);
        let [here, everywhere] = [0, 1].map(|index| document["runs"][0]["results"][index].take());
        let context = format!("{}{text}\n{}", self.text, document["diagnostics"]);
        assert_eq!((status, &here["value"], &everywhere["value"]), (0, &json!(holds(0)), &json!(true)), "{context}");
        here
    }

    /// Asserts that `product` has the path `trace`, and that formula number `formula` fails on it however it goes on.
    fn assert_refutes(&self, trace: &Value, product: &Product, formula: usize) {
        let state = |step: &Value| step["state"].as_str().unwrap()[2..].parse::<usize>().unwrap();
        let states = Vec::from_iter(trace["steps"].as_array().unwrap().iter().map(state));
        let cycle = trace["loops_to"].as_u64().map(|step| step as usize);
        let mut node = 0;
        assert_eq!(states[0], 0);
        for next in states[1..].iter().chain(cycle.iter().flat_map(|&start| states[start..].iter().cycle().take(40))) {
            let follows = |to: &usize| product.nodes[node].moves[0] >> to & 1 == 1 && product.states[*to] == *next;
            node = (0..product.nodes.len()).find(follows).unwrap_or_else(|| panic!("{trace}\n{}", self.text));
        }
        // After a finite path come four nodes, one for each labelling, among which the coalition may pick.
        let free = Vec::from_iter((0..4).map(|own| 1 << (states.len() + own)));
        let step = |(index, &state): (usize, &usize)| Node {
            labels: [2, 3].map(|label| self.states[state].labels[label]),
            moves: Some(index + 1)
                .filter(|&next| next < states.len())
                .or(cycle)
                .map_or(free.clone(), |to| vec![1 << to]),
        };
        let continuations = (0..4).map(|bits| Node { labels: [bits & 1 == 1, bits > 1], moves: free.clone() });
        let nodes = Vec::from_iter(states.iter().enumerate().map(step).chain(continuations));
        assert_eq!(winning(&nodes, formula) & 1, 0, "{trace}\n{}", self.text);
    }
}

/// Runs `test` on games of these `kinds` in turn. It says how each of its questions came out, and both must be common.
fn on_random_games(kinds: &[&'static str], test: impl Fn(&mut Rng, &Game, usize) -> Vec<bool>) {
    let mut verdicts = Vec::new();
    for seed in 0..std::env::var("NSG_SEEDS").map_or(24, |count| count.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed as u64);
        let game = Game::random(rng, kinds[seed % kinds.len()]);
        verdicts.extend(test(rng, &game, seed / kinds.len()));
    }
    let holding = verdicts.iter().filter(|&&holds| holds).count();
    assert!(holding.min(verdicts.len() - holding) * 8 > verdicts.len(), "{holding} of {} hold", verdicts.len());
}

/// A list with coins, fair picks, and modes or recall.
fn random_list(rng: &mut Rng, game: &Game, player: usize) -> List {
    let (size, options) = [(3, "fallback"), (2, "randomised"), (3, "modes fallback"), (5, "recall")][rng.usize(..4)];
    let lists = game.lists(player, size, options);
    lists[rng.usize(..lists.len())].clone()
}

#[test]
fn declared_strategies_hold_on_all_paths_or_come_with_one_that_fails() {
    on_random_games(&["mdp", "smg", "csg"], |rng, game, _| {
        let (own, other) = (random_list(rng, game, 0), random_list(rng, game, 1));
        let (coalition, declared, partner) = match game.players() == 2 && rng.bool() {
            true => ("1=own, 2=other", game.declaration("other", 1, &other, ""), Member::Following(&other)),
            false => ("1=own", String::new(), Member::Opponent),
        };
        let declared = declared + &game.declaration("own", 0, &own, "");
        let product = game.product([Member::Following(&own), partner]);
        let verdict = |formula: usize| {
            let expected = winning(&product.nodes, formula);
            let result = game.agree(&declared, &format!("<<{coalition}>> A [ {} ]", FORMULAS[formula]), expected);
            assert_eq!(result.get("trace").is_none(), expected & 1 == 1);
            result.get("trace").into_iter().for_each(|trace| game.assert_refutes(trace, &product, formula));
            expected & 1 == 1
        };
        (0..FORMULAS.len()).map(verdict).collect()
    });
}

#[test]
fn unrestricted_members_win_where_the_fixpoints_of_atl_say() {
    on_random_games(&["mdp", "smg", "csg"], |rng, game, _| {
        let other = random_list(rng, game, 1);
        let (coalition, declared, partner) = match rng.u8(..3) {
            0 if game.players() == 2 => {
                ("1, 2=other", game.declaration("other", 1, &other, ""), Member::Following(&other))
            }
            1 => ("*", String::new(), Member::Unrestricted),
            _ => ("1", String::new(), Member::Opponent),
        };
        let nodes = game.product([Member::Unrestricted, partner]).nodes;
        let verdict = |formula: usize| {
            let expected = winning(&nodes, formula);
            game.agree(&declared, &format!("<<{coalition}>> A [ {} ]", FORMULAS[formula]), expected);
            expected & 1 == 1
        };
        (0..if game.kind == "csg" { 7 } else { FORMULAS.len() }).map(verdict).collect()
    });
}

/// Compares a search with the `profiles` that it ranges over, each with its size, on some formulas.
fn agree_with_all(
    rng: &mut Rng,
    game: &Game,
    (declared, coalition): (&str, &str),
    profiles: &[(usize, [Member; 2])],
) -> Vec<bool> {
    let mut least_sizes = IndexMap::<Vec<Node>, usize>::new();
    for &(size, members) in profiles {
        let least = least_sizes.entry(game.product(members).nodes).or_insert(size);
        *least = size.min(*least);
    }
    let verdict = |formula: usize| {
        let wins = Vec::from_iter(least_sizes.iter().map(|(nodes, &size)| (winning(nodes, formula), size)));
        let operator = format!("{coalition} A [ {} ]", FORMULAS[formula]);
        let result = game.agree(declared, &operator, wins.iter().fold(0, |any, own| any | own.0));
        let found = result["strategies"].as_array().unwrap().iter().map(|own| own["size"].as_u64().unwrap() as usize);
        let least = wins.iter().filter(|own| own.0 & 1 == 1).map(|own| own.1).min();
        assert_eq!(found.reduce(|a, b| a + b), least, "{}{declared}{operator}", game.text);
        least.is_some()
    };
    rng.choose_multiple(0..FORMULAS.len(), 5).into_iter().map(verdict).collect()
}

#[test]
fn a_search_finds_the_smallest_of_all_lists_that_win() {
    let kinds = [
        (4, ""),
        (3, ", fallback"),
        (2, ", randomised"),
        (3, ", modes<=2"),
        (5, ", recall"),
        (2, ", randomised, fallback"),
        (2, ", modes<=2, randomised, fallback"),
        (4, ", recall, randomised, fallback"),
    ];
    on_random_games(&["mdp", "smg", "csg"], |rng, game, round| {
        let (size, options) = kinds[round % kinds.len()];
        let lists = game.lists(0, size, options);
        let profiles =
            Vec::from_iter(lists.iter().map(|list| (list.size, [Member::Following(list), Member::Opponent])));
        agree_with_all(rng, game, ("", &format!("<<1>>{{size<={size}{options}}}")), &profiles)
    });
}

#[test]
fn a_search_goes_with_partners_and_sketches() {
    on_random_games(&["smg", "csg"], |rng, game, round| {
        let options = ["", ", fallback"][round / 3 % 2];
        let (lists, partners) = (game.lists(0, 2, options), game.lists(1, 2, options));
        match round % 3 {
            0 => {
                let other = random_list(rng, game, 1);
                let profile = |list| [Member::Following(list), Member::Following(&other)];
                let profiles = Vec::from_iter(lists.iter().map(|list| (list.size, profile(list))));
                let coalition = format!("<<1, 2=other>>{{size<=2{options}}}");
                agree_with_all(rng, game, (&game.declaration("other", 1, &other, ""), &coalition), &profiles)
            }
            1 => {
                let pairs = lists.iter().flat_map(|own| partners.iter().map(move |other| [own, other]));
                let profiles = pairs.map(|pair| (pair[0].size + pair[1].size, pair.map(Member::Following)));
                agree_with_all(rng, game, ("", &format!("<<1,2>>{{size<=2{options}}}")), &Vec::from_iter(profiles))
            }
            _ => {
                let mut sketches = game.lists(0, 2, "randomised fallback");
                sketches.retain(|own| own.rules.len() == 2 && own.rules[0].1.0.len() > 1);
                let sketch = &sketches[rng.usize(..sketches.len())];
                let filled = |list: &List| {
                    let rules = [&sketch.rules[..1], &list.rules[..list.rules.len() - 1], &sketch.rules[1..]].concat();
                    List { rules, recall: false, size: list.size + 1 }
                };
                let lists = Vec::from_iter(game.lists(0, 3, "fallback").iter().map(filled));
                let profile = |list| [Member::Following(list), Member::Opponent];
                let profiles = Vec::from_iter(lists.iter().map(|list| (list.size, profile(list))));
                let declared = game.declaration("own", 0, sketch, "...; ");
                agree_with_all(rng, game, (&declared, "<<1=own>>{size<=4}"), &profiles)
            }
        }
    });
}

#[test]
fn it_combines_with_against_subjective_and_an_unrestricted_partner() {
    on_random_games(&["smg", "csg"], |rng, game, round| {
        let options = ["", ", fallback", ", randomised"][round / 3 % if round % 3 == 2 { 2 } else { 3 }];
        let (lists, mut replies) = (game.lists(0, 2, options), game.lists(1, 2, ["", "fallback"][round / 3 % 2]));
        let memory = &Memory::default();
        let decides = |list: &List, state: usize| game.decision(state, 1, list, memory).is_some();
        let has_choice = |state: &&usize| game.states[**state].choices[1].len() > 1;
        replies.retain(|list| game.reachable.iter().filter(has_choice).all(|&state| decides(list, state)));
        let (coalition, partners) = match round % 3 {
            0 => (
                format!("<<1>>{{size<=2{options}}} against <<2>>{{size<=2{}}}", ["", ", fallback"][round / 3 % 2]),
                replies.iter().map(Member::Following).collect(),
            ),
            1 => (format!("<<1>>{{size<=2{options}, subjective}}"), vec![Member::Opponent]),
            _ => (format!("<<1 with {{size<=2{options}}}, 2>>"), vec![Member::Unrestricted]),
        };
        let view = |&state: &usize| (&game.states[state].labels[..2], &game.states[state].choices[0]);
        let starts = |at: usize| {
            let is_alike = |other: usize| round % 3 == 1 && view(&game.reachable[at]) == view(&game.reachable[other]);
            (0..game.reachable.len()).map(|other| Set::from(other == at || is_alike(other)) << other).sum::<Set>()
        };
        let products = |list| partners.iter().map(|&own| game.product([Member::Following(list), own]).nodes).collect();
        let products: IndexSet<Vec<Vec<Node>>> = lists.iter().map(products).collect();
        let verdict = |formula: usize| {
            let against_all = |all: &Vec<Vec<Node>>| all.iter().fold(Set::MAX, |set, own| set & winning(own, formula));
            let wins = Vec::from_iter(products.iter().map(against_all));
            let holds = |at| Set::from(wins.iter().any(|own| starts(at) & !own == 0)) << at;
            let expected = (0..game.reachable.len()).map(holds).sum();
            game.agree("", &format!("{coalition} A [ {} ]", FORMULAS[formula]), expected);
            expected & 1 == 1
        };
        let formulas = if game.kind == "csg" && round % 3 == 2 { 7 } else { FORMULAS.len() };
        rng.choose_multiple(0..formulas, 4).into_iter().map(verdict).collect()
    });
}

/// Whether, after one history of observations that leaves these `states` possible, some actions reach `g` within
/// `steps` if `reaches`, and otherwise avoid `h` for so long.
fn wins_unseen(game: &Game, mut states: Vec<usize>, reaches: bool, steps: usize) -> bool {
    states.retain(|&state| !(reaches && game.states[state].labels[2]));
    if states.is_empty() || !reaches && states.iter().any(|&state| game.states[state].labels[3]) {
        return states.is_empty();
    } else if steps == 0 {
        return !reaches;
    }
    (0..LABELS[0].len()).any(|action| {
        let following = states.iter().flat_map(|&state| &game.states[state].rows[action].1);
        let parts: (Vec<_>, Vec<_>) = following.partition(|&&state| game.states[state].labels[0]);
        [parts.0, parts.1].into_iter().all(|part| wins_unseen(game, part, reaches, steps - 1))
    })
}

#[test]
fn on_a_pomdp_an_unrestricted_player_sees_only_the_observables() {
    on_random_games(&["pomdp"], |_, game, _| {
        let verdict = |(reaches, steps): (bool, usize)| {
            let wins = |(at, &state)| Set::from(wins_unseen(game, vec![state], reaches, steps)) << at;
            let expected = game.reachable.iter().enumerate().map(wins).sum();
            let [operator, target] = if reaches { ["F", "\"g\""] } else { ["G", "!\"h\""] };
            game.agree("", &format!("<<1>> A [ {operator}<={steps} {target} ]"), expected);
            // There are at most 64 sets of states, so a longer bound is as good as none.
            let same = format!("(<<1>> A [ {operator} {target} ]) <=> (<<1>> A [ {operator}<=64 {target} ])");
            game.agree("", &same, Set::MAX);
            expected & 1 == 1
        };
        [(true, 1), (true, 4), (false, 4)].map(verdict).into()
    });
}

/// A prize is behind one of two doors, and the player cannot see which.
const DOORS: &str = r#"pomdp observable "open" = s>2;
    module m s : [0..4];
        [left] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=2); [right] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=2);
        [left] s=1 -> (s'=3); [right] s=1 -> true; [right] s=2 -> (s'=3); [left] s=2 -> true;
        [left] s>2 -> true; [right] s>2 -> true;
    endmodule
    strategy toss for 1 true -> 1/2 : left + 1/2 : right; true -> left; endstrategy
    strategy stubborn for 1 true -> left then @1; endstrategy"#;

#[test]
fn memory_wins_on_every_path_where_a_coin_wins_almost_surely() {
    let value = |property: &str| Scratch::new(DOORS).result("m.nsg", property)["value"].take();
    assert_eq!(value("<<1=toss>> P>=1 [ F s=3 ] & !(<<1=toss>> A [ F s=3 ])"), true);
    assert_eq!(value("<<1>>{unbounded, randomised, fallback} A [ F s=3 ]"), false);
    assert_eq!(value("<<1>>{unbounded, modes<=2} A [ F s=3 ]"), true);
    assert_eq!(value("<<1>> A [ F<=3 s=3 ] & !(<<1>> A [ F<=2 s=3 ])"), true);
}

#[test]
fn a_trace_goes_on_under_declared_strategies_with_their_rules_and_modes() {
    let trace = Scratch::new(DOORS).result("m.nsg", "A [ G (s=2 => <<1=stubborn>> A [ F s=3 ]) ]")["trace"].take();
    let step = |step: &Value| json!([step["state"], step["modes"][0]["mode"], step["moves"][0]["rule"]]);
    let steps = Value::from_iter(trace["steps"].as_array().unwrap().iter().map(step));
    assert_eq!(steps, json!([["s=0", null, null], ["s=2", 0, 1], ["s=2", 1, 1]]));
    assert_eq!(trace["loops_to"], 2);
}

#[test]
fn no_report_has_a_number_for_it() {
    let scratch = Scratch::new(DOORS);
    for (coalition, said) in [
        ("<<1=stubborn>>", "back to step"),
        ("<<1>>{size<=6, modes<=2}", "some path fails"),
        ("<<1>>{size<=2, modes<=2}", "the size is too small"),
        ("<<1=stubborn>>{subjective}", "false"),
        ("<<1>>{size<=6, modes<=2, subjective}", "some path fails"),
        ("<<1>>{size<=2}", "succeeds on every path, at any size"),
    ] {
        let property = format!("{coalition} A [ F s=3 ]");
        let text = scratch.output("check m.nsg --explain --smallest --front --html out.html -p", &[&property]);
        for report in [text, scratch.read("out.html")] {
            assert!(report.contains(said), "{report}");
            for word in ["probabilit", "guarantee", "least", "greatest", "threshold", "unrestricted:", ", value"] {
                assert!(!report.contains(word), "{word} in {report}");
            }
        }
        let result = scratch.result("m.nsg --explain", &property);
        for field in ["lower", "upper", "guarantee", "least", "greatest", "unrestricted"] {
            assert!(result[field].is_null() && result["explanation"]["value"].is_null(), "{result}");
        }
    }
}

#[test]
fn what_is_unsupported_is_refused_by_name() {
    for (property, cause) in [
        ("<<1>> E [ F s=3 ]", "`<<…>> E` is unsupported"),
        ("[[1]] A [ F s=3 ]", "`[[…]] A` is unsupported"),
        ("[[1]] E [ F s=3 ]", "`[[…]] E` is unsupported"),
        ("<<1>> A [ G F s=3 ]", "LTL beyond safe and co-safe formulas"),
        ("<<1=toss>> (A [ F s=3 ] & P>0 [ X s=1 ])", "among several objectives"),
    ] {
        assert_refused(check(DOORS, property, &[]), cause);
    }
    let scratch = Scratch::new(DOORS);
    scratch.refuses("simulate m.nsg -p", &["<<1=toss>> A [ F s=3 ]"], "`<<…>> A` cannot be simulated");
    scratch.refuses("synth m.nsg -p", &["<<1>> A [ F s=3 ]"], "`<<…>> A` has no value");
    let table = ["<<1>> A [ F \"fish\" ]"];
    Scratch::new(KITCHEN).refuses("export m.nsg --emit csv -p", &table, "`<<…>> A` is unsupported");
}

#[test]
fn an_export_keeps_the_chances_and_states_no_weaker_question() {
    let text = Scratch::new(DOORS).output("export m.nsg -f prism -p", &["<<1>>{size<=6, modes<=2} A [ F s=3 ]"]);
    assert!(text.contains("strategy found_1") && text.contains("1/2 :") && !text.contains("// property:"), "{text}");
}
