//! Means, `F0` and several objectives where floats alone fail: rare transitions, ties, and the ends of their range.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scratch::{assert_near, assert_unknown, check, each};

/// The given `field` of each result. Every property must be solved.
#[track_caller]
fn solved(model: &str, properties: &str, options: &[&str], field: &str) -> Value {
    let (status, report) = check(model, properties, options);
    assert_eq!(status, 0, "{report:#}");
    report["runs"][0]["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

#[track_caller]
fn assert_all_near(values: Value, expected: &[f64]) {
    assert_eq!(values.as_array().unwrap().len(), expected.len(), "{values}");
    expected.iter().enumerate().for_each(|(index, &expected)| assert_near(&values[index], expected));
}

const RARE: [&str; 4] = ["e=1e-5", "e=1e-12", "e=1e-40", "e=1e-330"];

#[test]
fn a_machine_that_rarely_fails_has_its_mean() {
    let model = "mdp const double e;
        module m s : [0..2];
          [run] s=0 -> e : (s'=1) + 1-e : true;
          [wait] s=1 -> 3*e : (s'=0) + 1-3*e : true;
          [call] s=1 -> (s'=2);
          [wait] s=2 -> e : (s'=0) + 1-e : true;
        endmodule
        rewards s=0 : 4; s=1 : -4; endrewards";
    for constant in RARE {
        let properties = "S max=? [ s=0 ]; S min=? [ s=0 ]; <<1>>{size<=1} S max=? [ s=0 ]; Rmin=? [ S ]";
        let values = solved(model, properties, &["-c", constant], "value");
        let e: f64 = constant[2..].parse().unwrap();
        assert_all_near(values, &[0.75, 1.0 / (2.0 + e), 0.75, (4.0 - 4.0 * e) / (2.0 + e)]);
        // Calling is worse than waiting by about e.
        let verdicts = solved(model, "<<1>> R>=2 [ S ]; <<1>> R>2 [ S ]; R>=2 [ S ]", &["-c", constant], "value");
        assert_eq!(verdicts, json!([true, false, false]));
    }
}

/// A miner can farm, or dig in two shafts in turn until he strikes ore. Its owner then sets his wage.
const MINE: &str = "smg const double e;
    player miner [farm], [dig] endplayer player owner [low], [high] endplayer
    module m s : [0..3];
      [farm] s=0 -> true;
      [dig] s<2 -> e : (s'=2) + 1-e : (s'=1-s);
      [low] s>=2 -> (s'=2);
      [high] s>=2 -> (s'=3);
    endmodule
    rewards [farm] true : 3; [low] true : 7/2; [high] true : 9; endrewards
    strategy digger for miner true -> dig; endstrategy";

#[test]
fn a_rare_way_out_is_taken_in_a_game() {
    let properties = "<<miner>> Rmax=? [ S ]; <<owner>> Rmin=? [ S ]; <<miner>> Rmin=? [ S ]; <<owner>> Rmax=? [ S ];
        <<miner=digger>> Rmax=? [ S ]; <<miner>>{size<=2} Rmax=? [ S ]";
    for constant in RARE {
        assert_all_near(solved(MINE, properties, &["-c", constant], "value"), &[3.5, 3.5, 3.0, 3.0, 3.5, 3.5]);
        let fractions = solved(MINE, properties, &["-c", constant, "--exact"], "exact");
        assert_eq!(fractions, json!(["7/2", "7/2", "3", "3", "7/2", "7/2"]));
        let verdicts = solved(MINE, "<<miner>> R>=3.5 [ S ]; <<miner>> R>3.5 [ S ]", &["-c", constant], "value");
        assert_eq!(verdicts, json!([true, false]));
    }
}

/// A ferry shuttles or stays at the far bank. Its points, in units of `k`, are (fares, fuel) = (1, 1/3) and (4, 6).
const FERRY: &str = r#"mdp const double k;
    module m s : [0..1];
      [cross] s=0 -> 1/2 : (s'=1) + 1/2 : true;
      [cross] s=1 -> (s'=0);
      [tour] s=1 -> true;
    endmodule
    rewards "fares" [cross] true : k; [tour] true : 4*k; endrewards
    rewards "fuel" [cross] s=1 : k; [tour] true : 6*k; endrewards"#;

#[test]
fn means_are_traded_on_the_boundary_at_every_scale() {
    for k in [1.0, 1e-300, 2e307] {
        let solved = |properties| solved(FERRY, properties, &["-c", &format!("k={k:e}")], "value");
        let optima = r#"multi(R{"fuel"}min=? [ S ], R{"fares"}>=4*k [ S ]);
            multi(R{"fares"}max=? [ S ], R{"fuel"}<=k/3 [ S ]);
            multi(R{"fuel"}min=? [ S ], R{"fares"}>=2*k [ S ]);
            <<1>>{size<=2} multi(R{"fuel"}min=? [ S ], R{"fares"}>=2*k [ S ])"#;
        assert_all_near(solved(optima), &[6.0 * k, k, 20.0 / 9.0 * k, 6.0 * k]);
        let bounds = r#"multi(R{"fuel"}<=20/9*k [ S ], R{"fares"}>=2*k [ S ]);
            multi(R{"fuel"}<20/9*k [ S ], R{"fares"}>=2*k [ S ])"#;
        assert_eq!(solved(bounds), json!([true, false]));
        let set = solved(r#"multi(R{"fares"}max=? [ S ], R{"fuel"}min=? [ S ])"#);
        assert_eq!(set[0].as_array().unwrap().len(), 2, "{set}");
        assert_all_near(set[0][0].clone(), &[k, k / 3.0]);
        assert_all_near(set[0][1].clone(), &[4.0 * k, 6.0 * k]);
    }
}

#[test]
fn almost_sure_means_are_decided_on_the_boundary() {
    // Half of each takes ever longer stays, and so infinite memory.
    let model = r#"mdp module m s : [0..1]; [stay] true -> true; [move] true -> (s'=1-s); endmodule
        rewards "left" [stay] s=0 : 1; endrewards rewards "right" [stay] s=1 : 1; endrewards"#;
    let claim =
        |bound| format!(r#"<<1>> (P>=1 [ R(path){{"left"}}>=0.5 [ S ] ] & P>=1 [ R(path){{"right"}}{bound} [ S ] ]);"#);
    assert_eq!(solved(model, &[">=0.5", ">0.5"].map(claim).concat(), &[], "value"), json!([true, false]));
}

#[test]
fn totals_are_traded_against_an_opponent_at_every_scale() {
    let model = r#"smg const double k; player p [x], [y] endplayer player q [u], [v] endplayer
        module m s : [0..2];
          [u] s=0 -> (s'=1); [v] s=0 -> (s'=1); [x] s=1 -> (s'=2); [y] s=1 -> (s'=2); [x] s=2 -> true;
        endmodule
        rewards "gain" [u] true : k; [x] s=1 : 4*k; endrewards
        rewards "cost" [u] true : 2*k; [x] s=1 : 4*k; endrewards"#;
    for k in [1.0, 1e-300, 2.5e307] {
        let property = r#"<<p>> multi(R{"cost"}min=? [ C ], R{"gain"}>=k [ C ])"#;
        assert_all_near(solved(model, property, &["-c", &format!("k={k:e}")], "value"), &[2.0 * k]);
    }
}

#[test]
fn a_small_cost_keeps_its_place_in_a_set() {
    // Floats cannot tell `leak` from `stay`, and so first find only strategies that cost nothing.
    let model = r#"mdp module m s : [0..2];
          [leak] s=0 -> 1e-30 : (s'=2) + 1-1e-30 : true;
          [work] s=0 -> (s'=1);
          [work] s=1 -> (s'=0);
          [rest] s=2 -> true;
        endmodule
        rewards "gain" [leak] true : 5; [work] true : 1; endrewards rewards "cost" [work] true : 1e-9; endrewards"#;
    let set = solved(model, r#"multi(R{"gain"}max=? [ S ], R{"cost"}min=? [ S ])"#, &[], "value");
    assert_eq!(set[0].as_array().unwrap().len(), 2, "{set}");
    assert_all_near(set[0][1].clone(), &[1.0, 1e-9]);
}

#[test]
fn f0_counts_a_win_that_can_be_put_off_only_by_paying_for_ever() {
    // The debtor keeps the chance at 1/4 only while he pays interest, and the lender can wait for that to pile up.
    let model = "smg player lender [lend], [wait], [sue] endplayer player debtor [repay], [stall] endplayer
        module m s : [0..4];
          [lend] s=0 -> (s'=1);
          [repay] s=1 -> 3/4 : (s'=3) + 1/4 : (s'=4);
          [stall] s=1 -> (s'=2);
          [wait] s=2 -> (s'=1);
          [sue] s=2 -> 1/4 : (s'=3) + 3/4 : (s'=4);
          [wait] s>2 -> true;
        endmodule
        rewards [lend] true : 8; [stall] true : 1; endrewards";
    let properties =
        "<<lender>> Rmax=? [ F0 s=3 ]; <<debtor>> Rmin=? [ F0 s=3 ]; <<lender>>{size<=1} Rmax=? [ F0 s=3 ]";
    assert_eq!(solved(model, properties, &["--exact"], "exact"), json!(["6", "6", "9/4"]));
}

#[test]
fn f0_is_bounded_without_unfolding_up_to_a_far_level() {
    // The bonus is worth its risk until about 10^12 has been collected, which all but never happens.
    let model = "mdp module m s : [0..3];
          [toss] s=0 -> 1/2 : true + 1/2 : (s'=1);
          [safe] s=1 -> (s'=2);
          [bonus] s=1 -> 1e-12 : (s'=3) + 1-1e-12 : (s'=2);
          [safe] s>1 -> true;
        endmodule
        rewards [toss] true : 1; [bonus] true : 1; endrewards";
    let properties = "Rmax=? [ F0 s=2 ]; Rmin=? [ F0 s=2 ]; <<1>>{size<=2} Rmax=? [ F0 s=2 ]";
    assert_all_near(solved(model, properties, &[], "value"), &[3.0, 2.0, 3.0]);
}

#[test]
fn f0_is_searched_beside_a_declared_coin() {
    // For `timing` the guesser must count the rounds, and for `match` be hard to foresee.
    let model = "csg player thrower t endplayer player guesser g endplayer player rival r endplayer
        module t [heads] true -> true; [tails] true -> true; endmodule
        module g [early] true -> true; [late] true -> true; endmodule
        module r [left] true -> true; [right] true -> true; endmodule
        module clock round : [0..3]; [heads] round<3 -> (round'=round+1); [tails] round<3 -> (round'=round+1); endmodule
        rewards \"timing\" [heads,late] round=2 : 8; [heads,early] round<2 : 2; endrewards
        rewards \"match\" [early,left] round=0 : 2; [late,right] round=0 : 2; endrewards
        observe guesser : ;
        strategy coin for thrower true -> 1/2 : heads + 1/2 : tails; true -> heads; endstrategy";
    let properties = r#"<<thrower=coin, guesser>>{size<=7, recall} R{"timing"}max=? [ F0 round=3 ];
        <<thrower=coin, guesser>>{size<=2, randomised} R{"match"}max=? [ F0 round=3 ]"#;
    assert_all_near(solved(model, properties, &[], "value"), &[6.0, 1.0]);
}

#[test]
fn a_pareto_set_beyond_the_floats_is_not_called_infinite() {
    for coalition in ["", "<<1>>{size<=2}"] {
        let property = format!(r#"{coalition} multi(R{{"fares"}}max=? [ S ], R{{"fuel"}}min=? [ S ])"#);
        assert_unknown(check(FERRY, &property, &["-c", "k=1e308"]), "beyond the range of floats");
        assert_eq!(solved(FERRY, &property, &["-c", "k=1e-330"], "value")[0].as_array().unwrap().len(), 2);
    }
}

/// The rows of each state. A row has two equally likely successors, and a reward in each of two structures.
type Table = Vec<Vec<([usize; 2], [usize; 2])>>;

/// The last two states are sinks that earn nothing.
fn random_table(rng: &mut Rng, count: usize) -> Table {
    let mut rows = |state: usize| {
        let mut row = |_| {
            let (first, second) = (rng.usize(..count - 2), rng.usize(..count));
            ([first, if rng.bool() { first } else { second }], [0, 1].map(|_| [0, 0, 0, 1, 3][rng.usize(..5)]))
        };
        if state < count - 2 { vec![row(0), row(1), ([state, state + 2], [1, 0])] } else { vec![([state; 2], [0; 2])] }
    };
    (0..count).map(&mut rows).collect()
}

/// The even states are `p`'s and the odd ones `q`'s.
fn as_game(table: &Table) -> String {
    let rows = |text: &dyn Fn([usize; 2], [usize; 2]) -> String| {
        each(table.len(), |s| {
            let owner = ["p", "q"][s % 2];
            each(table[s].len(), |a| format!("[{owner}{a}] s={s} {};\n", text(table[s][a].0, table[s][a].1)))
        })
    };
    format!(
        "smg player p [p0], [p1], [p2] endplayer player q [q0], [q1], [q2] endplayer
        module m s : [0..{}]; {} endmodule rewards \"a\" {} endrewards rewards \"b\" {} endrewards",
        table.len() - 1,
        rows(&|[x, y], _| format!("-> 1/2 : (s'={x}) + 1/2 : (s'={y})")),
        rows(&|_, [a, _]| format!(": {a}")),
        rows(&|_, [_, b]| format!(": {b}")),
    )
}

/// What `p` secures under `F0` for the last state, if the sum stops growing at `cap`.
fn capped_f0(table: &Table, cap: usize) -> f64 {
    let last = table.len() - 1;
    let mut values = vec![vec![0.0; table.len()]; cap + 1];
    for sum in (0..=cap).rev() {
        values[sum][last] = sum as f64;
        for state in (0..200).flat_map(|_| 0..last) {
            let after = |(to, [reward, _]): &([usize; 2], [usize; 2])| {
                to.iter().map(|&to| values[cap.min(sum + reward)][to] / 2.0).sum::<f64>()
            };
            values[sum][state] = table[state].iter().map(after).reduce([f64::max, f64::min][state % 2]).unwrap();
        }
    }
    values[0][0]
}

#[test]
fn f0_is_the_limit_of_capped_sums() {
    let mut finite = 0;
    for seed in 0..40 {
        let table = random_table(&mut Rng::with_seed(seed), 6);
        let value = solved(&as_game(&table), "<<p>> Rmax=? [ F0 s=5 ]", &[], "value")[0].take();
        let [low, high] = [60, 120].map(|cap| capped_f0(&table, cap));
        match value.as_f64() {
            Some(value) => assert!((value - high).abs() <= 1e-5 * value + high - low, "{seed}: {value} is not {high}"),
            None => assert!(value == "inf" && high > 1.5 * low, "{seed}: {value} is not {high}"),
        }
        finite += usize::from(value.as_f64() > Some(0.0));
    }
    assert!(finite >= 5, "only {finite} values are neither 0 nor infinite");
}

#[test]
fn random_means_are_decided_where_a_bound_leaves_no_room() {
    for seed in 0..20 {
        let model = as_game(&random_table(&mut Rng::with_seed(seed), 6));
        let exactly = |property: &str| solved(&model, property, &["--exact"], "exact")[0].as_str().unwrap().to_owned();
        let best = format!(r#"R{{"b"}}>={} [ S ]"#, exactly(r#"<<p,q>> R{"b"}max=? [ S ]"#));
        let least = exactly(&format!(r#"multi(R{{"a"}}min=? [ S ], {best})"#));
        let ties = ["<=", "<"].map(|relation| format!(r#"multi(R{{"a"}}{relation}{least} [ S ], {best});"#));
        assert_eq!(solved(&model, &ties.concat(), &[], "value"), json!([true, false]), "{model}");
    }
}
