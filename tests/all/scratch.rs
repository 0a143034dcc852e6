//! A directory in which to run `nsg` as a user would.

use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A cat has two tries at a fish. Against a cook who turns round, one succeeds with 3/5 if he was busy, else with 1/5.
pub const KITCHEN: &str = r#"csg
player cat paws endplayer
player cook chores endplayer
formula hungry = !fed & scares<2;
module paws [leap] hungry -> true; [sit] true -> true; endmodule
module chores
  busy : bool;
  [stir] true -> 0.75 : (busy'=true) + 0.25 : (busy'=false);
  [turn] true -> 0.5 : (busy'=true) + 0.5 : (busy'=false);
endmodule
module table
  fed : bool;
  scares : [0..2];
  [leap,stir] hungry -> 0.9 : (fed'=true) + 0.1 : (scares'=scares+1);
  [leap,turn] hungry & busy -> 0.6 : (fed'=true) + 0.4 : (scares'=scares+1);
  [leap,turn] hungry & !busy -> 0.2 : (fed'=true) + 0.8 : (scares'=scares+1);
endmodule
label "fish" = fed;
label "over" = !hungry;
rewards "time" hungry : 1; [leap] true : 2; endrewards
observe cat : busy;
strategy sly for cat busy -> leap; true -> sit; endstrategy
strategy rash for cat true -> leap; true -> sit; endstrategy
strategy fickle for cat true -> 1/3 : leap + 2/3 : sit; true -> sit; endstrategy
strategy late for cat {true}* . {busy} . {true} -> leap; {true}* -> sit; endstrategy
"#;

pub const COIN: &str = "// A coin that is thrown until it shows heads.
dtmc
module coin
  heads : bool;
  [] !heads -> 0.25 : (heads'=true) + 0.75 : true;
  []  heads -> true;
endmodule
label \"done\" = heads;
";

/// Properties of `KITCHEN` whose plays all come to an end, with every kind of strategy and of bound.
pub const QUERIES: [&str; 10] = [
    r#"<<cat=sly>> Pmax=? [ F "fish" ]"#,
    r#"<<cat=fickle>> Pmax=? [ F "fish" ]"#,
    r#"<<cat=late>> Pmax=? [ F<=7 "fish" ]"#,
    r#"<<cat=rash>> Pmin=? [ G scares<2 ]"#,
    r#"<<cat>>{size<=2} Pmax=? [ !"over" U "fish" ]"#,
    r#"<<cat=fickle>> Pmin=? [ (F "fish") & (G F !busy) ]"#,
    r#"<<cat=sly>> R{"time"}min=? [ F "over" ]"#,
    r#"<<cat=fickle>> R{"time"}max=? [ C ]"#,
    r#"<<cat=late>> R{"time"}min=? [ C<=6 ]"#,
    r#"<<cat=sly>> R{"time"}max=? [ I=4 ]"#,
];

/// The texts of `0..count`, one after the other.
pub fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// The exit status and the JSON for a model and a property file.
pub fn check(model: &str, properties: &str, options: &[&str]) -> (i32, Value) {
    let scratch = Scratch::new(model);
    scratch.write("p.props", properties);
    scratch.check(&[&["m.nsg", "p.props"], options].concat())
}

/// Asserts exit status 2, with a diagnostic that names `cause`.
#[track_caller]
pub fn assert_refused((status, json): (i32, Value), cause: &str) {
    let said = json["diagnostics"].to_string();
    assert!(status == 2 && said.contains(cause), "exit {status}, should say `{cause}`: {said:.600}");
}

/// Asserts exit status 3, with a first result whose reason names `cause`.
#[track_caller]
pub fn assert_unknown((status, json): (i32, Value), cause: &str) {
    let said = json["runs"][0]["results"][0]["reason"].to_string();
    assert!(status == 3 && said.contains(cause), "exit {status}, should say `{cause}`: {said} {}", json["diagnostics"]);
}

/// A temporary directory that holds a model as `m.nsg`.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new(model: &str) -> Self {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        scratch.write("m.nsg", model);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `nsg`, to be run in this directory. `words` are split at spaces, and `more` are passed as they are.
    pub fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.current_dir(&self.0).args(words.split(' ')).args(more);
        command
    }

    /// The standard output of a command that must succeed.
    pub fn output(&self, words: &str, more: &[&str]) -> String {
        String::from_utf8(self.command(words, more).assert().success().get_output().stdout.clone()).unwrap()
    }

    pub fn json(&self, words: &str, more: &[&str]) -> Value {
        serde_json::from_str(&self.output(words, more)).unwrap()
    }

    /// The JSON of `nsg check`, which must exit with `status`.
    #[track_caller]
    pub fn document(&self, arguments: &[&str], status: i32) -> Value {
        let (own, document) = self.check(arguments);
        assert_eq!(own, status, "{document:#}");
        document
    }

    /// The exit status and the JSON of `nsg check`.
    pub fn check(&self, arguments: &[&str]) -> (i32, Value) {
        let output = self.command("check --json", arguments).output().unwrap();
        let document = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        (output.status.code().unwrap(), document)
    }

    /// The results at the first point of `nsg check`, which must exit with `status`.
    pub fn results(&self, arguments: &[&str], status: i32) -> Vec<Value> {
        self.document(arguments, status)["runs"][0]["results"].as_array().unwrap().clone()
    }

    /// The one result of `nsg check --json` with `words`.
    pub fn result(&self, words: &str, property: &str) -> Value {
        self.json(&format!("check --json {words} -p"), &[property])["runs"][0]["results"][0].take()
    }

    /// Asserts that the command exits with status 2, and names `cause` on standard error.
    #[track_caller]
    pub fn refuses(&self, words: &str, more: &[&str], cause: &str) {
        let assert = self.command(words, more).assert().code(2);
        let message = String::from_utf8_lossy(&assert.get_output().stderr);
        assert!(message.contains(cause), "{message}");
    }
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64) {
    assert!(
        value.as_f64().is_some_and(|own| (own - expected).abs() <= 1e-6 * expected.abs()),
        "{value} is not {expected}"
    );
}
