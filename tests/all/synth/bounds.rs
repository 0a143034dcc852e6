//! A conjunction, and one optimum under bounds.

use serde_json::{Value, json};

use super::{FORKS, steps};
use crate::scratch::{Scratch, assert_near};

/// Three legs, each walked or run. Running saves a minute, and risks a fall that is likelier on later legs.
const LEGS: &str = r#"mdp
module m
  leg : [0..3];
  fallen : bool;
  [walk] leg<3 -> (leg'=leg+1);
  [run] leg<3 -> (leg+1)/10 : (leg'=leg+1) & (fallen'=true) + 1-(leg+1)/10 : (leg'=leg+1);
  [] leg=3 -> true;
endmodule
rewards "time" [walk] true : 2; [run] true : 1; endrewards
rewards "breath" [run] true : 1; endrewards"#;
const TIME: &str = r#"R{"time"}min=? [ F leg=3 ]"#;

fn under(bounds: &str) -> String {
    format!("multi({TIME}, {bounds})")
}

fn secured(result: &Value) -> Vec<f64> {
    result["secured"].as_array().unwrap().iter().map(|own| own["value"].as_f64().unwrap()).collect()
}

#[test]
fn each_step_meets_the_bounds_and_the_last_is_optimal_under_them() {
    let scratch = Scratch::new(LEGS);
    let result = scratch.ladder("--no-fallback --size 2", &under("P<=0.28 [ F fallen ]"), 0);
    assert_eq!((steps(&result), secured(&result)), (vec![(1, 6.0), (2, 4.0)], vec![4.0, 0.28]));
    assert_eq!([&result["optimal"], &result["random"]], [&json!(true), &json!(4.5)]);
    // More rules could run the last leg after a fall.
    assert_near(&result["unrestricted"], 3.72);
    // The tie is lost under a strict bound, and so is the second run under a second bound.
    for bounds in ["P<0.28 [ F fallen ]", r#"P<=0.28 [ F fallen ], R{"breath"}<=1.5 [ C<=3 ]"#] {
        assert_eq!(steps(&scratch.ladder("--no-fallback --size 2", &under(bounds), 0)).last(), Some(&(2, 5.0)));
    }
}

#[test]
fn random_play_is_a_step_only_if_it_meets_the_bounds() {
    let scratch = Scratch::new(LEGS);
    let first = |bound| steps(&scratch.ladder("--size 1", &under(&format!("P<={bound} [ F fallen ]")), 0))[0];
    assert_eq!([0.3, 0.2].map(first), [(1, 4.5), (1, 6.0)]);
}

#[test]
fn a_conjunction_has_one_step_and_its_text_verifies_each_bound() {
    let scratch = Scratch::new(LEGS);
    let conjunction = r#"P<=0.28 [ F fallen ] & R{"time"}<=4 [ F leg=3 ]"#;
    for property in
        [conjunction.into(), format!("<<1>> ({conjunction})"), format!("multi({})", conjunction.replace('&', ","))]
    {
        let result = scratch.ladder("", &property, 0);
        assert_eq!(
            (&result["value"], steps(&result), secured(&result)),
            (&json!(true), vec![(2, 0.28)], vec![0.28, 4.0])
        );
        let again = scratch.json("check --json m.nsg -p", &[result["verify"].as_str().unwrap()]);
        let values = again["runs"][0]["results"].as_array().unwrap().iter().map(|own| own["value"].clone());
        assert_eq!(Vec::from_iter(values.take(2)), [true, true]);
    }
}

#[test]
fn bounds_that_cannot_be_met_are_refuted() {
    let scratch = Scratch::new(LEGS);
    let bounds = r#"P<=0.27 [ F fallen ], R{"breath"}>=2 [ C ]"#;
    for (property, value) in [(under(bounds), Value::Null), (format!("multi({bounds})"), json!(false))] {
        let result = scratch.ladder("", &property, 1);
        assert_eq!([&result["status"], &result["value"], &result["front"]], [&json!("solved"), &value, &json!([])]);
    }
}

/// No play ends, so that the optimum is the same for all lists, and only the bound is left to search for.
#[test]
fn an_infinite_optimum_still_needs_rules_that_meet_the_bounds() {
    let property = r#"multi(R{"time"}min=? [ F false ], R{"breath"}>=2 [ C ], P<=0.28 [ F fallen ])"#;
    let result = Scratch::new(LEGS).ladder("--size 3", property, 0);
    assert_eq!([&result["secured"][2]["value"], &result["optimal"]], [&json!(0.28), &json!(true)]);
}

#[test]
fn a_start_counts_only_if_it_meets_the_bounds() {
    let scratch = Scratch::new(LEGS);
    let starts =
        "strategy rash for 1 true -> run; endstrategy strategy wary for 1 leg=0 -> run; true -> walk; endstrategy";
    let result = scratch.ladder(
        "--no-fallback --size 2 --start rash,wary",
        &format!("{starts} {}", under("P<=0.1 [ F fallen ]")),
        0,
    );
    assert_eq!(steps(&result), [(1, 6.0), (2, 5.0)]);
    assert_eq!(result["notes"], json!(["a start misses a bound, so it is no step"]));
}

#[test]
fn the_text_and_the_page_show_each_bound_at_each_step() {
    let (scratch, property) = (Scratch::new(LEGS), under("P<=0.28 [ F fallen ]"));
    let text = scratch.output("synth m.nsg --no-fallback --size 2 --html out.html --emit c -o out.c -p", &[&property]);
    for expected in [
        "size  guarantee  bound\n",
        "   2  4          0.28\n",
        "bound: P<=0.28 [ F fallen ]",
        "P [ F fallen ] is at most 0.28",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert!(scratch.read("out.html").contains("<td>2</td><td>4</td><td>0.28</td>"));
    assert!(scratch.read("out.c").contains(" at most 4"));
}

#[test]
fn a_timeout_leaves_the_best_feasible_rules() {
    let scratch = Scratch::new(&format!("{FORKS} rewards [left] true : 1; endrewards observe 1 : x;"));
    let objectives = "multi(Pmax=? [ F x=200 ], R<=20 [ C ])";
    let check = |time| {
        scratch
            .command(&format!("check --json m.nsg --timeout {time} -p"), &[&format!("<<1>>{{size<=30}} {objectives}")])
            .output()
            .unwrap()
    };
    let result = |time| serde_json::from_slice::<Value>(&check(time).stdout).unwrap()["runs"][0]["results"][0].take();
    let checked = [1, 4, 16].into_iter().map(result).find(|own| own["secured"].is_array()).unwrap();
    for result in [checked, scratch.timed_out_ladder("--size 30", objectives)] {
        assert!(result["status"] == "unknown" && secured(&result)[1] <= 20.0, "{result:#}");
        assert_eq!(result["guarantee"], secured(&result)[0]);
    }
}

#[test]
fn what_cannot_be_searched_is_refused_by_name() {
    let (scratch, bounded) = (Scratch::new(LEGS), under("P<=0.28 [ F fallen ]"));
    scratch.write("starts.nsg", format!("{LEGS} init leg<2 & !fallen endinit"));
    let refused = [
        ("m.nsg", under("Pmin=? [ F fallen ]"), "a Pareto set"),
        ("m.nsg", "<<1>> (P<=0.1 [ F fallen ] | R<=4 [ C ])".into(), "a disjunction"),
        ("m.nsg", "<<1>> (P<=0.1 [ F fallen ] & !R<=4 [ C ])".into(), "a negated bound"),
        ("m.nsg", under(r#"R{"breath"}/{"time"}<=1 [ S ]"#), "a ratio"),
        ("m.nsg", under("R<=4 [ F0 fallen ]"), "`F0`"),
        ("m.nsg", under("R<=4 [ Cdiscount=0.5 ]"), "a discount"),
        ("m.nsg", format!("<<1>>{{size<=3, randomised}} {bounded}"), "`randomised`"),
        ("m.nsg", format!("<<1>>{{size<=3, subjective}} {bounded}"), "`subjective`"),
        ("m.nsg --robust", bounded.clone(), "`--robust`"),
        ("starts.nsg", bounded, "several initial states"),
    ];
    for (words, property, name) in refused {
        let (status, document) = scratch.synth(&format!("{words} -p"), &[&property]);
        let message = document["diagnostics"][0]["message"].as_str().unwrap_or_default();
        assert!(status == 2 && message.contains(name), "{property}: {document:#}");
    }
}
