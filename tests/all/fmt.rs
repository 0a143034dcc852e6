//! `nsg fmt` and `nsg completions`. The layout itself is tested beside the formatter.

use std::fs;

use predicates::str::contains;

use crate::scratch::Scratch;

const MESSY: &str = "mdp module m x:[0..3];[go]x<3->0.5:(x'=x+1)+0.5:true;[]x>0->(x'=x- -1-2);endmodule // é";
const TIDY: &str = "mdp
module m
  x : [0..3];
  [go] x<3 -> 0.5 : (x'=x+1) + 0.5 : true;
  [] x>0 -> (x'=x--1-2);
endmodule // é
";

#[test]
fn check_lists_what_fmt_then_rewrites() {
    let scratch = Scratch::new(MESSY);
    scratch.write("b.nsg", TIDY);
    scratch.command("fmt --check m.nsg b.nsg", &[]).assert().code(1).stdout("m.nsg\n");
    assert_eq!(scratch.read("m.nsg"), MESSY);
    assert_eq!(scratch.output("fmt m.nsg b.nsg", &[]), "");
    assert_eq!(scratch.read("m.nsg"), TIDY);
    assert_eq!(scratch.output("fmt --check m.nsg b.nsg", &[]), "");
    scratch.command("fmt -", &[]).write_stdin(MESSY).assert().success().stdout(TIDY);
}

#[test]
fn a_file_that_cannot_be_formatted_is_untouched_and_stops_no_other() {
    let bad: [(&str, &[u8]); 2] = [("broken.nsg", b"mdp  const N = ;"), ("latin.nsg", b"mdp  // \xe9")];
    let scratch = Scratch::new(MESSY);
    bad.iter().for_each(|(name, content)| scratch.write(name, content));
    let refused = scratch.command("fmt broken.nsg latin.nsg absent.nsg m.nsg", &[]).assert().code(2);
    refused.stderr(contains("broken.nsg:1:16")).stderr(contains("UTF-8")).stderr(contains("absent.nsg"));
    for (name, content) in [bad[0], bad[1], ("m.nsg", TIDY.as_bytes())] {
        assert_eq!(fs::read(scratch.path(name)).unwrap(), content);
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let scratch = Scratch::new("");
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = scratch.output("completions", &[shell]);
        assert!(["nsg", "fmt", "lsp", "precision"].iter().all(|word| script.contains(word)), "{shell}");
    }
    scratch.refuses("completions dos", &[], "dos");
}
