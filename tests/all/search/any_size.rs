//! Searches with modes and without a size bound, beside the other options, as a user runs them.

use serde_json::{Value, json};

use crate::scratch::{KITCHEN, Scratch, assert_near, assert_unknown, check, each};

/// A safe opens after `a`, `b`, `c` in turn, and any wrong key locks it for good. The player sees nothing.
const SAFE: &str = r#"mdp
module m
  s : [0..4];
  [a] true -> (s'= s=0 ? 1 : s=3 ? 3 : 4);
  [b] true -> (s'= s=1 ? 2 : s=3 ? 3 : 4);
  [c] true -> 0.9 : (s'= s=2 | s=3 ? 3 : 4) + 0.1 : (s'= s=3 ? 3 : 4);
endmodule
label "open" = s=3;
rewards "wear" [c] s<3 : 1; endrewards
observe 1 : ;
"#;

/// Three fair bits are shown, and the right answer is their parity.
const PARITY: &str = r#"mdp
module m
  x : bool; y : bool; z : bool; s : [0..5];
  [] s=0 -> 0.5 : (x'=true) & (s'=1) + 0.5 : (s'=1);
  [] s=1 -> 0.5 : (y'=true) & (s'=2) + 0.5 : (s'=2);
  [] s=2 -> 0.5 : (z'=true) & (s'=3) + 0.5 : (s'=3);
  [odd] s=3 -> (s'= (x != (y != z)) ? 4 : 5);
  [even] s=3 -> (s'= (x != (y != z)) ? 5 : 4);
endmodule
label "right" = s=4;
observe 1 : x, y, z;
strategy stubborn for 1 x & y -> odd; ...; endstrategy
strategy unsure for 1 ...; z -> 1/3 : odd + 2/3 : even; true -> even; endstrategy
"#;

fn exact(model: &str, property: &str) -> Value {
    Scratch::new(model).result("m.nsg --exact", property)["exact"].take()
}

#[test]
fn each_mode_opens_up_more() {
    let best = |options: &str| exact(SAFE, &format!(r#"<<1>>{{{options}}} Pmax=? [ F "open" ]"#));
    assert_eq!(["unbounded", "unbounded, modes<=2", "unbounded, modes<=3"].map(best), ["0", "0", "9/10"]);
    assert_eq!(["size<=4, modes<=3", "size<=5, modes<=3"].map(best), ["0", "9/10"]);
    assert_eq!(["unbounded, fallback", "unbounded, fallback, modes<=2"].map(best), ["1/30", "1/10"]);
}

#[test]
fn the_modes_of_a_found_list_come_in_order() {
    let result = Scratch::new(SAFE).result("m.nsg", r#"<<1>>{size<=5, modes<=8} P>=0.9 [ F "open" ]"#);
    let text = result["strategies"][0]["text"].as_str().unwrap();
    assert!(text.find("@1").unwrap() < text.find("@2").unwrap() && !text.contains("@3"), "{text}");
}

/// Where `c` is enabled too, `b` would be right. But the rules that hold are the same, and one of `a` and `b` is first.
#[test]
fn enabled_moves_tell_a_list_no_more_than_which_rules_to_skip() {
    let model = "mdp module m s : [0..4];
        [] s=0 -> 0.6 : (s'=1) + 0.4 : (s'=2);
        [a] s=1 | s=2 -> (s'= s=1 ? 3 : 4); [b] s=1 | s=2 -> (s'= s=2 ? 3 : 4); [c] s=2 -> 0.25 : (s'=3) + 0.75 : (s'=4);
        endmodule observe 1 : ;";
    assert_eq!(exact(model, "<<1>>{unbounded} Pmax=? [ F s=3 ]"), "7/10");
}

#[test]
fn a_sketch_keeps_its_rules_at_any_size() {
    assert_eq!(exact(PARITY, r#"<<1>>{unbounded} Pmax=? [ F "right" ]"#), "1");
    assert_eq!(exact(PARITY, r#"<<1=stubborn>>{unbounded} Pmax=? [ F "right" ]"#), "7/8");
    assert_eq!(exact(PARITY, r#"<<1=unsure>>{unbounded} Pmax=? [ F "right" ]"#), "1");
}

#[test]
fn a_report_says_when_no_size_would_do() {
    let scratch = Scratch::new(PARITY);
    let (small, blind) =
        (r#"<<1>>{size<=2} P>0.9 [ F "right" ]"#, r#"observe 1 : x, y; <<1>>{size<=2} P>0.5 [ F "right" ]"#);
    let [small_result, blind_result] = [small, blind].map(|property| scratch.result("m.nsg", property));
    assert_eq!([&small_result["value"], &small_result["any_size"]], [&json!(false), &Value::Null]);
    assert_eq!([&blind_result["value"], &blind_result["any_size"]], [&json!(false), &json!(true)]);
    assert!(scratch.output("check m.nsg --html out.html -p", &[blind]).contains("\n  no size would do\n"));
    assert!(scratch.read("out.html").contains("no size would do"));
    assert!(!scratch.output("check m.nsg -p", &[small]).contains("no size"));
}

#[test]
fn the_front_and_the_smallest_list_need_no_bound() {
    let result =
        Scratch::new(SAFE).result("m.nsg --front --smallest", r#"<<1>>{unbounded, modes<=3} Pmax=? [ F "open" ]"#);
    assert_eq!([&result["minimal"], &result["strategies"][0]["size"]], [&json!(true), &json!(5)]);
    let front = result["front"].as_array().unwrap();
    assert_eq!(front[3]["value"], 0.0);
    assert_near(&front.last().unwrap()["value"], 0.9);
}

#[test]
fn several_objectives_take_modes_and_any_size() {
    let scratch = Scratch::new(SAFE);
    for (options, wear, value) in [("size<=5", "1", 0.9), ("unbounded", "1", 0.9), ("unbounded", "0.5", 0.0)] {
        let property = format!(r#"<<1>>{{{options}, modes<=3}} multi(Pmax=? [ F "open" ], R<={wear} [ C ])"#);
        assert_near(&scratch.result("m.nsg", &property)["value"], value);
    }
    let smallest = r#"<<1>>{unbounded, modes<=3} (P>=0.9 [ F "open" ] & R<=1 [ C ])"#;
    let result = scratch.result("m.nsg --smallest", smallest);
    assert_eq!([&result["minimal"], &result["strategies"][0]["size"]], [&json!(true), &json!(5)]);
}

#[test]
fn coins_are_searched_at_any_size_and_with_modes() {
    // Matching pennies, in which a match wins with 1 or with 1/2. Each side of the hidden bit needs its own coin.
    let model = "csg player p m endplayer player q n endplayer
        module m [a] s=1 -> true; [b] s=1 -> true; endmodule
        module n [c] s=1 -> true; [d] s=1 -> true; endmodule
        module g s : [0..3]; x : bool;
          [] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=1) & (x'=true);
          [a,c] s=1 -> (x ? 1 : 0.5) : (s'=2) + (x ? 0 : 0.5) : (s'=3);
          [b,d] s=1 -> (x ? 0.5 : 1) : (s'=2) + (x ? 0.5 : 0) : (s'=3);
          [a,d] s=1 -> (s'=3); [b,c] s=1 -> (s'=3);
        endmodule";
    let best = |atoms: &str, options: &str| {
        let property = format!("observe p : {atoms}; <<p>>{{{options}, randomised}} Pmax=? [ F s=2 ]");
        Scratch::new(model).result("m.nsg", &property)["value"].take()
    };
    assert_near(&best("", "unbounded"), 0.25);
    assert_near(&best("x", "unbounded"), 1.0 / 3.0);
    let opening = r#"<<1>>{size<=4, modes<=2, randomised} P>=0.22 [ F "open" ]"#;
    assert_eq!(Scratch::new(SAFE).result("m.nsg", opening)["value"], true);
}

#[test]
fn a_formula_that_has_failed_for_good_leaves_no_mode_to_set() {
    let property = "<<1>>{unbounded, modes<=2, fallback} Rmax=? [ X s=2 ]";
    assert_eq!(Scratch::new(SAFE).result("m.nsg", property)["value"], "inf");
}

#[test]
fn a_nested_search_starts_in_mode_zero() {
    let property = r#"filter(count, <<1>>{unbounded, modes<=2} P>=0.9 [ F "open" ])"#;
    assert_eq!(Scratch::new(SAFE).result("m.nsg", property)["value"], 3);
    let shorter = r#"<<cat>>{unbounded, modes<=2} P>=0.5 [ F<=3 "fish" ]"#;
    assert_eq!(Scratch::new(KITCHEN).result("m.nsg", shorter)["value"], true);
}

/// Each of 40 observed rooms hides a bit, and sends the walker on or back. There are too many tables to go through.
#[test]
fn a_refinement_that_stops_gives_its_bounds_and_its_best_rules() {
    let room = |x: usize| {
        let (on, back) = ((x + 1 + x % 3).min(40), (7 * x + 3) % 40);
        let go = |action: &str, to: &str| {
            format!("[{action}] x={x} -> 0.49 : (x'={to}) + 0.49 : (x'={to}) & (h'=!h) + 0.02 : (x'=41);\n")
        };
        go("l", &format!("h ? {on} : {back}"))
            + &go("r", &format!("h ? {} : {on}", (3 * x + 1) % 40))
            + &go("m", &format!("{}", (x + 39) % 40))
    };
    let model = format!("mdp module m x : [0..41]; h : bool;\n{}endmodule observe 1 : x;", each(40, room));
    let (status, document) = check(&model, "<<1>>{unbounded, modes<=3} Pmax=? [ F x=40 ]", &["--timeout", "2"]);
    let result = document["runs"][0]["results"][0].clone();
    assert_unknown((status, document), "time limit");
    let [guarantee, lower, upper] = ["guarantee", "lower", "upper"].map(|name| result[name].as_f64().unwrap());
    assert!(guarantee <= lower * (1.0 + 1e-6) && lower < upper && upper < 1.0, "{result:#}");
}
