//! The commands that the command actions of a model name, and where they are written.

use std::cell::LazyCell;
use std::fmt;

use rustc_hash::FxHashSet;

use super::{CommandActions, Model, ModelKind, Module};
use crate::diagnostic::{line_starts, listing};
use crate::game::{ActionId, PlayerId};

/// A comment shows this many lines of the commands of an `m#*`, and this many characters of a command.
const SHOWN_LINES: usize = 8;
const SHOWN_CHARACTERS: usize = 240;

/// Where the commands of an action are written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandSource {
    /// The line in the model file of each command, counted from 1.
    pub lines: Vec<usize>,
    /// For `m#3`, the command on one line and without comments.
    pub text: Option<String>,
    /// For a renamed module, its original, whose lines and text these are.
    pub original: Option<String>,
}

impl Model {
    /// Appends the command actions to the labels.
    pub(super) fn name_commands(&mut self) {
        if matches!(self.kind, ModelKind::Csg | ModelKind::Dtmc) {
            return;
        }
        let mut counts = vec![0; self.modules.len()];
        self.commands.iter().for_each(|command| counts[command.module] += 1);
        let name = |(module, count): (&Module, usize)| {
            let start = self.actions.len();
            self.actions.extend((1..=count).map(|number| format!("{}#{number}", module.name)));
            self.actions.push(format!("{}#*", module.name));
            start..self.actions.len()
        };
        self.command_actions = CommandActions { modules: self.modules.iter().zip(counts).map(name).collect() };
    }

    /// The actions that are the labels of commands.
    pub fn action_labels(&self) -> impl Iterator<Item = &str> {
        let commands = &self.command_actions;
        self.actions.iter_enumerated().filter(move |&(id, _)| !commands.contains(id)).map(|(_, name)| name.as_str())
    }

    /// The indices in [`Self::commands`] of those that the command action `action` names. A label that the `system`
    /// block hides counts as none.
    pub fn commands_named(&self, action: ActionId) -> Vec<usize> {
        let numbering = &self.command_actions;
        let Some(module) = numbering.module_of(action) else { return Vec::new() };
        let own = numbering.commands_of(module);
        if !numbering.is_any_unlabelled(action) {
            return vec![own.start + action.index() - numbering.modules[module].start];
        }
        let silent = self.synchronisations.iter().filter(|each| each.action.is_none());
        let ports: FxHashSet<_> = silent.flat_map(|each| &each.ports).filter(|port| port.0 == module).collect();
        own.filter(|&index| ports.contains(&self.commands[index].port())).collect()
    }

    /// The owner of each way in which one of `commands` can fire. `None` stands for whoever owns the state.
    pub fn owners_of(&self, commands: &[usize]) -> Vec<Option<PlayerId>> {
        let ports: FxHashSet<_> = commands.iter().map(|&index| self.commands[index].port()).collect();
        let ways = self.synchronisations.iter().filter(|each| each.ports.iter().any(|port| ports.contains(port)));
        ways.map(|each| each.owner).collect()
    }

    /// The source of each of `actions` that names commands.
    pub fn command_sources(
        &self,
        actions: impl Iterator<Item = ActionId>,
    ) -> impl Iterator<Item = (ActionId, CommandSource)> {
        let (numbering, file) = (&self.command_actions, &self.declarations);
        // Most callers name no command, and a DRN file can be large.
        let starts = LazyCell::new(|| Vec::from_iter(line_starts(&file.text)));
        actions.filter_map(move |action| {
            let spans = self.commands_named(action).into_iter().map(|index| self.commands[index].span);
            let spans: Vec<_> = spans.collect();
            let (module, first) = (numbering.module_of(action)?, *spans.first()?);
            // A command is written in the last module whose name comes before it.
            let start = |span| file.offsets(span).start;
            let before = self.modules[..numbering.modules.len()].iter().filter(|own| start(own.span) < start(first));
            let original = before
                .max_by_key(|own| start(own.span))
                .filter(|own| own.name != self.modules[module].name && self.explicit.is_none());
            let mut lines: Vec<usize> =
                spans.iter().map(|span| starts.partition_point(|&start| start <= span.start as usize)).collect();
            lines.dedup();
            let text = (!numbering.is_any_unlabelled(action)).then(|| file.spelling(first));
            Some((action, CommandSource { lines, text, original: original.map(|own| own.name.clone()) }))
        })
    }
}

/// One line, such as `line 7: [] x=0 -> (x'=1);` or `lines 7, 8 and 10`.
impl fmt::Display for CommandSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.lines[..] {
            [only] => write!(f, "line {only}")?,
            all @ [first, .., last] if all.len() > SHOWN_LINES => {
                write!(f, "{} lines from {first} to {last}", all.len())?
            }
            all => write!(f, "lines {}", listing(all.iter().map(usize::to_string), "and"))?,
        }
        if let Some(original) = &self.original {
            write!(f, ", renamed from {original}")?;
        }
        match self.text.as_ref().map(|text| (text, text.char_indices().nth(SHOWN_CHARACTERS))) {
            Some((text, Some((end, _)))) => write!(f, ": {} …", &text[..end]),
            Some((text, None)) => write!(f, ": {text}"),
            None => Ok(()),
        }
    }
}
