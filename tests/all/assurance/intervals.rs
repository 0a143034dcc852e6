//! What intervals mean, on models whose values are known in closed form, and what is refused.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, assert_refused, assert_unknown, check, each};

/// Two gates in a row. A draught helps at one, and hinders at the other.
const GATES: &str = r#"mdp
const double draught;
formula still = 1-draught;
module m
  at : [0..3];
  [duck] at=0 -> draught : (at'=1) + still : (at'=3);
  [duck] at=1 -> still : (at'=2) + draught : (at'=3);
  [jump] at=0 -> [0.2,0.25] : (at'=2) + [0.5,0.9] : (at'=3);
  [duck] at>1 -> true;
endmodule
label "out" = at=2;
rewards true : 1; endrewards
strategy low for 1 true -> duck; endstrategy
"#;

fn exact(model: &str, properties: &str, constants: &str) -> Value {
    let (status, json) = check(model, properties, &["--exact", "-c", constants]);
    assert_eq!(status, 0, "{json:#}");
    let shown = |own: &Value| if own["value"].is_boolean() { own["value"].clone() } else { own["exact"].clone() };
    json["runs"][0]["results"].as_array().unwrap().iter().map(shown).collect()
}

fn chain(commands: &str) -> String {
    format!("dtmc const double e; module m s : [0..3]; {commands} endmodule")
}

#[test]
fn a_constant_may_drift_within_its_interval() {
    let properties = r#"<<1=low>> Pmax=? [ F "out" ]; Pmaxmin=? [ F "out" ]; Pmaxmax=? [ F "out" ]; Pminmax=? [ F "out" ];
        <<1=low>> P>=0.09 [ F "out" ]; <<1=low>> P>0.09 [ F "out" ]; P<0.49 [ F "out" ]; Pmaxmax>=0.49 [ F "out" ];
        Pmaxmin>=0.2 [ F "out" ]; Pmaxmin<0.2 [ F "out" ]; Pminmin>=0.09 [ F "out" ]; <<1>> Pmaxmin=? [ F "out" ]"#;
    let expected = json!(["9/100", "1/5", "49/100", "1/4", true, false, false, true, true, false, true, "1/5"]);
    assert_eq!(exact(GATES, properties, "draught=[0.3, 0.7]"), expected);
    let (_, json) = check(GATES, r#"<<1=low>> Pmax=? [ F "out" ]"#, &["-c", "draught=[0.3,0.7],0.5,[1/2,1/2]"]);
    assert_eq!(json["runs"][0]["constants"], json!({"draught": [0.3, 0.7]}));
    (0..3).for_each(|run| assert_near(&json["runs"][run]["results"][0]["value"], [0.09, 0.25, 0.25][run]));
}

#[test]
fn each_command_that_fires_has_its_own_pick() {
    let twins = "dtmc const double e; module m x : [0..2]; [t] x=0 -> e : (x'=1) + 1-e : (x'=2); endmodule
        module n = m [x=y] endmodule";
    let properties =
        "Pmin=? [ F x=1 & y=2 ]; Pmax=? [ F x=1 & y=2 ]; Pmax=? [ F x>0 & x=y ]; Pmax>=0.72 [ F x=1 & y=2 ]";
    assert_eq!(exact(twins, properties, "e=[0.1,0.8]"), json!(["1/50", "18/25", "41/50", true]));
    // Without the label, one of the two is drawn.
    assert_eq!(exact(&twins.replace("[t]", "[]"), "Pmax=? [ X x=1 | y=2 ]", "e=[0.1,0.8]"), json!(["17/20"]));
}

#[test]
fn a_constant_within_an_interval_has_corners_between_its_ends() {
    let model = chain("[] s=0 -> [0,e] : (s'=1) + [0,1-e] : (s'=2) + [0,0.5] : (s'=3);");
    assert_eq!(
        exact(&model, "Pmax=? [ X s=1 ]; Pmin=? [ X s=1 ]; Pmin=? [ X s<3 ]", "e=[0.2,0.9]"),
        json!(["9/10", "0", "1/2"])
    );
    // Only at e=1/2 can the second branch have 1/2 while the last has nothing.
    let model =
        chain("[] s=0 -> e : (s'=1) + [0,0.5] : (s'=2) + [0,0.6] : (s'=3);") + " rewards s=1 : 1; s=2 : 2; endrewards";
    assert_eq!(exact(&model, "Rmax=? [ I=1 ]", "e=[0.2,0.9]"), json!(["3/2"]));
}

#[test]
fn choices_that_differ_only_in_their_intervals_stay_apart() {
    let model = "mdp const double e; module m s : [0..2];
        [a] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2); [a] s=0 -> [0.5-e,0.5+e] : (s'=1) + [0.5-e,0.5+e] : (s'=2); endmodule";
    assert_eq!(exact(model, "Pmaxmax=? [ F s=1 ]; Pmaxmin=? [ F s=1 ]", "e=0.25"), json!(["3/4", "1/2"]));
}

