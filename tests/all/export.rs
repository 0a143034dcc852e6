//! `nsg export`. Storm and Graphviz read the files in `tests/tools`.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::scratch::{KITCHEN, QUERIES, Scratch, assert_near};

/// The text of `out.prism`, which is exported for `query`, and the question that it states.
fn exported(scratch: &Scratch, query: &str) -> (String, Option<String>) {
    scratch.output("export m.nsg -o out.prism -p", &[query]);
    let text = scratch.read("out.prism");
    let stated = text.lines().find_map(|line| line.strip_prefix("// property: ")).map(String::from);
    (text, stated)
}

/// The question that is stated for `query`, and its exact value on the export.
fn asked(model: &str, query: &str) -> [String; 2] {
    let scratch = Scratch::new(model);
    let stated = exported(&scratch, query).1.unwrap();
    let value = scratch.result("out.prism --exact", &stated)["exact"].as_str().unwrap().into();
    [stated, value]
}

#[test]
fn the_prism_model_has_our_value_for_the_property_that_it_states() {
    let scratch = Scratch::new(KITCHEN);
    for query in QUERIES {
        let stated = &exported(&scratch, query).1.unwrap();
        assert_near(
            &scratch.result("out.prism", stated)["value"],
            scratch.result("m.nsg", query)["value"].as_f64().unwrap(),
        );
    }
}

#[test]
fn variables_initial_states_deadlocks_and_commands_with_one_label_survive() {
    let scratch = Scratch::new(
        "mdp module game state : [0..3];
           [a] state<2 -> (state'=state+1); [a] state=0 -> (state'=3); [] state=1 -> true; endmodule
         init state<2 endinit rewards [a] true : 2; [] true : 1/3; endrewards",
    );
    scratch.output("export m.nsg -o out.nm", &[]);
    for property in ["Rmax=? [ C<=3 ]", "Pmax=? [ F \"deadlock\" & state=3 ]"] {
        let [before, after] = ["m.nsg", "out.nm"].map(|file| scratch.result(file, property)["range"].take());
        assert!(before.is_array() && before == after, "{property}: {before} {after}");
    }
}

