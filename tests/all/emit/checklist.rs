//! `--emit checklist`: its wording, and a reader who follows the page in every state of random games.

use super::oracle::{Distribution, Expected, Oracle, Step};
use super::random::plain_model;
use crate::scratch::{KITCHEN, Scratch};

fn lines(page: &str) -> Vec<&str> {
    let numbered = page.lines().filter_map(|line| line.split_once(". "));
    numbered.filter(|(number, _)| number.parse::<u32>().is_ok()).map(|(_, line)| line).collect()
}

fn page_of(words: &str, rules: &str) -> String {
    let list = format!("{words} observe cat : *; strategy s for cat {rules} endstrategy");
    Scratch::new(KITCHEN).output("export m.nsg --emit checklist -s s -p", &[&list])
}

#[test]
fn lines_are_positive_conjunctions_where_they_can_be() {
    let words = "say busy : \"B\"; say scares=1 : \"S\"; say sit : \"SIT\"; say leap : \"LEAP\";";
    let reordered = ["If B and S: SIT.", "If “LEAP” is possible: LEAP.", "Otherwise: SIT."];
    for rules in ["!(busy & scares=1) -> leap;", "!busy | scares!=1 -> leap;", "busy & scares=1 -> sit; true -> leap;"]
    {
        assert_eq!(lines(&page_of(words, &format!("{rules} true -> sit;"))), reordered, "{rules}");
    }
    let split = ["If B: SIT.", "If S: SIT.", "If “LEAP” is possible: LEAP.", "Otherwise: SIT."];
    for rules in ["busy | scares=1 -> sit; true -> leap;", "!busy & !(scares=1) -> leap;"] {
        assert_eq!(lines(&page_of(words, &format!("{rules} true -> sit;"))), split, "{rules}");
    }
}

#[test]
fn no_line_is_there_only_to_get_ahead_of_another() {
    let model =
        "mdp module m p : bool; q : bool; r : bool; jam : bool; [go] !jam -> true; [stop] true -> true; endmodule
        init true endinit say !r : \"away\"; strategy s for 1 !p | !q & !r -> go; true -> stop; endstrategy";
    let page = Scratch::new(model).output("export m.nsg --emit checklist -s s", &[]);
    let expected = [
        "If p holds and q holds: play stop.",
        "If away and go is possible: play go.",
        "If p holds: play stop.",
        "If go is possible: play go.",
        "Otherwise: play stop.",
    ];
    assert_eq!(lines(&page), expected);
}

#[test]
fn modes_coins_and_the_fair_pick_are_spelled_out() {
    let page =
        page_of("say @1 : \"wary\";", "@1 & scares=0 & !fed -> 1/3 : leap + 2/3 : sit then @0; true -> * then @1;");
    let [coin, pick] = [lines(&page)[0], lines(&page).last().unwrap()].map(String::from);
    assert!(page.contains("It starts at 0") && page.contains("draw afresh"), "{page}");
    assert!(coin.contains("wary") && page.contains("leap with probability 1/3 and sit with probability 2/3"), "{page}");
    assert!(pick.ends_with("at random, each with equal chance, and switch to mode 1 (wary)."), "{page}");
}

#[test]
fn a_gap_and_a_command_are_named() {
    let model = "mdp module m s : [0..2]; [] s=0 -> (s'=1); [] s<2 -> (s'=2); [a] s>0 -> (s'=0); endmodule
        strategy t for 1 true -> m#1; endstrategy";
    let page = Scratch::new(model).output("export m.nsg --emit checklist -s t", &[]);
    let gap = "Otherwise: no rule applies, so take any action that is possible.";
    assert_eq!(lines(&page), ["If m#1 is possible: play m#1.", gap]);
    assert!(page.contains("[] s=0 -> (s'=1);"), "{page}");
}

