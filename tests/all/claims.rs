//! `A`, `E` and knowledge against their definitions, and the traces that come with them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::scratch::{Scratch, each};

const STATES: usize = 6;
const ALL: Set = (1 << STATES) - 1;

/// A bit for each value of `s`.
type Set = u8;

fn check(model: &str, properties: &[&str]) -> Value {
    let options = properties.iter().flat_map(|property| ["-p", property]);
    let (status, document) = Scratch::new(model).check(&Vec::from_iter(["m.nsg"].into_iter().chain(options)));
    assert!(matches!(status, 0 | 3), "{document:#}");
    document
}

fn result(model: &str, property: &str) -> Value {
    check(model, &[property])["runs"][0]["results"][0].take()
}

/// The values of the one variable along a trace, and where it loops to.
fn route(result: &Value) -> Option<(Vec<usize>, Option<usize>)> {
    let state = |step: &Value| step["state"].as_str().unwrap().strip_prefix("s=").unwrap().parse().unwrap();
    let trace = result.get("trace")?;
    Some((trace["steps"].as_array()?.iter().map(state).collect(), trace["loops_to"].as_u64().map(|to| to as usize)))
}

fn set(test: impl Fn(usize) -> bool) -> Set {
    (0..STATES).map(|state| Set::from(test(state)) << state).sum()
}

fn has(set: Set, state: usize) -> bool {
    set >> state & 1 == 1
}

fn spelled(set: Set) -> String {
    format!("(false{})", (0..STATES).filter(|&s| has(set, s)).map(|s| format!(" | s={s}")).collect::<String>())
}

#[derive(Clone, Debug)]
struct System {
    kind: &'static str,
    /// By state and action, two outcomes.
    moves: Vec<Vec<(usize, usize)>>,
    /// Two atoms for each player. Only a csg has the second and third, who have no choice.
    sees: [[Set; 2]; 3],
}

impl System {
    fn text(&self) -> String {
        let players = match self.kind {
            "smg" => "player p m, [a0], [a1] endplayer",
            "csg" => {
                "player p m endplayer player q n endplayer player r o endplayer module n endmodule module o endmodule"
            }
            _ => "",
        };
        let mut text = format!("{} {players} module m s : [0..{}];\n", self.kind, STATES - 1);
        for (state, moves) in self.moves.iter().enumerate() {
            for (action, (one, other)) in moves.iter().enumerate() {
                text += &format!("[a{action}] s={state} -> 0.5 : (s'={one}) + 0.5 : (s'={other});\n");
            }
        }
        let observe =
            |player: usize| format!("observe {} : {};", player + 1, self.sees[player].map(spelled).join(", "));
        text + "endmodule " + &each(self.players(), observe)
    }

    fn players(&self) -> usize {
        match self.kind {
            "dtmc" => 0,
            "csg" => 3,
            _ => 1,
        }
    }

    fn alike(&self, player: usize, a: usize, b: usize) -> bool {
        let same_moves = player > 0 || self.moves[a].len() == self.moves[b].len();
        same_moves && self.sees[player].iter().all(|&atom| has(atom, a) == has(atom, b))
    }

    /// Where `function` says that `group` knows what `holds`.
    fn known(&self, function: &str, group: &[usize], holds: Set) -> Set {
        let throughout = |holds: Set, alike: &dyn Fn(usize, usize) -> bool| {
            set(|a| (0..STATES).all(|b| !has(self.reachable(), b) || !alike(a, b) || has(holds, b)))
        };
        let everybody = |holds| throughout(holds, &|a, b| group.iter().any(|&player| self.alike(player, a, b)));
        match function {
            "knows" => everybody(holds),
            "knows_together" => throughout(holds, &|a, b| group.iter().all(|&player| self.alike(player, a, b))),
            _ => fixpoint(ALL, |z| everybody(holds & z)),
        }
    }

    /// A deadlock stays where it is.
    fn successors(&self, state: usize) -> Set {
        let targets = self.moves[state].iter().map(|(one, other)| 1 << one | 1 << other);
        targets.reduce(|a, b| a | b).unwrap_or(1 << state)
    }

    fn reachable(&self) -> Set {
        fixpoint(1, |seen| seen | set(|to| (0..STATES).any(|from| has(seen, from) && has(self.successors(from), to))))
    }

