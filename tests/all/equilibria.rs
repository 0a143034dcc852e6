//! Equilibria of games that are small enough to solve on paper, in every report; and what is refused.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, assert_refused, assert_unknown, check};

/// Two players with the actions `a0`, `a1`, … and `b0`, `b1`, …, who get these payoffs in every step.
fn repeated<const COLUMNS: usize>(payoffs: &[[[i32; 2]; COLUMNS]]) -> String {
    let commands =
        |name: char, count: usize| String::from_iter((0..count).map(|own| format!("[{name}{own}] true -> true; ")));
    let mut text = format!(
        "csg player a ma endplayer player b mb endplayer module ma {} endmodule module mb {} endmodule\n",
        commands('a', payoffs.len()),
        commands('b', COLUMNS)
    );
    for (index, name) in ["a", "b"].into_iter().enumerate() {
        let cells = (0..payoffs.len() * COLUMNS).map(|cell| (cell / COLUMNS, cell % COLUMNS));
        let items = cells.map(|(row, column)| format!("[a{row},b{column}] true : {}; ", payoffs[row][column][index]));
        text += &format!("rewards \"{name}\" {} endrewards\n", String::from_iter(items));
    }
    text
}

fn chicken() -> String {
    repeated(&[[[6, 6], [2, 7]], [[7, 2], [0, 0]]])
}

const ONCE: &str = r#"(R{"a"}[ C<=1 ] + R{"b"}[ C<=1 ])"#;

