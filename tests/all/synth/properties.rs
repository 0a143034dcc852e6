//! Which properties are taken, what a threshold means, and the text `verify` for each.

use serde_json::{Value, json};

use super::{CLIMBER, FASTEST_BY_SIZE, steps};
use crate::scratch::{COIN, KITCHEN, Scratch, assert_near, assert_refused};

#[test]
fn a_threshold_asks_for_one_strategy_that_meets_it() {
    let scratch = Scratch::new(CLIMBER);
    for property in [r#"R<=17 [ F "top" ]"#, r#"R{"minutes"}min<(16+1) [ F "top" ]"#, r#"<<1>> R <= 17 [ F "top" ]"#] {
        let result = scratch.ladder("", property, 0);
        assert!(result["value"] == true && result["guarantee"].as_f64().unwrap() < 17.0, "{result:#}");
        assert!(steps(&result).iter().rev().skip(1).all(|step| step.1 > 17.0), "{result:#}");
    }
    for property in [r#"Pmax>=0.5 [ F<=20 "top" ]"#, r#"S>0.5 [ "top" ]"#, "P>=1 [ G !tired ]", r#"T<=20 [ F "top" ]"#]
    {
        assert_eq!(scratch.ladder("", property, 0)["value"], true, "{property}");
    }
}

#[test]
fn a_refuted_threshold_fails_and_has_no_witness() {
    let scratch = Scratch::new(CLIMBER);
    for (options, bound) in [("", "<2237/144"), ("--size 1", "<=19"), ("", "<=pow(200, 0.5)")] {
        let result = scratch.ladder(options, &format!(r#"R{bound} [ F "top" ]"#), 1);
        assert_eq!(
            (&result["value"], &result["strategies"], &result["verify"]),
            (&json!(false), &json!([]), &Value::Null)
        );
    }
    assert_near(&scratch.ladder("", r#"R<=2237/144 [ F "top" ]"#, 0)["guarantee"], FASTEST_BY_SIZE[2]);
}

#[test]
fn other_properties_are_skipped_in_a_file_and_refused_where_they_are_chosen() {
    let others = [
        (r#"A [ F "fish" ]"#, "speak of paths"),
        (r#"filter(max, <<cat>> Pmax=? [ F "fish" ])"#, "a filter"),
        (r#"<<cat>> Pmax=? [ F "fish" {busy}{max} ]"#, "a filter"),
        (r#"<<cat>> multi(Pmax=? [ F "fish" ], Pmax=? [ F busy ])"#, "a Pareto set"),
        (r#"<<cat>> (P>=0.5 [ F "fish" ] | P>=0.5 [ F busy ])"#, "a disjunction"),
        (r#"<<cat>> P>=0.5 [ F "fish" ] & <<cat>> P>=0.5 [ F busy ]"#, "a conjunction"),
        (r#"[[cat]] P>=0.5 [ F "fish" ]"#, "all strategies"),
        (r#"Pmin>=0.5 [ F "fish" ]"#, "all strategies"),
        (r#"P>=0.5 [ F "fish" ]"#, "no coalition"),
        (r#"<<cat=sly>> Pmax=? [ F "fish" ]"#, "no member"),
        (r#"<<>> Pmax=? [ F "fish" ]"#, "no member"),
        ("scares+1", "not a single"),
    ];
    let scratch = Scratch::new(KITCHEN);
    let file: String = others.iter().map(|(property, _)| format!("{property};\n")).collect();
    scratch.write("others.props", &file);
    scratch.write("p.props", file + r#""own": <<cat>> Pmax=? [ F "fish" ];"#);
    let (status, document) = scratch.synth("m.nsg p.props", &[]);
    let results = document["runs"][0]["results"].as_array().unwrap();
    assert_eq!((status, results.len(), &results[0]["name"]), (0, 1, &json!("own")));
    for (index, (property, cause)) in others.into_iter().enumerate() {
        let warning = document["diagnostics"][index]["message"].as_str().unwrap();
        assert!(
            warning.starts_with(&format!("property {} is skipped", index + 1)) && warning.contains(cause),
            "{warning}"
        );
        assert_refused(scratch.synth("m.nsg -p", &[property]), cause);
    }
    assert_refused(scratch.synth("m.nsg p.props --only 1", &[]), "speak of paths");
    assert_refused(scratch.synth("m.nsg others.props", &[]), "no property");
    assert_refused(scratch.synth("m.nsg", &[]), "no property");
    assert_refused(scratch.synth("m.nsg -p", &[r#"<<cat>>{size<=3, recall} Pmax=? [ F "fish" ]"#]), "`recall`");
    assert_refused(Scratch::new(COIN).synth("m.nsg -p", &["P>=1 [ F heads ]"]), "a dtmc has no choices");
}

#[test]
fn verify_brings_along_what_it_needs_of_the_property_file() {
    let scratch = Scratch::new(CLIMBER);
    scratch.write(
        "p.props",
        r#"const int K; const double unused = 2; const int half = 5; formula goal = 2*half; // of the wall
        label "high" = h>=half; label "up" = h=goal & "high";
        "safe": P>=0 [ F "top" ];
        observe 1 : "high", (h>=half-1), tired;
        strategy found_1 for 1 true -> *; endstrategy
        "own": Pmax=? [ "safe" U<=K "up" ];"#,
    );
    let (status, document) = scratch.synth("m.nsg p.props --only own --size 3 -c K=8,12", &[]);
    assert_eq!(status, 0, "{document:#}");
    for (run, constants) in ["-c K=8", "-c K=12"].into_iter().enumerate() {
        let result = &document["runs"][run]["results"][0];
        assert!(result["strategies"][0]["name"] == "found_1_2" && !result["verify"].to_string().contains("unused"));
        scratch.verify(&format!("m.nsg {constants}"), result);
        scratch.verify(&format!("m.nsg p.props {constants}"), result);
    }
}

#[test]
fn what_a_player_knows_within_the_property_is_as_in_check() {
    // Without an `observe` line the player knows only the labels and its moves, so it never knows that h is 3.
    let result = Scratch::new(CLIMBER).ladder("--size 1", "Pmax=? [ F knows(1, h=3) ]", 0);
    assert_eq!(result["guarantee"], 0.0);
}
