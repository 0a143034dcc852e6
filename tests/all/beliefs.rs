//! Plain queries on a pomdp, as a user asks them. `src/belief/tests.rs` has the mathematics.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, assert_refused, assert_unknown};

/// A coin lies under a cup, heads with 3/5. A peek costs 1 and shows the right side with 4/5, for one step. `N` peeks
/// are allowed, or any number if `N` is 0. Whether a call has won is never seen.
const CUP: &str = r#"pomdp
const int N;
observables stage, glimpse, peeks endobservables
module cup
  stage : [0..2]; heads : bool; won : bool; glimpse : [0..2]; peeks : [0..N];
  [] stage=0 -> 3/5 : (stage'=1) & (heads'=true) + 2/5 : (stage'=1);
  [peek] stage=1 & (N=0 | peeks<N) -> (heads ? 4/5 : 1/5) : (glimpse'=1) & (peeks'=min(N, peeks+1))
                                    + (heads ? 1/5 : 4/5) : (glimpse'=2) & (peeks'=min(N, peeks+1));
  [tails] stage=1 & !heads -> (stage'=2) & (won'=true) & (glimpse'=0);
  [up] stage=1 -> (stage'=2) & (won'=heads) & (glimpse'=0);
  [tails] stage=1 & heads -> (stage'=2) & (glimpse'=0);
  [end] stage=2 -> true;
endmodule
rewards "cost" [peek] true : 1; endrewards
rewards "prize" won : 10; stage=2 & !won : -10; endrewards
"#;

/// With three peeks, the majority is right with 0.8^3 + 3 * 0.8^2 * 0.2.
const BEST_OF_THREE: &str = "112/125";

#[test]
fn each_kind_of_objective_has_its_exact_value() {
    let scratch = Scratch::new(CUP);
    for (property, expected) in [
        ("Pmax=? [ F won ]", BEST_OF_THREE),
        ("<<1>> Pmax=? [ F won ]", BEST_OF_THREE),
        ("Pmin=? [ F won ]", "13/125"),
        ("Pmax=? [ G !won ]", BEST_OF_THREE),
        ("Pmax=? [ peeks<2 U won ]", "4/5"),
        ("Pmax=? [ F<=2 won ]", "3/5"),
        ("Pmax=? [ F<=3 won ]", "4/5"),
        ("Pmax=? [ X heads ]", "3/5"),
        ("Pmax=? [ X X won ]", "3/5"),
        // The automaton knows the side of the coin, and must not give it away.
        ("Pmax=? [ ((F heads) & (F peeks=0 & stage=2)) | ((X !heads) & (F peeks=1)) ]", "3/5"),
        ("Pmin=? [ (G !won) | (G !heads) ]", "2/5"),
        (r#"Pmax=? [ F{"cost"}<=1 won ]"#, "4/5"),
        (r#"R{"cost"}max=? [ F stage=2 ]"#, "3"),
        (r#"R{"cost"}max=? [ C ]"#, "3"),
        (r#"R{"cost"}min=? [ Fc won ]"#, "0"),
        (r#"R{"prize"}max=? [ I=3 ]"#, "6"),
        (r#"R{"prize"}max=? [ C<=5 ]"#, "12"),
        (r#"R{"prize"}max=? [ Cdiscount=0.25 ]"#, "1/6"),
        ("Tmin=? [ F stage=2 ]", "2"),
        // An operand is decided in each state on its own, so its strategy knows where it starts.
        ("filter(min, Pmax=? [ F won ], stage=1)", "1"),
        ("Pmax=? [ X Pmax>=1 [ X won ] ]", "1"),
    ] {
        assert_eq!(scratch.result("m.nsg -c N=3 --exact", property)["exact"], expected, "{property}");
    }
    // A player who saw the coin would win at no cost.
    assert_eq!(scratch.result("m.nsg -c N=3", r#"R{"cost"}min=? [ F won ]"#)["value"], "inf");
}

#[test]
fn a_threshold_holds_for_all_strategies_unless_it_asks_for_one() {
    let scratch = Scratch::new(CUP);
    for (claim, holds) in [
        ("P<=0.896", true),
        ("P<0.896", false),
        ("P>=0.104", true),
        ("P>0.104", false),
        ("P>0", true),
        ("Pmax>=0.896", true),
        ("Pmax>=1", false),
        ("<<1>> P>0.896", false),
        ("[[1]] P<1", true),
        // As an opponent, the player sees everything.
        ("<<>> P<1", false),
    ] {
        assert_eq!(scratch.result("m.nsg -c N=3", &format!("{claim} [ F won ]"))["value"], holds, "{claim}");
    }
}

#[test]
fn each_initial_state_is_decided_on_its_own() {
    let scratch = Scratch::new(&format!("{CUP} init stage<2 & !heads & !won & glimpse=0 & peeks=0 endinit"));
    assert_eq!(scratch.result("m.nsg -c N=1 --exact", "Pmax=? [ F won ]")["range"], json!([0.8, 1.0]));
}

#[test]
fn an_observe_line_is_ignored_with_a_note() {
    let result = Scratch::new(CUP).result("m.nsg -c N=1", "observe 1 : heads; Pmax=? [ F won ]");
    assert_near(&result["value"], 0.8);
    assert!(result["notes"][0].as_str().unwrap().contains("sees the pomdp's observables"), "{result}");
    assert_eq!(Scratch::new(CUP).result("m.nsg -c N=1", "Pmax=? [ F won ]")["notes"], Value::Null);
}

#[test]
fn a_limit_that_no_strategy_attains_is_bounded_and_never_claimed() {
    let scratch = Scratch::new(CUP);
    assert_near(&scratch.result("m.nsg -c N=0", "Pmax=? [ F won ]")["value"], 1.0);
    assert_eq!(scratch.result("m.nsg -c N=0", "Pmax>=0.9999 [ F won ]")["value"], true);
    let (status, document) = scratch.check(&["m.nsg", "-c", "N=0", "--max-memory", "1", "-p", "Pmax>=1 [ F won ]"]);
    let result = &document["runs"][0]["results"][0];
    assert!(result["lower"].as_f64().is_some_and(|own| 0.99 < own && own < 1.0) && result["upper"] == 1.0, "{result}");
    assert_unknown((status, document), "the belief MDP needs more than 1 MB");
}

#[test]
fn what_beliefs_do_not_decide_is_refused_by_name() {
    let scratch = Scratch::new(CUP);
    for (property, cause) in [
        ("P=? [ F won ]", "no single answer"),
        ("Pmax=? [ G F won ]", "LTL beyond safe and co-safe formulas is unsupported"),
        ("Rmax=? [ S ]", "a long-run average is unsupported"),
        ("S>0.5 [ won ]", "a long-run average is unsupported"),
        ("Rmax=? [ F0 won ]", "`F0` is unsupported"),
        ("multi(Pmax=? [ F won ], R<=1 [ C ])", "several objectives"),
    ] {
        assert_refused(scratch.check(&["m.nsg", "-c", "N=1", "-p", property]), cause);
    }
}

#[test]
fn the_policy_of_the_fully_observed_mdp_is_never_passed_off() {
    let (scratch, cause) = (Scratch::new(CUP), "an unrestricted strategy on a pomdp cannot be shown");
    for property in ["Pmax=? [ F won ]", "P<0.7 [ F won ]", "<<1>> P>0.7 [ F won ]"] {
        for command in ["simulate", "export -f prism", "export --emit csv", "export --emit c"] {
            scratch.refuses(&format!("{command} m.nsg -c N=1 -p"), &[property], cause);
        }
        let explanation = &scratch.result("m.nsg -c N=1 --explain --html out.html", property)["explanation"];
        assert!(explanation["notes"][0].as_str().unwrap().contains(cause) && explanation["play"].is_null());
        assert!(!scratch.read("out.html").contains("stage=1"), "the page shows a play");
    }
    let followed = "strategy s for 1 true -> up; true -> *; endstrategy";
    scratch.write("s.props", format!("{followed} Pmax=? [ F won ]"));
    assert_near(&scratch.json("simulate m.nsg s.props -c N=1 -s s --only 1 --runs 5 --json", &[])["lower"], 0.6);
}

#[test]
fn a_ladder_is_held_to_the_belief_optimum_only_if_it_sees_no_more() {
    let scratch = Scratch::new(CUP);
    let ladder = |options: &str, property: &str| {
        scratch.json(&format!("synth m.nsg -c N=1 --json {options} -p"), &[property])["runs"][0]["results"][0].take()
    };
    let plain = ladder("--html out.html", "Pmax=? [ F won ]");
    assert_near(&plain["belief"]["upper"], 0.8);
    assert_eq!((&plain["optimal"], &plain["unrestricted"]), (&json!(true), &json!(1.0)));
    assert!(scratch.read("out.html").contains("optimum with unlimited memory"));
    let text = scratch.output("synth m.nsg -c N=1 -p", &["Pmax=? [ F won ]"]);
    assert!(text.contains("optimal: no strategy that sees only the observables does better"), "{text}");

    let cheating = ladder("--size 3", "observe 1 : heads; Pmax=? [ F won ]");
    assert_near(&cheating["belief"]["upper"], 0.8);
    assert_near(&cheating["value"], 1.0);
    assert_eq!(ladder("--size 2", "Pmax=? [ G F won ]")["belief"], Value::Null);
}
