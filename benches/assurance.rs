//! What intervals and evidence cost: `cargo bench --bench assurance`.
//!
//! Each model with intervals runs beside the same model with the middle of each. The environment variable `NSG` names
//! another binary to time.

mod common;

use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use common::{Cost, nsg, run};
use wait4::Wait4;

const RUNS: usize = 3;

/// A walker on a square with pits, who slips back with probability `slip`.
const SQUARE: &str = r#"mdp const N; const double slip;
    module walk x : [0..N]; y : [0..N];
      [east] true -> 1-slip : (x'=min(x+1, N)) + slip : (y'=max(y-1, 0));
      [north] true -> 1-slip : (y'=min(y+1, N)) + slip : (x'=max(x-1, 0)); endmodule
    label "goal" = x=N & y=N; label "pit" = mod(x, 97)=3 & mod(y, 89)=2;
    rewards "time" true : 1; endrewards
    strategy even for 1 x<y -> east; true -> north; endstrategy"#;

/// A queue that gets up to nineteen jobs at each step, and serves either ten or, at a higher cost, twelve.
fn queue(probability: &str) -> String {
    let command = |action: &str, served: usize| {
        let branches = (0..20).map(|jobs| format!("{probability} : (q'=max(0, min(N, q+{jobs}-{served}))) & (t'=t+1)"));
        format!("[{action}] t<T -> {};", Vec::from_iter(branches).join(" + "))
    };
    let (slow, fast) = (command("slow", 10), command("fast", 12));
    format!(
        "mdp const N; const T; module queue q : [0..N] init floor(N/2); t : [0..T]; {slow} {fast} endmodule
        rewards \"cost\" t<T : q; [fast] true : 40; endrewards"
    )
}

/// The same queue without a clock, which runs until it is empty.
fn endless_queue(probability: &str) -> String {
    queue(probability).replace(" & (t'=t+1)", "")
}

fn median(model: &Path, words: &[&str]) -> Cost {
    let once = |_| run(nsg().args(["check", "--json"]).arg(model).args(words), |status| status.success());
    let mut all = Vec::from_iter((0..RUNS).map(once));
    all.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    all.swap_remove(RUNS / 2)
}

fn intervals(folder: &Path) {
    let square = [SQUARE.to_owned(), SQUARE.to_owned()];
    let [clocked, endless] = [queue, endless_queue].map(|model| ["0.05", "[0.04,0.06]"].map(model));
    let slipping = |side| ["0.1", "[0.08,0.12]"].map(|slip| format!("N={side},slip={slip}"));
    let alike = |constants: &str| [(); 2].map(|()| constants.to_owned());
    println!(
        "| intervals of a command | states | property | without, s | with, s | ratio | ratio of CPU time | of memory |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for (name, models, constants, property) in [
        ("one constant", &square, slipping(999), r#"<<1=even>> Pmax=? [ !"pit" U "goal" ]"#),
        ("one constant", &square, slipping(499), r#"<<1>> Rmin=? [ F "goal" ]"#),
        ("one constant", &square, slipping(299), r#"<<1>> Pmax=? [ !"pit" U<=740 "goal" ]"#),
        ("twenty", &clocked, alike("N=1000,T=200"), "<<1>> Rmin=? [ C ]"),
        ("twenty", &endless, alike("N=20000,T=1"), "<<1>> Rmin=? [ F q=0 ]"),
        ("twenty", &endless, alike("N=5000,T=1"), "<<1>> Rmin=? [ C<=100 ]"),
    ] {
        let [without, with] = [0, 1].map(|index| {
            let path = folder.join("model.nsg");
            std::fs::write(&path, &models[index]).expect("a temporary file");
            median(&path, &["-c", &constants[index], "-p", property])
        });
        let states = &with.output["runs"][0]["model"]["states"];
        let [wall, cpu, memory] =
            [with.wall / without.wall, with.cpu / without.cpu, with.megabytes / without.megabytes];
        println!(
            "| {name} | {states} | `{property}` | {:.2} | {:.2} | {wall:.1} | {cpu:.1} | {memory:.1} |",
            without.wall, with.wall
        );
    }
}

/// One run each, on a million states.
fn evidence(folder: &Path) {
    let model = folder.join("square.nsg");
    std::fs::write(&model, SQUARE).expect("a temporary file");
    println!("\n| slip | property | `check --evidence`, s | of which the check | MB | `verify`, s | MB |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let (reach, reward) = (r#"<<1=mixed>> Pmax=? [ !"pit" U "goal" ]"#, r#"<<1=mixed>> Rmin=? [ F "goal" ]"#);
    for (index, (slip, property)) in [("0.1", reach), ("0.1", reward), ("[0.08,0.12]", reach)].into_iter().enumerate() {
        // The coin takes play to every state.
        let text =
            format!("strategy mixed for 1 true -> 1/2 : east + 1/2 : north; true -> east; endstrategy {property}");
        let (words, directory) = (["-c", &format!("N=999,slip={slip}"), "-p", &text], folder.join(index.to_string()));
        let written =
            run(nsg().args(["check", "--json"]).arg(&model).args(words).arg("--evidence").arg(&directory), |own| {
                own.success()
            });
        let checking = written.output["runs"][0]["results"][0]["seconds"].as_f64().expect("a time");
        let start = Instant::now();
        let verified = nsg().arg("verify").arg(&directory).stdout(Stdio::null()).spawn().and_then(Wait4::wait4);
        let (verified, seconds) = (verified.expect("a program that runs"), start.elapsed().as_secs_f64());
        assert!(verified.status.success(), "{property} is not proved");
        let megabytes = verified.rusage.maxrss as f64 / 1e6;
        println!(
            "| {slip} | `{property}` | {:.1} | {checking:.1} | {:.0} | {seconds:.1} | {megabytes:.0} |",
            written.wall, written.megabytes
        );
    }
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    intervals(folder.path());
    evidence(folder.path());
}
