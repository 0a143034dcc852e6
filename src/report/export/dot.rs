//! A picture for Graphviz: a box for each state, and a point for each choice that has several outcomes.

use std::io::{self, Write};

use super::view::Export;
use crate::number::{Rational, four_digits, to_float};
use crate::report::text::play;

/// Graphviz reads no stretch of text of more than 16 kB, and lays out no box that is very wide.
const MAX_LINE: usize = 100;

/// Breaks `text` into lines of at most [`MAX_LINE`] characters, after a comma where there is one.
fn wrapped(mut text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    while let Some((limit, _)) = text.char_indices().nth(MAX_LINE) {
        let (line, rest) = text.split_at(text[..limit].rfind(", ").map_or(limit, |comma| comma + 2));
        lines.push(line);
        text = rest;
    }
    lines.extend(Some(text).filter(|rest| !rest.is_empty()));
    lines
}

/// The attribute `label` with these lines. Graphviz interprets backslashes and HTML entities even in quotes, so those
/// are escaped.
pub(in crate::report) fn label(lines: impl Iterator<Item = String>) -> String {
    let escaped = |line: &str| {
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    let lines: Vec<String> = lines.collect();
    format!("label=\"{}\"", lines.iter().flat_map(|line| wrapped(line)).map(escaped).collect::<Vec<_>>().join("\\n"))
}

impl Export<'_> {
    /// A line for each of `amounts` that is not 0. There is one amount for each reward structure.
    fn reward_lines(&self, amounts: impl Iterator<Item = Rational>) -> impl Iterator<Item = String> {
        let named = self.names.rewards.iter().zip(amounts).filter(|(_, amount)| *amount != Rational::ZERO);
        named.map(|(name, amount)| format!("{name}: {}", four_digits(to_float(&amount))))
    }

    pub(super) fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        let (game, mdp, rewards) = (self.game, self.mdp, &self.exported.rewards);
        writeln!(out, "digraph game {{\n  node [shape=box, style=rounded, fontname=Helvetica];")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=10];")?;
        if !self.notes().is_empty() {
            writeln!(out, "  graph [fontname=Helvetica, {}];", label(self.notes().into_iter()))?;
        }
        for state in game.states() {
            let step = mdp.step(state);
            let labels = step.labels.iter().map(|name| format!("\"{name}\""));
            let earned = self.reward_lines(rewards.iter().map(|own| own.states.exact(state).clone()));
            let border = if self.is_initial(state) { ", peripheries=2" } else { "" };
            let fill = if step.labels.is_empty() { "" } else { ", style=\"rounded,filled\", fillcolor=\"#e3eefa\"" };
            writeln!(
                out,
                "  s{state} [{}{border}{fill}];",
                label([step.state].into_iter().chain(step.modes.iter().map(play::mode)).chain(labels).chain(earned))
            )?;
            for row in game.rows(state) {
                let moves = mdp.player_moves(state, game.moves(row));
                let earned = self.reward_lines(rewards.iter().map(|own| self.action_reward(own, state, row)));
                let choice = label(moves.chunks(1).map(play::moves).chain(earned));
                if let [only] = game.matrix().successors(row) {
                    writeln!(out, "  s{state} -> s{only} [{choice}];")?;
                    continue;
                }
                writeln!(out, "  c{row} [shape=point];\n  s{state} -> c{row} [{choice}, arrowhead=none];")?;
                for (to, probability) in self.outcomes(row) {
                    writeln!(
                        out,
                        "  c{row} -> s{to} [label=\"{}\", style=dashed];",
                        four_digits(to_float(probability))
                    )?;
                }
            }
        }
        writeln!(out, "}}")
    }
}
