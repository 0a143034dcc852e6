//! Files with loops and computed names.

use super::{Client, covered, place, strings};

const MODEL: &str = r#"csg
const int N;
for i in 1..N
  player v{i} voter{i} endplayer
  module voter{i}
    ballot{i} : [0..2];
    for c in 1..2
      [vote{i}_{c}] ballot{i}=0 -> (ballot{i}'=c);
    endfor
  endmodule
  observe v{i} : ballot{mod(i,N)+1};
endfor
label "won" = count(j, 1, N, ballot{j}=1)>N/2 & ballot7=0;
"#;

fn at(marked: &str) -> String {
    MODEL.replacen(&marked.replace('‸', ""), marked, 1)
}

#[test]
fn only_what_is_wrong_for_all_values_of_the_constants_is_reported() {
    let mut client = Client::start();
    client.save("m.nsg", MODEL);
    assert_eq!(client.open("m.nsg", MODEL).len(), 0);
    assert_eq!(client.open("m.props", "for i in 1..N <<v{i},v9,8>> Pmax=? [ F ballot{i+5}=1 ] endfor").len(), 0);
    for (old, new, wrong, message) in [
        ("] ballot{i}=0", "] balot{i}=0", "balot{i}", "unknown name `balot1` (with i=1, c=1)"),
        ("] ballot{i}=0", "] ballot{i}", "ballot{i}", "expected a bool, found an int (with i=1, c=1)"),
        ("int N;", "int N = 3;", "ballot7", "unknown name `ballot7`"),
    ] {
        let text = MODEL.replace(old, new);
        let [diagnostic] = &client.edit("m.nsg", &text)[..] else { panic!("{new}") };
        assert_eq!(covered(&text, &diagnostic["range"]), wrong);
        assert_eq!(diagnostic["message"].as_str().unwrap().lines().next(), Some(message));
    }
}

#[test]
fn a_member_of_a_family_leads_to_its_declaration() {
    let mut client = Client::start();
    for (marked, line) in [("bal‸lot7", 6), ("bal‸lot{j}", 6), ("mod(‸i,", 3), ("i,‸N)", 2), ("'=‸c", 7), ("{‸j}", 13)]
    {
        assert_eq!(place(&client.ask("definition", "m.nsg", &at(marked))), format!("m.nsg:{line}"), "{marked}");
    }
    assert_eq!(client.references("m.nsg", &at("ba‸llot{i} :")), "m.nsg:6 m.nsg:8 m.nsg:8 m.nsg:11 m.nsg:13 m.nsg:13");
    assert_eq!(client.references("m.nsg", &at("for ‸c")), "m.nsg:7 m.nsg:8 m.nsg:8");
    assert_eq!(client.hover("m.nsg", &at("bal‸lot7")), "```nsg\nvariable ballot{i}\n\nballot{i} : [0..2];\n```");
    assert!(client.hover("m.nsg", &at("_{‸c}")).contains("index c : int\n\nfor c in 1..2\n"));

    let symbols = client.about("documentSymbol", "m.nsg").unwrap();
    assert_eq!(strings(&symbols, "name"), ["N", "v{i}", "voter{i}", "\"won\""]);
    assert_eq!(strings(&symbols[2]["children"], "name"), ["ballot{i}", "vote{i}_{c}"]);
}

#[test]
fn completion_knows_loops_braces_and_the_words_of_coalitions() {
    let mut client = Client::start();
    client.save("m.nsg", MODEL);
    assert!(client.offers("m.nsg", &at("_{‸c}")).starts_with("i c N ballot{i}"));
    assert!(client.offers("m.nsg", &at("1..‸N")).contains("N "));
    assert!(client.offers("m.nsg", &MODEL.replace("    endfor", "    endfor ‸")).ends_with("for endfor endmodule"));
    for (marked, offered) in [
        ("<<v1 ‸>>", "with"),
        ("<<v1 with {‸}>>", "size"),
        ("<<v1>>{size<=2} ‸", "against"),
        ("knows_commonly({v1,‸}, true)", "v{i}"),
        ("for k in 1..2 \"won{‸}\" endfor", "k"),
    ] {
        assert_eq!(client.offers("m.props", marked).split(' ').next(), Some(offered), "{marked}");
    }
}
