//! `nsg lsp`, driven as an editor would.

mod capabilities;
mod client;
mod documents;
mod families;
mod life_cycle;
mod messages;

use client::Client;
use serde_json::{Value, json};

const MODEL: &str = r#"csg
player robot walker endplayer
player wind weather, gusts endplayer
const int N = 1+2; // banks and river
const double slip;
formula far = x>=N-1;
module bridge
  // Where the robot is.
  x : [0..N] init 0;
  [step,calm] !far -> 1-slip : (x'=x+1) + slip : (x'=N);
endmodule
module walker
  [step] !far -> true;
  [wait] true -> true;
endmodule
module weather
  damp : bool init false;
  [calm] true -> (damp'=!damp);
endmodule
module gusts = weather [ damp=still, calm=blow ] endmodule
label "goal" = x=2;
rewards "time"
  [wait] true : 1;
endrewards
observe robot : damp, "goal";
strategy patient for robot
  damp & !"goal" -> step;
  true -> wait;
endstrategy
"#;

/// The text without its `‸`, and where that stood.
fn cursor(marked: &str) -> (String, Value) {
    let (before, after) = marked.split_once('‸').unwrap();
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    (format!("{before}{after}"), json!({ "line": before.matches('\n').count(), "character": column }))
}

/// The model, with the cursor `‸` put in where the text of `marked` first occurs.
fn model_at(marked: &str) -> String {
    MODEL.replacen(&marked.replace('‸', ""), marked, 1)
}

/// The text of a range within one line.
fn covered(text: &str, range: &Value) -> String {
    let number = |end: &str, field: &str| range[end][field].as_u64().unwrap() as usize;
    let line: Vec<u16> = text.lines().nth(number("start", "line")).unwrap().encode_utf16().collect();
    String::from_utf16(&line[number("start", "character")..number("end", "character")]).unwrap()
}

fn strings<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().into_iter().flatten().map(|item| item[field].as_str().unwrap()).collect()
}

/// A location as `file:line`.
fn place(location: &Value) -> String {
    let file = location["uri"].as_str().unwrap().rsplit('/').next().unwrap();
    format!("{file}:{}", location["range"]["start"]["line"].as_u64().unwrap() + 1)
}

impl Client {
    fn with_model_on_disk() -> Self {
        let client = Client::start();
        client.save("m.nsg", MODEL);
        client
    }

    fn save(&self, file: &str, text: &str) {
        std::fs::write(self.folder.path().join(file), text).unwrap();
    }

    fn ask(&mut self, method: &str, file: &str, marked: &str) -> Value {
        let (text, position) = cursor(marked);
        self.edit(file, &text);
        let document = json!({ "uri": self.uri(file) });
        let params =
            json!({ "textDocument": document, "position": position, "context": { "includeDeclaration": true } });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// A request about a whole file, as it is.
    fn about(&mut self, method: &str, file: &str) -> Result<Value, i64> {
        self.request(&format!("textDocument/{method}"), json!({ "textDocument": { "uri": self.uri(file) } }))
    }

    fn hover(&mut self, file: &str, marked: &str) -> String {
        self.ask("hover", file, marked)["contents"]["value"].as_str().unwrap().to_owned()
    }

    fn offers(&mut self, file: &str, marked: &str) -> String {
        strings(&self.ask("completion", file, marked), "label").join(" ")
    }

    fn references(&mut self, file: &str, marked: &str) -> String {
        self.ask("references", file, marked).as_array().unwrap().iter().map(place).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn a_session_from_open_to_shutdown() {
    let mut client = Client::start();
    assert_eq!(client.open("m.nsg", MODEL), [] as [Value; 0], "`slip` is left for --const");

    let misspelt = MODEL.replace(r#"label "goal" = x=2;"#, r#"label "🙂é" = true; label "goal" = dam;"#);
    let diagnostics = client.edit("m.nsg", &misspelt);
    assert_eq!((diagnostics.len(), &diagnostics[0]["severity"]), (1, &json!(1)));
    assert_eq!(covered(&misspelt, &diagnostics[0]["range"]), "dam");
    assert!(diagnostics[0]["message"].as_str().unwrap().contains("`damp`"));

    let hover = client.hover("m.nsg", &model_at("(x‸'=x+1)"));
    assert_eq!(hover, "```nsg\nvariable x : [0..3]\n\n// Where the robot is.\nx : [0..N] init 0;\n```");
    assert_eq!(place(&client.ask("definition", "m.nsg", &misspelt.replace("= dam;", "= ‸far;"))), "m.nsg:6");
    assert_eq!(client.offers("m.nsg", &model_at("true -> ‸wait")), "step wait *");

    client.edit("m.nsg", &misspelt);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("m.nsg") } }));
    assert!(client.diagnostics("m.nsg").is_empty());
    client.shut_down();
}

