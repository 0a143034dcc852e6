//! `say`: the user's words for atoms and plays.

use serde_json::{Value, json};

use crate::scratch::{KITCHEN, Scratch, assert_refused, check};

const HOSTILE: &str = "<script>alert(1)</script> *a* _b_ `c` [d](e) ![f](g) &amp; a|b ~~h~~ $i$ \\ http://j www.k";

fn sentences(result: &Value) -> Vec<&str> {
    let rules = result["explanation"]["strategies"][0]["rules"].as_array().unwrap();
    rules.iter().map(|rule| rule["sentence"].as_str().unwrap()).collect()
}

/// The sentence of `rule` as the first of the cat's, after some `declarations`.
fn sentence(declarations: &str, rule: &str) -> String {
    let list = format!("observe cat : *; strategy s for cat {rule}; true -> sit; endstrategy");
    let result =
        Scratch::new(KITCHEN).result("m.nsg --explain", &format!("{declarations} {list} <<cat=s>> P>0 [ true ]"));
    sentences(&result)[0].into()
}

#[test]
fn words_are_in_the_explanation_and_change_no_answer() {
    let scratch = Scratch::new(&format!("{KITCHEN} say busy : \"old\"; say leap : \"JUMP\"; say stir : \"cooks on\";"));
    let property = r#"<<cat>>{size<=2} Pmax=? [ F "fish" ]"#;
    let worded = scratch.result("m.nsg --explain", &format!("say busy : \"the cook is busy\" {property}"));
    assert_eq!(sentences(&worded), ["If the cook is busy: JUMP, where that is possible.", "Otherwise, play sit."]);
    let stir = json!([{"player": "cook", "action": "stir", "words": "cooks on", "rule": null}]);
    assert_eq!(worded["explanation"]["reply"]["choices"][0]["moves"], stir);
    let plain = Scratch::new(KITCHEN).result("m.nsg", property);
    assert_eq!([&worded["value"], &worded["strategies"]], [&plain["value"], &plain["strategies"]]);
}

#[test]
fn words_follow_the_meaning_of_a_test() {
    for (words, rule, expected) in [
        ("say busy : \"B\";", "!busy -> sit", "If not (B), play sit."),
        ("say !busy : \"idle\";", "!busy -> sit", "If idle, play sit."),
        ("say !busy : \"idle\";", "busy -> sit", "If not (idle), play sit."),
        ("say scares=0 : \"calm\";", "scares<1 -> sit", "If calm, play sit."),
        ("say scares=2 : \"beaten\";", "scares<=1 -> sit", "If not (beaten), play sit."),
        ("say scares=1 : \"shaken\";", "scares<=1 -> sit", "If scares is at most 1, play sit."),
        ("say scares>=1 : \"shaken\";", "0!=scares -> sit", "If shaken, play sit."),
        ("say \"fish\" : \"full\";", "fed -> sit", "If full, play sit."),
        ("say \"fish\" : \"full\"; say fed : \"sated\";", "\"fish\" -> sit", "If full, play sit."),
        ("say scares : \"the count\";", "!(scares>1) -> sit", "If the count is at most 1, play sit."),
        ("say busy : \"hot or wet\";", "busy & fed -> sit", "If (hot or wet) and fed holds, play sit."),
        ("say busy : \"B\"; say fed : \"F\"; say sit : \"SIT!\";", "!(busy & fed) -> sit", "Unless B and F: SIT!"),
        ("say @1 : \"wary\";", "@1 -> sit then @1", "If wary, play sit, and switch to mode 1 (wary)."),
        ("for i in 1..2 say scares=i : \"scared {i} times\" endfor", "scares=2 -> sit", "If scared 2 times, play sit."),
    ] {
        assert_eq!(sentence(words, rule), expected, "{words}");
    }
}

#[test]
fn say_is_a_name_wherever_no_line_starts() {
    let model = "mdp const int k = 1; module say say : bool; [say] !say -> (say'=true); [] say -> true; endmodule
        label \"say\" = say; rewards say : 1; [say] say | !say : 1; endrewards
        strategy say for 1 say -> say; true -> say; endstrategy observe 1 : say;
        say say : \"SPEAK\"; say (say) : \"spoken\";";
    let properties = "E [ F say ]\nE [ !say U say ]\n\"a\": E [ F<=k say ]\n\"b\": \"say\" | !say\nsay => say;
        <<1=say>> P>=1 [ F say ] say \"say\" : \"said\"";
    let (status, json) = check(model, properties, &["--assert", "--explain"]);
    assert_eq!(status, 0, "{json:#}");
    assert_eq!(sentences(&json["runs"][0]["results"][5])[0], "If spoken: SPEAK.");
}

#[test]
fn a_bad_line_is_refused_in_either_file() {
    for (line, cause) in [
        ("say lep : \"x\";", "unknown name `lep`"),
        ("say \"fsh\" : \"x\";", "unknown label"),
        ("say !leap : \"x\";", "`leap` is an action"),
        ("say busy : \"x\"; say (busy) : \"y\";", "given words twice"),
        ("say !busy : \"x\"; say !busy : \"x\";", "given words twice"),
        ("say scares+1 : \"x\";", "`say` takes an atom"),
        ("say busy : \" \";", "no words"),
        ("say busy \"x\";", "expected `:`"),
        ("say paws#1 : \"x\";", "cannot name a command"),
    ] {
        assert_refused(check(KITCHEN, line, &[]), cause);
        assert_refused(check(&format!("{KITCHEN}{line}"), "true", &[]), cause);
    }
}

#[test]
fn words_that_may_go_astray_get_a_warning() {
    let model = "mdp module m open : bool; x : bool; [open] true -> (open'=true); endmodule";
    for (line, cause) in [("say open : \"x\";", "for the action `open`"), ("say open & x : \"x\";", "never used")] {
        let (status, json) = check(model, &format!("{line} true"), &[]);
        assert!(status == 0 && json["diagnostics"][0]["message"].as_str().unwrap().contains(cause), "{json}");
    }
    let clear = "say open : \"x\"; say (open) : \"y\"; say open & x : \"z\"; observe 1 : (open & x); true";
    assert_eq!(check(model, clear, &[]).1["diagnostics"], json!([]));
}

#[test]
fn words_stay_text() {
    let scratch =
        Scratch::new(&format!("{KITCHEN} say busy : \"{HOSTILE}\"; say leap : \"<b>\u{1b}[2J\u{202e}UP\t</b>\";"));
    let page = scratch.output("export m.nsg -s sly --emit checklist", &[]);
    let expected = r"1. If &lt;script&gt;alert(1)&lt;/script&gt; \*a\* \_b\_ \`c\` \[d\](e) !\[f\](g) &amp;amp; a\|b \~\~h\~\~ \$i\$ \\ http\://j www\.k and “&lt;b&gt; \[2J UP &lt;/b&gt;” is possible";
    assert!(page.contains(expected), "{page}");
    let text = scratch.output("check m.nsg --explain --html out.html -p", &["<<cat=sly>> Pmax=? [ F fed ]"]);
    assert!(text.contains(HOSTILE) && !text.contains(['\u{1b}', '\u{202e}']), "{text}");
    let html = scratch.read("out.html");
    assert!(html.contains("&lt;script&gt;alert(1)") && html.contains("“&lt;b&gt; [2J UP"), "{html}");
    assert!(!html.contains("<script") && !html.contains("<b> [2J"), "{html}");
}