#[test]
fn each_member_gets_a_list_and_synth_writes_one() {
    let scratch = Scratch::new(KITCHEN);
    let both = r#"<<cat=sly, cook>>{size<=1} multi(Pmax=? [ F "fish" ], P<=0.5 [ F scares=1 ])"#;
    let page = scratch.output("export m.nsg --emit checklist -p", &[both]);
    assert!(page.contains("# Checklist for cat") && page.contains("# Checklist for cook"), "{page}");
    assert_eq!(lines(&page).last(), Some(&"Always: play stir."));
    scratch.output("synth m.nsg --size 2 -o list.md -p", &[r#"say leap : "UP"; <<cat>> Pmax=? [ F "fish" ]"#]);
    let page = scratch.read("list.md");
    assert!(page.contains(": UP.") && page.contains("Guarantee: `at least 0.84`"), "{page}");
}

#[test]
fn what_would_mislead_a_reader_is_refused() {
    let scratch = Scratch::new(KITCHEN);
    scratch.refuses("export m.nsg --emit checklist -s late", &[], "its rules have recall");
    let actions = "say leap : \"GO\"; say sit : \"GO\";";
    scratch.refuses("export m.nsg --emit checklist -s sly -p", &[actions], "“GO” stand for two different things");
    let tests = "say busy : \"red\"; say scares=1 : \"red\"; observe cat : *;
        strategy s for cat busy & scares=1 -> sit; true -> leap; true -> sit; endstrategy";
    scratch.refuses("export m.nsg --emit checklist -s s -p", &[tests], "“red” stand for two different things");
}

/// Whether the words `test` of a page hold in `step` and `mode`.
fn holds(test: &str, oracle: &Oracle, step: &Step, mode: i64) -> bool {
    let value = |name| oracle.input(step, name, false);
    match Vec::from_iter(test.split(' '))[..] {
        ["not", inner] => !holds(inner.trim_matches(['(', ')']), oracle, step, mode),
        ["bright"] => value("b") == 1,
        ["dark"] => value("b") == 0,
        ["lit"] => value("l") == 1,
        [action, "is", "possible"] => oracle.input(step, action, true) == 1,
        ["the", "mode", "is", number] => number.parse() == Ok(mode),
        ["the", "mode", "is", "not", number] => number.parse() != Ok(mode),
        ["t", "is", "below", "1"] => value("t") < 1,
        ["t", "is", "at", "least", "1"] => value("t") >= 1,
        ["t", "is", "2"] => value("t") == 2,
        ["t", "is", "not", "2"] => value("t") != 2,
        _ => panic!("`{test}` is no plain test"),
    }
}

/// Whether the words `action` of a page are what is `expected`.
fn agrees(action: &str, expected: &Expected) -> bool {
    let side = |side: &str| match side.split_once(" with probability ") {
        Some((name, chance)) => (name.to_owned(), if chance == "1/3" { 1.0 / 3.0 } else { 2.0 / 3.0 }),
        None => (side.to_owned(), 1.0),
    };
    match (expected, action.strip_prefix("play ")) {
        (Expected::Picked(_), _) => action.contains("at random"),
        (Expected::Named(named), Some(sides)) => *named == Distribution::from_iter(sides.split(" and ").map(side)),
        (Expected::Named(named), None) => named.is_empty() && action.starts_with("no rule applies"),
    }
}

#[test]
fn a_reader_decides_as_the_strategy_does() {
    let (seeds, mut read) = (std::env::var("NSG_SEEDS").map_or(40, |count| count.parse().unwrap()), 0);
    for seed in 0..seeds {
        let model = plain_model(seed) + "say b : \"bright\"; say \"l\" : \"lit\";";
        let scratch = Scratch::new(&(model + if seed % 3 == 0 { "say !b : \"dark\";" } else { "" }));
        // A random list may end in the wrong action.
        if !scratch.command("export m.nsg --emit csv -s s", &[]).output().unwrap().status.success() {
            continue;
        }
        let (page, oracle) = (scratch.output("export m.nsg --emit checklist -s s", &[]), Oracle::new(&scratch, "s"));
        let (lines, mut modes) = (lines(&page), Vec::new());
        for step in &oracle.steps {
            let mode = step.before.map_or(0, |before| modes[before]);
            if !["a", "c", "z", ""].iter().any(|action| oracle.input(step, action, true) == 1) {
                modes.push(mode);
                continue;
            }
            let applies = |(opening, _): &(&str, &str)| {
                let tests = opening.strip_prefix("If ").into_iter().flat_map(|tests| tests.split(" and "));
                tests.into_iter().all(|test| holds(test, &oracle, step, mode))
            };
            let line = lines.iter().map(|line| line.trim_end_matches('.').split_once(": ").unwrap()).find(applies);
            let action = line.map_or("no rule applies", |(_, action)| action);
            let (action, switch) = action.split_once(", and switch to mode ").unwrap_or((action, ""));
            let is_forced =
                matches!(step.expected, Expected::Named(ref named) if named.is_empty()) && oracle.is_forced(step);
            assert!(
                is_forced || agrees(action, &step.expected),
                "seed {seed}: {action}\n{page}\n{}",
                scratch.read("m.nsg")
            );
            modes.push(if is_forced { mode } else { switch.parse().unwrap_or(mode) });
        }
        read += 1;
    }
    assert!(read >= seeds / 2, "only {read} pages were read");
}