#[test]
fn hover_gives_types_values_and_sizes() {
    let mut client = Client::start();
    for (marked, title) in [
        ("x>=‸N", "constant N : int = 3"),
        ("1-‸slip", "constant slip : double, which depends on --const"),
        ("!‸far", "formula far : bool"),
        ("=‸still", "variable still : bool"),
        ("‸patient", "strategy patient for robot, of size 5"),
        ("for ‸robot", "player robot, with the actions step, wait"),
    ] {
        assert_eq!(client.hover("m.nsg", &model_at(marked)).lines().nth(1), Some(title));
    }
    let open_range = client.hover("m.nsg", "const N; module m ‸x : [0..N]; endmodule");
    assert_eq!(open_range.lines().nth(1), Some("variable x : int"));
    let fenced = client.hover("m.nsg", "const ‸K = 1; // ```");
    assert!(fenced.starts_with("````nsg\n") && fenced.ends_with("// ```\n````"));
    assert_eq!(client.ask("hover", "m.nsg", &model_at("‸banks")), Value::Null);
}

#[test]
fn a_half_written_file_has_diagnostics_and_names() {
    let mut client = Client::start();
    let marked = "mdp\r\nconst N = ;\r\nmodule m\r\n  x : [0..N];\r\n  [go] x<N -> (‸x'=";
    assert_eq!(client.open("m.nsg", &cursor(marked).0).len(), 2);
    assert_eq!(place(&client.ask("definition", "m.nsg", marked)), "m.nsg:4");
    assert!(client.hover("m.nsg", marked).contains("x : [0..N];"));
    assert!(client.offers("m.nsg", marked).starts_with("N x true"));
}

#[test]
fn every_prefix_of_a_file_gets_an_answer() {
    let mut client = Client::with_model_on_disk();
    let properties = "<<robot=patient,2>>{size<=N} R(path){\"time\"}>=1 [ F forall(i, 1, N, enabled(step)) ]";
    for (file, text) in [("m.nsg", MODEL), ("m.props", properties)] {
        for end in (0..text.len()).step_by(7) {
            assert!(client.edit(file, &text[..end]).iter().all(|diagnostic| diagnostic["source"] == "nsg"));
            for method in ["completion", "hover"] {
                client.ask(method, file, &format!("{}‸", &text[..end]));
            }
        }
    }
    client.shut_down();
}

#[test]
fn each_kind_of_name_leads_from_a_property_into_the_model() {
    let mut client = Client::with_model_on_disk();
    for (marked, expected) in [
        ("<<‸robot>> Pmax=? [ F far ]", "m.nsg:2"),
        ("<<‸2>> Pmax=? [ F far ]", "m.nsg:3"),
        ("<<robot=‸patient>> Pmax=? [ F far ]", "m.nsg:26"),
        ("<<robot>> R{\"‸time\"}min=? [ F far ]", "m.nsg:22"),
        ("E [ F \"‸goal\" ]", "m.nsg:21"),
        ("E [ F enabled(‸step) ]", "m.nsg:13"),
        ("E [ F enabled(‸blow) & still ]", "m.nsg:20"),
        ("\nforall(x, 1, N, E [ F ‸x=1 ])", "m.props:2"),
        ("forall(x, 1, N, true) & ‸x=1", "m.nsg:9"),
        ("model \"‸m.nsg\";", "m.nsg:1"),
    ] {
        assert_eq!(place(&client.ask("definition", "m.props", marked)), expected, "{marked}");
    }
    assert_eq!(client.ask("definition", "m.props", "<<robot>>{‸size<=1} Pmax=? [ F far ]"), Value::Null);
}

