//! Discounts, reward bounds and expected steps, against their definitions and through the other commands.

use fastrand::Rng;
use serde_json::Value;

use crate::scratch::{COIN, KITCHEN, Scratch, assert_near, assert_refused, assert_unknown, check, each};

/// Fares of 4 and 6. The dear ride always arrives, and the cheap one in half of all cases.
const RIDES: &str = r#"mdp
module m s : [0..1]; [cheap] s=0 -> 0.5 : (s'=1) + 0.5 : true; [dear] s=0 -> (s'=1); [stay] s=1 -> true; endmodule
rewards "fare" [cheap] true : 4; [dear] true : 6; s=1 : 100; endrewards
rewards "cash" [cheap] true : -1; [dear] true : -4; s=1 : 1; endrewards
rewards "half" true : 1/2; endrewards
observe 1 : s;
strategy thrifty for 1 true -> cheap; true -> stay; endstrategy
strategy coin for 1 true -> 1/2 : cheap + 1/2 : dear; true -> stay; endstrategy
"#;

/// A turn-based game. For each state, its owner and its choices: a reward and two equally likely successors.
type Game = Vec<(usize, [(i64, [usize; 2]); 2])>;

/// The model of `game`, with `less` taken off each reward.
fn model(game: &Game, less: i64) -> String {
    let choices = |text: &dyn Fn(String, i64, [usize; 2]) -> String| {
        each(2 * game.len(), |index| {
            let (owner, (reward, successors)) = (game[index / 2].0, game[index / 2].1[index % 2]);
            text(format!("[{}] s={}", ["a", "b", "c", "d"][2 * owner + index % 2], index / 2), reward, successors)
        })
    };
    format!(
        "smg player p [a], [b] endplayer player q [c], [d] endplayer module m s : [0..9];\n{}endmodule
        rewards \"r\" {} endrewards",
        choices(&|head, _, [one, other]| format!("{head} -> 0.5 : (s'={one}) + 0.5 : (s'={other});\n")),
        choices(&|head, reward, _| format!("{head} : {};\n", reward - less)),
    )
}

/// The value of `state` for the first player, who maximises, given that of each choice.
fn best(game: &Game, state: usize, value: impl Fn(i64, usize) -> f64) -> f64 {
    let [a, b] = game[state].1.map(|(reward, [one, other])| (value(reward, one) + value(reward, other)) / 2.0);
    if game[state].0 == 0 { a.max(b) } else { a.min(b) }
}

