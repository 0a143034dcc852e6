//! `--save-strategies`, `--csv` and `--html`, the layout of `--json`, and how files are written. Chromium reads the
//! page in `.ci/tools`.

use serde_json::Value;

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
fn the_cells_of_a_table_are_the_fields_of_the_json() {
    let scratch = Scratch::new(KITCHEN);
    let properties = r#"<<cat>>{size<=2} Pmax=? [ F "fish" ]; <<cat=rash>> Pmax=? [ X "fish" ]; -1/3; 1e20; 7; true;
        <<cat=sly>> Rmin=? [ F false ]; -(<<cat=sly>> Rmin=? [ F false ]);"#;
    let document = scratch.json("check m.nsg --json --exact --front --csv out.csv -p", &[properties]);
    let spelled = |field: &Value| match field {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with('-') => format!("'{text}"),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    let mut table = csv::Reader::from_path(scratch.path("out.csv")).unwrap();
    let columns = table.headers().unwrap().clone();
    assert!(
        columns
            .iter()
            .eq("name property status value lower upper exact size states seconds least greatest front".split(' '))
    );
    let mut rows = table.records().map(Result::unwrap);
    for result in document["runs"][0]["results"].as_array().unwrap() {
        let front = result["front"].as_array().into_iter().flatten().map(|point| (point, &point["size"]));
        for (fields, bound) in [(result, &Value::Null)].into_iter().chain(front) {
            for (column, cell) in columns.iter().zip(&rows.next().unwrap()) {
                let expected = match column {
                    "name" | "property" => &result[column],
                    "size" => &fields["strategies"][0]["size"],
                    "states" => &document["runs"][0]["model"]["states"],
                    "front" => bound,
                    _ => &fields[column],
                };
                // Reading a float from JSON may change its last digit.
                let floats = cell.parse::<f64>().ok().zip(expected.as_f64()).filter(|_| expected.is_f64());
                let is_close = floats.is_some_and(|(a, b)| (a - b).abs() <= 1e-15 * b.abs());
                assert!(is_close || cell == spelled(expected), "{column} is {cell} in {fields}");
            }
        }
    }
    assert!(rows.next().is_none());
}

/// The fields of format 1 stay, in their order, which differs between a result and a subsystem. Others may join them.
#[test]
fn the_json_has_its_fields_in_the_order_of_format_1() {
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    let scratch = Scratch::new(KITCHEN);
    let searched =
        scratch.result("m.nsg --exact --front --smallest --explain", r#"<<cat>>{size<=2} Pmax=? [ F "fish" ]"#);
    let common = "name property status value lower upper strategies";
    assert_eq!(
        keys(&searched),
        format!("{common} exact explanation minimal any_size front guarantee unrestricted atoms seconds")
    );
    assert_eq!(keys(&searched["front"][0]), "size status value lower upper exact strategies");
    let sum = scratch.result("m.nsg", r#"(<<cat=rash>> Pmax=? [ X "fish" ]) + (<<cat=sly>> Pmax=? [ X "fish" ])"#);
    assert_eq!(keys(&sum["operators"][0]), "operator least greatest strategies declared");
    assert_eq!(
        keys(&scratch.check(&["m.nsg", "-p", "nonsense"]).1["runs"][0]["results"][0]),
        format!("{common} seconds")
    );

    let scratch = Scratch::new(
        r#"smg system "only" endsystem system "only" m endsystem
        module m x : [0..2]; [go?] x=0 -> (x'=1); [a!] x=1 -> (x'=2); [b!] x=1 -> (x'=2); [end?] x=2 -> true; endmodule
        rewards "u" [a] true : 1; endrewards rewards "v" [b] true : 1; endrewards"#,
    );
    let claim = r#"comp(<<1>> (R{"u"}>=0.2 [ C ] & R{"v"}>=0.2 [ C ]))"#;
    let part = |options| keys(&scratch.result(options, claim)["parts"][0]);
    assert_eq!(part("m.nsg --exact --explain"), "name status value exact lower upper strategies plan explanation");
    assert_eq!(part("m.nsg --pareto"), "name status value pareto strategies");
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
