//! `nsg simulate`.

use serde_json::{Value, json};

use crate::scratch::{KITCHEN, QUERIES, Scratch, assert_near};

/// Asserts that `value` lies in the confidence interval, and that the interval is narrow. It is taken at twice its
/// width, since among dozens of 95% intervals some would miss.
#[track_caller]
fn assert_covers(estimate: &Value, value: f64) {
    let [mean, lower, upper] = ["value", "lower", "upper"].map(|key| estimate[key].as_f64().unwrap());
    assert!((mean - value).abs() <= upper - lower + 1e-9, "{value} is far from {estimate}");
    assert!(upper - lower <= 0.02 + 0.05 * value, "{estimate} says little");
}

#[test]
fn the_checked_value_lies_in_the_interval() {
    let scratch = Scratch::new(KITCHEN);
    let own = scratch.json("simulate m.nsg --json --seed 1 --runs 10000 -p", &[QUERIES[0]])["estimates"][0].take();
    assert!((own["lower"].as_f64().unwrap()..own["upper"].as_f64().unwrap()).contains(&0.84), "{own}");
    for query in QUERIES {
        let estimate = scratch.json("simulate m.nsg --json --seed 1 --runs 20000 -p", &[query]);
        assert_covers(&estimate["estimates"][0], scratch.result("m.nsg", query)["value"].as_f64().unwrap());
    }
}

#[test]
fn plays_without_a_state_space_agree_with_the_checker() {
    let scratch = Scratch::new(KITCHEN);
    // Opponents who choose at random play like this strategy, which the checker can evaluate.
    let cook = "strategy fair for cook true -> 1/2 : stir + 1/2 : turn; true -> turn; endstrategy";
    for name in ["sly", "fickle", "late"] {
        let own = scratch.json("simulate m.nsg --json --seed 2 --runs 3000 --steps 6 -s", &[name]);
        let checked = |measure| {
            scratch.result("m.nsg", &format!("{cook} <<cat={name}, cook=fair>> {measure}"))["value"].as_f64().unwrap()
        };
        let goal = r#"Pmax=? [ F<=6 "fish" ]"#;
        assert_covers(&own["estimates"][0], checked(goal));
        assert_covers(&own["estimates"][2], checked("Rmax=? [ C<=6 ]"));
        let guided = scratch.json(
            "simulate m.nsg --json --seed 2 --runs 3000 --opponents random -s",
            &[name, "-p", &format!("<<cat>> {goal}")],
        );
        assert_covers(&guided["estimates"][0], checked(goal));
    }
}

#[test]
fn plays_that_are_cut_off_widen_the_interval() {
    let own = Scratch::new(KITCHEN).json("simulate m.nsg --json --seed 1 --runs 100 --steps 1 -p", &[QUERIES[0]]);
    let estimate = &own["estimates"][0];
    assert_eq!(
        (own["unfinished"].as_u64(), estimate["lower"].as_f64(), estimate["upper"].as_f64()),
        (Some(100), Some(0.0), Some(1.0))
    );
}

#[test]
fn a_model_too_big_to_build_is_played_and_a_seed_repeats_it() {
    let counter =
        |name| format!("module m{name} {name} : [0..1000000]; [] {name}<1000000 -> ({name}'={name}+1); endmodule ");
    let scratch = Scratch::new(&format!("mdp {}", ["a", "b", "c"].map(counter).concat()));
    let play = |seed| scratch.json("simulate m.nsg --json --steps 30 --seed", &[seed])["play"]["steps"].take();
    assert_eq!(play("7").as_array().unwrap().len(), 31);
    assert!(play("7") == play("7") && play("7") != play("8"));
}

#[test]
fn the_user_picks_moves_by_number_or_by_name() {
    let scratch = Scratch::new(KITCHEN);
    for property in [&[][..], &["-p", QUERIES[0]]] {
        for answer in ["2", "turn"] {
            let mut command = scratch.command("simulate m.nsg -s sly --seed 1 --interactive", property);
            let assert = command.write_stdin(format!("9\n{answer}\nq\n")).assert().success();
            let text = String::from_utf8_lossy(&assert.get_output().stdout);
            assert!(text.contains("type a number from 1 to 2"), "{text}");
            assert!(text.contains("      cat: sit (rule 2), cook: turn; with probability 0.5\n 1  "), "{text}");
        }
    }
}

#[test]
fn what_cannot_be_played_is_named() {
    let scratch = Scratch::new(KITCHEN);
    scratch.refuses("simulate m.nsg -s sli", &[], "did you mean `sly`?");
    scratch.refuses("simulate m.nsg -s sly -s rash", &[], "`cat` follows `sly` already");
    scratch.refuses("simulate m.nsg --opponents worst", &[], "need a property");
    scratch.refuses("simulate m.nsg -p", &["<<cat>> Pmax=? [ F fed ]"], "`cat` has no list of rules");
    scratch.refuses("simulate m.nsg -p", &["<<cat>>{size<=1} P>=1 [ F fed ]"], "no strategy meets");
    scratch.refuses("simulate m.nsg -p", &["A [ F fed ]"], "one `P`, `R` or `S` operator");
    scratch.refuses("simulate m.nsg -s s -p", &["strategy s for cat ...; endstrategy"], "this is a sketch");
}