#[test]
fn values_are_those_of_plain_value_iteration() {
    for seed in 0..20 {
        let (mut rng, states, bound) = (Rng::with_seed(seed), 6, 9);
        let mut choice = || ([0, 0, 2, 4, 6][rng.usize(..5)], [rng.usize(..states), rng.usize(..states)]);
        let game: Game = (0..states).map(|state| (state % 2, [choice(), choice()])).collect();
        // The second has a value for each state and each amount that is left to spend.
        let (mut discounted, mut bounded) = (vec![0.0; states], vec![vec![0.0; bound + 1]; states]);
        for state in (0..states).cycle().take(2000 * states) {
            discounted[state] = best(&game, state, |reward, to| (reward - 3) as f64 + 0.95 * discounted[to]);
            for left in 0..=bound {
                let after = |reward, to: usize| left.checked_sub(reward as usize).map_or(0.0, |left| bounded[to][left]);
                bounded[state][left] = if state == 5 {
                    1.0
                } else if state == 4 {
                    0.0
                } else {
                    best(&game, state, after)
                };
            }
        }
        let value =
            |less, property| Scratch::new(&model(&game, less)).result("m.nsg", property)["value"].as_f64().unwrap();
        let own = [value(3, "<<p>> Rmax=? [ Cdiscount=0.95 ]"), value(0, r#"<<p>> Pmax=? [ s!=4 U{"r"}<=9 s=5 ]"#)];
        for (own, expected) in own.into_iter().zip([discounted[0], bounded[0][bound]]) {
            assert!((own - expected).abs() <= 1e-6 * expected.abs() + 1e-12, "seed {seed}: {own} is not {expected}");
        }
    }
}

#[test]
fn exact_values_and_ties_under_every_kind_of_strategy() {
    let scratch = Scratch::new(RIDES);
    for (coalition, operator, operand, exact) in [
        // v = -1 + (v/2 + 2/2) / 2, where 2 is the value of having arrived.
        ("<<1>>", r#"R{"cash"}"#, "Cdiscount=1/2", "-2/3"),
        ("<<1=coin>>", r#"R{"cash"}"#, "Cdiscount=1/2", "-2"),
        ("<<1>>{size<=2}", r#"R{"cash"}"#, "Cdiscount=0.9999", "99970000/10001"),
        ("<<1>>{size<=4, recall}", r#"R{"cash"}"#, "Cdiscount=1/2", "-2/3"),
        // The fare of the target itself does not count.
        ("<<1>>", "P", r#"F{"fare"}<=5 s=1"#, "1/2"),
        ("<<1>>", "P", r#"F{"fare"}<=6 s=1"#, "1"),
        ("<<1=thrifty>>", "P", r#"F{"fare"}<=11 s=1"#, "3/4"),
        // Each side of the coin pays its own fare, and not the mean of 5.
        ("<<1=coin>>", "P", r#"F{"fare"}<=5 s=1"#, "1/4"),
        ("<<1=coin>>", "T", "F s=1", "4/3"),
    ] {
        let result = |question: &str| {
            scratch.result("m.nsg --exact", &format!("{coalition} {operator}{question} [ {operand} ]"))
        };
        assert_eq!(result("max=?")["exact"].as_str().unwrap().trim_end_matches("/1"), exact, "{coalition} {operand}");
        assert_eq!([">=", ">"].map(|sign| result(&format!("{sign}{exact}"))["value"].clone()), [true, false]);
    }
}

#[test]
fn a_natural_strategy_does_not_see_what_it_has_spent() {
    // With 3 to spend, the best is the slow way first and the fast way last: 1/4 + 3/4 · 1/2. Neither alone gets that.
    let scratch = Scratch::new(
        r#"mdp module m s : [0..2];
        [slow] s=0 -> 1/4 : (s'=1) + 3/4 : true; [fast] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=2); endmodule
        rewards "r" [slow] true : 2; [fast] true : 1; endrewards observe 1 : s;"#,
    );
    let value =
        |coalition| scratch.result("m.nsg", &format!(r#"{coalition} Pmax=? [ F{{"r"}}<=3 s=1 ]"#))["value"].take();
    assert_near(&value("<<1>>"), 0.625);
    assert_near(&value("<<1>>{size<=6}"), 0.5);
}

#[test]
fn a_reward_bound_takes_whole_rewards_and_counts_in_their_divisor() {
    assert_refused(check(RIDES, r#"Pmax=? [ F{"half"}<=3 s=1 ]"#, &[]), "a step from s=0 earns 1/2");
    assert_refused(check(RIDES, r#"Pmax=? [ F{"cash"}<=3 s=1 ]"#, &[]), "a step from s=0 earns -1");
    let priced = |price: u32| format!("{COIN} rewards \"r\" true : {price}; endrewards");
    let (property, memory) = (r#"P=? [ F{"r"}<=2000000000 "done" ]"#, ["--max-memory", "20"]);
    assert_near(&check(&priced(1_000_000_000), property, &memory).1["runs"][0]["results"][0]["value"], 7.0 / 16.0);
    assert_unknown(check(&priced(1), property, &memory), "to count rewards up to 2000000000");
}

#[test]
fn several_objectives_share_one_discount() {
    let scratch = Scratch::new(RIDES);
    // The cheap ride has the cash -2/3 and the fare 72, and the dear one -3 and 106. A fare of 89 lies halfway.
    let query = r#"multi(R{"cash"}max=? [ Cdiscount=0.5 ], R{"fare"}>=89 [ Cdiscount=0.5 ])"#;
    assert_near(&scratch.result("m.nsg", query)["value"], -11.0 / 6.0);
    assert_near(&scratch.result("m.nsg", &format!("<<1>>{{size<=2}} {query}"))["value"], -3.0);
    scratch.write("plan.json", scratch.output("check m.nsg --json --plans -p", &[query]));
    scratch.output("simulate m.nsg --plan plan.json --runs 100 --seed 1", &[]);
    let mixed = r#"multi(R{"cash"}max=? [ Cdiscount=0.5 ], P>=0.5 [ F s=1 ])"#;
    assert_refused(check(RIDES, mixed, &[]), "a discount is unsupported among objectives that have another");
}

#[test]
fn plays_under_a_discount_are_the_models_and_have_its_mean() {
    let (rides, query) = (Scratch::new(RIDES), r#"<<1=thrifty>> R{"cash"}max=? [ Cdiscount=0.5 ]"#);
    let explained = rides.result("m.nsg --explain", query).to_string();
    assert!(explained.contains(r#""probability":0.5"#) && !explained.contains(r#""probability":0.25"#), "{explained}");
    let played = rides.json("simulate m.nsg --seed 1 --steps 30 --json -p", &[query]).to_string();
    assert_eq!(played.matches(r#""state""#).count(), 31, "{played}");

    let holds = |estimate: &Value, value: f64| {
        estimate["lower"].as_f64() <= Some(value) && Some(value) <= estimate["upper"].as_f64()
    };
    let kitchen = Scratch::new(KITCHEN);
    for (scratch, query) in [(&rides, query), (&kitchen, "<<cat=fickle>> Rmax=? [ Cdiscount=0.9 ]")] {
        let value = scratch.result("m.nsg", query)["value"].as_f64().unwrap();
        for steps in ["", " --steps 3"] {
            let sampled = scratch.json(&format!("simulate m.nsg --seed 1 --runs 20000{steps} --json -p"), &[query]);
            assert!(holds(&sampled["estimates"][0], value), "{value} {sampled}");
        }
    }
    // Here every step earns the same, so leaving out the far ones would show as a bias of 0.01.
    let sampled = rides.json("simulate m.nsg --seed 1 --runs 2000 --json -p", &[r#"R{"half"}max=? [ Cdiscount=0.5 ]"#]);
    assert!((sampled["estimates"][0]["value"].as_f64().unwrap() - 1.0).abs() < 0.001, "{sampled}");
}

/// Rounding is relative to the greatest value, which is far from that at the start.
#[test]
fn a_small_discounted_value_keeps_its_digits_beside_a_great_one() {
    let model = "csg player p mp endplayer player q mq endplayer
        module mp [a] true -> true; [b] true -> true; endmodule
        module mq [d] true -> true; [e] true -> true; endmodule
        module m x : [0..20] init 2;
          [a,d] x<20 -> (x'=min(20, x+2));
          [a,e] x<20 -> 0.999 : true + 0.001 : (x'=7);
          [b,d] x<20 -> 0.9 : true + 0.1 : (x'=max(0, x-1));
          [b,e] x<20 -> (x'=max(0, x-1));
        endmodule
        rewards mod(x, 3)!=0 : x-10; [a] true : -1; endrewards";
    let (status, report) = check(model, "<<p>> Rmax=? [ Cdiscount=0.99999 ]", &[]);
    assert_eq!(status, 0, "{report:#}");
    assert_near(&report["runs"][0]["results"][0]["value"], -169.9757);
}
