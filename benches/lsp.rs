//! The time from an edit to its diagnostics, through the real `nsg lsp`: `cargo bench --bench lsp`.
//! The variable `NSG` names another binary to time.

#[path = "../tests/all/lsp/client.rs"]
mod client;

use std::fmt::Write;
use std::time::{Duration, Instant};

use client::Client;

const LIMIT: Duration = Duration::from_millis(100);
const EDITS: usize = 21;

/// A model of about so many `lines`, in modules of 50 lines that all differ.
fn model(lines: usize) -> String {
    let mut text = "mdp\nconst int N = 46;\nconst double slip;\n".to_owned();
    for m in 0..lines / 50 {
        writeln!(text, "module m{m}\n  x{m} : [0..N] init 0; // étape").unwrap();
        for step in 0..46 {
            let update = format!("slip : (x{m}'=max(x{m}-1, 0)) + 1-slip : (x{m}'=x{m}+1)");
            writeln!(text, "  [go{m}_{step}] x{m}={step} & (x0<N-{step} | !far{m}) -> {update};").unwrap();
        }
        writeln!(text, "endmodule\nformula far{m} = 2*x{m}>N;").unwrap();
    }
    text
}

/// The median time from an edit of `text` to its diagnostics, of which there must be as many as `errors`.
fn median(client: &mut Client, text: &str, errors: usize) -> Duration {
    let time = |edit| {
        let (text, start) = (format!("{text}// {edit}\n"), Instant::now());
        assert_eq!(client.edit("big.nsg", &text).len(), errors);
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..EDITS).map(time).collect();
    times.sort();
    times[EDITS / 2]
}

fn main() {
    let mut client = Client::start();
    client.open("big.nsg", "");
    println!("{:<14}{:>12}{:>14}{:>8}", "file", "500 lines", "5,000 lines", "ratio");
    let cases =
        [("correct", "", 0), ("type error", "label \"a\" = x0+1;\n", 1), ("half-written", "label \"a\" = x0+", 1)];
    let mut slowest = Duration::ZERO;
    for (name, ending, errors) in cases {
        let [small, large] = [500, 5000].map(|lines| median(&mut client, &(model(lines) + ending), errors));
        println!("{name:<14}{small:>12.1?}{large:>14.1?}{:>8.1}", large.div_duration_f64(small));
        slowest = slowest.max(large);
    }
    client.shut_down();
    assert!(slowest < LIMIT, "diagnostics must come within {LIMIT:?}");
}
