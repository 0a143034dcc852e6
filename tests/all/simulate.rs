//! `nsg simulate`.

use serde_json::Value;

use crate::scratch::{KITCHEN, QUERIES, Scratch};

/// At twice its width: one seed must serve dozens of 95% intervals.
#[track_caller]
fn assert_covers(estimate: &Value, value: f64) {
    let [mean, lower, upper] = ["value", "lower", "upper"].map(|key| estimate[key].as_f64().unwrap());
    assert!((mean - value).abs() <= upper - lower + 1e-9, "{value} is far from {estimate}");
    assert!(upper - lower <= 0.02 + 0.05 * value, "{estimate} says little");
}

#[test]
fn the_checked_value_lies_in_the_interval() {
    let scratch = Scratch::new(KITCHEN);
    let own = scratch.json("simulate m.nsg --json --seed 1 --runs 10000 -p", &[QUERIES[0]])["estimates"][0].take();
    assert!((own["lower"].as_f64().unwrap()..own["upper"].as_f64().unwrap()).contains(&0.84), "{own}");
    for query in QUERIES {
        let estimate = scratch.json("simulate m.nsg --json --seed 1 --runs 20000 -p", &[query]);
        assert_covers(&estimate["estimates"][0], scratch.result("m.nsg", query)["value"].as_f64().unwrap());
    }
}

#[test]
fn plays_without_a_state_space_agree_with_the_checker() {
    let scratch = Scratch::new(KITCHEN);
    // A fair coin is what a random cook does.
    let cook = "strategy fair for cook true -> 1/2 : stir + 1/2 : turn; true -> turn; endstrategy";
    for name in ["sly", "fickle", "late"] {
        let own = scratch.json("simulate m.nsg --json --seed 2 --runs 3000 --steps 6 -s", &[name]);
        let checked = |measure| {
            scratch.result("m.nsg", &format!("{cook} <<cat={name}, cook=fair>> {measure}"))["value"].as_f64().unwrap()
        };
        let goal = r#"Pmax=? [ F<=6 "fish" ]"#;
        assert_covers(&own["estimates"][0], checked(goal));
        assert_covers(&own["estimates"][2], checked("Rmax=? [ C<=6 ]"));
        let guided = scratch.json(
            "simulate m.nsg --json --seed 2 --runs 3000 --opponents random -s",
            &[name, "-p", &format!("<<cat>> {goal}")],
        );
        assert_covers(&guided["estimates"][0], checked(goal));
    }
}

#[test]
fn plays_that_are_cut_off_widen_the_interval() {
    let own = Scratch::new(KITCHEN).json("simulate m.nsg --json --seed 1 --runs 100 --steps 1 -p", &[QUERIES[0]]);
    let estimate = &own["estimates"][0];
    assert_eq!(
        (own["unfinished"].as_u64(), estimate["lower"].as_f64(), estimate["upper"].as_f64()),
        (Some(100), Some(0.0), Some(1.0))
    );
}

#[test]
fn a_model_too_big_to_build_is_played_and_a_seed_repeats_it() {
    let counter =
        |name| format!("module m{name} {name} : [0..1000000]; [] {name}<1000000 -> ({name}'={name}+1); endmodule ");
    let scratch = Scratch::new(&format!("mdp {}", ["a", "b", "c"].map(counter).concat()));
    let play = |seed| scratch.json("simulate m.nsg --json --steps 30 --seed", &[seed])["play"]["steps"].take();
    assert_eq!(play("7").as_array().unwrap().len(), 31);
    assert!(play("7") == play("7") && play("7") != play("8"));
}

#[test]
fn the_user_picks_moves_by_number_or_by_name() {
    let scratch = Scratch::new(KITCHEN);
    for property in [&[][..], &["-p", QUERIES[0]]] {
        for answer in ["2", "turn"] {
            let mut command = scratch.command("simulate m.nsg -s sly --seed 1 --interactive", property);
            let assert = command.write_stdin(format!("9\n{answer}\nq\n")).assert().success();
            let text = String::from_utf8_lossy(&assert.get_output().stdout);
            assert!(text.contains("type a number from 1 to 2"), "{text}");
            assert!(text.contains("      cat: sit (rule 2), cook: turn; with probability 0.5\n 1  "), "{text}");
        }
    }
}

#[test]
fn what_cannot_be_played_is_named() {
    let scratch = Scratch::new(KITCHEN);
    scratch.refuses("simulate m.nsg -s sli", &[], "did you mean `sly`?");
    scratch.refuses("simulate m.nsg -s sly -s rash", &[], "`cat` follows `sly` already");
    scratch.refuses("simulate m.nsg --opponents worst", &[], "need a property");
    scratch.refuses("simulate m.nsg -p", &["<<cat>> Pmax=? [ F fed ]"], "`cat` has no list of rules");
    scratch.refuses("simulate m.nsg -p", &["<<cat>>{size<=1} P>=1 [ F fed ]"], "no strategy meets");
    scratch.refuses("simulate m.nsg -p", &["A [ F fed ]"], "one `P`, `R` or `S` operator");
    scratch.refuses("simulate m.nsg -s s -p", &["strategy s for cat ...; endstrategy"], "this is a sketch");
}
