//! Input as strangers bring it: files saved in odd ways, very long ones, and ones that pass a limit.

use std::process::Command;

use serde_json::Value;

const COIN: &str = "// A coin that is thrown until it shows heads.
dtmc
module coin
  heads : bool;
  [] !heads -> 0.25 : (heads'=true) + 0.75 : true;
  []  heads -> true;
endmodule
label \"done\" = heads;
";
const TWO_THROWS: &str = "// RESULT: 7/16\nP=? [ F<=2 \"done\" ]\n";

/// The exit status and the JSON of `nsg check` on these files.
fn check(files: &[(&str, &[u8])], options: &[&str]) -> (i32, Value) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
    command.current_dir(&folder).args(["check", "--json"]).args(options);
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
        command.arg(name);
    }
    let output = command.output().unwrap();
    let json = serde_json::from_slice(&output.stdout);
    (output.status.code().unwrap(), json.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr))))
}

/// The first run, which must have gone well.
fn run(model: &str, properties: &str) -> Value {
    let (status, mut json) = check(&[("m.nsg", model.as_bytes()), ("p.props", properties.as_bytes())], &[]);
    assert_eq!(status, 0, "{}", json["diagnostics"]);
    json["runs"][0].take()
}

#[track_caller]
fn assert_refused((status, json): (i32, Value), cause: &str) {
    let said = json["diagnostics"].to_string();
    assert!(status == 2 && said.contains(cause), "exit {status}, should say `{cause}`: {said:.600}");
}

