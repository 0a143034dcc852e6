//! `nsg check --explain`.

use serde_json::{Value, json};

use crate::scratch::{KITCHEN, QUERIES, Scratch, assert_near};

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
    let own = explanation(KITCHEN, r#"<<cat=sly>> Pmax=? [ F "fish" ]"#);
    let rules = &own["strategies"][0]["rules"];
    assert_eq!(rules[0]["sentence"], "If busy holds, play leap, where that is possible.");
    assert_eq!(rules[1]["sentence"], "Otherwise, play sit.");
    assert_near(&rules[0]["probability"], 1.0);
    // It leaps again if the first try fails.
    assert_near(&rules[0]["times"], 1.4);
    assert_near(&rules[0]["loss"], 0.84);
    // In the gap the opponents make the cat leap whenever the cook is not busy.
    assert_near(&rules[1]["without"], 0.2 + 0.8 * 0.4);
}

#[test]
fn the_reply_and_the_failing_play_are_those_of_the_worst_cook() {
    let own = explanation(KITCHEN, r#"<<cat=rash>> Pmax=? [ F "fish" ]"#);
    assert_eq!(own["reply"]["choices"][0]["moves"], json!([{"player": "cook", "action": "turn", "rule": null}]));
    assert_eq!(states(&own)[..2], ["busy=false, fed=false, scares=0", "busy=false, fed=false, scares=1"]);
    assert_eq!(own["play"]["steps"][0]["moves"][0], json!({"player": "cat", "action": "leap", "rule": 1}));
    assert_eq!(own["play"]["fails"], true);
    assert_near(&own["play"]["probability"], 0.4 * 0.4);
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
    let scratch = Scratch::new(KITCHEN);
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
    let game = shortfall(KITCHEN, r#"<<cat>>{size<=2} P>0.84 [ F "fish" ]"#);
    assert_eq!(game["cause"], "game");
    assert_near(&game["unrestricted"], 0.84);
    let size = shortfall(KITCHEN, r#"<<cat>>{size<=1} P>=0.8 [ F "fish" ]"#);
    assert_eq!((&size["cause"], &size["enough"][0]["size"]), (&json!("size"), &json!(2)));
    assert_near(&size["best"]["value"], 0.0);
    let atoms = shortfall(KITCHEN, r#"observe cat : ; <<cat>>{size<=2} P>=0.8 [ F "fish" ]"#);
    assert_eq!(atoms["cause"], "atoms");
    assert_near(&atoms["best"]["value"], 0.52);
    assert_eq!(shortfall(PENNIES, "observe a : s; <<a>>{size<=3} P>=0.5 [ F s=1 ]")["cause"], "coins");
    assert_eq!(shortfall(PENNIES, "<<a>>{size<=1, randomised} P>=0.5 [ F s=1 ]")["cause"], "size");
}

#[test]
fn sentences_keep_the_meaning_of_conditions() {
    let sentence = |rule: &str, last: &str| {
        let property = format!(
            "observe cat : scares, busy; strategy s for cat {rule}; {last} -> sit; endstrategy <<cat=s>> Pmax=? [ F fed ]"
        );
        explanation(KITCHEN, &property)["strategies"][0]["rules"][0]["sentence"].take()
    };
    assert_eq!(
        sentence("!(scares>1 | busy & scares!=0) -> 1/4 : leap + 3/4 : sit", "true"),
        "If scares is at most 1 and (busy does not hold or scares is 0), play leap with probability 1/4 and sit with probability 3/4, where that is possible."
    );
    assert_eq!(
        sentence("{true}* . {busy} . {true}* -> sit", "{true}*"),
        "If at some step so far busy holds, play sit."
    );
    assert_eq!(
        sentence("{true}* . {busy} . {scares=0}* -> sit", "{true}*"),
        "If the play so far ends with a step where busy holds, then any number of steps where scares is 0, play sit."
    );
}

#[test]
fn a_play_ends_where_an_ltl_formula_is_settled() {
    let model = "dtmc module m s : [0..3]; [] s=0 -> 1/4 : (s'=1) + 3/4 : (s'=2); [] s>0 -> (s'=3); endmodule";
    for (property, last, ending) in [
        ("P>=1 [ (F s=3) & (G s!=1) ]", "s=1", "the path formula fails, whatever follows"),
        ("P<=0 [ (F s=1) | (G s=0) ]", "s=1", "the path formula holds, whatever follows"),
    ] {
        let own = explanation(model, property);
        assert!(states(&own).len() <= 2 && own["play"]["ending"] == ending, "{own}");
        assert_eq!(states(&own).last(), Some(&last));
        assert_near(&own["play"]["probability"], 0.25);
    }
}

#[test]
fn a_rule_is_skipped_where_its_action_is_not_enabled() {
    let skipped = |rules: &str| {
        let own = explanation(
            KITCHEN,
            &format!("observe cat : *; strategy s for cat {rules} endstrategy <<cat=s>> P>0 [ F fed ]"),
        );
        Vec::from_iter(
            own["strategies"][0]["rules"].as_array().unwrap().iter().map(|rule| rule["skipped"]["count"].as_u64()),
        )
    };
    // The cat is not hungry once it is fed, with 0 or 1 scares, or after 2 scares. The cook is busy or not.
    assert_eq!(skipped("true -> leap; true -> sit;"), [Some(6), None]);
    assert_eq!(skipped("busy -> leap; true -> sit;"), [Some(3), None]);
    assert_eq!(skipped("fed -> sit; true -> leap; true -> sit;"), [None, Some(2), None]);
    assert_eq!(skipped("scares=0 & !fed -> leap; true -> sit;"), [None, None]);
    assert_eq!(skipped("@0 -> leap then @1; true -> sit;"), [None, None]);
    assert_eq!(skipped("@0 -> leap then @1; @1 & fed -> leap; true -> sit;"), [None, Some(2), None]);
    assert_eq!(skipped("{true} -> leap; {true}* -> sit;"), [None, None]);
    assert_eq!(skipped("{true} | {true} . {fed & busy} -> leap; {true}* -> sit;"), [Some(1), None]);

    let scratch = Scratch::new(KITCHEN);
    let text = scratch.output("check m.nsg --explain --html out.html -p", &[QUERIES[0]]);
    let line = "skipped where leap is not enabled: in (busy=true, fed=true, scares=0)";
    assert!(text.contains(line) && scratch.read("out.html").contains(line), "{text}");
}

#[test]
fn a_long_step_bound_still_has_a_failing_play() {
    let model = "mdp module m s : [0..3];
      [on] s=0 -> 0.9 : (s'=1) + 0.1 : (s'=2); [back] s=1 -> (s'=0); [off] s=2 -> (s'=3); [on] s=3 -> true; endmodule";
    let route = |property| {
        let own = explanation(model, property);
        assert_eq!([&own["play"]["fails"], &own["play"]["step_bound"]], [&json!(true), &json!(100_000_000)], "{own}");
        (states(&own).join(" "), own["play"]["loops_to"].as_u64())
    };
    assert_eq!(route("P<=0 [ F<=100000000 s=3 ]"), ("s=0 s=2 s=3".into(), None));
    assert_eq!(route("P>=1 [ G<=100000000 s!=2 ]"), ("s=0 s=2".into(), None));
    assert_eq!(route("P>=1 [ F<=100000000 s=3 ]"), ("s=0 s=1".into(), Some(0)));
    assert_eq!(route("P>=1 [ s!=1 U<=100000000 s=3 ]"), ("s=0 s=1".into(), None));
    assert_eq!(explanation(model, "P>=1 [ F<=100000000 s>0 ]")["play"], Value::Null);
}

#[test]
fn each_of_several_objectives_is_explained_as_it_is_alone() {
    let objectives = [r#"P>=0.8 [ F "fish" ]"#, r#"R{"time"}<=9 [ C<=4 ]"#];
    let alone = objectives.map(|objective| explanation(KITCHEN, &format!("<<cat=sly>> {objective}")));
    let [first, second] = objectives;
    for property in
        [format!("<<cat=sly>> ({first} & {second})"), format!("<<cat>>{{size<=2}} multi({first}, {second})")]
    {
        let own = explanation(KITCHEN, &property);
        assert_eq!([&own["notes"], &own["value"]], [&json!([]), &Value::Null], "{own}");
        for (index, alone) in alone.iter().enumerate() {
            assert_eq!(own["objectives"][index]["objective"], objectives[index]);
            for part in ["value", "reply", "play"] {
                assert_eq!(own["objectives"][index][part], alone[part], "{property}");
            }
            for (rule, part) in [(0, "without"), (0, "times"), (1, "loss"), (1, "probability")] {
                let [own, alone] = [&own, alone].map(|all| &all["strategies"][0]["rules"][rule]);
                assert_eq!(own["objectives"][index][part], alone[part], "{property}");
            }
        }
        let without_leaping = &own["strategies"][0]["rules"][0]["objectives"];
        assert_eq!([0, 1].map(|index| without_leaping[index]["misses_bound"].as_bool()), [Some(true), Some(false)]);
    }
    let missed = explanation(KITCHEN, &format!("<<cat=rash>> ({first} & !{second})"));
    assert_eq!(missed["objectives"][0]["misses_bound"], true);
    let greatest = explanation(KITCHEN, r#"<<cat=rash>> R{"time"}max=? [ C<=4 ]"#);
    assert_eq!(missed["objectives"][1]["value"], greatest["value"]);
}