#[test]
fn json_has_moves_rewards_and_the_labels_of_the_property_file() {
    let scratch = Scratch::new(KITCHEN);
    scratch.write("m.props", "label \"start\" = scares=0;");
    let start = scratch.json("export m.nsg m.props -f json -s fickle", &[])["states"][0].take();
    assert_eq!(
        (&start["values"], &start["labels"]),
        (&json!({"busy": false, "fed": false, "scares": 0}), &json!(["start"]))
    );
    let choice = &start["choices"][0];
    assert_eq!(choice["moves"][0], json!({"player": "cat", "action": "1/3 : leap + 2/3 : sit", "rule": 1}));
    assert_near(&start["rewards"][0], 1.0);
    assert_near(&choice["rewards"][0], 2.0 / 3.0);
    let mut chances: Vec<_> =
        choice["outcomes"].as_array().unwrap().iter().map(|own| own["exact"].as_str().unwrap()).collect();
    chances.sort_unstable();
    assert_eq!(chances, ["1/120", "1/2", "1/40", "1/6", "3/40", "9/40"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new("mdp module m x : [0..20000]; [] true -> (x'=min(x+1, 20000)); endmodule");
    for words in ["export m.nsg -f dot", "simulate m.nsg --steps 20000"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.current_dir(scratch.path("")).args(words.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

/// Each round of work earns 1, and with probability 1/4 the miner never gets home. Leaving is always safe.
const MINE: &str = "mdp module m s : [0..2];
    [work] s=0 -> 3/4 : true + 1/4 : (s'=2); [leave] s=0 -> (s'=1); [leave] s>0 -> true; endmodule
    label \"home\" = s=1; rewards \"ore\" [work] true : 1; endrewards
    strategy fickle for 1 true -> 1/2 : work + 1/2 : leave; true -> leave; endstrategy";

#[test]
fn the_question_has_only_what_prism_and_storm_share() {
    for (query, stated, value) in [
        // Three rounds are best, which takes memory of the reward so far.
        (r#"Rmax=? [ F0 "home" ]"#, r#"R{"if_reached"}max=? [ C ]"#, "81/64"),
        (r#"<<1=fickle>> Rmax=? [ F0 "home" ]"#, r#"R{"if_reached"}min=? [ C ]"#, "12/25"),
        (r#"Rmax=? [ Fc "home" ]"#, r#"R{"ore"}max=? [ C ]"#, "4"),
        ("Rmax=? [ X X true ]", r#"R{"ore"}max=? [ F "atom_1" ]"#, "7/4"),
        ("Pmax=? [ G<=2 s=0 ]", r#"Pmax=? [ !(F<=2 (!"atom_1")) ]"#, "9/16"),
        (r#"Pmax=? [ s=0 U>=2 "home" ]"#, r#"Pmax=? [ F "atom_1" ]"#, "3/4"),
        (r#"Pmax=? [ (G<=2 s=0) & (F "home") ]"#, r#"Pmax=? [ F "atom_1" ]"#, "9/16"),
        (r#"<<1=fickle>> S max=? [ "home" ]"#, r#"R{"share"}min=? [ S ]"#, "4/5"),
    ] {
        assert_eq!(asked(MINE, query), [stated, value], "{query}");
    }
}

#[test]
fn no_question_is_stated_that_the_export_would_answer_otherwise() {
    let guess = "mdp module m up : bool; s : [0..2];
        [yes] s=0 -> (s'=up ? 1 : 2); [no] s=0 -> (s'=up ? 2 : 1); endmodule init s=0 endinit observe 1 : ;";
    let scratch = Scratch::new(guess);
    let (text, stated) = exported(&scratch, "<<1>>{size<=1} Pmax=? [ F s=1 ]");
    assert!(stated.is_none() && text.contains("in only 1 of 2 initial states"), "{text}");
    assert_eq!(scratch.result("out.prism", "Pmin=? [ F s=1 ]")["range"], json!([0.0, 1.0]));
    assert!(exported(&scratch, "<<1>>{size<=1} Pmax=? [ F s>0 ]").1.is_some());

    let (text, stated) = exported(
        &Scratch::new(&KITCHEN.replace("hungry : 1", "hungry : -9")),
        QUERIES[6].replace("sly", "rash").as_str(),
    );
    assert!(stated.is_none() && text.contains("negative rewards"), "{text}");
}

#[test]
fn a_deadlock_that_earns_gets_a_command() {
    let scratch = Scratch::new("dtmc module m b : bool; [] !b -> (b'=true); endmodule rewards b : 2; endrewards");
    let (text, _) = exported(&scratch, "R=? [ C<=3 ]");
    assert!(text.contains("[] state=1 -> 1 : (state'=1);") && text.contains(r#""was_deadlock" = state=1;"#), "{text}");
}

#[test]
fn long_fractions_stay_exact_and_fit_32_bits() {
    let model =
        |chance| format!("dtmc module m s : [0..2]; [] s=0 -> {chance} : (s'=1) + 1-{chance} : (s'=2); endmodule");
    for chance in ["1e-20", "pow(6/7,40)", "pow(6/7,500)"] {
        let scratch = Scratch::new(&model(chance));
        let exact = scratch.result("m.nsg --exact", "P=? [ F s=2 ]")["exact"].take();
        assert_eq!(asked(&model(chance), "P=? [ F s=2 ]")[1], exact);
        assert!(scratch.output("export m.nsg -f drn", &[]).contains(&format!("2 : {}\n", exact.as_str().unwrap())));
        let text = scratch.output("export m.nsg -f prism", &[]);
        for number in text.split([' ', '/', ';']).filter(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            assert!(number.parse::<i32>().is_ok() || number.contains('e') && number.parse::<f64>().unwrap() < 10.0);
        }
    }
    // Too long for nsg to read, so it is rounded.
    let scratch = Scratch::new(&model("pow(999/1000,700)"));
    scratch.output("export m.nsg -o out.prism", &[]);
    assert_near(&scratch.result("out.prism", "P=? [ F s=1 ]")["value"], 0.999f64.powi(700));
}

#[test]
fn keywords_and_clashes_are_renamed_and_other_names_kept() {
    let scratch = Scratch::new(
        r#"mdp module m clock : int init -2147483647-1; [ma] clock<0 -> (clock'=0); endmodule
        label "a b" = clock<0; label "a_b" = clock=0; label "max" = true; rewards "init" [ma] true : 1; endrewards"#,
    );
    let (text, stated) = exported(&scratch, r#"Rmax=? [ F "a_b" ]"#);
    assert_eq!(stated.unwrap(), r#"R{"init_2"}max=? [ F "a_b" ]"#);
    for part in ["clock_2 : [(-2147483647-1)..0]", "[ma_2]", r#"label "a_b_2" = state=0;"#, r#""max" is called max_2"#]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert_near(&scratch.result("out.prism", "Rmax=? [ F clock_2=0 ]")["value"], 1.0);
}

#[test]
fn the_question_for_declared_strategies_says_which_end_it_asks_for() {
    let (text, stated) = exported(&Scratch::new(KITCHEN), r#"<<cat=rash>> Pmax=? [ F "fish" ]"#);
    assert!(stated.unwrap().starts_with("Pmin") && text.contains("asks for the least value"), "{text}");
}
