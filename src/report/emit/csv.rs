//! Strategies as one table, with a row for each action of each rule.

use super::rules::actions;
use crate::check::NamedStrategy;
use crate::number::to_float;
use crate::report::csv::text_cell;

const COLUMNS: [&str; 9] =
    ["player", "strategy", "rule", "condition", "action", "probability", "exact", "command", "next_mode"];

pub fn table(strategies: &[NamedStrategy]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |row: [&str; COLUMNS.len()]| writer.write_record(row.map(text_cell)).expect("rows of one length");
    write(COLUMNS);
    for own in strategies {
        for (index, (rule, (condition, _))) in own.strategy.rules.iter().zip(own.spelled_rules()).enumerate() {
            for action in actions(&own.vocabulary, &rule.distribution) {
                write([
                    &own.player,
                    &own.name,
                    &(index + 1).to_string(),
                    &condition,
                    &action.name,
                    &to_float(&action.probability).to_string(),
                    &action.probability.to_string(),
                    &action.command.unwrap_or_default(),
                    &rule.next_mode.map_or(String::new(), |mode| mode.index().to_string()),
                ]);
            }
        }
    }
    String::from_utf8(writer.into_inner().expect("a vector takes all")).expect("cells of text")
}