#[test]
fn a_command_may_have_forty_intervals() {
    let branches = each(40, |index| format!("[e,0.04] : (s'={}) + ", index + 1));
    let model = format!(
        "dtmc const double e; module m s : [0..41]; [] s=0 -> {}; [] s>10 & s<=20 -> (s'=0); endmodule rewards true : s; endrewards",
        branches.trim_end_matches([' ', '+'])
    );
    // The ten targets get 0.4 and the ten returns 0.4; or the twenty losers 0.8, and the others what they must.
    let properties = "Pmax=? [ F s>0 & s<=10 ]; Pmin=? [ F s>0 & s<=10 ]; Pmax=? [ F<=1 s>30 ]";
    assert_eq!(exact(&model, properties, "e=0.01"), json!(["2/3", "1/9", "2/5"]));
    assert_eq!(exact(&model, properties, "e=0"), json!(["2/3", "0", "2/5"]));
    assert_unknown(check(&model, "Rmax=? [ S ]", &["-c", "e=0.01"]), "all corners");
}

#[test]
fn intervals_that_allow_no_distribution_name_the_command_and_the_state() {
    for (commands, constant, cause) in [
        ("[] s=0 -> (s'=1); [] s=1 -> [0.6,0.7] : (s'=2) + [0.5,0.6] : (s'=3);", "e=0", "allow no distribution"),
        ("[] s=0 -> (s'=1); [] s=1 -> [0.1,0.2] : (s'=2) + [0.5,0.6] : (s'=3);", "e=0", "allow no distribution"),
        ("[] s=0 -> (s'=1); [] s=1 -> [0.7,0.2] : (s'=2) + [0.3,0.8] : (s'=3);", "e=0", "[0.7,0.2] is empty"),
        ("[] s=0 -> (s'=1); [] s=1 -> e : (s'=2) + 0.5 : (s'=3);", "e=[0.5,0.6]", "at e=0.6"),
        ("[] s=0 -> (s'=1); [] s=1 -> 2*e : (s'=2) + 1-2*e : (s'=3);", "e=[0.1,0.6]", "-0.2 is no probability"),
    ] {
        let (status, json) = check(&chain(commands), "true", &["-c", constant]);
        let error = &json["diagnostics"][0];
        assert!(error["notes"].to_string().contains("s=1") && error["column"].as_u64() > Some(55), "{error}");
        assert_refused((status, json), cause);
    }
}

#[test]
fn an_uncertain_constant_stands_only_in_probabilities_and_linearly() {
    let elsewhere = [
        GATES.replace("at>1 ->", "at>1 & still>0 ->"),
        GATES.replace("rewards true : 1", "rewards true : draught"),
        GATES.replace("[0..3]", "[0..3] init floor(draught)"),
        GATES.to_owned() + "label \"calm\" = still>0.5;",
    ];
    elsewhere
        .iter()
        .for_each(|own| assert_refused(check(own, "", &["-c", "draught=[0.3,0.7]"]), "only in probabilities"));
    assert_refused(check(GATES, "P>=still [ F \"out\" ]", &["-c", "draught=[0.3,0.7]"]), "only in probabilities");
    for curved in ["draught*draught", "0.1/draught", "min(draught,0.5)", "(draught>0.5 ? 0.1 : 0.2)", "pow(draught,2)"]
    {
        assert_refused(
            check(&GATES.replace("1-draught", curved), "", &["-c", "draught=[0.3,0.7]"]),
            "not linear in `draught`",
        );
    }
    for (given, cause) in
        [("[0.7,0.3]", "is empty"), ("[0.3", "no interval"), ("[0.3;0.7]", "no interval"), ("[0,3,0,7]", "no interval")]
    {
        assert_refused(check(GATES, "", &["-c", &format!("draught={given}")]), cause);
    }
    assert_refused(check(GATES, "const K; true", &["-c", "draught=0.5,K=[1,2]"]), "only a double");
}

