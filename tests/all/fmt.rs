//! `nsg fmt` and `nsg completions`. The layout itself is tested beside the formatter.

use std::fs;
use std::path::Path;
use std::process::Output;

use assert_cmd::Command;
use tempfile::TempDir;

const MESSY: &str = "mdp module m x:[0..3];[go]x<3->0.5:(x'=x+1)+0.5:true;[]x>0->(x'=x- -1-2);endmodule // é";
const TIDY: &str = "mdp
module m
  x : [0..3];
  [go] x<3 -> 0.5 : (x'=x+1) + 0.5 : true;
  [] x>0 -> (x'=x--1-2);
endmodule // é
";

fn nsg(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_nsg")).current_dir(folder).args(arguments).write_stdin(MESSY).output().unwrap()
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    folder
}

#[test]
fn check_lists_what_fmt_then_rewrites() {
    let folder = folder_with(&[("a.nsg", MESSY.as_bytes()), ("b.nsg", TIDY.as_bytes())]);
    let content = || fs::read_to_string(folder.path().join("a.nsg")).unwrap();
    let run = |arguments: &[&str]| {
        let output = nsg(folder.path(), arguments);
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run(&["fmt", "--check", "a.nsg", "b.nsg"]), (1, "a.nsg\n".to_owned()));
    assert_eq!(content(), MESSY);
    assert_eq!(run(&["fmt", "a.nsg", "b.nsg"]), (0, String::new()));
    assert_eq!(content(), TIDY);
    assert_eq!(run(&["fmt", "--check", "a.nsg", "b.nsg"]), (0, String::new()));
    assert_eq!(run(&["fmt", "-"]), (0, TIDY.to_owned()));
}

#[test]
fn a_file_that_cannot_be_formatted_is_untouched_and_stops_no_other() {
    let bad: [(&str, &[u8]); 2] = [("broken.nsg", b"mdp  const N = ;"), ("latin.nsg", b"mdp  // \xe9")];
    let folder = folder_with(&[bad[0], bad[1], ("good.nsg", MESSY.as_bytes())]);
    let output = nsg(folder.path(), &["fmt", "broken.nsg", "latin.nsg", "absent.nsg", "good.nsg"]);
    assert_eq!(output.status.code(), Some(2));
    let errors = String::from_utf8(output.stderr).unwrap();
    for cause in ["broken.nsg:1:16", "UTF-8", "absent.nsg"] {
        assert!(errors.contains(cause), "{errors}");
    }
    for (name, content) in [bad[0], bad[1], ("good.nsg", TIDY.as_bytes())] {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), content);
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = String::from_utf8(nsg(Path::new("."), &["completions", shell]).stdout).unwrap();
        assert!(["nsg", "fmt", "lsp", "precision"].iter().all(|word| script.contains(word)), "{shell}");
    }
    assert_eq!(nsg(Path::new("."), &["completions", "dos"]).status.code(), Some(2));
}
