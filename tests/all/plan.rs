//! `nsg simulate --plan`, on the model that a plan was found for and on edited ones.

use serde_json::{Value, json};

use crate::scratch::Scratch;

const FERRY: &str = include_str!("plans/ferry.nsg");
const CLAIM: &str = r#"<<skipper>> (P>=0.9 [ F "over" ] & P<=0.6 [ F wet ])"#;
const SIMULATE: &str = "simulate m.nsg --plan plan.json --runs 2000 --steps 3 --seed 1 --json";
const GOOD: &str = "[sail] at=0 -> 0.9 : (at'=1) + 0.1 : (at'=3);";
const BAD: &str = "[sail] at=0 -> 0.1 : (at'=1) + 0.9 : (at'=3);";

fn swapped(text: &str, one: &str, other: &str) -> String {
    assert!(text.contains(one) && text.contains(other));
    text.replace(one, "\0").replace(other, one).replace('\0', other)
}

/// A directory with a plan that was found for `model`, in which the model has since been replaced by `edited`.
fn planned(model: &str, edited: &str) -> Scratch {
    let scratch = Scratch::new(model);
    scratch.write("plan.json", scratch.output("check m.nsg --json --plans -p", &[CLAIM]));
    scratch.write("m.nsg", edited);
    scratch
}

/// Asserts that the plan gets the ferry across as often as it promised, and gives what was said on standard error.
#[track_caller]
fn assert_crosses(scratch: &Scratch) -> String {
    let chance = scratch.json(SIMULATE, &[])["estimates"][0]["value"].as_f64().unwrap();
    assert!((chance - 0.9).abs() < 0.03, "{chance}");
    String::from_utf8(scratch.command(SIMULATE, &[]).output().unwrap().stderr).unwrap()
}

#[test]
fn the_order_of_commands_variables_and_players_does_not_matter() {
    let named = FERRY.replace(GOOD, &GOOD.replace("sail", "row")).replace("[sail], ", "[sail], [row], ");
    let unnamed = FERRY.replace("[sail] at", "[] at").replace("[sail], ", "boat, ");
    for (model, one, other) in [
        (FERRY, GOOD, BAD),
        (&named, &GOOD.replace("sail", "row"), BAD),
        (&unnamed, &GOOD.replace("sail", ""), &BAD.replace("sail", "")),
        (FERRY, "at : [0..3];", "wet : bool;"),
        (FERRY, "player skipper [sail], [wait], [stay] endplayer", "player weather [blow] endplayer"),
    ] {
        let said = assert_crosses(&planned(model, &swapped(model, one, other)));
        assert!(!said.contains("only by their order"), "{said}");
    }
}

#[test]
fn a_plan_is_refused_where_it_would_have_to_guess() {
    let lone = FERRY.replace(BAD, "");
    for (model, edited, cause) in [
        (FERRY, FERRY.replace(GOOD, ""), "no such choice"),
        (FERRY, FERRY.replace("0.9 : (at'=1) + 0.1", "0.8 : (at'=1) + 0.2"), "no such choice"),
        (FERRY, FERRY.replace("sail", "row"), "no such choice"),
        (FERRY, swapped(FERRY, "player skipper", "player weather"), "no such choice"),
        (&lone, FERRY.into(), "several choices"),
        (FERRY, FERRY.replace("[stay] at>1", "[blow] at=1 -> true; [stay] at>1"), "does not foresee"),
        (FERRY, FERRY.replace("wet", "dry"), "its variables are at, wet"),
        (FERRY, FERRY.replace("wet : bool", "wet : bool init true"), "no initial state"),
    ] {
        planned(model, &edited).refuses(SIMULATE, &[], cause);
    }
}

#[test]
fn a_plan_starts_in_the_state_that_it_was_found_for() {
    let scratch = planned(FERRY, &format!("{FERRY} init true endinit"));
    assert_crosses(&scratch);
    assert_eq!(scratch.json(SIMULATE, &[])["notes"][0], "plays start in the initial state at=0, wet=false");
}

#[test]
fn a_damaged_plan_is_refused_with_the_cause() {
    let scratch = planned(FERRY, FERRY);
    let document: Value = serde_json::from_str(&scratch.read("plan.json")).unwrap();
    let plan = &document["runs"][0]["results"][0]["plan"];
    let elsewhere = json!([{"node": 0, "probability": "1/2"}, {"node": 1, "probability": "1/2"}]);
    for (place, damage, cause) in [
        ("/variables", json!(7), "expected a sequence"),
        ("/start/0", json!({"node": 0}), "missing field `probability`"),
        ("/start/0/node", json!(99), "there is no node 99"),
        ("/start/0/probability", json!("1/0"), "\"1/0\" is no fraction between 0 and 1"),
        ("/start/0/probability", json!("3/2"), "\"3/2\" is no fraction between 0 and 1"),
        ("/start/0/probability", json!("1/2"), "the probabilities of `start` do not sum to 1"),
        ("/start", elsewhere, "the nodes of `start` have different states"),
        ("/nodes/0/state", json!([0]), "one value for each variable"),
        ("/nodes/0/state/0", json!(1u64 << 40), "nor an integer of 32 bits"),
        ("/nodes/0/moves/0/next", json!([]), "a list of nodes is empty"),
        ("/nodes/0/moves/0/probability", json!("1/1000"), "the moves of node 0 do not sum to 1"),
    ] {
        let mut damaged = plan.clone();
        *damaged.pointer_mut(place).unwrap() = damage;
        scratch.write("plan.json", damaged.to_string());
        scratch.refuses(SIMULATE, &[], "plan 1 is damaged");
        scratch.refuses(SIMULATE, &[], cause);
    }
    // A plan that is cut out of its document still opens, also with a field that a later release might add.
    let mut alone = plan.clone();
    alone["nodes"][0]["remark"] = json!("new");
    scratch.write("plan.json", alone.to_string());
    assert_crosses(&scratch);
    scratch.refuses(SIMULATE, &["--nth", "2"], "there is no plan 2: the file has 1");
    scratch.write("plan.json", "{");
    scratch.refuses(SIMULATE, &[], "is not JSON");
}

#[test]
fn a_plan_of_the_first_release_still_opens() {
    let scratch = Scratch::new(FERRY);
    scratch.write("plan.json", include_str!("plans/ferry-0.1.json"));
    assert!(assert_crosses(&scratch).contains("only by their order"));
    // Where no two commands have the same label, it goes by the labels alone, so their order may change.
    let lone = FERRY.replace(BAD, "");
    scratch.write("m.nsg", swapped(&lone, GOOD, "[wait] at=0 -> 0.5 : (at'=1) + 0.5 : (at'=3);"));
    assert_crosses(&scratch);
}
