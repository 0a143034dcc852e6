//! The search beside a plain enumerator, and on two threads beside one. Prints the tables of `docs/search.md`.
//!
//! `cargo bench --bench search -- SECONDS MODELS` runs the queries of `search.jsonl`, whose paths start at the folder
//! `MODELS`. The enumerator solves each list as a declared strategy, with nsg's own solver.

#[path = "../tests/all/search/lists.rs"]
mod lists;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use nsg::{Model, Options, Value};
use serde_json::Value as Json;

struct Query<'a> {
    models: &'a Path,
    fields: Json,
}

impl Query<'_> {
    fn field(&self, key: &str) -> &str {
        self.fields[key].as_str().unwrap_or("")
    }

    fn name(&self) -> String {
        format!("{} `{}`", Path::new(self.field("model")).file_stem().expect("a file").display(), self.field("const"))
    }

    /// The JSON result of `nsg check`, whose `seconds` leave out the build.
    fn run(&self, property: &str, options: &[&str]) -> Json {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.arg("check").arg(self.models.join(self.field("model"))).args(["--json", "-c", self.field("const")]);
        command.args(["-p", &format!("{} {property}", self.field("declarations"))]).args(options);
        let mut document: Json = serde_json::from_slice(&command.output().expect("nsg").stdout).expect("JSON");
        document["runs"][0]["results"][0].take()
    }

    fn search(&self, size: usize, limit: Duration) -> Json {
        let (player, recall) = (self.field("player"), if self.fields["recall"] == true { ", recall" } else { "" });
        let property = format!("<<{player}>>{{size<={size}{recall}}} {}", self.field("objective"));
        self.run(&property, &["--timeout", &limit.as_secs().to_string()])
    }

    /// The largest size that the enumerator finishes, and up to that size: its best value, its seconds and its number
    /// of lists.
    fn enumerate(&self, atoms: &[String], limit: Duration) -> (usize, f64, f64, usize) {
        let constants: Vec<&str> = self.field("const").split(',').collect();
        let model = Model::load(self.models.join(self.field("model")), &constants).expect("a model");
        let [declarations, player, objective] = ["declarations", "player", "objective"].map(|key| self.field(key));
        let actions: Vec<String> = self.field("actions").split(' ').map(String::from).collect();
        let value = |list: &lists::List| {
            let strategy = lists::declaration("s", player, list, atoms, &actions);
            let answers =
                model.check(&format!("{declarations} {strategy} <<{player}=s>> {objective}"), &Options::default());
            if let Value::Number(value) = answers.ok()?[0].value { Some(value) } else { None }
        };
        let recall = self.fields["recall"] == true;
        let may_end = |&last: &usize| {
            let mut is_accepted = false;
            lists::for_each_list((0, 0, &[last]), 1 + usize::from(recall), recall, &mut |list| {
                is_accepted = value(list).is_some();
                true
            });
            is_accepted
        };
        let lasts: Vec<usize> = (0..actions.len()).filter(may_end).collect();
        let (start, mut best, mut count, mut done) = (Instant::now(), f64::NEG_INFINITY, 0, (0, 0.0, 0.0, 0));
        while lists::for_each_list((atoms.len(), actions.len(), &lasts), done.0 + 1, recall, &mut |list| {
            (best, count) = (best.max(value(list).expect("a value")), count + 1);
            start.elapsed() < limit
        }) {
            done = (done.0 + 1, best, start.elapsed().as_secs_f64(), count);
        }
        done
    }

    fn beside_enumerator(&self, limit: Duration) {
        let atoms = self.search(2, limit)["atoms"][0]["observes"].take();
        let (size, best, plain, count) =
            self.enumerate(&serde_json::from_value::<Vec<_>>(atoms).expect("atoms"), limit);
        let same = median([(); 3].map(|()| self.search(size, limit)));
        assert!((number(&same["value"]) - best).abs() <= 2e-6 * best, "{}: {same} against {best}", self.name());
        let larger = (size + 1..=25).map(|size| (size, self.search(size, limit)));
        let (largest, last) =
            larger.take_while(|(_, own)| own["status"] == "solved").last().unwrap_or((size, same.clone()));
        let (name, quick, slow) = (self.name(), number(&same["seconds"]), number(&last["seconds"]));
        let ratio = plain / quick;
        println!("| {name} | {size} | {count} | {plain:.1} | {quick:.4} | {ratio:.0} | {largest} | {slow:.1} |");
    }

    fn on_two_threads(&self) {
        // They take turns, so that other load falls on both alike.
        let run = |threads| self.run(self.field("refute"), &["--threads", threads]);
        let runs = [(); 3].map(|()| ["1", "2"].map(run));
        assert!(runs.as_flattened().iter().all(|result| result["value"] == false), "{}", self.name());
        let [one, two] =
            [0, 1].map(|index| number(&median(runs.clone().map(|mut pair| pair[index].take()))["seconds"]));
        println!("| {} | `{}` | {one:.2} | {two:.2} | {:.2} |", self.name(), self.field("refute"), one / two);
    }
}

fn number(field: &Json) -> f64 {
    field.as_f64().expect("a number")
}

fn median(mut results: [Json; 3]) -> Json {
    results.sort_by(|a, b| number(&a["seconds"]).total_cmp(&number(&b["seconds"])));
    results[1].take()
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [seconds, models] = &arguments[..] else {
        return println!("usage: cargo bench --bench search -- SECONDS MODELS");
    };
    let query = |line| Query { models: Path::new(models), fields: serde_json::from_str(line).expect("JSON") };
    let (refutations, optima): (Vec<_>, Vec<_>) =
        include_str!("search.jsonl").lines().map(query).partition(|query| query.fields["refute"].is_string());
    println!("| model | refuted | one thread, s | two, s | ratio |");
    refutations.iter().for_each(Query::on_two_threads);
    println!("\n| model | enumerator: size | lists | s | nsg at that size, s | ratio | nsg: size | s |");
    optima.iter().for_each(|query| query.beside_enumerator(Duration::from_secs(seconds.parse().expect("seconds"))));
}
