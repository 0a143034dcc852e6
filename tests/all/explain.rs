//! `nsg check --explain`.

use serde_json::{Value, json};

use crate::scratch::{BRIDGE, QUERIES, Scratch, assert_near};

const PENNIES: &str = "csg player a one endplayer player b two endplayer
module one [heads] true -> true; [tails] true -> true; endmodule
module two [left] true -> true; [right] true -> true; endmodule
module table s : [0..2];
  [heads,left] s=0 -> (s'=1); [tails,right] s=0 -> (s'=1); [heads,right] s=0 -> (s'=2); [tails,left] s=0 -> (s'=2);
endmodule";

fn explanation(model: &str, property: &str) -> Value {
    Scratch::new(model).result("m.nsg --explain", property)["explanation"].take()
}

fn states(explanation: &Value) -> Vec<&str> {
    explanation["play"]["steps"].as_array().unwrap().iter().map(|step| step["state"].as_str().unwrap()).collect()
}

#[test]
fn rules_are_counted_and_priced() {
    let own = explanation(BRIDGE, r#"<<robot=patient>> Pmax=? [ F "goal" ]"#);
    let rules = &own["strategies"][0]["rules"];
    assert_eq!(rules[0]["sentence"], "If lull holds, play step, where that is possible.");
    assert_eq!(rules[1]["sentence"], "Otherwise, play wait.");
    assert_near(&rules[0]["probability"], 1.0);
    // The second step is taken unless the first has failed.
    assert_near(&rules[0]["times"], 1.9);
    assert_near(&rules[0]["loss"], 0.81);
    // In the gap the opponents make the robot step, and blow.
    assert_near(&rules[1]["without"], 0.5 * 0.9);
}

#[test]
fn the_reply_and_the_failing_play_are_those_of_the_worst_wind() {
    let own = explanation(BRIDGE, r#"<<robot=rash>> Pmax=? [ F "goal" ]"#);
    assert_eq!(own["reply"]["choices"][0]["moves"], json!([{"player": "wind", "action": "blow", "rule": null}]));
    assert_eq!(states(&own), ["lull=false, x=0", "lull=true, x=3"]);
    assert_eq!(own["play"]["steps"][0]["moves"][0], json!({"player": "robot", "action": "step", "rule": 1}));
    assert_eq!((&own["play"]["fails"], &own["play"]["probability"]), (&json!(true), &json!(0.5)));
}

#[test]
fn a_reply_makes_progress_and_a_failure_may_be_a_loop() {
    let model = "mdp module m s : [0..2];
      [idle] true -> true; [on] s=0 -> (s'=1); [back] s=1 -> (s'=0); [off] s=1 -> (s'=2); endmodule
      rewards [back] true : 1; endrewards";
    let route = |property| {
        let own = explanation(model, property);
        assert_eq!(own["notes"], json!([]), "{property}");
        (states(&own).join(" "), own["play"]["loops_to"].as_u64())
    };
    assert_eq!(route("P<=0 [ F s=2 ]"), ("s=0 s=1 s=2".into(), None));
    assert_eq!(route("P>=1 [ F s=2 ]"), ("s=0".into(), Some(0)));
    let (states, start) = route("P<=0 [ (G F s=0) & (G F s=1) ]");
    let cycle: Vec<_> = states.split(' ').skip(start.unwrap() as usize).collect();
    assert!(cycle.contains(&"s=0") && cycle.contains(&"s=1"), "{states}");
    for property in ["R<=5 [ C ]", "R<=0 [ S ]"] {
        assert_eq!(route(property), ("s=0 s=1".into(), Some(0)), "{property}");
    }
}

#[test]
fn every_kind_of_goal_is_explained_whole_and_keeps_its_answer() {
    let scratch = Scratch::new(BRIDGE);
    for query in QUERIES {
        let result = scratch.result("m.nsg --explain", query);
        assert_eq!(result["value"], scratch.result("m.nsg", query)["value"]);
        assert_eq!(result["explanation"]["notes"], json!([]), "{query}");
        assert_near(&result["explanation"]["value"], result["value"].as_f64().unwrap());
        assert!(!states(&result["explanation"]).is_empty());
    }
}

#[test]
fn a_false_threshold_gets_its_cause() {
    let shortfall = |model, property| explanation(model, property)["shortfall"].take();
    let game = shortfall(BRIDGE, r#"<<robot>>{size<=2} P>0.81 [ F "goal" ]"#);
    assert_eq!(game["cause"], "game");
    assert_near(&game["unrestricted"], 0.81);
    let size = shortfall(BRIDGE, r#"<<robot>>{size<=1} P>=0.8 [ F "goal" ]"#);
    assert_eq!((&size["cause"], &size["enough"][0]["size"]), (&json!("size"), &json!(2)));
    assert_near(&size["best"]["value"], 0.0);
    let atoms = shortfall(BRIDGE, r#"observe robot : ; <<robot>>{size<=2} P>=0.8 [ F "goal" ]"#);
    assert_eq!(atoms["cause"], "atoms");
    assert_near(&atoms["best"]["value"], 0.45);
    assert_eq!(shortfall(PENNIES, "observe a : s; <<a>>{size<=3} P>=0.5 [ F s=1 ]")["cause"], "coins");
    assert_eq!(shortfall(PENNIES, "<<a>>{size<=1, randomised} P>=0.5 [ F s=1 ]")["cause"], "size");
}

#[test]
fn sentences_keep_the_meaning_of_conditions() {
    let sentence = |rule: &str, last: &str| {
        let property = format!(
            "observe robot : x, lull; strategy s for robot {rule}; {last} -> wait; endstrategy <<robot=s>> Pmax=? [ F x=2 ]"
        );
        explanation(BRIDGE, &property)["strategies"][0]["rules"][0]["sentence"].take()
    };
    assert_eq!(
        sentence("!(x>1 | lull & x!=0) -> 1/4 : step + 3/4 : wait", "true"),
        "If x is at most 1 and (lull does not hold or x is 0), play step with probability 1/4 and wait with probability 3/4."
    );
    assert_eq!(
        sentence("{true}* . {lull} . {true}* -> wait", "{true}*"),
        "If at some step so far lull holds, play wait."
    );
    assert_eq!(
        sentence("{true}* . {lull} . {x=0}* -> wait", "{true}*"),
        "If the play so far ends with a step where lull holds, then any number of steps where x is 0, play wait."
    );
}
