//! `--emit`. The code is run in `compiled`; here are the command, its refusals, and the other formats.

mod checklist;
mod compiled;
mod oracle;
mod random;

use serde_json::json;

use crate::scratch::{COIN, KITCHEN, Scratch, each};

const SENSORS: &str = include_str!("models/sensors.nsg");
const NAMES: &str = include_str!("models/names.nsg");
const COMMANDS: &str = include_str!("models/commands.nsg");

/// The fields of the state in Python.
fn fields(code: &str) -> Vec<&str> {
    let declarations = code.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(": "));
    declarations.filter(|(_, ty)| ["bool", "int"].contains(ty)).map(|(name, _)| name).collect()
}

#[test]
fn a_player_is_asked_only_for_what_it_sees() {
    let code = Scratch::new(SENSORS).output("export m.nsg --emit python -s careful", &[]);
    assert_eq!(fields(&code), ["lit", "zone", "edge", "can_ahead"]);
}

#[test]
fn a_variable_keeps_its_name_where_it_can() {
    let code = Scratch::new(NAMES).output("export m.nsg --emit python -s main", &[]);
    assert_eq!(fields(&code), ["class_2", "class_", "fn", "self_", "None_", "EOF", "x", "state"]);
}

#[test]
fn each_member_gets_a_function_whether_it_is_declared_or_found() {
    let property = r#"<<cat=sly, cook>>{size<=1} Pmax=? [ F "fish" ]"#;
    let code = Scratch::new(KITCHEN).output("export m.nsg --emit rust -p", &[property]);
    assert!(code.contains(&format!("// Model: m.nsg\n// Property: {property}\n")), "{code}");
    assert!(code.contains("pub fn sly_decide(state: &SlyState) -> Option<SlyAction>"), "{code}");
    assert!(code.contains("pub fn found_cook_decide() -> Option<FoundCookAction>"), "{code}");
}

#[test]
fn a_guard_that_is_too_long_for_code_is_left_to_the_caller() {
    let commands = each(3000, |state| format!("[{}] s={state} -> (s'={});", ["a", "b"][state % 2], state + 1));
    let model = format!("mdp module m s : [0..3000]; {commands} endmodule strategy t for 1 true -> a; endstrategy");
    let code = Scratch::new(&model).output("export m.nsg --emit python -s t", &[]);
    assert!(fields(&code) == ["can_a"] && code.contains("too long"), "{code}");
}

#[test]
fn an_explicit_model_has_no_guards_so_the_caller_says_what_is_enabled() {
    let scratch = Scratch::new(include_str!("models/turns.nsg"));
    scratch.output("export m.nsg -o m.drn", &[]);
    let list = "strategy s for 1 true -> down; true -> up; endstrategy";
    assert_eq!(fields(&scratch.output("export m.drn --emit python -s s -p", &[list])), ["can_down", "can_up"]);
}

#[test]
fn what_code_cannot_test_is_refused_by_name() {
    let scratch = Scratch::new("mdp module m x : [0..2]; [a] x<2 -> (x'=x+1); [b] true -> true; endmodule");
    let list = |test: &str| format!("strategy s for 1 {test} -> a; true -> b; endstrategy");
    let claim = list("E [ F x=2 ]");
    scratch.refuses("export m.nsg --emit c -s s -p", &[&claim], "the test `(E [ F x=2 ])` cannot be emitted as code");
    assert!(scratch.output("export m.nsg --emit csv -s s -p", &[&claim]).contains("E [ F x=2 ]"));
    let deep = list(&format!("{}x=0{}", "x=1 | x=0 & (".repeat(61), ")".repeat(61)));
    scratch.refuses("export m.nsg --emit python -s s -p", &[&deep], "nested too deeply");
    scratch.refuses("export m.nsg --emit c -s s -p", &[&list("1+x*1e-30>1")], "doubles do not decide it");
}

