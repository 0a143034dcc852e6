//! Several objectives, through the program: against values worked out by hand, and against trying every list.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, assert_refused, assert_unknown, check, each};

/// The whole JSON report.
fn report(model: &str, properties: &str, flags: &[&str]) -> Value {
    check(model, properties, flags).1
}

fn field(report: &Value, name: &str) -> Vec<Value> {
    report["runs"][0]["results"].as_array().unwrap().iter().map(|result| result[name].clone()).collect()
}

fn values(model: &str, properties: &str) -> Value {
    field(&report(model, properties, &[]), "value").into()
}

fn fractions(model: &str, properties: &str) -> Value {
    field(&report(model, properties, &["--exact"]), "exact").into()
}

fn messages(report: &Value) -> String {
    report["diagnostics"].as_array().unwrap().iter().map(|own| own["message"].to_string()).collect()
}

/// From 0, `left` goes to the loop 1 ⇄ 3 and `right` to 2 or back.
const FORK: &str = r#"mdp
    module m
      s : [0..3];
      [left] s=0 -> (s'=1);
      [right] s=0 -> 0.5 : (s'=2) + 0.5 : (s'=0);
      [on] s=1 | s=3 -> (s'=4-s);
      [stay] s=1 | s=2 -> true;
    endmodule
    rewards "tries" [right] true : 1; endrewards
    rewards "height" true : s; endrewards
    rewards "steps" true : 1; endrewards
    rewards "one" s=1 : 1; endrewards
    rewards "two" s=2 : 1; endrewards"#;

/// `q` sends half of the plays, or none, straight to 2. In the others `p` picks between 2 and 3.
const RELAY: &str = r#"smg player p [x], [y] endplayer player q [u], [v] endplayer
    module m
      s : [0..3];
      [u] s=0 -> (s'=1);
      [v] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2);
      [x] s=1 -> (s'=2);
      [y] s=1 -> (s'=3);
      [x] s>1 -> true;
    endmodule
    rewards "a" s=2 : 1; endrewards rewards "b" s=3 : 1; endrewards rewards "c" true : 1; endrewards"#;

#[test]
fn an_mdp_trades_every_kind_of_objective() {
    let properties = r#"
        multi(Pmax=? [ G F s=3 ], P>=0.25 [ F s=2 ]);
        multi(Pmax=? [ F G s=1 ], P>=0.2 [ G F s=3 ], P>=0.1 [ F<=1 s=2 ]);
        multi(R{"tries"}min=? [ C ], P>=0.75 [ F s=2 ]);
        multi(R{"height"}max=? [ I=2 ], P>=0.5 [ F<=1 s=2 ]);
        multi(R{"height"}min=? [ S ], P>=0.5 [ F s=2 ]);
        multi(R{"tries"}min=? [ F s=2 ], P>=0.5 [ F s=1 ]);
        multi(Pmax=? [ F s=1 ], R{"tries"}<=3 [ F s=2 ]);
        multi(Pmax=? [ F s=1 ], P>=0.6 [ F<=1 s=2 ]);
        multi(Pmax=? [ F<=1 s=1 ], Pmax=? [ F<=2 s=2 ]);
        multi(Pmax=? [ F<=1 s=1 ], Pmax=? [ F<=2 s=2 ], R{"tries"}<=3 [ C ], P<=1 [ F s=3 ]) "#;
    let found = fractions(FORK, properties);
    let expected = json!(["3/4", "7/10", "3/2", "3/2", "3/2", null, "0", null, [["0", "3/4"], ["1", "0"]]]);
    assert_eq!(found.as_array().unwrap()[..9], expected.as_array().unwrap()[..]);
    let found = values(FORK, properties);
    assert_eq!((&found[5], &found[7], found[9].as_array().unwrap().len()), (&json!("inf"), &Value::Null, 2));
}

#[test]
fn a_ratio_whose_denominator_can_vanish_has_no_value() {
    let found = report(FORK, r#"R{"height"}/{"tries"}max=? [ S ]"#, &[]);
    assert!(field(&found, "status")[0] == "unknown" && field(&found, "reason")[0].to_string().contains("denominator"));
}

#[test]
fn ties_are_decided_exactly_and_strict_bounds_are_strict() {
    let properties = r#"
        multi(P>=0.1+0.2 [ F s=1 ], P>=0.7 [ F s=2 ]);
        multi(P>0.3 [ F s=1 ], P>=0.7 [ F s=2 ]);
        multi(P>0 [ F s=1 ], P>=1 [ F s>0 ], P>0.99 [ F s=2 ]);
        <<1>> (P>=1 [ F s=1 ] & (P>0 [ F s=2 ] | !P<1 [ G F s=3 ]));
        R{"height"}/{"steps"}>=1 [ S ];
        R{"height"}/{"steps"}>1 [ S ] "#;
    assert_eq!(values(FORK, properties), json!([true, false, true, true, true, false]));
}

const PENNIES: &str = r#"csg
    player me mine endplayer
    player you yours endplayer
    module mine [head] true -> true; [tail] true -> true; endmodule
    module yours [same] true -> true; [other] true -> true; endmodule
    module table
      s : [0..3];
      [head,same] s=0 -> (s'=1);
      [tail,other] s=0 -> (s'=2);
      [head,other] s=0 -> (s'=3);
      [tail,same] s=0 -> (s'=3);
    endmodule
    rewards "heads" [head] s=0 : 1; endrewards
    strategy fair for me true -> 1/2 : head + 1/2 : tail; true -> head; endstrategy"#;

#[test]
fn the_opponents_may_randomise_against_a_disjunction() {
    let properties = r#"
        <<me=fair>> (P>=0.5 [ F s=1 ] | P>=0.5 [ F s=2 ]);
        <<me=fair>> (P>=0.25 [ F s=1 ] | P>=0.25 [ F s=2 ]);
        <<me=fair>> (P>0.25 [ F s=1 ] | P>0.25 [ F s=2 ]);
        <<me=fair>> (P>=0.1 [ F s=1 ] => P<=0.4 [ F s=2 ] & R{"heads"}>=0.5 [ C ]);
        <<me>>{size<=2} (P>=0.25 [ F s=1 ] | P>=0.25 [ F s=2 ]);
        <<me>>{size<=2, randomised} (P>=0.25 [ F s=1 ] | P>=0.25 [ F s=2 ]) "#;
    assert_eq!(values(PENNIES, properties), json!([false, true, false, true, false, true]));
}

#[test]
fn the_probabilities_of_rules_are_optimised_under_constraints() {
    let properties = r#"
        <<me>>{size<=2, randomised} multi(Pmin=? [ F s=3 ], R{"heads"}<=0.2 [ C ]);
        <<me>>{size<=2, randomised} (P<=0.7 [ F s=3 ] & R{"heads"}<=0.2 [ C ]) "#;
    let found = values(PENNIES, properties);
    assert!((found[0].as_f64().unwrap() - 0.8).abs() < 1e-6);
    assert_eq!(found[1], false);
}

#[test]
fn what_is_unsupported_is_named() {
    for (model, property, cause) in [
        (PENNIES, "<<me>> (P>=0.2 [ F s=1 ] & P>=0.2 [ F s=2 ])", "concurrent game"),
        (FORK, "multi(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ]) + 1", "cannot be an operand"),
        (FORK, "<<1>> (P>=1 [ R(path){\"height\"}>=1 [ S ] ] | P>0 [ F s=1 ])", "only by `&`"),
        (PENNIES, "<<me>>{size<=2, randomised} multi(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ])", "randomised rules"),
        (FORK, r#"multi(R{"tries"}<=1 [ F0 s=2 ], P>=0.5 [ F s=1 ])"#, "`F0` is unsupported"),
        (
            "mdp module m s : [0..1]; [] true -> true; endmodule init true endinit",
            "multi(Pmax=? [ F s=0 ], Pmax=? [ F s=1 ])",
            "one initial state",
        ),
    ] {
        assert!(messages(&report(model, property, &[])).contains(cause), "{property}");
    }
}

#[test]
fn what_no_method_decides_is_unknown_with_its_reason() {
    for (model, property, cause) in [
        (RELAY, "<<p>> (P>1 [ F s=2 ] | P>0.5 [ F s=3 ])", "on the boundary"),
        (RELAY, r#"<<p>> (P>=0.4 [ F s=2 ] & R{"b"}>=0.1 [ S ])"#, "must be all means"),
        (RELAY, r#"<<p>> (R{"a"}<=-1 [ C ] | R{"c"}<=1 [ C ])"#, "not stopping"),
        (RELAY, r#"<<p>> (R{"a"}>=0.45 [ S ] & R{"b"}>=0.45 [ S ])"#, "not controllable"),
        (FORK, r#"multi(Pmax=? [ G F s=3 ], R{"height"}>=1 [ S ])"#, "mean cannot be traded"),
        (FORK, r#"multi(R{"height"}max=? [ C ], Pmax=? [ F s=2 ])"#, "can grow for ever"),
        (FORK, r#"multi(R{"steps"}min=? [ C ], Pmax=? [ F s=2 ])"#, "keeps all objectives finite"),
        (FORK, r#"multi(R{"height"}/{"steps"}max=? [ S ], R{"steps"}min=? [ C ])"#, "can be infinite"),
        (
            FORK,
            r#"<<1>> (P>=1 [ R(path){"height"}>=1 [ S ] ] & P>=0.5 [ F s=1 ] & P>=0.5 [ F s=2 ])"#,
            "only with other means",
        ),
        (
            PENNIES,
            r#"<<me>>{size<=2, randomised} (R{"heads"}>0.3 [ C ] & R{"heads"}<=0.3 [ C ])"#,
            "neither found nor ruled out",
        ),
    ] {
        assert_unknown(check(model, property, &[]), cause);
    }
}

#[test]
fn the_size_of_a_query_is_limited() {
    let parities = format!("multi(P>=0 [ G F s=3 ]{})", ", P>=0 [ G F s=3 ]".repeat(10));
    assert_unknown(check(FORK, &parities, &[]), "more than 10 path formulas");
    let pairs = ["P>0 [ F s=1 ] & P>0 [ F s=2 ]"; 13].join(" | ");
    assert_refused(check(FORK, &format!("<<1>> ({pairs})"), &[]), "more than 4096 clauses");
}

#[test]
fn the_product_of_the_sets_of_subsystems_is_limited() {
    let part = |i| {
        format!(
            r#"system "s{i}" m{i} endsystem
        module m{i} x{i} : [0..2]; [g{i}?] x{i}=0 -> (x{i}'=1); [e{i}?] x{i}=2 -> true;
          [a{i}!] x{i}=1 -> (x{i}'=2); [b{i}!] x{i}=1 -> (x{i}'=2); endmodule
        rewards "u{i}" [b{i}] true : 1; endrewards rewards "v{i}" [a{i}] true : 4; [b{i}] true : 3; endrewards "#
        )
    };
    let joined = |separator, text: fn(usize) -> String| (0..17).map(text).collect::<Vec<_>>().join(separator);
    let model = format!("smg system {} endsystem {}", joined(" || ", |i| format!("\"s{i}\"")), each(17, part));
    let queries = joined(", ", |i| format!(r#"<<1>> (R{{"u{i}"}}>=0 [ C ] & R{{"v{i}"}}>=0 [ C ])"#));
    assert_unknown(check(&model, &format!("comp({queries})"), &["--pareto"]), "more than 100000 vertices");
}

/// Each mean can be 1 on every path, but a path has only one of them.
#[test]
fn almost_sure_means_are_mixed_only_where_strategies_can_alternate() {
    let both = r#"<<1>> (P>=1 [ R(path){"one"}>=0.4 [ S ] ] & P>=1 [ R(path){"two"}>=0.4 [ S ] ])"#;
    let is_convex = |model: &str| field(&report(model, both, &["--pareto"]), "pareto")[0]["convex"].clone();
    assert_eq!((values(FORK, both), is_convex(FORK)), (json!([false]), json!(false)));
    let returning = FORK.replace("endmodule", "[back] s>0 -> (s'=0); endmodule");
    assert_eq!((values(&returning, both), is_convex(&returning)), (json!([true]), json!(true)));
}

#[test]
fn rewards_may_be_of_any_magnitude() {
    let model = r#"mdp module m s : [0..2]; [a] s=0 -> (s'=1); [b] s=0 -> (s'=2); [] s>0 -> true; endmodule
        rewards "tiny" [a] true : 1e-120; endrewards rewards "huge" [a] true : 1e120; [b] true : 2e120; endrewards"#;
    let found = values(
        model,
        r#"multi(R{"huge"}min=? [ C ], P>=0.5 [ F s=2 ]); multi(R{"tiny"}max=? [ C ], Pmax=? [ F s=2 ])"#,
    );
    assert_near(&found[0], 1.5e120);
    assert_near(&found[1][1][0], 1e-120);
    assert_eq!(found[1][0], json!([0.0, 1.0]));
}

#[test]
fn a_disjunction_of_conjunctions_is_decided_by_its_few_selections() {
    let pair = |left: f64, right: f64| format!("P>={left} [ F s=1 ] & P>={right} [ F s=2 ]");
    let query =
        |last| format!("<<1>> ({} | {} | {} | {});", pair(0.1, 0.99), pair(0.2, 0.99), pair(0.5, 0.6), pair(0.3, last));
    assert_eq!(values(FORK, &(query(0.7) + &query(0.8))), json!([true, false]));
}

#[test]
fn a_best_ratio_of_zero_and_an_empty_set_are_found() {
    let properties = r#"multi(R{"two"}/{"steps"}max=? [ S ], P>=1 [ F s=1 ]); multi(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ], R{"steps"}<=3 [ C ])"#;
    assert_eq!(values(FORK, properties), json!([0.0, []]));
}

#[test]
fn a_saved_plan_earns_in_simulation_what_it_guarantees() {
    let (scratch, best) = (Scratch::new(FORK), r#"multi(R{"tries"}min=? [ C ], P>=0.75 [ F s=2 ])"#);
    let saved = report(FORK, best, &["--plans"]).to_string();
    scratch.write("plan.json", &saved);
    let simulate = "simulate m.nsg --json --seed=1 --runs=4000 --steps=30 --plan plan.json";
    let tries = &scratch.json(simulate, &[])["estimates"][0];
    assert!((tries["value"].as_f64().unwrap() - 1.5).abs() < 0.1, "{tries}");

    scratch.output("check m.nsg --html page.html -p", &["multi(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ])"]);
    assert_eq!(scratch.read("page.html").matches("<circle").count(), 2);

    scratch.write("plan.json", saved.replace(r#""probability":"1""#, r#""probability":"1/0""#));
    scratch.refuses(simulate, &[], "is damaged");
    scratch.write("plan.json", &saved);
    scratch.write("m.nsg", PENNIES);
    scratch.refuses(simulate, &[], "does not fit this model");
}

const HEATING: &str = include_str!("../../examples/heating.nsg");

#[test]
fn the_queries_of_the_manual_are_answered() {
    let blocks: Vec<&str> = include_str!("../../docs/objectives.md").split("```").skip(1).step_by(2).collect();
    let queries: Vec<&str> = blocks.into_iter().filter(|block| block.starts_with('\n')).collect();
    assert_eq!(queries.len(), 2);
    for (model, queries) in [include_str!("../../examples/courier.nsg"), HEATING].into_iter().zip(queries) {
        let report = report(model, queries, &[]);
        assert!(
            messages(&report).is_empty() && field(&report, "status").iter().all(|status| status == "solved"),
            "{report:#}"
        );
    }
}

#[test]
fn a_false_composition_makes_no_claim() {
    let property = r#"comp(<<1>> (R{"supply"}/{"rounds"}>=9 [ S ]), true)"#;
    let output = Scratch::new(HEATING).command("check m.nsg --evidence e -p", &[property]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(3) && said.contains("`comp` has no negation"), "{said}");
}

#[test]
fn an_assumption_counts_only_if_another_part_guarantees_it() {
    let with = |supply: &str| {
        let boiler = format!(r#"<<1>> (R{{"supply"}}/{{"rounds"}}>={supply} [ S ])"#);
        let room = r#"<<1>> (R{"supply"}/{"rounds"}>=0.8 [ S ] => R{"comfort"}/{"rounds"}>=0.6 [ S ])"#;
        report(HEATING, &format!("comp({boiler}, {room})"), &[])
    };
    let (kept, broken) = (with("0.85"), with("0.5"));
    let bounds = json!([r#"R{"supply"}/{"rounds"}>=0.85 [ S ]"#, r#"R{"comfort"}/{"rounds"}>=0.6 [ S ]"#]);
    assert_eq!((&field(&kept, "guarantees")[0], messages(&kept).as_str()), (&bounds, ""));
    assert_eq!(field(&broken, "guarantees")[0], json!([r#"R{"supply"}/{"rounds"}>=0.5 [ S ]"#]));
    assert!(messages(&broken).contains("no other subsystem guarantees"));
    let mean = report(HEATING, r#"comp(<<1>> (R{"supply"}>=0 [ S ] & R{"gas"}>=0 [ S ]), true)"#, &[]);
    assert!(messages(&mean).contains("does not carry over") && field(&mean, "guarantees")[0].is_null());
}

/// Four states in which `p` picks `x` or `y`, or else `q` picks `u` or `v`; each step may end the game.
fn game(rows: &[(u8, u8, [u8; 2])], owners: [bool; 4]) -> String {
    let (mut commands, mut rewards) = (String::new(), [String::new(), String::new()]);
    for (index, (first, second, amounts)) in rows.iter().enumerate() {
        let (state, action) = (index / 2, [["u", "v"], ["x", "y"]][usize::from(owners[index / 2])][index % 2]);
        commands += &format!("[{action}] s={state} -> 1/2 : (s'={first}) + 1/4 : (s'={second}) + 1/4 : (s'=4);\n");
        rewards
            .iter_mut()
            .zip(amounts)
            .for_each(|(own, amount)| *own += &format!("[{action}] s={state} : {amount};\n"));
    }
    let [gain, cost] = rewards;
    format!(
        r#"smg player p [x], [y] endplayer player q [u], [v] endplayer
        module m s : [0..4]; {commands} endmodule
        label "a" = s<2; label "b" = mod(s,2)=0;
        rewards "gain" {gain} endrewards rewards "cost" {cost} endrewards"#
    )
}

/// The rules of every list of size at most 3.
fn all_lists() -> Vec<String> {
    let rules = |conditions: &[&str]| {
        conditions.iter().flat_map(|c| ["x", "y"].map(|a| format!("{c} -> {a};"))).collect::<Vec<_>>()
    };
    let (small, negated) = (rules(&["true", "\"a\"", "\"b\""]), rules(&["!true", "!\"a\"", "!\"b\""]));
    let pairs = small.iter().flat_map(|a| small.iter().map(move |b| format!("{a} {b}")));
    let heads: Vec<String> = pairs.chain(small.clone()).chain(negated).chain([String::new()]).collect();
    heads.iter().flat_map(|head| rules(&["true"]).into_iter().map(move |last| format!("{head} {last}"))).collect()
}

fn pairs(points: &Value) -> Vec<(f64, f64)> {
    points.as_array().unwrap().iter().map(|point| (point[0].as_f64().unwrap(), point[1].as_f64().unwrap())).collect()
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn natural_points_are_those_of_all_lists_and_lie_in_the_unrestricted_set(
        rows in proptest::collection::vec((0..4u8, 0..4u8, [0..5u8, 0..5u8]), 8),
        mut owners: [bool; 4],
    ) {
        (owners[0], owners[1], owners[3]) = (true, false, true);
        let model = game(&rows, owners);
        let declared = |(index, rules)| format!(
            r#"strategy s{index} for p {rules} endstrategy
            <<p=s{index}>> R{{"gain"}}max=? [ C ]; <<p=s{index}>> R{{"cost"}}min=? [ C ];"#
        );
        let each = field(&report(&model, &all_lists().into_iter().enumerate().map(declared).collect::<String>(), &["--exact"]), "value");
        let all = pairs(&each.chunks(2).map(|pair| json!(pair)).collect());
        let mut best = all.clone();
        best.retain(|a| !all.iter().any(|b| b != a && b.0 >= a.0 && b.1 <= a.1));
        best.sort_by(|a, b| a.0.total_cmp(&b.0));
        best.dedup();

        let both = r#"multi(R{"gain"}max=? [ C ], R{"cost"}min=? [ C ])"#;
        let found = report(&model, &format!("<<p>>{{size<=3}} {both}"), &["--exact"]);
        prop_assert_eq!(&pairs(&field(&found, "value")[0]), &best);

        let within = |&(gain, cost): &(f64, f64)| {
            let bounds = format!(r#"(R{{"gain"}}>={gain}-0.01 [ C ] & R{{"cost"}}<={cost}+0.01 [ C ])"#);
            format!("<<p>> {bounds}; <<p>>{{size<=3}} {bounds};")
        };
        let verdicts = values(&model, &best.iter().map(within).collect::<String>());
        prop_assert!(verdicts.as_array().unwrap().iter().all(|verdict| verdict == true), "{verdicts}");

        let alone = r#"<<p>> R{"gain"}max=? [ C ]; <<p>> multi(R{"gain"}max=? [ C ]);
            <<p>>{size<=3} R{"cost"}min=? [ C ]; <<p>>{size<=3} multi(R{"cost"}min=? [ C ]);
            <<p>> multi(R{"gain"}max=? [ C ], R{"cost"}<=1000 [ C ])"#;
        let alone = fractions(&model, alone);
        prop_assert!(alone[0].is_string() && alone[0] == alone[1] && alone[2] == alone[3] && alone[4] == alone[0], "{alone}");
    }
}
