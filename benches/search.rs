//! The search beside a plain enumerator. Prints the table of `docs/search.md`.
//!
//! `cargo bench --bench search -- SECONDS QUERIES.jsonl`. Each line of that file has a `model`, its `const`, any
//! `declarations`, the `player` with its `atoms`, `actions` and `lasts` (those that a last rule may name), and the
//! `objective`, such as `Pmax=? [ F "goal" ]`. The enumerator solves each list as a declared strategy.

#[path = "../tests/all/search/lists.rs"]
mod lists;

use std::time::{Duration, Instant};

use nsg::{Model, Options, Value};
use serde_json::Value as Json;

fn strings(field: &Json) -> Vec<String> {
    field.as_array().expect("a list").iter().map(|item| item.as_str().expect("text").to_owned()).collect()
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [seconds, file] = &arguments[..] else {
        return println!("usage: cargo bench --bench search -- SECONDS QUERIES.jsonl");
    };
    let limit = Duration::from_secs(seconds.parse().expect("seconds"));
    println!(
        "| model | states | enumerator: size | its time | nsg at that size | ratio | nsg: size | its time |\n{}|",
        "| --- ".repeat(8)
    );
    for line in std::fs::read_to_string(file).expect("the queries").lines() {
        let query: Json = serde_json::from_str(line).expect("JSON");
        let [path, constants, declarations, player, objective] =
            ["model", "const", "declarations", "player", "objective"].map(|key| query[key].as_str().unwrap_or(""));
        let [atoms, actions, lasts] = ["atoms", "actions", "lasts"].map(|key| strings(&query[key]));
        let lasts: Vec<usize> = (0..actions.len()).filter(|&action| lasts.contains(&actions[action])).collect();
        let model =
            Model::load(path, &constants.split(',').collect::<Vec<_>>()).unwrap_or_else(|error| panic!("{error}"));
        let mut options = Options::default();
        options.timeout = Some(limit);
        let value = |text: String| match model
            .check(&format!("{declarations}\n{text}"), &options)
            .map(|all| all[0].value.clone())
        {
            Ok(Value::Number(value)) => Some(value),
            Ok(_) => None,
            Err(error) => panic!("{error}"),
        };
        let search = |size: usize| {
            let start = Instant::now();
            value(format!("<<{player}>>{{size<={size}}} {objective}"))
                .map(|value| (value, start.elapsed().as_secs_f64()))
        };

        let (start, mut best, mut plain) = (Instant::now(), f64::NEG_INFINITY, (0, 0.0, 0.0));
        while lists::for_each_list((atoms.len(), actions.len(), &lasts), plain.0 + 1, false, &mut |list| {
            let strategy = lists::declaration("s", player, list, &atoms, &actions);
            best = value(format!("{strategy}<<{player}=s>> {objective}")).map_or(best, |value| value.max(best));
            start.elapsed() < limit
        }) {
            plain = (plain.0 + 1, best, start.elapsed().as_secs_f64());
        }
        let (found, quick) = search(plain.0).expect("a size that the enumerator finishes");
        assert!((found - plain.1).abs() <= 2e-6 * found.abs(), "{path}: {found} against {}", plain.1);
        let larger = (plain.0 + 1..=25).map_while(|size| Some((size, search(size)?.1)));
        let (size, time) = larger.last().unwrap_or((plain.0, quick));
        let name = std::path::Path::new(path).file_stem().expect("a file").display();
        let (states, ratio) = (model.states(), plain.2 / quick);
        println!(
            "| {name} | {states} | {} | {:.1} s | {quick:.3} s | {ratio:.0} | {size} | {time:.1} s |",
            plain.0, plain.2
        );
    }
}