#[test]
fn there_must_be_a_list_to_emit() {
    let scratch = Scratch::new(KITCHEN);
    scratch.refuses("export m.nsg --emit c", &[], "`--emit` needs a strategy");
    scratch.refuses("export m.nsg --emit c -p", &[r#"<<cat>>{size<=1} P>=1 [ F "fish" ]"#], "no strategy meets");
    scratch.refuses("export m.nsg --emit c -f dot -s sly", &[], "cannot be used with");
    scratch.refuses("export m.nsg -s sly -o sly.py", &[], "add `--emit python`");
    Scratch::new(COIN).refuses("export m.nsg --emit c -p", &["P=? [ F heads ]"], "no list of rules");
}

#[test]
fn no_input_or_other_model_is_replaced() {
    let scratch = Scratch::new(KITCHEN);
    scratch.write("coin.nsg", COIN);
    scratch.refuses("export m.nsg -s sly --emit c -o m.nsg", &[], "it is an input");
    scratch.refuses("export m.nsg -s sly --emit c -o coin.nsg", &[], "it holds a model");
    assert_eq!([scratch.read("m.nsg"), scratch.read("coin.nsg")], [KITCHEN, COIN]);
    for format in ["c", "python", "rust", "csv", "json", "dot", "latex", "checklist"] {
        for strategy in ["sly", "fickle"] {
            scratch.output("export m.nsg -o out -s", &[strategy, "--emit", format]);
            assert_eq!(scratch.read("out"), scratch.output("export m.nsg -s", &[strategy, "--emit", format]));
        }
    }
}

#[test]
fn csv_has_a_row_for_each_action() {
    let list = "strategy s for 1 -1<x -> 1/4 : meet + 3/4 : left#1; true -> *; endstrategy observe 1 : *;";
    let table = Scratch::new(COMMANDS).output("export m.nsg --emit csv -s s -p", &[list]);
    let rows = [
        "player,strategy,rule,condition,action,probability,exact,command,next_mode",
        "1,s,1,'-1<x,meet,0.25,1/4,,",
        "1,s,1,'-1<x,left#1,0.75,3/4,line 5: [] x<2 -> (x'=x+1);,",
        "1,s,2,true,*,1,1,,",
    ];
    assert_eq!(Vec::from_iter(table.lines()), rows);
}

#[test]
fn json_has_each_guard_as_a_tree() {
    let document = Scratch::new(COMMANDS).json("export m.nsg --emit json -s twice", &[]);
    let letter = |inner| json!({"letter": inner});
    let tree = json!({"concat": [
        {"star": letter(json!({"constant": true}))},
        letter(json!({"atom": "t"})),
        {"star": letter(json!({"not": {"atom": "t"}}))},
        letter(json!({"compare": {"left": "x", "relation": ">", "right": "1"}})),
    ]});
    assert_eq!(document["strategies"][0]["rules"][0]["tree"], tree);
}

#[test]
fn tables_and_pictures_show_the_modes() {
    let scratch = Scratch::new(include_str!("models/modes.nsg"));
    let emitted = |format| scratch.output("export m.nsg -s rota --emit", &[format]);
    assert!(emitted("csv").contains("\n1,rota,1,'@0,a,1,1,,7\n"), "{}", emitted("csv"));
    assert!(emitted("dot").contains("a then @7") && emitted("latex").contains("a then @7"));
    let rules = &scratch.json("export m.nsg -s rota --emit json", &[])["strategies"][0]["rules"];
    assert_eq!((&rules[0]["tree"], &rules[0]["next_mode"]), (&json!({"mode": 0}), &json!(7)));
}

#[test]
fn code_keeps_a_mode_only_if_it_tests_one() {
    let scratch = Scratch::new(include_str!("models/modes.nsg"));
    let has_memory = |name| scratch.output("export m.nsg --emit c -s", &[name]).contains("memory");
    assert_eq!(["rota", "untested", "unset"].map(has_memory), [true, false, false]);
}

#[test]
fn latex_takes_the_users_text_as_text() {
    let table = Scratch::new(NAMES).output("export m.nsg --emit latex -s main", &[]);
    for text in [r"\symbol{34}*/ \symbol{92}\symbol{34}", "BIDI é (U+4E2D)", r"go\symbol{95}12"] {
        assert!(table.contains(text), "{table}");
    }
}