#[test]
fn a_rule_leads_to_the_command_that_it_names() {
    let mut client = Client::start();
    let model = "mdp\nmodule F\n  x : bool;\n  [go] x -> true;\n  [] !x -> (x'=true); // on\nendmodule\n\
        module G = F [x=y] endmodule\nrewards \"r\" x : 1; endrewards";
    client.save("m.nsg", model);
    let rule = |action: &str| format!("strategy s for 1\n  true -> {action};\nendstrategy");
    for (action, expected) in [("‸F#2", "m.nsg:2"), ("‸G#*", "m.nsg:7"), ("F#‸1", "m.nsg:4"), ("G#2‸", "m.nsg:5")]
    {
        assert_eq!(place(&client.ask("definition", "m.props", &rule(action))), expected, "{action}");
    }
    assert_eq!(client.hover("m.props", &rule("F#‸2")), "```nsg\ncommand F#2\n\n[] !x -> (x'=true); // on\n```");
    for action in ["F#‸0", "F#‸3", "H#‸1"] {
        assert_eq!(client.ask("hover", "m.props", &rule(action)), Value::Null, "{action}");
    }
    assert_eq!(client.offers("m.props", &rule("‸")), "go F# G# *");
    assert_eq!(client.offers("m.props", &rule("G#‸")), "1 2 *");
    assert_eq!(client.references("m.props", &rule("1/2 : ‸G#1 + 1/2 : G#*")), "m.nsg:7 m.props:2 m.props:2");

    for marked in [r#"Pmax=? [ F{"‸r"}<=2 x ]"#, r#"Pmax=? [ y U^{rew{"‸r"}<2} x ]"#, r#"R{"‸r",disc=0.5}max=? [ C ]"#]
    {
        assert_eq!(place(&client.ask("definition", "m.props", marked)), "m.nsg:8", "{marked}");
    }
    assert_eq!(client.offers("m.props", r#"R{"r",‸}max=? [ C ]"#), "disc");
    assert!(client.offers("m.props", "observe 1 : ‸;").ends_with(" *"));
}

#[test]
fn references_cross_files_and_keep_namesakes_apart() {
    let mut client = Client::with_model_on_disk();
    client.save("closed.props", "model \"m.nsg\";\n<<1>> Pmax=? [ F \"goal\" ]");
    client.save("other.props", "model \"other.nsg\";\n<<robot>> Pmax=? [ F \"goal\" ]");
    let found = client.references("m.props", "const goal = 1;\nE [ F \"‸goal\" ]");
    assert_eq!(found, "m.nsg:21 m.nsg:25 m.nsg:27 m.props:2 closed.props:2");
    assert_eq!(client.references("m.nsg", &model_at("player ‸robot")), "m.nsg:2 m.nsg:25 m.nsg:26 closed.props:2");
    assert_eq!(client.ask("documentHighlight", "m.nsg", &model_at("[‸wait]")).as_array().unwrap().len(), 3);
}

#[test]
fn a_property_file_follows_its_model() {
    let mut client = Client::start();
    let message = |diagnostics: Vec<Value>| strings(&json!(diagnostics), "message").join("\n");
    assert!(message(client.open("p.props", "E [ F far ]")).starts_with("only the syntax is checked"));
    assert!(message(client.edit("p.props", "model \"m.nsg\"; E [ F far ]")).starts_with("cannot read"));
    client.save("m.nsg", &format!("\u{feff}{MODEL}"));
    assert_eq!(message(client.edit("p.props", "const K; <<robot>>{size<=K} Pmax=? [ F far ]")), "");

    client.open("q.props", "");
    let blinded = "observe robot : far;\n<<robot=patient>> Pmax=? [ F far ]";
    let diagnostic = &client.edit("q.props", blinded)[0];
    assert_eq!(covered(blinded, &diagnostic["range"]), "<<robot=patient>> Pmax=? [ F far ]");
    assert_eq!(place(&diagnostic["relatedInformation"][1]["location"]), "m.nsg:27");

    client.open("m.nsg", &MODEL.replace("far", "near"));
    assert!(message(client.diagnostics("p.props")).contains("`far`"));
    client.edit("m.nsg", "csg module");
    assert!(message(client.diagnostics("p.props")).starts_with("in the model: expected a name"));
}

#[test]
fn completion_in_a_strategy_knows_the_player() {
    let mut client = Client::with_model_on_disk();
    for (marked, expected) in [
        ("strategy s for robot\n  damp & ‸", "damp \"goal\" true"),
        ("strategy s for robot\n  {true}* . {!d‸} -> step;\nendstrategy", "damp \"goal\" true"),
        ("strategy s for robot\n  \"g‸", "\"goal\""),
        ("strategy s for robot\n  damp -> step;\n  ‸", "damp \"goal\" true for endstrategy"),
        ("observe robot : x, (x<N & still);\nstrategy s for 1 !‸", "x (x<N & still) true"),
        ("strategy s for robot\n  damp -> ‸\n  true -> 1/2 : step + 1/2 : wait;", "step wait"),
        ("strategy s for wind\n  true -> 1/2 : calm + 1/2 : b‸;\nendstrategy\nE [ F", "calm blow"),
    ] {
        assert_eq!(client.offers("m.props", marked), expected, "{marked}");
    }
    assert!(client.offers("m.props", "strategy s for wind !‸").starts_with("\"goal\" true N"), "it has no `observe`");
}

#[test]
fn completion_elsewhere_fits_the_place() {
    let mut client = Client::with_model_on_disk();
    for (file, marked, expected) in [
        ("m.props", "<<‸>> Pmax=? [ F far ]", "robot wind"),
        ("m.props", "<<robot=‸", "patient"),
        (
            "m.props",
            "<<robot>>{size<=2, ‸}",
            "size total unbounded modes recall randomised fallback subjective symmetric",
        ),
        (
            "m.props",
            "<<robot:wind>>{‸}",
            "size total unbounded modes recall randomised fallback subjective symmetric nash corr social fair regret",
        ),
        ("m.props", "<<robot>> R{‸", "\"time\""),
        ("m.props", "E [ F far ] // ‸", ""),
        ("m.nsg", "module m x : ‸", "bool int"),
        ("m.nsg", "module m endmodule player p ‸", "m endplayer"),
    ] {
        assert_eq!(client.offers(file, marked), expected, "{marked}");
    }
    let marked = "label \"é\" = true; E [ F \"‸\" ]";
    let edit = &client.ask("completion", "m.props", marked)[0]["textEdit"];
    assert_eq!((covered(&cursor(marked).0, &edit["range"]).as_str(), &edit["newText"]), ("\"\"", &json!("\"é\"")));
}

#[test]
fn symbols_and_formatting() {
    let mut client = Client::start();
    let symbols = client.ask("documentSymbol", "m.nsg", &model_at("‸csg"));
    let names = r#"robot wind N slip far bridge walker weather gusts "goal" "time" patient"#;
    assert_eq!(strings(&symbols, "name").join(" "), names);
    assert_eq!(strings(&symbols[8]["children"], "name"), ["still", "blow"]);

    let edits = client.ask("formatting", "m.nsg", "‸mdp const  N=1; // 🙂");
    assert_eq!(edits[0]["newText"], "mdp\nconst N = 1; // 🙂\n");
    assert_eq!(edits[0]["range"]["end"], json!({ "line": 0, "character": 21 }));
    assert_eq!(client.ask("formatting", "m.nsg", &model_at("‸csg")), json!([]));
    assert_eq!(client.ask("formatting", "m.nsg", "‸mdp const  N="), Value::Null);
}

#[test]
fn modes_are_offered_and_shown_with_the_rules_that_set_them() {
    let mut client = Client::with_model_on_disk();
    let list = |rule: &str| format!("strategy s for robot\n  damp -> step then @2;\n  {rule}\nendstrategy");
    for rule in ["true -> wait then ‸;", "true -> 1/2 : step + 1/2 : wait then @‸", "@‸", "damp & !@‸2 -> step;"]
    {
        assert_eq!(client.offers("m.props", &list(rule)), "@0 @1 @2", "{rule}");
    }
    for rule in ["true -> wait ‸;", "true -> * ‸", "true -> then ‸"] {
        assert!(client.offers("m.props", &list(rule)).starts_with("then "), "{rule}");
    }
    assert_eq!(client.offers("m.props", "strategy s for robot @‸"), "@0 @1");
    let hover = client.hover("m.props", &list("@‸2 -> wait;"));
    assert_eq!(hover, "```nsg\nmode @2, which is set by\n\ndamp -> step then @2;\n```");
    assert!(client.hover("m.props", &list("@‸1 -> wait;")).contains("no rule here sets"));
}

#[test]
fn a_say_line_names_an_action_or_a_value_and_its_words_name_nothing() {
    let mut client = Client::with_model_on_disk();
    for (subject, expected) in
        [("‸wait", "m.nsg:14"), ("‸damp", "m.nsg:17"), ("!‸far", "m.nsg:6"), ("\"‸goal\"", "m.nsg:21")]
    {
        assert_eq!(place(&client.ask("definition", "m.props", &format!("say {subject} : \"w\";"))), expected);
    }
    assert_eq!(client.ask("definition", "m.props", "say damp : \"‸goal\";"), Value::Null);
    assert_eq!(client.references("m.props", "say ‸wait : \"w\";"), "m.nsg:14 m.nsg:23 m.nsg:28 m.props:1");
    let offers = client.offers("m.props", "say ‸");
    assert!(["step", "damp", "\"goal\""].iter().all(|name| offers.split(' ').any(|own| own == *name)), "{offers}");
    assert_eq!(client.offers("m.props", "say damp : ‸"), "");
    assert!(client.offers("m.props", "‸").contains(" say ") && client.offers("m.props", "‸").contains(" Pmaxmin "));
    assert!(
        client.edit("m.props", "say wiat : \"w\";")[0]["message"].as_str().unwrap().contains("unknown name `wiat`")
    );

    let interval = MODEL.replace("slip : (x'=N)", "[0,‸slip] : (x'=N)");
    assert_eq!(place(&client.ask("definition", "m.nsg", &interval)), "m.nsg:5");
}
