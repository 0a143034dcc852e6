//! On random games every certificate passes, and none proves more than is true.

use rayon::prelude::*;

use super::evidence::{forge, verify};
use super::games::{RandomGame, seeds};
use crate::scratch::{KITCHEN, Scratch};

const GOALS: [(&str, &str); 13] = [
    ("P", r#"F "goal""#),
    ("P", r#"!"bad" U s=1"#),
    ("P", r#"G !"bad""#),
    ("P", r#"s<2 W "goal""#),
    ("P", r#"F<=4 "goal""#),
    ("P", r#"G<=3 !"bad""#),
    ("P", r#"!"bad" U[1,3] s=1"#),
    ("P", r#"F>=2 "bad""#),
    ("R", r#"F "goal""#),
    ("R", r#"Fc "bad""#),
    ("R", "C"),
    ("R", "C<=3"),
    ("T", r#"F s>1"#),
];

/// Writes evidence for `queries`, each of which has `?` for its question, and then raises the claims. Returns how many
/// there were.
fn passes_until_raised(model: &str, declarations: &str, queries: &[String], exact: bool) -> usize {
    let scratch = Scratch::new(model);
    let asked =
        |optimum: &str| queries.iter().map(|own| own.replace('?', &format!("{optimum}=?")) + ";\n").collect::<String>();
    scratch.write("p.props", format!("{declarations}\n{}{}", asked("max"), asked("min")));
    let arguments = [&["m.nsg", "p.props", "--evidence", "e"][..], if exact { &["--exact"] } else { &[] }].concat();
    let results = scratch.results(&arguments, 0);
    let (status, said) = verify(&scratch);
    assert_eq!(status, 0, "{said}\n{model}");
    scratch.command("check m.nsg e/claims.props --assert", &[]).assert().success();

    let mut finite = results.iter().enumerate().filter_map(|(index, own)| Some((index, own["value"].as_f64()?)));
    let mut raised = Vec::new();
    let raise = |line: &str| {
        let Some((head, tail)) = line.rsplit_once(" [ ").filter(|_| line.starts_with("<<")) else {
            return format!("{line}\n");
        };
        let (index, value) = finite.next().unwrap();
        let (head, is_lower) = (&head[..head.rfind(['<', '>']).unwrap()], index < queries.len());
        let bound = if is_lower { value * 1.00001 + 1e-9 } else { value * 0.99999 - 1e-9 };
        let is_possible = !head.ends_with('P') || (0.0..=1.0).contains(&bound);
        raised.push(if is_possible { bound } else { value.round() });
        let relation = [["<", ">"], ["<=", ">="]][usize::from(is_possible)][usize::from(is_lower)];
        format!("{head}{relation}{:.12} [ {tail}\n", raised[raised.len() - 1])
    };
    forge(&scratch, "claims.props", scratch.read("e/claims.props").lines().map(raise).collect::<String>());
    let assert_all_fail = |how: &str| {
        let (status, said) = verify(&scratch);
        assert!(status == 1 && said.matches("NOT proved").count() == raised.len(), "{how}: {said}\n{model}");
    };
    assert_all_fail("as written");
    // A forger promises the raised bound, or a little more, wherever something lies between 0 and 1.
    for keeps_whole_numbers in [true, false] {
        for (index, bound) in raised.iter().enumerate() {
            let name = format!("certificates/claim-{}-bound-1.txt", index + 1);
            let promise = |(number, line): (usize, &str)| match number == 0
                || keeps_whole_numbers && ["0", "1"].contains(&line)
            {
                true => format!("{line}\n"),
                false => format!("{}/1000000000000 {number}\n", (bound * 1e12).round()),
            };
            forge(
                &scratch,
                &name,
                scratch.read(&format!("e/{name}")).lines().enumerate().map(promise).collect::<String>(),
            );
        }
        assert_all_fail("with forged promises");
    }
    raised.len()
}

#[test]
fn on_random_games_every_certificate_passes_until_its_claim_is_raised() {
    let strategies = "strategy plain for 1 s=2 -> b; true -> a; endstrategy
        strategy coin for 1 s<2 -> 1/3 : a + 2/3 : b; true -> b; endstrategy
        strategy past for 1 {true}* . {s=1} . {true}* -> b; {true}* -> a; endstrategy
        strategy moody for 1 @0 -> a then @1; true -> * then @0; endstrategy";
    let claims = seeds(14).into_par_iter().map(|seed| {
        let coalitions = ["<<1>>", "<<1=plain>>", "<<1=coin>>", "<<1=past>>", "<<1=moody>>", "<<1>>{size<=2}", "<<>>"];
        let (game, coalition) = (RandomGame::new(seed, (seed % 2) as u32), coalitions[seed as usize % 7]);
        let queries = GOALS.map(|(operator, goal)| format!("{coalition} {operator}? [ {goal} ]"));
        passes_until_raised(
            &if seed % 4 < 3 { game.smg() } else { game.mdp(false) },
            strategies,
            &queries,
            seed % 3 == 1,
        )
    });
    assert!(claims.sum::<usize>() > 250);
}

#[test]
fn so_does_that_of_a_concurrent_game() {
    let goals = [r#"P? [ F "fish" ]"#, "P? [ G<=5 scares<2 ]", r#"R? [ F "over" ]"#];
    let queries = ["sly", "fickle", "late"].iter().flat_map(|name| goals.map(|own| format!("<<cat={name}>> {own}")));
    assert!(passes_until_raised(KITCHEN, "", &Vec::from_iter(queries), false) >= 12);
}

#[test]
fn a_threshold_that_is_missed_has_a_certificate_for_the_opponents() {
    seeds(6).into_par_iter().for_each(|seed| {
        let scratch = Scratch::new(&RandomGame::new(seed, 1).smg());
        let threshold = |(operator, goal): &(&str, &str)| {
            format!("<<p>> {operator}>=0.6 [ {goal} ];\n<<q>> {operator}<0.3 [ {goal} ];\n")
        };
        scratch.write("p.props", GOALS.iter().map(threshold).collect::<String>());
        scratch.command("check m.nsg p.props --evidence e", &[]).assert().success();
        let (claims, (status, said)) = (scratch.read("e/claims.props"), verify(&scratch));
        assert!(status == 0 && claims.contains("\n!("), "{said}");
        let negated = |line: &str| match line.strip_prefix('!') {
            Some(rest) => format!("{rest}\n"),
            None => line.strip_suffix(';').map_or(String::new(), |own| format!("!({own});\n")),
        };
        forge(&scratch, "claims.props", claims.lines().map(negated).collect::<String>());
        assert_eq!(verify(&scratch).1.matches("NOT proved").count(), 2 * GOALS.len());
    });
}
