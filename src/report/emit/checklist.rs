//! Strategies as a page for an operator, in Markdown: a numbered list for each player.

use crate::check::{Context, NamedStrategy};
use crate::explain::checklist;
use crate::explore::Failure;
use crate::program::one_line;
use crate::report::text::counted;
use crate::strategy::Rule;

/// `text` for the middle of a line, with nothing in it that Markdown or its usual extensions would act on.
fn escaped(text: &str) -> String {
    let (text, mut result) = (one_line(text), String::new());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_in_word = before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match character {
            '<' => result += "&lt;",
            '>' => result += "&gt;",
            '&' => result += "&amp;",
            '_' if is_in_word => result.push('_'),
            // These three would make a link of an address, or an emoji of `:name:`.
            ':' | '@' if !after.starts_with(' ') => result.extend(['\\', character]),
            '.' if before.ends_with("www") => result += "\\.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '{' | '}' | '~' | '^' | '|' | '$' => result.extend(['\\', character]),
            _ => result.push(character),
        }
    }
    result
}

/// `text` as a code span, which none of its own backticks can close.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

fn section(context: &Context, named: &NamedStrategy) -> Result<String, Failure> {
    let (lines, rules) = (checklist(context, named)?, &named.strategy.rules);
    let has_name = !named.player.starts_with(|first: char| first.is_ascii_digit());
    let mut text = format!("# Checklist for {}{}\n\n", if has_name { "" } else { "player " }, escaped(&named.player));
    if lines.is_empty() {
        return Ok(text + "This player never has a move.\n");
    }
    text += "Each time that you are to act, read from the top, and follow only the first line that applies.\n";
    if rules.iter().any(|rule| rule.modes().next().is_some()) {
        text += "Keep a note of the mode. It starts at 0, and stays until a line that you follow switches it.\n";
    }
    if rules.iter().any(Rule::is_randomised) {
        text += "Where a line leaves the action to chance, draw afresh each time, and let nobody see the draw before they act.\n";
    }
    text += "\n";
    text.extend((1..).zip(&lines).map(|(number, line)| format!("{number}. {}\n", escaped(line))));
    let mut commands = Vec::from_iter(rules.iter().flat_map(Rule::actions));
    commands.sort_unstable();
    commands.dedup();
    for action in commands {
        let name = &named.vocabulary.actions[action];
        let source = named.vocabulary.commands.get(&action).filter(|_| context.properties.wording.play(name).is_none());
        text.extend(source.map(|source| format!("\nIn the model, {} is {}\n", code(name), code(&source.to_string()))));
    }
    Ok(text)
}

pub fn page(context: &Context, strategies: &[NamedStrategy], notes: &[String]) -> Result<String, Failure> {
    let sections = strategies.iter().map(|named| section(context, named)).collect::<Result<Vec<_>, _>>()?;
    let mut text = sections.join("\n") + "\n## Where this comes from\n\n";
    for note in notes {
        text += &match note.split_once(": ") {
            Some((heading, rest)) => format!("- {}: {}\n", escaped(heading), code(rest)),
            None => format!("- {}\n", code(note)),
        };
    }
    let names = Vec::from_iter(strategies.iter().map(|named| code(&named.name))).join(", ");
    let states = counted(context.space.game.state_count(), "reachable state");
    Ok(text
        + &format!(
            "- Rules: {names}\n\nnsg has checked that this page decides as those rules do in the model's {states}.\n\
         It promises nothing for other situations, so emit it again when the model changes.\n"
        ))
}
