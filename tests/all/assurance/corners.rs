//! Random models with intervals, against the same models with a command for each corner.

use rayon::prelude::*;
use serde_json::Value;

use super::games::{RandomGame, STATES, seeds};
use crate::scratch::{check, each};

/// Those with a memoryless optimum come first.
const GOALS: [(&str, &str); 13] = [
    ("P", r#"F "goal""#),
    ("P", r#"!"bad" U s=1"#),
    ("P", r#"G !"bad""#),
    ("R", r#"F "goal""#),
    ("R", "C"),
    ("R", "S"),
    ("R", "Cdiscount=0.9"),
    ("P", r#"F<=4 "goal""#),
    ("P", r#"F>=2 "bad""#),
    ("P", r#"(G F s=1) | (F G "goal")"#),
    ("R", "C<=3"),
    ("R", r#"F0 "goal""#),
    ("P", r#"F{1}<=3 "goal""#),
];
const MEMORYLESS: usize = 7;

const STRATEGIES: &str = r#"
    strategy plain for 1 s=1 -> b; true -> a; endstrategy
    strategy coin for 1 s<2 -> 1/3 : a + 2/3 : b; true -> b; endstrategy
    strategy past for 1 {true}* . {s=1} . {true}* -> b; {true}* -> a; endstrategy
    strategy moody for 1 @0 -> a then @1; true -> b then @0; endstrategy
"#;

/// The value of each property, with `inf` as infinity, and its exact value.
fn values(model: &str, properties: &str, options: &[&str]) -> Vec<(f64, Value)> {
    let (status, json) = check(model, properties, options);
    let results = json["runs"][0]["results"].as_array().unwrap_or_else(|| panic!("{json:#}\n{model}"));
    let unsolved = results.iter().find(|own| own["status"] != "solved");
    assert!(status == 0, "{unsolved:#?} {}\n{model}", json["diagnostics"]);
    let number = |own: &Value| own.as_f64().or(own.as_bool().map(f64::from)).unwrap_or(f64::INFINITY);
    results.iter().map(|own| (number(&own["value"]), own["exact"].clone())).collect()
}

fn is_near(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 2e-6 * a.abs().min(b.abs())
}

fn queries(coalition: &str, optimum: &str, goals: &[(&str, &str)]) -> String {
    let query = |(operator, goal): &(&str, &str)| {
        format!("{coalition} {operator}{optimum}=? [ {} ];\n", goal.replace("{1}", "{\"r\"}"))
    };
    goals.iter().map(query).collect()
}

fn models(seed: u64) -> [String; 2] {
    [false, true].map(|by_corners| RandomGame::new(seed, 1).mdp(by_corners).replace("\nrewards", "\nrewards \"r\""))
}

#[test]
fn declared_strategies_and_best_cases_have_the_values_of_the_corners() {
    seeds(10).into_par_iter().for_each(|seed| {
        let [model, by_corners] = models(seed);
        let name = ["plain", "coin", "past", "moody"][seed as usize % 4];
        let coalition = format!("<<1={name}>>");
        let declared =
            STRATEGIES.to_owned() + &queries(&coalition, "max", &GOALS) + &queries(&coalition, "min", &GOALS);
        let both = |own: [&str; 2]| declared.clone() + &queries("", own[0], &GOALS) + &queries("", own[1], &GOALS);
        let expected = values(&by_corners, &both(["max", "min"]), &["--exact"]);
        let properties = both(["maxmax", "minmin"]);
        let (exact, floats) = (values(&model, &properties, &["--exact"]), values(&model, &properties, &[]));
        for (index, ((expected, exact), float)) in expected.iter().zip(exact).zip(floats).enumerate() {
            assert!(
                expected.1 == exact.1 && is_near(expected.0, float.0),
                "{seed}, {index}: {expected:?} {exact:?} {float:?}\n{model}"
            );
        }
    });
}

#[test]
fn searched_and_unrestricted_strategies_are_the_best_against_the_corners() {
    // The atoms are `s=0` and `s=1`. The first lists are those of size 2 or less, and the rest are all tables.
    let tests = ["true", "s=0", "s=1"]
        .iter()
        .flat_map(|own| [format!("{own} -> a; true -> b;"), format!("{own} -> b; true -> a;")]);
    let table =
        |bits: usize| each(STATES, |state| format!("s={state} -> {}; ", ["a", "b"][bits >> state & 1])) + "true -> a;";
    let lists = Vec::from_iter(tests.chain((0..1 << STATES).map(table)));
    let declarations = each(lists.len(), |index| format!("strategy l{index} for 1 {} endstrategy\n", lists[index]));
    seeds(8).into_par_iter().for_each(|seed| {
        let ([model, by_corners], (optimum, worst)) =
            (models(seed), [("max", "maxmin"), ("min", "minmax")][seed as usize % 2]);
        let goals = |index: usize| &GOALS[..if index < 6 { GOALS.len() } else { MEMORYLESS }];
        let all = each(lists.len(), |index| queries(&format!("<<1=l{index}>>"), optimum, goals(index)));
        let listed = values(&by_corners, &(declarations.clone() + &all), &[]);
        let best = |all: &[(f64, Value)], count: usize, goal: usize| {
            all.chunks(count).map(|own| own[goal].0).reduce(if optimum == "max" { f64::max } else { f64::min }).unwrap()
        };
        let (small, tables) = listed.split_at(6 * GOALS.len());
        let searched =
            values(&model, &format!("observe 1 : (s=0), (s=1);\n{}", queries("<<1>>{size<=2}", optimum, &GOALS)), &[]);
        for (goal, own) in searched.iter().enumerate() {
            assert!(is_near(own.0, best(small, GOALS.len(), goal)), "{seed}, {goal}: {own:?}\n{model}");
        }
        let free = format!(
            "observe 1 : s;\n{}",
            queries("<<1>>{unbounded}", optimum, goals(6)) + &queries("<<1>>{size<=8}", optimum, goals(6))
        );
        // The tables do not see the coin.
        let free = free + &if model.contains("(t'=") { String::new() } else { queries("", worst, goals(6)) };
        for (index, own) in values(&model, &free, &[]).iter().enumerate() {
            assert!(is_near(own.0, best(tables, MEMORYLESS, index % MEMORYLESS)), "{seed}, {index}: {own:?}\n{model}");
        }
    });
}

#[test]
fn several_objectives_hold_just_if_they_do_against_the_corners() {
    seeds(6).into_par_iter().for_each(|seed| {
        let [model, by_corners] = models(seed);
        let claim = |index: usize| {
            let (name, junction, bound) =
                (["plain", "coin"][index % 2], ["&", "|"][index / 2 % 2], 0.137 + 0.24 * (index / 4) as f64);
            format!("<<1={name}>> (P>={bound} [ F<=3 \"goal\" ] {junction} P<={bound} [ F<=2 s=1 ]);\n")
        };
        let properties = STRATEGIES.to_owned() + &each(16, claim);
        assert_eq!(values(&model, &properties, &[]), values(&by_corners, &properties, &[]), "{seed}\n{model}");
    });
}

#[test]
fn a_search_under_a_bound_finds_the_best_list_that_meets_it_against_the_corners() {
    let tests = ["true", "s=0", "s=1"];
    let lists = Vec::from_iter(
        tests.iter().flat_map(|own| [format!("{own} -> a; true -> b;"), format!("{own} -> b; true -> a;")]),
    );
    let (reward, risk) = ("Rmax=? [ C<=5 ]", r#"[ F<=4 "bad" ]"#);
    let declared = |index: usize| {
        format!(
            "strategy l{index} for 1 {} endstrategy <<1=l{index}>> {reward}; <<1=l{index}>> Pmin=? {risk};",
            lists[index]
        )
    };
    seeds(8).into_par_iter().for_each(|seed| {
        let [model, by_corners] = models(seed);
        let listed = values(&by_corners, &each(lists.len(), declared), &[]);
        for bound in listed.chunks(2).map(|own| (own[1].0 + 1e-4).min(1.0)) {
            let best = listed.chunks(2).filter(|own| own[1].0 <= bound + 1e-9).map(|own| own[0].0).fold(0.0, f64::max);
            let query = format!("observe 1 : (s=0), (s=1); <<1>>{{size<=2}} multi({reward}, P<={bound} {risk})");
            assert!(is_near(values(&model, &query, &[])[0].0, best), "{seed}: {query} is not {best}\n{model}");
        }
    });
}
