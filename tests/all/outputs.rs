//! Writing outputs: the user's own files are never lost, and a reader that goes away changes no status and no file.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::scratch::{COIN, KITCHEN, Scratch, each};

const SEARCH: &str = r#"<<cat>>{size<=2} Pmax=? [ F "fish" ]"#;

fn shell(scratch: &Scratch, line: &str) -> Option<i32> {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).env("NSG", env!("CARGO_BIN_EXE_nsg")).current_dir(scratch.path(""));
    shell.output().unwrap().status.code()
}

#[test]
fn a_forgotten_output_name_costs_no_source_file() {
    let scratch = Scratch::new(KITCHEN);
    let broken = "// half written\nPmax=? [ F ";
    let files = [
        ("a.props", SEARCH),
        ("notes.txt", SEARCH),
        ("b.pctl", broken),
        ("rules", "strategy s for cat true -> sit; endstrategy"),
    ];
    for (name, text) in files.into_iter().chain([("other.nsg", COIN)]) {
        scratch.write(name, text);
        for option in ["--csv", "--html", "--save-strategies"] {
            scratch.refuses("check m.nsg -p", &[SEARCH, option, name], "remove it first");
        }
        assert_eq!(scratch.read(name), text);
    }
    scratch.refuses("export m.nsg -f dot -o a.props", &[], "remove it first");
}

#[test]
fn what_nsg_wrote_is_replaced() {
    let scratch = Scratch::new(KITCHEN);
    for _ in 0..2 {
        scratch.output("check m.nsg --csv t.csv --html t.html --save-strategies t.props -p", &[SEARCH]);
        scratch.output("export m.nsg -o t.prism", &[]);
    }
    assert_eq!(scratch.read("t.props").matches("endstrategy").count(), 1);
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_a_file() {
    let scratch = Scratch::new(COIN);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
    command.current_dir(scratch.path("")).args(["check", "m.nsg", "--assert", "--csv", "t.csv", "-c", "K=1:9", "-p"]);
    let status =
        command.arg("const int K; P<0.9 [ F<=K heads ]").stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!((status.code(), scratch.read("t.csv").lines().count()), (Some(1), 10));
}

#[cfg(unix)]
#[test]
fn a_stream_that_the_shell_opened_is_appended_to() {
    let scratch = Scratch::new(COIN);
    for (name, redirection) in [("/dev/stdout", ">>log"), ("/dev/stderr", "2>>log"), ("/dev/fd/3", "3>>log")] {
        scratch.write("log", "earlier\n");
        assert_eq!(shell(&scratch, &format!("\"$NSG\" check m.nsg -p heads --csv {name} {redirection}")), Some(0));
        assert!(scratch.read("log").starts_with("earlier\nname,property"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_unformatted_file() {
    let text = each(2000, |i| format!("const  int k{i}=0;\n")) + COIN;
    let scratch = Scratch::new(&text);
    assert_eq!(shell(&scratch, "trap '' XFSZ; ulimit -f 4; \"$NSG\" fmt m.nsg"), Some(2));
    assert!(scratch.read("m.nsg") == text && fs::read_dir(scratch.path("")).unwrap().count() == 1);
}

#[test]
fn piped_text_keeps_its_control_characters() {
    let scratch = Scratch::new("// \x1b] \x7f\ndtmc\n");
    let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
    let output = command.args(["fmt", "-"]).stdin(File::open(scratch.path("m.nsg")).unwrap()).output().unwrap();
    assert_eq!(output.stdout, scratch.read("m.nsg").as_bytes());
}

#[cfg(unix)]
#[test]
fn diagnostics_come_between_the_results_in_the_order_of_the_work() {
    let scratch =
        Scratch::new("dtmc const int N; module m x : [0..N]; [] x=0 -> (x'=N); endmodule label \"far\" = x=9;");
    scratch.write("p.props", "P=? [ F \"far\" ]; P=? [ F y=1 ]");
    assert_eq!(shell(&scratch, "\"$NSG\" check m.nsg p.props -c N=1:2 >log 2>&1"), Some(2));
    let log = scratch.read("log");
    let in_order =
        ["N=1", "deadlock", "2 states", "F \"far\"", "no reachable state", "\n  0", "F y=1", "error:", "N=2"];
    let rest = in_order.iter().try_fold(log.as_str(), |rest, words| Some(rest.split_once(words)?.1));
    assert!(rest.is_some_and(|rest| !rest.contains("error:")), "{log}");
}
