//! Resolves the command actions in the rules of a strategy: `m#3` and `m#*`.

use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::program::ModelKind;
use crate::program::typing::scope::{Compiled, Scope};

impl Scope<'_> {
    /// The action `name#number`, which names at least one command. `number` is digits or `*`.
    pub(super) fn command(&mut self, name: &str, number: &str, span: Span) -> Compiled<ActionId> {
        let model = self.in_property(span)?;
        let error = |message: String| Diagnostic::error(message).at(span);
        if model.kind == ModelKind::Csg {
            let error = error("a rule for a csg cannot name a command".into());
            return Err(self.report(error.help("name the command's first action, which is what its player chooses")));
        }
        let Some(module) = model.modules.iter().position(|module| module.name == name) else {
            let known = self.unless_many_errors(model.modules.iter().map(|module| module.name.as_str()));
            return Err(self.report(error(format!("unknown module `{name}`")).suggest(name, known)));
        };
        let numbering = &model.command_actions;
        let action = match number {
            "*" => numbering.any_unlabelled(module),
            digits => digits.parse().ok().and_then(|number| numbering.numbered(module, number)),
        };
        action.filter(|&action| !model.commands_named(action).is_empty()).ok_or_else(|| {
            let missing = if number == "*" { "unlabelled command".into() } else { format!("command number {number}") };
            let help = match numbering.count(module) {
                0 => "it has no commands at all".into(),
                1 => format!("its only command is `{name}#1`"),
                count => format!("its commands are `{name}#1` to `{name}#{count}`, in the order of the text"),
            };
            let error = error(format!("module `{name}` has no {missing}"));
            self.report(error.secondary(model.modules[module].span, "declared here").help(help))
        })
    }

    /// As [`Self::command`], in a rule of `player`.
    pub fn command_action(&mut self, player: PlayerId, name: &str, number: &str, span: Span) -> Compiled<ActionId> {
        let (model, action) = (self.in_property(span)?, self.command(name, number, span)?);
        let commands = model.commands_named(action);
        let (first, owners) = (commands[0], model.owners_of(&commands));
        if owners.iter().any(|owner| owner.is_none_or(|owner| owner == player)) {
            return Ok(action);
        }
        let error =
            Diagnostic::error(format!("`{name}#{number}` is no command of `{}`", model.players[player])).at(span);
        Err(self.report(match owners.iter().flatten().next() {
            Some(&owner) => error
                .secondary(model.commands[first].span, format!("this is a choice of `{}`", model.players[owner]))
                .help("a `player` block lists the player's actions, and the modules whose `[]` commands it chooses"),
            None => error.secondary(model.commands[first].span, "the `system` block never lets this fire"),
        }))
    }
}
