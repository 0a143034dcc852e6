//! The ladder and its baselines, on each type of model, and after a stop.

use serde_json::{Value, json};

use super::{CLIMBER, FASTEST, FASTEST_BY_SIZE, FORKS, THROUGH, steps, strategy_texts};
use crate::scratch::{KITCHEN, Scratch, assert_near};

/// Asserts that the ladder of `result` has the best value of each size up to `size`, and nothing more.
#[track_caller]
fn assert_fastest_up_to(result: &Value, size: usize) {
    assert_eq!(steps(result).len(), size, "{result:#}");
    for (index, (size, guarantee)) in steps(result).into_iter().enumerate() {
        assert!(size == index as u64 + 1 && guarantee >= FASTEST_BY_SIZE[index], "{result:#}");
        assert_near(&json!(guarantee), FASTEST_BY_SIZE[index]);
    }
}

#[test]
fn an_unedited_mdp_gets_the_best_list_of_each_size_between_both_baselines() {
    let scratch = Scratch::new(CLIMBER);
    let result = scratch.ladder("", FASTEST, 0);
    assert_fastest_up_to(&result, 3);
    assert_eq!((&result["optimal"], &result["status"]), (&json!(true), &json!("solved")));
    assert_eq!(result["strategies"], result["front"][2]["strategies"]);
    for field in ["value", "guarantee", "unrestricted"] {
        assert_near(&result[field], FASTEST_BY_SIZE[2]);
    }
    let random = scratch.result("m.nsg", r#"strategy s for 1 true -> *; endstrategy <<1=s>> Rmin=? [ F "top" ]"#);
    assert_near(&result["random"], random["value"].as_f64().unwrap());
    assert_eq!(result["atoms"][0]["observes"], json!(["h", "tired", "\"top\""]));
}

#[test]
fn size_and_within_end_the_ladder_early() {
    let scratch = Scratch::new(CLIMBER);
    let small = scratch.ladder("--size 2", FASTEST, 0);
    assert_fastest_up_to(&small, 2);
    assert_eq!(small["optimal"], true);
    for within in ["--within 0.05", "--within 5%"] {
        let close = scratch.ladder(within, FASTEST, 0);
        assert_fastest_up_to(&close, 2);
        assert_eq!(close["optimal"], false);
        assert!(close["lower"].as_f64().unwrap() <= FASTEST_BY_SIZE[2] && close["value"].is_null(), "{close:#}");
    }
    for (option, cause) in [("--within 1", "below 1"), ("--within x%", "below 1"), ("--size 0", "1..=10000")] {
        scratch.refuses(&format!("synth m.nsg {option} -p"), &[FASTEST], cause);
    }
}

#[test]
fn an_observe_line_gives_the_atoms_and_the_fair_pick_can_be_forbidden() {
    // Blind, and with both moves always enabled, a player without modes gets through only by chance.
    let scratch = Scratch::new(
        "mdp module m x : [0..3]; [a] true -> (x'=x=0 ? 1 : max(x, 2)); [b] true -> (x'=x=1 | x=3 ? 3 : 2); endmodule",
    );
    assert_eq!(scratch.ladder("", "Pmax=? [ F x=3 ]", 0)["guarantee"], 1.0);
    let blind = "observe 1 : ; Pmax=? [ F x=3 ]";
    let result = scratch.ladder("--modes 1", blind, 0);
    assert!(steps(&result) == [(1, 0.25)] && strategy_texts(&result)[0].contains("true -> *;"), "{result:#}");
    let result = scratch.ladder("--modes 1 --no-fallback", blind, 0);
    assert!(steps(&result) == [(1, 0.0)] && !strategy_texts(&result)[0].contains('*'), "{result:#}");
    assert_eq!((&result["random"], &result["unrestricted"]), (&json!(0.25), &json!(1.0)));
}

#[test]
fn games_are_searched_for_their_coalition() {
    let scratch = Scratch::new(KITCHEN);
    assert_near(&scratch.ladder("", r#"<<cat>> Pmax=? [ F "fish" ]"#, 0)["guarantee"], 0.84);
    assert_near(&scratch.ladder("", r#"<<cat>>{size<=1} Pmax=? [ F "fish" ]"#, 0)["front"][0]["size"], 1.0);
    let both = scratch.ladder("--size 3", r#"Pmax=? [ F "fish" ]"#, 0);
    assert!(strategy_texts(&both).len() == 2 && both["guarantee"] == 0.99, "{both:#}");
    let one = scratch.ladder("", r#"<<cat=rash, cook>> Pmin=? [ F "fish" ]"#, 0);
    assert!(strategy_texts(&one).len() == 1 && one["guarantee"] == 0.52, "{one:#}");
    assert_eq!(scratch.ladder("--size 1", r#"Pmax=? [ F "fish" ]"#, 3)["strategies"], json!([]));

    let scratch = Scratch::new(include_str!("../../../examples/courier.nsg"));
    assert_eq!(scratch.ladder("--size 2", "<<1>> Rmax=? [ C<=4 ]", 0)["optimal"], true);
}

#[test]
fn a_pomdp_is_searched_over_its_observables() {
    let scratch = Scratch::new(
        "pomdp observables s endobservables module m s : [0..3]; side : bool;
        [toss] s=0 -> 0.7 : (s'=1) + 0.3 : (s'=1) & (side'=true);
        [left] s=1 -> (s'=side ? 3 : 2); [right] s=1 -> (s'=side ? 2 : 3); [end] s>1 -> true; endmodule",
    );
    let result = scratch.ladder("", "Pmax=? [ F s=2 ]", 0);
    assert_eq!((steps(&result), &result["atoms"][0]["observes"]), (vec![(1, 0.7)], &json!(["s"])));
    assert_eq!((&result["random"], &result["unrestricted"]), (&json!(0.5), &json!(1.0)));
    let text = scratch.output("synth m.nsg -p", &["Pmax=? [ F s=2 ]"]);
    assert!(text.contains("optimum of the fully observed mdp"), "{text}");
}

#[test]
fn infinite_values_are_named() {
    let scratch = Scratch::new(
        "mdp module m x : [0..2]; [] x=0 -> (x'=1); [] x=0 -> (x'=2); [] x>0 -> true; endmodule
        rewards true : 1; endrewards",
    );
    let result = scratch.ladder("", "Rmin=? [ F x=1 ]", 0);
    assert_eq!((&result["guarantee"], &result["random"]), (&json!(1.0), &json!("inf")));
    for (property, headline) in [("Rmin=? [ F false ]", "no finite guarantee"), ("Rmax=? [ F x=1 ]", "  infinite, ")] {
        assert_eq!(scratch.ladder("", property, 0)["guarantee"], "inf");
        let text = scratch.output("synth m.nsg --html out.html -p", &[property]);
        assert!(
            text.contains(headline) && !text.contains("NaN") && !scratch.read("out.html").contains("NaN"),
            "{text}"
        );
    }
}

#[test]
fn the_report_says_which_initial_states_the_rules_serve() {
    let scratch = Scratch::new(
        "mdp module m x : [0..3]; [a] x<2 -> (x'=2+x); [b] x<2 -> (x'=3-x); [] x>1 -> true; endmodule init x<2 endinit",
    );
    for property in ["Pmax=? [ F x=2 ]", "P>=1 [ F x=2 ]"] {
        let result = scratch.ladder("--size 1", property, 0);
        let start = &result["start"];
        assert_eq!((&result["guarantee"], &start["count"]), (&json!(1.0), &json!(2)));
        assert_eq!(start["served"]["states"], json!([start["state"]]));
    }
    let first = scratch.ladder("", "Pmax=? [ F x=2 ]", 0)["start"]["state"].as_str().unwrap().to_owned();
    assert_eq!(scratch.ladder("", &format!("P>=1 [ {first} ]"), 1)["value"], false);
}

/// Asserts that `result` is a rising ladder that is not proved optimal, and that each step has the value that it
/// claims.
#[track_caller]
fn assert_stopped_ladder(scratch: &Scratch, result: &Value, reason: &str) {
    assert_eq!((&result["optimal"], &result["reason"]), (&json!(false), &json!(reason)));
    assert!(steps(result).is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1), "{result:#}");
    assert!(result["guarantee"].as_f64() < result["upper"].as_f64());
    scratch.verify("m.nsg", result);
    for step in result["front"].as_array().unwrap() {
        let claim = format!("{} <<1=found_1>> P>={} [ F x=200 ]", strategy_texts(step)[0], step["guarantee"]);
        assert_eq!(scratch.result("m.nsg", &claim)["value"], true);
    }
}

#[test]
fn a_timeout_keeps_the_ladder() {
    let scratch = Scratch::new(FORKS);
    assert_stopped_ladder(&scratch, &scratch.timed_out_ladder("--size 30", THROUGH), "the time limit was reached");
    assert_eq!(scratch.ladder("--timeout 0.5", "P>=0.8 [ F x=200 ]", 3)["value"], Value::Null);
}

#[test]
#[cfg(unix)]
fn ctrl_c_keeps_the_ladder() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let scratch = Scratch::new(FORKS);
    // The warning of the skipped property is printed once the handler of Ctrl-C is set.
    scratch.write("p.props", format!("x=0; {THROUGH};"));
    let interrupted_after = |seconds| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.current_dir(scratch.path("")).args(["synth", "m.nsg", "p.props", "--json", "--timeout", "3600"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(said.any(|line| line.unwrap().contains("is skipped")));
        let script = format!("sleep {seconds}; kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        child.wait_with_output().unwrap()
    };
    let output = [1, 4, 16].into_iter().map(interrupted_after).find(|output| output.status.success()).unwrap();
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_stopped_ladder(&scratch, &document["runs"][0]["results"][0], "interrupted");
}

#[test]
fn a_long_list_among_hundreds_of_atoms_is_found_alike_on_any_number_of_threads() {
    // A height is drawn at each of four gates. The gate is safe on the left up to a limit of its own.
    let draw = Vec::from_iter((0..60).map(|h| format!("1/60 : (h'={h}) & (drawn'=true)"))).join(" + ");
    let scratch = Scratch::new(&format!(
        "mdp formula left_safe = h <= mod(37*gate + 11, 53) ? 1 : 0.5; formula right_safe = 1.5 - left_safe;
        module m gate : [0..5]; h : [0..59]; drawn : bool;
        [] gate<4 & !drawn -> {draw};
        [left] drawn -> left_safe : (gate'=gate+1) & (drawn'=false) + 1-left_safe : (gate'=5) & (drawn'=false);
        [right] drawn -> right_safe : (gate'=gate+1) & (drawn'=false) + 1-right_safe : (gate'=5) & (drawn'=false);
        [] gate>=4 -> true; endmodule"
    ));
    let run = |threads| scratch.ladder(&format!("--timeout 600 --threads {threads}"), "Pmax=? [ F gate=4 ]", 0);
    let (one, two) = (run(1), run(2));
    assert_eq!((&one["guarantee"], &one["optimal"]), (&json!(1.0), &json!(true)), "{one:#}");
    assert!(steps(&one).len() > 2 && steps(&one).is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1), "{one:#}");
    assert_eq!(one["front"], two["front"]);
}
