//! `--save-strategies`, `--csv` and `--html`, and how files are written. Chromium reads the page in `.ci/tools`.

use crate::scratch::{KITCHEN, Scratch, assert_near};

const SWEEP: &str = r#"const int K; "=1+1<script>": <<cat>>{size<=K} Pmax=? [ F "fish" ]"#;

#[test]
fn saved_strategies_have_distinct_names_and_load_again() {
    let scratch = Scratch::new(KITCHEN);
    scratch.output("check m.nsg -c K=1:3 --save-strategies found.props -p", &[SWEEP]);
    assert_eq!(scratch.read("found.props").matches("endstrategy").count(), 2);
    assert_near(&scratch.result("m.nsg found.props", r#"<<cat=found_cat_2>> Pmax=? [ F "fish" ]"#)["value"], 0.84);
}

#[test]
fn a_table_has_a_row_for_each_point_and_no_formula() {
    let text = Scratch::new(KITCHEN).output("check m.nsg -c K=1:2 --exact --csv - -p", &[SWEEP]);
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(
        text.starts_with("K,name,property,status,value,lower,upper,exact,size,states,seconds\n") && rows.len() == 2
    );
    let property = r#"<<cat>>{size<=K} Pmax=? [ F "fish" ]"#;
    assert_eq!(
        [0, 1, 2, 4, 7, 8].map(|column| &rows[1][column]),
        ["2", "'=1+1<script>", property, "0.84", "21/25", "2"]
    );
}

#[test]
fn the_page_adds_plots_and_explanations_and_leaves_the_output_alone() {
    let scratch = Scratch::new(KITCHEN);
    let printed = scratch.output("check m.nsg -c K=1:2 --html page.html -p", &[SWEEP]);
    assert!(!printed.contains("rules of") && !printed.contains("up to size"), "{printed}");
    let page = scratch.read("page.html");
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("Otherwise, play sit.") && page.contains("=1+1&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn no_input_is_overwritten_and_a_failure_leaves_the_old_file() {
    let scratch = Scratch::new(KITCHEN);
    scratch.write("m.props", "model \"m.nsg\";");
    scratch.write("old.csv", "old");
    scratch.refuses("check m.props --html ./m.nsg", &[], "it is an input");
    scratch.refuses("export m.nsg m.props -f dot -o m.props", &[], "it is an input");
    scratch.refuses("check m.nsg --csv old.csv --html ./old.csv", &[], "two outputs");
    scratch.refuses("check m.nsg --csv nowhere/new.csv", &[], "cannot write nowhere/new.csv");
    scratch.refuses("check m.nsg --csv old.csv --max-states 2", &[], "states");
    scratch.refuses("export m.nsg -o old.csv", &[], "names no format");
    assert_eq!([scratch.read("m.nsg"), scratch.read("old.csv")], [KITCHEN, "old"]);
    scratch.output("export m.nsg -f drn -o old.csv", &[]);
    assert!(scratch.read("old.csv").contains("@type: MDP"));
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed() {
    let scratch = Scratch::new(KITCHEN);
    scratch.write("old.dot", "old");
    std::os::unix::fs::symlink("m.nsg", scratch.path("input.dot")).unwrap();
    std::os::unix::fs::symlink("old.dot", scratch.path("other.dot")).unwrap();
    scratch.refuses("export m.nsg -o input.dot", &[], "it is an input");
    scratch.output("export m.nsg -o other.dot", &[]);
    assert!(scratch.read("old.dot").starts_with("digraph"));
}