#[test]
fn what_has_no_meaning_or_no_solver_under_intervals_is_refused_by_name() {
    let (pomdp, walk) =
        (GATES.replace("mdp", "pomdp observables at endobservables"), chain("[] s=0 -> e : (s'=1) + 1-e : (s'=2);"));
    let game = "smg const double e; player p [a] endplayer player q [b] endplayer
        module m s : [0..2]; [a] s=0 -> e : (s'=1) + 1-e : (s'=2); [b] s>0 -> true; endmodule";
    for (model, property, cause) in [
        (GATES, r#"Pmax=? [ F "out" ]"#, "`maxmin` for their worst case"),
        (GATES, r#"<<1>> Pmaxmax=? [ F "out" ]"#, "the opponents pick"),
        (GATES, r#"multi(Pmax=? [ F "out" ], P>=0.1 [ F at=3 ])"#, "several objectives for unrestricted strategies"),
        (&pomdp, r#"Pmax=? [ F "out" ]"#, "on a pomdp is unsupported"),
        (&walk, "multi(Pmax=? [ F s=1 ], P>0 [ F s=2 ])", "`multi` without a coalition"),
        (&walk, "P=? [ F s=1 ]", "no single answer"),
        (&walk, "P>0.5 [ F s=1 || F s>0 ]", "a conditional probability is unsupported"),
        (game, "<<p:q>>max=? (P[ F s=1 ] + P[ F s=2 ])", "an equilibrium is unsupported"),
    ] {
        let constant = if model.contains("draught") { "draught=[0.3,0.7]" } else { "e=[0.3,0.7]" };
        assert_refused(check(model, property, &["-c", constant]), cause);
    }
}

#[test]
fn coins_and_ladders_are_searched_against_the_intervals() {
    // The wind sees the coin, so it cannot be fooled; a rival does not, and can.
    let model = "csg const double e; player p m endplayer player q n endplayer
        module m [l] true -> true; [r] true -> true; endmodule module n [u] true -> true; [v] true -> true; endmodule
        module o s : [0..2]; [l,u] s=0 -> e : (s'=1) + 1-e : (s'=2); [r,v] s=0 -> 1-e : (s'=1) + e : (s'=2);
        [l,v] s=0 -> (s'=2); [r,u] s=0 -> (s'=2); endmodule";
    let scratch = Scratch::new(model);
    for coalition in ["<<p>>", "<<p>>{size<=2, randomised}"] {
        assert_near(&scratch.result("m.nsg -c e=[0.2,0.7]", &format!("{coalition} Pmax=? [ F s=1 ]"))["value"], 0.12);
    }
    let ladder = Scratch::new(GATES).json("synth m.nsg -c draught=[0.3,0.7] --json -p", &[r#"Pmax=? [ F "out" ]"#]);
    assert_near(&ladder["runs"][0]["results"][0]["guarantee"], 0.2);
    assert_near(&ladder["runs"][0]["results"][0]["random"], 0.145);
}

#[test]
fn explanations_simulations_and_exports_have_the_worst_numbers() {
    let (scratch, property) = (Scratch::new(GATES), r#"<<1=low>> Pmax=? [ F "out" ]"#);
    let explained = scratch.output("check m.nsg -c draught=[0.3,0.7] --explain -p", &[property]);
    assert!(explained.contains("m#1: draught=0.3") && explained.contains("m#2: draught=0.7"), "{explained}");
    let sampled = scratch.output("simulate m.nsg -c draught=[0.3,0.7] --runs 20000 --seed 1 -p", &[property]);
    assert!(sampled.contains("0.09") && !sampled.contains("0.25"), "{sampled}");
    scratch.refuses("simulate m.nsg -c draught=[0.3,0.7] -s low", &[], "with intervals");
    scratch.output("export m.nsg -c draught=[0.3,0.7] -o corners.prism -p", &[property]);
    let exported = scratch.results(&["corners.prism", "-p", r#"Pmin=? [ F "out" ]; Pmax=? [ F "out" ]"#], 0);
    exported.iter().zip([0.09, 0.49]).for_each(|(own, expected)| assert_near(&own["value"], expected));
    scratch.refuses(
        "export m.nsg -c draught=[0.3,0.7] -o corners.drn -p",
        &[r#"Pmaxmin=? [ F "out" ]"#],
        "with intervals",
    );
}
