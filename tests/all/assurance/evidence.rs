//! The folder of `--evidence`, and what `nsg verify` makes of it once it is tampered with.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::scratch::{COIN, KITCHEN, Scratch};

const FISH: &str = r#"<<cat>>{size<=2} Pmax=? [ F<=9 "fish" ]"#;
const CERTIFICATE: &str = "certificates/claim-1-bound-1.txt";

fn hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn edit_manifest(scratch: &Scratch, edit: impl FnOnce(&mut Value)) {
    let mut manifest: Value = serde_json::from_str(&scratch.read("e/manifest.json")).unwrap();
    edit(&mut manifest);
    scratch.write("e/manifest.json", manifest.to_string());
}

/// Replaces a file of the folder `e`, and mends its hash.
pub fn forge(scratch: &Scratch, name: &str, content: impl AsRef<[u8]>) {
    edit_manifest(scratch, |own| own["files"][name] = hash(&content).into());
    scratch.write(&format!("e/{name}"), content);
}

/// The exit status of `nsg verify e`, and all that it prints.
pub fn verify(scratch: &Scratch) -> (i32, String) {
    let output = scratch.command("verify e", &[]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn made(model: &str, words: &str, property: &str) -> Scratch {
    let scratch = Scratch::new(model);
    scratch.output(&format!("{words} m.nsg --evidence e -p"), &[property]);
    scratch
}

#[track_caller]
fn assert_verdict(scratch: &Scratch, status: i32, words: &str) {
    let (own, said) = verify(scratch);
    assert!(own == status && said.contains(words), "exit {own}, should say `{words}`: {said}");
}

#[test]
fn the_folder_has_its_inputs_unchanged_and_a_hash_for_each_file() {
    let scratch = Scratch::new("");
    let model = [b"\xef\xbb\xbf// caf\xe9\r\n", KITCHEN.replace('\n', "\r\n").as_bytes()].concat();
    scratch.write("m.nsg", &model);
    scratch.write(
        "p.props",
        format!(
            "model \"m.nsg\"; const int K; label \"won\" = fed;\n{}",
            FISH.replace('9', "K").replace("fish", "won")
        ),
    );
    let report = scratch.json("check p.props -c K=9 --json --html page.html --evidence deep/e", &[]);
    fs::rename(scratch.path("deep/e"), scratch.path("e")).unwrap();
    assert_verdict(&scratch, 0, "1 of 1 claim proved");
    assert_eq!(fs::read(scratch.path("e/inputs/m.nsg")).unwrap(), model);
    let manifest: Value = serde_json::from_str(&scratch.read("e/manifest.json")).unwrap();
    let files = manifest["files"].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(files.keys()),
        [CERTIFICATE, "claims.props", "inputs/m.nsg", "inputs/p.props", "report.html"]
    );
    files.iter().for_each(|(name, own)| assert_eq!(*own, hash(fs::read(scratch.path("e").join(name)).unwrap())));
    assert_eq!((&manifest["constants"], &manifest["options"][3]), (&json!({"K": "9"}), &json!("K=9")));
    assert_eq!((&report["version"], &report["options"]), (&json!(env!("CARGO_PKG_VERSION")), &manifest["options"]));
    assert_eq!(report["inputs"][1], json!({"file": "m.nsg", "sha256": hash(&model)}));
    assert!(["page.html", "e/report.html"].iter().all(|own| scratch.read(own).contains(&hash(&model))));
    assert_eq!(scratch.json("simulate m.nsg --json", &[])["inputs"][0]["sha256"], hash(&model));
}

#[test]
fn files_that_are_changed_added_or_missing_are_rejected() {
    type Tampering = fn(&Scratch);
    let cases: [(Tampering, &str); 10] = [
        (|own| own.write("e/report.html", "all is well"), "report.html has changed"),
        (|own| own.write("e/inputs/more.props", ""), "inputs/more.props is not in the manifest"),
        (|own| fs::remove_file(own.path("e").join(CERTIFICATE)).unwrap(), "cannot be read"),
        (|own| own.write("e/manifest.json", "{"), "is damaged"),
        (|own| edit_manifest(own, |all| all["format"] = 2.into()), "needs a later nsg"),
        (|own| edit_manifest(own, |all| all["files"]["../m.nsg"] = hash(KITCHEN).into()), "outside the folder"),
        (|own| edit_manifest(own, |all| all["model"] = "../m.nsg".into()), "outside the folder"),
        (|own| forge(own, "claims.props", "// nothing"), "claims nothing"),
        (
            |own| forge(own, "inputs/m.nsg", KITCHEN.replace("0.6 : (fed'=true) + 0.4", "0.5 : (fed'=true) + 0.5")),
            "does not hold at step",
        ),
        (|own| forge(own, "inputs/m.nsg", "csg module"), "rejected"),
    ];
    for (tamper, cause) in cases {
        let scratch = made(KITCHEN, "check", FISH);
        tamper(&scratch);
        assert_verdict(&scratch, 1, cause);
    }
    Scratch::new(KITCHEN).refuses("verify .", &[], "no folder with a manifest.json");
}

#[test]
fn a_damaged_or_huge_certificate_is_refused() {
    let scratch = made(KITCHEN, "check", FISH);
    let whole = scratch.read(&format!("e/{CERTIFICATE}"));
    let (header, body) = whole.split_once('\n').unwrap();
    let with = |line: &str| format!("{header}\n{line}\n{}", body.split_once('\n').unwrap().1).into_bytes();
    let cases = [
        (Vec::new(), "not for this game"),
        (whole.replace("9 steps", "4000000000 steps").into_bytes(), "not for this game"),
        (format!("{header}\n0\n").into_bytes(), "line 3 is missing"),
        (format!("{whole}0\n").into_bytes(), "one too many"),
        (with(&"9".repeat(1_000_000)), "20000 bytes or more"),
        ([header.as_bytes(), b"\n\xff\n"].concat(), "cannot be read"),
    ];
    let numbers = ["", "1/0", "1p-32768", "1p99999999999", "NaN", "inf", "0.5", "1 -1", "1 2 3"]
        .map(|own| (with(own), "line 2 is no number"));
    for (content, cause) in cases.into_iter().chain(numbers) {
        forge(&scratch, CERTIFICATE, content);
        assert_verdict(&scratch, 1, cause);
    }
    fs::File::create(scratch.path("e").join(CERTIFICATE)).unwrap().set_len(3 << 30).unwrap();
    assert_verdict(&scratch, 1, "the limit is");
}

#[test]
fn a_promise_that_is_kept_for_ever_but_never_paid_proves_nothing() {
    let model =
        "mdp module m s : [0..2]; [stay] s=0 -> true; [go] s=0 -> (s'=1); endmodule rewards [go] true : 1; endrewards";
    for (claim, forged, promises) in [
        ("P>=0 [ F s=1 ]", "P>=1 [ F s=1 ]", "1 1\n1"),
        ("P<=1 [ G s=0 ]", "P<=0 [ G s=0 ]", "0 1\n0"),
        ("<<1>> R<=1 [ F s=1 ]", "<<1>> R<=0 [ F s=1 ]", "0 1\n0"),
        ("<<1>> R>=1 [ C ]", "<<1>> R>=2 [ C ]", "2 1\n0"),
    ] {
        let scratch = made(model, "check", claim);
        assert_verdict(&scratch, 0, "proved");
        forge(&scratch, "claims.props", forged);
        forge(&scratch, CERTIFICATE, format!("nsg certificate 1: 2 states, 0 steps\n{promises}\n"));
        assert_verdict(&scratch, 1, "does not hold in the state s=0");
    }
}

#[test]
fn a_claim_without_a_certificate_is_named() {
    for (property, cause) in [
        (r#"<<cat>>{size<=1} P>0.99 [ F "fish" ]"#, "all lists of some size"),
        (r#"<<cat=sly>> Pmax=? [ (F "fish") & (G F busy) ]"#, "more than one `F`"),
        (r#"<<cat=sly>> R{"time"}max=? [ S ]"#, "`S`"),
        (r#"<<cat>> Pmax=? [ F<=2 "fish" ]"#, "concurrent game"),
        (r#"<<cat>>{size<=2} (P>=0.1 [ F "fish" ] | P>=0.9 [ F busy ])"#, "nor a conjunction"),
        (r#"<<cat>>{size<=2} A [ G !"fish" ]"#, "all paths"),
    ] {
        let scratch = made(KITCHEN, "check", property);
        assert_verdict(&scratch, 3, cause);
        scratch.output("check m.nsg e/claims.props --assert", &[]);
    }
}

#[test]
fn each_kind_of_answer_becomes_a_claim_that_is_proved() {
    let starts = "mdp module m s : [0..3]; [a] s<2 -> (s'=s+2); [b] s<2 -> (s'=3-s); endmodule init s<2 endinit";
    let windy =
        &KITCHEN.replace("csg", "csg const double p;").replace("0.9 : (fed'=true) + 0.1", "p : (fed'=true) + 1-p");
    let bounded = r#"multi(Pmax=? [ F<=6 "fish" ], P<=0.4 [ F<=6 scares=2 ])"#;
    for (model, words, property, claim) in [
        (
            COIN,
            "check",
            r#"P=? [ F<=2 "done" ]"#,
            r#"(P>=0.4374999 [ F<=2 "done" ]) & (P<=0.4375001 [ F<=2 "done" ]);"#,
        ),
        (KITCHEN, "check", &format!("<<cat>>{{size<=2}} {bounded}"), r#"] & P<=0.4 [ F<=6 scares=2 ]);"#),
        (KITCHEN, "synth --size 3", &format!("<<cat>> {bounded}"), "<<cat=found_cat>> (P>=0."),
        (KITCHEN, "synth --size 3", r#"<<cat>> P>=0.5 [ F "fish" ]"#, r#"<<cat=found_cat>> P>=0.5 [ F "fish" ];"#),
        (KITCHEN, "check", &format!("{FISH}; {FISH}"), "<<cat=found_cat_2>> P>="),
        (starts, "check", "<<1>>{size<=1} Pmax=? [ F s=2 ]", "filter(forall, <<1=found_1>> P>=1 [ F s=2 ], s=0);"),
        (windy, "check -c p=[0.3,0.9]", r#"<<cat=rash>> Rmin=? [ F "over" ]"#, "<<cat=rash>> R<="),
        (windy, "check -c p=0.3,0.9 --robust", FISH, "<<cat=found_cat>> P>="),
    ] {
        let scratch = made(model, words, property);
        assert!(scratch.read("e/claims.props").contains(claim), "{}", scratch.read("e/claims.props"));
        assert_verdict(&scratch, 0, "proved");
    }
}

#[test]
fn evidence_replaces_nothing_and_is_for_one_point() {
    let scratch = made(KITCHEN, "check", FISH);
    scratch.refuses("check m.nsg --evidence e -p", &[FISH], "not empty");
    scratch.refuses("check m.nsg --evidence m.nsg -p", &[FISH], "cannot write m.nsg");
    scratch.refuses("check m.nsg --evidence new --csv new/t.csv -p", &[FISH], "would lie in the folder");
    scratch.refuses("check m.nsg --evidence new -c K=1,2 -p", &[&format!("const K; {FISH}")], "one value or interval");
    scratch.command("check m.nsg --evidence new -p", &["filter(count, busy)"]).assert().code(3);
    assert!(!scratch.path("new").exists());
    assert_verdict(&scratch, 0, "proved");
}

#[test]
fn a_coin_with_long_fractions_is_read_back() {
    let pennies = "csg const double q = pow(0.9, 14); player me a endplayer player you b endplayer
        module a [up] true -> true; [down] true -> true; endmodule
        module b [near] true -> true; [far] true -> true; endmodule
        module m s : [0..2]; [up,near] s=0 -> q : (s'=1) + 1-q : (s'=2); [down,far] s=0 -> (s'=1);
          [up,far] s=0 -> (s'=2); [down,near] s=0 -> (s'=2); endmodule label \"open\" = s=0;";
    let scratch = made(pennies, "check", "<<me>>{size<=2, randomised} P>=q/(1+q) [ F s=1 ]");
    assert!(scratch.read("e/claims.props").contains("/122876792454961e-14 : up"), "{}", scratch.read("e/claims.props"));
    assert_verdict(&scratch, 0, "1 of 1 claim proved");
}

#[test]
fn a_folder_of_format_1_is_still_proved() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/assurance/format-1");
    assert!(Scratch::new("").output("verify", &[folder.to_str().unwrap()]).contains("4 of 4 claims proved"));
}

#[test]
fn a_conjunction_without_a_coalition_is_explained_and_claimed_for_one_strategy() {
    let model = "mdp module m s : [0..2]; [a] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2); [b] s=0 -> (s'=2); endmodule";
    let scratch = Scratch::new(model);
    let said = scratch.output("synth m.nsg --explain --evidence e -p", &["P>=0.4 [ F s=1 ] & P>=0.4 [ F s=2 ]"]);
    assert!(said.contains("for P>=0.4 [ F s=2 ]: 0.5"), "{said}");
    assert_verdict(&scratch, 0, "<<1=found_1>> (P>=0.4 [ F s=1 ] & P>=0.4 [ F s=2 ])\n  proved");
}
