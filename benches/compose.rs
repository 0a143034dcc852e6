//! Checks the heating example part by part and on its product, and prints the table of `docs/objectives.md`.
//! The variable `NSG` names another binary to time.

use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const MODEL: &str = include_str!("../examples/heating.nsg");
const PROPERTIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/heating.props");
const RUNS: usize = 3;

/// Checks the property with this name. Gives the number of states built, and the seconds that the whole process took.
fn run(model: &std::path::Path, property: &str) -> (u64, f64) {
    let binary = std::env::var_os("NSG").unwrap_or(env!("CARGO_BIN_EXE_nsg").into());
    let (mut command, start) = (Command::new(binary), Instant::now());
    let output =
        command.arg("check").arg(model).args([PROPERTIES, "--json", "--only", property]).output().expect("nsg runs");
    let report: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    assert_eq!(report["runs"][0]["results"][0]["value"], true, "{report:#}");
    (report["runs"][0]["model"]["states"].as_u64().expect("a count"), start.elapsed().as_secs_f64())
}

fn main() {
    println!(
        "| `TANK`, `WARMTH` | states of the parts | of the product | `comp` | product | ratio |\n|---|---|---|---|---|---|"
    );
    for size in [4, 8, 16] {
        let model = tempfile::Builder::new().suffix(".nsg").tempfile().expect("a temporary file");
        let text =
            MODEL.replace("TANK = 3", &format!("TANK = {size}")).replace("WARMTH = 4", &format!("WARMTH = {size}"));
        std::fs::write(&model, text).expect("room for the model");
        // The two checks take turns, so that other load on the machine slows both alike.
        let runs: Vec<_> = (0..RUNS).map(|_| ["parts", "whole"].map(|property| run(model.path(), property))).collect();
        let [parts, whole] = [0, 1].map(|index| runs.iter().map(|pair| pair[index].1).fold(f64::MAX, f64::min));
        println!(
            "| {size} | {} | {} | {parts:.3} s | {whole:.3} s | {:.0} |",
            runs[0][0].0,
            runs[0][1].0,
            whole / parts
        );
    }
}