/// From `side=i`, the answer `i` wins with probability 3/4, and the other answer with 1/4.
const GUESS: &str = "mdp module m side : [0..1]; s : [0..2];
    [zero] s=0 -> (3-2*side)/4 : (s'=1) + (1+2*side)/4 : (s'=2);
    [one] s=0 -> (1+2*side)/4 : (s'=1) + (3-2*side)/4 : (s'=2); endmodule
    init s=0 endinit label \"won\" = s=1; observe 1 : ; strategy low for 1 true -> zero; endstrategy";

#[test]
fn plays_start_in_every_initial_state_unless_one_is_picked() {
    let scratch = Scratch::new(GUESS);
    let sampled = |more: &[&str]| scratch.json("simulate m.nsg --json --seed 1 --runs 10000", more);
    let search = r#"<<1>>{size<=1} Pmax=? [ F<=2 "won" ]"#;
    for (options, starts, value) in [
        (&["-s", "low"][..], 2, 0.5),
        (&["-s", "low", "--initial", "side=1"], 1, 0.25),
        (&["-p", search], 2, 0.5),
        (&["-p", search, "--initial", "side=1, s=0"], 1, 0.75),
    ] {
        let own = sampled(options);
        assert_covers(&own["estimates"][0], value);
        assert!(own["starts"] == starts && own["notes"].to_string().contains("initial state"), "{own}");
        assert!(options[0] == "-s" || own["value"] == value, "{own}");
    }
    let own = sampled(&["-p", search]);
    assert!(own["range"] == json!([0.25, 0.75]) && own["notes"][0].to_string().contains("only 1 of 2"), "{own}");
    for (given, cause) in [("s=1", "no initial state"), ("sid=1", "did you mean `side`?"), ("s", "`VARIABLE=VALUE`")] {
        scratch.refuses("simulate m.nsg --initial", &[given], cause);
        scratch.refuses("simulate m.nsg --initial", &[given, "-p", search], cause);
    }
}

#[test]
fn countless_initial_states_are_not_all_listed() {
    let scratch =
        Scratch::new("mdp module m a : [0..999999]; b : [0..999999]; [] true -> true; endmodule init true endinit");
    assert!(scratch.output("simulate m.nsg", &[]).contains("only the first 524,288 initial states"));
    assert!(scratch.output("simulate m.nsg --initial a=999999,b=7", &[]).contains(" 0  a=999999, b=7\n"));
}

#[test]
fn declared_strategies_are_shown_with_both_ends() {
    let own = Scratch::new(KITCHEN).json("simulate m.nsg --json -p", &[r#"<<cat=rash>> Pmax=? [ X "fish" ]"#]);
    assert_eq!([&own["least"], &own["greatest"], &own["value"]], [0.2, 0.9, 0.2]);
}

#[test]
fn the_json_is_whole_when_a_play_is_stopped() {
    let stopped = |model: &str, options: &[&str], status| {
        let assert =
            Scratch::new(model).command("simulate m.nsg --json --steps 1000000000", options).assert().code(status);
        serde_json::from_slice::<Value>(&assert.get_output().stdout).unwrap()
    };
    let endless = "mdp module m x : int; [] true -> (x'=x+1); endmodule label \"never\" = x<0;";
    for options in [&[][..], &["--runs", "9"], &["-p", "Pmax=? [ F x<0 ]"]] {
        assert_eq!(
            stopped(endless, &[&["--timeout", "0.2"], options].concat(), 3)["stopped"],
            "the time limit was reached"
        );
    }
    let own = stopped(&endless.replace("int", "[0..2]"), &[], 2);
    assert!(own["stopped"].is_string() && own["play"]["steps"][1]["state"] == "x=1", "{own}");
}

#[test]
#[cfg(unix)]
fn the_json_streams_and_is_whole_after_ctrl_c() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let scratch = Scratch::new("mdp module m b : bool; [] true -> (b'=!b); endmodule");
    let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
    command.arg("simulate").arg(scratch.path("m.nsg")).args(["--json", "--steps", "1000000000"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut output, mut text) = (child.stdout.take().unwrap(), vec![0; 10_000]);
    output.read_exact(&mut text).unwrap();
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
    output.read_to_end(&mut text).unwrap();
    let own: Value = serde_json::from_slice(&text).unwrap();
    assert!(own["stopped"] == "interrupted" && own["play"]["steps"][51]["state"] == "b=true");
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn each_of_several_objectives_gets_its_estimate() {
    let scratch = Scratch::new(KITCHEN);
    let body = r#"multi(Pmax=? [ F "fish" ], R{"time"}<=9 [ C<=4 ])"#;
    let time = scratch.result("m.nsg", r#"<<cat=sly>> R{"time"}min=? [ C<=4 ]"#)["value"].as_f64().unwrap();
    for (coalition, option) in [("<<cat=sly>>", ""), ("<<cat>>{size<=2}", ""), ("<<cat>>", " -s sly")] {
        let words = format!("simulate m.nsg --json --seed 1 --runs 20000{option} -p");
        let own = scratch.json(&words, &[&format!("{coalition} {body}")]);
        for (index, value) in [0.84, time].into_iter().enumerate() {
            assert_near(&own["objectives"][index]["value"], value);
            assert_covers(&own["estimates"][index], value);
        }
    }
    for (property, cause) in [
        (format!("<<cat>> {body}"), "every member needs a list of rules"),
        ("<<cat>>{size<=2} (P>=0.9 [ F fed ] & P>=0 [ F busy ])".into(), "no strategy was found"),
        ("<<cat>>{size<=2} multi(Pmax=? [ F fed ], Pmax=? [ F busy ])".into(), "a Pareto set"),
    ] {
        scratch.refuses("simulate m.nsg -p", &[&property], cause);
    }
}