/// Each may go through a door, or wait for ever. If both go at once, each gets through with 1/2 and is otherwise out.
const DOOR: &str = r#"csg
player a ma endplayer player b mb endplayer
module ma
  x : [0..2];
  [wait_a] true -> true;
  [go_a,wait_b] x=0 -> 0.9 : (x'=1) + 0.1 : true;
  [go_a,go_b] x=0 -> 0.5 : (x'=1) + 0.5 : (x'=2);
endmodule
module mb = ma [x=y, wait_a=wait_b, go_a=go_b, wait_b=wait_a, go_b=go_a] endmodule
rewards "time" true : 1; endrewards
rewards "a" [go_a] true : 1; endrewards
rewards "b" [go_b] true : 1; endrewards
observe a : (y=0); observe b : (x=0);
strategy bold for a true -> go_a; true -> wait_a; endstrategy
strategy rash for b true -> go_b; true -> wait_b; endstrategy
"#;

#[track_caller]
fn exact(model: &str, property: &str) -> Value {
    let result = Scratch::new(model).result("m.nsg --exact", property);
    assert!(result["regret"].as_array().unwrap().iter().all(|own| own == 0.0), "{result}");
    result["exact"].clone()
}

#[test]
fn each_concept_picks_its_equilibrium() {
    for (options, sum) in [("", "28/3"), ("{corr}", "21/2"), ("{nash, fair}", "28/3"), ("{fair, corr}", "21/2")] {
        assert_eq!(exact(&chicken(), &format!("<<a:b>>{options} max=? {ONCE}")), sum, "{options}");
    }
    let battle = repeated(&[[[3, 1], [0, 0]], [[0, 0], [1, 2]]]);
    for (options, sum) in [("", "4"), ("{fair}", "17/12"), ("{corr, fair}", "10/3"), ("{size<=1}", "4")] {
        assert_eq!(exact(&battle, &format!("<<a:b>>{options} max=? {ONCE}")), sum, "{options}");
    }
    assert_eq!(exact(&battle, &format!("<<a:b>> min=? {ONCE}")), "0");
    assert_eq!(exact(&repeated(&[[[1, -1], [-2, 2]], [[-1, 1], [1, -1]]]), &format!("<<a:b>> max=? {ONCE}")), "0");
}

#[test]
fn a_correlated_equilibrium_resists_each_deviation_by_itself() {
    // Told `a2`, the first player would lose more by `a0` than it gains by `a1`. The sum of the two is no constraint.
    let game = repeated(&[[[0, 0]], [[6, 0]], [[5, 9]]]);
    assert_eq!(exact(&game, &format!("<<a:b>>{{corr}} max=? {ONCE}")), "6");
}

#[test]
fn a_degenerate_linear_program_does_not_lead_floats_astray() {
    // The sums lie between 10 and 14, so nearly every incentive constraint is tight.
    let game = repeated(&[
        [[9, 4], [9, 5], [3, 9], [9, 5], [2, 9], [4, 6]],
        [[10, 4], [2, 11], [9, 5], [11, 1], [9, 3], [1, 9]],
        [[3, 9], [1, 11], [9, 3], [8, 4], [5, 6], [10, 1]],
        [[11, 1], [8, 4], [5, 6], [9, 2], [3, 9], [6, 5]],
        [[6, 4], [10, 0], [3, 8], [8, 5], [6, 6], [10, 2]],
        [[5, 6], [5, 6], [6, 4], [5, 7], [0, 11], [7, 5]],
    ]);
    assert_eq!(exact(&game, &format!("<<a:b>>{{corr}} max=? {ONCE}")), "351/29");
}

#[test]
fn a_huge_penalty_does_not_hide_a_small_gain() {
    for (penalty, temptation) in [("1e9", "3.005"), ("1e12", "5")] {
        let dilemma = repeated(&[[[3, 3], [0, 7]], [[7, 0], [1, 1]], [[-8, -8], [-8, -8]]])
            .replace(": 7", &format!(": {temptation}"))
            .replace('8', penalty);
        for options in ["", "{corr}", "{fair}"] {
            let result = Scratch::new(&dilemma).result("m.nsg", &format!("<<a:b>>{options} max=? {ONCE}"));
            assert_near(&result["value"], 2.0);
        }
    }
}

#[test]
fn a_rounded_mixture_decides_no_tie() {
    // The fairest mixture gives each exactly 1. The first is indifferent, so a fraction near it has no regret either.
    let model = repeated(&[[[1, 0]], [[1, 7]]]).replace(": 7", ": 1.23456789");
    assert_unknown(check(&model, &format!("<<a:b>>{{fair}} max>2 {ONCE}"), &[]), "only up to rounding");
}

#[test]
fn a_tie_goes_to_the_first_coalition_whatever_the_rounding() {
    let model = repeated(&[[[0, 0], [0, 0]], [[0, 0], [0, 0]]])
        .replacen("[a0,b0] true : 0;", "[a0,b0] true : 0.2;", 1)
        .replacen("[a1,b1] true : 0;", "[a1,b1] true : 0.3;", 1)
        .replacen("[a0,b0] true : 0;", "[a0,b0] true : 0.7;", 1)
        .replacen("[a1,b1] true : 0;", "[a1,b1] true : 0.6;", 1);
    assert_eq!(Scratch::new(&model).result("m.nsg", &format!("<<a:b>> max=? {ONCE}"))["payoffs"], json!([0.3, 0.6]));
}

#[test]
fn thresholds_are_decided_at_a_tie() {
    let scratch = Scratch::new(&chicken());
    for (threshold, holds) in [(">=28/3", true), (">28/3", false), ("<=28/3", true), ("<9.4", true)] {
        assert_eq!(scratch.result("m.nsg", &format!("<<a:b>> max{threshold} {ONCE}"))["value"], holds, "{threshold}");
    }
}

#[test]
fn a_sum_may_stand_on_the_line_after_its_threshold() {
    let properties =
        format!("<<a:b>> max>=9\n{ONCE}\n(1<2)\n<<a>> R{{1}}max>=(1+1) [ C<=1 ]\n(2<1)\n<<a:b>> min>(9)\n{ONCE}");
    let (_, json) = check(&chicken(), &properties, &[]);
    let values = json["runs"][0]["results"].as_array().unwrap().iter().map(|own| own["value"].clone());
    assert_eq!(Value::from_iter(values), json!([true, true, true, false, false]));
}

#[test]
fn nobody_waits_for_ever_where_waiting_looks_as_good() {
    assert_eq!(exact(DOOR, "<<a:b>> max=? (P[ F x=1 ] + P[ F y=1 ])"), "2");
    assert_eq!(exact(DOOR, r#"<<a:b>> min=? (R{"a"}[ F x=1 ] + R{"b"}[ F y=1 ])"#), "20/9");
    assert_eq!(exact(DOOR, r#"<<a:b>> min=? (R{"time"}[ F x=1 ] + R{"time"}[ F y=1 ])"#), "10/3");
}

#[test]
fn horizons_mix_and_a_discount_is_shared() {
    // In the first step `a` goes with 5/9 and `b` with 1/2, and in the second both go.
    assert_eq!(exact(DOOR, "<<a:b>> max=? (P[ F y=2 ] + P[ X X y=1 ])"), "39/40");
    // Once its own step is over, `a` helps, and is not out to make the rest fair.
    assert_eq!(
        exact(&repeated(&[[[1, 1]], [[1, 3]]]), r#"<<a:b>>{fair} max=? (R{"a"}[ C<=0 ] + R{"b"}[ C<=2 ])"#),
        "6"
    );
    assert_eq!(exact(DOOR, "<<a:b>> max=? (P[ F<=1 x=1 ] + P[ F y=1 ])"), "19/10");
    assert_eq!(exact(&chicken(), r#"<<a:b>>{corr} max=? (R{"a"}[ Cdiscount=0.75 ] + R{"b"}[ Cdiscount=0.75 ])"#), "42");
}

#[test]
fn an_equilibrium_is_an_operand_in_every_state() {
    let scratch = Scratch::new(DOOR);
    for bound in ["", "{size<=3}"] {
        let count = format!("filter(count, <<a:b>>{bound} max>=2 (P[ F x=1 ] + P[ F y=1 ]))");
        assert_eq!(scratch.result("m.nsg", &count)["value"], 4, "{bound}");
    }
}

/// Each in turn may stop the game.
const TURNS: &str = r#"smg player a [on_a], [stop_a] endplayer player b [on_b], [stop_b] endplayer
module m
  s : [0..2];
  [on_a] s=0 -> 0.9 : (s'=1) + 0.1 : (s'=2); [stop_a] s=0 -> (s'=2);
  [on_b] s=1 -> 0.9 : (s'=0) + 0.1 : (s'=2); [stop_b] s=1 -> (s'=2);
  [on_a] s=2 -> true;
endmodule
rewards "a" [stop_a] true : 1; [stop_b] true : 3; endrewards
rewards "b" [stop_a] true : 1; [stop_b] true : 2; endrewards"#;

#[test]
fn a_reward_is_infinite_if_its_target_can_be_avoided() {
    let endless =
        TURNS.replace("0.9 : (s'=1) + 0.1 : (s'=2)", "(s'=1)").replace("0.9 : (s'=0) + 0.1 : (s'=2)", "(s'=0)");
    let result = Scratch::new(&endless).result("m.nsg", r#"<<a:b>> max=? (R{"a"}[ F s=2 ] + R{"b"}[ F s=2 ])"#);
    assert_eq!((&result["value"], &result["regret"]), (&json!("inf"), &json!([0.0, 0.0])));
}

#[test]
fn a_loop_is_taken_only_where_staying_for_ever_pays() {
    let model = r#"smg player a [stay], [go], [on] endplayer player b [rest] endplayer
module m
  s : [0..2];
  [on] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2);
  [stay] s=1 -> true;
  [go] s=1 -> 0.9 : (s'=0) + 0.1 : (s'=2);
  [rest] s=2 -> true;
endmodule
rewards "fuel" [on] true : 1; [go] true : 1; endrewards
rewards "time" true : 1; endrewards"#;
    assert_eq!(exact(model, r#"<<a:b>> min=? (R{"fuel"}[ F s=2 ] + R{"time"}[ F s=2 ])"#), "60/11");
    let payoffs = |sum: &str| Scratch::new(model).result("m.nsg", &format!("<<a:b>> max=? ({sum})"))["payoffs"].clone();
    assert_eq!(payoffs(r#"R{"time"}[ F s=2 ] + R{"time"}[ F s=2 ]"#), json!(["inf", "inf"]));
    assert_eq!(payoffs(r#"P[ F s=2 ] + R{"time"}[ C ]"#), json!([1.0, "inf"]));
}

#[test]
fn an_iteration_that_does_not_converge_is_unknown() {
    // `a` stops only if `b` would, and `b` only if `a` would not. So every stationary equilibrium mixes.
    let model = TURNS.replace("[stop_a] true : 1; [stop_b] true : 3;", "[on_a] s=0 : 1; [stop_a] true : 3;");
    let model = model.replace("[stop_a] true : 1; [stop_b] true : 2;", "[stop_a] true : 3; [stop_b] true : 1;");
    assert_unknown(check(&model, r#"<<a:b>> max=? (R{"a"}[ F s=2 ] + R{"b"}[ F s=2 ])"#, &[]), "does not converge");
}

#[test]
fn an_unstable_profile_is_reported_with_who_gains_by_what() {
    let (scratch, query) = (Scratch::new(DOOR), "<<a=bold:b=rash>>{size<=3} max=? (P[ F x=1 ] + P[ F y=1 ])");
    let text = scratch.output("check m.nsg --html out.html --csv out.csv -p", &[query]);
    let sentence = "a has P [ F x=1 ] = 0.5, and gains 0.5 by changing to:";
    assert!(text.contains("as this profile is not stable") && text.contains(sentence), "{text}");
    assert!(
        scratch.read("out.html").contains(sentence) && scratch.read("out.csv").contains("\"[0.5,0.5]\",\"[0.5,0.5]\"")
    );

    let result = scratch.result("m.nsg", query);
    let reply = result["replies"][0]["text"].as_str().unwrap();
    let again = scratch.result("m.nsg", &format!("{reply} {}", query.replace("=bold", "=reply_a")));
    assert_eq!((&result["value"], &again["value"], &again["regret"]), (&Value::Null, &json!(2.0), &json!([0.0, 0.0])));
    assert_near(&scratch.result("m.nsg", &query.replace("size<=3", "size<=3, regret<=0.5"))["value"], 1.0);
}

#[test]
fn a_front_has_the_equilibrium_of_each_size_and_a_witness_can_be_smallest() {
    let result =
        Scratch::new(DOOR).result("m.nsg --front --smallest", "<<a:b>>{size<=3} max=? (P[ F x=1 ] + P[ F y=1 ])");
    let values =
        Vec::from_iter(result["front"].as_array().unwrap().iter().map(|point| point["value"].as_f64().unwrap()));
    let size: u64 = result["strategies"].as_array().unwrap().iter().map(|own| own["size"].as_u64().unwrap()).sum();
    assert_eq!((values, size, &result["minimal"]), (vec![0.0, 1.0, 2.0], 5, &json!(true)));
}

#[test]
fn a_profile_is_exported_as_a_table_or_as_rules() {
    let scratch = Scratch::new(&chicken());
    let table = scratch.output("export m.nsg --emit csv -p", &[&format!("<<a:b>>{{corr}} max=? {ONCE}")]);
    let expected = "steps,objective_a,objective_b,action_a,action_b,probability,payoff_a,payoff_b
0,open,open,a0,b0,0.5,5.25,5.25
0,open,open,a0,b1,0.25,5.25,5.25
0,open,open,a1,b0,0.25,5.25,5.25
";
    assert_eq!(table, expected);
    let rules = scratch.json("export m.nsg --emit json -p", &[&format!("<<a:b>>{{size<=1}} max=? {ONCE}")]);
    assert_eq!(rules["strategies"].as_array().unwrap().len(), 2);
    scratch.refuses("export m.nsg -f dot -p", &[&format!("<<a:b>> max=? {ONCE}")], "`--emit csv` gives its table");
    scratch.refuses("simulate m.nsg --opponents worst -p", &[&format!("<<a:b>> max=? {ONCE}")], "no opponents");
}

#[test]
fn mistakes_are_named() {
    let sum = "(P[ F x=1 ] + P[ F y=1 ])";
    for (query, cause) in [
        (format!("<<a,b>> max=? {sum}"), "one objective for each coalition"),
        (format!("<<a:a,b>> max=? {sum}"), "in two coalitions"),
        (format!("<<a:>> max=? {sum}"), "but not `b`"),
        (format!("<<a:b>>{{nash, corr}} max=? {sum}"), "only one of"),
        (format!("<<a:b>>{{cor}} max=? {sum}"), "did you mean `corr`"),
        (format!("<<a=bold:b>> max=? {sum}"), "needs a bound"),
        (format!("<<a:b>>{{regret<=1}} max=? {sum}"), "needs a bound"),
        (format!("<<a:b>>{{size<=2, regret<=-1}} max=? {sum}"), "never negative"),
        (format!("<<a:b>>{{size<=2, fair}} max=? {sum}"), "unsupported among natural"),
        (format!("<<a:b>>{{size<=2, randomised}} max=? {sum}"), "`randomised` is unsupported"),
        (format!("<<a:b>>{{size<=2, symmetric}} max=? {sum}"), "`symmetric` is unsupported"),
        (format!("<<a with {{size<=2, regret<=1}}:b>>{{size<=2}} max=? {sum}"), "about all coalitions"),
        ("<<a:b>> max=? (Pmax=? [ F x=1 ] + P[ F y=1 ])".into(), "no question of its own"),
        ("<<a:b>> max=? (P[ F x=1 ] - P[ F y=1 ])".into(), "are added"),
        ("<<a:b>> max=? (P[ G F x=1 ] + P[ F y=1 ])".into(), "LTL beyond safe"),
        ("<<a:b>> Pmax=? [ F x=1 ]".into(), "only an equilibrium"),
    ] {
        assert_refused(check(DOOR, &query, &[]), cause);
    }
    let three = format!("{DOOR} player c mc endplayer module mc [c] true -> true; endmodule");
    let query = "<<a:b:c>> max=? (P[ F x=1 ] + P[ F y=1 ] + P[ F x=2 ])";
    assert_refused(check(&three, query, &[]), "more than two coalitions");
    assert_eq!(exact(&three, &query.replace(">>", ">>{corr}")), "2");

    let query = r#"<<a:b>>{size<=2} max=? (R{"a"}[ F s=2 ] + R{"b"}[ F s=2 ])"#;
    assert_refused(
        check(&TURNS.replace("[stop_a] s=0", "[on_a] s=0 -> true; [stop_a] s=0"), query, &[]),
        "leave a choice open",
    );
}