#[track_caller]
fn assert_limit(model: &str, properties: &str, limit: &str) {
    assert_refused(check(&[("m.nsg", model.as_bytes()), ("p.props", properties.as_bytes())], &[]), limit);
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn files_mean_the_same_however_they_are_saved() {
    let variants: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace(' ', "\t").into(),
        |text| text.trim_end().into(),
        |text| format!("// Münze, 硬币 ≥ “½”\n{text}").into(),
        |text| [b"// M\xfcnze\n", text.as_bytes()].concat(),
    ];
    for (index, saved) in variants.iter().enumerate() {
        let (status, json) =
            check(&[("Münze 1.nsg", &saved(COIN)), ("硬币.props", &saved(TWO_THROWS))], &["--exact", "--test"]);
        assert_eq!((status, &json["runs"][0]["results"][0]["exact"]), (0, &Value::from("7/16")), "variant {index}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    assert_limit(COIN, "P=? [ F “done” ]", "unexpected character `“`");
    assert_limit(COIN, "P≥1 [ F heads ]", "unexpected character `≥`");
    assert_limit("", "", "no module");
    assert_refused(check(&[("p.props", TWO_THROWS.as_bytes()), ("m.nsg", COIN.as_bytes())], &[]), "must come before");
    assert_refused(check(&[], &["absent.nsg"]), "cannot read absent.nsg");
}

#[test]
fn an_empty_property_file_gets_a_warning() {
    let (status, json) = check(&[("m.nsg", COIN.as_bytes()), ("p.props", b"")], &[]);
    assert!(status == 0 && json["diagnostics"].to_string().contains("holds no property"), "{json}");
}

#[test]
fn long_flat_input_is_ordinary() {
    let commands = each(50_000, |i| format!("[a{i}] s={i} -> (s'={});\n", (i + 1) % 50_000));
    let model = format!("mdp module m s : [0..50000]; {commands} endmodule");
    assert_eq!(run(&model, "")["model"]["states"], 50_000);

    let constants = each(10_000, |i| format!("const c{} = c{i}+1;", i + 1));
    let sum = each(10_000, |_| "+(heads ? 0 : 1)".into());
    let cases = each(10_000, |i| format!("c9999={i} ? {i} : "));
    let results = run(COIN, &format!("const c0 = 0; {constants} c10000; 0{sum}; {cases} 0"))["results"].take();
    assert_eq!([0, 1, 2].map(|index| results[index]["value"].as_f64()), [10_000.0, 10_000.0, 9_999.0].map(Some));
}

/// The second condition cannot be evaluated at x=0, where it is not needed.
#[test]
fn a_probability_follows_its_conditions() {
    let model = "dtmc formula p = x=0 ? 1 : mod(6,x)=0 ? 0.25 : x/8;
        module m x : [0..7]; [] x<6 -> p : (x'=x+1) + 1-p : (x'=7); endmodule";
    assert_eq!(run(model, "P=? [ F x=6 ]")["results"][0]["value"], 20.0 / 4096.0);
}

#[test]
fn nesting_works_up_to_its_limit() {
    let nested = |open: &str, close: &str, depth| format!("{}heads{}", open.repeat(depth), close.repeat(depth));
    for (open, close, depth) in [("(", ")", 490), ("!!", "", 245), ("heads | (", ")", 245), ("P>=1 [ X ", "]", 160)] {
        assert_eq!(run(COIN, &nested(open, close, depth))["results"][0]["value"], false, "{open}");
        assert_limit(COIN, &nested(open, close, 20_000), "more than 500 levels");
    }
    let formulas = each(2000, |i| format!("formula f{i} = !f{};", i + 1));
    assert_limit(&format!("{COIN} {formulas} formula f2000 = heads;"), "", "more than 500 levels");
}

#[test]
fn expansion_is_limited() {
    let limit = "more than 5000000 symbols";
    let doubling = each(60, |i| format!("formula f{} = f{i} | f{i};", i + 1));
    assert_limit(&format!("{COIN} formula f0 = heads; {doubling}"), "", limit);
    assert_limit(COIN, "forall(i, 1, 2000000000, heads)", limit);
    assert_limit(COIN, "forall(i, 1, 4000000, exists(j, 1, 4000000, i=j))", limit);
}

#[test]
fn numbers_are_limited() {
    assert_limit(COIN, &format!("0.{}", "1".repeat(3000)), "at most 2000 digits");
    let squares = each(40, |i| format!("const double c{} = c{i}*c{i};", i + 1));
    assert_limit(COIN, &format!("const double c0 = 0.3; {squares} c40"), "more than 65536 bits");
}

#[test]
fn the_choices_of_a_state_are_limited() {
    let module =
        |i| format!("player p{i} m{i} endplayer module m{i} [a{i}] true -> true; [b{i}] true -> true; endmodule\n");
    assert_limit(&format!("csg {}", each(70, module)), "", "more than 250000 choices");
    let module = |i| format!("module m{i} [a] true -> true; [a] true -> true; endmodule\n");
    assert_limit(&each(70, module), "", "more than 250000 choices");
    let module = |i| format!("module m{i} [a] true -> 0.5 : true + 0.5 : true; endmodule\n");
    assert_limit(&each(70, module), "", "more than 16777216 outcomes");
}

#[test]
fn synchronisation_is_limited() {
    let modules = each(2002, |i| format!("module m{i} [a] true -> true; endmodule\n"));
    let side = |from: usize| (from..from + 1001).map(|i| format!("m{i}")).collect::<Vec<_>>().join("|||");
    assert_limit(
        &format!("{modules} system ({}) || ({}) endsystem", side(0), side(1001)),
        "",
        "more than 1000000 ways",
    );
}

#[test]
fn an_init_block_is_limited() {
    assert_limit("module m x : int; endmodule init mod(x,1)=1 endinit", "", "more than 20000000 valuations");
}

#[test]
fn states_and_time_are_limited() {
    let endless: [(&str, &[u8]); 1] = [("m.nsg", b"module m x : int; [] true -> (x'=x+1); endmodule")];
    assert_refused(check(&endless, &["--max-states", "1000"]), "more than 1000 states");
    assert_eq!(check(&endless, &["--timeout", "0.05"]).0, 3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_model_too_large_for_the_memory_is_refused() {
    let wide = each(200, |i| format!("y{i} : int;"));
    let model = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&model, format!("module m x : int; {wide} [] true -> (x'=x+1); endmodule")).unwrap();
    let script = r#"ulimit -v 300000; exec "$0" check "$1" --threads 1"#;
    let output = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_nsg")]).arg(model.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains("the memory is full"), "{said}");
}

#[test]
fn what_a_search_may_use_is_limited() {
    let model = "mdp module m x : [0..9999]; y : [0..5];
        [a] true -> (x'=min(x+1, 9999)); [b] true -> (y'=min(y+1, 5)); endmodule observe 1 : x, y;";
    assert_limit(model, "<<1>>{size<=2} P>0 [ F x=2 ]", "tell 60000 states apart are too many");
    let model = format!("mdp module m x : [0..13]; {} endmodule", each(13, |i| format!("[a{i}] true -> (x'={i});")));
    let (status, json) = check(&[("m.nsg", model.as_bytes())], &["-p", "<<1>>{size<=2, randomised} P>0 [ F x=2 ]"]);
    assert!(status == 3 && json.to_string().contains("only among 12 actions"), "{json}");
}

#[test]
fn a_sweep_is_limited() {
    let model = format!("{COIN} const K;");
    assert_refused(check(&[("m.nsg", model.as_bytes())], &["--const", "K=1:1000000"]), "more than 100000 points");
}