    fn next(&self, all: bool, target: Set) -> Set {
        set(|state| if all { self.successors(state) & !target == 0 } else { self.successors(state) & target != 0 })
    }
}

fn fixpoint(start: Set, step: impl Fn(Set) -> Set) -> Set {
    (0..=STATES).fold(start, |set, _| step(set))
}

#[derive(Clone, Debug)]
enum Claim {
    Atom(Set),
    Not(Box<Claim>),
    Both(Box<[Claim; 2]>),
    Implies(Box<[Claim; 2]>),
    /// A function, and the players from which its group is taken.
    Knows(&'static str, Set, Box<Claim>),
    /// For all paths or for some, an operator and its operands. A unary one takes the second.
    Paths(bool, &'static str, Box<[Claim; 2]>),
}

impl Claim {
    /// How it is written, and where it holds.
    fn meaning(&self, system: &System) -> (String, Set) {
        let each = |operands: &[Claim; 2]| operands.each_ref().map(|operand| operand.meaning(system));
        match self {
            Claim::Atom(set) => (spelled(*set), *set),
            Claim::Not(claim) => {
                let (text, holds) = claim.meaning(system);
                (format!("(!{text})"), ALL & !holds)
            }
            Claim::Knows(function, players, claim) => {
                let (text, holds) = claim.meaning(system);
                let group = Vec::from_iter((0..system.players()).filter(|&player| has(*players, player)));
                let names = Vec::from_iter(group.iter().map(|player| (player + 1).to_string())).join(",");
                (format!("{function}({{{names}}}, {text})"), system.known(function, &group, holds))
            }
            Claim::Both(operands) => {
                let [(left, a), (right, b)] = each(operands);
                (format!("({left} & {right})"), a & b)
            }
            Claim::Implies(operands) => {
                let [(left, a), (right, b)] = each(operands);
                (format!("({left} => {right})"), ALL & !a | b)
            }
            Claim::Paths(all, operator, operands) => {
                let ([(left, a), (right, b)], next) = (each(operands), |set| system.next(*all, set));
                let holds = match *operator {
                    "X" => next(b),
                    "F" => fixpoint(0, |z| b | next(z)),
                    "G" => fixpoint(ALL, |z| b & next(z)),
                    "F<=2" => b | next(b | next(b)),
                    "G[1,2]" => next(b & next(b)),
                    "U" => fixpoint(0, |z| b | a & next(z)),
                    "U>=1" => a & next(fixpoint(0, |z| b | a & next(z))),
                    "W" => fixpoint(ALL, |z| b | a & next(z)),
                    _ => fixpoint(ALL, |z| b & (a | next(z))),
                };
                let left = if operator.starts_with(['X', 'F', 'G']) { "" } else { &left };
                (format!("{} [ {left} {operator} {right} ]", if *all { "A" } else { "E" }), holds)
            }
        }
    }
}

fn systems() -> impl Strategy<Value = System> {
    let moves = vec(vec((0..STATES, 0..STATES), 0..3), STATES).prop_filter("moves", |moves| moves[0].len() == 2);
    (prop::sample::select(&["dtmc", "mdp", "smg", "csg", "csg"]), moves, prop::array::uniform3([0..=ALL, 0..=ALL]))
        .prop_map(|(kind, moves, sees)| System { kind, moves, sees })
}

fn claims() -> impl Strategy<Value = Claim> {
    (0..=ALL).prop_map(Claim::Atom).prop_recursive(3, 12, 2, |claim| {
        let two = || [claim.clone(), claim.clone()].prop_map(Box::new);
        let operators = prop::sample::select(&["X", "F", "G", "F<=2", "G[1,2]", "U", "U>=1", "W", "R"]);
        let functions = prop::sample::select(&["knows", "knows_together", "knows_commonly"]);
        prop_oneof![
            1 => claim.clone().prop_map(|claim| Claim::Not(Box::new(claim))),
            4 => (functions, 0..=ALL, claim.clone())
                .prop_map(|(function, players, claim)| Claim::Knows(function, players, Box::new(claim))),
            1 => two().prop_map(Claim::Both),
            1 => two().prop_map(Claim::Implies),
            6 => (any::<bool>(), operators, two()).prop_map(|(all, operator, two)| Claim::Paths(all, operator, two)),
        ]
    })
}

fn assert_replays(system: &System, result: &Value) {
    let Some((states, cycle)) = route(result) else { return };
    assert_eq!(states[0], 0);
    for (index, next) in states[1..].iter().chain(cycle.map(|cycle| &states[cycle])).enumerate() {
        let (step, moves) = (&result["trace"]["steps"][index], &system.moves[states[index]]);
        match step["moves"][0]["action"].as_str() {
            Some(action) => {
                let (one, other) = moves[action[1..].parse::<usize>().unwrap()];
                assert!([one, other].contains(next), "{result}");
            }
            None => assert!(moves.is_empty() && *next == states[index] && step["labels"] == json!(["deadlock"])),
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn claims_agree_with_naive_fixpoints_and_their_traces_replay(system in systems(), claims in vec(claims(), 20)) {
        let meanings: Vec<_> = claims.iter().map(|claim| claim.meaning(&system)).collect();
        let everywhere = |(text, holds): &(String, Set)| format!("filter(forall, {text} <=> {})", spelled(*holds));
        let texts: Vec<String> = meanings.iter().flat_map(|meaning| [meaning.0.clone(), everywhere(meaning)]).collect();
        let report = check(&system.text(), &texts.iter().map(String::as_str).collect::<Vec<_>>());
        for (index, (claim, (text, holds))) in claims.iter().zip(meanings).enumerate() {
            let [here, everywhere] = [0, 1].map(|offset| &report["runs"][0]["results"][2 * index + offset]);
            prop_assert_eq!((&here["value"], &everywhere["value"]), (&json!(has(holds, 0)), &json!(true)), "{}", text);
            if let Claim::Paths(all, ..) = claim {
                prop_assert_eq!(here.get("trace").is_some(), *all != has(holds, 0), "{}", text);
            }
            assert_replays(&system, here);
        }
    }
}

/// 0 leads to 1 and to 2. 1 goes back, 2 goes on to 3, and 3 stays.
const FORK: &str = "mdp module m s : [0..3];
    [left] s=0 -> (s'=1); [right] s=0 -> (s'=2); [back] s=1 -> (s'=0); [on] s>=2 -> 0.5 : (s'=3) + 0.5 : true; endmodule";

#[test]
fn a_trace_goes_on_through_inner_claims() {
    let trace = |property| route(&result(FORK, property));
    assert_eq!(trace("A [ G (s=2 => A [ F s=3 ]) ]"), Some((vec![0, 2], Some(1))));
    assert_eq!(trace("A [ G E [ F s=0 ] ]"), Some((vec![0, 2], None)));
    assert_eq!(trace("E [ F s=1 & E [ F s=3 ] ]"), Some((vec![0, 1, 0, 2, 3], None)));
    assert_eq!(trace("E [ F s=2 & P>=1 [ F s=3 ] ]"), Some((vec![0, 2], None)));
}

#[test]
fn a_trace_is_that_of_the_operand_that_decides() {
    let trace = |property| route(&result(FORK, property));
    assert_eq!(trace("!E [ F s=3 ]"), Some((vec![0, 2, 3], None)));
    assert_eq!(trace("(s=1 => A [ G s=0 ]) & A [ G s!=3 ]"), Some((vec![0, 2, 3], None)));
    assert_eq!(trace("forall(i, 3, 4, A [ G s!=5-i ])"), Some((vec![0, 2], None)));
    assert_eq!(trace("filter(forall, A [ G s!=3 ], s=1)"), Some((vec![1, 0, 2, 3], None)));
    assert_eq!(trace("E [ F s=1 ] & E [ F s=2 ]"), None);
    assert_eq!(trace("s=1 & A [ G s=0 ]"), None);
}

#[test]
fn a_counterexample_starts_in_the_initial_state_nearest_to_failure() {
    let model = FORK.to_owned() + " init s<=2 endinit";
    assert_eq!(route(&result(&model, "A [ G s!=3 ]")), Some((vec![2, 3], None)));
    assert_eq!(result(&model, "E [ F s=1 ]")["value"], false);
}

#[test]
fn claims_nest_inside_probabilities_and_coalitions() {
    assert_eq!(result(FORK, "Pmax=? [ F<=2 A [ G s=3 ] ]")["value"], 0.5);
    let sighted = |atoms: &str| format!("{FORK} observe 1 : {atoms};");
    let property = "<<1>>{size<=2} P>=1 [ F knows(1, s=3) ]";
    assert_eq!(result(&sighted("s"), property)["value"], true);
    assert_eq!(result(&sighted("(s>=2)"), property)["value"], false);
}

#[test]
fn an_undecided_operand_spoils_only_what_depends_on_it() {
    let hard = "E [ forall(i, 1, 9, (F=i s=0) | (F=i s=1)) & forall(i, 10, 19, (F=i s=0) | (F=i s=1)) ]";
    let unknown = result(FORK, &format!("A [ G {hard} ]"));
    assert!(unknown["status"] == "unknown" && unknown["reason"].as_str().unwrap().contains("alternatives"));
    assert_eq!(result(FORK, &format!("knows(1, !{hard})"))["status"], "unknown");
    assert_eq!(route(&result(FORK, &format!("E [ F s=3 | {hard} ]"))), Some((vec![0, 2, 3], None)));
    assert_eq!(route(&result(FORK, &format!("A [ G s!=3 & {hard} ]"))), Some((vec![0, 2, 3], None)));
}

#[test]
fn a_group_is_a_set_of_players_by_name_position_or_quantifier() {
    let model = "csg player p m endplayer player q n endplayer
        module m x : bool; [a] true -> 0.5 : (x'=true) + 0.5 : (x'=false); endmodule
        module n y : bool; [b] true -> 0.5 : (y'=true) + 0.5 : (y'=false); endmodule
        observe p : x; observe q : y;";
    for claim in [
        "forall(i, 1, 2, forall(j, 1, 2, knows_together({i,j}, !x & !y) <=> i!=j))",
        "knows_commonly(p, !x) & knows_together({p,1}, !x) & !knows_commonly({p,q}, !x | !y)",
        "label \"both\" = knows({p,q}, !x | !y); \"both\" & !knows({p,q}, \"both\")",
    ] {
        assert_eq!(result(model, claim)["value"], true, "{claim}");
    }
    let scratch = Scratch::new(model);
    scratch.refuses("check m.nsg -p", &["knows({p,r}, x)"], "unknown player `r`");
    scratch.refuses("check m.nsg -p", &["knows_commonly(p, q, x)"], "write `knows_commonly({a,b}, claim)`");
    scratch.refuses("check m.nsg -p", &["observe p : knows_together({q}, y); knows(p, y)"], "about other states");
}

#[test]
fn an_undecided_observable_can_prove_knowledge_but_not_refute_it() {
    let model = "csg player p m endplayer player q n endplayer
        module m s : [0..3]; [a] true -> (s'=mod(s+1, 4)); endmodule module n [b] true -> true; endmodule
        observe p : (s<2), (pow(s+2, 0.5)*pow(s+2, 0.5)=2); observe q : (s<2);";
    for function in ["knows", "knows_together", "knows_commonly"] {
        let value = |claim| result(model, &format!("{function}({{p,q}}, {claim})"))["value"].take();
        let refuted_by_q = if function == "knows" { json!(false) } else { json!(null) };
        assert_eq!(["s<2", "s=1", "s=0"].map(value), [json!(true), json!(false), refuted_by_q], "{function}");
    }
}

#[test]
fn a_trace_that_is_too_long_leaves_the_verdict_and_a_warning() {
    let counter = "lts module m s : [0..100001]; [] true -> (s'=min(s+1, 100001)); endmodule";
    for (model, property, cause) in [
        (counter, "E [ F s=100001 ]", "the limit is 100000"),
        (FORK, "E [ F=2000000000 s=3 ]", "starts at step 2000000000"),
        (FORK, "E [ F>=2000000000 s=3 ]", "starts at step 2000000000"),
    ] {
        let report = Scratch::new(model).document(&["m.nsg", "-p", property], 0);
        let result = &report["runs"][0]["results"][0];
        assert!(result["value"] == true && result.get("trace").is_none());
        assert!(report["diagnostics"][0]["message"].as_str().unwrap().starts_with("no trace is shown"));
        assert!(report["diagnostics"].to_string().contains(cause), "{report}");
    }
}

#[test]
fn the_textbook_spelling_of_an_operator_gets_a_hint() {
    Scratch::new(FORK).refuses("check m.nsg -p", &["AG !(s=1)"], "is written `A [ G … ]`");
}
