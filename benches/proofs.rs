//! Proofs of optimality and refutations on other people's models. Prints the first table of `docs/search.md`.
//!
//! `cargo bench --bench proofs -- CASES.jsonl` runs `nsg check` three times on each case, and gives the median. A line
//! has `id`, `model`, `const`, `declarations` and `property`. `NSG` names another binary to measure.

mod common;

use std::path::{Path, PathBuf};

use common::{Cost, nsg, run};
use serde_json::Value;

const TIMEOUT: &str = "30";

fn check(file: &Path, case: &Value) -> Cost {
    let text = |name: &str| case[name].as_str().unwrap_or("");
    let mut command = nsg();
    command.arg("check").arg(file.with_file_name(text("model"))).args(["--json", "--timeout", TIMEOUT]);
    command.args(["--property", &format!("{} {}", text("declarations"), text("property"))]);
    command.args(["--const", text("const")].into_iter().filter(|_| !text("const").is_empty()));
    run(&mut command, |status| matches!(status.code(), Some(0 | 3)))
}

/// The answer, or its bounds, and the time.
fn cells(cost: &Cost) -> String {
    let result = &cost.output["runs"][0]["results"][0];
    let shown = |name: &str| result[name].as_f64().map_or(result[name].to_string(), |own| format!("{own:.6}"));
    let answer =
        if result["status"] == "solved" { shown("value") } else { format!("{} to {}", shown("lower"), shown("upper")) };
    format!("{answer} | {:.2}", cost.wall)
}

fn main() {
    let Some(file) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).map(PathBuf::from) else {
        return println!("name a file of cases");
    };
    println!("| case | states | answer | wall s | CPU s | MB |");
    for line in std::fs::read_to_string(&file).expect("a file of cases").lines() {
        let case: Value = serde_json::from_str(line).expect("a case");
        let mut runs = [(); 3].map(|()| check(&file, &case));
        runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let (name, states) = (case["id"].as_str().expect("a name"), &runs[1].output["runs"][0]["model"]["states"]);
        let Cost { cpu, megabytes, .. } = runs[1];
        println!("| {name} | {states} | {} | {cpu:.2} | {megabytes:.0} |", cells(&runs[1]));
    }
}
