//! Times claims about paths beside the building of the same game, and prints the table of `docs/claims.md`.
//!
//! The environment variable `NSG` names another binary to time.

use std::process::Command;

use serde_json::Value;

const RUNS: usize = 5;

/// A walk on a square, with two choices and four transitions in each cell.
const GRID: &str = "mdp const N; module walk x : [0..N]; y : [0..N];
    [east] true -> 0.9 : (x'=min(x+1, N)) + 0.1 : (y'=max(y-1, 0));
    [north] true -> 0.9 : (y'=min(y+1, N)) + 0.1 : (x'=max(x-1, 0)); endmodule
    observe 1 : x;";

/// Each claim, with its verdict.
const CLAIMS: [(&str, bool); 7] = [
    ("A [ G x+y<=2*N ]", true),
    ("E [ F x=N & y=N ]", true),
    ("A [ F x=N & y=N ]", false),
    ("A [ G E [ F x=0 & y=0 ] ]", true),
    ("A [ G (x=N => A [ F y=N ]) ]", false),
    ("A [ G (knows(1, x+y>=N) => x=N) ]", true),
    ("A [ (G F x=N) => (G F y=N) ]", false),
];

/// The seconds that it takes to build a square with this `side`, and then those of each claim.
fn run(model: &std::path::Path, side: usize) -> Vec<f64> {
    let mut command = Command::new(std::env::var_os("NSG").unwrap_or(env!("CARGO_BIN_EXE_nsg").into()));
    command.arg("check").arg(model).args(["--json", "--const", &format!("N={}", side - 1)]);
    let output = command.args(CLAIMS.iter().flat_map(|(claim, _)| ["-p", claim])).output().expect("a program");
    let report: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    let (built, results) = (&report["runs"][0]["model"], report["runs"][0]["results"].as_array().expect("results"));
    assert_eq!(built["states"], side * side);
    results.iter().zip(CLAIMS).for_each(|(result, (claim, verdict))| assert_eq!(result["value"], verdict, "{claim}"));
    [built].into_iter().chain(results).map(|part| part["seconds"].as_f64().expect("a time")).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let model = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&model, GRID).expect("a model file");
    let runs: Vec<_> = (0..RUNS).map(|_| [500, 1000].map(|side| run(model.path(), side))).collect();
    println!("| | seconds, 1 million states | share of building | growth from 250,000 |\n| --- | --- | --- | --- |");
    let names = ["building".to_owned()].into_iter().chain(CLAIMS.map(|(claim, _)| format!("`{claim}`")));
    for (index, name) in names.enumerate() {
        let seconds = median(runs.iter().map(|[_, large]| large[index]));
        let share = median(runs.iter().map(|[_, large]| large[index] / large[0]));
        let growth = median(runs.iter().map(|[small, large]| large[index] / small[index]));
        println!("| {name} | {seconds:.3} | {share:.2} | {growth:.1}× |");
    }
}
